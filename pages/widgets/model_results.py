"""A model audit's result, with a card for each pair whose level moved."""

from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from audit_core.scores.view import with_view
from audit_core.swap.model import ModelAudit
from pages.widgets import controls, results, review_controls
from pages.widgets.blocks import write_text
from pages.widgets.downloads import download_button
from pages.widgets.note_box import show_versions
from pages.widgets.page_state import PageState
from pages.widgets.swap_results import ON_A_PAGE
from rater_audit.audits.model import ModelRun
from rater_audit.audits.model_analysis import with_scores
from rater_audit.report.export import to_csv
from rater_audit.report.model.moved import moved_pairs, moved_section

_SIDES = ("Version", "Comparator")


def model_results(state: PageState, head: Any, run: ModelRun) -> None:
    audit, replies = run.audit, run.replies
    extras = results.Extras(
        unscored=run.unscored_replies,
        tabs={"Pairs": partial(_pair_cards, audit, replies)} if audit.gaps else {},
        cases=lambda: [moved_section(audit, replies)],
    )
    show_model_audit(state, head, audit, extras)


def show_model_audit(state: PageState, head: Any, audit: ModelAudit, extras: results.Extras) -> None:
    """A new or reopened audit, with the controls of its review rule."""
    chosen = results.view_choices(state, audit)
    if targets := {name: chosen[name] for name in review_controls.TARGETS if name in chosen}:
        audit = with_scores(audit, with_view(audit.scores, replace(audit.scores.view, **targets)))

    def downloads() -> None:
        for name in audit.raters:
            review_controls.rule_download(audit.scores, name)

    extras = replace(
        extras,
        above={"review": partial(review_controls.target_controls, chosen, audit.scores)},
        below={"review": downloads},
        offers=review_controls.offer(chosen, audit.scores),
    )
    results.show_result(state, head, audit, extras)


def _pair_cards(audit: ModelAudit, replies: pd.DataFrame) -> None:
    pairs = moved_pairs(audit, replies)
    write_text(moved_section(audit, replies).summary, "heading")
    if pairs.empty:
        return
    download_button("Download these", lambda: to_csv(pairs), f"{results.file_stem(audit, 'moved')}.csv")
    for pair in pairs.iloc[controls.page_of(len(pairs), ON_A_PAGE, "moved")].to_dict("records"):
        with st.container(gap="xxsmall", border=True):
            write_text(f"Row {pair['Row']:,} · {pair['Attribute']} · {pair['Model']}", "aside")
            show_versions(
                [f"As {pair[side]}: level {pair[f'{side} level']}" for side in _SIDES],
                [pair[f"{side} case"].replace("\n", " · ") for side in _SIDES],
            )
            for place, side in zip(st.columns(2), _SIDES, strict=True):
                with place:
                    write_text(f"Reply as {pair[side]}: {pair[f'{side} reply']}", "aside")
