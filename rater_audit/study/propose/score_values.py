"""Completes a study from the scores themselves, once it is known who gave them."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from audit_core.arrays import Floats
from audit_core.scale import Scale
from audit_core.scores.panel import consensus
from rater_audit.files import declared
from rater_audit.questions import Question
from rater_audit.study.apply.columns import ColumnReader
from rater_audit.study.apply.score_cases import case_rows
from rater_audit.study.apply.scorers import Scorer, find_scorers, marked_rows
from rater_audit.study.model import Study
from rater_audit.study.propose import score_checks, score_scale


def propose_from_scores(reader: ColumnReader, scale: Scale) -> tuple[Study, list[Question]]:
    """The study with its scale and direction, and questions on failed ratings, other scales and pooled conditions.

    `scale` is the study's own, or else that of the reference alone. Failed ratings are asked about first, since
    they would distort every other check.
    """
    table, study = reader.table, _with_marked_raters(reader)
    reader = ColumnReader(table, study)
    everyone = find_scorers(reader)
    cases, references = case_rows(reader, everyone), [each for each in everyone if each.is_reference]
    scores = {each.name: cases.scores(reader, each, scale) for each in everyone}
    raters = {each.name: scores[each.name] for each in everyone if not each.is_reference}
    members = {each.name: scores[each.name] for each in references}
    reference = consensus(members, scale) if len(members) > 1 else scores[references[0].name]
    if not (scale.offsets(reference) >= 0).any():
        return study.replace(scale=scale), []

    first: list[Question | None] = [*score_checks.failure_questions(reader, cases, reference, raters, scale)]
    if not (study.scale or scale.names):
        first.append(score_scale.order_question(reader, everyone))
    if questions := [each for each in first if each and each.code not in study.confirmed]:
        return study, questions
    if not study.scale and declared.category_order(table.frame[references[0].column]):
        study = study.replace(scale=replace(scale, worst="low"))
    elif not study.scale:
        wider = score_scale.widened(scale, reference, list(raters.values()), references)
        study = study.replace(scale=replace(wider, worst="low"), off_scale=())
    study, questions = score_scale.propose_worst(ColumnReader(table, study), references, reference)
    assert study.scale
    scale = study.scale
    misfits = dict(_range_questions(study, scale, everyone, scores, reference))
    strays = score_scale.stray_values(reader, [each for each in everyone if each.name not in misfits], scale)
    if study.off_scale is None:  # the scale has just been given, so what lies off it is known to
        study = study.replace(off_scale=tuple(strays))
    questions += misfits.values()
    questions += [
        score_scale.stray_question(study, v, strays[v]) for v in strays if v not in (study.off_scale or ())
    ]
    if study.audit == "scores" and cases.case is None:
        usable = {name: np.where(scale.offsets(own) < 0, np.nan, own) for name, own in raters.items()}
        reference = np.where(scale.offsets(reference) < 0, np.nan, reference)
        study, further = score_checks.propose_conditions(ColumnReader(table, study), cases, reference, usable)
        questions += further
    return study, questions


def _with_marked_raters(reader: ColumnReader) -> Study:
    """Of several raters, a column of failures marks those who give one score or none in its marked rows."""
    study, frame, raters = reader.study, reader.frame, reader.study.titles("rater")
    for title in study.titles("failed"):
        marked = frame[marked_rows(frame[title], study.column(title).events)]
        marks = tuple(name for name in raters if marked[name].replace("", None).nunique() <= 1)
        if 0 < len(marks) < len(raters):
            study = study.filled_in(title, marks=marks)
    return study


def _range_questions(
    study: Study, scale: Scale, everyone: list[Scorer], scores: dict[str, Floats], reference: Floats
) -> Iterator[tuple[str, Question]]:
    """Each rater or member of a panel whose scores run the other way or over another range, with its question."""
    raters = [each.name for each in everyone if not each.is_reference]
    for name in scores if len(scores) - len(raters) > 1 else raters:
        others = [other for other in raters if other != name and name in raters and study.audit == "scores"]
        question = score_scale.range_question(name, scores[name], reference, scale, others)
        if question and name not in study.rater_ranges:
            yield name, question
