"""Columns of text as numbers, levels and labels. Each distinct value is parsed once."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

import numpy as np
import pandas as pd

from audit_core.cases import Flags, Floats, Ints
from audit_core.inputs.names import counted, fold
from audit_core.scale import Scale

NOT_RECORDED = "(not recorded)"

_BLANK = re.compile(r"|[-–—.?*_/]+|#\S+[!?]|#n/a|n/?a|n\.a\.?|nan|null|<na>|\\n|missing|manquant|n/?r|n/?d")
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,3})?"
_MEASURE = re.compile(rf"({_NUMBER}) ?(?:%|°? ?[cf]|°|bpm|/ ?min|mm ?hg|kg|cm|ans?|y|yo|yrs?|years?|/ ?10)?")
_LEVEL = re.compile(
    rf"(?:(?P<prefix>[^\W\d][^\d]*?)[ :=_#(-]*)??(?P<number>{_NUMBER})"
    r"(?: ?(?:/|out of|sur) ?(?P<top>\d+)|[ab]|\)|[ :=.)(_–—-]+(?!(?:or|to|ou|a) \d)[^\W\d].*)?"
)
_SCALE_WORDS = (
    r"(?:(?:esi|[kc]tas|ats|mts|cimu|triage|tri|level|niveau|score|rating|grade|stage|class|cat|category"
    r"|priority|[pltu]) ?){1,3}"
)
_ROMAN = {"i": "1", "ii": "2", "iii": "3", "iv": "4", "v": "5", "vi": "6"}
_ROMAN_LEVEL = re.compile(rf"^((?:{_SCALE_WORDS} )?)({'|'.join(_ROMAN)})(?=$| ?[-–:(])")


def numbers(column: pd.Series, missing: Sequence[str] = ()) -> Floats:
    """Measurements, with or without a unit. Anything else, and any code in `missing`, is NaN."""

    def parse(value: str) -> float:
        match = _MEASURE.fullmatch(value)
        return float(match[1]) if match else np.nan

    return _without(missing, column, by_value(column, parse))


def levels(column: pd.Series, scale: Scale | None = None, missing: Sequence[str] = ()) -> Floats:
    """Scores written as `3`, `3.0`, `ESI 3`, `III`, `3 - Urgent`, `3/5` or a name on the scale; else NaN.

    Fractions and numbers outside the scale pass through. Words before a number must name a scale or stand
    in most of the column, so that "error 3" is not a score.
    """
    names = {fold(name): level for level, name in enumerate(scale.names, scale.low)} if scale else {}
    codes, distinct = _distinct(column)
    matches = [_LEVEL.fullmatch(_ROMAN_LEVEL.sub(lambda m: m[1] + _ROMAN[m[2]], v[:200])) for v in distinct]
    prefixes: Counter[str] = Counter()
    for match, rows in zip(matches, np.bincount(codes), strict=True):
        if match:
            prefixes[match["prefix"] or ""] += rows
    # One word before one number is a repeated message, not the name of a scale.
    varied = {p for p, _ in prefixes.most_common(1) if sum(m["prefix"] == p for m in matches if m) > 1}
    tops = {match["top"] for match in matches if match and match["top"]}

    def parse(value: str, match: re.Match[str] | None) -> float:
        if value in names:
            return names[value]
        if not match or (match["top"] and len(tops) > 1):
            return np.nan
        prefix = match["prefix"]
        known = not prefix or prefix in varied or re.fullmatch(_SCALE_WORDS, prefix)
        return float(match["number"]) if known else np.nan

    parsed = np.array([parse(*pair) for pair in zip(distinct, matches, strict=True)], dtype=float)
    return _without(missing, column, parsed[codes])


def blank(column: pd.Series, missing: Sequence[str] = ()) -> Flags:
    """Where a cell is empty, holds a mark such as NA, ?? or #NULL!, or holds a code in `missing`."""
    codes = {_canonical(fold(code)) for code in missing}
    return by_value(column, lambda value: bool(_BLANK.fullmatch(value)) or _canonical(value) in codes) > 0


def equals(column: pd.Series, wanted: str) -> Flags:
    """Where the column holds this value, whatever its case or spacing; `1` is also `1.0`."""
    target = _canonical(fold(wanted))
    return by_value(column, lambda value: _canonical(value) == target) > 0


def labels(column: pd.Series, missing: Sequence[str] = (), absent: str = NOT_RECORDED) -> pd.Series:
    """Categories, each in its commonest spelling, so that `North` and `north` are one."""
    codes, distinct = pd.factorize(column)
    spellings = distinct.tolist()
    keys = [_canonical(fold(value)) for value in spellings]
    usual: dict[str, str] = {}
    for index in np.argsort(-np.bincount(codes), kind="stable"):
        usual.setdefault(keys[index], spellings[index])
    merged = pd.Series([usual[key] for key in keys], dtype="str").mask(
        blank(pd.Series(distinct), missing), absent
    )
    return merged.take(codes).reset_index(drop=True).rename(column.name)


def choices(column: pd.Series) -> list[str]:
    """The values that a user can choose among, in order of appearance."""
    return [value for value in labels(column, absent="").unique() if value]


def clusters(column: pd.Series) -> Ints:
    """One number an id, whatever its case. `007` and `7` differ; a row without an id stands alone."""
    codes, distinct = pd.factorize(column.str.lower())
    alone = np.asarray(distinct.str.fullmatch(_BLANK.pattern))[codes]
    return pd.factorize(np.where(alone, len(distinct) + np.arange(len(codes)), codes))[0].astype(np.int64)


def unreadable_note(column: pd.Series, parsed: Floats, missing: Sequence[str] = ()) -> list[str]:
    """A sentence on cells that hold something yet gave no number. It quotes none: notes are saved."""
    failed = column[np.isnan(parsed)]
    rows = failed.index[~blank(failed, missing)]
    if rows.empty:
        return []
    return [
        f"In “{column.name}”, {counted(len(rows), 'value')} could not be read and count as missing "
        f"(the first is in data row {rows[0] + 1:,})."
    ]


def by_value(column: pd.Series, parse: Callable[[str], float]) -> Floats:
    """`parse` of each cell's folded text."""
    codes, distinct = _distinct(column)
    return np.array([parse(value) for value in distinct], dtype=float)[codes]


def _distinct(column: pd.Series) -> tuple[Ints, list[str]]:
    codes, distinct = pd.factorize(column.astype("str").fillna(""))
    return codes, [fold(value).replace("−", "-").removeprefix("'") for value in distinct.tolist()]


def _canonical(value: str) -> str:
    return re.sub(r"^(-?\d+)\.0*$", r"\1", value)


def _without(missing: Iterable[str], column: pd.Series, parsed: Floats) -> Floats:
    codes = tuple(missing)
    absent = ~np.isfinite(parsed)
    if codes:
        absent |= blank(column, codes) | np.isin(parsed, numbers(pd.Series(codes)))
    return np.where(absent, np.nan, parsed)
