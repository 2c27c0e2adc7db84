"""Uploading tables, seeing how they were read, and correcting it."""

from typing import Any

import streamlit as st

from audit_core.errors import InputError
from audit_core.notice import Notice
from pages.widgets import controls
from pages.widgets.blocks import escape_markdown, write_text
from pages.widgets.page_state import PageState, Upload
from rater_audit.audits.tables import FileOptions, TableFile, TableOptions, load_table, load_tables
from rater_audit.files.table import Table, sheet_names
from rater_audit.text import counted

FORMATS = "CSV, TSV, Excel, ods, JSON Lines, Parquet, SAS, Stata or SPSS, also in a gz or zip."
_CHOICES = {
    "delimiter": ("Between columns", {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar"}),
    "decimal": ("Decimal mark", {".": "point", ",": "comma"}),
    "encoding": (
        "Text encoding",
        {name: name for name in ("utf_8", "utf_16", "cp1252", "cp1250", "cp949", "mac_roman")},
    ),
}


def table_input(
    state: PageState, label: str, slot: str = "tables", keep: tuple[str, ...] = ()
) -> Table | None:
    uploads = controls.files(
        state, slot, label, keep=keep, help=f"{FORMATS} Two tables are joined on a column they share."
    )
    if not uploads:
        return None
    if len(uploads) > 2:
        raise InputError(f"That is {len(uploads)} tables. Give one, or two to be joined.")
    found = [_one(state, f"{slot} {place}", upload) for place, upload in enumerate(uploads)]
    if len(found) == 1:
        return found[0]
    st.info("These two tables are joined into one. To audit just one of them, remove the other.")
    shared = [title for title in found[0].frame if found[1].find(title)]
    name = f"key {uploads[0].digest} {uploads[1].digest}"
    key = controls.pick(
        "Join the tables on", shared, state.choices, name, state.choices.get(name), empty="(guess)"
    )
    joined: Table = controls.job_result(state, f"{slot} joined", _join, *found, key or None)
    return joined


def _join(first: Table, second: Table, key: str | None) -> Table:
    return load_tables([first, second], TableOptions.of(key=key))


def read_upload(upload: Upload, reading: dict[str, Any]) -> Table:
    return load_table(TableFile(upload.name, upload.data), FileOptions.of(**reading))


def show_reading_notes(notes: tuple[str, ...], notices: tuple[Notice, ...] = ()) -> None:
    with st.container(gap="xxsmall"):
        for notice in notices:
            st.warning(escape_markdown(notice.text))
        for note in notes:
            write_text(note, "aside")


def _one(state: PageState, slot: str, upload: Upload) -> Table:
    reading: dict[str, Any] = state.choices.setdefault(f"reading {upload.digest}", {})
    chosen = {
        name: value for name, value in reading.items() if value not in ("", None) and value is not False
    }
    job = state.job(slot, read_upload, upload, chosen)
    table: Table | None = job.result if job.finished(wait=0.7) else None
    if state.choices.setdefault(f"read as {slot}", chosen) != chosen:
        state.choices[f"read as {slot}"], state.plan = chosen, {}  # its columns may be others now
    size = f": {counted(len(table.frame), 'row')}, {counted(table.frame.shape[1], 'column')}" if table else ""
    panel = st.expander(
        escape_markdown(f"How {upload.name} was read{size}"), key=f"{slot} panel", on_change="rerun"
    )
    if panel.open:
        with panel:
            _corrections(reading, table)
    if job.finished() and (table is None or table.sheet):
        sheets = controls.job_result(state, f"{slot} sheets", sheet_names, upload.data, upload.name)
        if len(sheets) > 1:
            controls.pick(
                "Sheet",
                sheets,
                reading,
                "sheet",
                table.sheet if table else reading.get("sheet"),
                empty="(guess)",
            )
    table = controls.job_result(state, slot, read_upload, upload, chosen)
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
                **controls.persisted_widget(reading, name, ""),
            )
        row = f"guessed: {table.header_row}" if table and table.header_row is not None else "guess"
        st.number_input(
            "Header row (0 for none)",
            0,
            value=None,
            placeholder=row,
            **controls.persisted_widget(reading, "header_row", None),
        )
    st.checkbox(
        "Transpose",
        help="Read each column as a case.",
        **controls.persisted_widget(reading, "transpose", False),
    )
    if table:
        st.dataframe(table.frame.iloc[:8, :60], hide_index=True)
