"""Accounts for the rows of a table that are left out."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from audit_core.arrays import Mask


def first_reason(reasons: Mapping[str, Mask | None]) -> pd.Series:
    """For each row, the first of the reasons that applies to it, or "". None applies to no row."""
    applying = {reason: rows for reason, rows in reasons.items() if rows is not None}
    which = np.select(list(applying.values()), list(range(1, len(applying) + 1)), 0)
    return pd.Series(pd.array(["", *applying], dtype="str").take(which))
