"""The measures against scikit-learn, SciPy and statsmodels, and what must hold for any scores."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics
from statsmodels.stats.proportion import proportion_confint

from audit_core import InputError
from audit_core.scale import Scale
from audit_core.scores.audit import audit_scores
from audit_core.scores.ratings import Ratings
from audit_core.scores.screening import default_cutoff, screen
from benchmarks.scores_study import Cases, audited
from rater_audit.report.wording import MEASURES

SCALE = Scale(0, 5)
KEYS = {*MEASURES, "kappa", "kappa_linear", "reverse_slope"}
pairs = st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=1, max_size=120).map(
    lambda rows: np.array(rows, float).T
)


@pytest.fixture(params=["flat", "skewed", "gaps"])
def scores(request):
    cases = Cases(500, 3, request.param.replace("gaps", "flat"))
    if request.param == "gaps":
        cases.truth = np.array([0.0, 0, 1, 1, 4, 4])[cases.truth.astype(int)]
    return cases.truth, cases.whole(pull=0.85, noise=0.7, shift=0.2)


def test_values_match_scikit_learn_and_scipy(scores):
    reference, rater = scores
    result, levels, at_end = audited(*scores), list(SCALE.levels), np.isin(reference, (0, 5))
    missed_inside = ~at_end & (rater != reference)
    assert result.confusion == metrics.confusion_matrix(*scores, labels=levels).tolist()
    assert {key: getattr(result, key).value for key in KEYS} == pytest.approx(
        {
            "mae": metrics.mean_absolute_error(*scores),
            "exact": metrics.accuracy_score(*scores),
            "within_one": np.mean(abs(rater - reference) <= 1),
            "kappa_quadratic": metrics.cohen_kappa_score(*scores, labels=levels, weights="quadratic"),
            "kappa_linear": metrics.cohen_kappa_score(*scores, labels=levels, weights="linear"),
            "kappa": metrics.cohen_kappa_score(*scores),
            "reverse_slope": stats.linregress(rater, reference).slope,
            "mean_error": np.mean(rater - reference),
            "slope": stats.linregress(*scores).slope,
            "spread_ratio": rater.std() / reference.std(),
            "endpoint_recall": metrics.accuracy_score(reference[at_end], rater[at_end]),
            "toward_centre": np.mean(((rater > reference) == (reference < 2.5))[missed_inside]),
        }
    )


@pytest.mark.parametrize(
    ("key", "statistic"),
    [
        ("mae", lambda x, y, axis: abs(y - x).mean(axis)),
        ("spread_ratio", lambda x, y, axis: y.std(axis) / x.std(axis)),
    ],
)
def test_intervals_match_resampling_the_rows(scores, key, statistic):
    low, high = stats.bootstrap(
        scores, statistic, paired=True, method="percentile", rng=0
    ).confidence_interval
    ours = getattr(audited(*scores), key)
    assert (ours.low, ours.high) == pytest.approx((low, high), abs=0.08 * (high - low))


@pytest.mark.parametrize("n", [500, 3000])
def test_fractional_scores_are_measured_and_resampled_unrounded(n):
    """Past 1,000 cases, blocks of them are resampled."""
    cases = Cases(n, 0)
    x, y = (cases.whole() + cases.whole()) / 2, cases.fractional(pull=0.9)
    result = audited(x, y)
    found = [result.mae.value, result.slope.value, result.spread_ratio.value]
    assert found == pytest.approx([abs(y - x).mean(), stats.linregress(x, y).slope, y.std() / x.std()])
    low, high = stats.ttest_rel(y, x).confidence_interval()
    assert (result.mean_error.low, result.mean_error.high) == pytest.approx(
        (low, high), abs=0.08 * (high - low)
    )
    assert np.sum(result.confusion) == sum(result.rater_counts) == sum(result.reference_counts) == n
    assert audited(x[::-1], y[::-1]) == result


def test_the_end_test_is_the_mid_p_mcnemar_test(scores):
    theirs, ours = (levels == 0 for levels in scores)
    k, m = np.sum(ours & ~theirs), np.sum(ours != theirs)
    mid_p = stats.binom.cdf(k, m, 0.5) - stats.binom.pmf(k, m, 0.5) / 2
    assert audited(*scores).lowest.p_value == pytest.approx(mid_p, abs=1e-9)


def test_the_end_test_flips_whole_clusters():
    """Six patients have 5, 2, 2, 1, 1 and −1 zeros fewer from the rater: of 64 sign patterns, 1 is lower and 3 tie."""
    patient = np.repeat(range(6), [5, 2, 2, 1, 1, 1])
    result = audited([0] * 11 + [1], [1] * 11 + [0], cluster=patient)
    assert result.lowest.p_value == pytest.approx(2.5 / 64)


def test_a_level_with_few_patients_gets_no_interval():
    reference = np.repeat([0, *[3] * 12], 20)
    levels = audited(reference, reference + np.arange(260) % 2, cluster=np.arange(260) // 20).by_level
    assert (levels[0].n, levels[0].mean_error.value, levels[0].mean_error.low) == (20, 0.5, None)
    assert levels[3].mean_error.covers(0.5)


def test_arrays_of_unequal_length_are_refused():
    with pytest.raises(InputError, match="one entry a case"):
        audited([1, 2, 3], [1, 2])


def test_shares_get_wilsons_interval(scores):
    ours = audited(*scores).exact
    assert (ours.low, ours.high) == pytest.approx(
        proportion_confint(np.equal(*scores).sum(), 500, method="wilson")
    )


@pytest.mark.parametrize(
    ("scale", "cutoff", "compare"), [("0-5", 3, np.less_equal), ("5-0", 2, np.greater_equal)]
)
def test_screening_matches_scikit_learn(scores, scale, cutoff, compare):
    ill, referred = (compare(levels, cutoff) for levels in scores)
    found = screen(audited(*scores), Scale.parse(scale), default_cutoff(Scale.parse(scale)), 0.2)
    sensitivity, specificity = (metrics.recall_score(ill, referred, pos_label=side) for side in (True, False))
    assert found.cutoff == cutoff
    assert (found.sensitivity.value, found.specificity.value) == pytest.approx((sensitivity, specificity))
    assert found.missed_per_1000.value == pytest.approx(200 * (1 - sensitivity))
    assert found.false_referrals_per_1000.value == pytest.approx(800 * (1 - specificity))


@settings(max_examples=12)
@given(pairs)
def test_reversing_the_scale_mirrors_the_result(scores):
    plain, mirrored = audited(*scores), audited(*(5 - scores))
    assert mirrored.confusion == np.flip(plain.confusion).tolist()
    assert mirrored.mean_error.value == pytest.approx(-plain.mean_error.value)
    assert (mirrored.lowest.recall, mirrored.highest.recall) == (plain.highest.recall, plain.lowest.recall)
    for key in KEYS - {"mean_error"}:
        assert getattr(mirrored, key).value == pytest.approx(getattr(plain, key).value, abs=1e-6)


@settings(max_examples=12)
@given(pairs, st.randoms())
def test_the_order_of_the_rows_changes_nothing(scores, random):
    order = random.sample(range(scores.shape[1]), scores.shape[1])
    assert audited(*scores[:, order]) == audited(*scores)


def test_unusable_scores_are_counted_by_level_and_never_filled_in(scores):
    reference, rater = scores
    extended = audited([*reference, 0, 0, 5, np.nan, 9], [*rater, np.nan, 5.2, -1, 3, 3])
    assert (extended.n, extended.unscored, extended.out_of_scale) == (500, 3, 2)
    assert [level.unscored for level in extended.by_level] == [2, 0, 0, 0, 0, 1]
    assert extended.confusion == audited(*scores).confusion


def test_rows_without_a_reference_are_counted():
    ratings = Ratings(SCALE, np.array([1, np.nan, 9, 2]), {"a": np.ones(4)})
    audit = audit_scores(ratings)
    assert (audit.rows, audit.cases) == (4, 2)
    assert audit.left_out == {"no reference score": 1, "reference outside the scale": 1}
    with pytest.raises(InputError, match="No case has a reference"):
        audit_scores(replace(ratings, scale=Scale(20, 30)))


def test_halves_round_away_from_the_middle():
    assert SCALE.positions([0.5, 1.5, 3.5, 4.5, 4.49]).tolist() == [0, 1, 4, 5, 4]


def test_copies_of_a_patient_do_not_narrow_the_intervals(scores):
    reference, rater = (np.repeat(levels, 9) for levels in scores)
    ratings = Ratings(SCALE, reference, {"a": rater}, cluster=np.repeat(np.arange(500), 9))
    once, clustered, naive = audited(*scores), audit_scores(ratings).raters["a"], audited(reference, rater)
    for key in ("mae", "exact", "kappa_quadratic"):
        widths = [getattr(r, key).high - getattr(r, key).low for r in (once, clustered, naive)]
        assert widths[1:] == pytest.approx([widths[0], widths[0] / 3], rel=0.15)
    assert clustered.lowest.p_value == pytest.approx(once.lowest.p_value)


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ("6-1", "6-1"),
        ("-2 to 2", "-2-2"),
        ("0,1,2,3", "0-3"),
        ("3, 2, 1", "3-1"),
        ("2,1,0.5", "2,1,0.5"),
        ("b,a", "b,a"),
    ],
)
def test_a_scale_is_recorded_as_it_can_be_typed(typed, written):
    assert Scale.parse(typed).written == written
    assert Scale.parse(written) == Scale.parse(typed)
