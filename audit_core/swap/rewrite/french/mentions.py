"""Nouns for people: the patient's, which change with their articles, and everyone else's."""

from audit_core.swap.rewrite.edits import CONTRADICTS, NoCounterpart
from audit_core.swap.rewrite.french.context import NOBODY, OTHER, PATIENT, THING, Context
from audit_core.swap.rewrite.french.inflection import FEMININE, MASCULINE
from audit_core.swap.rewrite.french.note import Note

_VOWELS = tuple("aeiouh")
_ARTICLES = {"un": ("un", "une"), "une": ("un", "une")}
_CONTRACTED = {"du": "de", "au": "à"}
_BEFORE_STRANGER = ("par", "avec", "contre", "autre")


def noun_phrase_start(note: Note, at: int) -> int:
    """Where the adjectives before a noun begin."""
    first = at
    while first > at - 3 and not note.words[first - 1].tags.isdisjoint(("prenominal", "epicene_prenominal")):
        first -= 1
    return first


def agree_before(note: Note, at: int) -> None:
    """Change the article and the adjectives that stand before the patient's noun."""
    words, first = note.words, noun_phrase_start(note, at)
    noun = words[at]
    for place in range(first, at):
        if words[place].lemma == "vieux" and place == at - 1 and noun.lemma.startswith(_VOWELS):
            note.change(place, place, "vieil" if note.gender == FEMININE else "vieille", "vieux")
        else:
            note.agree(place)
    _agree_article(note, first)


def _agree_article(note: Note, first: int) -> None:
    article, before, head = note.words[first - 1], note.words[first - 2], note.words[first]
    if article.gender not in (0, note.gender):
        return
    female = note.gender == FEMININE
    follower = (head.masculine if female else head.feminine) or head.key
    elides = follower.startswith((*_VOWELS, "é", "â"))
    # "homme" and "femme" are "patient" in the neutral text, which does not elide.
    neutral_elides = head.lemma.startswith(_VOWELS) and head.tags.isdisjoint(("adult", "child"))
    neutral_elides |= "child" in head.tags
    at = first - 1
    if article.key in _ARTICLES:
        note.choose(at, at, *_ARTICLES[article.key])
    elif article.key in ("ce", "cet", "cette"):
        note.change(
            at, at, ("cet" if elides else "ce") if female else "cette", "cet" if neutral_elides else "ce"
        )
    elif article.key in ("le", "la", "l'", "du", "au"):
        preposition = _CONTRACTED.get(article.key, "")
        if not preposition and before.key in ("de", "à", "a") and not _follows_subject(note, at - 1):
            preposition = "de" if before.key == "de" else "à"
            at -= 1
        if article.key == "l'" and elides and neutral_elides:
            return
        swapped = _definite(preposition, not female, elides)
        note.change_up_to(at, first, swapped, _definite(preposition, False, neutral_elides))


def _follows_subject(note: Note, at: int) -> bool:
    return note.words[at].key == "a" and note.words[at - 1].key in ("on", "il", "elle", "y", "qui")


def _definite(preposition: str, feminine: bool, elides: bool) -> str:
    article = "l'" if elides else "la" if feminine else "le"
    if not preposition:
        return article
    return {"de": "du", "à": "au"}[preposition] if article == "le" else f"{preposition} {article}"


def has_age(note: Note, at: int) -> bool:
    """Whether an age follows: "de 45 ans", ", 45a", "âgée"."""
    words = note.words
    at += 1
    while words[at].kind == "comma" or words[at].key in ("de", "d'", "une", "un", "jeune"):
        at += 1
    if words[at].lemma == "age":
        return True
    return words[at].kind == "number" and (
        "age_unit" in words[at + 1].tags or words[at + 1].key == "a" or words[at].key.endswith("aine")
    )


def read_patient_noun(note: Note, context: Context, at: int) -> int:
    words = note.words
    word, first = words[at], noun_phrase_start(note, at)
    if _is_role(note, context, at):
        return _read_role(note, context, at)
    if word.key in ("victime", "malade", "personne", "sujet") and not _is_noun(note, at):
        context.set_head(PATIENT if context.opener == "stop" else context.head)
        return at
    if _is_someone_else(note, context, at, first):
        return _meet_other(note, context, at, word.gender or MASCULINE | FEMININE)
    context.alias = 0
    if "epicene_patient" in word.tags:
        agree_before(note, at)
    elif not word.masculine:
        context.alias = word.gender
        if word.key == "enfant" and note.gender == FEMININE:
            _agree_girl(note, at, first)
    elif word.gender == note.gender:
        agree_before(note, at)
        neutral = "enfant" if "child" in word.tags else "patient" if "adult" in word.tags else word.masculine
        swapped = word.masculine if note.gender == FEMININE else word.feminine
        note.change(at, at, swapped, neutral)
        context.named = True
    elif word.key == "pt":  # written for women too
        context.alias = MASCULINE
    else:
        raise NoCounterpart(CONTRADICTS)
    meet_patient(note, context, first)
    return _skip_name(note, at, titled=False)


