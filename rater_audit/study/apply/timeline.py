"""Reads when each visit took place: its period on the run chart, and its side of the date of a change."""

import numpy as np
import pandas as pd

from audit_core.arrays import Floats, Ints, Mask
from audit_core.errors import InputError
from audit_core.swap.cohort import Split
from rater_audit.files import declared
from rater_audit.study.apply import dates, values
from rater_audit.study.apply.columns import ColumnReader
from rater_audit.text import counted

USUAL_PERIODS, MOST_PERIODS, MOST_WEEKS = 24, 120, 9
FEWEST_A_PERIOD, FEWEST_PERIODS = 60, 4  # thinner periods give way to longer ones, if this many remain
# From the shortest, with the code that pandas has for each, and how it is written on the chart.
_UNITS = {"day": "D", "week": "W", "month": "M", "quarter": "Q", "year": "Y"}
_WRITTEN = {"week": "%Y-%m-%d", "month": "%Y-%m", "quarter": "%Y Q%q", "year": "%Y"}


def read_timeline(
    reader: ColumnReader, title: str, usable: Mask, notes: list[str]
) -> tuple[pd.Series, Split | None]:
    """Each visit's period, as an ordered categorical; and its side of the study's date, if it has one."""
    study, cells, split = reader.study, reader.frame[title], None
    if (times := calendar_times(reader, title)) is None:
        if study.change_at or study.period:
            raise InputError(
                f"“{title}” holds no dates or years, so it has no place on the calendar. Follow the gap over a "
                "column of dates.",
                "--time",
            )
        period = _numbered(reader, title)
    else:
        unit = _unit(times, usable, study.period, title)
        axis = _axis(times, unit)
        names = (axis.start_time if unit == "week" else axis).strftime(_WRITTEN[unit])
        codes = axis.get_indexer(times.dt.asfreq(_UNITS[unit]))
        period = pd.Series(pd.Categorical.from_codes(codes, list(names), ordered=True))
        split = _split(times, usable, axis, study.change_at, title) if study.change_at else None
    notes += values.unreadable_note(cells, np.where(period.isna(), np.nan, 0), reader.missing_codes(title))
    if undated := (usable & period.isna()).sum():
        notes.append(
            f"“{title}” gives no time for {counted(undated, 'visit')}, which count in the overall gap alone."
        )
    return period, split


def calendar_times(reader: ColumnReader, title: str) -> pd.Series | None:
    """Each visit's day, or its month, quarter or year if the column tells no more. None if it holds no dates.

    A day is taken as it is written, whatever time of day or zone follows it. A column of months gets its years
    from the column within which it is numbered.
    """
    if (within := reader.study.column(title).numbered_within) in reader.frame:
        years, months = calendar_times(reader, within), pd.Series(_period_numbers(reader, title))
        if years is not None and years.dtype == "period[Y-DEC]" and months.between(1, 12).any():
            parts = {"year": years.dt.year.where(years.notna()), "month": months, "day": 1}
            return pd.to_datetime(pd.DataFrame(parts), errors="coerce").dt.to_period("M")
    cells = reader.frame[title]
    cells = cells[~values.blank(cells, reader.missing_codes(title))]
    digits = cells.str.extract(r"^((?:19|2[0-2])\d\d)(0[1-9]|1[0-2])?(?:\.0)?$")  # 2024, or 202407
    if digits[0].count() > 0.8 * len(cells):
        days = pd.to_datetime(digits[0] + digits[1].fillna("01"), format="%Y%m")
    else:
        days = reader.days(title)[cells.index]
    if not days.count() > 0.5 * len(cells):
        return None
    days = _without_strays(days).reindex(reader.frame.index)
    known = days.dropna()
    units = (unit for unit in "YQMD" if known.eq(known.dt.to_period(unit).dt.start_time).all())
    return days.dt.to_period(next(units))


def span_of(reader: ColumnReader, title: str, rows: Mask) -> tuple[str, ...]:
    """The first and last month of these visits, or their quarters or years if no more is sure. A day could identify.

    Birth dates give none, and nor do dates that were shifted into the future to hide them.
    """
    times = None if reader.study.column(title).kind == "birth_date" else calendar_times(reader, title)
    if times is None or (times := times[rows].dropna()).empty or times.min().start_time > pd.Timestamp.now():
        return ()
    if times.dtype == "period[D]":
        unsaid = not reader.study.dates and times.dt.day.max() <= 12
        times = times.dt.asfreq("Y" if unsaid and dates.has_two_readings(reader.frame[title]) else "M")
    return str(times.min()), str(times.max())


