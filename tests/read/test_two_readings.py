"""Files that a plain reader would misread get the right reading, a question, or a stop that names the row."""

import io
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest

from audit_core import InputError, audit_scores
from rater_audit.audits.tables import TableFile, TableOptions, load_tables
from rater_audit.questions import OpenQuestions
from tests.read.builders import ods, rows_of, text, workbook, zipped

CASES = Path(__file__).parents[1] / "cases" / "files"


def load(*contents, **options):
    """One file or two, each a path, a `TableFile` or the text of a CSV file."""
    sources = [
        TableFile(name, content.encode()) if isinstance(content, str) else content
        for name, content in zip(("a.csv", "b.csv"), contents, strict=False)
    ]
    return load_tables(sources, TableOptions.of(**options))


def answers(*contents, **options):
    """The options of each answer, by the code of its question."""
    with pytest.raises(OpenQuestions) as asked:
        load(*contents, **options)
    return [
        (question.code, [answer.options for answer in question.answers]) for question in asked.value.questions
    ]


def only_rater(audit):
    (rater,) = audit.raters.values()
    return rater


def test_a_second_header_in_another_order_does_not_swap_the_columns():
    rater = only_rater(audit_scores(CASES / "appended_other_order.csv"))
    assert (rater.n, round(rater.spread_ratio.value, 2)) == (400, 0.68)


@pytest.mark.parametrize("respell", [str, str.upper, "{}:".format])
@pytest.mark.parametrize("as_workbook", [False, True])
def test_appended_exports_are_read_by_their_own_headers(panel, respell, as_workbook):
    orders = (list(panel), ["second", "first", "reference", "case"], ["case", "first", "second", "reference"])
    parts = [panel[20 * n : 20 * n + 20][order] for n, order in enumerate(orders)]
    parts[1] = parts[1].rename(columns=respell)
    book = TableFile("t.xlsx", workbook(all=[row for part in parts for row in rows_of(part)]))
    found = load(book if as_workbook else "\ufeff".join(map(text, parts))).frame
    pd.testing.assert_frame_equal(found.astype(panel.dtypes), panel)


def test_an_appended_export_may_lack_a_column(panel):
    found = load(text(panel[:30]) + text(panel[30:][["case", "second", "reference"]])).frame
    assert found["reference"].astype(int).tolist() == panel.reference.tolist()
    assert set(found["first"][30:]) == {""}


@pytest.mark.parametrize("names", ["case,reference,third,second", "id,doctor,gpt,claude"])
def test_a_second_header_with_other_names_stops_at_its_row(panel, names):
    with pytest.raises(InputError, match=r"Row 32 of a\.csv is a second header"):
        load(text(panel[:30]) + text(panel[30:].set_axis(names.split(","), axis=1)))


@pytest.mark.parametrize("row", ["c30,refused,timeout,error", "x,refused,refused,refused", "x,NA,NULL,nan"])
def test_a_case_without_any_score_is_no_second_header(panel, row):
    assert len(load(f"{text(panel[:30])}{row}\n{text(panel[30:], header=False)}").frame) == 61


@pytest.mark.parametrize("names", ["ABC", "123"])
def test_scores_that_spell_the_raters_names_are_no_header(names):
    grades = pd.DataFrame(np.random.default_rng(0).choice(list(names), (90, 3)), columns=list(names))
    for frame in (grades.add_prefix("c", axis=0).reset_index(names="case"), grades):
        assert load(text(frame), header_row=1).frame.to_numpy().tolist() == frame.to_numpy().tolist()


def test_a_question_that_starts_with_a_number_is_no_score():
    assert only_rater(audit_scores(CASES / "question_row.csv", reference="Q1")).n == 40


@pytest.mark.parametrize(
    "question", ["5. Grade", "2) How severe?", "3.1 Rate the whole drawing", "4a. Score"]
)
@pytest.mark.parametrize("values", [("1", "2"), ("low", "mid")])
def test_a_row_of_questions_is_part_of_the_header_each_time_that_it_comes(question, values):
    export = (
        f"id,Q1,Q2\nResponse,{question},{question} again\n" + "r,{0},{1}\ns,{1},{0}\n".format(*values) * 9
    )
    assert load(export * 2).frame["Q1"].tolist() == list(values) * 18


