"""The screen on which one person scores drawings, blind to file names, to the raters and to other scorers."""

from base64 import b64encode
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import streamlit as st

from audit_core.scale import Scale
from pages.widgets import controls, workspace
from pages.widgets.blocks import draw, write_text
from pages.widgets.downloads import download_button
from rater_audit.drawings.drawing import Drawings
from rater_audit.drawings.hand_scores import HandScores, Marks, Scores, labels_table
from rater_audit.report.blocks import Picture
from rater_audit.report.export import to_csv
from rater_audit.storage import read_file, store_file
from rater_audit.study.rubrics import TOTAL, Rubric

IN_A_ROW, ON_A_PAGE = 6, 12
_OPEN = "scoring screen"  # in the session, not the workspace, so that two tabs at one address are two scorers


@dataclass
class Sitting:
    """One scorer's work on some drawings, which are given by their digests in the order to show them."""

    store: HandScores
    scorer: str
    drawings: Drawings
    digests: Sequence[str]
    about: str = ""
    captions: dict[str, str] = field(default_factory=dict)  # by digest
    on_leaving: Callable[[], None] = lambda: None
    chosen_again: str = ""  # a drawing that has a score, and is shown to be scored anew
    history: list[tuple[str, Scores]] = field(default_factory=list)  # each change, with what it replaced
    answers: int = 0  # how many the screen has sent

    def given(self) -> Scores:
        """This scorer's own scores."""
        own, shown = self.store.of(self.drawings).get(self.scorer, {}), set(self.digests)
        return {digest: marks for digest, marks in own.items() if digest in shown}

    def give(self, digest: str, marks: Marks | None) -> None:
        self.history.append((digest, {key: old for key, old in self.given().items() if key == digest}))
        self.store.update(self.scorer, give={digest: marks})

    def undo(self) -> None:
        if self.history:
            digest, earlier = self.history.pop()
            self.store.update(self.scorer, give=earlier, forget=[] if earlier else [digest])

    def delete_all(self) -> None:
        self.history.clear()
        self.store.update(self.scorer, forget=self.digests)


def hand_scores(scale: Scale, rubric: Rubric | None) -> HandScores:
    """The scores that this user may read: the server's own for its owner, and otherwise those of this tab."""
    return HandScores(workspace.current().folder / "hand_scores.json", scale, rubric)


def open_screen(sitting: Sitting) -> None:
    st.session_state[_OPEN] = sitting


def show_if_open() -> None:
    """While someone is scoring, the page is this screen alone, so that nothing else can show."""
    sitting: Sitting | None = st.session_state.get(_OPEN)
    if sitting is None or not workspace.current().holds_files():
        st.session_state.pop(_OPEN, None)
        return
    given, pictures = sitting.given(), {item.digest: item.png for item in sitting.drawings.items}
    _head(sitting, given)
    waiting = (digest for digest in sitting.digests if digest not in given)
    with st.container():
        if digest := sitting.chosen_again or next(waiting, ""):
            write_text(sitting.captions.get(digest, sitting.about), "aside")
            _pad(sitting, digest, pictures[digest])
        else:
            st.success("That was the last drawing. Check your scores below, or press Done.")
    say_where_scores_are_kept(sitting.store.path)
    if given:
        _given_scores(sitting, given, pictures)
    st.stop()


def say_where_scores_are_kept(path: Path) -> None:
    """A visitor's scores also get a copy in their browser, which comes back if the server has lost its own."""
    if workspace.is_owner():
        write_text("Scores are kept on this computer.", "aside")
        return
    kept = "Scores are kept only in this tab, so download them before you close it."
    write_text(f"{kept} {workspace.HOW_TO_BE_OWNER}", "aside")
    keeper = st.components.v2.component("keep_in_tab", js=_asset("keep_in_tab.js"))
    scores = read_file(path).decode() if path.exists() else ""
    with st.container(key="script-keep"):
        copy = keeper(key="keep", data={"scores": scores}, on_kept_change=lambda: None).kept
    if copy and not scores:
        store_file(path, str(copy).encode())
        st.rerun()


