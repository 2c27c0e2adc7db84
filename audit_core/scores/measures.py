"""Agreement between a reference x and a rater y, computed on all bootstrap resamples at once.

Errors, slopes and spread use the unrounded scores, since rounding is not neutral. Shares and kappas use the
nearest levels.
"""

import numpy as np

from audit_core.arrays import Floats, Mask
from audit_core.estimate import Estimate, from_draws, wilson
from audit_core.pairing import CaseKeys
from audit_core.scale import nearest_level
from audit_core.scores.ends import weight_at_end
from audit_core.scores.resample import Bootstrap, Nudged, Sample, ratio


def errors(x: Floats, y: Floats) -> dict[str, Floats]:
    """For each measure that is a mean, the value that it averages."""
    return {"mae": abs(y - x), "mean_error": y - x}


def shares(x: Floats, y: Floats, size: int) -> dict[str, tuple[Floats | Mask, Floats | Mask]]:
    """For each measure that is a share: the cases that count, and the cases that they are a share of."""
    top, level = size - 1, nearest_level(x, size)
    error, inward = nearest_level(y, size) - level, np.sign(top / 2 - level)
    inner_miss = (error != 0) & (level > 0) & (level < top) & (inward != 0)
    (low_hits, low), (high_hits, high) = recall_at_end(x, y), recall_at_end(top - x, top - y)
    return {
        "exact": (error == 0, np.ones(len(x))),
        "within_one": (abs(error) <= 1, np.ones(len(x))),
        "endpoint_recall": (low_hits + high_hits, low + high),
        "toward_centre": (inner_miss & (np.sign(error) == inward), inner_miss),
    }


def recall_at_end(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """From distances to an end: how far both put each case at that end, and how far the reference does."""
    return np.minimum(weight_at_end(x), weight_at_end(y)), weight_at_end(x)


def covariance(sample: Sample, x: Floats, y: Floats, among: Mask | None = None) -> Floats:
    return sample.mean(x * y, among) - sample.mean(x, among) * sample.mean(y, among)


def moments(sample: Sample, x: Floats, y: Floats) -> dict[str, Floats]:
    """slope = cov(x, y) / var x; reverse slope = cov(x, y) / var y; spread ratio = SD y / SD x."""
    var_x, var_y, cov = covariance(sample, x, x), covariance(sample, y, y), covariance(sample, x, y)
    return {
        "slope": ratio(cov, var_x).round(12),
        "reverse_slope": ratio(cov, var_y).round(12),
        "spread_ratio": np.sqrt(ratio(np.maximum(var_y, 0), var_x)).round(12),
    }


def kappas(sample: Sample, x: Floats, y: Floats, size: int) -> dict[str, Floats]:
    """Cohen's (1960, 1968) kappa = 1 − mean disagreement / mean disagreement by chance, over the whole scale.

    Levels d apart disagree by 1 (plain), by d (linear) or by d² (quadratic).
    """
    row, column = nearest_level(x, size), nearest_level(y, size)
    rows, columns = sample.totals_by(row, size), sample.totals_by(column, size)
    apart = abs(np.subtract.outer(np.arange(size), np.arange(size))).astype(float)
    found = {}
    for name, weights in (("kappa", np.sign(apart)), ("kappa_linear", apart), ("kappa_quadratic", apart**2)):
        by_chance = (rows * (weights @ columns)).sum(axis=0)
        found[name] = (1 - ratio(sample.total(weights[row, column]) * rows.sum(axis=0), by_chance)).round(12)
    return found


def all_draws(sample: Sample, x: Floats, y: Floats, size: int) -> dict[str, Floats]:
    """Every overall measure on every resample."""
    return {
        **{name: sample.mean(values) for name, values in errors(x, y).items()},
        **{name: ratio(*map(sample.total, cases)) for name, cases in shares(x, y, size).items()},
        **kappas(sample, x, y, size),
        **moments(sample, x, y),
    }


def kept_at_cuts(sample: Sample, x: Floats, y: Floats, size: int) -> dict[str, tuple[Floats, Floats]]:
    """For each side of each cut between two levels: how many of its cases the rater keeps there, and how many it has."""
    row, column = nearest_level(x, size), nearest_level(y, size)
    below, both_below, either_below = (
        sample.totals_by(level, size).cumsum(axis=0)
        for level in (row, np.maximum(row, column), np.minimum(row, column))
    )
    return {"kept_below": (both_below, below), "kept_above": (below[-1] - either_below, below[-1] - below)}


def sketches(keys: CaseKeys, reference: Floats, rater: Floats, size: int) -> dict[str, str]:
    """A sketch of each overall measure, of both sides of each cut, and of the shares too low, too high and unscored."""
    scored = rater >= 0
    sample = Nudged([reference[scored], rater[scored]], size, keys.buckets[:, scored])
    x, y = sample.distinct
    draws = all_draws(sample, x, y, size) | {"too_low": sample.mean(y < x), "too_high": sample.mean(y > x)}
    for side, totals in kept_at_cuts(sample, x, y, size).items():
        draws |= {f"{side}.{cut}": kept for cut, kept in enumerate(ratio(*totals)[:-1])}
    return sample.sketches(draws) | {"unscored_share": keys.sketch(scored.mean() - scored)}


def all_estimates(sample: Bootstrap, size: int) -> dict[str, Estimate]:
    """Every overall measure with its interval. The sample's first columns are the reference and the rater."""
    x, y, *_ = sample.distinct
    smooth = kappas(sample, x, y, size) | moments(sample, x, y)
    return {
        "mae": mean_estimate(sample.mean(abs(y - x)), sample.units, 0, size - 1),
        "mean_error": mean_estimate(sample.mean(y - x), sample.units, 1 - size, size - 1),
        **{name: share(sample, *map(sample.total, cases)) for name, cases in shares(x, y, size).items()},
        **{name: moment_estimate(draws, sample.units) for name, draws in smooth.items()},
    }


def share(sample: Bootstrap, hits: Floats, cases: Floats) -> Estimate:
    """A proportion, from draws of its two totals, with Wilson's interval.

    With clusters, the sample size is the effective one, p(1 − p) / bootstrap variance (Kish 1965).
    """
    n = cases[0]
    if not n > 0:
        return Estimate()
    p = min(hits[0] / n, 1)
    if sample.units < sample.cases:
        variance = np.nanvar(ratio(hits, cases)) * sample.units / max(sample.units - 1, 1)
        n = min(n, p * (1 - p) / variance) if variance > 1e-15 else n * sample.units / sample.cases
    return wilson(p, n)


def moment_estimate(draws: Floats, units: int) -> Estimate:
    """The bootstrap interval of a ratio of variances, such as kappa, a slope or the spread.

    Squares have heavy tails, which leaves about a third of the degrees of freedom (Satterthwaite 1946).
    """
    return from_draws(draws, max(units // 3, min(units, 10)))


def mean_estimate(draws: Floats, units: int, least: float, most: float, fewest: int = 5) -> Estimate:
    """A mean that lies from `least` to `most`, with its bootstrap interval if it rests on `fewest` units.

    Resamples cannot show an error that was never seen. By the rule of three (Hanley and Lippman-Hand 1983),
    3 in n units might still differ by a level, so the interval reaches at least 3/n each way.
    """
    if units < fewest:
        return Estimate.of(draws[0])
    found = from_draws(draws, units)
    if found.low is None or found.high is None:
        return found
    low, high = max(draws[0] - 3 / units, least), min(draws[0] + 3 / units, most)
    return Estimate.of(draws[0], min(found.low, low), max(found.high, high))
