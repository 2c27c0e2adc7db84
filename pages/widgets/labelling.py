"""Scoring drawings by hand, blind to the raters and to file names."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import streamlit as st

from audit_core.scale import Scale
from pages.widgets import controls, workspace
from pages.widgets.blocks import draw, escape_markdown, write_text
from pages.widgets.controls import persisted_widget
from pages.widgets.downloads import download_button
from pages.widgets.draft import Draft
from pages.widgets.page_state import PageState
from pages.widgets.rater_input import rubric_menu
from pages.widgets.study_editor import scale_sentence
from rater_audit.drawings.drawing import Drawings
from rater_audit.drawings.hand_scores import HandScores, Scores, labels_table
from rater_audit.raters.clocks.prompts import RUBRICS
from rater_audit.report.blocks import Picture
from rater_audit.report.export import to_csv
from rater_audit.storage import read_file, store_file
from rater_audit.study.apply.worst_end import directed_scale
from rater_audit.study.model import SHULMAN

IN_A_ROW, ON_A_PAGE = 6, 12
SKIPPED = "skipped"


@dataclass
class _Scoring:
    """Changes the scores of these drawings, and then draws the page anew."""

    store: HandScores
    drawings: Drawings
    scale: Scale
    history: list[tuple[str, Scores]]  # each drawing changed in this tab, with the score that it had, if any

    def given(self) -> Scores:
        return self.store.of(self.drawings, self.scale)

    def give(self, digest: str, label: str | None) -> None:
        self.history.append((digest, {key: score for key, score in self.given().items() if key == digest}))
        self._update(give={digest: label})

    def undo(self) -> None:
        digest, earlier = self.history.pop()
        self._update(give=earlier, forget=[] if earlier else [digest])

    def delete_all(self) -> None:
        self.history.clear()
        self._update(forget=list(self.given()))

    def _update(self, **change: Any) -> None:
        self.store.update(self.scale, **change)
        st.rerun()


def labelling(draft: Draft, drawings: Drawings) -> bytes:
    """The scores given, as CSV. While the user is scoring, the page ends here, so that no result shows."""
    state, study = draft.state, draft.study
    if not study.scale:
        study = study.replace(scale=SHULMAN, worst=study.worst or SHULMAN.worst_label)
    scale = directed_scale(study)
    path = workspace.current().folder / "hand_scores.json"
    if workspace.is_owner():
        kept = "Your scores are kept on this computer."
    else:
        _keep_in_tab(path)
        kept = f"Your scores are kept only in this tab, so download them before you close it. {workspace.HOW_TO_BE_OWNER}"
    scoring = _Scoring(
        HandScores(path), drawings, scale, state.choices.setdefault(f"undo {scale.written}", [])
    )
    edits = state.choices.setdefault("edits", {})  # what the menus below have changed since the last run
    if edits:
        digest, label = edits.popitem()
        scoring.give(digest, None if label == SKIPPED else label)
    given = scoring.given()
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
        enough = persisted_widget(state.choices, "scored enough", False)
        if st.toggle("Use these and go on", disabled=table.empty, **enough) and not table.empty:
            return table.to_csv(index=False).encode()
    write_text(kept, "aside")
    scale_sentence(draft, study)
    if waiting:
        _next_drawing(state, waiting[0], pictures[waiting[0]], scoring)
    if given:
        _given_scores(state, pictures, scoring)
    st.stop()


def _keep_in_tab(path: Path) -> None:
    """Keep a copy of a visitor's scores in their browser, and take it back if the server has lost its own."""
    script = Path(__file__).with_name("keep_in_tab.js").read_text("utf-8")
    keeper = st.components.v2.component("keep_in_tab", js=script)
    scores = read_file(path).decode() if path.exists() else ""
    with st.container(key="script-keep"):
        copy = keeper(key="keep", data={"scores": scores}, on_kept_change=lambda: None).kept
    if copy and not scores:
        store_file(path, str(copy).encode())


def _next_drawing(state: PageState, digest: str, png: bytes, scoring: _Scoring) -> None:
    """One drawing, with a button for each level. A button belongs to its drawing, so a double click scores one."""
    scale = scoring.scale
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
                scoring.give(digest, label)
        if st.button("Skip this one", key=f"skip {digest}", type="tertiary"):
            scoring.give(digest, None)


def _given_scores(state: PageState, pictures: dict[str, bytes], scoring: _Scoring) -> None:
    """The scored drawings, newest first and numbered instead of named, each with a menu to change its score."""
    given = scoring.given()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        write_text("Your scores, newest first. Change any of them here.", "title")
        page = controls.page_of(len(given), ON_A_PAGE, "scores")
        if st.button("Undo the last", disabled=not scoring.history):
            scoring.undo()
        with st.popover("Delete my scores"):
            if st.button("Delete the scores of these drawings"):
                scoring.delete_all()
    numbered = list(enumerate(given.items(), 1))[::-1][page]
    for start in range(0, len(numbered), IN_A_ROW):
        for column, (number, (digest, label)) in zip(st.columns(IN_A_ROW), numbered[start:], strict=False):
            with column:
                draw(Picture(pictures[digest], ""), "", digest)
                menu = controls.bound_widget(state.choices["edits"], digest, label or SKIPPED)
                st.selectbox(f"Drawing {number}", [*scoring.scale.labels, SKIPPED], **menu)
