"""Decides whom an adjective or a participle describes, and makes it agree if that is the patient.

Where it could as well be the patient's as another's, the note is excluded, whichever gender the word has.
"""

from rater_audit.rewrite.edits import UNCLEAR, NoCounterpart, if_clear
from rater_audit.rewrite.french.adjectives import (
    LISTED,
    OF_PEOPLE,
    describes_thing,
    follows,
    is_said_of_person,
)
from rater_audit.rewrite.french.articles import agree_before, noun_phrase_start
from rater_audit.rewrite.french.context import MAYBE_THING, NOBODY, OTHER, PATIENT, THING, Context
from rater_audit.rewrite.french.inflection import FEMININE
from rater_audit.rewrite.french.note import Note

_ARRIVAL = frozenset(["admis", "adresse", "amene", "conscient"])


def read_adjective(note: Note, context: Context, at: int) -> None:
    word = note.words[at]
    if context.link == "have":
        _after_have(note, context, at)
        return
    is_in_list = note.words[at - 1].kind == "adjective" or note.words[at + 1].kind in ("comma", "stop")
    if context.link:
        owner = _owner_after_be(note, context, at)
    elif context.head == PATIENT and ("thing_state" not in word.tags or is_in_list):
        owner = PATIENT
    elif context.opener:
        owner = _owner_when_detached(note, context, at)
    else:
        owner = _owner_after_noun(note, context, at)
    if owner == PATIENT:
        _describe_patient(note, context, at)
    else:
        context.set_head(owner)


def _describe_patient(note: Note, context: Context, at: int) -> None:
    word = note.words[at]
    if not word.tags and word.key.endswith(("euse", "eux")):
        raise NoCounterpart(UNCLEAR)  # the masculine of "tourneuse" could end in -eux or -eur
    note.agree(at, context.alias)
    if word.gender == note.gender != context.alias:
        context.named |= "personal" in word.tags
        if noun_phrase_start(note, at) < at:
            agree_before(note, at)
    elif "personal" in word.tags and not word.gender & (note.gender | context.alias | context.tolerated):
        context.contradicted = True
    context.described = True
    context.main = context.main or PATIENT
    if context.subject == NOBODY or (context.subject == MAYBE_THING and (context.link or context.opener)):
        context.make_patient_subject()
    context.set_head(PATIENT)


def _owner_after_be(note: Note, context: Context, at: int) -> int:
    word, subject = note.words[at], context.subject
    reflexive = is_reflexive(note, at)
    opens_clause = note.words[first_auxiliary(note, at) - 2].kind == "comma"  # "Otalgie, s'est baignée"
    deed = reflexive and (word.has("personal_verb_participle") or (not word.tags and opens_clause))
    if subject == MAYBE_THING and (deed or word.has(*OF_PEOPLE) or is_said_of_person(note, at)):
        subject = PATIENT
    if subject == THING and context.main == PATIENT and word.has("personal") and not word.has("sent"):
        subject = PATIENT
    fits_no_thing = word.has("care") and not word.gender & context.things
    if subject == MAYBE_THING and context.main == PATIENT and fits_no_thing:
        subject = PATIENT
    if subject != PATIENT:
        return OTHER if subject == OTHER else if_clear(word.has("sent") or not word.has("personal"), THING)
    if context.link == "be" and reflexive and not reflexive_agrees(note, at):
        _drop_feminine(note, at)
        return NOBODY
    return PATIENT


def _drop_feminine(note: Note, at: int) -> None:
    """Remove a mistaken feminine ending ("elle a chutée"), which must not survive in a man's note."""
    if note.words[at].gender == FEMININE:
        note.agree(at)


def _after_have(note: Note, context: Context, at: int) -> None:
    words = note.words
    word, first = words[at], first_auxiliary(note, at)
    opens_clause = words[first - 1].kind == "comma"
    if context.subject == MAYBE_THING and opens_clause and word.has("personal_verb_participle"):
        context.make_patient_subject()  # "asthme, a pris sa ventoline"
    if words[first - 1].key == "m'" and word.has(*LISTED):
        raise NoCounterpart(UNCLEAR)  # "ça m'a réveillée" agrees, and "il m'a envoyé un mot" does not
    if words[first - 1].key == "l'" and not word.has("invariable"):
        if context.subject != PATIENT or words[first - 2].kind == "relative":
            note.agree(at, context.alias)
            context.set_head(
                if_clear(word.has(*LISTED, "takes_patient", "takes_patient_participle"), PATIENT)
            )
            return
    elif context.subject == PATIENT and not context.subordinate:
        _drop_feminine(note, at)
    context.set_head(NOBODY)
    if word.has("copula"):
        context.link = "copula"


