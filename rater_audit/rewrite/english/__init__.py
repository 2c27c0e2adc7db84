"""The English rewriter: finds the words that mark the patient's sex."""

import re
from functools import lru_cache
from string import ascii_lowercase

from rater_audit.rewrite.edits import SEX_SPECIFIC, UNCLEAR, Edit, NoCounterpart
from rater_audit.rewrite.english.lexicon import LETTERS, NOUNS, OTHERS, PEOPLE, PERSONS, PRONOUNS, TITLES
from rater_audit.rewrite.english.reader import Reader
from rater_audit.rewrite.english.sex_specific import is_sex_specific, may_be_specific
from rater_audit.rewrite.english.tokens import Tokens, normalise

_WORD = re.compile(r"\w+|[^\w\s.]")
_ONLY_LETTERS = bytes(byte if chr(byte) in ascii_lowercase else 32 for byte in range(256))
# A sex may be glued to the unit of an age: "45yoF", "45y/oM".
_UNITS = ("y", "yo", "yr", "mo", "old", "o")
_GLUED = {unit + sex for unit in _UNITS for sex in (*LETTERS, "female", "male")} - {"of"}
_SEXED = frozenset().union(PRONOUNS, NOUNS, _GLUED, ["y", "fianc", "men", "women", "boys", "girls"])
# Unlisted words that look like a sex word: misspelt, run together, or a trade such as "lineman".
_LIKE_SEX_WORD = re.compile("|".join(sorted(PEOPLE["like_sex_word"])))


@lru_cache(maxsize=100_000)
def _needs(word: str) -> tuple[bool, bool, bool]:
    """Whether a word may mark a sex, may be part of a sex-specific term, and is like a sex word but unlisted."""
    unlisted = word not in _SEXED and word not in OTHERS and bool(_LIKE_SEX_WORD.fullmatch(word))
    return word in _SEXED, may_be_specific(word), unlisted


def find_edits(note: str, female: bool) -> list[Edit]:
    """Return an edit for each word that marks a sex. Raises NoCounterpart if the note cannot be swapped."""
    lowered = normalise(note)
    # Most notes can be passed after a split that costs a fraction of the real one.
    rough = lowered.encode("ascii", "replace").translate(_ONLY_LETTERS).decode().split()
    sexed, suspect, unlisted = map(any, zip((False,) * 3, *set(map(_needs, rough)), strict=True))
    sexed = sexed or "♀" in note or "♂" in note
    if not (sexed or suspect or unlisted):
        return []
    tokens = Tokens(note, lowered)
    if suspect and is_sex_specific(tokens):
        raise NoCounterpart(SEX_SPECIFIC)
    edits = Reader(tokens, female).find() if sexed or unlisted else []
    if unlisted and any(
        _needs(word)[2] and not (word.endswith("man") and tokens.written(at).istitle())  # a surname
        for at, word in enumerate(tokens.words)
    ):
        raise NoCounterpart(UNCLEAR)
    return edits


def _counterparts() -> set[tuple[str, ...]]:
    """Pair every female word with every male word of its kind, except relatives, who are rarely the patient."""
    pairs = {
        tuple(entry.split("/")[:2]) for entry in PEOPLE["pronouns"] | PEOPLE["letters"] | PEOPLE["roles"]
    }
    for kind in (PERSONS, TITLES):
        pairs |= {(hers, his) for hers in kind for his in kind if kind[hers].female and not kind[his].female}
    return pairs | {(unit + hers, unit + his) for unit in _UNITS for hers, his in ("fm", ("female", "male"))}


_PAIRS = _counterparts()


def is_counterpart(feminine: str, masculine: str) -> bool:
    """Whether two runs of lower-case words differ only as a woman's and a man's would."""
    hers, his = (_WORD.findall(run) for run in (feminine, masculine))
    return len(hers) == len(his) and all(a == b or (a, b) in _PAIRS for a, b in zip(hers, his, strict=True))
