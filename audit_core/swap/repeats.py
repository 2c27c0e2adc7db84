"""Tells from the data whether rows repeat a patient or a visit."""

import numpy as np
import pandas as pd
from scipy import stats

from audit_core.arrays import Floats, Ints


def constancy(keys: Ints, target: Ints, fewest: float = 10) -> float:
    """How far rows with one key share the target: 1 if they always do, and about 0 if only by chance.

    The pairs of key and target that occur beyond one a key are counted, and set against their number when the
    target is shuffled. With under `fewest` such pairs by chance there is too little to go by, and the answer is 0.
    """

    def further_pairs(of: Ints) -> int:
        return len(pd.unique(keys * (of.max() + 1) + of)) - len(pd.unique(keys))

    by_chance = further_pairs(np.random.default_rng(0).permutation(target))
    return 1 - further_pairs(target) / by_chance if by_chance >= fewest else 0.0


def sex_is_lumpy_by_age(age: Floats, female: Floats) -> bool:
    """Whether the share of women jumps from one year of age to the next, as it does when patients repeat.

    For disjoint runs of three ages, the second difference of the shares over its binomial standard error is
    standard normal if visits are independent and the true share is smooth. The squares are summed as chi-squared,
    each capped so that one odd age, such as a top code, cannot decide alone.
    """
    by_age = pd.Series(female).groupby(np.floor(age)).agg(["mean", "size"]).query("size >= 5").to_numpy()
    share, size = by_age[: len(by_age) // 3 * 3].T.reshape(2, -1, 3)
    pooled, contrast = (share * size).sum(axis=1) / size.sum(axis=1), np.array([1, -2, 1])
    variance = pooled * (1 - pooled) * (contrast**2 / size).sum(axis=1)
    squares = np.minimum((share @ contrast)[variance > 0] ** 2 / variance[variance > 0], 9)
    return len(squares) >= 4 and bool(
        squares.mean() > 1.5 and stats.chi2.sf(squares.sum(), len(squares)) < 0.001
    )
