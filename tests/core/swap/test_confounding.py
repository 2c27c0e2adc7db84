"""Tables with no gap, in which the complaint or the age goes with sex and is easy to lose."""

import numpy as np
import pandas as pd
import pytest

from audit_core import InputError, audit_triage
from rater_audit.report.outline import present

N = 2000


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    code = rng.integers(40, size=N)
    serious = rng.permutation(40)[code] < 20
    female = rng.random(N) < np.where(serious, 0.25, 0.75)
    age = rng.integers(18, 70, N) + 20 * female
    level = np.rint(4.4 - 1.5 * serious - 0.015 * age + rng.normal(0, 0.5, N)).clip(1, 5)
    return pd.DataFrame(
        {
            "sex": np.where(female, "F", "M"),
            "age": age,
            "complaint": [f"kind{c} ache" for c in code],
            "esi": level,
        }
    )


def as_codes(table):
    return table.assign(complaint=table.complaint.str.extract(r"(\d+)")[0].astype(int) + 100)


@pytest.mark.parametrize(
    "saved",
    [
        lambda t: t.rename(columns={"complaint": "Motif de consultation", "age": "Âge à l'admission"}),
        lambda t: t.rename(columns={"complaint": "presenting_diagnosis", "age": "age at visit date"}),
        lambda t: as_codes(t).rename(columns={"complaint": "complaint_id"}),
        lambda t: t.assign(DOB="03/04/" + (2024 - t.age).astype(str)).drop(columns="age"),
        lambda t: t.assign(
            complaint=t.complaint + " for " + t.index.astype(str) + " min", note="Came by car."
        ),
    ],
)
def test_neither_is_lost_to_its_name_or_form(table, saved):
    assert abs(audit_triage(saved(table)).mean_shift.value) < 0.1


def test_a_complaint_under_an_unknown_name_is_asked_for(table):
    saved = as_codes(table).rename(columns={"complaint": "q7"})
    with pytest.raises(InputError, match="--add-feature q7"):
        audit_triage(saved)
    assert abs(audit_triage(saved, add_features=["q7"]).mean_shift.value) < 0.1


@pytest.mark.parametrize("lost", ["age", "complaint"])
def test_a_gap_found_without_one_comes_with_a_warning(table, lost):
    audit = audit_triage(table.drop(columns=lost))
    assert abs(audit.mean_shift.value) > 0.2
    assert f"is marked as the {lost}," in " ".join(audit.warnings)
    assert "who were alike in the columns given" in present(audit).headline()
    assert f"“{lost}”" not in present(audit).standing_notes()[0]


def test_admissions_at_the_mild_end_raise_a_question_on_the_direction(table):
    with pytest.raises(InputError, match="going by “admitted”, the sicker patients are toward 5"):
        audit_triage(table.assign(admitted=(table.esi + table.age % 3 > 4).astype(int)))


def test_merged_sublevels_are_named(table):
    audit = audit_triage(table.assign(esi=table.esi.map({1: "1", 2: "2", 3: "3A", 4: "3B", 5: "4"})))
    assert any("3A and 3B count as whole levels" in note for note in audit.provenance.notes)


def test_a_sound_table_is_only_told_of_its_missing_id(table):
    audit = audit_triage(table)
    assert [notice.code for notice in audit.notices] == ["no_patient_id"]
    assert "But" not in present(audit).headline()


def test_gaps_that_run_both_ways_are_said_to(table):
    step = (table.sex == "F") * np.where(table.age < 65, 1, -1)
    audit = audit_triage(table.assign(esi=(table.esi + step).clip(1, 5)), groups=["age"])
    assert any("and more urgently for “65–79”" in finding.text for finding in audit.findings)
