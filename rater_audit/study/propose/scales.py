"""Proposes the levels of a scale, from the numbers or the words in a column. Every audit's scale starts here."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import cast

import numpy as np
import pandas as pd

from audit_core.arrays import Floats
from audit_core.scale import MAX_LEVELS, End, Scale
from rater_audit.files import declared
from rater_audit.files.spelling import is_blank, name_key
from rater_audit.study.apply import values
from rater_audit.study.propose.names import word_lists

_MISSING_CODES = (66, 77, 88, 96, 97, 98, 99)
_WORD_SCALES = [
    (cast(End, worst), {name_key(name): name for name in names})
    for worst, lists in word_lists("level").items()
    for names in lists
]


def scale_of(cells: pd.Series, missing: Sequence[str] = (), others: Sequence[pd.Series] = ()) -> Scale | None:
    """The scale that a column declares, or that its numbers or words show. `others` may add words to it."""
    if ordered := declared_scale(cells):
        return ordered
    labels = list(labelled_codes([cells, *others], missing).values())
    if by_label := known_scale(labels):
        steps = np.diff(values.levels(values.as_column(labels), by_label))
        if not ((steps > 0).all() or (steps < 0).all()):
            return by_label  # a level that a survey's author added later has the next free code
    if by_number := _span(values.levels(cells, missing=missing)):
        return by_number
    further = (word for column in others for word in column.tolist())
    return known_scale(cells[~values.blank(cells, missing)].tolist(), further)


def declared_scale(column: pd.Series) -> Scale | None:
    """The scale that an ordered categorical declares, unused levels included. None for any other column.

    Its first category is taken as the worst, unless its words are well known and say otherwise.
    """
    order = declared.category_order(column)
    if len(order) < 2:
        return None
    if all(name.removeprefix("-").isdecimal() for name in order):
        return Scale.parse(",".join(order))
    return Scale(1, len(order), end_by_words(order) or "low", order)


def word_scale(column: pd.Series) -> Scale | None:
    """The scale of a column that is written in words: its declared order, else that of well-known words."""
    return declared_scale(column) or known_scale(column.tolist())


def known_scale(cells: Iterable[str], further: Iterable[str] = ()) -> Scale | None:
    """The words of these cells in their order, if nearly all are of one well-known scale. `further` may add some."""
    rows = _rows_by_word(cells)
    for worst, names in _WORD_SCALES:
        if sum(rows[key] for key in names) > 0.98 * rows.total():
            used = rows + _rows_by_word(further, most=None)
            levels = tuple(name for key, name in names.items() if key in used)
            return Scale(1, len(levels), worst, levels) if len(levels) > 1 else None
    return None


def end_by_words(labels: Sequence[str]) -> End | None:
    """The end of these labels at which the worst of them stands, if they are well-known words."""
    if not (known := known_scale(labels)):
        return None
    ends: dict[str, End] = {name_key(labels[0]): "low", name_key(labels[-1]): "high"}
    return ends.get(name_key(known.worst_label))


def labelled_codes(columns: Sequence[pd.Series], missing: Sequence[str]) -> dict[float, str]:
    """The label of each code, lowest first, if the first column is written like `2 Fair`."""
    if not (labels := values.code_labels(columns[0], missing)):
        return {}
    for column in columns[1:]:
        labels = values.code_labels(column, missing) | labels
    return dict(sorted(labels.items()))


def _rows_by_word(cells: Iterable[str], most: int | None = 50) -> Counter[str]:
    """The number of rows with each of the commonest words. Of "mild/moderate", the first word is enough."""
    rows = Counter[str]()
    for cell, count in Counter(cells).most_common(most):
        if not is_blank(cell):
            rows[name_key(re.split("/| to | or ", cell)[0])] += count
    return rows


def _span(scores: Floats) -> Scale | None:
    """The span of these scores without stray codes. Below 0 it follows an unbroken run of common levels."""
    core = _without_strays(scores[~np.isnan(scores)])
    if not core.size:
        return None
    low, high = int(np.floor(core.min())), int(np.ceil(core.max()))
    below = list(takewhile(lambda level: np.mean(scores == level) > 0.02, range(-1, -MAX_LEVELS, -1)))
    low = below[-1] if low == 0 and len(below) > 1 else low  # -1 alone is a code
    return Scale(low, high) if 1 <= high - low < MAX_LEVELS else None


def _without_strays(scores: Floats) -> Floats:
    """Drop codes such as -9 and 99, and rare values far from the rest."""
    usual = scores[(scores >= 0) & ~np.isin(scores, _MISSING_CODES) & (scores <= 100)]
    if not usual.size:
        return usual
    top = usual.max()
    two_sided = np.isin([-1, -np.round(top)], np.round(scores)).all() and (top < 4 or np.median(scores) < 1)
    scores = scores[(scores >= (-top if two_sided else 0)) & (scores <= (100 if top > 50 else top))]
    distinct = np.unique(scores)
    for below, above in zip(distinct[:-1][::-1], distinct[1:][::-1], strict=True):
        if above - below >= max(2, (below - distinct[0]) / 2):
            is_code = below <= 6 and above in (8, 9) and scores.max() <= 9
            scores = scores[scores <= below] if is_code or np.mean(scores >= above) < 0.05 else scores
    return scores
