"""How often reading a synthetic triage table raises each notice, with cause and without.

python -m benchmarks.visit_checks [RUNS]
"""

import sys
from collections import Counter
from collections.abc import Callable

import numpy as np
import pandas as pd

from benchmarks.cohorts import KINDS, null_cohort
from rater_audit.files.table import from_frame
from rater_audit.study.visits.guess import guess_visits
from rater_audit.study.visits.records import read_visits

VISITS = 5_000
CODES = ("left_out_column", "uneven_exclusion", "repeat_visitors")


def harmless(seed: int) -> pd.DataFrame:
    """Any kind of cohort, with unused columns that go with sex, the pulse or nothing, and levels lost at random."""
    table, rng = null_cohort(list(KINDS)[seed % len(KINDS)], VISITS, seed), np.random.default_rng(seed)
    return table.assign(
        q1=rng.normal(table.sex == "F").round(1),
        q2=rng.normal(table.pulse.fillna(85) / 17).round(1) if "pulse" in table else 0,
        q3=rng.integers(30, size=VISITS),
        acuity=table.acuity.mask(rng.random(VISITS) < 0.1),
    )


def lopsided(seed: int) -> pd.DataFrame:
    table, chance = null_cohort("danger_zones", VISITS, seed), np.random.default_rng(seed).random(VISITS)
    return table.assign(acuity=table.acuity.mask(chance < np.where(table.sex == "F", 0.1, 0.05)))


def unnamed_complaint(seed: int) -> pd.DataFrame:
    table = null_cohort("danger_zones", VISITS, seed)
    return table.drop(columns="complaint").assign(q7=pd.factorize(table.complaint)[0])


def with_race(seed: int, confounded: bool) -> pd.DataFrame:
    """Five races, to audit as an attribute, and an unused flag that goes with race and perhaps moves the level."""
    table, rng = harmless(seed), np.random.default_rng([seed, 1])
    race = rng.choice(list("ABCDE"), VISITS, p=[0.5, 0.25, 0.15, 0.07, 0.03])
    flag = rng.random(VISITS) < np.where(race == "B", 0.1, 0.3)
    level = table.acuity.mask(flag, (table.acuity - 1).clip(lower=1)) if confounded else table.acuity
    return table.assign(race=race, q4=flag.astype(int), acuity=level)


TABLES: dict[str, Callable[[int], pd.DataFrame]] = {
    "Nothing wrong": harmless,
    "Complaint codes under an unknown name": unnamed_complaint,
    "40 sites under an unknown name": lambda seed: null_cohort("forty_sites", VISITS, seed).rename(
        columns={"hospital_id": "q7"}
    ),
    "Five races, and a flag that goes with race alone": lambda seed: with_race(seed, confounded=False),
    "Five races, and a flag that goes with race and level": lambda seed: with_race(seed, confounded=True),
    "No level for 10% of women and 5% of men": lopsided,
    "Five visits a patient, and no id": lambda seed: null_cohort("repeat_visitors", VISITS, seed).drop(
        columns="patient_id"
    ),
}


def main(runs: int) -> None:
    print(f"| Table | {' | '.join(f'`{code}`' for code in CODES)} |\n|{'---|' * (1 + len(CODES))}")
    for name, make in TABLES.items():
        raised = Counter[str]()
        for seed in range(runs):
            table = from_frame(make(seed))
            plan = guess_visits(table, attributes=(("race", "A"),) if "race" in table.frame else ())
            raised.update({notice.code for notice in read_visits(table, plan).notices})
        print(f"| {name} | {' | '.join(str(raised[code]) for code in CODES)} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 50)
