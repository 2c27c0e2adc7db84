"""Proposes who scored: which columns hold scores, which of them are the reference, and whether the table is long."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from audit_core.errors import InputError
from audit_core.scale import Scale
from rater_audit.files.grid import SUMMARY
from rater_audit.files.spelling import find
from rater_audit.files.table import Table
from rater_audit.questions import Answer, Question
from rater_audit.study.apply import values
from rater_audit.study.apply.scorers import scorer_names
from rater_audit.study.model import Study
from rater_audit.study.propose.names import columns_matching, is_id, name_matches, rank, words
from rater_audit.study.propose.sampling import correlation
from rater_audit.study.propose.scales import word_scale
from rater_audit.text import listed

_MOST_OFFERED = 12
_NOT_SCORES = ("time", "birth", "probability", "row_number", "status")


def free_columns(frame: pd.DataFrame, study: Study) -> list[str]:
    """The columns that have no role yet, and neither filter nor group the rows."""
    columns = {title: study.column(title) for title in frame}
    return [title for title, column in columns.items() if not (column.role or column.group or column.keep)]


def holds_scores(cells: pd.Series, scale: Scale | None) -> bool:
    """Whether a column's values could be scores. Words count if a name, or the words themselves, suggest a scale."""
    filled = cells[~values.blank(cells)]
    if filled.empty or (len(filled) > 20 and filled.is_unique and filled.str.isdigit().all()):
        return False
    few_words = scale is None and filled.nunique() <= 12
    if few_words and (name_matches(str(cells.name), "reference", "score") or word_scale([filled])):
        return True
    return bool(np.mean(~np.isnan(values.levels(filled, scale, between=True))) >= 0.5) and not is_prose(
        filled
    )


def is_prose(cells: pd.Series) -> bool:
    """Whether a column's numbers are followed by sentences, and not each by its one label."""
    distinct = cells[~values.blank(cells)].drop_duplicates()
    levels = pd.Series(values.levels(distinct), distinct.index).dropna()
    in_sentences = distinct[levels.index].str.count(r"[^\W\d]{2,}").median() >= 2
    return bool(in_sentences and len(levels) > 1.5 * levels.nunique())


def is_named_otherwise(title: str) -> bool:
    """Whether a column's name says that it holds something other than scores, such as an id, a date or an age."""
    is_trait = name_matches(title, "trait") and not name_matches(title, "score")
    return is_trait or is_id(title) or name_matches(title, *_NOT_SCORES)


def score_columns(sample: pd.DataFrame, study: Study) -> list[str]:
    """The free columns whose names and values could be those of scores."""
    titles = [title for title in free_columns(sample, study) if not is_named_otherwise(title)]
    return [title for title in titles if holds_scores(sample[title], study.scale)]


def is_summary(sample: pd.DataFrame, title: str, members: Sequence[str]) -> bool:
    """Whether a column is the mean of these others, by its name or its values."""
    others = pd.DataFrame({other: values.levels(sample[other]) for other in members if other != title})
    if others.shape[1] < 2:
        return False
    own = values.levels(sample[title])
    is_mean = (abs(own - others.mean(axis=1)) < 0.051).mean() > 0.95 and (own % 1 > 0).any()
    return bool(is_mean) or any(re.fullmatch(SUMMARY, word) for word in words(title).split())


def named_references(sample: pd.DataFrame, names: Sequence[str]) -> list[str]:
    """The columns, or a long table's scorers, whose names say most plainly that they are the reference.

    Without such a name, a series of clinicians such as `nurse_1` and `nurse_2` is the reference.
    """
    named = columns_matching(names, "reference")
    best = [name for name in named if rank(name, "reference") == rank(named[0], "reference")]
    if not best and _differ_in_a_number(staff := columns_matching(names, "staff")):
        best = staff
    in_columns = [name for name in best if name in sample]
    return [name for name in best if name not in sample or not is_summary(sample, name, in_columns)] or best


