"""The download of a triage run's pairs, for a scorer that cannot be called from here."""

import streamlit as st

from pages.widgets.blocks import write_text
from pages.widgets.downloads import download_button
from pages.widgets.results import file_stem
from rater_audit.audits.export_pairs import blinded_versions, how_to_return
from rater_audit.audits.triage import TriageRun
from rater_audit.report.export import to_csv


def export_for_scoring(run: TriageRun) -> None:
    pairs, name = run.versions, f"{file_stem(run.audit)}.versions.csv"
    if pairs is None or not pairs.kept.any():
        return
    with st.expander("Export for scoring, by a vendor's system or a panel"):
        write_text("Both versions of every visit, shuffled, with opaque ids and without the recorded level.")
        write_text(how_to_return(pairs.visits, name), "aside")
        download_button(
            "Download the versions", lambda: to_csv(blinded_versions(pairs, run.audit.seed)), name
        )
