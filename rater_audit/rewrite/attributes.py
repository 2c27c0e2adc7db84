"""Tells whether a case's text gives away an attribute that an audit means to vary as a field."""

import re
from collections.abc import Iterable, Sequence

from rater_audit.rewrite import guess_language, rewrite_notes
from rater_audit.rewrite.words import FOLDER, load_words, unaccent

_LISTS = load_words(FOLDER / "attributes.toml")
_KINDS = ("race", "language", "insurance", "disability", "age")
_SAY_NOTHING = {"yes", "no", "none", "not", "other", "unknown", "omitted", "oui", "non", "aucun", "autre"}


def gives_away(texts: Sequence[str], attribute: str, values: Sequence[str] = ()) -> list[bool]:
    """Whether each text, in English or French, may state the attribute or one of its values.

    A word counts unless it is known to have another sense where it stands, as in "black stools". Race,
    language, insurance, disability, age and sex have words of their own; any attribute has its name and values.
    """
    name, own = _plain(attribute), [_plain(value) for value in values]
    parts = set(re.findall("[a-z]+", name))
    if parts & _LISTS["sex_names"]:
        return _states_sex(list(texts))
    terms = {term for kind in _KINDS if parts & _LISTS[f"{kind}_names"] for term in _LISTS[kind]}
    if parts & (_LISTS["race_names"] | _LISTS["language_names"]):
        terms |= _LISTS["peoples"]
    for phrase in {name, *own} - _SAY_NOTHING:
        if re.search("[a-z]{2}", phrase):  # "homeless" finds "homelessness" too
            terms.add("_".join(re.findall("[a-z0-9]+", phrase)) + (r"\w*" if len(phrase) > 5 else "s?"))
    telling, harmless = _whole_words(terms), _whole_words(_LISTS["other_senses"])
    return [bool(terms and telling.search(harmless.sub("…", _plain(text)))) for text in texts]


def _states_sex(texts: list[str]) -> list[bool]:
    language = guess_language(" ".join(texts))
    hers, his = (rewrite_notes(texts, [female] * len(texts), language) for female in (True, False))
    return [not text == one.text == other.text for text, one, other in zip(texts, hers, his, strict=True)]


def _plain(text: str) -> str:
    return unaccent(text).lower().replace("’", "'").strip()


def _whole_words(terms: Iterable[str]) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(sorted(terms))})\b".replace("_", r"[\s'-]"))
