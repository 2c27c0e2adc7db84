"""The built-in examples. Each is audited as an upload would be, once for each start of the server."""

import threading
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import streamlit as st

from pages.widgets import audit_choice, controls, workspace
from pages.widgets.draft import Draft, Step
from pages.widgets.drawing_input import read_uploads
from pages.widgets.page_state import Job, PageState, Upload
from pages.widgets.study_editor import settle_job
from pages.widgets.table_input import table_job
from rater_audit.audits import clocks, scores, triage
from rater_audit.audits.settle import StudyOptions
from rater_audit.study.model import Column
from rater_audit.synthetic.clocks_raters import CONFUSIONS
from rater_audit.synthetic.samples import PLANTED_GAP

SAMPLES = Path(__file__).parents[2] / "sample_data"


@dataclass(frozen=True)
class Example:
    page: str
    file: str
    credit: str = ""
    columns: dict[str, Column] = field(default_factory=dict)  # what a user would have chosen in the editor
    choices: dict[str, Any] = field(default_factory=dict)
    lock: threading.Lock = field(default_factory=threading.Lock)


_AUDITS: dict[str, tuple[type[StudyOptions], ModuleType]] = {
    "clocks": (clocks.ClockOptions, clocks),
    "scores": (scores.ScoreOptions, scores),
    "triage": (triage.TriageOptions, triage),
}
_PLANTED = f"A gap was planted: {PLANTED_GAP:.0%} of visits are one level less urgent for a woman."
EXAMPLES = {
    "gpt4o": Example(
        "scores",
        "gpt4o_clock_counts.csv",
        "Real NHATS clocks, scored by GPT-4o from the image alone; counted from the results in the public "
        "repository bhanufyi/multi-modal-cdt. The reference is reported to be a model's, not a person's.",
        choices={"calibrate": True},
    ),
    "clocks": Example(
        "clocks",
        "synthetic_clocks",
        columns=dict.fromkeys(CONFUSIONS, Column(role="rater")),
        choices={"calibrate": True, "source": "A table", "raters": ()},
    ),
    "triage": Example("triage", "synthetic_triage.csv", _PLANTED, choices={"ablations": True}),
    "scores": Example(
        "scores",
        "synthetic_scores.csv",
        "Each simulated rater is named after the fault that it was given.",
        dict.fromkeys(("sex", "site"), Column(group=True)),
        {"calibrate": True},
    ),
    "triage_fr": Example("triage", "synthetic_triage_fr.csv", _PLANTED, choices={"ablations": True}),
    "yentlbench": Example("saved", "yentlbench.audit.json"),
    "nhamcs": Example("saved", "nhamcs_2019.audit.json"),
}


def state(name: str) -> PageState:
    """A visitor's own copy of the page's state, with the example audited."""
    with EXAMPLES[name].lock:
        return _built(name).copy()


def button(label: str, name: str, primary: bool = False) -> None:
    """Opens the example. If that would replace the user's own files, it asks first."""
    if st.button(label, type="primary" if primary else "secondary"):
        present = workspace.current().states[EXAMPLES[name].page]
        if any(present.files.values()) and not present.is_example:
            _confirm(name)
        else:
            _open(name)


@cache
def warm_up() -> None:
    """Audit every example in the background, so that a click need not wait."""
    threading.Thread(
        target=lambda: [state(name) for name in EXAMPLES if EXAMPLES[name].page != "saved"], daemon=True
    ).start()


@st.dialog("Replace your files?")
def _confirm(name: str) -> None:
    st.write("The example opens on a page that holds your own files. They and their result would be removed.")
    with controls.row():
        if st.button("Keep my files", type="primary"):
            st.rerun()
        if st.button("Replace them"):
            _open(name)


def _open(name: str) -> None:
    page = EXAMPLES[name].page
    if page == "saved":
        audit_choice.open_file(*_upload(SAMPLES / EXAMPLES[name].file))
    else:
        with st.spinner("Auditing the example"):
            states = workspace.current().states
            states[page].start_afresh()
            states[page] = state(name)
    st.switch_page(f"pages/{page}.py")


def _upload(path: Path, credit: str = "") -> tuple[Upload]:
    return (Upload(path.name, path.read_bytes(), credit),)


def _result(job: Job) -> Any:
    job.finished(wait=None)
    return job.result


@cache
def _built(name: str) -> PageState:
    """The state that a page would have after this example was uploaded and run."""
    example, path = EXAMPLES[name], SAMPLES / EXAMPLES[name].file
    built = PageState(choices=dict(example.choices), is_example=True)
    kind, audit = _AUDITS[example.page]
    draft = Draft(built, kind)
    if example.columns:
        draft.take(Step(lambda study: study.replace(columns=example.columns)))
    if example.page == "clocks":
        files = sorted(path.rglob("*.png"))
        built.files["drawings"] = tuple(
            Upload(file.relative_to(SAMPLES).as_posix(), file.read_bytes()) for file in files
        )
        built.files["labels"] = _upload(SAMPLES / "synthetic_clock_scores.csv")
        drawings = built.job("drawings", read_uploads, built.files["drawings"], True)
        sources = [_result(drawings), _result(table_job(draft, built.files["labels"]))]
    else:
        built.files["tables"] = _upload(path, example.credit)
        sources = [(_result(table_job(draft, built.files["tables"])),)]
    settled = _result(settle_job(draft, audit.settle, *sources))
    built.start_run(audit.run, [settled], built.options(kind))
    _result(built.jobs["run"])
    return built
