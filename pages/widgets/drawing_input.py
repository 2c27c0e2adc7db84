"""Uploading drawings, giving them reference scores, and seeing what was read."""

from dataclasses import fields
from math import ceil

import pandas as pd
import streamlit as st

from audit_core.progress import Progress
from audit_core.scale import Scale
from pages.widgets import controls
from pages.widgets.blocks import show, write_text
from pages.widgets.column_controls import CLUSTER_HELP
from pages.widgets.controls import persisted_widget, pick
from pages.widgets.labelling import labelling
from pages.widgets.page_state import PageState, Upload
from pages.widgets.table_input import show_reading_notes, table_input
from rater_audit.drawings.collection import read_drawings
from rater_audit.drawings.drawing import Drawings
from rater_audit.drawings.label_plan import LabelPlan, guess_labels, scorers
from rater_audit.drawings.labels import with_labels
from rater_audit.files.table import Table, read_table
from rater_audit.report.blocks import Column, Picture, Section
from rater_audit.text import counted

SOURCES = ("Folder names", "A table", "Score them myself")
ON_A_PAGE = 12
_ROLES = tuple(field.name for field in fields(LabelPlan))


def read_uploads(uploads: tuple[Upload, ...], crop: bool, progress: Progress) -> Drawings:
    return read_drawings([(upload.name, upload.data) for upload in uploads], crop=crop, progress=progress)


def drawing_files(state: PageState) -> Drawings | None:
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
        "PNG, JPEG, TIFF, BMP, WebP, HEIC or scanned PDF. Photos and whole pages are cropped to the clock, "
        "which does not de-identify them."
    )
    blind = state.choices.get("source") == SOURCES[2]  # a file's folder may be its score
    uploads = controls.files(
        state, "drawings", "Clock drawings", "directory" if as_folder else True, blind, help=help
    )
    if not uploads:
        return None
    read: Drawings = controls.job_result(
        state, "drawings", read_uploads, uploads, state.choices.get("crop", True)
    )
    return read


def reference_scores(state: PageState, read: Drawings) -> tuple[Table | None, Drawings]:
    """The labels table, if there is one, and the drawings with their reference scores."""
    left, middle, right = st.columns([2, 1, 1], vertical_alignment="bottom")
    with left:
        help = "The scores taken as right. Folders named 0 to 5 give them, as does a table lying among the drawings."
        source = st.radio(
            "Reference scores from",
            SOURCES,
            horizontal=True,
            help=help,
            **persisted_widget(state.choices, "source", SOURCES[0]),
        )
    with middle:
        help = "From the worst level to the best. Shulman's original form is 6-1."
        text = st.text_input("Scale", help=help, **persisted_widget(state.choices, "scale", "0-5"))
    with right:
        st.checkbox("Crop to the clock", **persisted_widget(state.choices, "crop", True))
    scale: Scale = Scale.parse(text)
    table: Table | None = None
    if source == "A table":
        label = "A table with a file name or id, and a score"
        if (table := table_input(state, label, "labels", keep=("drawings", "source", "crop"))) is None:
            st.stop()
        _label_roles(state, table)
    else:
        for name in _ROLES:
            state.plan.pop(name, None)
    if source == "Score them myself":
        table = controls.job_result(state, "own labels", _own_labels, labelling(state, read, scale))
    return table, controls.job_result(state, "labels", with_labels, read, table, _chosen_roles(state), scale)


def _chosen_roles(state: PageState) -> LabelPlan:
    return LabelPlan(**{name: state.plan.get(name) for name in _ROLES})


def _label_roles(state: PageState, table: Table) -> None:
    """Menus for the roles of the labels table's columns, set to the guesses."""
    plan: LabelPlan = controls.job_result(state, "label roles", guess_labels, table, _chosen_roles(state))
    titles, store = list(table.frame.columns), state.plan
    with st.container(horizontal=True):
        pick("File name or id", titles, store, "file_column", plan.file_column, _ROLES[1:], empty="(choose)")
        help = "Only for a long table, with one row for each drawing and person."
        resets = ("score_column", "reference", "table_raters")
        pick("Who scored", titles, store, "rater_column", plan.rater_column, resets, help)
        if plan.rater_column:
            pick("Score", titles, store, "score_column", plan.score_column, empty="(choose)")
    audited = plan.table_raters or ()
    names = [name for name in scorers(table, plan.rater_column) if name != plan.file_column]
    with st.container(horizontal=True):
        help = "The scores taken as right. Choose several for a panel; gaps are allowed."
        free = [name for name in names if name not in audited]
        shown = store.get("reference", plan.reference or ())
        reference = controls.pick_several("Reference", free, store, "reference", shown, help)
        help = "Scores that you already have, such as a model's. They are audited like any rater's."
        free = [name for name in names if name not in (store.get("reference") or ())]
        controls.pick_several("Raters in this table", free, store, "table_raters", audited, help)
    if not reference:
        st.info("Choose the reference: the scores taken as right.")
        st.stop()


def _own_labels(scores: bytes) -> Table:
    return read_table(scores, "scores given in the dashboard.csv", header_row=1)


def groups_and_cluster(state: PageState, drawings: Drawings) -> None:
    if drawings.labels is None or drawings.labels.shape[1] <= 2:
        return
    titles, known = list(drawings.labels.columns), state.plan
    with st.container(horizontal=True):
        controls.pick_several("Compare groups", titles, known, "groups", known.get("groups", ()))
        pick("Patient id", titles, known, "cluster", known.get("cluster"), help=CLUSTER_HELP)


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
    show_reading_notes((*drawings.provenance.notes, *(notice.text for notice in drawings.notices)))
    problems = drawings.problems
    if problems:
        with st.expander(
            f"Unreadable, unscored or unmatched: {len(problems):,}", expanded=bool(drawings.unreadable)
        ):
            st.dataframe(
                pd.DataFrame({"File": list(problems), "Why": list(problems.values())}), hide_index=True
            )
