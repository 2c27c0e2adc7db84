"""Loads the English word lists and builds lookup tables from them."""

from typing import NamedTuple

from rater_audit.rewrite.words import load_word_lists

PEOPLE = load_word_lists("en", "people")
GRAMMAR = load_word_lists("en", "grammar")


class Sexed(NamedTuple):
    female: bool
    other: str
    neutral: str


def _sexed(*kinds: str) -> dict[str, Sexed]:
    """Words by their spelling. The `female_` and `male_` lists of a kind are read in one direction only."""
    table = {}
    for kind in kinds:
        for entry in PEOPLE[kind] | PEOPLE.get(f"female_{kind}", frozenset()):
            feminine, masculine, neutral = entry.split("/")
            table[feminine] = Sexed(True, masculine, neutral)
        for entry in PEOPLE[kind] | PEOPLE.get(f"male_{kind}", frozenset()):
            feminine, masculine, neutral = entry.split("/")
            table[masculine] = Sexed(False, feminine, neutral)
    return table


def grammar(*classes: str) -> frozenset[str]:
    return frozenset().union(*(GRAMMAR[name] for name in classes))


# What the patient is to a relative of each kind.
_INVERSE_KIN = {
    "parents": "children",
    "children": "parents",
    "grandparents": "grandchildren",
    "grandchildren": "grandparents",
    "partners": "partners",
    "siblings": "siblings",
}
RECIPROCAL = {word: frozenset(_sexed(back)) for kind, back in _INVERSE_KIN.items() for word in _sexed(kind)}
RECIPROCAL |= dict.fromkeys(("parent", "parents", "moc", "foc", "mop", "fop"), RECIPROCAL["mother"])

PRONOUNS = {word: not side for pair in PEOPLE["pronouns"] for side, word in enumerate(pair.split("/"))}
TITLES = _sexed("titles")
LETTERS = _sexed("letters")
PERSONS = _sexed("persons")
ROLES = _sexed("roles")
CHILDREN = _sexed("children")
PARTNERS = _sexed("partners")
KIN = _sexed(*_INVERSE_KIN, "other_kin")
NOUNS = TITLES | LETTERS | PERSONS | ROLES | KIN

# Everyone who is usually not the patient, with their sex where the word gives it.
RELATIVES: dict[str, bool | None] = {
    **dict.fromkeys(PEOPLE["relatives"]),
    **dict.fromkeys(PEOPLE["female_others"], True),
    **dict.fromkeys(PEOPLE["male_others"], False),
    **{word: entry.female for word, entry in KIN.items()},
}
OTHERS = dict.fromkeys(PEOPLE["clinicians"] | PEOPLE["bystanders"] | PEOPLE["animals"]) | RELATIVES

STOPS = frozenset(".!?\n")
PUNCTUATION = STOPS | frozenset(",;:()")
AUXILIARIES = grammar("be", "auxiliaries")
VERBS = grammar(
    "speech", "denial", "care", "treatment", "violence", "gone", "complaint", "illness", "other_verbs"
)
FUNCTION_WORDS = AUXILIARIES | grammar("determiners", "prepositions", "conjunctions", "pronouns", "adverbs")
SUBJECTS = ("she", "he", "shes", "hes")
ACTS_ON_PATIENT = grammar("speech", "denial", "care", "treatment", "violence")
NEW_CLAUSE = GRAMMAR["conjunctions"] | {",", ";", "that", "after", "before", "since"}
