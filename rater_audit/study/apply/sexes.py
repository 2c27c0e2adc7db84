"""Splits a column of sexes, or of any two values, into a group and its comparator."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from audit_core.arrays import Floats
from audit_core.errors import InputError
from audit_core.swap.cohort import SEXES
from rater_audit.files.spelling import name_key, normalise_text
from rater_audit.questions import OpenQuestions, Question
from rater_audit.study.apply import values
from rater_audit.study.apply.bands import WITHHELD
from rater_audit.study.apply.columns import ColumnReader
from rater_audit.text import listed

_FEMALE = re.compile(
    r"f|w|fem|females?|wom[ae]n|girl|femmes?|feminine?|fille|weiblich|mujer|fem[ei]nino|mulher|♀"
    r"|mme|madame|mlle|mrs|miss|frau"
)
_MALE = re.compile(
    r"m|h|masc|males?|m[ae]n|boy|hommes?|masculin[eo]?|garcon|mannlich|hombre|homem|varon|♂|mr|monsieur|herr"
)
_UNKNOWN = re.compile(
    r"u|x|o|i|unk|unknown|other|autre|inconnue?|ind\w*|non.?binary|intersex"
    r"|declined|refused|not .*|non (?:rens|prec).*|-\d+|9+"
)
MOST_VALUES = 25


@dataclass(frozen=True, eq=False)
class Arms:
    """The two groups that a column compares."""

    first: Floats  # 1 for female (or the value of interest), 0 for the other arm, NaN for neither
    names: tuple[str, str]
    note: str


def sex_of(value: str) -> float:
    """1 if a cell says female in words, 0 if it says male, and NaN for anything else, such as a bare code."""
    word = _word(value)
    return 1.0 if _FEMALE.fullmatch(word) else 0.0 if _MALE.fullmatch(word) else np.nan


def sex_labels(reader: ColumnReader, title: str) -> pd.Series:
    """Each row's value with its label, as `2 Female`, in one spelling; "" if missing."""
    cells = reader.frame[title]
    if known := reader.value_labels(title):
        coded = [cell for cell in cells.unique() if cell.isdigit() and name_key(cell) in known]
        cells = cells.replace({cell: f"{cell} {known[name_key(cell)]}" for cell in coded})
    return values.labels(cells, reader.missing_codes(title))


def commonest_values(column: pd.Series) -> list[str]:
    """Up to 50 of a column's values, the commonest first."""
    return [value for value in column.value_counts().index[:50].tolist() if value]


def read_arms(reader: ColumnReader, title: str) -> Arms:
    """Split a column in two. The second arm is the words for the other sex, else the next commonest value."""
    column, table, labels = reader.study.column(title), reader.table.name, sex_labels(reader, title)
    found, held, about_sex = commonest_values(labels), reader.quoted(title, labels), column.topic == "sex"
    if labels.nunique() > max(MOST_VALUES, len(labels) / 20) or not column.female:
        raise InputError(
            f"“{title}” in {table} holds {held}. Choose a column of sexes, or of two other values."
        )
    if not (first := _matching(found, column.female)):
        raise InputError(f"“{title}” in {table} never holds “{column.female}”. It holds {held}.")
    sexes = {value: sex_of(value) if about_sex else np.nan for value in found}
    own, rest = sexes[first[0]], [value for value in found if value not in first]
    if second := [value for value in rest if sexes[value] == 1 - own]:
        first = [value for value in found if sexes[value] == own]
    else:
        second = _other_arm(labels, [value for value in rest if sexes[value] != 1], about_sex)
    if not second:
        raise InputError(f"“{title}” in {table} holds only {held}. The audit needs rows of both kinds.")
    arm = np.where(labels.isin(first), 1.0, np.where(labels.isin(second), 0.0, np.nan))
    if not about_sex and not column.show:
        first, second = [f"no. 1 {WITHHELD}"], [f"no. 2 {WITHHELD}"]
    if about_sex:
        note = f"In “{title}”, {listed(first)} was read as female and {listed(second)} as male."
    else:
        note = f"“{title}” is not taken to be sex: {listed(first)} is compared with {listed(second)}."
    if neither := int(np.isnan(arm).sum()):
        note += f" Rows with another value or none: {neither:,}."
    return Arms(arm, SEXES if about_sex else (first[0], second[0]), note)


def is_unknown(value: str) -> bool:
    """Whether a cell of a column of sexes says "other" or "unknown"."""
    return bool(_UNKNOWN.fullmatch(_word(value)))


def _other_arm(labels: pd.Series, rest: list[str], about_sex: bool) -> list[str]:
    """The commonest value that is not a word for "unknown". Among codes for sex, it must stand out."""
    plausible = [value for value in rest if not is_unknown(value)] or ([] if about_sex else rest)
    rows = [int((labels == value).sum()) for value in plausible[:2]]
    if about_sex and len(rows) == 2 and 2 * rows[1] > rows[0]:
        text = f"“{labels.name}” holds both {listed(plausible[:2])}, and either could mean male. Which does?"
        answers = {
            f"“{male}” is male, and “{other}” is unknown": {"missing": [f"{labels.name}={other}"]}
            for male, other in (plausible[:2], plausible[1::-1])
        }
        raise OpenQuestions([Question.of("male", text, answers)])
    return plausible[:1]


def _matching(found: list[str], wanted: str) -> list[str]:
    """`wanted` as written, as the code or label of `2 Female`, or as another word for female."""
    wanted_text = normalise_text(wanted)
    same = [value for value in found if name_key(value) == name_key(wanted)]
    parts = [value for value in found if wanted_text in (_word(value), *re.findall(r"^(\d+)\W+\w", value))]
    return same or parts or [value for value in found if sex_of(value) == 1 == sex_of(wanted)]


def _word(value: str) -> str:
    return re.sub(r"^-?\d+\W+(?=[^\W\d])", "", normalise_text(value)).rstrip(".")
