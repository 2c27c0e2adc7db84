"""Have raters score clock drawings, and audit them."""

import streamlit as st

from pages.widgets import controls, drawing_input, examples, navigation, rater_input, results
from pages.widgets.blocks import write_text
from pages.widgets.outside_ink import ask_about_outside_ink
from pages.widgets.score_results import ScoreResults
from rater_audit.audits import clocks

state = navigation.enter("clocks")
head = results.page_head("Clock drawings")
with controls.data_panel(state):
    unlabelled = drawing_input.drawing_files(state)
    if unlabelled is None:
        write_text(
            "Reference scores can come from folders named 0 to 5, from a table, or from you. A verdict needs 30 drawings."
        )
        examples.button("Try the synthetic example", "clocks")
        st.stop()
    labels, drawings = drawing_input.reference_scores(state, unlabelled)
    drawing_input.groups_and_cluster(state, drawings)
    drawing_input.gallery(state, drawings)
    left, right = st.columns([5, 1])
    with left:
        specs = rater_input.clock_raters(state)
        if "builtin" in specs:
            write_text(
                "The baseline model is a simple yardstick for other raters, not a screening test.",
                "aside",
            )
    with right:
        controls.seed(state)
        controls.calibrate(state)
    rater_input.prompt_options(state, specs)
    options = rater_input.service_options(state, clocks.ClockOptions, specs)
    options = ask_about_outside_ink(state, drawings, options)
    options, ready, again = rater_input.consent(state, clocks.forecast, drawings, options, "drawings")
ScoreResults(state, head, controls.run_button(state, clocks.run, [unlabelled, labels], options, ready, again))
