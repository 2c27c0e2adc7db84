"""Decimal commas and thousands marks, rewritten so that every number in a table reads one way."""

import re

import pandas as pd

from audit_core.errors import InputError
from audit_core.notice import Notice

_SPACES = " \u00a0\u202f'’"
_UNIT = r"(?: ?(?:° [CF]|[%°µA-Za-z][%/µéA-Za-z]{0,7}))?"
_NUMBER = rf"[-+−]?\d*(?:[.,{_SPACES}]\d{{3}})*[.,]?\d+(?:[eE][-+]?\d+)?{_UNIT}"
_AMBIGUOUS = rf"[-+−]?[1-9]\d{{0,2}}[.,]\d{{3}}{_UNIT}"  # 1,234 is a thousand or a little over one
_OTHER = {",": ".", ".": ","}


def normalise(
    frame: pd.DataFrame, name: str, decimal: str | None, usual: str
) -> tuple[pd.DataFrame, str, list[Notice]]:
    """Rewrite numbers with a decimal point. Returns the frame, the table's decimal mark, and any doubt.

    A column shows its own mark, since real files mix them. One that holds only numbers like 1,234 follows
    `decimal`, else the other columns, else `usual`. Scores such as 3.333 are common and a thousands point
    is rare, so that reading also takes a table whose `usual` mark is the comma.
    """
    if decimal not in (None, ".", ","):
        raise InputError(f"The decimal mark of {name} must be a point or a comma.")
    marked = {title: found for title in frame if len(found := _marked_numbers(frame[title]))}
    shown = {title: _shown_marks(found) for title, found in marked.items()}
    seen = set().union(*shown.values())
    mark = decimal or (next(iter(seen)) if len(seen) == 1 else usual)
    frame, doubtful = frame.copy(), []
    for title, found in marked.items():
        own = next(iter(shown[title])) if len(shown[title]) == 1 else mark
        either = found[found.str.fullmatch(_AMBIGUOUS)]
        if decimal is None and not shown[title] and len(either):
            commas = either.str.contains(",").any()
            if not commas and not (usual == "," and "," in seen):
                own = "."
            if commas or "," in seen:
                doubtful.append(f"“{title}” (a decimal {'comma' if own == ',' else 'point'} was assumed)")
        if own == "." and not found.str.contains(f"[,{_SPACES}]").any():
            continue
        plain = {value: _with_point(value, own) for value in found.tolist()}
        codes, distinct = pd.factorize(frame[title])
        rewritten = [plain.get(value, value) for value in distinct.tolist()]
        frame[title] = pd.array(rewritten, dtype="str").take(codes)
    if not doubtful:
        return frame, mark, []
    note = (
        f"In {name}, numbers such as 1,234 or 1.234 can be read two ways in {', '.join(doubtful[:12])}. "
        "Set the decimal mark if that is wrong."
    )
    return frame, mark, [Notice("decimal_in_doubt", note)]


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
