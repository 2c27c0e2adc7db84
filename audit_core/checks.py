"""The tests that follow an audit's main verdict, and the one error rate that they share."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.special import bdtr, chdtrc, stdtr

from audit_core.arrays import Floats, Ints
from audit_core.findings import ERROR_RATE, FindingCode, clear_by_holm
from audit_core.scale import Scale

UNDERTRIAGE = "undertriage"  # as a check's `event`


@dataclass(frozen=True)
class Check:
    """One test for a finding, and what it was about. Field names are the JSON keys."""

    code: FindingCode
    p_value: float  # times the number of tests of its kind, by Bonferroni's rule
    column: str = ""  # an attribute, or the column that names a subgroup
    group: str = ""  # a value of that column
    event: str = ""  # an outcome's column, or UNDERTRIAGE
    level: int | None = None  # for a threshold: this level or a more urgent one


def clear_checks(checks: Iterable[Check], error_rate: float = ERROR_RATE) -> list[Check]:
    """The checks that are clear when their kinds share one error rate by Holm's rule, clearest first.

    A kind is a code. An attribute's events are a kind apart from its levels.
    """
    ordered = sorted(checks, key=lambda check: check.p_value)
    smallest = {(check.code, bool(check.event)): check.p_value for check in reversed(ordered)}
    clear = clear_by_holm(smallest, error_rate)
    last_step = error_rate / (len(smallest) - len(clear) + 1)
    return [check for check in ordered if clear and check.p_value <= last_step]


def student_p_value(value: float, error: float, freedom: float) -> float:
    """The two-sided p-value of an estimate against 0. It is 1 if the estimate or its error is unknown."""
    if not (abs(value) > 1e-9 and error >= 0 and freedom > 0):
        return 1.0
    return float(2 * stdtr(freedom, -abs(value) / error)) if error else 0.0


def sign_test(differences: Floats, cluster: Ints) -> float:
    """The exact two-sided p-value that a cluster's total is as often above 0 as below it.

    For differences of two events that happened or did not, this is the exact McNemar test.
    """
    totals = np.bincount(cluster, differences).round(9)
    above, below = int((totals > 0).sum()), int((totals < 0).sum())
    return min(1.0, 2 * float(bdtr(min(above, below), above + below, 0.5)))


def chi_squared_test(counts: Floats) -> float:
    """Pearson's p-value that two rows of counts are spread alike over their columns."""
    counts = counts[:, counts.any(axis=0)]
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    return float(chdtrc(counts.shape[1] - 1, ((counts - expected) ** 2 / expected).sum()))


def threshold_cuts(scale: Scale) -> dict[int, int]:
    """Up to ten cuts through the scale: each level, and its steps from the most urgent."""
    cuts = np.unique(np.linspace(0, scale.size - 2, 10).round().astype(int))
    return dict(zip((scale.low + scale.from_worst(cuts)).tolist(), cuts.tolist(), strict=True))


def urgent_cuts(scale: Scale) -> dict[int, int]:
    """The cuts that part urgent levels from the middle and beyond: "level 1" and "level 1 or 2" of five."""
    middle = (scale.size - 1) / 2
    return {level: cut for level, cut in threshold_cuts(scale).items() if cut < middle and scale.size > 2}
