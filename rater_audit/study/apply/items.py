"""Finds and reads the columns that score a rubric's items, beside each scorer's total."""

import re
from dataclasses import replace

import numpy as np

from audit_core.arrays import Floats
from rater_audit.files.spelling import normalise_text, squeeze
from rater_audit.files.table import Table
from rater_audit.study.apply import values
from rater_audit.study.apply.columns import ColumnReader
from rater_audit.study.apply.scorers import Scorer, cells_of
from rater_audit.study.rubrics import TOTAL, Rubric


def item_in(title: str, rubric: Rubric | None) -> tuple[str, str] | None:
    """The item that a column is named after, and the rest of its name: "ann" in `Ann contour score`."""
    own = [word for word in re.findall(r"[^\W_]+", normalise_text(title)) if word != TOTAL]
    # The longest name first, so that `minute hands` is not taken for someone's `hands`.
    for name in sorted(rubric.item_scales if rubric else (), key=len, reverse=True):
        for cut in range(len(own) + 1):
            start, end = "".join(own[:cut]), "".join(own[cut:])
            if squeeze(name) in (start, end):
                return name, _whose(end if start == squeeze(name) else start)
    return None


def with_totals(table: Table, rubric: Rubric | None) -> Table:
    """The table with a column `score`, if it scores every item and none of its columns is their sum."""
    if not (rubric and rubric.items):
        return table
    frame, titles = table.frame, _columns_by_item(list(table.frame), rubric, "")
    if len(titles) < len(rubric.items) or any(not _whose(title) for title in frame):
        return table
    total = np.sum([values.levels(frame[title]) for title in titles.values()], axis=0)
    others = (title for title in frame if not item_in(title, rubric))
    if any((values.levels(frame[title]) == total).sum() > 0.9 * np.isfinite(total).sum() for title in others):
        return table
    cells = values.as_column("" if np.isnan(points) else f"{points:g}" for points in total)
    note = f"{table.name} has no total, so “{TOTAL}” is the sum of its items."
    return replace(table, frame=frame.assign(**{TOTAL: cells}), notes=(*table.notes, note))


def item_scores(reader: ColumnReader, scorer: Scorer, takes_plain_names: bool) -> dict[str, Floats]:
    """A scorer's points for each of their rows, by item; empty unless every item has a column.

    A column is theirs if it is named after them, or after the item alone when `takes_plain_names`.
    """
    rubric, titles = reader.study.rubric, reader.study.titles("rubric_item")
    if not rubric:
        return {}
    found = _columns_by_item(titles, rubric, "") if takes_plain_names else {}
    if whose := _whose(scorer.name):
        found |= _columns_by_item(titles, rubric, whose)
    if len(found) < len(rubric.items):
        return {}
    cells = {name: cells_of(reader, replace(scorer, column=title)) for name, title in found.items()}
    scales = rubric.item_scales.items()
    return {item: values.levels(cells[item], own, reader.missing_codes(found[item])) for item, own in scales}


def _columns_by_item(titles: list[str], rubric: Rubric, whose: str) -> dict[str, str]:
    named = {title: found for title in titles if (found := item_in(title, rubric))}
    return {item: title for title, (item, owner) in named.items() if owner == whose}


def _whose(name: str) -> str:
    """A name less the words for a total, so that `Ann total` goes with `Ann hands`."""
    return squeeze(name).replace(TOTAL, "").replace("total", "")
