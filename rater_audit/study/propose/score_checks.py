"""Tests a score table's unused columns, whatever their names: one may mark failed ratings or separate experiments."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import stats

from audit_core.arrays import Floats, Mask
from audit_core.scale import Scale
from rater_audit.questions import Answer, Question
from rater_audit.study.apply import values
from rater_audit.study.apply.columns import ColumnReader
from rater_audit.study.apply.score_cases import CaseRows
from rater_audit.study.apply.scorers import ANY_VALUE
from rater_audit.study.model import Study
from rater_audit.study.propose.conditions import (
    MOST_CONDITIONS,
    chance_of_difference,
    is_crossed,
    pooling_question,
)
from rater_audit.study.propose.names import columns_matching, name_matches
from rater_audit.text import counted, listed

_MOST_CASES = 5_000  # enough to find a column that marks failures
_FEW_VALUES = 6
_MANY_CASES = 30  # with fewer, resampling whole cases gives a poor interval
_CLEAR = 0.005  # the chance of asking about a column under which the raters behave alike


def failure_questions(
    reader: ColumnReader, cases: CaseRows, reference: Floats, raters: dict[str, Floats], scale: Scale
) -> Iterator[Question]:
    """Asks about each unused column that marks rows in which a rater gives one score, whatever the case."""
    step = 1 + len(reference) // _MOST_CASES
    for title in reader.study.titles("unused"):
        column = reader.frame[title]
        for events in _possible_marks(column.iloc[:: 1 + len(column) // _MOST_CASES]):
            marked = column.ne("").to_numpy() if events == [ANY_VALUE] else column.isin(events).to_numpy()
            rows = {name: marked[cases.of_scorer[name]] & ~np.isnan(own) for name, own in raters.items()}
            hit = [
                n
                for n in raters
                if _is_a_default(raters[n][::step], reference[::step], rows[n][::step], scale)
            ]
            if hit:
                yield _failure_question(title, events, hit[0], raters[hit[0]][rows[hit[0]]], scale)
                break


def propose_conditions(
    reader: ColumnReader, cases: CaseRows, reference: Floats, raters: dict[str, Floats]
) -> tuple[Study, list[Question]]:
    """The study with the conditions of a wide table that can be audited together, and questions on the others.

    The same cases under two prompts or models cannot be, if the raters behave differently under them, or if no id
    says which rows are the same case. Several questions about each item can: they are different cases.
    """
    study, questions = reader.study, []
    patient = study.title("patient") or repeated_id(reader.frame[study.titles("unused")])
    item = values.clusters(cases.by_case(reader.frame[patient])) if patient else None
    fixed = item is not None and (pd.Series(reference).groupby(item).nunique() <= 1).mean() > 0.9
    for title in study.titles("unused"):
        cells = cases.by_case(reader.frame[title])
        if study.column(title).group or not 1 < cells[cells != ""].nunique() <= MOST_CONDITIONS:
            continue
        named, crossed = name_matches(title, "condition"), item is not None and is_crossed(item, cells)
        same_cases = fixed if crossed else _have_the_same_references(reference, cells)
        differing = (
            _differing_rater(reference, raters, cells) if same_cases or (named and not crossed) else None
        )
        if differing or (named and same_cases and not crossed):
            questions.append(
                _pooling_question(reader, title, differing, item is not None or not same_cases, patient)
            )
        elif crossed or named:
            study = study.with_role("condition", [title])
    return study, questions


def repeated_id(frame: pd.DataFrame) -> str | None:
    """A patient's id whose values repeat or, without one, a case's id that does."""
    patients = columns_matching(frame, "patient")
    not_cases = ("staff", "rater", "row_number", "person", "chief_complaint")
    cases = [title for title in columns_matching(frame, "id") if not name_matches(title, *not_cases)]
    for title in patients or sorted(cases, key=lambda title: -frame[title].nunique())[:1]:
        clusters = values.clusters(frame[title]).max() + 1
        if (2 if patients else _MANY_CASES) <= frame[title].nunique() and clusters < len(frame):
            return title
    return None


def repeated_case_column(frame: pd.DataFrame, reference: Floats) -> str | None:
    """A column whose values each stand in the same number of rows, all with one reference score."""
    for title, cells in frame.items():
        sizes = cells.value_counts()
        if len(sizes) >= _MANY_CASES and sizes.median() > 1 and (sizes == sizes.median()).mean() >= 0.8:
            fixed = (pd.Series(reference).groupby(cells.to_numpy()).nunique() <= 1).mean() > 0.9
            if fixed and len(sizes) > 2 * pd.Series(reference).nunique():
                return str(title)
    return None


def _possible_marks(cells: pd.Series) -> Iterator[list[str]]:
    """The sets of a column's values that could mean "failed", the widest first."""
    found = cells.value_counts().index.tolist()
    if len(found) > _FEW_VALUES:
        yield from ([[ANY_VALUE], [""]] if "" in found else [])
    elif (
        len(found) > 1 and np.isfinite(values.levels(pd.Series(found))).sum() <= max(2, len(found) - 1)
    ) or "200" in found:
        yield from ([found[1:]] if len(found) > 2 else [])
        yield from ([value] for value in found[::-1])


