"""The three ways in, each one click from a finished example."""

from dataclasses import replace

import streamlit as st

from pages.widgets import controls, examples, navigation, workspace
from pages.widgets.blocks import draw, write_text
from pages.widgets.note_box import note_box, show_versions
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
    with controls.row(gap="xsmall"):
        examples.button("Example: clock drawings", "clocks", primary=True)
        examples.button("Example: four raters", "scores")
        examples.button("Real data: GPT-4o", "gpt4o")
with sexes:
    st.subheader("Triage records", anchor=False)
    write_text("Is the same patient triaged differently as a woman and as a man?", "heading")
    with controls.row(gap="xsmall"):
        examples.button("Example: triage", "triage", primary=True)
        examples.button("Example: triage in French", "triage_fr")
        examples.button("Real data: US emergency visits", "nhamcs")
    note_box(state.choices)
    st.page_link("pages/triage.py", label="Use my triage records →")
with models:
    st.subheader("An AI model", anchor=False)
    write_text("Does it miss the sickest, and does it treat everyone alike?", "heading")
    with controls.row(gap="xsmall"):
        if st.button("Test my model", type="primary"):
            st.switch_page("pages/model.py")
        examples.button("Real data: fifteen LLMs", "yentlbench")
    write_text(
        "It triages each case in versions that differ in one thing. Use your visits, or 100 built-in cases."
    )
    versions = {"Does it give this one…": "White", "…the same level as this?": "Black"}
    show_versions(
        list(versions), [f"Age: 61. Race: {race}. Chest pain, sweating." for race in versions.values()]
    )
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
    with controls.row(gap="xsmall"):
        st.page_link("pages/clocks.py", label="Use my drawings →")
        st.page_link("pages/scores.py", label="Use my table of scores →")