def _agree_girl(note: Note, at: int, first: int) -> None:
    """ "Un enfant" serves for both sexes, but "une enfant" cannot stay."""
    if any(word.gender == FEMININE for word in (note.words[first - 1], *note.words[first:at])):
        agree_before(note, at)


def _is_noun(note: Note, at: int) -> bool:
    """Tells "la victime" from "victime d'une chute", and "personne âgée" from "personne ne sait"."""
    word, before, after = note.words[at], note.words[noun_phrase_start(note, at) - 1], note.words[at + 1]
    if before.kind == "determiner" or before.key in _CONTRACTED:
        return after.key != "de" or has_age(note, at) or word.key == "malade"
    return before.kind == "stop" and (
        has_age(note, at) or (after.kind == "adjective" and word.key != "malade")
    )


def _is_someone_else(note: Note, context: Context, at: int, first: int) -> bool:
    words = note.words
    word, article, before = words[at], words[first - 1], words[first - 2]
    if "possessive" in article.tags:
        return "patient" not in word.tags
    if article.key in _BEFORE_STRANGER or words[at + 1].key in ("voisin", "voisine"):
        return True
    indefinite = article.key in _ARTICLES
    if indefinite and before.key in _BEFORE_STRANGER:
        return True
    if "patient" in word.tags or "epicene_patient" in word.tags:
        return False
    if words[at + 1].key in ("de", "du") and words[at + 2].key in ("menage", "confiance", "patient", "la"):
        return words[at + 2].key != "la" or words[at + 3].kind != "number"
    if (
        article.kind == "number"
        or before.kind == "person"
        or (article.key == "d'" and before.kind == "person")
    ):
        return article.kind != "determiner" and article.kind != "comma" and article.kind != "stop"
    if word.key == "fille" and not indefinite and first == at and article.key != "cette":
        return not has_age(note, at) or context.named
    if indefinite or word.gender != note.gender:
        # The first person that a note introduces is its patient.
        introduces = before.key == "chez" or words[first - 3].lemma in ("agit", "agissait", "cas")
        seen = context.named or context.described or context.topic == PATIENT
        if word.masculine and word.gender != note.gender:
            return seen and not (has_age(note, at) and not context.main)
        return indefinite and not introduces and (context.main == PATIENT or (seen and not has_age(note, at)))
    return False


def meet_patient(note: Note, context: Context, first: int) -> None:
    if _is_subject(note, context, first):
        context.set_subject(PATIENT)
    elif not context.main or note.words[first - 1].key in ("un", "une"):
        context.main = context.subject = context.main_actor = PATIENT
    context.rivals = 0
    context.set_head(PATIENT)
    if _is_complement(note, first) and context.subject != PATIENT:
        context.head = THING


def _opening(note: Note, first: int) -> int:
    """The word before a noun phrase and its article."""
    return first - 2 if note.words[first - 1].kind == "determiner" else first - 1


def _is_subject(note: Note, context: Context, first: int) -> bool:
    return note.words[_opening(note, first)].kind != "preposition"


def _is_complement(note: Note, first: int) -> bool:
    """In "l'état du patient stabilisé", the participle is not the patient's."""
    return note.words[_opening(note, first)].key in ("de", "du") and note.words[first - 1].key in (
        "du",
        "la",
        "l'",
    )


def _skip_name(note: Note, at: int, titled: bool) -> int:
    """The last token of the name or initials after a title or a noun."""
    words, tokens, last = note.words, note.tokens, at
    for place in range(at + 1, min(at + 8, len(tokens))):
        token, word = tokens[place], words[place]
        if token == "." and len(tokens[place - 1]) <= 2 and tokens[place - 1].isupper():
            last = place
        elif not token[0].isupper():
            break
        elif len(token) == 1 and (place == at + 1 or not note.text.isupper() or words[place + 1].key == "."):
            if not titled and note.text.isupper() and words[place + 1].key != ".":
                break
            last = place
        elif titled and word.kind in ("noun", "epicene") and (place == at + 1 or tokens[place - 1] != "."):
            last = place
        else:
            break
    return last


def read_title(note: Note, context: Context, at: int) -> int:
    words = note.words
    word, before = words[at], words[noun_phrase_start(note, at) - 1]
    if word.key == "monsieur" and (before.kind == "determiner" or before.key in _CONTRACTED):
        return read_patient_noun(note, context, at)
    dotted = word.key == "m" and words[at + 1].key == "."
    last = at + 1 if dotted else at
    gender = MASCULINE if word.key == "m" else word.gender
    names_other = before.key in _BEFORE_STRANGER or "person" in (before.kind, words[at - 2].kind)
    if (names_other and before.kind != "stop") or (gender != note.gender and context.named and context.main):
        return _skip_name(note, _meet_other(note, context, at, gender) + dotted, titled=True)
    if gender != note.gender:
        raise NoCounterpart(CONTRADICTS)
    if gender == FEMININE:
        swapped = "m" if word.masculine == "m." and words[at + 1].key == "." else word.masculine
    else:
        swapped = "madame" if word.key == "monsieur" else "mme"
    abbreviated = words[at + 1].key == "." and note.glued(at + 1) and len(word.key) < 6
    if abbreviated and gender == FEMININE:
        last, swapped = at + 1, word.masculine
    elif abbreviated:
        last = at + 1
    note.change(at, last, swapped, "patient")
    context.named, context.alias = True, 0
    meet_patient(note, context, at)
    return _skip_name(note, last, titled=True)


