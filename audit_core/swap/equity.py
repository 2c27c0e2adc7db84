"""Adds attribute, outcome and undertriage comparisons to an audit. They describe the recorded levels."""

from dataclasses import replace

from audit_core.checks import UNDERTRIAGE, Check
from audit_core.swap.attributes import AttributeReview
from audit_core.swap.cohort import Cohort
from audit_core.swap.emulator import Emulated
from audit_core.swap.features import build_design
from audit_core.swap.outcomes import Event, EventModel, undertriage
from audit_core.swap.results import SwapAudit


def add_equity(
    audit: SwapAudit, cohort: Cohort, emulated: Emulated | None, readable: Cohort | None
) -> tuple[SwapAudit, list[Check]]:
    """The audit with those comparisons, and their checks.

    `readable` adds the visits without a counterpart to `cohort`. Undertriage needs none, so they count there.
    """
    events = {name: Event(values, cohort.level) for name, values in cohort.outcomes.items()}
    if (missed := undertriage(cohort)) and (cohort.attributes or not readable):
        events[UNDERTRIAGE] = missed
    models, checks, outcomes = {}, [], {}
    if events or cohort.attributes:
        design = emulated.adjustment.fit.design if emulated else build_design(cohort)
        models = {name: EventModel(event, design, cohort, audit.seed) for name, event in events.items()}
        review = AttributeReview(
            cohort, design, emulated.adjustment if emulated else None, models, audit.seed
        )
        audit = replace(audit, attributes={name: review.attribute(name) for name in cohort.attributes})
        checks = review.checks
    for name in cohort.outcomes:
        outcomes[name], p_value = models[name].rates()
        checks.append(Check("outcome_gap", min(p_value * len(cohort.outcomes), 1), event=name))
    of_undertriage = models.get(UNDERTRIAGE) if missed else None
    if readable and (missed := undertriage(readable)):
        of_undertriage = EventModel(missed, build_design(readable), readable, audit.seed)
    if of_undertriage:
        rates, p_value = of_undertriage.rates()
        audit = replace(audit, undertriage=rates)
        checks.append(Check("undertriage_gap", p_value))
    return replace(audit, outcomes=outcomes), checks
