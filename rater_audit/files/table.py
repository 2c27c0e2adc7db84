"""Read a file of any supported format, or a data frame, into a `Table` of trimmed text."""

import difflib
import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import PurePosixPath
from typing import Any, NamedTuple

import pandas as pd

from audit_core.errors import InputError
from audit_core.provenance import Source
from rater_audit.files import (
    archive,
    crosstab,
    decimals,
    declared,
    delimited,
    formats,
    grid,
    joining,
    limits,
    nested,
    sheets,
    workbook,
)
from rater_audit.files.hints import NO_HINTS, Hints
from rater_audit.files.spelling import find, normalise_text
from rater_audit.questions import OpenQuestions, Question
from rater_audit.text import listed

_OWN_SUFFIXES = (".csv", ".tsv", ".txt", ".parquet", ".gz", ".zip")
SUFFIXES = (*_OWN_SUFFIXES, *workbook.SUFFIXES, *nested.SUFFIXES, *formats.STATISTICAL)
_NOT_TABLES = (".pdf", ".png", ".jpg", ".docx", ".rds", ".rdata")
_FORMATS = "Give a CSV, Excel, ods, JSON Lines, Parquet, SAS, Stata or SPSS file."


@dataclass(frozen=True, eq=False)
class Table:
    """A table whose cells are all text: "" where empty, numbers with a decimal point, ids as written.

    `notes` say what was done in reading it, and a reader passes them on. The fields from `sheet` on say how
    the file was understood; None where the format has no such thing.
    """

    name: str
    frame: pd.DataFrame
    sources: tuple[Source, ...] = ()
    notes: tuple[str, ...] = ()
    is_matrix: bool = False  # an unfolded confusion matrix, whose sides also answer to "rows" and "columns"
    sheet: str | None = None
    delimiter: str | None = None
    header_row: int | None = None  # from 1; 0 if there is none
    decimal: str | None = None
    encoding: str | None = None
    transposed: bool | None = None
    key: str | None = None  # the column on which two tables were joined

    def find(self, name: str) -> str | None:
        """The column that a user means by `name`, whatever its case and spacing."""
        if self.is_matrix and normalise_text(name) in crosstab.SIDES:
            return str(self.frame.columns[crosstab.SIDES.index(normalise_text(name))])
        return find(name, list(self.frame.columns))

    def column(self, name: str) -> str:
        """As `find`, but raises InputError, naming the closest columns, if none matches."""
        if found := self.find(name):
            return found
        titles = {normalise_text(title): title for title in self.frame.columns}
        close = [titles[match] for match in difflib.get_close_matches(normalise_text(name), titles)]
        hint = f"The closest: {listed(close)}. " if close else ""
        raise InputError(
            f"{self.name} has no column “{name}”. {hint}Its columns are {listed(self.frame.columns, 30)}."
        )

    def settings(self) -> dict[str, str]:
        """How the file was understood, for a report."""
        choices = {
            "sheet": self.sheet,
            "delimiter": "tab" if self.delimiter == "\t" else self.delimiter,
            "header row": self.header_row,
            "decimal mark": self.decimal,
            "encoding": self.encoding,
            "transposed": self.transposed,
        }
        return {what: str(choice) for what, choice in choices.items() if choice is not None}


class _Reading(NamedTuple):
    """The choices of `read_table`, and the questions that have come up so far."""

    hints: Hints
    questions: list[Question]
    sheet: str | None = None
    delimiter: str | None = None
    header_row: int | None = None
    decimal: str | None = None
    encoding: str | None = None
    hidden_rows: str | None = None
    transpose: bool = False


def read_table(data: bytes, name: str, hints: Hints = NO_HINTS, **choices: Any) -> Table:
    """Read a file's bytes. The choices are those of `audits.tables.FileOptions`; what is left out is guessed.

    Raises:
        OpenQuestions: The file has two readings, and no choice says which is meant.
        InputError: The file is no table, is damaged or is too large.
    """
    limits.check_table_bytes(name, len(data))
    reading = _Reading(hints, [], **choices)
    parts = _parts(data, name, reading)
    table = _read_file(data, name, reading) if parts is None else _read_parts(parts, name, reading)
    if reading.questions:
        raise OpenQuestions(list({question.code: question for question in reading.questions}.values()))
    _check_has_rows(table.frame, name)
    synthetic = "synthetic" in f"{PurePosixPath(name).name} {table.sheet}".casefold()
    return replace(table, name=name, sources=(Source(name, hashlib.sha256(data).hexdigest(), synthetic),))