def are_a_panel(references: Sequence[str], others: Sequence[str]) -> bool:
    """Whether several names are people who scored the same thing, unlike `human_fluency` and `human_coherence`."""
    own = [set(_telling_words(name)) for name in references]
    differing = set.union(*own) - set.intersection(*own)
    elsewhere = {word for name in others if name not in references for word in _telling_words(name)}
    of_people = all(name_matches(name, "staff", "expert") for name in references)
    return not differing or (of_people and differing.isdisjoint(elsewhere))


def reference_question(table: Table, offered: Sequence[str], why: str = "") -> Question:
    """Asks which scores are taken as right. Names that differ only in a number or a letter are offered as a panel."""
    series: dict[tuple[str, ...], list[str]] = {}
    for name in offered:
        series.setdefault(tuple(_without_numbers(name)), []).append(name)
    named = columns_matching(offered, "reference")
    panels = [names for names in (*series.values(), named) if len(names) > 1 and not table.is_matrix]
    answers = [
        *(
            Answer(f"{listed(names)} are a panel", {"reference": names})
            for names in map(list, dict.fromkeys(map(tuple, panels)))
        ),
        *(Answer(f"“{name}” is the reference", {"reference": [name]}) for name in offered[:_MOST_OFFERED]),
    ]
    text = (
        f"Choose the reference in {table.name}: the scores taken as right, against which every other is judged. "
        f"{why or f'It could be any of {listed(offered, 30)}.'}"
    )
    return Question("reference", " ".join([text, *table.notes]), tuple(answers))


def doubted_reference(sample: pd.DataFrame, title: str, others: Sequence[str]) -> str:
    """Why a column that is named as the reference may be none: other columns agree, and none of them with it."""
    scores = [values.levels(sample[other]) for other in others[:_MOST_OFFERED] if other != title]
    with_it = [abs(correlation(values.levels(sample[title]), own)) for own in scores]
    among = [correlation(one, other) for place, one in enumerate(scores) for other in scores[:place]]
    if among and np.max(with_it) < max(0.1, 2.5 / len(sample) ** 0.5) and np.nanmax([0, *among]) > 0.6:
        return (
            f"“{title}” is named like one, but no other column goes with it, while they go with each other."
        )
    return ""


def column_of_scorers(table: Table, names: Sequence[str]) -> str | None:
    """The column that holds all these scorers' names as its values, if the table is a long one."""
    frame = table.frame
    named = [title for title in frame if name_matches(title, "rater", "staff")]
    few = [title for title in frame if 1 < frame[title].nunique() <= max(len(frame) / 2, 2) or title in named]
    for title in sorted(few, key=lambda title: title not in named):
        offered = scorer_names(frame[title]).unique().tolist()
        if all(find(name, offered) for name in names):
            return title
    return None


def refuse_raters_in_rows(table: Table, references: Sequence[str] = ()) -> None:
    """Raise InputError if the table has more columns than rows, and its first column names the scorers."""
    first = table.frame.iloc[:, 0]
    if len(first) >= table.frame.shape[1] or not first.is_unique:
        return
    named = any(find(name, first.tolist()) for name in references) or columns_matching(first, "reference")
    if named or name_matches(str(first.name), "rater"):
        raise InputError(
            f"In {table.name} the raters are in rows, and each column is a case. Transpose it.", "--transpose"
        )


def _without_numbers(name: str) -> list[str]:
    return [word for word in words(name).split() if len(word) > 1 and not word.isdecimal()]


def _differ_in_a_number(names: Sequence[str]) -> bool:
    return len(names) > 1 and len({tuple(_without_numbers(name)) for name in names}) == 1


def _telling_words(name: str) -> list[str]:
    """The words of a name that say what was scored, or which person scored it."""
    usual = ("reference", "staff", "score", "filler")
    return [word for word in _without_numbers(name) if not name_matches(word, *usual)]
