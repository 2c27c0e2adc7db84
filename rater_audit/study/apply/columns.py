"""Reads a table's columns as its study says: the one source of labels, missing codes, filters and groups' names."""

import re
from collections import Counter
from collections.abc import Callable

import numpy as np
import pandas as pd

from audit_core.arrays import Floats, Mask
from audit_core.errors import InputError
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
        labelled = (
            code
            for code, label in column.labels.items()
            if MISSING_LABEL.fullmatch(f"9 {normalise_text(label)}")
        )
        return (*self.study.missing, *column.missing, *labelled)

    def imputed(self, title: str) -> Mask:
        """The rows whose value in this column was not recorded, but filled in by the data's publisher."""
        flags = filter(None, map(self.table.find, self.study.column(title).imputed_if))
        return np.any(
            [np.zeros(len(self.frame), bool), *(values.levels(self.frame[f]) == 1 for f in flags)], axis=0
        )

    def numbers(self, title: str) -> Floats:
        """A column of numbers that may carry labels, as in `2 Female`; NaN outside its valid range."""
        low, high = self.study.column(title).valid or (-np.inf, np.inf)
        found = values.levels(self.frame[title], missing=self.missing_codes(title))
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
        found = pd.Series(pd.array(labels, dtype="str").take(rows), name=title)
        outer = self.table.find(self.study.column(title).numbered_within or "")
        if outer and (periods := values.labels(self.frame[outer])).nunique() > 1:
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
        if column.kind == "date":
            return (
                self.days(title).dt.strftime("%Y-%m-%d").fillna("").rename(title)
            )  # which the statistics band
        if column.kind == "number" and self.frame[title].nunique() > _FEW_VALUES:
            numbers, _ = values.without_codes(values.numbers(self.frame[title], self.missing_codes(title)))
            is_age = column.topic == "age" and np.nanquantile(numbers, 0.99) < 125
            return (bands.age_bands(numbers) if is_age else bands.quarters(numbers)).rename(title)
        return self.shown_labels(title)

    def codes_with_labels(self, title: str) -> pd.Series:
        """The column with each labelled number written as `2 Female`, as a statistical file's cells are."""
        if not (known := self.value_labels(title)):
            return self.frame[title]
        rows, cells = pd.factorize(self.frame[title])
        labels = [known.get(name_key(cell)) for cell in cells]
        written = [
            f"{c} {label}" if label and c.isdigit() else c for c, label in zip(cells, labels, strict=True)
        ]
        return pd.Series(pd.array(written, dtype="str").take(rows), name=title)

    def matches(self, title: str, wanted: str) -> Mask:
        """Where the column holds `wanted`, which may be a code or its label."""
        rows, codes, labels = self._categories(title)
        spellings = [
            {c, label, f"{c} {label}"} if label else set() for c, label in zip(codes, labels, strict=True)
        ]
        return np.array([label_key(wanted) in map(label_key, each) for each in spellings], dtype=bool)[rows]

    def events(self, title: str) -> Mask:
        """Where an outcome or a flag holds one of its `events`."""
        each = (self.matches(title, event) for event in self.study.column(title).events)
        return np.any([np.zeros(len(self.frame), dtype=bool), *each], axis=0)

    def rows_with(self, title: str, wanted: str) -> Mask:
        """Where the column holds this code or label, or lies in this group. Raises InputError if it never does."""
        if (found := self.matches(title, wanted)).any():
            return found
        return self.rows_labelled(title, self.group_labels(title), wanted)

    def rows_labelled(self, title: str, labels: pd.Series, wanted: str) -> Mask:
        """Where `labels`, which were made from this column, are `wanted`. Raises InputError if they never are."""
        if same := [label for label in labels.unique() if label and label_key(label) == label_key(wanted)]:
            return labels.isin(same).to_numpy()
        raise InputError(
            f"“{title}” in {self.table.name} never holds “{wanted}”. It holds {self.quoted(title, labels)}."
        )

    def selected_rows(self, rows_with: Callable[[str, str], Mask] | None = None) -> Mask:
        """The rows that hold one of the values to `keep`, in each column that has any."""
        filters = {title: column.keep for title, column in self.study.columns.items() if column.keep}
        selected = np.ones(len(self.frame), dtype=bool)
        for title, wanted in filters.items():
            selected &= np.any([(rows_with or self.rows_with)(title, value) for value in wanted], axis=0)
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

    def _categories(self, title: str) -> tuple[np.ndarray, list[str], list[str]]:
        """Each row's index into the distinct values, with their codes and their labels."""
        absent = self.imputed(title)
        if self.study.column(title).valid:
            absent |= np.isnan(self.numbers(title))
        column = self.frame[title].mask(absent, "")
        rows, distinct = pd.factorize(values.labels(column, self.missing_codes(title), absent=""))
        cells, known = distinct.tolist(), self.value_labels(title)
        split = [_CODE_AND_LABEL.fullmatch(cell) for cell in cells]
        own = [match[2] for match in split if match]
        worded = [cell for cell in cells if re.search(r"[^\W\d]", cell)]
        if len(own) < max(2, 0.9 * len(worded)) or 2 * len(set(own)) <= len(own):  # "2 days" has no label
            split = [None] * len(cells)
        pairs = [
            (match[1], match[2]) if match else (cell, cell) for cell, match in zip(cells, split, strict=True)
        ]
        labels = [code and known.get(name_key(code), label) for code, label in pairs]
        return rows, [code for code, _ in pairs], labels


def label_key(label: str) -> str:
    """One form for the ways of typing a label: `65-79` is `65–79`, and `self pay` is `Self-pay`."""
    return name_key(re.sub(r" ?[–—-] ?(?<=.{2})", "-", label.replace("’", "'")))


def are_bare_codes(labels: pd.Series) -> bool:
    """Whether most rows of a category are codes such as `3` or `R07.4` rather than words."""
    counts = labels[labels != ""].value_counts()
    return bool(
        counts[[bool(_BARE_CODE.fullmatch(label)) for label in counts.index]].sum() > counts.sum() / 2
    )
