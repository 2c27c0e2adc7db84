"""Finds the cells of each reference and rater, in a wide table or a long one, and reads them as scores.

A wide table has a column for each scorer. A long one has a column of scorers' names beside one column of scores.
Score tables and the labels of drawings are both read this way.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from audit_core.arrays import Floats, Ints, Mask
from audit_core.errors import InputError
from audit_core.notice import Notice
from audit_core.scale import Scale
from rater_audit.files.spelling import find, without_point_zero
from rater_audit.study.apply import values
from rater_audit.study.apply.columns import ColumnReader
from rater_audit.study.model import Study
from rater_audit.text import counted, listed

ANY_VALUE = "*"  # among the `events` of a column that marks failed ratings: every cell that is not empty
MEMBER = "panel member"  # a column of scorers who are all the reference, unless they are named as raters
# In that column: no member, but the score that was agreed on where the members differed.
SETTLED = "(settled)"


@dataclass(frozen=True, eq=False)
class Scorer:
    """A reference or a rater, and where its scores lie in the table."""

    name: str
    is_reference: bool
    column: str
    rows: Ints


def scorer_names(column: pd.Series) -> pd.Series:
    """Who gave each row's score, each in one spelling; "" for nobody."""
    names = values.labels(column)
    return names.map({name: without_point_zero(name) for name in names.unique()})


def distinct_scorers(column: pd.Series) -> list[str]:
    """Everyone whom a column of scorers names, in order of appearance."""
    return list(dict.fromkeys(map(without_point_zero, values.choices(column))))


def find_scorers(reader: ColumnReader) -> list[Scorer]:
    """The study's references, and then its raters, each with the rows that the study keeps."""
    study, kept = reader.study, np.flatnonzero(reader.selected_rows())
    scorers = [
        Scorer(title, role == "reference", title, kept)
        for role in ("reference", "rater")
        for title in study.titles(role)
    ]
    if (who := study.title("rater_name")) and (score := study.title("score")):
        names = scorer_names(reader.frame[who]).iloc[kept]
        rows = {str(name): kept[places] for name, places in names.groupby(names, sort=False).indices.items()}
        offered, column = [name for name in names.unique() if name], study.column(who)
        references = [_spelt(name, offered, who, reader) for name in column.references or ()]
        others = [name for name in offered if name not in references]
        raters = others if column.raters is None else [_spelt(n, offered, who, reader) for n in column.raters]
        scorers += [Scorer(name, True, score, rows[name]) for name in dict.fromkeys(references)]
        scorers += [Scorer(name, False, score, rows[name]) for name in dict.fromkeys(raters)]
    names_used = pd.Index([scorer.name for scorer in scorers])
    if names_used.has_duplicates:
        twice = names_used[names_used.duplicated()][0]
        raise InputError(f"“{twice}” cannot be both the reference and a rater. Choose it as one of them.")
    return sorted(scorers, key=lambda scorer: not scorer.is_reference)


def cells_of(reader: ColumnReader, scorer: Scorer) -> pd.Series:
    """A scorer's cells, by their rows in the table. Those of failed ratings are empty."""
    cells, failed = reader.frame[scorer.column], failed_rows(reader, scorer.name, scorer.column)
    return (cells.mask(failed, "") if failed.any() else cells).iloc[scorer.rows]


def scores_of(reader: ColumnReader, scorer: Scorer, scale: Scale | None) -> Floats:
    """A score for each of a scorer's rows, which may lie outside the scale; NaN for none.

    A reference may lie between two numbers, as in `2-3`; from a rater that is no score.
    """
    cells, missing = cells_of(reader, scorer), reader.missing_codes(scorer.column)
    if scale and (ends := reader.study.rater_ranges.get(scorer.name)):
        share = (values.levels(cells, missing=missing) - ends[0]) / (ends[1] - ends[0])
        return np.round(scale.low + share * (scale.size - 1), 9)
    return values.levels(cells, scale, missing, between=scorer.is_reference)


def failed_rows(reader: ColumnReader, rater: str, column: str = "") -> Mask:
    """The rows in which a rating by this rater is marked as failed. `column` holds its scores."""
    study = reader.study
    titles = [] if study.column(column).role == "reference" else study.titles("failed")
    own = [title for title in titles if rater in (study.column(title).marks or [rater])]
    return reader.any_of(marked_rows(reader, title) for title in own)


def marked_rows(reader: ColumnReader, title: str) -> Mask:
    """Where a column that marks failed ratings holds one of its `events`. Here an empty cell or "NA" can be one."""
    cells, events = reader.frame[title], reader.study.column(title).events
    if ANY_VALUE in events:
        return (cells != "").to_numpy() | ("" in events)
    return reader.any_of(values.equals(cells, event) for event in events)


def notes_on_scorers(reader: ColumnReader, scorers: list[Scorer]) -> list[str]:
    """Sentences on the ratings that are marked as failed, and on those that were put on the scale."""
    notes, scale = [], reader.study.scale
    for scorer in scorers:
        if failed := int(failed_rows(reader, scorer.name, scorer.column)[scorer.rows].sum()):
            notes.append(f"“{scorer.name}” has no score in the {counted(failed, 'row')} marked as failed.")
        if ends := reader.study.rater_ranges.get(scorer.name):
            notes.append(f"“{scorer.name}” was rescaled: {ends[0]:g} to {ends[1]:g} stands for {scale}.")
    return notes


def model_made_notices(study: Study) -> tuple[Notice, ...]:
    """The notice that a reference is no person's, if the study says so."""
    made = [title for title in study.titles("reference") if study.column(title).made_by_model]
    text = (
        f"The reference, {listed(made)}, is reported to be made by a neural network, not a person. "
        "The audit shows agreement with that model."
    )
    return (Notice("model_reference", text),) if made else ()


def _spelt(name: str, offered: list[str], column: str, reader: ColumnReader) -> str:
    if found := find(name, offered):
        return found
    raise InputError(
        f"“{column}” in {reader.table.name} never holds “{name}”. Choose among {listed(offered, 30)}."
    )
