"""Scoring drawings by hand, blind to the raters and to file names."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from audit_core.scale import Scale
from pages.widgets import controls, workspace
from pages.widgets.blocks import draw, escape_markdown, write_text
from pages.widgets.controls import persisted_widget
from pages.widgets.downloads import download_button
from pages.widgets.page_state import PageState
from pages.widgets.rater_input import rubric_menu
from rater_audit.drawings.drawing import Drawings
from rater_audit.drawings.hand_scores import HandScores, Scores, labels_table
from rater_audit.raters.clocks.prompts import RUBRICS
from rater_audit.report.blocks import Picture
from rater_audit.report.export import to_csv
from rater_audit.storage import home

IN_A_ROW, ON_A_PAGE = 6, 12
SKIPPED = "skipped"


def labelling(state: PageState, drawings: Drawings, scale: Scale) -> bytes:
    """The scores given, as CSV. While the user is scoring, the page ends here, so that no result shows."""
    if workspace.is_local():
        store, kept = HandScores(home() / "hand_scores.json"), "Your scores are kept on this computer."
    else:
        store = state.choices.setdefault("hand scores", HandScores())
        kept = "This shared server keeps your scores only for this visit. Download them before you leave."

    def save(**change: Any) -> None:
        store.update(scale, **change)
        st.rerun()

    edits = state.choices.setdefault("edits", {})  # what the menus below have changed since the last run
    if edits:
        digest, label = edits.popitem()
        save(give={digest: None if label == SKIPPED else label})
    given: Scores = store.of(drawings, scale)
    table = labels_table(drawings, given)
    # Names and folders may hint at scores. The order of the digests does not.
    pictures = dict(sorted((item.digest, item.png) for item in drawings.items))
    waiting = [digest for digest in pictures if digest not in given]
    skipped = sum(item.digest in given for item in drawings.items) - len(table)

    with st.container(horizontal=True, vertical_alignment="center"):
        progress = f"Scored {len(table):,} of {len(drawings.items):,}"
        write_text(f"{progress}, skipped {skipped:,}" if skipped else progress, "title")
        file = "synthetic_my_scores.csv" if drawings.reading.synthetic else "my_scores.csv"
        download_button("Download my scores", lambda: to_csv(table), file, disabled=table.empty)
        enough = persisted_widget(state.plan, "scored enough", False)
        if st.toggle("Use these and go on", disabled=table.empty, **enough) and not table.empty:
            return table.to_csv(index=False).encode()
    write_text(kept, "aside")
    if waiting:
        _next_drawing(state, waiting[0], pictures[waiting[0]], scale, save)
    if given:
        _given_scores(state, given, pictures, scale, save)
    st.stop()


def _next_drawing(state: PageState, digest: str, png: bytes, scale: Scale, save: Callable[..., None]) -> None:
    """One drawing, with a button for each level. A button belongs to its drawing, so a double click scores one."""
    left, right = st.columns([2, 3], gap="large")
    with left:
        draw(Picture(png, ""), "", "drawing")
    with right:
        rubric = rubric_menu(state)
        levels = RUBRICS[rubric].levels
        meanings = dict(zip(scale.worst_first, levels, strict=True)) if len(levels) == scale.size else {}
        for label in reversed(scale.worst_first):
            text = f"{label}: {meanings[label]}" if meanings else label
            if st.button(escape_markdown(text), key=f"score {digest} {label}", wrap=True):
                save(give={digest: label})
        if st.button("Skip this one", key=f"skip {digest}", type="tertiary"):
            save(give={digest: None})


def _given_scores(
    state: PageState, given: Scores, pictures: dict[str, bytes], scale: Scale, save: Callable[..., None]
) -> None:
    """The scored drawings, newest first and numbered instead of named, each with a menu to change its score."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        write_text("Your scores, newest first. Change any of them here.", "title")
        page = controls.page_of(len(given), ON_A_PAGE, "scores")
        if st.button("Undo the last"):
            save(forget=list(given)[-1:])
        with st.popover("Delete my scores"):
            if st.button("Delete the scores of these drawings"):
                save(forget=list(given))
    numbered = list(enumerate(given.items(), 1))[::-1][page]
    for start in range(0, len(numbered), IN_A_ROW):
        for column, (number, (digest, label)) in zip(st.columns(IN_A_ROW), numbered[start:], strict=False):
            with column:
                draw(Picture(pictures[digest], ""), "", digest)
                menu = controls.bound_widget(state.choices["edits"], digest, label or SKIPPED)
                st.selectbox(f"Drawing {number}", [*scale.labels, SKIPPED], **menu)
