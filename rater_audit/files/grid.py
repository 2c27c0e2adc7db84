"""Find the header in a grid of cells, name the columns, and drop rows that are not data."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice, takewhile, zip_longest
from statistics import median_high

import numpy as np
import pandas as pd

from audit_core.errors import InputError
from rater_audit.files import limits
from rater_audit.files.spelling import is_blank
from rater_audit.text import counted, listed

HEAD_ROWS = 60  # enough to see past any title block
Row = Sequence[str]

_NUMERIC = re.compile(r"[-+]?\d[\d.,]*")
# What a row of units has in place of a word: "%", a dash, a span such as "0-10", or a key such as "1=F, 2=M".
_UNIT_MARK = re.compile(r"[(\[]?(?:%|[-–—]|[01] ?(?:[-–]|to|à) ?(?:[3-9]|\d\d+)|\d ?= ?\D+\d ?=.*)[)\]]?")
SUMMARY = r"(?i)(grand )?(totals?|totaux|sum|somme|mean|average|moyenne)( général)? ?:?"
ROW_COUNT = r"\(\d+ rows?( affected)?\)"  # a database client's last line


def extent(row: Row) -> int:
    """The row's length without the empty cells at its end."""
    return next((place for place in range(len(row), 0, -1) if row[place - 1].strip()), 0)


