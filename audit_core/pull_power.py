"""The chance that the score audit calls a rater `compressed`, by simulating count tables.

The rater gives middle + pull × (reference − middle) + normal noise, rounded to a level of the scale. The verdict's
end tests are applied exactly. Its two bootstrap intervals are replaced by the delta method, which is what makes
2,000 studies as quick as one audit.
"""

from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
from scipy import sparse
from scipy.special import bdtr, ndtr, stdtrit

from audit_core.arrays import Floats, Ints, Mask
from audit_core.estimate import TAIL
from audit_core.notice import Notice
from audit_core.planning import PowerAt, round_up
from audit_core.scores.agreement import FEWEST_CASES
from audit_core.scores.ends import ALPHA, FEWEST_AT_AN_END

STUDIES = 2000
MOST_CASES = 100_000
END_SHARE = 0.25  # of the cases at each end, in a study that collects more of them
_GROWTH = 1.3  # from one size on the curve to the next
_HOPELESS_AFTER = 500  # cases, for a rater that a larger study would only clear
_DRAWS = 200_000  # for one size; a long scale gets fewer studies, down to a quarter


@dataclass(frozen=True)
class Design:
    """One mix of reference levels, and the cases that it needs; None if no study of `MOST_CASES` would do."""

    cases: int | None
    mix: list[float]
    curve: list[PowerAt]


@dataclass(frozen=True)
class PullPlan:
    """The cases needed to find a pull. Field names are the JSON keys."""

    cases: int | None
    mix: list[float]  # shares of the levels, lowest first
    curve: list[PowerAt]
    more_at_the_ends: Design
    pull: float
    noise: float
    power: float
    assumptions: dict[str, str] = field(default_factory=dict)
    notices: list[Notice] = field(default_factory=list)


def usual_noise(size: int) -> float:
    """Half a level, or a twentieth of a long scale."""
    return max(0.5, (size - 1) / 20)


def fitted_noise(confusion: list[list[int]]) -> float:
    """The noise that makes a count table likeliest, around the rater's regression line on the reference."""
    counts = np.array(confusion, float)
    x, y = np.indices(counts.shape).reshape(2, -1)
    size, weight = len(counts), np.sqrt(counts.ravel())
    intercept, slope = np.linalg.lstsq(np.column_stack([weight, weight * x]), weight * y)[0]
    means, tried = intercept + slope * np.arange(size), np.geomspace(0.1, size / 2, 60)
    likelihood = [(counts * np.log(_score_shares(means, noise) + 1e-4 / size)).sum() for noise in tried]
    return round(float(tried[np.argmax(likelihood)]), 2)


