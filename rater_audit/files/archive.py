"""Zip and gzip files, unpacked in memory and within the limits. Nothing is written, so no path can escape."""

import gzip
import io
import zipfile
import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from audit_core.errors import InputError
from rater_audit.files import limits

_UTF8_FLAG = 0x800
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, NotImplementedError)


@dataclass(frozen=True)
class Member:
    """One file in a zip, not yet unpacked."""

    name: str  # its path inside the zip, with forward slashes and without "." or ".."
    size: int  # unpacked; `read` never returns more
    _zip: zipfile.ZipFile
    _info: zipfile.ZipInfo

    @property
    def suffix(self) -> str:
        return Path(self.name).suffix.lower()

    def read(self) -> bytes:
        """The file's bytes. Raises InputError if it is locked, damaged or packed by an unusual method."""
        if self._info.flag_bits & 1:
            raise InputError(f"{self.name} is locked with a password. Unpack it first.")
        # Python inflates the other methods without a bound.
        if self._info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError(f"{self.name} is packed by an unusual method. Unpack it first.")
        try:
            with self._zip.open(self._info) as file:
                return file.read(self.size)
        except _DAMAGE as error:
            raise InputError(f"{self.name} is damaged inside its zip. Make the zip again.") from error


def is_zip(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def is_clutter(path: str) -> bool:
    """Whether this is a file that an operating system or an office program adds unasked."""
    return any(
        part.startswith((".", "~$")) or part.casefold() in ("__macosx", "thumbs.db", "desktop.ini")
        for part in path.split("/")
    )


def zip_members(source: bytes | Path, name: str) -> list[Member]:
    """The files of a zip in the order of their names, without folders and clutter."""
    crowded = InputError(f"{name} holds more than {limits.MAX_ZIP_MEMBERS:,} files, the limit. Split it.")
    # Opening a zip builds its whole directory, so an upload's entries are first counted by their signature.
    if isinstance(source, bytes) and source.count(b"PK\x01\x02") > 2 * limits.MAX_ZIP_MEMBERS:
        raise crowded
    try:
        archive = zipfile.ZipFile(io.BytesIO(source) if isinstance(source, bytes) else source)
    except _DAMAGE as error:
        raise InputError(f"{name} is not a complete zip file. Download or make it again.") from error
    entries = archive.infolist()
    if len(entries) > limits.MAX_ZIP_MEMBERS:
        raise crowded
    if sum(entry.file_size for entry in entries) > limits.MAX_UNPACKED_BYTES:
        raise InputError(
            f"{name} unpacks to more than {limits.MAX_UNPACKED_BYTES // limits.MB:,} MB, the limit. Split it."
        )
    members = [
        Member(_inner_path(entry), entry.file_size, archive, entry)
        for entry in entries
        if not entry.filename.endswith(("/", "\\"))
    ]
    return sorted((m for m in members if m.name and not is_clutter(m.name)), key=lambda m: m.name)


def gunzip(data: bytes, name: str) -> bytes:
    """Unpack a gzip file. It need not state its size truly, so it is measured before any of it is kept."""
    try:
        with gzip.open(io.BytesIO(data)) as file:
            while file.read(limits.MB):
                limits.check_table_bytes(name, file.tell(), packed=len(data))
        return gzip.decompress(data)
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(f"{name} is not a complete gzip file. Download or make it again.") from error


def plain_path(path: str) -> str:
    """A path with forward slashes, and without "." or ".."."""
    return "/".join(part for part in path.replace("\\", "/").split("/") if part not in ("", ".", ".."))


def _inner_path(entry: zipfile.ZipInfo) -> str:
    path = entry.filename
    if not entry.flag_bits & _UTF8_FLAG:
        # macOS and many Linux tools write UTF-8 without the flag, which Python then reads as code page 437.
        with suppress(UnicodeError):
            path = path.encode("cp437").decode()
    return plain_path(path)
