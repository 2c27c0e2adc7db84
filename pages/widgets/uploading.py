"""Uploaders whose files live in a page's state, since Streamlit empties its own on a page switch."""

from collections.abc import Callable, Collection
from typing import Any

import streamlit as st

from audit_core.errors import InputError
from pages.widgets.page_state import PageState, Upload
from rater_audit.text import counted


def files(
    state: PageState,
    slot: str,
    label: str,
    mode: Any = True,
    blind: bool = False,
    keep: Collection[str] = (),
    **options: Any,
) -> tuple[Upload, ...]:
    """An uploader that adds to the files held in `slot`, and a button that removes them all.

    `mode` is Streamlit's `accept_multiple_files`. With `blind`, no file's name is shown. `keep` is as in `hold`.
    """
    held, session = state.files.get(slot, ()), st.session_state
    key = f"{slot} {mode} {id(state)} {session.get('uploads', 0)} {len(held) if blind else ''}"
    if not session.get(key):
        session[f"{key} earlier"] = held if mode and not state.is_example else ()

    def uploaded() -> None:
        chosen = session[key] if mode else filter(None, [session[key]])
        added = (Upload(file.name, file.getvalue()) for file in chosen)
        state.hold(slot, tuple(dict.fromkeys([*session[f"{key} earlier"], *added])), keep)
        if not mode:  # the file has replaced another, and any that depended on that one
            empty_uploaders()

    def remove() -> None:
        state.hold(slot, (), keep)
        empty_uploaders()

    st.file_uploader(label, accept_multiple_files=mode, key=key, on_change=uploaded, **options)
    if held:
        names = "" if blind else f": {held[0].name}{', …' if len(held) > 1 else ''}"
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(counted(len(held), "file") + names)
            st.button("Remove", key=f"remove {slot}", on_click=remove)
    return held


def read_file_once(
    state: PageState, label: str, read: Callable[[Upload], None], fault: str = "fault", several: bool = False
) -> None:
    """An uploader that hands each file to `read` and is then empty again. Refusals are left in the choice `fault`."""
    key = f"{label} {st.session_state.get('uploads', 0)}"

    def uploaded() -> None:
        chosen, refusals = st.session_state[key], []
        empty_uploaders()
        for file in chosen if several else [chosen]:
            try:
                read(Upload(file.name, file.getvalue()))
            except InputError as error:
                refusals.append(str(error))
        state.choices[fault] = " ".join(refusals)

    st.file_uploader(label, accept_multiple_files=several, key=key, on_change=uploaded)


def empty_uploaders() -> None:
    """Give every uploader a new key, which is the one way to empty it."""
    st.session_state["uploads"] = st.session_state.get("uploads", 0) + 1
