"""One document for a committee, from several audits: what the user types, its first page, and its downloads."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from pages.widgets.audit_list import ListedAudit
from pages.widgets.controls import folded, persisted_widget
from pages.widgets.downloads import download_button
from pages.widgets.page_state import PageState
from rater_audit.audits.dossier import DossierOptions, assemble
from rater_audit.report.dossier.documents import dossier_report
from rater_audit.report.dossier.first_page import first_page
from rater_audit.report.dossier.talk import dossier_talk
from rater_audit.report.html_report import piece
from rater_audit.report.slides import powerpoint

_ROWS = (
    {"intended_use": "Intended use"},
    {"model": "Model", "model_version": "Version", "data_dates": "Dates of the data"},
    {"owner": "Owner", "decision": "Decision", "review_date": "Review date"},
)


def show_dossier(state: PageState, head: Any, audits: Sequence[ListedAudit]) -> None:
    with folded(state.choices, "Type the intended use, owner and decision"):
        typed = _typed(state)
    dossier = assemble([listed.audit for listed in audits], typed)
    with head:
        help = "This first page and then each audit, in one file that opens offline and prints to PDF."
        download_button(
            "Download dossier",
            lambda: dossier_report(dossier).encode(),
            "dossier.html",
            type="primary",
            help=help,
        )
        help = "A PowerPoint file, with editable charts and speaker's notes."
        download_button("Slides", lambda: powerpoint(dossier_talk(dossier)), "dossier.pptx", help=help)
    st.html(piece("first_page", dossier, first_page(dossier), ""))


def _typed(state: PageState) -> DossierOptions:
    typed = {}
    for row in _ROWS:
        for place, (name, label) in zip(st.columns(len(row)), row.items(), strict=True):
            help = DossierOptions.model_fields[name].description
            typed[name] = place.text_input(label, help=help, **persisted_widget(state.choices, name, ""))
    actions = st.text_area("Actions, one a line", **persisted_widget(state.choices, "actions", ""))
    return DossierOptions.of(**typed, actions=actions.splitlines())
