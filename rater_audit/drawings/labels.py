"""Gives drawings their reference scores. What is doubtful stays unscored, and is counted."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from statistics import median

import numpy as np

from audit_core.errors import InputError
from audit_core.notice import Notice
from audit_core.provenance import Provenance
from audit_core.scale import Scale
from rater_audit.drawings.drawing import Drawings
from rater_audit.drawings.file_names import (
    NHATS,
    folder_scores,
    match_labels,
    nhats_participant,
    of_another_round,
)
from rater_audit.drawings.label_plan import LabelPlan, ScoreCells, check_plan, guess_labels, score_cells
from rater_audit.files.spelling import squeeze
from rater_audit.files.table import Table, read_table
from rater_audit.study.apply import values
from rater_audit.text import counted, listed

SHULMAN = Scale(0, 5)
GUESS = LabelPlan()

Outcome = float | str  # a score, or why there is none
Match = list[int] | str  # a drawing's rows in the labels table, or why it has none
_ABSENT, _MISSING = "not in the labels table", "the score is missing"


def with_labels(
    drawings: Drawings, labels: Table | None = None, plan: LabelPlan = GUESS, scale: Scale = SHULMAN
) -> Drawings:
    """The same drawings, scored from `labels`, else a lone table among their files, else folder names."""
    if labels is not None:
        return _from_table(drawings, labels, plan, scale)
    usable, faults = [], []
    for name, data in drawings.tables.items():
        try:
            usable.append(_from_table(drawings, read_table(data, name), plan, scale))
        except InputError as error:
            faults.append(error)
    if len(usable) == 1:
        return _with_note(usable[0], "The labels table was found among the drawings.")
    if plan != GUESS and len(drawings.tables) == 1:
        raise faults[0]
    if plan.reference or plan.table_raters:
        raise InputError("The reference and the table's raters are named in a labels table. Give one.")
    labelled = _from_folders(drawings, scale)
    if not drawings.tables:
        return labelled
    why = "more than one has scores" if usable else "no clear scores for these drawings were found there"
    return _with_note(
        labelled,
        f"The {counted(len(drawings.tables), 'table')} among the drawings went unused: {why}. "
        "To use one, give it as the labels table.",
    )


def _from_table(drawings: Drawings, table: Table, chosen: LabelPlan, scale: Scale) -> Drawings:
    plan = guess_labels(table, chosen)
    check_plan(table, plan)
    assert plan.file_column and plan.reference
    cells = score_cells(table, plan)
    files = table.frame[plan.file_column].tolist()
    matches, unreadable_matches = _match(drawings, table, plan.file_column, cells[plan.reference[0]].column)
    outcomes = {
        name: _outcomes(table, found, matches, scale, name in plan.reference) for name, found in cells.items()
    }
    members = {name: [_on_scale(outcome, scale) for outcome in outcomes[name]] for name in plan.reference}
    labelled = _with_references(drawings, list(map(_median, *members.values())), _provenance(table, plan))

    used = {row for rows in (*matches, *unreadable_matches) if isinstance(rows, list) for row in rows}
    unmatched = tuple(dict.fromkeys(file for row, file in enumerate(files) if row not in used))
    notices = [
        *table.notices,
        *labelled.notices,
        *_unmatched_notices(unmatched, labelled.unscored),
        *_gap_notices(members),
    ]
    if plan.rater_column and not chosen.reference:
        text = f"Of the raters in the labels table, the reference was taken to be {listed(members)}. If that is wrong, name it."
        notices.append(Notice("reference_guessed", text))
    for column in dict.fromkeys(cells[name].column for name in members):
        notices += _scale_reversed_notices(set(values.levels(table.frame[column], scale)[list(used)]), scale)
        notices += _model_made_notices(column)

    def by_drawing(given: list[Outcome]) -> dict[str, float]:
        pairs = zip(drawings.items, given, strict=True)
        return {item.name: score for item, score in pairs if not isinstance(score, str)}

    blank = values.blank(table.frame[cells[plan.reference[0]].column])
    own_rows = [-1 if isinstance(rows, str) else min(rows, key=blank.item) for rows in matches]
    return replace(
        labelled,
        labels=table.frame.reset_index(drop=True).reindex(own_rows, fill_value="").reset_index(drop=True),
        panel={name: by_drawing(members[name]) for name in members} if len(members) > 1 else {},
        table_scores={name: by_drawing(outcomes[name]) for name in plan.table_raters or ()},
        unmatched=unmatched,
        notices=tuple(dict.fromkeys(notices)),
    )


def _match(
    drawings: Drawings, table: Table, file_column: str, score_column: str
) -> tuple[list[Match], list[Match]]:
    """The rows of each drawing, and of each unreadable file: its row must go to no namesake."""
    names = [*(item.name for item in drawings.items), *drawings.unreadable]
    clusters = [*(item.cluster for item in drawings.items), *drawings.unreadable]
    # The top folder is put back because it may be all that tells two labels apart.
    paths = [f"{drawings.folder or '?'}/{name}" for name in names]
    own = [index for index, path in enumerate(paths) if not of_another_round(path, score_column)]
    if not own:
        raise InputError(
            f"Column “{score_column}” of {table.name} holds the scores of one NHATS round, but "
            f"“{paths[0]}” and the other drawings are from another. Give their own round's score file."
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
    for index, rows in zip(own, found, strict=True):
        ambiguous = "one label fits several drawings; add the folder or page to it"
        matches[index] = ambiguous if rows is None else rows or _ABSENT
    return matches[: len(drawings.items)], matches[len(drawings.items) :]


def _outcomes(
    table: Table, cells: ScoreCells, matches: list[Match], scale: Scale, is_reference: bool
) -> list[Outcome]:
    """One scorer's score for each drawing. It may lie outside the scale, where the audit deals with a rater's."""
    scores = values.levels(table.frame[cells.column], scale, between=is_reference)
    filled = cells.rows & ~values.blank(table.frame[cells.column])

    def outcome(rows: list[int]) -> Outcome:
        given = scores[rows][filled[rows]]
        return _sole_score(set(given[~np.isnan(given)].tolist())) if len(given) else _MISSING

    return [rows if isinstance(rows, str) else outcome(rows) for rows in matches]


def _median(*outcomes: Outcome) -> Outcome:
    """A panel's score for one drawing. The mean would seldom reach an end, nor would a model trained on it."""
    scores = [outcome for outcome in outcomes if not isinstance(outcome, str)]
    return median(scores) if scores else min(outcomes, key=lambda reason: reason == _MISSING)


