"""Rates by arm: of the urgent levels, of outcomes, and of undertriage against an expert."""

from typing import NamedTuple

import numpy as np

from audit_core.arrays import Floats, Ints, Mask
from audit_core.checks import urgent_cuts
from audit_core.estimate import Estimate
from audit_core.swap.cohort import Cohort
from audit_core.swap.features import ColumnBlock, Design, indicators
from audit_core.swap.intervals import Intervals
from audit_core.swap.learners import CrossFit
from audit_core.swap.partial import FOR_THE_GROUP, Residuals
from audit_core.swap.results import EventRates


class Event(NamedTuple):
    """Something that happened in a visit or did not, and the level within which it is compared."""

    happened: Floats  # 1, 0 or NaN
    level: Ints


def undertriage(cohort: Cohort) -> Event | None:
    """A recorded level less urgent than the expert's, compared within the expert's level."""
    if cohort.expert is None:
        return None
    return Event(np.where(cohort.expert < 0, np.nan, cohort.level > cohort.expert), cohort.expert)


def urgent_shares(cohort: Cohort, groups: dict[str, Mask], intervals: Intervals) -> dict[str, Estimate]:
    """Each group's plain share of visits at the urgent levels, with nothing taken into account."""
    is_urgent = (cohort.level <= max(urgent_cuts(cohort.scale).values(), default=0)).astype(float)
    return {label: intervals.share(is_urgent, rows) for label, rows in groups.items()}


class EventModel:
    """The partially linear model of an event, given the level and the record, among the visits where it is known.

    The level alone is not enough: within a level, older patients are admitted more often, and sicker ones are
    undertriaged less often.
    """

    def __init__(self, event: Event, design: Design, cohort: Cohort, seed: int) -> None:
        self.event, self.cohort, self.known = event, cohort, ~np.isnan(event.happened)
        level = ColumnBlock("level", "other columns", indicators(event.level), event.level.astype(float))
        design = Design([*design.blocks, level], len(self.known))
        self.fit = fit = CrossFit(design, cohort.folds(seed), cohort.weight * self.known)
        target, group = (
            fit.boosted_residuals(values.astype(float), "site", FOR_THE_GROUP)
            for values in (np.nan_to_num(event.happened), cohort.in_group)
        )
        self.residuals = Residuals(target, group, fit.weight, fit.inflation(group), cohort.excess_loss)

    def rates(self) -> tuple[EventRates, float]:
        """The event's rate in each arm, with the gap at the same level and a like record; and that gap's p-value."""
        cohort, intervals = self.cohort, Intervals(self.cohort)
        happened, position = np.nan_to_num(self.event.happened), cohort.scale.from_worst(self.event.level)
        arms = {arm: rows & self.known for arm, rows in cohort.arm_rows.items()}
        (group, comparator), slope = arms.values(), self.residuals.slope()
        difference = intervals.mean(happened, group) - intervals.mean(happened, comparator)
        raw, adjusted = (
            intervals.test_between(each, group, comparator, small_count_correction=True)
            for each in (difference, slope)
        )

        def share(rows: Mask) -> Estimate:
            return intervals.share(happened, rows) if intervals.enough(rows) else Estimate()

        rates = EventRates(
            visits=int(self.known.sum()),
            shares={arm: share(rows) for arm, rows in arms.items()},
            difference=raw.estimate.clipped(-1, 1),
            gap_at_same_level=adjusted.estimate.clipped(-1, 1),
            by_level={
                arm: {label: share(rows & (position == k)) for k, label in enumerate(cohort.scale.labels)}
                for arm, rows in arms.items()
            },
            like_record=True,
            sketches={"gap_at_same_level": cohort.keys.sketch(slope.influence)},
        )
        return rates, adjusted.p_value
