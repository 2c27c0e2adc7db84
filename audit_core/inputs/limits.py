"""Every limit on input. Read them as `limits.X` at call time, so that a benchmark can lift one."""

from audit_core.errors import InputError

MB = 1024**2

MAX_TABLE_BYTES = 1024 * MB  # one table, after unpacking
MAX_ROWS = 2_000_000  # also the cases that a count table stands for
MAX_COLUMNS = 5_000
MAX_CELLS = 100_000_000
MAX_PACKING_RATIO = 200  # of a table; real ones shrink 5 to 30 times
PACKING_RATIO_FROM_BYTES = 32 * MB  # smaller tables are harmless however well they pack

MAX_ZIP_MEMBERS = 50_000
MAX_UNPACKED_BYTES = 16 * 1024 * MB  # a whole zip, whose members are unpacked one at a time

MAX_DRAWINGS = 20_000
MAX_IMAGE_BYTES = 100 * MB
MAX_PIXELS = 80_000_000


def check_table_bytes(name: str, size: int, packed: int | None = None) -> None:
    if size > MAX_TABLE_BYTES:
        raise InputError(
            f"{name} holds more than {MAX_TABLE_BYTES // MB:,} MB, the limit for a table. "
            "Leave out unused columns, or split it."
        )
    if packed is not None and size > max(PACKING_RATIO_FROM_BYTES, packed * MAX_PACKING_RATIO):
        raise InputError(
            f"{name} unpacks to more than {MAX_PACKING_RATIO} times its size, the limit for a table. "
            "If it is sound, save it as plain CSV."
        )


def check_table_shape(name: str, rows: int, columns: int) -> None:
    for found, limit, what in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if found > limit:
            raise InputError(
                f"{name} has more than {limit:,} {what}, the limit for a table. "
                "Leave out what the audit does not need, or split it."
            )
