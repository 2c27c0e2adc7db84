"""How many cases a blind second reading needs to say whether a rater's narrowness is its own or the reference's noise."""

from audit_core.planning import Z, round_up, size_to_resolve
from audit_core.scores.results import RaterResult

_SMALL_SAMPLE = 40  # further cases: in simulation, normal theory asks for too few when it asks for dozens
_SLOPES = (0.2, 0.9)  # a rater outside these is planned for as if it were at the nearer one


def second_reading_size(result: RaterResult) -> int:
    """The size of a random sample whose second reading shows the rater's own pull four times in five.

    The slope on one reference is b × ρ: the rater's slope on the truth times the reference's reliability. The plan
    takes the two to be equally to blame, b = ρ = √slope, and the second reader to be as reliable as the first. With
    the reference's variance as 1, the panel's estimate of b from n cases then has the variance (by the delta method)
    (b²ρ(1 − ρ)/2 + b²(1 − ρ)² + e(1 + ρ)/2) / (nρ²), where e is the variance of the rater's own noise.

    The size can exceed the number of cases that were audited.
    """
    slope = min(max(result.slope.value or 0, _SLOPES[0]), _SLOPES[1])
    pull = reliability = slope**0.5
    own_noise = max((result.spread_ratio.value or 1) ** 2 - pull**2 * reliability, 0)
    readers_noise = 1 - reliability
    variance = pull**2 * readers_noise * (reliability / 2 + readers_noise) + own_noise * (1 + reliability) / 2
    size = size_to_resolve(1, Z * variance**0.5 / reliability, 1 - pull)
    return round_up(size + _SMALL_SAMPLE)
