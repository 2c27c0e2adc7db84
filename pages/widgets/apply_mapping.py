"""A saved calibration, applied to a table of new scores."""

import streamlit as st

from audit_core.scores.results import CalibrationMap
from pages.widgets import controls
from pages.widgets.blocks import write_text
from pages.widgets.downloads import download_button
from pages.widgets.draft import Draft
from pages.widgets.page_state import PageState
from pages.widgets.table_input import table_input
from rater_audit.audits.calibrated_scores import with_mapping
from rater_audit.audits.scores import ScoreOptions
from rater_audit.report.export import to_csv
from rater_audit.report.scores.review import scores_by_action


def apply_mapping(state: PageState, mapping: CalibrationMap) -> None:
    write_text(
        f"A calibration of “{mapping.rater}” on the scale {mapping.scale}. It takes the rater's {mapping.takes}.",
        "heading",
    )
    if mapping.review:
        actions = scores_by_action(mapping.review, mapping.scale).items()
        write_text(f"Its review rule: {'; '.join(f'{action} scores {which}' for action, which in actions)}.")
    table = table_input(Draft(state, ScoreOptions), "New scores to calibrate", takes_study=False)
    if table is None:
        return
    chosen = table.find(state.choices.get("column", mapping.rater))
    binding = controls.bound_widget(state.choices, "column", chosen)
    if column := controls.menu("Column of scores", list(table.frame), binding):
        frame, said = with_mapping(table, column, mapping)
        write_text(said)
        download_button(
            "Download the worklist" if mapping.review else "Download calibrated scores",
            lambda: to_csv(frame),
            "worklist.csv" if mapping.review else "calibrated.csv",
            type="primary",
        )
        shown = [list(table.frame).index(column), *range(table.frame.shape[1], frame.shape[1])]
        st.dataframe(frame.iloc[:200, shown], hide_index=True, width="content")
