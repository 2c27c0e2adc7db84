"""Matches drawings to labels, participants and score folders by their paths."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from audit_core.errors import InputError
from audit_core.notice import Notice
from audit_core.scale import Scale
from rater_audit.drawings.drawing import Drawings
from rater_audit.files.spelling import IMAGE_SUFFIX, normalise_text
from rater_audit.study.apply.columns import ColumnReader
from rater_audit.text import counted, listed

# The National Health and Aging Trends Study names a scan after its participant, and a folder after its round.
_NHATS_FILE = r"(?P<id>[1-9]\d{5,})(?:_v\d+)?"
_NHATS_ROUND = r"(?<![a-z\d])(?:r|round)[ _-]?(\d{1,2})(?![a-z\d])"

_FILE = re.compile(rf"(?P<stem>.*?)(?P<suffix>{IMAGE_SUFFIX})?(?P<page>#\d+)?(?: \[\d+\])?", re.DOTALL)
_SCORE_WORD = r"(?:(?:shulman|score|class|level|grade|label|rating|cdt)[ _=-]*)+"
_NOT_SCORE = r"(?:round|batch|wave|visit|session|site|patient|subject|part|day|week|month|year|raw|zip)s?"
_SCORE_FOLDER = re.compile(
    rf"(?P<word>{_SCORE_WORD})?(?P<score>\d{{1,2}})(?:\.0|[ _.(–-]+(?!{_NOT_SCORE}(?![a-z]))[^\W\d_].*)?"
)

Key = tuple[str, ...]
Match = list[int] | str  # a drawing's rows in the labels table, or why it has none
_ABSENT = "not in the labels table"
_AMBIGUOUS = "one label fits several drawings; add the folder or page to it"


@dataclass(frozen=True)
class _Path:
    """A path without letter case. A page of a longer file ends in `#2`, and a repeated name in ` [2]`."""

    folders: Key
    stem: str
    suffix: str
    page: str

    @classmethod
    def parse(cls, text: str) -> "_Path":
        spaced = " ".join(unicodedata.normalize("NFC", text).casefold().split())
        *folders, file = re.split(r" ?[/\\][ /\\]*", spaced)
        match = _FILE.fullmatch(file)
        assert match  # every part of the pattern is optional
        stem, suffix, page = match.groupdict("").values()
        return cls(tuple(folder for folder in folders if folder not in ("", ".")), stem, suffix, page)

    @property
    def patient(self) -> str | None:
        match = re.fullmatch(_NHATS_FILE, self.stem)
        return match["id"] if match else None


def nhats_participant(name: str) -> str | None:
    """The participant that an NHATS file name stands for."""
    return _Path.parse(name).patient


def match_rows(drawings: Drawings, reader: ColumnReader) -> dict[str, Match]:
    """The rows of each drawing by its name, and of each unreadable file: its row must go to no namesake."""
    study, table = reader.study, reader.table
    file_column, reference = str(study.title("file")), study.title("reference") or ""
    clusters: dict[str, Hashable] = {item.name: item.cluster for item in drawings.items}
    clusters |= {name: name for name in drawings.unreadable}
    # The top folder is put back because it may be all that tells two labels apart.
    paths = {name: f"{drawings.folder or '?'}/{name}" for name in clusters}
    its_round = study.column(reference).nhats_round
    paths = {name: path for name, path in paths.items() if not _of_another_round(path, its_round)}
    if not paths:
        raise InputError(
            f"Column “{reference}” of {table.name} holds the scores of one NHATS round, but the drawings' folder "
            "names another. Give their own round's score file."
        )
    labels = table.frame[file_column].tolist()
    owners = [nhats_participant(path) or clusters[name] for name, path in paths.items()]
    found = _match_labels(labels, list(paths.values()), owners)
    if all(rows == _ABSENT for rows in found):
        theirs, ours = (listed(_shapes_of(names), 3) for names in (labels, list(clusters)))
        raise InputError(
            f"No value in column “{file_column}” of {table.name} names a drawing. With x for a letter and 9 for a "
            f"digit, it has {theirs}, but the drawings are {ours}. Choose another column, or correct the names."
        )
    matches: dict[str, Match] = dict.fromkeys(clusters, "from another round than the scores")
    kept = reader.selected_rows()
    for name, rows in zip(paths, found, strict=True):
        matches[name] = (
            rows if isinstance(rows, str) else [row for row in rows if kept[row]] or "left out by the filter"
        )
    return matches


def unmatched_notices(unmatched: tuple[str, ...], unscored: dict[str, str]) -> Iterator[Notice]:
    if not unmatched:
        return
    text = f"{counted(len(unmatched), 'name')} in the labels table matched no single drawing."
    unpadded = {PurePosixPath(name).stem.lstrip("0") for name, why in unscored.items() if why == _ABSENT}
    if lost := sum(file.isdigit() and file in unpadded for file in unmatched):
        text += (
            f" Of these, {lost:,} would match but for leading zeros, which spreadsheets drop. "
            "Store that column as text, with the zeros."
        )
    yield Notice("unmatched_labels", text)


def _of_another_round(name: str, nhats_round: int | None) -> bool:
    """Whether the folders name another NHATS round than this one. Every round uses the same ids."""
    rounds = re.findall(_NHATS_ROUND, "/".join(_Path.parse(name).folders)) if nhats_round else []
    return bool(rounds and int(rounds[-1]) != nhats_round)


def _shapes_of(names: Sequence[str]) -> list[str]:
    """The forms of some names, commonest first, with x for each letter and 9 for each digit. They identify nobody."""
    parts = (re.split(f"({IMAGE_SUFFIX})$", name, flags=re.I) for name in names)
    shapes = (re.sub(r"\d", "9", re.sub(r"[^\d\s./\\#_-]", "x", stem)) + "".join(end) for stem, *end in parts)
    return [shape for shape, _ in Counter(shapes).most_common()]


def _match_labels(labels: Sequence[str], names: Sequence[str], clusters: Sequence[Hashable]) -> list[Match]:
    """For each drawing, the places of the labels that name it.

    A label may leave out leading folders and the extension, or have more leading folders than the drawing.
    A drawing takes its most exact labels.
    """
    paths = [_Path.parse(name) for name in names]
    by_ending: dict[Key, list[int]] = defaultdict(list)
    by_whole: dict[Key, list[int]] = defaultdict(list)
    for index, path in enumerate(paths):
        stems = {path.stem, path.patient or path.stem}
        for file in {s + x + p for s in stems for x in ("", path.suffix) for p in ("", path.page)}:
            by_whole[(*path.folders[1:], file)].append(index)  # the top folder is the one people rename
            for start in range(len(path.folders) + 1):
                by_ending[(*path.folders[start:], file)].append(index)

    def find(label: _Path) -> tuple[tuple[int, bool], list[int]]:
        """How exactly the label fits (path parts matched, extension matched), and the drawings that it fits."""
        whole_number = re.sub(r"^(\d+)\.0+$", r"\1", label.stem)  # as a numeric id is often exported
        for stem, suffix in (label.stem, label.suffix), (label.stem, ""), (whole_number, ""):
            key = (*label.folders, stem + suffix + label.page)
            for start in range(len(key)):
                if found := (by_whole if start else by_ending).get(key[start:]):
                    return (len(key) - start, bool(suffix)), found
        return (0, False), []

    rows: dict[_Path, list[int]] = defaultdict(list)
    for row, label in enumerate(labels):
        rows[_Path.parse(label)].append(row)
    by_fit: dict[int, dict[tuple[int, bool], list[int]]] = defaultdict(lambda: defaultdict(list))
    ambiguous: set[int] = set()
    for path, same in rows.items():
        exactness, found = find(path)
        # Versions of one drawing share a label, but pages and namesakes in other folders do not.
        if len({(paths[i].folders, paths[i].page, clusters[i]) for i in found}) > 1:
            ambiguous.update(found)
            continue
        for index in found:
            named_outright = path.stem == paths[index].stem
            by_fit[index][exactness[0] * 2 + named_outright, exactness[1]] += same
    reasons = [_AMBIGUOUS if i in ambiguous else _ABSENT for i in range(len(names))]
    return [by_fit[i][max(by_fit[i])] if i in by_fit else why for i, why in enumerate(reasons)]


def folder_scores(names: Sequence[str], scale: Scale) -> list[set[int]]:
    """For each drawing, the scores that its folders could stand for."""
    folders = [name.split("/")[:-1] for name in names]
    shared = 0
    while all(len(f) > shared and f[shared] == folders[0][shared] for f in folders):
        shared += 1
    below = [_scores_named(path[shared:], scale) for path in folders]
    # A folder that holds everything, such as "1_project", counts only if it is the drawings' own.
    return below if any(below) else [_scores_named(path[-1:], scale) for path in folders]


def _scores_named(folders: Sequence[str], scale: Scale) -> set[int]:
    """The scores that these folders name. A level's name beats `score_3`, which beats a bare `3`."""
    levels = {normalise_text(name): level for level, name in enumerate(scale.names, scale.low)}
    named = {levels[normalise_text(folder)] for folder in folders if normalise_text(folder) in levels}
    matches = [match for folder in folders if (match := _SCORE_FOLDER.fullmatch(normalise_text(folder)))]
    return named or {int(match["score"]) for match in [m for m in matches if m["word"]] or matches}
