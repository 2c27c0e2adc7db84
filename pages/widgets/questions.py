"""The open questions, which stand above the editor, and the answers that have been given."""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from pages.widgets import controls
from pages.widgets.blocks import escape_markdown, write_text
from pages.widgets.draft import Draft
from rater_audit.questions import Answer, Question


def ask(questions: Sequence[Question], answered: Callable[[Question, Answer], None]) -> None:
    """Each question with its answers, none of which is chosen in advance."""
    for number, question in enumerate(questions):
        # On the command line, the user types something in place of VALUE.
        answers = {
            answer.text: answer for answer in question.answers if "=VALUE'" not in repr(answer.options)
        }

        def chosen(text: str, question: Question = question, answers: dict[str, Answer] = answers) -> None:
            answered(question, answers[text])

        with st.container(key=f"question-{number}", gap="xsmall"):
            write_text(question.text, "title")
            if not answers:
                write_text("Pick the values in that column's row, below.")
                continue
            st.radio(
                escape_markdown(question.text),
                answers,
                index=None,
                format_func=escape_markdown,
                label_visibility="collapsed",
                **controls.showing(f"answer to {question.code}", None, chosen),
            )


def show_steps(draft: Draft) -> None:
    """The answers given and the files brought, each with a button that takes it back, and why a step failed."""
    if fault := draft.state.choices.pop("fault", ""):
        st.error(escape_markdown(fault))
    for number, step in enumerate(draft.steps):
        if not step.text:
            continue
        with st.container(horizontal=True, vertical_alignment="center", key=f"row-step-{number}"):
            with st.container(gap=None):
                if step.question:
                    write_text(step.question.text, "aside")
                write_text(f"✓ {step.text}", "title")
            label = "Change" if step.question else "Remove"
            st.button(label, key=f"take back {number}", on_click=partial(draft.take_back, step))
