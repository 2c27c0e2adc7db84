"""Plant a fault and watch the real audits find it, or fail to."""

from functools import partial

import streamlit as st

from pages.widgets import controls, navigation, running
from pages.widgets.blocks import draw, write_text
from rater_audit.audits import lessons
from rater_audit.report.outline import present
from rater_audit.report.published import PUBLISHED
from rater_audit.report.scores import charts, sentences
from rater_audit.report.scores.sections import raters_of
from rater_audit.report.swap.charts import at_a_glance
from rater_audit.report.swap.sentences import size_of_the_gap

TOPICS = {"ends": "Good totals can hide bad ends", "sexes": "A small gap vanishes in a small sample"}

state = navigation.enter("learn")
kept, sample = partial(controls.persisted_widget, state.choices), state.choices.get("sample", 1)
st.subheader("Learn", anchor=False)
topic = controls.pills("Lesson", TOPICS, kept("lesson", "ends"))
sliders, picture, words = st.columns([2, 4, 3], gap="medium")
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
        job = state.job(topic, lessons.audit_simulated_rater, size, 1 - pull / 100, noise, shift, sample)
    else:
        help = "The share of visits that are truly one level less urgent for a woman."
        gap = st.slider("Planted gap, %", 0.0, 20.0, step=0.5, format="%.1f", help=help, **kept("gap", 3.0))
        size = st.select_slider(
            "Visits", [500, 1000, 2000, 5000, 10_000, 20_000, 50_000], **kept("visits", 2000)
        )
        job = state.job(topic, lessons.audit_simulated_visits, size, gap / 100, sample)
    st.button("New sample", on_click=state.choices.update, kwargs={"sample": sample + 1})

# While an audit runs, the last picture stays, dimmed, so that no slider moves from under a finger.
if (finished := job.finished(wait=running.MOMENT)) and (audit := job.result):
    chart = (
        charts.histogram(raters_of(audit)[0], audit.scale)
        if topic == "ends"
        else at_a_glance(audit, gap / 100)
    )
    state.choices[f"picture of {topic}"] = chart, present(audit).stamp(), "lesson"
with picture.container(key="lesson-picture"):
    if latest := state.choices.get(f"picture of {topic}"):
        draw(*latest)
with words:
    presenter = present(running.result_of(job, finished))
    write_text(presenter.headline(), "heading")
    for line in presenter.further_findings():
        write_text(line)
    write_text(sentences.totals(audit, list(audit.raters)) if topic == "ends" else size_of_the_gap(audit))
if topic == "ends":
    with controls.folded(state.choices, "Every score against its reference"):
        draw(charts.confusion(raters_of(audit)[0], audit.scale), presenter.stamp(), "cells")
write_text(" ".join(presenter.standing_notes()), "standing")
write_text(f"Published, not measured here: {PUBLISHED[topic]}", "aside")
