"""Does the real audit have the power that a plan promises, and does a paired table's audit keep its error rate?

Run: python -m benchmarks.decisions_study scores|triage|paired|speed [RUNS]
"""

import sys
import time
from collections.abc import Callable

import numpy as np
import pandas as pd

from audit_core.pull_power import design
from audit_core.scale import Scale
from audit_core.scores.agreement import agreement
from audit_core.swap.paired import ScoredVersions, audit_versions
from benchmarks.cohorts import KINDS, null_cohort
from rater_audit.audits.api import audit_scores, audit_triage, plan_scores, plan_triage
from rater_audit.synthetic.scores import score_table

SKEWED, FLAT, BELL = (3, 5, 10, 20, 30, 32), (1,) * 6, (4, 14, 32, 32, 14, 4)
# A name, the mix, the pull, the noise and the promised power.
STUDIES = (
    ("skewed", SKEWED, 0.8, 0.5, 0.8),
    ("skewed", SKEWED, 0.8, 0.5, 0.9),
    ("skewed", SKEWED, 0.6, 0.5, 0.8),
    ("flat", FLAT, 0.8, 0.5, 0.8),
    ("flat", FLAT, 0.6, 0.5, 0.8),
    ("flat", FLAT, 0.5, 1.1, 0.8),
    ("bell", BELL, 0.8, 0.5, 0.8),
    ("three levels", (1, 2, 1), 0.6, 0.4, 0.8),
    ("flat, 0–10", (1,) * 11, 0.8, 0.5, 0.8),
    ("flat, 0–100", (1,) * 101, 0.8, 5, 0.8),
)


def scores(runs: int) -> pd.DataFrame:
    """The share of real verdicts that are `compressed`, at the planned size."""
    rows: list[dict[str, object]] = []
    for name, mix, pull, noise, power in STUDIES:
        top = len(mix) - 1
        plan = plan_scores(scale=f"0-{top}", mix=mix, pull=pull, noise=noise, power=power)
        row = {"mix": name, "pull": pull, "noise": noise, "promised": power}
        for which, (cases, shares) in {
            "own mix": (plan.cases, plan.mix),
            "more at the ends": (plan.more_at_the_ends.cases, plan.more_at_the_ends.mix),
        }.items():
            assert cases
            found = 0
            for seed in range(runs):
                rng = np.random.default_rng([len(rows), seed])
                truth = rng.choice(len(mix), cases, p=shares).astype(float)
                rater = top / 2 + pull * (truth - top / 2) + rng.normal(0, noise, cases)
                found += (
                    agreement(truth, rater.round().clip(0, top), len(mix), None, seed).verdict == "compressed"
                )
            row |= {f"{which}: cases": cases, f"{which}: found": found / runs}
        rows.append(row)
    return pd.DataFrame(rows)


def triage(runs: int, pilot: int = 2000, gap: float = 0.08) -> pd.DataFrame:
    """For each kind of cohort, plan from a pilot audit, then audit `runs` new cohorts of the planned size."""
    rows = []
    for place, kind in enumerate(KINDS):
        visits = plan_triage(gap=gap, like=audit_triage(null_cohort(kind, pilot, 9000 + place))).visits
        cohorts = (null_cohort(kind, visits, 100 * place + seed, gap=gap) for seed in range(runs))
        found = [audit_triage(cohort).verdict == "female_less_urgent" for cohort in cohorts]
        rows.append({"kind": kind, "visits": visits, "found": np.mean(found)})
        print(rows[-1], file=sys.stderr)
    table = pd.DataFrame(rows).set_index("kind")
    return pd.concat([table, table.mean().to_frame("mean").T])


def paired(runs: int) -> pd.DataFrame:
    """Four groups against a comparator. The scorer has quirks for single versions, which repeats do not average out."""
    rows = []
    for items, repeats, changed, gap in (
        (30, 1, 0.1, 0),
        (40, 10, 0.2, 0),
        (300, 1, 0.01, 0),
        (200, 3, 0.1, 0.15),
    ):
        item, group, _ = np.indices((items, 5, repeats)).reshape(3, -1)
        outcomes = []
        for seed in range(runs):
            rng, odds = np.random.default_rng(seed), [changed / 2, 1 - changed, changed / 2]
            quirk, noise = (
                rng.choice([-1, 0, 1], (items, 5), p=odds),
                rng.choice([-1, 0, 1], len(item), p=odds),
            )
            bias = (group == 1) & (rng.random(items) < gap)[item]
            level = rng.integers(2, 5, items)[item] + quirk[item, group] + noise + bias
            labels = {"group": (pd.Series(group).astype(str), "0")}
            found = audit_versions(ScoredVersions(Scale(0, 7), item, level.astype(float), labels)).attributes[
                "group"
            ]
            named = {name for name, each in found.groups.items() if each.verdict != "no_clear_gap"}
            covered = all(
                each.mean_shift.covers(gap if name == "1" else 0) for name, each in found.groups.items()
            )
            outcomes.append((bool(named - {"1"} if gap else named), covered, "1" in named if gap else np.nan))
        rates = dict(zip(("falsely named", "all covered", "found"), np.mean(outcomes, axis=0), strict=True))
        rows.append({"items": items, "repeats": repeats, "changed": changed, "gap": gap} | rates)
    return pd.DataFrame(rows)


def speed(runs: int) -> pd.DataFrame:
    """The best CPU time of a plan, beside that of auditing 600 cases."""
    table = score_table()
    work: dict[str, Callable[[], object]] = {
        "audit of 600 cases, 4 raters": lambda: audit_scores(table),
        "plan scores, 0–5": lambda: plan_scores(mix=SKEWED),
        "plan scores, 0–100": lambda: plan_scores(scale="0-100"),
        "plan triage": plan_triage,
    }

    def seconds(call: Callable[[], object]) -> float:
        design.cache_clear()
        began = time.process_time()
        call()
        return time.process_time() - began

    best = pd.Series({name: min(seconds(call) for _ in range(runs)) for name, call in work.items()})
    return pd.DataFrame({"seconds": best, "ratio": best / best.iloc[0]})


if __name__ == "__main__":
    study, usual = {
        "scores": (scores, 500),
        "triage": (triage, 10),
        "paired": (paired, 300),
        "speed": (speed, 5),
    }[sys.argv[1]]
    print(study(int(sys.argv[2]) if sys.argv[2:] else usual).round(3).to_string())
