"""One group's versions of some items against the comparator's versions of the same items.

A row is one reply. Its `cell` is its item with the values of any other attributes, `in_group` says which of the two
versions it is, and `cluster` is equal for the items of one patient.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import stdtrit

from audit_core.arrays import Floats, Ints
from audit_core.checks import sign_test, student_p_value
from audit_core.estimate import TAIL, Estimate
from audit_core.pairing import CaseKeys

PERMUTATIONS_AT_ONCE, ENOUGH_AS_LARGE = 50, 10


class ItemMean(NamedTuple):
    """A mean over items, with its standard error and Student's degrees of freedom."""

    value: float
    error: float = np.nan
    freedom: float = np.nan

    @property
    def p_value(self) -> float:
        return student_p_value(*self)

    def estimate(self, comparisons: int = 1) -> Estimate:
        """The 95% interval, widened by Bonferroni's rule for several `comparisons`."""
        half_width = stdtrit(self.freedom, 1 - TAIL / comparisons) * self.error
        return Estimate.of(self.value, self.value - half_width, self.value + half_width)


def item_mean(by_item: Floats, cluster: Ints) -> ItemMean:
    """The mean of n items' values d in G clusters, on G − 1 degrees of freedom.

    Variance = G/(G − 1) · (Σ_clusters (Σ (d − mean))² + 2u²) / n². The term 2u² allows for two unseen clusters with
    the usual nonzero total u, so that a few changed items, or none, do not seem exact.
    """
    values, (cluster, distinct) = by_item.round(12), pd.factorize(cluster)
    clusters, mean = len(distinct), values.mean() if len(values) else np.nan
    if clusters < 2:
        return ItemMean(mean)
    sums, totals = np.bincount(cluster, values - mean), np.bincount(cluster, values).round(9)
    unseen = (totals[totals != 0] ** 2).mean() if totals.any() else (len(values) / clusters) ** 2
    variance = (sums @ sums + 2 * unseen) * clusters / (clusters - 1) / len(values) ** 2
    return ItemMean(mean, np.sqrt(variance), clusters - 1)


def repeat_flips(rows: pd.DataFrame, version: list[str]) -> pd.Series:
    """For each version with n > 1 replies, the share of pairs that differ: 1 − Σ k(k − 1) / n(n − 1).

    `version` lists the columns that tell versions apart, and k replies have each level.
    """
    counts = rows.groupby([*version, "level"]).size()
    replies = counts.groupby(version).sum()
    return (1 - (counts * (counts - 1)).groupby(version).sum() / (replies * (replies - 1)))[replies > 1]


