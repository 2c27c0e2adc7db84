"""Rater or reference? A blind second reading of a random sample, whose scores then join the reference."""

import streamlit as st

from audit_core.scores.results import ScoreAudit
from audit_core.scores.second_reading import second_reading_size
from pages.widgets import running, workspace
from pages.widgets.controls import persisted_widget
from pages.widgets.page_state import PageState
from pages.widgets.scoring_screen import open_screen
from rater_audit.audits import hand_scoring
from rater_audit.audits.settle import Settled
from rater_audit.audits.sittings import Drawings, Scorers
from rater_audit.report.scores.headline import most_worrying
from rater_audit.text import counted

_IN_USE = "use the second reading"
_ABOUT = "For a clinician who gave none of the first scores and has not seen the result."


def offer_second_reading(state: PageState, audit: ScoreAudit, drawings: Drawings) -> None:
    """A button, wherever noise in the reference could explain a finding. Leaving the screen runs the audit again."""
    in_doubt = [name for name in most_worrying(audit) if audit.raters[name].has_notice("reference_noise")]
    if not in_doubt or audit.allows_for_noise:
        return

    def audit_again() -> None:
        state.choices |= {_IN_USE: True, "run at once": bool(sitting.given())}

    sitting = _scorers(drawings).sitting_to_read_again(second_reading_size(audit.raters[in_doubt[0]]))
    label = f"Rater or reference? Start a blind second reading of {counted(len(sitting.digests), 'drawing')}"
    st.button(label, type="primary", on_click=open_screen, args=(sitting, _ABOUT, audit_again), wrap=True)


def with_second_reading(state: PageState, settled: Settled[Drawings]) -> Settled[Drawings]:
    """The drawings with the second reading as a member of their panel, once the user has taken it up."""
    assert settled.cases
    scores = _scorers(settled.cases).second_reading
    label = f"Use the second reading of {counted(len(scores), 'drawing')}"
    if scores and st.checkbox(label, **persisted_widget(state.choices, _IN_USE, False)):
        settled = running.job_result(
            state, "second reading", hand_scoring.with_second_reading, settled, scores
        )
    return settled


def _scorers(drawings: Drawings) -> Scorers:
    return Scorers(workspace.current().folder, drawings, drawings.scale, drawings.chosen_rubric)
