from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit_core.errors import InputError
from audit_core.scale import Scale
from rater_audit.audits import clocks
from rater_audit.audits.tables import TableFile
from rater_audit.drawings.collection import read_drawings
from rater_audit.drawings.drawing import Drawing, Drawings
from tests.read.drawings.mockups import labelled, notes, notices, png, read, references


def blank_drawings(names):
    return Drawings(
        tuple(Drawing(name, b"", None, cluster) for cluster, name in enumerate(names)), folder="set"
    )


def scored(names, table=None, **options):
    return labelled(blank_drawings(names), table, **options)


def scores(names, table=None, **options):
    return list(references(scored(names, table, **options)).values())


SPELLINGS = [
    str,
    str.upper,
    lambda path: path.rpartition(".")[0],
    lambda path: path.rpartition(".")[0] + ".jpg",
    lambda path: path.rpartition("/")[2],
    lambda path: f"./{path} ",
    lambda path: f"set/{path}",
    lambda path: "C:\\Users\\me\\scans\\" + path.replace("/", "\\"),
]


@given(
    st.dictionaries(
        st.text("abé019_.-", max_size=4).map("0{}1".format),
        st.tuples(st.sampled_from(["", "x/", "x/Y z/"]), st.sampled_from(SPELLINGS), st.integers(0, 5)),
        min_size=1,
        max_size=8,
    ),
    st.randoms(),
)
def test_every_drawing_gets_its_own_score_however_its_name_is_spelled(cases, random):
    names = [f"{folder}{stem}.PNG" for stem, (folder, _, _) in cases.items()]
    rows = [f"{spell(name)},{score}" for name, (_, spell, score) in zip(names, cases.values(), strict=True)]
    random.shuffle(rows)
    assert scores(names, "\n".join(["file,score", *rows])) == [score for *_, score in cases.values()]


def test_007_and_7_are_different_drawings():
    assert scores(["007.png", "7.png", "08.png"], "id,score\n7,1\n007,2\n8,3\n") == [2, 1, None]


def test_ids_exported_as_decimals_match():
    assert scores(["7.png", "8.0.png", "8.png"], "id,score\n7.0,1\n8.0,2\n") == [1, 2, None]


def test_accents_and_spaces_match_however_they_are_stored():
    assert scores(["Zoe\u0301  1.png"], "file,score\nZOÉ\u00a01,4\n") == [4]


def test_equal_names_in_two_folders_need_the_folder():
    names = ["a/1.png", "b/1.png", "b/2.png"]
    assert scores(names, "file,score\nb/1,5\na/1,0\n2,3\n") == [0, 5, 3]
    drawings = scored(names, "file,score\n1.png,5\n2.png,3\n")
    assert list(references(drawings).values()) == [None, None, 3]
    assert "fits several" in drawings.unscored["a/1.png"]


def test_a_label_for_another_folder_is_not_borrowed():
    assert scores(["a/1.png", "a/2.png"], "file,score\nb/1.png,5\na/2.png,3\n") == [None, 3]


def test_the_extension_decides_between_namesakes():
    assert scores(["a.png", "a.jpg"], "file,score\na.jpg,1\na.png,2\n") == [2, 1]


def test_pages_are_labelled_by_number():
    assert scores(["s.pdf#1", "s.pdf#2"], "file,score\ns.pdf#2,1\ns#1,2\n") == [2, 1]
    assert scores(["s.pdf#1", "s.pdf#2"], "file,score\ns.pdf,1\n") == [None, None]


def test_every_doubtful_score_stays_out_and_is_counted():
    table = "file,score\na,3\na,3.0\nb,2\nb,4\nc,\nd,9\ne,-7\nf,see notes\nh,3 Mildly distorted\nz,1\n"
    drawings = scored(list("abcdefgh"), table)
    assert {name: score for name, score in references(drawings).items() if score} == {"a": 3, "h": 3}
    assert drawings.unscored == {
        "b": "conflicting scores",
        "c": "the score is missing",
        "d": "outside the scale 0–5",
        "e": "a negative code for a missing score",
        "f": "the score is not a number",
        "g": "not in the labels table",
    }
    assert drawings.unmatched == ("z",)
    assert notices(drawings)["unlabelled_drawings"].startswith("No reference score for 6 drawings")
    assert notices(drawings)["unlabelled_drawings"].count("(1)") == 6
    assert notices(drawings)["unmatched_labels"].startswith("1 name")


