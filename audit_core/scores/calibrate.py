"""Maps from a rater's scores to the reference's levels."""

import numpy as np
from numpy.typing import ArrayLike

from audit_core.arrays import Floats, Mask
from audit_core.groups import assign_folds
from audit_core.scores.ratings import Ratings, clip_overshoot
from audit_core.scores.results import CalibrationMap, Method

METHODS: dict[Method, str] = {"quantile": "quantile matching", "isotonic": "isotonic regression"}


def apply_mapping(mapping: CalibrationMap, scores: ArrayLike) -> Floats:
    """Calibrated levels; NaN where a score is missing or outside the scale."""
    scores = clip_overshoot(np.asarray(scores, dtype=float), mapping.scale)
    levels = np.array(mapping.levels)[np.searchsorted(mapping.cuts, scores, side="right")]
    return np.where(mapping.scale.positions(scores) >= 0, levels, np.nan)


def has_expected_levels(ratings: Ratings, rater: str) -> bool:
    """Whether the rater has expected levels that are finer than whole scores. Repeats that all agree are not."""
    return rater in ratings.expected_levels and bool(np.any(ratings.expected_levels[rater] % 1 > 0))


def finest_scores(ratings: Ratings, rater: str) -> Floats:
    """The rater's expected levels if it has any, else its scores: a map cannot split tied cases."""
    scores = ratings.audited_scores(rater)
    finest = ratings.expected_levels[rater] if has_expected_levels(ratings, rater) else scores
    return np.where(ratings.scale.positions(scores) >= 0, finest, np.nan)


def calibrate(
    ratings: Ratings, rater: str, method: Method, seed: int
) -> tuple[CalibrationMap, Floats] | None:
    """The mapping fitted on all cases, and every case's level from a mapping not fitted on it.

    None if fewer than two patients have both a reference and a score.
    """
    scale, scores = ratings.scale, finest_scores(ratings, rater)
    reference = scale.offsets(ratings.reference)
    usable = (reference >= 0) & (scale.positions(scores) >= 0)

    def fit(rows: Mask) -> CalibrationMap:
        distinct, position = _fit(scores[rows], reference[rows], method)
        levels = scale.positions(np.clip(position + scale.low, scale.low, scale.high)) + scale.low
        steps = np.flatnonzero(np.diff(levels))
        return CalibrationMap(
            rater,
            method,
            scale,
            "expected level" if has_expected_levels(ratings, rater) else "score",
            cuts=tuple(((distinct[steps] + distinct[steps + 1]) / 2).tolist()),
            levels=tuple(levels[[0, *(steps + 1)]].tolist()),
        )

    if usable.sum() < 2:
        return None
    fold = np.full(len(scores), -1)
    cluster = None if ratings.cluster is None else ratings.cluster[usable]
    fold[usable] = assign_folds(usable.sum(), cluster, seed)
    if fold.max() < 1:
        return None
    mapping = fit(usable)
    corrected = apply_mapping(mapping, scores)
    for k in range(fold.max() + 1):
        corrected[fold == k] = apply_mapping(fit(usable & (fold != k)), scores[fold == k])
    return mapping, corrected


def _fit(scores: Floats, reference: Floats, method: Method) -> tuple[Floats, Floats]:
    """The distinct scores, and the reference offset that each maps to.

    Quantile matching gives a score the reference of the same mid-rank. Isotonic regression (Barlow et al. 1972)
    gives it the mean reference, constrained to rise with the score.
    """
    distinct, index, counts = np.unique(scores, return_inverse=True, return_counts=True)
    if method == "quantile":
        middle_rank = np.cumsum(counts) - (counts + 1) / 2
        return distinct, np.interp(middle_rank, np.arange(len(reference)), np.sort(reference))
    from scipy.optimize import isotonic_regression  # slow to import, and only needed here

    return distinct, isotonic_regression(np.bincount(index, reference) / counts, weights=counts).x
