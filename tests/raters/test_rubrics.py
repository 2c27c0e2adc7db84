"""One rubric gives the prompt, the reply's form, the scale, the cut-off and the items."""

import json
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

import audit_core
from audit_core import audit_clocks, audit_scores
from audit_core.errors import InputError
from rater_audit import saved
from rater_audit.audits.clock_ratings import rate_drawings
from rater_audit.cli import clocks as command
from rater_audit.raters.protocols import Reply, Request
from rater_audit.raters.replies.items import read_items
from rater_audit.raters.settings import Settings
from rater_audit.report.outline import present
from rater_audit.study.rubrics import RUBRICS, read_rubric
from rater_audit.study.toml_file import write_rubric
from tests.raters.asking import batch
from tests.read.drawings.mockups import png

THREE_ITEMS = RUBRICS["three-item"]
CUBE = """
title = "Cube copy"
drawing = "cube"
task = "copy a wire cube"
worst = 3
cutoff = 2
levels = {1 = "faithful", 2 = "flat", 3 = "no cube"}
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "set").mkdir()
    for number in range(4):
        (tmp_path / "set" / f"{number}.png").write_bytes(png(number))
    return tmp_path / "set"


def labels(**columns):
    return pd.DataFrame({"file": [f"{number}.png" for number in range(4)], **columns})


@pytest.mark.parametrize(
    "text",
    [
        '{"contour": 1, "numbers": 1, "hands": 0, "score": 2}',
        'Here:\n```json\n{"Contour": "1", "numbers_score": 1, "hands": 0, "total": 2, "why": "hands: 1"}\n```',
        '{"items": {"contour": {"score": 1}, "numbers": {"score": 1}, "hands": {"score": 0}}, "totalScore": 2}',
        '{"items": [{"name": "contour", "points": 1}, {"name": "numbers", "points": 1}, {"name": "hands", "points": 0}]}',
        "Contour: 1, Numbers: 1, Hands: 0, Total: 2",
        "1. **Contour (0-1):** 1 (closed)\n2. **Numbers:** 1/1\n3. **Hands** - 0 - wrong time\n\nTotal score: 2/3",
        "| Item | Points |\n|---|---|\n| Contour | 1 |\n| Numbers | 1 |\n| Hands | 0 |\nTotal = 1 + 1 + 0 = 2",
        "<think>hands: 1?</think>Numbers: 12 are present.\ncontour: 1\nnumbers: one\nhands: 0",
    ],
)
def test_items_and_a_total_are_read(text):
    reading = read_items(Reply(text), THREE_ITEMS.scale, THREE_ITEMS.item_scales)
    assert reading == (2, "ok", {"contour": 1, "numbers": 1, "hands": 0})


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        ('{"contour": 1, "numbers": 1, "hands": 0, "score": 3}', "unreadable"),
        ("Contour: 1\nNumbers: 1\nHands: 0\nI would give it a 3.", "unreadable"),
        ('{"contour": 1, "numbers": 1, "score": 2}', "unreadable"),
        ('{"contour": null, "numbers": null, "hands": null, "score": 0}', "unreadable"),
        ("Contour: 1\nNumbers: 0 or 1\nHands: 0\nTotal: 1", "unreadable"),
        ("Contour: 1/2\nNumbers: 1/4\nHands: 0/4\nTotal: 2/10", "unreadable"),
        ('{"contour": 2, "numbers": 0, "hands": 0, "score": 2}', "out_of_scale"),
        ('{"contour": 1, "numbers": 1, "hands": 0, "sc', "cut_off"),
        ("I cannot see the image. Contour: 0, Numbers: 0, Hands: 0, Total: 0", "refused"),
    ],
)
def test_items_that_do_not_make_the_total_are_no_score(text, outcome):
    assert read_items(Reply(text), THREE_ITEMS.scale, THREE_ITEMS.item_scales) == (None, outcome, {})


def test_a_custom_prompt_gets_the_reply_format_and_may_ask_for_items_of_its_own(server, folder):
    server.reply = lambda call: "Face: 1\nDigits: 1\nPointers: 0\nTotal: 2"
    options = {"labels": labels(score=[0, 1, 2, 3]), "base_url": server.url, "custom_prompt": "Mine."}
    audit = audit_clocks(folder, ["openai:m"], scale="0-3", **options)
    assert audit.raters["openai:m"].rater_counts == [0, 0, 4, 0]
    assert server.calls[0].text.startswith("Mine.") and "from 0 to 3" in server.calls[0].text


def test_replies_saved_for_a_custom_prompt_without_the_format_are_still_found(server, swatches):
    drawings = swatches([1])
    settings = Settings(server.url, prompts=("custom",), custom_prompt="Mine.", temperature=None)
    batch("openai:m", [Request((drawings.items[0].png, "Mine."), levels=tuple(range(6)))], settings).run()
    assert list(rate_drawings(["openai:m"], drawings, settings).scores["openai:m"]) == [3]
    assert len(server.calls) == 1


def test_each_item_is_audited_and_saved_for_models_and_for_a_tables_raters(server, folder, tmp_path):
    server.reply = lambda call: '{"contour": 1, "numbers": 0, "hands": 1, "score": 2}'
    points = {"contour": [1, 1, 1, 1], "numbers": [0, 0, 0, 1], "hands": [0, 0, 0, 1]}
    table = labels(**points, **{f"app {item}": [0] * 4 for item in points}, app=[0] * 4)
    options = {"labels": table, "table_raters": ["app"], "base_url": server.url}
    audit = audit_clocks(folder, ["openai:m"], rubric="three-item", **options)
    exact = {name: [item.exact.value for item in r.items.values()] for name, r in audit.raters.items()}
    assert exact == {"app": [0, 0.75, 0.75], "openai:m": [1, 0.75, 0.25]}
    assert audit.raters["openai:m"].screening.cutoff == 2
    schema = server.calls[0].body["response_format"]["json_schema"]["schema"]
    assert schema["required"] == ["contour", "numbers", "hands", "score"]
    (file := tmp_path / "audit.json").write_bytes(saved.dump(audit))
    assert audit_core.open_audit(file).raters["app"].items == audit.raters["app"].items


def test_a_rubric_for_another_drawing_gives_the_direction_and_never_says_clock(server, folder, tmp_path):
    (rubric := tmp_path / "cube.toml").write_text(CUBE)
    options = {"labels": labels(score=[1, 2, 3, 3]), "base_url": server.url}
    audit = audit_clocks(folder, ["openai:m"], rubric=rubric, write_study=tmp_path / "study.toml", **options)
    assert (audit.scale.written, audit.raters["openai:m"].screening.prevalence) == ("3-1", 0.75)
    assert "1: faithful\n2: flat\n3: no cube" in server.calls[0].text
    words = [server.calls[0].text, *audit.provenance.notes, *present(audit).standing_notes()]
    assert "clock" not in " ".join(words).lower()
    again = audit_clocks(folder, ["openai:m"], study=tmp_path / "study.toml", replies="saved", **options)
    assert (again.scale, again.view.cutoff, len(server.calls)) == (audit.scale, 2, 4)
    for raters, message in ((["builtin"], "cannot score a drawing of “cube”"), (None, "No rater is chosen")):
        with pytest.raises(InputError, match=message):
            audit_clocks(folder, raters, rubric=rubric, **options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scale": "1-6"}, "original form 1 is perfect"),
        ({"scale": "1-6", "rubric": "shulman"}, r"said to run from 1 \(worst\) to 6"),
        ({"scale": "5-0", "rubric": "nhats"}, r"“NHATS” runs from 0 \(worst\) to 5"),
        ({"scale": "0-4"}, "No rubric describes"),
        ({"rubric": "moca"}, "no rubric “moca”"),
    ],
)
def test_a_scale_that_the_rubric_does_not_describe_stops_before_any_request(server, folder, options, message):
    with pytest.raises(InputError, match=message):
        audit_clocks(folder, ["openai:m"], labels=labels(score=[1, 2, 3, 4]), base_url=server.url, **options)
    assert not server.calls


@pytest.mark.parametrize(
    ("column", "options", "cutoff"),
    [
        ("score", {}, 3),
        ("score", {"rubric": "nhats"}, 1),
        ("cg5dclkdraw", {}, 1),
        ("cg5dclkdraw", {"rubric": "shulman"}, 3),
        ("cg5dclkdraw", {"cutoff": 2}, 2),
        ("score", {"rubric": "shulman", "scale": "6-1"}, 3),
    ],
)
def test_the_cut_off_is_the_rubrics(folder, column, options, cutoff):
    table = labels(**{column: [1, 2, 3, 5]}, app=[1, 2, 3, 4])
    audit = audit_clocks(folder, labels=table, table_raters=["app"], **options)
    assert audit.raters["app"].screening.cutoff == cutoff


def test_the_gpt4o_example_has_the_cut_off_of_nhats_and_says_who_made_its_reference():
    audit = audit_scores(Path(__file__).parents[2] / "sample_data" / "gpt4o_clock_counts.csv")
    assert audit.raters["GPT-4o"].screening.cutoff == 1
    assert "model_reference" in [notice.code for notice in audit.notices]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("worst = 3", "worst = 2", "must be an end"),
        ("cutoff = 2", "cutoff = 1", "cut-off 1 must be from 2 to 3"),
        ("cutoff = 2", "", "at “cutoff”"),
        ("cutoff", "cut_off = 1\ncutoff", "at “cut_off”"),
        ('2 = "flat", ', "", "without a gap"),
        ('drawing = "cube"', "", "together"),
        ("worst = 3", "worst = ", "not TOML"),
    ],
)
def test_a_fault_in_a_rubric_is_named(old, new, message):
    with pytest.raises(InputError, match=message):
        read_rubric(CUBE.replace(old, new).encode(), "cube.toml")


@pytest.mark.parametrize("rubric", [*RUBRICS.values(), read_rubric(CUBE.encode(), "")])
def test_a_written_rubric_reads_back(rubric):
    assert read_rubric(write_rubric(rubric).encode(), "") == rubric


def test_any_number_of_scorers_files_make_a_panel(folder, tmp_path):
    files = {
        "a/my_scores.csv": labels(score=[0, 1, 4, 5]),
        "b/my_scores.csv": labels(score=[0, 2, 4, 5])[::-1],
        "expert.csv": labels(Shulman=[1, 2, 4, 5]).rename(columns={"file": "image"}),
        "sent.csv": labels(scorer="Dr D", score=[0, 2, 3, 5])[:3],
    }
    arguments = [str(folder), "--json"]
    for name, table in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        table.to_csv(tmp_path / name, index=False)
        arguments += ["--labels", str(tmp_path / name)]
    result = CliRunner().invoke(command.command, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    members = json.loads(result.stdout)["panel"]["by_member"]
    assert {name: member["n"] for name, member in members.items()} == {
        "my_scores": 4,
        "my_scores (2)": 4,
        "expert": 4,
        "Dr D": 3,
    }


def test_a_second_table_that_is_no_scorers_is_joined(folder):
    tables = [labels(score=[0, 1, 4, 5]), labels(gpt_score=[1, 1, 4, 4])]
    audit = audit_clocks(folder, labels=tables, table_raters=["gpt_score"])
    assert (audit.panel, audit.raters["gpt_score"].exact.value) == (None, 0.5)


def test_a_models_table_never_joins_the_panel(folder):
    tables = [labels(score=[0, 1, 4, 5]), labels(score=[0, 2, 4, 5]), labels(model="app", score=[1, 1, 4, 4])]
    with pytest.raises(InputError, match="if it holds a model's"):
        audit_clocks(folder, labels=tables)
    audit = audit_clocks(folder, labels=tables, table_raters=["app"])
    assert (len(audit.panel.members), list(audit.raters)) == (2, ["app"])
