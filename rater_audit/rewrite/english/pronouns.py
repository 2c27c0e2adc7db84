"""Resolves a pronoun: is it the patient, or another person of the same sex?"""

from rater_audit.rewrite.edits import CONTRADICTS, UNCLEAR, NoCounterpart, if_clear
from rater_audit.rewrite.english.lexicon import (
    ACTS_ON_PATIENT,
    FUNCTION_WORDS,
    GRAMMAR,
    NEW_CLAUSE,
    OTHERS,
    PARTNERS,
    PEOPLE,
    PRONOUNS,
    PUNCTUATION,
    RECIPROCAL,
    SUBJECTS,
)
from rater_audit.rewrite.english.mentions import Mention, People
from rater_audit.rewrite.english.subjects import has_patient_as_object, subject_is_other
from rater_audit.rewrite.english.tokens import is_age


def refers_to_patient(people: People, at: int, possessive: bool) -> bool:
    """Whether the pronoun at `at` is the patient. Records the mention; raises NoCounterpart if unclear."""
    female = PRONOUNS[people.words[at]]
    if _is_quoted_by_patient(people, at):
        return False
    other = people.last_other(at, female) if people.sexes else None
    if other is None and people.words[at] in SUBJECTS and _acts_on_patient(people, at):
        return False
    if female != people.female:
        if other is None and female not in people.sexes:  # nobody but the patient to stand for
            raise NoCounterpart(UNCLEAR if None in people.sexes else CONTRADICTS)
    elif other is None or not _refers_to_other(people, at, other, possessive):
        if not possessive:
            people.add_patient(at)
        return True
    if other and other.noun:
        people.add_other(at, other.noun, female)
    return False


def _is_quoted_by_patient(people: People, at: int) -> bool:
    """Whether the pronoun is inside the patient's own words, as in: states "he hit me"."""
    if {"i", "me", "my"}.isdisjoint(people.words[max(at - 6, 0) : at + 6]):
        return False
    quotes = people.tokens.quotes
    speaker = next((m for m in people.recent() if quotes[m.at] != quotes[at]), None)
    return quotes[at] % 2 == 1 and not (speaker and speaker.noun)


def _acts_on_patient(people: People, at: int) -> bool:
    """Whether this subject is someone else, even if unnamed: "he brought him in"."""
    verb = people.tokens.verb_after(at)
    is_verb = people.words[verb] not in FUNCTION_WORDS and people.words[verb] not in PUNCTUATION
    return is_verb and has_patient_as_object(people.tokens, verb, people.female)


def _refers_to_other(people: People, at: int, other: Mention, possessive: bool) -> bool:
    word = people.words[at]
    if word in SUBJECTS:
        return subject_is_other(people, at, other)
    subject = people.subject_before(at)
    if word.endswith("self"):
        return subject == other and people.words[at - 1] != "by"
    if possessive:
        return _possessive_is_others(people, at, other, subject == other)
    is_handled = people.words[at - 1] in GRAMMAR["handling"] and people.in_one_sentence(at, other)
    if is_handled and not (subject and subject.noun):  # "called her son and updated him"
        return {"by", "per", "bib", "who"}.isdisjoint(people.words[max(other.at - 2, 0) : other.at + 3])
    # "She rang her mother and told her": had the patient been meant, it would read "herself".
    if subject is None or subject.noun or people.words[at - 1] in GRAMMAR["prepositions"]:
        return False
    goes_on = people.words[at - 2] == "and" and "who" not in people.words[subject.at : at]
    is_own_verb = goes_on or people.tokens.verb_after(subject.at) == at - 1
    return is_own_verb and if_clear(other.female is not None, True)


def _possessive_is_others(people: People, at: int, other: Mention, is_subject: bool) -> bool:
    """Whether "her" or "his" is the other person's. Raises NoCounterpart if it is as likely theirs as the patient's."""
    words, owned, verb = people.words, people.words[at + 1], people.verb_of(other)
    if owned == "way" and words[at - 1] == "on" and at - other.at <= 3:
        return words[other.at - 1] not in GRAMMAR["prepositions"]
    if other.noun in PEOPLE["clinicians"]:
        return owned in GRAMMAR["practice"] and people.in_one_sentence(at, other)
    just_named = people.mentions[-1] == other and people.in_one_sentence(at, other)
    decade = owned in GRAMMAR["decades"] or (owned.isdigit() and words[at + 2] in ("s", "'s"))
    if just_named and decade and words[at - 1] == "in":
        return True
    if owned in PARTNERS and words[at - 1] == "and" and other.at == at - 2:
        return words[at - 3] not in GRAMMAR["possessives"]  # "lives with mother and her boyfriend"
    if other.female is None:
        return is_subject and owned in GRAMMAR["carers_own"] and verb in ACTS_ON_PATIENT
    if not GRAMMAR["swallowing"].isdisjoint(words[max(at - 4, 0) : at]) and people.in_one_sentence(at, other):
        raise NoCounterpart(UNCLEAR)  # "mother says the child ate her pills"
    if not is_subject:
        return False
    thing = words[at + 1 + is_age(owned)]
    if thing in RECIPROCAL.get(other.noun or "", ()) or thing in PEOPLE["young"] or owned == "own":
        return True
    if verb in ACTS_ON_PATIENT:
        return owned in GRAMMAR["carers_own"]
    if (
        owned in OTHERS
        or not NEW_CLAUSE.isdisjoint(words[other.at + 2 : at])
        or any(word in ("her", "him") for word in words[other.at + 1 : at])
    ):
        return False
    return if_clear(verb in GRAMMAR["own_life"] or verb in GRAMMAR["gone"], words[at - 1] != "passed")
