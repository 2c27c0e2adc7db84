"""Reads nouns for people: swaps the patient's, with their articles, and records everyone else's."""

from itertools import permutations

from rater_audit.rewrite.edits import CONTRADICTS, UNCLEAR, NoCounterpart, if_clear
from rater_audit.rewrite.french.articles import agree_before, noun_phrase_start
from rater_audit.rewrite.french.context import NOBODY, OTHER, PATIENT, THING, Context
from rater_audit.rewrite.french.inflection import FEMININE, MASCULINE
from rater_audit.rewrite.french.note import Note

_BEFORE_VERB = ("il", "elle", "ils", "qui", "ne", "enfants", "parents")
_FINDS = ("trouv", "retrouv", "objectiv", "montr", "revel", "not", "etait", "evidence")
_CHILDREN = {"enfant", "enfants", "famille", "filles", "garcons", "fille", "garcon", "jumeaux"}
BEFORE_STRANGER = ("par", "avec", "contre", "autre")


def has_age(note: Note, at: int) -> bool:
    """Whether an age follows: "de 45 ans", ", 45a", "âgée"."""
    words = note.words
    at += 1
    while words[at].kind == "comma" or words[at].key in ("de", "d'", "une", "un", "jeune"):
        at += 1
    if words[at].lemma == "age":
        return True
    return words[at].kind == "number" and (
        words[at + 1].has("age_unit") or words[at + 1].key == "a" or words[at].key.endswith("aine")
    )


def introduces_patient(note: Note, context: Context, at: int) -> bool:
    """Whether a word for a kind of person is the patient: "un étudiant de 20 ans", "chez une diabétique"."""
    words, first = note.words, noun_phrase_start(note, at)
    word, article, before = words[at], words[first - 1], words[first - 2]
    if article.key in ("ce", "cet", "cette"):
        is_person = word.kind == "epicene" or word.lemma.endswith("eux") or word.has("personal")
        return is_person and not context.others | context.earlier_others
    opens_with_age = article.kind == "stop" and has_age(note, at)  # "Petite de 18 mois"
    if word.has("as_noun") and (article.key in ("le", "la", "l'") or opens_with_age):
        return (not context.named or word.has("occupation")) and word.gender == note.gender
    if article.key not in ("un", "une") or article.gender != note.gender:
        return False
    if before.has("be") and context.subject == PATIENT:
        return True  # "elle est une ancienne infirmière"
    if context.named:
        if words[first - 3].lemma in ("agit", "agissait") and word.has("occupation"):
            return not context.others | context.earlier_others
        return before.key == "chez" and context.subject != PATIENT
    return _is_introduction(note, first) or (
        before.kind != "preposition" and not context.has_verb and has_age(note, at)
    )


def _is_introduction(note: Note, first: int) -> bool:
    """Whether the phrase introduces a case: "chez une…", "il s'agit d'un…", "le cas d'une…"."""
    return note.words[first - 2].key == "chez" or note.words[first - 3].lemma in ("agit", "agissait", "cas")


def read_patient_noun(note: Note, context: Context, at: int) -> int:
    """Swap a noun such as "patiente" or "homme", unless it names someone else. Returns the last position used."""
    words = note.words
    word, first = words[at], noun_phrase_start(note, at)
    if _is_role(note, context, at):
        return _read_role(note, context, at)
    if (word.lemma == "interesse" and words[at - 1].key != "l'") or words[at - 1].key in _BEFORE_VERB:
        context.record_verb()  # "elle patiente"
        context.set_head(NOBODY)
        return at
    if word.key in ("victime", "malade", "personne", "sujet") and not _is_noun(note, at):
        context.set_head(PATIENT if context.opener == "stop" else context.head)
        return at
    if _is_someone_else(note, context, at, first):
        return record_other(note, context, at, word.gender or MASCULINE | FEMININE)
    if word.key == "enfant" and _is_unlisted_name(note, at + 1):
        raise NoCounterpart(UNCLEAR)  # a child goes by a first name, which gives the sex away
    context.alias = 0
    if not word.gender:
        agree_before(note, at)
        if word.key == "enfant" and note.gender == FEMININE:
            context.tolerated = MASCULINE
    elif not word.masculine:
        context.alias = word.gender
    elif word.gender == note.gender:
        _swap_noun(note, at)
        context.named = True
    elif word.key in ("pt", "nouveau-ne"):  # written for women and girls too
        context.alias = MASCULINE
    else:
        raise NoCounterpart(CONTRADICTS)
    record_patient(note, context, first)
    return skip_name(note, at, titled=False)


def _is_unlisted_name(note: Note, at: int) -> bool:
    word = note.words[at]
    is_unlisted = word.kind == "noun" and not word.tags and len(word.key) > 3
    return is_unlisted and note.tokens[at][0].isupper() and not note.in_capitals


