"""Proposes the study of the drawings' labels: a score table with a column of file names."""

import re
from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd

from audit_core.errors import InputError
from rater_audit.files.spelling import IMAGE_SUFFIX, squeeze
from rater_audit.files.table import Table
from rater_audit.questions import Question
from rater_audit.study.apply import values
from rater_audit.study.apply.columns import ColumnReader
from rater_audit.study.apply.items import item_in
from rater_audit.study.apply.scorers import MEMBER, find_scorers, scorer_names, scores_of
from rater_audit.study.model import SHULMAN, Study
from rater_audit.study.propose import scorers
from rater_audit.study.propose.conditions import describe_conditions
from rater_audit.study.propose.names import is_id, name_matches, rank, words
from rater_audit.study.propose.rubrics import NHATS_SCORES, with_nhats, with_rubric_scale
from rater_audit.study.propose.sampling import sample_rows
from rater_audit.study.propose.score_scale import shulman_question
from rater_audit.study.propose.score_values import propose_from_scores


class SheetColumns(NamedTuple):
    """The columns of one scorer's table."""

    file: str
    score: str
    scorer: str | None


def propose_labels(table: Table, study: Study) -> tuple[Study, list[Question]]:
    """The study with everything that it left open. Scores that the table has besides the reference are not audited."""
    sample, questions = sample_rows(table), list[Question]()
    study = _with_items(sample, with_rubric_scale(study))
    if study.is_open("file") and (file := _file_column(sample, scorers.free_columns(sample, study))):
        study = study.with_column(file, role="file")
    with suppress(InputError):  # which reading the table by this study raises again
        if study.title("file"):
            study, questions = _with_reference(table, sample, _with_rater_column(table.frame, study))
        reader = ColumnReader(table, study)
        if not questions and (references := [each for each in find_scorers(reader) if each.is_reference]):
            study = _with_other_columns(sample, with_nhats(study))
            scores = np.concatenate([scores_of(reader, each, None) for each in references])
            study, questions = propose_clock_scale(study, set(scores), f"“{references[0].name}”")
            if study.scale:
                study, questions = propose_from_scores(ColumnReader(table, study), study.scale)
    return describe_conditions(ColumnReader(table, study)), questions


def sheet_columns(table: Table, study: Study, plainly: bool = False) -> SheetColumns | None:
    """Where a table has its file names, its one column of scores and its scorer's name; None if that is unclear.

    The columns that `study` names count in those tables that have them. With `plainly`, scores under a name that
    could be a model's, such as `gpt_score`, do not count.
    """
    sample, named = sample_rows(table), Study(audit="clocks", rubric=study.rubric, scale=study.scale)
    for title, column in study.columns.items():
        if found := table.find(title):
            named = named.with_column(found, role=column.role, group=column.group)
    named = _with_items(sample, named)
    free = scorers.free_columns(sample, named)
    file = named.title("file") or _file_column(sample, free)
    people = [title for title in free if title != file and _names_people(sample, title)]
    who = named.title("rater_name") or next(iter(people), None)
    if who and not study.titles("rater") and _names_audited_raters(table.frame[who]):
        return None
    scores = named.titles("reference", "score") or [
        title
        for title in _score_columns(sample, named.with_role("unused", filter(None, [file, who])))
        if not plainly
        or rank(title, "score") == 0
        or name_matches(title, "reference", "staff")
        or _names_a_total(title)
    ]
    return SheetColumns(file, scores[0], who) if file and len(scores) == 1 else None


def propose_clock_scale(study: Study, scores: Collection[float], whose: str) -> tuple[Study, list[Question]]:
    """The study with its own scale, or else with the usual one for clocks unless these scores speak against it."""
    study = with_rubric_scale(study)
    if not study.scale and (question := shulman_question(scores, whose)):
        return study, [question]
    scale = study.scale or SHULMAN
    return study.replace(scale=scale, worst=study.worst or scale.worst_label), []


def _file_column(sample: pd.DataFrame, free: list[str]) -> str | None:
    found = _first_with_any(
        [t for t in free if sample[t].str.contains(rf"(?i){IMAGE_SUFFIX}(?:#\d+)?$").mean() > 0.5],
        [t for t in free if squeeze(t) == "spid"],
        [
            t
            for t in free
            if re.search(r"\b(file|filename|fichier|image|img|path|drawing|dessin)\b", words(t))
        ],
        [t for t in free if squeeze(t) == "id"],
        [t for t in free if is_id(t) and not name_matches(t, "rater")],
        [t for t in free if t == sample.columns[0] and sample.shape[1] == 2],
    )
    return found[0] if len(found) == 1 else None


