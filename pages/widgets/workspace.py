"""Each browser tab's work, kept apart from everyone else's. See docs/privacy.md."""

import re
import secrets
import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import streamlit as st

from pages.widgets import launch
from pages.widgets.blocks import run_script
from pages.widgets.page_state import PageState
from rater_audit.storage import home

COOKIE = "rater_audit_browser"
KEPT_SECONDS = 2 * 3600
HOW_TO_BE_OWNER = "If you started this dashboard, open the link that it printed in the terminal."


@dataclass
class Workspace:
    """One browser tab's work. A refresh finds it again by the tab's URL together with the browser's cookie."""

    browser: str
    earlier_work_lost: bool = False  # this tab had work that the server no longer holds
    tab: str = field(default_factory=lambda: secrets.token_urlsafe(6))
    states: dict[str, PageState] = field(default_factory=lambda: defaultdict(PageState))
    audits: dict[str, Any] = field(default_factory=dict, repr=False)  # by name; see `audit_list`
    keys: dict[str, str] = field(default_factory=dict, repr=False)
    seen: float = field(default_factory=time.monotonic)

    @property
    def idle(self) -> bool:
        """Whether nobody has looked at it, and nothing has run in it, for too long."""
        jobs = [job for state in list(self.states.values()) for job in list(state.jobs.values())]
        if not all(job.finished() for job in jobs):
            self.seen = time.monotonic()
        return time.monotonic() - self.seen > KEPT_SECONDS

    @cached_property
    def _visitors_folder(self) -> "tempfile.TemporaryDirectory[str]":
        return tempfile.TemporaryDirectory(prefix="rater-audit-")

    @property
    def folder(self) -> Path:
        """Where replies and hand scores are kept. A visitor's folder is deleted with the workspace."""
        return home() if is_owner() else Path(self._visitors_folder.name)

    @property
    def store(self) -> Path | None:
        """The file for models' replies; None for the usual one."""
        return None if is_owner() else self.folder / "replies.sqlite"

    def empty(self) -> None:
        """Let go of everything, though a tab left open still holds the workspace itself."""
        self.earlier_work_lost = self.holds_files()
        self.states.clear()
        self.audits.clear()
        self.keys.clear()
        vars(self).pop("_visitors_folder", None)

    def holds_files(self) -> bool:
        return bool(self.audits) or any(
            any(list(state.files.values())) for state in list(self.states.values())
        )


_OPEN: dict[tuple[str, str], Workspace] = {}


def attach() -> None:
    """Give this session its workspace and its rights, and forget the workspaces that nobody came back to."""
    for name, workspace in list(_OPEN.items()):
        if workspace.idle:
            _OPEN.pop(name, None)
            workspace.empty()
    if "workspace" not in st.session_state:
        cookie, tab = str(st.context.cookies.get(COOKIE, "")), st.query_params.get("tab", "")
        browser = cookie if re.fullmatch(r"[0-9a-f]{32}", cookie) else secrets.token_hex(16)
        was_here = bool(tab) and browser == cookie
        st.session_state.workspace = _OPEN.get((browser, tab)) or Workspace(browser, was_here)
        st.session_state.is_owner = launch.came_by_link()
    workspace = current()
    workspace.seen, _OPEN[workspace.browser, workspace.tab] = time.monotonic(), workspace
    if st.query_params.get("tab") != workspace.tab:
        st.query_params["tab"] = workspace.tab
    run_script("cookie", f"document.cookie = '{COOKIE}={workspace.browser}; path=/; SameSite=Strict';")
    _report_lost_work(workspace)


def current() -> Workspace:
    workspace: Workspace = st.session_state.workspace
    return workspace


def is_owner() -> bool:
    """Whether the user may run code on the server, and use its keys, models, kept audits and scores."""
    return bool(st.session_state.is_owner)


def _report_lost_work(workspace: Workspace) -> None:
    """Say why the tab is empty, until it has files again."""
    place = st.empty()  # always there, so that the page below it is not drawn anew
    if workspace.holds_files():
        workspace.earlier_work_lost = False
    if workspace.earlier_work_lost:
        place.warning(
            "The server was restarted, or this tab lay idle for two hours, so its files and results are gone. "
            "Scores that you gave by hand come back when you upload the same drawings and choose to score them. "
            + ("" if is_owner() else HOW_TO_BE_OWNER)
        )
