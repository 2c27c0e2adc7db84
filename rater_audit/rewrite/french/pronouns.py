"""Resolves and swaps "il", "elle" and the other French pronouns."""

from rater_audit.rewrite.edits import CONTRADICTS, UNCLEAR, NoCounterpart, if_clear
from rater_audit.rewrite.french.context import NOBODY, OTHER, PATIENT, THING, Context
from rater_audit.rewrite.french.inflection import FEMININE, MASCULINE
from rater_audit.rewrite.french.lexicon import classify
from rater_audit.rewrite.french.note import Note
from rater_audit.rewrite.french.predicates import subject_kind

_FEMININE = frozenset(["elle", "elle-meme", "laquelle", "celle-ci", "derniere"])


def read_pronoun(note: Note, context: Context, at: int) -> int:
    words = note.words
    key, before = words[at].key, words[at - 1]
    gender = FEMININE if key in _FEMININE else MASCULINE
    if words[at + 1].key in ("n", "s", "l"):  # "IL N Y A PAS", where a lone capital is no initial
        words[at + 1] = classify(words[at + 1].key)
    if key == "il" and words[at + 1].key in ("ya", "y'"):
        return at + 1 + (words[at + 2].key == "a")
    if key == "il" and (words[at + 1].key, words[at + 2].key, words[at + 3].kind) == ("y", "a", "number"):
        return at + 2  # "il y a deux jours" is a date, not a clause
    if key.endswith("-meme"):
        _read_emphatic(note, context, at, gender)
    elif key.endswith(("quel", "quelle")):
        _read_relative(note, context, at)
    elif key == "lui" and not _is_stressed(note, at):
        pass
    elif key == "lui" or (key == "elle" and _is_stressed(note, at)):
        _read_stressed(note, context, at, gender)
    elif before.key == "-" and note.is_attached(at) and note.is_attached(at - 1):
        _read_inverted(note, at)
    elif key not in ("il", "elle") and words[at - 1 - key.startswith("dernier")].kind == "preposition":
        context.set_head(THING)
    else:
        _read_subject(note, context, at, gender)
    return at


def _is_stressed(note: Note, at: int) -> bool:
    """Whether the pronoun is stressed: "chez elle", "avec lui", but not "après elle a chuté" or "pour lui donner"."""
    words = note.words
    before, after = words[at - 1], words[at + 1]
    if after.key in ("aussi", "seul", "seule", "meme") or (before.key == "est" and words[at - 2].key == "c'"):
        return True
    if before.kind != "preposition" and before.key != "a":
        return False
    if before.key in ("chez", "selon", "avec", "sur") or (
        words[at - 2].key == "d'" and before.key == "apres"
    ):
        return True
    if words[at].key == "lui":
        return not (
            after.key.endswith(("er", "ir", "re", "ant"))
            and after.key not in ("hier", "pendant", "devant", "avant")
        )
    return before.key not in ("depuis", "apres", "avant", "suite") or after.kind in ("stop", "comma")


def _read_stressed(note: Note, context: Context, at: int, gender: int) -> None:
    before = note.words[at - 1]
    elided = before.key in ("de", "d'")
    first = at - 1 if elided else at
    masculine, feminine = ("de lui", "d'elle") if elided else ("lui", "elle")
    # At home is the subject's own; with, for or beside someone is somebody else.
    reflexive = before.key in ("chez", "sur") or note.words[at - 2].key in ("autour", "hors")
    swapped = None
    is_things = context.head == THING and note.words[at - 2].key == "quant"
    if gender == note.gender and gender != context.alias and not is_things:
        recent = gender & (context.others | context.earlier_others)
        if (
            reflexive
            and context.subject == OTHER
            and gender & context.other_subject
            and context.head != PATIENT
        ):
            raise NoCounterpart(UNCLEAR)
        if not reflexive and recent and context.subject != OTHER:
            if context.subject != PATIENT or before.key in ("selon", "apres"):
                raise NoCounterpart(UNCLEAR)
        else:
            swapped = masculine if gender == FEMININE else feminine
    note.change(first, at, swapped, "de soi" if elided else "soi")
    context.opener = ""


def _read_emphatic(note: Note, context: Context, at: int, gender: int) -> None:
    opens = bool(context.opener) and note.words[at - 1].kind != "preposition"
    follows_verb = context.subject in (PATIENT, NOBODY) and note.words[at - 1].kind not in ("noun", "person")
    is_patient = context.head == PATIENT or (context.head != OTHER if opens else follows_verb)
    if not is_patient or gender != note.gender:
        return
    if note.words[at - 1].key in ("de", "d'"):
        note.change(at - 1, at, "de lui-même" if gender == FEMININE else "d'elle-même", "de soi-même")
    else:
        note.change(at, at, "lui-même" if gender == FEMININE else "elle-même", "soi-même")
    if opens:
        context.set_subject(PATIENT)
    context.set_head(PATIENT)


def _read_relative(note: Note, context: Context, at: int) -> None:
    """Read "lequel" or "laquelle", which has a rule only where it is a thing or someone else."""
    follows_patient = context.head == PATIENT and note.words[at - 2].kind != "noun"
    if follows_patient or (note.words[at - 1].key == "chez" and context.head != OTHER):
        raise NoCounterpart(UNCLEAR)
    context.open_clause("subordinator")
    context.subject, context.head, context.subordinate, context.opener = THING, NOBODY, True, "subordinator"


