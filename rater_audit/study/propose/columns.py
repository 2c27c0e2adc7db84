"""Proposes what a column holds, whatever its role: its kind of value, its topic, its unit and its privacy."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from rater_audit.files import declared
from rater_audit.files.spelling import name_key
from rater_audit.study.apply import dates, measurements, values
from rater_audit.study.apply.columns import ColumnReader
from rater_audit.study.model import Kind, Study, Topic
from rater_audit.study.propose import privacy
from rater_audit.study.propose.names import columns_matching, is_id, is_later_event, name_matches, words
from rater_audit.study.propose.sampling import sample_rows

_TOPICS: tuple[Topic, ...] = ("age", "vital", "complaint", "arrival", "history", "race", "background")
_DESCRIBED_ROLES = ("feature", "note", "site", "attribute")
_PEOPLE = ("patient", "visit", "staff", "scorer", "item", "file")


def describe_columns(reader: ColumnReader, titles: Iterable[str] = ()) -> Study:
    """The study, with what each column in use, or each of these, holds, and whether its values may be shown and sent."""
    study, sample = reader.study, sample_rows(reader.table)
    for title in titles or study.columns:
        column = study.column(title)
        breaks_down = column.group or column.trend or column.keep or column.comparator is not None
        if title not in sample or (column.role in (None, "unused") and not breaks_down):
            continue
        if column.role in _DESCRIBED_ROLES or breaks_down:
            study = study.filled_in(title, **_contents(reader, sample, title))
        column = study.column(title)
        cells = reader.labels(title).iloc[sample.index] if column.labels else sample[title]
        show = column.role not in _PEOPLE and privacy.may_be_shown(cells, column)
        study = study.filled_in(title, show=show)
        if column.role in ("feature", "site"):
            study = study.filled_in(title, send=privacy.may_be_sent(cells, column.replace(show=show)))
    return study


def topic_of(title: str) -> Topic:
    """What a column's name says that it is about."""
    if name_matches(title, "complaint") and name_matches(
        title, "chief_complaint"
    ):  # "cc_chest_pain" is no vital sign
        return "complaint"
    return next((topic for topic in _TOPICS if name_matches(title, topic)), "other")


def holds_dates(column: pd.Series) -> bool:
    """Whether a column holds dates. Under a name that says so, bare years and a spreadsheet's day numbers count."""
    return dates.holds_dates(column, numbers_too=name_matches(str(column.name), "birth", "time"))


def holds_birth_dates(sample: pd.DataFrame, title: str) -> bool:
    """Whether a column holds dates that are named as births, or that span more years than visits would."""
    if name_matches(title, "birth"):
        return holds_dates(sample[title])
    if name_matches(title, "visit_time") or is_later_event(title) or not holds_dates(sample[title]):
        return False
    days = dates.parse_dates(sample[title].iloc[:: 1 + len(sample) // 200], numbers_too=True)
    first, last = days.quantile([0.05, 0.95])
    return bool((last - first) / dates.YEAR > (10 if visit_date_column(sample, sample.columns) else 25))


def visit_date_column(sample: pd.DataFrame, titles: Iterable[str]) -> str | None:
    """The one of these columns that says when each visit began."""
    named = [title for title in columns_matching(titles, "visit_time") if not name_matches(title, "birth")]
    return next((title for title in sorted(named, key=is_later_event) if holds_dates(sample[title])), None)


def is_free_text(column: pd.Series) -> bool:
    """Whether a column holds phrases that seldom repeat, which as categories would teach nothing."""
    sample = column[column != ""].head(20_000)
    phrases = sample.head(500).str.contains(r"[A-Za-z]{2}\S*\s+\S").mean() > 0.5
    return bool(phrases and (sample.map(sample.value_counts()) < 3).mean() > 0.3 and not holds_dates(column))


def _contents(reader: ColumnReader, sample: pd.DataFrame, title: str) -> dict[str, Any]:
    """The column's kind and topic and, for a measurement, what is known of its unit."""
    column = reader.study.column(title)
    topic = column.topic or topic_of(title)
    kind = column.kind or _kind(reader, sample, title, topic)
    found: dict[str, Any] = {"kind": kind, "topic": "age" if kind == "birth_date" else topic}
    if kind == "number" and topic == "age":
        found["unit"] = measurements.age_unit(words(title).removeprefix("age"))
    elif kind == "number" and not column.valid:
        bare = " ".join(word for word in words(title).split() if not name_matches(word, "measure_filler"))
        found["measure"] = next((each for each in measurements.TWO_UNITS if name_matches(bare, each)), "")
    return found


def _kind(reader: ColumnReader, sample: pd.DataFrame, title: str, topic: Topic) -> Kind:
    column = reader.study.column(title)
    filled = sample[title][~values.blank(sample[title], reader.missing_codes(title))]
    if column.role == "note":
        return "text"
    if (
        column.role in ("site", "staff")
        or declared.is_categorical(filled)
        or _is_labelled(reader, filled, topic)
    ):
        return "category"
    if column.valid:
        return "number"
    if holds_birth_dates(sample, title):
        return "birth_date"
    if holds_dates(filled) or dates.holds_dates_or_times(filled):
        return "date"
    if measurements.holds_pressures(filled):
        return "pressure"
    if column.role == "feature" and is_free_text(reader.frame[title]):
        return "text"
    if column.role != "feature" and is_id(title) and not name_matches(title, "site", "condition"):
        return "id"
    return "category" if _is_category(filled, topic) else "number"


def _is_labelled(reader: ColumnReader, filled: pd.Series, topic: Topic) -> bool:
    """Whether most of a column's values are codes with labels. A vital sign may label a few of its numbers."""
    distinct, known = filled.unique(), reader.value_labels(str(filled.name))
    return 2 * sum(name_key(value) in known for value in distinct) > len(distinct) and (
        topic != "vital" or len(distinct) < 8
    )


def _is_category(filled: pd.Series, topic: Topic) -> bool:
    """Whether a column is a category by its name or its values. "Not taken" among numbers does not make it one."""
    distinct = filled.drop_duplicates()
    numbers = measurements.ages(distinct, ()) if topic == "age" else values.numbers(distinct)
    is_number = ~np.isnan(numbers)
    if _is_named_as_codes(str(filled.name)) or privacy.looks_like_ids(filled):
        return not (np.isin(numbers, (0, 1)).all() or (numbers[is_number] % 1).any())
    if is_number.sum() > max(4, (~is_number).sum()):
        return False
    return bool(len(filled) and filled.isin(distinct[~is_number]).mean() > 0.3)


def _is_named_as_codes(title: str) -> bool:
    """Whether the name says that the column's numbers stand for categories: `arrival_mode`, not `age_at_arrival`."""
    if name_matches(title, "age", "vital"):
        return name_matches(title, "category")
    return name_matches(title, "category", "often_coded", "code") and not name_matches(
        title, "quantity", "birth"
    )
