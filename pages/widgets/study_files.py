"""Keeping a study for the next export, and bringing one or a codebook to this one."""

from functools import partial
from pathlib import PurePath
from typing import Any

import streamlit as st

from audit_core.errors import InputError
from pages.widgets import controls, uploading
from pages.widgets.criteria_form import CHOSEN_CRITERIA
from pages.widgets.downloads import download_button
from pages.widgets.draft import Draft, Step
from pages.widgets.page_state import Upload
from rater_audit.audits.settle import Settled
from rater_audit.audits.tables import TableFile, TableOptions
from rater_audit.study.toml_file import read_study, write_study


def study_buttons(draft: Draft) -> None:
    """A button that takes a study file, and one that goes back to the proposal."""
    about = "A study says what the columns mean. Bring the one that you downloaded for an earlier export."
    uploading.file_button(draft.state, "Use a saved study", about, partial(_use_study, draft))
    if draft.steps:
        st.button("Forget my changes", type="tertiary", on_click=draft.take_back, args=draft.steps)


def without_studies(draft: Draft, uploads: tuple[Upload, ...]) -> tuple[Upload, ...]:
    """The uploads that are tables. A study that came with them is put to use, once."""
    studies = [upload for upload in uploads if upload.name.lower().endswith(".toml")]
    if studies and draft.state.choices.get("uploaded study") != studies[-1]:
        _use_study(draft, studies[-1])
        draft.state.choices["uploaded study"] = studies[-1]
    return tuple(upload for upload in uploads if upload not in studies)


def keep_and_label(draft: Draft, settled: Settled[Any]) -> None:
    """A button that downloads the whole study and, where the audit takes one, a button for a codebook."""

    def content() -> bytes:
        study = settled.study.replace(criteria=draft.state.choices.get(CHOSEN_CRITERIA, ()))
        return write_study(study, settled.questions).encode()

    stem = PurePath(sources[0].name).stem if (sources := settled.table.sources) else "drawings"
    is_stale = settled is not draft.state.jobs["settle"].result
    with controls.row():
        help = "All that is shown here and your criteria, for the next export, the command line or Python."
        download_button("Download the study", content, f"{stem}.study.toml", help=help, disabled=is_stale)
        if "codebook" in draft.kind.model_fields:
            about = (
                "A table of code and label, with an optional column. Without that, it labels the complaints."
            )
            uploading.file_button(draft.state, "Use a codebook", about, partial(_use_codebook, draft))


def _use_study(draft: Draft, upload: Upload) -> None:
    """Put this study in place of the choices made so far. Its criteria become the page's."""
    study = read_study(upload.data, upload.name)
    study = draft.kind.of(study=study).study or study  # a model audit takes a triage study too
    if study.audit != draft.kind.AUDIT:
        raise InputError(
            f"The study {upload.name} is for an audit of {study.audit}, not of {draft.kind.AUDIT}."
        )
    if unknown := study.file.keys() - TableOptions.model_fields.keys():
        raise InputError(
            f"The study {upload.name} has “{min(unknown)}” under [file], which is no way to read one."
        )
    draft.take(Step(lambda _: study.replace(criteria=()), f"The study {upload.name} is in use."))
    if study.rubric or study.scale:
        draft.state.choices.pop("rubric", None)
    draft.state.choices |= {CHOSEN_CRITERIA: study.criteria, "also read": tuple(study.columns)}


def _use_codebook(draft: Draft, upload: Upload) -> None:
    change = draft.declaring(codebook=TableFile(upload.name, upload.data))
    draft.take(Step(change, f"The codebook {upload.name} is in use."))
