"""The rater that needs no key and no download: an ordinal model on features of the pixels."""

from collections.abc import Sequence
from functools import cache
from io import BytesIO

import numpy as np
from PIL import Image

from audit_core.cases import Drawing, Floats
from audit_core.errors import InputError
from audit_core.progress import Progress, silent
from audit_core.raters.clock_features import clock_features
from audit_core.raters.ordinal_head import OrdinalModel, out_of_fold, reference_positions
from audit_core.scale import Scale
from audit_core.synthetic.clocks import SCORES, draw_clock

MIN_LABELLED = 60
_GENERATED_PER_SCORE = 40


def rate(
    drawings: Sequence[Drawing], scale: Scale, *, seed: int = 0, progress: Progress = silent
) -> tuple[Floats, str]:
    """Level probabilities (n, K), lowest level first, and a sentence on how they were made."""
    positions = reference_positions(drawings, scale)
    labelled = len({d.twin for d, position in zip(drawings, positions, strict=True) if position >= 0})
    shortfall = (
        f"Training on your own drawings needs {MIN_LABELLED} different scored ones, with more than one "
        f"score among them; this set has {labelled}."
    )
    trainable = labelled >= MIN_LABELLED and len(set(positions[positions >= 0])) > 1
    if not trainable and scale.size != len(SCORES):
        raise InputError(
            f"The builtin rater cannot score on the scale {scale}: its ready-made model has the six "
            f"Shulman levels. {shortfall} Add scored drawings, or choose another rater."
        )
    rows = []
    for drawing in drawings:
        rows.append(clock_features(Image.open(BytesIO(drawing.png))))
        progress(len(rows), len(drawings), "Measuring drawings")
    features = np.array(rows)
    if trainable:
        note = (
            f"builtin was trained on this set's {labelled:,} different scored drawings. "
            "Each drawing was rated by a model that had seen neither it nor a copy of it."
        )
        return out_of_fold(features, drawings, scale, seed), note
    progress(0, 1, "Fitting a model on generated clocks")
    probabilities = _generated_model().probabilities(features)
    note = (
        "builtin used a model fitted on generated (synthetic) clocks set to ten past eleven, with Shulman "
        f"scores, so expect it to be less accurate on real ones. {shortfall}"
    )
    return probabilities if scale.worst == "low" else probabilities[:, ::-1], note


@cache
def _generated_model() -> OrdinalModel:
    rng = np.random.default_rng(1)  # not the samples' seed, so that no sample is trained on
    scores = np.repeat(SCORES, _GENERATED_PER_SCORE)
    features = np.array([clock_features(draw_clock(score, rng)) for score in scores])
    return OrdinalModel(features, scores, len(SCORES))
