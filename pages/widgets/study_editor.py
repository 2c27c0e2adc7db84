"""The one editor in which the user checks and corrects what a table means, for every audit."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from typing import Any, TypeVar

import streamlit as st

from audit_core.errors import InputError
from audit_core.scale import Scale
from pages.widgets import controls, questions, running, study_files
from pages.widgets.blocks import escape_markdown, write_text
from pages.widgets.breakdowns import breakdowns
from pages.widgets.column_rows import NAME_WIDTH, ColumnRows
from pages.widgets.draft import Draft, Step
from pages.widgets.page_state import Job
from rater_audit.audits import triage
from rater_audit.audits.settle import Settled
from rater_audit.questions import OpenQuestions
from rater_audit.study.apply.columns import ColumnReader
from rater_audit.study.apply.model import ModelCases
from rater_audit.study.apply.scorers import scorer_names
from rater_audit.study.apply.worst_end import directed_scale
from rater_audit.study.model import Study

Cases = TypeVar("Cases")
_MOST_CHOICES = 500


def settle_job(draft: Draft, settle: Callable[..., Settled[Cases]], *sources: Any) -> Job:
    """The work of completing the user's study, with an audit's `settle(*sources, options)`."""
    return draft.state.job("settle", settle, *sources, draft.kind.of(study=draft.study))


def study_editor(
    draft: Draft, settle: Callable[..., Settled[Cases]], *sources: Any
) -> tuple[Settled[Cases], Cases]:
    """Draw the questions and the editor, and return the study with its cases. A question or an error ends the page."""
    job = settle_job(draft, settle, *sources)
    finished = job.finished(wait=running.MOMENT)
    if finished and not job.error:
        draft.state.choices["settled"] = job.result
    shown = draft.settled  # while a change is being checked, the editor stays in place
    questions.ask(draft, job.questions or (shown.questions if shown and not job.error else ()))
    with st.container():
        if shown:
            _editor(draft, shown)
    settled: Settled[Cases] = running.result_of(job, finished)
    if settled.cases is None:
        raise settled.error or OpenQuestions(settled.questions)
    _reading_notes(draft, settled.cases.visits if isinstance(settled.cases, ModelCases) else settled.cases)
    return settled, settled.cases


def _reading_notes(draft: Draft, cases: Any) -> None:
    """What was done in reading the cases."""
    for notice in cases.notices:
        st.warning(escape_markdown(notice.text))
    if cases.provenance.notes:
        with controls.folded(draft.state.choices, "Notes from reading the data"), st.container(gap="xxsmall"):
            for note in cases.provenance.notes:
                write_text(note, "aside")


def adopt_direction(draft: Draft) -> None:
    """Make the worst end that was chosen beside a result part of the study, and run the audit again with it."""
    end, settled = draft.state.choices.get("view", {}).pop("worst", None), draft.settled
    if end and settled and (scale := settled.study.scale):
        level = replace(scale, worst=end).worst_label
        draft.take(Step(lambda study: study.replace(worst=level)))
        draft.state.choices["run at once"] = True


def _editor(draft: Draft, settled: Settled[Any]) -> None:
    choices, study = draft.state.choices, settled.study
    if choices.get("listed") is not settled:
        choices |= {"listed": settled, "values of": cache(partial(_values_for, settled))}
    rows = ColumnRows(draft, settled, choices["values of"])
    if settled.fit:
        write_text(settled.fit.sentence, "standing")
    scale_sentence(draft, study)
    if not settled.table.frame.columns.empty:  # drawings scored by their folders have no table
        rows.draw()
        breakdowns(rows)
    study_files.keep_and_label(draft, settled)


def _values_for(settled: Settled[Any], title: str, fact: str) -> list[str]:
    """The values of a column that this fact about it can name, the commonest first."""
    study = settled.study
    names_a_group = fact in ("comparator", "keep")  # which may be an age band
    if names_a_group and study.audit in ("triage", "model"):
        return triage.value_choices(settled, title, families=fact == "keep")
    values = settled.table.frame[title]
    if fact in ("references", "raters"):
        values = scorer_names(values)
    elif names_a_group or study.column(title).role == "outcome":
        values = ColumnReader(settled.table, study).labels(title)
    return [value for value in values.value_counts().index[:_MOST_CHOICES] if value]


def scale_sentence(draft: Draft, study: Study) -> None:
    """The scale and its direction as a sentence, and a control for each."""
    scale, worst = study.scale, "most urgent" if study.audit in ("triage", "paired", "model") else "worst"
    ends = [scale.labels[0], scale.labels[-1]] if scale else []
    end = directed.worst_label if (directed := _directed(study)) else None
    with controls.row(gap="xsmall", key="row-scale"):
        with st.container(width=NAME_WIDTH):
            levels = f"The scale runs from {ends[0]} to {ends[1]}" if scale else ""
            direction = (
                f", and {end} is the {worst}." if end else f". It is not known which end is the {worst}."
            )
            write_text(levels + direction if scale else "The scale is not known yet.", "heading")
        written = replace(scale, worst="low").written if scale else ""
        binding = draft.control("scale", written, partial(_with_scale, study))
        help = "The levels in their order: 0-5, or none,mild,severe."
        st.text_input("Scale", help=help, width=320 if scale and scale.names else 120, **binding)
        binding = draft.control("worst", end, lambda said, level: said.replace(worst=level))
        controls.menu(f"{worst.capitalize()} level", ends, binding, placeholder="Not known", width=170)


def _directed(study: Study) -> Scale | None:
    """The scale turned to its worst level, if the study has one that is an end of it."""
    with suppress(InputError):
        return directed_scale(study) if study.scale and study.worst else None
    return None


def _with_scale(shown: Study, study: Study, text: str) -> Study:
    """The study with a retyped scale, which keeps the direction that was shown. An empty text leaves it to the proposer."""
    if not text.strip():
        return study.without_scale()
    scale, before = Scale.parse(text), _directed(shown)
    worst: str | None
    if scale.worst == "high":  # counted down, as in 6-1
        worst = scale.worst_label
    elif before and not (before.names or scale.names):
        worst = replace(scale, worst=before.worst).worst_label
    else:
        ends = scale.labels[0], scale.labels[-1]
        worst = before.worst_label if before and before.worst_label in ends else None
    return study.replace(scale=scale, worst=worst, off_scale=None, triage_levels=shown.triage_levels)
