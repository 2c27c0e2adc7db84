"""Audit scores that any raters gave on any ordinal scale."""

import streamlit as st

from pages.widgets import controls, examples, navigation, results, steps
from pages.widgets.blocks import say
from pages.widgets.score_plan import score_plan
from pages.widgets.score_results import ScoreResults
from pages.widgets.table_input import table_input, understood

desk = navigation.enter("scores")
head = results.page_head("Score table")

with controls.data_panel(desk):
    table = table_input(desk, "A table of scores")
    if table is None:
        say(
            "One row a case, with a column of reference scores and a column for each rater. Any ordinal scale will do."
        )
        examples.button("Try the synthetic example", "scores")
        st.stop()
    ratings = controls.computed(desk, "read", steps.read_ratings, table, score_plan(desk, table))
    understood(ratings.provenance.notes)

ScoreResults(desk, head, controls.run_button(desk, steps.run_scores, (ratings, desk.choices.get("seed", 0))))
