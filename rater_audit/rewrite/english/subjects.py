"""Resolves "she" or "he" when another person of that sex has just been named."""

from itertools import takewhile

from rater_audit.rewrite.edits import UNCLEAR, NoCounterpart, if_clear
from rater_audit.rewrite.english.lexicon import GRAMMAR, PEOPLE, PERSONS, PUNCTUATION, grammar
from rater_audit.rewrite.english.mentions import Mention, People
from rater_audit.rewrite.english.possessive import is_possessive
from rater_audit.rewrite.english.tokens import Tokens

_CARERS = grammar("speech", "care")
_OF_ANIMALS = GRAMMAR["shots"] | PEOPLE["animals"]
_INFORMANTS = grammar("opinion", "nursing")
_ACTIVE_AFTER_BE = grammar("opinion", "gone")
_PATIENTS_OWN = grammar("complaint", "illness", "denial")
_SYMPTOMS = grammar("symptoms", "symptom_nouns", "states") - {"wants"}


class _Clause:
    """What is said of the pronoun at `at`, and how it stands to the other person."""

    def __init__(self, people: People, at: int, other: Mention) -> None:
        words, position = people.words, people.tokens.verb_after(at)
        self.before, self.pronoun, self.next = words[at - 1], words[at], words[at + 1]
        self.verb, self.after_verb = words[position : position + 2]
        is_passive = people.tokens.is_passive(position) and self.verb not in _ACTIVE_AFTER_BE
        self.action = "" if is_passive else self.verb
        self.said = set(takewhile(lambda word: word not in PUNCTUATION, words[at + 1 : position + 4]))
        self.others_verb = people.verb_of(other)
        follows_that = self.others_verb in GRAMMAR["speech"] and "that" in (self.before, words[at - 2])
        self.is_quoted = follows_that or self.before in GRAMMAR["speech"]
        self.is_reported = self.is_quoted or people.is_reported(at, other)
        self.subject = next((mention for mention in people.recent() if people.verb_of(mention)), None)
        self.just_named, self.same_sentence = people.mentions[-1] == other, people.in_one_sentence(at, other)


def subject_is_other(people: People, at: int, other: Mention) -> bool:
    """Whether the pronoun is the other person. Raises NoCounterpart if neither its verb nor theirs tells."""
    clause = _Clause(people, at, other)
    action, was_subject, informs = clause.action, clause.subject == other, people.is_informant(other)
    if action and has_patient_as_object(people.tokens, people.tokens.verb_after(at), people.female):
        return other.noun not in PEOPLE["young"]
    if clause.said & _OF_ANIMALS and any(mention.noun in PEOPLE["animals"] for mention in people.recent()):
        raise NoCounterpart(UNCLEAR)
    if clause.said & GRAMMAR["attending"] and (clause.just_named or clause.others_verb):
        return if_clear(not clause.is_reported, True)  # "daughter here, she is POA"
    is_gone = action in GRAMMAR["gone"] and clause.after_verb not in GRAMMAR["after_passed"]
    if is_gone or (was_subject and clause.before == "when" and clause.verb.isdigit()):
        return True
    if other.noun in PEOPLE["clinicians"]:
        treats = action in GRAMMAR["treatment"] or clause.said >= {"concerned", "for"}
        return treats or if_clear(_is_patient(people, clause, other), False)
    goes_on_informing = clause.others_verb in GRAMMAR["speech"] and action in _INFORMANTS
    if goes_on_informing or (action in _CARERS and people.tokens.is_young_child):
        return True
    if was_subject and clause.is_quoted:  # "daughter says that she ..."
        is_clear = action not in GRAMMAR["perceiving"] and clause.said.isdisjoint(("too", "same"))
        return if_clear(is_clear, action in GRAMMAR["care"])
    if clause.after_verb == clause.pronoun and clause.others_verb and clause.same_sentence:
        return if_clear(clause.is_quoted, False)  # "…; he does not feel he is safe"
    if clause.before in GRAMMAR["explaining"] and informs:
        return if_clear(action not in GRAMMAR["care"], False)  # "mother called because she fell"
    if action in _CARERS and (was_subject or clause.just_named) and (informs or clause.before == "and"):
        return if_clear(was_subject, True)  # "brought by her mother. She says" may be either
    return if_clear(_is_patient(people, clause, other), False)


def _is_patient(people: People, clause: _Clause, other: Mention) -> bool:
    """Whether a clause that is not plainly the other person's tells of an illness, or they did nothing."""
    subject, verb, has_sex = clause.subject, clause.verb, other.female is not None
    is_ailing = verb in _PATIENTS_OWN or not clause.said.isdisjoint(_SYMPTOMS)
    if _may_go_on_about_other(people, clause, other, is_ailing):
        return False
    if subject and subject.noun and subject != other and other.noun in PERSONS:
        return False  # "the mother is a 30-year-old woman. She…"
    if subject == other and has_sex and not people.is_informant(other):  # "her sister has asthma. She…"
        return is_ailing or verb in GRAMMAR["speech"] or clause.others_verb in GRAMMAR["gone"]
    is_ailing |= clause.next == "has"
    is_ailing |= clause.next in ("is", "was") and (clause.is_reported or subject != other or not has_sex)
    is_ailing |= not has_sex and (clause.before in GRAMMAR["explaining"] or clause.before == "that")
    if subject == other and other.noun not in PEOPLE["clinicians"]:
        # A new sentence returns to a patient who was the topic, or whose helper has no sex.
        was_topic = any(not m.noun and people.words[m.at] == clause.pronoun for m in people.recent())
        returns = not clause.same_sentence and clause.others_verb in _CARERS
        is_ailing |= returns and (was_topic or (not has_sex and verb in GRAMMAR["own_life"]))
        return is_ailing and not (clause.is_reported and verb in GRAMMAR["denial"])
    if clause.is_reported or not clause.same_sentence or other.noun in PEOPLE["animals"]:
        return True
    if subject and not subject.noun and not (clause.just_named and clause.before == "when"):
        return True
    # Someone who opens a clause may still be its subject: "his brother, although he is ill, …".
    return is_ailing and not (has_sex and people.word_before(other.at) in PUNCTUATION)


def _may_go_on_about_other(people: People, clause: _Clause, other: Mention, is_ailing: bool) -> bool:
    """Whether the clause could as well continue what the note has begun to say of the other person."""
    is_explained = clause.is_quoted or clause.before == "because"
    if clause.action in GRAMMAR["care"] and clause.others_verb and not is_explained:
        return True  # "Son is not sure what he takes. He will bring the list."
    if not clause.same_sentence or clause.before not in (",", ";", "and"):
        return False
    if clause.others_verb in GRAMMAR["gone"]:
        return clause.next in ("was", "had")  # "her mother died at 60; she was diagnosed at 58"
    if clause.subject == other and other.female is not None and not people.is_informant(other):
        return True  # "her mother has asthma and she takes…"
    if is_ailing or clause.next in ("has", "had"):
        return False
    # "Lives with son; he was at work."
    is_described = clause.next in ("is", "was") and not clause.verb.endswith("ed")
    return bool(clause.others_verb) or (is_described and clause.just_named and clause.before != "and")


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
