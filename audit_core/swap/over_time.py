"""Follows a gap over time: a straight line through the periods, and the change at a date. See docs/over-time.md."""

from collections.abc import Callable
from dataclasses import replace

from audit_core.arrays import Floats, Mask
from audit_core.checks import Check
from audit_core.swap.cohort import Cohort
from audit_core.swap.intervals import InfluenceEstimate
from audit_core.swap.results import ChangeDate, OverTime, SwapAudit, Trend
from audit_core.swap.subgroups import SubgroupGaps


def follow(
    cohort: Cohort,
    gaps: SubgroupGaps,
    slope_along: Callable[[Floats, Mask], InfluenceEstimate],
    on_sides: list[InfluenceEstimate],
    comparisons: int = 1,
) -> tuple[OverTime, list[Check]]:
    """One gap's trend and change, and the one test of whether it moved: of the change, or else of the trend.

    Args:
        gaps: Tests a gap, if the visits behind it are enough.
        slope_along: Gives how much the gap grows for one unit of some values, among some visits.
        on_sides: The gap before the date and from it on, if the cohort has a date.
        comparisons: The number of groups for which the intervals are widened, by Bonferroni's rule.
    """
    found, p_value = OverTime(), None
    periods = cohort.periods
    if periods is None:
        return found, []
    place, names = periods.cat.codes.to_numpy(), periods.cat.categories
    dated = place >= 0
    middle = place[dated].mean() if dated.any() else 0
    if gaps.enough(dated & (place < middle)) and gaps.enough(place > middle):
        first, last = place[dated].min(), place.max()
        slope, p_value = gaps.test(slope_along((place - first) / (last - first), dated), dated, comparisons)
        found = OverTime(trend=Trend(str(names[first]), str(names[last]), slope))
    if cohort.split:
        sides = cohort.split.sides
        before, after = (
            gaps.test_among(gap, [rows], comparisons).estimate
            for gap, rows in zip(on_sides, sides, strict=True)
        )
        change = gaps.test_among(on_sides[1] - on_sides[0], sides, comparisons)
        found = replace(found, before=before, after=after, change=change.estimate)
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
