"""What an audit makes of scores given by hand: scorers' files, their agreement, and a second reading."""

from dataclasses import replace

import numpy as np

from audit_core.errors import InputError
from audit_core.scale import Scale
from audit_core.scores.audit import audit_arrays
from audit_core.scores.results import PanelAgreement
from rater_audit.audits import clocks
from rater_audit.audits.label_tables import stacked
from rater_audit.audits.settle import Settled
from rater_audit.audits.tables import TableFile, load_table
from rater_audit.drawings.drawing import Drawings, Points
from rater_audit.drawings.hand_scores import SECOND_READING, HandScores, Marks, Panel, Scores, in_own_order
from rater_audit.questions import OpenQuestions
from rater_audit.study.apply.items import with_totals
from rater_audit.study.apply.scorers import SETTLED
from rater_audit.study.rubrics import TOTAL
from rater_audit.text import counted

FIRST_READING = "first reading"


def add_scorers_file(store: HandScores, drawings: Drawings, file: TableFile) -> str:
    """Keep the scores in a file from another computer, and say what was kept. No kept score is replaced."""
    options = clocks.ClockOptions.of(rubric=store.chosen_rubric, scale=store.scale)
    table = stacked([with_totals(load_table(file, options), store.chosen_rubric)], options.across_tables())
    settled = clocks.settle(drawings, table, options)
    if (labelled := settled.cases) is None:
        raise settled.error or OpenQuestions(settled.questions)
    digests, kept = {item.name: item.digest for item in drawings.items}, store.of(drawings)
    added: Panel = {}
    for name in labelled.members:
        scorer = store.scorer_called(name)
        for drawing, points in labelled.points[name].items():
            if marks := _marks(store, points):
                added.setdefault(scorer, {})[digests[drawing]] = marks
    for scorer, scores in added.items():
        if any((kept.get(scorer, {}).get(digest) or marks) != marks for digest, marks in scores.items()):
            raise InputError(
                f"“{scorer}” has other scores here than in {file.name}, so none was added. If that is another "
                "person, change the name in the file. If the file is newer, delete the scores here first."
            )
    for scorer, scores in added.items():
        store.update(scorer, scores)
    count = sum(map(len, added.values()))
    return f"Added {counted(count, 'score')} from the {counted(len(table.frame), 'row')} of {file.name}."


def agreement(panel: Panel, scale: Scale) -> PanelAgreement | None:
    """How well the members agree on the total."""
    digests = list(dict.fromkeys(digest for scores in panel.values() for digest in scores))
    members = {
        scorer: [_level(marks, scale) if (marks := scores.get(digest)) else np.nan for digest in digests]
        for scorer, scores in panel.items()
        if scorer != SETTLED
    }
    return audit_arrays(members, {}, scale=f"{scale.low}-{scale.high}").panel


def second_reading_sample(drawings: Drawings, size: int) -> list[str]:
    """The digests of a random sample of the drawings that have a reference. A larger sample holds every smaller one."""
    scored = (item.digest for item in drawings.items if item.reference is not None)
    return in_own_order(scored, SECOND_READING)[:size]


def with_second_reading(settled: Settled[Drawings], scores: Scores) -> Settled[Drawings]:
    """The same drawings, whose reference is now a panel of the first reading and these scores."""
    drawings = settled.cases
    assert drawings
    first = {item.name: {TOTAL: item.reference} for item in drawings.items if item.reference is not None}
    read = {
        item.name: marks
        for item in drawings.items
        if item.name in first and (marks := scores.get(item.digest))
    }
    if not read:
        return settled
    given = drawings.points or {FIRST_READING: first}
    # Items from the sample alone would be no reference for the other drawings.
    has_items = any(len(points) > 1 for name in drawings.members for points in given[name].values())
    items = drawings.item_scales if has_items else {}
    second = {
        name: {TOTAL: _level(marks, drawings.scale)} | {item: float(marks[item]) for item in items}
        for name, marks in read.items()
    }
    note = f"A random sample of {counted(len(read), 'drawing')} was read a second time, blind."
    provenance = replace(drawings.provenance, notes=(*drawings.provenance.notes, note))
    return replace(
        settled, cases=replace(drawings, points=given | {SECOND_READING: second}, provenance=provenance)
    )


def _level(marks: Marks, scale: Scale) -> float:
    return float(scale.levels[scale.labels.index(marks[TOTAL])])


def _marks(store: HandScores, points: Points) -> Marks | None:
    """What a scorer would have chosen on the screen; None for a score between two levels, or without its items."""
    if any(value % 1 for value in points.values()) or store.parts.keys() - points.keys():
        return None
    chosen = {part: str(int(value)) for part, value in points.items()}
    return store.marks(chosen | {TOTAL: store.scale.labels[int(points[TOTAL]) - store.scale.low]})
