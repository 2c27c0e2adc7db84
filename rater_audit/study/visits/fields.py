"""Reads the columns known at triage as measurements and categories, each with its name and unit."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from audit_core.arrays import Floats
from rater_audit.files import declared
from rater_audit.study.apply import values
from rater_audit.study.apply.visits import FieldInfo
from rater_audit.study.propose.names import words
from rater_audit.study.propose.sampling import sample_rows
from rater_audit.study.visits import dates
from rater_audit.study.visits.codebook import ColumnReader, are_bare_codes
from rater_audit.study.visits.vocabulary import is_coded, kind_of, measure
from rater_audit.text import counted, listed

_PRESSURE = r"^(\d{1,3}(?:\.\d)?) ?/ ?(\d{1,3}(?:\.\d)?|[Pp]\w*)(?: ?[cm]m ?[Hh]g)?$"
_PER_YEAR = {r"m|mo|mos|mths?|months?|mois": 12, r"w|wks?|weeks?|sem\w*": 52.18, r"d|days?|j|jours?": 365.25}


class Fields:
    """The fields of a table's visits: a float column for a measurement, a str column for a category."""

    def __init__(self, reader: ColumnReader, titles: list[str]) -> None:
        self.reader, self.sample = reader, sample_rows(reader.table)
        self.columns: dict[str, Floats | pd.Series] = {}
        self.info: dict[str, FieldInfo] = {}
        self.notes: list[str] = []
        for title in titles:
            self._read(title)

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.columns, index=self.reader.frame.index)

    def _read(self, title: str) -> None:
        rules, missing = self.reader.layout.rules(title), self.reader.missing_codes(title)
        filled = self.sample[title][~values.blank(self.sample[title], missing)]
        info = FieldInfo(rules.get("name", title), rules.get("kind", kind_of(title)), rules.get("unit", ""))
        if rules.get("labels") or rules.get("category"):
            self._add_category(title, info)
        elif "valid" in rules:
            self._add_by_layout(title, info)
        elif dates.holds_birth_dates(self.sample, title):
            self._add_age_from_birth(title)
        elif dates.holds_dates_or_times(filled):
            self._add_time(title)
        elif _holds_pressures(filled):
            self._add_pressure(title)
        elif self._is_category(title, filled, info.kind):
            self._add_category(title, info)
        else:
            self._add_measurement(title, info)

    def _is_category(self, title: str, filled: pd.Series, kind: str) -> bool:
        """Whether a column is a category by its type, labels, name or values. "Not taken" among numbers is not."""
        distinct = filled.drop_duplicates()
        numbers = _ages(distinct, ()) if kind == "age" else values.numbers(distinct)
        is_number = ~np.isnan(numbers)
        known = self.reader.value_labels(title)
        labelled = sum(values.name_key(value) in known for value in distinct)
        if declared.is_categorical(filled) or (
            2 * labelled > len(distinct) and (kind != "vital" or len(distinct) < 8)
        ):
            return True
        if is_coded(title):
            return not (np.isin(numbers, (0, 1)).all() or (numbers[is_number] % 1).any())
        if is_number.sum() > max(4, (~is_number).sum()):
            return False
        return bool(len(filled) and filled.isin(distinct[~is_number]).mean() > 0.3)

    def _add_category(self, title: str, info: FieldInfo) -> None:
        self.columns[title] = labels = self.reader.labels(title, keep_apart=True)
        self.info[title] = replace(info, bare_codes=are_bare_codes(labels))

    def _add_by_layout(self, title: str, info: FieldInfo) -> None:
        column, found = self.reader.frame[title], self.reader.numbers(title)
        self.columns[title], self.info[title] = found * self.reader.layout.rules(title).get("times", 1), info
        lost = column[np.isnan(found)]
        if count := int((~values.blank(lost, self.reader.missing)).sum()):
            self.notes.append(
                f"In “{title}”, {counted(count, 'unreadable or impossible value')} counted as missing."
            )

    def _add_age_from_birth(self, title: str) -> None:
        frame, visit = self.reader.frame, dates.visit_date_column(self.sample)
        self.columns[title] = found = dates.ages(frame[title], frame[visit] if visit else None)
        self.info[title] = FieldInfo("Age", "age", "years")
        when = (
            f"at “{visit}”" if visit else "at the start of this year, since no column gives the visit's date"
        )
        self.notes.append(f"“{title}” holds birth dates, and gives the age {when}.")
        self.notes += values.unreadable_note(frame[title], found, self.reader.missing)

    def _add_time(self, title: str) -> None:
        column = self.reader.frame[title]
        day = dates.parse_dates(column).day
        parts = {"year": day.dt.year, "month": day.dt.month, "hour": pd.Series(dates.hours(column))}
        for part, found in parts.items():
            if found.notna().any():
                self.columns[f"{title} ({part})"] = found.to_numpy(dtype=float, na_value=np.nan)
                self.info[f"{title} ({part})"] = FieldInfo(f"{title} ({part})", "arrival")

    def _add_pressure(self, title: str) -> None:
        column = self.reader.frame[title]
        pressures = column.where(column.str.match(_PRESSURE), "")
        for group, part in enumerate(("systolic", "diastolic"), 1):
            found = values.numbers(pressures.str.replace(_PRESSURE, rf"\{group}", regex=True))
            self._add_in_one_unit(f"{title} ({part})", found, FieldInfo(f"{title} ({part})", "vital"))
        self.notes += values.unreadable_note(
            column, np.where(pressures == "", np.nan, 0), self.reader.missing
        )

    def _add_measurement(self, title: str, info: FieldInfo) -> None:
        column, missing = self.reader.frame[title], self.reader.missing_codes(title)
        found = _ages(column, missing) if info.kind == "age" else values.numbers(column, missing)
        self.notes += values.unreadable_note(column, found, missing)
        usable, codes = values.without_codes(found)
        if codes:
            rows = counted(np.isin(found, codes).sum(), "row")
            self.notes.append(
                f"In “{title}”, {listed(f'{code:g}' for code in codes)} was taken to mean missing, in {rows}."
            )
        if info.kind == "age" and (per_year := _units_per_year(words(title).removeprefix("age"))) > 1:
            usable, info = (usable / per_year).round(2), FieldInfo("Age", "age", "years")
        self._add_in_one_unit(title, usable, info)

    def _add_in_one_unit(self, title: str, found: Floats, info: FieldInfo) -> None:
        """Add a measurement, converted if it mixes two units. A few stray values may be slips, and are left."""
        if known := measure(title):
            other = known["other"]
            usual, in_other = _within(found, known["usual"]), _within(found, other["usual"])
            if usual.any() and in_other.any() and (other["zero"] or in_other.sum() > usual.sum() / 50):
                found = np.where(in_other, ((found - other["zero"]) * other["times"]).round(1), found)
                info = replace(info, unit=known["unit"])
                self.notes.append(
                    f"“{title}” mixes units: {counted(in_other.sum(), 'value')} in {other['unit']} "
                    f"converted to {known['unit']}."
                )
        self.columns[title], self.info[title] = found, info


