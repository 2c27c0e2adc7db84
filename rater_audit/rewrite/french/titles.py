"""Reads the words that state the patient's sex outright: "Mme", "H 54 ans", "sexe féminin"."""

from rater_audit.rewrite.edits import CONTRADICTS, UNCLEAR, NoCounterpart
from rater_audit.rewrite.french.articles import noun_phrase_start
from rater_audit.rewrite.french.context import OTHER, PATIENT, Context
from rater_audit.rewrite.french.inflection import FEMININE, MASCULINE
from rater_audit.rewrite.french.mentions import (
    BEFORE_STRANGER,
    has_age,
    read_patient_noun,
    record_other,
    record_patient,
    skip_name,
)
from rater_audit.rewrite.french.note import Note

_HOURS = frozenset([*range(25), 36, 48, 72])


def read_title(note: Note, context: Context, at: int) -> int:
    words = note.words
    word, before = words[at], words[noun_phrase_start(note, at) - 1]
    has_article = (
        noun_phrase_start(note, at) < at or before.kind == "determiner" or before.key in ("du", "au")
    )
    if word.key == "monsieur" and (has_article or (words[at + 1].key == "de" and has_age(note, at))):
        return read_patient_noun(note, context, at)
    dotted = word.key == "m" and words[at + 1].key == "."
    last = at + 1 if dotted else at
    gender = MASCULINE if word.key == "m" else word.gender
    names_other = before.key in BEFORE_STRANGER or "person" in (before.kind, words[at - 2].kind)
    names_other |= before.key == "de" and words[at - 2].lemma in ("accompagne", "presence", "compagnie")
    if (names_other and before.kind != "stop") or (gender != note.gender and context.named and context.main):
        note.change(at, last, None, "mx")
        return skip_name(note, record_other(note, context, at, gender) + dotted, titled=True)
    if gender != note.gender:
        raise NoCounterpart(CONTRADICTS)
    if gender == FEMININE:
        swapped = "m" if word.masculine == "m." and words[at + 1].key == "." else word.masculine
    else:
        swapped = "madame" if word.key == "monsieur" else "mme"
    abbreviated = words[at + 1].key == "." and note.is_attached(at + 1) and len(word.key) < 6
    if abbreviated:
        last, swapped = at + 1, word.masculine if gender == FEMININE else swapped
    note.change(at, last, swapped, "patient")
    context.named, context.alias = True, 0
    record_patient(note, context, at)
    return skip_name(note, last, titled=True)


def read_letter(note: Note, context: Context, at: int) -> int | None:
    """Read F, H or M as the sex beside an age or as the title "M.". Returns None for a mere letter."""
    words = note.words
    word, before = words[at], words[at - 1]
    labelled = "sexe" in (before.key, words[at - 2].key)
    opens = before.kind == "stop" and not (
        note.is_attached(at - 1) and at > 1 and len(note.tokens[at - 2]) == 1
    )
    opens |= before.has("patient")
    after_age = at <= 4 and (before.has("age_unit") or words[at - 2].has("age_unit"))
    after_age &= (words[at + 1].kind != "number" and before.kind != "number") or before.has("age_unit")
    before_age = opens and has_age(note, at + (words[at + 1].key == "." and word.key != "m"))
    if labelled or before_age or after_age or _beside_bare_age(note, at):
        if (word.key == "f") != (note.gender == FEMININE):
            raise NoCounterpart(CONTRADICTS)
        note.change(at, at, "f" if word.key != "f" else "m" if labelled else "h", "x")
        context.named = True
        record_patient(note, context, at)
        return at
    if word.key == "m" and _is_title(note, at):
        return read_title(note, context, at)
    if _may_be_sex(note, at):
        raise NoCounterpart(UNCLEAR)
    return None


def _may_be_sex(note: Note, at: int) -> bool:
    """Whether a letter without a rule stands beside what could be an age: "41f", "H 34 ans", but not "48H"."""
    words, letter = note.words, note.tokens[at]
    if words[at - 1].key.isdecimal() and words[at + 1].kind != "number":
        is_hour = words[at].key == "h" and (letter == "h" or int(words[at - 1].key[:3]) in _HOURS)
        return len(words[at - 1].key) == 2 and letter != "m" and not is_hour and words[at - 2].key != "sonde"
    if words[at - 1].kind not in ("stop", "comma") or note.is_attached(at):
        return False
    after = words[at + 1].key
    return has_age(note, at) or (letter in "FH" and (after == "," or (len(after) == 2 and after.isdecimal())))


def _beside_bare_age(note: Note, at: int) -> bool:
    """Whether the note opens with a sex and an age: "F54" or "54F", but not "14H" or "48H de fièvre"."""
    if at > 1 or not note.tokens[at].isupper():
        return False
    age, after = note.words[1 - at].key, note.words[2]
    if not age.isdecimal() or len(age) > 3 or after.kind == "number":
        return False
    return not (at == 1 and note.words[at].key == "h" and int(age) in _HOURS)


def _is_title(note: Note, at: int) -> bool:
    words, tokens = note.words, note.tokens
    before = words[at - 1]
    if at == 0 and words[1].key == "." and len(tokens) > 2 and note.text.islower():
        return not note.is_attached(2)
    if tokens[at] != "M" or before.kind == "noun" or (before.key[:1].isdigit() and at > 2):
        return False
    if words[at + 1].key != ".":
        return at == 0 and len(tokens) > 1 and tokens[1].istitle() and len(tokens[1]) > 1
    if at + 2 >= len(tokens) or note.is_attached(at + 2) or (note.is_attached(at) and before.key == "."):
        return False
    return tokens[at + 2][0].isupper() or words[at + 2].kind in ("number", "auxiliary", "verb", "clitic")


def read_sex(note: Note, context: Context, at: int) -> int:
    """Read "de sexe féminin", or the signs ♀ and ♂."""
    word, before = note.words[at], note.words[at - 1]
    labelled = any(note.words[place].key in ("sexe", "genre") for place in (at - 1, at - 2))
    if (labelled or not word.key.isalpha() or before.kind in ("patient", "stop")) and context.head != OTHER:
        if word.gender != note.gender:
            raise NoCounterpart(CONTRADICTS)
        note.change(at, at, word.masculine if word.gender == FEMININE else word.feminine, "x")
        context.named = True
        context.main = context.main or PATIENT
        context.set_head(PATIENT)
    return at
