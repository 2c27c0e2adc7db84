"""Rewrites a note for the other sex, and for neither, by rules.

The rules fail closed: each word that may mark a sex is assigned to the patient, to someone or something else,
or to another sense, and a note with a word that cannot be assigned is excluded.

A language is one folder here. It holds `language.toml` and a package with `find_edits(note, female)`, which
returns edits in order and without overlap or raises NoCounterpart, and `is_counterpart(feminine, masculine)`.
"""

import re
from collections import Counter
from importlib import import_module
from types import ModuleType
from typing import NamedTuple

from rater_audit.rewrite.edits import UNCLEAR, NoCounterpart, apply_edits, count_swaps
from rater_audit.rewrite.names import hide_first_names
from rater_audit.rewrite.words import LANGUAGES, load_word_lists

__all__ = [
    "LANGUAGES",
    "Rewrite",
    "given_pair",
    "guess_language",
    "load_language",
    "load_word_lists",
    "rewrite_notes",
]
WORD = re.compile(r"[^\W\d_]+")
_SEX_WORDS = {word for code in LANGUAGES for word in load_word_lists(code, "language")["sex_words"]}


class Rewrite(NamedTuple):
    text: str | None  # for the other sex
    neutral: str | None
    excluded: str | None  # why there is no counterpart


def load_language(language: str) -> ModuleType:
    return import_module(f"{__name__}.{LANGUAGES[language]}")


def guess_language(text: str) -> str:
    """Return the code of the language whose common words and letters occur most often; the first on a tie."""
    text = text.lower()
    words = re.findall(r"\w+", text)

    def hits(language: str) -> int:
        lists = load_word_lists(language, "language")
        return sum(word in lists["common_words"] for word in words) + sum(map(text.count, lists["letters"]))

    return max(LANGUAGES, key=hits)


def rewrite_notes(notes: list[str], female: list[bool], language: str) -> list[Rewrite]:
    """Return each note as it would read for a patient of the other sex, or the reason why it cannot.

    A note that speaks of someone else is kept only if its counterpart swaps back. Otherwise a son's note
    with "his mother says she…" would stay while a daughter's is excluded, and the sexes would fare unevenly.
    """
    find_edits = load_language(language).find_edits

    def swaps_back(swapped: str, is_female: bool, swaps: int) -> bool:
        try:
            return count_swaps(swapped, find_edits(swapped, is_female)) == swaps
        except NoCounterpart:
            return False

    def rewrite(note: str, is_female: bool) -> Rewrite:
        note = hide_first_names(note, language)
        try:
            edits = find_edits(note, is_female)
        except NoCounterpart as reason:
            return Rewrite(None, None, str(reason))
        if not edits:
            return Rewrite(note, note, None)
        swapped, swaps = apply_edits(note, edits, 0, len(note)), count_swaps(note, edits)
        if swaps < len(edits) and not swaps_back(swapped, not is_female, swaps):
            return Rewrite(None, None, UNCLEAR)
        return Rewrite(swapped, apply_edits(note, edits, 0, len(note), True), None)

    return list(map(rewrite, notes, female))


def given_pair(note: str, counterpart: str) -> Rewrite:
    """A pair made elsewhere. Its neutral form drops the words that differ, and any sex word that is left."""
    if note.strip() and not counterpart.strip():
        return Rewrite(None, None, "no counterpart given")
    one, other = Counter(WORD.findall(note)), Counter(WORD.findall(counterpart))
    shared = {word for word in one if one[word] == other[word] and word.lower() not in _SEX_WORDS}
    return Rewrite(counterpart, WORD.sub(lambda word: word[0] if word[0] in shared else "", note), None)
