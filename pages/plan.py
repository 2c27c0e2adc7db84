"""Plan a study: how many cases or visits it needs."""

import streamlit as st

from pages.widgets import controls, navigation, results, running, uploading, workspace
from pages.widgets.blocks import show, write_text
from pages.widgets.controls import persisted_widget
from pages.widgets.downloads import download_button
from rater_audit import saved
from rater_audit.audits import planning
from rater_audit.report.html_report import piece, report
from rater_audit.report.plans import PlanPresenter

KINDS = ("A rater that avoids the ends", "A gap between women and men")

state = navigation.enter("plan")
head = results.page_head("Plan a study")
kind = st.pills(
    "What do you want to find?", KINDS, required=True, **persisted_widget(state.choices, "kind", KINDS[0])
)
chosen = state.choices.setdefault(kind, {})
# The saved audit has a state of its own, so that removing it keeps the numbers that were typed.
similar = workspace.current().states[f"plan: {kind}"]
schema = planning.PullOptions if kind == KINDS[0] else planning.GapOptions
fields = schema.model_fields


def number(label: str, name: str, step: float, default: float | None = None) -> None:
    binding = persisted_widget(chosen, name, default)
    st.number_input(
        label,
        value=None,
        step=step,
        format="%g",
        placeholder="default",
        help=fields[name].description,
        **binding,
    )


def text(label: str, name: str, example: str) -> None:
    binding = controls.bound_widget(chosen, name, chosen.get(name) or "", parse=controls.blank_as_none)
    st.text_input(label, placeholder=example, help=fields[name].description, **binding)


def pull_to_find() -> None:
    """As on the Learn page: the share of the distance that scores lose. The option holds the share that they keep."""
    lost = round(100 * (1 - chosen.get("pull", fields["pull"].default)))
    binding = controls.bound_widget(chosen, "pull", lost, parse=lambda shown: (100 - shown) / 100)
    help = "How far each score is moved toward the middle of the scale."
    st.number_input("Pull to the middle, %", 1, 99, step=5, help=help, **binding)


with st.container(horizontal=True):
    if kind == KINDS[0]:
        text("Scale", "scale", "0-5")
        text("Mix of reference levels", "mix", "such as 3,5,10,20,30,32")
        pull_to_find()
        number("Rater's noise, in levels", "noise", 0.1)
    else:
        number("Gap to find, in levels", "gap", 0.01, fields["gap"].default)
        number("Unexplained spread, in levels", "noise", 0.05)
        number("Share of women", "female_share", 0.05)
    number("Chance of finding it", "power", 0.05, fields["power"].default)
with st.expander("Or start from a saved audit of similar data"):
    uploads = uploading.files(similar, "saved", "A saved audit", False, type="json")
like = saved.load_audit(uploads[0].data, uploads[0].name) if uploads else None
planner = planning.plan_scores if kind == KINDS[0] else planning.plan_triage
presenter = PlanPresenter(running.job_result(state, "plan", planner, schema.of(**chosen), like))

with head:
    download_button("Download report", lambda: report(presenter).encode(), "plan.report.html")
st.html(piece("lead", presenter))
for note in presenter.standing_notes():
    write_text(note, "standing")
plan, assumptions, _ = presenter.sections()
show(plan, presenter.stamp(), tone=None)
show(assumptions, presenter.stamp(), tone="aside")
