import csv
import io
from contextlib import suppress

import numpy as np
import pandas as pd
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from audit_core.errors import InputError
from rater_audit.files.table import Table, join, read_table
from rater_audit.report.export import to_csv
from tests.scores import read_ratings
from tests.visits import read_visits

NOTES = st.text("abé œ€’,;\t|\"'\n\r=0", max_size=20).map(lambda note: f"Note {note}".strip())
CELLS = st.sampled_from(
    ["", "0", "1", "2", "3", "2.5", "-9", "999", "1e400", "F", "M", "NA", "mild", "severe", "a b c d"]
)
TITLES = [
    "id",
    "patient",
    "sex",
    "nurse_sex",
    "esi",
    "ref",
    "rater",
    "score",
    "n",
    "p1",
    "p2",
    "age",
    "note",
    "0",
    "1",
    "",
]


@given(
    rows=st.lists(st.tuples(st.integers(0, 999), NOTES, st.integers(-9999, 9999)), min_size=3, max_size=20),
    delimiter=st.sampled_from(",;\t"),
    mark=st.sampled_from(".,"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_was_written_is_what_is_read(rows, delimiter, mark, encoding, quoting):
    cells = [[f"{key:03}", note, f"{number / 100:.2f}"] for key, note, number in rows]
    file = io.StringIO()
    writer = csv.writer(file, delimiter=delimiter, quoting=quoting)
    writer.writerows([["id", "note", "value"], *([*row[:2], row[2].replace(".", mark)] for row in cells)])
    lines = file.getvalue().split("\n")[:-1]
    assume(len(lines) == len(rows) + 1 or any(line.count(delimiter) != 2 for line in lines))  # else ambiguous
    assert read_table(file.getvalue().encode(encoding), "t.csv").frame.to_numpy().tolist() == cells


@given(st.binary(max_size=60) | st.text(',;\t"\r\n a1.\0#', max_size=60).map(str.encode))
def test_any_bytes_give_a_table_or_a_message(data):
    with suppress(InputError):
        assert len(read_table(data, "t.csv").frame)


@given(st.data())
def test_any_table_gives_cases_or_a_message(data):
    titles = data.draw(st.lists(st.sampled_from(TITLES), min_size=2, max_size=8))
    rows = data.draw(st.lists(st.lists(CELLS, min_size=len(titles), max_size=len(titles)), max_size=12))
    content = "\n".join(map(",".join, [titles, *rows])).encode()
    try:
        table = read_table(content, "t.csv")
    except InputError:
        return
    with suppress(InputError):
        found = read_ratings(table, groups=[table.frame.columns[0]])
        assert {len(column) for column in (*found.scores.values(), *found.groups.values())} == {
            len(found.reference)
        }
    with suppress(InputError):
        found = read_visits(table)
        assert len(found.excluded) == len(found.fields) == len(table.frame)
        assert np.isin(found.level[found.excluded == ""], found.scale.levels).all()


@settings(max_examples=12)
@given(*[st.lists(st.integers(1, 15), unique=True).map(lambda keys: [*keys, 0])] * 2)
def test_a_join_keeps_each_row_with_its_partner_in_either_order(left, right):
    tables = [
        Table(name, pd.DataFrame({"id": keys, name: [f"{name}{key}" for key in keys]}, dtype="str"))
        for name, keys in (("a", left), ("b", right))
    ]
    expected = {(str(k), f"a{k}" * (k in left), f"b{k}" * (k in right)) for k in left + right}
    for pair in (tables, tables[::-1]):
        assert sorted(join(*pair).frame[["id", "a", "b"]].itertuples(index=False)) == sorted(expected)


@given(st.lists(st.text('=+-@ \t\r\n;,"a(', max_size=8), min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_no_exported_text_is_a_formula_wherever_a_spreadsheet_splits_it(texts, delimiter):
    exported = to_csv(pd.DataFrame({texts[0]: texts})).decode("utf-8-sig")
    cells = [
        cell for row in csv.reader(io.StringIO(exported, newline=""), delimiter=delimiter) for cell in row
    ]
    assert not [cell for cell in cells if cell.lstrip().startswith(("=", "+", "-", "@"))]


def test_an_export_reads_back():
    frame = pd.DataFrame({"id": ["007", "7"], "note": ["déjà vu,\nagain", None], "error": [-1.5, 2.0]})
    expected = [["007", "déjà vu,\nagain", "-1.5"], ["7", "", "2.0"]]
    assert read_table(to_csv(frame), "t.csv").frame.to_numpy().tolist() == expected
