"""Turn a grid of cells into a frame: name the columns, and drop the rows that are not data."""

import re
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from audit_core.arrays import Ints
from audit_core.errors import InputError
from rater_audit.files import headers, limits
from rater_audit.files.headers import Row
from rater_audit.files.spelling import squeeze
from rater_audit.text import counted, listed

SUMMARY = r"(?i)(grand )?(totals?|totaux|sum|somme|mean|average|moyenne)( général)? ?:?"
_ROW_COUNT = r"\(\d+ rows?( affected)?\)"  # a database client's last line


class Grid(NamedTuple):
    """A file's cells as they were found. `header_row` and `delimiter` are None where the format has no such thing."""

    header: Row
    body: pd.DataFrame
    notes: tuple[str, ...] = ()
    header_row: int | None = None
    delimiter: str | None = None


def filled_cells(frame: pd.DataFrame) -> Ints:
    """How many cells of each row hold something."""
    return sum((cells.str.strip().ne("").to_numpy() for _, cells in frame.items()), np.zeros(len(frame), int))


def to_frame(grid: Grid, name: str) -> tuple[pd.DataFrame, list[str]]:
    """Trim the cells, name the columns and drop the rows that are not data. Returns notes on what was done."""
    header = [" ".join(title.replace("\ufeff", "").split()) for title in grid.header]
    body = pd.DataFrame({place: cells.str.strip() for place, (_, cells) in enumerate(grid.body.items())})
    for place in range(body.shape[1], len(header)):
        body[place] = pd.Series("", body.index, dtype="str")
    header += [""] * (body.shape[1] - len(header))
    notes = list(grid.notes)
    if grid.header_row == 0:
        notes.append(f"{name} was read without a header row, so its columns are numbered.")
    elif grid.header_row and len(body):
        if grid.header_row > 1:
            notes.append(f"In {name}, {counted(grid.header_row - 1, 'row')} above the header left out.")
        later = headers.later_headers(header, body)
        further = headers.further_headers(header, body.iloc[: min(later, default=0) or None])
        if later:
            body = _align_appended(body, header, later, name, grid.header_row)
            notes.append(f"In {name}, {counted(len(later), 'repeat')} of the header row left out.")
        if further:
            header = headers.merged_names(header, further[0])
            for row in further:  # an appended export repeats them
                body = body[body.ne(row).any(axis=1)]
            notes.append(f"{name} has {('two', 'three', 'four')[len(further) - 1]} header rows, read as one.")
    frame = _name_columns(body, header, name, notes)
    keep = frame.ne("").any(axis=1).to_numpy(copy=True)
    if extra := _rules_and_totals(frame, keep):
        keep[extra] = False
        notes.append(f"In {name}, {counted(len(extra), 'row')} of totals, means or dashes left out.")
    limits.check_table_shape(name, int(keep.sum()), frame.shape[1])
    return (frame if keep.all() else frame[keep]).reset_index(drop=True), notes


def _name_columns(body: pd.DataFrame, header: Row, name: str, notes: list[str]) -> pd.DataFrame:
    """A column without a name, or with an earlier one's, carries its position. With no value either, it is dropped."""
    columns: dict[str, pd.Series] = {}
    for place, title in enumerate(header):
        if title or body[place].ne("").any():
            title = title or f"column {place + 1}"
            while title in columns:
                title = f"{title} (column {place + 1})"
            columns[title] = body[place]
    if repeated := [title for title in columns if header.count(title) > 1]:
        notes.append(
            f"In {name}, several columns are named {listed(repeated)}; later ones carry their position."
        )
    return pd.DataFrame(columns)


def _align_appended(
    body: pd.DataFrame, header: Row, later: dict[int, list[str]], name: str, header_row: int
) -> pd.DataFrame:
    """Drop the header of each export that was pasted below the first, and put its columns under their own names."""
    titles = [squeeze(title) for title in header]
    if all(own == titles for own in later.values()):
        return body.drop(body.index[list(later)])
    parts = [body.iloc[: min(later)]]
    for top, bottom in pairwise([*later, len(body)]):
        part, own = body.iloc[top + 1 : bottom], later[top]
        if own != titles:
            used = [place for place in part if own[place] or part[place].ne("").any()]
            if any(titles.count(own[place]) != 1 or own.count(own[place]) != 1 for place in used):
                raise InputError(
                    f"Row {header_row + body.index[top] + 1:,} of {name} is a second header, whose columns are not "
                    "those of the first. Give both parts the same columns, or save them as two files."
                )
            part = part[used].set_axis([titles.index(own[place]) for place in used], axis=1)
        parts.append(part)
    return pd.concat(parts).fillna("")


def _rules_and_totals(frame: pd.DataFrame, keep: np.ndarray) -> list[int]:
    """Rows of dashes above or below the data, and totals at the end. A label that recurs is not a total."""
    rows = np.flatnonzero(keep).tolist()
    ends = {*rows[:1], *rows[-1:]}
    rules = [row for row in ends if not any(map(str.isalnum, "".join(frame.iloc[row])))]
    totals = [row for row in rows[-3:] if re.fullmatch(f"{SUMMARY}|{_ROW_COUNT}", frame.iloc[row, 0])]
    return rules + [row for row in totals if (frame.iloc[:, 0] == frame.iloc[row, 0]).sum() == 1]
