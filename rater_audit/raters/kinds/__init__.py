"""The kinds of rater. Each module here defines one as `KIND`, and is found by being here.

Every module is imported to list the kinds, so each imports its SDK or torch only when it is used.
"""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module

import numpy as np
from PIL.Image import Image

from audit_core.arrays import Floats
from audit_core.errors import InputError
from audit_core.notice import Notice
from audit_core.progress import Progress
from audit_core.scale import Scale
from rater_audit.drawings.drawing import Drawings
from rater_audit.raters.extras import require_extra
from rater_audit.raters.llm.messages import Ask
from rater_audit.raters.llm.service import Service
from rater_audit.raters.settings import Settings

Spec = str | Callable[[Image], float | None]
OUT_OF_FOLD = (
    "Each drawing was rated by a model that had seen neither it nor a copy of it. "
    "A model trained on few drawings of a level seldom gives that level."
)


@dataclass(frozen=True, eq=False)
class DrawingScores:
    """One rater's score for each drawing, NaN where it gave none."""

    scores: Floats
    expected_levels: Floats | None = None  # fractional scores, which calibration uses
    notices: tuple[Notice, ...] = ()

    @classmethod
    def from_probabilities(cls, probabilities: Floats, scale: Scale, training: str) -> "DrawingScores":
        """Take the most probable level as the score: rounding the expected level would itself compress.

        `training` is a sentence that tells the reader what the model was trained on.
        """
        expected = probabilities @ np.array(scale.levels, dtype=float)
        scores = np.where(np.isnan(expected), np.nan, scale.low + probabilities.argmax(axis=1))
        return cls(scores, expected, (Notice("rater_training", training),))


@dataclass(frozen=True)
class Kind:
    """A kind of rater: the part of a SPEC before the colon. It has one of `service`, `load` and `rate`."""

    description: str
    example: str  # what follows the colon in a SPEC; "" if nothing does
    service: Service | None = None  # prompted over HTTP
    load: Callable[[str, Callable[[], bool]], Ask] | None = None  # prompted in process: (model, stopped?)
    rate: Callable[[str, Drawings, Scale, int, Progress], DrawingScores] | None = None  # (model, …, seed, …)
    needs_models: bool = False  # the `models` extra

    @property
    def prompted(self) -> bool:
        return self.rate is None

    @property
    def on_server(self) -> bool:
        """Whether it would use the server's cloud account, or load a model or code there. Visitors may not."""
        return self.service.cloud is not None if self.service else bool(self.example)


KINDS: dict[str, Kind] = {
    module.name.replace("_", "-"): import_module(f"{__name__}.{module.name}").KIND
    for module in pkgutil.iter_modules(__path__)
}


def parse(spec: str) -> tuple[str, Kind, str]:
    """Split a SPEC into its kind's name, the kind and the model."""
    name, _, model = (part.strip() for part in spec.partition(":"))
    kind = KINDS.get(name)
    if kind is None:
        known = ", ".join(f"{name}:MODEL" if kind.example else name for name, kind in KINDS.items())
        raise InputError(f"There is no rater “{spec}”. Choose from {known}.")
    if kind.example and not model:
        raise InputError(f"The rater “{spec}” names no model. Write it as {name}:{kind.example}.")
    if model and not kind.example:
        raise InputError(f"The rater “{name}” takes no model. Write it as {name}.")
    return name, kind, model


def require_allowed(spec: str, settings: Settings) -> None:
    """Raise InputError if the user is a visitor and the rater is not for visitors."""
    if parse(spec)[1].on_server and not settings.use_environment:
        raise InputError(
            f"A shared server does not run {spec} for visitors. Run Rater Audit on your own computer."
        )


def require_usable(spec: str, settings: Settings) -> None:
    """Raise InputError if this user may not run the rater, or its packages are not installed."""
    require_allowed(spec, settings)
    name, kind, _ = parse(spec)
    if kind.needs_models:
        require_extra("models", ("torch", "transformers", "peft"), f"{name}: raters need")
