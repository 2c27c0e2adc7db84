"""Uploading tables, seeing how they were read, and correcting it. The corrections are part of the study."""

from dataclasses import replace
from typing import Any

import streamlit as st

from audit_core.errors import InputError
from audit_core.notice import Notice
from pages.widgets import controls, questions, running, study_files, uploading
from pages.widgets.blocks import escape_markdown, write_text
from pages.widgets.draft import Draft
from pages.widgets.page_state import Job, Upload
from rater_audit.audits.clocks import ClockOptions
from rater_audit.audits.label_tables import load_labels
from rater_audit.audits.settle import StudyOptions
from rater_audit.audits.tables import TableFile, load_tables
from rater_audit.files.table import Table, sheet_names
from rater_audit.study.model import Column, Study
from rater_audit.text import counted

FORMATS = "CSV, TSV, Excel, ods, JSON Lines, Parquet, SAS, Stata or SPSS, also in a gz or zip."
_MENUS = {
    "delimiter": ("Between columns", {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar"}),
    "decimal": ("Decimal mark", {".": "point", ",": "comma"}),
    "encoding": (
        "Text encoding",
        {name: name for name in ("utf_8", "utf_16", "cp1252", "cp1250", "cp949", "mac_roman")},
    ),
}


def table_input(
    draft: Draft, label: str, slot: str = "tables", keep: tuple[str, ...] = (), takes_study: bool = True
) -> Table | None:
    """The uploaded table, or two joined; None until there is one. `keep` is as in `PageState.hold`."""
    are_labels = draft.kind.AUDIT == "clocks"
    several = (
        "Several scorers' tables make a panel."
        if are_labels
        else "Two tables are joined on a column they share."
    )
    help = f"{FORMATS} {several}"
    uploads = uploading.files(draft.state, slot, label, keep=keep, help=help)
    uploads = study_files.without_studies(draft, uploads) if takes_study else uploads
    if not uploads:
        return None
    if len(uploads) > 2 and not are_labels:
        raise InputError(f"That is {len(uploads)} tables. Give one, or two to be joined.")
    job = table_job(draft, uploads)
    finished = job.finished(wait=running.MOMENT)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        _how_it_was_read(draft, uploads, job.result if finished else None)
        if takes_study:
            study_files.study_buttons(draft)
    if finished and job.result and job.result.key and len(uploads) == 2:
        st.info("These two tables are joined into one. To audit just one of them, remove the other.")
    questions.show_steps(draft)
    with st.container():
        questions.ask(job.questions if finished else (), draft.answer)
    table: Table = running.result_of(job, finished)
    return table


def table_job(draft: Draft, uploads: tuple[Upload, ...]) -> Job:
    """The work of reading the files. It is done again only if the way of reading them changes."""
    named = Study(
        audit=draft.kind.AUDIT,
        rubric=draft.study.rubric,
        columns=dict.fromkeys(draft.state.choices.get("also read", ()), Column()),
    )
    return draft.state.job("table", _read, uploads, draft.kind.of(study=named, **draft.study.file))


def show_reading_notes(notes: tuple[str, ...], notices: tuple[Notice, ...] = ()) -> None:
    """What was done in reading the cases."""
    with st.container(gap="xxsmall"):
        for notice in notices:
            st.warning(escape_markdown(notice.text))
        for note in notes:
            write_text(note, "aside")


def _read(uploads: tuple[Upload, ...], options: StudyOptions) -> Table:
    files = [TableFile(upload.name, upload.data) for upload in uploads]
    if isinstance(options, ClockOptions):
        table = load_labels(files, options, options.across_tables())
    else:
        table = load_tables(files, options)
    if credit := uploads[0].credit:
        return replace(table, sources=(replace(table.sources[0], credit=credit),))
    return table


def _how_it_was_read(draft: Draft, uploads: tuple[Upload, ...], table: Table | None) -> None:
    """A button that shows the table's size, and opens the corrections."""
    size = f": {counted(len(table.frame), 'row')}, {counted(table.frame.shape[1], 'column')}" if table else ""
    sheet = f" of “{table.sheet}”" if table and table.sheet not in (None, "*") else ""
    panel = st.popover(
        escape_markdown(f"How it was read{size}{sheet}"), key="how it was read", on_change="rerun", wrap=True
    )
    if panel.open:
        with panel:
            _corrections(draft, uploads, table)


def _corrections(draft: Draft, uploads: tuple[Upload, ...], table: Table | None) -> None:
    file = draft.study.file

    def setting(name: str, unset: Any = None) -> dict[str, Any]:
        def change(study: Study, chosen: Any) -> Study:
            others = {key: value for key, value in study.file.items() if key != name}
            return study.replace(file=others if chosen is unset else others | {name: chosen})

        return draft.control(name, file.get(name, unset), change)

    def menu(label: str, name: str, words: dict[Any, str]) -> None:
        guess = getattr(table, name, None)
        offered = words | ({file[name]: words.get(file[name], str(file[name]))} if name in file else {})
        placeholder = f"guessed: {words.get(guess, guess)}" if guess else "guess"
        st.selectbox(label, offered, None, offered.__getitem__, placeholder=placeholder, **setting(name))

    with st.container(horizontal=True):
        for name, upload in zip(("sheet", "second_sheet"), uploads, strict=False):
            job = draft.state.job(name, sheet_names, upload.data, upload.name)
            if job.finished(wait=None) and len(job.result or ()) > 1:
                sheets = {sheet: sheet for sheet in job.result} | {"*": "All that have like columns"}
                menu(escape_markdown(f"Sheet of {upload.name}"), name, sheets)
        if len(uploads) == 2:
            titles = {title: title for title in table.frame} if table else {}
            binding = setting("key")
            guess = f"guessed: {table.key}" if table else "Type a column's name"
            offered = list(dict.fromkeys([*titles, *filter(None, [file.get("key")])]))
            st.selectbox(
                "Join the tables on", offered, None, placeholder=guess, accept_new_options=True, **binding
            )
        for name, (label, words) in _MENUS.items():
            menu(label, name, words)
        row = f"guessed: {table.header_row}" if table and table.header_row is not None else "guess"
        st.number_input("Header row (0 for none)", 0, value=None, placeholder=row, **setting("header_row"))
    st.checkbox("Transpose", help="Read each column as a case.", **setting("transpose", False))
    if draft.settled and draft.settled.study.layout:
        st.multiselect(
            "Also read these columns",
            draft.state.choices.get("also read", ()),
            accept_new_options=True,
            placeholder="Type a column's name",
            help="Of a very wide public file, only the columns that its layout uses are read.",
            **controls.persisted_widget(draft.state.choices, "also read", ()),
        )
    if table:
        st.dataframe(table.frame.iloc[:8, :60], hide_index=True)
