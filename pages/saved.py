"""Reopen a saved audit, or apply a saved calibration to new scores."""

import streamlit as st

from audit_core.ordinal.results import Mapping, ScoreAudit
from audit_core.present import record
from audit_core.present.corrected import with_mapping
from audit_core.present.export import to_csv
from pages.widgets import controls, navigation, results, steps, workspace
from pages.widgets.blocks import say
from pages.widgets.desk import Upload
from pages.widgets.score_results import ScoreResults
from pages.widgets.swap_results import swap_results
from pages.widgets.table_input import table_input

desk = navigation.enter("saved")
head = results.page_head("Saved audits")

left, right = st.columns(2, gap="large")
with left:
    uploads = controls.files(desk, "saved", "A saved audit or calibration mapping", False, type="json")
kept = sorted(results.kept_folder().glob("*.json"), reverse=True) if workspace.is_local() else []
if kept and not uploads:
    with right:
        name = controls.pick(
            "Or one kept on this computer",
            [p.name for p in kept],
            desk.choices,
            "kept",
            desk.choices.get("kept"),
            empty="(choose)",
        )
    uploads = tuple(Upload(path.name, path.read_bytes()) for path in kept if path.name == name)
if not uploads:
    say(
        "“Save audit”, beside any result, gives a file that reopens here without the data and without a rerun."
    )
    st.stop()

opened = controls.computed(desk, "opened", steps.open_saved, uploads[0])
if isinstance(opened, Mapping):
    say(
        f"A calibration of “{opened.rater}” on the scale {opened.scale}. It takes the rater's {opened.takes}.",
        "heading",
    )
    if table := table_input(desk, "New scores to calibrate"):
        chosen = desk.plan.get("column", table.find(opened.rater))
        if column := controls.pick(
            "Column of scores", list(table.frame.columns), desk.plan, "column", chosen, empty="(choose)"
        ):
            frame, said = controls.checked(with_mapping, table, column, opened)
            say(said)
            st.download_button(
                "Download calibrated scores",
                lambda: to_csv(frame),
                "calibrated.csv",
                type="primary",
                on_click="ignore",
            )
            st.dataframe(
                frame.iloc[:200, -1:].join(table.frame[column], rsuffix=" ").iloc[:, ::-1],
                hide_index=True,
                width="content",
            )
else:
    say(f"Data: {record.source_names(opened.provenance)}", "aside")
    if isinstance(opened, ScoreAudit):
        ScoreResults(desk, head, steps.ScoreRun(opened))
    else:
        swap_results(desk, head, steps.SwapRun(opened))