def plan_pull(mix: tuple[float, ...], pull: float, noise: float, power: float) -> PullPlan:
    """Plan for the given mix, and for one in which each end (a tenth of a long scale) has `END_SHARE` or more."""
    shares, band = np.array(mix) / sum(mix), max(len(mix) // 10, 1)
    enriched, inner = shares.copy(), slice(band, -band)
    for end in (slice(band), slice(-band, None)):
        enriched[end] += max(END_SHARE - shares[end].sum(), 0) / band
    if shares[inner].any():
        enriched[inner] *= max(1 - (enriched.sum() - 1) / shares[inner].sum(), 0.2)
    mixes = (tuple((each / each.sum()).tolist()) for each in (shares, enriched))
    own, more = (design(each, pull, noise, power) for each in mixes)
    return PullPlan(own.cases, own.mix, own.curve, more, pull, noise, power)


@lru_cache(maxsize=64)
def design(mix: tuple[float, ...], pull: float, noise: float, power: float) -> Design:
    """Simulate ever larger studies at this mix of levels, and interpolate between the two either side of `power`."""
    middle = (len(mix) - 1) / 2
    cells = np.array(mix)[:, None] * _score_shares(middle + pull * (np.arange(len(mix)) - middle), noise)
    studies, curve, size = _Studies(cells / cells.sum()), list[PowerAt](), FEWEST_CASES
    most = MOST_CASES if studies.compressed_in_truth() else _HOPELESS_AFTER
    while size <= most and not (curve and curve[-1].power >= max(power, 0.95)):
        curve.append(PowerAt(size, studies.power(size)))
        size = round_up(size * (_GROWTH if curve[-1].power > 0.1 else 2))
    reached = next((k for k, point in enumerate(curve) if point.power >= power), None)
    if reached is None:
        return Design(None, list(mix), curve)
    around = curve[max(reached - 1, 0) : reached + 1]
    log_size = np.interp(power, [point.power for point in around], [np.log(point.size) for point in around])
    return Design(round_up(round(np.exp(log_size))), list(mix), curve)


def _score_shares(means: Floats, noise: float) -> Floats:
    """For each mean, the chance of each level after adding the noise, rounding and keeping to the scale."""
    below = ndtr((np.arange(len(means) - 1) + 0.5 - means[:, None]) / noise)
    return np.diff(below, prepend=0, append=1)


class _Studies:
    """Simulated studies, as counts in the cells of a table whose cells have the given probabilities."""

    def __init__(self, cells: Floats) -> None:
        self.levels, self.rng = len(cells), np.random.default_rng(0)
        self.x, self.y = np.nonzero(cells > 1e-9)
        self.p = cells[self.x, self.y] / cells[self.x, self.y].sum()

    def compressed_in_truth(self) -> bool:
        """Whether the rater really gives each end less often, and spreads less. Noise can undo a mild pull."""
        x, y, p = self.x, self.y, self.p
        narrow = p @ y**2 - (p @ y) ** 2 < p @ x**2 - (p @ x) ** 2
        return bool(narrow and all(p @ (y == end) < p @ (x == end) for end in (0, self.levels - 1)))

    def power(self, n: int) -> float:
        """The share of simulated studies of n cases whose verdict is `compressed`."""
        studies = int(np.clip(_DRAWS // min(n, len(self.p)), STUDIES // 4, STUDIES))
        if n > len(self.p):
            counts = sparse.csr_array(self.rng.multinomial(n, self.p, studies))
        else:  # on a long scale, drawing cases is quicker than drawing every cell's count
            drawn = self.rng.choice(len(self.p), studies * n, p=self.p)
            first_case = n * np.arange(studies + 1)
            counts = sparse.csr_array((np.ones(len(drawn)), drawn, first_case), (studies, len(self.p)))
        top = self.levels - 1
        ends = self._under_used(counts, self.x, self.y) & self._under_used(counts, top - self.x, top - self.y)
        return float(np.mean(ends & self._follows_and_is_narrow(counts, n)))

    def _follows_and_is_narrow(self, counts: sparse.csr_array, n: int) -> Mask:
        """Whether the covariance is clearly above 0, as kappa then is, and the ratio of variances clearly below 1."""
        x, y = self.x - self.p @ self.x, self.y - self.p @ self.y
        mean_x, mean_y, xx, yy, xy = (counts @ np.column_stack([x, y, x * x, y * y, x * y]) / n).T
        var_x, var_y, cov = xx - mean_x**2, yy - mean_y**2, xy - mean_x * mean_y
        # Each cell's influence on log(var y / var x).
        influence = y * y / max(self.p @ y**2, 1e-9) - x * x / max(self.p @ x**2, 1e-9)
        t = -stdtrit(max(n // 3, 10) - 1, TAIL) / np.sqrt(n)
        follows = cov > t * np.sqrt(self.p @ (x * y - self.p @ (x * y)) ** 2)
        return follows & (var_y < var_x * np.exp(-t * np.sqrt(self.p @ influence**2)))

    def _under_used(self, counts: sparse.csr_array, x: Ints, y: Ints) -> Mask:
        """The rule of `scores.ends.under_use`, for all studies at once. `x` and `y` are distances from the end."""
        one_hot = sparse.eye_array(self.levels, format="csr")
        by_level = (counts @ one_hot[each] for each in (x, y, np.maximum(x, y)))
        reference, rater, both = (each.toarray().cumsum(axis=1).astype(int) for each in by_level)

        def clear(last_level: Ints | int) -> Mask:
            at = np.arange(len(both)), last_level
            own, disagree = (rater - both)[at], (rater + reference - 2 * both)[at]
            fewer = np.where(own > 0, bdtr(np.maximum(own - 1, 0), disagree, 0.5), 0)
            return (fewer + bdtr(own, disagree, 0.5)) / 2 < ALPHA

        pooled = np.maximum((reference < FEWEST_AT_AN_END).sum(axis=1), self.levels // 10 - 1)
        second_chance = (pooled < self.levels - 1) & (rater[:, 0] <= reference[:, 0])
        return clear(0) | (second_chance & clear(np.minimum(pooled, self.levels - 1)))
