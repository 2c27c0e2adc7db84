"""Waiting for work with its progress, the panel that holds an audit's inputs, and the Run button."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import streamlit as st

from audit_core.errors import InputError
from pages.widgets.blocks import escape_markdown, write_text
from pages.widgets.page_state import Job, PageState
from rater_audit.audits.options import Options
from rater_audit.questions import OpenQuestions
from rater_audit.text import counted

MOMENT = 0.7  # seconds for which the page waits for a job, before it shows progress instead


def job_result(state: PageState, slot: str, work: Callable[..., Any], *inputs: Any) -> Any:
    """The result of `work`, made once for these inputs. Until there is one, the page ends here."""
    job = state.job(slot, work, *inputs)
    return result_of(job, job.finished(wait=MOMENT))


def result_of(job: Job, finished: bool) -> Any:
    """The job's result, if it had `finished` when the page last looked. Otherwise its progress ends the page."""
    if not finished:
        _progress(job, stoppable=False)
        st.stop()
    if job.error:
        raise OpenQuestions(job.questions) if job.questions else InputError(job.error)
    return job.result


@contextmanager
def data_panel(state: PageState) -> Iterator[None]:
    """Holds a page's inputs, and folds away once for each run that gives a result.

    An error or a question inside it ends the page with a message below it, where no folding can hide that.
    """
    run, key = state.jobs.get("run"), f"panel {id(state)}"
    done = run if run and run.finished(wait=MOMENT) and not run.error else None
    if key not in st.session_state or (done and st.session_state.get(f"{key} folded for") != done.began):
        st.session_state[key], st.session_state[f"{key} folded for"] = not done, done and done.began
    try:
        with st.expander("Data and settings", key=key, on_change="rerun"):
            yield
    except OpenQuestions as asked:
        waiting = counted(len(asked.questions), "question")
        st.warning(f"The audit waits for your answer to {waiting}, at the top of “Data and settings”.")
        st.stop()
    except InputError as error:
        st.container(key="next-step").error(escape_markdown(str(error)))
        st.stop()


def run_button(
    state: PageState,
    run: Callable[..., Any],
    sources: Sequence[Any],
    options: Options,
    ready: bool = True,
    again: bool = False,
) -> Any:
    """The result of `run(*sources, options)`. Until there is one, a button or the progress ends the page.

    `again` offers a new run beside a result, as when some of its requests failed.
    """

    def start() -> None:
        state.start_run(run, sources, options)

    if state.choices.pop("run at once", False) and ready:
        start()
    job, key = state.jobs.get("run"), (*sources, options.result_key())
    if job and not job.finished():
        _progress(job, stoppable=True)
        st.stop()
    if job and job.key == key and not job.error:
        if st.session_state[f"panel {id(state)} folded for"] != job.began:
            st.rerun()  # it finished after the panel was drawn
        if again:
            st.button(
                "Run again",
                on_click=start,
                disabled=not ready,
                help="Asks only for replies that are missing or gave no score.",
            )
        return job.result
    with st.container(key="next-step", horizontal=True, vertical_alignment="center"):
        st.button("Run the audit", type="primary", on_click=start, disabled=not ready)
        if job and job.key == key:
            (st.info if job.stopping else st.error)(escape_markdown(job.error))
        elif not ready:
            write_text("First answer what is asked at the end of “Data and settings”.")
        elif job and not job.error:
            write_text("The input has changed since the last run, so its result is not shown.")
    st.stop()


@st.fragment(run_every=0.5)
def _progress(job: Job, stoppable: bool) -> None:
    if job.finished():
        st.rerun()
    text, left = (
        f"{job.stage}: {job.done:,} of {job.total:,}" if job.total > 3 else job.stage,
        job.seconds_left,
    )
    if left is not None:
        text += f", about {f'{left / 60:.0f} minutes' if left > 100 else f'{left:.0f} seconds'} left"
    st.progress(
        min(job.done / max(job.total, 1), 1.0), "Stopping…" if job.stopping else escape_markdown(text)
    )
    if stoppable:
        st.button("Stop", on_click=setattr, args=(job, "stopping", True), disabled=job.stopping)
