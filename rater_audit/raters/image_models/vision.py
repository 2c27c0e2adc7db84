"""Pretrained image models as raters, frozen or fine-tuned. No drawing is scored by a model trained on it."""

from copy import deepcopy
from functools import partial
from itertools import count
from math import ceil

import numpy as np
import torch
from PIL import Image, ImageOps
from transformers import AutoImageProcessor, AutoModel

from audit_core.arrays import Floats, Ints
from audit_core.errors import InputError
from audit_core.progress import Progress
from rater_audit.drawings.drawing import Drawings
from rater_audit.drawings.images import from_png
from rater_audit.raters.image_models import ordinal_head
from rater_audit.raters.local import hub
from rater_audit.raters.local.training import LevelModel, in_batches
from rater_audit.raters.protocols import DrawingScores

BATCH = 8
EPOCHS = 10
TRANSFORMER_RATE, CONVOLUTION_RATE = 2e-5, 3e-4
_WANTED = "an image model, such as a ViT, DINOv2 or ResNet"


class _Backbone:
    """A pretrained network, with the drawings resized to its input."""

    def __init__(self, model: str, drawings: Drawings, progress: Progress) -> None:
        items = drawings.items
        if not ordinal_head.has_two_levels(items, drawings.scale):
            raise InputError(
                "This rater learns from your scores, so it needs drawings with at least two different scores. "
                "Add scored drawings, or choose another rater."
            )
        progress(0, len(items), f"Loading {model}")
        processor = hub.load(AutoImageProcessor, model, _WANTED)
        network = hub.load(AutoModel, model, _WANTED, dtype=torch.float32)
        self.network = getattr(network, "vision_model", network).to(hub.device())  # CLIP has a text half
        try:
            blanks = [Image.new("RGB", (512, 512), colour) for colour in ("white", "black")]
            white, self._black = processor(blanks, return_tensors="pt").pixel_values.to(hub.device()).split(1)
            self._span = white - self._black
            with torch.no_grad():
                self.width = self.features(self.network, torch.ones_like(white[:, :1])).shape[1]
        except (AttributeError, TypeError, ValueError, RuntimeError) as error:
            raise InputError(f"“{model}” cannot be used as {_WANTED}. Choose another model.") from error
        # The processor's own resizing crops the edges, where a clock has its numbers.
        self._grey = np.empty((len(items), 1, *white.shape[2:]), dtype=np.uint8)
        for index, drawing in enumerate(items):
            image = from_png(drawing.png).convert("L")
            self._grey[index, 0] = ImageOps.pad(image, (white.shape[3], white.shape[2]), color=255)
            progress(index + 1, len(items), "Preparing drawings")

    def pixels(self, indices: Ints) -> torch.Tensor:
        """A batch of drawings, from 0 for black to 1 for white."""
        return torch.from_numpy(self._grey[indices]).to(hub.device()) / 255

    def features(self, network: torch.nn.Module, pixels: torch.Tensor) -> torch.Tensor:
        """One vector a drawing, pooled from the last hidden states."""
        states = network(pixel_values=self._black + pixels * self._span).last_hidden_state
        if states.ndim == 4:  # channels over a grid
            return states.mean((2, 3))
        return torch.cat([states[:, 0], states[:, 1:].mean(1)], 1)  # the class token and the patches


def probe(model: str, drawings: Drawings, seed: int, progress: Progress) -> DrawingScores:
    """Score with an ordinal head on the frozen network's features."""
    items, scale = drawings.items, drawings.scale
    rows: list[Floats] = []
    with hub.within_memory(model), torch.no_grad():
        backbone = _Backbone(model, drawings, progress)
        for batch in in_batches(np.arange(len(items)), BATCH):
            rows.extend(backbone.features(backbone.network, backbone.pixels(batch)).cpu().double().numpy())
            progress(len(rows), len(items), f"Reading drawings with {model}")
    training = f"probe:{model} is that model, frozen, with an ordinal head trained on this set."
    probabilities = ordinal_head.out_of_fold(np.array(rows), items, scale, seed)
    return ordinal_head.most_probable(probabilities, scale, f"{training} {ordinal_head.OUT_OF_FOLD}")


def finetune(model: str, drawings: Drawings, seed: int, progress: Progress) -> DrawingScores:
    """Score with the whole network, trained afresh for each fold."""
    items, scale = drawings.items, drawings.scale
    positions, splits = ordinal_head.reference_positions(items, scale), ordinal_head.folds(items, scale, seed)
    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    steps = sum(ceil(EPOCHS * len(train) / BATCH) + ceil(len(test) / BATCH) for train, test in splits)
    done = count(1)

    def count_step(*_: object) -> None:
        progress(next(done), steps, f"Fine-tuning {model}")

    def fine_tuned(train: Ints, test: Ints) -> Floats:
        """The level probabilities for `test`, from a copy of the network that was trained on `train`."""
        network, known = deepcopy(backbone.network), positions[train]
        batch_norm = any(isinstance(layer, torch.nn.BatchNorm2d) for layer in network.modules())
        weights = np.bincount(known)[known] ** -0.5  # rare levels are drawn more often than they occur
        draws = rng.choice(len(train), EPOCHS * len(train), p=weights / weights.sum())
        levels, features = (
            LevelModel(network, backbone.width, known, scale.size),
            partial(backbone.features, network),
        )
        levels.fit(
            lambda batch: features(_augment(backbone.pixels(train[batch]))),
            in_batches(draws, BATCH),
            CONVOLUTION_RATE if batch_norm else TRANSFORMER_RATE,
            count_step,
        )
        return levels.probabilities(
            lambda batch: features(backbone.pixels(batch)), in_batches(test, BATCH), count_step
        )

    result = np.zeros((len(items), scale.size))
    with hub.within_memory(model):
        backbone = _Backbone(model, drawings, progress)
        for train, test in splits:
            result[test] = fine_tuned(train, test)
    training = f"finetune:{model} was fully fine-tuned on this set for {EPOCHS} epochs."
    return ordinal_head.most_probable(result, scale, f"{training} {ordinal_head.OUT_OF_FOLD}")


def _augment(pixels: torch.Tensor) -> torch.Tensor:
    """Shift, shear and shrink a little. A flip or a turn would change the time, and so the score."""
    matrices = 1.05 * torch.eye(2, 3) + 0.1 * (torch.rand(len(pixels), 2, 3) - 0.5)
    with torch.autocast(pixels.device.type, enabled=False):
        grid = torch.nn.functional.affine_grid(
            matrices.to(pixels.device), list(pixels.shape), align_corners=False
        )
        return 1 - torch.nn.functional.grid_sample(1 - pixels, grid, align_corners=False)
