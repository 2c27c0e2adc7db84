"""The three trial cases, which are asked and shown before the rest of a model audit is paid for."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from audit_core.progress import Progress
from pages.widgets import running
from pages.widgets.blocks import escape_markdown, run_script, write_text
from pages.widgets.page_state import Job, PageState
from rater_audit.audits import model
from rater_audit.audits.model_options import ModelOptions
from rater_audit.report.model.plan import trial_table


def show_trial(state: PageState, plan: model.ModelPlan, options: ModelOptions) -> bool:
    """Draw the trial of these models on these cases, and say whether there is one."""
    job = _job(state, plan, options)
    if not (job and job.finished()) or job.error:
        return False
    table = trial_table(job.result, plan.cases)
    for name, cases in table.frame.groupby("Model", sort=False):
        write_text(f"What {name} made of the trial cases", "title")
        for place, case in zip(st.columns(len(cases), border=True), cases.to_dict("records"), strict=True):
            with place:
                write_text(f"Model: {case['Level given']} · Reference: {case['Reference']}", "title")
                st.text(case["Case, as it was sent"])
                write_text(f"Reply: {case['Reply'][:600]}", "aside")
    write_text(table.caption, "aside")
    if job.result["level"].isna().any():
        st.warning("Some trial cases got no level. Read those replies before you pay for the rest.")
    if "run" not in state.jobs:  # the Run button is always in sight, so the cases must be too
        run_script(
            "trial", f"document.querySelector('[data-testid=stMain]')?.scrollTo(0, 1e6); // for {id(job)}"
        )
    return True


def trial_button(state: PageState, plan: model.ModelPlan, options: ModelOptions, ready: bool) -> None:
    """A button that starts the trial, or else its progress. Either ends the page."""

    def start() -> None:
        state.jobs["trial"] = Job(_ask, (plan, options), _key(plan, options))

    if (job := _job(state, plan, options)) and not job.error:
        running.result_of(job, finished=False)
    with st.container(key="next-step", horizontal=True, vertical_alignment="center"):
        st.button("Try three cases", type="primary", on_click=start, disabled=not ready)
        if job:
            st.error(escape_markdown(job.error))
        elif not ready:
            write_text("First answer what is asked at the end of “Data and settings”.")
    st.stop()


def _ask(plan: model.ModelPlan, options: ModelOptions, progress: Progress) -> pd.DataFrame:
    return model.trial(replace(plan, options=options), progress)


def _key(plan: model.ModelPlan, options: ModelOptions) -> tuple[object, ...]:
    return plan, options.replace(repeats=None).result_key()


def _job(state: PageState, plan: model.ModelPlan, options: ModelOptions) -> Job | None:
    job = state.jobs.get("trial")
    return job if job and job.key == _key(plan, options) else None