def _provenance(table: Table, plan: LabelPlan) -> Provenance:
    reference = plan.reference or ()
    if plan.rater_column:
        origin = f"{listed(reference)} in column “{plan.rater_column}”"
    else:
        origin = f"{'columns' if len(reference) > 1 else 'column'} {listed(reference)}"
    settings = {
        "file column": plan.file_column,
        "score column": plan.score_column or ", ".join(reference),
        "rater column": plan.rater_column,
        "raters in the labels table": ", ".join(plan.table_raters or ()),
    }
    return Provenance(
        table.sources,
        {name: value for name, value in settings.items() if value} | table.settings(),
        (f"Reference scores came from {origin} of the labels table.", *table.notes),
    )


def _from_folders(drawings: Drawings, scale: Scale) -> Drawings:
    found = folder_scores([f"{drawings.folder}/{item.name}" for item in drawings.items], scale)
    numbers = set().union(*found)
    strays = numbers - set(scale.levels)
    if strays == numbers or len(strays) > 1:  # none, or more likely patients or batches than scores
        misfit = f"Numbered folders were not taken as scores, because they do not fit the scale {scale}."
        note = (
            f"{misfit if numbers else 'No reference scores were found.'} "
            "Give a labels table, or put the drawings in folders named after their scores."
        )
        return _with_references(drawings, ["no scores were given"] * len(found), Provenance(notes=(note,)))
    note = (
        f"Reference scores came from folder names ({', '.join(map(str, sorted(numbers)))}). "
        "If those numbers are not scores, give a labels table."
    )
    outcomes = [
        _on_scale(_sole_score(set(map(float, s))), scale) if s else "not in a score folder" for s in found
    ]
    labelled = _with_references(drawings, outcomes, Provenance((), {"scores": "folder names"}, (note,)))
    return replace(
        labelled, notices=(*labelled.notices, *_scale_reversed_notices(set(map(float, numbers)), scale))
    )


def _sole_score(scores: set[float]) -> Outcome:
    if len(scores) == 1:
        return scores.pop()
    return "conflicting scores" if scores else "the score is not a number"


def _on_scale(score: Outcome, scale: Scale) -> Outcome:
    if isinstance(score, str) or scale.low <= score <= scale.high:
        return score
    return "a negative code for a missing score" if score < 0 <= scale.low else f"outside the scale {scale}"


def _with_references(drawings: Drawings, outcomes: Sequence[Outcome], labelling: Provenance) -> Drawings:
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
        provenance=Provenance(
            reading.sources + labelling.sources,
            reading.settings | labelling.settings,
            (*labelling.notes, *notes, *reading.notes),
        ),
        unscored=unscored,
        notices=tuple(notices),
        folder=drawings.folder,
        tables=drawings.tables,
        reading=reading,
    )


def _with_note(drawings: Drawings, note: str) -> Drawings:
    return replace(
        drawings, provenance=replace(drawings.provenance, notes=(note, *drawings.provenance.notes))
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


def _scale_reversed_notices(scores: set[float], scale: Scale) -> Iterator[Notice]:
    if scale == SHULMAN and 6 in scores and 0 not in scores:
        yield Notice(
            "scale_reversed",
            "The scores include 6 but not 0. If they follow Shulman's original form, where 1 is perfect and "
            "6 is worst, set the scale to 6-1: on 0–5 they are read backwards.",
        )


def _model_made_notices(column: str) -> Iterator[Notice]:
    if re.fullmatch(NHATS["model_score_column"], squeeze(column)):
        yield Notice(
            "model_reference",
            f"The reference, NHATS's “{column}”, is reported to be made by a neural network, not a person. "
            "The audit shows agreement with that model, which may itself avoid the ends.",
        )
