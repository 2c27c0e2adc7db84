"""The review rule's order statistics, against independent implementations and a known truth."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from audit_core.scores.review_rule import CLEAR, REFER, REVIEW, RuleFitter, Side, fewest_cases, safe_rank


@pytest.mark.parametrize("target", [0.5, 0.8, 0.9, 0.95, 0.99])
def test_the_threshold_is_scipys_confidence_bound_for_the_quantile(target):
    for cases in (1, 5, 28, 29, 58, 59, 60, 93, 298, 299, 2000):
        values = np.random.default_rng(cases).normal(size=cases)
        bound = stats.quantile_test(values, p=1 - target, alternative="greater").confidence_interval(0.95).low
        threshold = Side(values, np.ones(cases, bool), np.arange(cases)).threshold(target, held_out=False)
        assert threshold == (-np.inf if np.isnan(bound) else bound)
        assert bool(safe_rank(cases, target)) == (cases >= fewest_cases(target))
    assert fewest_cases(0.95) == 59


@given(st.integers(0, 999), st.sampled_from([0, 1, 6]))
def test_a_held_out_threshold_is_that_of_the_other_patients(seed, digits):
    rng = np.random.default_rng(seed)
    values, among, patient = (
        rng.normal(size=90).round(digits),
        rng.random(90) < 0.7,
        rng.integers(70, size=90),
    )
    side = Side(values, among, patient)
    place = (safe_rank(side.independent, 0.7) - 1) * side.cases // side.independent
    others = [np.sort(values[among & (patient != own)])[place] for own in patient]
    assert side.threshold(0.7, held_out=True).tolist() == others


def test_copies_of_a_patient_add_no_certainty():
    rng = np.random.default_rng(0)
    ill = np.arange(400) < 150
    scores = rng.normal(ill * 1.0).round(2)
    once = RuleFitter(scores, ill, None, 0.5).thresholds(0.9, 0.9)
    copies = scores.repeat(4), ill.repeat(4)
    assert RuleFitter(*copies, np.arange(400).repeat(4), 0.5).thresholds(0.9, 0.9) == once
    assert RuleFitter(*copies, None, 0.5).thresholds(0.9, 0.9).clear > once.clear


def test_the_promises_hold_in_the_population_and_are_not_wasteful():
    rng, ill = np.random.default_rng(1), np.arange(400) < 120
    rules = [RuleFitter(rng.normal(ill * 1.5), ill, None, 0.75).thresholds(0.9, 0.8) for _ in range(400)]
    clear, refer, _ = np.array(rules).T
    assert 0.93 < np.mean(stats.norm.sf(clear, 1.5) >= 0.9) < 0.995
    assert 0.93 < np.mean(stats.norm.cdf(refer) >= 0.8) < 0.995


def test_ties_and_missing_scores_go_to_review():
    scores = np.array([2.0] * 20 + [3] * 80 + [2] * 20 + [1] * 80)
    rule = RuleFitter(scores, np.arange(200) < 100, None, 2.5).thresholds(0.9, 0.9)
    assert rule.actions(np.array([1, 2, 3, np.nan])).tolist() == [CLEAR, REVIEW, REFER, REVIEW]


@pytest.mark.parametrize(("own_cut", "cut"), [(2.5, 2.5), (0.5, 2.1), (4.5, 4)])
def test_crossed_thresholds_give_one_cut_between_them(own_cut, cut):
    rule = RuleFitter(np.repeat([4.0, 2.0], 50), np.arange(100) < 50, None, own_cut).thresholds(0.9, 0.9)
    assert rule.actions(np.array([cut - 0.01, cut, cut + 0.01])).tolist() == [CLEAR, REFER, REFER]
