"""The built-in emulator: the partially linear model, used to give a level to both versions of each visit."""

from dataclasses import dataclass, replace

import numpy as np

from audit_core.arrays import Floats
from audit_core.progress import Progress, silent
from audit_core.swap.cohort import Cohort
from audit_core.swap.features import build_design, spline_basis
from audit_core.swap.intervals import InfluenceEstimate, Intervals
from audit_core.swap.learners import thread_pools
from audit_core.swap.partial import Adjustment, Predictions, Residuals
from audit_core.swap.scored import Scored, Version, rounded_into_scale, spread_over_levels
from audit_core.swap.subgroups import Search, SubgroupGaps, search_subgroups

MOST_MODIFIERS = 10


@dataclass(frozen=True, eq=False)
class Emulated(Scored):
    """Pairs scored as g(record) + τ(record) · group, where τ is constant unless the search found it to vary."""

    interval = "with_training"

    recorded: Floats
    adjustment: Adjustment
    search: Search
    modifiers: Floats  # a constant, and an indicator for each subgroup that has an effect of its own
    effect_influence: Floats  # on each modifier's effect, a row each

    @property
    def residuals(self) -> Residuals:
        return self.adjustment.within

    @property
    def propensity(self) -> Floats:
        """The chance of being in the group, from the neutral record."""
        return self.in_group - self.residuals.group

    @property
    def comparable_visits(self) -> float:
        """2Σv²: the harmonic mean of the two arms' sizes, less the visits whose record gives their arm away."""
        return float(2 * (self.residuals.group**2).sum())

    def training_influence(self, weights: Floats) -> Floats:
        return weights @ self.modifiers @ self.effect_influence

    def threshold_effect(self, cut: int, weight: Floats) -> InfluenceEstimate:
        """The same model for a target of 0 or 1, which is predicted by a curve in the predicted level, then ridge."""
        predicted, target = self.expected["neutral"], (self.recorded > cut).astype(float)
        basis = spline_basis(predicted, np.unique(np.quantile(predicted, np.linspace(0, 1, 8))))
        curve = basis @ np.linalg.lstsq(basis.T * weight @ basis, basis.T @ (weight * target))[0]
        return replace(self.residuals, target=self.adjustment.fit.ridge_residuals(target - curve)).slope()


def emulate(
    cohort: Cohort, seed: int, progress: Progress = silent, other: Predictions | None = None
) -> Emulated:
    """Learn the recorded levels out of fold, and score each visit as recorded and as its counterpart.

    `other` holds the predictions of one more learner, such as a fine-tuned language model.
    """
    with thread_pools().limit(limits=1):
        progress(0, 3, "Reading the records")
        design = build_design(cohort)
        progress(1, 3, "Training the emulator")
        adjustment = Adjustment(cohort, design, seed, other)
        progress(2, 3, "Scoring both versions")
        return _score(cohort, adjustment, seed)


def _score(cohort: Cohort, adjustment: Adjustment, seed: int) -> Emulated:
    residuals, size, rows = adjustment.within, cohort.scale.size, len(cohort.level)
    ties = np.random.default_rng(seed).normal(0, 1e-9, rows)  # parts visits whose records are alike
    neutral = cohort.level - residuals.target

    def levels(scores: Floats) -> Floats:
        return spread_over_levels(scores + ties, scores + ties, cohort.level, size)

    # Grouping by the recorded level would be grouping by the outcome, so the level predicted without the group serves.
    neutral_level = rounded_into_scale(levels(neutral), size)
    gaps = SubgroupGaps(residuals.slope, Intervals(cohort), (cohort.in_group, ~cohort.in_group))
    search = search_subgroups(cohort, neutral_level, gaps)
    modifiers = np.column_stack([np.ones(rows), *search.distinct_rows[:MOST_MODIFIERS]])
    # The R-learner (Nie and Wager 2021).
    effects = residuals.regress(modifiers * residuals.group[:, None])
    effect, side = modifiers @ [each.value for each in effects], cohort.in_group - 0.5
    midway = neutral + effect * (residuals.group - side)  # between the two versions
    stretched = levels(midway)
    expected: dict[Version, Floats] = {
        "original": midway + effect * side,
        "both": midway - effect * side,
        "neutral": neutral,
    }
    return Emulated(
        cohort.in_group,
        expected,
        {
            "original": rounded_into_scale(stretched + effect * side, size),
            "both": rounded_into_scale(stretched - effect * side, size),
            "neutral": neutral_level,
        },
        cohort.level.astype(float),
        adjustment,
        search,
        modifiers,
        np.array([each.influence for each in effects]),
    )
