"""`probe:MODEL`: a frozen image model with an ordinal head."""

from audit_core.progress import Progress
from audit_core.scale import Scale
from rater_audit.drawings.drawing import Drawings
from rater_audit.raters.kinds import OUT_OF_FOLD, DrawingScores, Kind


def _rate(model: str, drawings: Drawings, scale: Scale, seed: int, progress: Progress) -> DrawingScores:
    from rater_audit.raters.clocks.vision import probe

    note = f"probe:{model} is that model, frozen, with an ordinal head trained on this set. {OUT_OF_FOLD}"
    return DrawingScores.from_probabilities(probe(model, drawings.items, scale, seed, progress), scale, note)


KIND = Kind(
    "A frozen ViT, DINOv2 or ResNet, with an ordinal head trained on your scores.",
    "facebook/dinov2-small",
    rate=_rate,
    needs_models=True,
)
