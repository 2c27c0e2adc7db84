"""Folders, zips, duplicates and the layouts of public sets."""

from io import BytesIO

import pandas as pd
import pyreadstat
import pytest
from PIL import Image

from audit_core.errors import InputError
from rater_audit.drawings.collection import read_drawings
from tests.read.drawings import mockups
from tests.read.drawings.mockups import clock, likeness, notes, png, read, references, saved, zipped

THAI_FOLDERS = [
    "0_no_clock",
    "1_severe_vis",
    "2_mod_vis_xhands",
    "3_hands_vis_errors",
    "4_minor_VIS_errors",
    "5_perfect_clock",
]


def thai_files():
    files = [(f"clock_shulman/{folder}/000.png", png(score)) for score, folder in enumerate(THAI_FOLDERS)]
    clutter = [(f"__MACOSX/{name.replace('000', '._000')}", b"\0\5\26\7") for name, _ in files]
    return [*files, *clutter, ("clock_shulman/.DS_Store", b"\0"), ("clock_shulman/Thumbs.db", b"\0")]


def test_the_thai_layout_reads_alike_as_a_zip_a_folder_or_an_upload(tmp_path):
    for name, data in [*thai_files(), ("clock_shulman.zip", zipped(thai_files()))]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(data)
    ways = [
        tmp_path / "clock_shulman.zip",
        tmp_path / "clock_shulman",
        [("clock_shulman.zip", zipped(thai_files()))],
        thai_files()[::-1],
        [("windows.zip", zipped((name.replace("/", "\\"), data) for name, data in thai_files()))],
    ]
    expected = [item.png for item in read(*"abcdef").items]
    for drawings in map(read_drawings, ways):
        assert [item.reference for item in drawings.items] == [0, 1, 2, 3, 4, 5]
        assert [item.png for item in drawings.items] == expected
        assert not drawings.unreadable


NHATS_WORDS = {
    -9: "-9 Missing",
    -4: "-4 SP did not attempt to draw clock",
    0: " 0 Not recognizable as a clock",
    3: " 3 Mildly distorted depiction of a clock",
    5: " 5 Accurate depiction of a clock (circular or square)",
}


def nhats_scores(form, tmp_path, column="cg7dclkdraw"):
    frame = pd.DataFrame(
        {
            "spid": [10000001.0, 10000002, 10000003, 20000004, 20000005],
            "r7dresid": 1.0,
            column: [5.0, 3, -9, 0, -4],
            "cg7dclkimgcl": [1.0, 2, -9, 4, -1],
            "w7anfinwgt0": 1234.5,
        }
    )
    path = tmp_path / f"NHATS_Round_7_SP_File.{form}"
    if form == "dta":
        pyreadstat.write_dta(frame, path, variable_value_labels={column: NHATS_WORDS})
    elif form == "xpt":
        pyreadstat.write_xport(frame.rename(columns=str.upper), path, file_format_version=8)
    else:
        frame.assign(**{column: frame[column].map(NHATS_WORDS)}).to_csv(path, index=False)
    return path.name, path.read_bytes()


@pytest.fixture(scope="module")
def nhats_round():
    names = ["10000001.tif", "10000002_V2.tif", "10000003.tif", "20000004.TIF", "20000009.tif"]
    pages = [(name, mockups.tiff_scan(clock(seed), seed)) for seed, name in enumerate(names)]
    return read_drawings([("NHATS_R7_Clocks.zip", zipped(pages))])


def test_nhats_pages_are_cropped_to_their_clocks_in_detail(nhats_round):
    for seed, item in enumerate(nhats_round.items):
        image = Image.open(BytesIO(item.png))
        assert min(image.size) > 600
        assert likeness(image, clock(seed)) > 0.85


@pytest.mark.parametrize("form", ["dta", "xpt", "csv"])
def test_nhats_scores_work_as_downloaded(form, nhats_round, tmp_path):
    drawings = mockups.labelled(nhats_round, nhats_scores(form, tmp_path))
    assert [item.reference for item in drawings.items] == [5, 3, None, 0, None]
    assert "missing" in drawings.unscored["10000003.tif"]
    assert drawings.unscored["20000009.tif"] == "not in the labels table"
    assert len(drawings.unmatched) == 1


