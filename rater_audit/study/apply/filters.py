"""Which rows of a table are used: those that meet a plan's `where`, and why each other is left out."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd

from audit_core.arrays import Mask
from audit_core.errors import InputError
from rater_audit.text import listed


def selected_rows(where: Sequence[tuple[str, str]], rows_with: Callable[[str, str], Mask], rows: int) -> Mask:
    """The rows that hold, in each column named, one of its wanted values. `rows_with(title, value)` finds one value."""
    selected = np.ones(rows, dtype=bool)
    for title in dict(where):
        selected &= np.any([rows_with(title, value) for column, value in where if column == title], axis=0)
    if not selected.any():
        raise InputError(f"No row passes the filters on {listed(dict(where))} together. Remove one.")
    return selected


def first_reason(reasons: Mapping[str, Mask | None]) -> pd.Series:
    """For each row, the first of the reasons that applies to it, or "". None applies to no row."""
    applying = {reason: rows for reason, rows in reasons.items() if rows is not None}
    which = np.select(list(applying.values()), list(range(1, len(applying) + 1)), 0)
    return pd.Series(pd.array(["", *applying], dtype="str").take(which))