def from_frame(
    frame: pd.DataFrame, name: str = "data frame", synthetic: bool = False, hints: Hints = NO_HINTS
) -> Table:
    """A data frame as a `Table`, with no guess at a header, delimiter or decimal mark.

    Numbers keep their exact value and strings their spelling. Categoricals stay known as such: see
    `declared`. A named index counts as a column. The source's hash is of the names, values and types.
    """
    limits.check_table_shape(name, *frame.shape)
    named = [
        place for place, title in enumerate(frame.index.names) if title is not None and title not in frame
    ]
    frame = (frame.reset_index(named, allow_duplicates=True) if named else frame).reset_index(drop=True)
    header = [" ".join(map(str, title)) if isinstance(title, tuple) else str(title) for title in frame]
    columns = [column for _, column in frame.items()]
    body = pd.DataFrame(dict(enumerate(map(formats.as_text, columns))))
    cells, notes = grid.to_frame(grid.Grid(header, body), name)
    _check_has_rows(cells, name)
    table = _unfolded(Table(name, cells, notes=tuple(notes)), hints)
    cells = table.frame
    declared.keep_types(cells, dict(zip(header, columns, strict=True)))
    digest = hashlib.sha256(repr((list(cells), cells.attrs)).encode())
    digest.update(pd.util.hash_pandas_object(cells, index=False).to_numpy("<u8").tobytes())
    return replace(table, sources=(Source(name, digest.hexdigest(), synthetic),))


def sheet_names(data: bytes, name: str) -> list[str]:
    """The sheets of a workbook, or the tables in a zip. Other files have none."""
    return list(_parts(data, name, _Reading(NO_HINTS, [])) or ())


def join(
    left: Table, right: Table, key: str | None = None, on_conflict: str | None = None, hints: Hints = NO_HINTS
) -> Table:
    """Put two tables side by side on a column they share. The rows are the same in either order."""
    shared = {match: title for title in left.frame if (match := right.find(title))}
    second = right.name if right.name != left.name else f"the second {right.name}"
    frames = {left.name: left.frame, second: right.frame.rename(columns=shared)}
    if key:
        right.column(key)
    key = left.column(key) if key else joining.propose_key(frames, hints)
    frame, notes = joining.join_frames(frames, key, on_conflict, hints)
    declared.inherit_types(frame, left.frame, right.frame)
    notes = [*left.notes, *right.notes, *notes]
    return Table(f"{left.name} + {right.name}", frame, left.sources + right.sources, tuple(notes), key=key)


def _check_has_rows(frame: pd.DataFrame, name: str) -> None:
    if frame.empty:
        raise InputError(f"{name} has no rows of data. Give a table with a header row and one row a case.")


def _parts(data: bytes, name: str, reading: _Reading) -> dict[str, Callable[[], Table]] | None:
    """A reader for each sheet of a workbook or each table in a zip. None for a file that is one table."""
    if workbook.is_workbook(data, name):
        found = workbook.read_sheets(data, name)
        return {
            title: partial(_read_sheet, sheet, f"“{title}” of {name}" if len(found) > 1 else name, reading)
            for title, sheet in found.items()
        }
    if not archive.is_zip(data):
        return None
    members = [
        member for member in archive.zip_members(data, name) if member.suffix in set(SUFFIXES) - {".zip"}
    ]
    members = [member for member in members if member.suffix != ".txt"] or members
    limits.check_table_bytes(name, max((member.size for member in members), default=0), packed=len(data))
    parts: dict[str, Callable[[], Table]] = {}
    for member in members:
        if member.suffix in workbook.SUFFIXES and workbook.is_workbook(book := member.read(), member.name):
            inner = _parts(book, member.name, reading) or {}
            parts |= {
                f"{member.name}/{title}" if len(inner) > 1 else member.name: inner[title] for title in inner
            }
        else:
            parts[member.name] = partial(lambda file: _read_file(file.read(), file.name, reading), member)
    return parts


