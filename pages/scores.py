"""Audit scores that any raters gave on any ordinal scale."""

import streamlit as st

from pages.widgets import examples, navigation, panel, results
from pages.widgets.blocks import write_text
from pages.widgets.draft import Draft
from pages.widgets.score_results import ScoreResults
from pages.widgets.study_editor import adopt_direction, study_editor
from pages.widgets.table_input import table_input
from rater_audit.audits import scores

state = navigation.enter("scores")
draft = Draft(state, scores.ScoreOptions)
adopt_direction(draft)
head = results.page_head("Score table")
with panel.data_panel(state):
    table = table_input(draft, "A table of scores")
    if table is None:
        write_text(
            "One row a case, with a column of reference scores and one for each rater, on any ordinal scale."
        )
        examples.button("Try the synthetic example", "scores")
        st.stop()
    settled, ratings = study_editor(draft, scores.settle, (table,))
    panel.analysis_options(state, with_panel=bool(ratings.panel))
    options = state.options(scores.ScoreOptions)
ScoreResults(state, head, panel.run_button(state, scores.run, [settled], options))
