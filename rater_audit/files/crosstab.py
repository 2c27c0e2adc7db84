"""A confusion matrix as printed, turned into a count table with one row a cell."""

import re

import pandas as pd

from audit_core.scale import MAX_LEVELS
from rater_audit.files.grid import SUMMARY
from rater_audit.files.hints import Hints
from rater_audit.files.spelling import name_key

SIDES = ("rows", "columns")


def unfold(frame: pd.DataFrame, hints: Hints) -> pd.DataFrame | None:
    """A confusion matrix as rows of (row level, column level, count). None for any other table.

    A side is named by the corner cell, or by a word before each of its labels, as in `True_1` and `Pred_1`.
    """
    if not 0 < len(frame) <= MAX_LEVELS + 1:
        return None
    corner, *titles = frame.columns
    titles = [title for title in titles if not _is_margin(title)]
    body = frame[[not _is_margin(label) for label in frame[corner]]]
    row_word, down = _split_prefix(body[corner].tolist())
    column_word, across = _split_prefix(titles)
    row_keys, column_keys = set(map(name_key, down)), set(map(name_key, across))
    unmatched = 0 if hints.is_id(corner) else 2  # levels that only one side uses
    if (
        len(row_keys) < len(down)
        or len(row_keys & column_keys) < max(2, len(row_keys | column_keys) - unmatched)
        or not all(body[title].str.fullmatch(r"\d*(\.0+)?|[\d.]+[eE]\+\d+|-").all() for title in titles)
    ):
        return None
    is_nameless = corner == "column 1" or hints.is_row_number(corner) or hints.is_id(corner)
    in_corner = [] if is_nameless else [side.strip() for side in re.split(r"[\\/]", corner)]
    taken = ("", "count", *SIDES)
    rows = next((word for word in (row_word, *in_corner[:1]) if word not in taken), SIDES[0])
    columns = next((word for word in (column_word, *in_corner[1:2]) if word not in (*taken, rows)), SIDES[1])
    cells = [
        (row, column, count)
        for row, counts in zip(down, body[titles].to_numpy(), strict=True)
        for column, count in zip(across, counts, strict=True)
    ]
    return pd.DataFrame(cells, columns=[rows, columns, "count"], dtype="str")


def _is_margin(label: str) -> bool:
    return label == "All" or bool(re.fullmatch(SUMMARY, label))


def _split_prefix(labels: list[str]) -> tuple[str, list[str]]:
    """The word that every label starts with, or "", and the labels without it."""
    matches = [
        match
        for label in labels
        if (match := re.fullmatch(r"([^\W\d_]+)[ _:=.]*?((?<![^\W\d_])[^ _:=.].*|\d.*)", label))
    ]
    if len(matches) < len(labels) or len({match[1] for match in matches}) != 1:
        return "", labels
    return matches[0][1], [match[2] for match in matches]
