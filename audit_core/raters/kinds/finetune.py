"""`finetune:MODEL`: an image model with all its weights trained on the user's scores."""

from audit_core.cases import Drawings
from audit_core.progress import Progress
from audit_core.raters.kinds import OUT_OF_FOLD, Kind, Scored
from audit_core.scale import Scale


def _rate(model: str, drawings: Drawings, scale: Scale, seed: int, progress: Progress) -> Scored:
    from audit_core.raters.vision import EPOCHS, finetune

    probabilities = finetune(model, drawings.items, scale, seed, progress)
    note = f"finetune:{model} was fully fine-tuned on this set for {EPOCHS} epochs. {OUT_OF_FOLD}"
    return Scored.from_probabilities(probabilities, scale, note)


KIND = Kind(
    "A ViT, DINOv2 or ResNet, fully fine-tuned on your scores. Slow without a GPU.",
    "facebook/dinov2-small",
    rate=_rate,
    needs_models=True,
)
