"""Two audits of one kind, before and after."""

from typing import Any

import streamlit as st

from audit_core.comparison.changes import AuditComparison
from audit_core.swap.model import ModelAudit
from pages.widgets import controls, uploading
from pages.widgets.audit_list import ListedAudit
from pages.widgets.blocks import show, write_text
from pages.widgets.downloads import download_button
from pages.widgets.page_state import PageState
from rater_audit.audits.compare import compare
from rater_audit.audits.newly_missed import with_newly_missed
from rater_audit.audits.tables import TableFile
from rater_audit.report.comparison.presenter import ComparisonPresenter
from rater_audit.report.html_report import piece, report
from rater_audit.report.slides import slides
from rater_audit.study.apply.visits import Visits


def show_comparison(state: PageState, head: Any, before: ListedAudit, after: ListedAudit) -> None:
    comparison = compare(before.audit, after.audit)
    if renamed := _renamed_raters(state, comparison):
        comparison = compare(before.audit, after.audit, renamed)
    presenter = ComparisonPresenter(comparison)
    st.html(piece("lead", presenter))
    write_text(" ".join(presenter.standing_notes()), "aside")
    first, *others = presenter.sections()
    of_models = ["Newly missed"] if isinstance(after.audit, ModelAudit) else []
    titles = [first.title, *of_models, *(section.tab for section in others)]
    tabs = dict(zip(titles, st.tabs(titles), strict=True))
    with tabs[first.title]:
        show(first, presenter.stamp(), tone=None)
    for section in others:
        with tabs[section.tab]:
            show(section, presenter.stamp())
    for title in of_models:
        with tabs[title]:
            presenter = _with_missed_cases(
                state, comparison, [each.run.visits for each in (before, after) if each.run]
            )
    with head:
        download_button("Slides", lambda: slides(presenter), "comparison.slides.pptx", type="primary")
        download_button("Download report", lambda: report(presenter).encode(), "comparison.report.html")


def _renamed_raters(state: PageState, comparison: AuditComparison) -> dict[str, str]:
    """Where each audit has raters that the other lacks, the user can say that two of them are one."""
    left_over = comparison.only_before, comparison.only_after
    if not all(left_over):
        return {}
    chosen = []
    with controls.row():
        for label, names in zip(
            ("Also compare this earlier rater", "With this later one"), left_over, strict=True
        ):
            name = state.choices[label] if state.choices.get(label) in names else None
            chosen.append(
                controls.menu(label, names, controls.bound_widget(state.choices, label, name), index=None)
            )
    old, new = chosen
    return {old: new} if old and new else {}


def _with_missed_cases(
    state: PageState, comparison: AuditComparison, at_hand: list[Visits]
) -> ComparisonPresenter:
    """Lists the cases that a model newly misses, and asks for their table if no run in this tab still holds it."""
    found = with_newly_missed(comparison, at_hand=at_hand)
    if found.newly_missed is None:
        uploads = uploading.files(state, "cases", "A saved audit holds no cases. Add the table that was read")
        found = with_newly_missed(comparison, [TableFile(each.name, each.data) for each in uploads], at_hand)
    presenter = ComparisonPresenter(found)
    if found.newly_missed is not None:
        show(presenter.missed_cases(with_text=True), "")
    return presenter