def _swap_noun(note: Note, at: int) -> None:
    word = note.words[at]
    swapped = word.masculine if note.gender == FEMININE else word.feminine
    neutral = "enfant" if "child" in word.tags else "patient" if "adult" in word.tags else word.masculine
    if word.key == "fille" and note.words[at - 1].key == "jeune" and not _is_under_16(note, at):
        swapped, neutral = "homme", "patient"
    agree_before(note, at)
    note.change(at, at, swapped, neutral)


def _is_under_16(note: Note, at: int) -> bool:
    return any(word.key.isdecimal() and int(word.key[:3]) < 16 for word in note.words[at + 1 : at + 9])


def _is_noun(note: Note, at: int) -> bool:
    """Whether the word names a person: "la victime" or "personne âgée", not "victime de" or "personne ne sait"."""
    word, before, after = note.words[at], note.words[noun_phrase_start(note, at) - 1], note.words[at + 1]
    if before.kind == "determiner" or before.key in ("du", "au"):
        return after.key != "de" or has_age(note, at) or word.key == "malade"
    return before.kind == "stop" and (
        has_age(note, at) or (after.kind == "adjective" and word.key != "malade")
    )


def _is_someone_else(note: Note, context: Context, at: int, first: int) -> bool:
    words = note.words
    word, article, before = words[at], words[first - 1], words[first - 2]
    if article.has("possessive"):
        return "patient" not in word.tags
    if article.key in BEFORE_STRANGER or words[at + 1].key in ("voisin", "voisine"):
        return True
    indefinite = article.key in ("un", "une")
    if indefinite and before.key in BEFORE_STRANGER:
        return True
    is_epicene = "epicene_patient" in word.tags and word.key != "enfant"
    if word.kind != "patient" or "patient" in word.tags or is_epicene:
        return False
    if words[at + 1].key in ("de", "du") and words[at + 2].key in ("menage", "confiance", "patient", "la"):
        return words[at + 2].key != "la" or words[at + 3].kind != "number"
    seen = context.named or context.described or context.topic == PATIENT
    if article.kind == "number" and before.has("heading"):
        return False  # "Cas 2 Femme de 43 ans"
    if (article.kind == "number" and seen) or before.kind == "person":
        return article.kind not in ("determiner", "comma", "stop")
    if word.key == "fille" and not indefinite and first == at and article.key != "cette":
        return not has_age(note, at) or context.named
    if indefinite and context.subject == THING and before.key.startswith(_FINDS):
        return False  # "l'examen trouve un enfant fébrile"
    if indefinite and before.has("be") and context.subject == PATIENT and word.gender == note.gender:
        return False  # "___ est une femme de 50 ans"
    if indefinite and before.key == "," and context.head == PATIENT and word.gender == note.gender:
        return "child" in word.tags  # "Mme A, une femme de 50 ans", but "mariée, une fille"
    if word.masculine and word.gender != note.gender:  # the first person to be introduced is the patient
        return seen and not (has_age(note, at) and not context.main)
    if indefinite and not _is_introduction(note, first) and (context.main == PATIENT or seen):
        return if_clear(context.main == PATIENT and ("child" in word.tags or word.key == "enfant"), True)
    return False


def record_patient(note: Note, context: Context, first: int) -> None:
    context.third_person |= note.words[first - 1].key in ("le", "la") or note.words[first].kind == "title"
    if _is_subject(note, first):
        context.set_subject(PATIENT)
    elif context.subject == THING and not context.has_verb and note.words[first - 1].key in ("un", "une"):
        context.main = PATIENT  # "le diagnostic chez un patient âgé est retenu"
    elif not context.main or note.words[first - 1].key in ("un", "une"):
        context.main = context.subject = context.main_actor = PATIENT
    context.things = 0
    context.set_head(PATIENT)
    if _is_complement(note, first) and context.subject != PATIENT:
        context.head = THING


def before_phrase(note: Note, first: int) -> int:
    """The word before a noun phrase and its article."""
    return first - 2 if note.words[first - 1].kind == "determiner" else first - 1


def _is_subject(note: Note, first: int) -> bool:
    return note.words[before_phrase(note, first)].kind != "preposition"


def _is_complement(note: Note, first: int) -> bool:
    """Whether the noun completes another, which then takes the participle: "l'état du patient stabilisé"."""
    article = note.words[first - 1].key
    return note.words[before_phrase(note, first)].key in ("de", "du") and article in ("du", "la", "l'")