def _read_inverted(note: Note, at: int) -> None:
    """Read a pronoun that follows its verb, which has a rule only where it is impersonal: "y a-t-il"."""
    verb = at - 4 if note.words[at - 2].key == "t" else at - 2
    if note.words[verb - 1].key != "y" and not note.words[verb].has(
        "impersonal_verb", "impersonal_before_object"
    ):
        raise NoCounterpart(UNCLEAR)


def _read_subject(note: Note, context: Context, at: int, gender: int) -> None:
    owner = _owner(note, context, at, gender)
    if owner == PATIENT and gender in (context.alias, context.tolerated):
        _change_subject(note, at, swap=False)
    elif owner == PATIENT and gender == note.gender:
        _change_subject(note, at, swap=True)
        context.named, context.third_person, context.alias = True, True, 0
    elif owner == PATIENT:
        raise NoCounterpart(CONTRADICTS)
    elif owner != NOBODY:
        _change_subject(note, at, swap=False)
    if owner == OTHER:
        context.other_subject = gender
        context.others |= gender
    elif owner == PATIENT:
        context.things = 0
    elif owner == THING:
        context.things |= gender
    context.set_subject(owner or THING)
    context.set_head(NOBODY)
    context.has_verb = False


def _change_subject(note: Note, at: int, swap: bool) -> None:
    key = note.words[at].key
    feminine = key in _FEMININE
    if key.startswith("dernier"):
        note.change(at - 1, at, ("ce dernier" if feminine else "cette dernière") if swap else None, "iel")
    elif key.endswith("-ci"):
        note.change(at, at, ("celui-ci" if feminine else "celle-ci") if swap else None, "iel")
    elif note.words[at - 1].key in ("si", "s'"):
        note.change(at - 1, at, ("s'il" if feminine else "si elle") if swap else None, "si iel")
    else:
        note.change(at, at, ("il" if feminine else "elle") if swap else None, "iel")


def _owner(note: Note, context: Context, at: int, gender: int) -> int:
    """Whom a subject pronoun stands for. Its verb is weighed before its gender, so that both sexes fare alike."""
    said = subject_kind(note, at)
    if said == "nobody":
        return NOBODY
    last = context.actor or context.subject or context.topic
    nearby = gender & (context.others | context.earlier_others)
    if said == "affects_patient" and not nearby:
        return THING
    if said in ("acts_on_patient", "affects_patient"):
        return OTHER if nearby or gender != note.gender else PATIENT
    things = gender & (context.things | (0 if context.main else context.earlier_things))
    if said == "thing":
        return if_clear(things or last != PATIENT, THING)
    if gender not in (note.gender, context.alias, context.tolerated):
        if nearby:
            return OTHER
        return PATIENT if said == "person" and not context.named and not things else THING
    is_demonstrative = note.words[at].key not in ("il", "elle") and context.head != PATIENT
    if is_demonstrative and (things or nearby or said != "person"):
        return OTHER if nearby else THING
    if last == OTHER and gender & context.other_subject:
        is_clinical = any(word.has("clinical") for word in note.words[at + 1 : at + 5])
        return if_clear(
            said == "person" and (note.words[at - 1].kind == "subordinator" or is_clinical), PATIENT
        )
    was_subject = last == THING and gender & context.subject_gender & things
    if said == "person" or not things:
        is_shared = any(word.has("of_lesion_too") for word in note.words[at + 1 : at + 4])
        return if_clear(not (was_subject and is_shared), PATIENT)  # "la masse est ferme. Elle présente…"
    if last in (PATIENT, NOBODY):
        return if_clear(said == "either", PATIENT)  # but "elle a avalé une arête, elle est coincée"
    if said == "state":
        return if_clear(last != OTHER and gender & context.subject_gender, THING)
    return if_clear(
        not was_subject and any(word.has("care") for word in note.words[at + 1 : at + 5]), PATIENT
    )


def read_object(note: Note, context: Context, at: int) -> bool:
    """Change "le" or "la" where it is the patient as an object: "sa fille la retrouve au sol"."""
    words = note.words
    word, before, verb = words[at], words[at - 1], words[at + 1]
    if word.key == "l'":
        return before.kind in ("relative", "person")
    after_subject = before.kind in ("relative", "person", "pronoun", "other_subject") or before.key == "ne"
    after_subject |= words[at - 2].has("possessive") and before.kind == "patient"
    if not after_subject and (verb.has("also_noun") or (verb.masculine and not verb.has("unaccented"))):
        return False
    if context.subject == PATIENT:  # whose object is someone or something else
        non_finite = verb.key.endswith(("er", "ir", "re", "ant")) and before.kind != "pronoun"
        if (context.has_verb and not context.others) if non_finite else before.kind in ("pronoun", "patient"):
            return False
    if verb.key.startswith("fai") and not words[at + 2].key.endswith(("er", "ir", "re")):
        return False
    if word.gender == note.gender and word.gender != context.alias:
        note.choose(at, at, "le", "la")
    return True
