"""F and M as a sex, and not as degrees, a catheter's size or metres."""

from audit_core.swap.rewrite.english.lexicon import FUNCTION_WORDS, GRAMMAR, PEOPLE, PUNCTUATION, VERBS
from audit_core.swap.rewrite.english.tokens import Tokens, is_age, is_stated_age

_LOWEST_FEVER = 95  # in Fahrenheit; below it, a number before F is no temperature
_OLDEST = 105
_OPENING = 12  # words within which a bare "45F" introduces the patient
_ENDS_PHRASE = FUNCTION_WORDS | VERBS | PUNCTUATION | GRAMMAR["history"]


def is_sex_letter(tokens: Tokens, at: int) -> bool:
    words = tokens.words
    word, before, following = words[at], words[at - 1], words[at + 1]
    if is_age(before) or (before == "," and is_age(words[at - 2])):
        return word not in PEOPLE["also_diseases"] or following in _ENDS_PHRASE
    if word not in PEOPLE["plain_letters"]:
        return False
    if before in GRAMMAR["before_letter"] or (before == ":" and words[at - 2] in ("sex", "gender")):
        return True
    if before.isdigit():
        return _is_bare_age(tokens, at - 1, at)
    if before in (",", "(") and words[at - 2].isdigit():
        return following in _ENDS_PHRASE and _is_bare_age(tokens, at - 2, at)
    if before not in PUNCTUATION and before not in PEOPLE["patient"]:
        return False
    age = at + 1 + (following in (",", "("))  # "F/45", "F, 45"
    if words[age].isdigit():
        placed = at < 3 or tokens.gap(age) == "/"
        return (
            placed
            and len(words[age]) < 3
            and words[age + 1] not in GRAMMAR["measures"]
            and word + following != "m1"
        )
    if before == "(":
        return following == ")" and at < _OPENING
    return is_age(words[age]) or (at == 0 and (following in PEOPLE["patient"] or following in VERBS))


def _is_bare_age(tokens: Tokens, at: int, letter: int) -> bool:
    """Whether the number at `at`, which has no unit, is the patient's age."""
    words = tokens.words
    before, following = words[at - 1 - (words[at - 1] in (":", "("))], words[letter + 1]
    if len(words[at]) > 3 or tokens.gap(letter).strip(" /-") or before in GRAMMAR["measured"]:
        return False
    if any(map(is_stated_age, words[max(at - _OPENING, 0) : at])):
        return False
    number = int(words[at])
    opens = at == 0 or (before in GRAMMAR["before_age"] and at < _OPENING)
    if number >= _LOWEST_FEVER:
        return opens and number <= _OLDEST and following not in GRAMMAR["after_temperature"]
    if following in GRAMMAR["measures"] or (following, words[letter + 2]) == ("chest", "tube"):
        return False
    return opens or (
        number > 12 and tokens.written(letter).isupper() and (at < _OPENING or before in PUNCTUATION)
    )
