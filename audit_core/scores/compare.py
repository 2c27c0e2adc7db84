"""Signed differences between two raters, and between groups of cases."""

from collections.abc import Mapping

import numpy as np

from audit_core.arrays import Floats, Ints, Mask
from audit_core.errors import InputError
from audit_core.estimate import Estimate, from_draws, from_error
from audit_core.scale import nearest_level
from audit_core.scores import measures
from audit_core.scores.agreement import too_few
from audit_core.scores.resample import Bootstrap, ratio
from audit_core.scores.results import Comparison, ScoreAudit, Subgroup

FEWEST_FOR_A_GAP = 5


def compare_raters(audit: ScoreAudit, first: str, second: str) -> Comparison:
    """`second` minus `first` on every overall measure, on paired resamples."""
    stored = audit.positions
    if first == second or not {first, second} <= stored.raters.keys():
        raise InputError(f"Compare two different raters among: {', '.join(stored.raters)}.")
    raters = {name: stored.offsets(name) for name in (first, second)}
    return paired(stored.reference_offsets, raters, audit.scale.size, stored.clusters, audit.seed)


def paired(
    reference: Floats | Ints, raters: Mapping[str, Floats | Ints], size: int, cluster: Ints | None, seed: int
) -> Comparison:
    """The second of two raters minus the first, on the same resamples of the cases that both scored."""
    (first, one), (second, other) = raters.items()
    sample = Bootstrap([reference, one, other], size, cluster, seed, (one >= 0) & (other >= 0))
    x, *ys = sample.distinct
    before, after = (measures.all_draws(sample, x, y, size) for y in ys)
    differences = {name: from_draws(after[name] - before[name], sample.units) for name in before}
    return Comparison(first, second, sample.cases, too_few(sample.cases, sample.units), differences)


def by_group(
    reference: Floats,
    rater: Floats,
    groups: dict[str, Mask],
    size: int,
    cluster: Ints | None,
    seed: int,
    columns: int = 1,
) -> dict[str, Subgroup]:
    """Each group's measures, and its errors against the other cases at the same reference level.

    Without that condition, a group with more cases at an end would seem to be treated differently by any rater
    that compresses. The intervals are Bonferroni-adjusted for both gaps in every group of all `columns`.

    Noise in the reference gives a sicker group such a gap even under a perfect rater. That gap vanishes among
    cases with the same score from the rater, so a gap that holds both ways is not due to it (reverse
    regression: Conway and Roberts 1983).
    """
    sample = Bootstrap(
        [reference, rater, np.argmax(list(groups.values()), axis=0)], size, cluster, seed, rater >= 0
    )
    x, y, group = sample.distinct
    comparisons = 2 * columns * (len(groups) if len(groups) > 2 else 1)
    results = {}
    for code, (name, rows) in enumerate(groups.items()):
        inside = group == code
        other_units, units = sample.units_by(inside.astype(np.int64), 2).tolist()
        own = Bootstrap([reference, rater], size, cluster, seed, rows & (rater >= 0))
        fewest = min(units, other_units)
        gaps, explained = {}, False
        for measure, values in measures.errors(x, y).items():
            direct, reverse = (_gap(sample, inside, nearest_level(v, size), values, size) for v in (x, y))
            gaps[measure] = _gap_estimate(direct, fewest, comparisons).clipped(1 - size, size - 1)
            # The mean error comes last, so it decides where both gaps are clear.
            if gaps[measure].sign:
                explained = _gap_estimate(reverse, fewest, 1).sign != gaps[measure].sign
        small = too_few(own.cases, units) or too_few(sample.cases - own.cases, other_units)
        overall = measures.all_estimates(own, size)
        results[name] = Subgroup(own.cases, small, overall, gaps["mean_error"], gaps["mae"], explained)
    return results


def _gap(sample: Bootstrap, inside: Mask, level: Ints, values: Floats, size: int) -> Floats:
    """The group's mean minus the others' at each level, averaged with Mantel–Haenszel weights n₁n₀ / (n₁ + n₀)."""
    stratum = level + size * inside
    n_others, n_group = np.split(sample.totals_by(stratum, 2 * size), 2)
    sum_others, sum_group = np.split(sample.totals_by(stratum, 2 * size, values), 2)
    both = np.maximum(n_group + n_others, 1)
    weighted = (sum_group * n_others - sum_others * n_group) / both
    return ratio(weighted.sum(axis=0), (n_group * n_others / both).sum(axis=0)).round(12)


def _gap_estimate(draws: Floats, units: int, comparisons: int) -> Estimate:
    if units < FEWEST_FOR_A_GAP or not np.isfinite(draws[0]):
        return Estimate.of(draws[0])
    return from_error(draws[0], float(np.nanstd(draws)), units, comparisons)
