"""A panel as the reference, against independent libraries, published figures and known truths."""

import krippendorff
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.formula.api import ols
from statsmodels.stats.anova import anova_lm
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa
from statsmodels.stats.multitest import multipletests

from audit_core import InputError
from audit_core.scores import audit_arrays
from benchmarks.scores_study import AGREEMENT, Cases, audited, codes, panel_cell


def panel_of(table, scale="0-5", **options):
    return audit_arrays(dict(enumerate(np.transpose(table))), {}, scale=scale, **options).panel


def members_of(cases, shifts=(0, 0, 0), gaps=0.0):
    table = np.column_stack([cases.whole(shift=shift) for shift in shifts])
    return np.where(cases.rng.random(table.shape) < gaps, np.nan, table)


def test_a_complete_table_matches_statsmodels():
    table = members_of(Cases(40, 0), (0, 0.6, -0.3, 0))
    panel = panel_of(table)
    assert panel.fleiss_kappa.value == pytest.approx(fleiss_kappa(aggregate_raters(table)[0]))
    long = pd.DataFrame(table).stack().rename_axis(["case", "member"]).reset_index(name="score")
    cases, members, error = anova_lm(ols("score ~ C(case) + C(member)", long).fit())["mean_sq"]
    assert panel.icc.value == pytest.approx(
        (cases - error) / (cases + 3 * error + 4 * (members - error) / 40)
    )


def test_the_icc_of_shrout_and_fleiss():
    table = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]
    assert panel_of(table, "1-10").icc.value == pytest.approx(0.29, abs=0.005)


def test_a_table_with_gaps_matches_krippendorff_and_irrcac():
    """irrCAC 0.4.4 needs an old NumPy, so its values for this table are written here."""
    i, j = np.indices((60, 4))
    table = (i * 7 % 5 + ((i * (j + 2) + j) % 7 == 0) - ((i + 3 * j) % 5 == 0)).clip(0, 4).astype(float)
    table[(i + 2 * j) % 4 == 0] = np.nan
    table[:3, 2:] = np.nan
    panel = panel_of(table, "0-4")
    assert panel.alpha_ordinal.value == pytest.approx(
        krippendorff.alpha(table.T, level_of_measurement="ordinal")
    )
    assert (panel.fleiss_kappa.value, panel.ac2_quadratic.value) == pytest.approx((0.45885819, 0.85533197))


def test_gaps_do_not_bias_the_icc():
    """Even where the lenient member skips the worst cases."""
    cases = Cases(20_000, 0)
    table = members_of(cases, (0.8, 0, -0.4, 0))
    gappy = np.where(cases.rng.random(table.shape) < 0.3, np.nan, table)
    gappy[cases.truth < 2, 0] = np.nan
    assert panel_of(gappy).icc.value == pytest.approx(panel_of(table).icc.value, abs=0.02)


def test_slope_and_spread_follow_their_definitions():
    cases = Cases(300, 0)
    table, rater = members_of(cases, (0.5, 0, -0.5)), cases.whole(pull=0.8)
    result, cov = audited(dict(zip("ABC", table.T, strict=True)), rater), np.cov(rater, table.T)
    assert result.slope.value == pytest.approx(cov[0, 1:].mean() / cov[1:, 1:][np.triu_indices(3, 1)].mean())
    assert result.spread_ratio.value == pytest.approx(np.sqrt(cov[0, 0] / np.diag(cov)[1:].mean()))
    assert result.mean_error.value == pytest.approx(rater.mean() - table.mean())


def test_quick_study():
    found = panel_cell(2, "bell", population=600)
    assert found[["perfect", "twin", "lenient", "harsh"]].max() == 0
    assert found[["pulled", "no ends", "no ends passes"]].min() == 1


def test_a_panel_with_gaps_settles_what_one_reference_cannot():
    cases = Cases(1500, 0, "bell")
    members = dict(zip("ABCD", members_of(cases, (0, 0, 0, 0), gaps=0.3).T, strict=True))
    raters = {"perfect": cases.truth, "pulled": cases.whole(noise=0.5, pull=0.7)}
    alone, together = (
        audit_arrays(reference, raters, scale="0-5").raters for reference in (members["A"], members)
    )
    assert [(r.verdict, codes(r)) for r in alone.values()] == [("compressed", {"reference_noise"})] * 2
    assert [(r.verdict, codes(r)) for r in together.values()] == [
        ("no_clear_bias", set()),
        ("compressed", set()),
    ]


