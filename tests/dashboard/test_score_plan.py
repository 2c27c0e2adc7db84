"""The controls that confirm a score table's columns, scale and direction."""

import pytest
from streamlit.testing.v1 import AppTest

WORDS = "expert,second,model\n" + "none,none,mild\nmild,severe,mild\nsevere,severe,severe\n" * 12
NUMBERS = "true_stage,model\n" + "0,1\n1,1\n2,2\n3,3\n" * 9


def page(content):
    import streamlit as st

    from pages.widgets.page_state import PageState
    from pages.widgets.score_plan import score_plan
    from rater_audit.audits import scores
    from rater_audit.files.table import read_table

    state = st.session_state.setdefault("state", PageState())
    table = st.session_state.setdefault("table", read_table(content.encode(), "t.csv"))
    options = state.options(scores.ScoreOptions, skip_invalid=True)
    state.job("plan", scores.guess, table, options).finished(wait=None)
    score_plan(state, table)
    st.session_state["ratings"] = scores.read(table, state.options(scores.ScoreOptions, skip_invalid=True))


def opened(content):
    return AppTest.from_function(page, args=(content,), default_timeout=60).run()


def change(app, label, value):
    widgets = (*app.text_input, *app.selectbox, *app.multiselect, *app.number_input)
    next(widget for widget in widgets if widget.label == label).set_value(value).run()


def worst(app):
    """The worst level that the audit gets, or "" if it is in doubt. The control must show the same."""
    ratings = app.session_state["ratings"]
    in_doubt = "direction_unknown" in [notice.code for notice in ratings.notices]
    level = "" if in_doubt else ratings.scale.labels[0 if ratings.scale.worst == "low" else -1]
    assert next(box.value for box in app.selectbox if box.label == "Worse end") == level
    return level


@pytest.mark.parametrize("chosen", ["severe", "none"])
def test_retyping_a_word_scale_keeps_its_worse_end(chosen):
    app = opened(WORDS)
    assert worst(app) == "severe"
    if chosen == "none":
        change(app, "Worse end", chosen)
    for typed in ("none,mild,moderate,severe", "severe,mild,none", "", "none,mild,severe"):
        change(app, "Scale", typed)
        assert worst(app) == chosen


def test_the_worse_end_stays_in_doubt_until_it_is_chosen():
    app = opened(NUMBERS)
    change(app, "Scale", "0-4")
    assert worst(app) == ""
    change(app, "Worse end", "4")
    change(app, "Scale", "0-")
    change(app, "Scale", "0-3")
    assert worst(app) == "3"


def test_several_references_are_a_panel():
    app = opened(WORDS)
    change(app, "Reference", ["expert", "second"])
    ratings = app.session_state["ratings"]
    assert (list(ratings.panel), list(ratings.scores)) == (["expert", "second"], ["model"])
    change(app, "Replacement margin", 0.15)
    assert app.session_state["state"].choices["margin"] == 0.15
