"""What followed the recorded levels, by arm: outcomes, and undertriage against an expert."""

from typing import NamedTuple

import numpy as np

from audit_core.arrays import Floats, Ints, Mask
from audit_core.estimate import Estimate
from audit_core.swap.cohort import Cohort
from audit_core.swap.features import ColumnBlock, Design, indicators, site_blocks
from audit_core.swap.intervals import Intervals
from audit_core.swap.learners import CrossFit
from audit_core.swap.partial import Residuals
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


def compare_arms(event: Event, cohort: Cohort, seed: int) -> EventRates:
    """The event's rate in each arm, and the partially linear model of it given only the level and the site."""
    intervals, known = Intervals(cohort), ~np.isnan(event.happened)
    happened, position = np.nan_to_num(event.happened), cohort.scale.from_worst(event.level)
    arms = dict(zip(cohort.arms, (cohort.in_group & known, ~cohort.in_group & known), strict=True))
    group, comparator = arms.values()

    design = Design(
        [ColumnBlock("level", "other columns", indicators(event.level)), *site_blocks(cohort)], len(known)
    )
    fit = CrossFit(design, cohort.folds(seed), cohort.weight * known)
    target, attribute = fit.ridge_residuals(np.column_stack([happened, cohort.in_group])).T
    same_level = Residuals(target, attribute, fit.weight, fit.inflation(attribute)).slope()
    difference = intervals.mean(happened, group) - intervals.mean(happened, comparator)

    def share(rows: Mask) -> Estimate:
        return intervals.share(happened, rows) if intervals.enough(rows) else Estimate()

    return EventRates(
        visits=int(known.sum()),
        shares={arm: share(rows) for arm, rows in arms.items()},
        difference=intervals.between(difference, group, comparator, small_count_correction=True).clipped(
            -1, 1
        ),
        gap_at_same_level=intervals.between(
            same_level, group, comparator, small_count_correction=True
        ).clipped(-1, 1),
        by_level={
            arm: {label: share(rows & (position == k)) for k, label in enumerate(cohort.scale.labels)}
            for arm, rows in arms.items()
        },
    )
