"""Notices on what a gap covers. Each leaves the findings true as they are worded."""

import pandas as pd

from audit_core.notice import Notice
from audit_core.swap.cohort import Cohort
from audit_core.swap.emulator import Emulated
from audit_core.swap.features import columns_that_repeat
from audit_core.swap.gaps import auc
from audit_core.swap.results import SwapAudit
from audit_core.swap.scored import Scored

WEAK_KAPPA, TELLING_AUC = 0.3, 0.95


def limits(audit: SwapAudit, cohort: Cohort, scored: Scored) -> list[Notice]:
    emulated = scored if isinstance(scored, Emulated) else None
    notices, kappa = [], audit.emulator.kappa_quadratic.value
    if emulated and kappa is not None and kappa < WEAK_KAPPA:
        text = (
            f"The columns in use explain little of the levels (kappa {kappa:.2f}). Visits with a like record are "
            "alike in those columns only."
        )
        notices.append(Notice("weak_emulator", text))
    if emulated and (telling := auc(emulated.propensity, cohort.in_group).value) > TELLING_AUC:
        repeats = columns_that_repeat(pd.Series(cohort.in_group), cohort)
        text = (
            f"{f'“{audit.name(repeats[0])}”' if repeats else 'The rest of the record'} all but says who is "
            f"{cohort.arms[0]} and who is {cohort.arms[1]} (AUC {telling:.2f}). Only the visits that it leaves open "
            f"are compared, which are worth about {emulated.comparable_visits:,.0f} of each."
        )
        notices.append(Notice("little_overlap", text))
    if not emulated and audit.emulator.verdict == "uninformative":
        text = "This rater's levels are not shown to follow the recorded ones."
        notices.append(Notice("uninformative_rater", text))
    if any(set(found.not_adjusted_for) & set(cohort.age_fields) for found in audit.attributes.values()):
        text = "Triage scales use age on purpose, so a gap between ages need not be unfair."
        notices.append(Notice("age_as_attribute", text))
    if cohort.cluster is None:
        text = "There is no patient id, so each visit counts as a different patient."
        notices.append(Notice("no_patient_id", text))
    return notices
