import json
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import pytest
from PIL import Image

from audit_core.errors import InputError
from audit_core.scale import Scale
from rater_audit.audits.hand_scoring import add_scorers_file
from rater_audit.audits.tables import TableFile
from rater_audit.drawings.collection import read_drawings
from rater_audit.drawings.hand_scores import EARLIER, HandScores, disagreements, in_own_order, labels_table
from rater_audit.study.apply.scorers import SETTLED
from rater_audit.study.model import SHULMAN
from rater_audit.study.rubrics import RUBRICS
from tests.read.drawings.mockups import labelled, png, read, references, saved

THREE_ITEMS = RUBRICS["three-item"]


@pytest.fixture
def store(tmp_path):
    return HandScores(tmp_path / "kept", SHULMAN)


def scored(drawings, *levels):
    pairs = zip(drawings.items, levels, strict=False)
    return {item.digest: level and {"score": level} for item, level in pairs}


def test_scores_follow_the_pixels_through_new_names_formats_and_cropping(store):
    store.update("Dr A", scored(read("ann.png", "bob.png", "cy.png"), "0", "5", None))
    files = [
        ("1.bmp", saved(Image.open(BytesIO(png(1))), "BMP")),
        ("2", png(0)),
        ("3", png(2)),
        ("4", png(3)),
    ]
    later = read_drawings(files, crop=False)
    rows = labels_table(later, store.of(later)).to_numpy().tolist()
    assert rows == [["2", "Dr A", "0"], ["1.bmp", "Dr A", "5"]]
    assert HandScores(store.path, Scale.parse("6-1")).of(later) == {}
    assert HandScores(store.path, SHULMAN, RUBRICS["nhats"]).of(later) == {}
    assert ".png" not in store.path.read_text()


def test_scorers_at_once_lose_nothing_and_an_edit_keeps_its_place(store):
    drawings = read(*"abcd")
    given = {name: scored(drawings, *[level] * 4) for name, level in zip("ABC", "123", strict=True)}
    clicks = [(name, {digest: marks}) for name in given for digest, marks in given[name].items()]
    with ThreadPoolExecutor(6) as tabs:
        list(tabs.map(lambda click: store.update(*click), clicks))
    assert store.of(drawings) == given
    first, *_, last = store.of(drawings)["A"]
    store.update("A", {first: {"score": "4"}}, forget=[last])
    assert [marks["score"] for marks in store.of(drawings)["A"].values()] == ["4", "1", "1"]


def test_scores_kept_before_scorers_had_names_open_under_one_scorer(store):
    drawings = read(*"abc")
    a, b, c = (item.digest for item in drawings.items)
    store.path.write_text(json.dumps({"0-5": {a: "4", b: None}, "6-1": {c: "6"}, "0-3": {}}))
    earlier = {a: {"score": "4"}, b: None}
    assert (
        store.of(drawings)
        == HandScores(store.path, SHULMAN, RUBRICS["nhats"]).of(drawings)
        == {EARLIER: earlier}
    )
    store.update("Ann", {a: {"score": "1"}})
    assert store.of(drawings) == {EARLIER: earlier, "Ann": {a: {"score": "1"}}}
    assert HandScores(store.path, Scale.parse("6-1")).of(drawings) == {EARLIER: {c: {"score": "6"}}}


def test_a_damaged_file_is_named_and_not_overwritten(store):
    store.path.write_text('{"0-5": {"ab": "1"')
    with pytest.raises(InputError, match="kept, which holds your scores, is damaged"):
        store.update("Ann", {"cd": None})
    assert store.path.read_text() == '{"0-5": {"ab": "1"'


def test_a_name_finds_its_scorer_and_its_own_order(store):
    store.update("Dr Ann", {"ab": None})
    assert store.scorer_called(" dr  ann") == "Dr Ann"
    for unusable in ("", "  ", "N/A", SETTLED):
        with pytest.raises(InputError, match="Give your name"):
            store.scorer_called(unusable)
    digests = list("abcdefghijkl")
    assert in_own_order(digests, "Ann") == in_own_order(digests[::-1], "Ann") != in_own_order(digests, "Bob")


def test_a_settled_score_is_the_reference_and_no_member(store):
    drawings = read("a.png", "b.png", "c.png")
    panel = {"expert": scored(drawings, "0", "2", "5"), "Bob": scored(drawings, "2", "4", "5")}
    assert disagreements(panel) == [item.digest for item in drawings.items[:2]]
    table = labels_table(drawings, panel | {SETTLED: scored(drawings, "0")})
    result = labelled(drawings, table.to_csv(index=False))
    assert (references(result), list(result.panel)) == (
        {"a.png": 0, "b.png": 3, "c.png": 5},
        ["expert", "Bob"],
    )


def test_a_file_from_another_computer_is_added_and_replaces_nothing(tmp_path):
    store, drawings = HandScores(tmp_path / "kept", THREE_ITEMS.scale, THREE_ITEMS), read("a.png", "b.png")
    sent = b"file,scorer,score,contour,numbers,hands\na.png,Cy,2,1,1,0\nb.png,Cy,3,1,1,0\n"
    assert "1 score from the 2 rows" in add_scorers_file(store, drawings, TableFile("sent.csv", sent))
    kept = {"Cy": {drawings.items[0].digest: {"score": "2", "contour": "1", "numbers": "1", "hands": "0"}}}
    assert store.of(drawings) == kept
    with pytest.raises(InputError, match="“Cy” has other scores here"):
        add_scorers_file(store, drawings, TableFile("sent.csv", sent.replace(b"2,1,1,0", b"1,1,0,0")))
    assert store.of(drawings) == kept
