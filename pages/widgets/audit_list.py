"""The audits at hand in a browser tab: those run in it, those uploaded, and those kept on this computer."""

from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Any

from audit_core.scores.results import CalibrationMap
from pages.widgets import workspace
from pages.widgets.page_state import Job, PageState, Upload
from rater_audit import saved
from rater_audit.report.presenter import Presenter
from rater_audit.storage import home, read_file, store_file


@dataclass(frozen=True)
class ListedAudit:
    name: str
    audit: saved.AnyAudit  # as it was last shown, with the user's criteria and view
    run: Any = None  # the run with its single cases, while its page still holds the data


def names(with_mappings: bool = False) -> list[str]:
    """What can be chosen: this tab's audits, the newest first, and then the owner's kept ones."""
    held = workspace.current().audits
    in_tab = [name for name in reversed(held) if with_mappings or not isinstance(held[name], CalibrationMap)]
    kept = sorted((path.name for path in _kept_folder().glob("*.json")), reverse=True)
    return in_tab + [name for name in kept if workspace.is_owner() and name not in held]


def content(name: str) -> Any:
    """The audit or calibration mapping with one of the `names`."""
    held = workspace.current().audits
    if name not in held:
        held[name] = saved.load(read_file(_kept_folder() / name), name)
    return held[name]


def listed(name: str) -> ListedAudit:
    """The audit with this name, and its run if no later one has taken its place."""
    runs = (state.jobs.get("run") for state in workspace.current().states.values() if state.listed_as == name)
    return ListedAudit(
        name, content(name), next((run.result for run in runs if run and name.endswith(_when(run))), None)
    )


def add(upload: Upload, mappings_too: bool = True) -> str:
    """List a saved file, and return its name. Another file of the same name gets a number."""
    held = workspace.current().audits
    opened = (saved.load if mappings_too else saved.load_audit)(upload.data, upload.name)
    candidates = (upload.name if number == 1 else f"{upload.name} ({number})" for number in count(1))
    return next(name for name in candidates if held.setdefault(name, opened) == opened)


def remember(state: PageState, presenter: Presenter[Any]) -> None:
    """List the audit as the page now shows it. A run stays listed when its data are removed."""
    if run := state.jobs.get("run"):
        state.listed_as = f"{presenter.source_names()}, {_when(run)}"
    state.shown = workspace.current().audits[state.listed_as] = presenter.audit


def keep_on_this_computer(audit: saved.AnyAudit, stem: str) -> str:
    """Store the audit in the owner's folder, and return its name."""
    name = f"{datetime.now():%Y-%m-%d %H.%M.%S} {stem}.audit.json"
    store_file(_kept_folder() / name, saved.dump(audit))
    return name


def _when(run: Job) -> str:
    return f"run at {run.started_at:%H:%M:%S}"


def _kept_folder() -> Path:
    return home() / "audits"
