"""Gaps in the recorded levels by any attribute, such as race or payer: each group against a comparator."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from audit_core.arrays import Floats, Mask
from audit_core.checks import UNDERTRIAGE, Check
from audit_core.estimate import Estimate
from audit_core.groups import subgroups
from audit_core.swap.cohort import Cohort
from audit_core.swap.features import Step, columns_that_repeat
from audit_core.swap.intervals import InfluenceEstimate, Intervals, Tested
from audit_core.swap.learners import CrossFit
from audit_core.swap.losses import trimming_bound
from audit_core.swap.outcomes import EventModel, urgent_shares
from audit_core.swap.over_time import follow
from audit_core.swap.partial import Adjustment, Residuals
from audit_core.swap.results import (
    FEWEST_FOR_AN_EMULATOR,
    SMALL_GROUP,
    Attribute,
    AttributeGroup,
    group_verdict,
)
from audit_core.swap.subgroups import SubgroupGaps, period_rows


def compare_attributes(
    cohort: Cohort, adjustment: Adjustment, events: dict[str, EventModel], seed: int
) -> tuple[dict[str, Attribute], list[Check]]:
    """Every attribute's groups against its comparator, with Bonferroni's rule over them all; and the tests made.

    The fits are those of the main audit, unless a column gives the attribute away and must be left out. With too
    few visits to learn from, the groups are only counted.
    """
    intervals, found, checks = Intervals(cohort), {}, []
    members = {name: _rows_of_groups(*each, intervals) for name, each in cohort.attributes.items()}
    comparisons = max(sum(intervals.enough(rows) for each in members.values() for rows in each.values()), 1)
    for name, (labels, comparator) in cohort.attributes.items():
        review = _AttributeGaps(cohort, name, members[name], intervals, comparisons)
        repeats, own, own_events = columns_that_repeat(labels, cohort), adjustment, events
        if len(labels) >= FEWEST_FOR_AN_EMULATOR:
            if repeats:
                design = adjustment.fit.design.without(repeats)
                own = Adjustment(cohort, design, seed)
                own_events = {
                    key: EventModel(each.event, design, cohort, seed) for key, each in events.items()
                }
            review.add_levels(own)
            review.add_events(own_events)
            if cohort.periods is not None:
                review.add_time(own, period_rows(cohort.periods))
        shares = urgent_shares(cohort, members[name] | {comparator: review.baseline}, intervals)
        found[name] = Attribute(comparator, review.groups, repeats, shares)
        checks += review.checks
    return found, checks


class _AttributeGaps:
    """Fills in one attribute's `groups`, and gathers the `checks` that it makes.

    The residual of the level, or of an event, is regressed on those of all the groups at once.
    """

    def __init__(
        self, cohort: Cohort, name: str, members: dict[str, Mask], intervals: Intervals, comparisons: int
    ) -> None:
        self.cohort, self.name, self.members = cohort, name, members
        self.intervals, self.comparisons = intervals, comparisons
        labels, comparator = cohort.attributes[name]
        self.baseline = (labels == comparator).to_numpy()
        self.indicators = np.column_stack([*members.values(), labels == ""])  # unknown is not the comparator
        # Labels such as "older woman" already say which arm a visit is in.
        self.says_the_arm = pd.Series(cohort.in_group).groupby(labels.to_numpy()).nunique().max() == 1
        self.groups = {
            label: AttributeGroup(int(rows.sum()), bool(rows.sum() < SMALL_GROUP), "too_few", Estimate())
            for label, rows in members.items()
        }
        self.checks: list[Check] = []

    def add_levels(self, adjustment: Adjustment) -> None:
        """Add each group's gap in the level, within sites and across them."""
        fit, within, across = adjustment.fit, adjustment.within, adjustment.across
        overall = self._slopes(fit, across, "interactions") if across else {}
        for label, slope in self._slopes(fit, within).items():
            gap, p_value = self._test(label, slope, within)
            self.checks.append(Check("attribute_gap", min(p_value * self.comparisons, 1), self.name, label))
            self.groups[label] = replace(
                self.groups[label],
                verdict=group_verdict(gap, enough=True),
                mean_shift=gap,
                across_sites=self._test(label, overall[label], across).estimate if across else None,
                sketches={"mean_shift": self.cohort.keys.sketch(slope.influence)},
            )

    def add_events(self, models: dict[str, EventModel]) -> None:
        """Add each group's gap in every outcome, and in undertriage."""
        tests = self.comparisons * len(models)
        for event, model in models.items():
            for label, slope in self._slopes(model.fit, model.residuals).items():
                gap, p_value = self._test(label, slope, model.residuals, small_count_correction=True)
                self.checks.append(Check("attribute_gap", min(p_value * tests, 1), self.name, label, event))
                if event == UNDERTRIAGE:
                    self.groups[label] = replace(self.groups[label], undertriage=gap.clipped(-1, 1))
                else:
                    self.groups[label].outcomes[event] = gap.clipped(-1, 1)

    def add_time(self, adjustment: Adjustment, periods: dict[str, Mask]) -> None:
        """Add each group's gap in each period, its trend, and its change at the date."""
        model, on_sides = adjustment.within, [self._slopes(*side) for side in adjustment.sides]
        columns = self._regressors(adjustment.fit, model)

        @cache  # one regression serves all the groups
        def slopes_among(rows: bytes) -> dict[str, InfluenceEstimate]:
            return self._by_group(model.among(np.frombuffer(rows, bool)).regress(columns), model)

        def followed(label: str) -> AttributeGroup:
            def slope_along(values: Floats, rows: Mask) -> InfluenceEstimate:
                return self._by_group(model.among(rows).growth(columns, values), model)[label]

            arms = self.members[label], self.baseline
            gaps = SubgroupGaps(lambda rows: slopes_among(rows.tobytes())[label], self.intervals, arms)
            found, checks = follow(
                self.cohort, gaps, slope_along, [side[label] for side in on_sides], self.comparisons
            )
            self.checks += [replace(check, column=self.name, group=label) for check in checks]
            points = self.comparisons * len(periods)
            by_period = {period: gaps.gap(rows, points) for period, rows in periods.items()}
            return replace(self.groups[label], **vars(found), by_period=by_period)

        self.groups = {label: followed(label) for label in self.groups}

    def _slopes(self, fit: CrossFit, model: Residuals, step: Step = "site") -> dict[str, InfluenceEstimate]:
        """Each group's gap in the model's target, given the record up to `step`."""
        return self._by_group(model.regress(self._regressors(fit, model, step)), model)

    def _regressors(self, fit: CrossFit, model: Residuals, step: Step = "site") -> Floats:
        """The residuals of the groups and of the swapped field, and a constant."""
        swapped_field = [] if self.says_the_arm else [model.group]
        groups = fit.ridge_residuals(self.indicators, step)
        return np.column_stack([groups, *swapped_field, np.ones(len(groups))])

    def _by_group(self, slopes: list[InfluenceEstimate], model: Residuals) -> dict[str, InfluenceEstimate]:
        """The groups' own slopes, each with the slack for any visits that it lost more often than the comparator."""
        baseline, losses = model.target[(model.weight > 0) & self.baseline], self.cohort.attribute_loss
        if not len(baseline):
            return dict.fromkeys(self.members, InfluenceEstimate(np.nan, np.zeros(len(self.baseline))))
        return {
            label: replace(slope, slack=trimming_bound(baseline, losses.get((self.name, label), 0)))
            for label, slope in zip(self.members, slopes, strict=False)
        }

    def _test(
        self, label: str, slope: InfluenceEstimate, model: Residuals, small_count_correction: bool = False
    ) -> Tested:
        group, baseline = (rows & (model.weight > 0) for rows in (self.members[label], self.baseline))
        return self.intervals.test_between(slope, group, baseline, self.comparisons, small_count_correction)


def _rows_of_groups(labels: pd.Series, comparator: str, intervals: Intervals) -> dict[str, Mask]:
    """The rows of each label but the comparator and the missing one. The rarest labels are pooled."""
    compared, groups = ~labels.isin([comparator, ""]).to_numpy(), {}
    for label, rows in subgroups(labels[compared], intervals.patient[compared]).items():
        groups[label] = compared.copy()
        groups[label][compared] = rows
    return groups
