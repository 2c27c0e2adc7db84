"""Decides whether a noun or a title names the patient, from its context and never from its own sex."""

from typing import NamedTuple

from rater_audit.rewrite.edits import UNCLEAR, NoCounterpart, if_clear
from rater_audit.rewrite.english.lexicon import (
    AUXILIARIES,
    CHILDREN,
    FUNCTION_WORDS,
    GRAMMAR,
    KIN,
    OTHERS,
    PEOPLE,
    PRONOUNS,
    PUNCTUATION,
    RECIPROCAL,
    STOPS,
    TITLES,
    VERBS,
    grammar,
)
from rater_audit.rewrite.english.tokens import Tokens, is_age

_LONGEST_PHRASE = 14
_OPENERS = grammar("articles", "possessives")
_PHRASE_BOUNDARIES = (
    STOPS
    | {";", ":"}
    | AUXILIARIES
    | grammar("prepositions", "introducing", "estranging")
    | (grammar("conjunctions") - {"and", "but"})
    | (VERBS - grammar("illness", "gone", "other_verbs"))
)
_CLINICIAN_TITLES = ("dr", "doctor", "prof", "professor", "nurse")
_BEFORE_SURNAME = frozenset([*TITLES, *_CLINICIAN_TITLES])
_NOT_A_NAME = FUNCTION_WORDS | VERBS | PUNCTUATION | GRAMMAR["after_disease"]
_AFTER_NAME = AUXILIARIES | VERBS | {",", "'s", "(", "who"}
_BEFORE_ROLE = GRAMMAR["possessives"] | PEOPLE["patient"] | {"the"}


class Phrase(NamedTuple):
    """The noun phrase that ends in a given word."""

    governor: int  # position of the word before it
    opener: str  # its article or possessive, if any
    aged: bool
    stranger: bool  # "another man"


def phrase_ending(tokens: Tokens, at: int) -> Phrase:
    words = tokens.words
    aged = stranger = False
    for position in range(at - 1, at - _LONGEST_PHRASE, -1):
        word = words[position]
        hyphenated = tokens.gap(position + 1) == "-" and word not in STOPS
        stranger = stranger or word in PEOPLE["strangers"]
        if word in _OPENERS and not hyphenated:
            return Phrase(position - 1, word, aged, stranger)
        is_person = word in OTHERS and word != "twin"
        if is_person or (word in _PHRASE_BOUNDARIES and not hyphenated) or (word == "," and aged):
            break
        aged = aged or is_age(word) or (word.isdigit() and position == at - 1)
    return Phrase(position, "", aged, stranger)


def _described_is_other(tokens: Tokens, governor: int) -> bool:
    """Whether the phrase describes someone else: "the assailant was a man", "her son, a 5 year old boy"."""
    words = tokens.words
    if words[governor] in GRAMMAR["be"] or words[governor] in (",", "("):
        governor -= 1 + (words[governor - 1] == "who")
    if words[governor] == "resident":
        return False
    return words[governor] in OTHERS or words[governor] in ("driver", "donor")


