"""Read a file of any supported format, or a data frame, into a `Table` of trimmed text."""

import difflib
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import NamedTuple

import pandas as pd

from audit_core.errors import InputError
from audit_core.notice import Notice
from audit_core.provenance import Source
from rater_audit.files import (
    archive,
    crosstab,
    decimals,
    declared,
    formats,
    grid,
    joining,
    limits,
    nested,
    workbook,
)
from rater_audit.files.delimited import decode, read_delimited
from rater_audit.files.spelling import find, normalise_text
from rater_audit.study import layout
from rater_audit.text import counted, listed

_OWN_SUFFIXES = (".csv", ".tsv", ".txt", ".parquet", ".gz", ".zip")
SUFFIXES = (*_OWN_SUFFIXES, *workbook.SUFFIXES, *nested.SUFFIXES, *formats.STATISTICAL)
_NOT_TABLES = (".pdf", ".png", ".jpg", ".docx", ".rds", ".rdata")
_FORMATS = "Give a CSV, Excel, ods, JSON Lines, Parquet, SAS, Stata or SPSS file."


@dataclass(frozen=True, eq=False)
class Table:
    """A table whose cells are all text: "" where empty, numbers with a decimal point, ids as written.

    `notes` say what was done in reading it, and `notices` what is in doubt: a reader passes both on. The
    fields from `sheet` on say how the file was understood; None where the format has no such thing.
    """

    name: str
    frame: pd.DataFrame
    sources: tuple[Source, ...] = ()
    notes: tuple[str, ...] = ()
    notices: tuple[Notice, ...] = ()
    is_matrix: bool = False  # an unfolded confusion matrix, whose sides also answer to "rows" and "columns"
    sheet: str | None = None
    delimiter: str | None = None
    header_row: int | None = None  # from 1; 0 if there is none
    decimal: str | None = None
    encoding: str | None = None
    transposed: bool | None = None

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


class _Options(NamedTuple):
    delimiter: str | None
    header_row: int | None
    decimal: str | None
    encoding: str | None
    named: Sequence[str]


def read_table(
    data: bytes,
    name: str,
    *,
    sheet: str | None = None,
    delimiter: str | None = None,
    header_row: int | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    transpose: bool = False,
    named: Sequence[str] = (),
) -> Table:
    """Read a file, guessing each option that is None.

    `sheet` also chooses among the tables of a zip. `transpose` reads a table that has one column a case.
    `named` are columns to read besides those that a wide public file's layout uses.
    """
    limits.check_table_bytes(name, len(data))
    if header_row is not None and header_row < 0:
        raise InputError(f"The header row of {name} is counted from 1; give 0 if there is none.")
    options = _Options(delimiter, header_row, decimal, encoding, named)
    is_folder = archive.is_zip(data) and not workbook.is_workbook(data, name)
    table = _read_zip(data, name, sheet, options) if is_folder else _read_file(data, name, sheet, options)
    if transpose:
        cells = pd.DataFrame(table.frame.iloc[:, 1:].T.reset_index(), dtype="str")
        frame, notes = grid.tidy(cells, ["case", *table.frame.iloc[:, 0]], name)
        table = replace(table, frame=frame, notes=(*table.notes, *notes), transposed=True)
    else:
        table = _unfolded(table)
    synthetic = "synthetic" in f"{PurePosixPath(name).name} {table.sheet}".casefold()
    return replace(table, name=name, sources=(Source(name, hashlib.sha256(data).hexdigest(), synthetic),))