def sides_of(times: pd.Series, date: str) -> Ints:
    """0 for a visit before the date and 1 from that date on. -1 if it is undated, or its month or year holds the date."""
    return np.select(
        [times.dt.end_time < pd.Timestamp(date), times.dt.start_time >= pd.Timestamp(date)], [0, 1], -1
    )


def _split(times: pd.Series, usable: Mask, axis: pd.PeriodIndex, date: str, title: str) -> Split:
    side = sides_of(times, date)
    for code, where in (0, "before"), (1, "on or after"):
        if usable.any() and code not in side[usable]:
            raise InputError(
                f"No visit is known to be {where} {date}: “{title}” runs from {times[usable].min()} to "
                f"{times[usable].max()}. Choose a date with visits on both sides.",
                "--change-at",
            )
    edges = [*axis.start_time, (axis[-1] + 1).start_time]
    days_after = [(edge - pd.Timestamp(date)).days for edge in edges]
    return Split(date, float(np.interp(0, days_after, np.arange(len(edges)) - 0.5)), side)


def _unit(times: pd.Series, usable: Mask, chosen: str | None, title: str) -> str:
    """The length of a period: the chosen one, or else the shortest that gives a readable chart."""
    units = list(_UNITS)
    finest = units[list(_UNITS.values()).index(times.dt.freq.rule_code[0])]
    counts = {unit: len(_axis(times, unit)) for unit in units[max(units.index(finest), 1) :]}
    if chosen and chosen not in counts:
        raise InputError(f"“{title}” tells only the {finest} of a visit, and not its {chosen}.", "--period")
    for (unit, count), longer in zip(counts.items(), [*counts.values()][1:], strict=False):
        is_thin = usable.sum() < FEWEST_A_PERIOD * count and longer >= FEWEST_PERIODS
        if count <= (MOST_WEEKS if unit == "week" else USUAL_PERIODS) and not is_thin:
            chosen = chosen or unit
    chosen = chosen or "year"
    if counts[chosen] > MOST_PERIODS:
        raise InputError(
            f"“{title}” spans {counts[chosen]:,} {chosen}s, and a chart holds {MOST_PERIODS}. Choose a longer "
            "period, or keep fewer visits.",
            "--period",
        )
    return chosen


def _axis(times: pd.Series, unit: str) -> pd.PeriodIndex:
    """Every period from the first visit's to the last one's, the empty ones too."""
    return pd.period_range(times.min().asfreq(_UNITS[unit]), times.max().asfreq(_UNITS[unit]))


def _numbered(reader: ColumnReader, title: str) -> pd.Series:
    """Periods with no place on the calendar: a declared order, whole numbers, or months by name."""
    cells, labels = reader.frame[title], reader.labels(title)
    if order := declared.category_order(cells):
        return pd.Series(pd.Categorical(cells.where(cells != ""), order, ordered=True))
    numbers = _period_numbers(reader, title)
    known = np.isfinite(numbers)
    if not known.sum() > 0.8 * (labels != "").sum():
        raise InputError(f"“{title}” does not show an order in time. Give dates, years or numbered periods.")
    names = labels[known].groupby(numbers[known].astype(int)).first()
    first, last = names.index[[0, -1]]
    width = -(-(last - first + 1) // USUAL_PERIODS)  # several numbers to a period, if there are too many
    named = names if names.is_unique else {}
    axis = [
        named.get(n, str(n)) if width == 1 else f"{n}–{n + width - 1}" for n in range(first, last + 1, width)
    ]
    codes = np.nan_to_num((numbers - first) // width, nan=-1).astype(int)
    return pd.Series(pd.Categorical.from_codes(codes, axis, ordered=True))


def _period_numbers(reader: ColumnReader, title: str) -> Floats:
    """A column's whole numbers, or the numbers of the months that it names; else NaN."""
    numbers = values.levels(reader.frame[title], missing=reader.missing_codes(title))
    if np.isnan(numbers).all():
        numbers = values.by_value(reader.frame[title], dates.month_number)
    return np.where(
        (reader.labels(title) == "") | (numbers % 1 != 0), np.nan, values.without_codes(numbers)[0]
    )


def _without_strays(days: pd.Series) -> pd.Series:
    """Drop dates far outside the rest, such as 1900-01-01 for "unknown", which would stretch the axis."""
    early, late = days.quantile([0.02, 0.98])
    margin = max(late - early, pd.Timedelta(days=366))
    return days.where(days.between(early - margin, late + margin))
