"""Every limit on input. Read them as `limits.X` at call time, so that a test can lower one."""

import os

from audit_core.errors import InputError

MB = 1024**2


def _from_environment(variable: str, default: int) -> int:
    value = os.environ.get(variable, "").strip() or str(default)
    if not value.isdecimal() or not int(value):
        raise InputError(f"{variable} must be a whole number above 0, such as {default}, not “{value}”.")
    return int(value)


MAX_TABLE_BYTES = _from_environment("RATER_AUDIT_MAX_TABLE_MB", 1024) * MB  # one table, after unpacking
MAX_ROWS = _from_environment("RATER_AUDIT_MAX_ROWS", 2_000_000)  # also the cases a count table stands for
MAX_COLUMNS = 5_000
MAX_CELLS = _from_environment("RATER_AUDIT_MAX_CELLS", 100_000_000)
MAX_ROW_BYTES = 16 * MB
MAX_PACKING_RATIO = 200  # of a table; real ones shrink 5 to 30 times
PACKING_RATIO_FROM_BYTES = 32 * MB  # smaller tables are harmless however well they pack

MAX_ZIP_MEMBERS = 50_000
MAX_UNPACKED_BYTES = 16 * 1024 * MB  # a whole zip, whose members are unpacked one at a time

MAX_DRAWINGS = 20_000
MAX_IMAGE_BYTES = 100 * MB
MAX_PIXELS = 80_000_000


def check_table_bytes(name: str, size: int, packed: int | None = None) -> None:
    """Raise InputError if a table of `size` bytes is too large, or too large for its `packed` size."""
    if size > MAX_TABLE_BYTES:
        raise InputError(
            f"{name} holds more than {MAX_TABLE_BYTES // MB:,} MB, the limit for a table. "
            "Leave out unused columns, split it, or raise RATER_AUDIT_MAX_TABLE_MB."
        )
    if packed is not None and size > max(PACKING_RATIO_FROM_BYTES, packed * MAX_PACKING_RATIO):
        raise InputError(
            f"{name} unpacks to more than {MAX_PACKING_RATIO} times its size, the limit for a table. "
            "If it is sound, save it as plain CSV."
        )


def workbook_memory(size: int) -> int:
    """The bytes of memory that reading a workbook of `size` bytes may take. Real ones need under 100 times."""
    return min(256 * MB + 2 * MAX_PACKING_RATIO * size, 8 * MAX_TABLE_BYTES)


def check_table_shape(name: str, rows: int, columns: int) -> None:
    """Raise InputError if a table has too many rows, columns or cells."""
    _check(name, rows, MAX_ROWS, "rows", "Split it, or raise RATER_AUDIT_MAX_ROWS")
    _check(name, columns, MAX_COLUMNS, "columns", "Leave out unused columns")
    check_table_cells(name, rows * columns)


def check_table_cells(name: str, cells: int) -> None:
    """Raise InputError if a table has too many cells."""
    _check(name, cells, MAX_CELLS, "cells", "Leave out unused columns, or raise RATER_AUDIT_MAX_CELLS")


def _check(name: str, found: int, limit: int, what: str, remedy: str) -> None:
    if found > limit:
        raise InputError(f"{name} has more than {limit:,} {what}, the limit for a table. {remedy}.")