def in_words(marks: Marks | None) -> str:
    """A score with its items: "2 (contour 1, numbers 1, hands 0)"."""
    if not marks:
        return "skipped"
    items = ", ".join(f"{name} {points}" for name, points in marks.items() if name != TOTAL)
    return f"{marks[TOTAL]} ({items})" if items else marks[TOTAL]


def _asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text("utf-8")


def _head(sitting: Sitting, given: Scores) -> None:
    def leave() -> None:
        del st.session_state[_OPEN]
        sitting.on_leaving()

    scored, scale = sum(marks is not None for marks in given.values()), sitting.store.scale
    progress = f"Scored {scored:,} of {len(sitting.digests):,}"
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(gap=None):
            write_text(
                f"{progress}, skipped {len(given) - scored:,}" if scored < len(given) else progress, "title"
            )
            rubric = f"“{sitting.store.rubric.title}”" if sitting.store.rubric else "No rubric"
            write_text(f"{sitting.scorer} · {rubric} · {scale.worst_label} is the worst", "aside")
        stem = "".join(sign if sign.isalnum() else "_" for sign in sitting.scorer)
        download_button(
            "Download my scores",
            lambda: to_csv(labels_table(sitting.drawings, {sitting.scorer: sitting.given()}, "scorer")),
            f"{'synthetic_' * sitting.drawings.reading.synthetic}scores_{stem}.csv",
            disabled=not scored,
        )
        st.button(
            "Done", type="primary" if len(given) == len(sitting.digests) else "secondary", on_click=leave
        )


def _pad(sitting: Sitting, digest: str, png: bytes) -> None:
    """An answer names its drawing, so it is kept even if the page has moved on."""

    def answered() -> None:
        answer = st.session_state["scoring pad"].answer
        if not answer:
            return
        sitting.answers, sitting.chosen_again = sitting.answers + 1, ""
        if answer["action"] == "undo":
            sitting.undo()
        elif answer["digest"] in sitting.digests:
            is_skipped = answer["action"] == "skip"
            sitting.give(answer["digest"], None if is_skipped else sitting.store.marks(answer["chosen"]))

    data = {
        "digest": digest,
        "png": b64encode(png).decode(),
        "parts": [
            {"name": name, "levels": list(levels.items())} for name, levels in sitting.store.parts.items()
        ],
        "canUndo": bool(sitting.history),
        "turn": sitting.answers,  # so that the pad starts afresh, also on the same drawing
    }
    pad = st.components.v2.component(
        "scoring_pad", js=_asset("scoring_pad.js"), css=_asset("scoring_pad.css")
    )
    pad(key="scoring pad", data=data, on_answer_change=answered)


def _given_scores(sitting: Sitting, given: Scores, pictures: dict[str, bytes]) -> None:
    """The scored drawings, newest first and numbered instead of named. Each can be scored anew."""
    panel = st.expander("Check or change your scores", key="own scores", on_change="rerun")
    if not panel.open:
        return
    with panel:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            page = controls.page_of(len(given), ON_A_PAGE, "scores")
            with st.popover("Delete my scores"):
                st.button("Delete my scores of these drawings", on_click=sitting.delete_all)
        numbered = list(enumerate(given.items(), 1))[::-1][page]
        for start in range(0, len(numbered), IN_A_ROW):
            for column, (number, (digest, marks)) in zip(
                st.columns(IN_A_ROW), numbered[start:], strict=False
            ):
                with column:
                    draw(Picture(pictures[digest], in_words(marks)), "", digest)
                    st.button(f"Change drawing {number}", on_click=_score_anew, args=(sitting, digest))


def _score_anew(sitting: Sitting, digest: str) -> None:
    sitting.chosen_again, st.session_state["own scores"] = digest, False
