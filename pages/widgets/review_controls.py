"""The two targets of a review rule, and the file that carries the rule."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from audit_core.scores.results import ScoreAudit
from audit_core.scores.review import mapping_with_rule
from pages.widgets import controls
from pages.widgets.blocks import escape_markdown, write_text
from pages.widgets.downloads import download_button
from pages.widgets.results import file_stem
from rater_audit import saved
from rater_audit.report.scores.review import TITLE

TARGETS = {
    "review_sensitivity": "True referrals that must be caught, %",
    "review_specificity": "Healthy people who must be cleared, %",
}


def target_controls(chosen: dict[str, Any], audit: ScoreAudit) -> None:
    """The user's targets go into `chosen`, as shares."""
    with controls.row():
        for name, label in TARGETS.items():
            binding = controls.in_percent(chosen, name, getattr(audit.view, name))
            st.number_input(
                label, 0.01, 99.99, None, 1.0, "%g", placeholder="such as 90", width=300, **binding
            )


def offer(chosen: dict[str, Any], audit: ScoreAudit) -> dict[str, tuple[str, Callable[[], None]]]:
    """What stands in for the section on the rule until both targets are set."""

    def draw() -> None:
        target_controls(chosen, audit)
        write_text(
            "Set both targets to see which scores a clinician should check, and how much work that is."
        )

    return {"review": (TITLE, draw)} if audit.positions.raters else {}


def rule_download(audit: ScoreAudit, name: str) -> None:
    review, method = audit.raters[name].review, audit.view.method or "quantile"
    if review and review.rule and (mapping := mapping_with_rule(audit, name, method)):
        file = f"{file_stem(audit, name, method)}.mapping.json"
        help = "Saved audits applies this mapping to new scores, and gives the worklist."
        label = escape_markdown(f"Mapping with the rule for “{name}”")
        download_button(label, partial(saved.dump, mapping), file, help=help)
