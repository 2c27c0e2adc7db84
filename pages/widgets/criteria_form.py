"""Acceptance criteria for a finished audit: upload a file, or fill in a form that writes one."""

from collections.abc import Callable

import streamlit as st

from audit_core.comparison.figures import AnyAudit
from audit_core.criteria import Criterion, matches
from audit_core.errors import InputError
from pages.widgets.blocks import escape_markdown, write_text
from pages.widgets.downloads import download_button
from pages.widgets.page_state import PageState, Upload
from pages.widgets.uploading import read_file_once, show_fault
from rater_audit.audits.criteria import criteria_of, offered_measures, with_criteria
from rater_audit.report.criteria_words import NAMED, asks_for, title_of, unit_of
from rater_audit.report.decision import RULE
from rater_audit.study.criteria import read_criteria, write_criteria

CHOSEN_CRITERIA = "chosen criteria"  # in the page's choices, where they judge each new run on the same files
_FAULT = "criteria fault"


def judged(state: PageState, audit: AnyAudit) -> AnyAudit:
    """The audit with the page's criteria judged, or with its own if none were chosen. Nothing is drawn."""
    try:
        return with_criteria(audit, state.choices.get(CHOSEN_CRITERIA))
    except InputError:  # they were chosen for another audit; `criteria_form` says so
        return with_criteria(audit, ())


def criteria_form(state: PageState, audit: AnyAudit, outcome: Callable[[], None] | None) -> None:
    """The `outcome`, if there is one, and the controls that change the criteria. `audit` comes from `judged`."""
    if outcome:
        outcome()
    criteria: tuple[Criterion, ...] = state.choices.get(CHOSEN_CRITERIA, criteria_of(audit))
    with st.container(border=True):
        write_text("Your acceptance criteria", "title")
        write_text(f"Agree on them before you look at a result. {RULE}", "aside")
        show_fault(state, _FAULT)
        if criteria and not audit.criteria:
            try:
                with_criteria(audit, criteria)
            except InputError as error:
                st.error(escape_markdown(str(error)))
        for place, criterion in enumerate(criteria):
            others = {CHOSEN_CRITERIA: criteria[:place] + criteria[place + 1 :]}
            with st.container(horizontal=True, vertical_alignment="center"):
                st.text(asks_for(criterion) + (f", for “{criterion.rater}”" if criterion.rater else ""))
                st.button(
                    "Remove", f"remove criterion {place}", on_click=state.choices.update, args=(others,)
                )
        _new_criterion(state, audit, criteria)
        _file(state, audit, criteria)


def _new_criterion(state: PageState, audit: AnyAudit, criteria: tuple[Criterion, ...]) -> None:
    """A measure by name, and its limit in its own unit."""

    def add() -> None:
        if (typed := st.session_state[key]) is None:
            state.choices[_FAULT] = "Type a limit first."
            return
        limit = round(typed / unit.factor, 12)
        limits = {"at least": (limit, None), "at most": (None, limit), "either way": (-limit, limit)}[side]
        state.choices[CHOSEN_CRITERIA] = tuple(dict.fromkeys([*criteria, Criterion(measure, *limits)]))

    if not (offered := offered_measures(audit)):
        return
    menu, field = st.columns(2, vertical_alignment="bottom")
    measure = menu.selectbox("Measure", offered, format_func=title_of, key="criterion measure")
    unit, key = unit_of(measure), f"criterion limit {measure}"
    side = next(named.side for pattern, named in NAMED.items() if matches(pattern, measure))
    label = {"either way": "At most, either way"}.get(side, side.capitalize())
    with field.form("criterion", clear_on_submit=True, border=False):
        row = st.container(horizontal=True, vertical_alignment="bottom")
        most = float(unit.factor) if unit.factor > 1 else None
        label += f" ({unit.name})" if unit.name else ""
        row.number_input(label, 0.0, most, None, 1.0 if unit.digits == 1 else 0.01, "%g", key=key)
        row.form_submit_button("Add the criterion", on_click=add)


def _file(state: PageState, audit: AnyAudit, criteria: tuple[Criterion, ...]) -> None:
    def read(upload: Upload) -> None:
        """A file that the audit cannot be judged by is refused, and the earlier criteria stay."""
        state.choices[CHOSEN_CRITERIA] = criteria_of(
            with_criteria(audit, read_criteria(upload.data, upload.name))
        )

    read_file_once(state, "Or upload a criteria file (TOML)", read, _FAULT)
    if criteria:
        help = "For the next audit."
        download_button("Download the criteria", lambda: write_criteria(criteria), "criteria.toml", help=help)
