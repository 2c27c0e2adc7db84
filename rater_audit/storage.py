"""Where things are stored, and the reading and writing of files.

A write is atomic: the file is whole, or the earlier one stays. A file that the user names replaces only an
earlier output that nobody has changed since, which is known by its hash.
"""

import hashlib
import os
import secrets
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path

from audit_core.errors import InputError
from audit_core.provenance import Source


def home() -> Path:
    """The folder that holds everything stored."""
    chosen = os.environ.get("RATER_AUDIT_HOME")
    return Path(chosen).expanduser() if chosen else user_data_path("rater-audit", appauthor=False)


def read_file(path: Path | str) -> bytes:
    """A file's bytes. Raises InputError if it cannot be opened."""
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"Cannot open {path}: {error.strerror}.") from error


def check_output(path: Path | str, others: Iterable[object] = ()) -> None:
    """Raise InputError unless `path` can be written with nothing lost. Call it before a long run.

    `others` are the run's other arguments, or its audit's sources. None may be the same file, by any spelling or link.
    """
    path = Path(path)
    try:
        if path.is_dir() or not (path.exists() or os.access(path.parent, os.W_OK)):
            raise InputError(
                f"Cannot write {path}: it is a folder, or its folder is missing or closed to you."
            )
        if path.exists() and not path.is_file():  # a pipe or a device holds nothing
            return
        if any(_is_same_file(path, other) for other in others):
            raise InputError(f"{path} is also an input or another output of this run. Choose another name.")
        if path.exists() and path.stat().st_size and not _receipt(_sha256(path)).exists():
            raise InputError(
                f"{path} exists, and is not as Rater Audit wrote it, so it was not replaced. Choose another name, "
                "or move that file away."
            )
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error


def write_file(path: Path | str, data: bytes, others: Iterable[object] = ()) -> None:
    """Write a file that the user named, if `check_output` allows it."""
    check_output(path, others)
    with suppress(OSError):  # without a receipt, the next run asks for another name
        home().mkdir(parents=True, exist_ok=True, mode=0o700)
        receipt = _receipt(hashlib.sha256(data).hexdigest())
        receipt.parent.mkdir(exist_ok=True)
        receipt.touch()
    store_file(path, data)


def store_file(path: Path | str, data: bytes) -> None:
    """Replace one of the program's own files. A missing folder is made, for this user alone."""
    try:
        Path(path).parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        if Path(path).exists() and not Path(path).is_file():  # a pipe or a device cannot be replaced
            Path(path).write_bytes(data)
            return
        target = Path(path).resolve()
        # Not by `tempfile`, whose owner-only rights a file keeps when it is moved: on Windows, even those of its folder.
        draft = target.with_name(f".rater-audit-{secrets.token_hex(8)}")
        try:
            with draft.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, draft)
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error


def _receipt(sha256: str) -> Path:
    """An empty file, which says that an output with this hash was written."""
    return home() / "written" / sha256


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _is_same_file(path: Path, other: object) -> bool:
    if isinstance(other, Source):
        return path.exists() and _sha256(path) == other.sha256
    if isinstance(other, tuple | list):
        return any(_is_same_file(path, each) for each in other)
    if isinstance(other, Path | str) and path.exists() and os.path.exists(other):  # noqa: PTH110, any text is safe
        return path.samefile(other)
    return isinstance(other, Path) and other.resolve() == path.resolve()
