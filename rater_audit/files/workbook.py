"""Read the sheets of an Excel (xlsx, xlsm, xlsb, xls) or OpenDocument (ods) workbook as rows of text."""

import json
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from audit_core.errors import InputError
from audit_core.notice import Notice
from rater_audit.files import archive, limits

SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_MAIN_PARTS = ("xl/workbook.xml", "xl/workbook.bin", "content.xml")  # of xlsx, xlsb and ods
_XLS_SIGNATURE = b"\xd0\xcf\x11\xe0"


class Sheet(NamedTuple):
    rows: list[list[str]]
    merged: int  # how many merged ranges were filled with their value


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


def unfilled_merges(data: bytes, name: str) -> list[Notice]:
    """A notice if an ods file merges cells down a column: calamine does not say where."""
    members = archive.zip_members(data, name) if archive.is_zip(data) else []
    contents = (member.read() for member in members if member.name == "content.xml")
    if not any(re.search(rb'number-rows-spanned="(?!1")', content) for content in contents):
        return []
    text = f"{name} has merged cells, whose value was read in their first row only. Save it as xlsx to fill the rest."
    return [Notice("merged_cells", text)]
