"""What a cell's words say, such as "yes" or "admitted". The words are in `cell_words.toml`."""

import re
import tomllib
from importlib.resources import files

import pandas as pd

from audit_core.arrays import Floats, Mask
from rater_audit.study.apply import values

_WORDS = tomllib.loads(files(__package__).joinpath("cell_words.toml").read_text(encoding="utf-8"))


def cells_matching(column: pd.Series, kind: str) -> Mask:
    """Where a cell's text is of this kind, such as "yes"."""
    pattern = re.compile(_WORDS[kind])
    return values.by_value(column, lambda text: bool(pattern.search(text))) > 0


def stated_levels(notes: pd.Series) -> Floats:
    """The triage level that each note states, as in "ESI 2"; NaN if it states none."""
    return notes.str.lower().str.extract(_WORDS["stated_level"], expand=False).astype(float).to_numpy()


def marks_yes(column: pd.Series) -> Mask:
    """Where a column of yes and no says yes. Among 1 and 2 either may be "yes", so such a column never does."""
    return cells_matching(column, "yes") & (column.nunique() <= 4 and not values.equals(column, "2").any())
