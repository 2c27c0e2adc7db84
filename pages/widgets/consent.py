"""What a run would ask and send, and the user's answers before anything leaves the machine."""

from collections.abc import Callable
from typing import Any, TypeVar

import streamlit as st

from pages.widgets import controls, panel, questions, running
from pages.widgets.blocks import escape_markdown, show_pictures, write_text
from pages.widgets.page_state import PageState
from rater_audit.audits import clocks
from rater_audit.audits.service import Forecast, ServiceOptions
from rater_audit.report.blocks import Picture
from rater_audit.text import counted

S = TypeVar("S", bound=ServiceOptions)
ON_A_PAGE = 6  # drawings with writing: one row, large enough to read


def consent(
    state: PageState, forecaster: Callable[[Any, S], Forecast], cases: object, options: S, what: str
) -> tuple[S, bool, bool]:
    """Say what a run would ask. Ask whether to use a finished run's replies, and for consent where data would leave.

    Returns the options with the user's answers, whether a run may start, and whether any reply is still to get.
    """

    def forecast_for(slot: str) -> Forecast:
        inputs = cases, options, _store_state(state)
        forecast: Forecast = running.job_result(state, slot, lambda *given: forecaster(*given[:2]), *inputs)
        return forecast

    forecast = forecast_for("forecast")
    if forecast.question:
        if not (answer := questions.kept_answer(state, forecast.question, (options.session, forecast.stale))):
            return options, False, False
        options = options.replace(**answer)
        forecast = forecast_for("forecast once answered")
    if forecast.requests:
        _show_forecast(forecast, options)
    allowed = bool(forecast.remote_hosts) and _consent_box(state, forecast, what)
    ready = allowed or not forecast.remote_hosts
    return options.replace(allow_remote=allowed), ready, forecast.saved < forecast.requests


def ask_about_outside_ink(
    state: PageState, drawings: clocks.Drawings, options: clocks.ClockOptions
) -> clocks.ClockOptions:
    """Show the drawings with writing outside the clock, and return the options with the answer about them.

    Until it is given, the page ends here.
    """
    found = running.job_result(state, "outside ink", clocks.writing_that_would_leave, drawings, options)
    if not found:
        return options
    with st.container(border=True):
        question = clocks.sending.question(found, drawings.subject)
        answer = questions.kept_answer(state, question, tuple(item.png for item in found))
        is_masked = answer.get("outside_ink") == "mask"
        st.caption("As they will be sent." if is_masked else "Masking would remove what is shown in red.")
        page = found[controls.page_of(len(found), ON_A_PAGE, "drawings with writing")]
        shown = clocks.sending.masked if is_masked else clocks.sending.highlighted
        show_pictures(Picture(shown(item.png), item.name) for item in page)
    return options.replace(**answer) if answer else st.stop()


def _show_forecast(forecast: Forecast, options: ServiceOptions) -> None:
    """How much a run would ask, and each rater's first prompt exactly as it would be sent."""
    saved = f"; {forecast.saved:,} already have a saved reply" if forecast.saved else ""
    again = f" Another {forecast.again:,} gave no score and will be asked again." if forecast.again else ""
    write_text(f"This run needs {counted(forecast.requests, 'request')}{saved}.{again}")
    for remark in forecast.remarks(options.settings()):
        st.info(remark)
        if "temperature" in remark:
            panel.bring_into_view("temperature")
    for name, request in forecast.examples.items():
        is_open = bool(forecast.remote_hosts) and len(forecast.examples) == 1
        with st.expander(escape_markdown(f"The first prompt for {name}"), is_open):
            for part in request.parts:
                if isinstance(part, str):
                    st.code(part, language=None, wrap_lines=True)
                else:
                    show_pictures([Picture(part, "")])


def _consent_box(state: PageState, forecast: Forecast, what: str) -> bool:
    """Consent is for these hosts, these files and these fields alone."""
    hosts = " and ".join(forecast.remote_hosts)
    st.warning(
        escape_markdown(f"Your {what} would leave this machine, for {hosts}. {forecast.what_would_leave}")
    )
    name = f"consent {hash((hosts, forecast.sent, *state.files.values()))}"
    label = escape_markdown(f"I may send these {what} to {hosts}")
    return st.checkbox(label, **controls.persisted_widget(state.choices, name, False))


def _store_state(state: PageState) -> object:
    """Changes whenever the saved replies may have, so that a forecast is made again."""
    finished = [job for slot in ("run", "trial") if (job := state.jobs.get(slot)) and job.finished()]
    return *finished, state.choices.get("cleared")
