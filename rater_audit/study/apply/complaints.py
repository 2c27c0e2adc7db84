"""Groups complaints into families, by their words or by a shipped study's ranges of codes."""

import re
import tomllib
from importlib.resources import files

import numpy as np
import pandas as pd

from audit_core.arrays import Floats, Mask
from audit_core.groups import MOST_GROUPS
from rater_audit.files.spelling import normalise_text
from rater_audit.study.apply import values
from rater_audit.study.apply.columns import ColumnReader, are_bare_codes
from rater_audit.study.shipped import layout_of

OTHER_COMPLAINTS = "Other"
_FEWEST = 5  # rows with one complaint, below which its wording could identify a patient
_FAMILIES = tomllib.loads(files(__package__).joinpath("complaint_families.toml").read_text(encoding="utf-8"))
_ANY_FAMILY = re.compile("|".join(rf"\b({family})" for family in _FAMILIES.values()))


def read_complaints(reader: ColumnReader, title: str) -> pd.Series:
    """Each visit's complaint where there are few; else its family. "" if missing."""
    families = layout_of(reader.study).families
    if families and reader.study.column(title).valid:
        codes = reader.levels(title)
        found = [*(in_ranges(codes, ranges) for ranges in families.values()), np.isnan(codes)]
        return pd.Series(np.select(found, [*families, ""], OTHER_COMPLAINTS), dtype="str")
    labels = reader.labels(title)
    rows = labels[labels != ""].value_counts()
    common = labels.isin([*rows.index[rows >= _FEWEST][: MOST_GROUPS - 1], ""])
    if common.mean() < 0.9 and not are_bare_codes(labels):
        by_words = complaint_families(labels)
        if (by_words != OTHER_COMPLAINTS).mean() > min(0.5, common.mean()):
            return by_words
    return reader.shown_labels(title).where(common, OTHER_COMPLAINTS)


def complaint_families(complaints: pd.Series) -> pd.Series:
    """The family of each complaint in words; "" stays ""."""

    def family(text: str) -> str:
        match = _ANY_FAMILY.search(normalise_text(text[:200]))
        if match and match.lastindex:
            return list(_FAMILIES)[match.lastindex - 1]
        return OTHER_COMPLAINTS if text else ""

    rows, distinct = pd.factorize(complaints)
    return values.as_column(map(family, distinct.tolist()), rows)


def holds_complaints(column: pd.Series) -> bool:
    """Whether most cells name a well-known complaint."""
    return bool((~complaint_families(column).isin(["", OTHER_COMPLAINTS])).mean() > 0.6)


def sex_specific_codes(reader: ColumnReader) -> Mask:
    """The visits with a complaint code that, by the shipped study, one sex cannot have."""
    study = reader.study
    ranges = list(layout_of(study).sex_specific.values())
    coded = [title for title in study.titles_with("valid") if "complaint" in str(study.column(title).topic)]
    return reader.any_of(in_ranges(reader.levels(title), ranges) for title in coded if ranges)


def in_ranges(codes: Floats, ranges: list[list[int]]) -> Mask:
    """Where a code lies in any of these ranges, each given by its first and last code."""
    return np.any([(codes >= first) & (codes <= last) for first, last in ranges], axis=0)
