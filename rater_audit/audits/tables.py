"""Loads the table or tables of an audit, from files or data frames."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, TypeAlias

import pandas as pd

from rater_audit.audits.options import Column, Options
from rater_audit.files.disk import table_at
from rater_audit.files.table import Table, from_frame, join

TableSource: TypeAlias = Path | str | pd.DataFrame | Table
Tables: TypeAlias = Sequence[TableSource | None]  # one, and perhaps a second to join to it


class FileOptions(Options):
    """How a table file is read. What is left out is guessed."""

    sheet: str | None = None
    """The sheet of a workbook, or the table in a zip."""
    delimiter: str | None = None
    """The character between columns."""
    header_row: int | None = None
    """The row of column names, counted from 1; 0 if there is none."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark."""
    encoding: str | None = None
    """The text encoding, such as cp949, if the text is garbled."""
    transpose: bool = False
    """Read each column as a case, and each row as a column."""

    def named_columns(self) -> tuple[str, ...]:
        """Columns that the options name, which must be read even from a wide public file."""
        return ()


class TableOptions(FileOptions):
    key: Column = None
    """The column that joins two tables."""


def load_table(source: TableSource, options: FileOptions) -> Table:
    if isinstance(source, Table):
        return source
    if isinstance(source, pd.DataFrame):
        return from_frame(source)
    return table_at(source, named=options.named_columns(), **options.pick(FileOptions.model_fields))


def load_tables(sources: Tables, options: TableOptions) -> Table:
    """One table, or two joined. The file options apply to the first; the second's are guessed."""
    first, *others = (source for source in sources if source is not None)
    table = load_table(first, options)
    for other in others:
        table = join(table, load_table(other, FileOptions()), options.key)
    return table
