"""Gaps between the two versions of each visit. Definitions: docs/methods-swap.md."""

from functools import partial

import numpy as np
import pandas as pd

from audit_core.arrays import Floats, Mask
from audit_core.estimate import Estimate
from audit_core.scores.compare import paired
from audit_core.swap.cohort import Cohort
from audit_core.swap.emulator import Emulated
from audit_core.swap.intervals import InfluenceEstimate, Intervals, mean_over
from audit_core.swap.results import Channels, Concordance, Gaps, Neutralised, NoiseFloor, Threshold
from audit_core.swap.scored import Scored, Version
from audit_core.swap.subgroups import SubgroupGaps

MOST_THRESHOLDS = 10


class PairGaps:
    """The measures over a cohort's scored pairs, each with its interval."""

    def __init__(self, cohort: Cohort, scored: Scored) -> None:
        self.cohort, self.scored, self.intervals = cohort, scored, Intervals(cohort)
        self.trained = scored.interval != "fixed_rater"
        self.everyone = self.intervals.everyone
        self.within = partial(scored.within, weight=cohort.weight)
        self.subgroups = SubgroupGaps(self.within, cohort.in_group, self.intervals, self.trained)

    def mean_shift(self) -> Estimate:
        return self.intervals.estimate(self.within(self.everyone), small_count_correction=not self.trained)

    def pair_means(self, rows: Mask) -> Gaps:
        """Means over the pairs in `rows`."""
        direction, shift = np.sign(self.scored.steps()).astype(float), self.scored.shift()
        return Gaps(
            pairs=int(rows.sum()),
            net_gap=self._mean(direction, rows).clipped(-1, 1),
            mean_shift=self._mean(shift, rows, small_count_correction=not self.trained),
            flip_rate=self._mean(abs(direction), rows, np.sign(shift)).clipped(0, 1),
        )

    def version_shift(self, version: Version) -> Estimate:
        """The mean shift when only part of the record is swapped."""
        return self._plain(self.scored.shift(version))

    def between_arms(self, values: Floats) -> InfluenceEstimate:
        """The mean of the visits recorded in the group, minus that of those recorded in the comparator."""
        return self.intervals.mean(values, self.cohort.in_group) - self.intervals.mean(
            values, ~self.cohort.in_group
        )

    def thresholds(self) -> list[Threshold]:
        scale, weight = self.cohort.scale, self.cohort.weight
        cuts = np.unique(np.linspace(0, scale.size - 2, MOST_THRESHOLDS).round().astype(int))
        return [
            Threshold(
                int(level),
                self.intervals.estimate(
                    self.scored.threshold_effect(cut, weight), small_count_correction=True
                ).clipped(-1, 1),
            )
            for cut, level in zip(cuts, scale.low + scale.from_worst(cuts), strict=True)
        ]

    def concordance(self, staff_in_group: Floats) -> Concordance:
        same, other, gaps = staff_in_group == 1, staff_in_group == 0, self.subgroups
        return Concordance(
            gaps.gap(same), gaps.gap(other), gaps.contrast(same, other), int(np.isnan(staff_in_group).sum())
        )

    def channels(self, has_cue: Mask) -> Channels:
        """The shift that comes with the field, and with the text.

        In real records the two never disagree, so a trained scorer needs notes both with and without cues. For
        the built-in emulator, the field's part is the gap where the note has no cue, and the text's is the rest.
        """
        both, empty = self.mean_shift(), Estimate()
        if not has_cue.any():
            return Channels(both, empty, both, empty)
        if self.trained and not (self.subgroups.enough(has_cue) and self.subgroups.enough(~has_cue)):
            return Channels(empty, empty, both, empty)
        if "field" not in self.scored.expected:
            field = self.within(~has_cue)
            text = self.within(self.everyone) - field
            return Channels(self.intervals.estimate(field), self.intervals.estimate(text), both, empty)
        joint = self.scored.shift() - self.scored.shift("field") - self.scored.shift("text")
        return Channels(self.version_shift("field"), self.version_shift("text"), both, self._plain(joint))

    def noise_floor(self) -> NoiseFloor:
        again = self.scored.level["repeat"] >= 0
        noise = (self.scored.steps("repeat") != 0).astype(float)
        excess = self._mean((self.scored.steps() != 0) - noise, again)
        return NoiseFloor(int(again.sum()), self.intervals.share(noise, again), excess)

    def neutralised(self, emulated: Emulated, seed: int) -> Neutralised:
        cohort, expected, level = self.cohort, self.scored.expected, self.scored.level
        share = np.average(cohort.in_group, weights=cohort.weight)

        def gap(version: Version, known_group: Floats) -> Estimate:
            """Training passes a visit's residual on to the gap as far as the emulator can tell its group."""
            plain = self.between_arms(expected[version])
            passed_on = cohort.weight * (known_group - share) / (len(cohort.level) * share * (1 - share))
            return self.intervals.estimate(
                InfluenceEstimate(
                    plain.value, plain.influence + passed_on * (cohort.level - expected[version])
                )
            )

        versions = {"with the group": level["original"], "neutral": level["neutral"]}
        change = paired(cohort.level, versions, cohort.scale.size, cohort.cluster, seed)
        return Neutralised(
            gap_before=gap("original", cohort.in_group.astype(float)),
            gap_after=gap("neutral", emulated.propensity),
            kappa_change=change.differences["kappa_quadratic"],
            sex_auc=self.intervals.estimate(auc(emulated.propensity, cohort.in_group)).clipped(0, 1),
        )

    def _plain(self, values: Floats) -> Estimate:
        return self.intervals.estimate(
            self.intervals.mean(values, self.everyone), small_count_correction=not self.trained
        )

    def _mean(
        self, values: Floats, rows: Mask, slope: Floats | float = 1, small_count_correction: bool = True
    ) -> Estimate:
        """A mean over pairs, with training's part. `slope` is how a pair's value follows a change in its shift."""
        weight, pairs = rows * self.cohort.weight, self.intervals.mean(values, rows)
        training = self.scored.training_influence(weight * slope / (weight.sum() or 1))
        return self.intervals.estimate(
            InfluenceEstimate(pairs.value, pairs.influence + training),
            rows,
            small_count_correction=small_count_correction,
        )


def auc(score: Floats, in_group: Mask) -> InfluenceEstimate:
    """The area under the ROC curve, with DeLong's influence values."""
    scores = pd.Series(score)
    others_below = (scores.rank() - scores.groupby(in_group).rank()).to_numpy()
    group = mean_over(others_below / (~in_group).sum(), in_group)
    comparator = mean_over(others_below / in_group.sum(), ~in_group)
    return InfluenceEstimate(group.value, group.influence - comparator.influence)
