"""Read JSON as columns of text: whole files of records, and the cells in which labelling tools store it."""

import json
import re
from typing import Any

import pandas as pd

from audit_core.errors import InputError
from rater_audit.files import limits
from rater_audit.text import listed

SUFFIXES = (".jsonl", ".ndjson")
_MOST_FIELDS = 50  # a nested record with more is a look-up table, not a set of columns
_DEEPEST = 8
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str)  # numbers stay as written
_SPACE = re.compile(r"\s*")


def read_json(text: str, name: str) -> pd.DataFrame:
    """JSON Lines, or one document that holds a list of records or a record of columns."""
    limits.check_table_cells(name, text.count('":'))  # before each has become a Python object
    records: list[Any] = []
    place, text = 0, text.rstrip()
    try:
        while place < len(text):
            record, place = _DECODER.raw_decode(text, _SPACE.match(text, place).end())  # type: ignore[union-attr]
            records.append(record)
            limits.check_table_shape(name, len(records), 1)
    except (json.JSONDecodeError, RecursionError) as error:
        line = getattr(error, "lineno", 1)
        raise InputError(f"Line {line:,} of {name} is not valid JSON. Mend or remove it.") from error
    if len(records) == 1:
        records = _records_in(records[0])
    if not all(isinstance(record, dict) for record in records):
        raise InputError(
            f'{name} is not a table. Give one record a case, as in {{"reference": 3, "model": 2}}.'
        )
    return _flatten(records, name)


def unpack_cells(frame: pd.DataFrame, name: str) -> tuple[pd.DataFrame, list[str]]:
    """Replace cells such as `[{"rating": 3}]` by their one value. Cells with several fields add a column each."""
    unpacked = []
    for title in list(frame):
        sample = [cell for cell in frame[title].iloc[:: max(1, len(frame) // 50)].tolist() if cell]
        if 2 * sum(_parse(cell) is not cell for cell in sample) <= len(sample):
            continue
        fields = _flatten([{title: _parse(cell)} for cell in frame[title].tolist()], name)
        limits.check_table_shape(name, len(frame), frame.shape[1] + fields.shape[1])
        if fields.shape[1] == 1:
            frame = frame.assign(**{title: fields.iloc[:, 0]})
        else:
            frame = frame.join(fields[[field for field in fields if field not in frame]])
        unpacked.append(title)
    return frame, [f"In {name}, values were taken from the JSON in {listed(unpacked)}."] if unpacked else []


def _records_in(document: Any) -> list[Any]:
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    lists = [part for part in document.values() if isinstance(part, list)]
    if len(lists) == 1 and all(isinstance(record, dict) for record in lists[0]):
        return lists[0]
    if lists and len(lists) == len(document) and len(set(map(len, lists))) == 1:
        return [dict(zip(document, row, strict=True)) for row in zip(*lists, strict=True)]
    return [document] if not any(isinstance(part, list | dict) for part in document.values()) else [None]


def _parse(cell: str) -> Any:
    """The list or record in a cell, or the cell itself if it holds neither."""
    try:
        return _DECODER.decode(cell) if cell.startswith(("[", "{")) else cell
    except (ValueError, RecursionError):
        return cell


def _flatten(records: list[dict[str, Any]], name: str) -> pd.DataFrame:
    """A column for each field, named as in `meta.id`. A list of one is its item.

    Longer lists stay as JSON text: their order says nothing about who gave which value.
    """
    paths: set[tuple[str, ...]] = set()

    def simplified(value: Any, path: tuple[str, ...]) -> Any:
        if isinstance(value, list) and len(value) < 2:
            value = value[0] if value else None
        if isinstance(value, dict) and (not path or (len(value) <= _MOST_FIELDS and len(path) <= _DEEPEST)):
            return {_text(field): simplified(inner, (*path, field)) for field, inner in value.items()}
        paths.add(path)
        return _text(value)

    records = [simplified(record, ()) for record in records]
    limits.check_table_shape(name, len(records), len(paths))
    frame = pd.json_normalize(records).astype("str").fillna("")
    for title in sorted({".".join(path[:depth]) for path in paths for depth in range(1, len(path))}):
        fields = [field for field in frame if field.startswith(f"{title}.")]
        if title in frame and frame[title].str.startswith(("[", "{")).any():
            frame = frame.drop(columns=fields)
        elif title in frame:  # a plain value among records, such as an error, stands for each of their fields
            frame[fields] = frame[fields].mask(frame[fields] == "", frame.pop(title), axis=0)
    return frame


def _text(value: Any) -> str:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    # JSON can escape half of a surrogate pair, which is not text.
    return "" if value is None else str(value).encode(errors="replace").decode()