def is_free_text(column: pd.Series) -> bool:
    """Whether a column holds phrases that seldom repeat, which as categories would teach nothing."""
    sample = column[column != ""].head(20_000)
    phrases = sample.head(500).str.contains(r"[A-Za-z]{2}\S*\s+\S").mean() > 0.5
    return bool(
        phrases and (sample.map(sample.value_counts()) < 3).mean() > 0.3 and not dates.holds_dates(column)
    )


def _holds_pressures(filled: pd.Series) -> bool:
    """Whether most distinct values read like 120/80. A pain of 7/10 has the same second number in every row."""
    distinct = filled.drop_duplicates()
    pressures = distinct[distinct.str.match(_PRESSURE)]
    return (
        2 * len(pressures) > len(distinct)
        and pressures.str.replace(_PRESSURE, r"\2", regex=True).nunique() > 1
    )


def _ages(column: pd.Series, missing: tuple[str, ...]) -> Floats:
    """Ages as numbers, with "6 months" and "3 wk" in years."""

    def in_years(text: str) -> float:
        match = re.fullmatch(r"(\d+(?:\.\d+)?) ?([a-z]+)\.?(?: old)?", text)
        per_year = _units_per_year(match[2]) if match else 1
        return round(float(match[1]) / per_year, 2) if match and per_year > 1 else np.nan

    infants = values.by_value(column, in_years)
    return np.where(np.isnan(infants), values.numbers(column, missing), infants)


def _units_per_year(text: str) -> float:
    """How many of the unit that ends the text, such as "months", make a year; 1 if there is none."""
    return next((count for unit, count in _PER_YEAR.items() if re.search(rf"\b(?:{unit})$", text)), 1)


def _within(found: Floats, bounds: list[float]) -> np.ndarray:
    return (found >= bounds[0]) & (found <= bounds[1])
