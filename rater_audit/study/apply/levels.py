"""Reads a column of triage levels on the study's scale."""

import re

import numpy as np

from audit_core.arrays import Floats
from audit_core.errors import InputError
from audit_core.scale import Scale
from rater_audit.study.apply import values
from rater_audit.study.apply.columns import ColumnReader
from rater_audit.study.apply.worst_end import directed_scale


def read_levels(reader: ColumnReader, title: str, notes: list[str]) -> tuple[Scale, Floats]:
    """The scale, and each row's level, which may lie off it. Adds to `notes` how they were read."""
    cells, missing = reader.frame[title], reader.missing_codes(title)
    scale = directed_scale(reader.study) if reader.study.scale else None
    level = values.levels(cells, scale, missing)
    if scale is None or not np.isin(level, scale.levels).any():
        raise InputError(
            f"“{title}” in {reader.table.name} holds {reader.quoted(title)}, "
            + (f"none of them on the scale {scale}. " if scale else "which do not show a scale. ")
            + "Choose another column, or give the scale: 1-5, or words, most urgent first."
        )
    notes.append(f"On the scale {scale} of “{title}”, {scale.worst_label} is the most urgent.")
    notes += values.unreadable_note(cells, level, missing)
    parts = sorted(value for value in values.choices(cells) if re.fullmatch(r"\D{0,12}\d ?[A-Ca-c]", value))
    if len(parts) > 1 and not scale.names:
        notes.append(
            f"{' and '.join(parts[:2])} count as whole levels. To keep them apart, list the scale, as in 1,2,3A,3B,4,5."
        )
    return scale, reader.levels(title, scale) if reader.study.column(title).valid else level
