"""Parses columns of text into numbers, levels and labels. Each distinct value is parsed once."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from audit_core.arrays import Floats, Ints, Mask
from audit_core.scale import MAX_LEVELS, Scale
from rater_audit.files import declared
from rater_audit.files.spelling import (
    BLANK,
    LONGEST_VALUE,
    MISSING_LABEL,
    NUMBER,
    name_key,
    normalise_text,
    without_point_zero,
)
from rater_audit.text import counted

NOT_RECORDED = "(not recorded)"
_TEXT = pd.StringDtype(na_value=np.nan)  # as "str", which pandas is slow to look up

_MEASURE = re.compile(rf"(?:[<>≤≥~€$£]=? ?)?(?P<number>{NUMBER})\+? ?(?P<unit>/ ?10|[^\d.,:+-]{{0,12}})")
_USUAL_UNIT = re.compile(r"|%|°? ?[cf]|°|bpm|/ ?min|mm ?hg|kg|cm|ans?|y|yo|yrs?|years?|/ ?10")
# What a spreadsheet makes of "3-4" or "3/5".
_DATE = re.compile(
    r"\d\d?[- ](?:janv?|feb|fevr?|mars?|a[pv]r|ma[iy]|ju[nl]|jui[nl]|aug|aout|sept?|oct|nov|dec)"
    r"\.?(?:[- ]\d+)?"
)
_LEVEL = re.compile(
    rf"(?:(?P<prefix>[^\W\d][^\d]*?)[ :=_#(-]*)??(?P<number>{NUMBER})"
    r"(?: ?(?:/|out of|sur) ?(?P<top>\d+)|[ab]|\)|[ :=.)(_–—-]+(?!(?:or|to|ou|a) \d)(?P<label>[^\W\d].*))?"
)
_SCALE_WORDS = (
    r"(?:(?:esi|[kc]tas|ats|mts|cimu|triage|tri|level|niveau|score|rating|grade|stage|class|cat|category"
    r"|priority|[pltu]) ?){1,3}"
)
_EITHER = re.compile(r"[/–-]| (?:or|to|ou|a) ")
_CODES = (-9999, -999, -99, -88, -9, -8, -7, -1, 88, 99, 777, 888, 998, 999, 999.9, 9999, 99999)
_ROMAN = {"i": "1", "ii": "2", "iii": "3", "iv": "4", "v": "5", "vi": "6"}
_ROMAN_LEVEL = re.compile(rf"^((?:{_SCALE_WORDS} )?)({'|'.join(_ROMAN)})(?=$| ?[-–:(])")


def as_column(texts: Iterable[str], rows: Ints | None = None) -> pd.Series:
    """These texts as a column. With `rows`, each row has the text at its index among them."""
    array = pd.array(list(texts), dtype=_TEXT)
    return pd.Series(array if rows is None else array.take(rows))


def numbers(column: pd.Series, missing: Sequence[str] = ()) -> Floats:
    """Parse measurements, with or without a unit. Anything else, and any code in `missing`, is NaN.

    An unusual unit must stand in most of the column, so that "6 months" among ages is not 6 years.
    """
    codes, distinct = _distinct_numbers(column)
    matches = [_MEASURE.fullmatch(value[:LONGEST_VALUE]) for value in distinct]
    usual = _commonest_part(matches, codes, "unit")
    parsed = [
        float(m["number"]) if m and (m["unit"] == usual or _USUAL_UNIT.fullmatch(m["unit"])) else np.nan
        for m in matches
    ]
    return _mask_missing(missing, column, np.array(parsed, dtype=float)[codes])


def levels(
    column: pd.Series, scale: Scale | None = None, missing: Sequence[str] = (), between: bool = False
) -> Floats:
    """Parse scores written as `3`, `3.0`, `ESI 3`, `III`, `3 - Urgent` or `3/5`. Anything else is NaN.

    Fractions and numbers outside the scale pass through. Words before a number must name a scale or stand
    in most of the column, so that "error 3" is not a score; so must the 4 of `3/4`, unless it tops the scale.
    On a scale of names only the names count, since a number need not be a place on it.
    Two neighbouring names, as in `C/D`, lie halfway; with `between`, so do two numbers, as in `2-3`.
    """
    codes, distinct = _distinct_numbers(column)
    arabic = [_ROMAN_LEVEL.sub(lambda m: m[1] + _ROMAN[m[2]], value[:LONGEST_VALUE]) for value in distinct]
    matches = [
        None if _DATE.fullmatch(v) or MISSING_LABEL.fullmatch(v) else _LEVEL.fullmatch(v) for v in arabic
    ]
    prefix, top = (_commonest_part(matches, codes, part) for part in ("prefix", "top"))
    names = {name_key(name): level for level, name in enumerate(scale.names, scale.low)} if scale else {}
    numbered = {name_key(str(level)): level for level in scale.levels} if scale and between else {}

    def parse(value: str, match: re.Match[str] | None) -> float:
        if names:
            label = match["label"] if match and match["label"] else ""
            return names.get(name_key(value), names.get(name_key(label), _halfway(value, names)))
        if not match or match["top"] not in (None, top, str(scale.high) if scale else None):
            return _halfway(value, numbered)
        known = match["prefix"] in (None, prefix) or re.fullmatch(_SCALE_WORDS, match["prefix"])
        return float(match["number"]) if known else np.nan

    parsed = np.array([parse(*pair) for pair in zip(distinct, matches, strict=True)], dtype=float)
    return _mask_missing(missing, column, parsed[codes])


def level_of(text: str, scale: Scale | None = None) -> float:
    """One value, read as `levels` reads it."""
    return float(levels(as_column([text]), scale)[0])


def code_labels(column: pd.Series, missing: Sequence[str] = ()) -> dict[float, str]:
    """The label of each code, lowest first, in a column written like `2 Fair`. Empty unless all have one."""
    distinct = column.unique()[: 2 * MAX_LEVELS].tolist()
    matches = [_LEVEL.fullmatch(normalise_text(value[:LONGEST_VALUE])) for value in distinct]
    if not any(words := [match["label"] if match else "" for match in matches]):
        return {}
    pairs = zip(levels(as_column(distinct), missing=missing), words, strict=True)
    found = {code: label for code, label in pairs if not np.isnan(code)}
    return dict(sorted(found.items())) if all(found.values()) else {}


def without_codes(found: Floats) -> tuple[Floats, list[float]]:
    """Measurements without codes such as -9 or 999 that lie far outside the rest, and those codes."""
    present = np.unique(found[~np.isnan(found)])
    suspects = np.isin(present, _CODES)
    if suspects.all():
        return found, []
    low, high = present[~suspects][[0, -1]]
    codes = [float(code) for code in present[suspects] if code < 0 <= low or code > max(2 * high, 0)]
    return np.where(np.isin(found, codes), np.nan, found), codes


def blank(column: pd.Series, missing: Sequence[str] = ()) -> Mask:
    """Where a cell is empty, holds a mark such as NA, ?? or #NULL!, or holds a code in `missing`."""
    return by_value(column, _is_blank_or(missing)) > 0


