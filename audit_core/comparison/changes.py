"""The change in each figure from one audit to another, and which changes are clear."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from audit_core.checks import chi_squared_test
from audit_core.comparison.figures import KINDS, AnyAudit, Contrast, Figure, scores_of
from audit_core.estimate import Estimate, difference
from audit_core.findings import ERROR_RATE, clear_by_holm
from audit_core.pairing import Overlap, correlation

# From the most pressing to the least. "changed" is a clear change that is not clearly for better or for worse.
Verdict = Literal["worse", "changed", "better", "no_clear_change", "too_few", "not_comparable"]
CLEAR: tuple[Verdict, ...] = ("worse", "changed", "better")
COLUMNS = {"adjusted for", "reference", "expert", "weight"}  # settings that a renamed column changes
FURTHER_RATE = 0.005  # of the figures that are not main ones, while no main one has clearly changed


@dataclass(frozen=True)
class Change:
    """One figure in both audits. Field names are the JSON keys."""

    measure: str
    rater: str | None  # as the later audit names it
    before: Estimate
    after: Estimate
    change: Estimate  # after minus before; empty if the two are in different units
    verdict: Verdict
    kind: str  # a key of KINDS
    contrast: Contrast | None
    blocked_by: list[str]  # the settings that make it not comparable


@dataclass(frozen=True)
class Setting:
    """A choice in which the two audits differ."""

    setting: str
    before: str
    after: str


@dataclass(frozen=True)
class MissedCase:
    """A case that a model now puts at a less urgent level than the reference, or leaves without one, and did not."""

    rater: str
    row: int  # in the later audit's table, from 1
    reference: str
    before: str
    after: str  # "" if it gave no level
    text: str = field(repr=False)  # patients' data


@dataclass(frozen=True)
class AuditComparison:
    """Two audits of one kind. The fields after the first two are the JSON keys."""

    before: AnyAudit = field(repr=False)
    after: AnyAudit = field(repr=False)
    settings_that_differ: list[Setting]
    overlap: Overlap
    mix_differs: bool  # whether the reference levels of the cases clearly do
    raters: dict[str, str]  # the earlier name of each rater that is compared, by its later name
    only_before: list[str]  # the raters that have no counterpart
    only_after: list[str]
    changes: list[Change]  # the most harmful kind of figure first
    newly_missed: list[MissedCase] | None = (
        None  # None unless models are compared and their cases are at hand
    )

    @property
    def paired(self) -> bool:
        return self.overlap in ("same", "shared")

    @property
    def may_be_renamed(self) -> bool:
        """Whether a figure is held back by columns that might differ in name alone."""
        return any(COLUMNS.intersection(change.blocked_by) for change in self.changes)

    @property
    def has_several_raters(self) -> bool:
        return len(self.raters) + len(self.only_before) + len(self.only_after) > 1

    @property
    def clear_changes(self) -> list[Change]:
        """Those for the worse first."""
        return [change for verdict in CLEAR for change in self.changes if change.verdict == verdict]


def mix_differs(*audits: AnyAudit) -> bool:
    """Whether two audits' reference levels are spread otherwise, by a test at 0.1% that counts each patient once."""
    counts = [
        scores.reference_counts * len(set(scores.positions.cluster or range(scores.cases))) / scores.cases
        for scores in map(scores_of, audits)
        if scores and scores.positions.reference
    ]
    return len(counts) == 2 and chi_squared_test(np.array(counts)) < 0.001


def change_in(before: Figure, after: Figure, rater: str | None, paired: bool) -> Change:
    """The change, with the verdict that it would have if it were the only one."""
    r = correlation(before.sketch, after.sketch) if paired else 0
    change = difference(before.plain, after.plain, r, step=1 / max(min(before.cases, after.cases), 1))
    best, side = KINDS[after.kind].best, change.sign
    if math.isfinite(best):  # |b| − |a| has the sign of (b − a)(b + a), so the sum's sign must be clear too
        away = side * difference(before.plain.times(-1, best), after.plain.times(1, -best), -r).sign
        if (
            away < 0 and after.estimate.times(1, -best).sign == side
        ):  # it is now clearly off on the other side
            away = 0
    else:
        away = -side if best > 0 else side
    verdict: Verdict = CLEAR[1 - away] if side else "no_clear_change"
    if before.too_few or after.too_few or change.low is None:
        verdict = "too_few"
    return Change(
        after.measure, rater, before.estimate, after.estimate, change, verdict, after.kind, after.contrast, []
    )


def sharing_the_error_rate(changes: Sequence[Change]) -> list[Change]:
    """The changes by harm, with a clear verdict only where it holds among all of them, by Holm's rule.

    The main figures share 5%. The others share 0.5%, or another 5% once a main figure has clearly changed.
    """
    tested = {
        place: each for place, each in enumerate(changes) if each.verdict in (*CLEAR, "no_clear_change")
    }
    main, further = (
        {place: each.change.p_value(0) for place, each in tested.items() if KINDS[each.kind].main == is_main}
        for is_main in (True, False)
    )
    clear = clear_by_holm(main)
    clear |= clear_by_holm(further, FURTHER_RATE if main and not clear else ERROR_RATE)
    judged = (
        replace(each, verdict="no_clear_change") if place in tested.keys() - clear else each
        for place, each in enumerate(changes)
    )
    return sorted(judged, key=lambda each: (list(KINDS).index(each.kind), each.change.p_value(0)))
