"""Have raters score clock drawings, and audit them."""

import streamlit as st

from pages.widgets import (
    controls,
    drawing_input,
    examples,
    navigation,
    rater_input,
    results,
    running,
    scoring_screen,
)
from pages.widgets.blocks import escape_markdown, write_text
from pages.widgets.draft import Draft
from pages.widgets.outside_ink import ask_about_outside_ink
from pages.widgets.rubric_input import rubric_input
from pages.widgets.score_results import ScoreResults
from pages.widgets.second_reading import with_second_reading
from pages.widgets.study_editor import study_editor
from rater_audit.audits import clocks

state = navigation.enter("clocks")
scoring_screen.show_if_open()
draft = Draft(state, clocks.ClockOptions)
rubric = draft.study.rubric
title = f"Drawings: {rubric.drawing}" if rubric and not rubric.is_for_clocks else "Clock drawings"
head = results.page_head(escape_markdown(title))
with running.data_panel(state):
    rubric_input(draft)
    unlabelled = drawing_input.drawing_files(state, escape_markdown(title))
    if unlabelled is None:
        write_text(
            "Reference scores can come from folders named after them, from a table, or from you. A verdict needs 30 drawings."
        )
        examples.button("Try the synthetic example", "clocks")
        st.stop()
    labels = drawing_input.labels_table(draft, unlabelled)
    settled, drawings = study_editor(draft, clocks.settle, unlabelled, labels)
    drawing_input.gallery(state, drawings)
    settled = with_second_reading(state, settled)
    drawings = settled.cases or drawings
    specs = rater_input.clock_raters(state, drawings.are_clocks)
    if "builtin" in specs:
        write_text(
            "The baseline model is a simple yardstick for other raters, not a screening test.", "aside"
        )
    controls.analysis_options(state, with_panel=bool(drawings.panel))
    rater_input.prompt_options(state, specs)
    options = rater_input.service_options(state, clocks.ClockOptions, specs)
    options = ask_about_outside_ink(state, drawings, options)
    options, ready, again = rater_input.consent(state, clocks.forecast, drawings, options, "drawings")
ScoreResults(state, head, running.run_button(state, clocks.run, [settled], options, ready, again))
