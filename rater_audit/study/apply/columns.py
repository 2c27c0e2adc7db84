"""Reads a table's columns as its study says: the one source of labels, missing codes, filters and groups' names."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from audit_core.arrays import Floats, Ints, Mask
from audit_core.errors import InputError
from audit_core.scale import Scale
from audit_core.swap.paired import BLANK
from rater_audit.files.spelling import MISSING_LABEL, name_key, normalise_text
from rater_audit.files.table import Table
from rater_audit.study.apply import bands, dates, values
from rater_audit.study.model import Study
from rater_audit.text import counted, listed

_CODE_AND_LABEL = re.compile(r"(-?\d+)[ :=.)_–—-]+([^\W\d].*)")
_BARE_CODE = re.compile(r"[A-Za-z]{0,3}-?\d[\d.-]*[A-Za-z]?")
_FEW_VALUES = 12  # a measurement with more is banded
_MOST_QUOTED = 25
MOST_ATTRIBUTE_VALUES = 60


class ColumnReader:
    """Gives a table's columns as numbers, labels or dates."""

    def __init__(self, table: Table, study: Study) -> None:
        self.table, self.frame, self.study = table, table.frame, study

    def value_labels(self, title: str) -> dict[str, str]:
        """The words for each of a column's codes, by the code's `name_key`."""
        return {name_key(code): label for code, label in self.study.column(title).labels.items()}

    def missing_codes(self, title: str) -> tuple[str, ...]:
        """The codes for a missing value, with those whose label says so."""
        column = self.study.column(title)
        labelled = [code for code, label in column.labels.items() if _says_missing(label)]
        return (*self.study.missing, *column.missing, *labelled)

    def any_of(self, masks: Iterable[Mask]) -> Mask:
        """The rows that any of these marks."""
        return np.any([np.zeros(len(self.frame), dtype=bool), *masks], axis=0)

    def imputed(self, title: str) -> Mask:
        """The rows whose value in this column was not recorded, but filled in by the data's publisher."""
        flags = filter(None, map(self.table.find, self.study.column(title).imputed_if))
        return self.any_of(values.levels(self.frame[flag]) == 1 for flag in flags)

    def levels(self, title: str, scale: Scale | None = None) -> Floats:
        """A column of levels or codes, which may carry labels as in `2 Female`; NaN outside its valid range."""
        low, high = self.study.column(title).valid or (-np.inf, np.inf)
        found = values.levels(self.frame[title], scale, self.missing_codes(title))
        return np.where((found >= low) & (found <= high), found, np.nan)

    def days(self, title: str) -> pd.Series:
        """A column of dates; NaT where a cell holds none."""
        return dates.parse_dates(self.frame[title], self.study.dates, numbers_too=True)

    def labels(self, title: str, keep_apart: bool = False) -> pd.Series:
        """Each row's category in words; "" if missing. With `keep_apart`, codes that share a label stay distinct."""
        rows, codes, labels = self._categories(title)
        if keep_apart:
            uses = Counter(labels)
            labels = [f"{w} ({c})" if w and uses[w] > 1 else w for c, w in zip(codes, labels, strict=True)]
        found = values.as_column(labels, rows).rename(title)
        within = self.study.column(title).numbered_within
        if within and (outer := self.table.find(within)) and (periods := self.labels(outer)).nunique() > 1:
            return found.mask(found != "", periods + "-" + found)
        return found

    def shown_labels(self, title: str, keep_apart: bool = False) -> pd.Series:
        """As `labels`, but numbered unless the study says that the column's values may be shown."""
        labels = self.labels(title, keep_apart)
        return labels if self.study.column(title).show else bands.numbered(labels)

    def group_labels(self, title: str) -> pd.Series:
        """Each row's group, under a name that a report may show; "" if missing.

        Birth dates become decades, and a measurement with many values becomes age bands or quarters.
        """
        column = self.study.column(title)
        if column.kind == "birth_date":
            years = self.days(title).dt.year
            years = years.mask(years > pd.Timestamp.now().year, years - 100)  # "52" was read as 2052
            return (
                (years // 10)
                .map("{:.0f}0s".format, na_action="ignore")
                .fillna("")
                .astype("str")
                .rename(title)
            )
        if column.kind == "date":  # which the statistics band
            return self.days(title).dt.strftime("%Y-%m-%d").fillna("").rename(title)
        if column.kind == "number" and self.frame[title].nunique() > _FEW_VALUES:
            numbers, _ = values.without_codes(values.numbers(self.frame[title], self.missing_codes(title)))
            is_age = column.topic == "age" and np.nanquantile(numbers, 0.99) < 125
            return (bands.age_bands(numbers) if is_age else bands.quarters(numbers)).rename(title)
        return self.shown_labels(title)

    def matches(self, title: str, wanted: str) -> Mask:
        """Where the column holds `wanted`, which may be a code or its label."""
        rows, codes, labels = self._categories(title)
        spellings = ((c, w, f"{c} {w}") if w else () for c, w in zip(codes, labels, strict=True))
        return np.array([label_key(wanted) in map(label_key, each) for each in spellings], dtype=bool)[rows]

    def events(self, title: str) -> Mask:
        """Where an outcome or a flag holds one of its `events`."""
        return self.any_of(self.matches(title, event) for event in self.study.column(title).events)

    def filter_labels(self, title: str) -> pd.Series:
        """The groups that a filter or a comparator can name, besides a column's own codes and labels."""
        return self.group_labels(title)

    def rows_with(self, title: str, wanted: str) -> Mask:
        """Where the column holds this code or label, or lies in this group. Raises InputError if it never does."""
        if title in self.frame and wanted != BLANK and (found := self.matches(title, wanted)).any():
            return found
        labels = self.filter_labels(title)
        if same := [label for label in labels.unique() if label_key(label or BLANK) == label_key(wanted)]:
            return labels.isin(same).to_numpy()
        held = self.quoted(title, labels)
        raise InputError(f"“{title}” in {self.table.name} never holds “{wanted}”. It holds {held}.")

    def selected_rows(self) -> Mask:
        """The rows that hold one of the values to `keep`, in each column that has any."""
        filters, selected = self.study.titles_with("keep"), np.ones(len(self.frame), dtype=bool)
        for title in filters:
            selected &= self.any_of(self.rows_with(title, value) for value in self.study.column(title).keep)
        if not selected.any():
            raise InputError(f"No row passes the filters on {listed(filters)} together. Remove one.")
        return selected

    def quoted(self, title: str, labels: pd.Series | None = None) -> str:
        """A column's values, or these labels of it, for a message: only their number if they may not be shown."""
        found = values.choices(self.labels(title) if labels is None else labels)
        unwieldy = len(found) > _MOST_QUOTED or any(len(value) > 40 for value in found)
        if unwieldy or self.study.column(title).show is False:
            return counted(len(found), "different value")
        return listed(found, _MOST_QUOTED) or "nothing"

    def lacking(self, what: str, flag: str = "") -> InputError:
        """The error that asks the user to choose `what`. How the file was read may be why it was not found."""
        columns = f"Its columns are {listed(self.frame.columns, 30)}."
        return InputError(" ".join([f"Choose {what}.", columns, *self.table.notes]), flag)

    def _categories(self, title: str) -> tuple[Ints, list[str], list[str]]:
        """Each row's index into the distinct values, with their codes and their labels."""
        column, absent, known = self.frame[title], self.imputed(title), self.value_labels(title)
        if self.study.column(title).valid:
            absent |= np.isnan(self.levels(title))
        column = column.mask(absent, "") if absent.any() else column
        rows, cells = values.categories(column, self.missing_codes(title))
        split = [_CODE_AND_LABEL.fullmatch(cell) for cell in cells]
        own = [match[2] for match in split if match]
        worded = [cell for cell in cells if re.search(r"[^\W\d]", cell)]
        if len(own) < max(2, 0.9 * len(worded)) or 2 * len(set(own)) <= len(own):  # "2 days" has no label
            split = [None] * len(cells)
        pairs = [match.groups() if match else (cell, cell) for cell, match in zip(cells, split, strict=True)]
        labels = [known.get(name_key(code), label) if code and known else label for code, label in pairs]
        return rows, [code for code, _ in pairs], labels


def _says_missing(label: str) -> bool:
    return bool(MISSING_LABEL.fullmatch(f"9 {normalise_text(label)}"))


def label_key(label: str) -> str:
    """One form for the ways of typing a label: `65-79` is `65–79`, and `self pay` is `Self-pay`."""
    return name_key(re.sub(r" ?[–—-] ?(?<=.{2})", "-", label.replace("’", "'")))


def are_bare_codes(labels: pd.Series) -> bool:
    """Whether most rows of a category are codes such as `3` or `R07.4` rather than words."""
    counts = values.label_counts(labels)
    in_codes = sum(rows for label, rows in counts.items() if _BARE_CODE.fullmatch(label))
    return 2 * in_codes > sum(counts.values())


def first_reason(reasons: Mapping[str, Mask | None]) -> pd.Series:
    """For each row, the first of the reasons for leaving it out that applies, or "". None applies to no row."""
    applying = {reason: rows for reason, rows in reasons.items() if rows is not None}
    which = np.select(list(applying.values()), list(range(1, len(applying) + 1)), 0)
    return values.as_column(["", *applying], which)
