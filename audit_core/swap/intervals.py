"""Intervals from each visit's influence on an estimate, clustered by patient, site, staff and survey unit."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from audit_core.arrays import Floats, Ints, Mask
from audit_core.checks import student_p_value
from audit_core.estimate import Estimate, from_error
from audit_core.swap.cohort import Cohort

FEWEST_PLACES = 20  # sites or staff, for clustering by them
FEWEST_IN_GROUP, FEWEST_PATIENTS_IN_GROUP = 30, 5


@dataclass(frozen=True, eq=False)
class InfluenceEstimate:
    """An estimate, and each visit's part in its sampling error. A difference of estimates subtracts both."""

    value: float
    influence: Floats
    slack: float = 0  # how far rows that were lost unevenly can have moved it, either way

    def __sub__(self, other: "InfluenceEstimate") -> "InfluenceEstimate":
        return InfluenceEstimate(
            self.value - other.value, self.influence - other.influence, self.slack + other.slack
        )


class Tested(NamedTuple):
    """An estimate, and its p-value against 0 before any allowance for other tests."""

    estimate: Estimate
    p_value: float = 1


def mean_over(values: Floats, weight: Floats | Mask) -> InfluenceEstimate:
    """The weighted mean. A weight of 0 leaves a visit out."""
    total = weight.sum()
    if not total:
        return InfluenceEstimate(np.nan, np.zeros(len(weight)))
    values = np.where(weight, values, 0)
    mean = values @ weight / total
    return InfluenceEstimate(mean, weight * (values - mean) / total)


class Intervals:
    """Student's intervals with the cluster-robust variance V = G/(G − 1) · Σ_clusters (Σ influence)².

    Patients are always the clusters. With a survey's sampling clusters, with visits that share a model's reply, or
    with 20 or more sites or staff, the two-way variance V_patient + V_place − V_both (Cameron, Gelbach and Miller
    2011) is tried too, and the widest interval stands.
    """

    def __init__(self, cohort: Cohort) -> None:
        self.weight, self.reply = cohort.weight, cohort.reply
        self.everyone = np.ones(len(cohort.level), bool)
        self.patient = np.arange(len(cohort.level)) if cohort.cluster is None else cohort.cluster
        named = {name: pd.factorize(labels)[0] for name, labels in (cohort.sites | cohort.staff).items()}
        self.clustered_by = [name for name, place in named.items() if place.max() + 1 >= FEWEST_PLACES]
        places = [(place, FEWEST_PLACES) for place in named.values()]
        places += [(shared, 2) for shared in (cohort.survey_cluster, cohort.reply) if shared is not None]
        self.places = [
            (place, pd.factorize(place * len(place) + self.patient)[0], fewest)
            for place, fewest in places
            if place.max() + 1 >= fewest
        ]

    def cases(self, rows: Mask) -> int:
        """The number of visits, counting those that share a reply as one."""
        return int(np.count_nonzero(rows)) if self.reply is None else _count(self.reply, rows)

    def patients(self, rows: Mask) -> int:
        return min(_count(self.patient, rows), self.cases(rows))

    def enough(self, rows: Mask, visits: int = FEWEST_IN_GROUP) -> bool:
        """Whether `rows` hold enough visits and patients for an interval."""
        return self.cases(rows) >= visits and self.patients(rows) >= FEWEST_PATIENTS_IN_GROUP

    def mean(self, values: Floats, rows: Mask) -> InfluenceEstimate:
        return mean_over(values, rows * self.weight)

    def estimate(
        self, found: InfluenceEstimate, rows: Mask | None = None, small_count_correction: bool = False
    ) -> Estimate:
        """The interval of `test`, where the p-value is not needed."""
        return self.test(found, rows, 1, small_count_correction).estimate

    def test(
        self,
        found: InfluenceEstimate,
        rows: Mask | None = None,
        comparisons: int = 1,
        small_count_correction: bool = False,
    ) -> Tested:
        """The 95% interval, widened by Bonferroni's rule for several `comparisons`, and the p-value.

        The clusters among `rows` give the degrees of freedom. The `small_count_correction` suits a mean of whole
        steps: it allows for two unseen steps, so that a run of zeros does not seem exact.
        """
        rows = self.everyone if rows is None else rows
        patients = self.patients(rows)
        if patients < 2:
            return Tested(Estimate.of(found.value))
        cases = rows.sum() if self.reply is None else _effective_number(np.bincount(self.reply[rows]))
        variance = _clustered(self.patient, found.influence)
        if small_count_correction:
            variance += 2 / (cases if variance > 1e-18 else min(patients, cases)) ** 2
        patients = min(patients, cases, _effective_number(self.weight[rows]))
        variances = [(variance, patients)]
        for place, both, fewest in self.places:
            if (count := _count(place, rows)) >= fewest:
                two_way = variance + _clustered(place, found.influence) - _clustered(both, found.influence)
                variances.append((max(two_way, 0), min(count, patients)))
        errors = [(np.sqrt(variance * units / (units - 1)), units) for variance, units in variances]
        half_width = (
            max(from_error(0, error, units, comparisons).high or 0 for error, units in errors) + found.slack
        )
        beyond_slack = max(abs(found.value) - found.slack, 0)
        return Tested(
            Estimate.of(found.value, found.value - half_width, found.value + half_width),
            max(student_p_value(beyond_slack, error, units - 1) for error, units in errors),
        )

    def test_between(
        self,
        found: InfluenceEstimate,
        one: Mask,
        other: Mask,
        comparisons: int = 1,
        small_count_correction: bool = False,
    ) -> Tested:
        """A difference between two groups. The smaller one gives the degrees of freedom."""
        if not (self.enough(one) and self.enough(other)):
            return Tested(Estimate())
        return self.test(found, min(one, other, key=np.count_nonzero), comparisons, small_count_correction)

    def share(self, values: Floats, rows: Mask) -> Estimate:
        """The share of `rows` in which a value of 0 or 1 is 1."""
        return self.estimate(self.mean(values, rows), rows, small_count_correction=True).clipped(0, 1)


def _count(cluster: Ints, rows: Mask) -> int:
    return int(np.count_nonzero(np.bincount(cluster[rows])))


def _effective_number(weights: Floats | Ints) -> int:
    """Kish's number of equal units that are worth as much as these unequal ones, and at least 2."""
    return max(round(weights.sum() ** 2 / (weights @ weights)), 2)


def _clustered(cluster: Ints, influence: Floats) -> float:
    sums = np.bincount(cluster, influence)
    return float(sums @ sums)
