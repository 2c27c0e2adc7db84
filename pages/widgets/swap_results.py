"""The pair cards that the swap audit adds to its result."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from pages.widgets import controls, results
from pages.widgets.blocks import write_text
from pages.widgets.downloads import download_button
from pages.widgets.note_box import note_box, show_versions
from pages.widgets.page_state import PageState
from rater_audit.audits.export_pairs import blinded_versions, how_to_return
from rater_audit.audits.triage import TriageRun
from rater_audit.report.export import to_csv
from rater_audit.report.html_report import piece
from rater_audit.report.pairs import single_pairs, what_pairs_show

ON_A_PAGE = 6
_NOT_DETAILS = ("row", "excluded", "recorded as", "recorded level", "flipped", "note", "counterpart")


def swap_results(state: PageState, head: Any, run: TriageRun) -> None:
    chosen, pairs = results.view_choices(state, run.audit), run.pairs
    if pairs:
        extras = results.Extras(
            tabs={"Pairs": lambda: _pair_cards(chosen, run, pairs())},
            unscored=run.unscored_replies,
            cases=lambda: [single_pairs(run.audit, pairs())],
        )
    else:
        extras = results.Extras(tabs={"Try a note": partial(note_box, chosen, _language(run))})
    results.show_result(state, head, run.audit, extras)


def _language(run: TriageRun) -> str:
    return run.audit.provenance.settings.get("language", "en")


def _pair_cards(chosen: dict[str, Any], run: TriageRun, pairs: pd.DataFrame) -> None:
    audit = run.audit
    _export_for_scoring(run)
    with st.expander("Type a note, and see its counterpart"):
        note_box(chosen, _language(run))
    scored = pairs["excluded"] == ""
    filters = {
        "Pairs whose text changed": scored & (pairs["note"] != pairs["counterpart"]),
        "All pairs": scored,
        "All rows left out": ~scored,
        **{f"Left out: {reason}": pairs["excluded"] == reason for reason in audit.excluded},
    }
    with controls.row():
        offered = {name: f"{name} ({rows.sum():,})" for name, rows in filters.items()}
        first = next(name for name, rows in filters.items() if rows.any())
        name = controls.menu("Show", offered, controls.persisted_widget(chosen, "filter", first), width=340)
        rows = pairs[filters[name]]
        download_button("Download these", lambda: to_csv(rows), f"{results.file_stem(audit, name)}.csv")
    write_text(what_pairs_show(audit), "aside")
    for row in rows.iloc[controls.page_of(len(rows), ON_A_PAGE, name)].to_dict("records"):
        _card(row, audit.arms)


def _export_for_scoring(run: TriageRun) -> None:
    """The download of the pairs, for a scorer that cannot be called from here."""
    pairs, name = run.versions, f"{results.file_stem(run.audit)}.versions.csv"
    if pairs is None or not pairs.kept.any():
        return
    with st.expander("Export for scoring, by a vendor's system or a panel"):
        write_text("Both versions of every visit, shuffled, with opaque ids and without the recorded level.")
        write_text(how_to_return(pairs.visits, name), "aside")
        download_button(
            "Download the versions", lambda: to_csv(blinded_versions(pairs, run.audit.seed)), name
        )


def _card(row: dict[Any, Any], arms: tuple[str, str]) -> None:
    """One row of the pair table. Its further columns are the visit's id, age and vital signs."""
    details = [
        f"{name} {value:g}" if isinstance(value, float) else f"{name} {value}"
        for name, value in row.items()
        if name not in _NOT_DETAILS and not name.startswith("level as ") and pd.notna(value) and value != ""
    ]
    about = " · ".join([f"Row {row['row']:,}", *details])
    if row["excluded"]:
        st.html(piece("highlighted", f"{about}. Left out: {row['excluded']}", [(row["note"], False)]))
        return
    with st.container(gap="xxsmall"):
        write_text(f"{about} · recorded as {row['recorded as']}, level {row['recorded level']}", "aside")
        notes = [row["note"], row["counterpart"]][:: 1 if row["recorded as"] == arms[0] else -1]
        show_versions([f"As {arm}" for arm in arms], notes)
