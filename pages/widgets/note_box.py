"""A box where a presenter types a note and sees it rewritten for the other sex."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from pages.widgets import controls
from pages.widgets.blocks import write_text
from pages.widgets.controls import persisted_widget
from rater_audit.report.html_report import piece
from rater_audit.report.pairs import marked_changes
from rater_audit.rewrite import LANGUAGES, rewrite_notes

LANGUAGE_NAMES = {code: name.title() for code, name in LANGUAGES.items()}
_SAMPLES = {
    "en": "54-year-old woman with chest pain. Her husband says she fainted.",
    "fr": "Patiente de 54 ans, douleur thoracique. Son mari dit qu'elle est tombée.",
}


def note_box(chosen: dict[str, Any], language: str = "en") -> None:
    """`language` is the audit's, which the box uses until the user picks another."""
    language = chosen.get("typed in", language)
    sample = _SAMPLES.get(language, "")
    note = st.text_area(
        "Type a note", height="content", max_chars=5000, **persisted_widget(chosen, "typed", sample)
    )
    with controls.row():
        patient = controls.pills(
            "The note is about", ["a woman", "a man"], persisted_widget(chosen, "about", "a woman")
        )
        controls.pills("Its language", LANGUAGE_NAMES, persisted_widget(chosen, "typed in", language))
    (rewrite,) = rewrite_notes([note], [patient == "a woman"], language)
    if rewrite.text is None:
        write_text(
            f"This note has no counterpart, so an audit would leave it out: {rewrite.excluded}.", "warning"
        )
    else:
        other = "a man" if patient == "a woman" else "a woman"
        show_versions([f"As {patient}", f"As {other}"], [note, rewrite.text])


def show_versions(titles: Sequence[str], notes: Sequence[str]) -> None:
    """Two versions of a note side by side, with the words that differ marked."""
    for place, title, parts in zip(st.columns(2), titles, marked_changes(*notes), strict=True):
        place.html(piece("highlighted", title, parts))
