"""`python:package.module:function`: the user's own model, as a function from an image to a score or None."""

import pkgutil
from collections import Counter
from collections.abc import Callable

import numpy as np
from PIL import Image

from audit_core.errors import InputError
from audit_core.notice import Notice
from audit_core.progress import Progress
from rater_audit.drawings.drawing import Drawings
from rater_audit.drawings.images import from_png
from rater_audit.raters.protocols import DrawingScores


def rate_with(
    function: Callable[[Image.Image], float | None], drawings: Drawings, progress: Progress
) -> DrawingScores:
    """Call `function` on each drawing. One on which it raises is unscored; if it raises on all, so does this."""
    scores = np.full(len(drawings.items), np.nan)
    errors: list[Exception] = []
    for index, drawing in enumerate(drawings.items):
        try:
            score = function(from_png(drawing.png).convert("RGB"))
            scores[index] = np.nan if score is None else float(score)
        except Exception as error:
            errors.append(error)
        progress(index + 1, len(scores), "Rating drawings")
    if len(errors) == len(scores):
        raise InputError(
            f"The Python rater failed on every drawing ({errors[0]!r}). "
            "It must take one PIL image and return a number or None."
        )
    scores[np.isinf(scores)] = np.nan
    if not errors:
        return DrawingScores(scores)
    counts = Counter(type(error).__name__ for error in errors)
    listed = ", ".join(f"{name} on {count}" for name, count in counts.items())
    notice = Notice("unscored_replies", f"Drawings on which the function failed are unscored: {listed}.")
    return DrawingScores(scores, failures={"failed": len(errors)}, notices=(notice,))


def rate(model: str, drawings: Drawings, seed: int, progress: Progress) -> DrawingScores:
    """Import the function that `model` names, and call it on each drawing."""
    try:
        function = pkgutil.resolve_name(model)
    except Exception as error:  # importing runs the user's code
        raise InputError(
            f"Cannot import python:{model} ({error}). Write it as python:package.module:function, "
            "and install the package or put its folder on PYTHONPATH."
        ) from error
    return rate_with(function, drawings, progress)
