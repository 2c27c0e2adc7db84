"""Splits a French note into classified words, and collects its edits."""

import re
import unicodedata
from functools import cached_property

from rater_audit.rewrite.edits import Edit
from rater_audit.rewrite.french.inflection import FEMININE, MASCULINE
from rater_audit.rewrite.french.lexicon import Word, classify, word_pairs
from rater_audit.rewrite.words import SplitText, match_case, unaccent

_LETTERS = r"[^\W\d_][^\W\d_]*+(?:[\u0300-\u036f][^\W\d_]*+)*+"
_TOKEN = re.compile(
    rf"""(?=[^ ])(
        [A-Za-zéè]++ (?=[ .,])  # the usual word, found quickly
      | {_LETTERS} (?: ['’] | \([eE]\) | (?: -(?!(?i:t-|il\b|elle\b|[ld]['’])) {_LETTERS} )*+ )
      | \d++ (?: [.,:/]\d++ )*+
      | [\S\n]
    )""",
    re.VERBOSE,
)
_ADVERBIALS = word_pairs("adverbial")
# Lets a rule look a few words past either end of a note: negative indices wrap round to it.
_MARGIN = [classify(".")] * 6


class Note(SplitText):
    """A note as classified `words`, with the edits that the rules have made so far."""

    def __init__(self, text: str, female: bool) -> None:
        super().__init__(text, _TOKEN)
        self.text = text
        self.gender = FEMININE if female else MASCULINE
        self.words: list[Word] = [*map(classify, self.tokens), *_MARGIN]
        self._composed = unicodedata.is_normalized("NFC", text)
        self._curly = "’" in text
        self._edits: dict[int, Edit] = {}

    def edits(self) -> list[Edit]:
        return sorted(self._edits.values())

    def change(self, first: int, last: int, swapped: str | None, neutral: str) -> None:
        """Replace a run of tokens. With `swapped` None, only the neutral text changes."""
        start, end = self.span(first, last)
        written = self.text[start:end]
        other = written if swapped is None else self._styled(written, swapped)
        neither = other if neutral == swapped else self._styled(written, neutral)
        if other != written or neither != written:
            self._edits[first] = Edit(start, end, other, neither)

    def leave(self, at: int) -> None:
        """Record that a word is someone else's."""
        start, end = self.span(at, at)
        self._edits[at] = Edit(start, end, self.text[start:end], self.text[start:end])

    def change_article(self, first: int, noun: int, swapped: str, neutral: str) -> None:
        """Replace an article with the space after it, which an elision takes away."""
        start, end = self.span(first, noun - 1)
        space = self.gap(noun)
        written = self.text[start:end]
        other, neither = (
            self._styled(written, form) + ("" if form.endswith("'") else space or " ")
            for form in (swapped, neutral)
        )
        self._edits[first] = Edit(start, end + len(space), other, neither)

    def choose(self, first: int, last: int, masculine: str, feminine: str) -> None:
        """Replace words that are in the patient's gender with the other form."""
        self.change(first, last, masculine if self.gender == FEMININE else feminine, masculine)

    def agree(self, at: int, competing: int = 0) -> None:
        """Make an adjective agree with the patient, unless its gender is in `competing` and so may be another noun's."""
        word = self.words[at]
        if not word.masculine:
            return
        if word.gender == self.gender and not word.gender & competing:
            self.choose(at, at, word.masculine, word.feminine)
            self.agree_tout(at)
        elif word.gender == FEMININE:
            self.change(at, at, None, word.masculine)

    def agree_tout(self, at: int) -> None:
        """Make the adverb "tout" agree, as it does before a consonant: "toute seule", but "tout étonnée"."""
        own = "toute" if self.gender == FEMININE else "tout"
        is_adverb = self.words[at - 1].key == own and self.words[at - 2].key != "du"
        if is_adverb and self.words[at].key[:1] not in "aeiouh":
            self.choose(at - 1, at - 1, "tout", "toute")

    def is_attached(self, at: int) -> bool:
        """Whether no space comes before this token."""
        return 0 < at < len(self.tokens) and not self.gap(at)

    def after_adverbs(self, at: int) -> int:
        while self.words[at].kind == "adverb":
            at += 1
        return at

    def adverbial(self, at: int) -> int:
        """The length of the adverb of two words that starts here, or 0."""
        return 2 if (self.words[at].key, self.words[at + 1].key) in _ADVERBIALS else 0

    @cached_property
    def in_capitals(self) -> bool:
        return self.text.isupper()

    @cached_property
    def lacks_accents(self) -> bool:
        return not re.search("[éèà\u0300\u0301]", self.text, re.IGNORECASE)

    def _styled(self, written: str, words: str) -> str:
        """Spell `words` as the note would: in the case of `written`, with its accents and apostrophes."""
        if written.islower() and words.isascii() and not self._curly:
            return words
        if not words.isascii():
            words = unaccent(words) if self.text.isascii() and self._drops_accents else words
            words = words if self._composed else unicodedata.normalize("NFD", words)
        if "'" in words and self._curly:
            words = words.replace("'", "’")
        if len(written.rstrip(".'’")) == 1 and not written.islower():  # "M" may become "Mme" or "MME"
            return words.upper() if self.in_capitals else words.capitalize()
        return match_case(written, words)

    @cached_property
    def _drops_accents(self) -> bool:
        return self.in_capitals or any(word.key.endswith("ee") or word.key == "age" for word in self.words)
