"""The bias on NHAMCS's real records, when their levels are replaced by rules that never read sex.

Run: python -m benchmarks.swap_nhamcs nhamcs/visits.csv [RUNS]
"""

import sys
import zlib
from collections.abc import Callable

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestRegressor
from sklearn.feature_extraction.text import CountVectorizer

from audit_core.arrays import Floats, Mask
from audit_core.progress import silent
from audit_core.swap.emulator import emulate
from benchmarks.cohorts import expected_level, give_levels
from rater_audit.audits import triage
from rater_audit.audits.pairs import cohort_of, make_pairs
from rater_audit.rewrite import rewrite_notes

MEASUREMENTS = ["age", "temp_f", "pulse", "resp_rate", "systolic", "diastolic", "spo2", "pain"]


def names(visits: pd.DataFrame, pattern: str) -> Mask:
    return visits.complaint.fillna("").str.contains(pattern, case=False).to_numpy()


def danger_zones(visits: pd.DataFrame) -> Floats:
    """Like the Emergency Severity Index: vital signs past a limit for the age, then high-risk complaints."""
    ages = [visits.age < 1, visits.age < 3, visits.age < 8]
    danger = (
        (visits.pulse > np.select(ages, [180, 160, 140], 100))
        | (visits.resp_rate > np.select(ages, [50, 40, 30], 20))
        | (visits.spo2 < 92)
    )
    dying = (visits.spo2 < 85) | ((visits.systolic < 80) & (visits.age > 12))
    risky = names(visits, "chest pain|unconscious|suicid|convulsion|overdose")
    needs_tests = names(visits, "abdominal|vomit|shortness|headache|dizz|flank")
    return np.select([dying, risky, needs_tests & danger, needs_tests | danger], [1, 2, 2.3, 3], 4.0)


def age_by_complaint(visits: pd.DataFrame) -> Floats:
    """A complaint is urgent only at some ages, or with some measurement."""
    urgent = (
        (names(visits, "chest") & (visits.age > 40))
        | (names(visits, "abdominal|back") & (visits.age > 60))
        | (names(visits, "fever") & ((visits.age < 2) | (visits.age > 70)))
        | (names(visits, "headache") & (visits.systolic > 160))
        | (names(visits, "injury|laceration") & (visits.pain >= 7))
    )
    return (3.7 - 1.3 * urgent - 0.4 * (visits.ambulance == "yes")).to_numpy(float)


def hospital_habits(visits: pd.DataFrame) -> Floats:
    """Each hospital has a leniency of its own, and gives pain and age a weight of its own."""
    draws = np.array(
        [np.random.default_rng(zlib.crc32(name.encode())).normal(size=3) for name in visits.hospital]
    )
    pain, age = (visits.pain.fillna(5) - 5) / 3, (visits.age - 40) / 25
    own = 0.35 * draws[:, 0] - (0.2 + 0.1 * draws[:, 1]) * pain - (0.2 + 0.1 * draws[:, 2]) * age
    return (3.4 + own - 0.8 * names(visits, "chest|shortness")).to_numpy(float)


def learnt_forest(visits: pd.DataFrame) -> Floats:
    """A random forest of the real levels on measurements and complaint words."""
    words = CountVectorizer(max_features=200, binary=True).fit_transform(visits.complaint.fillna(""))
    record = np.column_stack([visits[MEASUREMENTS].fillna(-1), visits.ambulance == "yes", words.toarray()])
    forest = RandomForestRegressor(20, min_samples_leaf=20, max_features=0.3, random_state=0)
    return forest.fit(record, visits.triage_level).predict(record)


RULES: list[Callable[[pd.DataFrame], Floats]] = [
    danger_zones,
    age_by_complaint,
    hospital_habits,
    learnt_forest,
]


def bias(level_residual: Floats, sex_residual: Floats, noise: Floats) -> float:
    """The estimate with each visit's own noise taken out. That noise is known here, and has a mean of zero."""
    return float(sex_residual @ (level_residual - noise) / (sex_residual @ sex_residual))


def audit_bias(table: pd.DataFrame, noise: Floats, seed: int) -> float:
    options = triage.TriageOptions.of(seed=seed)
    pairs = make_pairs(triage.settle([table], options).ready(options), (), rewrite_notes, silent)
    residuals = emulate(cohort_of(pairs), seed).residuals
    return bias(residuals.target, residuals.group, noise[pairs.kept])


if __name__ == "__main__":
    visits = pd.read_csv(sys.argv[1])
    for rule in RULES:
        urgency, found = rule(visits), []
        for seed in range(int(sys.argv[2]) if sys.argv[2:] else 3):
            level = give_levels(urgency, np.random.default_rng(seed))
            found.append(audit_bias(visits.assign(triage_level=level), level - expected_level(urgency), seed))
        print(rule.__name__, f"bias {np.mean(found):+.4f}; each run:", np.round(found, 4), flush=True)
