"""Gives drawings their reference scores. What is doubtful stays unscored, and is counted."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from statistics import median

import numpy as np
import pandas as pd

from audit_core.errors import InputError
from audit_core.notice import Notice
from audit_core.provenance import Provenance
from audit_core.scale import Scale
from rater_audit.drawings.drawing import Drawings, merge_clusters
from rater_audit.drawings.file_names import folder_scores, match_labels, nhats_participant, of_another_round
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
from rater_audit.text import counted, listed

Outcome = float | str  # a score, or why there is none
Match = list[int] | str  # a drawing's rows in the labels table, or why it has none
_ABSENT, _MISSING = "not in the labels table", "the score is missing"


def with_labels(drawings: Drawings, table: Table, study: Study) -> Drawings:
    """The same drawings with the scores, groups and patients that a labels table gives them."""
    reader = ColumnReader(table, study)
    scorers, scale = required_scorers(reader), directed_scale(study)
    matches, unreadable_matches = match_rows(drawings, reader)
    outcomes = {scorer.name: _outcomes(reader, scorer, matches, scale) for scorer in scorers}
    points, is_sole = {}, sum(scorer.is_reference for scorer in scorers) == 1
    for scorer in scorers:
        takes_plain_names = scorer.column == study.title("score") or (is_sole and scorer.is_reference)
        given = _points(reader, scorer, matches, takes_plain_names)
        outcomes[scorer.name] = list(map(_if_sum_of, outcomes[scorer.name], given))
        points[scorer.name] = {
            item.name: own
            for item, own, total in zip(drawings.items, given, outcomes[scorer.name], strict=True)
            if own and not isinstance(total, str)
        }
    members = {
        s.name: [_on_scale(each, scale) for each in outcomes[s.name]] for s in scorers if s.is_reference
    }
    agreed = members.pop(SETTLED, []) if len(members) > 1 else []
    settled = {index: score for index, score in enumerate(agreed) if not isinstance(score, str)}
    references = [settled.get(index, own) for index, own in enumerate(map(_median, *members.values()))]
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

    used = {row for rows in (*matches, *unreadable_matches) if isinstance(rows, list) for row in rows}
    files = table.frame[str(study.title("file"))][reader.selected_rows()]
    unmatched = tuple(dict.fromkeys(files.drop(index=list(used), errors="ignore")))
    notices = [
        *_unmatched_notices(unmatched, labelled.unscored),
        *_gap_notices(members),
        *model_made_notices(study),
    ]

    def by_drawing(given: list[Outcome]) -> dict[str, float]:
        pairs = zip(drawings.items, given, strict=True)
        return {item.name: score for item, score in pairs if not isinstance(score, str)}

    def first_values(column: pd.Series, absent: str = "") -> dict[str, str]:
        cells = column.tolist()
        found = ([] if isinstance(rows, str) else [cells[row] for row in rows] for rows in matches)
        return {
            item.name: next(filter(None, own), absent)
            for item, own in zip(drawings.items, found, strict=True)
        }

    items = labelled.items
    if patient := study.title("patient"):  # neither training nor resampling may split a patient's drawings
        patients = values.clusters(pd.Series(first_values(table.frame[patient]), dtype="str"))
        clusters = merge_clusters([item.cluster for item in items], patients.tolist())
        items = tuple(replace(item, cluster=cluster) for item, cluster in zip(items, clusters, strict=True))
    return replace(
        labelled,
        items=items,
        readings={name: by_drawing(members[name]) for name in members},
        table_scores={s.name: by_drawing(outcomes[s.name]) for s in scorers if not s.is_reference},
        points={name: own for name, own in points.items() if own},
        settled={items[index].name: score for index, score in settled.items()},
        groups={
            title: first_values(reader.group_labels(title), values.NOT_RECORDED)
            for title, column in study.columns.items()
            if column.group
        },
        unmatched=unmatched,
        notices=(*labelled.notices, *notices),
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
        return _with_references(
            drawings, ["no scores were given"] * len(found), scale, Provenance(notes=(note,))
        )
    note = f"Reference scores came from folder names ({', '.join(map(str, sorted(numbers)))})."
    outcomes = [
        _on_scale(_sole_score(set(map(float, s))), scale) if s else "not in a score folder" for s in found
    ]
    return _with_references(drawings, outcomes, scale, Provenance((), {"scores": "folder names"}, (note,)))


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


def match_rows(drawings: Drawings, reader: ColumnReader) -> tuple[list[Match], list[Match]]:
    """The rows of each drawing, and of each unreadable file: its row must go to no namesake."""
    study, table = reader.study, reader.table
    file_column, reference = str(study.title("file")), study.title("reference") or ""
    names = [*(item.name for item in drawings.items), *drawings.unreadable]
    clusters = [*(item.cluster for item in drawings.items), *drawings.unreadable]
    # The top folder is put back because it may be all that tells two labels apart.
    paths = [f"{drawings.folder or '?'}/{name}" for name in names]
    own = [
        i for i, path in enumerate(paths) if not of_another_round(path, study.column(reference).nhats_round)
    ]
    if not own:
        raise InputError(
            f"Column “{reference}” of {table.name} holds the scores of one NHATS round, but the drawings' folder "
            "names another. Give their own round's score file."
        )
    files = table.frame[file_column].tolist()
    found = match_labels(
        files, [paths[i] for i in own], [nhats_participant(paths[i]) or clusters[i] for i in own]
    )
    if all(rows == [] for rows in found):
        raise InputError(
            f"No value in column “{file_column}” of {table.name} names a drawing: it has {listed(files, 3)}, "
            f"but the drawings are {listed(names, 3)}. Choose another column, or correct the names."
        )
    matches: list[Match] = ["from another round than the scores"] * len(paths)
    kept = reader.selected_rows()
    for index, rows in zip(own, found, strict=True):
        if not rows:
            matches[index] = (
                _ABSENT if rows == [] else "one label fits several drawings; add the folder or page to it"
            )
        else:
            matches[index] = [row for row in rows if kept[row]] or "left out by the filter"
    return matches[: len(drawings.items)], matches[len(drawings.items) :]


def _folder_scores(drawings: Drawings, scale: Scale) -> list[set[int]]:
    return folder_scores([f"{drawings.folder}/{item.name}" for item in drawings.items], scale)


def _outcomes(reader: ColumnReader, scorer: Scorer, matches: list[Match], scale: Scale) -> list[Outcome]:
    """One scorer's score for each drawing. It may lie outside the scale, where the audit deals with a rater's."""
    filled = ~values.blank(cells_of(reader, scorer), reader.missing_codes(scorer.column))
    scores = dict(
        zip(scorer.rows[filled].tolist(), scores_of(reader, scorer, scale)[filled].tolist(), strict=True)
    )
    return _by_drawing(reader, scores, matches)


def _points(
    reader: ColumnReader, scorer: Scorer, matches: list[Match], takes_plain_names: bool
) -> list[dict[str, float]]:
    """One scorer's points on each drawing, by item; empty unless every item has points on its own scale."""
    columns, rubric = item_scores(reader, scorer, takes_plain_names), reader.study.rubric
    found: list[dict[str, float]] = [{} for _ in matches]
    for name, scale in (rubric.item_scales if rubric and columns else {}).items():
        by_row = dict(zip(scorer.rows.tolist(), columns[name].tolist(), strict=True))
        for own, outcome in zip(found, _by_drawing(reader, by_row, matches), strict=True):
            if isinstance(points := _on_scale(outcome, scale), float):
                own[name] = points
    return [own if len(own) == len(columns) else {} for own in found]


