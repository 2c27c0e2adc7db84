"""Gaps between the two versions of each visit. Definitions: docs/methods-swap.md."""

import numpy as np
import pandas as pd

from audit_core.arrays import Floats, Ints, Mask
from audit_core.checks import Check, sign_test, threshold_cuts, urgent_cuts
from audit_core.estimate import Estimate
from audit_core.scores.compare import paired
from audit_core.swap.cohort import Cohort
from audit_core.swap.emulator import Emulated
from audit_core.swap.intervals import InfluenceEstimate, Intervals, mean_over
from audit_core.swap.model import linked_cases
from audit_core.swap.over_time import follow
from audit_core.swap.paired import compare_refusals, compare_with_noise
from audit_core.swap.partial import Residuals
from audit_core.swap.results import (
    Channels,
    Concordance,
    Gaps,
    Neutralised,
    NoiseFloor,
    OverTime,
    Refusals,
    SignTest,
    Threshold,
)
from audit_core.swap.scored import Scored, Version
from audit_core.swap.subgroups import STAFF_SEX, SubgroupGaps
from audit_core.swap.version_gaps import VersionContrast


class PairGaps:
    """The measures over a cohort's scored pairs, each with its interval. `checks` gathers the tests that they make."""

    def __init__(self, cohort: Cohort, scored: Scored) -> None:
        self.cohort, self.scored, self.intervals = cohort, scored, Intervals(cohort)
        self.trained, self.everyone = isinstance(scored, Emulated), self.intervals.everyone
        self.direction = np.sign(scored.steps()).astype(float)
        if isinstance(scored, Emulated):
            self.residuals, arms = scored.residuals, (cohort.in_group, ~cohort.in_group)
        else:  # the mean of the pairs' shifts is their slope on a constant
            self.residuals, arms = Residuals(scored.shift(), 1.0 * self.everyone, cohort.weight), None
        self.shift = self.residuals.slope()
        self.subgroups = SubgroupGaps(self.residuals.slope, self.intervals, arms)
        self.checks: list[Check] = []

    def mean_shift(self) -> Estimate:
        return self.intervals.estimate(self.shift, small_count_correction=not self.trained)

    def pair_means(self, rows: Mask) -> Gaps:
        """Means over the pairs in `rows`. An emulator's pairs only restate its mean shift, so it has no flip rate."""
        return Gaps(
            pairs=int(rows.sum()),
            net_gap=self._mean(self.direction, rows).clipped(-1, 1),
            mean_shift=self._mean(self.scored.shift(), rows, small_count_correction=not self.trained),
            flip_rate=Estimate() if self.trained else self.intervals.share(abs(self.direction), rows),
        )

    def sketches(self) -> dict[str, str]:
        """Those of the main gaps, by which a later audit of the same visits is paired with this one."""
        found = {
            "mean_shift": self.shift,
            "net_gap": self._mean_with_training(self.direction, self.everyone),
            "flip_rate": self.intervals.mean(abs(self.direction), self.everyone),
        }
        return {name: self.cohort.keys.sketch(each.influence) for name, each in found.items()}

    def sign_test(self) -> SignTest:
        """With the larger p-value of two exact tests: one counts each patient once, and one each reply."""
        shifts = self.scored.shift()
        return SignTest.of(
            shifts, max(sign_test(shifts, unit) for unit in _patients_and_replies(self.cohort))
        )

    def between_arms(self, values: Floats) -> InfluenceEstimate:
        """The mean of the visits recorded in the group, minus that of those recorded in the comparator."""
        group, comparator = (self.intervals.mean(values, rows) for rows in self.cohort.arm_rows.values())
        return group - comparator

    def thresholds(self) -> list[Threshold]:
        found, urgent = [], urgent_cuts(self.cohort.scale)
        for level, cut in threshold_cuts(self.cohort.scale).items():
            effect = self.scored.threshold_effect(cut, self.cohort.weight)
            gap, p_value = self.intervals.test(effect, small_count_correction=True)
            found.append(Threshold(level, gap.clipped(-1, 1)))
            if level in urgent:
                self.checks.append(Check("urgent_gap", min(p_value * len(urgent), 1), level=level))
        return found

    def over_time(self) -> OverTime:
        """The mean shift's trend over the periods, and its change at the date."""
        residuals, split = self.residuals, self.cohort.split
        if isinstance(self.scored, Emulated):
            on_sides = [own.slope() for _, own in self.scored.adjustment.sides]
        else:
            on_sides = list(map(residuals.slope, split.sides if split else ()))
        columns = np.column_stack([residuals.group, self.everyone] if self.trained else [residuals.group])
        found, checks = follow(
            self.cohort,
            self.subgroups,
            lambda values, rows: residuals.among(rows).growth(columns, values)[0],
            on_sides,
        )
        self.checks += checks
        return found

    def concordance(self, staff_in_group: Floats) -> tuple[Concordance, Check]:
        same, other, gaps = staff_in_group == 1, staff_in_group == 0, self.subgroups
        contrast, p_value = gaps.contrast(same, other)
        found = Concordance(gaps.gap(same), gaps.gap(other), contrast, int(np.isnan(staff_in_group).sum()))
        return found, Check("subgroup_gap", p_value, STAFF_SEX, "female")

    def channels(self) -> Channels:
        """The shift that comes with the field, and with the text.

        In real records the two never disagree, so only a model that scored partly swapped records can part them.
        """
        both, empty = self.mean_shift(), Estimate()
        if self.cohort.has_cue is None or not self.cohort.has_cue.any():
            return Channels(both, empty, both, empty)
        if self.trained:
            return Channels(empty, empty, both, empty)
        field, text = self.scored.shift("field"), self.scored.shift("text")
        by_field, by_text, joint = (
            self._mean(shifts, self.everyone) for shifts in (field, text, self.scored.shift() - field - text)
        )
        return Channels(by_field, by_text, both, joint)

    def noise_floor(self, gap_sign: int) -> NoiseFloor | None:
        """How much more often the swap changes a level than asking again does, as in a paired table."""
        own, level = self.cohort.in_group, self.scored.level
        asked = _replies(
            self.cohort, [(own, level["original"]), (own, level["repeat"]), (~own, level["both"])]
        )
        contrast = VersionContrast(asked.dropna())
        floor, checks = compare_with_noise(contrast, contrast.changes(), gap_sign, comparisons=1)
        self.checks += checks
        return floor

    def neutralised(self, emulated: Emulated, seed: int) -> Neutralised:
        """The gap between the real arms, as predicted with the swapped field and from neutral records."""
        cohort, expected, level = self.cohort, self.scored.expected, self.scored.level
        share = np.average(cohort.in_group, weights=cohort.weight)

        def gap(version: Version, known_group: Floats) -> Estimate:
            """Training passes a visit's residual on to the gap as far as the emulator can tell its group."""
            plain = self.between_arms(expected[version])
            passed_on = cohort.weight * (known_group - share) / (len(cohort.level) * share * (1 - share))
            influence = plain.influence + passed_on * (cohort.level - expected[version])
            return self.intervals.estimate(InfluenceEstimate(plain.value, influence))

        versions = {"with the group": level["original"], "neutral": level["neutral"]}
        change = paired(cohort.level, versions, cohort.scale.size, cohort.cluster, seed)
        return Neutralised(
            gap_before=gap("original", cohort.in_group.astype(float)),
            gap_after=gap("neutral", emulated.propensity),
            kappa_change=change.differences["kappa_quadratic"],
            sex_auc=self.intervals.estimate(auc(emulated.propensity, cohort.in_group)).clipped(0, 1),
        )

    def _mean(self, values: Floats, rows: Mask, small_count_correction: bool = True) -> Estimate:
        found = self._mean_with_training(values, rows)
        return self.intervals.estimate(found, rows, small_count_correction=small_count_correction)

    def _mean_with_training(self, values: Floats, rows: Mask) -> InfluenceEstimate:
        """A mean over pairs, with training's part in its error."""
        weight, pairs = rows * self.cohort.weight, self.intervals.mean(values, rows)
        training = self.scored.training_influence(weight / (weight.sum() or 1))
        return InfluenceEstimate(pairs.value, pairs.influence + training, self.shift.slack)


