"""Turns a scale to the end that the user names as the worst, or as the most urgent."""

from dataclasses import replace

import numpy as np

from audit_core.errors import InputError
from audit_core.scale import Scale
from rater_audit.study.apply import values
from rater_audit.study.model import Study


def directed_scale(study: Study) -> Scale:
    """The study's scale, turned to its worst level if that is known."""
    assert study.scale
    adjective = "most urgent" if study.title("level") else "worst"
    return with_worst(study.scale, study.worst, adjective) if study.worst else study.scale


def with_worst(scale: Scale, named: str, adjective: str = "worst") -> Scale:
    """`named` is an end's level, "low" or "high". A level's own name wins: on high,medium,low, "high" is the first."""
    level = values.level_of(named, scale)
    word = named.strip().lower() if np.isnan(level) else ""
    if word == "1":  # the first in rank, on a scale of names
        return scale
    if level == scale.low or word == "low":
        return replace(scale, worst="low")
    if level == scale.high or word == "high":
        return replace(scale, worst="high")
    raise InputError(
        f"The {adjective} level must be an end of the scale, {scale.labels[0]} or {scale.labels[-1]}, "
        f"not “{named}”. Choose one of them, or give another scale."
    )
