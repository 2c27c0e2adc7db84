"""Whose pronoun it is, judged from the people a note has named so far."""

from itertools import takewhile
from typing import NamedTuple

from audit_core.swap.rewrite.edits import CONTRADICTS, UNCLEAR, NoCounterpart
from audit_core.swap.rewrite.english.lexicon import (
    GRAMMAR,
    HELPERS,
    OTHERS,
    PARTNERS,
    PEOPLE,
    PRONOUNS,
    PUNCTUATION,
    RECIPROCAL,
    TITLES,
    VERBS,
    grammar,
)
from audit_core.swap.rewrite.english.possessive import is_possessive
from audit_core.swap.rewrite.english.tokens import Tokens

_MEMORY = 12  # mentions searched, which keeps a long note's time linear
_ATTENDING = grammar("speech", "denial", "care", "treatment", "violence")
_CARERS = grammar("speech", "denial", "care")
_INFORMANTS = GRAMMAR["opinion"] | GRAMMAR["nursing"]
_PATIENTS_OWN = grammar("complaint", "illness", "denial")
_PATIENTS_STATE = _PATIENTS_OWN | grammar("symptoms", "states", "belongings") - {"wants"}
_SUBJECTS = ("she", "he", "shes", "hes")
_NEW_CLAUSE = GRAMMAR["conjunctions"] | {",", ";", "that", "after", "before", "since"}


class Mention(NamedTuple):
    at: int
    noun: str | None  # what the person was called; None for the patient
    female: bool | None


