"""Tell header rows from rows of data: the first header, the further rows of one, and those of appended exports."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile, zip_longest
from statistics import median_high

import pandas as pd

from rater_audit.files.spelling import is_blank, squeeze

HEAD_ROWS = 60  # enough to see past any title block
Row = Sequence[str]

_NUMERIC = re.compile(r"[-+]?\d[\d.,]*")
# What a row of units has in place of a word: "%", a dash, a span such as "0-10", or a key such as "1=F, 2=M".
_UNIT_MARK = re.compile(r"[(\[]?(?:%|[-–—]|[01] ?(?:[-–]|to|à) ?(?:[3-9]|\d\d+)|\d ?= ?\D+\d ?=.*)[)\]]?")
# What starts like a value, unless it is a numbered question such as "5. Grade" or "2.1 How severe is it".
_STARTS_AS_VALUE = re.compile(r"(?!\d[\d.]*[a-z]?(?:[.):] ?[^\W\d]{2}|(?: \S+){3}))[-+<>]?\d")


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


def later_headers(header: Row, body: pd.DataFrame) -> dict[int, list[str]]:
    """The rows that start an appended export, by position, with their cells squeezed.

    Such a row has most of the column names, in any order, or a different word in each column of numbers. Raters
    called A, B and C may give the grades A, B and C, so one of its words must be no value elsewhere.
    """
    titles = [squeeze(title) for title in header]
    numeric = [place for place, cells in body.head(200).items() if cells.map(_is_number).mean() > 0.5]
    found: dict[int, tuple[list[str], set[str]]] = {}
    values, last = set(), -1
    for place, row in _rows_with_words(header, body, numeric):
        cells = [squeeze(cell) for cell in row]
        names = [cell for cell in cells if cell and cell in titles]
        words = {cells[at] for at in numeric if row[at][:1].isalpha() and not is_blank(row[at])}
        is_reordered = len(names) == len(set(names)) > _count_filled(titles) / 2
        is_renamed = len(words) == len(numeric) > (1 if names else 2) and not re.search(r"\d", cells[0])
        if not (cells == titles or is_reordered or is_renamed):
            values.update(names)
        elif cells == titles or place > last + 2:  # else it is a further row of the header above
            found[place], last = (cells, words | {name for name in names if not _is_number(name)}), place
    starts = {place: cells for place, (cells, words) in found.items() if words - values}
    return starts if 2 * len(starts) <= len(body) else {}


def _rows_with_words(header: Row, body: pd.DataFrame, numeric: list[int]) -> Iterator[tuple[int, Row]]:
    """A quick search for the few rows worth a look: a column's name near their start, or words in place of numbers."""
    names = {spell(title) for title in header if title for spell in (str, str.lower, str.upper, str.title)}
    is_found = body.iloc[:, :3].apply(lambda cells: cells.isin(names)).any(axis=1)
    if len(numeric) > 1:
        is_found |= body[numeric[:2]].ge("A").all(axis=1)  # digits and signs come before the letters
    return zip(is_found.to_numpy().nonzero()[0].tolist(), body[is_found].to_numpy(), strict=True)


def further_headers(header: Row, body: pd.DataFrame) -> list[Row]:
    """The first rows of the body that belong to the header: a survey's questions, or units.

    Such a row has no number where the data have numbers, and no value that the data repeat. In a table without
    numbers, its cells must also be longer than any value below them.
    """
    head = body.head(200).to_numpy().tolist()
    below = [list(filter(None, cells)) for cells in zip(*head[min(3, len(head) // 2) :], strict=True)]
    numeric = {place for place, cells in enumerate(below) if sum(map(_is_number, cells)) > len(cells) / 2}
    telling = numeric | {place for place, cells in enumerate(below) if 0 < len(set(cells)) <= len(cells) / 3}
    repeated = {place for place in telling if header.count(header[place]) > 1}
    telling = repeated if len(repeated) > 1 else telling

    def is_header(row: Row) -> bool:
        cells = {place: row[place] for place in telling if row[place]}
        worded = {place: cell for place, cell in cells.items() if not _UNIT_MARK.fullmatch(cell)}
        has_marks = any(cell not in "-–—" for place, cell in cells.items() if place not in worded)
        return len(worded) + has_marks > 1 and all(
            re.search(r"[^\W\d]", cell)
            and not _STARTS_AS_VALUE.match(cell)
            and not is_blank(cell)
            and (cell not in below[place] if numeric else len(cell) > 1.5 * max(map(len, below[place])))
            for place, cell in worded.items()
        )

    return list(takewhile(is_header, head[:3]))


def merged_names(first: Row, second: Row) -> list[str]:
    """A column takes its name from the second row if the first leaves it blank or gives one name to several."""
    names = list(first)
    for place, title in enumerate(second):
        spans = first[place + 1 : place + 2] == [""] and second[place + 1]
        if title and (not first[place] or first.count(first[place]) > 1 or spans):
            above = next(filter(None, reversed(first[: place + 1])), "")
            names[place] = " ".join((title if second.count(title) == 1 else f"{above} {title}").split())
    return names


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
