"""Read delimited text (CSV, TSV) into a header and a body of cells."""

import csv
import io
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, islice

import charset_normalizer
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from audit_core.errors import InputError
from audit_core.notice import Notice
from rater_audit.files import grid, limits
from rater_audit.text import counted

DELIMITERS = ("\t", ";", ",", "|")  # a tie goes to the one that is rarer inside values
ENCODINGS = ("utf_8", "utf_16", "cp1252")
_BINARY = re.compile(r"[\x01-\x08\x0e-\x1a]|^\0|(?:[^\0]\0){4}")  # or UTF-16 without its mark

csv.field_size_limit(limits.MAX_ROW_BYTES)  # the default refuses a long note


@dataclass(frozen=True, eq=False)
class Delimited:
    header: grid.Row
    body: pd.DataFrame
    delimiter: str
    header_row: int
    notices: list[Notice]


def decode(data: bytes, name: str, encoding: str | None) -> tuple[str, str]:
    """A file's text, without the NUL bytes that databases pad with, and its encoding."""
    # The library ranks by how wordlike a reading looks, and can prefer garble to UTF-8 with symbols.
    readings = charset_normalizer.from_bytes(
        data,
        cp_isolation=[encoding] if encoding else list(ENCODINGS),
        threshold=math.inf,
        preemptive_behaviour=False,
    )
    decoded = min(readings, key=lambda reading: reading.encoding == "cp1252", default=None)
    text = str(decoded).lstrip("\ufeff") if decoded is not None else ""
    if decoded is None or _BINARY.search(text[:32]):
        raise InputError(
            f"{name} is not a table in {encoding or 'a known format'}. Save it as CSV (UTF-8) or xlsx."
        )
    if re.match(r"(?i)\s*<(!doctype|\?xml|html|head|meta|style|body|div|table)\b", text):
        raise InputError(
            f"{name} holds HTML or XML, whatever its name says. Open it in a spreadsheet and save it as xlsx or CSV."
        )
    return text.replace("\0", ""), decoded.encoding


