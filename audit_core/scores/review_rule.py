"""A review rule: two thresholds on a rater's score, which sort cases into refer, review and clear.

Each threshold is an order statistic (Tong, Feng and Li 2018), so its promise rests on no model of the scores.
The functions here take a case's severity: its score, negated where low is worse, and NaN if it has none.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import bdtr

from audit_core.arrays import Floats, Ints, Mask

ACTIONS = ("clear", "review", "refer")
CLEAR, REVIEW, REFER = range(3)
RISK = 0.05  # the chance that a threshold keeps less than its target
MOST_DIGITS = 9  # scores are compared at this many decimals, so that a tie survives being written to a file
_ROUNDING_MAY_MOVE = 0.005  # the share of cases whose action may change for the sake of short thresholds


class Thresholds(NamedTuple):
    """A severity under `clear` is cleared, and one over `refer` is referred. Either may be infinite.

    With `one_cut` the two are equal, and a severity equal to them is referred.
    """

    clear: Floats
    refer: Floats
    one_cut: Mask

    def actions(self, severity: Floats) -> Ints:
        """Each case's place in `ACTIONS`. A case without a score, or tied with a threshold, goes to review."""
        referred = (severity > self.refer) | (self.one_cut & (severity == self.refer))
        return np.where(referred, REFER, np.where(severity < self.clear, CLEAR, REVIEW))


def fewest_cases(target: float) -> int:
    """With fewer independent cases, even the most extreme of them cannot promise `target`: 59 for 95%."""
    return math.ceil(math.log(RISK) / math.log(target))


@lru_cache(maxsize=1024)
def safe_rank(cases: int, target: float) -> int:
    """The highest rank k such that a share `target` of the population is at or over the k-th lowest of the cases.

    That fails only if fewer than k cases come from the lowest 1 − target of the population, which has a binomial
    chance. The rank is 0 if even the lowest case fails with a chance over `RISK`.
    """
    return int(np.sum(bdtr(np.arange(cases), cases, 1 - target) <= RISK))


class Side:
    """The scored cases on one side of the cut-off, from which one threshold is taken."""

    def __init__(self, values: Floats, among: Mask, patient: Ints) -> None:
        """The lowest `values` are the likeliest to be decided wrongly. `patient` numbers the patients from 0."""
        rows = np.flatnonzero(among & ~np.isnan(values))
        rows = rows[np.argsort(values[rows])]
        self._sorted, self._own, self._patient = np.append(values[rows], -np.inf), patient[rows], patient
        by_patient, grouped = np.argsort(self._own, kind="stable"), np.sort(self._own)
        self._others_before = np.arange(len(rows))  # how many lower cases are other patients'
        self._others_before[by_patient] -= np.arange(len(rows)) - np.searchsorted(grouped, grouped)
        self.cases = len(rows)
        # Kish's effective number, if each patient's cases were all alike.
        self.independent = self.cases**2 // max(int(np.sum(np.bincount(self._own) ** 2)), 1)

    def threshold(self, target: float, held_out: bool) -> Floats:
        """The value at the safe rank, or −∞ if there is none.

        If `held_out`, there is one for each case: the value at that rank among the other patients' cases.
        """
        if not (rank := safe_rank(self.independent, target)):
            return np.array(-np.inf)
        place = (rank - 1) * self.cases // self.independent
        if not held_out:
            return np.array(self._sorted[place])
        skipped = np.bincount(self._own[self._others_before <= place], minlength=len(self._patient))
        return self._sorted[np.minimum(place + skipped[self._patient], self.cases)]


class RuleFitter:
    """Takes thresholds for any targets from one rater's cases."""

    def __init__(self, severity: Floats, ill: Mask, cluster: ArrayLike | None, own_cut: float) -> None:
        """`ill` marks the true referrals. `own_cut` is the severity at which the rater alone would refer."""
        patient = np.arange(len(ill)) if cluster is None else pd.factorize(np.asarray(cluster))[0]
        self.severity, self._own_cut = severity, own_cut
        self.ill, self.healthy = Side(severity, ill, patient), Side(-severity, ~ill, patient)

    def thresholds(self, sensitivity: float, specificity: float, held_out: bool = False) -> Thresholds:
        """The rule for new cases, in as few decimals as leave it all but unchanged.

        If `held_out`, each case gets the rule that the other patients' cases give.
        """
        clear, refer = self.ill.threshold(sensitivity, False), -self.healthy.threshold(specificity, False)
        exact = self._rounded(clear, refer, MOST_DIGITS).actions(self.severity)
        digits = next(
            digits
            for digits in range(1, MOST_DIGITS + 1)
            if np.mean(self._rounded(clear, refer, digits).actions(self.severity) != exact)
            <= _ROUNDING_MAY_MOVE
        )
        if held_out:
            clear, refer = self.ill.threshold(sensitivity, True), -self.healthy.threshold(specificity, True)
        return self._rounded(clear, refer, digits)

    def _rounded(self, clear: Floats, refer: Floats, digits: int) -> Thresholds:
        """The thresholds rounded toward more review. If they cross, any cut between them keeps both promises.

        The cut that is taken is then the one nearest to the rater's own.
        """
        crossed, short_clear = refer < clear, _rounded_down(clear, digits)
        just_past_refer = np.round(_rounded_down(refer, digits) + 10.0**-digits, digits)
        cut = np.minimum(np.maximum(self._own_cut, just_past_refer), short_clear)
        cut = np.where(cut > refer, cut, clear)
        return Thresholds(
            np.where(crossed, cut, short_clear),
            np.where(crossed, cut, -_rounded_down(-refer, digits)),
            crossed,
        )


def _rounded_down(values: Floats, digits: int) -> Floats:
    nearest = np.round(values, digits)
    return np.where(nearest > values, np.round(nearest - 10.0**-digits, digits), nearest)
