"""Reads a note once, deciding for each word that marks a sex whose it is and what it becomes."""

from itertools import compress, count
from math import inf

from rater_audit.rewrite.edits import CONTRADICTS, UNCLEAR, Edit, NoCounterpart, if_clear
from rater_audit.rewrite.english import nouns
from rater_audit.rewrite.english.letters import is_clinical_term, is_sex_letter
from rater_audit.rewrite.english.lexicon import (
    ACTS_ON_PATIENT,
    AUXILIARIES,
    CHILDREN,
    GRAMMAR,
    KIN,
    LETTERS,
    NOUNS,
    OTHERS,
    PARTNERS,
    PEOPLE,
    PERSONS,
    PRONOUNS,
    RECIPROCAL,
    ROLES,
    TITLES,
    VERBS,
)
from rater_audit.rewrite.english.mentions import People
from rater_audit.rewrite.english.possessive import is_possessive, stands_alone
from rater_audit.rewrite.english.pronouns import refers_to_patient
from rater_audit.rewrite.english.tokens import Tokens
from rater_audit.rewrite.words import match_case

_PEOPLE = frozenset().union(PRONOUNS, NOUNS, OTHERS, PEOPLE["patient"], PEOPLE["young"])
_PLAIN_PRONOUNS = {
    "she": ("he", "they"),
    "he": ("she", "they"),
    "shes": ("hes", "theyre"),
    "hes": ("shes", "theyre"),
    "herself": ("himself", "themself"),
    "himself": ("herself", "themself"),
}
_AILING = GRAMMAR["complaint"] | (GRAMMAR["illness"] - GRAMMAR["escorting"])
_RECEPTOR = {"neu", "positive", "negative", "pos", "neg", "status"}