def read_delimited(text: str, name: str, delimiter: str | None, header_row: int | None) -> Delimited:
    """Split a file's text into cells, guessing the delimiter and the header row where they are None."""
    delimiter = "\t" if delimiter in ("tab", r"\t") else delimiter
    if hint := re.match(r'"?sep=(.)"?[,;\t]*(?:\r\n?|\n)', text, re.IGNORECASE):
        delimiter, text = delimiter or hint[1], text[hint.end() :]
    if delimiter is not None and (len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\r\n'):
        raise InputError(
            f"The delimiter of {name} must be one character, such as a comma, a semicolon or a tab."
        )
    start = text[: limits.MB]
    if re.match(r'"[^",;\t]*" "', start):  # R's write.table
        delimiter = delimiter or " "
    delimiter = delimiter or max(
        DELIMITERS, key=lambda candidate: _split_share(_first_rows(start, candidate))
    )
    head = _first_rows(start, delimiter)
    limits.check_table_shape(name, 0, max(map(len, head), default=0))
    if header_row is None:
        header_row = grid.find_header(head)
    lines = io.StringIO(start, newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    above = list(islice(reader, max(header_row, 1)))
    header = above[-1] if above and header_row else []
    if header_row == 1 and _has_row_names(start, head):
        header = ["", *header]
    width = len(header or above[-1]) if above else 0
    limits.check_table_shape(name, 0, width)
    rest, first_line = (text[lines.tell() :], reader.line_num + 1) if header_row else (text, 1)
    notices: list[Notice] = []
    body = _parse_with_arrow(rest, name, delimiter, width)
    if body is None:
        body = grid.from_rows(_parse_row_by_row(rest, name, delimiter, width, first_line, notices), name)
    return Delimited(header, body, delimiter, header_row, notices)


def _first_rows(text: str, delimiter: str) -> list[list[str]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    return list(islice(reader, grid.HEAD_ROWS))


def _split_share(head: list[list[str]]) -> tuple[float, float]:
    """Score a delimiter: the share of rows in the longest run that it splits, then in all that it splits.

    A mark that only stands inside values breaks its run at the header. csv.Sniffer and CleverCSV both take
    the comma in `Temp, C;Weight, kg` above `37,5;70,2`.
    """
    split = [len(row) > 1 for row in head if grid.extent(row)]
    longest = max((sum(run) for _, run in groupby(split)), default=0)
    return longest / max(len(split), 1), sum(split) / max(len(split), 1)


def _has_row_names(text: str, head: list[list[str]]) -> bool:
    """Whether rows start with R's quoted row names, which have no place in the header."""
    rows = [row for row in head[1:] if row]
    return (
        bool(re.match(r'"[^\n]*"\r?\n"', text))
        and all(len(row) == len(head[0]) + 1 and row[-1] for row in rows)
        and len({row[0] for row in rows}) == len(rows)
    )


def _parse_with_arrow(text: str, name: str, delimiter: str, width: int) -> pd.DataFrame | None:
    """Parse quickly with Arrow. None unless every row is full and every quote closes."""
    data, mark = text.rstrip("\r\n").encode(), delimiter.encode()
    if not width or re.search(re.escape(mark) + b' "[^"]', data):
        return None
    names = list(map(str, range(width)))
    batches, rows = [], 0
    try:
        for batch in arrow_csv.open_csv(
            pa.BufferReader(data),
            arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=4 * limits.MB),
            arrow_csv.ParseOptions(delimiter=delimiter, newlines_in_values=True),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False),
        ):
            rows += batch.num_rows
            limits.check_table_shape(name, rows - grid.HEAD_ROWS, width)
            batches.append(batch)
    except pa.ArrowInvalid:
        return None
    lines = data.count(b"\n") + 1
    if not rows or (rows != lines and not _quotes_close(data, delimiter)):
        return None
    if width > 2 and rows < lines and all(line.count(mark) == width - 1 for line in io.BytesIO(data)):
        raise InputError(
            f"Each line of {name} looks like a full row, but stray quotes join {lines:,} lines into "
            f"{counted(rows, 'row')}. Remove the quotes, or save the table as xlsx."
        )
    return pa.Table.from_batches(batches).to_pandas()


def _quotes_close(data: bytes, delimiter: str) -> bool:
    """Whether each quote that opens a value closes at its end. Arrow reads on, and swallows rows, if not."""
    breaks = rf"\x{ord(delimiter):02x}\r\n"
    value = f'(?:"(?:[^"]|"")*"|[^"{breaks}][^{breaks}]*|)'
    whole = pa.array([data], pa.large_binary())
    return bool(pc.match_substring_regex(whole, f"^{value}(?:[{breaks}]{value})*$")[0].as_py())


def _parse_row_by_row(
    text: str, name: str, delimiter: str, width: int, first_line: int, notices: list[Notice]
) -> Iterator[grid.Row]:
    """Parse with the csv module. Short rows are kept and counted; rows that would shift values are refused."""
    line, size, short, first_short = first_line, 0, 0, 0

    def lines() -> Iterator[str]:
        nonlocal size
        for match in re.finditer(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n", text):
            size += match.end() - match.start()
            if size > limits.MAX_ROW_BYTES:
                raise InputError(
                    f"The row at line {line:,} of {name} is over {limits.MAX_ROW_BYTES // limits.MB} MB, "
                    "the limit. Look there for a quote that does not close."
                )
            yield match[0]

    reader = csv.reader(lines(), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for row in reader:
            if len(row) > width and grid.extent(row) > width:
                raise InputError(
                    f"Line {line:,} of {name} has {grid.extent(row)} values, but the header has {width}. "
                    f"Quote values that hold {delimiter!r}, or choose another delimiter or header row."
                )
            if (
                len(row) < width
                and any(map(str.isalnum, "".join(row)))
                and not re.fullmatch(grid.ROW_COUNT, row[0])
            ):
                short, first_short = short + 1, first_short or line
            yield row[:width]
            line, size = first_line + reader.line_num, 0
    except csv.Error as error:
        raise InputError(
            f"Line {line:,} of {name} opens a quote that does not close at the end of a value. "
            "Close or remove the quote, or save the table as xlsx."
        ) from error
    if short:
        doubt = (
            f"In {name}, {counted(short, 'row')} had fewer values than the header, the first at line "
            f"{first_short:,}. The last cells were taken to be the empty ones."
        )
        notices.append(Notice("short_rows", doubt))
