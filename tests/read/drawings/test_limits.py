"""Files just beyond the real limits, read by a process that has too little memory to unpack them."""

import json
import os
import struct
import subprocess
import sys
import zipfile
import zlib
from pathlib import Path

import pytest
from PIL import Image

from audit_core.errors import InputError
from rater_audit.drawings.collection import read_drawings
from rater_audit.files import limits
from tests.read.drawings.mockups import clock, png, saved, tiff_scan, zipped

SCANS = 20  # 170 MB at full size


def png_of(side):
    header = b"IHDR" + struct.pack(">II", side, side) + b"\x08\x06\0\0\0"
    return png()[:12] + header + struct.pack(">I", zlib.crc32(header)) + png()[33:]


def tiff_of(pages, side=16):
    tags = {256: side, 257: side, 258: 8, 262: 1, 273: 8, 278: side, 279: 256}
    page = struct.pack("<H", len(tags)) + b"".join(struct.pack("<HHII", t, 4, 1, v) for t, v in tags.items())
    starts = [*range(264, 264 + pages * (len(page) + 4), len(page) + 4), 0]
    links = [struct.pack("<I", start) for start in starts]
    return b"II*\0" + links[0] + bytes(256) + b"".join(page + link for link in links[1:])


def zip_stating(size, members=1, content=b"x"):
    data = bytearray(zipped((f"{number}.png", content) for number in range(members)))
    start = -1
    while (start := data.find(b"PK\1\2", start + 1)) >= 0:
        struct.pack_into("<I", data, start + 24, size)
    return bytes(data)


def empty_files(count):
    """A zip whose directory lists one empty file this many times."""
    data = zipped([("a.png", b"")], zipfile.ZIP_STORED)
    start, end = data.index(b"PK\1\2"), data.index(b"PK\5\6")
    directory = data[start:end] * count
    return (
        data[:start]
        + directory
        + struct.pack("<4s4H2IH", b"PK\5\6", 0, 0, count, count, len(directory), start, 0)
    )


def pdf_with_picture(side):
    data = saved(Image.new("L", (1000, 1000), 255), "PDF")
    return data.replace(b"/Width 1000\n/Height 1000", b"/Width %d/Height %d" % (side, side))


def pdf_of(pages, side=600):
    kids = b"3 0 R " * pages
    return (
        b"%%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
        b"2 0 obj<</Type/Pages/Count %d/Kids[%s]>>endobj\n"
        b"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 %d %d]>>endobj\n"
        b"trailer<</Root 1 0 R>>\n%%%%EOF"
    ) % (pages, kids, side, side)


def page_scans():
    page = tiff_scan(clock())
    return zipped((f"{number}.tif", page) for number in range(SCANS))


CASES = {
    "large.png": (lambda: png_of(9_000), "more than 80,000,000 pixels"),
    "vast.png": (lambda: png_of(100_000), "more than 80,000,000 pixels"),
    "large.tif": (lambda: tiff_of(1, 9_000), "more than 80,000,000 pixels"),
    "picture.pdf": (lambda: pdf_with_picture(30_000), "more than 80,000,000 pixels"),
    "poster.pdf": (lambda: pdf_of(1, 1_000_000), "read 1"),
    "pages.pdf": (lambda: pdf_of(limits.MAX_DRAWINGS + 1), "more than 20,000 drawings"),
    "pages.tif": (lambda: tiff_of(100_000), "pages, the limit"),
    "drawings.zip": (lambda: empty_files(limits.MAX_DRAWINGS + 1), "more than 20,000 drawings"),
    "members.zip": (lambda: empty_files(limits.MAX_ZIP_MEMBERS + 1), "more than 50,000 files"),
    "unpacked.zip": (lambda: zip_stating(4_000_000_000, members=5), "unpacks to more than 16,384 MB"),
    "member.zip": (lambda: zip_stating(limits.MAX_IMAGE_BYTES + 1), "over 100 MB"),
    "understated.zip": (lambda: zip_stating(1000, content=bytes(160 * limits.MB)), "damaged inside its zip"),
    "scans.zip": (page_scans, f"read {SCANS}"),
}


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    if sys.platform != "linux":
        pytest.skip("only Linux enforces a cap on memory")
    folder = tmp_path_factory.mktemp("limits")
    for name, (make, _) in CASES.items():
        (folder / name).write_bytes(make())
    run = subprocess.run(
        [sys.executable, "-m", "tests.read.drawings.capped", *(folder / name for name in CASES)],
        cwd=Path(__file__).parents[3],
        env=os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
    )
    stopped = f"stopped with status {run.returncode}: {run.stderr[-500:]}"
    return dict.fromkeys(CASES, stopped) | dict(map(json.loads, run.stdout.splitlines()))


@pytest.mark.parametrize("name", CASES)
def test_limits_hold_under_a_cap_on_memory_and_cpu_time(name, outcomes):
    assert CASES[name][1] in outcomes[name]


def test_a_folder_of_too_many_files_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ZIP_MEMBERS", 2)
    for name in "abc":
        (tmp_path / name).touch()
    with pytest.raises(InputError, match="more than 2 files"):
        read_drawings(tmp_path)


def test_too_many_uploads_are_refused_even_if_none_is_a_picture(monkeypatch):
    monkeypatch.setattr(limits, "MAX_DRAWINGS", 2)
    with pytest.raises(InputError, match="more than 2 drawings"):
        read_drawings([("a.png", b"no picture")] * 3)
