"""Tables from files on this computer."""

from pathlib import Path
from typing import Any

from audit_core.errors import InputError
from rater_audit.files import limits
from rater_audit.files.table import Table, read_table


def table_at(path: Path | str, **reading: Any) -> Table:
    """Read the file at `path`. `reading` holds options of `read_table`."""
    path = Path(path)
    try:
        limits.check_table_bytes(path.name, path.stat().st_size)
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot open {path}: {error.strerror}.") from error
    return read_table(data, path.name, **reading)
