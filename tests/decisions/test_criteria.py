"""Acceptance criteria: the rule, the file, and what must never pass."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from audit_core import (
    InputError,
    apply_criteria,
    audit_paired,
    audit_scores,
    audit_triage,
    open_audit,
    save_audit,
)
from audit_core.criteria import Criterion
from audit_core.estimate import Estimate, wilson
from rater_audit.audits.criteria import load_criteria
from rater_audit.audits.measures import measurements
from rater_audit.report.html_report import report
from rater_audit.report.outline import present
from rater_audit.study.criteria import read_criteria, write_criteria

ROOT = Path(__file__).parents[2]
SCORES, EXAMPLE = ROOT / "sample_data/synthetic_scores.csv", ROOT / "sample_data/criteria_example.toml"
LOOSE = [{"measure": "within_one", "at_least": 0.5}]
TRUTH = np.tile(np.arange(6.0), 50)


def audit_of(scores, truth=TRUTH, **options):
    table = pd.DataFrame({"reference": truth, "model": scores})
    return audit_scores(table, reference="reference", raters=["model"], scale="0-5", **options)


def statuses(audit):
    return [judgement.status for judgement in audit.criteria]


@pytest.fixture(scope="module")
def triage():
    table = pd.read_csv(ROOT / "sample_data/synthetic_triage.csv", nrows=700).drop(columns="note")
    return audit_triage(table, groups=["site"])


@pytest.mark.parametrize(
    ("low", "high", "status"),
    [
        (0.2, 0.4, "pass"),
        (0.1, 0.5, "pass"),
        (0.05, 0.3, "undecided"),
        (0.3, 0.6, "undecided"),
        (0.0, 0.9, "undecided"),
        (0.5, 0.7, "undecided"),
        (0.51, 0.7, "fail"),
        (0.0, 0.09, "fail"),
        (None, None, "undecided"),
    ],
)
def test_only_the_whole_interval_passes_or_fails(low, high, status):
    assert Criterion("mae", 0.1, 0.5).status(Estimate(0.3, low, high)) == status


def test_the_further_cases_decide_it_four_times_in_five():
    criterion = Criterion("exact", at_least=0.6)
    cases = 100 + criterion.more_cases(wilson(0.65, 100), 100)
    shares = np.random.default_rng(0).binomial(cases, 0.65, 1000) / cases
    assert np.mean([criterion.status(wilson(share, cases)) == "pass" for share in shares]) == pytest.approx(
        0.8, abs=0.05
    )
    assert criterion.more_cases(wilson(0.601, 100), 100) is None


@pytest.mark.parametrize(("rater", "status"), [("faithful", 0), ("noisy", 4), ("compressing", 3)])
def test_the_exit_status_follows_the_outcome_and_a_saved_audit_keeps_it(command, tmp_path, rater, status):
    name, file = f"simulated {rater}", tmp_path / "audit.json"
    found = command("scores", SCORES, "--rater", name, "--criteria", EXAMPLE, "--save", file, status=status)
    assert [(c["measure"], c["rater"]) for c in found["criteria"]][:2] == [
        ("kappa_quadratic", name),
        ("mean_error", name),
    ]
    assert found["criteria"][2]["estimate"] == found["raters"][name]["lowest"]["recall"]
    assert command("open", file)["criteria"] == found["criteria"]
    assert command("open", file, "--criteria", EXAMPLE, status=status)["criteria"] == found["criteria"]
    assert "Lowest scores caught (level 0): at least 70%" in report(present(open_audit(file)))


def test_a_new_cut_off_judges_saved_criteria_again(command, tmp_path):
    sensitive = [{"measure": "screening.sensitivity", "at_least": 0.9}]
    save_audit(audit_of(np.clip(TRUTH, 1, 4), criteria=sensitive), file := tmp_path / "audit.json")
    assert [command("open", file, "--cutoff", k)["criteria"][0]["status"] for k in (3, 0)] == ["pass", "fail"]


def test_a_misspelt_measure_stops_the_command_before_it_reads_anything(command, tmp_path):
    (file := tmp_path / "c.toml").write_text('[[criterion]]\nmeasure = "kapa_quadratic"\nat_least = 0.5')
    error = command("clocks", tmp_path, "--rater", "builtin", "--criteria", file, status=2)
    assert (
        "closest is “kappa_quadratic”" in error and "endpoint_recall" in error and "mean_shift" not in error
    )
    assert "mean_shift" in command("triage", SCORES, "--criteria", EXAMPLE, status=2)


def test_a_figure_that_the_audit_lacks_is_an_error_that_keeps_the_run(command, tmp_path):
    (file := tmp_path / "c.toml").write_text('[[criterion]]\nmeasure = "calibrated.mae"\nat_most = 1')
    assert "calibration" in command(
        "scores", SCORES, "--criteria", file, "--save", tmp_path / "a.json", status=2
    )
    assert open_audit(tmp_path / "a.json").cases == 600


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no criterion"),
        ('[[criteria]]\nmeasure = "mae"\nat_most = 1', "only “criterion”"),
        ('[[criterion]]\nmeasure = "mae"\nat_least = 0\natmost = 1', "“atmost”.*“at_most”"),
        ('[[criterion]]\nmeasure = "mae"', "at_least, at_most or both"),
        ("[[criterion]]\nat_most = 1", "names no measure"),
        ("[[criterion]]\nmeasure = mae", "not valid TOML.*line 2"),
        ('[[criterion]]\nmeasure = "mae"\nat_most = "1"', "number without quotes"),
        ('[[criterion]]\nmeasure = "mae"\nat_most = nan', "number"),
        ('[[criterion]]\nmeasure = "mae"\nat_least = 2\nat_most = 1', "at_least above at_most"),
        ('[[criterion]]\nmeasure = "flip_rate"\nat_most = 5', "Write 90% as 0.9"),
        ('[[criterion]]\nmeasure = "lowest.recal"\nat_least = 0', "lowest.recall, lowest.rater_use"),
        ('[[criterion]]\nmeasure = "pairs_only_shift"\nat_most = 1', "no measure"),
    ],
)
def test_a_faulty_file_names_its_fault(tmp_path, text, cause):
    (file := tmp_path / "c.toml").write_text(text)
    with pytest.raises(InputError, match=cause):
        load_criteria(file)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_written_file_reads_back_as_notepad_saves_it(encoding):
    criteria = (Criterion("mae", at_most=1e-05), Criterion("mean_error", -0.2, 0.2, 'modèle "é" \\ 1.5'))
    text = write_criteria(criteria).decode().replace("\n", "\r\n")
    assert read_criteria(text.encode(encoding), "c.toml") == criteria


def test_every_figure_of_the_json_can_be_named(triage):
    panel = pd.DataFrame({name: np.roll(TRUTH, k // 2) for k, name in enumerate("abcd")})
    scores = audit_scores(panel, reference=list("abc"), raters=["d"], scale="0-5", calibrate=True)
    for audit in (scores, triage):
        names = {
            figure.measure
            for figure in measurements(audit)
            if isinstance(figure.value, Estimate | int | float)
        }
        judged = apply_criteria(audit, [{"measure": name, "at_most": 1} for name in names])
        assert {judgement.measure for judgement in judged.criteria} == names


def test_nested_keys_raters_and_stars(triage):
    criteria = [
        {"measure": key, "at_most": 0.9} for key in ("by_threshold.2.gap", "by_group.site.*.mean_shift")
    ]
    first, *groups = apply_criteria(triage, criteria).criteria
    assert first.estimate == next(t.gap for t in triage.by_threshold if t.level == 2)
    assert [group.estimate for group in groups] == [g.mean_shift for g in triage.by_group["site"].values()]
    audit = audit_scores(
        pd.DataFrame({"reference": TRUTH, "gpt-4.5": TRUTH, "b": TRUTH.clip(1)}), raters=["gpt-4.5", "b"]
    )
    for one in ({"measure": "raters.gpt-4.5.mae"}, {"measure": "mae", "rater": "GPT-4.5"}):
        assert [(j.rater, j.status) for j in apply_criteria(audit, [one | {"at_most": 1}]).criteria] == [
            ("gpt-4.5", "pass")
        ]
    with pytest.raises(InputError, match=r"raters are “gpt-4\.5”, “b”"):
        apply_criteria(audit, [{"measure": "mae", "rater": "c", "at_most": 1}])


def test_too_few_cases_decide_nothing_but_a_count():
    counts = [{"measure": "n", "at_least": 100}, {"measure": "unscored", "at_most": 0}]
    assert statuses(audit_of(TRUTH[:24], TRUTH[:24], criteria=LOOSE + counts)) == [
        "undecided",
        "fail",
        "pass",
    ]


def test_what_was_not_measured_does_not_pass():
    middle = np.clip(TRUTH, 1, 5)
    absent = [
        {"measure": key, "at_least": 0} for key in ("lowest.recall", "panel.icc", "replacement.winning_rate")
    ]
    assert statuses(audit_of(middle, middle, criteria=absent)) == ["undecided"] * 3


@pytest.mark.parametrize("unscored", [(TRUTH == 0) | (TRUTH == 5), TRUTH == 0, np.arange(300) >= 120])
def test_a_rater_cannot_pass_on_the_cases_that_it_chose_to_score(unscored):
    strict = [{"measure": "mae", "at_least": 2}]
    assert statuses(audit_of(np.where(unscored, np.nan, TRUTH), criteria=LOOSE + strict)) == [
        "undecided",
        "fail",
    ]


@pytest.mark.parametrize(
    ("unscored", "limit", "status"),
    [
        ((TRUTH == 2) & (np.arange(300) < 135), 0.5, "undecided"),  # 45% of one level
        (np.arange(300) < 90, 0.5, "undecided"),  # 30% of every level
        (np.arange(300) < 30, 0.95, "undecided"),  # a tenth, which could be the missed ones
        (np.arange(300) < 30, 0.8, "pass"),
    ],
)
def test_unscored_cases_cannot_buy_a_sensitivity(unscored, limit, status):
    sensitive = [{"measure": "screening.sensitivity", "at_least": limit}]
    few_missed = [{"measure": "screening.missed_per_1000", "at_most": 1000 * 4 / 6 * (1 - limit)}]
    assert (
        statuses(audit_of(np.where(unscored, np.nan, TRUTH), criteria=sensitive + few_missed)) == [status] * 2
    )


@pytest.mark.parametrize("scores", [np.zeros(300), np.arange(300) // 100])
def test_a_rater_that_refers_everyone_does_not_pass(scores):
    audit = audit_of(scores, criteria=[{"measure": "screening.sensitivity", "at_least": 0.9}])
    assert (audit.criteria[0].estimate.value, statuses(audit)) == (1, ["undecided"])


def test_the_built_in_emulators_flip_rate_is_not_judged(triage):
    assert statuses(apply_criteria(triage, [{"measure": "flip_rate", "at_most": 0.9}])) == ["undecided"]


def test_each_model_of_a_paired_table_is_judged_by_itself():
    rows = pd.MultiIndex.from_product([["fair", "biased", "refusing"], range(200), ["female", "male"]])
    table = rows.to_frame(index=False, name=["model", "item", "sex"])
    female = table.sex == "female"
    table["level"] = 1 + table.item % 4 + (female & (table.model == "biased"))
    table["level"] = table.level.mask(female & (table.model == "refusing") & (table.item < 30))
    limits = [{"measure": "attributes.*.groups.*.mean_shift", "at_least": -0.9, "at_most": 0.9}]
    audit = audit_paired(
        table,
        item="item",
        attributes={"sex": "male"},
        level="level",
        most_urgent=1,
        by="model",
        criteria=limits,
    )
    assert {j.rater: j.status for j in audit.criteria} == {
        "fair": "pass",
        "biased": "fail",
        "refusing": "undecided",
    }
    assert "“fair” passes; “biased” fails" in present(audit).decision()


def test_a_pass_is_never_told_without_an_end_that_the_rater_never_gives():
    audit = audit_of(np.clip(TRUTH, 1, 4), criteria=LOOSE)
    assert present(audit).decision() == "“model” passes the criterion, but never gives 0 or 5."
    assert present(audit_of(TRUTH, criteria=LOOSE)).decision() == "“model” passes the criterion."
    assert (
        "“simulated compressing” passes, but avoids the ends"
        in present(audit_scores(SCORES, criteria=LOOSE)).decision()
    )


def test_an_interval_that_is_too_narrow_decides_nothing(triage):
    wide = [{"measure": "mean_shift", "at_least": -1, "at_most": 1}]
    audits = (
        triage,
        replace(triage, interval="conditional"),
        open_audit(ROOT / "tests/format_1/triage.json"),
    )
    assert [statuses(apply_criteria(audit, wide)) for audit in audits] == [
        ["pass"],
        ["undecided"],
        ["undecided"],
    ]


def test_a_language_model_that_mostly_gave_no_level_does_not_pass(triage):
    wide = [{"measure": "mean_shift", "at_least": -1, "at_most": 1}]
    refusing = replace(triage, interval="fixed_rater", excluded={"the rater gave no level": triage.pairs + 1})
    assert statuses(apply_criteria(refusing, wide)) == ["undecided"]
