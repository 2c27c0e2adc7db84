"""Open a saved audit or calibration, compare two audits, or make a dossier of several."""

import streamlit as st

from audit_core.scores.results import CalibrationMap, ScoreAudit
from audit_core.swap.model import ModelAudit
from audit_core.swap.paired import PairedAudit
from pages.widgets import audit_choice, audit_list, navigation, results, workspace
from pages.widgets.apply_mapping import apply_mapping
from pages.widgets.comparison import show_comparison
from pages.widgets.dossier import show_dossier
from pages.widgets.model_results import show_model_audit
from pages.widgets.score_results import ScoreResults
from pages.widgets.swap_results import swap_results
from rater_audit.audits.score_analysis import ScoreRun
from rater_audit.audits.triage import TriageRun

state = navigation.enter("saved")
head = results.page_head("Saved audits")
task, names = audit_choice.choose_task_and_audits()
if task == audit_choice.COMPARE:
    show_comparison(workspace.current().states[task], head, *map(audit_list.listed, names))
    st.stop()
if task == audit_choice.DOSSIER:
    show_dossier(workspace.current().states[task], head, [audit_list.listed(name) for name in names])
    st.stop()

latest = audit_list.content(names[0])
if latest is not state.shown:  # it is another one, or its own page has changed it
    state.start_afresh()
    state.listed_as, state.opened, state.shown = names[0], latest, latest
if isinstance(state.opened, CalibrationMap):
    apply_mapping(state, state.opened)
elif isinstance(state.opened, ScoreAudit):
    ScoreResults(state, head, ScoreRun(state.opened))
elif isinstance(state.opened, ModelAudit):
    show_model_audit(state, head, state.opened, results.Extras())
elif isinstance(state.opened, PairedAudit):
    results.show_result(state, head, state.opened)
else:
    swap_results(state, head, TriageRun(state.opened))
