"""Choosing what to do with saved audits, and with which of them."""

from typing import Any

import streamlit as st

from pages.widgets import audit_list, controls, uploading, workspace
from pages.widgets.blocks import escape_markdown, write_text
from pages.widgets.controls import bound_widget, persisted_widget
from pages.widgets.page_state import PageState, Upload

OPEN, COMPARE, DOSSIER = "Open one", "Compare two", "Make a dossier"
_MENUS = {OPEN: ("Audit",), COMPARE: ("Before", "After")}
_HINTS = {
    OPEN: "Choose a file that “Save audit” gave you, or a calibration mapping to apply to new scores.",
    COMPARE: "Choose two audits of one kind to see what changed.",
    DOSSIER: "Choose the audits to put in one document for a committee.",
}


def choose_task_and_audits() -> tuple[str, tuple[str, ...]]:
    """The task, and the names of its audits. Until it has enough of them, the page ends here."""
    choices = _state().choices
    task = controls.pills("Task", list(_HINTS), persisted_widget(choices, "task", OPEN, ["fault"]))
    offered = audit_list.names(with_mappings=task == OPEN)
    with controls.row():
        chosen = _menus(task, offered, choices) if offered else ()
        complete = len(chosen) >= (2 if task == COMPARE else 1)
        if complete:
            with uploading.popover("Add files"):
                _uploader()
                st.button("Empty the list", on_click=workspace.current().audits.clear)
    if not complete:
        write_text(_HINTS[task])
        _uploader()
    if fault := choices.get("fault"):
        st.error(escape_markdown(fault))
    if not complete:
        st.stop()
    return task, chosen


def open_file(upload: Upload) -> None:
    """Make this file the one that the page opens."""
    _state().choices |= {"task": OPEN, "Audit": audit_list.add(upload)}


def _state() -> PageState:
    return workspace.current().states["choice of audits"]


def _menus(task: str, offered: list[str], choices: dict[str, Any]) -> tuple[str, ...]:
    if task == DOSSIER:
        chosen = tuple(name for name in choices.get("Audits", ()) if name in offered)
        controls.menu_of_several("Audits", offered, bound_widget(choices, "Audits", chosen))
        return chosen
    names = []
    for label in _MENUS[task]:
        shown = choices[label] if choices.get(label) in offered else None
        names.append(st.selectbox(label, offered, None, **bound_widget(choices, label, shown, ["fault"])))
    return tuple(filter(None, names))


def _uploader() -> None:
    uploading.read_file_once(
        _state(), "Saved files", _choose_upload, accept_multiple_files=True, max_upload_size=None
    )


def _choose_upload(upload: Upload) -> None:
    """The new file is the one to open, joins the dossier, and is compared with the one before it."""
    choices, name = _state().choices, audit_list.add(upload)
    choices["Audit"] = name
    if name not in audit_list.names():
        choices["task"] = OPEN  # a mapping can only be applied
        return
    choices["Audits"] = tuple(dict.fromkeys([*choices.get("Audits", ()), name]))
    pair = [choices[side] for side in _MENUS[COMPARE] if choices.get(side) in audit_list.names()]
    if name not in pair:
        choices.update(zip(_MENUS[COMPARE], [*pair[-1:], name], strict=False))
