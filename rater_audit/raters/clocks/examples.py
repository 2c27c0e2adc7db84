"""Chooses the scored examples of a few-shot prompt: one of every level, never among the audited drawings."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from audit_core.errors import InputError
from audit_core.scale import Scale
from rater_audit.drawings.drawing import Drawings
from rater_audit.drawings.images import as_png
from rater_audit.study.rubrics import RUBRICS
from rater_audit.synthetic.clocks import SCORES, draw_clock

MIN_PER_LEVEL = 10  # below this, the audit would miss a held-out drawing more than the prompt gains from it
_ENOUGH = f"{MIN_PER_LEVEL} different scored drawings at every level"
_OF_GENERATED_CLOCKS = RUBRICS["shulman"], RUBRICS["nhats"]  # which synthetic examples can stand for


@dataclass(frozen=True)
class Examples:
    """The scored drawings that a prompt shows."""

    shown: tuple[tuple[int, bytes], ...] = ()  # level and PNG
    notes: tuple[str, ...] = ()  # where they came from


def set_aside(drawings: Drawings, seed: int) -> tuple[Examples, Drawings]:
    """Return the examples and the drawings that are left to audit. Copies of an example are left out too."""
    scale = drawings.scale
    by_level = [{d.cluster: d for d in drawings.items if d.reference == level} for level in scale.levels]
    if min(map(len, by_level)) < MIN_PER_LEVEL:
        if scale.size != len(SCORES) or drawings.chosen_rubric not in (None, *_OF_GENERATED_CLOCKS):
            raise InputError(
                f"Examples on the scale {scale} need {_ENOUGH}. Add some, or choose another prompt."
            )
        return _generated(scale), drawings
    rng = np.random.default_rng(seed)
    chosen = [clusters[rng.choice(list(clusters))] for clusters in by_level]
    held = {drawing.cluster for drawing in chosen}
    origin = "drawings of this set, one a level, chosen at random and left out of every rater's audit."
    examples = _examples(scale, [drawing.png for drawing in chosen], origin)
    return examples, drawings.without("example in the prompt", lambda drawing: drawing.cluster in held)


@cache
def _generated(scale: Scale) -> Examples:
    rng = np.random.default_rng(2)  # a seed that neither the samples nor builtin's training uses
    pngs = [as_png(draw_clock(score, rng)) for score in SCORES]
    origin = (
        "synthetic clocks, generated to the Shulman descriptions, so they may help less than real ones. "
        f"Taking examples from your own set needs {_ENOUGH}."
    )
    return _examples(scale, pngs if scale.worst == "low" else pngs[::-1], origin)


def _examples(scale: Scale, pngs: list[bytes], origin: str) -> Examples:
    """An image for each level, lowest first."""
    return Examples(tuple(zip(scale.levels, pngs, strict=True)), (f"The prompt's examples are {origin}",))
