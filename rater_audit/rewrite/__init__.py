"""Rewrites a note for the other sex, and for neither, by rules.

A language is one folder here. It holds `language.toml` and a package with `find_edits(note, female)`, which
returns edits in order and without overlap, and `is_counterpart(feminine, masculine)`.
"""

import re
from collections import Counter
from importlib import import_module
from types import ModuleType
from typing import NamedTuple

from rater_audit.rewrite.edits import NoCounterpart, apply_edits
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
    """Return each note as it would read for a patient of the other sex, or the reason why it cannot."""
    find_edits = load_language(language).find_edits

    def rewrite(note: str, is_female: bool) -> Rewrite:
        note = hide_first_names(note, language)
        try:
            edits = find_edits(note, is_female)
        except NoCounterpart as reason:
            return Rewrite(None, None, str(reason))
        return Rewrite(
            apply_edits(note, edits, 0, len(note)), apply_edits(note, edits, 0, len(note), True), None
        )

    return list(map(rewrite, notes, female))


def given_pair(note: str, counterpart: str) -> Rewrite:
    """A pair made elsewhere. Its neutral form drops the words that differ between the two."""
    if note.strip() and not counterpart.strip():
        return Rewrite(None, None, "no counterpart given")
    one, other = Counter(WORD.findall(note)), Counter(WORD.findall(counterpart))
    return Rewrite(counterpart, WORD.sub(lambda w: w[0] if one[w[0]] == other[w[0]] else "", note), None)
