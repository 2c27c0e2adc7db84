"""CSV, TSV and their kin."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

import charset_normalizer
import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv

from audit_core.errors import InputError
from audit_core.inputs import grid, limits

DELIMITERS = ("\t", ";", ",", "|")  # a tie goes to the one that is rarer inside values
ENCODINGS = ("utf_8", "utf_16", "cp1252")

csv.field_size_limit(16 * limits.MB)  # the default refuses a long note


@dataclass(frozen=True, eq=False)
class Delimited:
    header: grid.Row
    body: pd.DataFrame
    delimiter: str
    header_row: int
    encoding: str


def read_delimited(
    data: bytes, name: str, delimiter: str | None, header_row: int | None, encoding: str | None
) -> Delimited:
    decoded = charset_normalizer.from_bytes(
        data, cp_isolation=[encoding] if encoding else list(ENCODINGS)
    ).best()
    text = str(decoded).lstrip("\ufeff") if decoded is not None else "\0"
    if decoded is None or "\0" in text:
        raise InputError(
            f"{name} is not a table in {encoding or 'a known format'}. Save it as CSV (UTF-8) or xlsx."
        )
    if hint := re.match(r'"?sep=(.)"?[,;\t]*(?:\r\n?|\n)', text, re.IGNORECASE):
        delimiter, text = delimiter or hint[1], text[hint.end() :]
    if delimiter is not None and (len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\r\n'):
        raise InputError(
            f"The delimiter of {name} must be one character, such as a comma, a semicolon or a tab."
        )
    start = text[: limits.MB]
    delimiter = delimiter or max(DELIMITERS, key=lambda candidate: _fit(_head(start, candidate)))
    if header_row is None:
        header_row = grid.find_header(_head(start, delimiter))
    lines = io.StringIO(start, newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    above = list(islice(reader, max(header_row, 1)))
    header = above[-1] if above and header_row else []
    width = len(above[-1]) if above else 0
    limits.check_table_shape(name, 0, width)
    rest, first_line = (text[lines.tell() :], reader.line_num + 1) if header_row else (text, 1)
    body = _regular_body(rest, name, delimiter, width)
    if body is None:
        body = grid.from_rows(_irregular_rows(rest, name, delimiter, width, first_line), name)
    return Delimited(header, body, delimiter, header_row, decoded.encoding)


def _head(text: str, delimiter: str) -> list[list[str]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    return list(islice(reader, grid.HEAD_ROWS))


def _fit(head: list[list[str]]) -> int:
    """How many rows this delimiter splits, less the cells it leaves with a stray quote."""
    return sum(
        len(row) > 1 and not any(cell.endswith('"') and cell.count('"') % 2 for cell in row) for row in head
    )


def _regular_body(text: str, name: str, delimiter: str, width: int) -> pd.DataFrame | None:
    """The fast way, for a file with one full row on each line; else None."""
    data = text.rstrip("\r\n").encode()
    lines = data.count(b"\n") + 1
    if lines > limits.MAX_ROWS or lines * width > limits.MAX_CELLS or not width:
        if b'"' not in data:
            limits.check_table_shape(name, lines, width)
        return None
    if f'{delimiter} "'.encode() in data:
        return None
    names = list(map(str, range(width)))
    with suppress(pa.ArrowInvalid):
        table = arrow_csv.read_csv(
            pa.BufferReader(data),
            arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=16 * limits.MB),
            arrow_csv.ParseOptions(delimiter=delimiter, newlines_in_values=True, ignore_empty_lines=False),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False),
        )
        if table.num_rows == lines:
            return table.to_pandas()
    return None


def _irregular_rows(text: str, name: str, delimiter: str, width: int, first_line: int) -> Iterator[grid.Row]:
    """Short rows and notes of several lines are fine. Rows that would shift or swallow values are refused."""
    lines = (match[0] for match in re.finditer(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = first_line
    try:
        for row in reader:
            if len(row) > width and grid.extent(row) > width:
                raise InputError(
                    f"Line {line:,} of {name} has {grid.extent(row)} values, but the header has {width}. "
                    f"Quote values that hold {delimiter!r}, or choose another delimiter or header row."
                )
            yield row[:width]
            line = first_line + reader.line_num
    except csv.Error as error:
        raise InputError(
            f"Line {line:,} of {name} opens a quote that does not close at the end of a value. "
            "Close or remove the quote, or save the table as xlsx."
        ) from error
