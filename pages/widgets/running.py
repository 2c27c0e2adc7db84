"""Waiting for work, with its progress."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from pages.widgets.blocks import escape_markdown
from pages.widgets.page_state import Job, PageState

MOMENT = 0.7  # seconds for which the page waits for a job, before it shows progress instead


def job_result(state: PageState, slot: str, work: Callable[..., Any], *inputs: Any) -> Any:
    """The result of `work`, made once for these inputs. Until there is one, the page ends here."""
    job = state.job(slot, work, *inputs)
    return result_of(job, job.finished(wait=MOMENT))


def result_of(job: Job, finished: bool) -> Any:
    """The job's result, if it had `finished` when the page last looked. Otherwise its progress ends the page."""
    if not finished:
        show_progress(job)
        st.stop()
    if job.error:
        raise job.error.with_traceback(None)
    return job.result


@st.fragment(run_every=0.5)
def show_progress(job: Job, stoppable: bool = False) -> None:
    """A bar, until the job has finished. Then the page is drawn anew."""
    if job.finished():
        st.rerun()
    text = f"{job.stage}: {job.done:,} of {job.total:,}" if job.total > 3 else job.stage
    if (left := job.seconds_left) is not None:
        text += f", about {f'{left / 60:.0f} minutes' if left > 100 else f'{left:.0f} seconds'} left"
    st.progress(
        min(job.done / max(job.total, 1), 1.0), "Stopping…" if job.stopping else escape_markdown(text)
    )
    if stoppable:
        st.button("Stop", on_click=setattr, args=(job, "stopping", True), disabled=job.stopping)
