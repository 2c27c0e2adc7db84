"""Plan a study: how many cases or visits it needs."""

from functools import partial

import streamlit as st

from pages.widgets import audit_list, controls, navigation, results, running, uploading
from pages.widgets.blocks import show, write_text
from pages.widgets.downloads import download_button
from rater_audit.audits import planning
from rater_audit.report.html_report import piece, report
from rater_audit.report.plans import PlanPresenter

ENDS, GAP = "A rater that avoids the ends", "A gap between women and men"

state = navigation.enter("plan")
head = results.page_head("Plan a study")
kind = controls.pills(
    "What do you want to find?", [ENDS, GAP], controls.persisted_widget(state.choices, "kind", ENDS)
)
chosen = state.choices.setdefault(kind, {})
schema = planning.PullOptions if kind == ENDS else planning.GapOptions
option = partial(controls.option, chosen, schema, width=220)
to_find, assumed = controls.row(), controls.folded(state.choices, "Change the assumptions").container()
with to_find:
    if kind == ENDS:
        # As on the Learn page: the share of the distance that scores lose. The option holds the share that they keep.
        lost = round(100 * (1 - chosen.get("pull", planning.PullOptions().pull)))
        binding = controls.bound_widget(chosen, "pull", lost, parse=lambda shown: (100 - shown) / 100)
        help = "How far each score is moved toward the middle of the scale."
        st.number_input("Pull to the middle, %", 1, 99, step=5, help=help, width=170, **binding)
        option("scale", "Scale", placeholder="0-5", width=120)
    else:
        option("gap", "Gap to find, in levels", step=0.01)
with assumed, controls.row():
    option("power", "Chance of finding it", step=0.05)
    if kind == ENDS:
        option("mix", "Mix of reference levels", placeholder="such as 3,5,10,20,30,32")
        option("noise", "Rater's noise, in levels", step=0.1, placeholder="default")
    else:
        option("noise", "Unexplained spread, in levels", step=0.05, placeholder="default")
        option("female_share", "Share of women", step=0.05, placeholder="default")
with assumed, controls.row():
    name = state.choices.get(f"like {kind}")
    binding = controls.bound_widget(
        state.choices, f"like {kind}", name if name in audit_list.names() else None
    )
    name = controls.menu(
        "Or take them from an audit of similar data", audit_list.names(), binding, index=None
    )
    uploading.file_button(
        state,
        "Add a saved audit",
        "A file that “Save audit” gave you.",
        lambda file: state.choices.update({f"like {kind}": audit_list.add(file, mappings_too=False)}),
    )
planner = planning.plan_scores if kind == ENDS else planning.plan_triage
like = audit_list.content(name) if name else None
presenter = PlanPresenter(running.job_result(state, "plan", planner, schema.of(**chosen), like))

with head:
    download_button("Download report", lambda: report(presenter).encode(), "plan.report.html")
st.html(piece("lead", presenter))
for note in presenter.standing_notes():
    write_text(note, "standing")
plan, assumptions, _ = presenter.sections()
show(plan, presenter.stamp(), tone=None)
show(assumptions, presenter.stamp(), tone="aside")
