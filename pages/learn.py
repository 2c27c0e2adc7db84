"""Plant a fault and watch the real audits find it, or fail to."""

import streamlit as st

from audit_core.present import record, score_charts, score_sections, score_sentences, swap_sections
from audit_core.present.blocks import Section, Text, across
from audit_core.present.swap_sentences import Story
from pages.widgets import controls, navigation, steps
from pages.widgets.blocks import say, show
from pages.widgets.controls import kept

desk = navigation.enter("learn")
chosen = desk.choices
st.subheader("Learn", anchor=False)
lessons = ["Good totals can hide bad ends", "A small gap vanishes in a small sample"]
lesson = st.segmented_control(
    "Lesson", lessons, required=True, label_visibility="collapsed", **kept(chosen, "lesson", lessons[0])
)
sliders, result = st.columns([1, 3], gap="large")

with sliders:
    if lesson == lessons[0]:
        help = "How far each score is moved toward the middle of the scale."
        pull = (
            1 - st.slider("Pull to the middle, %", 0, 70, step=5, help=help, **kept(chosen, "pull", 35)) / 100
        )
        noise = st.slider(
            "Noise",
            0.0,
            2.0,
            step=0.1,
            help="Random error, as a standard deviation in levels.",
            **kept(chosen, "noise", 0.4),
        )
        shift = st.slider(
            "Shift", -1.5, 1.5, step=0.1, help="Levels added to every score.", **kept(chosen, "shift", 0.0)
        )
        size = st.select_slider("Cases", [20, 40, 60, 100, 300, 600, 2000], **kept(chosen, "cases", 600))
    else:
        help = "The share of visits that are truly one level less urgent for a woman."
        gap = st.slider(
            "Planted gap, %", 0.0, 20.0, step=0.5, format="%.1f", help=help, **kept(chosen, "gap", 3.0)
        )
        size = st.select_slider(
            "Visits", [500, 1000, 2000, 5000, 10_000, 20_000, 50_000], **kept(chosen, "visits", 2000)
        )
    seed = chosen.get("draw", 1)
    st.button("Draw another sample", on_click=chosen.update, kwargs={"draw": seed + 1})
    with st.container(border=True):
        say("Published, not measured here", "title")
        say(record.PUBLISHED["ends" if lesson == lessons[0] else "sexes"], "aside")

with result:
    if lesson == lessons[0]:
        audit = controls.computed(desk, "ends", steps.simulate_scores, size, pull, noise, shift, seed)
        (rater,) = score_sections.raters_of(audit)
        pictures = across(
            score_charts.confusion(rater, audit.scale), score_charts.histogram(rater, audit.scale)
        )
        numbers = score_charts.measures_table(
            [rater], ("mae", "within_one", "slope", "spread_ratio", "endpoint_recall")
        )
        section = Section(
            "Learn",
            score_sentences.headline(audit),
            [across(Text(score_sentences.totals(audit))), pictures, across(numbers)],
        )
    else:
        audit = controls.computed(desk, "sexes", steps.simulate_triage, size, gap / 100, seed)
        picture = swap_sections.at_a_glance(audit, planted=gap / 100)
        section = Section(
            "Learn", Story(audit).headline(), [across(picture), across(Text(Story(audit).size()))]
        )
    show(section, record.stamp(audit), tone="finding")
    say(" ".join(record.standing_notes(audit)), "standing")
