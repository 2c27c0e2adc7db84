"""What an audit keeps so that a later one can be paired with it, though it keeps no case and no id.

A hash of each case's id deals it to one of 512 buckets, with a sign. A figure's sketch holds, for each bucket, the
signed sum of its cases' influence on that figure (a count sketch: Charikar, Chen and Farach-Colton 2002). A case
falls in the same bucket in any audit, so two sketches correlate as the two estimates' sampling errors do: fully for
the same cases and scores, in part where some cases are shared, and not at all where none is.
"""

import hashlib
from base64 import b64decode, b64encode
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy import ndimage, sparse

from audit_core.arrays import Floats, Ints, Mask

BUCKETS = 512
NEIGHBOURS = 9  # the cases, in the order of their ids, whose median a case's trait is set against
FEWEST_TELLING_CASES, CLEAR_OF_CHANCE = 10, 4  # the latter in standard errors
DISTINCT = 0.95  # the share of values that must occur just once for them to serve as ids
Overlap = Literal["same", "shared", "different", "unknown"]


@dataclass(frozen=True)
class Fingerprint:
    """Shows whether another audit had the same cases."""

    digest: str  # of all the ids and traits together
    traits: str  # their sketch
    telling_cases: int  # those whose trait differs from their neighbours'

    def overlap(self, other: "Fingerprint") -> Overlap:
        """Whether the audits had the same cases, clearly share cases, or are not shown to share any.

        Equal ids are not enough, since two tables may each count from 1. Their traits must correlate beyond chance.
        """
        if self.digest == other.digest:
            return "same"
        r, cases = correlation(self.traits, other.traits), min(self.telling_cases, other.telling_cases)
        if (
            cases >= FEWEST_TELLING_CASES
            and r > CLEAR_OF_CHANCE * (abs(1 - r**2) * (1 / cases + 1 / BUCKETS)) ** 0.5
        ):
            return "shared"
        return "different"


class CaseKeys:
    """Knows each case by a hash of its id, whatever the order of the rows, and makes an audit's sketches."""

    def __init__(self, ids: pd.Series | None, trait: Floats, cluster: Ints | None = None) -> None:
        """Each argument has an entry for every row. Rows may share an id.

        Args:
            ids: Text that names the row's case. Without it, a case goes by its place.
            trait: A number that belongs to the case, such as its reference score.
            cluster: Equal for rows that are not independent. They all go to the bucket of their first id.
        """
        self.case, self.hashes = _in_natural_order(ids) if ids is not None else _by_place(len(trait))
        self.trait = trait
        first = (
            self.case
            if cluster is None
            else pd.Series(self.case).groupby(cluster).transform("min").to_numpy()
        )
        self.buckets = _signed_buckets(self.hashes[first])

    @classmethod
    def of_records(cls, hashes: pd.Series, ids: pd.Series | None, cluster: Ints | None) -> "CaseKeys":
        """Cases that go by the hash of their record if that tells them apart. Otherwise it is only their trait."""
        return cls(hashes if can_serve_as_ids(hashes) else ids, (hashes % 1000).to_numpy(float), cluster)

    def sketch(self, influence: Floats, rows: Ints | None = None) -> str:
        """The sketch of each row's part in a figure's sampling error. `rows` says whose, if not everyone's."""
        return packed((self.buckets if rows is None else self.buckets[:, rows]) @ np.nan_to_num(influence))

    def fingerprint(self) -> Fingerprint:
        """Tables that are both sorted by the trait agree in it, so only its departure from its neighbours counts."""
        trait = pd.Series(self.trait).groupby(self.case).mean().fillna(0).to_numpy().round(6)
        departure = trait - ndimage.median_filter(trait, NEIGHBOURS, mode="nearest")
        digest = hashlib.sha256(self.hashes.tobytes() + trait.tobytes()).hexdigest()
        return Fingerprint(
            digest, packed(_signed_buckets(self.hashes) @ departure), int((departure != 0).sum())
        )


def record_hashes(fields: pd.DataFrame, text: pd.Series | None, in_group: Mask) -> pd.Series:
    """A number for each visit's record, which the names and the order of its fields do not change."""
    columns = [
        pd.Series(in_group),
        *(column for _, column in fields.items()),
        *([] if text is None else [text]),
    ]
    return pd.Series(sum(pd.util.hash_pandas_object(column, index=False).to_numpy() for column in columns))


def can_serve_as_ids(values: pd.Series) -> bool:
    """Whether nearly every value occurs just once, so that another set of cases would hardly repeat them."""
    return bool((~values.duplicated(keep=False)).mean() >= DISTINCT)


def packed(sums: Floats) -> str:
    """A sketch as text: a byte for each bucket. Its size is dropped, since only its correlations are used."""
    largest = abs(sums := np.nan_to_num(sums)).max()
    return b64encode(np.rint(127 * sums / largest).astype(np.int8)).decode() if largest > 1e-12 else ""


def correlation(one: str, other: str) -> float:
    """The correlation of two sketches; 0 if either is empty."""
    a, b = (np.frombuffer(b64decode(sketch), np.int8).astype(float) for sketch in (one, other))
    return float(np.clip(a @ b / np.sqrt((a @ a) * (b @ b)), -1, 1)) if one and other else 0.0


def _by_place(rows: int) -> tuple[Ints, np.ndarray]:
    return np.arange(rows), pd.util.hash_array(np.arange(rows))


def _in_natural_order(ids: pd.Series) -> tuple[Ints, np.ndarray]:
    """Each row's case and each case's hash, with the cases numbered so that “case 9” comes before “case 10”."""
    case, names = pd.factorize(ids, sort=True)
    order = (
        np.arange(len(names))
        if pd.api.types.is_numeric_dtype(ids)
        else np.argsort(names.str.len(), kind="stable")
    )
    return np.argsort(order)[case], pd.util.hash_array(names.to_numpy()[order], categorize=False)


def _signed_buckets(hashes: np.ndarray) -> sparse.csc_array:
    """A column for each hash, which holds its sign in its bucket's row."""
    sign, bucket = np.divmod((hashes % (2 * BUCKETS)).astype(np.int64), BUCKETS)
    return sparse.csc_array((2.0 * sign - 1, bucket, np.arange(len(hashes) + 1)), (BUCKETS, len(hashes)))
