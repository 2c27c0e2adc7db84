"""The French rewriter: finds the words that mark the patient's sex from word classes and agreement."""

from rater_audit.rewrite.edits import SEX_SPECIFIC, Edit, NoCounterpart
from rater_audit.rewrite.french.inflection import feminine_of
from rater_audit.rewrite.french.lexicon import LISTS, classify
from rater_audit.rewrite.french.note import Note
from rater_audit.rewrite.french.reader import read
from rater_audit.rewrite.french.sex_specific import is_sex_specific
from rater_audit.rewrite.words import unaccent

_PAIRS = frozenset(
    tuple(unaccent(pair).replace(".", "").split("/"))
    for name, entries in LISTS.items()
    if name != "comma"
    for pair in entries
    if "/" in pair
)
# Contractions and elisions, spelt out so that the two runs have the same number of words.
_SPELT_OUT = {"du": "de le", "au": "a le", "duquel": "de lequel", "auquel": "a lequel", "d": "de", "s": "si"}


def find_edits(note: str, female: bool) -> list[Edit]:
    """Return an edit for each word that marks a sex. Raises NoCounterpart if the note cannot be swapped."""
    parsed = Note(note, female)
    if is_sex_specific(parsed):
        raise NoCounterpart(SEX_SPECIFIC)
    read(parsed)
    return parsed.edits()


def is_counterpart(feminine: str, masculine: str) -> bool:
    """Whether two differing runs of lower-case words, such as "de la" and "du", differ only in gender."""
    hers, his = _words(feminine), _words(masculine)
    return len(hers) == len(his) and all(map(_matches, hers, his))


def _words(run: str) -> list[str]:
    words = unaccent(run).translate(str.maketrans("'’.-", "    ")).split()
    return [part for word in words for part in _SPELT_OUT.get(word, word).split()]


def _matches(feminine: str, masculine: str) -> bool:
    if feminine == masculine or (masculine, feminine) in _PAIRS:
        return True
    if classify(feminine).kind in ("adjective", "noun", "verb", "patient"):
        if classify(feminine).lemma == masculine:
            return True
        unlisted = classify(feminine).tags.isdisjoint(("noun", "feminine_noun"))
        return unlisted and len(masculine) > 2 and unaccent(feminine_of(masculine)) == feminine
    return False
