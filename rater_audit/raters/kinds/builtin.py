"""`builtin`: the baseline model for drawings, and the built-in emulator for visits."""

from audit_core.progress import Progress
from audit_core.scale import Scale
from rater_audit.drawings.drawing import Drawings
from rater_audit.raters.kinds import DrawingScores, Kind


def _rate(model: str, drawings: Drawings, scale: Scale, seed: int, progress: Progress) -> DrawingScores:
    from rater_audit.raters.clocks import builtin

    probabilities, note = builtin.rate(drawings.items, scale, seed=seed, progress=progress)
    return DrawingScores.from_probabilities(probabilities, scale, note)


KIND = Kind("The baseline model. It needs no key and no download.", "", rate=_rate)
