"""Proposes which column holds the sex, and which of its values means female."""

import re

import numpy as np
import pandas as pd

from rater_audit.files.spelling import name_key, normalise_text
from rater_audit.questions import Answer, Question
from rater_audit.study.apply import values
from rater_audit.study.apply.columns import ColumnReader
from rater_audit.study.apply.sexes import MOST_VALUES, commonest_values, is_unknown, sex_labels, sex_of
from rater_audit.study.model import Study
from rater_audit.study.propose.names import name_matches, words

_YES, _NO = ("1", "true", "yes", "y", "oui", "vrai"), ("0", "false", "no", "n", "non", "faux")


def propose_female(reader: ColumnReader, title: str, option: str = "female") -> tuple[Study, list[Question]]:
    """The study with this column's topic and its value for female, or a question whose answers set `option`."""
    labels, study = sex_labels(reader, title), reader.study
    if is_about_sex(labels):
        study = study.filled_in(title, topic="sex")
    found, female = commonest_values(labels), guess_female(labels)
    if study.column(title).female or female or len(found) > MOST_VALUES:
        return study.filled_in(title, female=female), []
    meaning = "means female" if is_about_sex(labels) else "is to be compared with the other"
    offered = sorted(value for value in found if not is_unknown(value))
    if not is_about_sex(labels) and not study.column(title).show:
        return study, []  # they may be people's names, which no message repeats
    answers = tuple(Answer(f"“{value}” {meaning}", {option: value}) for value in offered)
    text = f"Which value of “{title}” {meaning}? The other choice reverses every finding."
    return study, [Question(option, text, answers, independent=len(offered) == 2)] if answers else []


def guess_female(column: pd.Series) -> str | None:
    """The value that says "female", in words or by the column's name, as in `is_female` or `Sex (1=F, 2=M)`.

    Bare codes are never guessed, nor M beside H: it may be mujer.
    """
    found, title = commonest_values(column), str(column.name)
    if name_matches(title, "not_sex"):
        return None
    meant = [
        code for code, word in re.findall(r"(\d) ?[=:] ?(\w+)", normalise_text(title)) if sex_of(word) == 1
    ]
    if flag := re.fullmatch(
        r"(?:(?:is|sexe?|gender|nurse|staff|patient) )*(female|femme|woman|male|homme)", words(title)
    ):
        zero_one = not values.equals(pd.Series(found), "2").any()
        meant = list(_YES if sex_of(flag[1]) else _NO) if zero_one else []
    by_name = (value for value in found if name_key(value) in map(name_key, meant))
    return next((value for value in found if sex_of(value) == 1), None) or next(by_name, None)


def holds_sexes(column: pd.Series) -> bool:
    """Whether most values are words for a sex, of both kinds. Under "race", W and H are White and Hispanic."""
    sexes = values.by_value(column, sex_of)
    both = (sexes == 1).any() and (sexes == 0).any() and np.isnan(sexes).mean() < 0.5
    return bool(both) and not name_matches(str(column.name), "not_sex")


def is_about_sex(column: pd.Series) -> bool:
    """Whether a column holds sexes, by its name or its words."""
    return holds_sexes(column) or (
        name_matches(str(column.name), "sex") and not name_matches(str(column.name), "not_sex")
    )
