"""Uploading tables, seeing how they were read, and correcting it. The corrections are part of the study."""

from dataclasses import replace
from typing import Any

import streamlit as st

from audit_core.errors import InputError
from pages.widgets import controls, questions, running, study_files, uploading
from pages.widgets.blocks import escape_markdown
from pages.widgets.draft import Draft
from pages.widgets.page_state import Job, Upload
from rater_audit.audits.clocks import ClockOptions
from rater_audit.audits.label_tables import load_labels
from rater_audit.audits.settle import StudyOptions
from rater_audit.audits.tables import Table, TableFile, load_tables, sheets_of
from rater_audit.study.model import Column, Study
from rater_audit.text import counted

FORMATS = "CSV, TSV, Excel, ods, JSON Lines, Parquet, SAS, Stata or SPSS, also in a gz or zip."
_ENCODINGS = ("utf_8", "utf_16", "cp1252", "cp1250", "cp949", "mac_roman")
_MENUS = {
    "delimiter": ("Between columns", {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar"}),
    "decimal": ("Decimal mark", {".": "point", ",": "comma"}),
    "encoding": ("Text encoding", {name: name for name in _ENCODINGS}),
}


def table_input(
    draft: Draft, label: str, slot: str = "tables", keep: tuple[str, ...] = (), takes_study: bool = True
) -> Table | None:
    """The uploaded table, or two joined; None until there is one. `keep` is as in `PageState.hold`."""
    are_labels, buttons = draft.kind.AUDIT == "clocks", controls.row("center", gap="xsmall")
    several = (
        "Several scorers' tables make a panel." if are_labels else "Two tables are joined on a shared column."
    )
    with buttons:
        uploads = uploading.files(draft.state, slot, label, f"{FORMATS} {several}", keep)
    uploads = study_files.without_studies(draft, uploads) if takes_study else uploads
    if not uploads:
        return None
    if len(uploads) > 2 and not are_labels:
        raise InputError(f"That is {len(uploads)} tables. Give one, or two to be joined.")
    job = table_job(draft, uploads)
    finished = job.finished(wait=running.MOMENT)
    table: Table | None = job.result if finished else None
    is_misread = table.frame.shape[1] < 2 if table else finished and not job.questions
    with buttons:
        if not is_misread:
            _how_it_was_read(draft, uploads, table)
        if takes_study:
            study_files.study_buttons(draft)
    with st.container():
        if is_misread:
            _corrections(draft, uploads, table)
        if table and table.key and len(uploads) == 2:
            st.info("These two tables are joined into one. To audit just one of them, remove the other.")
        questions.show_steps(draft)
        questions.ask(draft, job.questions)
    return table or running.result_of(job, finished)


def table_job(draft: Draft, uploads: tuple[Upload, ...]) -> Job:
    """The work of reading the files. It is done again only if the way of reading them changes."""
    also_read = dict.fromkeys(draft.state.choices.get("also read", ()), Column())
    named = Study(audit=draft.kind.AUDIT, rubric=draft.study.rubric, columns=also_read)
    return draft.state.job("table", _read, uploads, draft.kind.of(study=named, **draft.study.file))


def _read(uploads: tuple[Upload, ...], options: StudyOptions) -> Table:
    files = [TableFile(upload.name, upload.data) for upload in uploads]
    if isinstance(options, ClockOptions):
        return load_labels(files, options, options.across_tables())
    table, credit = load_tables(files, options), uploads[0].credit
    return replace(table, sources=(replace(table.sources[0], credit=credit),)) if credit else table


def _how_it_was_read(draft: Draft, uploads: tuple[Upload, ...], table: Table | None) -> None:
    """A button that shows the table's size, and opens the corrections."""
    size = f": {counted(len(table.frame), 'row')}, {counted(table.frame.shape[1], 'column')}" if table else ""
    sheet = f" of “{table.sheet}”" if table and table.sheet not in (None, "*") else ""
    label = escape_markdown(f"How it was read{size}{sheet}")
    if (popover := st.popover(label, key="how it was read", on_change="rerun", wrap=True)).open:
        with popover:
            _corrections(draft, uploads, table)


def _corrections(draft: Draft, uploads: tuple[Upload, ...], table: Table | None) -> None:
    """The first rows as they were read, and a control for each guess that went into reading them."""
    file = draft.study.file

    def setting(name: str, unset: Any = None) -> controls.Binding:
        def change(study: Study, chosen: Any) -> Study:
            others = {key: value for key, value in study.file.items() if key != name}
            return study.replace(file=others if chosen is unset else others | {name: chosen})

        return draft.control(name, file.get(name, unset), change)

    def guessed(name: str, words: dict[Any, str]) -> str:
        guess = getattr(table, name, None)
        return "guess" if guess in (None, "") else f"guessed: {words.get(guess, guess)}"

    def menu(name: str, label: str, words: dict[Any, str], **look: Any) -> None:
        offered = ({file[name]: file[name]} if name in file else {}) | words
        controls.menu(label, offered, setting(name), index=None, placeholder=guessed(name, words), **look)

    if table:
        st.dataframe(table.frame.iloc[:8, :60], hide_index=True)
    with controls.row():
        for name, upload in zip(("sheet", "second_sheet"), uploads, strict=False):
            job = draft.state.job(name, sheets_of, TableFile(upload.name, upload.data))
            if job.finished(wait=None) and len(job.result or ()) > 1:
                sheets = {sheet: sheet for sheet in job.result} | {"*": "All that have like columns"}
                menu(name, f"Sheet of {upload.name}", sheets)
        if len(uploads) == 2:
            titles = {title: title for title in table.frame} if table else {}
            menu("key", "Join the tables on", titles, accept_new_options=True)
        for name, (label, words) in _MENUS.items():
            menu(name, label, words)
        row = guessed("header_row", {})
        st.number_input("Header row (0 for none)", 0, value=None, placeholder=row, **setting("header_row"))
    st.checkbox("Read each column as a case", **setting("transpose", False))
    if draft.settled and draft.settled.study.layout:
        help = "Of a very wide public file, only the columns that its layout uses are read."
        binding = controls.persisted_widget(draft.state.choices, "also read", ())
        controls.menu_of_several("Also read these columns", (), binding, accept_new_options=True, help=help)