def from_frame(frame: pd.DataFrame, name: str = "data frame", synthetic: bool = False) -> Table:
    """A data frame as a `Table`, with no guess at a header, delimiter or decimal mark.

    Numbers keep their exact value and strings their spelling. Categoricals stay known as such: see
    `columns.declared`. A named index counts as a column. The source's hash is of the names, values and types.
    """
    limits.check_table_shape(name, *frame.shape)
    named = [
        place for place, title in enumerate(frame.index.names) if title is not None and title not in frame
    ]
    frame = (frame.reset_index(named, allow_duplicates=True) if named else frame).reset_index(drop=True)
    header = [" ".join(map(str, title)) if isinstance(title, tuple) else str(title) for title in frame]
    columns = [column for _, column in frame.items()]
    cells, notes = grid.tidy(pd.DataFrame(dict(enumerate(map(formats.as_text, columns)))), header, name)
    table = _unfolded(Table(name, cells, notes=tuple(notes)))
    cells = table.frame
    orders = {" ".join(title.split()): _order(column) for title, column in zip(header, columns, strict=True)}
    declared.declare(cells, {title: order for title, order in orders.items() if order is not None})
    digest = hashlib.sha256(repr((list(cells), cells.attrs)).encode())
    digest.update(pd.util.hash_pandas_object(cells, index=False).to_numpy("<u8").tobytes())
    return replace(table, sources=(Source(name, digest.hexdigest(), synthetic),))


def sheet_names(data: bytes, name: str) -> list[str]:
    """The sheets of a workbook, or the tables in a zip. Other files have none."""
    if workbook.is_workbook(data, name):
        return list(workbook.read_sheets(data, name))
    return list(_zipped_tables(data, name)) if archive.is_zip(data) else []


def join(left: Table, right: Table, key: str | None = None) -> Table:
    """Put two tables side by side on a column they share. The rows are the same in either order."""
    shared = {title: match for title in left.frame if (match := right.find(title))}
    frames = {left.name: left.frame}
    frames[right.name if right.name != left.name else f"the second {right.name}"] = right.frame.rename(
        columns={match: title for title, match in shared.items()}
    )
    if key is not None:
        right.column(key)
    frame, notes, notices = joining.join_frames(
        frames, left.column(key) if key else joining.guess_key(frames)
    )
    if typed := [table.frame.attrs["categories"] for table in (right, left) if table.frame.attrs]:
        declared.declare(frame, typed[0] | typed[-1])
    return Table(
        f"{left.name} + {right.name}",
        frame,
        left.sources + right.sources,
        (*left.notes, *right.notes, *notes),
        (*left.notices, *right.notices, *notices),
    )


