"""Ordinal logistic regression on any features of drawings, and its cross-validation."""

import zlib
from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from audit_core.arrays import Floats, Ints
from audit_core.errors import InputError
from audit_core.groups import FOLDS, assign_folds
from audit_core.scale import Scale
from rater_audit.drawings.drawing import Drawing
from rater_audit.raters.protocols import DrawingScores

OUT_OF_FOLD = (
    "Each drawing was rated by a model that had seen neither it nor a copy of it. "
    "A model trained on few drawings of a level seldom gives that level."
)
LOGIT_VARIANCE = 30.0  # the ridge penalty as a prior on a logit, so it suits any number of features


class OrdinalModel:
    """One logistic regression for each "is the level above k?" (Frank and Hall 2001).

    P(level = k) = P(level > k − 1) − P(level > k). Cases are weighted by 1 / √(size of their level), so
    that rare levels are not ignored. Only levels seen in training get any probability.
    """

    def __init__(self, features: Floats, positions: Ints, size: int) -> None:
        self._size = size
        self._seen, counts = np.unique(positions, return_counts=True)
        self._scaler = StandardScaler().fit(features)
        scaled = self._scaler.transform(features)
        weights = counts[np.searchsorted(self._seen, positions)] ** -0.5
        self._regressions = [
            LogisticRegression(C=LOGIT_VARIANCE / scaled.shape[1], max_iter=500).fit(
                scaled, positions > level, sample_weight=weights / weights.mean()
            )
            for level in self._seen[:-1]
        ]

    def probabilities(self, features: Floats) -> Floats:
        """Level probabilities (n, K), lowest level first."""
        scaled = self._scaler.transform(features)
        above = [model.predict_proba(scaled)[:, 1] for model in self._regressions]
        # The regressions are fitted apart and may cross; sorting makes them one distribution.
        below = np.sort(1 - np.column_stack([np.ones(len(scaled)), *above, np.zeros(len(scaled))]), axis=1)
        result = np.zeros((len(scaled), self._size))
        result[:, self._seen] = np.diff(below, axis=1)
        return result


def most_probable(probabilities: Floats, scale: Scale, training: str) -> DrawingScores:
    """Take the most probable level as the score, since rounding the expected level would itself compress.

    `training` is a sentence that tells the reader what the model was trained on.
    """
    expected = probabilities @ np.array(scale.levels, dtype=float)
    scores = np.where(np.isnan(expected), np.nan, scale.low + probabilities.argmax(axis=1))
    return DrawingScores(scores, expected, (training,))


def reference_positions(drawings: Sequence[Drawing], scale: Scale) -> Ints:
    """Each reference score's place on the scale; -1 where there is none."""
    return scale.positions([np.nan if d.reference is None else d.reference for d in drawings])


def has_two_levels(drawings: Sequence[Drawing], scale: Scale) -> bool:
    """Whether the reference scores differ, without which there is nothing to learn."""
    return len(set(reference_positions(drawings, scale)) - {-1}) > 1


def folds(drawings: Sequence[Drawing], scale: Scale, seed: int) -> list[tuple[Ints, Ints]]:
    """(training, test) indices. Every drawing is tested once, and only labelled ones are trained on.

    A cluster stays together. Each level is dealt round the folds in turn, which spreads even a level of two
    drawings. Unlabelled drawings with no labelled one in their cluster form a last fold, trained on every label.
    """
    positions = reference_positions(drawings, scale)
    labelled = positions >= 0
    # Clusters are numbered by their pixels, so that renaming or reordering files changes no fold.
    numbers: dict[int, int] = {}
    for drawing in sorted(drawings, key=lambda drawing: zlib.crc32(drawing.png)):
        numbers.setdefault(drawing.cluster, len(numbers))
    group = np.array([numbers[drawing.cluster] for drawing in drawings], dtype=int)
    level = np.full(len(drawings), -1)
    np.maximum.at(level, group, positions)
    order = np.random.default_rng(seed).permutation(np.flatnonzero(level >= 0))
    if len(order) < 2:
        raise InputError("Training needs at least two different drawings with a score. Add scored drawings.")
    fold_of = np.full(len(drawings), FOLDS)
    fold_of[order] = assign_folds(len(order), None, None, strata=[level[order]])
    fold = fold_of[group]
    return [(np.flatnonzero(labelled & (fold != k)), np.flatnonzero(fold == k)) for k in np.unique(fold)]


def out_of_fold(features: Floats, drawings: Sequence[Drawing], scale: Scale, seed: int) -> Floats:
    """Level probabilities (n, K), each row from a model that saw neither that drawing nor its cluster."""
    positions = reference_positions(drawings, scale)
    result = np.zeros((len(drawings), scale.size))
    for train, test in folds(drawings, scale, seed):
        model = OrdinalModel(features[train], positions[train], scale.size)
        result[test] = model.probabilities(features[test])
    return result
