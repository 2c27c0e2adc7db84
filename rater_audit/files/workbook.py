"""Read the sheets of an Excel (xlsx, xlsm, xlsb, xls) or OpenDocument (ods) workbook as rows of text."""

import json
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from audit_core.errors import InputError
from rater_audit.files import archive, grid, headers, limits
from rater_audit.questions import Answer, Question
from rater_audit.text import counted

SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_MAIN_PARTS = ("xl/workbook.xml", "xl/workbook.bin", "content.xml")  # of xlsx, xlsb and ods
_XLS_SIGNATURE = b"\xd0\xcf\x11\xe0"


class Sheet(NamedTuple):
    rows: list[list[str]]
    merged: int  # how many merged ranges were filled with their value
    hidden: list[int]  # the rows, from 0, that a filter or the user has hidden


def is_workbook(data: bytes, name: str) -> bool:
    if archive.is_zip(data):
        return any(member.name in _MAIN_PARTS for member in archive.zip_members(data, name))
    return data.startswith(_XLS_SIGNATURE)


def read_sheets(data: bytes, name: str) -> dict[str, Sheet]:
    """The visible sheets by title, with formulas as their saved values."""
    if archive.is_zip(data):
        unpacked = sum(member.size for member in archive.zip_members(data, name))
        limits.check_table_bytes(name, unpacked, packed=len(data))
    memory = limits.workbook_memory(len(data))
    command = [sys.executable, "-P", str(Path(__file__).with_name("workbook_process.py")), str(memory)]
    done = subprocess.run(command, input=data, capture_output=True)
    if re.search(rb"memory allocation|MemoryError", done.stderr):
        raise InputError(
            f"{name} needs more than {memory // limits.MB:,} MB of memory, the limit for a workbook of its size. "
            "Delete any cells far below or beside the table, or save it as CSV."
        )
    if done.returncode:
        raise InputError(
            f"{name} cannot be read as a workbook: it is damaged or locked with a password. "
            "Save it again, or export it as CSV."
        )
    return {title: Sheet(*sheet) for title, sheet in json.loads(done.stdout).items()}


def to_grid(
    sheet: Sheet, name: str, header_row: int | None, hidden_rows: str | None
) -> tuple[grid.Grid, list[Question]]:
    """A sheet's header and body, with a question if it hides rows and `hidden_rows` does not say what to do."""
    rows = sheet.rows
    limits.check_table_shape(name, len(rows) - headers.HEAD_ROWS, len(rows[0]) if rows else 0)
    header_row = headers.find_header(rows[: headers.HEAD_ROWS]) if header_row is None else header_row
    header = rows[header_row - 1] if 0 < header_row <= len(rows) else []
    body, notes, questions = pd.DataFrame(rows[header_row:], dtype="str"), [], []
    if sheet.merged:
        notes.append(
            f"In {name}, each cell of {counted(sheet.merged, 'merged range')} was given the range's value."
        )
    hidden = [row - header_row for row in sheet.hidden if row >= header_row and any(rows[row])]
    if hidden and hidden_rows is None:
        shown = sum(map(any, rows[header_row:])) - len(hidden)
        text = f"{name} shows {counted(shown, 'row')} and hides {len(hidden):,}, as a filter does. Which are to be used?"
        answers = (
            Answer(f"Only the {shown:,} that are shown", {"hidden_rows": "skip"}),
            Answer(f"All {shown + len(hidden):,}", {"hidden_rows": "keep"}),
        )
        questions.append(Question("hidden_rows", text, answers))
    elif hidden:
        body = body.drop(hidden) if hidden_rows == "skip" else body
        fate = "left out" if hidden_rows == "skip" else "included"
        notes.append(f"In {name}, {counted(len(hidden), 'hidden row')} {fate}.")
    return grid.Grid(header, body, tuple(notes), header_row), questions
