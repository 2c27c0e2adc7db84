"""Audit scores that any raters gave on any ordinal scale."""

import streamlit as st

from pages.widgets import controls, examples, navigation, results
from pages.widgets.blocks import write_text
from pages.widgets.score_plan import score_plan
from pages.widgets.score_results import ScoreResults
from pages.widgets.table_input import show_reading_notes, table_input
from rater_audit.audits import scores

state = navigation.enter("scores")
head = results.page_head("Score table")
with controls.data_panel(state):
    table = table_input(state, "A table of scores")
    if table is None:
        write_text(
            "One row a case, with a column of reference scores and a column for each rater. "
            "Several references make a panel. Any ordinal scale will do."
        )
        examples.button("Try the synthetic example", "scores")
        st.stop()
    score_plan(state, table)
    options = state.options(scores.ScoreOptions)
    ratings = controls.job_result(state, "read", scores.read, table, options)
    show_reading_notes(ratings.provenance.notes, ratings.notices)
ScoreResults(state, head, controls.run_button(state, scores.run, [(table,)], options))
