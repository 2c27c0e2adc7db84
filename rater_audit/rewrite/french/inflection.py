"""Spells masculine and feminine forms, and conjugates regular verbs."""

import re

MASCULINE, FEMININE = 1, 2  # bits, so that a set of genders is their sum

# The feminine of each irregular masculine ending; the first that fits is used.
_ENDINGS = {"eux": "euse", "eur": "euse", "er": "ère", "f": "ve", "inquiet": "inquiète", "et": "ette"}
_ENDINGS |= {"el": "elle", "en": "enne", "on": "onne", "paysan": "paysanne"}
# The endings that mark an unlisted word as an adjective or a participle.
_ADJECTIVE_ENDINGS = [("é", "ée"), ("eux", "euse"), ("if", "ive"), ("ien", "ienne")]
_NOUN = re.compile(r"(it[eé]|pn[eé]e|rrh[eé]e)$")


def feminine_of(masculine: str) -> str:
    for ending, feminine in _ENDINGS.items():
        if masculine.endswith(ending):
            return masculine.removesuffix(ending) + feminine
    return masculine if masculine.endswith("e") else masculine + "e"


def guess_pair(word: str) -> tuple[str, str] | None:
    """The masculine and feminine of a word that ends like an adjective."""
    if len(word) < 4 or _NOUN.search(word):
        return None
    if word.endswith("ee"):
        return word[:-1], word
    for masculine, feminine in _ADJECTIVE_ENDINGS:
        for ending in (masculine, feminine):
            if word.endswith(ending):
                stem = word.removesuffix(ending)
                return stem + masculine, stem + feminine
    return None


def respell(written: str, own: str, other: str) -> str:
    """`other` with the stem as it was `written`, so that "agée" becomes "agé" and not "âgé"."""
    shared = 0
    while shared < min(len(own), len(other)) and own[shared] == other[shared]:
        shared += 1
    return written[:shared] + other[shared:]


def conjugate(verb: str) -> list[str]:
    """The forms of a verb in -er that a note is likely to hold. Anything else is already a form."""
    if not verb.endswith("er"):
        return [verb]
    stem = verb[:-2]
    soft = stem + "e" if stem.endswith("g") else stem
    mute = {"appel": "appell", "rappel": "rappell", "essay": "essai"}.get(stem, stem)
    return [verb, stem + "é", stem + "ent", *(mute + end for end in ("e", "era", "erait"))] + [
        soft + end for end in ("a", "ait", "ant", "ons")
    ]