def _owner_when_detached(note: Note, context: Context, at: int) -> int:
    """Whose is an adjective that opens a clause: "…, amenée par les pompiers"."""
    word, after = note.words[at], note.words[at + 1]
    of_person = is_said_of_person(note, at)
    if context.subject == OTHER or (context.main == OTHER and context.head == OTHER):
        if context.main == PATIENT and (of_person or word.lemma in _ARRIVAL):
            return PATIENT  # "fille prévenue, amenée par…"
        follows_them = context.head == OTHER and word.gender & context.others
        return if_clear(follows_them or word.has("of_bystander") or not word.has(*LISTED), OTHER)
    if context.head == OTHER and context.others and word.has("of_bystander", "occupation"):
        raise NoCounterpart(UNCLEAR)  # "amenée par sa fille, inquiète"
    if describes_thing(note, at) or (context.opener == "subordinator" and not word.has(*OF_PEOPLE)):
        return THING
    agrees = word.gender & context.things
    if word.has("personal") or (of_person and not (agrees and context.main_actor == THING)):
        return PATIENT
    ends_list = context.head == THING and note.words[at - 2].kind in ("adjective", "epicene")
    if agrees and (context.main_actor == THING or (ends_list and context.opener == "conjunction")):
        # "L'examen trouve une masse ferme, isolée", unless the sentence has described the patient too.
        return if_clear(not (context.described and word.has(*OF_PEOPLE)), THING)
    by_person = after.key == "par" and "person" in (note.words[at + 2].kind, note.words[at + 3].kind)
    if word.has(*OF_PEOPLE) or (by_person and not word.has("thing_state")):
        return PATIENT
    if word.has("thing_state") or context.main == THING:  # but "j'ai mal au ventre, ballonnée"
        return if_clear(agrees or word.has("thing_state") or not word.has("care", "bodily"), THING)
    if word.has("bodily"):
        return THING if follows(note, at, "body_part", 8) else PATIENT
    if context.opener == "stop":
        is_prenominal = after.kind == "noun" and not word.has(*LISTED)
        return THING if is_prenominal else if_clear(context.topic != THING, PATIENT)
    if context.actor or word.has("shared"):
        goes_on = note.words[at - 1].key == "et" and word.has("care")  # "elle a reçu une dose et confiée à…"
        is_clear = not (goes_on or _may_be_patients_deed(note, context, at))
        return if_clear(is_clear, THING) if agrees else PATIENT  # "elle présente une sinusite, traitée"
    return if_clear(not context.things or (word.has("care") and context.subject == PATIENT), PATIENT)


def _may_be_patients_deed(note: Note, context: Context, at: int) -> bool:
    """Whether a participle after a comma may tell what the patient did: "chute à vélo, passée sous un bus"."""
    word, after = note.words[at], note.words[at + 1]
    has_place = (after.kind == "preposition" and after.key != "par") or after.key in ("a", "par-dessus")
    is_fragment = context.opener == "comma" and context.actor != THING and not context.third_person
    return has_place and is_fragment and not word.has("care", "thing_verb_participle")


def _owner_after_noun(note: Note, context: Context, at: int) -> int:
    """Whose is an adjective right after a noun: the patient's only if that noun cannot take it."""
    word, before = note.words[at], note.words[at - 1]
    of_person = is_said_of_person(note, at)
    if context.head == OTHER:
        is_patients = word.lemma in _ARRIVAL or (of_person and not word.gender & context.others)
        return PATIENT if is_patients and context.subject != OTHER else OTHER
    if before.kind == "noun" and word.tags.isdisjoint(OF_PEOPLE | {"care"}):
        context.things |= word.gender  # a better sign of the noun's gender than its ending
    if word.lemma == "seul" and context.head == NOBODY and context.subject in (MAYBE_THING, PATIENT):
        return PATIENT  # "chute, n'a pas pu se relever seule"
    if word.lemma == "seul" and before.kind == "noun" and before.key.endswith(("er", "ir", "ttre", "dre")):
        raise NoCounterpart(UNCLEAR)  # an unlisted infinitive: "a essayé de la remettre seule"
    if context.subject == OTHER or (before.has("describable") and not word.has("personal")):
        return context.head
    if word.has("personal") and (context.main == PATIENT or not follows(note, at, "describable", 3)):
        return PATIENT
    in_fragment = context.subject == PATIENT or (context.subject == MAYBE_THING and context.in_adverbial)
    if of_person and in_fragment and (not context.has_verb or word.lemma == "accompagne"):
        return PATIENT  # "chute dans la rue retrouvée par un passant"
    if word.lemma in ("conscient", "inconscient") and note.words[at + 1].kind != "noun":
        return PATIENT
    may_be_patients = of_person or (word.has("state") and context.subject != THING)
    may_be_patients |= word.has("care") and context.subject == PATIENT
    agrees = word.gender & (context.things | (context.noun if context.head == THING else 0))
    return PATIENT if may_be_patients and not agrees and word.gender == note.gender else context.head


def first_auxiliary(note: Note, at: int) -> int:
    """The first auxiliary of the verb group that a participle ends."""
    first = at
    for place in range(at - 1, max(at - 7, -1), -1):
        if note.words[place].kind == "auxiliary":
            first = place
        elif first < at and note.words[place].kind != "adverb":
            break
    return first


def is_reflexive(note: Note, at: int) -> bool:
    first = first_auxiliary(note, at)
    return any(note.words[first - back].has("reflexive") for back in (1, 2))


def reflexive_agrees(note: Note, at: int) -> bool:
    """Whether a reflexive participle agrees: "s'est blessée", but not before an object, "s'est cassé le poignet"."""
    words = note.words
    word, place = words[at], note.after_adverbs(at + 1)
    after = words[place]
    has_infinitive = word.lemma == "vu" and after.kind != "preposition"
    if after.key == "compte" or word.has("invariable") or has_infinitive:
        return False
    if word.has("always_agrees"):
        return True
    if word.lemma == "mis" and after.key in ("du", "de"):
        return False
    if after.kind == "determiner" or after.key == "des":
        return words[place + 1].kind == "number" or (
            words[place + 2].kind == "number"
            and words[place + 2].has("time")
            and words[place + 1].key in ("meme", "autre")
        )
    return not after.has("body_part") and not (after.kind == "number" and words[place + 1].kind == "noun")
