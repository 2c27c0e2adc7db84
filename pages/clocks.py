"""Have raters score clock drawings, and audit them."""

from dataclasses import replace

import streamlit as st

from pages.widgets import (
    controls,
    drawing_input,
    examples,
    navigation,
    rater_input,
    results,
    steps,
)
from pages.widgets.blocks import say
from pages.widgets.score_results import ScoreResults

desk = navigation.enter("clocks")
head = results.page_head("Clock drawings")

with controls.data_panel(desk):
    read = drawing_input.drawing_files(desk)
    if read is None:
        say(
            "Reference scores can come from folders named 0 to 5, from a table, or from you. A verdict needs 30 drawings."
        )
        examples.button("Try the synthetic example", "clocks")
        st.stop()
    drawings, scale = drawing_input.reference_scores(desk, read)
    groups, cluster = drawing_input.groups_and_cluster(desk, drawings)
    drawing_input.gallery(desk, drawings)

    left, right = st.columns([5, 1])
    with left:
        specs = rater_input.clock_raters(desk)
    with right:
        seed = controls.seed(desk)
    settings, access = rater_input.service_settings(
        desk, specs, seed=seed, **rater_input.prompt_settings(desk, specs)
    )
    asked = (drawings, specs, replace(settings, **access), scale, rater_input.store_state(desk))
    forecast = controls.computed(desk, "forecast", steps.forecast_clocks, *asked)
    allowed = rater_input.consent(desk, forecast, "drawings")

inputs, ready = (drawings, specs, settings, scale, groups, cluster), allowed or not forecast.remote_hosts
again = forecast.saved < forecast.requests
ScoreResults(
    desk,
    head,
    controls.run_button(desk, steps.run_clocks, inputs, ready, again, allow_remote=allowed, **access),
)
