"""Finds sex-specific terms, such as pregnancy or prostate, that belong to the patient."""

from collections import defaultdict
from functools import lru_cache
from itertools import compress, count, takewhile

from rater_audit.rewrite.english.lexicon import GRAMMAR, PEOPLE, RELATIVES, STOPS, grammar
from rater_audit.rewrite.english.tokens import Tokens
from rater_audit.rewrite.words import load_word_lists

_LISTS = load_word_lists("en", "sex_specific")
_KINDS = ("lookalikes", "birth", "female", "male", "gender")  # the first that matches wins
_OWNER_WINDOW = 30  # words searched for a term's owner
_BACK_TO_PATIENT = grammar("speech", "denial", "complaint") | PEOPLE["patient"] | _LISTS["own_history"]
_FILLERS = GRAMMAR["adverbs"] | {"recently", "currently"}
_COMMON = GRAMMAR["times"] | {"last", "woman", "female", "male"}
_ESCORTING = {"by", "with", "w", "per", "bib", "to", "from"}

_TWO_SENSES = {name.split("_")[1] for name in _LISTS if name.startswith(("near_", "unless_"))}
_KIND_OF = {"circ": "male", "ga": "birth"}  # of words with two senses; the rest are "female"
_STEMS = {kind: tuple(term[:-1] for term in _LISTS[kind] if term.endswith("*")) for kind in _KINDS}


def _stem_kind(word: str) -> str | None:
    return next((kind for kind in _KINDS if word.startswith(_STEMS[kind])), None)


def _index_terms() -> dict[str, list[tuple[str, list[str]]]]:
    """Index each phrase by its longest word, usually its rarest, and by any word that a stem would match."""
    terms = defaultdict(list)
    for kind in _KINDS:
        for term in sorted(_LISTS[kind]):
            phrase = term.split("_")
            claimed = [
                word for word in phrase if _stem_kind(word) or word in _LISTS["female"] | _LISTS["birth"]
            ]
            for word in {max(reversed(phrase), key=lambda word: (word not in _COMMON, len(word))), *claimed}:
                terms[word].append((kind, phrase))
    return dict(terms)


_TERMS = _index_terms()


@lru_cache(maxsize=100_000)
def may_be_specific(word: str) -> bool:
    """Whether a word could be part of a term. `g` may begin G3P2, and `d` a D&C or end "39w1d"."""
    return word in ("g", "d") or word in _TWO_SENSES or word in _TERMS or _stem_kind(word) is not None


def is_sex_specific(tokens: Tokens) -> bool:
    """Whether the note gives the patient something only one sex has, even just to deny it."""
    for at in compress(count(), map(may_be_specific, tokens.tokens)):
        kind = _kind(tokens, at)
        if kind in (None, "lookalikes") or (kind == "birth" and _is_about_own_birth(tokens, at)):
            continue
        if not _belongs_to_relative(tokens.words, at, female=kind != "male"):
            return True
    return False


def _kind(tokens: Tokens, at: int) -> str | None:
    words, word = tokens.words, tokens.words[at]
    for kind, phrase in _TERMS.get(word, ()):
        start = at - phrase.index(word)
        if words[start : start + len(phrase)] == phrase:
            return kind
    if word == "g":
        return "birth" if words[at + 1].isdigit() and "p" in words[at + 2 : at + 4] else None
    if word == "d":
        return "birth" if _is_gestation(words[max(at - 3, 0) : at]) and not tokens.gap(at) else None
    if word in _TWO_SENSES:
        return _KIND_OF.get(word, "female") if _has_sexed_sense(words, at) else None
    return _stem_kind(word)


def _is_gestation(words: list[str]) -> bool:
    """Whether these words are the "39w1" of a gestational age such as "39w1d"."""
    return len(words) == 3 and words[1] == "w" and words[0].isdigit() and words[2].isdigit()


def _has_sexed_sense(words: list[str], at: int) -> bool:
    if words[at].startswith("period") and words[at + 1] == "of":
        return False
    sentence = [
        *_sentence_before(words, at)[:3],
        *takewhile(lambda i: words[i] not in STOPS, range(at, at + 4)),
    ]
    around = {words[position].lstrip("0123456789 -") for position in sentence}
    if near := _LISTS.get(f"near_{words[at]}"):
        return not near.isdisjoint(around)
    return _LISTS[f"unless_{words[at]}"].isdisjoint(around)


def _sentence_before(words: list[str], at: int) -> list[int]:
    """Positions from `at` back to the start of its sentence."""
    window = range(at - 1, max(at - _OWNER_WINDOW, -1), -1)
    return list(takewhile(lambda position: words[position] not in STOPS, window))


def _is_about_own_birth(tokens: Tokens, at: int) -> bool:
    return tokens.is_young_child or any(
        tokens.words[position] in _LISTS["born"] for position in _sentence_before(tokens.words, at)
    )


def _belongs_to_relative(words: list[str], at: int, female: bool) -> bool:
    def could_have_it(word: str) -> bool:
        return RELATIVES.get(word, not female) in (female, None)

    # "Pregnant wife", "prostate cancer in his father", "ovarian cancer (aunt)".
    is_cancer = not _LISTS["cancers"].isdisjoint(words[max(at - 2, 0) : at + 4])
    if words[at] == "pregnant" and could_have_it(words[at + 1]):
        return True
    if is_cancer and words[at + 2] in ("in", "(") and any(map(could_have_it, words[at + 3 : at + 6])):
        return True

    # "Wife is pregnant", "family history of ...". Only a list of cancers runs on past a comma.
    for position in _sentence_before(words, at):
        word = words[position]
        if word in _LISTS["family_history"] or (
            word == "family" and words[position + 1] in ("history", "hx")
        ):
            return True
        if word in _BACK_TO_PATIENT or (word in (",", ";") and not is_cancer):
            return False
        if could_have_it(word):
            link = next(word for word in words[position + 1 : at + 1] if word not in _FILLERS)
            governor = words[position - 1 - (words[position - 1] in GRAMMAR["possessives"])]
            if governor in _ESCORTING and link not in ("who", "'s"):
                return False
            return link in _LISTS["having"] or link == words[at]
    return False
