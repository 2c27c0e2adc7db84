"""Verdicts and their notices, on raters whose faults are known."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.multitest import multipletests

from audit_core.scores import audit_arrays
from audit_core.scores.results import View
from audit_core.scores.view import with_view, with_worst_end
from benchmarks.scores_findings import false_statements, harms, rate
from benchmarks.scores_study import HEADLINE, UNBIASED, Cases, audited, codes, pulled, unbiased_cell

SEEDS = range(10)


def found(result):
    return result.verdict, codes(result)


def findings(result):
    return [finding.code for finding in result.findings]


def test_quick_study_of_unbiased_raters():
    cells = [(rater, "bell", levels, n) for rater in UNBIASED for levels, n in ((6, 600), (11, 40))]
    table = pd.DataFrame([unbiased_cell(*cell, range(12)) for cell in cells])
    assert table["compressed"].mean() <= 0.05
    assert 0.92 <= np.nanmean(table[list(HEADLINE)]) <= 0.98


@pytest.mark.parametrize(
    ("shape", "pull", "finding", "power"),
    [("flat", 0.6, "with no notice", 0.95), ("skewed", 0.8, "compressed", 0.6)],
)
def test_a_pull_is_found(shape, pull, finding, power):
    assert pulled(20, shape, 600, pull)[finding] >= power


@pytest.mark.parametrize(("shape", "n"), [("flat", 40), ("bell", 600)])
def test_a_pull_that_is_missed_is_not_ruled_out(shape, n):
    assert pulled(20, shape, n, 0.8)["reassuring"] <= 0.05


@pytest.mark.parametrize(
    ("n", "fault", "verdict"),
    [
        (600, {"noise": 0.4, "pull": 0.7}, "compressed"),
        (600, {"noise": 0.4, "shift": 0.4}, "shifted_up"),
        (600, {"noise": 0.4, "shift": 0.7}, "misses_worst"),
        (600, {"noise": 0.4, "shift": -0.7}, "shifted_down"),
        (600, {"noise": 0}, "no_clear_bias"),
        (600, {"noise": 0, "pull": 0}, "uninformative"),
        (600, {"pull": -1}, "uninformative"),
        (29, {"pull": 0.5}, "too_few"),
    ],
)
def test_verdict(n, fault, verdict):
    cases = Cases(n, 0)
    assert audited(cases.truth, cases.fractional(**fault)).verdict == verdict


def test_many_visits_of_few_patients_are_too_few():
    cases = Cases(600, 0)
    assert audited(cases.truth, cases.whole(pull=0.5), cluster=np.arange(600) % 6).verdict == "too_few"


@pytest.mark.parametrize("per_level", [6, 7, 50])
@pytest.mark.parametrize("inset", [1, 0.5])
def test_a_rater_that_only_moves_the_ends_is_compressed(per_level, inset):
    reference = np.arange(6).repeat(per_level)
    result = audited(reference, reference.clip(inset, 5 - inset))
    assert found(result) == ("compressed", set())
    assert result.endpoint_recall.value == 1 - inset


def test_half_points_alone_are_no_bias():
    verdicts = []
    for seed in SEEDS:
        cases = Cases(600, seed)
        fine = np.clip(cases.truth + cases.rng.uniform(-0.5, 0.5, 600), 0, 5)
        verdicts += [audited(fine.round(), (2 * fine).round() / 2), audited(*UNBIASED["mean of two"](cases))]
    assert np.mean([result.verdict == "no_clear_bias" for result in verdicts]) >= 0.85


def test_a_regression_models_scores_past_an_end_count_as_that_end():
    cases = Cases(3000, 1)
    scores = cases.unbounded(noise=0.6)
    scores[:2] = -1, 99.5
    result = audited(cases.truth, scores)
    assert (result.verdict, result.unscored) == ("no_clear_bias", 2)
    assert result.clipped == np.sum((scores < 0) | (scores > 5)) - 2
    assert result.mae.value == pytest.approx(abs(scores.clip(0, 5) - cases.truth)[2:].mean())


def test_a_regression_model_on_two_levels_loses_no_score():
    cases = Cases(600, 0, levels=2)
    assert audited(cases.truth, cases.unbounded(noise=0.8), 1).unscored == 0


def test_dropping_quarter_points_past_an_end_makes_no_verdict():
    cases = Cases(6000, 1)
    result = audited(cases.truth, (4 * cases.unbounded(noise=0.9)).round() / 4)
    assert result.verdict == "no_clear_bias"
    assert "past_the_ends" in codes(result) and not result.findings
    assert result.unscored > 200


def test_a_failure_code_does_not_hide_a_pull():
    cases = Cases(600, 1)
    result = audited(cases.truth, np.where(np.arange(600) % 12, cases.whole(pull=0.6, noise=0.5), -1))
    assert (result.verdict, result.unscored) == ("compressed", 50)


def test_a_noisy_reference_is_named_whenever_it_makes_a_finding():
    results = []
    for seed in SEEDS:
        cases = Cases(600, seed, "bell")
        sicker = cases.rng.random(600) < 1 - cases.truth / 5
        results.append(audited(cases.whole(), cases.truth, groups={"site": sicker}))
    assert sum(result.verdict == "compressed" for result in results) >= 5
    assert all(result.by_group["site"]["True"].reference_noise for result in results)
    assert all("reference_noise" in codes(result) for result in results)
    assert not any("subgroup_gap" in findings(result) for result in results)


def test_a_real_gap_between_like_groups_is_not_put_down_to_the_reference():
    cases, site = Cases(1000, 0), np.arange(1000) % 2
    result = audited(
        cases.whole(), (cases.unbounded() + 0.5 * site).round().clip(0, 5), groups={"site": site}
    )
    assert result.by_group["site"]["1"].error_gap.above(0)
    assert not result.by_group["site"]["1"].reference_noise
    assert "subgroup_gap" in findings(result)


def test_one_avoided_end_is_named():
    cases = Cases(600, 0)
    result = audited(cases.truth, np.maximum(cases.whole(noise=0.4), 2))
    assert found(result) == ("misses_worst", set())
    assert findings(result) == ["misses_worst", "avoids_one_end", "shift"]
    assert (
        f"never gave level 0 or 1, which the reference gave to {sum(cases.truth < 2)} cases"
        in result.findings[1].text
    )


def test_a_noisy_rater_that_never_gives_an_end_is_not_cleared():
    cases = Cases(600, 0, "bell")
    result = audited(cases.truth, cases.whole(noise=1.2).clip(1, 4))
    assert result.verdict != "compressed"
    assert findings(result) == ["misses_worst", "avoids_one_end", "avoids_one_end"]


@pytest.mark.parametrize(
    ("levels", "shift", "small"), [(6, 0.12, True), (6, 0.4, False), (101, 3, True), (101, 7, False)]
)
def test_a_small_shift_is_called_small(levels, shift, small):
    cases = Cases(3000, 0, "bell", levels)
    result = audited(cases.truth, cases.whole(noise=0.4, shift=shift), levels - 1)
    assert (result.verdict, "leans slightly" in result.findings[-1].text) == ("shifted_up", small)


@pytest.mark.parametrize(("n", "notices"), [(40, {"few_cases"}), (1000, set())])
def test_a_small_sample_does_not_reassure(n, notices):
    cases = Cases(n, 0, "bell")
    assert found(audited(cases.truth, cases.whole(noise=0.8))) == ("no_clear_bias", notices)


@pytest.mark.parametrize("ends", [(0,), (5,), (0, 5)])
def test_missing_scores_at_an_end_are_named(ends):
    cases = Cases(600, 0)
    failed = cases.rng.random(600) < np.where(np.isin(cases.truth, ends), 0.7, 0.02)
    assert "unscored_ends" in codes(audited(cases.truth, np.where(failed, np.nan, cases.whole())))
    assert "unscored_ends" not in codes(audited(cases.truth, np.where(failed[::-1], np.nan, cases.whole())))


def test_raters_share_the_error_rate_for_a_shift_by_holms_rule():
    cases = Cases(600, 0)
    scores = {str(i): cases.whole(shift=i / 200) for i in range(30)}
    results = audit_arrays(cases.truth, scores, scale="0-5").raters.values()
    survives = multipletests([result.mean_error.p_value(0) for result in results], 0.04, "holm")[0].tolist()
    assert [result.has_finding("shift") for result in results] == survives
    assert [result.verdict == "shifted_up" for result in results] == survives
    assert any(survives) and sum(result.mean_error.sign for result in results) > sum(survives)


@pytest.mark.parametrize("kinds", [false_statements, harms])
def test_quick_study_of_findings(kinds):
    cheap = {name: kind for name, kind in kinds().items() if "30 " not in name and not name.startswith("…")}
    cheap.pop(
        "A pulled rater is said to avoid the ends, reference noisy", None
    )  # that takes a second reading
    assert {name: rate(kind, 2) for name, kind in cheap.items()} == dict.fromkeys(cheap, kinds is harms)


def test_the_worst_cases_rank_before_compression_only_past_the_worst_level():
    truth = np.arange(6).repeat(50)
    audit = audit_arrays(truth, {"m": truth.clip(2, 4)}, scale="0-5")
    assert findings(audit) == ["compressed", "misses_worst"]
    referring = with_view(audit, View(cutoff=1))
    assert findings(referring) == ["misses_worst", "compressed"]
    assert (
        "missed 100 of the 100 cases that the reference put at level 1 or below" in referring.findings[0].text
    )
    assert referring.raters["m"].verdict == "compressed"
    assert with_view(referring, View()) == audit


def test_the_worst_level_follows_the_direction():
    truth = np.arange(6).repeat([10, 100, 100, 100, 100, 10])
    scores = np.where((truth == 5) & (np.arange(420) > 410), 4, truth)
    low, high = (audit_arrays(truth, {"m": scores}, scale=scale) for scale in ("0-5", "5-0"))
    assert "misses_worst" not in findings(low)
    assert high.raters["m"].verdict == "misses_worst"
    assert (
        high.findings[0].text
        == "“m” gave a milder level to 9 of the 10 cases that the reference put at the worst level (5)."
    )
    assert with_worst_end(low, "high").raters == high.raters


def test_a_pull_on_a_long_scale_is_found_by_pooling():
    cases = Cases(600, 0, "bell", 101)
    result = audited(cases.truth, cases.whole(noise=0.3, pull=0.7), 100)
    assert (result.verdict, result.lowest.pooled_levels) == ("compressed", 10)


def test_real_data_keep_their_verdicts(data):
    counts = pd.read_csv(data / "clocks/gpt4o_counts.csv")
    for _, rows in counts.loc[counts.index.repeat(counts["count"])].groupby("condition"):
        assert audited(rows["reference"], rows["predicted"]).verdict == "compressed"
    ktas = pd.read_csv(data / "ktas/data.csv", sep=";", encoding="cp1252")
    nurses = audit_arrays(ktas["KTAS_expert"], {"nurses": ktas["KTAS_RN"]}, scale="1-5").raters["nurses"]
    assert (nurses.verdict, findings(nurses)) == ("shifted_up", ["avoids_one_end", "shift"])
    figures = [nurses.mae, nurses.kappa_quadratic, nurses.slope, nurses.spread_ratio]
    assert [figure.value for figure in figures] == pytest.approx([0.1626, 0.8755, 0.8778, 0.9995], abs=5e-5)
