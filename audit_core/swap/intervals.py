"""Intervals from each visit's influence on an estimate, clustered by patient, site, staff and survey unit."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from audit_core.arrays import Floats, Ints, Mask
from audit_core.estimate import Estimate, from_error
from audit_core.swap.cohort import Cohort

FEWEST_PLACES = 20  # sites or staff, for clustering by them
FEWEST_IN_GROUP, FEWEST_PATIENTS_IN_GROUP = 30, 5


@dataclass(frozen=True, eq=False)
class InfluenceEstimate:
    """An estimate, and each visit's part in its sampling error. A difference of estimates subtracts both."""

    value: float
    influence: Floats

    def __sub__(self, other: "InfluenceEstimate") -> "InfluenceEstimate":
        return InfluenceEstimate(self.value - other.value, self.influence - other.influence)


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

    Patients are always the clusters. With a survey's sampling clusters, or with 20 or more sites or staff, the
    two-way variance V_patient + V_place − V_both (Cameron, Gelbach and Miller 2011) is tried too, and the widest
    interval stands.
    """

    def __init__(self, cohort: Cohort) -> None:
        self.weight = cohort.weight
        self.everyone = np.ones(len(cohort.level), bool)
        self.patient = np.arange(len(cohort.level)) if cohort.cluster is None else cohort.cluster
        places = [
            (pd.factorize(labels)[0], FEWEST_PLACES) for labels in (cohort.sites | cohort.staff).values()
        ]
        if cohort.survey_cluster is not None:
            places.append((cohort.survey_cluster, 2))
        self.places = [
            (place, pd.factorize(place * len(place) + self.patient)[0], fewest)
            for place, fewest in places
            if place.max() + 1 >= fewest
        ]

    def patients(self, rows: Mask) -> int:
        return _count(self.patient, rows)

    def enough(self, rows: Mask, visits: int = FEWEST_IN_GROUP) -> bool:
        """Whether `rows` hold enough visits and patients for an interval."""
        return bool(np.count_nonzero(rows) >= visits) and self.patients(rows) >= FEWEST_PATIENTS_IN_GROUP

    def mean(self, values: Floats, rows: Mask) -> InfluenceEstimate:
        return mean_over(values, rows * self.weight)

    def estimate(
        self,
        found: InfluenceEstimate,
        rows: Mask | None = None,
        comparisons: int = 1,
        small_count_correction: bool = False,
    ) -> Estimate:
        """The 95% interval, widened by Bonferroni's rule for several `comparisons`.

        The clusters among `rows` give the degrees of freedom. The `small_count_correction` suits a mean of whole
        steps: it allows for two unseen steps, so that a run of zeros does not seem exact.
        """
        rows = self.everyone if rows is None else rows
        patients = self.patients(rows)
        if patients < 2:
            return Estimate.of(found.value)
        variance = _clustered(self.patient, found.influence)
        if small_count_correction:
            variance += 2 / (rows.sum() if variance > 1e-18 else patients) ** 2
        weight = self.weight[rows]
        # Kish's effective number.
        patients = min(patients, max(round(weight.sum() ** 2 / (weight @ weight)), 2))
        variances = [(variance, patients)]
        for place, both, fewest in self.places:
            if (count := _count(place, rows)) >= fewest:
                two_way = variance + _clustered(place, found.influence) - _clustered(both, found.influence)
                variances.append((max(two_way, 0), min(count, patients)))
        each = [from_error(found.value, np.sqrt(v * n / (n - 1)), n, comparisons) for v, n in variances]
        return max(each, key=lambda estimate: (estimate.high or 0) - (estimate.low or 0))

    def between(
        self,
        found: InfluenceEstimate,
        one: Mask,
        other: Mask,
        comparisons: int = 1,
        small_count_correction: bool = False,
    ) -> Estimate:
        """A difference between two groups. The smaller one gives the degrees of freedom."""
        if not (self.enough(one) and self.enough(other)):
            return Estimate()
        return self.estimate(
            found, min(one, other, key=np.count_nonzero), comparisons, small_count_correction
        )

    def share(self, values: Floats, rows: Mask) -> Estimate:
        """The share of `rows` in which a value of 0 or 1 is 1."""
        return self.estimate(self.mean(values, rows), rows, small_count_correction=True).clipped(0, 1)


def _count(cluster: Ints, rows: Mask) -> int:
    return int(np.count_nonzero(np.bincount(cluster[rows])))


def _clustered(cluster: Ints, influence: Floats) -> float:
    sums = np.bincount(cluster, influence)
    return float(sums @ sums)
