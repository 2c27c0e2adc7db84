"""From a folder and a labels table to the result, through the command."""

import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from audit_core.scores.audit import audit_scores
from audit_core.scores.panel import consensus
from audit_core.scores.ratings import Ratings
from rater_audit.audits import clocks
from rater_audit.cli import main
from rater_audit.cli.clocks import command
from rater_audit.raters.image_models import baseline
from rater_audit.study.model import SHULMAN
from tests.read.drawings.mockups import png, sample_drawings, zipped

SAMPLES = Path(__file__).parents[3] / "sample_data"


def audit(*arguments):
    run = CliRunner().invoke(command, [*map(str, arguments), "--json"], catch_exceptions=False)
    return json.loads(run.stdout), run.stderr


def codes(result):
    return [notice["code"] for notice in result["notices"]]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "set").mkdir()
    for number in range(6):
        (tmp_path / "set" / f"patient{number}.png").write_bytes(png(number))
    return tmp_path / "set"


def test_of_two_simulated_raters_with_equal_error_only_the_one_that_avoids_the_ends_is_compressed(samples):
    options = clocks.ClockOptions.of(table_raters=["simulated compressing", "simulated faithful"])
    settled = clocks.settle(samples, SAMPLES / "synthetic_clock_scores.csv", options)
    compressing, faithful = clocks.run(settled, options).audit.raters.values()
    assert (compressing.verdict, faithful.verdict) == ("compressed", "no_clear_bias")
    assert compressing.mae.value == faithful.mae.value == pytest.approx(40 / 120)
    assert (compressing.confusion[0][1], compressing.confusion[5][4]) == (16, 16)


def test_problem_files_are_counted_in_the_result_and_named_only_on_request(folder, tmp_path):
    (folder / "patient0.png").write_bytes(png()[:300])
    rows = [f"patient{number},{number % 6}" for number in (0, 1, 2, 3, 4, 9)]
    (folder / "scores.csv").write_text("\n".join(["file,score", *rows]))
    result, errors = audit(folder, "--report", tmp_path / "report.html", "--save", tmp_path / "saved.json")
    assert {"unreadable_drawings", "unlabelled_drawings", "unmatched_labels"} <= set(codes(result))
    assert "patient" not in errors.replace(str(tmp_path), "").replace("patient's", "")
    errors = audit(folder, "--show-cases")[1]
    assert "Left out 'patient0.png': It is damaged" in errors
    assert "No reference score for “patient5.png”" in errors and "No drawing for “patient9”" in errors
    for text in (
        json.dumps(result),
        (tmp_path / "report.html").read_text(),
        (tmp_path / "saved.json").read_text(),
    ):
        assert "Left out as unreadable: 1 file" in text
        assert not any(f"patient{number}" in text for number in (0, 5, 9))


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        (
            {"Quill.png": png(), "scores.csv": b"file,score\nQuill_2,3"},
            "it has “xxxxx_9”, but the drawings are “xxxxx.png”",
        ),
        ({"Quill.png": b"no picture"}, "It is not a PNG"),
        ({"set.zip": zipped([("Quill.png", png())], zipfile.ZIP_BZIP2)}, "It is packed by an unusual method"),
    ],
)
def test_an_error_gives_its_reason_and_names_no_drawing(tmp_path, files, reason):
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    labels = ["--labels", str(tmp_path / "scores.csv")] if "scores.csv" in files else []
    run = CliRunner().invoke(main, ["clocks", str(tmp_path), *labels])
    assert run.exit_code == 2 and reason in run.stderr and "Quill" not in run.stderr


def test_a_tables_continuous_rater_keeps_its_scores_just_past_the_ends(folder):
    rows = [f"patient{n},{n},{score}" for n, score in enumerate([-0.2, 1.1, 2.2, "", 3.9, 5.3])]
    (folder / "scores.csv").write_text("\n".join(["file,score,model", *rows]))
    (rater,) = audit(folder, "--table-rater", "model")[0]["raters"].values()
    assert (rater["n"], rater["unscored"], rater["endpoint_recall"]["value"]) == (5, 1, 1)


@pytest.fixture(scope="module")
def samples():
    return sample_drawings()


def panel_table(size=120):
    """Three simulated members with gaps, in another order than the files."""
    rng = np.random.default_rng(0)
    table = pd.read_csv(SAMPLES / "synthetic_clock_scores.csv").sample(size, random_state=0)
    for member in "abc":
        noisy = (table.score + rng.normal(0, 0.5, size)).round().clip(0, 5)
        table[member] = noisy.mask(rng.random(size) < 0.15)
    return table


def test_a_panel_of_drawings_gives_the_figures_of_the_same_table_of_scores(samples):
    table, panel, rater = panel_table(), ["a", "b", "c"], "simulated compressing"
    long = table.melt("file", [*panel, rater], "rater", "score given").dropna()
    members = {name: table[name].to_numpy() for name in panel}
    given = {rater: table[rater].to_numpy(float)}
    as_scores = audit_scores(Ratings(SHULMAN, consensus(members, SHULMAN), given, panel=members))
    for labels, reference in (table, panel), (long, None):
        options = clocks.ClockOptions.of(reference=reference, table_raters=rater)
        found = clocks.run(clocks.settle(samples, labels, options), options).audit
        assert found.panel.alpha_ordinal.value == pytest.approx(as_scores.panel.alpha_ordinal.value)
        assert np.array_equal(found.raters[rater].confusion, as_scores.raters[rater].confusion)
        assert found.raters[rater].replacement == as_scores.raters[rater].replacement


def test_a_written_study_gives_the_same_result(folder, tmp_path):
    rows = [f"patient{n},{n + 1},{6 - n},{'ab'[n % 2]}" for n in range(6)]
    (folder / "scores.csv").write_text("\n".join(["file,score,model,site", *rows]))
    options = (
        "--table-rater",
        "model",
        "--scale",
        "6-1",
        "--group",
        "site",
        "--write-study",
        tmp_path / "s.toml",
    )
    assert audit(folder, *options)[0] == audit(folder, "--study", tmp_path / "s.toml")[0]


def test_a_panel_needs_no_rater(folder):
    (folder / "scores.csv").write_text("\n".join(["file,a,b", *(f"patient{n},{n},{n}" for n in range(6))]))
    result, _ = audit(folder, "--reference", "a", "--reference", "b")
    assert (result["raters"], result["panel"]["members"], result["panel"]["icc"]["value"]) == (
        {},
        ["a", "b"],
        1,
    )


@pytest.mark.parametrize(("scored", "trained"), [(70, True), (40, False)])
def test_a_rater_that_learned_from_the_panel_is_said_to_have(samples, scored, trained, monkeypatch):
    table = panel_table(scored)
    few = replace(samples, items=tuple(item for item in samples.items if item.name[2:] in set(table.file)))
    monkeypatch.setattr(baseline, "_measure", lambda png: np.random.default_rng(len(png)).random(48))
    options = clocks.ClockOptions.of(reference=["a", "b", "c"], raters="builtin")
    rater = clocks.run(clocks.settle(few, table, options), options).audit.raters["builtin"]
    assert ("trained_on_panel" in [notice.code for notice in rater.notices]) == trained