@pytest.mark.parametrize("among_the_drawings", [False, True])
def test_groups_and_patients_come_from_the_table_and_stay_in_its_study(among_the_drawings):
    table = "file,score,site,assessor,patient\nc,1,North,Aaa,p1\na,2,South,Bbb,p1\n"
    drawings = replace(
        blank_drawings("abc"), tables={"sheet.csv": table.encode()} if among_the_drawings else {}
    )
    file = None if among_the_drawings else TableFile("sheet.csv", table.encode())
    first = clocks.settle(
        drawings, file, clocks.ClockOptions.of(groups=["site", "assessor"], cluster="patient")
    )
    for settled in first, clocks.settle(drawings, file, clocks.ClockOptions.of(study=first.study)):
        assert settled.cases.groups["site"] == {"a": "South", "b": "(not recorded)", "c": "North"}
        assert settled.cases.groups["assessor"]["a"] == "no. 2 (value withheld)"
        a, b, c = (item.cluster for item in settled.cases.items)
        assert a == c != b


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("Score,File\n3,a", ("File", "Score")),
        ("who,what\na,3", ("who", "what")),
        ("n,scan,age,Shulman\n1,a.png,70,3", ("scan", "Shulman")),
        ("id,mmse_score,clock_score\na,28,3", ("id", "clock_score")),
        ("file,model_score,true_score\na,2,3", ("file", "true_score")),
        ("fichier;note\na;3", ("fichier", "note")),
        ("file,score_1,score_2\na,2,3", ("file", None)),
        ("file,clinician_1,clinician_2,model\na,2,3,1", ("file", "clinician_1", "clinician_2")),
        ("spid,r13dresid,cg13dclkdlnn\n10000001,1,3", ("spid", "cg13dclkdlnn")),
        ("spid,cg12dclkdlnn,cg12dclkdraw\n10000001,1,3", ("spid", "cg12dclkdraw")),
        ("spid,cg13dclkdlnn,cg12dclkdraw\n10000001,1,3", ("spid", None)),
        ("spid,cg1dclkdraw,cg2dclkdraw\n10000001,2,3", ("spid", None)),
    ],
)
def test_columns_are_guessed_only_when_one_fits_best(table, expected):
    file = TableFile("labels.csv", table.encode())
    study = clocks.settle(blank_drawings("a"), file, clocks.ClockOptions()).study
    assert (study.title("file"), *(study.titles("reference") or [None])) == expected


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ("file,score_1,score_2\na,2,3", {}, "Choose the reference in labels.csv"),
        ("file,score\nZoë_07.JPG,2", {}, "it has “xxx_99.JPG”, but the drawings are “x”"),
        ("file,score\na,2", {"reference": "scor"}, "no column “scor”"),
        ("file,score\na,2", {"reference": "file", "file_column": "file"}, "two roles"),
        ("file,score\na,2", {"score_column": "score"}, "Choose “score” as the reference"),
        ("file,a,b\na,2,3", {"reference": ("a", "c")}, "no column “c”"),
        (
            "file,a,b\na,2,3",
            {"reference": ("a", "b"), "table_raters": ("b",)},
            "both the reference and a rater",
        ),
        (None, {"reference": ("a", "b")}, "named in a labels table"),
    ],
)
def test_an_unusable_table_is_refused_with_the_cause(table, options, message):
    with pytest.raises(InputError, match=message):
        scored(["a"], table, **options)


@pytest.mark.parametrize("folder", ["{}", "score_{}", "Score {}", "{}_words", "train/{}", "round 1/{} - x"])
def test_scores_come_from_folder_names(folder):
    assert scores([f"{folder.format(score)}/a.png" for score in (0, 3, 5)]) == [0, 3, 5]


@pytest.mark.parametrize("folders", [("11", "12", "3"), ("batch 1", "batch 2"), ("1_visit", "2_visit")])
def test_other_numbered_folders_are_not_scores(folders):
    assert set(scores([f"{folder}/a.png" for folder in folders])) == {None}


def test_folders_may_carry_the_names_of_the_levels():
    assert scores(["None/a", "severe/b"], scale=Scale.parse("severe,mild,none")) == [3, 1]


def test_shulmans_original_form_is_asked_about():
    for table in None, "file,score\n1/a,1\n2/a,2\n6/a,6":
        with pytest.raises(InputError, match="6 is the worst, and 1 perfect: --scale 6-1"):
            scored(["1/a", "2/a", "6/a"], table)
        assert scores(["1/a", "2/a", "6/a"], table, scale="6-1") == [1, 2, 6]
        assert scores(["1/a", "2/a", "6/a"], table, scale="0-5") == [1, 2, None]


