"""The audit of a table whose cases were scored in several versions by a system that is not called from here."""

from functools import partial
from typing import Any

import streamlit as st

from pages.widgets import panel, results
from pages.widgets.blocks import write_text
from pages.widgets.downloads import download_button
from pages.widgets.draft import Draft, Step
from pages.widgets.page_state import PageState, Upload
from pages.widgets.study_editor import study_editor
from pages.widgets.table_input import table_input
from rater_audit.audits import paired
from rater_audit.report.export import to_csv
from rater_audit.synthetic.vignettes import vignette_table


def scored_elsewhere(state: PageState, head: Any) -> None:
    """The upload, the editor and the result. `head` comes from `results.page_head`."""
    draft = Draft(state, paired.PairedOptions)
    with panel.data_panel(state):
        table = table_input(draft, "A table of scored versions")
        if table is None:
            write_text(
                "One row a score: the item, what differs between its versions, such as sex, and the level."
            )
            write_text(
                "To make such a table, run a Triage audit and choose “Export for scoring” under Pairs.",
                "aside",
            )
            st.button("Try the synthetic example", on_click=_load_example, args=(draft,))
            st.stop()
        settled, _ = study_editor(draft, paired.settle, (table,))
    audit = panel.run_button(state, paired.run, [settled], state.options(paired.PairedOptions))
    changed = partial(
        download_button,
        "Download the items whose level changed",
        lambda: to_csv(paired.changed_items(settled)),
        f"{results.file_stem(audit)}.changed.csv",
    )
    results.show_result(state, head, audit, results.Extras(below={"findings": changed}))


def _load_example(draft: Draft) -> None:
    draft.state.hold("tables", (Upload("synthetic_vignettes.csv", to_csv(vignette_table())),))
    draft.state.is_example = True
    draft.take(Step(lambda study: study.with_column("group", role="attribute", comparator="Group A")))
