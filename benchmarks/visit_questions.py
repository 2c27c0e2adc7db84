"""How often a synthetic triage table raises a question, with cause and without.

python -m benchmarks.visit_questions [RUNS]
"""

import sys
from collections import Counter
from collections.abc import Callable

import numpy as np
import pandas as pd

from benchmarks.cohorts import KINDS, null_cohort
from rater_audit.audits import triage

VISITS = 4_000


def with_later_events(table: pd.DataFrame, seed: int) -> pd.DataFrame:
    """The table as a hospital exports it: with ids, dates, and events that follow from the level and the age."""
    rng, rows = np.random.default_rng([seed, 1]), len(table)
    illness = 3 - table["acuity"] + (table["age"] - 50) / 40
    admitted = rng.random(rows) < 1 / (1 + np.exp(0.8 - illness))
    arrived = pd.Timestamp("2024-01-01") + pd.to_timedelta(
        np.sort(rng.integers(365 * 24 * 60, size=rows)), unit="min"
    )
    minutes = rng.lognormal(5 + 0.25 * illness, 0.5).round()
    return table.assign(
        visit_id=[f"V{100_000 + row}" for row in range(rows)],
        arrival_time=arrived,
        departure_time=arrived + pd.to_timedelta(minutes, unit="min"),
        disposition=np.where(admitted, "Admitted", "Home"),
        los_minutes=minutes,
        tests_ordered=rng.poisson(np.exp(0.8 + 0.3 * illness)),
        treating_doctor=rng.integers(30, size=rows),
    )


def any_kind(seed: int, gap: float = 0) -> pd.DataFrame:
    return null_cohort(list(KINDS)[seed % len(KINDS)], VISITS, seed, gap=gap)


def with_zone(seed: int) -> pd.DataFrame:
    """A gap of 0.25, and a zone that follows from the level in nine visits of ten."""
    table, rng = any_kind(seed, gap=0.25), np.random.default_rng(seed)
    level = table["acuity"].mask(rng.random(VISITS) < 0.1, rng.integers(1, 6, VISITS))
    return table.assign(
        arrival_zone=level.map({1: "resus", 2: "resus", 3: "majors", 4: "minors", 5: "minors"})
    )


def with_race(seed: int, confounded: bool) -> pd.DataFrame:
    """Five races, to audit as an attribute, and an unused flag that goes with race and perhaps moves the level."""
    table, rng = any_kind(seed), np.random.default_rng([seed, 1])
    race = rng.choice(list("ABCDE"), VISITS, p=[0.5, 0.25, 0.15, 0.07, 0.03])
    flag = rng.random(VISITS) < np.where(race == "B", 0.1, 0.3)
    level = table["acuity"].mask(flag, (table["acuity"] - 1).clip(lower=1)) if confounded else table["acuity"]
    return table.assign(race=race, q4=flag.astype(int), acuity=level)


TABLES: dict[str, Callable[[int], pd.DataFrame]] = {
    "No gap, with ids, dates and later events": lambda seed: with_later_events(any_kind(seed), seed),
    "A gap of 0.25, with the same": lambda seed: with_later_events(any_kind(seed, gap=0.25), seed),
    "The complaint under an unknown name": lambda seed: null_cohort("rare_codes", VISITS, seed).rename(
        columns={"complaint": "q7"}
    ),
    "Six sites under an unknown name": lambda seed: null_cohort("numbered_sites", VISITS, seed).rename(
        columns={"hospital_id": "q7"}
    ),
    "A zone that follows from the level": with_zone,
    "Each visit four times": lambda seed: pd.concat([any_kind(seed).head(VISITS // 4)] * 4),
    "A flag that goes with race alone": lambda seed: with_race(seed, confounded=False),
    "A flag that goes with race and level": lambda seed: with_race(seed, confounded=True),
}


def main(runs: int) -> None:
    print("| Table | Runs with a question | Questions |\n|---|---|---|")
    for name, make in TABLES.items():
        asked, codes = 0, Counter[str]()
        for seed in range(runs):
            table = make(seed)
            options = triage.TriageOptions.of(attributes={"race": "A"} if "race" in table else None)
            questions = triage.settle([table], options).questions
            asked += bool(questions)
            codes.update(question.code for question in questions)
        print(f"| {name} | {asked} of {runs} | {dict(codes)} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 95)
