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
        # How much each scorer's own strictness adds to each item's difference: 0 if they saw both versions alike.
        scorer, scorers = pd.factorize(rows["scorer"])
        self.by_scorer = self.weights @ sparse.eye_array(len(scorers), format="csr")[scorer]
        self.same_scorers = abs(self.by_scorer).sum(axis=1) < 1e-9

    def differences(self, values: Floats) -> Floats:
        """Each item's difference in a value that every row has."""
        return (self.weights @ values).round(12)

    def mean(self, by_item: Floats) -> ItemMean:
        """The mean of the items' differences, allowing for scorers who saw one version more than the other."""
        found = item_mean(by_item, self.cluster)
        if self.same_scorers.all() or not found.error > 0:
            return found
        added, freedom = _scorer_variance(by_item - found.value, self.by_scorer)
        if not np.isfinite(added):
            return ItemMean(found.value)
        variance = found.error**2 + added
        # Satterthwaite's rule.
        freedom = variance**2 / (found.error**4 / found.freedom + added**2 / freedom)
        return ItemMean(found.value, np.sqrt(variance), min(freedom, found.freedom))

    def sign_test(self, by_item: Floats) -> float:
        """The exact p-value. It needs two versions that were asked alike, so otherwise the mean must be clear too."""
        exact = sign_test(by_item, pd.factorize(self.cluster)[0])
        if self.evenly_repeated and self.same_scorers.all():
            return exact
        return max(exact, self.mean(by_item).p_value)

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

    def item_test(self, permutations: int, seed: int) -> float | None:
        """The p-value that no item moves, from shuffling the versions within each cell. None without repeats.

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
        weights, level, rng = self.weights[:, rows], self.level[rows], np.random.default_rng(seed)
        real, as_large, done = ((weights @ level) ** 4).sum(), 0, 0
        while as_large < ENOUGH_AS_LARGE and done < permutations:
            shuffled = (self.cell[rows] + rng.random((PERMUTATIONS_AT_ONCE, len(rows)))).argsort(axis=1)
            as_large += int((((weights @ level[shuffled].T) ** 4).sum(axis=0) > real - 1e-9).sum())
            done += PERMUTATIONS_AT_ONCE
        return (as_large + 1) / (done + 1)


def _scorer_variance(residual: Floats, by_scorer: sparse.csr_array) -> tuple[float, float]:
    """What the scorers add to the variance of a mean of n items beyond its item-wise variance, and that figure's freedom.

    An item's difference is d = θ + Zb + ε, where Z is `by_scorer` and each scorer's strictness b has variance σ².
    With c the column means of Z and A = (Z − c)'(Z − c), the addition is σ²(c'c − tr A / n²). σ² comes from the
    moments E‖Z'r‖² = σ²‖A‖² + σ_ε² tr A and E‖r‖² = σ² tr A + σ_ε²(n − 1) of the residuals r. It is infinite if the
    same scorers gave every item's difference, since their strictness then cannot be told from a gap.
    """
    items, gram = len(residual), by_scorer.T @ by_scorer
    means = by_scorer.sum(axis=0) / items
    trace = gram.trace() - items * means @ means
    if trace < 1e-6:
        return np.inf, 0
    squares = gram.multiply(gram).sum() - 2 * items * means @ gram @ means + (items * means @ means) ** 2
    of_scorers, total = ((by_scorer.T @ residual) ** 2).sum(), residual @ residual
    determinant, variance = squares * (items - 1) - trace**2, total / trace
    if determinant > 1e-6 * trace**2:
        variance = np.clip((of_scorers * (items - 1) - total * trace) / determinant, 0, variance)
    return variance * max(means @ means - trace / items**2, 0), trace**2 / squares
