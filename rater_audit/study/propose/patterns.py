"""How the values of columns go together, whatever the columns are called."""

from functools import lru_cache
from typing import Any, TypeAlias, TypeVar

import numpy as np
import pandas as pd
from scipy import stats

from audit_core.arrays import Floats, Ints
from rater_audit.study.apply import values

Rows = TypeVar("Rows", pd.Series, pd.DataFrame, np.ndarray)
Cells: TypeAlias = pd.Series | np.ndarray
_NEARLY_ALL = 0.8


def thinned(rows: Rows, most: int) -> Rows:
    """No more than `most` rows, in their order, so that a look at them costs the same however long the table is.

    They are drawn at random, since every second row may be one version, and alike from all that are equally long.
    """
    return rows if len(rows) <= most else rows.take(_drawn(len(rows), most), axis=0)


@lru_cache
def _drawn(rows: int, most: int) -> Ints:
    return np.sort(np.random.RandomState(0).choice(rows, most, replace=False))


def correlation(one: Floats, other: Floats) -> float:
    """Spearman's correlation, which a stray 999 cannot sway. NaN for under 20 cases or a constant."""
    pair = pd.DataFrame(thinned(np.column_stack([one, other]), 10_000))
    return float(pair.corr("spearman", min_periods=20).to_numpy()[0, 1])


def share_varying(cells: Cells, *keys: Cells) -> float:
    """Of the groups of rows that agree in all these keys, the share whose cells differ. NaN is no value."""
    groups: Any = [pd.factorize(key)[0] for key in keys]
    return float((pd.Series(cells).groupby(groups).nunique() > 1).mean())


def varies(cells: Cells, *keys: Cells) -> bool:
    """Whether some rows that agree in all these keys differ in their cells."""
    return share_varying(cells, *keys) > 0


def cross_counts(one: Cells, other: Cells) -> Ints:
    """The number of rows with each pair of values: a row for each of `one`, and a column for each of `other`."""
    return stats.contingency.crosstab(pd.factorize(one)[0], pd.factorize(other)[0]).count


def is_crossed(item: Cells, condition: Cells) -> bool:
    """Whether nearly every item occurs under every condition, and equally often, as in a designed experiment."""
    (item_of, items), (condition_of, conditions) = pd.factorize(item), pd.factorize(condition)
    pairs, sizes = np.unique(item_of * len(conditions) + condition_of, return_counts=True)
    if min(len(items), len(conditions)) < 2 or len(pairs) < _NEARLY_ALL * len(items) * len(conditions):
        return False
    usual = pd.Series(sizes).groupby(pairs % len(conditions)).transform("median")
    return bool((sizes == usual).mean() >= 0.9 or (sizes == sizes.max()).mean() >= 0.6)


def recodes(column: pd.Series, target: pd.Series) -> bool:
    """Whether a column of few values is the target under other names."""
    if not 2 <= (distinct := column.nunique()) <= min(target.nunique() + 2, len(column) / 8):
        return False
    counts = cross_counts(column, values.labels(target))
    kinds = counts.shape[1]
    wrong, wrong_by_chance = len(column) - counts.max(axis=1).sum(), len(column) - counts.sum(axis=0).max()
    return bool(kinds > 1 and distinct <= kinds + 2 and wrong <= 0.04 * wrong_by_chance)


def chance_of_difference(found: Floats, condition: Cells) -> float:
    """The p-value of an analysis of variance of these figures by condition; 1 if it cannot be made."""
    known = ~np.isnan(found)
    found, (group, groups) = found[known], pd.factorize(condition[known])
    if not 1 < len(groups) < len(found):
        return 1
    means = (np.bincount(group, found) / np.bincount(group))[group]
    between, within = ((means - found.mean()) ** 2).sum(), ((found - means) ** 2).sum()
    freedom = len(groups) - 1, len(found) - len(groups)
    ratio = between / freedom[0] / max(within / freedom[1], 1e-12)
    return float(stats.f.sf(ratio, *freedom)) if between > 1e-9 else 1
