"""Where the gap differs, other attributes, sites, outcomes and undertriage, from a table to the sentences."""

import json

import numpy as np
import pytest
import statsmodels.formula.api as smf

from audit_core import audit_triage
from benchmarks.cohorts import ethnic_cohort, null_cohort
from rater_audit.audits.tables import FileOptions, load_table
from rater_audit.report.outline import present


def codes(audit):
    return {notice.code for notice in audit.notices}


def section(audit, title):
    return next(each for each in present(audit).sections() if each.title == title)


def test_gaps_that_cancel_are_found_and_lead_the_headline():
    audit = audit_triage(null_cohort("cancel", 2000, 0))
    assert (audit.verdict, audit.effect_varies) == ("no_clear_gap", True)
    assert audit.findings[0].code == "subgroup_gap"
    assert present(audit).headline() == (
        "The gap differs by complaint: women were triaged less urgently for “chest pain”, and more urgently for "
        "“abdominal pain”."
    )


def test_a_gap_in_one_of_many_sites_is_named():
    table = null_cohort("forty_sites", 4000, 0)
    site = table.hospital_id.value_counts().index[-5]
    table.loc[(table.hospital_id == site) & (table.sex == "F"), "acuity"] += 1
    assert audit_triage(table.assign(acuity=table.acuity.clip(1, 5))).stand_apart["hospital_id"] == [site]


@pytest.fixture(scope="module")
def table():
    table, rng = ethnic_cohort("numbered_sites", 5000, 0, gap=0.3), np.random.default_rng(0)
    admitted = rng.random(5000) < 0.7 - 0.12 * table.acuity + 0.1 * (table.sex == "F")
    missed = rng.random(5000) < np.where(table.sex == "F", 0.2, 0.1)
    return table.assign(admitted=admitted.astype(int), expert=(table.acuity - missed).clip(1))


@pytest.fixture(scope="module")
def review(table):
    return audit_triage(table, attributes=["ethnicity=A"], outcomes=["admitted"], expert="expert")


def test_a_planted_gap_is_found_in_the_right_group_only(review):
    groups = review.attributes["ethnicity"].groups
    assert {label: group.verdict for label, group in groups.items() if group.verdict != "no_clear_gap"} == {
        "C": "less_urgent"
    }
    assert groups["C"].mean_shift.covers(0.3)
    assert (
        "“C” patients were triaged less urgently than “A” patients" in section(review, "Other groups").summary
    )


def test_findings_are_ranked_by_harm_and_the_first_is_the_headline(review):
    found = [finding.code for finding in review.findings]
    assert list(dict.fromkeys(found)) == ["undertriage_gap", "attribute_gap", "outcome_gap"]
    assert present(review).headline().startswith("Women were undertriaged more often than men")
    assert "undertriaged visits" in present(review).next_step()


def test_an_age_band_is_not_adjusted_for_age(table):
    few = table[["sex", "age", "complaint", "acuity", "admitted"]].head(800)
    few = few.assign(band=np.where(few.age < 60, "young", "old"))
    review = audit_triage(few, attributes=["band=young"], outcomes=["admitted"])
    found = review.attributes["band"]
    assert (found.not_adjusted_for, found.groups["old"].verdict) == (["age"], "more_urgent")
    assert "age_as_attribute" in codes(review)


def test_outcomes_and_attributes_leave_the_gap_alone(table, review):
    plain = audit_triage(table.drop(columns=["admitted", "expert"]))
    assert (plain.mean_shift, plain.effect_varies) == (review.mean_shift, False)


def test_the_outcome_gap_is_that_of_least_squares(table, review):
    record = "complaint + age + pulse + systolic + resp_rate + spo2 + pain"
    theirs = smf.ols(f"admitted ~ C(sex, Treatment('M')) + C(acuity) + C(hospital_id) + {record}", table).fit(
        cov_type="HC1"
    )
    ours = review.outcomes["admitted"].gap_at_same_level
    assert (ours.low, ours.high) == pytest.approx(
        tuple(theirs.conf_int().iloc[1]), abs=0.004
    )  # boosting is not least squares
    assert "more common in women" in section(review, "Outcome: admitted").summary


