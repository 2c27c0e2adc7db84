"""Shows the drawings with writing outside the clock, and asks about them before they leave the machine."""

import streamlit as st

from pages.widgets import controls, running
from pages.widgets.blocks import escape_markdown, show
from pages.widgets.page_state import PageState
from rater_audit.audits import clocks
from rater_audit.drawings import sending
from rater_audit.drawings.drawing import Drawings
from rater_audit.report.blocks import Column, Picture, Section

ON_A_PAGE = 6  # one row, large enough to read


def ask_about_outside_ink(
    state: PageState, drawings: Drawings, options: clocks.ClockOptions
) -> clocks.ClockOptions:
    """The options with the user's answer, if one is needed. Until it is given, the page ends here."""
    found = running.job_result(state, "outside ink", clocks.writing_that_would_leave, drawings, options)
    if not found:
        return options
    question = sending.question(found, drawings.subject)
    answers = {answer.text: answer.options for answer in question.answers}
    with st.container(border=True):
        # An answer holds for these pictures alone.
        name = f"outside ink {hash(tuple(item.png for item in found))}"
        binding = controls.persisted_widget(state.choices, name, None)
        chosen = answers.get(
            st.radio(escape_markdown(question.text), answers, index=None, **binding) or "", {}
        )
        is_masked = chosen.get("outside_ink") == "mask"
        st.caption("As they will be sent." if is_masked else "Masking would remove what is shown in red.")
        page = found[controls.page_of(len(found), ON_A_PAGE, "drawings with writing")]
        shown = sending.masked if is_masked else sending.highlighted
        pictures: list[Column] = [[Picture(shown(item.png), item.name)] for item in page]
        show(Section("outside ink", f"Writing outside the {drawings.subject}", "", [pictures]), "", tone=None)
    if not chosen:
        st.stop()
    return options.replace(**chosen)
