"""Loads the table or tables of an audit, from files or data frames."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

import pandas as pd
from pydantic import Field

from rater_audit.audits.options import Column, Options
from rater_audit.files import limits
from rater_audit.files.table import Table, from_frame, join, read_table, sheet_names
from rater_audit.questions import OpenQuestions, Question
from rater_audit.storage import read_file
from rater_audit.study.propose.file_hints import file_hints


class TableFile(NamedTuple):
    """A file that is already in memory, such as an upload."""

    name: str
    data: bytes


TableSource: TypeAlias = Path | str | pd.DataFrame | TableFile | Table
Tables: TypeAlias = Sequence[TableSource | None]  # one, and perhaps a second to join to it


class FileOptions(Options):
    """How a table file is read. What is left out is guessed, or asked."""

    sheet: str | None = None
    """The sheet of a workbook, or the table in a zip; '*' for all that have like columns."""
    delimiter: str | None = None
    """The character between columns."""
    header_row: int | None = Field(default=None, ge=0)
    """The row of column names, counted from 1; 0 if there is none."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark."""
    encoding: str | None = None
    """The text encoding, such as cp949, if the text is garbled."""
    hidden_rows: Literal["keep", "skip"] | None = None
    """What to do with the rows that a workbook hides, as a filter does."""
    transpose: bool = False
    """Read each column as a case, and each row as a column."""

    def named_columns(self) -> tuple[str, ...]:
        """Columns that the options name, which must be read even from a wide public file."""
        return ()


class TableOptions(FileOptions):
    """How one table is read, and how a second is read and joined to it."""

    key: Column = None
    """The column that joins two tables."""
    on_conflict: Literal["first", "second", "both"] | None = None
    """Whose values to keep where two tables disagree on a column that they share."""
    second_sheet: str | None = None
    """The sheet of the second table's workbook or zip."""
    second_decimal: Literal[".", ","] | None = None
    """The second table's decimal mark."""
    second_hidden_rows: Literal["keep", "skip"] | None = None
    """What to do with the rows that the second table's workbook hides."""


def load_table(source: TableSource, options: FileOptions) -> Table:
    """Read one table. Raises `OpenQuestions` if its file has two readings."""
    hints = file_hints(options.named_columns())
    if isinstance(source, Table):
        return source
    if isinstance(source, pd.DataFrame):
        return from_frame(source, hints=hints)
    if not isinstance(source, TableFile):
        path = Path(source)
        limits.check_table_bytes(path.name, path.stat().st_size if path.is_file() else 0)
        source = TableFile(path.name, read_file(path))
    return read_table(source.data, source.name, hints, **options.pick(FileOptions.model_fields))


def sheets_of(file: TableFile) -> list[str]:
    """The sheets of a workbook, or the tables in a zip."""
    return sheet_names(file.data, file.name)


def load_lookup_table(source: TableSource) -> Table:
    """Read all of a table that is only looked things up in, such as a codebook. Spare rows do no harm there."""
    return load_table(source, FileOptions(sheet="*", hidden_rows="keep", decimal="."))


def load_tables(sources: Tables, options: TableOptions) -> Table:
    """One table, or two joined. The open questions about both files come at once."""
    first, *others = (source for source in sources if source is not None)
    of_second = FileOptions(
        sheet=options.second_sheet, decimal=options.second_decimal, hidden_rows=options.second_hidden_rows
    )
    tables, questions = [], list[Question]()
    for place, source in enumerate([first, *others]):
        try:
            tables.append(load_table(source, of_second if place else options))
        except OpenQuestions as asked:
            questions += map(_about_second, asked.questions) if place else asked.questions
    if questions:
        raise OpenQuestions(questions)
    table = tables[0]
    for other in tables[1:]:
        table = join(table, other, options.key, options.on_conflict, file_hints())
    return table


def _about_second(question: Question) -> Question:
    """The same question, answered by the options of the second table."""
    answers = (
        replace(answer, options={f"second_{name}": value for name, value in answer.options.items()})
        for answer in question.answers
    )
    return replace(question, code=f"{question.code}:second", answers=tuple(answers))
