"""Splits an English note into words, ages and punctuation."""

import re
from functools import cached_property
from itertools import accumulate, compress
from math import inf

from rater_audit.rewrite.english.lexicon import (
    AUXILIARIES,
    GRAMMAR,
    LETTERS,
    OTHERS,
    PEOPLE,
    PERSONS,
    STOPS,
    grammar,
)
from rater_audit.rewrite.words import SplitText

_UNIT = (
    r"(?:[ -]?(?:y[./ ]?o\.?|[mwd]/o|(?:y|yr|year|mo|mth|month|wk|week|day)s?\.?[ -]*old|years? of age"
    r"|y|yrs?|year|mos?\b|month|wk)|mo)"
)
_TOKEN = re.compile(
    r"([a-zà-ÿ](?:[/&][a-z]\b|[a-zà-ÿ]*(?:'t\b)?)"  # a word, or one like "c/o"
    rf"|\d+(?:\.\d+)?(?:{_UNIT}(?=(?:[wbhc]|aa|[rl]h)?[fm]\b|(?:fe)?male|(?![a-z])))?"  # a number or an age
    r"|[,;:()!?\n♀♂]|'[sm]\b|\.(?<!\bdr\.)(?<!\bmrs\.)(?<!\bm[rs]\.))"
)
_AGE = re.compile(r"(\d+)[\d.]*[ -]?([mwd]?)")
_MASKED_AGE = re.compile(r"(?<!_)___(?=[ -]?(?:y|[fm]\b))")
_PADDING = ["."] * 16
_BEFORE_VERB = AUXILIARIES | GRAMMAR["adverbs"] | GRAMMAR["before_verb"]

_BEFORE_OTHERS_CHILD = grammar("estranging", "handling") | {"for", "to", "over", "up", "as", "since", "'s"}


def normalise(note: str) -> str:
    """Lower-case a note and straighten its quotes, keeping every offset. The masked age "___ yo" reads as 50."""
    lowered = note.replace("İ", "i").lower().replace("’", "'").replace("“", '"').replace("”", '"')
    return _MASKED_AGE.sub("050", lowered) if "___" in lowered else lowered


def is_age(word: str) -> bool:
    return word in ("old", "yo", "y/o") or (word[0].isdigit() and not word[-1].isdigit())


def is_stated_age(word: str) -> bool:
    """Whether a token is surely an age: "3 yo" and "3-year-old", but not "3 year"."""
    return word[0].isdigit() and word.endswith(("old", "o", "o.", "age"))


class Tokens(SplitText):
    """A note as lower-case `words`, padded with full stops so that rules may look past either end."""

    def __init__(self, note: str, lowered: str) -> None:
        super().__init__(lowered, _TOKEN)
        self.note, self.words = note, self.tokens + _PADDING

    def written(self, at: int) -> str:
        """The word in its own case."""
        return self.note[slice(*self.span(at, at))] if 0 <= at < len(self.tokens) else "."

    def verb_after(self, at: int) -> int:
        """Where the main verb would be if the word at `at` were its subject."""
        for verb in range(at + 1, at + 6):
            if self.words[verb] not in _BEFORE_VERB and not self.words[verb].endswith("ly"):
                break
        return verb

    def is_passive(self, verb: int) -> bool:
        before = self.words[verb - 1]
        if before in GRAMMAR["adverbs"] or before.endswith("ly"):
            before = self.words[verb - 2]
        return before in GRAMMAR["be"] and not self.words[verb].endswith("ing")

    @cached_property
    def sentences(self) -> list[int]:
        """The number of each word's sentence."""
        return list(accumulate(map(STOPS.__contains__, self.words)))

    @cached_property
    def quotes(self) -> list[int]:
        """The number of quotation marks before each word: odd inside a quotation."""
        return list(accumulate(self.gap(at).count('"') for at in range(len(self.words))))

    def is_in_first_person(self, end: int) -> bool:
        """Whether the writer speaks of themself before this position, outside quotation marks."""
        for at in compress(range(end), map(GRAMMAR["first_person"].__contains__, self.tokens)):
            is_term = self.words[at - 1] in GRAMMAR["labels"] or self.written(at) == "IM"  # "type I"
            if not is_term and self.quotes[at] % 2 == 0:
                return True
        return False

    @cached_property
    def age(self) -> float:
        """The age in years with which the note opens: 0 for an infant, infinity if it gives none."""
        for at, word in enumerate(self.words[:14]):
            following = self.words[at + 1]
            if word in ("with", "has", "her", "his", "she", "he", "delivered"):
                break
            if word in PEOPLE["young"]:
                before = self.words[at - 1 - (self.words[at - 1] in GRAMMAR["articles"])]
                return inf if before in _BEFORE_OTHERS_CHILD else 0
            sexed = following in LETTERS or following in PERSONS
            if (age := _AGE.match(word)) and (is_stated_age(word) or sexed):
                return inf if following in OTHERS else 0 if age[2] else float(age[1])
            if word == "old":
                return 0 if self.words[at - 1] in ("day", "week", "month") else inf
        return inf

    @property
    def is_young_child(self) -> bool:
        return self.age < 8
