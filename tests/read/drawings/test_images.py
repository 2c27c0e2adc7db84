from io import BytesIO

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFont, ImageOps
from scipy import ndimage

from audit_core.errors import InputError
from rater_audit.drawings.collection import read_drawings
from rater_audit.drawings.masks import dilate
from rater_audit.raters.image_models.features import clock_features
from tests.read.drawings import mockups
from tests.read.drawings.mockups import KINDS, clock, likeness, notes, notices, png, saved, stored

HALF_PAGE = (1280, 1656)


def assert_shows_the_clock(image):
    assert likeness(image, clock()) > 0.85
    assert np.mean(np.asarray(image) == 255) > 0.8
    rows, columns = np.nonzero(np.asarray(image) < 128)
    assert min(np.ptp(rows), np.ptp(columns)) > 0.7 * max(image.size), "not cropped to the clock"


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_file_gives_the_upright_clock_on_white(kind):
    image = stored(KINDS[kind](clock()))
    assert_shows_the_clock(image)
    assert (image.format, image.mode, image.info) == ("PNG", "L", {})
    assert max(image.size) <= 1000


def test_likeness_tells_a_turned_or_different_clock_from_the_right_one():
    for wrong in clock(1), ImageOps.mirror(clock()), clock().rotate(90), clock().rotate(180):
        assert likeness(wrong, clock()) < 0.7


@pytest.mark.parametrize("orientation", range(2, 9))
def test_every_exif_orientation_is_undone(orientation):
    assert stored(mockups.exif_turned(clock(), orientation, "PNG")) == stored(saved(clock()))


def scan(mark=lambda draw: None, image=None, **placing):
    page = mockups.page_scan(image or clock(), **{"size": HALF_PAGE, "side": 400} | placing).convert("L")
    mark(ImageDraw.Draw(page))
    return saved(mockups.one_bit(page), "TIFF", compression="group4", dpi=(150, 150))


FONT = ImageFont.load_default(32)
CLUTTER = {
    "name in the margin": lambda draw: draw.text((150, 70), "Participant 10000001", 0, FONT),
    "instructions": lambda draw: draw.text((150, 1300), "Please draw a clock. Set it to 11:10.", 0, FONT),
    "punched holes": lambda draw: [draw.ellipse((80, y, 120, y + 40), 0) for y in (200, 800, 1400)],
    "wide bar": lambda draw: draw.rectangle((0, 1150, *HALF_PAGE), 0),
    "streak": lambda draw: draw.line((950, 0, 954, 1656), 0, 2),
    "fold": lambda draw: draw.line((0, 1000, 1280, 1008), 0, 5),
    "printed frame": lambda draw: draw.rectangle((90, 100, 1200, 1540), outline=0, width=3),
}


@pytest.mark.parametrize("clutter", CLUTTER)
def test_a_page_is_cropped_to_its_clock(clutter):
    assert_shows_the_clock(stored(scan(CLUTTER[clutter])))


@settings(max_examples=10)
@given(st.integers(200, 900), st.floats(0, 1), st.floats(0, 1), st.integers(0, 99))
def test_a_clock_of_any_size_is_found_anywhere_between_the_bars(side, x, y, seed):
    reach = 0.07 + side / 2 / np.array(HALF_PAGE)
    centre = reach + (1 - 2 * reach) * (x, y)
    image = stored(scan(seed=seed, side=side, centre=centre))
    assert likeness(image, clock()) > 0.8
    assert max(image.size) < 1.6 * side