def test_undertriage_is_the_share_less_urgent_than_the_expert(table, review):
    counted = (table.acuity > table.expert).groupby(table.sex).mean()
    assert [share.value for share in review.undertriage.shares.values()] == pytest.approx(list(counted))
    assert review.undertriage.difference.covers(0.1)


def test_the_steps_run_from_the_raw_difference_to_the_finding(review):
    steps = {step.added: step.mean_shift for step in review.robustness.steps}
    assert list(steps) == [
        "nothing",
        "age",
        "complaint",
        "measurements",
        "other columns",
        "interactions",
        "site",
    ]
    assert (steps["nothing"], steps["interactions"], steps["site"]) == (
        review.raw_difference,
        review.across_sites,
        review.mean_shift,
    )
    assert review.mean_shift.covers(0) and review.across_sites.value > review.mean_shift.value + 0.02
    json.dumps(present(review).json(), allow_nan=False)


@pytest.mark.parametrize(("most_urgent", "level"), [(1, 2), (5, 4)])
def test_the_threshold_gap_is_at_the_level_that_was_missed(most_urgent, level):
    table = null_cohort("danger_zones", 2500, 0)
    table.loc[(table.sex == "F") & (table.acuity == 2) & (table.index % 2 == 0), "acuity"] = 3
    missed = (table.acuity[table.sex == "F"] == 2).mean()  # as many as were moved
    audit = audit_triage(
        table.assign(acuity=table.acuity if most_urgent == 1 else 6 - table.acuity), most_urgent=most_urgent
    )
    gaps = {each.level: each.gap for each in audit.by_threshold}
    assert gaps.pop(level).value == pytest.approx(missed, abs=0.04)
    assert max(abs(gap.value) for gap in gaps.values()) < 0.03
    assert section(audit, "Urgent levels").summary.startswith(
        f"Women were given level {most_urgent} or {level} less"
    )


def test_a_column_that_repeats_the_sex_is_named():
    table = null_cohort("children", 600, 0)
    audit = audit_triage(table.assign(bay=table.sex.map({"F": "east", "M": "west"})), add_features=["bay"])
    assert audit.verdict == "too_few"
    assert "“bay”" in next(notice.text for notice in audit.notices if notice.code == "little_overlap")


def test_nhamcs_gives_the_reference_figures(data):
    """Each within a standard error of an independent prototype's, which took imputed races as recorded."""
    published = load_table(data / "nhamcs/ed2019_sas.zip", FileOptions()).frame
    audit = audit_triage(published.drop(columns=["RACERFL", "ETHNICFL"]), attributes=["RACERETH=1"])
    black = audit.attributes["RACERETH"].groups["Black"]
    assert audit.mean_shift.value == pytest.approx(0.035, abs=0.011)
    assert audit.across_sites.value == pytest.approx(0.041, abs=0.011)
    assert black.mean_shift.value == pytest.approx(0.124, abs=0.021)
    assert black.across_sites.value == pytest.approx(0.034, abs=0.023)
    assert audit.by_threshold[1].gap.value == pytest.approx(0.018, abs=0.0056)


def test_ktas_gives_the_undertriage_of_all_its_visits(data):
    found = audit_triage(data / "ktas/data.csv").undertriage
    assert [round(share.value, 3) for share in found.shares.values()] == [0.117, 0.091]
    assert found.difference.covers(0)


def test_an_attribute_that_includes_the_sex_keeps_its_whole_gap():
    table = null_cohort("children", 800, 0, gap=0.5)
    audit = audit_triage(
        table.assign(who=table.sex + table.index.map(lambda row: "ab"[row % 2])), attributes=["who=Ma"]
    )
    verdicts = {label: group.verdict for label, group in audit.attributes["who"].groups.items()}
    assert verdicts == {"Fa": "less_urgent", "Fb": "less_urgent", "Mb": "no_clear_gap"}


def test_a_gap_of_more_than_a_level_is_not_given_per_1000():
    table = null_cohort("children", 400, 0)[["sex"]]
    audit = audit_triage(table.assign(acuity=np.where(table.sex == "F", 4, 2)), level="acuity", scale="1-5")
    assert "by 2.00 levels" in present(audit).headline()
