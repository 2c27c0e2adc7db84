"""Audit recorded decisions by swapping the patient's sex."""

from dataclasses import replace

import streamlit as st

from pages.widgets import controls, examples, navigation, rater_input, results, steps
from pages.widgets.blocks import say
from pages.widgets.swap_options import swap_options
from pages.widgets.swap_results import swap_results
from pages.widgets.table_input import table_input, understood
from pages.widgets.visit_plan import visit_plan

desk = navigation.enter("triage")
head = results.page_head("Triage")

with controls.data_panel(desk):
    table = table_input(desk, "A table of visits")
    if table is None:
        say(
            "One row a visit: the triage level, the patient's sex, and what was known at triage, such as age, "
            "vital signs and a note. KTAS, NHAMCS and MIMIC-IV-ED work as downloaded."
        )
        with st.container(horizontal=True):
            examples.button("Try the synthetic example", "triage")
            examples.button("Try it in French", "triage_fr")
        st.stop()
    plan = visit_plan(desk, table)
    options, access = swap_options(desk)
    visits = controls.computed(desk, "read", steps.read_visits, table, plan)
    understood(visits.provenance.notes)
    asked = replace(options, settings=replace(options.settings, **access))
    forecast = controls.computed(
        desk, "forecast", steps.forecast_triage, visits, asked, rater_input.store_state(desk)
    )
    allowed = rater_input.consent(desk, forecast, "records")

ready, again = allowed or not forecast.remote_hosts, forecast.saved < forecast.requests
swap_results(
    desk,
    head,
    controls.run_button(
        desk, steps.run_triage, (visits, options), ready, again, allow_remote=allowed, **access
    ),
)
