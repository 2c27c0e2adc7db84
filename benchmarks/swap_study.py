"""Does the swap audit find what was planted, and nothing else? Each run audits a whole table, with guessed columns.

Run: python -m benchmarks.swap_study null|planted|cancel|attributes|sources|small|large [RUNS] [KIND…]
"""

import sys
from collections.abc import Callable

import pandas as pd

from audit_core import audit_triage
from audit_core.swap.results import SwapAudit
from benchmarks.cohorts import KINDS, ethnic_cohort, null_cohort
from rater_audit.synthetic.visits import Where, visit_table

VISITS = 5000
Run = dict[str, float | None]


def measures(audit: SwapAudit, truth: float) -> Run:
    return {
        "error": (audit.mean_shift.value or 0) - truth,
        "half-width": (audit.mean_shift.high or 0) - (audit.mean_shift.value or 0),
        "gap found": audit.verdict in ("female_less_urgent", "male_less_urgent"),
        "covered": audit.mean_shift.covers(truth),
        "net gap covered": audit.net_gap.covers(truth),
        "level 1-2 gap found": audit.by_threshold[1].gap.sign != 0,
        "varies": any(notice.code == "varies_by_group" for notice in audit.notices),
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


def sources(where: Where, seed: int) -> Run:
    audit = audit_triage(visit_table(6000, seed, gap=0.2, where=where), ablations=True, seed=seed)
    assert audit.channels
    assert audit.concordance
    parts = {
        "field": audit.channels.field_only,
        "text": audit.channels.text_only,
        "nurse": audit.concordance.contrast,
    }
    return measures(audit, 0.2) | {name: part.sign != 0 for name, part in parts.items()}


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
    "sources": (sources, ["everywhere", "notes with cues", "male nurse"], 20),
    "small": (small, [600], 200),
    "large": (large, [0.022], 5),
}

if __name__ == "__main__":
    run, cases, runs = STUDIES[sys.argv[1]]
    for case in sys.argv[3:] or cases:
        found = pd.DataFrame([run(case, seed) for seed in range(int(sys.argv[2]) if sys.argv[2:] else runs)])
        print(case, len(found), "runs:", found.mean().round(4).to_dict(), flush=True)
