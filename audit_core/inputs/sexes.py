"""A column of sexes, or of any other two values, as two arms."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from audit_core.cases import Floats
from audit_core.errors import InputError
from audit_core.inputs import values
from audit_core.inputs.names import fold, listed, says

_FEMALE = re.compile(
    r"f|w|fem|females?|wom[ae]n|girl|femmes?|feminine?|fille|weiblich|mujer|fem[ei]nino|mulher|♀"
)
_MALE = re.compile(r"m|h|masc|males?|m[ae]n|boy|hommes?|masculin[eo]?|garcon|mannlich|hombre|homem|varon|♂")
_UNKNOWN = re.compile(
    r"u|x|o|i|unk|unknown|other|autre|inconnue?|ind\w*|non.?binary|intersex|declined|refused|not .*|non (?:rens|prec).*"
    r"|-\d+|9+"
)


@dataclass(frozen=True, eq=False)
class Arms:
    first: Floats  # 1 for female (or the value of interest), 0 for the other arm, NaN for neither
    names: tuple[str, str]
    note: str


def guess_female(column: pd.Series) -> str | None:
    """The value that says "female" in words. Codes are never guessed, nor M beside H: it may be mujer."""
    return next((value for value in _by_frequency(column) if _FEMALE.fullmatch(_word(value))), None)


def holds_sexes(column: pd.Series) -> bool:
    """Whether most values are words for a sex, of both kinds."""
    sexes = values.by_value(column, lambda value: _sex(_word(value)))
    return bool((sexes == 1).any() and (sexes == 0).any() and np.isnan(sexes).mean() < 0.5)


def read_arms(column: pd.Series, female: str | None, table: str, missing: tuple[str, ...] = ()) -> Arms:
    """Split the column in two. The second arm is the words for the other sex, else the commonest other value."""
    title, labels = str(column.name), values.labels(column, missing, absent="")
    found = _by_frequency(labels)
    if not female:
        raise InputError(
            f"Choose the value of “{title}” in {table} that means female, or that is to be compared with the "
            f"other. It holds {listed(found) or 'nothing'}."
        )
    first = _matching(found, female)
    if not first:
        raise InputError(f"“{title}” in {table} never holds “{female}”. Choose among {listed(found)}.")
    sexes = {value: _sex(_word(value)) for value in found}
    own, rest = sexes[first[0]], [value for value in found if value not in first]
    second = [value for value in rest if sexes[value] == 1 - own]
    in_words = bool(second)
    if in_words:
        first = [value for value in found if sexes[value] == own]
    else:
        plausible = [value for value in rest if not _UNKNOWN.fullmatch(_word(value)) and sexes[value] != 1]
        if {"1", "2"} <= set(found) and "0" in plausible:
            plausible.remove("0")  # 0 is "not known" in ISO 5218
        second = plausible[:1]
    if not second:
        raise InputError(
            f"“{title}” in {table} holds only {listed(found)}. The audit needs rows of both kinds."
        )
    about_sex = in_words or says(title, "sex") or {_word(first[0]), _word(second[0])} == {"m", "h"}
    arm = np.where(labels.isin(first), 1.0, np.where(labels.isin(second), 0.0, np.nan))
    neither = int(np.isnan(arm).sum())
    if about_sex:
        note = f"In “{title}”, {listed(first)} was read as female and {listed(second)} as male."
        if in_words and own == 0:
            note += " That was chosen, but is the reverse of what the words say."
    else:
        note = f"“{title}” is not taken to be sex: {listed(first)} is compared with {listed(second)}."
    if neither:
        note += f" Rows with another value or none: {neither:,}."
    return Arms(arm, ("female", "male") if about_sex else (first[0], second[0]), note)


def _by_frequency(column: pd.Series) -> list[str]:
    return [value for value in column.value_counts().index[:50] if value]


def _matching(found: list[str], wanted: str) -> list[str]:
    """`wanted` as written, as the code or label of `2 Female`, or as another word for female."""
    same = [value for value, hit in zip(found, values.equals(pd.Series(found), wanted), strict=True) if hit]
    parts = [value for value in found if fold(wanted) in (_word(value), *re.findall(r"^(\d+)\W+\w", value))]
    synonyms = [value for value in found if _sex(_word(value)) == 1 == _sex(fold(wanted))]
    return same or parts or synonyms


def _word(value: str) -> str:
    return re.sub(r"^-?\d+\W+(?=[^\W\d])", "", fold(value)).rstrip(".")


def _sex(word: str) -> float:
    return 1.0 if _FEMALE.fullmatch(word) else 0.0 if _MALE.fullmatch(word) else np.nan