def test_a_table_among_the_drawings_comes_before_folder_names():
    files = [("set/1/a.png", png(0)), ("set/2/b.png", png(1)), ("set/README.txt", b"Drawn in 2020.")]
    assert list(references(labelled(read_drawings(files))).values()) == [1, 2]
    files.append(("set/labels.csv", b"file,score\na,4\nb,5\n"))
    assert list(references(labelled(read_drawings(files))).values()) == [4, 5]


def test_scoring_again_leaves_nothing_of_the_first_table():
    plain = read("1/a.png", "2/b.png")
    again = labelled(labelled(plain, "file,score\na,4\nz,1\n"))
    assert vars(again) == vars(plain)


@pytest.mark.parametrize("folder", ["", "set/"])
def test_a_broken_image_with_a_row_is_called_unreadable_and_its_score_goes_to_no_namesake(folder):
    files = {"ann.png": png(0), "bob.png": png(1)[:300], "bob.jpg": png(2), "ann.xml": b"<scan/>"}
    files["scores.csv"] = b"file,score\nann,4\nbob.png,1\n0042,3\n"
    drawings = labelled(read_drawings([(folder + name, data) for name, data in files.items()]))
    assert references(drawings) == {"ann.png": 4, "bob.jpg": None}
    assert drawings.unmatched == ("0042",)
    assert drawings.problems["bob.png"].startswith("unreadable. It is damaged")
    assert list(notices(drawings)) == ["unreadable_drawings", "unlabelled_drawings", "unmatched_labels"]


def test_lost_leading_zeros_are_pointed_out_without_naming_anyone():
    drawings = scored(["004217.png", "a.png"], "id,score\n4217,1\na,2\n")
    assert "1 would match but for leading zeros" in notices(drawings)["unmatched_labels"]
    assert "4217" not in repr((drawings.notices, drawings.provenance))


@pytest.mark.parametrize(("column", "by_model"), [("cg13dclkdlnn", True), ("cg12dclkdraw", False)])
def test_nhats_scores_that_a_model_made_are_said_to_be(column, by_model):
    drawings = scored(["10000001.tif"], f"spid,r1dresid,{column}\n10000001,1,4\n")
    assert references(drawings) == {"10000001.tif": 4}
    assert ("model_reference" in notices(drawings)) == by_model


WIDE = "file,Ann,Bob,Cy,model\na,0,0,3,1\nb,4,,5,4\nc,9,2,,\nd,,,,3\n"
ROWS = "a,Ann,0 a,Bob,0 a,Cy,3 a,model,1 b,ann,4 b,Cy,5 b,model,4 c,Ann,9 c,Bob,2 c,Cy, d,model,3"


@pytest.mark.parametrize(
    ("table", "plan"),
    [
        (WIDE, {"reference": ("ann", "Bob", "Cy")}),
        ("\n".join(["file,rater,score", *ROWS.split()]), {}),
        ("\n".join(["image,clinician,shulman", *ROWS.split()]), {"reference": ("Ann", "Bob", "Cy")}),
        ("\n".join(["file,who,x", *ROWS.split()]), {"rater_column": "who", "score_column": "x"}),
    ],
)
def test_a_panel_with_gaps_reads_alike_wide_and_long(table, plan):
    drawings = scored(list("abcd"), table, table_raters=("model",), **plan)
    assert (drawings.panel, drawings.table_raters) == (["Ann", "Bob", "Cy"], ("model",))
    assert {
        who: {name: points["score"] for name, points in own.items()} for who, own in drawings.points.items()
    } == {
        "Ann": {"a": 0, "b": 4},
        "Bob": {"a": 0, "c": 2},
        "Cy": {"a": 3, "b": 5},
        "model": {"a": 1, "b": 4, "d": 3},
    }
    assert references(drawings) == {"a": 0, "b": 4.5, "c": 2, "d": None}
    assert "outside the scale 0–5 (1)" in notices(drawings)["unusable_panel_scores"]


def test_a_table_that_names_one_scorer_for_each_drawing_is_no_panel():
    drawings = scored(["a", "b"], "file,rater,score\na,Ann,1\nb,Bob,2\n")
    assert (references(drawings), drawings.panel) == ({"a": 1, "b": 2}, [])


def test_a_long_tables_own_reference_is_not_pooled_with_the_models_beside_it():
    drawings = scored(["a"], "file,rater,score\na,model 1,1\na,Ground truth,5\na,model 2,2\n")
    assert (references(drawings), drawings.panel) == ({"a": 5}, [])
    assert "“Ground truth”" in notes(drawings)


def test_a_reference_between_two_levels_is_their_middle():
    assert scores(["a", "b"], "file,score\na,2-3\nb,4\n") == [2.5, 4]
