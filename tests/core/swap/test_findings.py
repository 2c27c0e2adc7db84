"""The findings of a triage audit: harms that the mean gap misses, and differences that are no harm."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.linear_model import Ridge

from audit_core.swap import features
from audit_core.swap.cohort import Cohort
from audit_core.swap.features import build_design
from audit_core.swap.learners import PENALTY, CrossFit
from audit_core.swap.robustness import column_strengths
from benchmarks import finding_cases as cases
from benchmarks.cohorts import give_levels
from rater_audit.report.blocks import Chart, Grid
from rater_audit.report.outline import present


def codes(audit):
    return [finding.code for finding in audit.findings]


def test_1501_sites_are_adjusted_for_in_full():
    audit = cases.many_sites(0)
    assert audit.across_sites.above(0.15) and audit.mean_shift.covers(0)


def test_the_sparse_solver_is_ridge_regression(monkeypatch):
    rng = np.random.default_rng(0)
    code, site, age = rng.integers(60, size=900), rng.integers(80, size=900), rng.normal(50, 15, 900)
    cohort = Cohort(
        cases.ESI,
        give_levels(2.5 + code % 2 + 0.5 * (site % 2), rng) - 1,
        rng.random(900) < 0.3 + 0.4 * (site % 2),
        pd.DataFrame({"age": age, "code": code.astype(str)}),
        sites={"site": pd.Series(site).astype(str)},
        survey_weight=rng.uniform(0.5, 2, 900),
    )

    def learner(most_dense):
        monkeypatch.setattr(features, "MOST_DENSE_COLUMNS", most_dense)
        return CrossFit(build_design(cohort), cohort.folds(0), cohort.weight).learners[0]

    both_sparse, one_sparse, dense = learner(20), learner(100), learner(1000)
    assert [len(each.wide) for each in (both_sparse, one_sparse, dense)] == [140, 80, 0]
    for step in ("measurements", "other columns", "site"):
        x = dense.design.matrix[:, 1 : dense.design.width[step]].toarray()
        theirs = Ridge(PENALTY).fit(x, cohort.level, dense.weight).predict(x)
        ours = dense.design.matrix @ both_sparse.coefficients(cohort.level, step)
        np.testing.assert_allclose(ours, theirs, atol=1e-4)
    strengths = [column_strengths(each, cohort)["site"] for each in (one_sparse, dense)]
    assert strengths[0] == pytest.approx(strengths[1], rel=0.05)


def test_a_raw_difference_in_an_event_that_the_record_explains_is_no_finding():
    nurse, admission = cases.sicker_men(0), cases.older_women(0)
    assert nurse.undertriage.difference.sign and admission.outcomes["admitted"].difference.sign
    assert nurse.undertriage.gap_at_same_level.covers(0) and admission.outcomes[
        "admitted"
    ].gap_at_same_level.covers(0)
    assert codes(nurse) == codes(admission) == []


def test_undertriage_leads_where_the_mean_level_is_equal():
    audit = cases.undertriaged_women(0)
    assert (audit.verdict, codes(audit)) == ("no_clear_gap", ["undertriage_gap"])
    assert "more visits" not in present(audit).next_step()
    assert present(audit).sections()[0].blocks[0].title == "Undertriage at each level"


def test_women_moved_to_the_middle_miss_the_urgent_levels():
    audit = cases.women_to_the_middle(0)
    assert (audit.verdict, codes(audit)[0]) == ("no_clear_gap", "urgent_gap")
    assert (
        present(audit)
        .headline()
        .startswith("Women were given level 1 or 2 less often than men with a like record")
    )


def test_a_growing_gap_is_one_trend():
    audit = cases.growing_gap(0)
    assert audit.trend.change.covers(0.3) and "subgroup_gap" not in codes(audit)
    assert "From 2023-01 to 2024-12 the gap against women widened" in " ".join(
        present(audit).further_findings()
    )


def test_a_models_trend_and_shared_replies_match_least_squares():
    rng = np.random.default_rng(0)
    month, reply = cases.months(rng, 600), np.arange(600) // 5
    as_male, female = np.full(600, 3), rng.random(600) < 0.5
    as_female = as_male + rng.integers(-1, 2, 120)[reply]
    audit = cases.audit_model(female, as_female, as_male, as_male, subgroups={"m": month}, period="m")
    theirs = sm.OLS(as_female - as_male, sm.add_constant(month.cat.codes.to_numpy() / 23)).fit(cov_type="HC1")
    assert (audit.trend.change.low, audit.trend.change.high) == pytest.approx(
        tuple(theirs.conf_int()[1]), abs=0.002
    )
    shared = cases.audit_model(female, as_female, as_male, as_male, reply=reply).mean_shift
    theirs = sm.OLS(as_female - as_male, np.ones(600)).fit(
        cov_type="cluster", cov_kwds={"groups": reply}, use_t=True
    )
    assert (shared.low, shared.high) == pytest.approx(tuple(theirs.conf_int()[0]), abs=0.003)


def test_columns_that_say_the_same_are_one_benchmark():
    found = cases.note_repeats_complaint(0).robustness
    assert found.strongest_column == "complaint and note" and found.strongest_value > found.value
    rng = np.random.default_rng(0)
    female = rng.random(1500) < 0.5
    walked = rng.random(1500) < 0.3 + 0.4 * female
    fields = {"arrival": walked.astype(str), "walked": walked.astype(str), "pulse": rng.normal(80, 9, 1500)}
    level = give_levels(2.5 + walked, rng)
    twice, once = (
        cases.audit_records(level, female, dict(list(fields.items())[k:])).robustness for k in (0, 1)
    )
    assert twice.strongest_value == pytest.approx(once.strongest_value, rel=0.05)


def test_the_emulators_gap_is_an_equivalent_and_has_no_flips():
    """90 women in 1,000 move two levels."""
    rng = np.random.default_rng(0)
    female, pulse = rng.random(3000) < 0.5, rng.normal(85, 15, 3000)
    level = np.where(pulse > 90, 2, 3) + 2 * (female & (rng.random(3000) < 0.09))
    shown = present(cases.audit_records(level, female, {"pulse": pulse}))
    blocks = [block for section in shown.sections() for block in section.blocks]
    assert "by the equivalent of one level in 1" in shown.headline() and "model" not in shown.headline()
    assert blocks[0].title.startswith("The gap is as large as if") and "not a count" in blocks[0].caption
    said = [
        f"{block.caption} {getattr(block, 'frame', '')}"
        for block in blocks
        if isinstance(block, Chart | Grid)
    ]
    assert "flip" not in " ".join(said).lower()


def test_a_model_that_moves_both_ways_is_unstable_and_one_that_moves_one_way_is_not():
    assert "instability" in codes(cases.unstable_model(0))
    female, as_male = np.arange(200) % 2 == 0, np.arange(200) % 3 + 2
    as_female = as_male + (np.arange(200) < 50)
    audit = cases.audit_model(female, as_female, as_male, np.where(female, as_female, as_male))
    assert "instability" not in codes(audit)
    assert (
        present(audit)
        .headline()
        .endswith("less urgent as a woman than as a man, on balance in 250 of 1,000 visits.")
    )


def test_a_model_that_moves_all_of_25_visits_has_a_gap():
    female, level = np.arange(25) % 2 == 0, np.arange(25) % 3 + 2
    audit = cases.audit_model(female, level + 1, level, level + female)
    assert (audit.verdict, audit.sign_test.p_value) == ("female_less_urgent", pytest.approx(2 / 2**25))
    assert present(audit).headline().endswith("in 25 of 25 visits.") and present(audit).sections()


def test_a_models_audit_keeps_the_records_gaps_under_their_own_name():
    records = cases.undertriaged_women(0)
    shown = present(cases.with_triage_findings(replace(records, interval="fixed_rater", rater="a model")))
    assert shown.headline().startswith("No clear gap in how “a model”")
    beside = [getattr(block, "text", "") for block in shown.sections()[0].blocks]
    assert any(
        text.startswith("In the records, not the model's levels: Women were undertriaged") for text in beside
    )
