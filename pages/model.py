"""Test language models that triage: choose cases, connect, try three of them, and run the rest."""

from dataclasses import replace

import streamlit as st

from audit_core.progress import Progress
from pages.widgets import examples, model_input, navigation, rater_input, results, running, workspace
from pages.widgets.blocks import write_text
from pages.widgets.controls import persisted_widget
from pages.widgets.draft import Draft
from pages.widgets.model_results import model_results
from pages.widgets.model_trial import show_trial, trial_button
from pages.widgets.scored_elsewhere import scored_elsewhere
from pages.widgets.study_editor import study_editor
from pages.widgets.table_input import show_reading_notes, table_input
from rater_audit.audits import model
from rater_audit.audits.model_options import ModelOptions
from rater_audit.raters.runner.forecast import Forecast
from rater_audit.synthetic.triage_cases import TRIAGE_CASES_SOURCE

BUILT_IN, OWN, ELSEWHERE = "100 built-in cases", "My own cases", "Already scored elsewhere"

state = navigation.enter("model")
draft = Draft(state, ModelOptions)
head = results.page_head("Test a model")
source = st.radio(
    "Cases",
    [BUILT_IN, OWN, ELSEWHERE],
    horizontal=True,
    label_visibility="collapsed",
    **persisted_widget(state.choices, "cases", BUILT_IN),
)
if source == ELSEWHERE:
    scored_elsewhere(workspace.current().states["paired"], head)
    st.stop()


def forecast(plan: model.ModelPlan, options: ModelOptions) -> Forecast:
    plan = replace(plan, options=options)
    return plan.forecast(plan.all_requests())


def run(plan: model.ModelPlan, options: ModelOptions, progress: Progress) -> model.ModelRun:
    return model.run(replace(plan, options=options), progress)


with running.data_panel(state):
    write_text("1. Choose the cases", "heading")
    if source == BUILT_IN:
        with st.container(horizontal=True, vertical_alignment="center"):
            write_text(TRIAGE_CASES_SOURCE)
            examples.button("See a real example: fifteen LLMs", "yentlbench")
        settled = running.job_result(state, "built-in cases", model.settle, (), ModelOptions())
    elif table := table_input(draft, "A table of cases"):
        settled, cases = study_editor(draft, model.settle, (table,))
        show_reading_notes(cases.visits.provenance.notes)
    else:
        write_text("One row a case: your visits as they were exported, or just a text and its right level.")
        st.stop()
    plan = running.job_result(state, "plan", model.plan, settled, model_input.choose_versions(draft))
    write_text("2. Connect the model", "heading")
    options = model_input.connect(state)
    write_text("3. Try three cases, and then run the rest", "heading")
    for sentence in replace(plan, options=options).sentences:
        write_text(sentence)
    options, ready, again = rater_input.consent(state, forecast, plan, options, "cases")
    tried = show_trial(state, plan, options)
if again and not tried:
    trial_button(state, plan, options, ready)
model_results(state, head, running.run_button(state, run, [plan], options, ready, again))
