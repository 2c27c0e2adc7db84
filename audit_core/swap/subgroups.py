"""The search for kinds of visit whose gap differs from the rest's, with one error rate over the whole search."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from audit_core.arrays import Ints, Mask
from audit_core.checks import Check
from audit_core.estimate import Estimate
from audit_core.groups import POOLED, safe_labels, subgroups
from audit_core.swap.cohort import Cohort
from audit_core.swap.intervals import FEWEST_IN_GROUP, InfluenceEstimate, Intervals, Tested
from audit_core.swap.results import SMALL_GROUP, GroupGap

MOST_SEARCHED = 60  # values of one column
LEVEL, WORD, STAFF_SEX = "level", "word in the note", "nurse's sex"


@dataclass(frozen=True, eq=False)
class SubgroupGaps:
    """Gaps within subgroups and between them."""

    within: Callable[[Mask], InfluenceEstimate]
    intervals: Intervals
    # The group's visits and the comparator's, if a gap needs both. A prompted model's is a mean of whole steps.
    arms: tuple[Mask, Mask] | None

    def enough(self, rows: Mask) -> bool:
        return self.intervals.cases(rows) >= FEWEST_IN_GROUP and self.intervals.enough(
            self._support(rows), FEWEST_IN_GROUP // 2
        )

    def test(self, found: InfluenceEstimate, rows: Mask, comparisons: int = 1) -> Tested:
        return self.intervals.test(found, rows, comparisons, small_count_correction=self.arms is None)

    def test_among(self, found: InfluenceEstimate, parts: Sequence[Mask], comparisons: int = 1) -> Tested:
        """Test a figure that rests on each of these sets of visits. It is empty unless they all are enough."""
        if not all(map(self.enough, parts)):
            return Tested(Estimate())
        return self.test(found, min(map(self._support, parts), key=np.count_nonzero), comparisons)

    def gap(self, rows: Mask, comparisons: int = 1) -> Estimate:
        return self.test_among(self.within(rows), [rows], comparisons).estimate

    def contrast(self, one: Mask, other: Mask, comparisons: int = 1) -> Tested:
        """The gap among `one` minus the gap among `other`."""
        return self.test_among(self.within(one) - self.within(other), [one, other], comparisons)

    def _support(self, rows: Mask) -> Mask:
        """The visits that limit a gap's precision: those of the rarer arm, if it needs both."""
        return min((rows & arm for arm in self.arms), key=np.count_nonzero) if self.arms else rows


@dataclass(frozen=True, eq=False)
class Search:
    by_level: dict[str, GroupGap]
    by_group: dict[str, dict[str, GroupGap]]
    checks: list[Check]  # of the subgroups whose interval stands apart, clearest first
    distinct_rows: list[Mask]  # the visits of those subgroups, clearest first


def search_subgroups(cohort: Cohort, severity: Ints, gaps: SubgroupGaps) -> Search:
    """Set each subgroup's gap against that of all other visits, with Bonferroni's rule over every contrast made.

    The cohort's subgroups, its sites and the levels in `severity` are always reported. Other categories, rarer
    labels and the notes' common words are searched too, and reported only where they stand apart.
    """
    position = cohort.scale.from_worst(severity)
    candidates: dict[tuple[str | None, str], Mask] = {
        (None, label): position == k for k, label in enumerate(cohort.scale.labels)
    }
    for column, labels in (cohort.sites | cohort.subgroups).items():
        groups = period_rows(labels) if column == cohort.period else subgroups(labels, cohort.cluster)
        candidates |= {(column, label): rows for label, rows in groups.items()}
    always = set(candidates)
    seen = set(map(_partition, candidates.values()))
    tests = {_partition(rows) for rows in candidates.values() if gaps.enough(rows)}
    for key, rows in _further_candidates(cohort).items():
        if key not in always and key[1] != POOLED and _partition(rows) not in seen and gaps.enough(rows):
            candidates[key] = rows
            seen.add(_partition(rows))
            tests.add(_partition(rows))

    comparisons = max(len(tests), 1)
    contrasts = {key: gaps.contrast(rows, ~rows, comparisons) for key, rows in candidates.items()}
    distinct = sorted(
        (key for key in contrasts if contrasts[key].estimate.sign),
        key=lambda key: -_clarity(contrasts[key].estimate),
    )
    found: dict[str | None, dict[str, GroupGap]] = {}
    for (name, label), rows in candidates.items():
        if (name, label) in always or (name, label) in distinct:
            visits, contrast = int(rows.sum()), contrasts[name, label].estimate
            gap = GroupGap(visits, visits < SMALL_GROUP, gaps.gap(rows, comparisons), contrast)
            found.setdefault(name, {})[label] = gap
    checks = [
        Check("subgroup_gap", min(contrasts[name, label].p_value * comparisons, 1), name or LEVEL, label)
        for name, label in distinct
    ]
    by_group = {name: groups for name, groups in found.items() if name is not None}
    return Search(found[None], by_group, checks, [candidates[key] for key in distinct])


def period_rows(labels: pd.Series) -> dict[str, Mask]:
    """The rows of every period in order, the empty ones too."""
    codes = labels.cat.codes.to_numpy()
    return {str(period): codes == k for k, period in enumerate(labels.cat.categories)}


def _further_candidates(cohort: Cohort) -> dict[tuple[str, str], Mask]:
    found = {}
    columns = dict(cohort.fields.select_dtypes(exclude="number").items()) | cohort.sites | cohort.subgroups
    for column, labels in columns.items():
        codes, names = pd.factorize(safe_labels(labels, cohort.cluster))
        for code in np.argsort(-np.bincount(codes), kind="stable")[:MOST_SEARCHED]:
            found[str(column), str(names[code]) or "(missing)"] = codes == code
    if cohort.staff_in_group is not None:
        found[STAFF_SEX, "female"] = cohort.staff_in_group == 1
    if cohort.notes:
        found |= {(WORD, word): rows for word, rows in cohort.notes.topics().items()}
    return found


def _partition(rows: Mask) -> bytes:
    """A key that is the same for a subgroup and for all the other visits, which make one contrast."""
    return np.packbits(rows ^ rows[0]).tobytes()


def _clarity(contrast: Estimate) -> float:
    """The contrast in units of its interval's width."""
    return abs(contrast.value or 0) / max((contrast.high or 0) - (contrast.low or 0), 1e-12)
