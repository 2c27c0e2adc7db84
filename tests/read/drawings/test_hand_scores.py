from io import BytesIO

import pytest
from PIL import Image

from audit_core.errors import InputError
from audit_core.scale import Scale
from rater_audit.drawings.collection import read_drawings
from rater_audit.drawings.hand_scores import HandScores, labels_table
from rater_audit.study.model import SHULMAN
from tests.read.drawings.mockups import png, read, saved


def test_scores_follow_the_pixels_through_new_names_formats_and_cropping(tmp_path):
    first = read("ann.png", "bob.png", "cy.png")
    HandScores(tmp_path / "kept").update(
        SHULMAN, dict(zip([d.digest for d in first.items], ["0", "5", None], strict=True))
    )
    files = [
        ("1.bmp", saved(Image.open(BytesIO(png(1))), "BMP")),
        ("2", png(0)),
        ("3", png(2)),
        ("4", png(3)),
    ]
    later, store = read_drawings(files, crop=False), HandScores(tmp_path / "kept")
    assert labels_table(later, store.of(later, SHULMAN)).to_numpy().tolist() == [["2", "0"], ["1.bmp", "5"]]
    assert store.of(later, Scale.parse("6-1")) == {}
    assert "ann" not in (tmp_path / "kept").read_text()


def test_two_tabs_lose_nothing_and_an_edit_keeps_its_place(tmp_path):
    drawings = read("a", "b", "c")
    a, b, c = (item.digest for item in drawings.items)
    one, other = HandScores(tmp_path / "kept"), HandScores(tmp_path / "kept")
    for store, give in (one, {c: "1"}), (other, {a: "2"}), (one, {b: "3"}), (other, {c: "4"}):
        store.update(SHULMAN, give)
    one.update(SHULMAN, forget=[b])
    assert list(other.of(drawings, SHULMAN).items()) == [(c, "4"), (a, "2")]


def test_a_damaged_file_is_named_and_not_overwritten(tmp_path):
    (tmp_path / "kept").write_text('{"0-5": {"ab": "1"')
    with pytest.raises(InputError, match="kept, which holds your scores, is damaged"):
        HandScores(tmp_path / "kept").update(SHULMAN, {"cd": "2"})
    assert (tmp_path / "kept").read_text() == '{"0-5": {"ab": "1"'
