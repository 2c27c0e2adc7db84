"""About how much more data would decide an undecided result, in one sentence."""

from audit_core.estimate import Estimate
from audit_core.planning import POWER, round_up, size_to_resolve
from audit_core.pull_power import design, fitted_noise, usual_noise
from audit_core.scores.agreement import FEWEST_CASES
from audit_core.scores.notices import PULL
from audit_core.scores.results import RaterResult
from audit_core.scores.second_reading import second_reading_size

_LEAST_NOISE = 0.3  # levels; a small sample can show none


def to_find_a_pull(result: RaterResult, noun: str) -> str:
    """For a rater with `too_few` or `few_cases`: the cases that would show a mild pull, if it has one."""
    own, size = tuple(level.n for level in result.by_level), len(result.by_level)
    judged = result.n >= FEWEST_CASES
    noise = max(fitted_noise(result.confusion), _LEAST_NOISE) if judged else usual_noise(size)
    like_these = design(own, PULL, noise, POWER).cases if judged else None
    even = design((1,) * size, PULL, noise, POWER).cases
    ending = "would show a mild pull to the middle four times in five"
    if like_these and like_these > result.n:
        quicker = ", or fewer if chosen at the ends," if even and 1.5 * even < like_these else ""
        return f"About {round_up(like_these - result.n):,} more {noun}s like these{quicker} {ending}."
    if even:
        return f"About {round_up(even):,} more {noun}s, spread evenly over the scale, {ending}."
    return f"The {noun}s at the ends of the scale matter most."


def to_settle_the_blame(result: RaterResult, noun: str) -> str:
    """For a narrow rater with `reference_noise`: the second reading that would say whether it is at fault."""
    size = second_reading_size(result)
    sample = f"a random sample of {size:,} {noun}s" if size < result.n else f"all {result.n:,} {noun}s"
    step = (
        f"Have a second clinician score {sample}, blind to the other scores, and use both as the reference."
    )
    return f"{step} Settling it may take about {size:,} {noun}s." if size > result.n else step


def to_find_a_gap(shifts: list[tuple[int, Estimate]], gap: float, noun: str) -> str:
    """The further visits or items that would find `gap` in each of these (size, mean shift); "" if there are enough."""
    needed = [
        size_to_resolve(size, (shift.high - shift.low) / 2, gap) - size
        for size, shift in shifts
        if shift.low is not None and shift.high is not None
    ]
    if max(needed, default=0) <= 0:
        return ""
    return f"About {round_up(max(needed)):,} more {noun}s would show a gap of {1000 * gap:g} in 1,000 four times in five."
