"""Loads the French word lists and classifies a word without its context."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Set
from dataclasses import dataclass
from functools import lru_cache

from rater_audit.rewrite.french.inflection import (
    FEMININE,
    MASCULINE,
    conjugate,
    feminine_of,
    guess_pair,
    respell,
)
from rater_audit.rewrite.words import load_word_lists, unaccent


@dataclass(frozen=True, slots=True)
class Word:
    key: str  # lower case, without accents
    kind: str  # the class that decides how the word is read
    tags: frozenset[str]  # every list that holds it
    gender: int  # 0 for a plural, and where the word does not tell
    lemma: str  # the key of its masculine
    masculine: str  # this and the next are empty for a word with one form
    feminine: str

    def has(self, *tags: str) -> bool:
        """Whether any of these lists holds the word."""
        return not self.tags.isdisjoint(tags)


_FILES = ("adjectives", "grammar", "people", "sex_specific", "verbs")
LISTS = {name: words for file in _FILES for name, words in load_word_lists("fr", file).items()}

_PATIENT_PAIRS = ["patient", "resident", "adult", "child"]
_NOUN_PAIRS = [*_PATIENT_PAIRS, "title", "sex", "role"]
_ADJECTIVES = ["personal", "state", "care", "shared", "bodily", "prenominal", "occupation", "thing_state"]
_VERBS = ["copula", "reflexive_copula", "personal_verb", "thing_verb", "takes_patient", "affects", "of_both"]
_VERBS += ["of_clinician"]
# Lists that give only the masculine.
_OF_BOTH_FORMS = frozenset(
    ["invariable", "always_agrees", "of_bystander", "of_document", "sibling_rank", "clinical"]
)
# A word's kind is the first of these for which it is in a list.
_KINDS = {
    kind: [kind] for kind in ("stop", "comma", "conjunction", "subordinator", "relative", "preposition")
} | {
    "determiner": ["determiner", "masculine_determiner", "feminine_determiner"],
    "pronoun": ["pronoun"],
    "other_subject": ["other_subject"],
    "clitic": ["reflexive", "clitic"],
    "auxiliary": ["be", "have"],
    "adverb": ["adverb"],
    "number": ["number", "time"],
    "title": ["title"],
    "sex": ["sex"],
    "patient": [*_PATIENT_PAIRS, "epicene_patient", "masculine_patient", "feminine_patient"],
    "person": ["man", "woman", "bystander", "kin", "animal"],
    "noun": ["noun"],
    "adjective": _ADJECTIVES,
    "epicene": ["epicene_personal", "epicene", "epicene_prenominal"],
    "verb": [*_VERBS, "modal", "impersonal_verb"],
}
# Without its accent, each of these is another word.
_KEEP_ACCENT = frozenset(["à", "né", "où", "là", "dès", "dû", "sûr", "ré", "entré", "équipé"])
_PREFIX = re.compile(r"^(?:(?:ex|non|re|pre|sur|sous|multi|poly|demi|semi|bien|mal|nord|sud|[a-z]{2,12}o)-)+")
_GLUED = re.compile(r"^(?:l[ea]|une?|du|est|ete|etait|fut)(?=.{5})")
_EPICENE = re.compile(r"..(?:ique|[ai]ble|aire|oire|iste|ile|ide)$")
_ADVERB = re.compile(
    r"(?:[ae]mment|(?:al|ell|iv|eus|iqu|ier|air|abl|ibl|ain|ent|et|id|ct|eur|il|er|nd)ement)$"
)
_FEMININE_NOUN = re.compile(r"(?:ion|(?<!ag)(?<!ism)(?<!om)(?<!em)e)$")


def key_of(word: str) -> str:
    return word if word in _KEEP_ACCENT else unaccent(word)


def keyed_lists(prefix: str) -> dict[str, frozenset[str]]:
    """The lists named for a word, such as `after_suivi`, by the key of that word."""
    return {
        key_of(name.removeprefix(prefix)): frozenset(map(key_of, words))
        for name, words in LISTS.items()
        if name.startswith(prefix)
    }


def word_pairs(name: str) -> frozenset[tuple[str, ...]]:
    """The keys of each pair of a list, also as they read in a note without accents."""
    return frozenset(tuple(map(key, pair.split("_"))) for pair in LISTS[name] for key in (key_of, unaccent))


def _index() -> tuple[dict[str, set[str]], dict[str, tuple[str, str]]]:
    """For each key, the lists that hold it and its masculine and feminine."""
    tags: dict[str, set[str]] = defaultdict(set)
    pairs: dict[str, tuple[str, str]] = {}
    inflected = [
        name + end for names in (_NOUN_PAIRS, _ADJECTIVES) for end in ("", "_variant") for name in names
    ]
    for name in inflected:
        for entry in sorted(LISTS.get(name, ())):
            masculine, _, feminine = entry.partition("/")
            pair = masculine, feminine or feminine_of(masculine)
            for key in map(key_of, pair):
                tags[key].add(name.removesuffix("_variant"))
                if pair[0] != pair[1]:
                    pairs.setdefault(key, pair)
    for name in LISTS.keys() - inflected:
        for entry in LISTS[name]:
            for form in conjugate(entry) if name in _VERBS else [entry]:
                tags[key_of(form)].add(name)
    for entry in LISTS["personal"] | LISTS["care"]:
        if entry.endswith("é"):  # what a patient can be, someone can do to them: "il faut la sonder"
            tags[key_of(entry) + "r"].add("takes_patient")
    return dict(tags), pairs


_TAGS, _PAIRS = _index()


@lru_cache(maxsize=1 << 17)
def classify(token: str) -> Word:
    written = unicodedata.normalize("NFC", token).lower().replace("’", "'")
    if token in ("PR", "pT"):  # an illness and a tumour stage, where "pr" is "pour" and "pt" the patient
        return Word(token, "noun", frozenset(), 0, token, "", "")
    key = key_of(written + "'" if token in ("n", "s", "l", "qu") else written)  # "il n y a pas"
    if key not in _TAGS and (prefix := _PREFIX.match(key)):
        return _prefixed(written[: prefix.end()], classify(written[prefix.end() :]))
    if key not in _TAGS and _is_garbled(key):
        return Word(key, "noun", frozenset(["garbled"]), 0, key, "", "")
    tags = set(_TAGS.get(key, ()))
    kind = next((kind for kind, names in _KINDS.items() if tags.intersection(names)), None)
    if kind == "adjective" and "epicene" in tags and written == key:  # "calme" is no unaccented "calmé"
        return Word(key, "epicene", frozenset(["epicene"]), 0, key, "", "")
    pair = _PAIRS.get(key)
    if not pair and kind in (None, "verb") and (pair := guess_pair(written)):
        kind = "adjective"
    kind = kind or _guess_kind(key, tags)
    if not pair:
        return Word(key, kind, frozenset(tags), _gender(key, kind, tags), key, "", "")
    masculine, feminine = pair
    # A participle has the meaning of its verb in both genders.
    of_masculine = _TAGS.get(key_of(masculine), set())
    tags |= {
        f"{name}_participle" for name in of_masculine.intersection(_VERBS)
    } | of_masculine & _OF_BOTH_FORMS
    if key == key_of(masculine):
        if masculine.endswith("é") and written.endswith("e"):
            tags.add("unaccented")
        gender, forms = MASCULINE, (written, respell(written, masculine, feminine))
    else:
        gender, forms = FEMININE, (respell(written, feminine, masculine), written)
    return Word(key, kind, frozenset(tags), gender, key_of(masculine), *forms)


def _is_garbled(key: str) -> bool:
    """Whether an unlisted word holds one that is said of a person: "lepatient", "plombier-soudeur"."""
    is_trade = any("occupation" in _TAGS.get(part, ()) for part in key.split("-"))
    return is_trade or not _TAGS.get(_GLUED.sub("", key), set()).isdisjoint(("patient", "personal", "care"))


def _prefixed(prefix: str, word: Word) -> Word:
    masculine, feminine = (form and prefix + form for form in (word.masculine, word.feminine))
    kind = word.kind if word.kind in ("adjective", "epicene", "person") else "noun"
    return Word(unaccent(prefix) + word.key, kind, word.tags, word.gender, word.lemma, masculine, feminine)


def _guess_kind(key: str, tags: set[str]) -> str:
    if key[:1].isdigit():
        return "number"
    if key.isspace():
        return "stop"
    if not key[:1].isalpha():
        return "adverb"  # a sign such as ° or %, which changes nothing
    if _ADVERB.search(key) and "noun_in_ment" not in tags:
        return "adverb"
    return "epicene" if _EPICENE.search(key) and not tags else "noun"


def noun_gender(word: Word) -> int:
    """The gender of a word read as a noun: "fracture" is feminine, unlike "fracturé" without its accent."""
    return _gender(word.key, "noun", word.tags) if "unaccented" in word.tags else word.gender


def _gender(key: str, kind: str, tags: Set[str]) -> int:
    if not tags.isdisjoint(["masculine_determiner", "masculine_noun", "masculine_patient", "man"]):
        return MASCULINE
    if not tags.isdisjoint(["feminine_determiner", "feminine_noun", "feminine_patient", "woman"]):
        return FEMININE
    if kind in ("noun", "verb") and (not key.endswith(("s", "x")) or key.endswith(("us", "ss", "ax"))):
        return FEMININE if _FEMININE_NOUN.search(key) else MASCULINE
    return 0
