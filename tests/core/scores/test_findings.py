"""Comparisons, subgroups and calibration on raters whose faults are known."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.isotonic import IsotonicRegression

from audit_core.scale import Scale
from audit_core.scores.audit import audit_scores
from audit_core.scores.calibrate import apply_mapping, calibrate
from audit_core.scores.compare import compare_raters
from audit_core.scores.ratings import Ratings
from benchmarks.scores_study import Cases, calibration_cell

SCALE = Scale(0, 5)


def simulated(n, noise=0, **fault):
    cases = Cases(n, 0)
    return cases.truth, cases.fractional(noise=noise, **fault)


def test_pairing_finds_a_difference_that_separate_intervals_hide():
    reference, scores = simulated(600, noise=1)
    first = scores.round()
    second = np.where(np.arange(600) < 30, reference, first)
    audit = audit_scores(Ratings(SCALE, reference, {"first": first, "second": second}))
    assert audit.raters["first"].mae.covers(audit.raters["second"].mae.value)
    ours = compare_raters(audit, "first", "second").differences["mae"]
    theirs = stats.ttest_rel(abs(second - reference), abs(first - reference)).confidence_interval()
    assert ours.below(0)
    assert (ours.low, ours.high) == pytest.approx(theirs, abs=0.005)


def test_raters_are_compared_only_on_cases_that_both_scored():
    reference, scores = simulated(600, pull=0.5)
    picky = np.where(np.isin(reference, (0, 5)), np.nan, scores)
    found = compare_raters(audit_scores(Ratings(SCALE, reference, {"a": scores, "b": picky})), "a", "b")
    assert (found.n, found.differences["mae"].value) == (np.isfinite(picky).sum(), 0)


@pytest.mark.parametrize("planted", [0, 1])
def test_a_group_is_judged_at_the_same_reference_level(planted):
    """The impaired group's raw error is far higher, only because the rater compresses."""
    rng = np.random.default_rng(1)
    reference, scores = simulated(4000, pull=0.5, noise=0.3)
    impaired = rng.random(4000) < 0.9 - 0.16 * reference
    scores = scores.round() + planted * (impaired & (rng.random(4000) < 0.3))
    labels = pd.Series(np.where(impaired, "impaired", "other")).mask(np.arange(4000) < 12, "rare")
    groups = (
        audit_scores(Ratings(SCALE, reference, {"a": scores}, groups={"g": labels})).raters["a"].by_group["g"]
    )
    assert groups["impaired"].measures["mean_error"].low > groups["other"].measures["mean_error"].high
    assert groups["impaired"].error_gap.covers(0.3 * planted)
    assert groups["impaired"].error_gap.sign == planted
    assert [group.small for group in groups.values()] == [False, False, True]


def test_calibration_restores_the_ends_and_invents_nothing():
    found = calibration_cell(3)
    assert found["raw"] == pytest.approx(0.19, abs=0.03)
    assert found["quantile"] >= 0.70
    assert found["random stays uninformative"] == 1


@pytest.mark.parametrize("method", ["quantile", "isotonic"])
def test_no_patient_is_calibrated_with_their_own_reference(method):
    reference, scores = simulated(60, pull=0.6, noise=0.5)
    patient = np.arange(60) // 6
    before, after = (
        calibrate(Ratings(SCALE, levels, {"a": scores}, cluster=patient), "a", method, 0)[1]
        for levels in (reference, np.where(patient == 0, 5, reference))
    )
    np.testing.assert_array_equal(before[patient == 0], after[patient == 0])
    assert (before != after).any()


def test_mappings_match_their_definitions():
    reference, scores = simulated(600, pull=0.6, noise=0.3)
    ratings = Ratings(SCALE, reference, {"a": scores})
    quantile, isotonic = (calibrate(ratings, "a", method, 0)[0] for method in ("quantile", "isotonic"))
    np.testing.assert_array_equal(np.sort(apply_mapping(quantile, scores)), np.sort(reference))
    fitted = IsotonicRegression().fit_transform(scores, reference)
    assert abs(apply_mapping(isotonic, scores) - fitted).max() <= 0.5
    assert np.isnan(apply_mapping(quantile, [np.nan, 9.5, -1])).all()
