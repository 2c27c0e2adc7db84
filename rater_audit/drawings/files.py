"""Lists the files of an upload, a folder or a zip. A file is read only when it is needed."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

from audit_core.errors import InputError
from rater_audit.files import archive, limits


@dataclass(frozen=True)
class File:
    """A file that has not been read yet."""

    path: str
    size: int
    read: Callable[[], bytes]


def files_under(path: Path | str) -> list[File]:
    """The files of a folder or zip, or one file. Paths start with its name, as in a browser's upload."""
    root = Path(path).resolve()
    if not root.exists():
        raise InputError(f"There is no file or folder {path}. Check the path.")
    paths = list(islice(root.rglob("*"), limits.MAX_ZIP_MEMBERS + 1)) if root.is_dir() else [root]
    if len(paths) > limits.MAX_ZIP_MEMBERS:
        raise InputError(f"{path} holds more than {limits.MAX_ZIP_MEMBERS:,} files, the limit. Split it.")
    files: list[File] = []
    for found in sorted(paths):
        if archive.is_clutter("/".join(found.relative_to(root).parts)):
            continue
        name = _normalised_path(found.relative_to(root.parent).as_posix())
        if found.is_file() and is_zip_name(name):
            files += _zip_files(name, found)
        elif found.is_symlink() or not found.is_dir():
            files.append(File(name, found.stat().st_size if found.is_file() else 0, partial(_read, found)))
    return files


def uploaded_files(uploads: Iterable[tuple[str, bytes]]) -> list[File]:
    """The files in these pairs of path and bytes, with a zip's members in its place and without any clutter."""
    files: list[File] = []
    for path, data in uploads:
        if not archive.is_clutter(name := _normalised_path(path)):
            files += (
                _zip_files(name, data) if is_zip_name(name) else [File(name, len(data), partial(bytes, data))]
            )
    return files


def is_zip_name(path: str) -> bool:
    return path.lower().endswith(".zip")


def _zip_files(name: str, source: bytes | Path) -> list[File]:
    return [File(f"{name}/{m.name}", m.size, partial(_unpack, m)) for m in archive.zip_members(source, name)]


def _unpack(member: archive.Member) -> bytes:
    """As every reason for an unreadable file, an error here leaves out the file's name, which can be a patient's."""
    try:
        return member.read()
    except InputError as error:
        raise InputError(str(error).replace(member.name, "It", 1)) from None


def _normalised_path(path: str) -> str:
    return archive.plain_path(path.encode(errors="replace").decode())  # a name on disk need not be Unicode


def _read(path: Path) -> bytes:
    if not path.is_file():
        raise InputError("It is a link or a device, not a file. Copy the drawings into the folder.")
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"It cannot be opened: {error.strerror}.") from error
