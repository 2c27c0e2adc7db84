"""Workbooks, Parquet, SAS, Stata and SPSS files, as columns of text."""

import datetime
import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from audit_core.errors import InputError
from audit_core.inputs import grid, limits
from audit_core.inputs.layout import columns_to_read

STATISTICAL = {".sas7bdat": "read_sas7bdat", ".xpt": "read_xport", ".dta": "read_dta", ".sav": "read_sav"}


def workbook_sheets(data: bytes, name: str) -> dict[str, int]:
    """The visible sheets, each with the number of rows that it claims."""
    with _reading(name, "an xlsx workbook"):
        sheets = _workbook(data).worksheets
        return {sheet.title: sheet.max_row or 0 for sheet in sheets if sheet.sheet_state == "visible"}


def read_sheet(data: bytes, name: str, title: str) -> pd.DataFrame:
    with _reading(name, "an xlsx workbook"):
        sheet = _workbook(data)[title]
        sheet.reset_dimensions()  # some programs state them wrongly
        return grid.from_rows(_sheet_rows(sheet, name), name)


def read_parquet(data: bytes, name: str) -> pd.DataFrame:
    from pyarrow import parquet

    with _reading(name, "a Parquet file"):
        about = parquet.read_metadata(pa.BufferReader(data))
        limits.check_table_shape(name, about.num_rows, about.num_columns)
        stated = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
        limits.check_table_bytes(name, stated, packed=len(data))
        # A long value stored once can stand in every row, so text stays packed until it is measured.
        table = parquet.read_table(pa.BufferReader(data), read_dictionary=about.schema.names)
        limits.check_table_bytes(name, sum(map(_unpacked_size, table.columns)))
        titles = [title for title in table.column_names if not title.startswith("__index_level_")]
        return pd.DataFrame({title: _text(table[title]) for title in titles})


def read_statistical(data: bytes, name: str, suffix: str) -> pd.DataFrame:
    """A labelled code is written with its label, as `2 Female`, so that either can be read."""
    import pyreadstat

    read = getattr(pyreadstat, STATISTICAL[suffix])
    with _reading(name, f"a {suffix} file"):
        _, about = read(io.BytesIO(data), metadataonly=True)
        titles = columns_to_read(about.column_names)
        limits.check_table_shape(name, about.number_rows or 0, len(titles))
        frame, about = read(io.BytesIO(data), usecols=titles)
        columns = {title: _text(pa.array(frame[title], from_pandas=True)) for title in frame}
    for title, labels in about.variable_value_labels.items():
        if title in columns:
            coded = {_cell(code): label.removeprefix(f"{_cell(code)} ") for code, label in labels.items()}
            columns[title] = columns[title].replace(
                {code: f"{code} {label}" for code, label in coded.items()}
            )
    return pd.DataFrame(columns)


@contextmanager
def _reading(name: str, kind: str) -> Iterator[None]:
    """These libraries meet damage with errors of every type, and warn about styles that do not matter here."""
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"{name} cannot be read as {kind}. Save it again, or export it as CSV.") from error


def _workbook(data: bytes) -> Any:
    import openpyxl

    return openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)


def _sheet_rows(sheet: Any, name: str) -> Iterator[grid.Row]:
    cells = 0
    for values in sheet.iter_rows(values_only=True):
        cells += len(values)
        if cells > limits.MAX_CELLS:
            limits.check_table_shape(name, 1, len(values))
        row = [_cell(value) for value in values]
        yield row[: grid.extent(row)]


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return "" if value is None else str(value)


def _unpacked_size(column: pa.ChunkedArray) -> int:
    if not pa.types.is_dictionary(column.type):
        return column.nbytes
    lengths = (
        pc.binary_length(part.dictionary.cast(pa.large_string())).take(part.indices) for part in column.chunks
    )
    return sum(pc.sum(length).as_py() or 0 for length in lengths)


def _text(column: pa.Array | pa.ChunkedArray) -> pd.Series:
    if pa.types.is_nested(column.type):
        return pd.Series(map(_cell, column.to_pylist()), dtype="str")
    if pa.types.is_floating(column.type):
        # Arrow writes a long id such as 12345678901.0 with an exponent.
        whole = pc.and_(pc.equal(column, pc.floor(column)), pc.less(pc.abs(column), 2.0**53))
        as_integer = pc.if_else(whole, column, None).cast(pa.int64()).cast(pa.string())
        column = pc.coalesce(as_integer, pc.if_else(pc.is_nan(column), None, column).cast(pa.string()))
    return column.cast(pa.large_string()).fill_null("").to_pandas()
