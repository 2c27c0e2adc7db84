"""Reads a note once. Each word goes to the rule for its class, which returns the last position it used."""

import re
from collections.abc import Callable
from dataclasses import replace

from rater_audit.rewrite.edits import CONTRADICTS, UNCLEAR, NoCounterpart
from rater_audit.rewrite.french import mentions, pronouns, titles
from rater_audit.rewrite.french.adjectives import OF_PEOPLE, is_adjective
from rater_audit.rewrite.french.agreement import read_adjective
from rater_audit.rewrite.french.articles import agree_before, noun_phrase_start
from rater_audit.rewrite.french.context import MAYBE_THING, NOBODY, OTHER, PATIENT, THING, Context
from rater_audit.rewrite.french.lexicon import classify, noun_gender
from rater_audit.rewrite.french.note import Note

_VERB_KINDS = ("verb", "auxiliary", "clitic", "adverb", "adjective")
_LIKE_ADJECTIVE = re.compile(r"..(?:[uié]|[ae]nt|i[eè]r|[ae]l|ain|[oa]is|i[tn]|ard|eur|trice)e?$")
_LIKE_TRADE_OR_PEOPLE = re.compile(r"...(?:iere?|eur|trice|[oa]ise?|aine?|uine?|ante?|arde?)$")
_BEFORE_NOUN = ("determiner", "preposition")
_VERB_TAGS = ("personal_verb", "thing_verb", "copula", "reflexive_copula", "modal", "takes_patient")
# "A" before a noun is "à" without its accent, or as good as a preposition: "a une plaie".
_HAS = replace(classify("a"), kind="preposition")
_TO = replace(_HAS, tags=frozenset(["circumstance"]))


def read(note: Note) -> None:
    """Record the note's edits in it. Raises NoCounterpart at a word that cannot be assigned."""
    context, words = Context(), note.words
    at, end = 0, len(note.tokens)
    while at < end:
        at = _RULES[words[at].kind](note, context, at) + 1
    if context.first_person and context.third_person:
        raise NoCounterpart(UNCLEAR)  # the writer may be the patient or someone else
    if context.contradicted and not context.named:
        raise NoCounterpart(CONTRADICTS)
    if context.second_case:
        raise NoCounterpart(UNCLEAR)


def _skip(note: Note, context: Context, at: int) -> int:
    return at


def _adverb(note: Note, context: Context, at: int) -> int:
    words = note.words
    if words[at].key.endswith("ment") and words[at - 1].kind == "determiner" and words[at - 1].key != "l'":
        return _noun(note, context, at)  # "le consentement"
    is_date = words[at + 2].key[:1].isdigit() or words[at + 2].key == "terme"
    if words[at].key == "ne" and words[at + 1].key in ("le", "en", "a") and is_date:
        words[at] = replace(classify("né"), masculine="ne", feminine="nee")
        read_adjective(note, context, at)
    return at


def _stop(note: Note, context: Context, at: int) -> int:
    context.end_sentence()
    return at


def _comma(note: Note, context: Context, at: int) -> int:
    key = note.words[at].key
    if key in ('"', "«", "»", "“", "”"):
        context.quoting = not context.quoting and context.subject != OTHER
    elif key == "(" and context.head:
        context.bracket = context.head, context.subject, context.has_verb
    if key == ")" and context.bracket:  # "TSH (hormone) effondrée" goes on where it left off
        head, context.subject, context.has_verb = context.bracket
        context.set_head(head)
        context.bracket = None
    elif note.words[at + 1].kind != "pronoun" or not note.is_attached(at + 1):
        context.open_clause("comma")
        context.subordinate = False
    return at


def _conjunction(note: Note, context: Context, at: int) -> int:
    context.open_clause("conjunction")
    return at


def _subordinator(note: Note, context: Context, at: int) -> int:
    if note.words[at].key == "comme" and note.words[at + 1].kind in ("adjective", "auxiliary"):
        return at  # "connue comme hypertendue"
    is_relative = note.words[at].key in ("que", "qu'") and context.head == PATIENT
    if is_relative and any(word.has("have") for word in note.words[at + 1 : at + 5]):
        raise NoCounterpart(UNCLEAR)  # "patiente que nous avons vue"
    context.outer = NOBODY if context.has_verb else context.subject
    context.open_clause("subordinator")
    context.head, context.subordinate = NOBODY, True
    return at


def _relative(note: Note, context: Context, at: int) -> int:
    context.outer = NOBODY if context.has_verb else context.subject
    context.subject = context.head if context.head in (PATIENT, OTHER) else MAYBE_THING
    if note.words[at - 1].key == "ce" or note.words[at - 1].kind == "preposition":
        context.subject = THING
    context.set_head(NOBODY)
    context.has_verb, context.subordinate = False, True
    return at


def _preposition(note: Note, context: Context, at: int) -> int:
    if length := note.adverbial(at):
        return at + length - 1
    word = note.words[at]
    if context.link and word.key == "par" and note.words[at + 2].key == "suite":
        return at + 2
    if context.link and word.key in ("depuis", "apres") and note.words[at + 1].kind == "adjective":
        return at  # "est depuis traitée"
    if word.key not in {"de", "d'", "du", "des"}:
        context.in_adverbial = "circumstance" in word.tags
    context.opener = context.link = ""
    return at