def filled(column: pd.Series, most: int) -> list[str]:
    """The first cells that are not empty."""
    cells = pa.array(column.array)
    return cells.filter(pc.not_equal(cells, ""))[:most].to_pylist()


def matching(column: pd.Series, pattern: str) -> Mask:
    """Where a cell holds a match. Unlike `str.contains`, it does not parse the pattern in Python on every call."""
    return np.asarray(pc.match_substring_regex(pa.array(column.array), pattern))


def equals(column: pd.Series, wanted: str) -> Mask:
    """Where the column holds this value, whatever its case or spacing; `1` is also `1.0`."""
    target = without_point_zero(normalise_text(wanted))
    return by_value(column, lambda value: without_point_zero(value) == target) > 0


def categories(column: pd.Series, missing: Sequence[str] = ()) -> tuple[Ints, list[str]]:
    """Each row's index into the column's categories, and those in order of appearance; "" stands for missing.

    Each is in its commonest spelling, so that `North` and `north` are one.
    """
    codes, distinct = pd.factorize(column.array)
    spellings, is_blank, is_typed = distinct.tolist(), _is_blank_or(missing), declared.is_typed(column)
    usual: dict[str, str] = {}
    merged = [""] * len(spellings)
    for index in np.argsort(-np.bincount(codes), kind="stable"):
        value = _fold(spelling := spellings[index])
        commonest = usual.setdefault(without_point_zero(value.removesuffix(".")), spelling)
        is_a_word = is_typed and spelling.isalpha() and spelling not in missing  # as "NA" is in a data frame
        merged[index] = commonest if is_a_word or not is_blank(value) else ""
    places, names = pd.factorize(np.array(merged, dtype=object))
    return places[codes], names.tolist()


def labels(column: pd.Series, missing: Sequence[str] = ()) -> pd.Series:
    """Each row's category; "" if missing."""
    rows, names = categories(column, missing)
    return as_column(names, rows).rename(column.name)


