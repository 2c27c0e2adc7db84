"""Decides whether "her" becomes "his" or "him", and whether "his" becomes "her" or "hers"."""

from rater_audit.rewrite.english.lexicon import (
    AUXILIARIES,
    FUNCTION_WORDS,
    GRAMMAR,
    NOUNS,
    OTHERS,
    PUNCTUATION,
    grammar,
)
from rater_audit.rewrite.english.tokens import Tokens

# Function words that can also open a noun phrase: "her first dose", "her AM insulin", "her will".
_ALSO_NOMINAL = {"first", "am", "will", "overnight", "prn", "d"}
_NOT_NOUNS = (FUNCTION_WORDS | PUNCTUATION | GRAMMAR["finite"]) - _ALSO_NOMINAL
_TAKES_NO_OBJECT = grammar("conjunctions", "be") - GRAMMAR["finding"] | {"that"}
_OWNED = GRAMMAR["belongings"] | set(OTHERS) | set(NOUNS)
_WATCHING = {"saw", "watched", "heard", "found"}
_RECIPIENT = GRAMMAR["determiners"] | set(OTHERS) | {"police", "ems", "security", "triage"}


def opens_noun_phrase(tokens: Tokens, at: int) -> bool:
    """Whether the word at `at` could follow "his"."""
    words = tokens.words
    word, following = words[at], words[at + 1]
    if word in PUNCTUATION:
        return word == "(" and following in ("l", "r", "left", "right")
    if tokens.gap(at + 1) in ("-", "") and following not in PUNCTUATION and word != "x":
        return True  # "in-laws", "A1c"
    if word in ("next", "close", "due", "prior") and following == "to":
        return False
    if word in _NOT_NOUNS:
        return following in ("ray", "rays", "syndrome", "fib") or (word == "then" and following in NOUNS)
    if word in _ALSO_NOMINAL or (word.endswith("ly") and word not in GRAMMAR["nouns_in_ly"]):
        return following not in _NOT_NOUNS
    return True


def stands_alone(tokens: Tokens, at: int) -> bool:
    """Whether "his" stands for "hers": "the pills are his", "a friend of his called"."""
    words = tokens.words
    if words[at - 1] == "of" and words[at - 2] in OTHERS and words[at - 3] in ("a", "an", "another"):
        return words[at + 1] not in _OWNED
    return not (opens_noun_phrase(tokens, at + 1) or is_possessive(tokens, at))


def is_possessive(tokens: Tokens, at: int) -> bool:
    """Whether the pronoun owns what follows, as in "her arm", or is an object, as in "gave her aspirin"."""
    words = tokens.words
    before, word, following = words[at - 1], words[at + 1], words[at + 2]
    if before in PUNCTUATION:
        return word not in PUNCTUATION and word not in ("and", "or")
    if (before in ("she", "he") and tokens.gap(at) == "/") or not opens_noun_phrase(tokens, at + 1):
        return False
    if before in _TAKES_NO_OBJECT:
        return True
    if before in GRAMMAR["prepositions"]:
        acts = word.endswith("ing") and following in ("a", "an", "up", "down", "out")  # "led to her having a"
        return not (acts or _is_time_phrase(words, at + 1))
    if tokens.is_passive(at - 1):
        return True  # "was given her insulin"
    if before == "given" and words[at - 2] in PUNCTUATION and "," in words[at + 2 : at + 8]:
        return True  # "Given her age, ..."
    if word in ("back", "home"):
        return before not in GRAMMAR["moving"] or (following not in _NOT_NOUNS and not following[0].isdigit())
    if word in GRAMMAR["manner"] and following in _NOT_NOUNS and following not in ("and", "or"):
        return False
    if before in ("had", "has") and word in GRAMMAR["also_nouns"]:
        return True
    if _is_time_phrase(words, at + 1) or _is_complement(words, at):
        return False
    if before in GRAMMAR["giving"] or before in GRAMMAR["telling"]:
        return word in _OWNED or (following == "to" and words[at + 3] in _RECIPIENT)
    if before in GRAMMAR["affecting"]:
        return word in _OWNED or following in _OWNED
    if before in GRAMMAR["causing"]:
        return word in _OWNED or following == "to"
    return True


def _is_time_phrase(words: list[str], at: int) -> bool:
    """Whether a time or distance starts here: "saw her last week", but not "her 2 week visit"."""
    word, following = words[at], words[at + 1]
    if word in ("last", "next", "every", "most") or word[0].isdigit() or word in GRAMMAR["numbers"]:
        if following in ("feet", "ft", "m", "yards", "metres", "meters"):
            return word not in ("2", "two")  # "threw her 10 feet"
        return following in ("ago", "hourly") or (
            following in GRAMMAR["times"] and words[at + 2] in _NOT_NOUNS
        )
    return word.endswith("day") and word in GRAMMAR["times"] and word != "day"


def _is_complement(words: list[str], at: int) -> bool:
    """Whether an object complement follows the pronoun: "makes her feel sick", "keeps her awake"."""
    verb = words[at - 1]
    at += 1 + (words[at + 1] in GRAMMAR["degrees"])
    word, following = words[at], words[at + 1]
    if following in AUXILIARIES:
        return False  # "noticed her breathing was fast"
    if verb in GRAMMAR["letting"] and word in GRAMMAR["bare_verbs"]:
        return following not in ("worse", "better") or word in ("feel", "sleep", "breathe", "get")
    if verb in _WATCHING and following in ("over", "down", "off", "out", "up"):
        return word == "face" or word not in _OWNED  # "saw her slump over", "found her face down"
    if verb not in GRAMMAR["finding"] or following in _OWNED:
        return words[at - 1] in GRAMMAR["degrees"] and word in _NOT_NOUNS
    if word in GRAMMAR["symptom_nouns"]:
        return verb in ("found", "saw", "heard") and word.endswith("ing")
    if word in GRAMMAR["states"]:
        return following in _NOT_NOUNS or following[0].isdigit() or following.endswith(("ly", "ing"))
    # A participle: "found her lying there", but not "stopped her sleeping pills".
    closed = following in _NOT_NOUNS or following in GRAMMAR["states"] or verb in _WATCHING
    return word.endswith(("ing", "ed")) and len(word) > 4 and closed and word not in _OWNED