def person_is_patient(tokens: Tokens, at: int, introduced: bool) -> bool:
    """Whether "woman", "boy" or "F" is the patient. `introduced`: the note has already named the patient.

    Raises NoCounterpart if nothing shows whose it is.
    """
    words = tokens.words
    following = words[at + 1]
    phrase = phrase_ending(tokens, at)
    governor = words[phrase.governor]
    if following in PEOPLE["compounds"]:
        return phrase.aged and not introduced
    if (following.removesuffix("s") in OTHERS or following in PEOPLE["parts"]) and not tokens.gap(
        at + 1
    ).strip(" -"):
        opens = not introduced and (phrase.governor < 0 or governor in GRAMMAR["be"])
        is_part = following in PEOPLE["parts"] and (
            governor in GRAMMAR["be"] or (phrase.governor < 0 and following not in OTHERS)
        )
        return ((opens and phrase.aged) or is_part) and not _acts_on_someone(tokens, at + 1)
    if following in PEOPLE["patient"] and not phrase.stranger:
        return governor != "by"
    if _described_is_other(tokens, phrase.governor):
        return if_clear(introduced or governor in GRAMMAR["be"] or not phrase.aged, False)  # "Son, 5M, fell"
    if phrase.opener in GRAMMAR["possessives"] - {"'s"}:
        raise NoCounterpart(UNCLEAR)  # "my little girl"
    if governor in GRAMMAR["be"] and words[phrase.governor - 1] not in ("there", "it"):
        return True
    if phrase.opener == "this":
        return True
    is_apart = governor in GRAMMAR["estranging"] or (introduced and governor == "to")
    if (governor != "of" and _acts_on_someone(tokens, at)) or (is_apart and (introduced or not phrase.aged)):
        return False
    if phrase.governor < 0:
        return True
    is_indefinite = phrase.opener in ("a", "an") and not phrase.aged
    if (phrase.stranger and not phrase.aged) or (is_indefinite and governor in GRAMMAR["speech"]):
        return False
    if not phrase.stranger and governor not in GRAMMAR["estranging"]:
        if governor in PUNCTUATION and (not is_indefinite or following in PUNCTUATION | GRAMMAR["complaint"]):
            return True
        if phrase.opener == "the" or (not introduced and (phrase.aged or governor in GRAMMAR["introducing"])):
            return True
        if governor.startswith(("reveal", "show")) or (governor == ":" and phrase.opener):
            return True
    raise NoCounterpart(UNCLEAR)


def _acts_on_someone(tokens: Tokens, at: int) -> bool:
    """Whether the person does something to the patient: "a man hit her with a bat"."""
    words = tokens.words
    verb = tokens.verb_after(at)
    if words[verb] not in VERBS or words[verb] in GRAMMAR["speech"]:
        return False
    target = verb + 1 + (words[verb + 1] == "the")
    if words[target] in ("her", "him", "me"):
        return words[target + 1] in FUNCTION_WORDS or words[target + 1] in PUNCTUATION
    return words[target] in PEOPLE["patient"]


def is_description(tokens: Tokens, at: int) -> bool:
    """Whether "mother" or "widow" describes someone already named, as in "a mother of two"."""
    words = tokens.words
    start = at
    while start > at - _LONGEST_PHRASE and _is_modifier(words, start - 1):
        start -= 1
    aged = any(map(is_age, words[start:at]))
    indefinite = words[start - 1] in ("a", "an")
    governor = start - 1 - (indefinite or words[start - 1] in ("the", "this"))
    before, following = words[governor], words[at + 1]
    if before in GRAMMAR["possessives"] or before in GRAMMAR["estranging"] or following == "'s":
        return False
    if _described_is_other(tokens, governor):
        return False
    if following == "of" and (words[at + 2].isdigit() or words[at + 2] in GRAMMAR["numbers"]):
        return (
            words[at + 3] not in GRAMMAR["times"]
            and words[tokens.verb_after(at + 2)] not in GRAMMAR["speech"]
        )
    if before in GRAMMAR["be"] or before == "as":
        return words[governor - 1] not in ("there", "historian", "informant") and (
            indefinite
            or words[at] not in KIN
            or (following == "of" and words[governor - 1] in PEOPLE["patient"])
        )
    if before == "and" and words[governor - 1] in KIN and words[governor - 2] == "a":
        return words[governor - 3] in GRAMMAR["be"]  # "is a wife and mother"
    if words[at - 1] in GRAMMAR["describing"] and before == "," and not tokens.is_young_child:
        return following in PUNCTUATION or following in GRAMMAR["complaint"]
    if words[at] in KIN:
        return aged and governor < 0 and following not in GRAMMAR["speech"]
    return before in PUNCTUATION and (aged or words[tokens.verb_after(at)] not in VERBS)


def _is_modifier(words: list[str], at: int) -> bool:
    word = words[at]
    if word in ("stay", "at", "home"):
        return "stay" in (word, words[at - 1], words[at - 2])
    return word in GRAMMAR["describing"] or word in GRAMMAR["before_letter"] or is_age(word)