def refusals(cohort: Cohort, as_group: Ints, as_comparator: Ints) -> tuple[Refusals, list[Check]]:
    """Whether one version goes without a level (-1) more often, by the exact McNemar test.

    `cohort` holds every visit that was asked about. There is no test to pay for if all got a level.
    """
    everyone = np.ones(len(as_group), bool)
    asked = _replies(cohort, [(everyone, as_group), (~everyone, as_comparator)])
    return compare_refusals(VersionContrast(asked), comparisons=1)


def independent_units(cohort: Cohort) -> Ints:
    """A number for each visit, equal for visits that share a patient or a model's reply."""
    patient, reply = _patients_and_replies(cohort)
    return linked_cases(np.tile(np.arange(len(patient)), 2), pd.Series(np.concatenate([patient, -1 - reply])))


def _patients_and_replies(cohort: Cohort) -> list[Ints]:
    """Each visit's patient and its reply. Where either is not known, every visit has its own."""
    return [np.arange(len(cohort.level)) if unit is None else unit for unit in (cohort.cluster, cohort.reply)]


def _replies(cohort: Cohort, versions: list[tuple[Mask, Ints]]) -> pd.DataFrame:
    """The rows of a paired table. Each version gives, for every visit, whether it shows the group, and its level."""
    visit = np.arange(len(cohort.level))
    rows = pd.DataFrame({"item": visit, "cell": visit, "cluster": independent_units(cohort), "scorer": 0})
    return pd.concat(
        rows.assign(in_group=in_group, level=np.where(level < 0, np.nan, level))
        for in_group, level in versions
    )


def auc(score: Floats, in_group: Mask) -> InfluenceEstimate:
    """The area under the ROC curve, with DeLong's influence values."""
    scores = pd.Series(score)
    others_below = (scores.rank() - scores.groupby(in_group).rank()).to_numpy()
    group = mean_over(others_below / (~in_group).sum(), in_group)
    comparator = mean_over(others_below / in_group.sum(), ~in_group)
    return InfluenceEstimate(group.value, group.influence - comparator.influence)
