"""One rater against the reference or a panel: the measures and the verdict."""

import numpy as np

from audit_core.arrays import Floats, Ints
from audit_core.estimate import Estimate, wilson
from audit_core.scale import nearest_level
from audit_core.scores import ends, measures, true_score
from audit_core.scores.resample import Bootstrap, ratio
from audit_core.scores.results import Cut, Level, RaterResult, ScaleEnd, Verdict

FEWEST_CASES = 30
FEWEST_PATIENTS = 10
FEWEST_AT_A_LEVEL = 10  # with fewer units, the interval of a level's mean error covers too seldom


def too_few(cases: float, units: int) -> bool:
    """Whether there are too few cases, or independent patients, for a verdict."""
    return bool(cases < FEWEST_CASES or units < FEWEST_PATIENTS)


def agreement(
    reference: Floats | Ints,
    rater: Floats | Ints,
    size: int,
    cluster: Ints | None,
    seed: int,
    panel: Floats | None = None,
) -> RaterResult:
    """Audit one rater. Scores are offsets from the lowest of `size` levels, and may be fractional.

    Args:
        reference: Each case's reference score; with a panel, its consensus.
        rater: Each case's score, or -1 for none.
        cluster: Equal for the cases of one patient, which are resampled together.
        panel: A column for each member, with NaN for gaps. The mean error, slope, spread and end tests are
            then taken against the members, which allows for their noise.
    """
    scored, top = rater >= 0, size - 1
    columns = [reference, rater] if panel is None else [reference, rater, *panel.T]
    sample = Bootstrap(columns, size, cluster, seed, scored)
    x, y, *members = sample.distinct
    references = np.column_stack(members or [x])
    overall = measures.all_estimates(sample, size)
    if panel is not None:
        overall |= true_score.against_members(sample, references, y, size)
    lowest = _end(sample, x, y, references, size)
    highest = _end(sample, top - x, top - y, top - references, size)

    row, column = nearest_level(x, size), nearest_level(y, size)
    confusion = np.bincount(row * size + column, sample.counts, size**2).astype(int).reshape(size, size)
    unscored = np.bincount(nearest_level(reference[~scored].astype(float), size), minlength=size)
    units_asked = len(rater) if cluster is None else int(np.count_nonzero(np.bincount(cluster)))
    return RaterResult(
        n=sample.cases,
        unscored=int(unscored.sum()),
        unscored_share=wilson(float(np.mean(~scored)) if len(rater) else 0, units_asked),
        verdict=_verdict(sample, overall, lowest.under_used and highest.under_used, panel is not None),
        confusion=confusion.tolist(),
        by_level=_levels(sample, row, y - x, unscored),
        lowest=lowest,
        highest=highest,
        cuts=_cuts(sample, x, y, size),
        units=sample.units,
        halves=int(sample.counts @ ((x % 1 == 0.5) | (y % 1 == 0.5))),
        rater_counts=ends.level_counts(sample, y[:, None], size).tolist(),
        reference_counts=ends.level_counts(sample, references, size).tolist(),
        **overall,  # type: ignore[arg-type]
    )


def _verdict(sample: Bootstrap, overall: dict[str, Estimate], ends_under_used: bool, panel: bool) -> Verdict:
    """The first rule that holds. Against one reference the slope is no evidence, since noise alone lowers it."""
    if too_few(sample.cases, sample.units):
        return "too_few"
    if not overall["kappa_quadratic"].above(0):
        return "uninformative"
    if overall["spread_ratio"].below(1) and ends_under_used and (not panel or overall["slope"].below(1)):
        return "compressed"
    if overall["mean_error"].above(0):
        return "shifted_up"
    return "shifted_down" if overall["mean_error"].below(0) else "no_clear_bias"


def _end(sample: Bootstrap, x: Floats, y: Floats, references: Floats, size: int) -> ScaleEnd:
    """One end of the scale, from every score's distance to it."""
    hits, at_end = map(sample.total, measures.recall_at_end(x, y))
    everyone = sample.total(np.ones(len(x)))
    levels, p_value = ends.under_use(sample, references, y, size)
    return ScaleEnd(
        recall=measures.share(sample, hits, at_end),
        rater_use=measures.share(sample, sample.total(ends.weight_at_end(y)), everyone),
        reference_use=measures.share(sample, at_end, everyone),
        pooled_levels=levels,
        under_used=p_value < ends.ALPHA,
        p_value=p_value,
    )


def _levels(sample: Bootstrap, level: Ints, error: Floats, unscored: Ints) -> list[Level]:
    """The mean error at each reference level."""
    size = len(unscored)
    cases, units = sample.totals_by(level, size), sample.units_by(level, size)
    draws = ratio(sample.totals_by(level, size, error), cases)
    means = [
        measures.mean_estimate(draws[k], units[k], -k, size - 1 - k, FEWEST_AT_A_LEVEL) for k in range(size)
    ]
    return [Level(int(cases[k, 0]), int(unscored[k]), means[k]) for k in range(size)]


def _cuts(sample: Bootstrap, x: Floats, y: Floats, size: int) -> list[Cut]:
    """For each cut between two levels, the share of each side's cases that the rater keeps on that side."""
    (kept_below, below), (kept_above, above) = measures.kept_at_cuts(sample, x, y, size).values()
    return [
        Cut(
            int(below[k, 0]),
            int(above[k, 0]),
            measures.share(sample, kept_below[k], below[k]),
            measures.share(sample, kept_above[k], above[k]),
        )
        for k in range(size - 1)
    ]
