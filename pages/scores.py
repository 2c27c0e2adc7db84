"""Audit scores that any raters gave on any ordinal scale."""

import streamlit as st

from pages.widgets import controls, examples, navigation, results, running
from pages.widgets.blocks import write_text
from pages.widgets.draft import Draft
from pages.widgets.score_results import ScoreResults
from pages.widgets.study_editor import adopt_direction, study_editor
from pages.widgets.table_input import show_reading_notes, table_input
from rater_audit.audits import scores

state = navigation.enter("scores")
draft = Draft(state, scores.ScoreOptions)
adopt_direction(draft)
head = results.page_head("Score table")
with running.data_panel(state):
    table = table_input(draft, "A table of scores")
    if table is None:
        write_text(
            "One row a case, with a column of reference scores and a column for each rater. "
            "Several references make a panel. Any ordinal scale will do."
        )
        examples.button("Try the synthetic example", "scores")
        st.stop()
    settled, ratings = study_editor(draft, scores.settle, (table,))
    show_reading_notes(ratings.provenance.notes, ratings.notices)
    controls.analysis_options(state, with_panel=bool(ratings.panel))
    options = state.options(scores.ScoreOptions)
ScoreResults(state, head, running.run_button(state, scores.run, [settled], options))