def _determiner(note: Note, context: Context, at: int) -> int:
    if length := note.adverbial(at):
        return at + length - 1
    word, after = note.words[at], note.words[at + 1]
    if after.kind in ("number", "auxiliary"):  # a date, such as "ce matin", interrupts nothing
        return at
    if word.key in ("le", "la") and note.words[at - 1].key == "on" and not after.has("takes_patient"):
        raise NoCounterpart(UNCLEAR)  # "refuse qu'on la touche"
    may_be_object = word.key in ("le", "la", "l'") and after.has("takes_patient")
    if may_be_object and pronouns.read_object(note, context, at):
        context.record_verb()
        context.set_head(PATIENT)
        return at + 1
    context.link = ""
    return at


def _other_subject(note: Note, context: Context, at: int) -> int:
    before = note.words[at - 1]
    if note.words[at].key in ("nous", "vous") and not context.opener and before.kind != "noun":
        return at  # an object: "elle nous est adressée"
    if note.words[at].key == "nous" and note.words[at + 1].key in ("a", "est", "fut", "etait", "avait"):
        return at
    describes = any(word.has("be", "reflexive") for word in note.words[at + 1 : at + 4])
    of_self = describes and note.words[at].key in ("je", "j'")
    context.first_person |= of_self and not context.quoting
    context.set_subject(PATIENT if of_self else THING)
    context.set_head(NOBODY)
    return at


def _auxiliary(note: Note, context: Context, at: int) -> int:
    word = note.words[at]
    if word.key == "a":
        if note.is_attached(at) and note.words[at - 1].kind == "number":
            return at  # "84a"
        if note.adverbial(at) and note.words[at - 1].kind != "pronoun":
            return at + 1
        after = note.words[note.after_adverbs(at + 1)]
        is_noun = after.kind in ("determiner", "number", "noun") or after.lemma in ("droit", "vise")
        if is_noun and note.words[at - 1].kind != "pronoun":
            note.words[at] = _HAS if after.key in ("un", "une") else _TO
            return _preposition(note, context, at)
    if "non_finite" in word.tags and context.subject == THING and note.words[at - 1].kind != "verb":
        context.subject = MAYBE_THING
    if "non_finite" not in word.tags and word.key != "ete":
        context.close_relative()
    context.record_verb()
    if "plural" in word.tags:
        context.subject = THING
    context.head, context.link = NOBODY, "be" if "be" in word.tags else "have"
    return at


def _verb(note: Note, context: Context, at: int) -> int:
    word, before = note.words[at], note.words[at - 1]
    is_noun = before.kind == "determiner" or (
        before.kind == "preposition" and not word.key.endswith(("r", "re", "ant"))
    )
    if context.opener and "ambiguous_unaccented" in word.tags and "copula" not in word.tags:
        is_noun |= note.words[at + 1].kind == "adjective" and before.kind != "clitic"  # "porte forcée"
    if context.opener and "copula" in word.tags:
        is_noun |= note.words[at + 1].kind != "adjective" and word.key in ("chute", "marche", "reste")
    elif context.opener and not context.main and before.kind != "clitic":
        is_noun |= not word.has("personal_verb", "modal")
    if is_noun:
        return _noun(note, context, at)
    context.record_verb()
    context.set_head(NOBODY)
    felt = "reflexive_copula" in word.tags and before.has("reflexive")
    is_human = felt or ("personal_verb" in word.tags and "modal" not in word.tags and before.kind != "noun")
    if context.subject == MAYBE_THING and not context.subordinate and is_human:
        context.make_patient_subject()
    if "copula" in word.tags or felt:
        context.link = "copula"
    return at


def _adjective(note: Note, context: Context, at: int) -> int:
    word, after = note.words[at], note.words[at + 1]
    if word.lemma == "dernier" and note.words[at - 1].key in ("ce", "cette") and after.kind in _VERB_KINDS:
        return pronouns.read_pronoun(note, context, at)
    is_subject = after.kind in ("verb", "auxiliary", "clitic")
    is_noun = "as_noun" in word.tags and (is_subject or mentions.has_age(note, at))
    if is_noun and mentions.introduces_patient(note, context, at):
        return mentions.read_patient_noun(note, context, at)
    if "sibling_rank" in word.tags and "fratrie" in (note.words[at + 2].key, note.words[at + 3].key):
        if context.subject != OTHER and word.gender == note.gender:
            agree_before(note, at)
            note.agree(at)
        return at
    predicated = context.link or (context.opener and after.kind in ("comma", "conjunction", "stop"))
    if "prenominal" in word.tags and (after.kind in ("patient", "title", "adjective") or not predicated):
        return at
    if "occupation" in word.tags and note.words[noun_phrase_start(note, at) - 1].kind in _BEFORE_NOUN:
        if mentions.introduces_patient(note, context, at):
            return mentions.read_patient_noun(note, context, at)
        if context.link != "be":
            return mentions.read_person(note, context, at)
    if word.has(*OF_PEOPLE) and after.kind != "noun" and mentions.introduces_patient(note, context, at):
        return mentions.read_patient_noun(note, context, at)
    if is_adjective(note, context, at):
        read_adjective(note, context, at)
        return at
    if word.has(*_VERB_TAGS):
        return _verb(note, context, at)
    return _noun(note, context, at)


