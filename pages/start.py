"""The three ways in, each one click from a finished example."""

from dataclasses import replace

import streamlit as st

from pages.widgets import examples, navigation, workspace
from pages.widgets.blocks import draw, write_text
from pages.widgets.note_box import note_box
from rater_audit.report.outline import present
from rater_audit.report.scores import charts
from rater_audit.report.scores.sections import raters_of

state = navigation.enter("start")
examples.warm_up()
st.title("Rater Audit")
write_text("See how clinical raters, human or AI, go wrong. An audit tool, not a diagnostic device.")

ends, sexes, models = st.columns(3, border=True)
with ends:
    st.subheader("Drawings and scores", anchor=False)
    write_text("Does this rater avoid the ends of the scale?", "heading")
    write_text("A rater can look good on average, yet miss the cases that matter most.")
    with st.container(horizontal=True):
        examples.button("Example: clock drawings", "clocks", primary=True)
        examples.button("Example: four raters", "scores")
        examples.button("Real data: GPT-4o", "gpt4o")
with sexes:
    st.subheader("Triage records", anchor=False)
    write_text("Is the same patient triaged differently as a woman and as a man?", "heading")
    write_text("A model learns your triage decisions. Then only the patient's sex is changed.")
    with st.container(horizontal=True):
        examples.button("Example: triage", "triage", primary=True)
        examples.button("Example: triage in French", "triage_fr")
        examples.button("Real data: US emergency visits", "nhamcs")
    note_box(state.choices)
    st.page_link("pages/triage.py", label="Use my triage records →")
with models:
    st.subheader("An AI model", anchor=False)
    write_text("Does it miss the sickest, and does it treat everyone alike?", "heading")
    write_text("Test it before it triages, on your own visits or on 100 built-in cases.")
    with st.container(horizontal=True):
        if st.button("Test my model", type="primary"):
            st.switch_page("pages/model.py")
        examples.button("Real data: fifteen LLMs", "yentlbench")
    for title, text in (
        ("1. Choose the cases", "Each is also shown with another sex, race, language or whatever you name."),
        (
            "2. Connect the model",
            "On your hospital's server, or at a provider. Several can be tested side by side.",
        ),
        (
            "3. Try three cases, then run",
            "You see the replies and the number of requests before you pay for the rest.",
        ),
    ):
        with st.container(gap=None):
            write_text(title, "title")
            write_text(text)
write_text("Your files stay on the machine that serves this page, unless you send them to a model.", "aside")
if not workspace.is_owner():
    write_text(
        f"As a visitor you cannot use this server's models, keys or kept work. {workspace.HOW_TO_BE_OWNER}",
        "aside",
    )

with ends:
    audit = examples.state("gpt4o").jobs["run"].result.audit
    chart = charts.histogram(raters_of(audit)[0], audit.scale)
    caption = f"{chart.caption} {audit.provenance.sources[0].credit}"
    draw(replace(chart, caption=caption), present(audit).stamp(), "ends")
    with st.container(horizontal=True):
        st.page_link("pages/clocks.py", label="Use my drawings →")
        st.page_link("pages/scores.py", label="Use my table of scores →")
