"""Acceptance criteria for a finished audit: upload a file, or fill in a form that writes one."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from audit_core.criteria import Criterion
from audit_core.errors import InputError
from audit_core.estimate import Estimate
from pages.widgets.blocks import escape_markdown, write_text
from pages.widgets.downloads import download_button
from pages.widgets.page_state import PageState, Upload
from pages.widgets.uploading import read_file_once
from rater_audit.audits.criteria import criteria_of, with_criteria
from rater_audit.audits.measures import matches, measurements
from rater_audit.report.decision import RULE, TITLES, asks_for
from rater_audit.report.presenter import Audit
from rater_audit.study.criteria import read_criteria, write_criteria

CHOSEN_CRITERIA = "chosen criteria"  # in the page's choices, where they judge each new run on the same files
_FAULT = "criteria fault"


def judged(state: PageState, audit: Audit) -> Audit:
    """The audit with the page's criteria judged, or with its own if none were chosen. Nothing is drawn."""
    try:
        return with_criteria(audit, state.choices.get(CHOSEN_CRITERIA))
    except InputError:  # they were chosen for another audit; `criteria_form` says so
        return with_criteria(audit, ())


def criteria_form(state: PageState, audit: Audit, outcome: Callable[[], None] | None) -> None:
    """The `outcome`, if there is one, and the controls that change the criteria. `audit` comes from `judged`."""
    if outcome:
        outcome()
    criteria: tuple[Criterion, ...] = state.choices.get(CHOSEN_CRITERIA, criteria_of(audit))
    with st.container(border=True):
        write_text("Your acceptance criteria", "title")
        write_text(f"Agree on them before you look at a result. {RULE}", "aside")
        if criteria and not audit.criteria:
            _choose(state, audit, criteria)
        if fault := state.choices.pop(_FAULT, ""):
            st.error(escape_markdown(fault))
        for place, criterion in enumerate(criteria):
            others = {CHOSEN_CRITERIA: criteria[:place] + criteria[place + 1 :]}
            with st.container(horizontal=True, vertical_alignment="center"):
                st.text(asks_for(criterion) + (f", for “{criterion.rater}”" if criterion.rater else ""))
                st.button(
                    "Remove", f"remove criterion {place}", on_click=state.choices.update, args=(others,)
                )
        _new_criterion(state, audit, criteria)
        _file(state, audit, criteria)


def _new_criterion(state: PageState, audit: Audit, criteria: tuple[Criterion, ...]) -> None:
    def add() -> None:
        given = (st.session_state[f"criterion {name}"] for name in ("measure", "at least", "at most"))
        try:
            _choose(state, audit, (*criteria, Criterion(*given)))
        except InputError as error:
            state.choices[_FAULT] = str(error)

    share = "Shares are fractions: write 90% as 0.9."
    limit: dict[str, Any] = {
        "value": None,
        "step": 0.01,
        "format": "%g",
        "placeholder": "no limit",
        "help": share,
    }
    with st.form("criterion", clear_on_submit=True, border=False):
        measure, least, most, button = st.columns([3, 2, 2, 2], vertical_alignment="bottom")
        measure.selectbox(
            "Measure", _offered(audit), format_func=lambda key: TITLES.get(key, key), key="criterion measure"
        )
        least.number_input("At least", key="criterion at least", **limit)
        most.number_input("At most", key="criterion at most", **limit)
        button.form_submit_button("Add the criterion", on_click=add)


def _file(state: PageState, audit: Audit, criteria: tuple[Criterion, ...]) -> None:
    def read(upload: Upload) -> None:
        _choose(state, audit, read_criteria(upload.data, upload.name))

    read_file_once(state, "Or upload a criteria file (TOML)", read, _FAULT)
    if criteria:
        download_button(
            "Download the criteria",
            lambda: write_criteria(criteria),
            "criteria.toml",
            help="For the next audit.",
        )


def _choose(state: PageState, audit: Audit, criteria: tuple[Criterion, ...]) -> None:
    """Keep these criteria if the audit can be judged by them. Otherwise keep the earlier ones, and the reason."""
    try:
        with_criteria(audit, criteria)
        state.choices[CHOSEN_CRITERIA] = tuple(dict.fromkeys(criteria))
    except InputError as error:
        state.choices[_FAULT] = str(error)


def _offered(audit: Audit) -> list[str]:
    """The audit's measures: those with a plain title first, then every other that has an interval."""
    every = [figure for figure in measurements(audit) if figure.value is not None]
    titled = [key for key in TITLES if any(matches(key, figure.measure) for figure in every)]
    others = (figure.measure for figure in every if isinstance(figure.value, Estimate))
    return list(dict.fromkeys([*titled, *others]))