def _order(column: pd.Series) -> tuple[str, ...] | None:
    """A categorical's categories if they are ordered, else (); None for a column that is no categorical."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return tuple(formats.as_text(column.cat.categories.to_series())) if column.cat.ordered else ()
    return ("False", "True") if pd.api.types.infer_dtype(column) == "boolean" else None


def _zipped_tables(data: bytes, name: str) -> dict[str, archive.Member]:
    files = (m for m in archive.zip_members(data, name) if not m.name.lower().endswith(".zip"))
    tables = {m.name: m for m in files if m.name.lower().endswith(SUFFIXES)}
    return {path: m for path, m in tables.items() if not path.lower().endswith(".txt")} or tables


def _read_zip(data: bytes, name: str, sheet: str | None, options: _Options) -> Table:
    members = _zipped_tables(data, name)

    def read(path: str) -> Table:
        limits.check_table_bytes(name, members[path].size, packed=len(data))
        return _read_file(members[path].read(), path, None, options)

    stems = {PurePosixPath(path).name.split(".")[0].lower(): path for path in members}
    for known in layout.known():
        if sheet is None and known.tables and stems.keys() >= set(known.tables):
            return join(*(read(stems[stem]) for stem in known.tables))  # type: ignore[arg-type]
    notes: list[str] = []
    path = _choose_sheet({path: member.size for path, member in members.items()}, name, sheet, notes)
    table = read(path)
    return replace(table, sheet=path, notes=(*notes, *table.notes))


def _choose_sheet(sizes: dict[str, int], name: str, wanted: str | None, notes: list[str]) -> str:
    """The sheet asked for, else the longest: the first is often a cover or a code book."""
    if not sizes:
        raise InputError(f"{name} holds no table. {_FORMATS}")
    if wanted is not None:
        if found := find(wanted, list(sizes)):
            return found
        raise InputError(f"{name} has no sheet “{wanted}”. Choose one of {listed(sizes)}.")
    longest = max(sizes, key=sizes.__getitem__)
    if others := [title for title in sizes if title != longest]:
        notes.append(f"Of {name}, only “{longest}” was read, not {listed(others)}.")
    return longest


def _read_file(data: bytes, name: str, sheet: str | None, options: _Options) -> Table:
    delimiter, header_row, decimal, encoding, named = options
    if data.startswith(b"\x1f\x8b"):
        data = archive.gunzip(data, name)
    suffix = PurePosixPath(name.lower().removesuffix(".gz")).suffix
    if suffix in _NOT_TABLES:
        raise InputError(f"{name} is not a table. {_FORMATS}")
    if workbook.is_workbook(data, name):
        return _cleaned(*_read_sheet(data, name, sheet, header_row), decimal)
    if data.startswith(b"PAR1"):
        body, notes = formats.read_parquet(data, name)
        return _cleaned(Table(name, body, notes=tuple(notes)), list(body.columns), decimal)
    if suffix in formats.STATISTICAL:
        body, notices = formats.read_statistical(data, name, suffix, named)
        return _cleaned(Table(name, body, notices=tuple(notices)), list(body.columns), decimal)
    text, encoding = decode(data, name, encoding)
    if suffix in (".json", *nested.SUFFIXES):
        body = nested.read_json(text, name)
        return _cleaned(Table(name, body, encoding=encoding), list(body.columns), decimal)
    split = read_delimited(text, name, delimiter, header_row)
    table = Table(name, split.body, notices=tuple(split.notices), encoding=encoding)
    return _cleaned(
        replace(table, delimiter=split.delimiter, header_row=split.header_row), split.header, decimal
    )


def _read_sheet(data: bytes, name: str, wanted: str | None, header_row: int | None) -> tuple[Table, grid.Row]:
    """The cells below a sheet's header row, and that row."""
    sheets, notes = workbook.read_sheets(data, name), list[str]()
    title = _choose_sheet(
        {title: sum(map(any, sheet.rows)) for title, sheet in sheets.items()}, name, wanted, notes
    )
    rows, merged = sheets[title]
    if merged:
        notes.append(
            f"In {name}, each cell of {counted(merged, 'merged range')} was given the range's value."
        )
    if header_row is None:
        header_row = grid.find_header(rows[: grid.HEAD_ROWS])
    notices = tuple(workbook.unfilled_merges(data, name))
    table = Table(name, grid.from_rows(rows[header_row:], name), (), tuple(notes), notices)
    header = rows[header_row - 1] if 0 < header_row <= len(rows) else []
    return replace(table, sheet=title, header_row=header_row), header


def _cleaned(table: Table, header: grid.Row, decimal: str | None) -> Table:
    """Name the columns, drop rows that are not data, unpack JSON cells and settle decimal marks."""
    name = table.name
    header, extra = grid.merge_headers(header, table.frame) if table.header_row else (header, 0)
    frame, notes = grid.tidy(table.frame.iloc[extra:], header, name)
    if extra:
        notes.append(f"{name} has {('two', 'three', 'four')[extra - 1]} header rows, which were read as one.")
    if table.header_row == 0:
        notes.append(f"{name} was read without a header row, so its columns are numbered.")
    elif table.header_row and table.header_row > 1:
        notes.append(f"In {name}, {counted(table.header_row - 1, 'row')} above the header left out.")
    frame, unpacked = nested.unpack_cells(frame, name)
    frame, decimal, doubts = decimals.normalise(frame, name, decimal, "," if table.delimiter == ";" else ".")
    notes, notices = [*table.notes, *notes, *unpacked], (*table.notices, *doubts)
    return replace(table, frame=frame, decimal=decimal, notes=tuple(notes), notices=notices)


def _unfolded(table: Table) -> Table:
    """A confusion matrix as a count table. Any other table is returned as it is."""
    if (cells := crosstab.unfold(table.frame)) is None:
        return table
    rows, columns, _ = cells.columns
    note = f"{table.name} was read as a matrix of counts, with “{rows}” down its side and “{columns}” along its top."
    return replace(table, frame=cells, notes=(*table.notes, note), is_matrix=True)
