"""Splits a column of sexes, or of any two values, into a group and its comparator."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from audit_core.arrays import Floats, Mask
from audit_core.errors import InputError
from rater_audit.files.spelling import normalise_text
from rater_audit.study.apply import values
from rater_audit.study.columns.groups import WITHHELD, names_people
from rater_audit.study.propose.names import name_matches, words
from rater_audit.study.visits.codebook import ColumnReader, quoted_values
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
_MOST_VALUES = 25
_YES, _NO = ("1", "true", "yes", "y", "oui", "vrai"), ("0", "false", "no", "n", "non", "faux")


@dataclass(frozen=True, eq=False)
class Arms:
    first: Floats  # 1 for female (or the value of interest), 0 for the other arm, NaN for neither
    names: tuple[str, str]
    note: str
    named_female: Mask  # where the value, or the column's name, says female in words


def guess_female(column: pd.Series) -> str | None:
    """The value that says "female", in words or by the column's name, as in `is_female` or `Sex (1=F, 2=M)`.

    Bare codes are never guessed, nor M beside H: it may be mujer.
    """
    found, title = _by_frequency(column), str(column.name)
    if name_matches(title, "not_sex"):
        return None
    meant = [
        code for code, word in re.findall(r"(\d) ?[=:] ?(\w+)", normalise_text(title)) if _sex(word) == 1
    ]
    if flag := re.fullmatch(
        r"(?:(?:is|sexe?|gender|nurse|staff|patient) )*(female|femme|woman|male|homme)", words(title)
    ):
        zero_one = not values.equals(pd.Series(found), "2").any()
        meant = list(_YES if _sex(flag[1]) else _NO) if zero_one else []
    in_words = (value for value in found if _FEMALE.fullmatch(_word(value)))
    return next(in_words, None) or next(
        (value for value in found if values.name_key(value) in map(values.name_key, meant)), None
    )


def holds_sexes(column: pd.Series) -> bool:
    """Whether most values are words for a sex, of both kinds."""
    sexes = values.by_value(column, lambda value: _sex(_word(value)))
    both = (sexes == 1).any() and (sexes == 0).any() and np.isnan(sexes).mean() < 0.5
    return bool(both) and not name_matches(str(column.name), "not_sex")


def is_about_sex(column: pd.Series) -> bool:
    """Whether a column holds sexes, by its name or its words. So does no column at all."""
    return column.empty or name_matches(str(column.name), "sex") or holds_sexes(column)


def read_arms(reader: ColumnReader, title: str, female: str | None) -> Arms:
    """Split a column in two. The second arm is the words for the other sex, else the next commonest value."""
    table = reader.table.name
    labels = values.labels(reader.codes_with_labels(title), reader.missing, absent="")
    found, held = _by_frequency(labels), quoted_values(labels)
    if labels.nunique() > max(_MOST_VALUES, len(labels) / 20):
        raise InputError(
            f"“{title}” in {table} holds {held}. Choose a column of sexes, or of two other values."
        )
    if not female:
        raise InputError(
            f"Choose the value of “{title}” in {table} that means female, or that is to be compared with the "
            f"other. It holds {held}."
        )
    first = _matching(found, female)
    if not first:
        raise InputError(f"“{title}” in {table} never holds “{female}”. It holds {held}.")
    other_field = name_matches(title, "not_sex")  # W and H may be White and Hispanic
    sexes = {value: np.nan if other_field else _sex(_word(value)) for value in found}
    own, rest = sexes[first[0]], [value for value in found if value not in first]
    second = [value for value in rest if sexes[value] == 1 - own]
    in_words = bool(second)
    if in_words:
        first = [value for value in found if sexes[value] == own]
    else:
        second = _other_arm(labels, [value for value in rest if sexes[value] != 1], table)
    if not second:
        raise InputError(f"“{title}” in {table} holds only {held}. The audit needs rows of both kinds.")
    about_sex = not other_field and (in_words or name_matches(title, "sex") or own == sexes[second[0]] == 0)
    arm = np.where(labels.isin(first), 1.0, np.where(labels.isin(second), 0.0, np.nan))
    neither = int(np.isnan(arm).sum())
    if not about_sex and names_people(reader.frame[title]):
        first, second = [f"no. 1 {WITHHELD}"], [f"no. 2 {WITHHELD}"]
    if about_sex:
        note = f"In “{title}”, {listed(first)} was read as female and {listed(second)} as male."
    else:
        note = f"“{title}” is not taken to be sex: {listed(first)} is compared with {listed(second)}."
    if neither:
        note += f" Rows with another value or none: {neither:,}."
    names = ("female", "male") if about_sex else (first[0], second[0])
    return Arms(arm, names, note, (labels == guess_female(labels)).to_numpy())


def _other_arm(labels: pd.Series, rest: list[str], table: str) -> list[str]:
    """The commonest value that is not a word for "unknown". Among codes for sex, it must stand out."""
    title = str(labels.name)
    plausible = [value for value in rest if not _UNKNOWN.fullmatch(_word(value))]
    plausible = plausible or ([] if name_matches(title, "sex") else rest)
    rows = [int((labels == value).sum()) for value in plausible[:2]]
    if name_matches(title, "sex") and len(rows) == 2 and 2 * rows[1] > rows[0]:
        raise InputError(
            f"“{title}” in {table} holds both {listed(plausible[:2])}, and either could mean male. "
            "Give the other as a missing code, or write the sexes in words."
        )
    return plausible[:1]


def _by_frequency(column: pd.Series) -> list[str]:
    return [value for value in column.value_counts().index[:50] if value]


def _matching(found: list[str], wanted: str) -> list[str]:
    """`wanted` as written, as the code or label of `2 Female`, or as another word for female."""
    same = [value for value, hit in zip(found, values.equals(pd.Series(found), wanted), strict=True) if hit]
    parts = [
        value
        for value in found
        if normalise_text(wanted) in (_word(value), *re.findall(r"^(\d+)\W+\w", value))
    ]
    synonyms = [value for value in found if _sex(_word(value)) == 1 == _sex(normalise_text(wanted))]
    return same or parts or synonyms


def _word(value: str) -> str:
    return re.sub(r"^-?\d+\W+(?=[^\W\d])", "", normalise_text(value)).rstrip(".")


def _sex(word: str) -> float:
    return 1.0 if _FEMALE.fullmatch(word) else 0.0 if _MALE.fullmatch(word) else np.nan
