"""Proposes what the columns mean in a table of cases for a model. It is a triage table that needs no sex."""

from dataclasses import replace

import numpy as np
import pandas as pd

from rater_audit.files.table import Table
from rater_audit.questions import Answer, Question
from rater_audit.study.apply import values
from rater_audit.study.apply.columns import ColumnReader
from rater_audit.study.apply.model import ModelCases
from rater_audit.study.model import Study
from rater_audit.study.propose.cells import stated_levels
from rater_audit.study.propose.columns import describe_columns
from rater_audit.study.propose.features import CONSTANT, recodes
from rater_audit.study.propose.female_check import ask_if_sexes_are_reversed
from rater_audit.study.propose.levels import level_scale
from rater_audit.study.propose.names import columns_matching, is_id, name_matches
from rater_audit.study.propose.sampling import correlation, sample_rows
from rater_audit.study.propose.triage import propose_triage

_LONGEST_SCALE = 11
_STATED_IN = 0.05  # the share of notes that must state their own level for that to be asked about


def propose_model(table: Table, study: Study) -> tuple[Study, list[Question]]:
    """Fill in whatever the study leaves open. An expert's level is the reference, and other levels stand beside it."""
    sample = sample_rows(table)
    free = [title for title in sample if study.column(title).role is None]
    for title in columns_matching(free, "sex"):
        if table.frame[title].nunique() < 2:
            study = study.with_column(title, role="unused", reason=CONSTANT)
    if study.is_open("level"):
        study = _with_reference(ColumnReader(table, study), sample, free)
    study, questions = propose_triage(
        table, study.replace(closed_roles=study.closed_roles | {"expert", "staff_sex", "swapped_note"})
    )
    released = [title for title in study.titles("unused") if study.column(title).send]
    offered = [*(free if study.is_open("rater") else ()), *released, *study.titles("feature")]
    levels = [title for title in offered if _holds_levels(sample, study, title)]
    study = study.with_role("feature", released).with_role("rater", levels)
    study = describe_columns(ColumnReader(table, study))
    return study, list(map(_about_the_reference, questions))


def check_cases(table: Table, study: Study, cases: ModelCases) -> list[Question]:
    """Questions on the value for female, and on anything to be sent that tells the model a level."""
    visits, sample = cases.visits, sample_rows(table)
    questions = ask_if_sexes_are_reversed(table, study, visits) if study.title("sex") else []
    levels = study.titles("level", "rater")
    for title in study.titles("feature", "site"):
        column = study.column(title)
        copies = column.send and any(recodes(sample[title], sample[level]) for level in levels)
        if copies and column.topic in ("other", "arrival", "history") and not column.timing:
            text = (
                f"“{title}” goes with the level in nearly every row, so it would give the model the answer."
            )
            answers = (
                Answer("It follows from the level, so hold it back", {"later": [title]}),
                Answer("It was known before the level was given", {"add_features": [title]}),
            )
            questions.append(Question(f"leaking_column:{title}", text, answers))
    if visits.text is not None:
        stated = stated_levels(visits.text)
        telling = np.any([stated == level for level in (visits.level, *cases.table_raters.values())], axis=0)
        if telling.mean() >= _STATED_IN:
            text = (
                f"The notes state their own triage level in {telling.sum():,} of {len(telling):,} rows, which "
                "would give the model the answer. Take the levels out of the notes if you can. Otherwise:"
            )
            answers = (
                Answer("Send no notes", {"text": ""}),
                Answer("These are no triage levels, so send the notes", {"confirm": ["level_in_note"]}),
            )
            questions.append(Question("level_in_note", text, answers))
    return questions


def _with_reference(reader: ColumnReader, sample: pd.DataFrame, free: list[str]) -> Study:
    """The study with a column of levels that is named as an expert's or as the truth, if there is one."""
    for title in columns_matching(free, "expert"):
        if sample[title].nunique() > 2 * _LONGEST_SCALE or is_id(title) or name_matches(title, "not_level"):
            continue
        if (scale := level_scale(reader, title)) and 3 <= scale.size <= _LONGEST_SCALE:
            return reader.study.with_column(title, role="level")
    return reader.study


def _holds_levels(sample: pd.DataFrame, study: Study, title: str) -> bool:
    """Whether a column is named for a level or for whoever gives one, and follows the reference on its scale."""
    reference, scale = study.title("level"), study.scale
    if not (reference and scale) or study.column(title).role not in ("unused", "staff", "feature"):
        return False
    if not name_matches(title, "level", "staff", "expert") or name_matches(title, "not_level"):
        return False
    own, right = (values.levels(sample[each], scale, study.missing) for each in (title, reference))
    filled = ~values.blank(sample[title], study.missing)
    return bool(
        filled.any() and np.isin(own[filled], scale.levels).mean() > 0.9 and correlation(own, right) > 0.3
    )


def _about_the_reference(question: Question) -> Question:
    """The question, with its answers as a model audit takes them."""
    answers = (
        replace(answer, options={"reference": answer.options["level"]})
        if "level" in answer.options
        else answer
        for answer in question.answers
    )
    return replace(question, answers=tuple(answers))
