"""Sample sizes: how many cases find a given pull, and how many visits a given gap. Formulas: docs/planning.md."""

import math
from dataclasses import dataclass, field

import numpy as np
from scipy.special import ndtr, ndtri, stdtrit

from audit_core.estimate import TAIL, Estimate
from audit_core.notice import Notice

POWER = 0.8
Z = -ndtri(TAIL)


@dataclass(frozen=True)
class PowerAt:
    """The chance of the finding in a study of this size."""

    size: int
    power: float


def size_to_resolve(size: int, half_width: float, distance: float, power: float = POWER) -> float:
    """The sample size whose 95% interval excludes a mark at `distance` from the truth, with chance `power`.

    An interval from `size` units has this `half_width`, and narrows with the root of the size:
    size × (half_width / distance × (1 + z(power) / z(0.975)))².
    """
    return size * (half_width / distance * (1 + ndtri(power) / Z)) ** 2 if distance > 0 else math.inf


def detectable(estimate: Estimate) -> float | None:
    """The true distance from a mark that an interval this wide would find four times in five."""
    if estimate.low is None or estimate.high is None:
        return None
    return float((estimate.high - estimate.low) / 2 * (1 + ndtri(POWER) / Z))


def round_up(size: float) -> int:
    """A size rounded up by at most a twentieth, to a number that looks no more exact than a plan is."""
    digits = str(int(size))
    step = 10 ** max(len(digits) - 2, 0)
    if step > 1 and digits[0] == "1":
        step //= 2
    return math.ceil(size / step) * step


@dataclass(frozen=True)
class GapPlan:
    """The visits needed to find a gap. Field names are the JSON keys."""

    visits: int  # usable ones
    gap: float
    power: float
    error_per_visit: float  # the gap's standard error × √visits
    curve: list[PowerAt]
    assumptions: dict[str, str] = field(default_factory=dict)
    notices: list[Notice] = field(default_factory=list)


def error_with_gap(error_per_visit: float, gap: float, shown: float, exposed: float) -> float:
    """A pilot's error per visit, once its data hold `gap` in place of the gap `shown` there.

    Moving a share g of visits by a level adds the variance g(1 − g) to each visit that can be moved. Those are
    the share `exposed`: the women among recorded visits, or every pair of a fixed rater.
    """
    planned, present = (min(abs(g), 0.5) * (1 - min(abs(g), 0.5)) for g in (gap, shown))
    return math.sqrt(error_per_visit**2 + max(planned - present, 0) / exposed)


def plan_gap(gap: float, error_per_visit: float, power: float, fewest: int) -> GapPlan:
    """With n visits the standard error is error_per_visit / √n, and the power is Φ(gap / error − z(0.975))."""
    visits = max(round_up(size_to_resolve(1, Z * error_per_visit, abs(gap), power)), fewest)
    sizes = (round(visits * share) for share in (0.1, 0.25, 0.5, 0.75, 1, 1.25, 1.5, 2))
    curve = [PowerAt(n, float(ndtr(abs(gap) * n**0.5 / error_per_visit - Z))) for n in sizes if n >= fewest]
    return GapPlan(visits, gap, power, error_per_visit, curve)


def smallest_paired_gap(cases: int, comparisons: int, noise: float = 0) -> float | None:
    """The smallest share g of cases, each moved by one level, that a paired audit finds four times in five.

    A case's difference has the variance g(1 − g) + `noise`, and the audit adds 2 / cases to that, so g solves
    g = (t(1 − 0.025 / comparisons) + z(0.8)) × √(variance / cases). It is None if no share would do.
    """
    shares = np.linspace(0.001, 1, 1000)
    error = np.sqrt((shares * (1 - shares) + noise + 2 / cases) / cases)
    found = shares[shares >= (stdtrit(cases - 1, 1 - TAIL / comparisons) + ndtri(POWER)) * error]
    return float(found[0]) if len(found) else None