def test_a_row_of_questions_may_repeat_most_of_the_names():
    export = "id,Q1,age,sex\nid,How severe is it?,age,sex\n" + "r,1,50,F\ns,2,60,M\n" * 9
    assert load(export * 2).frame["Q1"].tolist() == ["1", "2"] * 18


@pytest.mark.parametrize("first", ["3 - Urgent,2 - Emergent", "3 maybe,2 unsure", "98%,37 C"])
def test_a_first_row_of_labelled_values_is_data(first):
    assert len(load(f"id,a,b\nc,{first}\n" + "d,1,2\n" * 20).frame) == 21


def test_sheets_of_one_shape_are_asked_about_and_can_be_stacked():
    path = CASES / "sheet_per_site.xlsx"
    assert answers(path) == [("sheets", [{"sheet": name} for name in ("*", "North", "South", "East")])]
    assert load(path, sheet="*").frame["sheet"].value_counts().to_dict() == {
        "North": 140,
        "South": 130,
        "East": 130,
    }
    assert only_rater(audit_scores(path, sheet="*")).n == 400


def test_a_study_marks_an_open_question_about_the_file_and_keeps_its_answer(tmp_path):
    path, study = CASES / "sheet_per_site.xlsx", tmp_path / "study.toml"
    with pytest.raises(InputError, match="--sheet South"):
        audit_scores(path, write_study=study)
    assert "# OPEN QUESTION: sheet_per_site.xlsx holds 3 tables" in study.read_text("utf-8")
    audit_scores(path, sheet="South", write_study=study)
    assert only_rater(audit_scores(path, study=study)).n == 130


def test_tables_in_a_zip_are_stacked_by_name_and_without_the_codebook(panel):
    files = {
        "a.csv": text(panel[:20].assign(remark="late")),
        "b.tsv": text(panel[20:40].iloc[:, ::-1].rename(columns=str.upper), sep="\t"),
        "c.xlsx": workbook(may=rows_of(panel[40:50]), june=rows_of(panel[50:])),
        "codes.csv": "code,label\n0,worst\n5,best\n",
    }
    source = TableFile("t.zip", zipped(files))
    assert [options["sheet"] for options in answers(source)[0][1]] == [
        "*",
        "a.csv",
        "b.tsv",
        "c.xlsx/may",
        "c.xlsx/june",
    ]
    table = load(source, sheet="*")
    pd.testing.assert_frame_equal(table.frame[list(panel)].astype(panel.dtypes), panel)
    assert "not “codes.csv”" in " ".join(table.notes)
    assert len(load(source, sheet="c.xlsx/june").frame) == 10


def test_rows_that_a_filter_hides_are_asked_about():
    path = CASES / "filtered_rows.xlsx"
    assert answers(path) == [("hidden_rows", [{"hidden_rows": "skip"}, {"hidden_rows": "keep"}])]
    shown = load(path, hidden_rows="skip")
    assert (len(shown.frame), set(shown.frame["status"])) == (300, {"keep"})
    assert "200 hidden rows left out" in shown.notes[0]
    assert len(load(path, hidden_rows="keep").frame) == 500


def hiding(rows, hidden):
    """A workbook whose second sheet holds the table, with these rows hidden."""
    book, data = openpyxl.load_workbook(io.BytesIO(workbook(cover=[["Read me"]], data=rows))), io.BytesIO()
    for number in hidden:
        book["data"].row_dimensions[number].hidden = True
    book.save(data)
    return TableFile("t.xlsx", data.getvalue())


def test_hidden_rows_without_data_raise_no_question():
    assert (
        len(load(hiding([["Title"], ["a", "b"], [1, 2], [], [3, 4], [5, 6]], hidden=[1, 4, 50])).frame) == 3
    )


def test_an_ods_file_may_hide_rows_too():
    source = TableFile("t.ods", ods([["a", "b"], [1, 2], [3, 4], [5, 6]], hidden=[2]))
    assert load(source, hidden_rows="skip").frame["a"].tolist() == ["1", "5"]


@pytest.mark.parametrize(
    "content", ["a\tn\nx\t1,234\ny\t2,500\n", 'a,n\nx,"1,234"\ny,"2,500"\n', "t;n\n37.5;1,234\n38.1;2,500\n"]
)
def test_a_number_with_two_readings_is_asked_about(content):
    assert answers(content) == [("decimal_mark", [{"decimal": "."}, {"decimal": ","}])]
    assert load(content, decimal=",").frame["n"].tolist() == ["1.234", "2.500"]
    assert load(content, decimal=".").frame["n"].tolist() == ["1234", "2500"]


