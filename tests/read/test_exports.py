"""The same invented scores, laid out as survey, data-capture and labelling tools export them."""

import io
import json
import uuid

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

from audit_core.errors import InputError
from rater_audit.files.table import read_table
from tests.read.builders import ods, zipped

TRUTH = [1, 2, 3, 4, 5] * 6
MODEL = [2, 2, 3, 4, 4] * 6
CASES = list(enumerate(zip(TRUTH, MODEL, strict=True), 1))
LONG = [
    (case, who, score) for case, pair in CASES for who, score in zip(("expert", "model"), pair, strict=True)
]


def lines(*rows):
    return pd.DataFrame(rows).fillna("").to_csv(index=False, header=False)


def json_lines(records):
    return "\n".join(map(json.dumps, records))


def merged_workbook():
    """A title, a two-row header, and each case's id and reference merged over its rows."""
    book, data = openpyxl.Workbook(), io.BytesIO()
    for row in (["Reader study"], ["case", "Scores"], [None, "expert", "model"]):
        book.active.append(row)
    for case, pair in sorted(CASES, key=lambda case: case[1]):
        book.active.append([case, *pair])
    for cells in ("A1:C1", "A2:A3", "B2:C2", *(f"B{row}:B{row + 5}" for row in range(4, 34, 6))):
        book.active.merge_cells(cells)
    book.save(data)
    return data.getvalue()


QUALTRICS = [
    "StartDate",
    "Status",
    "Progress",
    "Duration (in seconds)",
    "Finished",
    "ResponseId",
    "expert",
    "model",
]
ODK = ["KEY", "SubmitterID", "AttachmentsPresent", "AttachmentsExpected", "Status", "Edits", "FormVersion"]
EXPORTS = {
    "qualtrics.csv": lambda: lines(
        QUALTRICS,
        ["Start Date", "Response Type", *QUALTRICS[2:5], "Response ID", "Score, 1 to 5", "Score, 1 to 5"],
        [json.dumps({"ImportId": title}) for title in QUALTRICS],
        *(["2024-01-05 10:00:00", 0, 100, 40 + case, 1, f"R_{case}x", *pair] for case, pair in CASES),
    ),
    "question over its columns.csv": lambda: lines(
        ["Respondent ID", "Collector ID", "Scores", ""],
        ["", "", "expert", "model"],
        *([9000 + case, 77, *pair] for case, pair in CASES),
    ),
    "redcap.csv": lambda: lines(
        ["record_id", "expert_rating_complete", "expert", "model", "scores_complete"],
        *([case, 2, *pair, case % 3] for case, pair in CASES),
    ),
    "odk central.zip": lambda: zipped(
        {
            "form.csv": lines(
                ["SubmissionDate", "expert", "model", *ODK],
                *(
                    ["2024-01-05T10:00:00.000Z", *pair, f"uuid:{case}", 5, 1, 1, "", case % 2, 2]
                    for case, pair in CASES
                ),
            )
        }
    ),
    "psql.txt": lambda: (
        " id | expert | model \n----+--------+-------\n"
        + "".join(f" {case:2} | {truth:6} | {model:5}\n" for case, (truth, model) in CASES)
        + "(30 rows)\n\n"
    ),
    "database dump.csv": lambda: (
        "id\0\0,expert\0,model\n"
        + "".join(f"{case}\0,{truth}\0\0,\0{model}\n" for case, (truth, model) in CASES)
    ),
    "prodigy.jsonl": lambda: json_lines(
        {
            "meta": {"id": case},
            "options": [{"id": 1}, {"id": 2}],
            "accept": [score],
            "answer": "accept",
            "_annotator_id": who,
        }
        for case, who, score in LONG
    ),
    "zooniverse.csv": lambda: lines(
        ["classification_id", "user_name", "workflow_id", "workflow_version", "annotations", "subject_ids"],
        *(
            [number, who, 4249, 1.2, json.dumps([{"task": "T0", "value": str(score)}]), 500 + case]
            for number, (case, who, score) in enumerate(LONG)
        ),
    ),
    "label studio.json": lambda: json.dumps(
        [
            {
                "id": case,
                "data": {"expert": truth},
                "annotations": [{"lead_time": 4.2, "result": [{"value": {"rating": model}}]}],
            }
            for case, (truth, model) in CASES
        ]
    ),
    "columns.json": lambda: json.dumps({"expert": TRUTH, "model": MODEL}, indent=2),
    "calc.ods": lambda: ods([["expert", "model"], *zip(TRUTH, MODEL, strict=True)]),
    "merged.xlsx": merged_workbook,
}


