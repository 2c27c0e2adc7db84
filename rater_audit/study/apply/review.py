"""Reads the columns of an equity review that the emulator never sees: outcomes, expert and weight.

Each function adds to `notes` how its column was read.
"""

import numpy as np

from audit_core.arrays import Floats
from audit_core.errors import InputError
from audit_core.scale import Scale
from rater_audit.study.apply import values
from rater_audit.study.apply.columns import ColumnReader
from rater_audit.text import counted, listed


def read_outcome(reader: ColumnReader, title: str, notes: list[str]) -> Floats:
    """1 where the outcome happened, 0 where not, NaN if unknown. A column that only ever marks it is 0 where empty."""
    column, labels = reader.study.column(title), reader.labels(title)
    filled, happened = (labels != "").to_numpy(), reader.events(title)
    if not happened.any() and not column.non_events:
        raise InputError(f"“{title}” never holds {listed(column.events)}. It holds {reader.quoted(title)}.")
    note = f"In “{title}”, the outcome is {reader.quoted(title, labels[happened])}, in {counted(happened.sum(), 'row')}."
    if happened[filled].all():
        notes.append(f"{note} An empty cell was taken to mean that it did not happen.")
        return happened.astype(float)
    if not filled.all():
        note += f" It is unknown in {counted((~filled).sum(), 'row')}."
    notes.append(note)
    return np.where(filled, happened, np.nan)


def read_expert(reader: ColumnReader, title: str, scale: Scale, notes: list[str]) -> Floats:
    """The expert's level, on the scale of the recorded one."""
    level = reader.levels(title, scale)
    level = np.where(np.isin(level, scale.levels), level, np.nan)
    if np.isnan(level).all():
        raise InputError(
            f"The expert's level “{title}” holds {reader.quoted(title)}, none on the scale {scale}."
        )
    notes.append(f"“{title}” is taken as an expert's level, in {counted(np.isfinite(level).sum(), 'row')}.")
    notes += values.unreadable_note(reader.frame[title], level, reader.missing_codes(title))
    return level


def read_weight(reader: ColumnReader, title: str, notes: list[str]) -> Floats:
    """Survey weights, NaN unless positive."""
    weight = values.numbers(reader.frame[title], reader.missing_codes(title))
    if not (weight > 0).any():
        raise InputError(f"The weight “{title}” holds no positive number.")
    notes.append(f"Visits are weighted by “{title}”.")
    return np.where(weight > 0, weight, np.nan)
