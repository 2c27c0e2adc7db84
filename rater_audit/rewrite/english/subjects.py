"""Resolves "she" or "he" when another person of that sex has just been named."""

from itertools import takewhile

from rater_audit.rewrite.edits import UNCLEAR, NoCounterpart, if_clear
from rater_audit.rewrite.english.lexicon import GRAMMAR, PEOPLE, PERSONS, PUNCTUATION, grammar
from rater_audit.rewrite.english.mentions import Mention, People
from rater_audit.rewrite.english.possessive import is_possessive
from rater_audit.rewrite.english.tokens import Tokens

_CARERS = grammar("speech", "care")
_INFORMANTS = grammar("opinion", "nursing")
_ACTIVE_AFTER_BE = grammar("opinion", "gone")
_PATIENTS_OWN = grammar("complaint", "illness", "denial")
_SYMPTOMS = grammar("symptoms", "symptom_nouns", "states") - {"wants"}


def subject_is_other(people: People, at: int, other: Mention) -> bool:
    """Whether the pronoun is the other person. Raises NoCounterpart if neither its verb nor theirs tells."""
    tokens, words = people.tokens, people.words
    position = tokens.verb_after(at)
    verb, following = words[position : position + 2]
    is_passive = tokens.is_passive(position) and verb not in _ACTIVE_AFTER_BE
    if not is_passive and has_patient_as_object(tokens, position, people.female):
        return other.noun not in PEOPLE["young"]
    said = set(takewhile(lambda word: word not in PUNCTUATION, words[at + 1 : position + 4]))
    action, others_verb = "" if is_passive else verb, people.verb_of(other)
    is_quoted = words[at - 1] in GRAMMAR["speech"] or (
        others_verb in GRAMMAR["speech"] and "that" in (words[at - 1], words[at - 2])
    )
    is_reported, just_named = is_quoted or people.is_reported(at, other), people.mentions[-1] == other
    explains = words[at - 1] in GRAMMAR["explaining"]
    subject = next((mention for mention in people.recent() if people.verb_of(mention)), None)
    if subject and subject.noun and subject != other and other.noun in PERSONS:
        raise NoCounterpart(UNCLEAR)  # "the mother is a 30-year-old woman. She…"

    # What is said only of someone else, or as readily of them as of the patient.
    if said & (GRAMMAR["shots"] | PEOPLE["animals"]) and people.has_animal():
        raise NoCounterpart(UNCLEAR)
    if said & GRAMMAR["attending"] and (just_named or others_verb):
        return if_clear(not is_reported, True)  # "daughter here, she is POA"
    if verb in GRAMMAR["gone"] and following not in GRAMMAR["after_passed"]:
        return True
    if other.noun in PEOPLE["clinicians"]:
        if action in GRAMMAR["treatment"] or said >= {"concerned", "for"}:
            return True
    elif (action in _CARERS and tokens.is_young_child) or (
        others_verb in GRAMMAR["speech"] and action in _INFORMANTS
    ):
        return True
    elif subject == other and is_quoted:  # "daughter says that she ..."
        is_clear = action not in GRAMMAR["perceiving"] and said.isdisjoint(("too", "same"))
        return if_clear(is_clear, action in GRAMMAR["care"])
    elif following == words[at] and others_verb and people.in_one_sentence(at, other) and not is_quoted:
        raise NoCounterpart(UNCLEAR)  # "…; he does not feel he is safe"
    elif explains and people.is_informant(other):
        return if_clear(action not in GRAMMAR["care"], False)  # "mother called because she fell"
    elif (
        action in _CARERS
        and (subject == other or just_named)
        and (people.is_informant(other) or words[at - 1] == "and")
    ):
        return if_clear(subject == other, True)  # "brought by her mother. She says" may be either

    # What is left is the patient's, where it tells of an illness or the other person did nothing.
    is_ailing = verb in _PATIENTS_OWN or not said.isdisjoint(_SYMPTOMS)
    if subject == other and other.female is not None and not people.is_informant(other):
        is_ailing |= verb in GRAMMAR["speech"] or others_verb in GRAMMAR["gone"]
        return if_clear(is_ailing, False)  # but "Her sister has asthma. She uses an inhaler."
    is_ailing |= words[at + 1] in ("has", "is", "was") or (
        other.female is None and (explains or words[at - 1] == "that")
    )
    if subject == other and other.noun not in PEOPLE["clinicians"]:
        # A new sentence returns to a patient who was the topic, or whose helper has no sex.
        was_topic = any(not mention.noun and words[mention.at] == words[at] for mention in people.recent())
        returns = not people.in_one_sentence(at, other) and others_verb in _CARERS
        is_ailing |= returns and (was_topic or (other.female is None and verb in GRAMMAR["own_life"]))
        return if_clear(is_ailing and not (is_reported and verb in GRAMMAR["denial"]), False)
    goes_on = subject and not subject.noun and not (just_named and words[at - 1] == "when")
    is_apart = not people.in_one_sentence(at, other) or other.noun in PEOPLE["animals"]
    opens_clause = words[other.at - 1 - (words[other.at - 1] in GRAMMAR["possessives"])] in PUNCTUATION
    is_ailing &= not (opens_clause and other.female is not None)  # "his brother, although he is ill, …"
    return if_clear(is_ailing or is_reported or goes_on or is_apart, False)


def has_patient_as_object(tokens: Tokens, verb: int, female: bool) -> bool:
    """Whether the verb's object is the patient, who then cannot be its subject: "he tried to wake her"."""
    words = tokens.words
    to = verb + (words[verb] != "to")
    if words[to] == "to" and (words[to + 1] in GRAMMAR["bare_verbs"] or words[to + 1] in _CARERS):
        verb = to + 1
    verb += words[verb] in GRAMMAR["chaining"] and words[verb + 1].endswith("ing")
    target = verb + 1 + (words[verb + 1] in ("that", "to", "at", "on", "for", "after", "about"))
    target += words[target] == "the"
    if tokens.written(target) == "PT" and words[target - 1] in ("to", "for"):
        return False  # physiotherapy
    if words[target + 1] in ("and", "self"):
        return False
    if words[target] in PEOPLE["patient"] or (words[target] in PEOPLE["young"] and tokens.is_young_child):
        return True
    return words[target] == "her" and not is_possessive(tokens, target) if female else words[target] == "him"
