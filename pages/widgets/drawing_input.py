"""Uploading drawings, giving them reference scores, and seeing what was read."""

from math import ceil

import pandas as pd
import streamlit as st

from audit_core.progress import Progress
from pages.widgets import controls, panel, questions, running, study_files, uploading
from pages.widgets.blocks import show_pictures, write_text
from pages.widgets.controls import persisted_widget
from pages.widgets.draft import Draft
from pages.widgets.labelling import labelling
from pages.widgets.page_state import PageState, Upload
from pages.widgets.table_input import table_input
from rater_audit.audits.clocks import ClockOptions, Drawings, read_drawings
from rater_audit.audits.tables import Table, TableFile
from rater_audit.report.blocks import Picture
from rater_audit.text import counted

FOLDERS, TABLE, BY_HAND = "Folder names", "A table", "Score them myself"
ON_A_PAGE = 12
_FORMATS = (
    "PNG, JPEG, TIFF, BMP, WebP, HEIC, scanned PDF or a zip. Photos and whole pages are cropped to the drawing, "
    "which does not de-identify them."
)


def read_uploads(uploads: tuple[Upload, ...], crop: bool, progress: Progress) -> Drawings:
    return read_drawings([(upload.name, upload.data) for upload in uploads], crop=crop, progress=progress)


def drawing_files(state: PageState, label: str) -> Drawings | None:
    """The uploader, and the uploaded drawings as read; None until there are some."""
    choices = state.choices
    with controls.row("center", gap="xsmall"):
        mode = "directory" if choices.get("folder") else True
        blind = choices.get("source") == BY_HAND  # a file's folder may be its score
        uploads = uploading.files(state, "drawings", label, _FORMATS, blind=blind, accept_multiple_files=mode)
        if not uploads:
            st.toggle("Upload a whole folder", **persisted_widget(choices, "folder", False))
            return None
    with panel.advanced():  # at once, since scoring by hand ends the page early
        controls.option(choices, ClockOptions, "crop", "Crop to the drawing")
    read: Drawings = running.job_result(state, "drawings", read_uploads, uploads, choices.get("crop", True))
    return read


def labels_table(draft: Draft, drawings: Drawings) -> Table | TableFile | None:
    """The table of reference scores; None if they come from folder names, or from a table among the drawings."""
    help = "The scores taken as right. Folders named after the scores give them, as does a table lying among the drawings."
    binding = persisted_widget(draft.state.choices, "source", FOLDERS, resets=("steps", "study", "settled"))
    source = st.radio(
        "Reference scores from", (FOLDERS, TABLE, BY_HAND), horizontal=True, help=help, **binding
    )
    if source == TABLE:
        label = "A table with a file name or id, and a score"
        return table_input(draft, label, "labels", keep=("drawings", "source", "crop")) or st.stop()
    with controls.row("center", gap="xsmall"):
        study_files.study_buttons(draft)
    questions.show_steps(draft)
    return (
        TableFile("scores given in the dashboard.csv", labelling(draft, drawings))
        if source == BY_HAND
        else None
    )


def gallery(drawings: Drawings) -> None:
    """The drawings as every rater will see them, and those that cannot be used."""
    items = drawings.items
    scored, pages = sum(item.reference is not None for item in items), ceil(len(items) / ON_A_PAGE)
    with controls.row("center"):
        count = f"{counted(len(items), 'drawing')}, {scored:,} with a reference score"
        write_text(f"{count}, as the raters will see them:", "title")
        page = controls.page_of(len(items), ON_A_PAGE, "drawings")
    first, pictures = {item.cluster: item.name for item in reversed(items)}, []
    dealt = [item for start in range(pages) for item in items[start::pages]]
    for item in dealt[page]:  # so that each page has some of every folder
        kind = "median" if drawings.panel else "score"
        lines = [item.name, "no score" if item.reference is None else f"{kind} {item.reference:g}"]
        if first[item.cluster] != item.name:
            lines.append(f"goes with {first[item.cluster]}")
        pictures.append(Picture(item.png, "\n".join(lines)))
    show_pictures(pictures)
    if rubric := drawings.rubric:
        cutoff = drawings.scale.labels[rubric.cutoff - drawings.scale.low]
        write_text(f"The rubric is “{rubric.title}”, which refers a score of {cutoff} or worse.", "aside")
    if problems := drawings.problems:
        with st.expander(f"Unreadable, unscored or unmatched: {len(problems):,}", bool(drawings.unreadable)):
            st.dataframe(pd.DataFrame(problems.items(), columns=["File", "Why"]), hide_index=True)
