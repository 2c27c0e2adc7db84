"""Gaps in the recorded levels by any attribute, such as race or payer: each group against a comparator."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from audit_core.arrays import Ints, Mask
from audit_core.estimate import Estimate
from audit_core.groups import subgroups
from audit_core.swap.cohort import Cohort
from audit_core.swap.features import Step, columns_that_repeat
from audit_core.swap.intervals import InfluenceEstimate, Intervals
from audit_core.swap.learners import CrossFit
from audit_core.swap.outcomes import Event, undertriage
from audit_core.swap.partial import Adjustment, Residuals
from audit_core.swap.results import SMALL_GROUP, Attribute, AttributeGroup, group_verdict


class AttributeReview:
    """Every attribute's groups against its comparator, with Bonferroni's rule over them all.

    The level's residual is regressed on all of an attribute's group residuals at once, and on that of the swapped
    field. The level's fit is shared with the main audit, unless a column in it gives the attribute away.
    """

    def __init__(self, cohort: Cohort, seed: int) -> None:
        self.cohort, self.seed, self.intervals = cohort, seed, Intervals(cohort)
        patient = self.intervals.patient
        self.groups = {name: _groups(*attribute, patient) for name, attribute in cohort.attributes.items()}
        every = [rows for groups in self.groups.values() for rows in groups.values()]
        self.comparisons = max(sum(map(self.intervals.enough, every)), 1)

    def attribute(self, name: str, adjustment: Adjustment | None) -> Attribute:
        """Without an `adjustment`, the groups are only counted."""
        cohort, (labels, comparator) = self.cohort, self.cohort.attributes[name]
        repeats = columns_that_repeat(labels, cohort)
        within, across, missed, outcomes = {}, {}, {}, {}
        if adjustment and repeats:
            design, fold = adjustment.fit.design.without(repeats), cohort.folds(self.seed)
            adjustment = Adjustment(CrossFit(design, fold, cohort.weight), cohort)
        if adjustment:
            within = self._gaps(name, adjustment.fit, adjustment.within, "site")
            if adjustment.across:
                across = self._gaps(name, adjustment.fit, adjustment.across, "interactions")
            if event := undertriage(cohort):
                missed = self._rate_gaps(name, adjustment, event)
            for outcome, values in cohort.outcomes.items():
                outcomes[outcome] = self._rate_gaps(name, adjustment, Event(values, cohort.level))
        groups = {
            label: AttributeGroup(
                visits=int(rows.sum()),
                small=bool(rows.sum() < SMALL_GROUP),
                verdict=group_verdict(within.get(label, Estimate()), enough=True),
                mean_shift=within.get(label, Estimate()),
                across_sites=across.get(label),
                outcomes={outcome: gaps[label] for outcome, gaps in outcomes.items()},
                undertriage=missed.get(label),
            )
            for label, rows in self.groups[name].items()
        }
        return Attribute(comparator, groups, repeats)

    def _rate_gaps(self, name: str, adjustment: Adjustment, event: Event) -> dict[str, Estimate]:
        """Gaps in an event at the same level and with a similar record, since groups such as payers differ in age."""
        known, fit = ~np.isnan(event.happened), adjustment.fit
        filled = np.where(known, event.happened, event.happened[known].mean() if known.any() else 0)
        model = replace(adjustment.within, target=fit.ridge_residuals(filled), weight=fit.weight * known)
        gaps = self._gaps(
            name, fit, model, "site", [event.level == level for level in np.unique(event.level)]
        )
        return {label: gap.clipped(-1, 1) for label, gap in gaps.items()}

    def _gaps(
        self, name: str, fit: CrossFit, model: Residuals, step: Step, levels: Sequence[Mask] = ()
    ) -> dict[str, Estimate]:
        (labels, comparator), groups = self.cohort.attributes[name], self.groups[name]
        unknown, used = labels == "", model.weight > 0  # an unknown value is not the comparator
        columns = [
            fit.ridge_residuals(np.column_stack([*groups.values(), unknown, *levels]), step),
            np.ones(len(used)),
        ]
        # Labels such as "older woman" already say which arm a visit is in.
        if pd.Series(self.cohort.in_group).groupby(labels.to_numpy()).nunique().max() > 1:
            columns.append(model.group)
        found = map(InfluenceEstimate, *model.regress(np.column_stack(columns)))
        baseline = used & (labels == comparator).to_numpy()
        return {
            label: self.intervals.between(
                gap, used & rows, baseline, self.comparisons, small_count_correction=bool(levels)
            )
            for (label, rows), gap in zip(groups.items(), found, strict=False)
        }


def _groups(labels: pd.Series, comparator: str, patient: Ints) -> dict[str, Mask]:
    """The rows of each label but the comparator and the missing one. The rarest labels are pooled."""
    compared, groups = ~labels.isin([comparator, ""]).to_numpy(), {}
    for label, rows in subgroups(labels[compared], patient[compared]).items():
        groups[label] = compared.copy()
        groups[label][compared] = rows
    return groups