def test_numerals_far_from_an_empty_circle_are_not_cropped_away():
    def impaired(draw):
        draw.ellipse((500, 250, 800, 550), outline=0, width=3)
        draw.text((450, 1200), "1 2 3 4 5 6 7 8", 0, FONT)

    image = stored(scan(impaired, Image.new("L", (8, 8), 255)))
    assert image.height > 1.5 * image.width
    assert np.asarray(image)[-image.height // 8 :].min() < 100


def test_a_second_attempt_on_the_page_is_kept():
    image = stored(scan(lambda draw: draw.ellipse((500, 1200, 750, 1450), outline=0, width=3)))
    assert image.height > 1.8 * image.width


def test_a_page_with_only_bars_and_dust_is_called_blank():
    pages = [(f"{seed}.tif", scan(image=Image.new("L", (8, 8), 255), seed=seed)) for seed in range(6)]
    assert "Blank or nearly so, but kept: 6 drawings" in notes(read_drawings(pages))


@pytest.mark.parametrize("seed", range(6))
def test_the_strokes_of_a_thumbnail_are_not_taken_for_paper_grain(seed):
    image = clock(seed).crop(ImageOps.invert(clock(seed)).getbbox()).resize((40, 40))
    ink = np.asarray(image) < 255 - np.ptp(np.asarray(image)) / 2
    assert np.mean(np.asarray(stored(saved(image), crop=False))[ink] < 200) > 0.9


def test_cropping_can_be_turned_off():
    image = stored(scan(), crop=False)
    assert image.width / image.height == pytest.approx(HALF_PAGE[0] / HALF_PAGE[1], abs=0.01)


@pytest.mark.parametrize("kind", ["TIFF", "PDF"])
def test_each_page_of_a_file_is_a_drawing(kind):
    data = saved(clock(0), kind, save_all=True, append_images=[clock(1).resize((300, 300))])
    drawings = read_drawings([("scans", data)])
    assert [item.name for item in drawings.items] == ["scans#1", "scans#2"]
    assert not drawings.unreadable
    for seed, item in enumerate(drawings.items):
        assert likeness(Image.open(BytesIO(item.png)), clock(seed)) > 0.85


def test_many_tiffs_of_several_pages_count_only_their_pages():
    data = saved(clock(0).reduce(6), "TIFF", save_all=True, append_images=[clock(1).reduce(6)] * 2)
    drawings = read_drawings([(f"{number}.tif", data) for number in range(6)])
    assert (len(drawings.items), drawings.unreadable) == (18, {})


def test_a_tiffs_preview_is_no_page():
    preview = clock().reduce(6)
    preview.encoderinfo = {"tiffinfo": {254: 1}}
    drawings = read_drawings([("a.tif", saved(clock(), "TIFF", save_all=True, append_images=[preview]))])
    assert [item.name for item in drawings.items] == ["a.tif"]


def test_unreadable_files_are_listed_and_the_rest_go_on():
    bad = {
        "empty.png": (b"", "not a PNG"),
        "words.jpg": (b"no picture here", "not a PNG"),
        "script.eps": (saved(clock(), "EPS"), "not a PNG"),
        "cut.png": (png()[:400], "cut short"),
        "cut.jpg": (saved(clock(), "JPEG")[:3000], "cut short"),
        "cut.pdf": (b"%PDF-1.4 and no more", "cut short"),
        "dot.png": (saved(Image.new("L", (1, 1))), "too small"),
    }
    drawings = read_drawings([("good.png", png()), *((name, data) for name, (data, _) in bad.items())])
    assert [item.name for item in drawings.items] == ["good.png"]
    assert {name: bad[name][1] in why for name, why in drawings.unreadable.items()} == dict.fromkeys(
        bad, True
    )
    assert "7 files" in notices(drawings)["unreadable_drawings"]


def test_a_set_without_one_readable_drawing_is_refused_with_the_reason():
    with pytest.raises(InputError, match=r"No drawing could be read.*: It is not a PNG"):
        read_drawings([("a.png", b"text")])


@pytest.mark.filterwarnings("ignore::UserWarning")  # Pillow's, on damaged tags
@given(
    st.sampled_from(["PNG", "JPEG", "TIFF", "BMP", "WEBP", "GIF"]),
    st.lists(st.tuples(st.floats(0, 1), st.integers(0, 255)), min_size=1, max_size=6),
)
def test_a_damaged_file_is_either_read_or_listed(kind, changes):
    data = bytearray(saved(clock().reduce(6), kind))
    for place, value in changes:
        data[int(place**3 * (len(data) - 1))] = value
    drawings = read_drawings([("damaged", bytes(data)), ("good", png())])
    assert {item.name for item in drawings.items} ^ set(drawings.unreadable) == {"damaged", "good"}


@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(max_examples=25)
@given(
    st.sampled_from([(16, 16), (16, 20_000), (1000, 17), (90, 120), (460, 600)]),
    st.sampled_from([1, 2, 7, 100]),
    st.sampled_from([0, 0.01, 0.5, 0.97, 1]),
    st.sampled_from([0, 100, 250]),
)
def test_any_picture_gives_a_drawing_with_finite_features(size, cells, inked, grey):
    pattern = np.where(np.random.default_rng(cells).random((cells, cells)) < inked, grey, 255)
    image = stored(saved(Image.fromarray(pattern.astype(np.uint8)).resize(size, 0), "BMP"))
    assert max(image.size) <= 1000
    assert np.isfinite(clock_features(image)).all()


@given(st.integers(1, 30), st.integers(1, 30), st.integers(0, 20), st.integers(0, 20))
def test_dilate_is_scipys_maximum_filter(rows, columns, across, down):
    values = np.random.default_rng(0).integers(0, 256, (rows, columns), np.uint8)
    across, down = across | 1, down | 1
    assert np.array_equal(dilate(values, across, down), ndimage.maximum_filter(values, (down, across)))
