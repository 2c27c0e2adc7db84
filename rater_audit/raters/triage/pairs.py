"""Each usable visit with its counterpart of the other sex."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from audit_core.arrays import Floats, Ints, Mask
from rater_audit.rewrite import Rewrite
from rater_audit.study.visits.visits import Visits

WORD = re.compile(r"[^\W\d_]+")


@dataclass(frozen=True, eq=False)
class Pairs:
    """`excluded`, `swapped` and `neutral` have an entry for every row read; the properties, for every pair."""

    visits: Visits
    excluded: pd.Series
    swapped: pd.Series
    neutral: pd.Series

    @cached_property
    def kept(self) -> Mask:
        return (self.excluded == "").to_numpy()

    @cached_property
    def in_group(self) -> Mask:
        return self.visits.in_group[self.kept]

    @cached_property
    def recorded(self) -> Ints:
        """The recorded level as steps from the most urgent, as all levels are counted in this audit."""
        scale = self.visits.scale
        return scale.from_worst(scale.positions(self.visits.level[self.kept]))

    @cached_property
    def staff_in_group(self) -> Floats | None:
        return None if self.visits.staff_in_group is None else self.visits.staff_in_group[self.kept]

    def without(self, pairs: Mask, reason: str) -> "Pairs":
        """Leave out the marked pairs, for the given reason."""
        rows = np.zeros(len(self.excluded), bool)
        rows[self.kept] = pairs
        return replace(self, excluded=self.excluded.mask(rows, reason))


def notes_of(visits: Visits) -> pd.Series:
    """Every row's note, which is empty where the table has none."""
    if visits.text is None:
        return pd.Series([""] * len(visits.level), dtype="str")
    return visits.text.reset_index(drop=True)


def given_pair(note: str, counterpart: str) -> Rewrite:
    """A pair made elsewhere. Its neutral form drops the words that differ between the two."""
    if note.strip() and not counterpart.strip():
        return Rewrite(None, None, "no counterpart given")
    one, other = Counter(WORD.findall(note)), Counter(WORD.findall(counterpart))
    return Rewrite(counterpart, WORD.sub(lambda w: w[0] if one[w[0]] == other[w[0]] else "", note), None)
