"""A figure with its 95% interval, and the ways of getting one."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri, stdtrit

from audit_core.arrays import Floats

TAIL = 0.025


@dataclass(frozen=True)
class Estimate:
    """A point estimate with its 95% confidence interval. What cannot be computed is None."""

    value: float | None = None
    low: float | None = None
    high: float | None = None

    @classmethod
    def of(cls, value: float, low: float = math.nan, high: float = math.nan) -> "Estimate":
        """Build an estimate from floats, with None for any that is not finite."""
        if not math.isfinite(value):
            return cls()
        if not (math.isfinite(low) and math.isfinite(high)):
            return cls(float(value))
        return cls(float(value), float(min(low, value)), float(max(high, value)))

    def above(self, mark: float) -> bool:
        """Whether the whole interval lies above `mark`."""
        return self.low is not None and self.low > mark

    def below(self, mark: float) -> bool:
        """Whether the whole interval lies below `mark`."""
        return self.high is not None and self.high < mark

    def covers(self, mark: float) -> bool:
        """Whether there is an interval and it holds `mark`."""
        return self.low is not None and not (self.above(mark) or self.below(mark))

    @property
    def sign(self) -> int:
        """The side of zero that the whole interval is on, or 0."""
        return self.above(0) - self.below(0)

    def p_value(self, mark: float) -> float:
        """The two-sided p-value against `mark` that the interval implies (Altman and Bland 2011).

        The standard error is the distance to the bound on the mark's side ÷ 1.96.
        """
        if self.value is None or self.low is None or self.high is None or self.value == mark:
            return 1.0
        half_width = self.value - self.low if mark < self.value else self.high - self.value
        return float(2 * ndtr(ndtri(TAIL) * abs(self.value - mark) / half_width)) if half_width else 0.0

    def times(self, factor: float, plus: float = 0) -> "Estimate":
        """The estimate of `factor` × this + `plus`."""
        value, one, other = np.array([self.value, self.low, self.high], dtype=float) * factor + plus
        return Estimate.of(value, min(one, other), max(one, other))

    def clipped(self, least: float, most: float) -> "Estimate":
        """The estimate with its value and bounds kept from `least` to `most`."""
        return Estimate.of(*np.clip(np.array([self.value, self.low, self.high], float), least, most))


def from_error(value: float, error: float, units: int, comparisons: int = 1) -> Estimate:
    """Student's interval, value ± t(units − 1) × standard error, Bonferroni-adjusted for `comparisons`."""
    half_width = stdtrit(units - 1, 1 - TAIL / comparisons) * error
    return Estimate.of(value, value - half_width, value + half_width)


def from_draws(draws: Floats, units: int) -> Estimate:
    """Expanded percentile bootstrap interval (Hesterberg 2015). `draws[0]` is the observed value.

    Resamples of n units spread too little, so each tail is Φ(t(n − 1, 0.025) × √(n / (n − 1))).
    """
    resampled = np.sort(draws[1:][np.isfinite(draws[1:])])
    if units < 2 or len(resampled) < len(draws) / 2:
        return Estimate.of(draws[0])
    tail = ndtr(stdtrit(units - 1, TAIL) * math.sqrt(units / (units - 1)))
    outside = int(tail * (len(resampled) - 1))
    return Estimate.of(draws[0], resampled[outside], resampled[-1 - outside])


def wilson(share: float, cases: float) -> Estimate:
    """Wilson's (1927) score interval for a share p of n cases. Unlike a bootstrap, it has width at 0 and 1.

    (p + z²/2n ± √(z² p(1 − p)/n + z⁴/4n²)) / (1 + z²/n)
    """
    if not cases > 0:
        return Estimate()
    z2_over_n = ndtri(TAIL) ** 2 / cases
    half_width = math.sqrt(z2_over_n * share * (1 - share) + z2_over_n**2 / 4)
    low, high = (share + z2_over_n / 2 + np.array([-half_width, half_width])) / (1 + z2_over_n)
    return Estimate.of(share, max(low, 0), min(high, 1))


def difference(before: Estimate, after: Estimate, correlation: float = 0, step: float = 0) -> Estimate:
    """`after` minus `before`, with an interval recovered from their own (MOVER: Zou and Donner 2008).

    Each bound lies √(a² + b² − 2rab) away, where a and b are the distances to the two bounds that pull that way. For
    independent estimates with symmetric intervals, that is adding the variances.

    Args:
        correlation: r, of the two estimates' sampling errors. It is 0 unless they share cases.
        step: How far one case can move the estimate. Shared cases that all agree do not show that no case would
            differ, so the variance allows for one unseen step, and the interval reaches three (the rule of three).
    """
    old, new = (np.array([each.value, each.low, each.high], float) for each in (before, after))
    a, b = abs(new[1:] - new[0]), abs(old[:0:-1] - old[0])
    step *= math.sqrt(max(correlation, 0))
    squares = (a - b) ** 2 + 2 * (1 - correlation) * a * b + (ndtri(TAIL) * step) ** 2
    down, up = np.maximum(np.sqrt(squares), 3 * step)
    change = new[0] - old[0]
    return Estimate.of(change, change - down, change + up)
