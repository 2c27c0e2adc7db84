"""Reads the columns of an equity review that the emulator never sees: outcomes, expert, weight and time.

Each function adds to `notes` how its column was read.
"""

import shlex

import numpy as np
import pandas as pd

from audit_core.arrays import Floats, Mask
from audit_core.errors import InputError
from audit_core.scale import Scale
from rater_audit.files import declared
from rater_audit.study.apply import values
from rater_audit.study.propose.names import columns_matching
from rater_audit.study.visits import dates
from rater_audit.study.visits.codebook import ColumnReader, quoted_values
from rater_audit.study.visits.vocabulary import cells_say
from rater_audit.text import counted


def read_outcome(reader: ColumnReader, title: str, events: list[str], notes: list[str]) -> Floats:
    """1 where the outcome happened, 0 where not, NaN if unknown.

    The event is the values in `events`; else yes, 1 or true; else the words for admission, transfer and death,
    if every value is certainly one of these, certainly none, or marked as other or unknown.
    In a column that only ever marks the event, an empty cell means no.
    """
    labels = reader.labels(title)
    filled = (labels != "").to_numpy()
    yes, no = cells_say(labels, "yes"), cells_say(labels, "no")
    if events:
        each = [reader.matches(title, event) for event in events]
        if unknown := [event for event, found in zip(events, each, strict=True) if not found.any()]:
            raise InputError(f"“{title}” never holds “{unknown[0]}”. It holds {quoted_values(labels)}.")
        happened = np.any(each, axis=0)
    elif (
        yes.any()
        and (no.any() or (yes == filled).all())
        and not _holds_other_answers(labels[filled & ~(yes | no)], labels)
    ):
        happened, filled = yes, yes | no
    else:
        happened, filled = _dispositions(labels)
    note = f"In “{title}”, the outcome is {quoted_values(labels[happened])}, in {counted(happened.sum(), 'row')}."
    if happened[filled].all() and happened.any():
        notes.append(f"{note} An empty cell was taken to mean that it did not happen.")
        return happened.astype(float)
    if not filled.all():
        note += f" It is unknown in {counted((~filled).sum(), 'row')}."
    notes.append(note)
    return np.where(filled, happened, np.nan)


def _dispositions(labels: pd.Series) -> tuple[Mask, Mask]:
    """Where a column of dispositions says that the event happened, and where it says either way."""
    event = cells_say(labels, "surely_event")
    no_event = cells_say(labels, "surely_no_event") | cells_say(labels, "no")
    rest = (labels != "").to_numpy() & ~(event | no_event)
    unclear = rest & ~cells_say(labels, "unknown") if no_event.any() else rest
    if unclear.any() or not event.any():
        which = f" It is unclear for {quoted_values(labels[unclear])}." if event.any() else ""
        raise InputError(
            f"The outcome “{labels.name}” holds {quoted_values(labels)}, which does not say when it happened.{which} "
            "Give a column of yes and no, or name each value that counts as the event: "
            f"--outcome {shlex.quote(f'{labels.name}=VALUE')}."
        )
    return event, event | no_event


def _holds_other_answers(rest: pd.Series, labels: pd.Series) -> bool:
    """Whether the cells that say neither yes nor no are codes or events, rather than a few marks for unknown."""
    return bool(
        len(rest) > len(labels) / 2 or rest.str.contains(r"\d").any() or cells_say(rest, "event").any()
    )


def read_expert(reader: ColumnReader, title: str, scale: Scale, notes: list[str]) -> Floats:
    """The expert's level, on the scale of the recorded one."""
    column, missing = reader.frame[title], reader.missing_codes(title)
    level = values.levels(column, scale, missing)
    level = np.where(np.isin(level, scale.levels), level, np.nan)
    if np.isnan(level).all():
        raise InputError(
            f"The expert's level “{title}” holds {quoted_values(column)}, none on the scale {scale}."
        )
    notes.append(f"“{title}” is taken as an expert's level, in {counted(np.isfinite(level).sum(), 'row')}.")
    notes += values.unreadable_note(column, level, missing)
    return level


def read_weight(reader: ColumnReader, title: str | None, notes: list[str]) -> Floats | None:
    """Survey weights, NaN unless positive. If none is chosen but the table has some, a note offers them."""
    if not title:
        notes += [
            f"The survey weights in “{offered}” are not applied, so the result describes these visits only. "
            f"To apply them, choose it as the weight (--weight {offered})."
            for offered in columns_matching(reader.frame, "survey_weight")[:1]
        ]
        return None
    weight = values.numbers(reader.frame[title], reader.missing)
    if not (weight > 0).any():
        raise InputError(f"The weight “{title}” holds no positive number.")
    notes.append(f"Visits are weighted by “{title}”.")
    return np.where(weight > 0, weight, np.nan)


def read_periods(reader: ColumnReader, title: str, notes: list[str]) -> pd.Series:
    """Each visit's period, from dates, whole numbers such as years, months by name, or a declared order."""
    column, missing = reader.frame[title], reader.missing_codes(title)
    if order := declared.category_order(column):
        return pd.Series(pd.Categorical(column.where(column != ""), order, ordered=True))
    if dates.holds_dates(column):
        parsed = dates.parse_dates(column)
        if parsed.ambiguous:
            raise InputError(
                f"The dates in “{title}” could have the day or the month first. Write them as 2024-03-08."
            )
        period = dates.periods(_without_strays(parsed.day))
    else:
        labels = reader.labels(title)
        numbers = values.levels(column, missing=missing)
        if np.isnan(numbers).all():
            numbers = values.by_value(column, dates.month_number)
        numbers = np.where((labels == "") | (numbers % 1 != 0), np.nan, values.without_codes(numbers)[0])
        if not np.isfinite(numbers).sum() > 0.8 * (labels != "").sum():
            raise InputError(
                f"“{title}” does not show an order in time. Give dates, years or numbered periods."
            )
        known = np.isfinite(numbers)
        names = labels[known].groupby(numbers[known].astype(int)).first()
        period = dates.numbered_periods(numbers, names.to_dict() if names.is_unique else None)
    notes += values.unreadable_note(column, np.where(period.isna(), np.nan, 0), missing)
    return period


def _without_strays(days: pd.Series) -> pd.Series:
    """Drop dates far outside the rest, such as 1900-01-01 for "unknown", which would stretch the axis."""
    early, late = days.quantile([0.02, 0.98])
    margin = max(late - early, pd.Timedelta(days=366))
    return days.where(days.between(early - margin, late + margin))
