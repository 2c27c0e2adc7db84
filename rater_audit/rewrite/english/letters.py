"""Tells F and M as a sex from degrees Fahrenheit, a catheter's size and metres."""

import re

from rater_audit.rewrite.edits import if_clear
from rater_audit.rewrite.english.lexicon import (
    FUNCTION_WORDS,
    GRAMMAR,
    LETTERS,
    PEOPLE,
    PUNCTUATION,
    TITLES,
    VERBS,
)
from rater_audit.rewrite.english.nouns import phrase_ending
from rater_audit.rewrite.english.tokens import Tokens, is_age, is_stated_age

_LOWEST_FEVER = 95  # in Fahrenheit; below it, a number before F is no temperature
_OLDEST = 105
_OPENING = 12  # words within which a bare "45F" introduces the patient
_ENDS_PHRASE = FUNCTION_WORDS | VERBS | PUNCTUATION | GRAMMAR["history"]
_LABELS = GRAMMAR["labels"] | GRAMMAR["measured"] | set(TITLES) | {"dr"}
_JOINED_BEFORE = re.compile(r"(?<![a-z])[a-z][./&-]$", re.IGNORECASE)
_JOINED_AFTER = re.compile(r"\d(?!\d)|\d\d\.\d|[./&][a-z]\b|-[a-z]", re.IGNORECASE)
_PRESENTING = GRAMMAR["complaint"] | GRAMMAR["history"] | {"with", "w", "who", "found", "brought", "s/p"}


def is_clinical_term(tokens: Tokens, at: int) -> bool:
    """Whether LAD, fem, BM or the like is a clinical term here: it lacks the age or adjective of a person."""
    words = tokens.words
    word, before = words[at], words[at - 1]
    if word not in PEOPLE["also_terms"]:
        return False
    if word in LETTERS and tokens.is_young_child:
        return True
    described = is_stated_age(before) or before in ("old", "yo", "y/o") or before in GRAMMAR["before_letter"]
    return not (described and words[at + 1] in _ENDS_PHRASE)


def is_sex_letter(tokens: Tokens, at: int) -> bool:
    """Whether the letter is a sex. Raises NoCounterpart if nothing shows either that or another sense."""
    words = tokens.words
    word, before = words[at], words[at - 1]
    if word in "♀♂" or (before in ("s", "'s", "ish", "something") and words[at - 2].isdigit()):
        return True
    if is_age(before) or (before == "," and is_age(words[at - 2])):
        return True
    if before in GRAMMAR["before_letter"] or (before == ":" and words[at - 2] in ("sex", "gender")):
        return word in PEOPLE["plain_letters"] or word not in PEOPLE["also_terms"]
    number = at - 1 - (before in (",", "("))
    if words[number][0].isdigit() and _is_unit(tokens, number, at):
        return False
    if _is_bare_age(tokens, number, at) if words[number].isdigit() else _stands_for_person(tokens, at):
        return True
    return if_clear(_names_something(tokens, at), False)


def _is_unit(tokens: Tokens, at: int, letter: int) -> bool:
    """Whether the letter is the unit of the number at `at`: "101 F", "16F Foley", "fell 3 m"."""
    words = tokens.words
    before, following = _word_before(tokens, at), words[letter + 1]
    if letter - at > 1 or before in GRAMMAR["before_own_age"]:
        return False
    if not words[at].isdigit() or "°" in tokens.gap(letter) or before in GRAMMAR["numbered"]:
        return True
    number, opens = int(words[at][:4]), _opens_note(tokens, at)
    if number > _OLDEST:
        return True
    if words[letter] != "f":
        is_length = before in GRAMMAR["measured"] or following in GRAMMAR["lengths"] or number < 10
        return tokens.written(letter) == "m" and is_length and not opens
    if number >= _LOWEST_FEVER:
        is_measured = before in GRAMMAR["measured"] or following in GRAMMAR["after_temperature"]
        return is_measured or not (opens or following in _PRESENTING)
    near_tube = not GRAMMAR["tubes"].isdisjoint(words[max(at - 4, 0) : letter + 3])
    return (near_tube and number % 2 == 0 and number <= (18 if opens else 40)) or following == "weather"


def _word_before(tokens: Tokens, at: int) -> str:
    return tokens.words[at - 1 - (tokens.words[at - 1] in (":", "("))]


def _opens_note(tokens: Tokens, at: int) -> bool:
    return at == 0 or (_word_before(tokens, at) in GRAMMAR["before_age"] and at < _OPENING)


def _is_bare_age(tokens: Tokens, at: int, letter: int) -> bool:
    """Whether the number at `at`, which has no unit, is an age: "45F with", "Age = 34M", "I (25f)"."""
    words, before = tokens.words, _word_before(tokens, at)
    ends_phrase = words[letter + 1] in _ENDS_PHRASE
    if before in GRAMMAR["measured"] or (letter - at > 1 and not ends_phrase):
        return False
    if _opens_note(tokens, at) or before in GRAMMAR["before_own_age"]:
        return True
    if tokens.gap(at) == "/":
        return words[at] in ("7", "12", "52")  # days, months or weeks: "18/12 F"
    is_usual_form = tokens.written(letter).isupper() and len(words[at]) == 2
    if words[at - 1] in PUNCTUATION:
        return ends_phrase or is_usual_form
    return is_usual_form and (at < _OPENING or words[letter + 1] in PUNCTUATION)


def _stands_for_person(tokens: Tokens, at: int) -> bool:
    """Whether a letter with no age before it is a person: "F/45", "Homeless F c/o", but not "vitamin F"."""
    words = tokens.words
    before, following = words[at - 1], words[at + 1]
    if before in PUNCTUATION or before in PEOPLE["patient"] or before in GRAMMAR["before_own_age"]:
        age = words[at + 1 + (following in (",", "("))]
        if age.isdigit():
            return len(age) == 2 or (len(age) == 1 and at < 3 and words[at] + following != "m1")
        is_subject = at == 0 and (following in PEOPLE["patient"] or following in VERBS)
        return is_age(age) or is_subject or (before + following == "()" and at < _OPENING)
    if not tokens.written(at).isupper() or tokens.gap(at) != " " or tokens.gap(at + 1) in ("-", "/"):
        return False
    phrase = phrase_ending(tokens, at)
    if before == "a":
        return words[at - 2] in GRAMMAR["be"] and following in _ENDS_PHRASE
    opens = phrase.governor < 0 or words[phrase.governor] in GRAMMAR["be"]
    return opens and (phrase.aged or following in _PRESENTING) and before not in _LABELS | _ENDS_PHRASE


def _names_something(tokens: Tokens, at: int) -> bool:
    """Whether the letter is part of a name or an abbreviation: "vitamin F", "M-W-F", "p.m.", "E4 V5 M6"."""
    start, end = tokens.span(at, at)
    is_joined = _JOINED_BEFORE.search(tokens.note[max(start - 3, 0) : start]) or _JOINED_AFTER.match(
        tokens.note, end
    )
    return (
        bool(is_joined) or tokens.words[at - 1] in _LABELS or tokens.words[at - 1] in GRAMMAR["possessives"]
    )
