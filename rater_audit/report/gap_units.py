"""The units in which gaps are given, and the phrases that triage audits and paired tables share."""

from collections.abc import Iterable
from typing import NamedTuple

from audit_core.checks import urgent_cuts
from audit_core.estimate import Estimate
from audit_core.scale import Scale
from audit_core.swap.results import Refusals
from rater_audit.report.wording import Format, format_estimate, larger_first, max_abs_bound, number, whole

PUBLISHED_GAP = 0.02  # in levels: about the size that Guerra-Adames et al. found
MANY_UNSCORED = 0.1  # from this share on, the cause of the missing levels is part of the headline
LARGEST_PER_1000 = 0.5  # in levels; a larger gap is not naturally a share of visits moved by one level


class Unit(NamedTuple):
    """How the gaps of one chart, table or sentence are written."""

    name: str
    factor: float
    form: Format

    def written(self, estimate: Estimate) -> str:
        return format_estimate(estimate.times(self.factor), self.form)


LEVELS = Unit("in levels", 1, number)
EQUIVALENT = Unit("as visits per 1,000 moved one level", 1000, whole)
PER_1000 = Unit("per 1,000 visits", 1000, whole)  # for a share, which is a count and no equivalent


def unit_for(shifts: Iterable[Estimate]) -> Unit:
    """The one unit for some mean shifts: small ones read best as their equivalent in visits."""
    largest = max((max(max_abs_bound(shift), abs(shift.value or 0)) for shift in shifts), default=0)
    return EQUIVALENT if largest <= LARGEST_PER_1000 else LEVELS


def magnitude(gap: Estimate) -> Estimate:
    """The gap turned so that its value is not negative."""
    return gap.times(-1 if (gap.value or 0) < 0 else 1)


def per_1000(share: Estimate) -> str:
    """`35 in 1,000 (14 to 56)`."""
    return format_estimate(share.times(1000), whole, " in 1,000")


def about_per_1000(share: Estimate) -> str:
    """A share's size as one figure: `about 35 in 1,000`."""
    return f"about {whole(1000 * abs(share.value or 0))} in 1,000"


def in_levels(shift: Estimate) -> str:
    """`0.035 of a level (0.014 to 0.056)`."""
    unit = " levels" if abs(shift.value or 0) > 1 else " of a level"
    return format_estimate(shift, lambda value: number(value, 3), unit)


def size_in_levels(shift: Estimate) -> str:
    """A mean shift's size as one figure: `0.39 of a level`."""
    size = abs(shift.value or 0)
    return f"{number(size)} {'levels' if size >= 0.995 else 'of a level'}"


def remains_possible(shifts: Iterable[Estimate]) -> str:
    """The end of a sentence on mean gaps that are not clear: the largest that their intervals allow."""
    return f"up to {size_in_levels(Estimate(max(map(max_abs_bound, shifts))))} remains possible"


def equivalent(shift: Estimate) -> str:
    """A mean shift's size as one figure, in visits if it is small. It does not count the visits that moved."""
    size = abs(shift.value or 0)
    if size > LARGEST_PER_1000:
        return size_in_levels(shift)
    return f"the equivalent of one level in {whole(1000 * size)} of 1,000 visits"


def with_chance(sentence: str, gap: Estimate) -> str:
    """Explain why an interval that excludes zero makes no finding."""
    chance = " Among this audit's many comparisons, one this large can be chance."
    return sentence + chance if gap.sign else sentence


def differs_across_sites(within: Estimate, across: Estimate | None) -> bool:
    """Whether the gap across sites is worth showing: it lies outside the middle half of the other's interval."""
    if across is None or across.value is None or within.high is None or within.value is None:
        return False
    return abs(across.value - within.value) > (within.high - within.value) / 2


def urgent_levels(scale: Scale) -> str:
    """The levels on the urgent side of the middle: `level 1 or 2` of five."""
    cuts = list(urgent_cuts(scale))
    return level_or_more_urgent(scale, cuts[-1]) if cuts else f"level {scale.worst_label}"


def level_or_more_urgent(scale: Scale, level: int) -> str:
    """`level 1`, `level 1 or 2`, `level 3 or more urgent`."""
    label = scale.labels[level - scale.low]
    steps = scale.worst_first.index(label)
    return (
        f"level {label} or more urgent"
        if steps > 1
        else f"level {' or '.join(scale.worst_first[: steps + 1])}"
    )


def unscored_versions(found: Refusals, group: str, comparator: str) -> str:
    """`155 of 500 female versions, against 0 of 500 male ones`, starting with the version that lost more."""
    counts = (
        f"{found.unscored:,} of {found.asked:,} {group}",
        f"{found.comparator_unscored:,} of {found.comparator_asked:,} {comparator}",
    )
    more, fewer = larger_first(counts, found.gap)
    return f"{more} versions, against {fewer} ones"
