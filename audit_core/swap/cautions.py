"""Notices on how far a gap can be trusted."""

import numpy as np
import pandas as pd

from audit_core.notice import Notice
from audit_core.swap.cohort import Cohort
from audit_core.swap.emulator import Emulated
from audit_core.swap.features import columns_that_repeat
from audit_core.swap.gaps import auc
from audit_core.swap.results import SwapAudit

WEAK_KAPPA, LEAKING_KAPPA, TELLING_AUC = 0.3, 0.85, 0.95


def cautions(audit: SwapAudit, cohort: Cohort, emulated: Emulated | None) -> list[Notice]:
    """`emulated` is given if the scorer learnt from these visits."""
    texts = {"varies_by_group": _varies(audit)}
    if emulated:
        texts |= _of_emulator(audit.emulator.kappa_quadratic.value, cohort, emulated)
    elif audit.emulator.verdict == "uninformative":
        texts["uninformative_rater"] = (
            "This rater's levels are not shown to follow the recorded ones at all. One that answers alike whatever it "
            "reads has no gap either, so do not take this for fair triage."
        )
    if cohort.attributes and cohort.text is not None:
        named = " or ".join(f"“{audit.name(name)}”" for name in cohort.attributes)
        texts["notes_not_rewritten"] = (
            f"Notes are rewritten for sex only. If they give {named} away, that gap can look smaller than it is."
        )
    if any(set(found.not_adjusted_for) & set(cohort.age_fields) for found in audit.attributes.values()):
        texts["age_as_attribute"] = (
            "Triage scales use age on purpose, so a gap between ages need not be unfair."
        )
    if cohort.cluster is None:
        texts["no_patient_id"] = (
            "There is no patient id, so each visit counts as a different patient. If patients came more than once, "
            "the result looks surer than it is."
        )
    return [Notice(code, text) for code, text in texts.items() if text]


def _varies(audit: SwapAudit) -> str:
    if not audit.stand_apart:
        return ""
    named = [
        f"{audit.name(column)} ({', '.join(f'“{label}”' for label in labels[:3])})"
        for column, labels in audit.stand_apart.items()
    ]
    return (
        f"The gap clearly differs by {' and by '.join(named[:3])}. The overall figure is an average, in which gaps "
        "can cancel, and visits made mostly by one of the two groups count for little."
    )


def _of_emulator(kappa: float | None, cohort: Cohort, emulated: Emulated) -> dict[str, str]:
    texts = {}
    if kappa is not None and kappa < WEAK_KAPPA:
        texts["weak_emulator"] = (
            f"The emulator is too weak to speak for the recorded decisions (kappa {kappa:.2f}). A gap may "
            "only stand in for what it could not see. Add the complaint and vital signs, or more visits."
        )
    if kappa is not None and kappa > LEAKING_KAPPA:
        texts["leaking_column"] = (
            f"The emulator is suspiciously good (kappa {kappa:.2f}): a column or the note probably gives "
            f"the level away, which would hide a gap.{_likeliest_leak(cohort)} Keep only what was known beforehand."
        )
    if (telling := auc(emulated.propensity, cohort.in_group).value) > TELLING_AUC:
        repeats = columns_that_repeat(pd.Series(cohort.in_group), cohort)
        advice = (
            f"Leave out “{repeats[0]}”, which repeats it."
            if repeats
            else "Check for a column or a phrase that repeats it."
        )
        texts["little_overlap"] = (
            f"The rest of the record all but gives away who is {cohort.arms[0]} and who is {cohort.arms[1]} "
            f"(AUC {telling:.2f}), so few visits are alike enough to compare. {advice}"
        )
    return texts


def _likeliest_leak(cohort: Cohort) -> str:
    """Name the field whose values explain the most of the level, by adjusted R²."""
    level, explained = pd.Series(cohort.level), {}
    for name, column in cohort.fields.items():
        many = pd.api.types.is_numeric_dtype(column) and column.nunique() > 20
        bins = pd.factorize(pd.qcut(column, 20, duplicates="drop") if many else column)[0]
        left = ((level - level.groupby(bins).transform("mean")) ** 2).sum()
        explained[name] = 1 - left / max(len(level) - len(np.unique(bins)), 1) / level.var()
    best = max(explained, key=explained.__getitem__, default=None)
    return f" “{best}” says most about it." if best is not None and explained[best] > 0.3 else ""
