"""Reads dates in any common spelling, and derives ages from them."""

import re

import numpy as np
import pandas as pd

from audit_core.arrays import Floats
from rater_audit.files.spelling import is_blank, normalise_text
from rater_audit.study.apply import values

_MONTHS = "jan fe[bv] mar a[pv]r ma[iy] jun|juin jul|juil aug|aou sep oct nov dec"
_CLOCK = r"(?:^|[ T:,]+)(\d\d?)[:hH]\d\d.*$"
_LIKE_A_DATE = re.compile(r"\d{4}|\d\D+\d+\D+\d|[^\W\d]{3}\D+\d\d")
# Formats of a date as `_respell` writes it, where "m3" is March by name.
_SURE = ("%Y-%m-%d", "%Y%m%d", "%d-m%m-%Y", "%d-m%m-%y", "m%m-%d-%Y", "m%m-%d-%y", "%Y-m%m-%d")
_MONTH_ONLY = ("%Y-%m", "%m-%Y", "m%m-%Y", "%Y-m%m", "m%m-%y")
_DAY_FIRST, _MONTH_FIRST = ("%d-%m-%Y", "%d-%m-%y", "%d%m%Y"), ("%m-%d-%Y", "%m-%d-%y", "%m%d%Y")
_SPREADSHEET_DAY_0 = pd.Timestamp("1899-12-30")
YEAR = pd.Timedelta(days=365.25)


def parse_dates(column: pd.Series, order: str | None = None, numbers_too: bool = False) -> pd.Series:
    """Parse `1986-03-08`, `03/08/86`, `19860308`, `8-Mar-86`, `8 mars 1986` or `1986 Q1`, ignoring any time.

    Day and month are in the order that reads more of the column. Where both read alike, the day comes first
    unless `order` is "month-first". With `numbers_too`, a bare year and a spreadsheet's day number are dates.
    """
    codes, distinct = pd.factorize(column.str.replace(_CLOCK, "", regex=True).str[:40])
    spelled = [_respell(text) for text in distinct.tolist()]
    day_first = _parse(spelled, _SURE + _MONTH_ONLY + _DAY_FIRST)
    month_first = _parse(spelled, _SURE + _MONTH_ONLY + _MONTH_FIRST)
    surplus = month_first.count() - day_first.count()
    days = month_first if surplus > 0 or (surplus == 0 and order == "month-first") else day_first
    if numbers_too and days.hasnans:
        number = pd.Series(values.numbers(pd.Series(distinct)))
        if number.between(1880, 2100).sum() > 0.8 * number.count():
            days = days.fillna(_parse([f"{year}-7-1" for year in distinct], _SURE))
        elif 10_000 < number.median() < 60_000:
            serial = number.where(number.between(1, 60_000)) // 1
            days = days.fillna(_SPREADSHEET_DAY_0 + pd.to_timedelta(serial, unit="D"))
    return days.take(codes).reset_index(drop=True)


def has_two_readings(column: pd.Series) -> bool:
    """Whether every date could have its day or its month first, and some would then differ."""
    return not parse_dates(column, "day-first").equals(parse_dates(column, "month-first"))


def hours(column: pd.Series) -> Floats:
    """The hour of the day in each cell, or NaN."""
    if not (has_clock := values.matching(column, r"\d[:hH]\d\d")).any():
        return np.full(len(column), np.nan)
    hour = values.numbers(column.where(has_clock, "").str.replace(f"^.*?{_CLOCK}", r"\1", regex=True))
    am, pm = (values.matching(column, rf"(?i)\d ?{half}\.?m\b") for half in "ap")
    return np.where(am | pm, hour % 12 + 12 * pm, hour)


def holds_dates(column: pd.Series, numbers_too: bool = False) -> bool:
    """Whether most of the first filled cells are dates."""
    filled = _first_filled(column)
    if sum(bool(_LIKE_A_DATE.search(cell)) for cell in filled) <= 0.8 * len(filled):
        return False
    return bool(parse_dates(values.as_column(filled), numbers_too=numbers_too).notna().mean() > 0.8)


def holds_times(column: pd.Series) -> bool:
    """Whether most of the first filled cells are times of day, such as `14:05` and `14h05`."""
    filled = _first_filled(column)
    return sum(bool(re.match(r"\d\d?[:h]\d\d\b", cell)) for cell in filled) > 0.5 * len(filled)


def ages(born: pd.Series, seen: pd.Series | None) -> Floats:
    """Age in years on the day of each visit, or on 1 January of this year if there are no such days."""
    seen = pd.Series(pd.NaT, born.index, born.dtype) if seen is None else seen
    seen = seen.fillna(seen.median() if seen.notna().any() else pd.Timestamp(pd.Timestamp.now().year, 1, 1))
    born = born.mask(born - seen > YEAR, born - pd.DateOffset(years=100))  # "52" was read as 2052
    before_birthday = seen.dt.month * 100 + seen.dt.day < born.dt.month * 100 + born.dt.day
    years = (seen.dt.year - born.dt.year - before_birthday).astype(float)
    years = years.mask(years < 2, ((seen - born) / YEAR).clip(0).round(1))
    return years.where(years <= 125).to_numpy(dtype=float, na_value=np.nan)


def month_number(word: str) -> float:
    """1 to 12 for a month's name in English or French, in lower case without accents; else NaN."""
    return next((number for number, start in enumerate(_MONTHS.split(), 1) if re.match(start, word)), np.nan)


def _first_filled(column: pd.Series) -> list[str]:
    return [cell for cell in values.filled(column, 100) if not is_blank(cell)]


def _respell(text: str) -> str:
    """Join a date's parts with dashes. A month's name becomes "m3", and a quarter its first month."""
    if re.search(r"\d[eE][-+]?\d", text):  # a number such as 6.2E+01
        return ""
    text = re.sub(r"(?<![a-z])[qt] ?([1-4])\b", lambda m: f" m{3 * int(m[1]) - 2} ", normalise_text(text))
    parts = re.findall(r"\bm\d+|\d+|[a-z]{3,}", text)
    spelled = "-".join(f"m{month_number(part)}" if part.isalpha() else part for part in parts)
    return "" if spelled.isdigit() and len(spelled) != 8 else spelled


def _parse(spelled: list[str], formats: tuple[str, ...]) -> pd.Series:
    """Each text as a date by the first format that reads it."""
    days, texts = np.full(len(spelled), np.datetime64("NaT", "s")), np.array(spelled, dtype=object)
    shapes = np.array([re.sub(r"\d+", "0", text) for text in spelled], dtype=object)
    for form in formats:
        if (rows := np.isnat(days) & (shapes == re.sub(r"(?:%\w)+", "0", form))).any():
            found = pd.to_datetime(texts[rows], format=form, errors="coerce")
            days[rows] = found.where((found.year >= 1880) & (found.year <= 2260))
    return pd.Series(days)
