"""Read delimited text (CSV, TSV) into a header and a body of cells."""

import codecs
import csv
import io
import re
from itertools import groupby, islice

import charset_normalizer
import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv

from audit_core.arrays import Ints
from audit_core.errors import InputError
from rater_audit.files import grid, headers, limits
from rater_audit.text import counted

DELIMITERS = ("\t", ";", ",", "|")  # a tie goes to the one that is rarer inside values
ENCODINGS = ("utf_8", "utf_16", "cp1252")
_BINARY = re.compile(r"[\x01-\x08\x0e-\x1a]|^\0|(?:[^\0]\0){4}")  # or UTF-16 without its mark
_INSIDE_QUOTES = rb'(?:[^"]++|"")*+'

csv.field_size_limit(limits.MAX_ROW_BYTES)  # the default refuses a long note


def decode(data: bytes, name: str, encoding: str | None) -> tuple[bytes, str]:
    """A file's text as UTF-8, without byte order marks or a database's NUL padding, and the encoding that it had."""
    # With no sample to judge, the library takes the first encoding that fits. Otherwise it can prefer garble.
    allowed = [encoding] if encoding else list(ENCODINGS)
    decoded = charset_normalizer.from_bytes(
        data, steps=1, chunk_size=0, cp_isolation=allowed, preemptive_behaviour=False
    ).best()
    if decoded is None or _BINARY.search(str(decoded)[:32]):
        raise InputError(
            f"{name} is not a table in {encoding or 'a known format'}. Save it as CSV (UTF-8) or xlsx."
        )
    encoding = decoded.encoding
    text = data if encoding == "utf_8" else str(decoded).encode()
    if codecs.BOM_UTF8[0] in text:  # one byte is much quicker to look for than three
        text = text.replace(codecs.BOM_UTF8, b"")
    if re.match(rb"(?i)\s*<(!doctype|\?xml|html|head|meta|style|body|div|table)\b", text):
        raise InputError(
            f"{name} holds HTML or XML, whatever its name says. Open it in a spreadsheet and save it as xlsx or CSV."
        )
    return text.replace(b"\0", b""), encoding


def read_delimited(data: bytes, name: str, delimiter: str | None, header_row: int | None) -> grid.Grid:
    """Split UTF-8 text into cells. A delimiter or header row that is None is proposed from the first rows."""
    delimiter = "\t" if delimiter in ("tab", r"\t") else delimiter
    if hint := re.match(rb'(?i)"?sep=([\t-~])"?[,;\t]*(?:\r\n?|\n)', data):
        delimiter, data = delimiter or hint[1].decode(), data[hint.end() :]
    if delimiter is not None and (len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\r\n'):
        raise InputError(
            f"The delimiter of {name} must be one character, such as a comma, a semicolon or a tab."
        )
    start = data[: limits.MB].decode(errors="ignore")
    delimiter = delimiter or _propose_delimiter(start)
    head, _ = _first_rows(start, delimiter)
    limits.check_table_shape(name, 0, max(map(len, head), default=0))
    header_row = headers.find_header(head) if header_row is None else header_row
    above, body_start = _first_rows(start, delimiter, header_row)
    header = above[-1] if above else []
    if header_row == 1 and _has_row_names(start, head):
        header = ["", *header]
    body, notes = _read_body(data, body_start, name, delimiter.encode(), len(header))
    return grid.Grid(header, body, notes, header_row, delimiter)


def _first_rows(text: str, delimiter: str, count: int = headers.HEAD_ROWS) -> tuple[list[list[str]], int]:
    """The first rows of a text, and the number of bytes that they take."""
    lines = io.StringIO(text, newline="")
    rows = list(islice(csv.reader(lines, delimiter=delimiter, skipinitialspace=True), count))
    return rows, len(text[: lines.tell()].encode())


def _propose_delimiter(text: str) -> str:
    """The delimiter that splits the longest unbroken run of rows, and then the most rows.

    A mark that only stands inside values breaks its run at the header. csv.Sniffer and CleverCSV both take
    the comma in `Temp, C;Weight, kg` above `37,5;70,2`.
    """

    def shares_split(delimiter: str) -> tuple[float, float]:
        split = [len(row) > 1 for row in _first_rows(text, delimiter)[0] if headers.extent(row)]
        longest = max((sum(run) for _, run in groupby(split)), default=0)
        return longest / max(len(split), 1), sum(split) / max(len(split), 1)

    is_r_table = re.match(r'"[^",;\t]*" "', text)
    return " " if is_r_table else max(DELIMITERS, key=shares_split)


def _has_row_names(text: str, head: list[list[str]]) -> bool:
    """Whether rows start with R's quoted row names, which have no place in the header."""
    rows = [row for row in head[1:] if row]
    return (
        bool(re.match(r'"[^\n]*"\r?\n"', text))
        and all(len(row) == len(head[0]) + 1 and row[-1] for row in rows)
        and len({row[0] for row in rows}) == len(rows)
    )


def _read_body(
    data: bytes, start: int, name: str, mark: bytes, width: int
) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """The rows from the byte `start` on. Short rows are filled and noted; rows that would shift values are refused."""
    if re.search(rb'"(?<=[%s\r\n ] ")' % re.escape(mark), data):  # Arrow does not see a quote after a space
        spaced = rb'(?<![^%s\r\n]) *+("%s")' % (re.escape(mark), _INSIDE_QUOTES)
        data = data[:start] + re.sub(spaced, rb"\1", data[start:])
    data = data if data.endswith(b"\n") else data.removesuffix(b"\r") + b"\n"
    ends, widths = _measure_rows(data, start, name, mark, width)
    if not len(ends):
        return pd.DataFrame(), ()
    width = width or int(widths[0])
    names = list(map(str, range(max(width, widths.max()))))
    limits.check_table_shape(name, len(ends), len(names))
    filled = np.frombuffer(data, np.uint8)
    if (widths < len(names)).any():
        filled = np.insert(filled, np.repeat(ends, len(names) - widths), ord(mark))
    block_size = limits.MB + 2 * int(np.diff(ends, prepend=start).max())  # a row must fit into a block
    body = arrow_csv.read_csv(
        pa.BufferReader(filled[start:]),
        arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=block_size),
        arrow_csv.ParseOptions(delimiter=mark.decode(), newlines_in_values=True),
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False),
    ).to_pandas()
    if (too_long := grid.filled_cells(body.iloc[:, width:]) > 0).any():
        row = too_long.argmax()
        raise InputError(
            f"Line {_line(data, ends[row]):,} of {name} has {headers.extent(body.iloc[row].tolist())} values, but the "
            f"header has {width}. Quote values that hold {mark.decode()!r}, or choose another delimiter or header row."
        )
    short = ends[widths < width]
    if not len(short) or not len(short := short[grid.filled_cells(body[widths < width]) > 1]):
        return body, ()
    return body, (
        f"In {name}, {counted(len(short), 'row')} had fewer values than the header, the first at line "
        f"{_line(data, short[0]):,}. The last cells were left empty.",
    )


