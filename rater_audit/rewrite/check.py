"""Checks a language model's rewrite of a note against the rules."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from rater_audit.rewrite import load_language
from rater_audit.rewrite.edits import CONTRADICTS, UNCLEAR, Edit, NoCounterpart, apply_edits

EMPTY = "empty reply"
NUMBERS_CHANGED = "numbers changed"
OTHER_WORDS_CHANGED = "other words changed"
OTHER_PERSON_CHANGED = "someone else changed"
WRONG_PRONOUN = "wrong pronoun"
NOT_SWAPPED = "sex not fully swapped"

_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_PRONOUN = re.compile(r"\b(?:him|his|hers?)\b")  # counterparts, but only one fits a given place
_TOKEN = re.compile(r"[^\W\d_]+|\d+|\S")


def check_rewrite(original: str, rewritten: str, female: bool, language: str) -> str | None:
    """Return the reason why `rewritten` is not a valid counterpart of `original`, or None if it is one."""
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
    others = set(edits or []) - set(due)

    changed: set[int] = set()
    for start, end, new in _changes(original, rewritten):
        old, inside = original[start:end].lower(), [e for e in due if e.start < end and start < e.end]
        by_rules = apply_edits(original, inside, start, end).lower()
        if new != by_rules or old == new:
            if old == new or not rules.is_counterpart(*((old, new) if female else (new, old))):
                return OTHER_WORDS_CHANGED
            if len(old) == 1 and edits is not None and not inside:
                return OTHER_WORDS_CHANGED  # the F of "101 F"
            if inside and _PRONOUN.findall(new) != _PRONOUN.findall(by_rules):
                return WRONG_PRONOUN
        changed.update(range(start, end))
    if any(edit.start in changed for edit in others):
        return OTHER_PERSON_CHANGED
    missed = any(changed.isdisjoint(range(edit.start, edit.end)) for edit in due)
    if missed or (edits is None and not changed):
        return NOT_SWAPPED
    try:
        rules.find_edits(rewritten, not female)
    except NoCounterpart as reason:
        if str(reason) == CONTRADICTS:
            return NOT_SWAPPED
        if edits is None:  # the rules can assign the sex words of neither version
            return UNCLEAR
    return None


def _changes(original: str, rewritten: str) -> Iterator[tuple[int, int, str]]:
    """Each run of words that differs, by its place in the original. Spacing is not compared."""
    old, new = list(_TOKEN.finditer(original)), list(_TOKEN.finditer(rewritten))
    old_words, new_words = ([token[0].replace("’", "'") for token in side] for side in (old, new))
    for kind, i, j, k, m in SequenceMatcher(None, old_words, new_words, autojunk=False).get_opcodes():
        if kind != "equal":
            start, end = (old[i].start(), old[j - 1].end()) if i < j else (0, 0)
            yield start, end, rewritten[new[k].start() : new[m - 1].end()].lower() if k < m else ""
