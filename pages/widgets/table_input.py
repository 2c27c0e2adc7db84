"""Uploading tables, seeing how they were read, and correcting it."""

from typing import Any

import streamlit as st

from audit_core.inputs.names import counted
from audit_core.inputs.tables import Table
from pages.widgets import controls, steps
from pages.widgets.blocks import plain, refuse, say
from pages.widgets.desk import Desk, Upload

FORMATS = "CSV, TSV, xlsx, Parquet, SAS or Stata, also in a gz or zip."
_CHOICES = {
    "delimiter": ("Between columns", {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar"}),
    "decimal": ("Decimal mark", {".": "point", ",": "comma"}),
    "encoding": (
        "Text encoding",
        {name: name for name in ("utf_8", "utf_16", "cp1252", "cp1250", "cp949", "mac_roman")},
    ),
}


def table_input(desk: Desk, label: str, slot: str = "tables") -> Table | None:
    uploads = controls.files(
        desk, slot, label, help=f"{FORMATS} Two tables are joined on a column they share."
    )
    if not uploads:
        return None
    if len(uploads) > 2:
        refuse(f"That is {len(uploads)} tables. Give one, or two to be joined.")
    found = [_one(desk, f"{slot} {place}", upload) for place, upload in enumerate(uploads)]
    if len(found) == 1:
        return found[0]
    st.info("These two tables are joined into one. To audit just one of them, remove the other.")
    shared = [title for title in found[0].frame if found[1].find(title)]
    name = f"key {uploads[0].digest} {uploads[1].digest}"
    key = controls.pick(
        "Join the tables on", shared, desk.choices, name, desk.choices.get(name), empty="(guess)"
    )
    joined: Table = controls.computed(desk, f"{slot} joined", steps.join, *found, key or None)
    return joined


def understood(notes: tuple[str, ...]) -> None:
    with st.container(gap="xxsmall"):
        for note in notes:
            say(note, "aside")


def _one(desk: Desk, slot: str, upload: Upload) -> Table:
    reading: dict[str, Any] = desk.choices.setdefault(f"reading {upload.digest}", {})
    chosen = {name: value for name, value in reading.items() if value not in ("", None)}
    job = desk.job(slot, steps.read_table, upload, chosen)
    table: Table | None = job.result if job.finished(wait=0.7) else None
    if desk.choices.setdefault(f"read as {slot}", chosen) != chosen:
        desk.choices[f"read as {slot}"], desk.plan = chosen, {}  # its columns may be others now
    size = f": {counted(len(table.frame), 'row')}, {counted(table.frame.shape[1], 'column')}" if table else ""
    panel = st.expander(plain(f"How {upload.name} was read{size}"), key=f"{slot} panel", on_change="rerun")
    if panel.open:
        with panel:
            _corrections(reading, table)
    if job.finished() and (table is None or table.sheet):
        sheets = controls.computed(desk, f"{slot} sheets", steps.sheet_names, upload)
        if len(sheets) > 1:
            controls.pick(
                "Sheet",
                sheets,
                reading,
                "sheet",
                table.sheet if table else reading.get("sheet"),
                empty="(guess)",
            )
    table = controls.computed(desk, slot, steps.read_table, upload, chosen)
    assert table
    return table


def _corrections(reading: dict[str, Any], table: Table | None) -> None:
    with st.container(horizontal=True):
        for name, (label, options) in _CHOICES.items():
            guess = getattr(table, name, None)
            words = {
                "": f"guessed: {options.get(guess, guess)}" if guess and not reading.get(name) else "guess"
            }
            st.selectbox(
                label,
                ["", *options],
                format_func=(words | options).__getitem__,
                **controls.kept(reading, name, ""),
            )
        row = f"guessed: {table.header_row}" if table and table.header_row is not None else "guess"
        st.number_input(
            "Header row (0 for none)",
            0,
            value=None,
            placeholder=row,
            **controls.kept(reading, "header_row", None),
        )
    if table:
        st.dataframe(table.frame.iloc[:8, :60], hide_index=True)
