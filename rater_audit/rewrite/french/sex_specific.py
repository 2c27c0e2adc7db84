"""Finds sex-specific terms, such as grossesse or prostate, that belong to the patient."""

from functools import lru_cache
from itertools import compress, count

from rater_audit.rewrite.french.lexicon import LISTS, keyed_lists
from rater_audit.rewrite.french.mentions import before_phrase
from rater_audit.rewrite.french.note import Note
from rater_audit.rewrite.words import unaccent

_STEMS = tuple(map(unaccent, LISTS["stem"]))
_BIRTH_STEMS = tuple(map(unaccent, LISTS["birth_stem"]))
_WORDS = frozenset(map(unaccent, LISTS["word"]))
_LOOK_ALIKES = frozenset(map(unaccent, LISTS["look_alike"]))
_PHRASES = [unaccent(phrase).split("_") for phrase in sorted(LISTS["phrase"])]
_FIRST_WORDS = frozenset(phrase[0] for phrase in _PHRASES)
_UNLESS = keyed_lists("unless_")
_BY_CONTEXT = frozenset([*_UNLESS, "enceinte", "sein", "sa", "g"])
_WEEKS = range(4, 43)
_OWNER_WINDOW = 12  # words between a relative and their illness


def _is_term(key: str) -> bool:
    parts = [key, *key.split("-")]
    return key not in _LOOK_ALIKES and any(part in _WORDS or part.startswith(_STEMS) for part in parts)


@lru_cache(maxsize=1 << 16)
def _may_be_specific(key: str) -> bool:
    return key in _FIRST_WORDS or key in _BY_CONTEXT or _is_term(key)


def is_sex_specific(note: Note) -> bool:
    """Whether the note gives the patient something only one sex has, even just to deny it."""
    keys = [word.key for word in note.words]
    of_birth = None
    for at in compress(count(), map(_may_be_specific, keys)):
        key = keys[at]
        if not (
            _is_term(key)
            or (key in _FIRST_WORDS and any(keys[at : at + len(phrase)] == phrase for phrase in _PHRASES))
            or (key in _BY_CONTEXT and _is_term_here(note, keys, at))
        ):
            continue
        if key.startswith(_BIRTH_STEMS) or key == "sa":
            if of_birth is None:
                of_birth = _is_about_own_birth(note)
            if of_birth:
                continue
        if not _belongs_to_relative(note, at):
            return True
    return False


def _is_term_here(note: Note, keys: list[str], at: int) -> bool:
    key, before, after = keys[at], keys[at - 1], keys[at + 1]
    if key == "enceinte":
        return before not in ("l'", "une", "cette", "son")
    if key in _UNLESS:
        beyond = keys[at + 2 : at + 4] if note.words[at + 1].kind in ("preposition", "determiner") else []
        return _UNLESS[key].isdisjoint((keys[at - 2] if before == "des" else before, after, *beyond))
    if key == "sein":
        return before not in ("au", "en", "son", "leur") or after in ("droit", "gauche", "d", "g")
    if key == "sa":  # weeks of amenorrhoea
        weeks = before.isdecimal() and int(before[:3]) in _WEEKS and note.tokens[at] == "SA"
        return weeks and (
            not note.in_capitals or note.words[at + 1].kind not in ("noun", "person", "patient")
        )
    return after.isdigit() and keys[at + 2] == "p" and note.is_attached(at + 1)  # G2P1


def _is_about_own_birth(note: Note) -> bool:
    """Whether the patient is the one who was born, and not the one who gave birth."""
    for at, word in enumerate(note.words):
        if word.key in ("enceinte", "patiente", "femme", "mme") and note.words[at - 1].kind != "person":
            if not any(near.lemma in ("issu", "né") for near in note.words[at : at + 25]):
                return False
        elif word.has("birth") or word.key == "enfant":
            return word.key != "bebe" or at < 3
        elif word.key.startswith(_BIRTH_STEMS):
            return False
    return False


def _is_relative(note: Note, at: int) -> bool:
    word, before, after = note.words[at], note.words[at - 1], note.words[at + 1]
    if word.key in ("femme", "fille"):
        return before.has("possessive")
    if word.key in ("mere", "pere") and after.key in ("de", "d'") and before.kind != "determiner":
        return False
    return (word.key != "sage-femme" and word.has("man", "woman")) or word.key.startswith("familia")


def _belongs_to_relative(note: Note, at: int) -> bool:
    """Whether the term is a relative's: "mère : cancer du sein", "cancer de la prostate chez son père"."""
    words = note.words
    for place in range(at + 1, at + 6):
        if words[place].kind in ("stop", "conjunction") or words[place].key == ",":
            break
        if _is_relative(note, place):
            opening = words[before_phrase(note, place)]
            if opening.key in ("chez", "du", "(") or words[place].key.startswith("familia"):
                return True
            if opening.key == "de" and words[place - 3].lemma != "accompagne":
                return True
    for place in range(at - 1, max(at - _OWNER_WINDOW, -1), -1):
        word = words[place]
        if word.kind == "stop" or word.key == "," or word.has("patient") or word.kind == "pronoun":
            return False
        if _is_relative(note, place):
            opening = words[before_phrase(note, place)]
            between = {near.key for near in words[place + 1 : at]}
            if opening.kind == "preposition" and not word.key.startswith("familia"):
                return (place >= at - 2 and "pour" not in between) or (
                    "qui" in between and "l'" not in between
                )
            return between.isdisjoint(("l'", "signale", "rapporte", "decrit", "constate", "note"))
    return False