def _measure_rows(data: bytes, start: int, name: str, mark: bytes, width: int) -> tuple[Ints, Ints]:
    """Where each row ends and how many values it has. A table past the limits is refused here, before it is parsed."""
    characters = np.frombuffer(_hide_quoted_breaks(data, start, name, mark, width), np.uint8)
    blocks = np.array_split(characters[start:], 100)  # so that counting takes no more memory
    lines = max(sum(np.count_nonzero(block == line_break) for block in blocks) for line_break in b"\r\n")
    limits.check_table_shape(name, int(lines), width)
    breaks = np.flatnonzero((characters == ord("\n")) | (characters == ord("\r")))
    lengths = np.diff(breaks, prepend=-1) - 1
    if lengths.max() > limits.MAX_ROW_BYTES:
        raise InputError(
            f"The row at line {_line(data, breaks[lengths.argmax()] - lengths.max()):,} of {name} is over "
            f"{limits.MAX_ROW_BYTES // limits.MB} MB, the limit. Look there for a quote that does not close."
        )
    ends = breaks[(lengths > 0) & (breaks > start)]
    marks_before = np.searchsorted(np.flatnonzero(characters == ord(mark)), np.append(start, ends))
    return ends, np.diff(marks_before) + 1


def _hide_quoted_breaks(data: bytes, start: int, name: str, mark: bytes, width: int) -> bytearray:
    """A copy in which no quoted value holds a delimiter or a line break.

    Raises InputError where a stray quote would swallow rows, since Arrow would read on without a word.
    """
    quoted = re.compile(
        rb"""
        "(?<![^%(mark)s\r\n]")          # a quote at the start of a value
        (?:[^"%(mark)s\r\n]++|"")*+(?!")  # that does not close before the next delimiter or line break,
        (?:(?:[^"\r\n]++|"")*+"        # but closes on this line
        | %(inside)s("?))              # or runs on, perhaps to the end of the file
        """
        % {b"mark": rb"\x%02x" % ord(mark), b"inside": _INSIDE_QUOTES},
        re.VERBOSE,
    )
    bare, joined_at = bytearray(data), 0
    for value in quoted.finditer(data, start):
        first, last = value.span()
        bare[first:last] = bytes(last - first)
        if value.lastindex:
            joined_at = joined_at or last
            if not value[1] or data[last : last + 1] not in mark + b"\r\n":
                raise InputError(
                    f"Line {_line(data, first):,} of {name} opens a quote that does not close at the end of a "
                    "value. Close or remove the quote, or save the table as xlsx."
                )
    if joined_at and width > 2 and all(line.count(mark) == width - 1 for line in data[start:].splitlines()):
        raise InputError(
            f"Each line of {name} looks like a full row, but stray quotes join line {_line(data, joined_at):,} to "
            "those above it. Remove the quotes, or save the table as xlsx."
        )
    return bare


def _line(data: bytes, place: int) -> int:
    return (data.count(b"\n", 0, place) or data.count(b"\r", 0, place)) + 1
