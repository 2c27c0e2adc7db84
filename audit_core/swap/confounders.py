"""Says quickly whether taking a column into account would change a gap, before any audit is run.

The gap is the coefficient of the group in a least-squares fit of the level on binned columns. With residuals f of
the group and y of the level, it is Σfy / Σf², and a visit's influence on it is f (y − gap · f) / Σf². The standard
error of a change is that of the difference between the two fits' influences, summed by patient.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import linalg, sparse, stats

from audit_core.arrays import Floats, Ints, Mask

FALSE_ALARMS = 0.01  # the chance that any of the columns tested seems to move the gap when none does
SMALLEST_CHANGE = 0.004  # in levels; the gaps under study are 0.01 to 0.02
_RIDGE = 1e-4  # makes columns that repeat each other solvable
_FEWEST_IN_BIN = 5
_MOST_BINS = 2_000


@dataclass(frozen=True)
class GapChange:
    """A gap without some columns and with them, each with its standard error, and the error of the difference."""

    before: float
    after: float
    error_before: float
    error_after: float
    error_of_change: float

    def is_clear(self, columns_tested: int = 1) -> bool:
        """Whether the gap moves by more than chance, and by a standard error or enough to change the verdict."""
        change, z = abs(self.after - self.before), stats.norm.isf(FALSE_ALARMS / 2 / columns_tested)
        was_clear, is_clear = abs(self.before) > 2 * self.error_before, abs(self.after) > 2 * self.error_after
        matters = change > self.error_before or was_clear != is_clear
        return bool(matters and change > max(SMALLEST_CHANGE, z * self.error_of_change))

    @property
    def is_noticeable(self) -> bool:
        """Whether the columns move the gap, or narrow its interval, enough to be named among others."""
        moves = abs(self.after - self.before) > self.error_of_change
        return moves or self.error_after < 0.99 * self.error_before

    @property
    def overturns_verdict(self) -> bool:
        """Whether one fit finds a gap and the other plainly does not, as when the columns remove much noise."""
        before, after = abs(self.before) / self.error_before, abs(self.after) / self.error_after
        return bool((before > 1.9 and after < 1.3) or (before < 2.2 and after > 2.9))


class QuickGap:
    """The gap between a group and the other visits, at equal values of the `known` indicators."""

    def __init__(self, in_group: Mask, level: Floats, known: sparse.csr_array, patient: Ints) -> None:
        self._known, self._patient = sparse.hstack([np.ones((len(level), 1)), known], format="csr"), patient
        self._factor = linalg.cho_factor(_cross_products(self._known))
        self._residuals = self._unexplained(np.column_stack([in_group, level]).astype(float))
        self._gap, self._influence = self._fit(self._residuals)

    def change(self, further: sparse.csr_array) -> GapChange:
        """What happens to the gap when these indicators are known too.

        Nothing does if they give the group away, or are too many for the visits.
        """
        shared = (self._known.T @ further).toarray()
        products = _cross_products(further) - shared.T @ linalg.cho_solve(self._factor, shared)
        weights = linalg.lu_solve(linalg.lu_factor(products), further.T @ self._residuals)
        residuals = self._residuals - self._unexplained(further @ weights)
        rows, known = self._known.shape
        left_free = rows - known - further.shape[1]
        if left_free < rows / 4 or residuals[:, 0].var() < 0.1 * self._residuals[:, 0].var():
            residuals, left_free = self._residuals, rows - known
        gap, influence = self._fit(residuals)
        # Residuals shrink with every fitted column, and the errors are widened to make up for that.
        before, after = rows / max(rows - known, 1), rows / max(left_free, 1)
        errors = self._influence * before, influence * after, (influence - self._influence) * after
        return GapChange(self._gap, gap, *(float(np.linalg.norm(each)) + 1e-9 for each in errors))

    def _unexplained(self, targets: Floats) -> Floats:
        return targets - self._known @ linalg.cho_solve(self._factor, self._known.T @ targets)

    def _fit(self, residuals: Floats) -> tuple[float, Floats]:
        group, level = residuals.T
        spread = group @ group + 1e-9
        gap = float(group @ level / spread)
        return gap, np.bincount(self._patient, group * (level - gap * group) / spread).astype(float)


def indicators(columns: Sequence[Ints], rows: int) -> sparse.csr_array:
    """A column of 0 and 1 for each bin of each of these columns."""
    blocks = [sparse.csr_array((np.ones(rows), (np.arange(rows), bins))) for bins in columns]
    return sparse.hstack([sparse.csr_array((rows, 0)), *blocks], format="csr")


def binned(column: pd.Series) -> Ints:
    """Bin numbers from 0: the tenths of a float column and its missing values, or categories with rare ones pooled."""
    if column.dtype == float:
        cuts = np.unique(column.quantile(np.arange(1, 10) / 10).dropna())
        bins = np.searchsorted(cuts, column) + np.isin(column, cuts) / 2  # a value on a cut has its own bin
        return pd.factorize(np.where(column.isna(), -1, bins))[0]
    codes = pd.factorize(column, use_na_sentinel=False)[0]
    sizes = np.bincount(codes)
    fewest = max(_FEWEST_IN_BIN, np.sort(sizes)[::-1][_MOST_BINS : _MOST_BINS + 1].sum() + 1)
    return pd.factorize(np.where(sizes[codes] < fewest, -1, codes))[0]


def explained_share(target: Floats, bins: Ints) -> float:
    """The share of the target's variance that its means in these bins explain, less what chance would."""
    unexplained = target - (np.bincount(bins, target) / np.maximum(np.bincount(bins), 1))[bins]
    freedom = max(len(target) - len(np.unique(bins)), 1)
    return float(1 - unexplained @ unexplained / freedom / max(target.var(ddof=1), 1e-9))


def _cross_products(columns: sparse.csr_array) -> Floats:
    return (columns.T @ columns).toarray() + _RIDGE * np.eye(columns.shape[1])
