"""Where things are stored, and the reading and writing of files. A write is atomic: it is whole, or the earlier file stays."""

import os
import shutil
import tempfile
from pathlib import Path

from platformdirs import user_data_path

from audit_core.errors import InputError


def home() -> Path:
    """The folder that holds everything stored."""
    chosen = os.environ.get("RATER_AUDIT_HOME")
    return Path(chosen).expanduser() if chosen else user_data_path("rater-audit", appauthor=False)


def read_file(path: Path | str) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"Cannot open {path}: {error.strerror}.") from error


def write_file(path: Path | str, data: bytes, make_folder: bool = False) -> None:
    """Write `data` beside `path`, flush it to the disk, and only then put it in its place.

    With `make_folder`, a missing folder is made, for this user alone.
    """
    try:
        if make_folder:
            Path(path).parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        if Path(path).exists() and not Path(path).is_file():  # a pipe or a device cannot be replaced
            Path(path).write_bytes(data)
            return
        target = Path(path).resolve()
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".rater-audit-") as folder:
            draft = Path(folder, target.name)
            with draft.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
