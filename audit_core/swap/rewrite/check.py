"""Whether a language model's rewrite of a note is a valid counterpart."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from audit_core.swap.rewrite import load_language
from audit_core.swap.rewrite.edits import CONTRADICTS, Edit, NoCounterpart

EMPTY = "empty reply"
NUMBERS_CHANGED = "numbers changed"
OTHER_WORDS_CHANGED = "other words changed"
NOT_SWAPPED = "sex not fully swapped"

_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_TOKEN = re.compile(r"[^\W\d_]+|\d+|\S")


def check_rewrite(original: str, rewritten: str, female: bool, language: str) -> str | None:
    """Why `rewritten` is no counterpart of `original`, a note about a woman if `female`; None if it is one."""
    if original.strip() and not rewritten.strip():
        return EMPTY
    if _NUMBER.findall(original) != _NUMBER.findall(rewritten):
        return NUMBERS_CHANGED
    rules = load_language(language)
    try:
        edits: list[Edit] | None = rules.find_edits(original, female)
    except NoCounterpart:
        edits = None
    due = [edit for edit in edits or [] if edit.swapped != original[edit.start : edit.end]]

    changed: set[int] = set()
    for start, end, new in _changes(original, rewritten):
        old = original[start:end].lower()
        if not (rules.is_counterpart(old, new) if female else rules.is_counterpart(new, old)):
            return OTHER_WORDS_CHANGED
        changed.update(range(start, end))
    if any(changed.isdisjoint(range(edit.start, edit.end)) for edit in due) or (edits is None and not changed):
        return NOT_SWAPPED
    try:
        rules.find_edits(rewritten, not female)
    except NoCounterpart as reason:
        return NOT_SWAPPED if str(reason) == CONTRADICTS else None
    return None


def _changes(original: str, rewritten: str) -> Iterator[tuple[int, int, str]]:
    """Each run of words that differs, by its place in the original. Spacing and case are not compared."""
    old, new = list(_TOKEN.finditer(original)), list(_TOKEN.finditer(rewritten))
    old_words, new_words = ([token[0].lower().replace("’", "'") for token in side] for side in (old, new))
    for kind, i, j, k, m in SequenceMatcher(None, old_words, new_words, autojunk=False).get_opcodes():
        if kind != "equal":
            start, end = (old[i].start(), old[j - 1].end()) if i < j else (0, 0)
            yield start, end, rewritten[new[k].start() : new[m - 1].end()].lower() if k < m else ""
