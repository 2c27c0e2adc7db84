"""Writes a visit out as text for a language model, in words and with units."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from audit_core.arrays import Mask
from audit_core.errors import InputError
from rater_audit.study.apply.visits import FieldInfo, Visits
from rater_audit.text import listed

NOTE_IS_SENT = "Each note is sent as it is written, with any names, dates or ids in it."


def require_words(visits: Visits) -> None:
    """Raise InputError if a field is codes without labels: a model would answer as if it had understood them."""
    if coded := visits.bare_codes:
        raise InputError(
            f"A language model cannot read {listed(coded)}: the values are codes, and the file does not say "
            "what they mean. Give a codebook (a CSV with the columns code and label, and optionally column), "
            "or leave those columns out.",
            flag="--codebook",
        )


def write_records(visits: Visits, rows: Mask, sexes: ArrayLike | None, notes: pd.Series) -> list[str]:
    """One text for each of `rows`, a line a field. The note comes last, so that cutting a record spares the fields.

    `sexes` has the word to show for each, or is None to show none. `notes` has an entry for every row read.
    Saved replies are keyed by this text, so a change to its form makes users pay for them again.
    """
    lines = [] if sexes is None else [_lines(_compared(visits), np.asarray(sexes))]
    lines += [_lines(info.name, values[rows], info.unit) for info, values in _sent_fields(visits).values()]
    lines.append(_lines("Note", notes[rows]))
    return ["\n".join(filter(None, record)) for record in zip(*lines, strict=True)]


def record_template(visits: Visits) -> str:
    """A record with a placeholder for each value."""
    lines = [f"{_compared(visits)}: <value>"] if visits.compared else []
    lines += [f"{info.name}: <value> {info.unit}".rstrip() for info, _ in _sent_fields(visits).values()]
    return "\n".join(lines if visits.text is None else [*lines, "Note: <note>"])


def describe_records(visits: Visits) -> tuple[str, ...]:
    """All that the records hold, in sentences for the user's consent."""
    titles = ", ".join(f"“{title}”" for title in [visits.compared, *_sent_fields(visits)] if title)
    fields = f"These fields of each visit are sent: {titles or 'none'}."
    if visits.held_back:
        fields += f" Held back, unless you release them: {listed(visits.held_back, len(visits.held_back))}."
    return (fields,) if visits.text is None else (fields, NOTE_IS_SENT)


def _compared(visits: Visits) -> str:
    return "Patient's sex" if visits.about_sex else visits.compared


def _sent_fields(visits: Visits) -> dict[str, tuple[FieldInfo, pd.Series]]:
    """What a record holds between the compared field and the note, by title, with a value for every row read."""
    sent = {
        title: (visits.info(title), visits.sites[title] if title in visits.sites else visits.fields[title])
        for title in visits.sent
    }
    if visits.staff_in_group is not None:
        staff = FieldInfo("Staff member's sex")
        sent[staff.name] = staff, pd.Series(visits.staff_in_group).map({1: "female", 0: "male"})
    return sent


def _lines(name: str, values: Any, unit: str = "") -> list[str]:
    """A line for each value, which is empty where the value is missing. Only a number gets the unit."""
    written = [
        "" if pd.isna(value) else f"{value:g}" if isinstance(value, float) else value
        for value in values.tolist()
    ]
    return [text and f"{name}: {text}{f' {unit}' * bool(unit and text[-1].isdigit())}" for text in written]
