"""The partially linear model, level = θ · group + g(record) + noise, by double machine learning.

Both the level and the group are predicted from the record, out of fold, and θ is the slope of one residual on
the other: θ = Σ w·v·u / Σ w·v², for level residuals u, group residuals v and weights w (Robinson 1988;
Chernozhukov et al. 2018). An error in either prediction biases θ only through its product with the other's.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from audit_core.arrays import Floats, Mask
from audit_core.swap.cohort import Cohort
from audit_core.swap.features import Design, Step
from audit_core.swap.intervals import InfluenceEstimate
from audit_core.swap.learners import BoostingBudget, CrossFit
from audit_core.swap.losses import trimming_bound
from audit_core.swap.results import FEWEST_ON_A_SIDE

# The record says far more about the level than about the group, and the gap across sites is only context.
FOR_THE_HEADLINE = BoostingBudget(40, 100_000)
ACROSS_SITES = BoostingBudget(40, 25_000)
FOR_THE_GROUP = BoostingBudget(10, 25_000)


@dataclass(frozen=True, eq=False)
class Residuals:
    """What the record leaves unexplained of a target, such as the level, and of the group."""

    target: Floats
    group: Floats
    weight: Floats
    inflation: float = 1  # see CrossFit.inflation
    excess_loss: float = 0  # see Cohort.excess_loss

    def slope(self, rows: Mask | bool = True) -> InfluenceEstimate:
        """θ among `rows`. Visits count by how unsure the record leaves their group."""
        weighted = rows * self.weight * self.group
        information = weighted @ self.group
        if not information > 0:
            return InfluenceEstimate(np.nan, np.zeros(len(weighted)))
        slope = float(weighted @ self.target / information)
        left = self.target - slope * self.group
        slack = trimming_bound(left[weighted != 0], self.excess_loss) if self.excess_loss else 0
        return InfluenceEstimate(slope, weighted * left * (self.inflation / information), slack)

    def among(self, rows: Mask) -> "Residuals":
        """The same, with no weight on the other visits."""
        return replace(self, weight=self.weight * rows)

    def regress(self, columns: Floats) -> list[InfluenceEstimate]:
        """Weighted least squares of the target on several residual columns: the slope on each."""
        weighted = columns.T * self.weight
        hat = np.linalg.pinv(weighted @ columns, rcond=1e-10, hermitian=True) @ weighted
        slopes = hat @ self.target
        return list(map(InfluenceEstimate, slopes, hat * (self.target - columns @ slopes) * self.inflation))

    def growth(self, columns: Floats, values: Floats) -> list[InfluenceEstimate]:
        """How much the slope on each column grows for one unit of `values`."""
        return self.regress(np.column_stack([columns * values[:, None], columns]))[: columns.shape[1]]


def boosted_residuals(fit: CrossFit, cohort: Cohort, step: Step = "site") -> Residuals:
    """The residuals of level and group after the full learners, given the record up to `step`."""
    budget = FOR_THE_HEADLINE if step == "site" else ACROSS_SITES
    level = fit.boosted_residuals(cohort.level.astype(float), step, budget)
    group = fit.boosted_residuals(cohort.in_group.astype(float), step, FOR_THE_GROUP)
    return Residuals(level, group, fit.weight, fit.inflation(group, step), cohort.excess_loss)


def additive_residuals(fit: CrossFit, cohort: Cohort, step: Step) -> Residuals:
    """The same after ridge regression alone."""
    level, group = fit.ridge_residuals(np.column_stack([cohort.level, cohort.in_group]), step).T
    return Residuals(level, group, fit.weight, fit.inflation(group, step), cohort.excess_loss)


class Predictions(NamedTuple):
    """Another learner's out-of-fold predictions from the neutral record, made on the cohort's own folds."""

    level: Floats
    group: Floats


class Adjustment:
    """A cohort's residuals within sites, across them if it has sites, and on each side if it has a date.

    `other` joins the learners of the first. Each side is learnt by itself, since the patients and the way that everyone
    is triaged may change at the date, and since a shared fit would carry part of one side's gap to the other.
    """

    def __init__(self, cohort: Cohort, design: Design, seed: int, other: Predictions | None = None) -> None:
        self.fit = fit = CrossFit(design, cohort.folds(seed), cohort.weight)
        self.within = boosted_residuals(fit, cohort)
        if other:
            self.within = replace(
                self.within,
                target=_stacked(fit, self.within.target, cohort.level - other.level),
                group=_stacked(fit, self.within.group, cohort.in_group - other.group),
            )
        has_sites = any(block.step == "site" for block in fit.design.blocks)
        self.across = boosted_residuals(fit, cohort, "interactions") if has_sites else None
        self.sides: list[tuple[CrossFit, Residuals]] = []
        for rows in cohort.split.sides if cohort.split else ():
            weight = cohort.weight * rows * (rows.sum() >= FEWEST_ON_A_SIDE)
            own = CrossFit(design, cohort.folds(seed), weight)
            self.sides.append((own, boosted_residuals(own, cohort)))


def _stacked(fit: CrossFit, own: Floats, other: Floats) -> Floats:
    """The weighted mean of two learners' residuals that has the least squared error (Breiman 1996).

    Ridge regression first takes from the other learner's residuals what it missed of the columns, such as the staff.
    """
    change = fit.ridge_residuals(other) - own
    spread = fit.weight @ change**2
    return own + change * np.clip(-(fit.weight @ (own * change)) / spread, 0, 1) if spread else own
