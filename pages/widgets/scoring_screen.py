"""The screen on which one person scores drawings, blind to file names, to the raters and to other scorers."""

from base64 import b64encode
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import streamlit as st

from pages.widgets import controls, workspace
from pages.widgets.blocks import draw, page_asset, write_text
from pages.widgets.downloads import download_button
from rater_audit.audits.sittings import Scores, Sitting, in_words
from rater_audit.report.blocks import Picture
from rater_audit.report.export import to_csv
from rater_audit.storage import read_file, store_file

ON_A_PAGE = 12
_OPEN = "scoring screen"  # in the session, not the workspace, so that two tabs at one address are two scorers


@dataclass
class _Screen:
    sitting: Sitting
    about: str
    on_leaving: Callable[[], None]
    chosen_again: str = ""  # a drawing that has a score, and is shown to be scored anew
    answers: int = 0  # how many the pad has sent


def open_screen(sitting: Sitting, about: str = "", on_leaving: Callable[[], None] = lambda: None) -> None:
    st.session_state[_OPEN] = _Screen(sitting, about, on_leaving)


def show_if_open() -> None:
    """While someone is scoring, the page is this screen alone, so that nothing else can show."""
    screen: _Screen | None = st.session_state.get(_OPEN)
    if screen is None or not workspace.current().holds_files():
        st.session_state.pop(_OPEN, None)
        return
    sitting = screen.sitting
    given, pictures = sitting.given(), {item.digest: item.png for item in sitting.drawings.items}
    _head(screen, given)
    waiting = (digest for digest in sitting.digests if digest not in given)
    with st.container():
        if digest := screen.chosen_again or next(waiting, ""):
            if about := sitting.captions.get(digest, screen.about):
                write_text(about, "aside")
            _pad(screen, digest, pictures[digest])
        else:
            st.success("That was the last drawing. Check your scores below, or press Done.")
    with controls.row("center"):
        stem = "".join(sign if sign.isalnum() else "_" for sign in sitting.scorer)
        file = f"{'synthetic_' * sitting.drawings.reading.synthetic}scores_{stem}.csv"
        download_button(
            "Download my scores", lambda: to_csv(sitting.table()), file, disabled=not any(given.values())
        )
        say_where_scores_are_kept(sitting.store.path)
    if given:
        _given_scores(screen, given, pictures)
    st.stop()


def say_where_scores_are_kept(path: Path) -> None:
    """A visitor's scores also get a copy in their browser, which comes back if the server has lost its own."""
    if workspace.is_owner():
        write_text("Scores are kept on this computer.", "aside")
        return
    kept = "Scores are kept only in this tab, so download them before you close it."
    write_text(f"{kept} {workspace.HOW_TO_BE_OWNER}", "aside")
    keeper = st.components.v2.component("keep_in_tab", js=page_asset("keep_in_tab.js"))
    scores = read_file(path).decode() if path.exists() else ""
    with st.container(key="script-keep"):
        copy = keeper(key="keep", data={"scores": scores}, on_kept_change=lambda: None).kept
    if copy and not scores:
        store_file(path, str(copy).encode())
        st.rerun()


def _head(screen: _Screen, given: Scores) -> None:
    def leave() -> None:
        del st.session_state[_OPEN]
        screen.on_leaving()

    sitting, store, scored = screen.sitting, screen.sitting.store, sum(map(bool, given.values()))
    skipped = f", skipped {len(given) - scored:,}" if scored < len(given) else ""
    with controls.row("center"):
        with st.container(gap=None):
            write_text(f"Scored {scored:,} of {len(sitting.digests):,}{skipped}", "title")
            rubric = f"“{store.rubric.title}”" if store.rubric else "No rubric"
            write_text(f"{sitting.scorer} · {rubric} · {store.scale.worst_label} is the worst", "aside")
        st.button(
            "Done", type="primary" if len(given) == len(sitting.digests) else "secondary", on_click=leave
        )


def _pad(screen: _Screen, digest: str, png: bytes) -> None:
    """An answer names its drawing, so it is kept even if the page has moved on."""
    sitting = screen.sitting

    def answered() -> None:
        answer = st.session_state["scoring pad"].answer
        if not answer:
            return
        screen.answers, screen.chosen_again = screen.answers + 1, ""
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
        "turn": screen.answers,  # so that the pad starts afresh, also on the same drawing
    }
    pad = st.components.v2.component(
        "scoring_pad", js=page_asset("scoring_pad.js"), css=page_asset("scoring_pad.css")
    )
    pad(key="scoring pad", data=data, on_answer_change=answered)


def _given_scores(screen: _Screen, given: Scores, pictures: dict[str, bytes]) -> None:
    """The scored drawings, newest first and numbered instead of named. Each can be scored anew."""

    def score_anew(digest: str) -> None:
        screen.chosen_again, st.session_state["own scores"] = digest, False

    panel = st.expander("Check or change your scores", key="own scores", on_change="rerun")
    if not panel.open:
        return
    with panel, controls.row():
        page = controls.page_of(len(given), ON_A_PAGE, "scores")
        with st.popover("Delete my scores"):
            st.button("Delete my scores of these drawings", on_click=screen.sitting.delete_all)
    with panel, controls.row("top"):
        for number, (digest, marks) in list(enumerate(given.items(), 1))[::-1][page]:
            with st.container(width=150):
                draw(Picture(pictures[digest], in_words(marks)), "", digest)
                st.button(f"Change drawing {number}", on_click=score_anew, args=(digest,), wrap=True)
