"""Test language models that triage: choose cases, connect, try three of them, and run the rest."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from audit_core.progress import Progress
from pages.widgets import controls, examples, model_steps, navigation, panel, results, running, workspace
from pages.widgets.blocks import write_text
from pages.widgets.consent import consent
from pages.widgets.draft import Draft
from pages.widgets.model_results import model_results
from pages.widgets.scored_elsewhere import scored_elsewhere
from pages.widgets.study_editor import study_editor
from pages.widgets.table_input import table_input
from rater_audit.audits import model
from rater_audit.audits.model_options import ModelOptions
from rater_audit.synthetic.triage_cases import TRIAGE_CASES_SOURCE

BUILT_IN, OWN, ELSEWHERE = "100 built-in cases", "My own cases", "Already scored elsewhere"


def forecast(plan: model.ModelPlan, options: ModelOptions) -> model.Forecast:
    plan = replace(plan, options=options)
    return plan.forecast(plan.all_requests())


def trial(plan: model.ModelPlan, options: ModelOptions, progress: Progress) -> pd.DataFrame:
    return model.trial(replace(plan, options=options), progress)


def run(plan: model.ModelPlan, options: ModelOptions, progress: Progress) -> model.ModelRun:
    return model.run(replace(plan, options=options), progress)


state = navigation.enter("model")
draft = Draft(state, ModelOptions)
head = results.page_head("Test a model")
source = controls.pills(
    "Cases", [BUILT_IN, OWN, ELSEWHERE], controls.persisted_widget(state.choices, "cases", BUILT_IN)
)
if source == ELSEWHERE:
    scored_elsewhere(workspace.current().states["paired"], head)
    st.stop()
with panel.data_panel(state):
    write_text("1. Choose the cases", "heading")
    if source == BUILT_IN:
        with controls.row("center"):
            write_text(TRIAGE_CASES_SOURCE, "aside")
            examples.button("See a real example: fifteen LLMs", "yentlbench")
        settled = running.job_result(state, "built-in cases", model.settle, (), ModelOptions())
    elif table := table_input(draft, "A table of cases"):
        settled, _ = study_editor(draft, model.settle, (table,))
    else:
        write_text("One row a case: your visits as they were exported, or just a text and its right level.")
        st.stop()
    plan = running.job_result(state, "plan", model.plan, settled, model_steps.choose_versions(draft))
    write_text("2. Connect the model", "heading")
    options = model_steps.connect(state)
    write_text("3. Try three cases, and then run the rest", "heading")
    with controls.row():
        controls.option(
            state.choices,
            ModelOptions,
            "sample",
            "Use a random sample of",
            placeholder="all cases",
            width=190,
        )
        controls.option(state.choices, ModelOptions, "repeats", "Repeats", max_value=25, width=130)
    for sentence in replace(plan, options=options).sentences:
        write_text(sentence)
    options, ready, again = consent(state, forecast, plan, options, "cases")
    once = options.replace(repeats=None)  # a trial holds for any number of repeats
    if (tried := state.run_for([plan], once, "trial")) and (replies := tried.result) is not None:
        model_steps.show_trial(state, plan, replies)
if again and not (tried and replies is not None):
    panel.run_button(state, trial, [plan], once, ready, slot="trial", label="Try three cases")
model_results(state, head, panel.run_button(state, run, [plan], options, ready, again))
