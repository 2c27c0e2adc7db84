"""Reads the notes of a triage table, and their ready-made counterparts."""

import unicodedata

import pandas as pd

from audit_core.arrays import Mask
from rater_audit.rewrite.names import hide_first_names, name_pattern
from rater_audit.study.apply import values
from rater_audit.study.apply.columns import ColumnReader
from rater_audit.text import counted


class VisitNotes:
    """Each visit's note and counterpart, or None. The free-text features in `written` open the note."""

    def __init__(self, reader: ColumnReader, written: list[str], in_group: Mask, about_sex: bool) -> None:
        study, language = reader.study, reader.study.language or "en"
        note, counterpart = study.title("note"), study.title("swapped_note")
        self.text, self.swapped = (_read(reader, title) if title else None for title in (note, counterpart))
        self.remarks: list[str] = []
        self.unpaired: Mask | None = None
        if self.text is not None and self.swapped is not None:
            if written_as := study.column(str(note)).written_as:
                own = in_group == (written_as == "female")
                first, second = self.text, self.swapped
                self.text, self.swapped = first.where(own, second), second.where(own, first)
                self.remarks.append(
                    f"“{note}” and “{counterpart}” each hold one sex; the patient's own is the original."
                )
            self.unpaired = ((self.text == "") != (self.swapped == "")).to_numpy()
        for title in written:
            start = _read(reader, title)
            self.text = _joined(start, self.text)
            self.swapped = None if self.swapped is None else _joined(start, self.swapped)
            self.remarks.append(f"“{title}” is free text, so it is read as the start of the note.")
        if about_sex and self.text is not None and self.swapped is None:
            suspects = self.text[values.matching(self.text, name_pattern(language))]
            hidden = suspects.map(lambda text: hide_first_names(text, language))
            if changed := int((hidden != suspects).sum()):
                self.text = self.text.mask(self.text.index.isin(hidden.index), hidden)
                self.remarks.append(
                    f"A first name, which would give the sex away, is hidden in {counted(changed, 'note')}."
                )


def _read(reader: ColumnReader, title: str) -> pd.Series:
    """A column of notes, with marks such as NA emptied and accents joined to their letters, as word lists have them."""
    column = reader.labels(title) if reader.value_labels(title) else reader.frame[title]
    short = column[column.str.len() < 10]
    if values.matching(column, "[\u0300-\u036f]").any():
        column = column.map(lambda note: unicodedata.normalize("NFC", note))
    return column.mask(column.index.isin(short.index[values.blank(short)]), "")


def _joined(start: pd.Series, note: pd.Series | None) -> pd.Series:
    return start if note is None else start.where((start == "") | (note == ""), start + "\n") + note
