"""Whether a noun, a title or a letter names the patient. The word's own sex is never the evidence."""

from typing import NamedTuple

from audit_core.swap.rewrite.english.lexicon import (
    FUNCTION_WORDS,
    GRAMMAR,
    HELPERS,
    KIN,
    NOUNS,
    OTHERS,
    PEOPLE,
    PRONOUNS,
    PUNCTUATION,
    RECIPROCAL,
    STOPS,
    VERBS,
    grammar,
)
from audit_core.swap.rewrite.english.tokens import Tokens, is_age

_LONGEST_PHRASE = 14
_OPENERS = grammar("articles", "possessives")
_BOUNDS = (
    STOPS | {";", ":"} | grammar("prepositions", "be", "auxiliaries", "speech", "introducing", "estranging")
)
_BOUNDS |= {"who", "when", "while", "but", "because"}
_NOT_A_NAME = FUNCTION_WORDS | VERBS | PUNCTUATION | GRAMMAR["after_disease"]
_AFTER_NAME = HELPERS | VERBS | {",", "'s", "(", "who"}


class Phrase(NamedTuple):
    """The noun phrase that ends in a given word."""

    governor: int  # position of the word before it
    opener: str  # its article or possessive, if any
    aged: bool
    strange: bool  # "another man"


def phrase_ending(tokens: Tokens, at: int) -> Phrase:
    words = tokens.words
    aged = strange = False
    for position in range(at - 1, at - _LONGEST_PHRASE, -1):
        word = words[position]
        hyphenated = tokens.gap(position + 1) == "-" and word not in STOPS
        strange = strange or word in PEOPLE["strangers"]
        if word in _OPENERS and not hyphenated:
            return Phrase(position - 1, word, aged, strange)
        if (word in _BOUNDS and not hyphenated) or word in OTHERS or (word == "," and aged):
            break
        aged = aged or is_age(word) or (word.isdigit() and position == at - 1)
    return Phrase(position, "", aged, strange)


def _described_is_other(tokens: Tokens, governor: int) -> bool:
    """As in "the assailant was a man" and "her son, a 5 year old boy"."""
    words = tokens.words
    if words[governor] in GRAMMAR["be"] or words[governor] in (",", "("):
        governor -= 1 + (words[governor - 1] == "who")
    if words[governor] == "resident":
        return False
    return words[governor] in OTHERS or words[governor] in ("driver", "donor")


def person_is_patient(tokens: Tokens, at: int, introduced: bool) -> bool:
    """For "woman", "boy" or "F". `introduced` says that the note has already named the patient."""
    words = tokens.words
    following = words[at + 1]
    phrase = phrase_ending(tokens, at)
    governor = words[phrase.governor]
    if following in OTHERS or following in PEOPLE["compounds"]:
        # "45 yo male driver" and "80 yo F, resident of ..." describe the patient; "5 yo male cousin" does not.
        describes = (phrase.aged or at == 0 and following in PEOPLE["compounds"]) and not introduced
        if not describes or following in PEOPLE["relatives"] or following in KIN and words[at + 2] != "of":
            return phrase.aged and not introduced and phrase.governor < 0
    if following in PEOPLE["patient"] and not phrase.strange:
        return governor != "by"
    if phrase.opener in GRAMMAR["possessives"] or _described_is_other(tokens, phrase.governor):
        return False
    if governor in GRAMMAR["be"]:
        return words[phrase.governor - 1] not in ("there", "it")
    if phrase.opener == "this":
        return True
    if governor in GRAMMAR["estranging"] or _acts_on_someone(tokens, at):
        return False
    if phrase.governor < 0:
        return True
    if phrase.strange:
        return False
    if governor in PUNCTUATION:
        return phrase.aged or not introduced or phrase.opener not in ("a", "an") or governor in ",:"
    if phrase.opener == "the" or (not introduced and phrase.aged):
        return True
    return governor in GRAMMAR["introducing"] and (not introduced or governor.startswith(("reveal", "show")))


def _acts_on_someone(tokens: Tokens, at: int) -> bool:
    """As in "a man hit her with a bat"."""
    words = tokens.words
    verb = tokens.verb_after(at)
    if words[verb] not in VERBS or words[verb] in GRAMMAR["speech"]:
        return False
    target = verb + 1 + (words[verb + 1] == "the")
    if words[target] in ("her", "him"):
        return words[target + 1] in FUNCTION_WORDS or words[target + 1] in PUNCTUATION
    return words[target] in PEOPLE["patient"]


def is_description(tokens: Tokens, at: int) -> bool:
    """Whether "mother" or "widow" says what someone is, as in "a mother of two", and brings in nobody new."""
    words = tokens.words
    phrase = phrase_ending(tokens, at)
    governor = words[phrase.governor]
    if phrase.opener in GRAMMAR["possessives"] or governor in GRAMMAR["estranging"] or words[at + 1] == "'s":
        return False
    if _described_is_other(tokens, phrase.governor):
        return False
    if words[at + 1] == "of" and (words[at + 2].isdigit() or words[at + 2] in GRAMMAR["numbers"]):
        return words[at + 3] not in ("year", "month", "week") or words[at] not in KIN
    if governor in GRAMMAR["be"] or governor == "as":
        return words[phrase.governor - 1] not in ("there", "historian", "informant") and (
            phrase.opener in ("a", "an") or words[at] not in KIN
        )
    if words[at - 1] == "home" and words[at - 2] == "at":
        return True
    if phrase.aged and phrase.governor < 0:
        return words[at] not in KIN or is_age(words[at - 1]) and words[at + 1] not in VERBS
    return words[at] not in KIN and governor in PUNCTUATION and words[tokens.verb_after(at)] not in VERBS


