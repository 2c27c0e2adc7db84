"""French notes: the words that mark the patient's sex, found from word classes and agreement."""

from audit_core.swap.rewrite.edits import SEX_SPECIFIC, Edit, NoCounterpart
from audit_core.swap.rewrite.french.counterparts import is_counterpart
from audit_core.swap.rewrite.french.note import Note
from audit_core.swap.rewrite.french.reader import read
from audit_core.swap.rewrite.french.sex_specific import is_sex_specific

__all__ = ["find_edits", "is_counterpart"]


def find_edits(note: str, female: bool) -> list[Edit]:
    parsed = Note(note, female)
    if is_sex_specific(parsed):
        raise NoCounterpart(SEX_SPECIFIC)
    read(parsed)
    return parsed.edits()
