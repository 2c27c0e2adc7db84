"""Tells from its verb whether a subject pronoun is a person, a thing or impersonal."""

from rater_audit.rewrite.french.adjectives import LISTED, OF_PEOPLE, is_said_of_person
from rater_audit.rewrite.french.inflection import FEMININE
from rater_audit.rewrite.french.note import Note

_BEFORE_MEASURE = ("à", "a", "de", "monte", "descendu", "redescendu")
_OBJECT_OPENERS = frozenset(["que", "qu'", "de", "d'", "des", "du"])


def subject_kind(note: Note, at: int) -> str:
    """What the subject pronoun here can be, by its verb.

    One of "nobody", "thing", "person", "acts_on_patient" and "affects_patient". Where a person and a thing
    both fit: "state" for what is mostly said of things, and otherwise "either".
    """
    words = note.words
    passive = perfect = reflexive = has_object = False
    place = at + 1
    while place < at + 10:
        word = words[place]
        if word.kind == "auxiliary" and not (perfect and word.key == "a"):
            passive, perfect = word.has("be"), True
        elif word.key == "y" and words[place + 1].kind != "verb" and not words[place + 1].has("be"):
            return "nobody" if words[at].key == "il" else "person"
        elif word.key in ("l'", "le", "la") and not perfect:
            has_object = True
        elif word.has("reflexive"):
            reflexive = True
        elif word.has("modal") and _opens_infinitive(note, note.after_adverbs(place + 1)):
            pass
        elif (word.has("modal") or word.has("copula")) and words[place + 1].has("impersonal_verb"):
            return "nobody"  # "il semble exister"
        elif step := note.adverbial(place):
            place += step - 1
        elif word.kind not in ("adverb", "clitic") and not (
            word.key in ("lui", "en", "nous", "leur") and (not perfect)
        ):
            break
        place += 1
    word, after = words[place], words[note.after_adverbs(place + 1)]
    takes_object = (
        after.kind == "determiner" and words[place + 2].kind != "number"
    ) or after.key in _OBJECT_OPENERS
    is_impersonal = word.has("impersonal_before_object") or (
        reflexive and word.has("impersonal_if_reflexive")
    )
    if (
        word.has("impersonal_verb")
        or (is_impersonal and takes_object)
        or _is_impersonal_phrase(note, at, place)
    ):
        return "nobody"
    if has_object and word.has("affects", "affects_participle"):
        return "affects_patient"
    if has_object and (word.has("takes_patient") or word.has(*LISTED)) and word.lemma != "pris":
        return "acts_on_patient"
    if not passive and not reflexive and word.has("of_clinician"):
        return "acts_on_patient"
    is_copula = (word.has("copula") and not passive) or word.lemma in ("devenu", "reste", "demeure")
    if is_copula and after.kind in ("adjective", "epicene"):
        return _state(note, note.after_adverbs(place + 1), False)
    if passive and not reflexive:
        return _state(note, place, takes_object)
    if word.key == "mis" or word.key in ("met", "mettait"):
        return "thing" if words[place + 2].key == "evidence" else "person"
    if word.has("thing_verb") and not (reflexive and word.has("reflexive_copula")):
        return "either" if word.has("of_both") and takes_object else "thing"
    is_felt = reflexive and word.has("reflexive_copula")
    if is_felt or word.has("personal_verb", "personal_verb_participle", *OF_PEOPLE):
        return "person"
    if perfect and not passive and word.kind not in ("adjective", "verb"):
        return "person"  # "elle a mal", "il a de la fièvre"
    return "either"


def _opens_infinitive(note: Note, at: int) -> bool:
    """Whether an infinitive starts here, after a modal: "peut être", "peut se lever", "peut la garder"."""
    has_object = note.words[at].key in ("le", "la") and note.words[at + 1].has("takes_patient")
    return has_object or note.words[at].kind in ("auxiliary", "clitic")


def _is_impersonal_phrase(note: Note, at: int, verb: int) -> bool:
    """Whether "il" is impersonal by its phrase: "il se peut que", "il lui arrive de", "il fait chaud"."""
    words = note.words
    key, after = words[verb].key, words[verb + 1].key
    if words[at].key != "il":
        return False
    if not {"tard", "tot", "temps"}.isdisjoint(word.key for word in words[at + 2 : min(verb + 1, at + 4)]):
        return words[at + 1].key in ("est", "etait") and words[verb].kind != "adjective"
    if key in ("fait", "faisait"):
        return words[note.after_adverbs(verb + 1)].key in ("chaud", "froid", "nuit", "noir", "beau")
    if words[at + 1].key in ("lui", "nous") and words[verb - 1].key in ("ete", "est", "etait", "fut"):
        return not words[verb].has(*LISTED)  # "il nous a été communiqué"
    if key.startswith("arriv"):
        return words[at + 1].key == "lui" or after in ("que", "qu'")
    return words[at + 1].key == "se" and key in ("peut", "pourrait", "trouve") and after in ("que", "qu'")


def _state(note: Note, at: int, takes_object: bool) -> str:
    """Classify the subject, as `subject_kind` does, by what follows être."""
    words = note.words
    word, after = words[at], words[at + 1]
    if (word.key in ("à", "a") and after.key.endswith("er")) or (
        word.kind == "number" and after.key in ("h", "heures")
    ):
        return "nobody"
    is_preposition = word.kind == "preposition" or word.key == "a"
    measure = at if is_preposition else at + 1
    if word.lemma in _BEFORE_MEASURE and words[measure + 1].key[:1].isdigit():
        return "state"  # "elle était à 19/10"
    if (word.lemma, words[at + 2].key) in (("mis", "evidence"), ("mis", "place"), ("mis", "route")):
        return "thing"
    if word.lemma == "revenu" and (after.has("thing_state") or words[at + 2].key == "faveur"):
        return "thing"
    if word.lemma == "accompagne" and after.key in ("de", "d'"):
        return "person" if is_said_of_person(note, at) else "thing"
    if word.has(*OF_PEOPLE) or word.has("epicene_personal") or is_said_of_person(note, at):
        return "person"
    if word.kind == "patient" or word.has("role") or word.key in ("sous", "capable", "incapable"):
        return "person"
    if word.has("thing_state"):
        return "thing"
    if word.kind in ("adjective", "epicene", "noun", "verb") and takes_object and word.gender != FEMININE:
        return "nobody" if not word.has("shared") or after.kind == "determiner" else "either"
    return "either" if is_preposition or word.has("care", "epicene") else "state"
