"""The commands, their JSON and their refusals."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from rater_audit.cli import main
from rater_audit.drawings.collection import read_drawings
from tests.mock_llm import MockLLM

ROOT = Path(__file__).parents[1]
SCORES, TRIAGE, CLOCKS = (
    ROOT / "sample_data" / f"synthetic_{name}" for name in ("scores.csv", "triage.csv", "clocks")
)
ESTIMATES = {"mae", "within_one", "kappa_quadratic", "mean_error", "slope", "spread_ratio", "endpoint_recall"}


def run(*arguments, status=0, **options):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)
    assert result.exit_code == status, result.stderr
    return result


def as_json(*arguments):
    return json.loads(run(*arguments, "--json").stdout, parse_constant=pytest.fail)


def values(rater, *keys):
    return [rater[key]["value"] for key in keys]


def test_the_simulated_raters_are_told_apart():
    found = as_json("scores", SCORES, "--calibrate")
    assert found["synthetic"]
    assert {name.split()[1]: rater["verdict"] for name, rater in found["raters"].items()} == {
        "faithful": "no_clear_bias",
        "noisy": "no_clear_bias",
        "lenient": "misses_worst",
        "compressing": "compressed",
    }
    rater = found["raters"]["simulated compressing"]
    for result in (rater, rater["calibrated"]):
        assert (result["n"], result["unscored"], len(result["confusion"])) == (600, 0, 6)
        assert all(result[key].keys() == {"value", "low", "high"} for key in ESTIMATES)
    assert rater["calibrated"]["endpoint_recall"]["value"] > 0.7


@settings(max_examples=5)
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3), st.integers(1, 30)), min_size=1, max_size=9))
def test_counts_equal_repeated_rows(tmp_path_factory, rows):
    folder, counts = (
        tmp_path_factory.mktemp("counts"),
        pd.DataFrame(rows, columns=["truth", "judge", "times"]),
    )
    counts.to_csv(folder / "counts.csv", index=False)
    counts.loc[counts.index.repeat(counts.times), ["truth", "judge"]].to_csv(folder / "rows.csv", index=False)
    named = (
        "--reference",
        "truth",
        "--rater",
        "judge",
        "--scale",
        "0-3",
        "--confirm",
        "reversed_rater:judge",
    )
    counted = as_json("scores", folder / "counts.csv", *named, "--count", "times")
    assert counted["raters"] == as_json("scores", folder / "rows.csv", *named)["raters"]


@pytest.mark.parametrize("rows", ["3,3\n", "1,\n2,\n", "2,2\n" * 50, "0,9\n5,9\n" * 30, "1,4\n4,1\n" * 30])
def test_degenerate_scores_are_reported_without_a_finding(tmp_path, rows):
    (table := tmp_path / "t.csv").write_text("truth,judge\n" + rows)
    command = ("scores", table, "--reference", "truth", "--rater", "judge", "--scale", "0-5", "--calibrate")
    assert as_json(*command)["raters"]["judge"]["verdict"] in ("too_few", "uninformative")
    assert "nan" not in run(*command).stdout.split()
    run(*command, "--report", tmp_path / "r.html")


def test_a_mapping_calibrates_new_scores(tmp_path):
    mapping, new = tmp_path / "m.json", tmp_path / "new.csv"
    run("scores", SCORES, "--rater", "simulated compressing", "--mapping", mapping)
    new.write_text("id,given\n007,0.8\n7,4.2\n8,\n9,11\n")
    result = run("apply-mapping", mapping, new, "--rater", "given")
    assert result.stdout.splitlines()[1:] == ["007,0.8,0", "7,4.2,5", "8,,", "9,11,"]
    assert "2 were missing or outside" in result.stderr


def test_triage_finds_the_planted_gap_in_french_notes_and_reopens(tmp_path):
    found = as_json(
        "triage", TRIAGE.with_name("synthetic_triage_fr.csv"), "--ablations", "--save", tmp_path / "a.json"
    )
    assert found["verdict"] == "female_less_urgent"
    assert found["mean_shift"]["low"] < 0.12 < found["mean_shift"]["high"]
    assert found["rows"] == 3000 == found["pairs"] + sum(found["excluded"].values())
    assert found["pairs_with_cues"] > 1500
    assert as_json("open", tmp_path / "a.json") == found


def test_a_prompt_that_removes_compression_is_named(tmp_path):
    """The server knows each drawing's score, and avoids the ends unless the prompt is the user's."""
    for level in CLOCKS.glob("[0-5]"):
        (folder := tmp_path / "clocks" / level.name).mkdir(parents=True)
        for file in sorted(level.iterdir())[:7]:
            shutil.copy(file, folder)
    truth = {item.png: int(item.reference) for item in read_drawings(folder.parent).items}
    (prompt := tmp_path / "p.txt").write_text("Be bold.")

    def reply(call):
        return str(
            truth[call.images[-1]] if "Be bold." in call.text else min(max(truth[call.images[-1]], 1), 4)
        )

    with MockLLM(reply) as server:
        command = ("clocks", folder.parent, "--rater", "openai:mock", "--base-url", server.url)
        result = run(*command, "--prompt-file", prompt, "--prompt", "rubric", "--prompt", "custom")
    said = " ".join(result.stdout.split())
    assert "84 requests, of which 0 already saved" in result.stderr
    assert "Did any prompt remove the compression? Yes" in said
    assert "It caught 0 of the 7 drawings that the reference scored 5." in said


def test_swap_answers_each_line():
    result = run(
        "swap", "--language", "en", "--patient", "female", input="She hurt her arm.\r\n\n32 weeks pregnant\n"
    )
    first, empty, last = map(json.loads, result.stdout.splitlines())
    assert (first, empty["text"]) == ({"text": "He hurt his arm.", "excluded": None}, "")
    assert last["text"] is None and last["excluded"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("scores", SCORES, "--reference", "expert"), "expert"),
        (("scores", SCORES, "--scale", "five"), "five"),
        (("scores", SCORES, "--cutoff", "9"), "cut-off"),
        (("scores", SCORES, "--report", "no/such/r.html"), "no/such"),
        (("scores", "absent.csv"), "absent.csv"),
        (("scores", CLOCKS / "0" / "synthetic_005.png"), "synthetic_005.png"),
        (("clocks", CLOCKS, "--rater", "gpt"), "gpt"),
        (("triage", TRIAGE, "--sex", "site"), "site"),
        (("triage", TRIAGE, "--rater", "probe:x"), "probe:x"),
        (("triage", TRIAGE, "--text", "note", "--text", "site"), "--text"),
        (("triage", TRIAGE, "--attribute", "site"), "--attribute"),
        (("open", SCORES), "not a whole file saved by"),
    ],
)
def test_bad_input_gets_one_message_and_status_2(arguments, cause):
    result = run(*arguments, status=2)
    assert (result.stdout, result.stderr.count("Error:")) == ("", 1)
    assert cause in result.stderr


def test_ktas_nurses_against_experts(data):
    command = ("scores", data / "ktas/data.csv", "--reference", "KTAS_expert", "--rater", "KTAS_RN")
    nurses = as_json(*command, "--scale", "1-5")["raters"]["KTAS_RN"]
    assert (nurses["n"], nurses["verdict"]) == (1267, "shifted_up")
    assert values(nurses, "mae", "kappa_quadratic", "slope", "spread_ratio") == pytest.approx(
        [0.1626, 0.8755, 0.8778, 0.9995], abs=5e-5
    )


def test_gpt4o_is_compressed(data):
    (rater,) = as_json("scores", data / "clocks/gpt4o_counts.csv", "--where", "condition=image_only")[
        "raters"
    ].values()
    assert (rater["n"], rater["verdict"]) == (60, "compressed")
    assert values(rater, "slope", "spread_ratio") == pytest.approx([0.629, 0.762], abs=5e-4)


def test_nhamcs_emulator_agrees_with_the_records(data):
    found = as_json("triage", data / "nhamcs/visits.csv")
    assert found["rows"] == 38_293 == found["pairs"] + sum(found["excluded"].values())
    assert found["emulator"]["kappa_quadratic"]["value"] >= 0.49


def test_small_real_sets_give_no_verdict(data):
    clocks = as_json("clocks", data / "clocks/drawings", "--rater", "builtin")["raters"]["builtin"]
    mimic = as_json("triage", *(data / "mimic-iv-ed-demo" / name for name in ("triage.csv", "edstays.csv")))
    assert (clocks["n"], clocks["verdict"], mimic["rows"], mimic["verdict"]) == (
        12,
        "too_few",
        222,
        "too_few",
    )
