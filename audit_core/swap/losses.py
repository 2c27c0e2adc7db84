"""Whether one group lost more of its rows than another."""

import numpy as np
import pandas as pd
from scipy import stats

from audit_core.arrays import Mask
from audit_core.notice import Notice


def uneven_exclusion(left_out: Mask, groups: pd.Series, reason: str = "") -> list[Notice]:
    """Warn if rows were left out clearly more often in one of `groups`. Rows labelled "" are ignored.

    Clearly means p < 0.005 in a chi-squared test, and shares that differ by a fifth or by 3 points.
    """
    table = pd.Series(left_out).groupby(groups.to_numpy()).value_counts().unstack(fill_value=0)
    table = table[(table.sum(axis=1) >= 20) & (table.index != "")]
    if min(table.shape) < 2 or not table.sum().all():
        return []
    share = table[True] / table.sum(axis=1)
    most, least = share.idxmax(), share.idxmin()
    difference = share[most] - share[least]
    if difference < np.clip(0.2 * share[least], 0.002, 0.03) or stats.chi2_contingency(table).pvalue >= 0.005:
        return []
    text = (
        f"{share[most]:.1%} of “{most}” visits were left out{f' ({reason})' if reason else ''}, against "
        f"{share[least]:.1%} of “{least}” visits. If those left out were more or less urgent than the rest, that "
        "alone makes or hides a gap."
    )
    return [Notice("uneven_exclusion", text)]