def test_the_questions_about_both_tables_come_at_once_and_are_answered_apart():
    first, second = "id\tn\n1\t1,234\n2\t2,500\n", hiding([["id", "m"], [1, 5], [2, 6]], hidden=[3])
    assert [(code, options[0]) for code, options in answers(first, second)] == [
        ("decimal_mark", {"decimal": "."}),
        ("hidden_rows:second", {"second_hidden_rows": "skip"}),
    ]
    frame = load(first, second, decimal=".", second_hidden_rows="skip").frame
    assert frame[["n", "m"]].to_numpy().tolist() == [["1234", "5"], ["2500", ""]]


def test_labels_that_are_listed_in_another_order_than_their_codes_are_noted(tmp_path):
    labels = {"grade": {1: "ash", 3: "elm", 2: "fir"}}
    pyreadstat.write_sav(pd.DataFrame({"grade": [1, 2, 3]}), tmp_path / "t.sav", variable_value_labels=labels)
    assert "“grade” in another order" in load(tmp_path / "t.sav").notes[0]


def test_a_join_keeps_and_counts_unmatched_and_repeated_keys():
    left = "stay_id,level\n" + "".join(f"{n},3\n" for n in range(20))
    joined = load(left, "Stay ID,sex\n" + "".join(f"{n}.0,F\n" for n in (*range(2, 22), 5)))
    assert (len(joined.frame), joined.key) == (23, "stay_id")
    assert ((joined.frame["level"] != "") & (joined.frame["sex"] != "")).sum() == 19
    notes = " ".join(joined.notes)
    assert all(part in notes for part in ("1 row repeat", "b.csv, 2 rows found no", "a.csv, 2 rows found no"))


def test_the_rows_of_one_key_stay_in_the_order_of_their_file():
    vitals = pd.read_csv(CASES / "vitals.csv", dtype="str").sample(frac=1, random_state=0)
    expected = vitals.sort_values("stay_id", kind="stable").to_numpy().tolist()
    for pair in ((CASES / "stays.csv", text(vitals)), (text(vitals), CASES / "stays.csv")):
        assert load(*pair).frame[list(vitals)].to_numpy().tolist() == expected


def test_repeated_readings_do_not_replace_the_visits_own():
    frame = load("stay_id,pulse\n1,80\n2,90\n", "stay_id,pulse\n1,81\n1,82\n2,91\n2,92\n").frame
    assert frame[["pulse", "pulse (b.csv)"]].to_numpy().tolist() == [
        ["80", "81"],
        ["80", "82"],
        ["90", "91"],
        ["90", "92"],
    ]


def test_tables_that_disagree_are_asked_about():
    tables = "id,level,temp\n1,3,37.50\n2,,NA\n3,4,38\n", "id,level,temp\n1,2,37.5\n2,5,36\n3,4,38.0\n"
    assert answers(*tables) == [
        ("tables_disagree", [{"on_conflict": way} for way in ("first", "second", "both")])
    ]
    assert load(*tables, on_conflict="first").frame["level"].tolist() == ["3", "5", "4"]
    assert load(*tables, on_conflict="second").frame["level"].tolist() == ["2", "5", "4"]
    both = load(*tables, on_conflict="both").frame
    assert list(both) == ["id", "temp", "level (a.csv)", "level (b.csv)"]
    assert both["temp"].astype(float).tolist() == [37.5, 36, 38]


def test_row_numbers_are_not_a_key():
    frame = load(",stay_id,level\n1,a,1\n2,b,2\n", ",stay_id,sex\n1,b,F\n2,a,M\n").frame
    assert frame[["level", "sex"]].to_numpy().tolist() == [["1", "M"], ["2", "F"]]


@pytest.mark.parametrize(
    ("other", "cause"), [("id,b\n7,x\n8,y\n", "007 and 7 differ"), ("key,b\n1,x\n2,x\n", "share no column")]
)
def test_tables_that_cannot_be_paired_are_refused(other, cause):
    with pytest.raises(InputError, match=cause):
        load("id,a\n007,x\n008,y\n", other)