def is_named_by_relative(tokens: Tokens, at: int) -> bool:
    """Whether the word at `at` is the "son" of "mother says her son fell" or "mother brings in her son"."""
    words = tokens.words
    if words[at] in CHILDREN and tokens.is_young_child:
        return not phrase_ending(tokens, at).stranger
    if words[at] in CHILDREN and words[at - 1] == "and" and tokens.age < 18:
        return words[at] in RECIPROCAL.get(words[at - 2], ())  # "mother and daughter agreed"
    verb = at - 1 - is_age(words[at - 1])
    verb -= words[verb] in ("her", "his", "my", "their", "the")
    verb -= words[verb] in ("that", "in", "about")
    if words[verb] not in GRAMMAR["speech"] and words[verb] not in GRAMMAR["delivering"]:
        return False
    speaker = verb - 1 - (words[verb - 1] in AUXILIARIES or words[verb - 1] == "who")
    speaker -= words[speaker] == ","
    return words[at] in RECIPROCAL.get(words[speaker], ())


def is_title(tokens: Tokens, at: int) -> bool:
    """Whether this is a title before a name, rather than the disease MS or MR or the verb "miss"."""
    words, title = tokens.words, tokens.written(at)
    before, name, following = words[at - 1], words[at + 1], words[at + 2]
    gap = tokens.gap(at + 1)
    if words[at] in ("mrs", "mister") or title == "Mr" or gap.lstrip(". ").startswith(("_", "[", "*")):
        return not before[0].isdigit() or words[at] != "ms"
    if name in PRONOUNS and is_surname(tokens, at + 1):
        return True
    initial = len(name) == 1 and name.isalpha() and (following in _AFTER_NAME or following in PUNCTUATION)
    if before[0].isdigit() or not name.isalpha() or (name in _NOT_A_NAME and not initial):
        return False
    if title.istitle():
        return tokens.written(at + 1)[0].isupper()
    if before in GRAMMAR["before_disease"] or (title.isupper() and not tokens.written(at + 1).isupper()):
        return False
    if gap.startswith(".") and (at == 0 or before in VERBS or before == "by"):
        return True
    aged = is_age(following) or (at == 0 and following.isdigit())
    return following in _AFTER_NAME or aged or words[at + 3] in AUXILIARIES


def is_surname(tokens: Tokens, at: int) -> bool:
    """Whether a word for a person is only a name here: "Dr. He", "Mrs Her", but not "saw the Dr. He said"."""
    words = tokens.words
    if words[at - 1] not in _BEFORE_SURNAME and words[at - 2] != "prof":
        return False
    written = tokens.written(at)
    if words[at] in TITLES or not written[0].isupper() or len(written) < 2 or words[at - 2] in _OPENERS:
        return False
    if words[at - 1] in TITLES:
        return tokens.written(at - 1).istitle() and words[at] not in OTHERS
    title = at - 1 - (words[at - 1] == "." and words[at - 2] == "prof")
    return words[title] in _CLINICIAN_TITLES and (words[title] == "dr" or tokens.written(title).istitle())


def title_is_other(tokens: Tokens, at: int) -> bool:
    """Whether the title is someone else's: "seen by Mr A", "her husband, Mr A", "Mr and Mrs A"."""
    words = tokens.words
    before = words[at - 1 - (words[at - 1] in (",", "("))]
    if before == "by" or before in OTHERS or (before == "of" and words[at - 2] in PEOPLE["patient"]):
        return True
    if before == "under" or (before in ("to", "with") and words[at - 2] in GRAMMAR["consulted"]):
        return True
    if words[at + 1] == "and" or (before == "and" and words[at - 2] in TITLES):
        return True
    apposed = words[at + 3 : at + 7] if words[at + 2] in (",", "(") else []
    return next((word for word in apposed if word not in _BEFORE_ROLE), None) in OTHERS
