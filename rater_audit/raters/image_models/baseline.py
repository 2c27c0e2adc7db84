"""The baseline model, `builtin`: ordinal regression on measurements of each drawing. It needs no download."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from audit_core.arrays import Floats
from audit_core.errors import InputError
from audit_core.progress import Progress, silent
from audit_core.scale import Scale
from rater_audit.drawings.crop import clean
from rater_audit.drawings.drawing import Drawing, Drawings
from rater_audit.drawings.images import from_png
from rater_audit.raters.image_models.features import clock_features
from rater_audit.raters.image_models.ordinal_head import (
    OUT_OF_FOLD,
    OrdinalModel,
    has_two_levels,
    most_probable,
    out_of_fold,
)
from rater_audit.raters.protocols import DrawingScores
from rater_audit.synthetic.clocks import SCORES, draw_clock
from rater_audit.synthetic.clocks_scans import random_scan

MIN_LABELLED = 60
GENERATED = 1800
# Drawing and measuring that many takes too long to wait for. To write the file again, run this module.
FEATURES_FILE = Path(__file__).with_name("generated_clock_features.npy")


def rate(model: str, drawings: Drawings, seed: int, progress: Progress) -> DrawingScores:
    """Score with a model trained on this set if it has enough scores, and else on generated clocks."""
    probabilities, training = level_probabilities(drawings.items, drawings.scale, seed, progress)
    return most_probable(probabilities, drawings.scale, training)


def level_probabilities(
    items: Sequence[Drawing], scale: Scale, seed: int = 0, progress: Progress = silent
) -> tuple[Floats, str]:
    """A row for each drawing, lowest level first, and a sentence on what the model was trained on."""
    labelled, trainable = _labelled_clusters(items), can_train(items, scale)
    shortfall = (
        f"Training on your own drawings needs {MIN_LABELLED} different scored ones, with more than one "
        f"score among them; this set has {labelled}, counting copies and one patient's drawings once."
    )
    if not trainable and scale.size != len(SCORES):
        raise InputError(
            f"The baseline model (builtin) cannot score on the scale {scale}: it comes with the six "
            f"Shulman levels. {shortfall} Add scored drawings, or choose another rater."
        )
    rows = []
    for drawing in items:
        rows.append(_measure(drawing.png))
        progress(len(rows), len(items), "Measuring drawings")
    if trainable:
        training = (
            f"The baseline model (builtin) was trained on this set's {labelled:,} different scored drawings."
        )
        return out_of_fold(np.array(rows), items, scale, seed), f"{training} {OUT_OF_FOLD}"
    probabilities = _generated_model().probabilities(np.array(rows))
    training = (
        "The baseline model (builtin) was fitted on generated (synthetic) clocks set to ten past eleven, with Shulman "
        f"scores, so expect it to be less accurate on real ones. {shortfall}"
    )
    return probabilities if scale.worst == "low" else probabilities[:, ::-1], training


def can_train(drawings: Sequence[Drawing], scale: Scale) -> bool:
    """Whether there are enough scored drawings to train on, instead of synthetic clocks."""
    return _labelled_clusters(drawings) >= MIN_LABELLED and has_two_levels(drawings, scale)


def _labelled_clusters(drawings: Sequence[Drawing]) -> int:
    return len({drawing.cluster for drawing in drawings if drawing.reference is not None})


def _measure(png: bytes) -> Floats:
    return clock_features(from_png(png))


def generated_features(index: int) -> Floats:
    """One row of `FEATURES_FILE`: a generated clock with the score `index % 6`, cleaned as an upload is."""
    rng = np.random.default_rng([1, index])  # not the samples' seed, so that no sample is trained on
    return clock_features(clean(random_scan(draw_clock(index % len(SCORES), rng), rng), crop=True))


@cache
def _generated_model() -> OrdinalModel:
    features = np.load(FEATURES_FILE).astype(float)
    return OrdinalModel(features, np.arange(len(features)) % len(SCORES), len(SCORES))


if __name__ == "__main__":
    np.save(FEATURES_FILE, np.array([generated_features(index) for index in range(GENERATED)], np.float16))
