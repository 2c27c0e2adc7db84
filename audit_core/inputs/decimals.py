"""Decimal commas and thousands marks, rewritten so that every number in a table reads one way."""

import pandas as pd

from audit_core.errors import InputError
from audit_core.inputs.names import listed

_SPACES = " \u00a0\u202f'’"
_UNIT = r"(?: ?(?:%|°? ?[CF]|kg))?"
_NUMBER = rf"[-+−]?\d*(?:[.,{_SPACES}]\d{{3}})*[.,]?\d+(?:[eE][-+]?\d+)?{_UNIT}"
_EITHER = rf"[-+−]?[1-9]\d{{0,2}}[.,]\d{{3}}{_UNIT}"  # 1,234 is a thousand or a little over one
_OTHER = {",": ".", ".": ","}


def normalise(
    frame: pd.DataFrame, name: str, decimal: str | None, usual: str
) -> tuple[pd.DataFrame, str, list[str]]:
    """The frame with decimal points only, the table's decimal mark, and notes.

    A column shows its own mark, since real files mix them. One that holds only numbers like 1,234 follows
    `decimal`, else the other columns, else `usual`.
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
        either = found[found.str.fullmatch(_EITHER)]
        # Scores such as 3.333 are common and a thousands point is rare, so it takes a sign of commas.
        if not shown[title] and decimal is None and "," not in seen and not either.str.contains(",").any():
            own = "."
        if (
            decimal is None
            and not shown[title]
            and (own == "," or either.str.contains(",").any())
            and len(either)
        ):
            doubtful.append(title)
        if own == "." and not found.str.contains(f"[,{_SPACES}]").any():
            continue
        plain = {value: _plain(value, own) for value in found.tolist()}
        codes, distinct = pd.factorize(frame[title])
        frame[title] = pd.array([plain.get(value, value) for value in distinct.tolist()], dtype="str").take(
            codes
        )
    if not doubtful:
        return frame, mark, []
    note = (
        f"In {name}, numbers such as 1,234 or 1.234 in {listed(doubtful)} can be read two ways. "
        f"The decimal mark was taken to be a {'comma' if mark == ',' else 'point'}; set it if that is wrong."
    )
    return frame, mark, [note]


def _marked_numbers(column: pd.Series) -> pd.Series:
    """The distinct numbers that hold a mark. Columns of words are passed over after a glance."""
    glance = column.iloc[:: max(1, len(column) // 200)]
    glance = glance[glance.str.contains(r"\d") | (glance.str.len() > 20)]
    if len(glance) > 20 and glance.str.fullmatch(_NUMBER).mean() < 0.5:
        return column.iloc[:0]
    distinct = pd.Series(column.unique())
    return distinct[distinct.str.contains(rf"[.,]\d|\d[{_SPACES}]\d") & distinct.str.fullmatch(_NUMBER)]


def _shown_marks(found: pd.Series) -> set[str]:
    sure = found[~found.str.fullmatch(_EITHER)]
    return {
        mark
        for mark, other in _OTHER.items()
        if sure.str.fullmatch(rf"[^{mark}]*[{mark}][^.,]*").any()
        or sure.str.fullmatch(rf"\d+([{other}]\d+){{2,}}").any()
    }


def _plain(value: str, mark: str) -> str:
    other = _OTHER[mark]
    whole, found, fraction = value.rpartition(other)
    if found and mark not in value and other not in whole and len(fraction) != 3:
        mark, other = other, mark  # 37,5 among 37.5
    return value.translate(str.maketrans(mark, ".", other + _SPACES))
