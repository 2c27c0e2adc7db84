"""Uploading drawings, giving them reference scores, and seeing what was read."""

from math import ceil

import pandas as pd
import streamlit as st

from audit_core.progress import Progress
from pages.widgets import controls, questions, running, study_files, uploading
from pages.widgets.blocks import show, write_text
from pages.widgets.controls import persisted_widget
from pages.widgets.draft import Draft
from pages.widgets.labelling import labelling
from pages.widgets.page_state import PageState, Upload
from pages.widgets.table_input import show_reading_notes, table_input
from rater_audit.audits.tables import TableFile
from rater_audit.drawings.collection import read_drawings
from rater_audit.drawings.drawing import Drawings
from rater_audit.files.table import Table
from rater_audit.report.blocks import Column, Picture, Section
from rater_audit.text import counted

SOURCES = ("Folder names", "A table", "Score them myself")
ON_A_PAGE = 12


def read_uploads(uploads: tuple[Upload, ...], crop: bool, progress: Progress) -> Drawings:
    return read_drawings([(upload.name, upload.data) for upload in uploads], crop=crop, progress=progress)


def drawing_files(state: PageState, label: str) -> Drawings | None:
    """The uploader, and the uploaded drawings as read; None until there are some."""
    if not state.files.get("drawings"):
        st.radio(
            "Upload",
            ["Images, PDFs or a zip", "A folder"],
            horizontal=True,
            label_visibility="collapsed",
            **persisted_widget(state.choices, "upload", "Images, PDFs or a zip"),
        )
    as_folder = state.choices.get("upload") == "A folder"
    help = (
        "PNG, JPEG, TIFF, BMP, WebP, HEIC or scanned PDF. Photos and whole pages are cropped to the drawing, "
        "which does not de-identify them."
    )
    blind = state.choices.get("source") == SOURCES[2]  # a file's folder may be its score
    uploads = uploading.files(state, "drawings", label, "directory" if as_folder else True, blind, help=help)
    if not uploads:
        return None
    read: Drawings = running.job_result(
        state, "drawings", read_uploads, uploads, state.choices.get("crop", True)
    )
    return read


def labels_table(draft: Draft, drawings: Drawings) -> Table | TableFile | None:
    """The table of reference scores; None if they come from folder names, or from a table among the drawings."""
    choices = draft.state.choices
    with st.container(horizontal=True, vertical_alignment="bottom"):
        help = "The scores taken as right. Folders named after the scores give them, as does a table lying among the drawings."
        binding = persisted_widget(choices, "source", SOURCES[0], resets=("steps", "study", "settled"))
        source = st.radio("Reference scores from", SOURCES, horizontal=True, help=help, **binding)
        st.checkbox("Crop to the drawing", **persisted_widget(choices, "crop", True))
    if source == "A table":
        label = "A table with a file name or id, and a score"
        return table_input(draft, label, "labels", keep=("drawings", "source", "crop")) or st.stop()
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        study_files.study_buttons(draft)
    questions.show_steps(draft)
    if source == "Score them myself":
        return TableFile("scores given in the dashboard.csv", labelling(draft, drawings))
    return None


def gallery(state: PageState, drawings: Drawings) -> None:
    """The drawings as every rater will see them."""
    items = drawings.items
    scored, pages = sum(item.reference is not None for item in items), ceil(len(items) / ON_A_PAGE)
    with st.container(horizontal=True, vertical_alignment="center"):
        write_text(
            f"{counted(len(items), 'drawing')}, {scored:,} with a reference score, as the raters will see them:",
            "title",
        )
        page = controls.page_of(len(items), ON_A_PAGE, "drawings")
    first = {item.cluster: item.name for item in reversed(items)}
    pictures: list[Column] = []
    dealt = [item for start in range(pages) for item in items[start::pages]]
    for item in dealt[page]:  # so that each page has some of every folder
        lines = [item.name]
        if item.reference is None:
            lines.append("no score")
        else:
            lines.append(f"{'median' if drawings.panel else 'score'} {item.reference:g}")
        if first[item.cluster] != item.name:
            lines.append(f"goes with {first[item.cluster]}")
        pictures.append([Picture(item.png, "\n".join(lines))])
    show(Section("drawings", "Drawings", "", [pictures]), "", tone=None)
    if rubric := drawings.rubric:
        cutoff = drawings.scale.labels[rubric.cutoff - drawings.scale.low]
        write_text(
            f"The rubric is “{rubric.title}”, which refers a score of {cutoff} or worse.",
            "aside",
        )
    show_reading_notes((*drawings.provenance.notes, *(notice.text for notice in drawings.notices)))
    problems = drawings.problems
    if problems:
        with st.expander(
            f"Unreadable, unscored or unmatched: {len(problems):,}", expanded=bool(drawings.unreadable)
        ):
            st.dataframe(
                pd.DataFrame({"File": list(problems), "Why": list(problems.values())}), hide_index=True
            )
