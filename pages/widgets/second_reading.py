"""Rater or reference? A blind second reading of a random sample, whose scores then join the reference."""

import streamlit as st

from audit_core.scores.results import ScoreAudit
from audit_core.scores.second_reading import second_reading_size
from pages.widgets import running
from pages.widgets.controls import persisted_widget
from pages.widgets.page_state import PageState
from pages.widgets.scoring_screen import Sitting, hand_scores, open_screen
from rater_audit.audits import hand_scoring
from rater_audit.audits.settle import Settled
from rater_audit.drawings.drawing import Drawings
from rater_audit.drawings.hand_scores import SECOND_READING
from rater_audit.report.scores.headline import most_worrying
from rater_audit.text import counted

_IN_USE = "use the second reading"
_ABOUT = "For a clinician who gave none of the first scores and has not seen the result. Click a level, or type it."


def offer_second_reading(state: PageState, audit: ScoreAudit, drawings: Drawings) -> None:
    """A button, wherever noise in the reference could explain a finding. Leaving the screen runs the audit again."""
    in_doubt = [name for name in most_worrying(audit) if audit.raters[name].has_notice("reference_noise")]
    if not in_doubt or audit.allows_for_noise:
        return

    def audit_again() -> None:
        state.choices |= {_IN_USE: True, "run at once": bool(sitting.given())}

    sample = hand_scoring.second_reading_sample(drawings, second_reading_size(audit.raters[in_doubt[0]]))
    store = hand_scores(drawings.scale, drawings.chosen_rubric)
    sitting = Sitting(store, SECOND_READING, drawings, sample, _ABOUT, on_leaving=audit_again)
    label = f"Rater or reference? Start a blind second reading of {counted(len(sample), 'drawing')}"
    st.button(label, type="primary", on_click=open_screen, args=(sitting,), wrap=True)


def with_second_reading(state: PageState, settled: Settled[Drawings]) -> Settled[Drawings]:
    """The drawings with the second reading as a member of their panel, once the user has taken it up."""
    drawings = settled.cases
    assert drawings
    scores = hand_scores(drawings.scale, drawings.chosen_rubric).of(drawings).get(SECOND_READING)
    if not scores:
        return settled
    label = f"Use the second reading of {counted(len(scores), 'drawing')}"
    if not st.checkbox(label, **persisted_widget(state.choices, _IN_USE, False)):
        return settled
    reread: Settled[Drawings] = running.job_result(
        state, SECOND_READING, hand_scoring.with_second_reading, settled, scores
    )
    return reread
