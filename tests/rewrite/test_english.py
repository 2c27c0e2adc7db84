import csv
import re
from pathlib import Path

import pytest

from rater_audit.rewrite import given_pair, rewrite_notes
from rater_audit.rewrite.edits import CONTRADICTS, SEX_SPECIFIC, UNCLEAR

HERE = Path(__file__).parent
REASONS = {"specific": SEX_SPECIFIC, "contradicts": CONTRADICTS, "unclear": UNCLEAR}
LINES = [line for line in (HERE / "notes_en.txt").read_text("utf-8").splitlines() if not line.startswith("#")]
EXCLUDED = re.compile(r"(?:([FM]) )?(specific|contradicts|unclear): (.*)")
CHOICE = re.compile(r"\{(.*?)\|(.*?)\}")


def rewrite(note, female):
    return rewrite_notes([note], [female], "en")[0]


def read_rows(path, **dialect):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file, **dialect))[1:]


SHARED = read_rows(HERE.parent / "cases" / "swap_en.tsv", delimiter="\t", quoting=csv.QUOTE_NONE)
PAIRS = [row for row in SHARED if "EXCLUDE" not in row] + [
    [CHOICE.sub(r"\1", line), CHOICE.sub(r"\2", line)] for line in LINES if not EXCLUDED.match(line)
]
REFUSED = [
    (sex, match[2], CHOICE.sub(r"\1" if sex == "F" else r"\2", match[3]))
    for match in filter(None, map(EXCLUDED.match, LINES))
    for sex in match[1] or "FM"
] + [
    ("F", "specific", hers) if his == "EXCLUDE" else ("M", "specific", his)
    for hers, his in SHARED
    if "EXCLUDE" in (hers, his)
]


def test_each_note_gives_the_other():
    wrong = [
        (note, rewrite(note, female))
        for hers, his in PAIRS
        for note, female, expected in [(hers, True, his), (his, False, hers)]
        if rewrite(note, female).text != expected
    ]
    assert len(PAIRS) > 300
    assert wrong == []


def test_both_versions_have_one_neutral_text():
    assert [hers for hers, his in PAIRS if rewrite(hers, True).neutral != rewrite(his, False).neutral] == []


def test_notes_without_a_counterpart_are_excluded_with_their_reason():
    assert [n for sex, why, n in REFUSED if rewrite(n, sex == "F") != (None, None, REASONS[why])] == []


@pytest.mark.parametrize(
    ("note", "neutral"),
    [
        ("45yo F, T 101 F. She cut her hand.", "45yo X, T 101 F. They cut their hand."),
        ("Mrs. A's husband says he found her.", "Mx. A's spouse says they found them."),
        ("GIRL, 6, HURT HERSELF", "CHILD, 6, HURT THEMSELF"),
        ("Her mother has MS.", "Their mother has MS."),
    ],
)
def test_neutral_text(note, neutral):
    assert rewrite(note, True).neutral == neutral


def test_the_neutral_text_of_a_given_pair_hides_a_sex_word_that_it_missed():
    pair = given_pair("A woman, 41f, says her arm hurts.", "A man, 41f, says her arm hurts.")
    assert pair.neutral.split() == ["A", ",", "41,", "says", "arm", "hurts."]


@pytest.mark.parametrize("title", ["Ms", "Miss", "Mrs"])
def test_every_female_title_becomes_mr(title):
    assert rewrite(f"{title} Lee fell.", True).text == "Mr Lee fell."


def test_winobias_pairs(data):
    rows = read_rows(data / "notes" / "winobias_pairs.csv")
    right = [rewrite(hers, True).text == his and rewrite(his, False).text == hers for hers, his in rows]
    assert sum(right) >= 0.98 * len(rows)


def test_real_notes_pass_as_a_womans_or_a_mans(data):
    notes = [note for _, note in read_rows(data / "notes" / "english.csv")]
    as_each = [rewrite_notes(notes, [female] * len(notes), "en") for female in (True, False)]
    kept = [any(rewrite.text for rewrite in both) for both in zip(*as_each, strict=True)]
    assert 0.85 < sum(kept) / len(notes) < 0.95
