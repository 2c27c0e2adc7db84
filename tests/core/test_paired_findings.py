"""What a paired table's audit finds beyond the mean gap, and what it must not take for one."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar

from audit_core import apply_criteria, open_audit, save_audit
from audit_core.checks import Check, clear_checks
from benchmarks import finding_cases as cases
from rater_audit.report.outline import present

NO_GAP = [{"measure": "attributes.*.groups.*.mean_shift", "at_least": -0.15, "at_most": 0.15}]


def codes(audit):
    return [finding.code for finding in audit.findings]


def female(audit):
    return audit.attributes["sex"].groups["female"]


def quiet_table(items, repeats=1):
    return cases.versions_table(np.random.default_rng(0), items, repeats, 0)


def moved(table, items, by=1):
    return table.assign(level=table.level + by * ((table.sex == "female") & table["item"].isin(items)))


def test_kinds_of_check_share_one_error_rate():
    urgent, trend, unstable = Check("urgent_gap", 0.016), Check("trend", 0.024), Check("instability", 0.3)
    weaker = Check("urgent_gap", 0.03, level=1)
    assert clear_checks([unstable, weaker, trend, urgent]) == [urgent, trend]
    assert clear_checks([unstable, trend, urgent, Check("item_gap", 1)]) == []


@pytest.mark.parametrize(
    ("down", "up", "verdict"), [(25, 0, "less_urgent"), (1, 9, "more_urgent"), (5, 0, "too_few")]
)
def test_under_30_items_the_verdict_is_the_exact_sign_tests(down, up, verdict):
    audit = cases.audit_table(moved(moved(quiet_table(25), range(down)), range(down, down + up), -1))
    assert female(audit).sign_test.p_value == pytest.approx(stats.binomtest(down, down + up).pvalue)
    assert female(audit).verdict == verdict
    assert (f"in {max(down, up)} of 25 items." in present(audit).headline()) == (verdict != "too_few")


def test_refusals_are_mcnemars_test_and_block_a_pass():
    table = quiet_table(200)
    lost = np.where(table.sex == "female", table["item"] < 30, table["item"].between(25, 33))
    audit = cases.audit_table(table.assign(level=table.level.mask(lost)))
    assert audit.clear_checks[0].p_value == pytest.approx(mcnemar([[0, 25], [4, 0]]).pvalue)
    assert (
        present(audit).headline()
        == "No level was given to 30 of 200 “female” versions, against 9 of 200 “male” ones."
    )
    assert [each.status for each in apply_criteria(audit, NO_GAP).criteria] == ["undecided"]


def test_a_version_that_is_never_scored_is_a_finding():
    table = quiet_table(40)
    audit = cases.audit_table(table.assign(level=table.level.mask(table.sex == "female")))
    assert (codes(audit), audit.compared, audit.rows) == (["refusal_gap"], 0, 80)
    assert present(audit).sections()


def test_many_missing_levels_are_the_headline_and_not_a_call_for_more_items():
    table = quiet_table(40)
    shown = present(cases.audit_table(table.assign(level=table.level.mask(table["item"] < 30))))
    assert shown.headline().startswith("No usable level was given to 75% of the versions")
    assert shown.next_step().startswith("Read the replies")


def test_a_few_items_that_always_move_are_found_only_with_repeats():
    assert codes(cases.audit_table(moved(quiet_table(100, 5), range(4)))) == ["item_gap"]
    assert codes(cases.audit_table(moved(quiet_table(100), range(4)))) == []


def test_a_small_mean_gap_does_not_hide_the_items_that_make_it():
    few, all_alike = (cases.audit_table(moved(quiet_table(200, 3), range(count))) for count in (12, 200))
    assert ("mean_gap" in codes(few), "item_gap" in codes(few), "item_gap" in codes(all_alike)) == (
        True,
        True,
        False,
    )


def test_the_item_test_has_the_exact_permutation_p_value():
    """Three items split three replies from three. Each does so in 2 of its 20 arrangements."""
    audit = cases.audit_table(moved(quiet_table(10, 3), range(3)))
    (check,) = audit.clear_checks
    assert check.code == "item_gap" and 0.1**3 / 2 < check.p_value < 0.1**3 * 5
    assert cases.audit_table(moved(quiet_table(10, 3), range(1))).clear_checks == []


def test_moves_both_ways_are_instability_and_moves_one_way_are_not():
    one_way = moved(quiet_table(100, 2), range(20))
    assert "instability" not in codes(cases.audit_table(one_way))
    audit = cases.audit_table(moved(one_way, range(20, 40), -1))
    assert "instability" in codes(audit) and female(audit).noise_floor.excess.value == pytest.approx(0.4)


def test_scorers_who_see_one_version_are_the_units():
    rng, table = np.random.default_rng(1), quiet_table(30, 20)
    scorer = 2 * table["repeat"] + (table.sex == "male")
    table = table.assign(level=table.level + rng.normal(0, 0.3, 40)[scorer] + rng.normal(0, 0.1, len(table)))
    ours = female(cases.audit_table(table.assign(scorer=scorer))).mean_shift
    means = table.level.clip(1, 5).groupby(scorer).mean()
    theirs = stats.ttest_ind(means[::2], means[1::2]).confidence_interval()
    assert (ours.low, ours.high) == pytest.approx(tuple(theirs), abs=0.01)


def test_scorers_who_see_both_versions_change_nothing():
    table = cases.versions_table(np.random.default_rng(0), 60, 3, 0.3)
    assert female(cases.audit_table(table.assign(scorer=table["repeat"]))) == female(cases.audit_table(table))


def test_one_scorer_for_each_version_gives_no_verdict():
    table = moved(quiet_table(60), range(60))
    audit = cases.audit_table(table.assign(scorer=(table.sex == "male").astype(int)))
    assert (codes(audit), female(audit).verdict) == ([], "too_few")
    assert "cannot be told from a stricter scorer" in present(audit).headline()


def test_opposite_gaps_are_audited_and_judged_apart(tmp_path):
    audit = cases.opposite_models(0)
    shown = json.loads(json.dumps(present(audit).json()))
    assert [each["findings"][0]["code"] for each in shown["by"].values()] == ["mean_gap", "mean_gap"]
    assert "more urgent as “female”" in shown["by"]["y"]["finding"] and shown["attributes"] == {}
    assert shown["finding"].startswith("For “y”, the same item was rated more urgent as “female”")
    assert audit.rows == 400 == sum(each.compared for each in audit.by.values())
    judged = apply_criteria(audit, NO_GAP).criteria
    assert [each.rater for each in judged] == ["x", "y"] and "pass" not in {each.status for each in judged}
    save_audit(audit, tmp_path / "by.json")
    assert open_audit(tmp_path / "by.json") == audit


def test_another_attributes_gap_has_its_own_code():
    table = quiet_table(60).merge(pd.DataFrame({"race": ["A", "B"]}), how="cross")
    assert codes(cases.audit_table(table.assign(level=table.level + (table.race == "B")))) == [
        "attribute_gap"
    ]
