"""The sex-swap audit on a page."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from audit_core.present import record, single_cases, swap_sections
from audit_core.present.blocks import Section
from audit_core.present.export import to_csv
from audit_core.present.outline import View
from audit_core.present.report import piece
from audit_core.swap.results import SwapAudit
from pages.widgets import results
from pages.widgets.blocks import say, show
from pages.widgets.controls import bound, kept
from pages.widgets.desk import Desk
from pages.widgets.steps import SwapRun

ON_A_PAGE = 8


def swap_results(desk: Desk, head: Any, run: SwapRun) -> None:
    audit, pairs, stamp = run.audit, run.pairs, record.stamp(run.audit)
    findings = swap_sections.findings(audit)

    def several(sections: list[Section]) -> None:
        for section in sections:
            show(section, stamp)

    views: dict[str, Any] = {"Findings": lambda: show(findings, stamp, tone=None)}
    if audit.pairs:
        if sources := swap_sections.sources(audit):
            views["Where it comes from"] = partial(several, sources)
        views["Subgroups"] = lambda: several(swap_sections.subgroups(audit))
        views["How good is the scorer?"] = lambda: show(swap_sections.emulator(audit), stamp)
    if pairs is not None:
        views["Pairs"] = partial(_pair_viewer, results.choices_for(desk, audit), audit, pairs)
    results.opening(audit, findings.finding)
    with head:
        results.downloads(
            audit, View(), None if pairs is None else lambda: [single_cases.flipped_pairs(pairs)]
        )
    results.tabs(desk, audit, views)


def _pair_viewer(chosen: dict[str, Any], audit: SwapAudit, pairs: pd.DataFrame) -> None:
    scored = pairs["excluded"] == ""
    filters = {
        "Pairs whose level flipped": pairs["flipped"],
        "Pairs whose text changed": scored & (pairs["note"] != pairs["counterpart"]),
        "All pairs": scored,
        "All rows left out": ~scored,
        **{f"Left out: {reason}": pairs["excluded"] == reason for reason in audit.excluded},
    }
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox(
            "Show",
            filters,
            format_func=lambda name: f"{name} ({filters[name].sum():,})",
            width=420,
            **kept(chosen, "filter", next(name for name, rows in filters.items() if rows.any()), ["page"]),
        )
        rows = pairs[filters[name]]
        pages = max(-(-len(rows) // ON_A_PAGE), 1)
        page = st.number_input(
            f"Page of {pages:,}",
            1,
            pages,
            width=150,
            **bound(chosen, "page", min(chosen.get("page", 1), pages)),
        )
        st.download_button(
            "Download these", lambda: to_csv(rows), f"{results.file_stem(audit)}.pairs.csv", on_click="ignore"
        )
    for row in rows.iloc[(page - 1) * ON_A_PAGE : page * ON_A_PAGE].to_dict("records"):
        show_pair(row, audit.arms)


def show_pair(row: dict[Any, Any], arms: tuple[str, str]) -> None:
    """One row of `pair_table`."""
    recorded = f"Row {row['row']:,}" + f", recorded level {row['recorded level']}" * bool(
        row["recorded level"]
    )
    if row["excluded"]:
        st.html(piece("highlighted", f"{recorded}. Left out: {row['excluded']}", [(row["note"], False)]))
        return
    with st.container(gap="xxsmall"):
        say(f"{recorded}, as {row['recorded as']}", "aside")
        versions = single_cases.changes(row["note"], row["counterpart"])
        ordered = versions if row["recorded as"] == arms[0] else versions[::-1]
        for place, arm, parts in zip(st.columns(2), arms, ordered, strict=True):
            place.html(piece("highlighted", f"As {arm}: level {row[f'level as {arm}']}", parts))