def label_counts(column: pd.Series, missing: Sequence[str] = ()) -> dict[str, int]:
    """The number of rows in each category, the commonest first."""
    rows, names = categories(column, missing)
    counts = Counter(dict(zip(names, np.bincount(rows).tolist(), strict=True)))
    return {name: count for name, count in counts.most_common() if name}


def choices(column: pd.Series) -> list[str]:
    """The values that a user can choose among, in order of appearance."""
    return [name for name in categories(column)[1] if name]


def case_ids(column: pd.Series) -> pd.Series:
    """Ids as they are compared, whatever their case. `007` and `7` differ; a row without an id gets one of its own."""
    ids = column.str.lower().str.removesuffix(".0")
    alone = matching(ids, f"^(?:{BLANK.pattern}|unknown|inconnue?)$")
    return ids.mask(alone, "no id " + pd.Series(alone.cumsum(), ids.index, _TEXT)) if alone.any() else ids


def clusters(column: pd.Series) -> Ints:
    """Number the ids from 0."""
    return pd.factorize(case_ids(column))[0].astype(np.int64)


def cluster_note(title: str, cluster: Ints) -> str:
    """A sentence on how many clusters the rows form by this column."""
    if cluster.max() + 1 == len(cluster):
        return f"No “{title}” comes twice."
    size = f"{len(cluster):,} rows form {cluster.max() + 1:,} clusters"
    return f"Rows with the same “{title}” are not counted as independent: {size}."


def unreadable_note(column: pd.Series, parsed: Floats, missing: Sequence[str] = ()) -> list[str]:
    """A sentence on cells that hold something yet gave no number. It quotes none: notes are saved."""
    rows = column.index[np.isnan(parsed)]
    if rows.empty or (rows := rows[~blank(column[np.isnan(parsed)], missing)]).empty:
        return []
    return [
        f"In “{column.name}”, {counted(len(rows), 'value')} could not be read, the first in data row "
        f"{rows[0] + 1:,}. Such values count as missing."
    ]


def by_value(column: pd.Series, parse: Callable[[str], float]) -> Floats:
    """Apply `parse` to each cell's text, folded to lower case without accents."""
    codes, distinct = _distinct(column)
    return np.array([parse(value) for value in distinct], dtype=float)[codes]


def _halfway(value: str, known: dict[str, int]) -> float:
    """The midpoint of two neighbouring levels written as one value. NaN for anything else."""
    for mark in _EITHER.finditer(value[:LONGEST_VALUE]) if known else ():
        sides = value[: mark.start()], value[mark.end() :]
        first, second = (known.get(name_key(side), np.nan) for side in sides)
        if abs(first - second) == 1:
            return (first + second) / 2
    return np.nan


def _is_blank_or(missing: Sequence[str]) -> Callable[[str], bool]:
    """A test of whether a folded value is blank, or one of these codes."""
    codes = {without_point_zero(_fold(code)) for code in missing}
    return lambda value: bool(BLANK.fullmatch(value)) or without_point_zero(value) in codes


def _fold(value: str) -> str:
    """A cell in lower case without accents, typographic signs, or the apostrophe with which a spreadsheet marks text."""
    return normalise_text(value.replace("½", ".5")).replace("−", "-").removeprefix("'")


def _distinct(column: pd.Series) -> tuple[Ints, list[str]]:
    """Each row's index into the distinct values, and those values folded."""
    codes, distinct = pd.factorize(column.array)
    return codes, [_fold(value) for value in distinct.tolist()]


def _distinct_numbers(column: pd.Series) -> tuple[Ints, list[str]]:
    """As `_distinct`. A data frame's strings were left as written, so a sure decimal comma is read here."""
    codes, distinct = _distinct(column)
    if declared.is_typed(column) and any(re.fullmatch(r"[-+]?\d+,\d\d?", value) for value in distinct):
        distinct = [re.sub(r"^([-+]?\d+),(?=\d)", r"\1.", value) for value in distinct]
    return codes, distinct


def _commonest_part(matches: list[re.Match[str] | None], codes: Ints, part: str) -> str | None:
    """The commonest text of a regex group, by rows. None if it stands beside one number only, as an error does."""
    rows: Counter[str | None] = Counter()
    for match, count in zip(matches, np.bincount(codes), strict=True):
        if match:
            rows[match[part]] += count
    usual = max(rows, key=rows.__getitem__, default=None)
    return usual if sum(match[part] == usual for match in matches if match) > 1 else None


def _mask_missing(missing: Sequence[str], column: pd.Series, parsed: Floats) -> Floats:
    absent = ~np.isfinite(parsed)
    if missing:
        absent |= blank(column, missing) | np.isin(parsed, numbers(as_column(missing)))
    return np.where(absent, np.nan, parsed)
