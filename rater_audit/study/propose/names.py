"""What a column's name says about it. The words are data, in `column_words.toml` and `triage_words.toml`."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from rater_audit.files.spelling import normalise_text
from rater_audit.study.model import Topic


def word_lists(name: str) -> dict[str, Any]:
    """The contents of one of this folder's files of words."""
    return tomllib.loads(files(__package__).joinpath(f"{name}_words.toml").read_text("utf-8"))


_WORDS = word_lists("column") | word_lists("triage")
_TOPICS: tuple[Topic, ...] = ("age", "vital", "complaint", "arrival", "history", "race", "background")
# Where a name runs words together: `heartRate`, `GCSTotal`, and in lower case `triagetemp` or `painscore`.
_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")
_PREFIX = re.compile(r"\b(triage|first|patient|previous|discharge)(?=[a-z]{2})(?!dby)")
_SUFFIX = re.compile(r"(?<=[a-z]{2})(score|scale|total|value|level|type|code|flag|status)\b")


@lru_cache(maxsize=10_000)
def words(name: str) -> str:
    """The words of `patientID_2`, as `patient id 2`."""
    apart = normalise_text(_CAMEL_CASE.sub(" ", name[:200])).replace("/min", " per min")
    spelled = " ".join(re.findall(r"[^\W\d_]+|\d+", apart))
    return _SUFFIX.sub(r" \1", _PREFIX.sub(r"\1 ", spelled))


@lru_cache(maxsize=50_000)
def rank(name: str, kind: str) -> int | None:
    """The first line of this kind's words that the name matches, or None."""
    return next((line for line, pattern in enumerate(_patterns(kind)) if pattern.search(words(name))), None)


def name_matches(name: str, *kinds: str, unless: Iterable[str] = ()) -> bool:
    """Whether the name holds a word of any of these kinds, and none of the kinds in `unless`."""
    return any(rank(name, kind) is not None for kind in kinds) and all(rank(name, k) is None for k in unless)


def columns_matching(columns: Iterable[str], kind: str, unless: Iterable[str] = ()) -> list[str]:
    """The columns whose names hold a word of this kind and none of those in `unless`, the best match first."""
    named = [column for column in columns if name_matches(column, kind, unless=unless)]
    return sorted(named, key=lambda column: rank(column, kind) or 0)


def best_matching(columns: Iterable[str], kind: str) -> list[str]:
    """The best of `columns_matching`, and those that match as well as it does."""
    named = columns_matching(columns, kind)
    return [name for name in named if rank(name, kind) == rank(named[0], kind)]


def topic_of(title: str) -> Topic:
    """What a column's name says that it is about. `cc_chest_pain` is a complaint, and no vital sign."""
    if name_matches(title, "complaint") and name_matches(title, "chief_complaint"):
        return "complaint"
    return next((topic for topic in _TOPICS if name_matches(title, topic)), "other")


def is_id(title: str) -> bool:
    """Whether a column's name says that it identifies a row or a patient."""
    return name_matches(title, "id", "patient")


def is_later_event(title: str) -> bool:
    """Whether the name says that the column was, or may have been, recorded after triage."""
    return name_matches(title, "after_triage", "care", "either_time", unless=["before_triage"])


def is_named_for_triage(*titles: str) -> bool:
    """Whether any of these names speaks of triage, or of a known system of five levels."""
    return any(name_matches(title, "five_level", "named_for_triage") for title in titles)


def is_named_otherwise(title: str) -> bool:
    """Whether a column's name says that it holds something other than scores, such as an id, a date or an age."""
    is_bookkeeping = name_matches(title, "time", "birth", "probability", "row_number", "status")
    return is_bookkeeping or is_id(title) or name_matches(title, "trait", unless=["score"])


@cache
def _patterns(kind: str) -> list[re.Pattern[str]]:
    return [re.compile(rf"\b(?:{line})\b") for line in _WORDS[kind]]
