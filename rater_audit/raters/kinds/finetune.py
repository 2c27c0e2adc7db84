"""`finetune:MODEL`: an image model trained on the user's scores, or a language model on their visits."""

from audit_core.progress import Progress
from audit_core.scale import Scale
from rater_audit.drawings.drawing import Drawings
from rater_audit.raters.kinds import OUT_OF_FOLD, DrawingScores, Kind


def _rate(model: str, drawings: Drawings, scale: Scale, seed: int, progress: Progress) -> DrawingScores:
    from rater_audit.raters.clocks.vision import EPOCHS, finetune

    probabilities = finetune(model, drawings.items, scale, seed, progress)
    note = f"finetune:{model} was fully fine-tuned on this set for {EPOCHS} epochs. {OUT_OF_FOLD}"
    return DrawingScores.from_probabilities(probabilities, scale, note)


KIND = Kind(
    "A ViT, DINOv2 or ResNet, fully fine-tuned on your scores. Slow without a GPU.",
    "facebook/dinov2-small",
    rate=_rate,
    needs_models=True,
)
