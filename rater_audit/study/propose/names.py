"""What a column's name says about it. The words are data, in `column_words.toml` and `triage_words.toml`."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.resources import files

from rater_audit.files.spelling import normalise_text

_WORDS = tomllib.loads(
    "".join(
        files(__package__).joinpath(f"{name}_words.toml").read_text("utf-8") for name in ("column", "triage")
    )
)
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


def rank(name: str, kind: str) -> int | None:
    """The first line of this kind's words that the name matches, or None."""
    return next((line for line, pattern in enumerate(_patterns(kind)) if pattern.search(words(name))), None)


def name_matches(name: str, *kinds: str) -> bool:
    """Whether the name holds a word of any of these kinds."""
    return any(rank(name, kind) is not None for kind in kinds)


def columns_matching(columns: Iterable[str], kind: str) -> list[str]:
    """The columns whose names hold a word of this kind, the best match first."""
    ranks = {column: line for column in columns if (line := rank(column, kind)) is not None}
    return sorted(ranks, key=ranks.__getitem__)


def is_id(title: str) -> bool:
    """Whether a column's name says that it identifies a row or a patient."""
    return name_matches(title, "id", "patient")


@cache
def _patterns(kind: str) -> list[re.Pattern[str]]:
    return [re.compile(rf"\b(?:{line})\b") for line in _WORDS[kind]]


def is_later_event(title: str) -> bool:
    """Whether the name says that the column was, or may have been, recorded after triage."""
    return name_matches(title, "after_triage", "care", "either_time") and not name_matches(
        title, "before_triage"
    )
