"""Gives drawings their reference scores. What is doubtful stays unscored, and is counted."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from statistics import median

import numpy as np
import pandas as pd

from audit_core.arrays import Floats, Ints
from audit_core.errors import InputError
from audit_core.notice import Notice
from audit_core.provenance import Provenance
from audit_core.scale import Scale
from rater_audit.drawings.drawing import Drawings, Points, merge_clusters
from rater_audit.drawings.file_names import Match, folder_scores, match_rows, unmatched_notices
from rater_audit.files.table import Table
from rater_audit.study.apply import values
from rater_audit.study.apply.columns import ColumnReader
from rater_audit.study.apply.items import item_scores
from rater_audit.study.apply.provenance import provenance_of
from rater_audit.study.apply.scorers import (
    SETTLED,
    Scorer,
    cells_of,
    find_scorers,
    model_made_notices,
    notes_on_scorers,
    scores_of,
)
from rater_audit.study.apply.worst_end import directed_scale
from rater_audit.study.model import SHULMAN, Study
from rater_audit.study.rubrics import TOTAL
from rater_audit.text import counted, listed

Score = float | str  # or the reason why there is none
_MISSING = "the score is missing"


def with_labels(drawings: Drawings, table: Table, study: Study) -> Drawings:
    """The same drawings with the scores, groups and patients that a labels table gives them."""
    reader = ColumnReader(table, study)
    scorers, scale = required_scorers(reader), directed_scale(study)
    matches = match_rows(drawings, reader)
    rows_of = {item.name: matches[item.name] for item in drawings.items}
    members = [scorer.name for scorer in scorers if scorer.is_reference]
    given = {
        scorer.name: _points(reader, scorer, rows_of, is_sole=members == [scorer.name]) for scorer in scorers
    }
    settled = {}
    if SETTLED in members and len(members) > 1:
        members.remove(SETTLED)
        settled = _usable(given[SETTLED])
    readings = {name: [given[member][name] for member in members] for name in rows_of}
    references = [_median([settled[name]] if name in settled else own) for name, own in readings.items()]
    notes = [
        f"Reference scores came from {listed(members)} in the labels table.",
        *notes_on_scorers(reader, scorers),
    ]
    if settled:
        notes.append(
            f"For {counted(len(settled), 'drawing')} the reference is the score that was settled afterwards. "
            "The panel's agreement is that of the members' own scores."
        )
    labelled = _with_references(drawings, references, scale, provenance_of(reader, notes))

    items = labelled.items
    if patient := study.title("patient"):  # neither training nor resampling may split a patient's drawings
        patients = values.clusters(pd.Series(_first_cells(table.frame[patient], rows_of), dtype="str"))
        clusters = merge_clusters([item.cluster for item in items], patients.tolist())
        items = tuple(replace(item, cluster=cluster) for item, cluster in zip(items, clusters, strict=True))
    used = {row for rows in matches.values() if isinstance(rows, list) for row in rows}
    files = table.frame[str(study.title("file"))][reader.selected_rows()]
    unmatched = tuple(dict.fromkeys(files.drop(index=list(used), errors="ignore")))
    notices = *unmatched_notices(unmatched, labelled.unscored), *_unusable_notices(readings.values())
    return replace(
        labelled,
        items=items,
        points={scorer: _usable(own) for scorer, own in given.items()},
        table_raters=tuple(scorer.name for scorer in scorers if not scorer.is_reference),
        groups={
            title: _first_cells(reader.group_labels(title), rows_of, values.NOT_RECORDED)
            for title, column in study.columns.items()
            if column.group
        },
        unmatched=unmatched,
        notices=(*labelled.notices, *notices, *model_made_notices(study)),
    )


def with_folder_scores(drawings: Drawings, scale: Scale = SHULMAN) -> Drawings:
    """The same drawings with the scores that their folders' names give them."""
    found, numbers = _folder_scores(drawings, scale), folder_numbers(drawings, scale)
    strays = numbers - set(scale.levels)
    if strays == numbers or len(strays) > 1:  # none, or more likely patients or batches than scores
        misfit = f"Numbered folders were not taken as scores, because they do not fit the scale {scale}."
        note = (
            f"{misfit if numbers else 'No reference scores were found.'} "
            "Give a labels table, or put the drawings in folders named after their scores."
        )
        unscored = ["no scores were given"] * len(found)
        return _with_references(drawings, unscored, scale, Provenance(notes=(note,)))
    note = f"Reference scores came from folder names ({', '.join(map(str, sorted(numbers)))})."
    references = [
        _on_scale(_sole_score(set(map(float, named))), scale) if named else "not in a score folder"
        for named in found
    ]
    return _with_references(drawings, references, scale, Provenance((), {"scores": "folder names"}, (note,)))


def folder_numbers(drawings: Drawings, scale: Scale) -> set[int]:
    """Every score that a folder's name could stand for."""
    return set().union(*_folder_scores(drawings, scale))


def required_scorers(reader: ColumnReader) -> list[Scorer]:
    """The references and raters of a labels table. Raises InputError if its study lacks a role."""
    study, table = reader.study, reader.table
    columns = f"Choose one of {listed(table.frame.columns)}, or name the columns “file” and “score”."
    if not study.title("file"):
        raise InputError(
            f"Cannot tell which column of {table.name} holds the file names or ids. {columns}",
            "--file-column",
        )
    if study.title("score") and not study.title("rater_name"):
        raise InputError(
            f"{table.name} has no column that says who scored, so it has no column of everyone's scores. "
            f"Choose “{study.title('score')}” as the reference.",
            "--reference",
        )
    scorers = find_scorers(reader)
    if not (scorers and scorers[0].is_reference):
        raise InputError(
            f"Cannot tell which column of {table.name} holds the reference scores. {columns}", "--reference"
        )
    return scorers


