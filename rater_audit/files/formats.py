"""Parquet, SAS, Stata and SPSS files, and a data frame's columns, as text."""

import io
import uuid
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from audit_core.errors import InputError
from rater_audit.files import limits
from rater_audit.files.grid import Grid
from rater_audit.files.hints import Hints
from rater_audit.files.spelling import MISSING_LABEL, normalise_text, without_point_zero
from rater_audit.text import listed

STATISTICAL = {".sas7bdat": "read_sas7bdat", ".xpt": "read_xport", ".dta": "read_dta", ".sav": "read_sav"}


def read_parquet(data: bytes, name: str) -> Grid:
    """A Parquet file, without its columns of lists or records."""
    from pyarrow import parquet

    with _damage_as_input_error(name, "a Parquet file"):
        about = parquet.read_metadata(pa.BufferReader(data))
        limits.check_table_shape(name, about.num_rows, about.num_columns)
        stated = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
        limits.check_table_bytes(name, stated, packed=len(data))
        schema = about.schema.to_arrow_schema()
        nested = [field.name for field in schema if pa.types.is_nested(field.type)]
        titles = [title for title in schema.names if title not in nested]
        # A long value stored once can stand in every row, so text stays packed until it is measured.
        table = parquet.read_table(pa.BufferReader(data), columns=titles, read_dictionary=titles)
        limits.check_table_bytes(name, sum(map(_unpacked_size, table.columns)))
        frame = pd.DataFrame({title: _parquet_text(table[title]) for title in titles})
    notes = (f"In {name}, columns of lists or records were left out: {listed(nested)}.",) if nested else ()
    return Grid([title.replace("__index_level_0__", "index") for title in frame], frame, notes)


def read_statistical(data: bytes, name: str, suffix: str, hints: Hints) -> Grid:
    """A SAS, Stata or SPSS file, with each value label beside its code."""
    import pyreadstat

    read = getattr(pyreadstat, STATISTICAL[suffix])
    with _damage_as_input_error(name, f"a {suffix} file"):
        _, about = read(io.BytesIO(data), metadataonly=True)
        titles, rows = hints.columns_to_read(about.column_names), about.number_rows or 0
        limits.check_table_shape(name, rows, len(titles))
        row_bytes = sum(about.variable_storage_width[title] for title in titles)
        limits.check_table_bytes(name, rows * row_bytes, packed=len(data))
        frame, about = read(io.BytesIO(data), usecols=titles, row_limit=0 if rows else limits.MAX_ROWS + 1)
        # As a category, each value is spelt once and not in every row.
        frame = pd.DataFrame({title: as_text(frame[title].astype("category")) for title in frame})
    labels = {title: found for title, found in about.variable_value_labels.items() if title in frame}
    for title, found in labels.items():
        frame[title] = _with_value_labels(frame[title], found)
    shuffled = [title for title, found in labels.items() if _out_of_order(found)]
    note = f"{name} lists the labels of {listed(shuffled, 4)} in another order than their codes."
    return Grid(list(frame), frame, (note,) if shuffled else ())


def _means_missing(label: str) -> bool:
    return bool(MISSING_LABEL.fullmatch(normalise_text(f"0 {label}")))


def _out_of_order(labels: dict[Any, str]) -> bool:
    codes = [
        code
        for code in labels
        if not isinstance(code, str) and code >= 0 and not _means_missing(labels[code])
    ]
    return codes not in (sorted(codes), sorted(codes, reverse=True))


def as_text(column: pd.Series) -> pd.Series:
    """A typed column as text that loses nothing: "" where missing, and a whole float without its ".0"."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        names = pd.array([*as_text(column.cat.categories.to_series()), ""], dtype="str")
        return pd.Series(names.take(column.cat.codes), index=column.index)
    text = (column.map(str) if column.dtype == object else column).astype("str").mask(column.isna(), "")
    return text.str.removesuffix(".0") if pd.api.types.is_float_dtype(column) else text.str.replace("\0", "")


def _with_value_labels(column: pd.Series, labels: dict[Any, str]) -> pd.Series:
    """Write each code with its label, as `2 Female`, so that either can be read.

    A measurement that labels only a few values, such as age 0, keeps just the labels that mean "missing".
    """
    codes = (without_point_zero(str(code)) for code in labels)
    named = {
        code: label.strip().removeprefix(f"{code} ")
        for code, label in zip(codes, labels.values(), strict=True)
    }
    if len(set(column.unique()) - {"", *named}) > 2:
        named = {code: label for code, label in named.items() if _means_missing(label)}
    return column.map({code: f"{code} {label}" for code, label in named.items()}).astype("str").fillna(column)


@contextmanager
def _damage_as_input_error(name: str, kind: str) -> Iterator[None]:
    """Turn any error of a file library into an InputError, and silence its warnings."""
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"{name} cannot be read as {kind}. Save it again, or export it as CSV.") from error


def _unpacked_size(column: pa.ChunkedArray) -> int:
    if not pa.types.is_dictionary(column.type):
        return column.nbytes
    lengths = (
        pc.binary_length(part.dictionary.cast(pa.large_binary())).take(part.indices) for part in column.chunks
    )
    return sum(pc.sum(length).as_py() or 0 for length in lengths)


def _parquet_text(column: pa.ChunkedArray) -> pd.Series:
    """A column as text. Bytes are read as ids, as text, or else as the digits of a hash."""
    if column.type in (pa.uuid(), pa.binary(16)):
        ids = column.cast(pa.binary(16)).to_pylist()
        return pd.Series([str(uuid.UUID(bytes=value)) if value else "" for value in ids], dtype="str")
    try:
        return as_text(
            (column if pa.types.is_floating(column.type) else column.cast(pa.large_string())).to_pandas()
        )
    except pa.ArrowInvalid:
        return pd.Series([value.hex() if value else "" for value in column.to_pylist()], dtype="str")
