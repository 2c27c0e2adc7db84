"""Proposes the column of a score table that says how many cases each row stands for."""

import numpy as np
import pandas as pd

from audit_core.scale import MAX_LEVELS
from rater_audit.questions import Answer, Question
from rater_audit.study.apply import values
from rater_audit.study.model import Study
from rater_audit.study.propose.names import columns_matching, is_id
from rater_audit.study.propose.scorers import free_columns


def propose_count(frame: pd.DataFrame, study: Study) -> tuple[Study, list[Question]]:
    """A column named like a count is one if the table has no ids and lists each combination once.

    If only one of the two holds, it is asked about.
    """
    free = free_columns(frame, study) if study.is_open("count") else []
    for title in columns_matching(free, "count"):
        others = frame.drop(columns=title)
        most_levels = min(MAX_LEVELS, max(20, len(frame) - 1))
        ids = [other for other in others if is_id(other) or frame[other].nunique() > most_levels]
        counts = values.numbers(frame[title])
        if len(ids) == others.shape[1] or np.mean((counts >= 0) & (counts % 1 == 0)) <= 0.5:
            continue
        repeats = others.drop(columns=ids).duplicated().any()
        if not (ids or repeats):
            return study.with_column(title, role="count"), []
        return study, [] if ids and repeats else [_question(frame[title])]
    return study, []


def ask_about_unnamed_counts(frame: pd.DataFrame, study: Study) -> list[Question]:
    """Asks about whole numbers that peak where the one rater agrees, if each pair of scores has one row."""
    references, raters = study.titles("reference"), study.titles("rater")
    if not study.is_open("count") or len(references) > 1 or not 8 <= len(frame) <= 2_000:
        return []
    for title in [*raters, *free_columns(frame, study)]:
        pair = [*references, *(rater for rater in raters if rater != title)]
        if len(pair) != 2 or frame.duplicated(pair).any() or frame[pair[0]].nunique() > len(frame) / 2:
            continue
        counts = pd.Series(values.numbers(frame[title]))
        error = pd.Series(abs(values.levels(frame[pair[0]]) - values.levels(frame[pair[1]])))
        are_whole = (counts >= 0).all() and not (counts % 1).any() and not (error % 1).any()
        if are_whole and min(counts.nunique(), error.nunique()) > 1 and counts.corr(error, "spearman") < -0.5:
            return [_question(frame[title])]
    return []


def _question(cells: pd.Series) -> Question:
    text = (
        f"Does “{cells.name}” say how many cases each row stands for? If so there are "
        f"{np.nansum(values.numbers(cells)):,.0f} cases, and if not {len(cells):,}."
    )
    answers = Answer("It counts cases", {"count": cells.name}), Answer("Each row is one case", {"count": ""})
    return Question("unused_count", text, answers)