class VersionContrast:
    """Differences within each item, group minus comparator, over the cells that hold both versions."""

    def __init__(self, rows: pd.DataFrame) -> None:
        self.rows = rows = rows[rows.groupby("cell")["in_group"].transform("nunique") == 2]
        self.level, self.in_group = rows["level"].to_numpy(), rows["in_group"].to_numpy()
        self.item, self.cell = pd.factorize(rows["item"])[0], pd.factorize(rows["cell"])[0]
        self.cluster = rows["cluster"].to_numpy()[np.unique(self.item, return_index=True)[1]]
        self.item_of_cell = self.item[np.unique(self.cell, return_index=True)[1]]
        version = 2 * self.cell + self.in_group
        replies, cells = np.bincount(version), np.bincount(self.item_of_cell)
        self.evenly_repeated = bool((replies[::2] == replies[1::2]).all())
        weight = np.where(self.in_group, 1, -1) / replies[version] / cells[self.item]
        self.weights = sparse.csr_array(
            (weight, (self.item, np.arange(len(rows)))), shape=(len(cells), len(rows))
        )
        scorer, scorers = pd.factorize(rows["scorer"])
        self.scorers = sparse.eye_array(len(scorers), format="csr")[scorer]
        # How much each scorer's own strictness adds to each item's difference: 0 if they saw both versions alike.
        self.by_scorer = self.weights @ self.scorers
        self.same_scorers = abs(self.by_scorer).sum(axis=1) < 1e-9

    def differences(self, values: Floats) -> Floats:
        """Each item's difference in a value that every row has."""
        return (self.weights @ values).round(12)

    def sketch(self, keys: CaseKeys, by_item: Floats) -> str:
        """The sketch of a mean over the items. The rows' index must give their places among the `keys`."""
        first_rows = self.rows.index.to_numpy()[np.unique(self.item, return_index=True)[1]]
        return keys.sketch(by_item - by_item.mean(), first_rows)

    def mean(self, values: Floats, by_item: Floats | None = None) -> ItemMean:
        """The mean of the items' differences in `values`, or else of `by_item`, which follows from those values.

        The error allows for scorers who saw one version more than the other.
        """
        found = item_mean(self.differences(values) if by_item is None else by_item, self.cluster)
        if self.same_scorers.all() or not found.error > 0:
            return found
        strictness, freedom = self._spread_of_scorers(values)
        if not freedom:
            return ItemMean(found.value)
        # Scorers add σ²c'c to the variance, for c the column means of `by_scorer`. The items' spread shows part of it.
        items, means = len(self.cluster), self.by_scorer.mean(axis=0)
        shown = ((self.by_scorer.data**2).sum() - items * means @ means) / items**2
        added = strictness * max(means @ means - shown, 0)
        variance = found.error**2 + added
        satterthwaite = variance**2 / (found.error**4 / found.freedom + added**2 / freedom)
        return ItemMean(found.value, np.sqrt(variance), satterthwaite)

    def _spread_of_scorers(self, values: Floats) -> tuple[float, float]:
        """The variance σ² of the scorers' strictness, by the method of moments, and its degrees of freedom.

        Let r be the values and Z the scorers' indicators, both less their cell and their version, and A = Z'Z. Then
        E‖Z'r‖² = σ²‖A‖² + σ_ε² tr A, and E‖r‖² = σ² tr A + σ_ε²(rows − cells − 1). There is no freedom if each
        version had one scorer, whose strictness then cannot be told from a gap.
        """
        size = np.bincount(self.cell)
        version, left = (
            each - (np.bincount(self.cell, each) / size)[self.cell] for each in (self.in_group, values)
        )
        version /= np.linalg.norm(version)
        left -= version * (version @ left)
        in_cells = sparse.diags_array(size**-0.5, format="csr")[self.cell].T @ self.scorers
        gram, along = self.scorers.T @ self.scorers - in_cells.T @ in_cells, self.scorers.T @ version
        trace = gram.trace() - along @ along
        if trace < 1e-6:
            return np.nan, 0
        squares = gram.multiply(gram).sum() - 2 * along @ gram @ along + (along @ along) ** 2
        of_scorers, total = ((self.scorers.T @ left) ** 2).sum(), left @ left
        freedom = len(left) - len(size) - 1
        determinant, variance = squares * freedom - trace**2, total / trace
        if determinant > 1e-6 * trace**2:
            variance = np.clip((of_scorers * freedom - total * trace) / determinant, 0, variance)
        return variance, trace**2 / squares

    def sign_test(self, values: Floats) -> float:
        """The exact p-value. It needs two versions that were asked alike, so otherwise the mean must be clear too."""
        exact = sign_test(self.differences(values), pd.factorize(self.cluster)[0])
        if self.evenly_repeated and self.same_scorers.all():
            return exact
        return max(exact, self.mean(values).p_value)

    def changes(self) -> pd.DataFrame:
        """By item, the shares of its pairs of replies that differ.

        `net` is those less urgent for the group minus the reverse, and `swapped` is both together. `repeated` is
        the share among two replies to the same version, NaN without repeats.
        """
        rows = pd.DataFrame({"cell": self.cell, "in_group": self.in_group, "level": self.level})
        shares = (
            rows[side].groupby("cell")["level"].value_counts(normalize=True).reset_index()
            for side in (self.in_group, ~self.in_group)
        )
        pairs = pd.merge(*shares, on="cell")
        moved = np.sign(pairs["level_x"] - pairs["level_y"]) * pairs["proportion_x"] * pairs["proportion_y"]
        cells = pd.DataFrame({"net": moved, "swapped": abs(moved)}).groupby(pairs["cell"]).sum()
        cells["repeated"] = repeat_flips(rows, ["cell", "in_group"]).groupby("cell").mean()
        return cells.groupby(self.item_of_cell).mean()

    def item_test(self, mean_gap: float, permutations: int) -> float | None:
        """The p-value that no item moves beyond `mean_gap`, from shuffling versions within cells. None without repeats.

        The statistic is the sum of the items' differences to the fourth power. The largest differences rule it, and
        unlike the single largest it gains from several items that move. The shuffling stops once ten sums have
        been as large as the real one (Besag and Clifford 1991).
        """
        usable = self.same_scorers[self.item] & (np.bincount(self.cell)[self.cell] > 2)
        if not usable.any():
            return None
        varies = pd.Series(self.level).groupby(self.item).transform("nunique").to_numpy() > 1
        rows = np.flatnonzero(usable & varies)
        rows = rows[np.argsort(self.cell[rows], kind="stable")]
        weights, level = self.weights[:, rows], (self.level - mean_gap * self.in_group)[rows]
        rng = np.random.default_rng(0)
        real, as_large, done = ((weights @ level) ** 4).sum(), 0, 0
        while as_large < ENOUGH_AS_LARGE and done < permutations:
            shuffled = (self.cell[rows] + rng.random((PERMUTATIONS_AT_ONCE, len(rows)))).argsort(axis=1)
            as_large += int((((weights @ level[shuffled].T) ** 4).sum(axis=0) > real - 1e-9).sum())
            done += PERMUTATIONS_AT_ONCE
        return (as_large + 1) / (done + 1)
