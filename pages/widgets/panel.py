"""The panel that holds an audit's inputs, its advanced settings, and the bar under it with the next step."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import pandas as pd
import streamlit as st

from audit_core.errors import InputError
from pages.widgets import controls, running
from pages.widgets.blocks import escape_markdown, write_text
from pages.widgets.page_state import Job, PageState
from rater_audit.audits.options import AuditOptions, Options
from rater_audit.audits.score_analysis import AnalysisOptions
from rater_audit.questions import OpenQuestions
from rater_audit.text import counted

_SETTING_BEHIND = {"timed_out": "timeout", "cut_off": "max_tokens"}  # by the outcome of a request


@dataclass
class _Places:
    """Where the page, as it is now being drawn, has room for what any widget may add."""

    state: PageState
    end_of_panel: Any
    bar: Any  # stays in sight however long the panel is
    finished: list[Job]  # the run and the trial, if they had ended when the panel was drawn
    settings: list[tuple[type[Options], str, str, dict[str, Any]]] = field(default_factory=list)
    at_fault: set[str] = field(default_factory=set)  # the names of settings

    @cached_property
    def advanced(self) -> Any:
        with self.end_of_panel, controls.folded(self.state.choices, "Advanced settings"):
            return controls.row()

    def draw_settings(self, error: InputError | None) -> None:
        """Each is folded away, or stands in the bar while it is the cause of a problem."""
        for kind, name, label, look in self.settings:
            is_at_fault = name in self.at_fault or (error and error.flag == kind.flag(name).name)
            with self.bar if is_at_fault else self.advanced:
                controls.option(self.state.choices, kind, name, label, width=200, **look)


def _places() -> _Places:
    places: _Places = st.session_state["places"]
    return places


@contextmanager
def data_panel(state: PageState) -> Iterator[None]:
    """Holds a page's inputs, and folds away once for each run that gives a result.

    An error or a question inside it ends the page with a message below it, where no folding can hide that.
    """
    run, key = state.jobs.get("run"), f"panel {id(state)}"
    finished = [job for job in (run, state.jobs.get("trial")) if job and job.finished(wait=running.MOMENT)]
    done = run if run in finished and not finished[0].error else None
    if key not in st.session_state or (done and st.session_state.get(f"{key} folded for") != done.started_at):
        st.session_state[key], st.session_state[f"{key} folded for"] = not done, done and done.started_at
    with st.expander("Data and settings", key=key, on_change="rerun"):
        inputs, end = st.container(), st.container()
    places = st.session_state["places"] = _Places(state, end, controls.row(key="next-step"), finished)
    for job in finished[:1]:
        places.at_fault |= {_SETTING_BEHIND.get(outcome, "") for outcome in _outcomes(job.result)}
    try:
        with inputs:
            yield
    except OpenQuestions as asked:
        waiting = counted(len(asked.questions), "question")
        places.bar.warning(
            f"The audit waits for your answer to {waiting}, at the top of “Data and settings”."
        )
        st.stop()
    except InputError as error:
        places.draw_settings(error)
        places.bar.error(escape_markdown(str(error)))
        st.stop()
    places.draw_settings(next((job.error for job in reversed(finished) if job.error), None))


def advanced() -> Any:
    """The folded place for controls that few users need."""
    return _places().advanced


def advanced_option(kind: type[Options], name: str, label: str, **look: Any) -> None:
    """As `controls.option`, for a setting that stays out of the way until it is the cause of a problem."""
    _places().settings.append((kind, name, label, look))


def bring_into_view(name: str) -> None:
    """Show this advanced option, since a message speaks of it."""
    _places().at_fault.add(name)


def seed_option() -> None:
    advanced_option(AuditOptions, "seed", "Seed", max_value=2**32 - 1)


def analysis_options(state: PageState, with_panel: bool) -> None:
    """The settings that a score audit takes besides its study."""
    state.choices.setdefault("calibrate", True)
    seed_option()
    if with_panel:
        advanced_option(AnalysisOptions, "margin", "Replacement margin", step=0.05)
    advanced_option(AnalysisOptions, "calibrate", "Calibrate")


def _outcomes(result: Any) -> list[str]:
    """What became of a trial's requests, or of those in a run that gave no score."""
    if isinstance(result, pd.DataFrame):
        return list(result["outcome"])
    return [reply.outcome for reply in getattr(result, "unscored_replies", ())]


def run_button(
    state: PageState,
    run: Callable[..., Any],
    sources: Sequence[Any],
    options: Options,
    ready: bool = True,
    again: bool = False,
    slot: str = "run",
    label: str = "Run the audit",
) -> Any:
    """The result of `run(*sources, options)`. Until there is one, a button or the progress ends the page.

    `again` offers a new run beside a result, as when some of its requests failed.
    """
    start = partial(state.start_run, run, sources, options, slot)
    if state.choices.pop("run at once", False) and ready:
        start()
    latest, job = state.jobs.get(slot), state.run_for(sources, options, slot)
    with _places().bar:
        if latest and latest not in _places().finished:
            running.show_progress(latest, stoppable=True)
            st.stop()
        if job and not job.error:
            if again:
                help = "Asks only for replies that are missing or gave no score."
                st.button("Run again", on_click=start, disabled=not ready, help=help)
            return job.result
        st.button(label, type="primary", on_click=start, disabled=not ready)
        if job:
            (st.info if job.stopping else st.error)(escape_markdown(str(job.error)))
        elif not ready:
            write_text("First answer what is asked at the end of “Data and settings”.")
        elif latest and not latest.error:
            write_text("The input has changed since the last run, so its result is not shown.")
    st.stop()