def _with_rater_column(frame: pd.DataFrame, study: Study) -> Study:
    """The study with the column that says who scored, if several people have rows for one drawing."""
    if not study.is_open("rater_name") or study.titles("reference", "rater"):
        return study
    if MEMBER in frame:
        return study.with_column(MEMBER, role="rater_name")
    by_file = frame.groupby(str(study.title("file")))
    found = [
        t
        for t in scorers.free_columns(frame, study)
        if _names_people(frame, t) and by_file[t].nunique().max() > 1
    ]
    return study.with_column(found[0], role="rater_name") if len(found) == 1 else study


def _names_people(frame: pd.DataFrame, title: str) -> bool:
    """A column "clinician" names a person if it holds words, and a score if it holds numbers."""
    holds_names = name_matches(title, "id") or np.isnan(values.levels(frame[title])).all()
    is_named_so = title == MEMBER or name_matches(title, "rater")
    return is_named_so or bool(name_matches(title, "staff", "reference") and holds_names)


def _names_audited_raters(column: pd.Series) -> bool:
    """Whether a column of scorers is one of models, or sets a reference apart from others, who are then no panel."""
    names = [name for name in scorer_names(column).unique() if name]
    sets_apart = 0 < len(scorers.named_references(pd.DataFrame(), names)) < len(names)
    return column.name != MEMBER and (sets_apart or words(str(column.name)).startswith("model"))


def _names_a_total(title: str) -> bool:
    return re.search(r"\b(shulman|cdt|clock|horloge)\b|^total( score)?$", words(title)) is not None


def _with_reference(table: Table, sample: pd.DataFrame, study: Study) -> tuple[Study, list[Question]]:
    """In a long table the reference is whoever is named as one, or else everyone who is not audited."""
    if who := study.title("rater_name"):
        if study.is_open("score") and len(found := _score_columns(sample, study)) == 1:
            study = study.with_column(found[0], role="score")
        audited = study.column(who).raters or ()
        others = [name for name in scorer_names(table.frame[who]).unique() if name and name not in audited]
        singled_out = [] if who == MEMBER else scorers.named_references(pd.DataFrame(), others)
        named = () if study.titles("reference") else singled_out or others
        return study.filled_in(who, references=tuple(named), raters=audited), []
    if study.titles("reference") or not study.is_open("reference"):
        return study, []
    found = _score_columns(sample, study)
    is_panel = (
        scorers.named_references(sample, found) == found
        and found
        and scorers.are_a_panel(found, list(sample))
    )
    if len(found) > 1 and not is_panel:
        return study, [scorers.reference_question(table, found)]
    return study.with_role("reference", found), []


def _score_columns(sample: pd.DataFrame, study: Study) -> list[str]:
    """The free columns that are named most plainly as a clock's scores."""
    free = [title for title in scorers.free_columns(sample, study) if not name_matches(title, "id")]
    if nhats := {title: match for title in free if (match := NHATS_SCORES.fullmatch(squeeze(title)))}:
        one_round = len({match["round"] for match in nhats.values()}) == 1
        return [title for title, match in nhats.items() if one_round and not match["by_model"]] or list(nhats)
    numeric = [
        title for title in free if np.isfinite(values.levels(sample[title], study.scale)).any()
    ] or free
    return _first_with_any(
        scorers.named_references(
            sample, [title for title in numeric if not scorers.is_named_otherwise(title)]
        ),
        [title for title in numeric if squeeze(title) == "score"],
        [title for title in numeric if _names_a_total(title)],
        [title for title in numeric if name_matches(title, "score")],
        free if sample.shape[1] == 2 else [],
    )


def _with_items(sample: pd.DataFrame, study: Study) -> Study:
    """The study with the columns that are named after an item of its rubric."""
    named = [title for title in scorers.free_columns(sample, study) if item_in(title, study.rubric)]
    return study.with_role("rubric_item", named) if study.is_open("rubric_item") else study


def _with_other_columns(sample: pd.DataFrame, study: Study) -> Study:
    """The study with every column that has no role unused."""
    for title in sample:
        study = study.filled_in(title, role="unused")
    return study


def _first_with_any(*tiers: list[str]) -> list[str]:
    return next((tier for tier in tiers if tier), [])