def read(content, name="t.csv"):
    return read_table(content.encode() if isinstance(content, str) else content, name)


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_gives_its_scores_and_no_other_rater(name, ratings):
    found = ratings(read(EXPORTS[name](), name))
    (scores,) = found.scores.values()
    assert sorted(zip(found.reference, scores, strict=True)) == sorted(zip(TRUTH, MODEL, strict=True))


@pytest.mark.parametrize(
    ("name", "note"), [("qualtrics.csv", "three header rows"), ("redcap.csv", "“scores_complete”")]
)
def test_what_was_skipped_is_said(name, note, ratings):
    assert note in " ".join(ratings(read(EXPORTS[name](), name)).provenance.notes)


@pytest.mark.parametrize("first", ["c0,NA,NA", "c0,3,refused", "c0,,refused", "c0,refused,refused"])
def test_a_first_case_without_scores_is_no_header(first):
    rest = "".join(f"c{case},{truth},{model}\n" for case, (truth, model) in CASES)
    assert len(read(f"case,expert,model\n{first}\n{rest}c31,refused,refused\n").frame) == 32


def test_a_list_of_annotations_is_not_taken_for_raters_by_position(ratings):
    tasks = [
        {"expert": truth, "annotations": [{"rating": model}] * (1 + case % 2)}
        for case, (truth, model) in CASES
    ]
    with pytest.raises(InputError, match="Choose at least one rater"):
        ratings(read(json.dumps(tasks), "t.json"))


def test_json_values_stay_as_written():
    table = read(
        '\ufeff{"id": "007", "n": 12345678901234567890}\n\n{"id": 7, "x": {"y": 0.10}, "n": null}\n',
        "t.jsonl",
    )
    assert table.frame.to_dict("list") == {
        "id": ["007", "7"],
        "n": ["12345678901234567890", ""],
        "x.y": ["", "0.10"],
    }


def test_merged_cells_of_an_ods_file_are_filled():
    table = read(ods([["a", "b"], ["x", 2], ["y"], ["z", "3"]], 'table:number-rows-spanned="2"'), "t.ods")
    assert table.frame["b"].tolist() == ["2", "2", "3"]


def test_a_reply_in_place_of_a_record_stands_for_its_fields():
    table = read(json_lines([{"id": 1, "reply": {"score": 3}}, {"id": 2, "reply": "timed out"}]), "t.jsonl")
    assert table.frame.to_dict("list") == {"id": ["1", "2"], "reply.score": ["3", "timed out"]}


@pytest.mark.parametrize("kind", [pa.uuid(), pa.binary(16)])
def test_a_parquet_uuid_is_an_id(kind):
    ids, data = [uuid.UUID(int=2**127 + 255), None], io.BytesIO()
    columns = {"id": pa.array([ids[0].bytes, None], kind), "hash": [b"\xff\x00", None], "score": np.arange(2)}
    parquet.write_table(pa.table(columns), data, store_schema=False)
    assert read(data.getvalue(), "t.parquet").frame.to_numpy().tolist() == [
        [str(ids[0]), "ff00", "0"],
        ["", "", "1"],
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "cp437"])
def test_names_in_a_zip_are_read_without_the_utf8_flag(encoding):
    name = "été.csv".encode(encoding)
    data = zipped({"x" * len(name): "a,b\n1,2\n"}).replace(b"x" * len(name), name)
    assert read(data, "t.zip").sheet == "été.csv"