def skip_name(note: Note, at: int, titled: bool) -> int:
    """The last token of the initials after a title or a noun, or of the name after a title: "Mme Roux"."""
    words, tokens, last = note.words, note.tokens, at
    for place in range(at + 1, min(at + 8, len(tokens))):
        token, previous = tokens[place], tokens[place - 1]
        if token.islower() and not titled:
            break
        if token == ".":
            belongs = len(previous) <= 2 and previous.isupper()
        elif len(token) == 1:
            belongs = token.isupper() and (
                not note.in_capitals or words[place + 1].key == "." or (titled and place == at + 1)
            )
        elif words[place].kind in ("noun", "epicene"):
            goes_on = titled and (place == at + 1 or previous != ".")
            belongs = goes_on and (token[0].isupper() or has_age(note, place))
        else:
            belongs = titled and place == at + 1 and (token.istitle() or words[place].has("shared"))
        if not belongs:
            break
        last = place
    return last


def _is_role(note: Note, context: Context, at: int) -> bool:
    """Whether the noun gives the patient's role: "mère de trois enfants", "fille unique", "femme au foyer"."""
    words = note.words
    if words[at - 1].kind in ("determiner", "preposition") or context.subject == OTHER:
        return False
    after = [word.key for word in words[at + 1 : at + 5]]
    if words[at].key in ("femme", "homme"):
        return after[:2] in (["au", "foyer"], ["de", "menage"]) and words[at].gender == note.gender
    if words[at].key in ("fille", "fils"):
        return after[0] in ("unique", "aine", "ainee") and words[at].gender == note.gender
    return (
        words[at].has("role")
        and after[0] in ("de", "d'")
        and not _CHILDREN.isdisjoint(after)
        and after[1] not in ("l'", "la")
        and words[at].gender == note.gender
    )


def _read_role(note: Note, context: Context, at: int) -> int:
    word = note.words[at]
    masculine, feminine = ("fils", "fille") if word.key == "fille" else (word.masculine, word.feminine)
    neutral = {"père": "parent", "fils": "enfant"}.get(
        masculine, "parent" if word.has("role") else "personne"
    )
    note.change(at, at, masculine if note.gender == FEMININE else feminine, neutral)
    context.main = context.main or PATIENT
    context.set_head(PATIENT)
    return at + 3 if note.words[at + 3].key.startswith(("enfant", "fille", "garcon")) else at


def read_person(note: Note, context: Context, at: int) -> int:
    word = note.words[at]
    if word.lemma == "inconnu" and note.words[at - 1].kind == "patient":
        note.agree(at, context.alias)
        return at
    if word.has("also_adjective") and note.words[at - 1].kind in ("noun", "adjective", "epicene"):
        return at
    if word.has("role") and _is_role(note, context, at):
        return _read_role(note, context, at)
    article = note.words[at - 1]
    gender = word.gender or (article.gender if article.kind == "determiner" else 0)
    if not gender and not word.has("kin") and not word.key.endswith("s"):
        gender = MASCULINE
    last = record_other(note, context, at, gender)
    return skip_name(note, last, titled=True) if word.key in ("dr", "pr", "docteur") else last


def _may_be_patient(note: Note, context: Context, at: int) -> bool:
    """Whether this could be someone's word for the patient: "mon fils a…", "la maman amène sa fille"."""
    word, article = note.words[at], note.words[noun_phrase_start(note, at) - 1]
    if context.link == "be" and context.subject == PATIENT and word.has("man", "woman"):
        return True  # "je suis papa"
    if article.key in ("mon", "ma", "notre", "votre"):
        return bool(word.gender) and not context.quoting and not word.has("bystander", "occupation")
    if not article.has("possessive"):  # a person with an age, who may be the first patient or a second
        is_first = not (context.named or context.described or context.main == PATIENT)
        return has_age(note, at) and (is_first or note.words[before_phrase(note, at)].key == "et")
    if note.words[at - 2].key in (*BEFORE_STRANGER, "et"):
        return False
    if word.has("partner"):
        return "partner" in context.kin and not word.gender & context.others
    return any(
        word.has(kin) and speaker in context.kin for kin, speaker in permutations(("parent", "offspring"))
    )


def record_other(note: Note, context: Context, at: int, gender: int) -> int:
    """Record someone who is not the patient. Raises NoCounterpart if it might be the patient after all."""
    first = noun_phrase_start(note, at)
    if _may_be_patient(note, context, at):
        raise NoCounterpart(UNCLEAR)
    context.kin |= note.words[at].tags
    if note.words[at].gender and note.words[at].kind != "title" and note.words[at].key != "m":
        note.leave(at)
    if note.words[at].has("partner") and (note.words[at].key != "femme" or note.words[at - 1].key == "sa"):
        note.change(at, at, None, "conjoint")
        if note.words[at - 1].key == "sa":
            note.change(at - 1, at - 1, None, "son")
    # In "par SOS médecin" the word is part of a name.
    in_name = note.words[first - 1].kind == "noun" and note.words[first - 2].kind == "preposition"
    if _is_subject(note, first) and not context.has_verb and not in_name:
        context.set_subject(OTHER)
        context.other_subject = gender
    context.others |= gender
    context.set_head(OTHER)
    return at
