"""Keeps track of the people that a note has mentioned so far, to resolve its pronouns."""

from typing import NamedTuple

from rater_audit.rewrite.english.lexicon import (
    ACTS_ON_PATIENT,
    AUXILIARIES,
    GRAMMAR,
    NEW_CLAUSE,
    PRONOUNS,
    SUBJECTS,
    TITLES,
    VERBS,
)
from rater_audit.rewrite.english.tokens import Tokens, is_age

_INFORMING = ACTS_ON_PATIENT | GRAMMAR["escorting"]
_OPENERS = GRAMMAR["possessives"] | GRAMMAR["articles"]
_PREPOSITIONS = GRAMMAR["prepositions"] - NEW_CLAUSE
_RECENT = 12  # mentions searched, which keeps a long note's time linear


class Mention(NamedTuple):
    at: int
    noun: str | None  # what the person was called; None for the patient
    female: bool | None


class People:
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

    def recent(self) -> list[Mention]:
        """The latest mentions, last first."""
        return self.mentions[: -_RECENT - 1 : -1]

    def in_one_sentence(self, at: int, mention: Mention) -> bool:
        return self.tokens.sentences[at] == self.tokens.sentences[mention.at]

    def last_other(self, at: int, female: bool) -> Mention | None:
        """The last other person, whom a pronoun of this sex could mean.

        They are in this sentence or the one before, or have a known sex and are the last person mentioned.
        """
        sentences = self.tokens.sentences
        for mention in self.recent():
            if sentences[at] - sentences[mention.at] > 1 and (
                mention != self.mentions[-1] or mention.female is None
            ):
                break
            if mention.noun and mention.female in (female, None):
                return mention
        return None

    def verb_of(self, mention: Mention) -> str | None:
        """The verb of which this mention is the subject."""
        words, at = self.words, mention.at
        if words[at] in PRONOUNS:
            return words[self.tokens.verb_after(at)] if words[at] in SUBJECTS else None
        at += words[at] == "dr" or words[at] in TITLES
        if "who" in words[at + 1 : at + 3]:
            at = words.index("who", at)
        elif words[at + 1] == "'s" or self.word_before(mention.at) in _PREPOSITIONS:
            return None
        verb = self.tokens.verb_after(at)
        if words[verb] in VERBS or words[verb].endswith("ed"):
            return words[verb]
        return next((word for word in words[at + 1 : verb] if word in AUXILIARIES), None)

    def word_before(self, at: int) -> str:
        """The word before a noun, its age and its article or possessive."""
        at -= is_age(self.words[at - 1])
        return self.words[at - 1 - (self.words[at - 1] in _OPENERS)]

    def subject_before(self, at: int) -> Mention | None:
        for mention in self.recent():
            if not self.in_one_sentence(at, mention):
                break
            if self.verb_of(mention):
                return mention
        return None

    def is_informant(self, other: Mention) -> bool:
        """Whether the other person brought the patient or gives the history."""
        before = self.words[max(other.at - 4, 0) : other.at]
        return not GRAMMAR["before_informant"].isdisjoint(before) or self.verb_of(other) in _INFORMING

    def is_reported(self, at: int, other: Mention) -> bool:
        """Whether the other person is the source of what is said at `at`: "per son", "son says"."""
        around = self.words[max(other.at - 3, 0) : other.at]
        return "per" in around or "according" in around or self.verb_of(other) in GRAMMAR["speech"]
