"""What an audit keeps so that a later one can be paired with it, though it keeps no case and no id.

A hash of each case's id deals it to one of 512 buckets, with a sign. A figure's sketch holds, for each bucket, the
signed sum of its cases' influence on that figure (a count sketch: Charikar, Chen and Farach-Colton 2002). A case
falls in the same bucket in any audit, so two sketches correlate as the two estimates' sampling errors do: fully for
the same cases and scores, in part where some cases are shared, and not at all where none is.
"""

import hashlib
from base64 import b64decode, b64encode
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import ndimage, sparse

from audit_core.arrays import Floats, Ints

BUCKETS = 512
NEIGHBOURS = 9  # the cases, in the order of their ids, whose median a case's trait is set against
CLEAR_OF_CHANCE = 4  # standard errors
Overlap = Literal["same", "shared", "different", "unknown"]


@dataclass(frozen=True)
class Pairing:
    """The sketches of one audit."""

    digest: str  # of all the ids and traits together
    trait: str  # the sketch of the traits, which shows whether equal ids are the same cases
    telling_cases: int  # those whose trait differs from their neighbours'
    sketches: dict[str, dict[str, str]] = field(default_factory=dict)  # by rater or "", then by measure

    def overlap(self, other: "Pairing") -> Overlap:
        """Whether the audits had the same cases, clearly share cases, or are not shown to share any.

        Equal ids are not enough, since two tables may each count from 1. Their traits must agree beyond chance too.
        """
        if self.digest == other.digest:
            return "same"
        by_chance = (1 / BUCKETS + 1 / max(min(self.telling_cases, other.telling_cases), 1)) ** 0.5
        return "shared" if correlation(self.trait, other.trait) > CLEAR_OF_CHANCE * by_chance else "different"


class CaseKeys:
    """Knows each case of an audit by a hash, whatever the order of the rows, and makes the audit's sketches."""

    def __init__(self, ids: ArrayLike | None, trait: Floats, cluster: Ints | None = None) -> None:
        """Each argument has an entry for every case.

        Args:
            ids: What the table calls the case; by default its place. Repeats of an id count in their order.
            trait: A number that belongs to the case, such as its reference score.
            cluster: Equal for cases that are not independent. They go to the bucket of their first id.
        """
        names = pd.Series(np.arange(len(trait)) if ids is None else ids).reset_index(drop=True)
        places = pd.DataFrame({"id": names, "repeat": names.groupby(names, sort=False).cumcount()})
        self.hashes = pd.util.hash_pandas_object(places, index=False, categorize=False).to_numpy()
        self.order = _natural_order(names)
        self.trait = np.nan_to_num(trait).round(9) + 0.0
        units = pd.Series(self.hashes[self.order])
        if cluster is not None:
            units = units.groupby(cluster[self.order]).transform("first")
        self.buckets = _signed_buckets(units.to_numpy()[np.argsort(self.order)])

    def sketch(self, influence: Floats, cases: Ints | None = None) -> str:
        """The sketch of each case's part in a figure's sampling error. `cases` says whose, if not everyone's."""
        return packed((self.buckets if cases is None else self.buckets[:, cases]) @ np.nan_to_num(influence))

    def pairing(self, sketches: dict[str, dict[str, str]]) -> Pairing:
        """What the audit keeps.

        Tables that are both sorted by the trait would agree in it, so only its departure from its neighbours counts.
        """
        hashes, trait = self.hashes[self.order], self.trait[self.order]
        departure = trait - ndimage.median_filter(trait, NEIGHBOURS, mode="nearest")
        digest = hashlib.sha256(hashes.astype("<u8").tobytes() + trait.astype("<f8").tobytes()).hexdigest()
        return Pairing(
            digest, packed(_signed_buckets(hashes) @ departure), int((departure != 0).sum()), sketches
        )


def packed(sums: Floats) -> str:
    """A sketch as text: a byte for each bucket. Its size is dropped, since only its correlations are used."""
    largest = abs(sums := np.nan_to_num(sums)).max()
    return b64encode(np.rint(127 * sums / largest).astype(np.int8)).decode() if largest > 1e-12 else ""


def correlation(one: str, other: str) -> float:
    """The correlation of two sketches; 0 if either is empty."""
    a, b = (np.frombuffer(b64decode(sketch), np.int8).astype(float) for sketch in (one, other))
    return float(a @ b / np.sqrt((a @ a) * (b @ b))) if one and other else 0.0


def _natural_order(ids: pd.Series) -> Ints:
    """The cases' places in the order of their ids, with “case 9” before “case 10”."""
    length = 0 if pd.api.types.is_numeric_dtype(ids) else ids.str.len()
    return pd.DataFrame({"id": ids, "length": length}).sort_values(["length", "id"]).index.to_numpy()


def _signed_buckets(hashes: np.ndarray) -> sparse.csc_array:
    """A column for each case, which holds its sign in its bucket's row."""
    sign, bucket = np.divmod((hashes % (2 * BUCKETS)).astype(np.int64), BUCKETS)
    return sparse.csc_array((2.0 * sign - 1, bucket, np.arange(len(hashes) + 1)), (BUCKETS, len(hashes)))
