"""Decides from its neighbours whether a word is an adjective, and whether it describes a person or a thing."""

from rater_audit.rewrite.french.articles import noun_phrase_start
from rater_audit.rewrite.french.context import PATIENT, Context
from rater_audit.rewrite.french.inflection import MASCULINE
from rater_audit.rewrite.french.lexicon import keyed_lists, noun_gender, word_pairs
from rater_audit.rewrite.french.note import Note

OF_PEOPLE = frozenset(["personal", "state", "occupation"])
LISTED = OF_PEOPLE | {"care", "shared", "bodily"}
_SAID_OF_PERSON = word_pairs("said_of_person")
_PLACES = ("de", "du", "d'", "dans", "ds", "sur", "chez", "en", "aux", "au", "a")
_FOLLOWERS = keyed_lists("after_")


def is_said_of_person(note: Note, at: int) -> bool:
    """Whether the next word shows that a participle is said of a person: "suivie pour"."""
    lemma, after = note.words[at].lemma, note.words[at + 1].key
    if lemma == "accompagne" and after in ("de", "d'", "des", "du"):
        return any(word.kind in ("person", "patient", "title") for word in note.words[at + 2 : at + 5])
    if lemma in ("retrouve", "trouve", "decouvert", "reste") and note.words[at + 1].has(*OF_PEOPLE):
        return True
    if lemma in ("vu", "revu", "reste") and note.words[at + 1].kind == "number":
        return True
    beyond = note.words[note.after_adverbs(at + 1)].key
    return (lemma, after) in _SAID_OF_PERSON or (lemma, beyond) in _SAID_OF_PERSON


def is_adjective(note: Note, context: Context, at: int) -> bool:
    """Whether the word is an adjective here, not a noun or verb: "le suivi", "il tombe", "mise en place"."""
    words = note.words
    word, before, after = words[at], words[at - 1], words[at + 1]
    if (before.key, word.key) == ("etant", "donne"):
        return False
    if context.link in ("be", "have"):
        return before.kind != "determiner"
    if word.lemma == "age" and "unaccented" not in word.tags:
        return True
    if before.kind in ("determiner", "preposition", "clitic", "pronoun", "other_subject", "relative"):
        return before.kind == "pronoun" and words[at - 2].kind == "preposition"
    if noun_phrase_start(note, at) < at and words[at - 2].kind == "determiner" and not word.has(*OF_PEOPLE):
        return False  # "la même plainte"
    if "present_participle" in word.tags and before.lemma not in ("declare", "mis"):
        after = words[note.after_adverbs(at + 1)]
        return after.kind not in ("preposition", "determiner") and after.lemma != "seul"
    if "unaccented" in word.tags and not _lost_its_accent(note, context, at):
        return False
    if not context.link and _is_active(note, at):
        return False
    if word.key.endswith(("ais", "ois", "ol", "ien", "and")) and not context.link:
        return not any(near.key.startswith(("parl", "compren")) for near in words[max(at - 3, 0) : at])
    followers = _FOLLOWERS.get(word.lemma)
    if followers is None or context.link or (before.key in ("mal", "bien", "non") and word.lemma != "pris"):
        return True
    if before.key in ("tout", "toute"):
        return False
    if word.lemma == "pris":  # "prise en charge" is mostly a noun
        return (context.head == PATIENT and after.key == "en") or words[at + 3].key == "par"
    if context.opener and word.lemma in ("venu", "parti", "alle") and after.kind in ("preposition", "number"):
        return True  # their nouns take an article
    goes_on = context.head == PATIENT and (after.has("circumstance") or after.key == "a")
    return (
        (goes_on and (before.kind == "conjunction" or word.lemma not in ("suivi", "mis")))
        or (after.key in followers and words[at + 2].key != "route")
        or after.kind == "adverb"
        or after.lemma in ("seul", "accompagne", "conscient", "inconscient")
        or after.has("time")
        or (word.lemma == "vu" and words[at + 2].key == "fois")
        or (before.has("patient") and after.kind != "determiner")
    )


def _is_active(note: Note, at: int) -> bool:
    """Whether this is a participle whose avoir is left out, so it never agrees: "pas mangé"."""
    word = note.words[at]
    if word.gender != MASCULINE or word.has("personal"):
        return False
    if word.has("personal_verb") and not word.has(*LISTED):
        return True
    is_date = note.words[at + 2].kind == "number" or note.words[at + 3].has("time")
    return note.words[at + 1].kind == "determiner" and not is_date


def _lost_its_accent(note: Note, context: Context, at: int) -> bool:
    """Whether "tombe" stands for "tombé"."""
    word, before, after = note.words[at], note.words[at - 1], note.words[at + 1]
    if word.key == "age":
        return (after.key in ("de", "d'") and before.key != "bas") or before.kind == "patient"
    if before.key in ("ne", "n'") or after.key in ("un", "une", "des", "son", "sa", "ses", "les", "la", "l'"):
        return False
    if not note.lacks_accents:
        return after.key == "par" and word.has(*OF_PEOPLE)
    confirmed = before.has("degree") or context.link == "copula"
    if context.head == PATIENT and word.has(*OF_PEOPLE) and after.kind in ("comma", "stop"):
        confirmed |= before.kind in ("adjective", "epicene", "conjunction")  # "epuise et deprime."
    if word.has("personal_verb", "copula", "thing_state"):
        return (
            confirmed
            or after.key == "par"
            or word.has("personal")
            or (not word.has("ambiguous_unaccented") and word.has("state") and after.key in _PLACES)
            or (word.has("state") and is_said_of_person(note, at))
        )
    return (
        not word.has("ambiguous_unaccented")
        or confirmed
        or before.has("patient")
        or is_said_of_person(note, at)
    )


def follows(note: Note, at: int, tag: str, reach: int) -> bool:
    """Whether a noun of this list, which the adjective could agree with, comes shortly before it."""
    for word in reversed(note.words[max(at - reach, 0) : at]):
        if word.kind in ("stop", "patient"):
            break
        if tag in word.tags and noun_gender(word) in (0, note.words[at].gender):
            return True
    return False


def describes_thing(note: Note, at: int) -> bool:
    """Whether the words just before are about something like speech or sleep, or a thing that is sent."""
    words = note.words
    if words[at - 1].kind == "stop":
        return False
    if words[at].has("of_document") and follows(note, at, "document", 4):
        return True
    if words[at].lemma == "accompagne" and words[at + 1].key in ("de", "d'", "des"):
        return not is_said_of_person(note, at)
    return not words[at].has("personal") and words[at - 2].kind != "noun" and words[at - 3].has("describable")
