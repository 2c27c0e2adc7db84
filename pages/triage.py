"""Audit recorded decisions by swapping the patient's sex."""

import streamlit as st

from pages.widgets import controls, examples, navigation, panel, rater_input, results
from pages.widgets.blocks import write_text
from pages.widgets.consent import consent
from pages.widgets.draft import Draft
from pages.widgets.study_editor import study_editor
from pages.widgets.swap_options import swap_options
from pages.widgets.swap_results import swap_results
from pages.widgets.table_input import table_input
from rater_audit.audits import triage

state = navigation.enter("triage")
draft = Draft(state, triage.TriageOptions)
head = results.page_head("Triage")
with panel.data_panel(state):
    table = table_input(draft, "A table of visits")
    if table is None:
        write_text(
            "One row a visit: the triage level, the patient's sex, and what was known at triage, such as age, "
            "vital signs and a note. KTAS, NHAMCS and MIMIC-IV-ED work as downloaded."
        )
        with controls.row():
            examples.button("Try the synthetic example", "triage")
            examples.button("Try it in French", "triage_fr")
        st.page_link("pages/model.py", label="To test an AI model that triages, go to “Test a model” →")
        st.stop()
    settled, visits = study_editor(draft, triage.settle, (table,))
    options = rater_input.service_options(state, triage.TriageOptions, swap_options(state))
    options, ready, again = consent(state, triage.forecast, visits, options, "records")
swap_results(state, head, panel.run_button(state, triage.run, [settled], options, ready, again))
