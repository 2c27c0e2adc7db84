"""The open questions, which stand above the editor, and the answers that have been given."""

from collections.abc import Hashable, Sequence
from functools import partial
from typing import Any

import streamlit as st

from pages.widgets import controls, uploading
from pages.widgets.blocks import escape_markdown, write_text
from pages.widgets.draft import Draft
from pages.widgets.page_state import PageState
from rater_audit.questions import Question


def ask(draft: Draft, questions: Sequence[Question]) -> None:
    """Each question with its answers, none of which is chosen in advance. An answer is a step in the draft."""
    for number, question in enumerate(questions):
        # On the command line, the user types something in place of VALUE.
        answers = [answer.text for answer in question.answers if "=VALUE'" not in repr(answer.options)]
        with st.container(key=f"question-{number}", gap="xsmall"):
            binding = controls.showing(f"answer to {question.code}", None, partial(draft.answer, question))
            _question(question, answers, binding)


def kept_answer(state: PageState, question: Question, about: Hashable) -> dict[str, Any]:
    """Ask a question whose answer holds while `about` stays the same. Returns its options, once it is given."""
    answers = {answer.text: answer.options for answer in question.answers}
    name = f"{question.code} {hash(about)}"
    _question(question, list(answers), controls.persisted_widget(state.choices, name, None))
    return answers.get(state.choices.get(name, ""), {})


def _question(question: Question, answers: list[str], binding: controls.Binding) -> None:
    write_text(question.text, "title")
    if answers:
        label = escape_markdown(question.text)
        st.radio(label, answers, None, escape_markdown, label_visibility="collapsed", **binding)
    else:
        write_text("Pick the values in that column's row, below.")


def show_steps(draft: Draft) -> None:
    """The answers given and the files brought, each with a button that takes it back, and why a step failed."""
    uploading.show_fault(draft.state)
    for number, step in enumerate(step for step in draft.steps if step.text):
        with controls.row("center", key=f"row-step-{number}"):
            with st.container(gap=None):
                if step.question:
                    write_text(step.question.text, "aside")
                write_text(f"✓ {step.text}", "title")
            label = "Change" if step.question else "Remove"
            st.button(label, key=f"take back {number}", on_click=partial(draft.take_back, step))