def test_an_nhats_score_file_may_be_uploaded_with_the_drawings(tmp_path):
    drawings = read_drawings(
        [("clocks.zip", zipped([("10000002.tif", png())])), nhats_scores("dta", tmp_path)]
    )
    assert [item.reference for item in mockups.labelled(drawings).items] == [3]


def test_two_versions_of_a_participants_scan_share_a_score_and_a_fold():
    drawings = read("10000001.tif", "10000001_V2.tif", "10000002.tif", table="spid,cg1dclkdraw\n10000001,4\n")
    assert [item.reference for item in drawings.items] == [4, 4, None]
    assert drawings.items[0].cluster == drawings.items[1].cluster != drawings.items[2].cluster


def test_scores_of_one_nhats_round_never_go_to_the_drawings_of_another():
    table = "spid,cg2dclkdraw\n10000001,4\n10000002,1\n"
    drawings = read("Round_1/10000001.tif", "Round_1/10000002.tif", "Round_2/10000001.tif", table=table)
    assert [item.reference for item in drawings.items] == [None, None, 4]
    with pytest.raises(InputError, match="one NHATS round"):
        read("NHATS_R12_Clocks/10000001.tif", table=table)


def test_paths_in_a_zip_lead_nowhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = ["../../up.png", f"{tmp_path}/absolute.png", "..\\..\\back.png", "a/../../inner.png"]
    drawings = read_drawings([("set.zip", zipped((name, png()) for name in names))])
    assert len(drawings.items) == 4
    assert not any(".." in item.name or item.name.startswith("/") for item in drawings.items)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("flagged", [True, False])
def test_utf8_names_in_a_zip_meet_their_labels(flagged):
    name = "Zoé_นาฬิกา.png"
    stand_in = "x" * len(name.encode())  # macOS and Linux write UTF-8 without setting the flag
    data = zipped([(name if flagged else stand_in, png())]).replace(stand_in.encode(), name.encode())
    labels = f"file,score\n{name},4\n"
    assert references(mockups.labelled(read_drawings([("set.zip", data)]), labels)) == {name: 4}


def test_files_of_one_name_are_all_kept():
    assert list(references(read("a.png", "a.png"))) == ["a.png", "a.png [2]"]


def test_a_zip_inside_a_zip_is_listed_and_a_cut_zip_is_refused():
    inner = zipped([("a.png", png())])
    drawings = read_drawings([("set.zip", zipped([("b.png", png()), ("more.zip", inner)]))])
    assert "zip inside a zip" in drawings.unreadable["more.zip"]
    with pytest.raises(InputError, match=r"set\.zip is not a complete zip"):
        read_drawings([("set.zip", inner[:-30])])


def test_a_missing_path_is_named(tmp_path):
    with pytest.raises(InputError, match="nowhere"):
        read_drawings(tmp_path / "nowhere")


def test_progress_counts_up_and_can_stop_the_reading():
    calls = []

    def progress(done, total, stage):
        calls.append((done, total))
        if done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        read(*"abcde", progress=progress)
    assert calls == [(0, 5), (1, 5), (2, 5)]


@pytest.mark.parametrize("seed", range(6))
def test_copies_are_flagged_even_when_saved_another_way(seed):
    image = clock(seed, score=seed)
    copies = [
        saved(image),
        saved(image),
        saved(image, "JPEG", quality=50),
        saved(image.resize((240, 240))),
        saved(mockups.on_page(image, (600, 800), 400)),
        saved(mockups.transparent(image)),
    ]
    others = [saved(clock(seed + 10, score=seed)), saved(image.rotate(90))]
    drawings = read_drawings([(f"{number}.png", data) for number, data in enumerate(copies + others)])
    clusters = [item.cluster for item in drawings.items]
    assert len(set(clusters[:6])) == 1
    assert len(set(clusters)) == 3
    assert "Duplicates of another in the set: 5 drawings" in notes(drawings)


def test_one_more_hand_makes_another_drawing():
    changed = clock().copy()
    changed.paste(0, (179, 180, 182, 260))
    first, second = read_drawings([("a", saved(clock())), ("b", saved(changed))]).items
    assert first.cluster != second.cluster


def test_copies_with_different_scores_are_pointed_out():
    assert "the scores differ" in notes(read_drawings([("2/a.png", png()), ("5/b.png", png())]))
