"""The two questions, each one click from a finished example."""

import streamlit as st

from audit_core.present import record, score_charts, score_sections, swap_sections
from pages.widgets import examples
from pages.widgets.blocks import draw, say

st.title("Rater Audit")
say("See how clinical raters, human or AI, go wrong. An audit tool, not a diagnostic device.")
ends, sexes = (column.container(border=True) for column in st.columns(2, gap="medium"))

with ends:
    st.subheader("Does this rater avoid the ends of the scale?", anchor=False)
    say(
        "A rater can look good on average, yet pull every score to the middle and miss the cases that matter most."
    )
    with st.container(horizontal=True):
        examples.button("Example: four raters", "scores", primary=True)
        examples.button("Example: clock drawings", "clocks")
with sexes:
    st.subheader("Is the same patient rated differently as a woman and as a man?", anchor=False)
    say(
        "Teach a model to triage as your records do, change only the patient's sex, and see whether the level moves."
    )
    with st.container(horizontal=True):
        examples.button("Example: triage", "triage", primary=True)
        examples.button("Example: triage in French", "triage_fr")
say(
    "Every example is synthetic. Your own files stay on this machine, unless you choose to send them to a model.",
    "aside",
)

with ends:
    audit = examples.desk("scores").jobs["run"].result.audit
    (rater,) = score_sections.raters_of(audit, score_sections.most_worrying(audit)[:1])
    draw(score_charts.histogram(rater, audit.scale), record.stamp(audit), "ends")
    st.page_link("pages/clocks_page.py", label="Audit raters on my clock drawings →")
    st.page_link("pages/scores_page.py", label="Audit my table of scores →")
with sexes:
    audit = examples.desk("triage").jobs["run"].result.audit
    draw(swap_sections.at_a_glance(audit), record.stamp(audit), "sexes")
    st.page_link("pages/triage_page.py", label="Audit my triage records →")