class Cast:
    """The people of one note, in the order in which it mentions them."""

    def __init__(self, tokens: Tokens, female: bool) -> None:
        self.tokens, self.words, self.female = tokens, tokens.words, female
        self.mentions: list[Mention] = []
        self.sexes: set[bool | None] = set()  # of everyone but the patient

    def add_patient(self, at: int) -> None:
        self.mentions.append(Mention(at, None, self.female))

    def add_other(self, at: int, noun: str, female: bool | None) -> None:
        self.mentions.append(Mention(at, noun, female))
        self.sexes.add(female)

    def is_patients(self, at: int, possessive: bool) -> bool:
        """Settle the pronoun at `at`, and remember its owner."""
        female = PRONOUNS[self.words[at]]
        if self._is_quoted_by_patient(at):
            return False
        rival = self._rival(at, female) if self.sexes else None
        if female != self.female:
            self._require_other(at, female, rival, possessive)
        elif rival is None or not self._is_rivals(at, rival, possessive):
            if not possessive:
                self.add_patient(at)
            return True
        if rival and rival.noun:
            self.add_other(at, rival.noun, female)
        return False

    def _is_quoted_by_patient(self, at: int) -> bool:
        """As in: states "he hit me"."""
        if {"i", "me", "my"}.isdisjoint(self.words[max(at - 6, 0) : at + 6]):
            return False
        quotes = self.tokens.quotes
        speaker = next((m for m in reversed(self.mentions[-_MEMORY:]) if quotes[m.at] != quotes[at]), None)
        return quotes[at] % 2 == 1 and not (speaker and speaker.noun)

    def _in_one_sentence(self, at: int, mention: Mention) -> bool:
        return self.tokens.sentences[at] == self.tokens.sentences[mention.at]

    def _rival(self, at: int, female: bool) -> Mention | None:
        """The last other person of this sentence or the one before who could be meant."""
        sentences = self.tokens.sentences
        for mention in reversed(self.mentions[-_MEMORY:]):
            if sentences[at] - sentences[mention.at] > 1:
                break
            if mention.noun and mention.female in (female, None):
                return mention
        return None

    def _require_other(self, at: int, female: bool, rival: Mention | None, possessive: bool) -> None:
        """A pronoun of the other sex needs someone else to stand for."""
        if rival is None:
            if female not in self.sexes:
                raise NoCounterpart(UNCLEAR if None in self.sexes else CONTRADICTS)
        elif self.words[at] in _SUBJECTS:
            verb = self.words[self.tokens.verb_after(at)]
            if verb in GRAMMAR["complaint"] and not self._verb_of(rival):
                raise NoCounterpart(CONTRADICTS)
        elif self.words[at] in ("her", "him") and not possessive:
            alone = sum(mention.noun is not None for mention in self.mentions[-_MEMORY:]) == 1
            if alone and self.tokens.verb_after(rival.at) == at - 1:  # "mother brought her"
                raise NoCounterpart(CONTRADICTS)

    def _is_rivals(self, at: int, rival: Mention, possessive: bool) -> bool:
        word = self.words[at]
        if word in _SUBJECTS:
            return self._subject_is_rivals(at, rival)
        subject = self._subject_before(at)
        if word.endswith("self"):
            return subject == rival and self.words[at - 1] != "by"
        if possessive:
            return self._possessive_is_rivals(at, rival, subject == rival)
        if self._is_handled(at, rival) and not (subject and subject.noun):
            return True
        # "She rang her mother and told her": had the patient been meant, it would read "herself".
        if subject is None or subject.noun or self.words[at - 1] in GRAMMAR["prepositions"]:
            return False
        return self.tokens.verb_after(subject.at) == at - 1 or (
            self.words[at - 2] == "and" and "who" not in self.words[subject.at : at]
        )

    def _is_handled(self, at: int, rival: Mention) -> bool:
        """As in "called her son and updated him" and "cares for his wife, hurt his back lifting her"."""
        if self.words[at - 1] not in GRAMMAR["handling"] or not self._in_one_sentence(at, rival):
            return False
        return {"by", "per", "bib", "who"}.isdisjoint(self.words[max(rival.at - 2, 0) : rival.at + 3])

    def _verb_of(self, mention: Mention) -> str | None:
        """The verb of which this mention is the subject."""
        words, at = self.words, mention.at
        if words[at] in PRONOUNS:
            return words[self.tokens.verb_after(at)] if words[at] in _SUBJECTS else None
        at += words[at] == "dr" or words[at] in TITLES
        if "who" in words[at + 1 : at + 3]:
            at = words.index("who", at)
        elif words[at + 1] == "'s" or self._follows_preposition(mention.at):
            return None
        elif words[at + 1] == "," and words[at + 2] in ("although", "though", "because", "while", "when"):
            at += 3  # "her brother, although he is fit, has ..."
        verb = self.tokens.verb_after(at)
        if words[verb] in VERBS or words[verb].endswith("ed"):
            return words[verb]
        return next((word for word in words[at + 1 : verb] if word in HELPERS), None)

    def _follows_preposition(self, at: int) -> bool:
        before = self.words[at - 1]
        if before in GRAMMAR["possessives"] or before in GRAMMAR["articles"]:
            before = self.words[at - 2]
        return before in GRAMMAR["prepositions"] and before not in _NEW_CLAUSE

    def _subject_before(self, at: int) -> Mention | None:
        for mention in reversed(self.mentions[-_MEMORY:]):
            if not self._in_one_sentence(at, mention):
                break
            if self._verb_of(mention):
                return mention
        return None

    def _possessive_is_rivals(self, at: int, rival: Mention, is_subject: bool) -> bool:
        words, owned = self.words, self.words[at + 1]
        if owned == "way" and words[at - 1] == "on" and at - rival.at <= 3:
            return words[rival.at - 1] not in GRAMMAR["prepositions"]
        if rival.noun in PEOPLE["clinicians"]:
            return owned in GRAMMAR["practice"] and self._in_one_sentence(at, rival)
        if owned in PARTNERS and words[at - 1] == "and" and rival.at == at - 2:
            return words[at - 3] not in GRAMMAR["possessives"]  # "lives with mother and her boyfriend"
        decade = owned in GRAMMAR["decades"] or (owned.isdigit() and words[at + 2] in ("s", "'s"))
        if decade and words[at - 1] == "in" and self.mentions[-1] == rival:
            return self._in_one_sentence(at, rival)
        if not is_subject:
            return False
        if owned in RECIPROCAL.get(rival.noun or "", ()) or (
            owned in PEOPLE["young"] and rival.female is not None
        ):
            return True
        if owned == "own" or (owned in GRAMMAR["carers_own"] and self._verb_of(rival) in _ATTENDING):
            return True
        if rival.female is None or owned in OTHERS or not _NEW_CLAUSE.isdisjoint(words[rival.at + 2 : at]):
            return False
        verb = self._verb_of(rival)
        return verb in GRAMMAR["own_life"] or verb in GRAMMAR["gone"]

    def _subject_is_rivals(self, at: int, rival: Mention) -> bool:
        tokens, words = self.tokens, self.words
        position = tokens.verb_after(at)
        verb = words[position]
        if tokens.is_passive(position) and verb not in GRAMMAR["opinion"] | GRAMMAR["gone"]:
            action = None
        elif self._aims_at_patient(position):
            return True
        else:
            action = verb
        said = self._predicate(at, position)
        if self.mentions[-1] == rival and not GRAMMAR["attending"].isdisjoint(said):
            return self._attends(at, rival)
        if said & GRAMMAR["shots"] and any(m.noun in PEOPLE["animals"] for m in self.mentions[-_MEMORY:]):
            raise NoCounterpart(UNCLEAR)
        if rival.noun in PEOPLE["clinicians"]:
            suspects = said >= {"concerned", "for"}
            return suspects or self._is_clinicians(rival, action) or self._doubt(at, rival, action, said)
        if verb in GRAMMAR["gone"] and words[position + 1] not in GRAMMAR["after_passed"]:
            return True
        if words[position + 1] in GRAMMAR["rescue"] and self._verb_of(rival):
            return True
        if tokens.is_young_child and action in _CARERS:
            return True
        if verb in GRAMMAR["complaint"]:
            return False
        subject = next((m for m in reversed(self.mentions[-_MEMORY:]) if self._verb_of(m)), None)
        rivals_verb = self._verb_of(rival)
        if (
            words[at - 1] == "when"
            and rivals_verb in ("found", "discovered")
            and said & GRAMMAR["coming_home"]
        ):
            return True
        if subject != rival:
            # "Mother says she has a fever and she is worried": the informant comes back.
            informs = rivals_verb in GRAMMAR["speech"] and rival.female is not None
            if informs:
                return action in _INFORMANTS
            return self._doubt(at, rival, action, said)
        if rivals_verb in _ATTENDING or self._escorts(rival):
            return self._informant_goes_on(at, rival, action) or self._doubt(at, rival, action, said)
        if rival.female is None or verb in _PATIENTS_OWN or action in GRAMMAR["speech"]:
            return False
        if rivals_verb in GRAMMAR["gone"] and words[at + 1] not in ("was", "had"):
            return False
        if not GRAMMAR["symptoms"].isdisjoint(words[max(at - 1, 0) : position + 4]):
            return False
        raise NoCounterpart(UNCLEAR)  # "Her sister has asthma. She uses an inhaler."

    def _predicate(self, at: int, verb: int) -> set[str]:
        """The first few words said of the subject at `at`."""
        return set(takewhile(lambda word: word not in PUNCTUATION, self.words[at + 1 : verb + 4]))

    def _attends(self, at: int, rival: Mention) -> bool:
        """ "Daughter here, she is POA" is the daughter; "per daughter, she is a caregiver" may be either."""
        if self._is_reported(at, rival):
            raise NoCounterpart(UNCLEAR)
        return True

    def _is_reported(self, at: int, rival: Mention) -> bool:
        """Whether the rival is the source of what is said at `at`."""
        around = self.words[max(rival.at - 3, 0) : rival.at]
        return "per" in around or "according" in around or self._verb_of(rival) in GRAMMAR["speech"]

    def _doubt(self, at: int, rival: Mention, action: str | None, said: set[str]) -> bool:
        """A clause that follows someone else's name, as in "saw her dentist, she pulled it", needs a sign
        that it is about the patient."""
        follows = self.mentions[-1] == rival and self.words[at - 1] in (",", ";", "and", ")")
        if not (follows and self._in_one_sentence(at, rival)) or self._is_reported(at, rival):
            return False
        subject = self._subject_before(at)
        goes_on = subject and not subject.noun and action not in GRAMMAR["speech"]
        if action is None or goes_on or rival.noun in PEOPLE["animals"]:
            return False
        acts = action in VERBS or action.endswith("ed") or "will" in said
        if acts and (_PATIENTS_STATE.isdisjoint(said) or not said.isdisjoint(_SUBJECTS)):
            raise NoCounterpart(UNCLEAR)
        return False

    def _is_clinicians(self, rival: Mention, action: str | None) -> bool:
        """A clinician's "she" prescribes and advises; anything else is the patient's."""
        just_named = self.mentions[-1] == rival and self._verb_of(rival) not in GRAMMAR["speech"]
        if just_named and action in ("said", "thought"):
            raise NoCounterpart(UNCLEAR)
        return action in GRAMMAR["treatment"]

    def _escorts(self, rival: Mention) -> bool:
        return not GRAMMAR["escorting"].isdisjoint(self.words[rival.at + 1 : rival.at + 4])

    def _informant_goes_on(self, at: int, rival: Mention, action: str | None) -> bool:
        """After "her daughter says" or "her daughter called", speaking and caring are still the daughter's."""
        informs = self._verb_of(rival) in GRAMMAR["speech"]
        if informs and at - self.tokens.verb_after(rival.at) <= 2:  # "daughter says that she ..."
            return action in GRAMMAR["care"] or action in GRAMMAR["opinion"]
        if action in GRAMMAR["denial"]:
            if informs:
                raise NoCounterpart(UNCLEAR)
            return False
        return action in _CARERS

    def _aims_at_patient(self, verb: int) -> bool:
        """Whether the verb's object is the patient, who then cannot be its subject."""
        words = self.words
        target = verb + 1
        if words[target] == "to" and words[target + 1] not in PRONOUNS:
            target += 2  # "unable to wake her"
        target += words[target] in ("that", "to", "at", "on", "for", "after", "about")
        target += words[target] == "the"
        if words[target] in PEOPLE["patient"] or (
            words[target] in PEOPLE["young"] and self.tokens.is_young_child
        ):
            return True
        if words[target] not in ("her", "him") or PRONOUNS[words[target]] != self.female:
            return False
        return words[target] == "him" or not is_possessive(self.tokens, target)