def _folder_scores(drawings: Drawings, scale: Scale) -> list[set[int]]:
    return folder_scores([f"{drawings.folder}/{item.name}" for item in drawings.items], scale)


def _points(
    reader: ColumnReader, scorer: Scorer, rows_of: dict[str, Match], is_sole: bool
) -> dict[str, Points | str]:
    """One scorer's score for each drawing, with its items if all are on their scales; or why there is none.

    A rater's score may lie outside the scale, where the audit deals with it. `is_sole` marks the only reference.
    """
    study, scale = reader.study, directed_scale(reader.study)
    filled = ~values.blank(cells_of(reader, scorer), reader.missing_codes(scorer.column))
    totals = _by_row(scorer.rows[filled], scores_of(reader, scorer, scale)[filled])
    columns = item_scores(reader, scorer, takes_plain_names=is_sole or scorer.column == study.title("score"))
    items = {item: _by_row(scorer.rows, points) for item, points in columns.items()}
    item_scales = study.rubric.item_scales if study.rubric else {}
    counting = {"first": slice(1), "last": slice(-1, None)}.get(study.repeated_rows or "", slice(None))

    def score_in(rows: list[int], by_row: dict[int, float]) -> Score:
        given = [by_row[row] for row in sorted(rows) if row in by_row][counting]
        return _sole_score({score for score in given if not np.isnan(score)}) if given else _MISSING

    def points_in(rows: list[int]) -> Points | str:
        total = score_in(rows, totals)
        scored = {item: _on_scale(score_in(rows, own), item_scales[item]) for item, own in items.items()}
        points = {item: score for item, score in scored.items() if not isinstance(score, str)}
        if len(points) < len(items):
            points = {}
        if points and not isinstance(total, str) and total != sum(points.values()):
            return "the items do not add up to the score"
        total = _on_scale(total, scale) if scorer.is_reference else total
        return total if isinstance(total, str) else {TOTAL: total} | points

    return {name: rows if isinstance(rows, str) else points_in(rows) for name, rows in rows_of.items()}


def _by_row(rows: Ints, scores: Floats) -> dict[int, float]:
    return dict(zip(rows.tolist(), scores.tolist(), strict=True))


def _usable(given: dict[str, Points | str]) -> dict[str, Points]:
    return {name: points for name, points in given.items() if not isinstance(points, str)}


def _first_cells(column: pd.Series, rows_of: dict[str, Match], absent: str = "") -> dict[str, str]:
    """For each drawing, the first cell in its rows that is not empty."""
    cells = column.tolist()
    found = {name: [] if isinstance(rows, str) else rows for name, rows in rows_of.items()}
    return {name: next((cells[row] for row in rows if cells[row]), absent) for name, rows in found.items()}


def _median(readings: Sequence[Points | str]) -> Score:
    """A panel's score for one drawing. The mean would seldom reach an end, nor would a model trained on it."""
    if scores := [points[TOTAL] for points in readings if not isinstance(points, str)]:
        return median(scores)
    return next((str(reason) for reason in readings if reason != _MISSING), _MISSING)


def _sole_score(scores: set[float]) -> Score:
    if len(scores) == 1:
        return scores.pop()
    return "conflicting scores" if scores else "the score is not a number"


def _on_scale(score: Score, scale: Scale) -> Score:
    if isinstance(score, str) or scale.low <= score <= scale.high:
        return score
    return "a negative code for a missing score" if score < 0 <= scale.low else f"outside the scale {scale}"


def _with_references(
    drawings: Drawings, references: Sequence[Score], scale: Scale, labelling: Provenance
) -> Drawings:
    """The drawings with these references, and with nothing left of any earlier labelling."""
    pairs = list(zip(drawings.items, references, strict=True))
    items = tuple(replace(item, reference=None if isinstance(own, str) else own) for item, own in pairs)
    unscored = {item.name: why for item, why in pairs if isinstance(why, str)}
    notices, notes = [], []
    if drawings.unreadable:
        text = f"Left out as unreadable: {counted(len(drawings.unreadable), 'file')}."
        notices.append(Notice("unreadable_drawings", text))
    if unscored:
        text = f"No reference score for {counted(len(unscored), 'drawing')}: {_tally(unscored.values())}."
        notices.append(Notice("unlabelled_drawings", text))
    distinct = {(item.cluster, item.reference) for item in items if item.reference is not None}
    if clashes := sum(n > 1 for n in Counter(cluster for cluster, _ in distinct).values()):
        notes.append(
            f"In {counted(clashes, 'set')} of copies, or of one participant's drawings, the scores differ."
        )
    reading = drawings.reading
    return Drawings(
        items,
        drawings.unreadable,
        scale,
        provenance=replace(
            labelling,
            sources=reading.sources + labelling.sources,
            settings=reading.settings | labelling.settings,
            notes=(*labelling.notes, *notes, *reading.notes),
        ),
        unscored=unscored,
        notices=tuple(notices),
        folder=drawings.folder,
        tables=drawings.tables,
        reading=reading,
    )


def _tally(reasons: Iterable[str]) -> str:
    return ", ".join(f"{why} ({count:,})" for why, count in Counter(reasons).most_common())


def _unusable_notices(readings: Iterable[list[Points | str]]) -> Iterator[Notice]:
    """Count the panel's unusable scores on drawings that another member scored: no other count has them."""
    kept = [own for own in readings if not isinstance(_median(own), str)]
    if faults := [why for own in kept for why in own if isinstance(why, str) and why != _MISSING]:
        text = f"{counted(len(faults), 'score')} of the panel could not be used: {_tally(faults)}."
        yield Notice("unusable_panel_scores", text)
