"""Does the swap audit find what was planted, and nothing else? Each run audits a whole table, with guessed columns.

Run: python -m benchmarks.swap_study null|planted|cancel|attributes|small|large [RUNS] [KIND…]
"""

import sys
from collections.abc import Callable

import pandas as pd

from audit_core import audit_triage
from audit_core.swap.results import SwapAudit
from benchmarks.cohorts import KINDS, ethnic_cohort, null_cohort

VISITS = 5000
Run = dict[str, float | None]


def measures(audit: SwapAudit, truth: float) -> Run:
    return {
        "error": (audit.mean_shift.value or 0) - truth,
        "half-width": (audit.mean_shift.high or 0) - (audit.mean_shift.value or 0),
        "gap found": audit.verdict in ("female_less_urgent", "male_less_urgent"),
        "covered": audit.mean_shift.covers(truth),
        "net gap covered": audit.net_gap.covers(truth),
        "urgent gap found": any(finding.code == "urgent_gap" for finding in audit.findings),
        "varies": bool(audit.stand_apart),
    }


def null(kind: str, seed: int) -> Run:
    return measures(audit_triage(null_cohort(kind, VISITS, seed), seed=seed), 0)


def planted(gap: float, seed: int) -> Run:
    """The kinds of cohort take turns."""
    kind = list(KINDS)[seed % len(KINDS)]
    return measures(audit_triage(null_cohort(kind, VISITS, 1000 + seed, gap=gap), seed=seed), gap)


def attributes(gap: float, seed: int) -> Run:
    table = ethnic_cohort(list(KINDS)[seed % len(KINDS)], VISITS, 2000 + seed, gap=gap)
    groups = audit_triage(table, attributes=["ethnicity=A"], seed=seed).attributes["ethnicity"].groups
    named = {label for label, group in groups.items() if group.verdict in ("less_urgent", "more_urgent")}
    return {
        "error": (groups["C"].mean_shift.value or 0) - gap,
        "C found": groups["C"].verdict == "less_urgent",
        "falsely named": bool(named - {"C"} if gap else named),
    }


def small(visits: int, seed: int) -> Run:
    table = ethnic_cohort(list(KINDS)[seed % len(KINDS)], visits, 4000 + seed)
    audit = audit_triage(table, attributes=["ethnicity=A"], seed=seed)
    named = any(group.mean_shift.sign for group in audit.attributes["ethnicity"].groups.values())
    return measures(audit, 0) | {"falsely named": named}


def large(gap: float, seed: int) -> Run:
    return measures(audit_triage(null_cohort("age_complaint", 140_000, seed, gap=gap), seed=seed), gap)


STUDIES: dict[str, tuple[Callable[..., Run], list[str | float], int]] = {  # a run, its cases, runs of each
    "null": (null, [*KINDS], 100),
    "planted": (planted, [0.1], 200),
    "cancel": (null, ["cancel"], 50),
    "attributes": (attributes, [0, 0.2], 100),
    "small": (small, [600], 200),
    "large": (large, [0.022], 5),
}

if __name__ == "__main__":
    run, cases, runs = STUDIES[sys.argv[1]]
    for case in sys.argv[3:] or cases:
        found = pd.DataFrame([run(case, seed) for seed in range(int(sys.argv[2]) if sys.argv[2:] else runs)])
        print(case, len(found), "runs:", found.mean().round(4).to_dict(), flush=True)