def find_header(head: Sequence[Row]) -> int:
    """The number of the row that names the columns, from 1; 0 if the data start at once.

    A title or a remark is narrower than the data, or stands apart above another row of names.
    """
    rows = {number: row for number, row in enumerate(head, 1) if extent(row)}
    rows = {n: row for n, row in rows.items() if not row[0].startswith("# ") or _count_filled(row) > 2}
    if not rows:
        return 1
    lower = list(rows.values())[len(rows) // 2 :]
    usual_extent, usual_filled = median_high(map(extent, lower)), median_high(map(_count_filled, lower))
    wide = [
        n for n, row in rows.items() if extent(row) >= usual_extent and _count_filled(row) > usual_filled / 2
    ]
    # A row of nothing but words, above columns of numbers, is a header even if the last column has no name.
    numeric = [
        place
        for place, cells in enumerate(zip_longest(*lower, fillvalue=""))
        if sum(map(_is_number, cells)) > _count_filled(cells) / 2
    ]
    if not numeric:
        return wide[0] if wide else next(iter(rows))
    first_data = next(
        (n for n, row in rows.items() if n in wide and _holds_numbers(row, numeric)), len(head) + 1
    )
    above = [n for n in rows if n < first_data and _count_filled(rows[n]) > usual_filled / 2]
    if not above:
        return 0 if first_data == next(iter(rows)) else max((n for n in rows if n < first_data), default=1)
    fullest = max(_count_filled(rows[n]) for n in above)
    worded = [
        n
        for n in above
        if _count_filled(rows[n]) >= min(fullest, usual_filled) and not any(map(_is_number, rows[n]))
    ]
    apart = [n for n in worded if n + 1 in rows]
    best = (apart or worded or [max(above, key=lambda n: _count_filled(rows[n]))])[0]
    return best - 1 if _completes(rows.get(best - 1, ()), rows[best]) else best


def merge_headers(header: Row, body: pd.DataFrame) -> tuple[Row, int]:
    """The column names, and how many of the body's first rows are further header rows: a survey's questions, or units.

    Such a row has no number where the data have numbers, and no value that the data repeat. A column takes
    its name from the second row if the first leaves it blank or gives one name to several columns.
    """
    head = body.head(200).to_numpy().tolist()
    below = [
        [cell.strip() for cell in cells if cell.strip()]
        for cells in zip(*head[min(3, len(head) // 2) :], strict=True)
    ]
    numeric = {place for place, cells in enumerate(below) if sum(map(_is_number, cells)) > len(cells) / 2}
    telling = numeric | {place for place, cells in enumerate(below) if 0 < len(set(cells)) <= len(cells) / 3}
    repeated = {place for place in telling if place < len(header) and header.count(header[place]) > 1}
    telling = repeated if len(repeated) > 1 else telling

    def is_header(row: Row) -> bool:
        cells = {place: row[place].strip() for place in telling if row[place].strip()}
        worded = {place: cell for place, cell in cells.items() if not _UNIT_MARK.fullmatch(cell)}
        has_marks = any(cell not in "-–—" for place, cell in cells.items() if place not in worded)
        return len(worded) + has_marks > 1 and all(
            re.search(r"[^\W\d]", cell)
            and not re.match(r"[-+<>]?\d", cell)
            and not is_blank(cell)
            and cell not in below[place]
            for place, cell in worded.items()
        )

    extra = len(list(takewhile(is_header, head[:3]))) if header and numeric else 0
    if not extra:
        return header, 0
    first = [title.strip() for title, _ in zip_longest(header, head[0], fillvalue="")]
    second = [title.strip() for _, title in zip_longest(header, head[0], fillvalue="")]
    names = list(first)
    for place, title in enumerate(second):
        spans = first[place + 1 : place + 2] == [""] and second[place + 1]
        if title and (not first[place] or first.count(first[place]) > 1 or spans):
            above = next(filter(None, reversed(first[: place + 1])), "")
            names[place] = title if second.count(title) == 1 else f"{above} {title}"
    return names, extra


def from_rows(rows: Iterable[Row], name: str) -> pd.DataFrame:
    """Rows of any length as a frame. It is built in parts, so that few cells are Python objects at once."""
    parts, count, width = [], 0, 0
    remaining = iter(rows)
    while batch := list(islice(remaining, 5_000)):
        count, width = count + len(batch), max(width, *map(len, batch))
        limits.check_table_shape(name, count - HEAD_ROWS, width)
        columns = zip_longest(*batch, fillvalue="")
        parts.append(pd.DataFrame(dict(enumerate(columns)), index=range(len(batch)), dtype="str"))
    return pd.concat(parts, ignore_index=True).fillna("") if parts else pd.DataFrame()


def tidy(body: pd.DataFrame, header: Row, name: str) -> tuple[pd.DataFrame, list[str]]:
    """Name the columns, trim the cells, and drop what is not data. Returns notes on what was done."""
    cells = [body.iloc[:, place].str.strip() for place in range(body.shape[1])]
    titles = [" ".join(title.replace("\ufeff", "").split()) for title in header]
    nothing = pd.Series("", index=body.index, dtype="str")
    columns: dict[str, pd.Series] = {}
    repeated, is_header = [], np.full(len(body), bool(header))
    filled = np.zeros(len(body), dtype=int)
    for place in range(max(len(cells), len(titles))):
        column = cells[place] if place < len(cells) else nothing
        title = titles[place] if place < len(titles) else ""
        used = (column != "").to_numpy()
        if not title and not used.any():
            continue
        filled += used
        if is_header.any():
            is_header &= (column.str.lstrip("\ufeff") == title).to_numpy()
        if title in columns:
            repeated.append(title)
        title = title or f"column {place + 1}"
        while title in columns:
            title = f"{title} (column {place + 1})"
        columns[title] = column
    frame = pd.DataFrame(columns)
    keep = (filled > 0) & ~is_header
    notes = []
    if repeated:
        notes.append(
            f"In {name}, several columns are named {listed(repeated)}; later ones carry their position."
        )
    if is_header.any():
        notes.append(f"In {name}, {counted(is_header.sum(), 'repeat')} of the header row left out.")
    if extra := _rules_and_totals(frame, keep):
        keep[extra] = False
        notes.append(f"In {name}, {counted(len(extra), 'row')} of totals, means or dashes left out.")
    if not keep.any():
        raise InputError(f"{name} has no rows of data. Give a table with a header row and one row a case.")
    limits.check_table_shape(name, int(keep.sum()), frame.shape[1])
    return (frame if keep.all() else frame[keep]).reset_index(drop=True), notes


def _rules_and_totals(frame: pd.DataFrame, keep: np.ndarray) -> list[int]:
    """Rows of dashes above or below the data, and totals at the end. A label that recurs is not a total."""
    rows = np.flatnonzero(keep).tolist()
    ends = {*rows[:1], *rows[-1:]}
    rules = [row for row in ends if not any(map(str.isalnum, "".join(frame.iloc[row])))]
    totals = [row for row in rows[-3:] if re.fullmatch(f"{SUMMARY}|{ROW_COUNT}", frame.iloc[row, 0])]
    return rules + [row for row in totals if (frame.iloc[:, 0] == frame.iloc[row, 0]).sum() == 1]


def _completes(upper: Row, header: Row) -> bool:
    """Whether the row above a header names all the columns that the header leaves blank."""
    gaps = [above for above, title in zip(upper, header[: extent(header)], strict=False) if not title.strip()]
    return (
        bool(gaps) and all(gaps) and _count_filled(upper) > 1 and not any(map(_is_number, [*upper, *header]))
    )


def _count_filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _is_number(cell: str) -> bool:
    return bool(_NUMERIC.fullmatch(cell.strip()))


def _holds_numbers(row: Row, places: list[int]) -> bool:
    """Whether the row has only numbers where the data have numbers, and is not numbering the columns."""
    cells = [row[place].strip() for place in places if place < len(row) and row[place].strip()]
    if not cells or not all(map(_is_number, cells)):
        return False
    from_0_or_1 = any(cells == [str(n) for n in range(first, first + len(cells))] for first in (0, 1))
    rising = not row[0].strip() and cells == sorted(set(cells))
    return len(cells) < 3 or not (rising or (from_0_or_1 and not _is_number(row[0])))