def _is_a_default(scores: Floats, reference: Floats, marked: Mask, scale: Scale) -> bool:
    """Whether the marked cases all have one score, which their reference scores do not account for.

    If no like case has that score, the mark may only restate the score. The marked cases must then vary in their
    reference clearly more than other cases with one score do.
    """
    known = ~np.isnan(scores) & (scale.offsets(reference) >= 0)
    marked, rest = marked & known, ~marked & known
    if marked.sum() < 3 or rest.sum() < 10 or np.ptp(scores[marked]) > 0 or np.ptp(reference[marked]) == 0:
        return False
    error, level = abs(scores - reference), np.round(reference)
    if error[marked].mean() <= error[rest].mean():
        return False
    same = pd.Series(scores[rest] == scores[marked][0]).groupby(level[rest]).agg(["sum", "size"])
    same = same.reindex(level[marked], fill_value=0)
    if same["sum"].any():
        return bool(np.log10((same["sum"] + 0.5) / (same["size"] + 1)).sum() < -5)
    around = reference[rest] - pd.Series(reference[rest]).groupby(np.round(scores[rest])).transform("mean")
    ratio = reference[marked].var(ddof=1) / max(around.var(), 0.05)
    return bool(ratio > 1.5 and stats.f.sf(ratio, marked.sum() - 1, rest.sum() - 1) < 0.001)


def _failure_question(title: str, events: list[str], rater: str, scores: Floats, scale: Scale) -> Question:
    unquotable = any(len(event) > 30 for event in events) and "" not in events
    held = (
        "is not empty" if events == [ANY_VALUE] else "is empty" if events == [""] else f"is {listed(events)}"
    )
    score = scale.label(scale.positions(scores[:1]))[0] if scale.names else f"{scores[0]:g}"
    text = (
        f"In all {counted(len(scores), 'row')} where “{title}” {'has certain values' if unquotable else held}, "
        f"“{rater}” gives {score}, whatever the reference. Counted as scores, they pull it toward {score}. "
        "Did these ratings fail?"
    )
    answers = (
        Answer("They failed, and are no scores", {"failed": {title: events}}),
        Answer("They are real scores", {"confirm": [f"failed_ratings:{title}"]}),
    )
    return Question(f"failed_ratings:{title}", text, answers, independent=True)


def _have_the_same_references(reference: Floats, cells: pd.Series) -> bool:
    """Whether each value of a column has exactly as many cases at each level as every other has."""
    counts = pd.crosstab(reference, cells.to_numpy())
    return bool(len(counts) > 1 and (counts.nunique(axis=1) == 1).all())


def _differing_rater(reference: Floats, raters: dict[str, Floats], cells: pd.Series) -> str | None:
    """A rater whose lean, or whose pull toward the middle, clearly differs between the column's values."""
    outward = reference - np.nanmean(reference)
    for name, scores in raters.items():
        chances = (chance_of_difference((scores - reference) * weight, cells) for weight in (1, outward))
        if min(chances) < _CLEAR / (2 * len(raters)):
            return name
    return None


def _pooling_question(
    reader: ColumnReader, title: str, differing: str | None, independent_cases: bool, item: str | None
) -> Question:
    effects = [
        f"“{differing}” errs differently under each, and a result over all of them would describe none."
        if differing
        else "",
        ""
        if independent_cases
        else "They seem to be the same cases, which together would count more than once.",
    ]
    apart = [Answer("Compare them as groups, beside a result over all", {"groups": [title]})]
    if item and len(scores := reader.study.titles("rater")) == 1:
        long = {"item": item, "rater_column": title, "score_column": scores[0]}
        apart.insert(0, Answer("Audit each as a rater of its own", long))
    return pooling_question(reader, title, " ".join(filter(None, effects)), apart)