class Reader:
    """Collects the edits of one note, and raises NoCounterpart at a word that it cannot assign.

    Other people's pronouns and titles, and the words for a partner, get an edit that changes only the
    neutral text: left in, they would tell a model the patient's sex.
    """

    def __init__(self, tokens: Tokens, female: bool) -> None:
        self.tokens, self.words, self.female = tokens, tokens.words, female
        self.people = People(tokens, female)
        self.edits: list[Edit] = []
        self.introduced = False
        self.third_person = False  # the writer has spoken of the patient as someone else
        self.writer_is_patient = False
        self.surname: str | None = None
        self.alias: str | None = None  # what a relative calls the patient
        self.strangers: set[str] = set()

    def find(self) -> list[Edit]:
        for at in compress(count(), map(_PEOPLE.__contains__, self.tokens.tokens)):
            word = self.words[at]
            if word in PEOPLE["patient"]:
                self.people.add_patient(at)
                self.introduced = self.third_person = True
            elif nouns.is_surname(self.tokens, at):
                continue
            elif word in PRONOUNS:
                self._pronoun(at, word)
            elif word in PERSONS or word in LETTERS:
                self._person(at, word)
            elif word in TITLES:
                self._title(at, word)
            elif word in NOUNS or OTHERS.get(word) is not None:
                self._relation(at, word)
            elif word in OTHERS:
                self.people.add_other(at, word, None)
            elif self.words[at - 1] in ("'s", "pts") or 18 <= self.tokens.age < inf:
                self.people.add_other(at, word, None)  # an adult's baby
        return self.edits

    def _edit(self, at: int, swapped: str | None, neutral: str | None) -> None:
        start, end = self.tokens.span(at, at)
        written = self.tokens.note[start:end]
        other = match_case(written, swapped) if swapped else written
        self.edits.append(Edit(start, end, other, match_case(written, neutral) if neutral else written))

    def _noun(self, at: int, is_patient: bool) -> None:
        word = self.words[at]
        female, other, neutral = NOUNS[word]
        if not is_patient:
            self.people.add_other(at, word, female)
        elif female == self.female:
            self.people.add_patient(at)
            self.introduced = True
            self._record_voice(at)
        else:
            raise NoCounterpart(CONTRADICTS)
        self._edit(at, other if is_patient else None, neutral)

    def _record_voice(self, at: int) -> None:
        """Record whether this noun for the patient is the writer's for themself: "I am a woman", "I (25F)"."""
        words, phrase = self.words, nouns.phrase_ending(self.tokens, at)
        before = set(words[max(phrase.governor - 1, 0) : at])
        if before & {"i", "im", "me"} or (words[at + 1] == "here" and words[at + 2] in ",."):
            self.writer_is_patient = if_clear(not self.third_person, True)
        elif (phrase.opener and before.isdisjoint(("as", "for"))) or words[at] in TITLES or words[at] in KIN:
            self.third_person = if_clear(not self.writer_is_patient, True)

    def _person(self, at: int, word: str) -> None:
        if is_clinical_term(self.tokens, at) or (word in LETTERS and not is_sex_letter(self.tokens, at)):
            return
        known_stranger = word in self.strangers and self.words[at - 1] in ("the", "this", "that")
        is_patient = not known_stranger and nouns.person_is_patient(self.tokens, at, self.introduced)
        if not is_patient:
            self.strangers.add(word)
        self._noun(at, is_patient)

    def _title(self, at: int, word: str) -> None:
        if not nouns.is_title(self.tokens, at):
            return
        fits, name = TITLES[word].female == self.female, at + 1
        if nouns.title_is_other(self.tokens, at):
            is_patient = False
        elif self.surname:
            is_patient = fits and self.words[name] == self.surname
        else:
            is_patient = fits or not (self.introduced or self.words[at - 1] in GRAMMAR["prepositions"])
        if is_patient and "_" not in self.tokens.gap(name):
            self.surname = self.words[name]
        self._noun(at, is_patient)

    def _relation(self, at: int, word: str) -> None:
        last = self.people.mentions[-1] if self.people.mentions else None
        after_others_pronoun = last and last.noun and self.words[last.at] in PRONOUNS and at - last.at < 8
        if word in KIN and (word == self.alias or nouns.is_named_by_relative(self.tokens, at)):
            is_patients_own = self.words[at - 1] in PRONOUNS and not after_others_pronoun
            self.alias = if_clear(KIN[word].female == self.female and not is_patients_own, word)
            self._noun(at, True)
        elif word in NOUNS and nouns.is_description(self.tokens, at):
            self._noun(at, not after_others_pronoun)
        elif self._may_be_patient(at, word):
            raise NoCounterpart(UNCLEAR)
        else:
            self.people.add_other(at, word, NOUNS[word].female if word in NOUNS else OTHERS[word])
            self._edit(at, None, PARTNERS[word].neutral if word in PARTNERS else None)

    def _may_be_patient(self, at: int, word: str) -> bool:
        """Whether a word for a relative or a trade could be someone's word for the patient."""
        words, phrase = self.words, nouns.phrase_ending(self.tokens, at)
        governor, verb = words[phrase.governor], words[self.tokens.verb_after(at)]
        is_owned, acts = phrase.opener in GRAMMAR["possessives"], verb in ACTS_ON_PATIENT
        has_age = phrase.aged or any(near[0].isdigit() for near in words[at + 1 : at + 3])
        if word in ROLES:
            return not (is_owned or acts or governor in GRAMMAR["estranging"])
        is_child = word in CHILDREN
        if phrase.opener in ("my", "our", "your") and not self.third_person:
            return not self.writer_is_patient or (has_age and is_child) or governor in ("for", "about")
        if is_child and (self.tokens.age < 18 or governor in GRAMMAR["delivering"]):
            return True
        is_peer = words[at - 1] == "other" or words[at + 2] == "age"  # "other girls", "men my age"
        if is_peer or (at < 4 and not is_owned and governor in ("for", "about")):
            return True
        if phrase.governor < 0 and not (self.introduced or is_owned or acts):  # "Son, 5, has a fever"
            is_ill = verb in _AILING or not GRAMMAR["symptoms"].isdisjoint(words[at + 1 : at + 4])
            return has_age or is_ill or (words[at - 1].isalpha() and not phrase.opener)
        # "Her daughter says that her mother is confused."
        relatives = [m for m in self.people.recent() if word in RECIPROCAL.get(m.noun or "", ())]
        is_named = is_owned or governor in GRAMMAR["speech"]
        return is_named and any(m.noun != word and self.people.is_informant(m) for m in relatives)

    def _pronoun(self, at: int, word: str) -> None:
        if self._is_lookalike(at, word):
            return
        if word in _PLAIN_PRONOUNS:
            possessive, (swapped, neutral) = False, _PLAIN_PRONOUNS[word]
        else:
            # The neutral form follows the context alone, so that it is the same for her, him and his.
            possessive = is_possessive(self.tokens, at)
            neutral = "their" if possessive else "them"
            if word == "her":
                swapped = "his" if possessive else "him"
            elif word == "his":
                possessive = not stands_alone(self.tokens, at)
                swapped = "her" if possessive else "hers"
            else:
                possessive, swapped = False, "her" if word == "him" else "his"
        reach = len(self.words) if self.introduced else at
        if self.third_person or not (self.writer_is_patient or self.tokens.is_in_first_person(reach)):
            is_patient = refers_to_patient(self.people, at, possessive)
        else:  # a message, which may be about its writer or about someone else
            is_patient = if_clear(
                self.writer_is_patient and self.people.sexes & {PRONOUNS[word], None}, False
            )
        if is_patient:
            self.introduced = self.third_person = True
        self._edit(at, swapped if is_patient else None, neutral)

    def _is_lookalike(self, at: int, word: str) -> bool:
        """Whether this only looks like a pronoun: HER2, the bundle of His, HE, a form's "he/she", a quoted title."""
        tokens, words = self.tokens, self.words
        before, following = words[at - 1], words[at + 1]
        if following == "2":
            return word == "her" and (tokens.gap(at + 1) != " " or words[at + 2] in _RECEPTOR)
        if following in ("bundle", "purkinje") or (before == "of" and words[at - 2] == "bundle"):
            return words[at + 2] != "branch"
        for neighbour, gap in ((before, at), (following, at + 1)):
            is_opposite = neighbour == "s" or PRONOUNS.get(neighbour) == (not PRONOUNS[word])
            if is_opposite and tokens.gap(gap) in ("/", ""):
                return True
        written = tokens.written(at)
        if at and written.istitle() and tokens.written(at + 1).istitle() and tokens.written(at - 1).istitle():
            return tokens.quotes[at - 1] == tokens.quotes[at] and tokens.quotes[at] % 2 == 1
        if before == ")" and words[at - 2] == "s":
            return True
        if written in ("HE", "HES"):
            verb = words[tokens.verb_after(at)]
            acts = following in AUXILIARIES or verb in VERBS or verb.endswith(("ed", "s"))
            return before in GRAMMAR["before_encephalopathy"] or not (
                acts or any(tokens.written(at + step).isupper() for step in (-1, 1))
            )
        return False
