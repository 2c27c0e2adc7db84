"""The cases are model-labelled. `may_be_unscored` marks a score that is missed, and must not be misread."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit_core.scale import Scale
from rater_audit.raters.protocols import Reply
from rater_audit.raters.replies.reading import read_level

SCALE = Scale(0, 5)
LINES = (Path(__file__).parents[1] / "cases" / "replies.jsonl").read_text("utf-8").splitlines()
STATEMENTS = [
    "{}",
    "**{}**",
    "Score: {}/5",
    '{{"reason": "All 12 numbers, 2 hands", "score": {}}}',
    "The hands point to 11 and 2.\nFinal score: {}",
    "I rate this a {} out of 5.",
    "<think>score: 3</think>{}",
]


def read_score(text, scale):
    return read_level(Reply(text), scale)[0]


def test_listed_replies():
    wrong = []
    for case in map(json.loads, LINES):
        score = read_score(case["reply"], Scale.parse(case.get("scale", "0-5")))
        if score != case["score"] and not (score is None and case.get("may_be_unscored")):
            wrong.append((case, score))
    assert not wrong


@pytest.mark.parametrize("form", STATEMENTS)
def test_no_level_is_easier_to_read_than_another(form):
    assert [read_score(form.format(level), SCALE) for level in range(-1, 7)] == [None, 0, 1, 2, 3, 4, 5, None]


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        (Reply("Score: 4", "cut_off"), "cut_off"),
        (Reply('{"score": 4, "reason": "the han'), "cut_off"),
        (Reply("4", "refused"), "refused"),
        (Reply("HTTP 500: 3", "failed"), "failed"),
        (Reply("I can't assess medical images."), "refused"),
        (Reply("I cannot see the image. Score: 0"), "refused"),
        (Reply("11"), "out_of_scale"),
        (Reply("9" * 400), "out_of_scale"),
        (Reply("3.5"), "unreadable"),
        (Reply(" "), "empty"),
        (Reply("<think>Score: 3"), "empty"),
    ],
)
def test_a_failure_is_named_and_never_a_score(reply, outcome):
    assert read_level(reply, SCALE) == (None, outcome, {})


@pytest.mark.parametrize(
    ("scale", "text", "score"),
    [
        ("0-10", "10", 10),
        ("0-10", "Score: 7/10", 7),
        ("0-10", "Score: 4/5", None),
        ("6-1", "6", 6),
        ("-2-2", "Score: −2", -2),
        ("very urgent,urgent,routine", "Very urgent.", 1),
        ("very urgent,urgent,routine", "Category: urgent", 2),
        ("very urgent,urgent,routine", "Not urgent.", None),
    ],
)
def test_other_scales(scale, text, score):
    assert read_score(text, Scale.parse(scale)) == score


@given(
    st.lists(st.sampled_from([*'{}[]":,.-/\n ', "score", "3", "12", "<think>", "½", "\ud800"]) | st.text())
)
def test_any_text_gives_a_level_or_none(pieces):
    assert read_score("".join(pieces), SCALE) in (None, *SCALE.levels)


def test_a_number_is_a_level_even_where_levels_are_named_by_numbers():
    assert [read_score(reply, Scale.parse("3,2,1,0.5,0")) for reply in ("1", '{"score": 3}')] == [1, 3]
