"""Reopen a saved audit, or apply a saved calibration to new scores."""

import streamlit as st

from audit_core.scores.results import CalibrationMap, ScoreAudit
from audit_core.swap.model import ModelAudit
from audit_core.swap.paired import PairedAudit
from pages.widgets import controls, navigation, results, running, uploading, workspace
from pages.widgets.blocks import write_text
from pages.widgets.downloads import download_button
from pages.widgets.draft import Draft
from pages.widgets.model_results import show_model_audit
from pages.widgets.page_state import Upload
from pages.widgets.score_results import ScoreResults
from pages.widgets.swap_results import swap_results
from pages.widgets.table_input import table_input
from rater_audit import saved
from rater_audit.audits.calibrated_scores import with_mapping
from rater_audit.audits.score_analysis import ScoreRun
from rater_audit.audits.scores import ScoreOptions
from rater_audit.audits.swap import TriageRun
from rater_audit.report.export import to_csv
from rater_audit.report.outline import present
from rater_audit.report.scores.review import scores_by_action
from rater_audit.storage import read_file

state = navigation.enter("saved")
head = results.page_head("Saved audits")


def open_kept() -> None:
    name = st.session_state["kept audit"]
    state.hold("saved", (Upload(name, read_file(results.kept_folder() / name)),) if name else ())
    uploading.empty_uploaders()


with st.expander("Open another file") if state.files.get("saved") else st.container():
    uploads = uploading.files(state, "saved", "A saved audit or calibration mapping", False, type="json")
    if workspace.is_owner() and (kept := [path.name for path in results.kept_folder().glob("*.json")]):
        st.session_state["kept audit"] = next(
            (upload.name for upload in uploads if upload.name in kept), None
        )
        st.selectbox(
            "Or one kept on this computer",
            sorted(kept, reverse=True),
            None,
            key="kept audit",
            on_change=open_kept,
        )
if not uploads:
    write_text(
        "“Save audit”, beside any result, gives a file that reopens here without the data and without a rerun."
    )
    st.stop()

opened = running.job_result(state, "opened", saved.load, uploads[0].data, uploads[0].name)
if isinstance(opened, CalibrationMap):
    write_text(
        f"A calibration of “{opened.rater}” on the scale {opened.scale}. It takes the rater's {opened.takes}.",
        "heading",
    )
    if opened.review:
        actions = scores_by_action(opened.review, opened.scale).items()
        write_text(f"Its review rule: {'; '.join(f'{action} scores {which}' for action, which in actions)}.")
    if table := table_input(
        Draft(state, ScoreOptions), "New scores to calibrate", keep=("saved", "opened"), takes_study=False
    ):
        chosen = state.choices.get("column", table.find(opened.rater))
        if column := controls.pick(
            "Column of scores", list(table.frame.columns), state.choices, "column", chosen, empty="(choose)"
        ):
            frame, said = with_mapping(table, column, opened)
            write_text(said)
            download_button(
                "Download the worklist" if opened.review else "Download calibrated scores",
                lambda: to_csv(frame),
                "worklist.csv" if opened.review else "calibrated.csv",
                type="primary",
            )
            shown = [list(table.frame).index(column), *range(table.frame.shape[1], frame.shape[1])]
            st.dataframe(frame.iloc[:200, shown], hide_index=True, width="content")
else:
    head.text(present(opened).source_names())
    if isinstance(opened, ScoreAudit):
        ScoreResults(state, head, ScoreRun(opened))
    elif isinstance(opened, ModelAudit):
        show_model_audit(state, head, opened, results.Extras())
    elif isinstance(opened, PairedAudit):
        results.show_result(state, head, opened)
    else:
        swap_results(state, head, TriageRun(opened))
