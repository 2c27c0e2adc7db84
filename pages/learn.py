"""Plant a fault and watch the real audits find it, or fail to."""

from typing import Any

import streamlit as st

from pages.widgets import navigation, running
from pages.widgets.blocks import show, write_text
from pages.widgets.controls import persisted_widget
from rater_audit.audits import lessons
from rater_audit.report.blocks import Row, Section, Text, across
from rater_audit.report.outline import present
from rater_audit.report.published import PUBLISHED
from rater_audit.report.scores import charts, sentences
from rater_audit.report.scores.sections import raters_of
from rater_audit.report.swap.charts import at_a_glance
from rater_audit.report.swap.sentences import size_of_the_gap

TOPICS = {"ends": "Good totals can hide bad ends", "sexes": "A small gap vanishes in a small sample"}
state = navigation.enter("learn")


def kept(name: str, default: object) -> dict[str, Any]:
    return persisted_widget(state.choices, name, default)


st.subheader("Learn", anchor=False)
topic = st.pills(
    "Lesson",
    TOPICS,
    format_func=TOPICS.__getitem__,
    required=True,
    wrap=True,
    label_visibility="collapsed",
    **kept("lesson", "ends"),
)
sliders, result = st.columns([1, 3], gap="large")
with sliders:
    if topic == "ends":
        help = "How far each score is moved toward the middle of the scale."
        pull = st.slider("Pull to the middle, %", 0, 70, step=5, help=help, **kept("pull", 35))
        help = "Random error, as a standard deviation in levels."
        noise = st.slider("Noise", 0.0, 2.0, step=0.1, help=help, **kept("noise", 0.4))
        shift = st.slider(
            "Shift", -1.5, 1.5, step=0.1, help="Levels added to every score.", **kept("shift", 0.0)
        )
        size = st.select_slider("Cases", [20, 40, 60, 100, 300, 600, 2000], **kept("cases", 600))
    else:
        help = "The share of visits that are truly one level less urgent for a woman."
        gap = st.slider("Planted gap, %", 0.0, 20.0, step=0.5, format="%.1f", help=help, **kept("gap", 3.0))
        size = st.select_slider(
            "Visits", [500, 1000, 2000, 5000, 10_000, 20_000, 50_000], **kept("visits", 2000)
        )
    draw = state.choices.get("draw", 1)
    st.button("Draw another sample", on_click=state.choices.update, kwargs={"draw": draw + 1})

with result:
    rows: list[Row]
    if topic == "ends":
        planted = size, 1 - pull / 100, noise, shift, draw
        audit = running.job_result(state, topic, lessons.audit_simulated_rater, *planted)
        (rater,) = raters_of(audit)
        pictures = across(charts.confusion(rater, audit.scale), charts.histogram(rater, audit.scale))
        rows = [across(Text(sentences.totals(audit, [rater.name]))), pictures]
    else:
        audit = running.job_result(state, topic, lessons.audit_simulated_visits, size, gap / 100, draw)
        rows = [across(at_a_glance(audit, planted=gap / 100)), across(Text(size_of_the_gap(audit)))]
    presenter = present(audit)
    write_text(presenter.headline(), "finding")
    further = [across(Text(line)) for line in presenter.further_findings()]
    show(Section("lesson", "Learn", "", [*further, *rows]), presenter.stamp(), tone=None)
    write_text(" ".join(presenter.standing_notes()), "standing")
    write_text(f"Published, not measured here: {PUBLISHED[topic]}", "aside")
