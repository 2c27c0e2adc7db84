"""Reading denied symptoms and measurements from notes."""

import numpy as np
import pandas as pd
import pytest

from audit_core.swap.words import AFFIRMED, AFTER_A_DENIAL, DENIED, Denial, NoteTokens
from rater_audit.rewrite import load_word_lists


@pytest.mark.parametrize(
    ("language", "note", "word", "state"),
    [
        ("en", "No chest pain.", "pain", DENIED),
        ("en", "Denies nausea or FEVER", "fever", DENIED),
        ("en", "Doesn’t have a fever", "fever", DENIED),
        ("en", "cough w/o fever", "fever", DENIED),
        ("en", "cough w/o fever", "cough", AFFIRMED),
        ("en", "No nausea, fever", "fever", AFTER_A_DENIAL),
        ("en", "No nausea but fever", "fever", AFFIRMED),
        ("en", "No nausea\nFever", "fever", AFFIRMED),
        ("en", "Fever: no; cough: yes", "fever", DENIED),
        ("en", "Fever: no, cough: yes", "cough", AFFIRMED),
        ("en", "Cough, fever absent", "cough", AFFIRMED),
        ("en", "Cough, fever absent", "fever", DENIED),
        ("fr", "Pas d'essoufflement ni de fièvre", "fièvre", DENIED),
        ("fr", "Toux sans fièvre", "toux", AFFIRMED),
        ("fr", "Fièvre : non.", "fièvre", DENIED),
        ("fr", "Pas de toux mais fièvre", "fièvre", AFFIRMED),
    ],
)
def test_how_far_a_denial_reaches(language, note, word, state):
    notes = NoteTokens(pd.Series(["no cough", note, "absent"]), Denial(**load_word_lists(language, "denial")))
    (place,) = np.flatnonzero((notes.vocabulary[notes.word] == word).to_numpy() & (notes.note == 1))
    assert notes.state[place] == state


def test_numbers_beside_a_word_become_measurements():
    notes = NoteTokens(pd.Series(["temp 37,5 temp 39", "Temp 38.2.", "", "temp: 40"]), Denial())
    np.testing.assert_array_equal(notes.measurements()[0], [37.5, 38.2, np.nan, 40])


def test_empty_notes_give_no_columns():
    notes = NoteTokens(pd.Series([""] * 4), Denial())
    assert (notes.presence().shape, notes.measurements().shape, notes.topics()) == ((4, 0), (4, 0), {})


def test_a_name_is_never_a_topic():
    notes = NoteTokens(
        pd.Series(["Chest pain. Seen by Okafor.", "Okafor: no cough, chest clear", "some cough"] * 3),
        Denial(),
    )
    assert set(notes.topics()) == {"chest", "pain", "cough", "clear", "some"}
