"""Reads a column with its value labels: the file's own, a codebook's or a public layout's."""

import re
from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from audit_core.arrays import Floats, Mask
from audit_core.errors import InputError
from audit_core.provenance import Source
from rater_audit.files.spelling import normalise_text, squeeze
from rater_audit.files.table import Table
from rater_audit.study.apply import values
from rater_audit.study.columns.groups import names_people
from rater_audit.study.layout import recognise
from rater_audit.study.propose import names
from rater_audit.text import counted, listed

_CODE_AND_LABEL = re.compile(r"(-?\d+)[ :=.)_–—-]+([^\W\d].*)")
_BARE_CODE = re.compile(r"[A-Za-z]{0,3}-?\d[\d.-]*[A-Za-z]?")
_TITLES = {
    "code": ("code", "value", "valeur"),
    "label": ("label", "meaning", "description", "libelle"),
    "column": ("column", "variable", "field", "colonne"),
}


@dataclass(frozen=True)
class Codebook:
    """The label of each code, by column. The column "" stands for the complaint columns."""

    name: str = ""
    labels: dict[str, dict[str, str]] = field(default_factory=dict, repr=False, hash=False)
    sources: tuple[Source, ...] = ()

    def __str__(self) -> str:
        return self.name


def read_codebook(table: Table) -> Codebook:
    """Read a table of `code` and `label`, with an optional `column`."""
    code, label, column = (next(filter(None, map(table.find, titles)), None) for titles in _TITLES.values())
    if not (code and label):
        raise InputError(
            f"The codebook {table.name} needs the columns “code” and “label”, and may have “column”. "
            f"It has {listed(table.frame.columns)}."
        )
    frame, labels = table.frame, dict[str, dict[str, str]]()
    titles = frame[column].mask(frame[column] == "").ffill().fillna("") if column else [""] * len(frame)
    for title, key, words in zip(titles, map(values.name_key, frame[code]), frame[label], strict=True):
        if words and labels.setdefault(squeeze(title), {}).setdefault(key, words) != words:
            raise InputError(
                f"The codebook {table.name} gives a code both the labels “{labels[squeeze(title)][key]}” and "
                f"“{words}”. If they belong to different columns, name these in a column “column”."
            )
    return Codebook(table.name, labels, table.sources)


class ColumnReader:
    """Gives a table's columns as numbers or labels, by its layout, a codebook and the codes for missing."""

    def __init__(self, table: Table, codebook: Codebook | None = None, missing: tuple[str, ...] = ()) -> None:
        self.table, self.frame, self.missing = table, table.frame, missing
        self.layout, self.codebook = recognise(table.frame), codebook or Codebook()

    def codebook_labels(self, title: str) -> dict[str, str]:
        """The labels that the user's codebook gives this column."""
        is_complaint = self.layout.rules(title).get("kind") == "complaint" or names.name_matches(
            title, "chief_complaint"
        )
        general = self.codebook.labels.get("", {}) if is_complaint else {}
        return general | self.codebook.labels.get(squeeze(title), {})

    def value_labels(self, title: str) -> dict[str, str]:
        """The layout's labels and the codebook's, by `values.name_key` of the code."""
        own = self.layout.rules(title).get("labels", {})
        return {values.name_key(code): label for code, label in own.items()} | self.codebook_labels(title)

    def missing_codes(self, title: str) -> tuple[str, ...]:
        """The codes for missing, with those whose label says so."""
        labels = self.value_labels(title).items()
        return (*self.missing, *(c.removesuffix(".0") for c, label in labels if _means_missing(label)))

    def numbers(self, title: str) -> Floats:
        """A column of a known layout as numbers, which may carry labels; NaN outside its valid range."""
        low, high = self.layout.rules(title).get("valid", (-np.inf, np.inf))
        found = values.levels(self.frame[title], missing=self.missing_codes(title))
        return np.where((found >= low) & (found <= high), found, np.nan)

    def labels(self, title: str, keep_apart: bool = False) -> pd.Series:
        """Each row's category in words; "" if missing. With `keep_apart`, codes that share a label stay distinct."""
        rows, codes, labels = self._categories(title)
        if keep_apart:
            uses = Counter(labels)
            labels = [f"{w} ({c})" if w and uses[w] > 1 else w for c, w in zip(codes, labels, strict=True)]
        return pd.Series(pd.array(labels, dtype="str").take(rows), name=title)

    def codes_with_labels(self, title: str) -> pd.Series:
        """The column with each labelled number written as `2 Female`, as a statistical file's cells are."""
        known = self.value_labels(title)
        rows, cells = pd.factorize(self.frame[title])
        labels = [known.get(values.name_key(cell)) for cell in cells]
        written = [
            f"{c} {label}" if label and c.isdigit() else c for c, label in zip(cells, labels, strict=True)
        ]
        return (
            pd.Series(pd.array(written, dtype="str").take(rows), name=title) if known else self.frame[title]
        )

    def matches(self, title: str, wanted: str) -> Mask:
        """Where the column holds `wanted`, which may be a code or its label."""
        rows, codes, labels = self._categories(title)
        spellings = [
            {c, label, f"{c} {label}"} if label else set() for c, label in zip(codes, labels, strict=True)
        ]
        return np.array([label_key(wanted) in map(label_key, each) for each in spellings], dtype=bool)[rows]

    def _categories(self, title: str) -> tuple[np.ndarray, list[str], list[str]]:
        """Each row's index into the distinct values, with their codes and their labels."""
        column = self.frame[title]
        if "valid" in self.layout.rules(title):
            column = column.mask(np.isnan(self.numbers(title)), "")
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
        labels = [code and known.get(values.name_key(code), label) for code, label in pairs]
        return rows, [code for code, _ in pairs], labels


def label_key(label: str) -> str:
    """One form for the ways of typing a label: `65-79` is `65–79`, and `self pay` is `Self-pay`."""
    return values.name_key(re.sub(r" ?[–—-] ?(?<=.{2})", "-", label.replace("’", "'")))


def are_bare_codes(labels: pd.Series) -> bool:
    """Whether most rows of a category are codes such as `3` or `R07.4` rather than words."""
    counts = labels[labels != ""].value_counts()
    return bool(
        counts[[bool(_BARE_CODE.fullmatch(label)) for label in counts.index]].sum() > counts.sum() / 2
    )


def quoted_values(column: pd.Series) -> str:
    """A column's values for a message, or only their number if they could be ids, names, dates or notes."""
    title, found = str(column.name), values.choices(column)
    private = (
        names.is_id(title) or names.name_matches(title, "person", "birth", "staff_id") or names_people(column)
    )
    unwieldy = any(len(value) > 40 or re.search(r"\d{5}|\d+\D\d+\D\d+", value) for value in found)
    if private or unwieldy or len(found) > 25:
        return counted(len(found), "different value")
    return listed(found, 25) or "nothing"


def _means_missing(label: str) -> bool:
    return bool(values.MISSING_LABEL.fullmatch(f"9 {normalise_text(label)}"))
