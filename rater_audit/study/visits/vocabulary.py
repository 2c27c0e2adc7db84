"""Tells what kind of field a triage column is, and what its cells say. The words are in `vocabulary.toml`."""

import re
import tomllib
from importlib.resources import files
from typing import Any

import numpy as np
import pandas as pd

from audit_core.arrays import Mask
from rater_audit.files.spelling import normalise_text
from rater_audit.study.apply import values
from rater_audit.study.propose.names import name_matches, words

KNOWN_KINDS = ("age", "vital", "complaint", "arrival", "history", "background")
OTHER_COMPLAINTS = "Other"

_WORDS = tomllib.loads(
    files("rater_audit.study.propose").joinpath("cell_words.toml").read_text(encoding="utf-8")
)


def is_later_event(title: str) -> bool:
    """Whether the name says that the column was, or may have been, recorded after triage."""
    return name_matches(title, "after_triage", "care", "either_time") and not name_matches(
        title, "before_triage"
    )


def is_coded(title: str) -> bool:
    """Whether the name says that the column's numbers stand for categories: `arrival_mode`, not `age_at_arrival`."""
    if name_matches(title, "age", "vital"):
        return name_matches(title, "category")
    return name_matches(title, "category", "often_coded") and not name_matches(title, "quantity", "birth")


def kind_of(title: str) -> str:
    """Which of `KNOWN_KINDS` the name says, or "other"."""
    if name_matches(title, "complaint") and name_matches(
        title, "chief_complaint"
    ):  # "cc_chest_pain" is no vital sign
        return "complaint"
    return next((kind for kind in KNOWN_KINDS if name_matches(title, kind)), "other")


def measure(title: str) -> dict[str, Any] | None:
    """The units and usual ranges of a measurement that comes in two units."""
    bare = " ".join(re.sub(rf"\b(?:{_WORDS['measures']['filler']})\b", "", words(title)).split())
    return next((known for known in _WORDS["measures"]["known"] if re.fullmatch(known["title"], bare)), None)


def cells_say(column: pd.Series, kind: str) -> Mask:
    """Where a cell's text is of this kind, such as "yes"."""
    pattern = re.compile(_WORDS["cells"][kind])
    return values.by_value(column, lambda text: bool(pattern.search(text))) > 0


def complaint_families(complaints: pd.Series) -> pd.Series:
    """The family of each complaint in words; "" stays ""."""
    names = [*_WORDS["families"], OTHER_COMPLAINTS]
    pattern = re.compile("|".join(rf"\b({family})" for family in _WORDS["families"].values()))

    def family(text: str) -> str:
        match = pattern.search(normalise_text(text[:200]))
        return names[match.lastindex - 1] if match and match.lastindex else OTHER_COMPLAINTS if text else ""

    codes, distinct = pd.factorize(complaints)
    return pd.Series(np.array([*map(family, distinct.tolist())], dtype=object)[codes], dtype="str")
