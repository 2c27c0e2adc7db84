"""How often does the interval of a change at a date cover the truth, and how often is a planted fall found?

Run: python -m benchmarks.change_study RUNS [CASE…]
"""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtr

from audit_core.arrays import Floats, Mask
from audit_core.estimate import Estimate
from audit_core.swap.cohort import Split
from audit_core.swap.results import SwapAudit
from benchmarks.cohorts import Ward, give_levels, make_ward
from benchmarks.finding_cases import audit_records, fair_model, fair_records

VISITS = 1200
# Wards in which the level is no sum of columns: thresholds, points, and effects that depend on age.
UNLIKE_THE_MODEL = ("danger_zones", "children", "age_complaint", "early_warning_score", "ambulance_by_age")


class Run(NamedTuple):
    audit: SwapAudit
    changes: list[tuple[Estimate | None, float]]  # each estimate, with its truth


def two_sides(
    ward: Ward, after: Mask, gap: ArrayLike, urgency: Floats | None = None, **more: Any
) -> SwapAudit:
    """The audit of a ward's visits, with the mean shift `gap` planted in each."""
    urgency, gaps = ward.urgency if urgency is None else urgency, np.broadcast_to(gap, after.shape)
    level = np.zeros(len(after), np.int64)
    for rows in ~after, after:
        level[rows] = give_levels(urgency[rows], ward.rng, gaps[rows])
    return audit_records(
        level,
        ward.female,
        dict(ward.table.drop(columns=["sex", "patient_id"], errors="ignore")),
        subgroups={"half": pd.Series(pd.Categorical.from_codes(after.astype(int), ["1", "2"], ordered=True))},
        period="half",
        split=Split("2024-07-01", 0.5, after.astype(np.int64)),
        **more,
    )


def _ward(seed: int, visits: int = VISITS) -> Ward:
    return make_ward(UNLIKE_THE_MODEL[seed % len(UNLIKE_THE_MODEL)], visits, seed)


def _fall(ward: Ward, after: Mask, **more: Any) -> Run:
    audit = two_sides(ward, after, np.where(after, 0.1, 0.3) * ward.female, **more)
    return Run(audit, [(audit.change, -0.2)])


def two_thirds_fall(seed: int, visits: int = VISITS) -> Run:
    """The gap against women falls from 0.3 of a level to 0.1 halfway through."""
    return _fall(_ward(seed, visits), np.arange(visits) >= visits / 2)


def only_100_visits_after(seed: int) -> Run:
    return _fall(_ward(seed), np.arange(VISITS) < 100)


def returning_patients(seed: int) -> Run:
    """Patients come about five times, on both sides of the date, each with a frailty that is never written down."""
    ward = make_ward("repeat_visitors", VISITS, seed)
    return _fall(ward, np.arange(VISITS) >= VISITS / 2, cluster=pd.factorize(ward.table["patient_id"])[0])


def survey_weights(seed: int) -> Run:
    """In 60 sampling units, the visits that weigh four times as much lose a gap of 0.4, and the others keep none."""
    ward, after, unit = _ward(seed), np.arange(VISITS) >= VISITS / 2, np.arange(VISITS) % 60
    heavy = ward.rng.random(VISITS) < 0.2
    gap = (0.4 * (heavy & ~after) + ward.rng.uniform(0, 0.2, (60, 2))[unit, 1 * after]) * ward.female
    audit = two_sides(ward, after, gap, survey_weight=1 + 3.0 * heavy, survey_cluster=unit)
    return Run(audit, [(audit.change, -0.2)])


def all_but_the_gap_changes(seed: int, visits: int = VISITS) -> Run:
    """The gap stays at 0.2. At the date, more women come, all levels ease, and pain starts to count in its own way."""
    ward = _ward(seed, visits)
    in_pain = ward.column("pain") >= 6
    after = ward.rng.random(visits) < 0.35 + 0.3 * ward.female + 0.4 * (in_pain - 0.5) * (1 - 2 * ward.female)
    audit = two_sides(ward, after, 0.2 * ward.female, ward.urgency + after * (0.5 - 1.0 * in_pain))
    return Run(audit, [(audit.change, 0)])


def one_of_three_groups(seed: int) -> Run:
    """Group B's gap falls from 0.4 to 0.1, C's stays at 0.2 and D has none. More of C come after the date."""
    ward, after = _ward(seed), np.arange(VISITS) >= VISITS / 2
    before_mix, after_mix = (
        ward.rng.choice(list("ABCD"), VISITS, p=mix)
        for mix in ([0.45, 0.25, 0.1, 0.2], [0.35, 0.2, 0.3, 0.15])
    )
    label = np.where(after, after_mix, before_mix)
    gap = (label == "B") * np.where(after, 0.1, 0.4) + (label == "C") * 0.2
    audit = two_sides(
        ward, after, gap, ward.urgency - 0.4 * after, attributes={"group": (pd.Series(label), "A")}
    )
    groups = audit.attributes["group"].groups
    return Run(audit, [(groups["B"].change, -0.3), (groups["C"].change, 0), (groups["D"].change, 0)])


CASES: list[Callable[[int], Run]] = [
    two_thirds_fall,
    only_100_visits_after,
    returning_patients,
    survey_weights,
    all_but_the_gap_changes,
    one_of_three_groups,
]


def summary(runs: list[Run]) -> str:
    """Coverage is of all a run's changes at once. The rest is about its first."""
    covered = np.mean([all(found and found.covers(truth) for found, truth in run.changes) for run in runs])
    firsts, truth = [run.changes[0][0] or Estimate() for run in runs], runs[0].changes[0][1]
    value, high = np.array([[each.value, each.high] for each in firsts], float).T
    predicted = np.nanmean(ndtr((abs(truth) - (high - value)) / np.nanstd(value)))
    found = np.mean([any(finding.code == "trend" for finding in run.audit.findings) for run in runs])
    return (
        f"covered {covered:.1%}; mean {np.nanmean(value):+.3f} for {truth:+.1f}; the interval excludes 0 in "
        f"{np.mean([each.sign != 0 for each in firsts]):.1%} and is a finding in {found:.1%}"
        + (f", for a predicted {predicted:.1%}" if truth else "")
    )


FAIR: list[Callable[..., SwapAudit]] = [fair_records, fair_model]


def with_and_without_a_date(fair: Callable[..., SwapAudit], seed: int) -> list[bool]:
    """Whether a fair case has any finding, first without a date and then with one."""
    return [bool(fair(seed, dated=dated).findings) for dated in (False, True)]


if __name__ == "__main__":
    count, cases = int(sys.argv[1]), {case.__name__: case for case in CASES}
    fair_cases = {case.__name__: partial(with_and_without_a_date, case) for case in FAIR}
    runs: dict[str, list[Any]] = {name: [] for name in sys.argv[2:] or [*cases, *fair_cases]}
    for seed in range(count):  # the cases take turns, so that a study that is stopped early has some of each
        for name, done in runs.items():
            done.append(cases[name](seed) if name in cases else fair_cases[name](seed))
            if len(done) % 10 == 0 or len(done) == count:
                rates = "any finding in {:.1%} without a date, and in {:.1%} with one"
                said = summary(done) if name in cases else rates.format(*np.mean(done, axis=0))
                print(f"{name}, {len(done)} runs: {said}", flush=True)
