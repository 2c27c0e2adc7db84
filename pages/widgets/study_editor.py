"""The one editor in which the user checks and corrects what a table means, for every audit."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any, TypeVar

import streamlit as st

from audit_core.scale import Scale
from pages.widgets import controls, questions, study_files
from pages.widgets.blocks import write_text
from pages.widgets.column_rows import ColumnRows
from pages.widgets.draft import Draft, Step
from pages.widgets.page_state import Job
from rater_audit.audits.settle import Settled
from rater_audit.questions import OpenQuestions
from rater_audit.study.apply.columns import ColumnReader
from rater_audit.study.apply.worst_end import directed_scale
from rater_audit.study.fit import DERIVED
from rater_audit.study.model import Column, Study

Cases = TypeVar("Cases")
ValueChoices = Callable[[Settled[Any], str, bool], list[str]]  # the last says whether they are for a filter
_MOST_CHOICES = 500


def column_values(settled: Settled[Any], title: str, for_filter: bool = False) -> list[str]:
    """A column's values in words, the commonest first."""
    labels = ColumnReader(settled.table, settled.study).labels(title)
    return [label for label in labels.value_counts().index[:_MOST_CHOICES] if label]


def settle_job(draft: Draft, settle: Callable[..., Settled[Cases]], *sources: Any) -> Job:
    """The work of completing the user's study, with an audit's `settle(*sources, options)`."""
    return draft.state.job("settle", settle, *sources, draft.kind.of(study=draft.study))


def study_editor(
    draft: Draft, settle: Callable[..., Settled[Cases]], *sources: Any, values: ValueChoices = column_values
) -> tuple[Settled[Cases], Cases]:
    """Draw the questions and the editor, and return the study with its cases. A question or an error ends the page."""
    job = settle_job(draft, settle, *sources)
    finished = job.finished(wait=controls.MOMENT)
    if finished and not job.error:
        draft.state.choices["settled"] = job.result
    shown = draft.settled  # while a change is being checked, the editor stays in place
    questions.ask(job.questions or (shown.questions if shown and not job.error else ()), draft.answer)
    with st.container():
        if shown:
            _editor(draft, shown, values)
    settled: Settled[Cases] = controls.result_of(job, finished)
    if settled.cases is None:
        raise settled.error or OpenQuestions(settled.questions)
    return settled, settled.cases


def adopt_direction(draft: Draft) -> None:
    """Make the worst end that was chosen beside a result part of the study, and run the audit again with it."""
    end, settled = draft.state.choices.get("view", {}).pop("worst", None), draft.settled
    if end and settled and (scale := settled.study.scale):
        level = replace(scale, worst=end).worst_label
        draft.take(Step(lambda study: study.replace(worst=level)))
        draft.state.choices["run at once"] = True


def _editor(draft: Draft, settled: Settled[Any], values: ValueChoices) -> None:
    choices, study = draft.state.choices, settled.study
    if choices.get("listed") is not settled:

        def values_of(title: str, fact: str) -> list[str]:
            lister = values if fact in ("comparator", "keep") else column_values  # those two may name a band
            return lister(settled, title, fact == "keep")

        choices |= {"listed": settled, "values of": cache(values_of)}
    rows = ColumnRows(draft, settled, choices["values of"])
    if settled.fit:
        write_text(settled.fit.sentence, "standing")
    scale_sentence(draft, study)
    if not settled.table.frame.columns.empty:  # drawings scored by their folders have no table
        rows.draw()
        _breakdowns(rows)
    study_files.keep_and_label(draft, settled)


def scale_sentence(draft: Draft, study: Study) -> None:
    """The scale and its direction as a sentence, and a control for each."""
    scale, worst = study.scale, "most urgent" if study.audit in ("triage", "paired") else "worst"
    ends = [scale.labels[0], scale.labels[-1]] if scale else []
    end = directed_scale(study).worst_label if scale and study.worst else None
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall", key="row-scale"):
        with st.container(width=400):
            levels = f"The scale runs from {ends[0]} to {ends[1]}" if scale else "The scale is not known yet"
            direction = (
                f", and {end} is the {worst}." if end else f". It is not known which end is the {worst}."
            )
            write_text(levels + (direction if scale else "."), "heading")
        st.text_input(
            "Scale",
            help="The levels in their order: 0-5, or none,mild,severe.",
            width=320 if scale and scale.names else 120,
            **draft.control(
                "scale", replace(scale, worst="low").written if scale else "", partial(_with_scale, study)
            ),
        )
        st.selectbox(
            f"{worst.capitalize()} level",
            ends,
            index=0 if end else None,
            placeholder="Not known",
            width=170,
            **draft.control("worst", end, lambda said, level: said.replace(worst=level)),
        )


