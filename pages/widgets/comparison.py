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
from rater_audit.audits.compare import ORDER, RENAMED, compare, doubt_on_order
from rater_audit.audits.newly_missed import with_newly_missed
from rater_audit.audits.tables import TableFile
from rater_audit.report.comparison.presenter import ComparisonPresenter
from rater_audit.report.html_report import piece, report
from rater_audit.report.slides import slides
from rater_audit.study.apply.visits import Visits


def show_comparison(state: PageState, head: Any, before: ListedAudit, after: ListedAudit) -> None:
    pair, confirmed = f"{before.name} {after.name}", [ORDER]
    if doubt := doubt_on_order(before.audit, after.audit):
        write_text(doubt, "warning")
        if not st.checkbox(
            "This order is right", **controls.persisted_widget(state.choices, f"{ORDER} {pair}", False)
        ):
            return
    comparison = compare(before.audit, after.audit, confirm=confirmed)
    if comparison.may_be_renamed:
        binding = controls.persisted_widget(state.choices, f"{RENAMED} {pair}", False)
        confirmed += [RENAMED] * st.checkbox("The columns that differ were only renamed", **binding)
    if (renamed := _renamed_raters(state, comparison)) or RENAMED in confirmed:
        comparison = compare(before.audit, after.audit, renamed, confirmed)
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
    left_over = {
        "Also compare this earlier rater": comparison.only_before,
        "With this later one": comparison.only_after,
    }
    if comparison.changes and not all(left_over.values()):
        return {}
    chosen = dict.fromkeys(left_over, "")  # an audit that names no rater needs no choice
    with controls.row():
        for label, names in left_over.items():
            name = state.choices[label] if state.choices.get(label) in names else None
            if names:
                chosen[label] = controls.menu(
                    label, names, controls.bound_widget(state.choices, label, name), index=None
                )
    old, new = chosen.values()
    return {} if old is None or new is None or not (old or new) else {old: new}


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
