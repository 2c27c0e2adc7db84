"""The opaque ids of exported versions. An id is its own key, so there is no key file to keep or lose.

It holds a random number for the visit, one for the patient, and which version it is. These are masked by the hash
of a random prefix, so the two ids of a visit have nothing visible in common. Anyone with this code can unmask
them: they blind a scorer, and keep no secret. They hold no row number, recorded level or recorded sex.
"""

import re
import struct
from base64 import b32decode, b32encode
from hashlib import blake2s
from typing import NamedTuple

PREFIX_BYTES = 3
_CONTENT = struct.Struct(">IIB")
_CHECK_BYTES = 3  # a hash of the rest, which tells a whole id from a damaged one
_LETTER = "v"  # keeps a spreadsheet from reading an id as a number
_ID = re.compile(_LETTER + "[a-z2-7]{24}", re.IGNORECASE | re.ASCII)


class VersionId(NamedTuple):
    item: int
    patient: int
    first_arm: bool  # the version as a woman, if `about_sex`
    about_sex: bool
    synthetic: bool


def write_id(version: VersionId, prefix: bytes) -> str:
    """`prefix` is `PREFIX_BYTES` random bytes."""
    flags = version.first_arm + 2 * version.about_sex + 4 * version.synthetic
    data = prefix + _masked(_CONTENT.pack(version.item, version.patient, flags), prefix)
    return _LETTER + b32encode(data + blake2s(data, digest_size=_CHECK_BYTES).digest()).decode().lower()


def read_id(text: str) -> VersionId | None:
    """None for text that is not a whole id."""
    if not _ID.fullmatch(text):
        return None
    whole = b32decode(text[1:], casefold=True)
    data, check = whole[:-_CHECK_BYTES], whole[-_CHECK_BYTES:]
    if blake2s(data, digest_size=_CHECK_BYTES).digest() != check:
        return None
    item, patient, flags = _CONTENT.unpack(_masked(data[PREFIX_BYTES:], data[:PREFIX_BYTES]))
    return VersionId(item, patient, bool(flags & 1), bool(flags & 2), bool(flags & 4))


def _masked(content: bytes, prefix: bytes) -> bytes:
    """Exclusive or with the prefix's hash. Masking twice gives the content back."""
    mask = blake2s(prefix, digest_size=_CONTENT.size).digest()
    return bytes(a ^ b for a, b in zip(content, mask, strict=True))
