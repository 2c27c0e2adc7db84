"""Decimal commas and thousands marks, rewritten so that every number in a table reads one way."""

import re

import pandas as pd

from rater_audit.questions import Answer, Question
from rater_audit.text import listed

_SPACES = " \u00a0\u202f'’"
_UNIT = r"(?: ?(?:° [CF]|[%°µA-Za-z][%/µéA-Za-z]{0,7}))?"
_NUMBER = rf"[-+−]?\d*(?:[.,{_SPACES}]\d{{3}})*[.,]?\d+(?:[eE][-+]?\d+)?{_UNIT}"
_AMBIGUOUS = rf"[-+−]?[1-9]\d{{0,2}}[.,]\d{{3}}{_UNIT}"  # 1,234 is a thousand or a little over one
_OTHER = {",": ".", ".": ","}


def normalise(
    frame: pd.DataFrame, name: str, decimal: str | None, delimiter: str | None
) -> tuple[pd.DataFrame, str, list[Question]]:
    """Rewrite numbers with a decimal point. Returns the frame, the table's decimal mark, and any question.

    A column shows its own mark, since real files mix them. `decimal` decides for one that does not.
    """
    marked = {title: found for title in frame if len(found := _marked_numbers(frame[title]))}
    shown = {title: _shown_marks(found) for title, found in marked.items()}
    seen = set().union(*shown.values())
    mark = decimal or (next(iter(seen)) if len(seen) == 1 else "," if delimiter == ";" else ".")
    frame, doubtful = frame.copy(), []
    for title, found in marked.items():
        own: str | None = next(iter(shown[title])) if len(shown[title]) == 1 else mark
        either = found[found.str.fullmatch(_AMBIGUOUS)]
        if not shown[title] and len(either):
            written = "," if "," in "".join(either) else "."
            own = _implied_mark(frame[title], written, seen, decimal, delimiter)
        if own is None:
            doubtful.append(title)
        elif own == "," or found.str.contains(f"[,{_SPACES}]").any():
            plain = {value: _with_point(value, own) for value in found.tolist()}
            frame[title] = frame[title].map(plain).fillna(frame[title])
    question = Question(
        "decimal_mark",
        f"In {name}, the numbers in {listed(doubtful)} are written like 1,234 or 1.234, which may be over a thousand "
        "or a little over one. Which is the decimal mark?",
        (
            Answer("The point: 1,234 is over a thousand", {"decimal": "."}),
            Answer("The comma: 1,234 is a little over one", {"decimal": ","}),
        ),
    )
    return frame, mark, [question] if doubtful else []


def _implied_mark(
    column: pd.Series, written: str, seen: set[str], decimal: str | None, delimiter: str | None
) -> str | None:
    """The decimal mark of a column whose numbers all fit both readings, or None if the file does not settle it.

    `written` is the mark in them, and `seen` holds the decimal marks of the other columns. Semicolons between
    columns speak for a decimal comma. Scores such as 3.333 are common and a thousands point is rare.
    """
    if written == "." and delimiter is None:  # a typed file's own numbers
        return "."
    if decimal:
        return decimal
    if column[column.str.fullmatch(r"[1-8]\d\d")].nunique() > 3:  # 650 beside 1,234
        return _OTHER[written]
    evidence = seen | ({","} if delimiter == ";" else set())
    if written == ".":
        return None if seen == {","} and delimiter == ";" else "."
    return next(iter(evidence)) if len(evidence) == 1 else None


def _marked_numbers(column: pd.Series) -> pd.Series:
    """The distinct numbers that hold a decimal or thousands mark. A sample rules out columns of words."""
    if column.str.isdecimal().all():
        return column.iloc[:0]
    sample = column.iloc[:: max(1, len(column) // 200)].tolist()
    sample = [cell for cell in sample if len(cell) > 20 or any(map(str.isdigit, cell))]
    numbers = sum(len(cell) < 40 and bool(re.fullmatch(_NUMBER, cell)) for cell in sample)
    if len(sample) > 20 and 2 * numbers < len(sample):
        return column.iloc[:0]
    distinct = pd.Series(column.unique())
    marked = distinct[distinct.str.contains(rf"[.,]\d|\d[{_SPACES}]\d")]
    return marked[marked.str.fullmatch(_NUMBER)] if len(marked) else marked


def _shown_marks(found: pd.Series) -> set[str]:
    """The decimal marks that a column's unambiguous numbers use."""
    sure = found[~found.str.fullmatch(_AMBIGUOUS)]
    return {
        mark
        for mark, other in _OTHER.items()
        if sure.str.fullmatch(rf"[^{mark}]*[{mark}][^.,]*").any()
        or sure.str.fullmatch(rf"\d+([{other}]\d+){{2,}}").any()
    }


def _with_point(value: str, mark: str) -> str:
    other = _OTHER[mark]
    whole, found, fraction = value.rpartition(other)
    if found and mark not in value and other not in whole and len(fraction) != 3:
        mark, other = other, mark  # 37,5 among 37.5
    return value.translate(str.maketrans(mark, ".", other + _SPACES))
