"""Gaps in the recorded levels by any attribute, such as race or payer: each group against a comparator."""

from dataclasses import replace

import numpy as np
import pandas as pd

from audit_core.arrays import Ints, Mask
from audit_core.checks import UNDERTRIAGE, Check
from audit_core.estimate import Estimate
from audit_core.groups import subgroups
from audit_core.swap.cohort import Cohort
from audit_core.swap.features import Design, Step, columns_that_repeat
from audit_core.swap.intervals import InfluenceEstimate, Intervals, Tested
from audit_core.swap.learners import CrossFit
from audit_core.swap.losses import trimming_bound
from audit_core.swap.outcomes import EventModel
from audit_core.swap.partial import Adjustment, Residuals
from audit_core.swap.results import (
    FEWEST_FOR_AN_EMULATOR,
    SMALL_GROUP,
    Attribute,
    AttributeGroup,
    group_verdict,
)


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
        within, across, events = {}, {}, {}
        if len(cohort.level) >= FEWEST_FOR_AN_EMULATOR:
            adjustment, models = self._fits_without(repeats)
            within = self._checked(name, self._gaps(name, adjustment.fit, adjustment.within))
            if adjustment.across:
                across = self._gaps(name, adjustment.fit, adjustment.across, "interactions")
            for event, model in models.items():
                gaps = self._gaps(name, model.fit, model.residuals, small_count_correction=True)
                events[event] = {
                    label: gap.clipped(-1, 1) for label, gap in self._checked(name, gaps, event).items()
                }
        groups = {
            label: AttributeGroup(
                visits=int(rows.sum()),
                small=bool(rows.sum() < SMALL_GROUP),
                verdict=group_verdict(within.get(label, Estimate()), enough=True),
                mean_shift=within.get(label, Estimate()),
                across_sites=across[label].estimate if across else None,
                outcomes={event: gaps[label] for event, gaps in events.items() if event != UNDERTRIAGE},
                undertriage=events.get(UNDERTRIAGE, {}).get(label),
            )
            for label, rows in self.groups[name].items()
        }
        return Attribute(comparator, groups, repeats)

    def _fits_without(self, columns: list[str]) -> tuple[Adjustment, dict[str, EventModel]]:
        cohort, design = self.cohort, self.design.without(columns) if columns else self.design
        adjustment, models = self.adjustment, self.events
        if columns or adjustment is None:
            adjustment = Adjustment(CrossFit(design, cohort.folds(self.seed), cohort.weight), cohort)
        if columns:
            models = {
                name: EventModel(model.event, design, cohort, self.seed) for name, model in models.items()
            }
        else:
            self.adjustment = adjustment
        return adjustment, models

    def _checked(self, name: str, gaps: dict[str, Tested], event: str = "") -> dict[str, Estimate]:
        """Note a check for each of the gaps, and return their estimates."""
        tests = self.comparisons * (len(self.events) if event else 1)
        self.checks += [
            Check("attribute_gap", min(gap.p_value * tests, 1), name, label, event)
            for label, gap in gaps.items()
        ]
        return {label: gap.estimate for label, gap in gaps.items()}

    def _gaps(
        self,
        name: str,
        fit: CrossFit,
        model: Residuals,
        step: Step = "site",
        small_count_correction: bool = False,
    ) -> dict[str, Tested]:
        (labels, comparator), groups = self.cohort.attributes[name], self.groups[name]
        unknown, used = labels == "", model.weight > 0  # an unknown value is not the comparator
        columns = [
            fit.ridge_residuals(np.column_stack([*groups.values(), unknown]), step),
            np.ones(len(used)),
        ]
        # Labels such as "older woman" already say which arm a visit is in.
        if pd.Series(self.cohort.in_group).groupby(labels.to_numpy()).nunique().max() > 1:
            columns.append(model.group)
        found = map(InfluenceEstimate, *model.regress(np.column_stack(columns)))
        baseline, gaps = used & (labels == comparator).to_numpy(), {}
        for (label, rows), gap in zip(groups.items(), found, strict=False):
            if loss := self.cohort.attribute_loss.get((name, label)):
                gap = replace(gap, slack=trimming_bound(model.target[baseline], loss))
            gaps[label] = self.intervals.test_between(
                gap, used & rows, baseline, self.comparisons, small_count_correction
            )
        return gaps


def _groups(labels: pd.Series, comparator: str, patient: Ints) -> dict[str, Mask]:
    """The rows of each label but the comparator and the missing one. The rarest labels are pooled."""
    compared, groups = ~labels.isin([comparator, ""]).to_numpy(), {}
    for label, rows in subgroups(labels[compared], patient[compared]).items():
        groups[label] = compared.copy()
        groups[label][compared] = rows
    return groups
