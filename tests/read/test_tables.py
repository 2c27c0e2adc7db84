"""However a table was saved, it reads as the clean one does, or is refused with the cause."""

import csv
import gzip
import unicodedata

import numpy as np
import pyreadstat
import pytest

from audit_core.errors import InputError
from rater_audit.files.table import read_table, sheet_names
from tests.read.builders import rows_of, text, workbook, zipped


def as_r_table(frame, sep):
    named = frame.set_axis([str(number + 1) for number in range(len(frame))])
    return named.to_csv(sep=sep, index_label=False, quoting=csv.QUOTE_NONNUMERIC).encode()


def read(content, name="t.csv", **options):
    return read_table(content.encode() if isinstance(content, str) else content, name, **options)


SAVED = {
    "excel utf-8.csv": lambda f: text(f, lineterminator="\r\n").encode("utf-8-sig"),
    "french excel.csv": lambda f: text(f, sep=";", decimal=",", lineterminator="\r\n").encode("cp1252"),
    "excel unicode.txt": lambda f: text(f, sep="\t", decimal=",").encode("utf-16"),
    "quoted decimal commas.csv": lambda f: text(f, decimal=",").encode(),
    "old mac.csv": lambda f: text(f, lineterminator="\r").encode(),
    "pipes.txt": lambda f: text(f, sep="|").encode(),
    "sep line.csv": lambda f: ("sep=;\n" + text(f, sep=";")).encode(),
    "titles.csv": lambda f: ("Export,,,,,\nPrinted,2024-01-05,,,,\n,,,,,\n" + text(f)).encode(),
    "empty rows and columns.csv": lambda f: text(f, lineterminator=",,\n,,,,,,,\n\n").encode(),
    "totals.csv": lambda f: (text(f) + "Total,,4000,,,240\n").encode(),
    "sql rule.csv": lambda f: text(f).replace("\n", "\n----,---,---,---,---,---\n", 1).encode(),
    "pasted twice.csv": lambda f: (text(f[:30]) + text(f[30:])).encode(),
    "padded.csv": lambda f: text(f.assign(sex=" " + f.sex + "\0\0 ")).encode(),
    "packed.csv.gz": lambda f: gzip.compress(text(f).encode()),
    "mac.zip": lambda f: zipped({"a/t.csv": text(f), "__MACOSX/a/._t.csv": "x" * 99_999, "read.txt": "hi"}),
}
# These change a cell's spelling, or add a column of row names, and must still give the same visits.
RESPELT = {
    "decomposed accents.csv": lambda f: unicodedata.normalize("NFD", text(f)).encode(),
    "capitals.CSV": lambda f: text(f.rename(columns=lambda title: f" {title.upper()} ")).encode(),
    "r write.csv": lambda f: f.to_csv(quoting=csv.QUOTE_NONNUMERIC).encode(),
    "r write.table.tsv": lambda f: as_r_table(f, "\t"),
    "r write.table.txt": lambda f: as_r_table(f, " "),
    "cover first.xlsx": lambda f: workbook(cover=[["Read me"]], data=[["Visits"], [], *rows_of(f)]),
    "packed.xlsx.gz": lambda f: gzip.compress(workbook(data=rows_of(f))),
    "frame.parquet": lambda f: f.assign(tags=[[1, 2]] * len(f)).to_parquet(),
}


def assert_same(found, clean):
    np.testing.assert_array_equal(found.level, clean.level)
    np.testing.assert_array_equal(found.in_group, clean.in_group)
    np.testing.assert_array_equal(found.cluster, clean.cluster)
    np.testing.assert_allclose(found.fields.to_numpy(float), clean.fields.to_numpy(float))
    assert found.text.tolist() == clean.text.tolist()
    assert (found.scale, found.language, set(found.excluded)) == (clean.scale, "fr", {""})


@pytest.mark.parametrize("name", SAVED)
def test_a_resaved_table_has_the_same_cells(name, ward):
    assert read(SAVED[name](ward), name).frame.to_dict("list") == ward.astype(str).to_dict("list")


def test_a_respelt_table_gives_the_same_visits(ward, visits):
    clean = visits(ward)
    for name, save in RESPELT.items():
        assert_same(visits(read(save(ward), name)), clean)


@pytest.mark.parametrize("suffix", ["sav", "dta"])
def test_value_labels_name_the_sex_and_mark_missing_codes(suffix, ward, visits, tmp_path):
    coded = ward.assign(sex=np.where(ward.sex == "F", 2, 1))
    coded.loc[0, "age"], coded.loc[1, "age"], coded.loc[2, "acuity"] = 0, 120, 0
    labels = {
        "sex": {1: "Male", 2: "Female"},
        "age": {0: "Under one year", 120: "Unknown"},
        "acuity": dict(enumerate(["No triage", "Immediate", "Emergent", "Urgent", "Less urgent", "Minor"])),
    }
    path = tmp_path / f"t.{suffix}"
    getattr(pyreadstat, f"write_{suffix}")(coded, path, variable_value_labels=labels)
    found = visits(read(path.read_bytes(), path.name))
    np.testing.assert_array_equal(found.in_group, ward.sex == "F")
    np.testing.assert_array_equal(found.fields["age"], [0, np.nan, *ward.age[2:]])
    np.testing.assert_array_equal(found.level, coded.acuity.replace(0, np.nan))
    assert str(found.scale) == "1–5"


def test_a_statistical_file_without_rows_is_refused(ward, tmp_path):
    pyreadstat.write_sav(ward[:0], tmp_path / "t.sav")
    with pytest.raises(InputError, match="no rows"):
        read((tmp_path / "t.sav").read_bytes(), "t.sav")


