"""Reads images, folders and zips into small, clean PNGs, with any scores that their folders' names give."""

import hashlib
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from audit_core.errors import InputError
from audit_core.progress import Progress, silent
from audit_core.provenance import Provenance, Source
from rater_audit.drawings.crop import clean
from rater_audit.drawings.drawing import Drawing, Drawings, merge_clusters
from rater_audit.drawings.duplicates import Fingerprint, duplicate_pairs, fingerprint
from rater_audit.drawings.file_names import nhats_participant
from rater_audit.drawings.files import File, files_under, is_zip_name, uploaded_files
from rater_audit.drawings.images import Page, as_png, open_pages
from rater_audit.drawings.labels import with_folder_scores
from rater_audit.files import limits
from rater_audit.files import table as tables
from rater_audit.text import counted


def read_drawings(
    source: Path | str | Iterable[tuple[str, bytes]], *, crop: bool = True, progress: Progress = silent
) -> Drawings:
    """Read a folder, a zip or a file, or uploaded pairs of path and bytes. A bad file is listed; the rest go on."""
    files = files_under(source) if isinstance(source, Path | str) else uploaded_files(source)
    _check_count(len(files))
    reader = _Reader(crop)
    for done, file in enumerate(files):
        for _ in reader.add(file):
            progress(done, len(files), "Reading drawings")
    return with_folder_scores(reader.drawings())


class _SetTooLarge(InputError):
    """Ends the reading, where any other InputError only sets one file aside."""


def _check_count(count: int) -> None:
    if count > limits.MAX_DRAWINGS:
        raise _SetTooLarge(f"There are more than {limits.MAX_DRAWINGS:,} drawings, the limit. Split the set.")


class _Reader:
    """Collects the cleaned pictures, the tables and the unreadable files, by path."""

    def __init__(self, crop: bool) -> None:
        self.crop = crop
        self.pictures: dict[str, Drawing] = {}
        self.fingerprints: dict[str, Fingerprint] = {}
        self.unreadable: dict[str, str] = {}
        self.tables: dict[str, bytes] = {}
        self.paths: Counter[str] = Counter()
        self.digests: list[bytes] = []
        self.multi_page_files = self.blank_pages = 0

    def add(self, file: File) -> Iterator[None]:
        """Read one file. Yields before each page, so that the caller can report progress or stop."""
        self.paths[file.path] += 1
        repeat = f" [{self.paths[file.path]}]" if self.paths[file.path] > 1 else ""
        try:
            if is_zip_name(file.path):
                raise InputError("It is a zip inside a zip. Unpack the outer one first.")
            if file.path.lower().endswith(tables.SUFFIXES):
                self._add_table(file)
                return
            if file.size > limits.MAX_IMAGE_BYTES:
                most = limits.MAX_IMAGE_BYTES // limits.MB
                raise InputError(f"It is over {most} MB, the limit. Save it smaller.")
            data = file.read()
            self.digests.append(hashlib.sha256(data).digest())
            with open_pages(data) as pages:
                _check_count(len(self.pictures) + len(self.unreadable) + len(pages))
                self.multi_page_files += len(pages) > 1
                for number, page in enumerate(pages, 1):
                    yield
                    self._add_page(file.path + (f"#{number}" if len(pages) > 1 else "") + repeat, page)
        except _SetTooLarge:
            raise
        except InputError as error:
            self.unreadable[file.path + repeat] = str(error)

    def _add_table(self, file: File) -> None:
        if file.size + sum(map(len, self.tables.values())) > limits.MAX_IMAGE_BYTES:
            raise InputError("It is too large to read among the drawings. Give it as the labels table.")
        self.tables[file.path] = file.read()

    def _add_page(self, name: str, page: Page) -> None:
        try:
            original = page()
        except InputError as error:
            self.unreadable[name] = str(error)
            return
        image = clean(original, crop=self.crop)
        self.blank_pages += bool(np.mean(np.asarray(image) < 225) < 0.001)
        png = as_png(image, compress_type=zlib.Z_RLE)  # the quickest, and as small for ink on white
        self.pictures[name] = Drawing(name, png, None, 0, hashlib.sha256(original.tobytes()).hexdigest())
        self.fingerprints[name] = fingerprint(image)

    def drawings(self) -> Drawings:
        """The set without scores, in the order of its names, whatever order the files came in."""
        if not self.pictures:
            why = next((f" The first file: {why}" for why in self.unreadable.values()), "")
            raise InputError(
                f"No drawing could be read. Give images or PDFs, or a folder or zip of them.{why}"
            )
        paths = sorted(self.pictures)
        top_folders = {path.partition("/")[0] if "/" in path else "" for path in [*paths, *self.unreadable]}
        folder = top_folders.pop() if len(top_folders) == 1 else ""
        clusters, notes = self._clusters(paths)
        source = Source(
            folder or counted(len(self.digests), "image file"),
            hashlib.sha256(b"".join(sorted(self.digests))).hexdigest(),
            any("synthetic" in path.casefold() for path in paths),
        )
        return Drawings(
            tuple(
                replace(self.pictures[path], name=path.removeprefix(f"{folder}/"), cluster=cluster)
                for path, cluster in zip(paths, clusters, strict=True)
            ),
            {path.removeprefix(f"{folder}/"): why for path, why in self.unreadable.items()},
            folder=folder,
            tables=self.tables,
            reading=Provenance((source,), {"crop": "yes" if self.crop else "no"}, (*self._notes(), *notes)),
        )

    def _notes(self) -> Iterator[str]:
        if self.multi_page_files:
            yield f"In {counted(self.multi_page_files, 'file')} of several pages, each page counts as a drawing."
        if self.blank_pages:
            yield f"Blank or nearly so, but kept: {counted(self.blank_pages, 'drawing')}."

    def _clusters(self, paths: list[str]) -> tuple[list[int], list[str]]:
        """A number for each drawing, shared by duplicates and by one participant's scans, and notes on them."""
        duplicates = DisjointSet(range(len(paths)))
        for one, other in duplicate_pairs([self.fingerprints[path] for path in paths]):
            duplicates.merge(one, other)
        clusters = merge_clusters([duplicates[i] for i in range(len(paths))], map(nhats_participant, paths))
        notes = [
            f"{what}: {counted(count, 'drawing')}. All are kept; training and testing never split them."
            for what, count in (
                ("Duplicates of another in the set", len(paths) - duplicates.n_subsets),
                ("Named after the same participant as another", duplicates.n_subsets - len(set(clusters))),
            )
            if count
        ]
        return clusters, notes
