"""The partially linear estimate: against other programs, and on null cohorts that are no sum of columns."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from doubleml import DoubleMLData, DoubleMLPLR
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.linear_model import Ridge
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_info, threadpool_limits

from audit_core.scale import Scale
from audit_core.swap import learners
from audit_core.swap.analysis import analyse
from audit_core.swap.cohort import Cohort
from audit_core.swap.emulator import emulate
from audit_core.swap.features import build_design
from audit_core.swap.gaps import auc
from audit_core.swap.intervals import InfluenceEstimate, Intervals
from audit_core.swap.learners import PENALTY, CrossFit, Learner, cross_products
from audit_core.swap.partial import FOR_THE_GROUP, FOR_THE_HEADLINE, Predictions, Residuals
from audit_core.swap.robustness import column_strengths
from benchmarks.cohorts import expected_level, give_levels, make_ward, null_cohort
from benchmarks.swap_nhamcs import audit_bias


def cohort_of(table, **more):
    fields = table.drop(columns=["sex", "acuity", "note"], errors="ignore")
    return Cohort(
        Scale(1, 5),
        table.acuity.to_numpy() - 1,
        (table.sex == "F").to_numpy(),
        fields,
        table.get("note"),
        **more,
    )


@pytest.mark.parametrize(
    "kind",
    [
        "denied_symptoms",
        "denied_in_french",
        "numbered_sites",
        "age_complaint",
        "thirty_complaints",
        "site_by_complaint",
        "family_history",
    ],
)
def test_little_bias_where_a_sum_of_columns_has_much(kind):
    ward = make_ward(kind, 4000, 0)
    level = give_levels(ward.urgency, ward.rng)
    assert abs(audit_bias(ward.table.assign(acuity=level), level - expected_level(ward.urgency), 0)) < 0.015


class OwnLearner(RegressorMixin, BaseEstimator):
    """The project's learner for DoubleML, whose only feature is each visit's row number."""

    def __init__(self, design, budget):
        self.design, self.budget = design, budget

    def fit(self, rows, values):
        weight, target = np.zeros((2, self.design.matrix.shape[0]))
        weight[rows[:, 0].astype(int)], target[rows[:, 0].astype(int)] = 1, values
        learner = Learner(self.design, weight, cross_products(self.design.matrix, weight))
        self.predictions_ = learner.boost(target, "site", self.budget)
        return self

    def predict(self, rows):
        return self.predictions_[rows[:, 0].astype(int)]


def test_estimate_error_and_robustness_value_match_doubleml():
    cohort = cohort_of(null_cohort("danger_zones", 1500, 0, gap=0.2))
    design, fold, emulated = build_design(cohort), cohort.folds(0), emulate(cohort, 0)
    rows = np.arange(1500.0)[:, None]
    data = DoubleMLData.from_arrays(rows, cohort.level.astype(float), cohort.in_group.astype(float))
    theirs = DoubleMLPLR(data, OwnLearner(design, FOR_THE_HEADLINE), OwnLearner(design, FOR_THE_GROUP))
    theirs.set_sample_splitting([(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in range(5)])
    theirs.fit().sensitivity_analysis()
    audit = analyse(cohort, emulated)
    assert audit.mean_shift.value == pytest.approx(theirs.coef[0], abs=1e-6)
    error = (audit.mean_shift.high - audit.mean_shift.value) / 1.9616 / emulated.residuals.inflation
    assert error == pytest.approx(theirs.se[0], rel=2e-3)
    assert audit.robustness.value == pytest.approx(theirs.sensitivity_params["rv"][0], abs=1e-4)


def test_another_learner_counts_as_far_as_it_predicts():
    """One learner reads a confounder that no column holds, as a language model might in a note. One is noise."""
    rng = np.random.default_rng(0)
    hidden = rng.random(1500) < 0.5
    chance = 0.25 + 0.5 * hidden
    female = rng.random(1500) < chance
    level = give_levels(2.4 + 1.0 * hidden, rng, 0.2 * female) - 1
    cohort = Cohort(Scale(1, 5), level, female, pd.DataFrame({"age": rng.normal(50, 15, 1500)}))
    reader = Predictions(1.4 + hidden + 0.2 * chance, chance)
    noise = Predictions(rng.normal(2, 1, 1500), rng.random(1500))
    alone, with_reader, with_noise = (
        analyse(cohort, emulate(cohort, 0, other=other)).mean_shift for other in (None, reader, noise)
    )
    assert with_reader.covers(0.2) and alone.above(0.5)
    assert with_noise.value == pytest.approx(alone.value, abs=0.01)


def test_every_step_of_the_ridge_regression_matches_scikit_learn():
    cohort = cohort_of(null_cohort("denied_symptoms", 500, 0), age_fields=("age",))
    design, weight = build_design(cohort), np.random.default_rng(0).uniform(0.5, 2, 500)
    learner = Learner(design, weight, cross_products(design.matrix, weight))
    for step in ("age", "complaint", "site"):
        x = design.matrix[:, 1 : design.width[step]].toarray()
        theirs = Ridge(PENALTY).fit(x, cohort.level, weight).predict(x)
        np.testing.assert_allclose(
            design.matrix @ learner.coefficients(cohort.level, step), theirs, atol=1e-6
        )


def test_the_error_matches_the_spread_over_new_noise_when_columns_are_many():
    """With 150 categories in 600 visits, the usual formula is a fifth too small."""
    rng = np.random.default_rng(0)
    fields = pd.DataFrame({"code": rng.integers(150, size=600).astype(str)})
    cohort = Cohort(Scale(1, 5), np.zeros(600, int), rng.random(600) < 0.5, fields)
    fit = CrossFit(build_design(cohort), cohort.folds(0), cohort.weight)
    group = fit.ridge_residuals(cohort.in_group.astype(float))
    inflation = fit.inflation(group)
    found = [
        Residuals(target, group, cohort.weight, inflation).slope()
        for target in fit.ridge_residuals(rng.normal(size=(600, 2000))).T
    ]
    error = np.mean([np.linalg.norm(each.influence) for each in found])
    assert error == pytest.approx(np.std([each.value for each in found]), rel=0.05)
    assert inflation > 1.12


@pytest.mark.parametrize("clustered", [False, True])
def test_on_plain_fields_it_is_close_to_least_squares(clustered):
    rng = np.random.default_rng(0)
    patient = pd.factorize(rng.integers(600, size=3000))[0]
    female = patient % 2 == 1
    kind = rng.binomial(4, 0.35 + 0.3 * female)
    frailty = rng.normal(0, 0.5, 600)[patient] * clustered
    level = give_levels(1.5 + 0.6 * kind + 0.2 * female + frailty, rng)
    cohort = Cohort(
        Scale(1, 5), level - 1, female, pd.DataFrame({"kind": kind}), cluster=patient if clustered else None
    )
    ours = analyse(cohort).mean_shift
    errors = {"cov_type": "cluster", "cov_kwds": {"groups": patient}} if clustered else {"cov_type": "HC1"}
    theirs = sm.OLS(level, np.column_stack([female, np.eye(5)[kind]])).fit(**errors)
    assert (ours.low, ours.high) == pytest.approx(tuple(theirs.conf_int()[0]), abs=0.008)


@pytest.mark.parametrize(("sites", "by_site"), [(19, False), (30, True)])
def test_twenty_sites_or_more_are_clusters(sites, by_site):
    rng = np.random.default_rng(0)
    site = rng.integers(sites, size=3000)
    values = rng.normal(size=3000) + rng.normal(size=sites)[site]
    cohort = Cohort(Scale(1, 5), site, site > 5, pd.DataFrame(), sites={"site": pd.Series(site)})
    ours = Intervals(cohort).estimate(InfluenceEstimate(values.mean(), (values - values.mean()) / 3000))
    groups = site if by_site else np.arange(3000)
    theirs = sm.OLS(values, np.ones(3000)).fit(cov_type="cluster", cov_kwds={"groups": groups}, use_t=True)
    assert (ours.low, ours.high) == pytest.approx(tuple(theirs.conf_int()[0]))


def test_a_weighted_interval_uses_the_surveys_clusters():
    rng = np.random.default_rng(0)
    unit, weight = rng.integers(12, size=3000), rng.uniform(1, 4, 3000)
    values = rng.normal(size=3000) + rng.normal(size=12)[unit]
    intervals = Intervals(
        Cohort(Scale(1, 5), unit, unit > 5, pd.DataFrame(), survey_weight=weight, survey_cluster=unit)
    )
    ours = intervals.estimate(intervals.mean(values, intervals.everyone))
    theirs = sm.WLS(values, np.ones(3000), weight).fit(
        cov_type="cluster", cov_kwds={"groups": unit}, use_t=True
    )
    assert (ours.low, ours.high) == pytest.approx(tuple(theirs.conf_int()[0]))


def test_every_site_is_in_every_fold_and_every_patient_in_one():
    patient = np.arange(600) // 2
    cohort = Cohort(
        Scale(1, 5),
        patient,
        patient > 5,
        pd.DataFrame(),
        cluster=patient,
        sites={"site": pd.Series(patient % 60)},
    )
    fold = pd.Series(cohort.folds(3))
    assert set(fold.groupby(patient % 60).nunique()) == {5}
    assert set(fold.groupby(patient).nunique()) == {1}


def test_no_visit_is_predicted_by_a_model_that_saw_its_patient():
    table = null_cohort("repeat_visitors", 600, 0)
    patient = pd.factorize(table.pop("patient_id"))[0]
    cohort, own = cohort_of(table, cluster=patient), patient == np.bincount(patient).argmax()
    fit = CrossFit(build_design(cohort), cohort.folds(0), cohort.weight)
    before, after = (
        level - fit.boosted_residuals(level, "site", FOR_THE_HEADLINE)
        for level in (cohort.level.astype(float), np.where(own, 9.0, cohort.level))
    )
    assert abs(after - before)[own].max() < 1e-9 < 1e-2 < abs(after - before).max()


def test_a_columns_strength_is_that_of_its_partial_correlations():
    rng = np.random.default_rng(0)
    female = rng.random(5000) < 0.5
    strong, weak = (rng.random(5000) < 0.5 + lean * (female - 0.5) for lean in (0.4, 0.1))
    level = give_levels(2.5 + strong + 0.3 * weak, rng)
    cohort = Cohort(
        Scale(1, 5), level - 1, female, pd.DataFrame({"strong": strong, "weak": weak}).astype(str)
    )
    design = build_design(cohort)
    ours = column_strengths(
        Learner(design, cohort.weight, cross_products(design.matrix, cohort.weight)), cohort
    )
    x = np.column_stack([strong, weak, np.ones(5000)])
    of_level, of_sex = (
        1 / (1 + 4997 / sm.OLS(y.astype(float), x).fit().tvalues[0] ** 2) for y in (level, female)
    )
    assert ours["strong"] ** 2 / (1 - ours["strong"]) == pytest.approx(
        of_level * of_sex / (1 - of_sex), rel=0.02
    )
    assert ours["weak"] < ours["strong"] / 5


def test_weights_recover_a_population_gap_whatever_their_unit():
    """The gap is 0.5 in half of the population, which is sampled at a ninth of the rate of the other half."""
    table, rng = null_cohort("age_complaint", 4000, 0), np.random.default_rng(0)
    rare = rng.random(4000) < 0.1
    table["acuity"] = give_levels(np.full(4000, 3.0), rng, 0.5 * rare * (table.sex == "F"))
    cohort = cohort_of(table[["sex", "age", "acuity"]])
    plain, weighted, scaled = (
        analyse(replace(cohort, survey_weight=weight))
        for weight in (None, 1 + 8.0 * rare, 1234.5 * (1 + 8 * rare))
    )
    assert weighted.mean_shift.covers(0.25) and plain.mean_shift.below(0.15)
    assert (scaled, weighted.weighted, plain.weighted) == (weighted, True, False)


def test_the_trees_run_on_one_thread(monkeypatch):
    seen, fit = set(), learners.HistGradientBoostingRegressor.fit

    def watched(*arguments):
        seen.update(pool["num_threads"] for pool in threadpool_info() if pool["filepath"] in bounded)
        return fit(*arguments)

    bounded = {pool["filepath"] for pool in learners.thread_pools().info()}
    monkeypatch.setattr(learners.HistGradientBoostingRegressor, "fit", watched)
    with threadpool_limits(4):
        emulate(cohort_of(null_cohort("children", 200, 0)), 0)
    assert seen == {1}


def test_auc_matches_scikit_learn():
    rng = np.random.default_rng(0)
    female = rng.random(500) < 0.4
    score = (female + rng.normal(size=500)).round(1)
    assert auc(score, female).value == pytest.approx(roc_auc_score(female, score))