def test_a_sas_transport_file_is_read(ward, visits, tmp_path):
    pyreadstat.write_xport(ward, tmp_path / "t.xpt")
    assert_same(visits(read((tmp_path / "t.xpt").read_bytes(), "t.xpt")), visits(ward))


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("sexe;temp\nF;37,5\nH;38\n", ["37.5", "38"]),
        ("Weight, kg;Temp, C\n70,2;37,5\n60,1;36,5\n", ["37.5", "36.5"]),
        ("a;n\nx;1.234,5\ny;2 000,25\n", ["1234.5", "2000.25"]),
        ('a,n\nx,"1,234.5"\ny,"1,234,567"\n', ["1234.5", "1234567"]),
        ("a;n\nx;37.5\ny;38,2\n", ["37.5", "38.2"]),
        ("a;n\nx;3.333\ny;2.667\n", ["3.333", "2.667"]),
        ("a;n\nx;3,333\ny;2,667\n", ["3.333", "2.667"]),
        ('codes,n\n"1,2",3.333\n"2,5",2.667\n', ["3.333", "2.667"]),
        ('a,n,t\nx,"1,234",37.5\ny,"2,500",38.1\n', ["1234", "2500"]),
        (
            "a\tn\n" + "".join(f"x\t{n:,}\n" for n in (120, 340, 560, 780, 1234)),
            ["120", "340", "560", "780", "1234"],
        ),
        ("a,n\nx,3.333\ny,999\n", ["3.333", "999"]),
        ("a,id\nx,007\ny,7\n", ["007", "7"]),
    ],
)
def test_numbers_keep_their_value(content, expected):
    assert read(content).frame.iloc[:, 1].tolist() == expected


def test_notes_may_span_lines():
    table = read('id,note,level\n1,"one\r\n\r\ntwo, ""three""",3\n2,5\'10" tall,4\n')
    assert table.frame["note"].tolist() == ['one\r\n\r\ntwo, "three"', "5'10\" tall"]


def test_short_rows_are_filled_and_noted_with_the_first_line():
    table = read('a,b,c\n1,"x\ny",3\n4,"5,5"\n7,8,9\n1,2')
    assert table.frame["c"].tolist() == ["3", "", "9", ""]
    assert "2 rows had fewer values than the header, the first at line 4" in table.notes[0]


def test_a_space_may_stand_before_a_quoted_value():
    table = read('id, note, level\n1, "he said, ""no"", twice", 3\n2,  "a, ", 4\n')
    assert table.frame.to_numpy().tolist() == [["1", 'he said, "no", twice', "3"], ["2", "a,", "4"]]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_only_accent_may_come_at_the_end_of_a_large_file(encoding):
    data = b"id,note\n" + (b"1," + b"x" * 100_000 + b"\n") * 110 + "2,é 37°\n".encode(encoding)
    assert read(data).frame["note"].iloc[-1] == "é 37°"


def test_the_delimiter_and_encoding_can_be_given():
    data = "a,b\tc\n흉통,x\t2\n".encode("cp949")
    assert read(data, delimiter="tab", encoding="cp949").frame.to_dict("list") == {
        "a,b": ["흉통,x"],
        "c": ["2"],
    }
    with pytest.raises(InputError, match="no-such"):
        read(data, encoding="no-such")


def test_empty_rows_do_not_make_a_sheet_the_largest():
    data = workbook(cover=[["Read me"], *[[None]] * 50, ["Thanks"]], data=[["a"], [1], [2]])
    assert read(data, "t.xlsx").sheet == "data"


def test_a_sheet_can_be_chosen():
    data = workbook(long=[["a"], [1], [2]], short=[["b"], [3]])
    assert sheet_names(data, "t.xlsx") == ["long", "short"]
    assert "“short”" in read(data, "t.xlsx").notes[0]
    assert read(data, "t.xlsx", sheet="SHORT").frame.to_dict("list") == {"b": ["3"]}


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        ("", "t.csv", "no rows"),
        ("a,b\n", "t.csv", "no rows"),
        ("id,temp\n" + "1,37\n" * 9 + "2,37,5\n", "t.csv", "Line 11 .* 3 values"),
        ('id,note\n1,fine\n2,"open\n3,fine\n', "t.csv", "Line 3 .* quote"),
        ('id,note\n1,"open\n2,fine\n3,"shut" now\n', "t.csv", "Line 2 .* quote"),
        ('id\tnote\tlevel\n1\t"open\t2\n2\tfine\t3\n3\t6 ft 1"\t4\n', "t.tsv", "stray quotes"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "t.csv", "not a table"),
        (b"\xd0\xcf\x11\xe0" + bytes(99), "t.xls", "locked with a password"),
        (gzip.compress(b"a,b\n1,2\n" * 99)[:-9], "t.csv.gz", "not a complete gzip"),
        (zipped({"t.csv": "a\n1\n"})[:-9], "t.zip", "not a complete zip"),
        (zipped({"t.png": "a"}), "t.zip", "holds no table"),
        (zipped({"xl/workbook.xml": "<"}), "t.xlsx", "cannot be read"),
        (b"PAR1 cut", "t.parquet", "cannot be read"),
        (b"cut", "t.sas7bdat", "cannot be read"),
        ('{"a": 1}\n{"a": 2\n', "t.jsonl", "Line 2 .* JSON"),
        ("[1, 2]", "t.json", "one record a case"),
    ],
    ids=range(16),
)
def test_a_broken_file_is_refused_with_its_cause(content, name, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        read(content, name)
    assert name in str(refusal.value)
