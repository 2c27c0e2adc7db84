"""Uploaders, which hand their files over and are then empty again. A page keeps the files in its state."""

from collections.abc import Callable, Collection
from functools import partial
from typing import Any

import streamlit as st

from audit_core.errors import InputError
from pages.widgets.blocks import escape_markdown, write_text
from pages.widgets.page_state import PageState, Upload
from rater_audit.text import counted

MOST_NAMED = 3  # files that are listed one by one


def files(
    state: PageState,
    slot: str,
    label: str,
    help: str | None = None,
    keep: Collection[str] = (),
    blind: bool = False,
    **look: Any,
) -> tuple[Upload, ...]:
    """The files held in `slot`, with buttons that add and remove some. Until there are any, an uploader.

    `keep` is as in `PageState.hold`. With `blind`, no file's name is shown.
    """
    held = state.files.get(slot, ())

    def add(uploads: list[Upload]) -> None:
        state.hold(slot, tuple(dict.fromkeys([*(() if state.is_example else held), *uploads])), keep)

    groups = [(upload.name, {upload}) for upload in held]
    if held and (blind or len(held) > MOST_NAMED):
        groups = [(counted(len(held), "file"), set(held))]
    for number, (name, group) in enumerate(groups):
        remove = partial(state.hold, slot, tuple(upload for upload in held if upload not in group), keep)
        st.button(escape_markdown(f"Remove {name}"), f"remove {slot} {number}", on_click=remove, wrap=True)
    with popover("Use my own files" if state.is_example else "Add files", slot) if held else st.container():
        _uploader(label, add, help=help, **{"accept_multiple_files": True} | look)
    return held


def read_file_once(
    state: PageState, label: str, read: Callable[[Upload], str | None], fault: str = "fault", **look: Any
) -> None:
    """An uploader that hands each file to `read`. Refusals are left in the choice `fault`."""

    def read_each(uploads: list[Upload]) -> None:
        refusals = []
        for upload in uploads:
            try:
                if said := read(upload):
                    st.toast(escape_markdown(said), duration="long")
            except InputError as error:
                refusals.append(str(error))
        state.choices[fault] = " ".join(refusals)

    _uploader(label, read_each, **{"max_upload_size": 20} | look)


def file_button(state: PageState, label: str, about: str, read: Callable[[Upload], str | None]) -> None:
    """A button that opens an uploader for `read`, and the reason if that refused its file."""
    with popover(label):
        write_text(about)
        read_file_once(state, label, read, f"fault of {label}", label_visibility="collapsed")
    show_fault(state, f"fault of {label}")


def show_fault(state: PageState, fault: str = "fault") -> None:
    """Say why the user's last file or change was refused, if it was."""
    if message := state.choices.pop(fault, ""):
        st.error(escape_markdown(message))


def _uploader(label: str, take: Callable[[list[Upload]], None], **look: Any) -> None:
    key = _until_next_upload(label)

    def uploaded() -> None:
        chosen = st.session_state[key] if look.get("accept_multiple_files") else [st.session_state[key]]
        st.session_state["uploads"] = st.session_state.get("uploads", 0) + 1
        take([Upload(file.name, file.getvalue()) for file in chosen if file])

    st.file_uploader(label, key=key, on_change=uploaded, **look)


def popover(label: str, slot: str = "") -> Any:
    """A button that opens a place for an uploader, and closes it after an upload."""
    return st.popover(label, key=_until_next_upload(f"button {label} {slot}"))


def _until_next_upload(name: str) -> str:
    """A key that changes with each upload, which is the one way to empty an uploader and to close its popover."""
    return f"{name} {st.session_state.get('uploads', 0)}"