def _with_scale(shown: Study, study: Study, text: str) -> Study:
    """The study with a retyped scale, which keeps the direction that was shown. An empty text leaves it to the proposer."""
    if not text.strip():
        return study.without_scale()
    scale, before = Scale.parse(text), directed_scale(shown) if shown.scale and shown.worst else None
    if scale.worst == "high":  # counted down, as in 6-1
        worst = scale.worst_label
    elif before and not (before.names or scale.names):
        worst = replace(scale, worst=before.worst).worst_label
    else:
        ends = scale.labels[0], scale.labels[-1]
        worst = before.worst_label if before and before.worst_label in ends else None
    return study.replace(scale=scale, worst=worst, off_scale=None, triage_levels=shown.triage_levels)


def _breakdowns(rows: ColumnRows) -> None:
    """The columns by which the result is broken down or the rows are filtered, and then their values."""
    study, titles = rows.study, list(rows.settled.table.frame)
    if study.audit == "triage":
        titles += [name for name in DERIVED if not rows.settled.table.find(name)]
    with st.container(horizontal=True):
        if study.audit != "paired":
            _mark_columns(
                rows, "Compare groups", titles, "group", True, "Reports each group apart, such as each site."
            )
        if study.audit == "triage":
            help = "Such as race, language or payer. Each group is compared with the one that you choose."
            _mark_columns(rows, "Also audit by", titles, "comparator", "", help)
            _mark_columns(
                rows, "Follow over time by", titles, "trend", True, "A date, a year or a numbered period."
            )
        filtered = _filtered_columns(rows, titles)
    with st.container(horizontal=True):
        for title, column in study.columns.items():
            if column.comparator is not None and column.role != "attribute":
                rows.pick_one(f"Compare {title} with", title, "comparator", "The commonest")
        for title in filtered:
            rows.pick_several(f"Keep rows where {title} is", title, "keep")


def _mark_columns(
    rows: ColumnRows, label: str, titles: Sequence[str], fact: str, mark: Any, help: str
) -> None:
    """A menu of the columns whose `fact` is set. A column that is added gets `mark`."""
    unset = getattr(Column(), fact)
    marked = tuple(title for title in titles if getattr(rows.study.column(title), fact) != unset)

    def change(study: Study, chosen: tuple[str, ...]) -> Study:
        for title in (*marked, *chosen):
            if (title in marked) != (title in chosen):
                study = study.with_column(title, **{fact: mark if title in chosen else unset})
        return study

    _column_menu(
        label, titles, help, 1 if fact == "trend" else None, rows.draft.control(fact, marked, change)
    )


def _filtered_columns(rows: ColumnRows, titles: Sequence[str]) -> list[str]:
    """A menu of the columns that filter the rows. One that has just been chosen has no values to keep yet."""
    choices = rows.draft.state.choices
    shown = [t for t in titles if rows.study.column(t).keep or t in choices.get("filtered", ())]

    def change(study: Study, chosen: tuple[str, ...]) -> Study:
        for title in set(shown) - set(chosen):
            study = study.with_column(title, keep=())
        return study

    def changed(chosen: tuple[str, ...]) -> None:
        choices["filtered"] = chosen
        rows.draft.take(Step(lambda study: change(study, chosen)))

    binding = controls.showing(f"filtered {id(choices)}", tuple(shown), changed)
    _column_menu(
        "Keep only rows by", titles, "To audit one site, period or kind of case at a time.", None, binding
    )
    return shown


def _column_menu(
    label: str, titles: Sequence[str], help: str, most: int | None, binding: dict[str, Any]
) -> None:
    st.multiselect(
        label,
        titles,
        help=help,
        placeholder=controls.NONE,
        max_selections=most,
        select_all=False,
        wrap=True,
        **binding,
    )
