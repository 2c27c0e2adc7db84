"""Follows a gap over time: a straight line through the periods, and the change at a date. See docs/over-time.md."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from audit_core.arrays import Floats, Mask
from audit_core.checks import Check
from audit_core.swap.cohort import Cohort
from audit_core.swap.intervals import InfluenceEstimate
from audit_core.swap.learners import CrossFit
from audit_core.swap.partial import Residuals
from audit_core.swap.results import ChangeDate, OverTime, SwapAudit, Trend
from audit_core.swap.subgroups import SubgroupGaps

SIDE_PENALTY = 30.0  # heavier than the first fit's: only what changed at the date is left to learn


class SideFits:
    """Ridge regression on each side of the date, which takes out whatever the fit over all visits missed there.

    At the date the patients may change, and so may the way that everyone is triaged. One fit for both sides is then
    wrong on each about the level and about the group, and the product of the two errors would read as a change.
    """

    def __init__(self, fit: CrossFit, sides: tuple[Mask, Mask]) -> None:
        self.pooled, self.sides = fit, list(sides)
        self.fits = [CrossFit(fit.design, fit.fold, fit.weight * rows, SIDE_PENALTY) for rows in sides]

    def ridge_residuals(self, targets: Floats) -> Floats:
        """What each visit's own side leaves unexplained of each column. It is 0 for a visit on neither side."""
        on_side = [rows[:, None] for rows in self.sides]
        return np.select(on_side, [fit.ridge_residuals(targets) for fit in self.fits])

    def refitted(self, residuals: Residuals) -> Residuals:
        """The residuals of the level and the group, less what their own side explains."""
        target, group = self.ridge_residuals(np.column_stack([residuals.target, residuals.group])).T
        noise_left = (self.ridge_residuals(self.pooled.ridge_residuals(self.pooled.noise())) ** 2).mean(
            axis=1
        )

        def inflation(fit: CrossFit) -> float:
            """As `CrossFit.inflation`, for a level that passes through both fits."""
            own = fit.weight * group
            whole, usual = self.pooled.total_weights(fit.total_weights(own)), own**2 @ noise_left
            return max(1, np.sqrt(whole @ whole / usual)) if usual else 1

        factors = np.select(self.sides, list(map(inflation, self.fits)))
        return replace(residuals, target=target, group=group, inflation=factors)


def follow(
    cohort: Cohort,
    gaps: SubgroupGaps,
    slope_along: Callable[[Floats, Mask], InfluenceEstimate],
    comparisons: int = 1,
) -> tuple[OverTime, list[Check]]:
    """One gap's trend and change, and the one test of whether it moved: of the change, or else of the trend.

    Args:
        gaps: Gives the gap among any visits, and so on each side of the date.
        slope_along: Gives how much the gap grows for one unit of some values, among some visits.
        comparisons: The number of groups for which the intervals are widened, by Bonferroni's rule.
    """
    found, p_value = OverTime(), None
    periods = cohort.periods
    if periods is None:
        return found, []
    place = periods.cat.codes.to_numpy()
    dated = place >= 0
    middle = place[dated].mean() if dated.any() else 0
    if gaps.enough(dated & (place < middle)) and gaps.enough(place > middle):
        first, last = place[dated].min(), place.max()
        slope, p_value = gaps.test(slope_along((place - first) / (last - first), dated), dated, comparisons)
        found = OverTime(trend=Trend(*map(str, periods.cat.categories[[first, last]]), slope))
    if cohort.split:
        before, after = cohort.split.sides
        change = gaps.contrast(after, before, comparisons)
        found = replace(
            found,
            before=gaps.gap(before, comparisons),
            after=gaps.gap(after, comparisons),
            change=change.estimate,
        )
        p_value = p_value if change.estimate.low is None else change.p_value
    # The swapped field has half of the error rate for trends, and the attributes' groups share the other half.
    tests = comparisons * (2 if cohort.attributes else 1)
    return found, [] if p_value is None else [Check("trend", min(p_value * tests, 1))]


def change_date(cohort: Cohort) -> ChangeDate | None:
    """The date that parts the cohort, with the number of visits on each side and on neither."""
    if not (split := cohort.split):
        return None
    before, after = (int(rows.sum()) for rows in split.sides)
    return ChangeDate(split.date, split.position, before, after, len(cohort.level) - before - after)


def changes_in_clear_gaps(audit: SwapAudit, checks: list[Check]) -> list[Check]:
    """The checks of changes that their own interval decides, since the gap itself is a finding already.

    The date was chosen beforehand, and this second test cannot raise the chance of any finding on fair records.
    """
    followed = {check: audit.group(check.column, check.group) for check in checks if check.code == "trend"}
    return [check for check, gap in followed.items() if gap.has_gap and gap.change and gap.change.sign]