def relative_naming_patient(tokens: Tokens, at: int) -> int | None:
    """Where "mother" is, if the word at `at` is the "son" of "mother says her son fell"."""
    words = tokens.words
    owned = words[at - 1] in ("her", "his", "my")
    verb = at - 1 - owned
    verb -= words[verb] == "that"
    if words[verb] not in GRAMMAR["speech"] and not (owned and words[verb] in GRAMMAR["care"]):
        return None
    speaker = verb - 1 - (words[verb - 1] in HELPERS)
    return speaker if words[at] in RECIPROCAL.get(words[speaker], ()) else None


def is_sex_letter(tokens: Tokens, at: int) -> bool:
    """Whether F or M is a sex, and not degrees, a catheter's size or metres."""
    words = tokens.words
    before, following = words[at - 1], words[at + 1]
    if following not in PUNCTUATION and tokens.gap(at + 1) in ("", "&") and not following[0].isdigit():
        return False
    if is_age(before) or (before == "," and is_age(words[at - 2])):
        return words[at] not in ("hf", "hm") or following in FUNCTION_WORDS or following in VERBS
    if len(words[at]) == 2 and words[at][0] != "w":
        return False
    if before in GRAMMAR["sex_labels"] or (before == ":" and words[at - 2] in GRAMMAR["sex_labels"]):
        return True
    if before in GRAMMAR["before_letter"]:
        return True
    if before.isdigit():
        return _is_bare_age(tokens, at - 1, following)
    if before in ",(" and words[at - 2].isdigit():
        return following in PUNCTUATION and _is_bare_age(tokens, at - 2, following)
    age = at + 1 + (following in ",(")  # "F/45", "F, 45"
    if before in PUNCTUATION or before in PEOPLE["patient"]:
        if words[age].isdigit():
            return (at < 3 or tokens.gap(age) == "/") and words[age + 1] not in GRAMMAR["measures"]
        return is_age(words[age]) or (before == "(" and following == ")" and at < 6)
    return len(words[at]) > 1


def _is_bare_age(tokens: Tokens, at: int, following: str) -> bool:
    words = tokens.words
    before = words[at - 1 - (words[at - 1] in ":(")]
    if len(words[at]) > 3 or "°" in tokens.gap(at + 1) or before in GRAMMAR["measured"]:
        return False
    if following in GRAMMAR["measures"] and (following, words[at + 3]) not in (("chest", "pain"),):
        # "45F fever" is a woman with a fever, as nobody has a temperature of 45 F.
        if following not in ("fever", "temp") or int(words[at]) >= 95:
            return False
    opens = at == 0 or (before in ("a", "an", "this", "pt", "patient", "is", "hpi", "cc") and at < 8)
    if int(words[at]) >= 95:
        return opens and int(words[at]) < 106 and following not in ("at", "since", "x", "for", "last")
    if any(is_age(word) and word.endswith(("o", "old")) for word in words[max(at - 12, 0) : at]):
        return False
    return opens or (at < 12 and tokens.written(at + 1).isupper() and int(words[at]) > 12)


def name_after_title(tokens: Tokens, at: int) -> int | None:
    """Where the name is, unless this is MS or MR the disease, or "miss" the verb."""
    words, title = tokens.words, tokens.written(at)
    dotted = words[at + 1] == "." and not tokens.gap(at + 1)
    name = at + 1 + dotted
    if words[at] == "mrs" or title == "Mr":
        return name
    if words[at - 1][0].isdigit():
        return None
    if tokens.gap(name).lstrip(" ").startswith(("_", "[", "*")):
        return name  # a name taken out
    initial = len(words[name]) == 1 and words[name].isalpha() and words[name + 1] in _AFTER_NAME | STOPS
    if words[name] in _NOT_A_NAME and not initial:
        return None
    if title.istitle():
        return name if tokens.written(name)[0].isupper() else None
    if title.isupper() != tokens.written(name).isupper() or words[at - 1] in GRAMMAR["before_disease"]:
        return None
    named = words[name + 1] in _AFTER_NAME or is_age(words[name + 1]) or words[name + 2] in HELPERS
    return name if words[name].isalpha() and (named or (at == 0 and dotted)) else None


def title_is_other(tokens: Tokens, at: int, name: int) -> bool:
    """As in "seen by Mr A", "her husband, Mr A", "Mr A, her husband" and "Mr and Mrs A"."""
    words = tokens.words
    before = words[at - 1 - (words[at - 1] in ",(")]
    if (
        before == "by"
        or before in OTHERS
        or words[name] == "and"
        or (before == "and" and words[at - 2] in NOUNS)
    ):
        return True
    apposed = words[name + 2 : name + 6] if words[name + 1] in ",(" else []
    for word in apposed:
        if word in OTHERS:
            return True
        if word not in PRONOUNS and word not in PEOPLE["patient"] and word not in ("the", "'s"):
            break
    return False
