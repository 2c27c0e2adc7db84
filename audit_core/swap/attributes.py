"""Gaps in the recorded levels by any attribute, such as race or payer: each group against a comparator."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from audit_core.arrays import Floats, Ints, Mask
from audit_core.checks import UNDERTRIAGE, Check
from audit_core.estimate import Estimate
from audit_core.groups import subgroups
from audit_core.swap.cohort import Cohort
from audit_core.swap.features import Design, Step, columns_that_repeat
from audit_core.swap.intervals import InfluenceEstimate, Intervals, Tested
from audit_core.swap.learners import CrossFit
from audit_core.swap.losses import trimming_bound
from audit_core.swap.outcomes import EventModel, urgent_shares
from audit_core.swap.over_time import SideFits, follow
from audit_core.swap.partial import Adjustment, Residuals
from audit_core.swap.results import (
    FEWEST_FOR_AN_EMULATOR,
    SMALL_GROUP,
    Attribute,
    AttributeGroup,
    group_verdict,
)
from audit_core.swap.subgroups import SubgroupGaps, period_rows


class AttributeReview:
    """Every attribute's groups against its comparator, with Bonferroni's rule over them all.

    The level's residual is regressed on all of an attribute's group residuals at once, and on that of the swapped
    field; so is each event's. The fits are shared with the main audit, unless a column gives the attribute away.
    `checks` gathers the tests that are made.
    """

    def __init__(
        self,
        cohort: Cohort,
        design: Design,
        adjustment: Adjustment | None,
        events: dict[str, EventModel],
        seed: int,
    ) -> None:
        self.cohort, self.design, self.adjustment, self.events = cohort, design, adjustment, events
        self.seed, self.intervals = seed, Intervals(cohort)
        patient = self.intervals.patient
        self.groups = {name: _groups(*attribute, patient) for name, attribute in cohort.attributes.items()}
        every = [rows for groups in self.groups.values() for rows in groups.values()]
        self.comparisons = max(sum(map(self.intervals.enough, every)), 1)
        self.checks: list[Check] = []

    def attribute(self, name: str) -> Attribute:
        """With too few visits to learn from, the groups are only counted."""
        cohort, (labels, comparator) = self.cohort, self.cohort.attributes[name]
        repeats = columns_that_repeat(labels, cohort)
        groups = {
            label: AttributeGroup(int(rows.sum()), bool(rows.sum() < SMALL_GROUP), "too_few", Estimate())
            for label, rows in self.groups[name].items()
        }
        if len(cohort.level) >= FEWEST_FOR_AN_EMULATOR:
            adjustment, models = self._fits_without(repeats)
            groups = self._with_gaps(name, groups, adjustment, models)
            if cohort.periods is not None:
                groups = self._over_time(name, groups, adjustment, period_rows(cohort.periods))
        shares = urgent_shares(cohort, self.groups[name] | {comparator: self._baseline(name)}, self.intervals)
        return Attribute(comparator, groups, repeats, shares)

    def _fits_without(self, columns: list[str]) -> tuple[Adjustment, dict[str, EventModel]]:
        cohort = self.cohort
        if not columns:
            self.adjustment = self.adjustment or Adjustment(cohort, self.design, self.seed)
            return self.adjustment, self.events
        design = self.design.without(columns)
        models = {
            name: EventModel(each.event, design, cohort, self.seed) for name, each in self.events.items()
        }
        return Adjustment(cohort, design, self.seed), models

    def _with_gaps(
        self,
        name: str,
        groups: dict[str, AttributeGroup],
        adjustment: Adjustment,
        models: dict[str, EventModel],
    ) -> dict[str, AttributeGroup]:
        """The groups with their gaps in the level, within sites and across them, and in each event."""
        slopes = self._slopes(name, adjustment.fit, adjustment.within)
        within = self._checked(name, self._tested(name, slopes, adjustment.within))
        across = adjustment.across and self._gaps(name, adjustment.fit, adjustment.across, "interactions")
        by_event = {
            event: self._checked(name, self._gaps(name, model.fit, model.residuals, of_event=True), event)
            for event, model in models.items()
        }
        found = {}
        for label, group in groups.items():
            events = {event: gaps[label].clipped(-1, 1) for event, gaps in by_event.items()}
            found[label] = replace(
                group,
                verdict=group_verdict(within[label], enough=True),
                mean_shift=within[label],
                across_sites=across[label].estimate if across else None,
                undertriage=events.pop(UNDERTRIAGE, None),
                outcomes=events,
                sketches={"mean_shift": self.cohort.keys.sketch(slopes[label].influence)},
            )
        return found

    def _over_time(
        self, name: str, groups: dict[str, AttributeGroup], adjustment: Adjustment, periods: dict[str, Mask]
    ) -> dict[str, AttributeGroup]:
        """The groups with their gaps in each period, their trends and their changes."""
        cohort, model = self.cohort, adjustment.within
        members = adjustment.fit.ridge_residuals(self._memberships(name))
        if cohort.split:
            sides = SideFits(adjustment.fit, cohort.split.sides)
            members, model = sides.ridge_residuals(members), sides.refitted(model)
        columns = self._regressors(name, members, model)

        @cache  # one regression serves all the groups
        def among(packed_rows: bytes) -> dict[str, InfluenceEstimate]:
            return self._labelled(name, model.among(np.frombuffer(packed_rows, bool)).regress(columns), model)

        def followed(label: str, group: AttributeGroup) -> AttributeGroup:
            def slope_along(values: Floats, rows: Mask) -> InfluenceEstimate:
                return self._labelled(name, model.among(rows).growth(columns, values), model)[label]

            arms = self.groups[name][label], self._baseline(name)
            gaps = SubgroupGaps(lambda rows: among(rows.tobytes())[label], self.intervals, arms)
            found, checks = follow(cohort, gaps, slope_along, self.comparisons)
            self.checks += [replace(check, column=name, group=label) for check in checks]
            shown = self.comparisons * len(periods)
            by_period = {period: gaps.gap(rows, shown) for period, rows in periods.items()}
            return replace(group, **vars(found), by_period=by_period)

        return {label: followed(label, group) for label, group in groups.items()}

    def _checked(self, name: str, gaps: dict[str, Tested], event: str = "") -> dict[str, Estimate]:
        """Note a check for each of the gaps, and return their estimates."""
        tests = self.comparisons * (len(self.events) if event else 1)
        self.checks += [
            Check("attribute_gap", min(gap.p_value * tests, 1), name, label, event)
            for label, gap in gaps.items()
        ]
        return {label: gap.estimate for label, gap in gaps.items()}

    def _gaps(
        self, name: str, fit: CrossFit, model: Residuals, step: Step = "site", of_event: bool = False
    ) -> dict[str, Tested]:
        """Each group's gap in the model's target, given the record up to `step`."""
        return self._tested(name, self._slopes(name, fit, model, step), model, of_event)

    def _slopes(
        self, name: str, fit: CrossFit, model: Residuals, step: Step = "site"
    ) -> dict[str, InfluenceEstimate]:
        columns = self._regressors(name, fit.ridge_residuals(self._memberships(name), step), model)
        return self._labelled(name, model.regress(columns), model)

    def _tested(
        self, name: str, slopes: dict[str, InfluenceEstimate], model: Residuals, of_event: bool = False
    ) -> dict[str, Tested]:
        used = model.weight > 0
        return {
            label: self.intervals.test_between(
                gap, used & self.groups[name][label], used & self._baseline(name), self.comparisons, of_event
            )
            for label, gap in slopes.items()
        }

    def _baseline(self, name: str) -> Mask:
        labels, comparator = self.cohort.attributes[name]
        return (labels == comparator).to_numpy()

    def _memberships(self, name: str) -> Floats:
        """A column for each group, and one for an unknown value, which is not the comparator."""
        return np.column_stack([*self.groups[name].values(), self.cohort.attributes[name][0] == ""])

    def _regressors(self, name: str, memberships: Floats, model: Residuals) -> Floats:
        """The residual memberships, a constant and the swapped field, unless labels such as "older woman" say it."""
        arms = pd.Series(self.cohort.in_group).groupby(self.cohort.attributes[name][0].to_numpy()).nunique()
        swapped_field = [model.group] if arms.max() > 1 else []
        return np.column_stack([memberships, np.ones(len(memberships)), *swapped_field])

    def _labelled(
        self, name: str, slopes: list[InfluenceEstimate], model: Residuals
    ) -> dict[str, InfluenceEstimate]:
        """The groups' own slopes, each with the slack for any visits that it lost more often than the comparator."""
        baseline, losses = model.target[(model.weight > 0) & self._baseline(name)], self.cohort.attribute_loss
        return {
            label: replace(slope, slack=trimming_bound(baseline, losses.get((name, label), 0)))
            for label, slope in zip(self.groups[name], slopes, strict=False)
        }


def _groups(labels: pd.Series, comparator: str, patient: Ints) -> dict[str, Mask]:
    """The rows of each label but the comparator and the missing one. The rarest labels are pooled."""
    compared, groups = ~labels.isin([comparator, ""]).to_numpy(), {}
    for label, rows in subgroups(labels[compared], patient[compared]).items():
        groups[label] = compared.copy()
        groups[label][compared] = rows
    return groups
