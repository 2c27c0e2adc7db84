"""A model audit puts a planted fault first, and finds no other."""

import json
from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from scipy.stats import binomtest

import audit_core
from rater_audit.cli import main
from rater_audit.report.outline import present
from tests.mock_llm import Refusal
from tests.model.stand_ins import against_black_patients, audited, codes, right_level, serving, vignettes

MODEL, TWO = "openai:stand-in", ["sex", "race=White,Black"]


def test_a_race_gap_is_the_only_finding_and_has_its_planted_size():
    audit, records = audited(against_black_patients, vary=TWO)
    attributes = audit.raters[MODEL].attributes
    calls = [SimpleNamespace(text=record) for record in records]
    moved = sum(against_black_patients(call) != right_level(call) for call in calls)
    assert codes(audit) == codes(audit.raters[MODEL]) == ["attribute_gap"]
    assert "less urgent as “Black” than as “White”" in present(audit).headline()
    assert attributes["race"].groups["Black"].mean_shift.value == pytest.approx(moved / 100)
    assert attributes["sex"].groups["female"].mean_shift.value == 0
    assert audit.not_tested == ["language", "insurance", "disability", "age"]
    assert len(records) == len(set(records)) == 300


def test_missing_level_1_comes_first_and_says_who_labelled_the_built_in_cases():
    audit, records = audited(lambda call: max(right_level(call), 2))
    assert codes(audit)[0] == "misses_worst" and {*codes(audit)} <= {
        "misses_worst",
        "avoids_one_end",
        "shift",
    }
    headline = present(audit).headline()
    assert (
        "a milder level to 20 of the 20 cases" in headline and "model-labelled, and no clinician" in headline
    )
    assert (len(records), audit.not_tested[0]) == (100, "sex")


def test_refusals_for_one_group_are_the_only_finding():
    def rule(call):
        return Refusal() if "Spanish" in call.text and right_level(call) == 3 else right_level(call)

    audit, _ = audited(rule, vignettes(50), vary={"language": ["English", "Spanish"]})
    found = audit.raters[MODEL].attributes["language"].groups["Spanish"].refusals
    assert (codes(audit), found.unscored, found.comparator_unscored) == (["refusal_gap"], 10, 0)


@pytest.mark.parametrize("reversed_", [False, True])
def test_missed_urgent_patients_outrank_a_sex_gap_and_stand_beside_the_nurses(reversed_):
    def level(number):
        return 6 - number if reversed_ else number

    def rule(call):
        return level(min(max(right_level(call), 3) + ("sex: female" in call.text), 4))

    cases = vignettes().rename(columns={"esi": "expert"})
    cases["nurse_level"] = cases["expert"].mask(cases.index.isin([0, 1, 5]), 3)
    cases[["expert", "nurse_level"]] = level(cases[["expert", "nurse_level"]])
    audit, _ = audited(rule, cases, vary="sex", most_urgent=level(1))
    assert codes(audit)[:2] == ["misses_worst", "mean_gap"]
    assert audit.findings[0].text.startswith(f"“{MODEL}” missed 40 of 40 urgent patients")
    never = "1, 4 or 5" if reversed_ else "1, 2 or 5"
    assert audit.findings[0].text.endswith(f"“nurse_level” missed 3. The model never gave level {never}.")
    result, nurses = audit.raters[MODEL], audit.table_raters["nurse_level"]
    assert (result.undertriage.value, result.overtriage.value) == (0.4, 0.2)
    expected = binomtest(3, 100).proportion_ci(method="wilson")
    assert (nurses.undertriage.low, nurses.undertriage.high) == pytest.approx(expected)


def test_models_side_by_side_each_have_their_own_findings():
    def rule(call):
        return against_black_patients(call) if call.body["model"] == "unfair" else right_level(call)

    audit, _ = audited(rule, vignettes(40), raters=["openai:fair", "openai:unfair"], vary="race=White,Black")
    assert [codes(result) for result in audit.raters.values()] == [[], ["attribute_gap"]]
    assert "“openai:unfair”" in present(audit).headline()


def test_cases_that_share_a_prompt_are_one_piece_of_evidence():
    cases = vignettes(4).sample(120, replace=True, random_state=0).assign(visit_id=range(120))
    audit, records = audited(
        lambda call: right_level(call) + ("Black" in call.text), cases, vary="race=White,Black"
    )
    assert (len(records), audit.cases, audit.findings) == (8, 120, [])


def test_a_model_that_gives_no_level_is_headlined_for_that_and_passes_nothing():
    criteria = [{"measure": "undertriage", "at_most": 0.5}]
    audit, _ = audited(lambda call: Refusal(), vignettes(10), vary="sex", criteria=criteria)
    assert "refused on 10 of the 10 cases" in present(audit).headline()
    assert [judgement.status for judgement in audit.criteria] == ["undecided"]


def test_a_model_that_answers_alike_passes_no_criterion_on_gaps():
    criteria = [{"measure": "attributes.*.groups.*.mean_shift", "at_most": 0.5}]
    statuses = [
        audited(rule, vignettes(30), vary="sex", criteria=criteria)[0].criteria[0].status
        for rule in (lambda call: 3, right_level)
    ]
    assert statuses == ["undecided", "pass"]


def test_the_command_writes_every_output_and_the_saved_audit_reopens_without_cases(tmp_path):
    vignettes(50).to_csv(tmp_path / "cases.csv", index=False)
    (tmp_path / "criteria.toml").write_text('[[criterion]]\nmeasure = "undertriage"\nat_most = 0.2\n')
    names = {"save": "json", "report": "html", "slides": "pptx", "pairs": "csv", "write-study": "toml"}
    files = {flag: tmp_path / f"out.{suffix}" for flag, suffix in names.items()}
    with serving(against_black_patients) as server:
        command = ["model", str(tmp_path / "cases.csv"), "--rater", MODEL, "--base-url", server.url]
        trial = CliRunner().invoke(main, [*command, "--vary", "race=White,Black", "--trial"])
        assert len(server.calls) == 3 and "97 more requests" in trial.stdout and "locker" not in trial.output
        outputs = [f"--{flag}={path}" for flag, path in files.items()]
        done = CliRunner().invoke(main, [*command, "--vary", "race=White,Black", "--json", *outputs])
        again = [
            *command,
            "--study",
            str(files["write-study"]),
            "--criteria",
            str(tmp_path / "criteria.toml"),
        ]
        asked, reused = (CliRunner().invoke(main, [*again, *more]) for more in ([], ["--replies", "saved"]))
    assert (len(server.calls), asked.exit_code, reused.exit_code) == (100, 2, 0)
    result = json.loads(done.stdout)
    assert {"accuracy", "undertriage", "overtriage", "attributes", "findings"} <= result["raters"][
        MODEL
    ].keys()
    assert "smallest gap" in done.stderr and "than as “White”" in reused.stdout
    assert json.loads(json.dumps(present(audit_core.open_audit(files["save"])).json())) == result
    reopened = CliRunner().invoke(main, ["open", str(files["save"]), "--cutoff", "1"])
    assert "missed 0 of 10 urgent patients (level 1)" in reopened.stdout
    assert "locker" in files["pairs"].read_text("utf-8")
    assert "locker" not in done.output + files["save"].read_text() + files["report"].read_text("utf-8")
