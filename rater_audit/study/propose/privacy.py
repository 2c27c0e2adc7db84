"""Proposes whether a column's values may name groups in a report, and whether they may go to a model.

Both start from no. Values are shown only if they are plainly categories, and sent only if they are clinical content.
"""

import re
from collections.abc import Callable

import pandas as pd

from rater_audit.files.spelling import is_blank
from rater_audit.rewrite.words import FOLDER, load_words
from rater_audit.study.apply import values
from rater_audit.study.model import Column
from rater_audit.study.propose.names import is_id, name_matches

_FIRST_NAMES = load_words(FOLDER / "first_names.toml")["names"]
# A name with a title or an initial: "Dr Okafor", "J. Okafor", "Okafor, RN".
_TITLED = re.compile(
    r"^(?:(?i:dr|doctor|docteur|pr|prof|mrs?|ms|mme|nurse|sister)\.? |[A-Z]\. ?)[A-ZÀ-Þ]\w"
    r"|\w,? (?:RN|MD|NP|IDE|[A-Z]\.)$"
)
# A long number or one in parts, as ids, dates and telephone numbers are; an e-mail address; a British or Canadian postcode.
_IDENTIFYING = re.compile(
    r"(?<![\d.])\d{5}|\d+[-/. ]\d+[-/. ]\d\d|\w@\w|^[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z][A-Z\d]$"
)
_CLINICAL = ("age", "vital", "chief_complaint", "complaint", "history")
_RECORD_WORDS = ("arrival", "vital", "complaint", "history", "background", "female", "male")
_VALUES_LOOKED_AT = 60


def may_be_shown(cells: pd.Series, column: Column) -> bool:
    """Whether a column's values are plainly categories or measurements, and so name no person."""
    title, distinct = str(cells.name), _some_values(cells)
    if column.kind in ("birth_date", "date", "id"):
        return False
    of_people = name_matches(title, "staff", "agent")
    if (column.labels and not of_people) or _most(distinct, lambda value: name_matches(value, "no_person")):
        return True
    if name_matches(title, "patient", "contact", "done_by"):
        return False
    if name_matches(title, "site", "condition", "chief_complaint") and not of_people:
        return True  # a hospital or a model may be called after someone, and may have a long number
    if (is_id(title) and not name_matches(title, "code")) or _most(distinct, _is_personal_name):
        return name_matches(title, "code") and not of_people
    seldom_repeats = len(distinct) > 20 and _is_nearly_unique(cells)
    if column.kind != "number" and (seldom_repeats or _most(distinct, _IDENTIFYING.search)):
        return False
    if name_matches(title, "person", "staff_id", unless=["rater", "code", "trait"]):
        return False
    if 2 * sum(map(_is_no_surname, distinct)) >= len(distinct):
        return True
    if of_people:
        return False
    is_plain = _most(distinct, lambda value: value[0].islower() or len(value) <= 2)
    return is_plain or name_matches(title, "code", "trait", "plain_category")


def may_be_sent(cells: pd.Series, column: Column) -> bool:
    """Whether a column is clinical content, with values that look like no id and no person's name."""
    title, distinct = str(cells.name), _some_values(cells)
    if column.kind == "birth_date":
        return True  # as the age alone
    is_personal = column.topic in ("race", "background") or name_matches(title, "contact", "patient")
    if is_personal or column.kind == "date":
        return False
    if column.topic in _CLINICAL and not name_matches(title, "agent", "staff", "person"):
        if _most(distinct, _is_personal_name):
            return False
        in_codes = column.topic in ("chief_complaint", "complaint") and not _is_nearly_unique(cells)
        identifying = looks_like_ids(cells) or _most(distinct, _IDENTIFYING.search)
        return in_codes or column.kind == "text" or not identifying
    return bool(column.show) and column.kind != "text" and not looks_like_ids(cells)


def looks_like_ids(cells: pd.Series) -> bool:
    """Whether a column holds long whole numbers of many values, or codes or whole numbers that seldom repeat."""
    if (distinct := sum(map(bool, cells.unique().tolist()))) <= 20:
        return False
    filled = cells[cells != ""]
    is_long = values.matching(filled, r"(?:\d\D*){6}").mean() >= 0.5
    if not (is_long or (distinct > 200 and _is_nearly_unique(filled))):
        return False
    is_code = values.matching(filled, r"^[^\W\d]{0,4}[\W_]?\d[\w./ -]*$").mean() > 0.9
    has_fractions = values.matching(filled, r"^[-+]?\d*\.\d+(?:[eE][-+]?\d+)?$").any()
    return bool(is_code and not has_fractions and filled.str.count(" ").mean() < 3)


def _some_values(cells: pd.Series) -> list[str]:
    return [value for value in cells.unique()[:_VALUES_LOOKED_AT].tolist() if not is_blank(value)]


def _is_nearly_unique(cells: pd.Series) -> bool:
    return bool(cells.nunique() > 0.8 * (cells != "").sum())


def _most(distinct: list[str], fits: Callable[[str], object]) -> bool:
    return 2 * sum(bool(fits(value)) for value in distinct) > len(distinct)


def _is_personal_name(value: str) -> bool:
    parts = re.findall(r"[^\W\d_]+", value[:100].lower())
    return len(parts) <= 4 and (bool(_TITLED.search(value)) or not _FIRST_NAMES.isdisjoint(parts))


def _is_no_surname(value: str) -> bool:
    """Whether a value is a number, a short code, a letter, a well-known word or a phrase such as "Dolor abdominal"."""
    if re.fullmatch(r"[^\W\d]+(?: [a-zà-ÿ]+)+", value) and not value.islower():
        return True
    is_well_known = name_matches(value, "plain_value", "no_person", *_RECORD_WORDS)
    return len(value) == 1 or any(map(str.isdigit, value)) or is_well_known
