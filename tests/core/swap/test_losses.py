"""Rows that one group lost more often than another."""

import numpy as np
import pytest
from scipy import stats

from audit_core import audit_triage
from audit_core.swap.losses import trimming_bound
from benchmarks.cohorts import null_cohort


@pytest.fixture(scope="module")
def clinic():
    return null_cohort("danger_zones", 900, 0)


def uneven(audit):
    return {notice.code: notice.text for notice in audit.notices if notice.code.startswith("uneven")}


def test_levels_missing_for_one_sex_are_counted(clinic):
    lost = (clinic.sex == "F") & (clinic.index % 3 == 0)
    audit = audit_triage(clinic.assign(acuity=clinic.acuity.mask(lost)))
    assert uneven(audit)["uneven_exclusion"].startswith(
        f"{lost.sum() / (clinic.sex == 'F').sum():.1%} of “female”"
    )
    assert not uneven(audit_triage(clinic.assign(acuity=clinic.acuity.mask(clinic.index % 5 == 0))))


def test_sex_specific_and_unselected_visits_are_no_uneven_exclusion(clinic):
    pregnant = np.where((clinic.sex == "F") & (clinic.index % 3 == 0), "yes", "no")
    assert not uneven(audit_triage(clinic.assign(pregnant=pregnant)))
    assert not uneven(audit_triage(clinic.assign(pregnancy_test=pregnant), where={"pregnancy_test": "no"}))


def test_an_attributes_uneven_exclusion_has_its_own_code(clinic):
    payer = np.where(clinic.index % 4, "private", "none")
    table = clinic.assign(payer=payer, acuity=clinic.acuity.mask(clinic.index % 8 == 0))
    assert list(uneven(audit_triage(table, attributes={"payer": "private"}))) == [
        "uneven_attribute_exclusion"
    ]


def test_urgent_women_without_a_level_make_no_gap(clinic):
    lost = (clinic.sex == "F") & (clinic.acuity <= 3) & (clinic.index % 3 > 0)
    kept_only, audit = (
        audit_triage(clinic[~lost]),
        audit_triage(clinic.assign(acuity=clinic.acuity.mask(lost))),
    )
    assert kept_only.verdict == "female_less_urgent"
    assert (audit.mean_shift.value, audit.verdict) == (kept_only.mean_shift.value, "no_clear_gap")
    assert audit.findings == []


def test_the_trimming_bound_is_that_of_the_normal_distribution():
    values = stats.norm.ppf((np.arange(10_000) + 0.5) / 10_000)
    assert trimming_bound(values, 0.2) == pytest.approx(stats.norm.pdf(stats.norm.ppf(0.2)) / 0.8, abs=1e-3)