def _if_sum_of(total: Outcome, points: dict[str, float]) -> Outcome:
    is_sum = isinstance(total, str) or not points or total == sum(points.values())
    return total if is_sum else "the items do not add up to the score"


def _by_drawing(reader: ColumnReader, scores: dict[int, float], matches: list[Match]) -> list[Outcome]:
    """The one score that each drawing's rows give it."""
    counting = {"first": slice(1), "last": slice(-1, None)}.get(reader.study.repeated_rows or "", slice(None))

    def outcome(rows: list[int]) -> Outcome:
        given = [scores[row] for row in sorted(rows) if row in scores][counting]
        return _sole_score({score for score in given if not np.isnan(score)}) if given else _MISSING

    return [rows if isinstance(rows, str) else outcome(rows) for rows in matches]


def _median(*outcomes: Outcome) -> Outcome:
    """A panel's score for one drawing. The mean would seldom reach an end, nor would a model trained on it."""
    scores = [outcome for outcome in outcomes if not isinstance(outcome, str)]
    return median(scores) if scores else min(outcomes, key=lambda reason: reason == _MISSING)


def _sole_score(scores: set[float]) -> Outcome:
    if len(scores) == 1:
        return scores.pop()
    return "conflicting scores" if scores else "the score is not a number"


def _on_scale(score: Outcome, scale: Scale) -> Outcome:
    if isinstance(score, str) or scale.low <= score <= scale.high:
        return score
    return "a negative code for a missing score" if score < 0 <= scale.low else f"outside the scale {scale}"


def _with_references(
    drawings: Drawings, outcomes: Sequence[Outcome], scale: Scale, labelling: Provenance
) -> Drawings:
    """The drawings with these references, and with nothing left of any earlier labelling."""
    pairs = list(zip(drawings.items, outcomes, strict=True))
    items = tuple(replace(item, reference=None if isinstance(o, str) else o) for item, o in pairs)
    unscored = {item.name: o for item, o in pairs if isinstance(o, str)}
    notices, notes = [], []
    if drawings.unreadable:
        text = f"Left out as unreadable: {counted(len(drawings.unreadable), 'file')}."
        notices.append(Notice("unreadable_drawings", text))
    if unscored:
        text = (
            f"No reference score for {counted(len(unscored), 'drawing')}: {_tally(list(unscored.values()))}."
        )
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


def _tally(reasons: list[str]) -> str:
    return ", ".join(f"{why} ({count:,})" for why, count in Counter(reasons).most_common())


def _unmatched_notices(unmatched: tuple[str, ...], unscored: dict[str, str]) -> Iterator[Notice]:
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


def _gap_notices(members: dict[str, list[Outcome]]) -> Iterator[Notice]:
    """Count the panel's unusable scores on drawings that another member scored: no other count has them."""
    kept = [row for row in zip(*members.values(), strict=True) if not isinstance(_median(*row), str)]
    if faults := [why for row in kept for why in row if isinstance(why, str) and why != _MISSING]:
        text = f"{counted(len(faults), 'score')} of the panel could not be used: {_tally(faults)}."
        yield Notice("unusable_panel_scores", text)
