"""Have raters score clock drawings, and audit them."""

import streamlit as st

from pages.widgets import (
    consent,
    drawing_input,
    examples,
    navigation,
    panel,
    rater_input,
    results,
    scoring_screen,
)
from pages.widgets.blocks import escape_markdown, write_text
from pages.widgets.draft import Draft
from pages.widgets.rubric_input import rubric_input
from pages.widgets.score_results import ScoreResults
from pages.widgets.second_reading import with_second_reading
from pages.widgets.study_editor import study_editor
from rater_audit.audits import clocks

state = navigation.enter("clocks")
scoring_screen.show_if_open()
draft = Draft(state, clocks.ClockOptions)
rubric = draft.study.rubric
title = escape_markdown(
    f"Drawings: {rubric.drawing}" if rubric and not rubric.is_for_clocks else "Clock drawings"
)
head = results.page_head(title)
with panel.data_panel(state):
    rubric_input(draft)
    unlabelled = drawing_input.drawing_files(state, title)
    if unlabelled is None:
        write_text(
            "Reference scores can come from folder names, a table or you. A verdict needs 30 drawings."
        )
        examples.button("Try the synthetic example", "clocks")
        st.stop()
    labels = drawing_input.labels_table(draft, unlabelled)
    settled, drawings = study_editor(draft, clocks.settle, unlabelled, labels)
    drawing_input.gallery(drawings)
    settled = with_second_reading(state, settled)
    drawings = settled.cases or drawings
    panel.analysis_options(state, with_panel=bool(drawings.panel))
    specs = rater_input.clock_raters(state, drawings.are_clocks)
    options = rater_input.service_options(state, clocks.ClockOptions, specs)
    options = consent.ask_about_outside_ink(state, drawings, options)
    options, ready, again = consent.consent(state, clocks.forecast, drawings, options, "drawings")
ScoreResults(state, head, panel.run_button(state, clocks.run, [settled], options, ready, again))
