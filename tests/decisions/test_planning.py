"""The planner, against the real audit and an independent power calculation."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.power import NormalIndPower

from audit_core import InputError, audit_scores, open_audit, plan_scores, plan_triage
from audit_core.estimate import Estimate
from audit_core.planning import round_up
from audit_core.scores.agreement import agreement
from rater_audit.report.more_cases import to_find_a_gap, to_find_a_pull
from rater_audit.report.plans import PlanPresenter

FORMAT_1 = Path(__file__).parents[1] / "format_1"
SKEWED = (3, 5, 10, 20, 30, 32)


def study(cases, mix, pull, noise, seed):
    rng, top = np.random.default_rng(seed), len(mix) - 1
    truth = rng.choice(len(mix), cases, p=np.array(mix) / sum(mix)).astype(float)
    return truth, np.clip(np.round(top / 2 + pull * (truth - top / 2) + rng.normal(0, noise, cases)), 0, top)


@pytest.mark.parametrize(("mix", "pull", "noise"), [(SKEWED, 0.8, 0.5), ((1,) * 6, 0.6, 0.5)])
def test_the_real_audit_has_the_promised_power(mix, pull, noise):
    cases = plan_scores(mix=mix, pull=pull, noise=noise).cases
    found = [agreement(*study(cases, mix, pull, noise, seed), 6, None, seed).verdict for seed in range(150)]
    assert found.count("compressed") / 150 == pytest.approx(0.8, abs=0.08)


def test_the_command_gives_the_curve_and_the_gain_from_the_ends(command, tmp_path):
    mix, report = ",".join(map(str, SKEWED)), tmp_path / "plan.html"
    plan = command("plan", "scores", "--scale", "0-5", "--mix", mix, "--pull", 0.8, "--report", report)
    assert plan["cases"] == plan_scores(mix=[share / 100 for share in SKEWED]).cases
    assert all((point["power"] >= 0.8) == (point["size"] >= plan["cases"]) for point in plan["curve"])
    assert plan["more_at_the_ends"]["mix"][0] == pytest.approx(0.25)
    assert plan["more_at_the_ends"]["cases"] < plan["cases"] / 5
    assert f"About {plan['cases']:,} cases" in report.read_text("utf-8")


def test_a_pull_that_no_study_finds_gets_no_number():
    plan = plan_scores(mix=[0, 1, 1, 1, 1, 1])
    assert plan.cases is None and plan.more_at_the_ends.cases
    assert PlanPresenter(plan).headline().startswith("No study")


def test_a_saved_audit_gives_its_mix_and_noise():
    truth, scores = study(3000, SKEWED, 0.9, 0.7, 0)
    plan = plan_scores(like=audit_scores(pd.DataFrame({"reference": truth, "model": scores})))
    assert plan.mix == pytest.approx(np.bincount(truth.astype(int)) / 3000)
    assert plan.noise == pytest.approx(0.7, abs=0.07)
    assert plan_scores(like=FORMAT_1 / "scores.json", pull=0.6).cases


def test_a_panel_without_a_rater_gives_a_mix_that_counts_its_halves():
    panel = pd.DataFrame({"a": [0, 2, 3, 5] * 10, "b": [1, 2, 3, 4] * 10})
    audit = audit_scores(panel, reference=["a", "b"], scale="0-5")
    assert plan_scores(like=audit, pull=0.6).mix == [0.25, 0, 0.25, 0.25, 0, 0.25]


def test_visits_agree_with_the_power_of_two_independent_groups():
    women = NormalIndPower().solve_power(0.02 / 0.6, alpha=0.05, power=0.9, ratio=3)
    assert plan_triage(gap=-0.02, noise=0.6, female_share=0.25, power=0.9).visits == round_up(4 * women)


def test_a_saved_audit_of_format_1_plans_its_own_size_for_the_gap_that_it_could_detect(command):
    audit = open_audit(FORMAT_1 / "triage.json")
    plan = command("plan", "triage", "--gap", audit.detectable_shift, "--like", FORMAT_1 / "triage.json")
    assert plan["visits"] == round_up(audit.pairs) == 3000
    assert "earlier_estimator" in [notice["code"] for notice in plan["notices"]]
    assert "a default" in command("plan", "triage", "--gap", 0.02)["assumptions"]["Women"]


@pytest.mark.parametrize(
    ("plan", "options", "cause"),
    [
        (plan_scores, {"mix": "1,2,3"}, "3 numbers, but the scale 0–5 has 6"),
        (plan_scores, {"mix": "a,b"}, "numbers with commas"),
        (plan_scores, {"mix": [1, 1, 1, 1, 1, -1]}, "none below 0"),
        (plan_scores, {"pull": 1}, "pull"),
        (plan_scores, {"like": FORMAT_1 / "triage.json"}, "another kind"),
        (plan_triage, {"gap": 0}, "at least 0.0001"),
        (plan_triage, {"power": 80}, "power"),
    ],
)
def test_a_wrong_assumption_names_its_cause(plan, options, cause):
    with pytest.raises(InputError, match=cause):
        plan(**options)


def test_an_undecided_result_says_how_many_more():
    truth = np.repeat(np.arange(6.0), 2 * np.array(SKEWED))
    scores = np.clip(np.round(truth + np.random.default_rng(0).normal(0, 0.5, 200)), 0, 5)
    more = int(to_find_a_pull(agreement(truth, scores, 6, None, 0), "drawing").split()[1].replace(",", ""))
    assert 200 + more == pytest.approx(plan_scores(mix=SKEWED).cases, rel=0.2)
    tiny = agreement(*study(12, SKEWED, 1, 0.5, 0), 6, None, 0)
    assert "more drawings, spread evenly" in to_find_a_pull(tiny, "drawing")
    shift = Estimate(0, -0.028, 0.028)  # finds 0.04 four times in five, so 0.02 takes four times the visits
    assert to_find_a_gap([(990, shift)], 0.02, "visit").startswith("About 3,000 more visits")
    assert to_find_a_gap([(990, shift)], 0.05, "visit") == ""


def test_a_fixed_rater_that_never_changed_a_level_is_planned_by_the_changes_that_a_gap_needs():
    audit = open_audit(FORMAT_1 / "triage.json")
    still = replace(
        audit, interval="fixed_rater", mean_shift=Estimate(0, -0.001, 0.001), flip_rate=Estimate(0)
    )
    assert plan_triage(gap=0.02, like=still).visits == pytest.approx(2.8**2 * 0.02 * 0.98 / 0.02**2, rel=0.07)


def test_a_gap_given_in_per_cent_is_refused():
    with pytest.raises(InputError, match=r"For 2% of visits, give 0\.02"):
        plan_triage(gap=2)
    assert plan_triage(gap=2, noise=20).visits == plan_triage(gap=0.1, noise=1).visits