def _read_parts(parts: dict[str, Callable[[], Table]], name: str, reading: _Reading) -> Table:
    """The sheet that was asked for; else a known pair, joined; else the largest, with those of its shape."""
    if not parts:
        raise InputError(f"{name} holds no table. {_FORMATS}")
    if reading.sheet not in (None, sheets.ALL):
        if (title := find(str(reading.sheet), list(parts))) is None:
            raise InputError(f"{name} has no sheet “{reading.sheet}”. Choose one of {listed(parts)}.")
        return replace(parts[title](), sheet=title)
    by_stem = {PurePosixPath(path).name.split(".")[0].lower(): read for path, read in parts.items()}
    for first, second in reading.hints.joined_tables:
        if first in by_stem and second in by_stem:
            return join(by_stem[first](), by_stem[second](), on_conflict="both", hints=reading.hints)
    tables, asked, cells = {}, {}, 0
    for title, read in parts.items():
        tables[title], asked[title] = read(), reading.questions.copy()
        reading.questions.clear()
        limits.check_table_cells(name, cells := cells + tables[title].frame.size)
    frames = sheets.shaped_like_largest({title: table.frame for title, table in tables.items()})
    reading.questions.extend(question for title in frames for question in asked[title])
    notes = [note for title in frames for note in tables[title].notes]
    if others := [title for title, table in tables.items() if title not in frames and len(table.frame)]:
        notes.insert(0, f"Of {name}, the audit read {listed(frames)}, not {listed(others)}.")
    first = next(iter(frames))
    if len(frames) == 1:
        return replace(tables[first], sheet=first, notes=tuple(notes))
    if reading.sheet is None:
        reading.questions.insert(0, sheets.which_sheets(frames, name))
    frame, note = sheets.stack(frames, name)
    return replace(tables[first], frame=frame, sheet=sheets.ALL, notes=(note, *notes))


def _read_sheet(sheet: workbook.Sheet, name: str, reading: _Reading) -> Table:
    cells, questions = workbook.to_grid(sheet, name, reading.header_row, reading.hidden_rows)
    reading.questions.extend(questions)
    return _from_grid(cells, name, reading)


def _read_file(data: bytes, name: str, reading: _Reading) -> Table:
    """A file that is no zip of tables, perhaps gzipped."""
    if data.startswith(b"\x1f\x8b"):
        data = archive.gunzip(data, name)
    if workbook.is_workbook(data, name):
        return _read_parts(_parts(data, name, reading) or {}, name, reading)
    suffix = PurePosixPath(name.lower().removesuffix(".gz")).suffix
    if suffix in _NOT_TABLES:
        raise InputError(f"{name} is not a table. {_FORMATS}")
    if data.startswith(b"PAR1"):
        return _from_grid(formats.read_parquet(data, name), name, reading)
    if suffix in formats.STATISTICAL:
        return _from_grid(formats.read_statistical(data, name, suffix, reading.hints), name, reading)
    data, encoding = delimited.decode(data, name, reading.encoding)
    if suffix in (".json", *nested.SUFFIXES):
        body = nested.read_json(data.decode(), name)
        cells = grid.Grid(list(body), body)
    else:
        cells = delimited.read_delimited(data, name, reading.delimiter, reading.header_row)
    return replace(_from_grid(cells, name, reading), encoding=encoding)


def _from_grid(cells: grid.Grid, name: str, reading: _Reading) -> Table:
    """Name the columns, drop rows that are not data, unpack JSON cells and settle the decimal marks."""
    frame, notes = grid.to_frame(cells, name)
    frame, unpacked = nested.unpack_cells(frame, name)
    frame, decimal, questions = decimals.normalise(frame, name, reading.decimal, cells.delimiter)
    reading.questions.extend(questions)
    table = Table(
        name,
        frame,
        notes=(*notes, *unpacked),
        delimiter=cells.delimiter,
        header_row=cells.header_row,
        decimal=decimal,
    )
    if not reading.transpose or frame.empty:
        return _unfolded(table, reading.hints)
    turned = frame.iloc[:, 1:].T.reset_index().astype("str")
    frame, notes = grid.to_frame(grid.Grid(["case", *frame.iloc[:, 0]], turned, table.notes), name)
    return replace(table, frame=frame, notes=tuple(notes), transposed=True)


def _unfolded(table: Table, hints: Hints) -> Table:
    """A confusion matrix as a count table. Any other table is returned as it is."""
    if (cells := crosstab.unfold(table.frame, hints)) is None:
        return table
    rows, columns, _ = cells.columns
    note = f"{table.name} was read as a matrix of counts, with “{rows}” down its side and “{columns}” along its top."
    return replace(table, frame=cells, notes=(*table.notes, note), is_matrix=True)