def test_the_replacement_test_matches_its_definition():
    cases = Cases(120, 2)
    table, rater = members_of(cases, (0, 0, 0.5, 0, 0), gaps=0.2), cases.whole(noise=0.6)
    table[20:, 4] = np.nan
    p_values, advantages = [], []
    for j in range(4):
        rows = np.isfinite(table[:, j]) & (np.isfinite(table).sum(axis=1) > 1)
        others = np.delete(table, j, axis=1)[rows]
        ours, theirs = (np.nanmean((others - v[rows, None]) ** 2, axis=1) for v in (rater, table[:, j]))
        p_values.append(
            stats.ttest_1samp((theirs <= ours) * 1 - (ours <= theirs), 0.2, alternative="less").pvalue
        )
        advantages.append(np.mean(ours <= theirs))
    found = audited(dict(zip("ABCDE", table.T, strict=True)), rater).replacement
    assert 0 < found.winning_rate == multipletests(p_values, method="fdr_by")[0].mean() < 1
    assert (found.members_tested, found.advantage_probability) == (4, pytest.approx(np.mean(advantages)))


def test_members_who_share_no_case_are_one_reference():
    cases = Cases(600, 0, "bell")
    reference, odd = cases.whole(), np.arange(600) % 2 == 1
    members = {"A": np.where(odd, reference, np.nan), "B": np.where(odd, np.nan, reference)}
    audit = audit_arrays(members, {"rater": cases.truth}, scale="0-5")
    assert codes(audit) == {"few_shared_cases"}
    assert audit.raters["rater"] == audited(reference, cases.truth)


def test_a_margin_is_a_share():
    with pytest.raises(InputError, match="margin"):
        panel_of([[1, 2]], margin=20)


def test_holmquists_pathologists(data):
    panel = panel_of(pd.read_csv(data / "ratings/holmquist.csv")[list("ABCDEFG")].to_numpy(), "1-5")
    assert [getattr(panel, key).value for key in AGREEMENT] == pytest.approx(
        [0.633, 0.649, 0.852, 0.354], abs=5e-4
    )


def test_the_published_replacement_test(data):
    table = pd.read_csv(data / "ratings/lesion.csv")
    audit = audit_arrays(
        dict(table.filter(like="student")), dict(table.iloc[:, -4:]), scale="0-6", margin=0.15
    )
    found = [(r.replacement.winning_rate, r.replacement.advantage_probability) for r in audit.raters.values()]
    assert np.round(found, 2).tolist() == [[0.17, 0.71], [1, 0.81], [0, 0.62], [0.67, 0.73]]
    assert not audit.notices


def test_hannas_panel_is_unreliable(data):
    table = pd.read_csv(data / "ratings/hanna_coherence.csv")
    assert codes(audit_arrays(dict(table.filter(like="Human")), {}, scale="1-5")) == {"unreliable_panel"}


@pytest.mark.parametrize(
    ("reread", "selective"),
    [
        (lambda first, rng: first <= 2, True),
        (lambda first, rng: np.isin(first, (1, 5)), True),
        (lambda first, rng: rng.random(len(first)) < np.where(first <= 2, 0.8, 0.2), True),
        (lambda first, rng: rng.random(len(first)) < 0.3, False),
    ],
)
@pytest.mark.parametrize("seed", range(4))
def test_second_scores_on_selected_cases_do_not_hide_compression(reread, selective, seed):
    rng = np.random.default_rng(seed)
    truth = rng.integers(1, 6, 600)

    def scored(mean, noise):
        return np.clip(np.round(mean + rng.normal(0, noise, 600)), 1, 5)

    first = scored(truth, 0.6)
    panel = {"first": first, "second": np.where(reread(first, rng), scored(truth, 0.6), np.nan)}
    raters = {"pulled": scored(3 + 0.6 * (truth - 3), 0.4)}
    audit = audit_arrays(panel, raters, scale="1-5")
    assert audit.raters["pulled"].verdict == "compressed"
    assert [notice.code for notice in audit.notices] == (["selective_rereading"] if selective else [])
    if selective:
        assert audit.raters == audit_arrays(first, raters, scale="1-5").raters