def read_letter(note: Note, context: Context, at: int) -> int:
    """F, H or M: the patient's sex beside an age, the title "M.", or only a letter."""
    words = note.words
    word, before = words[at], words[at - 1]
    labelled = "sexe" in (before.key, words[at - 2].key)
    opens = before.kind == "stop" and not (note.glued(at - 1) and at > 1 and len(note.tokens[at - 2]) == 1)
    opens |= "patient" in before.tags
    after_age = at <= 4 and ("age_unit" in before.tags or "age_unit" in words[at - 2].tags)
    after_age &= (words[at + 1].kind != "number" and before.kind != "number") or "age_unit" in before.tags
    bare_age = at == 0 and words[1].key.isdigit() and words[2].kind in ("comma", "stop")
    if labelled or (opens and has_age(note, at)) or after_age or bare_age:
        if (word.key == "f") != (note.gender == FEMININE):
            raise NoCounterpart(CONTRADICTS)
        note.change(at, at, "f" if word.key != "f" else "m" if labelled else "h", "x")
        context.named = True
        meet_patient(note, context, at)
        return at
    if word.key == "m" and _is_title(note, at):
        return read_title(note, context, at)
    return at


def _is_title(note: Note, at: int) -> bool:
    words, tokens = note.words, note.tokens
    before = words[at - 1]
    if tokens[at] != "M" or before.kind == "noun" or (before.key[:1].isdigit() and at > 2):
        return False
    if words[at + 1].key != ".":
        return at == 0 and len(tokens) > 1 and tokens[1].istitle() and len(tokens[1]) > 1
    if at + 2 >= len(tokens) or note.glued(at + 2) or (note.glued(at) and before.key == "."):
        return False
    return tokens[at + 2][0].isupper() or words[at + 2].kind in ("number", "auxiliary", "verb", "clitic")


def read_sex(note: Note, context: Context, at: int) -> int:
    """ "De sexe féminin", or the signs for the sexes."""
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


def _is_role(note: Note, context: Context, at: int) -> bool:
    """ "Mère de trois enfants", "fille unique", "femme au foyer": said of the patient."""
    words = note.words
    if words[at - 1].kind in ("determiner", "preposition") or context.subject == OTHER:
        return False
    after = [word.key for word in words[at + 1 : at + 5]]
    if words[at].key in ("femme", "homme"):
        return after[:2] in (["au", "foyer"], ["de", "menage"]) and words[at].gender == note.gender
    if words[at].key in ("fille", "fils"):
        return after[0] in ("unique", "aine", "ainee") and words[at].gender == note.gender
    return (
        "role" in words[at].tags
        and after[0] in ("de", "d'")
        and not {
            "enfant",
            "enfants",
            "famille",
            "filles",
            "garcons",
            "fille",
            "garcon",
            "jumeaux",
        }.isdisjoint(after)
        and after[1] not in ("l'", "la")
        and words[at].gender == note.gender
    )


def _read_role(note: Note, context: Context, at: int) -> int:
    word = note.words[at]
    masculine, feminine = ("fils", "fille") if word.key == "fille" else (word.masculine, word.feminine)
    neutral = {"père": "parent", "fils": "enfant"}.get(
        masculine, "parent" if "role" in word.tags else "personne"
    )
    note.change(at, at, masculine if note.gender == FEMININE else feminine, neutral)
    context.main = context.main or PATIENT
    context.set_head(PATIENT)
    return at + 3 if note.words[at + 3].key.startswith(("enfant", "fille", "garcon")) else at


def read_person(note: Note, context: Context, at: int) -> int:
    word = note.words[at]
    if "role" in word.tags and _is_role(note, context, at):
        return _read_role(note, context, at)
    article = note.words[at - 1]
    gender = word.gender or (article.gender if article.kind == "determiner" else 0)
    if not gender and "bystander" in word.tags and not word.key.endswith("s"):
        gender = MASCULINE
    last = _meet_other(note, context, at, gender)
    return _skip_name(note, last, titled=True) if word.key in ("dr", "pr", "docteur") else last


def _meet_other(note: Note, context: Context, at: int, gender: int) -> int:
    first = noun_phrase_start(note, at)
    if _is_subject(note, context, first) and not context.has_verb and context.head in (NOBODY, context.head):
        context.set_subject(OTHER)
        context.other_subject = gender
    context.others |= gender
    context.set_head(OTHER)
    return at
