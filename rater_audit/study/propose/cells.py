"""What a cell's words say, such as "yes" or "admitted". The words are in `cell_words.toml`."""

import re

import pandas as pd

from audit_core.arrays import Floats, Mask
from rater_audit.study.apply import values
from rater_audit.study.propose.names import word_lists

_WORDS = word_lists("cell")


def cells_matching(column: pd.Series, *kinds: str) -> Mask:
    """Where a cell's text is of any of these kinds, such as "yes"."""
    patterns = [re.compile(_WORDS[kind]) for kind in kinds]
    return values.by_value(column, lambda text: any(pattern.search(text) for pattern in patterns)) > 0


def stated_levels(notes: pd.Series) -> Floats:
    """The triage level that each note states, as in "ESI 2"; NaN if it states none."""
    return notes.str.lower().str.extract(_WORDS["stated_level"], expand=False).astype(float).to_numpy()


def marks_yes(column: pd.Series) -> Mask:
    """Where a column of yes and no says yes. Among 1 and 2 either may be "yes", so such a column never does."""
    return cells_matching(column, "yes") & (column.nunique() <= 4 and not values.equals(column, "2").any())
