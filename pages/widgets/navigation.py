"""The list of pages, and the way into one."""

from pathlib import Path
from typing import Any

import streamlit as st

from pages.widgets import workspace
from pages.widgets.page_state import PageState

TITLES = {
    "start": "Start",
    "clocks": "Clock drawings",
    "scores": "Score table",
    "triage": "Triage",
    "model": "Test a model",
    "plan": "Plan a study",
    "learn": "Learn",
    "saved": "Saved audits",
}


def chosen_page() -> Any:
    """Draw the menu of pages, and return the one to show."""
    folder = Path(__file__).parents[1]
    pages = [
        st.Page(folder / f"{name}.py", title=title, default=name == "start") for name, title in TITLES.items()
    ]
    return st.navigation(pages, position="top")


def enter(name: str) -> PageState:
    """Every page starts here, and gets the files, choices and work that this tab has on it."""
    workspace.attach()
    return workspace.current().states[name]
