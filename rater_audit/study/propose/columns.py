"""Proposes what a column holds, whatever its role: its kind of value, its topic, its unit and its privacy."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from rater_audit.files import declared
from rater_audit.files.spelling import name_key
from rater_audit.study.apply import dates, measurements, values
from rater_audit.study.model import Kind, Topic
from rater_audit.study.propose import privacy
from rater_audit.study.propose.names import (
    columns_matching,
    is_id,
    is_later_event,
    name_matches,
    topic_of,
    words,
)
from rater_audit.study.propose.patterns import thinned
from rater_audit.study.propose.proposal import Proposal

_PHRASE = re.compile(r"[A-Za-z]{2}\S*\s+\S")
_DESCRIBED_ROLES = ("feature", "note", "site", "attribute")
_PEOPLE = ("patient", "visit", "staff", "scorer", "item", "file")


def describe_columns(proposal: Proposal, titles: Iterable[str]) -> None:
    """Fill in what each of these columns holds if it is in use, and whether its values may be shown and sent."""
    for title in titles:
        column = proposal.study.column(title)
        breaks_down = column.group or column.trend or column.keep or column.comparator is not None
        if title not in proposal.frame or (column.role in (None, "unused") and not breaks_down):
            continue
        if column.role in _DESCRIBED_ROLES or breaks_down:
            _describe_contents(proposal, title)
        column = proposal.study.column(title)
        cells = proposal.sample[title]
        cells = proposal.labels(title).iloc[cells.index] if column.labels else cells
        show = column.role not in _PEOPLE and privacy.may_be_shown(cells, column)
        proposal.fill_in(title, show=show)
        if column.role in ("feature", "site"):
            proposal.fill_in(title, send=privacy.may_be_sent(cells, column.replace(show=show)))


def describe_conditions(proposal: Proposal) -> None:
    """Describe the columns that split or filter the rows, whose values a report would name."""
    study = proposal.study
    splitting = study.titles("condition", "by", "attribute", "failed")
    describe_columns(proposal, [*splitting, *study.titles_with("group"), *study.titles_with("keep")])


def holds_dates(column: pd.Series) -> bool:
    """Whether a column holds dates. Under a name that says so, bare years and a spreadsheet's day numbers count."""
    return dates.holds_dates(column, numbers_too=name_matches(str(column.name), "birth", "time"))


def kind_of_dates(proposal: Proposal, title: str) -> Kind | None:
    """Whether a column holds birth dates, other dates or times of day, or none of these.

    Dates are births if they are named so, or if they span more years than visits would.
    """
    cells, sample = proposal.sample[title], proposal.sample
    if proposal.missing_codes(title):
        cells = proposal.sample_values(title)
    if not holds_dates(cells):
        return "date" if dates.holds_times(cells) else None
    if name_matches(title, "birth"):
        return "birth_date"
    if name_matches(title, "visit_time") or is_later_event(title):
        return "date"
    first, last = dates.parse_dates(thinned(cells, 200), numbers_too=True).quantile([0.05, 0.95])
    longest = 10 if visit_date_column(sample, sample.columns) else 25
    return "birth_date" if (last - first) / dates.YEAR > longest else "date"


def visit_date_column(sample: pd.DataFrame, titles: Iterable[str]) -> str | None:
    """The one of these columns that says when each visit began."""
    named = columns_matching(titles, "visit_time", unless=["birth"])
    return next((title for title in sorted(named, key=is_later_event) if holds_dates(sample[title])), None)


def is_free_text(column: pd.Series) -> bool:
    """Whether a column holds phrases that seldom repeat, which as categories would teach nothing."""
    first = values.filled(column, 500)
    if 2 * sum(bool(_PHRASE.search(cell)) for cell in first) <= len(first):
        return False
    rows = column[column != ""].head(20_000).value_counts()
    return bool(rows[rows < 3].sum() > 0.3 * rows.sum()) and not holds_dates(column)


def _describe_contents(proposal: Proposal, title: str) -> None:
    """Fill in the column's kind and topic and, for a measurement, what is known of its unit."""
    column = proposal.study.column(title)
    topic = column.topic or topic_of(title)
    kind = column.kind or _kind(proposal, title, topic)
    proposal.fill_in(title, kind=kind, topic="age" if kind == "birth_date" else topic)
    if kind == "number" and topic == "age":
        proposal.fill_in(title, unit=measurements.age_unit(words(title).removeprefix("age")))
    elif kind == "number" and not column.valid:
        bare = " ".join(word for word in words(title).split() if not name_matches(word, "measure_filler"))
        measures = (measure for measure in measurements.TWO_UNITS if name_matches(bare, measure))
        proposal.fill_in(title, measure=next(measures, ""))


def _kind(proposal: Proposal, title: str, topic: Topic) -> Kind:
    column = proposal.study.column(title)
    if column.role == "note":
        return "text"
    filled = proposal.sample_values(title)
    distinct, known = filled.drop_duplicates(), proposal.value_labels(title)
    is_labelled = known and 2 * sum(name_key(value) in known for value in distinct) > len(distinct)
    is_coded = is_labelled and (topic != "vital" or len(distinct) < 8)  # a vital sign may label a few numbers
    if column.role in ("site", "staff") or declared.is_categorical(filled) or is_coded:
        return "category"
    if column.valid:
        return "number"
    if kind := kind_of_dates(proposal, title):
        return kind
    if measurements.holds_pressures(distinct):
        return "pressure"
    if column.role == "feature" and is_free_text(proposal.frame[title]):
        return "text"
    if column.role != "feature" and is_id(title) and not name_matches(title, "site", "condition"):
        return "id"
    return "category" if _is_category(filled, distinct, topic) else "number"


def _is_category(filled: pd.Series, distinct: pd.Series, topic: Topic) -> bool:
    """Whether a column is a category by its name or its values. "Not taken" among numbers does not make it one."""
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
    return name_matches(title, "category", "often_coded", "code", unless=["quantity", "birth"])
