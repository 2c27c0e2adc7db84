"""A finished audit of any kind on a page: its headline, its tabs and its downloads."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from audit_core.comparison.figures import AnyAudit
from pages.widgets import audit_list, controls, workspace
from pages.widgets.blocks import escape_markdown, run_script, show, write_text
from pages.widgets.controls import bound_widget
from pages.widgets.criteria_form import criteria_form, judged
from pages.widgets.downloads import download_button
from pages.widgets.page_state import PageState
from rater_audit import saved
from rater_audit.audits.service import UnscoredReply
from rater_audit.report.blocks import Section
from rater_audit.report.html_report import piece, report
from rater_audit.report.outline import present
from rater_audit.report.presenter import Presenter
from rater_audit.report.slides import slides

Draw = Callable[[], None]
Views = dict[str, tuple[str, Draw]]  # by a section's id: its title, and what draws it


@dataclass(frozen=True)
class Extras:
    """What one kind of audit adds to its sections on the page."""

    under_headline: Draw = lambda: None
    above: dict[str, Draw] = field(default_factory=dict)  # controls, by the id of their section
    below: dict[str, Draw] = field(default_factory=dict)
    offers: Views = field(default_factory=dict)  # under "Decision", in place of sections not yet asked for
    tabs: dict[str, Draw] = field(default_factory=dict)  # a further tab, for single cases
    cases: Callable[[], Sequence[Section]] | None = None  # for a report with patients' data
    unscored: Sequence[UnscoredReply] = ()
    clickable: bool = False  # whether a heatmap's cells lead to their cases


def page_head(title: str) -> Any:
    """The page's title, and the row beside it that will hold a result's downloads."""
    row = controls.row("center", gap="xsmall")
    row.subheader(title, anchor=False, width="stretch")
    return row


def view_choices(state: PageState, audit: AnyAudit) -> dict[str, Any]:
    """How the user is looking at this audit. Another audit starts afresh."""
    if state.choices.get("viewed") is not audit:
        state.choices["viewed"], state.choices["view"] = audit, {}
    view: dict[str, Any] = state.choices["view"]
    return view


def show_result(state: PageState, head: Any, audit: AnyAudit, extras: Extras | None = None) -> None:
    """`head` comes from `page_head`. Only the open tab is drawn."""
    audit = judged(state, audit)
    presenter, extras = present(audit), extras or Extras()
    audit_list.remember(state, presenter)
    sections, run = presenter.sections(), state.jobs.get("run")
    run_script("top", f"document.querySelector('[data-testid=stMain]')?.scrollTo(0, 0); // for {id(run)}")
    with st.container(gap="xsmall"):
        st.html(piece("lead", presenter))
        extras.under_headline()
        if notes := presenter.standing_notes():
            write_text(" ".join(notes), "aside")
    with head:
        if audit.provenance.synthetic:
            st.badge("Synthetic data", color="violet")
        _downloads(presenter, extras.cases)
    by_tab = _views(state, presenter, sections, extras)
    titles = list(by_tab)
    chosen = state.choices.get("tab")
    binding = bound_widget(state.choices, "tab", chosen if chosen in titles else titles[0])
    for title, tab in zip(titles, st.tabs(titles, **binding), strict=True):
        if tab.open:
            with tab:
                _one_of(state, title, by_tab[title])


def file_stem(audit: AnyAudit, *parts: str) -> str:
    """The start of a download's name: the data's own name, then `parts`."""
    source = Path(audit.provenance.sources[0].name).name.split(".")[0]
    return ".".join(
        "".join(c if c.isalnum() or c in "-_" else "-" for c in part)[:60] or "audit"
        for part in (source, *parts)
    )


def _views(
    state: PageState, presenter: Presenter[Any], every: list[Section], extras: Extras
) -> dict[str, Views]:
    """What each tab holds, in order."""
    *sections, accounting, method = every

    def draw(section: Section) -> None:
        extras.above.get(section.id, lambda: None)()
        tone = None if section is sections[0] else "heading"  # the first one's summary is the headline
        show(section, presenter.stamp(), extras.clickable, tone)
        extras.below.get(section.id, lambda: None)()
        if section is sections[0] and extras.unscored:
            _unscored_replies(extras.unscored)

    by_tab: dict[str, Views] = {}
    decision = None
    for section in sections:
        if section.id == "criteria":
            decision = partial(draw, section)
        else:
            by_tab.setdefault(section.tab, {})[section.id] = section.title, partial(draw, section)
    for name, offered in extras.offers.items():  # last in the tab, whether it has been asked for or not
        views = by_tab.setdefault("Decision", {})
        views[name] = views.pop(name, offered)
    for_criteria = by_tab.get("Decision") or by_tab[list(by_tab)[-1]]
    for_criteria["criteria"] = "Criteria", partial(criteria_form, state, presenter.audit, decision)
    by_tab |= {title: {title: (title, view)} for title, view in extras.tabs.items()}
    return by_tab | {method.tab: {s.id: (s.title, partial(draw, s)) for s in (accounting, method)}}


def _one_of(state: PageState, tab: str, views: Views) -> None:
    """A tab shows one of its sections at a time."""
    name = f"section of {tab}"
    chosen = state.choices[name] if state.choices.get(name) in views else next(iter(views))
    if len(views) > 1:
        titles = {section: title for section, (title, _) in views.items()}
        controls.pills("Show", titles, bound_widget(state.choices, name, chosen))
    views[chosen][1]()


def _unscored_replies(replies: Sequence[UnscoredReply]) -> None:
    """The replies that gave no score, as the model or the server worded them."""
    rows = [(reply.rater, reply.case, reply.outcome.replace("_", " "), reply.text) for reply in replies]
    with st.expander(f"Replies that gave no score ({len(replies):,})"):
        table = pd.DataFrame(rows, columns=["Rater", "Case", "Why", "What came back"])
        st.dataframe(table, hide_index=True, column_config={"What came back": {"width": "large"}})
        st.caption("These may quote a note, so they are in no report or saved audit.")


def _downloads(presenter: Presenter[Any], cases: Callable[[], Sequence[Section]] | None) -> None:
    audit, name = presenter.audit, file_stem(presenter.audit)
    help = "A PowerPoint file, with editable charts and speaker's notes."
    download_button("Slides", lambda: slides(presenter), f"{name}.slides.pptx", type="primary", help=help)
    help = "One file that opens offline and prints to PDF."
    download_button("Download report", lambda: report(presenter).encode(), f"{name}.report.html", help=help)
    help = "A file that reopens under Saved audits, without the data."
    download_button("Save audit", lambda: saved.dump(audit), f"{name}.audit.json", help=help)
    if cases:
        with st.popover("More"):
            write_text("These two hold patients' drawings, rows or notes.", "aside")
            file = f"{name}.report-with-cases.html"
            download_button("Report with single cases", lambda: report(presenter, cases()).encode(), file)
            file = f"{name}.slides-with-cases.pptx"
            download_button("Slides with single cases", lambda: slides(presenter, cases()), file)
            if workspace.is_owner() and st.button("Keep the audit on this computer"):
                st.toast(escape_markdown(f"Kept as {audit_list.keep_on_this_computer(audit, name)}"))