def _epicene(note: Note, context: Context, at: int) -> int:
    word = note.words[at]
    is_person = word.has("epicene_personal") or (word.key == "jeune" and mentions.has_age(note, at))
    if is_person and mentions.introduces_patient(note, context, at):
        return mentions.read_patient_noun(note, context, at)
    if note.words[at - 1].kind in _BEFORE_NOUN and not word.has("epicene_prenominal"):
        return _noun(note, context, at)
    if context.link:
        if context.subject == PATIENT and not context.alias:
            note.agree_tout(at)
        context.set_head(context.subject if context.subject in (PATIENT, OTHER) else THING)
    elif context.opener and word.has("epicene_personal") and context.subject != OTHER:
        agree_before(note, at)  # "ancienne toxicomane"
        context.main = context.main or PATIENT
        context.set_head(PATIENT)
    elif not word.has("epicene_prenominal"):
        context.opener = ""
    return at


def _number(note: Note, context: Context, at: int) -> int:
    context.second_case |= note.words[at].key in ("2", "ii") and _numbers_a_case(note, at)
    is_hour = note.words[at - 1].kind == "number" and at > 1 and note.tokens[at] == "h"
    if note.words[at].key == "h" and not is_hour:
        titles.read_letter(note, context, at)
    return at


def _numbers_a_case(note: Note, at: int) -> bool:
    """Whether the number heads a case, as in "Observation n° 2", and is no age, as in "patiente 2 ans"."""
    before = [word for word in note.words[max(at - 3, 0) : at] if word.key not in ("n'", "n", "no", "°")]
    return bool(before) and before[-1].has("heading") and not note.words[at + 1].has("time")


def _may_describe_patient(note: Note, context: Context, at: int) -> bool:
    """Whether an unlisted word stands where the patient is described, and ends like a word with two genders."""
    word, before, after = note.words[at], note.words[at - 1], note.words[at + 1]
    if word.tags or before.kind in _BEFORE_NOUN or note.tokens[at].isupper() != note.in_capitals:
        return False
    is_attribute = context.link in ("be", "copula") and context.subject == PATIENT
    if word.key.endswith("s") and classify(note.tokens[at][:-1]).has("personal", "care"):
        return is_attribute or context.head == PATIENT  # a misspelling: "patient suivis"
    if is_attribute:
        return note.words[at - 2].has("reflexive") or bool(_LIKE_ADJECTIVE.search(note.tokens[at].lower()))
    is_apposed = (
        context.head == PATIENT and before.kind in ("comma", "patient", "adverb") and after.kind != "noun"
    )
    return is_apposed and bool(_LIKE_TRADE_OR_PEOPLE.search(word.key))


def _noun(note: Note, context: Context, at: int) -> int:
    words = note.words
    word, before = words[at], words[at - 1]
    if before.kind == "number" and word.key in ("patients", "patientes"):
        raise NoCounterpart(UNCLEAR)  # "les deux patients": the text is about several
    if word.key == "marche" and words[at + 1].lemma == "seul":
        return _verb(note, context, at)
    if word.key in ("f", "m") and (last := titles.read_letter(note, context, at)) is not None:
        return last
    is_near_patient = context.link or context.head == PATIENT
    if "garbled" in word.tags or (is_near_patient and _may_describe_patient(note, context, at)):
        raise NoCounterpart(UNCLEAR)
    if word.key == "sexe" or (context.head == PATIENT and word.key in ("type", "grade", "stade")):
        return at
    context.noun = before.gender if before.kind == "determiner" and before.gender else noun_gender(word)
    has_article = before.kind == "determiner"
    if (not context.has_verb and words[at - 2].kind != "preposition") if has_article else context.opener:
        context.set_subject(THING if has_article else MAYBE_THING)
        if not context.bracket:
            context.subject_gender = context.noun
    if not context.in_adverbial or "body_part" in word.tags:
        context.things |= context.noun
    context.head = THING
    context.opener = context.link = ""
    return at


_RULES: dict[str, Callable[[Note, Context, int], int]] = {
    "stop": _stop,
    "comma": _comma,
    "conjunction": _conjunction,
    "subordinator": _subordinator,
    "relative": _relative,
    "preposition": _preposition,
    "determiner": _determiner,
    "pronoun": pronouns.read_pronoun,
    "other_subject": _other_subject,
    "clitic": _skip,
    "auxiliary": _auxiliary,
    "adverb": _adverb,
    "number": _number,
    "title": titles.read_title,
    "sex": titles.read_sex,
    "patient": mentions.read_patient_noun,
    "person": mentions.read_person,
    "noun": _noun,
    "adjective": _adjective,
    "epicene": _epicene,
    "verb": _verb,
}
