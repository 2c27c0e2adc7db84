"""The interval of a change, against independent implementations and a known truth."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.proportion import confint_proportions_2indep

from audit_core import audit_paired, compare_audits
from audit_core.estimate import difference, wilson
from audit_core.pairing import CaseKeys
from audit_core.scores import audit_arrays
from benchmarks import comparing
from rater_audit.report.comparison.presenter import ComparisonPresenter

RNG = np.random.default_rng


def by_measure(comparison):
    return {change.measure: change for change in comparison.changes}


def audit_of(table):
    return audit_arrays(table["reference"], {"rater": table["rater"]}, scale="0-5")


@pytest.mark.parametrize(("before", "after"), [((48, 80), (56, 70)), ((0, 20), (0, 10)), ((9, 10), (30, 30))])
def test_two_independent_shares_give_newcombes_interval(before, after):
    found = difference(*(wilson(hits / cases, cases) for hits, cases in (before, after)))
    assert (found.low, found.high) == pytest.approx(
        confint_proportions_2indep(*after, *before, method="newcomb")
    )


@pytest.mark.parametrize("paired", [True, False])
def test_a_change_in_scores_has_the_interval_of_scipys_bootstrap(paired):
    rng = RNG(1)
    first, others = (comparing.score_cases(600, rng).assign(id=0) for _ in range(2))
    tables = comparing.scored(first, 0.3, rng), comparing.scored(first if paired else others, 0.1, rng)
    comparison = compare_audits(*map(audit_of, tables))
    statistics = {
        "mae": lambda x, y: abs(y - x).mean(-1),
        "spread_ratio": lambda x, y: y.std(-1) / x.std(-1),
        "screening.sensitivity": lambda x, y: ((x <= 3) & (y <= 3)).sum(-1) / (x <= 3).sum(-1),
    }
    (x1, y1), (x2, y2) = (table[["reference", "rater"]].to_numpy().T for table in tables)
    assert comparison.paired == paired
    for measure, statistic in statistics.items():
        expected = stats.bootstrap(
            [np.arange(600)] * 2,
            lambda i, j, axis, of=statistic: of(x2[j], y2[j]) - of(x1[i], y1[i]),
            paired=paired,
            n_resamples=2000,
            method="percentile",
            rng=rng,
        ).confidence_interval
        found = by_measure(comparison)[measure].change
        assert (found.low, found.high) == pytest.approx(expected, abs=0.08 * (expected.high - expected.low))


def test_a_change_in_a_gap_has_the_paired_t_interval_however_many_models_were_audited():
    rng = RNG(2)
    items = comparing.visits(400, rng).assign(id=range(400))
    tables = [
        pd.concat(comparing.in_both_versions(items, gap, rng).assign(model=name) for name in "abc")
        for gap in (0.4, 0.2)
    ]
    options = {"item": "id", "attributes": {"sex": "male"}, "level": "level", "scale": "1-5", "by": "model"}
    comparison = compare_audits(*(audit_paired(table, **options) for table in tables))
    levels = [
        table[table["model"] == "b"].pivot(index="id", columns="sex", values="level") for table in tables
    ]
    expected = stats.ttest_rel(*(own["female"] - own["male"] for own in levels[::-1])).confidence_interval()
    (found,) = (each for each in comparison.changes if (each.rater, each.kind) == ("b", "mean_shift"))
    assert (found.change.low, found.change.high) == pytest.approx(expected, abs=0.005)
    assert found.verdict == "better" and found.measure == "attributes.sex.groups.female.mean_shift"


@pytest.mark.parametrize("paired", [True, False])
def test_the_interval_covers_the_truth_and_a_rater_that_stays_is_seldom_said_to_change(paired):
    """Twelve audits give 66 comparisons. The study at full size is benchmarks/comparing.py."""
    rng, covered, headlines = RNG(3), [], []
    cases = [comparing.score_cases(200, rng).assign(id=0) for _ in range(12)]
    audits = [audit_of(comparing.scored(cases[0] if paired else own, 0.2, rng)) for own in cases]
    for place, before in enumerate(audits):
        for comparison in (compare_audits(before, after) for after in audits[:place]):
            covered += [change.change.covers(0) for change in comparison.changes]
            headlines.append(bool(comparison.clear_changes))
    assert 0.92 <= np.mean(covered) <= 0.985 and np.mean(headlines) < 0.08


def test_equal_scores_are_no_certainty_that_nothing_changed():
    perfect = audit_arrays([0, 1, 2, 3, 4, 5] * 10, {"rater": [0, 1, 2, 3, 4, 5] * 10}, scale="0-5")
    comparison = compare_audits(perfect, perfect)
    assert all(each.change.low < -0.04 < 0.04 < each.change.high for each in comparison.changes)
    assert "could be anywhere from" in ComparisonPresenter(comparison).headline()


def test_four_cases_that_got_worse_are_no_clear_change():
    table = comparing.scored(comparing.score_cases(300, RNG(4)).assign(id=0), 0.2, RNG(5))
    right = table.index[(table["rater"] == table["reference"]) & (table["rater"] < 5)][:4]
    after = table.assign(rater=table["rater"] + table.index.isin(right))
    assert by_measure(compare_audits(audit_of(table), audit_of(after)))["mae"].change.covers(0)


@pytest.mark.parametrize("arranged", [np.asarray, np.sort])
@pytest.mark.parametrize("cases", [30, 100, 1000])
def test_tables_that_each_count_from_one_do_not_share_cases(arranged, cases):
    ids = pd.Series([f"case {number}" for number in range(cases)])
    prints = [
        CaseKeys(ids, arranged(RNG(seed).integers(6, size=cases) * 1.0)).fingerprint() for seed in range(20)
    ]
    assert {one.overlap(other) for place, one in enumerate(prints) for other in prints[:place]} == {
        "different"
    }


def test_the_same_cases_are_known_in_any_order_and_among_others():
    ids, trait = pd.Series([f"case {number}" for number in range(900)]), RNG(0).integers(6, size=900) * 1.0

    def overlap(rows):
        return (
            CaseKeys(ids[:300], trait[:300])
            .fingerprint()
            .overlap(CaseKeys(ids[rows], trait[rows]).fingerprint())
        )

    shuffled = RNG(1).permutation(300)
    found = map(overlap, (shuffled, shuffled[:200], np.arange(900), np.arange(300, 900)))
    assert list(found) == ["same", "shared", "shared", "different"]
