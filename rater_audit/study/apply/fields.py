"""Reads the columns known at triage as measurements and categories, each with its name and unit."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from audit_core.arrays import Floats
from rater_audit.study.apply import dates, measurements, values
from rater_audit.study.apply.columns import ColumnReader, are_bare_codes
from rater_audit.study.apply.visits import FieldInfo
from rater_audit.study.model import Study
from rater_audit.text import counted, listed

_BROADER_TOPICS = {"chief_complaint": "complaint", "race": "background", "sex": "other", None: "other"}
_FEWEST_WITH_A_WORD = 5  # rows; a rarer word among numbers teaches nothing, and could be somebody's remark
_AGE_IN_YEARS = FieldInfo("Age", "age", "years")


def field_info(study: Study, title: str) -> FieldInfo:
    """A column's name, topic and unit, as the audit uses them."""
    column = study.column(title)
    topic = _BROADER_TOPICS.get(column.topic, str(column.topic))
    return FieldInfo(study.display_name(title), topic, column.unit)


class Fields:
    """The fields of a table's visits: a float column for a measurement, a str column for a category.

    One column of the table can give several fields, as a blood pressure does. `origin` says which gave each.
    """

    def __init__(self, reader: ColumnReader, titles: Iterable[str]) -> None:
        self.reader = reader
        self.columns: dict[str, Floats | pd.Series] = {}
        self.info: dict[str, FieldInfo] = {}
        self.origin: dict[str, str] = {}
        self.notes: list[str] = []
        readers = {
            "number": self._add_measurement,
            "birth_date": self._add_age_from_birth,
            "date": self._add_time,
            "pressure": self._add_pressure,
        }
        for title in titles:
            readers.get(str(reader.study.column(title).kind), self._add_category)(title)

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.columns, index=self.reader.frame.index)

    def _add(self, title: str, found: Floats | pd.Series, info: FieldInfo, part: str = "") -> None:
        name = f"{title} ({part})" if part else title
        self.columns[name], self.origin[name] = found, title
        self.info[name] = replace(info, name=f"{info.name} ({part})") if part else info

    def _add_category(self, title: str) -> None:
        """A field's values can name a subgroup, so they are numbered unless they may be shown or sent."""
        reader, column = self.reader, self.reader.study.column(title)
        labels = (reader.labels if column.send else reader.shown_labels)(title, keep_apart=True)
        self._add(title, labels, replace(field_info(reader.study, title), bare_codes=are_bare_codes(labels)))

    def _add_age_from_birth(self, title: str) -> None:
        reader, visit = self.reader, self.reader.study.title("visit_time")
        found = dates.ages(reader.days(title), reader.days(visit) if visit else None)
        self._add(title, found, _AGE_IN_YEARS)
        when = f"“{visit}”" if visit else "the start of this year, since no column gives the visit's date"
        self.notes.append(f"“{title}” holds birth dates, and gives the age at {when}.")
        self.notes += values.unreadable_note(reader.frame[title], found, reader.missing_codes(title))

    def _add_time(self, title: str) -> None:
        day, hour = self.reader.days(title), dates.hours(self.reader.frame[title])
        for part, found in {"year": day.dt.year, "month": day.dt.month, "hour": hour}.items():
            if np.isfinite(numbers := np.asarray(found, dtype=float)).any():
                self._add(title, numbers, FieldInfo(title, "arrival"), part)

    def _add_pressure(self, title: str) -> None:
        parts = measurements.pressures(self.reader.frame[title])
        for part, found in parts.items():
            self._add(title, *self._in_one_unit(found, FieldInfo(title, "vital"), part), part)
        self._add_words(title, parts["systolic"])

    def _add_measurement(self, title: str) -> None:
        cells, missing = self.reader.frame[title], self.reader.missing_codes(title)
        column, info = self.reader.study.column(title), field_info(self.reader.study, title)
        parse = measurements.ages if column.topic == "age" else values.numbers
        found = self.reader.levels(title) if column.valid else parse(cells, missing)
        usable, codes = (found, []) if column.valid else values.without_codes(found)
        if codes:
            written, rows = listed(f"{code:g}" for code in codes), counted(np.isin(found, codes).sum(), "row")
            self.notes.append(f"In “{title}”, {written} was taken to mean missing, in {rows}.")
        if column.topic == "age" and column.unit in measurements.PER_YEAR:
            usable, info = (usable / measurements.PER_YEAR[column.unit]).round(2), _AGE_IN_YEARS
        self._add(title, *self._in_one_unit(usable * column.times, info, column.measure))
        self._add_words(title, found)

    def _add_words(self, title: str, numbers: Floats) -> None:
        """Keep words that stand in place of a measurement, such as a pain that is "critical", as a field of their own."""
        cells, missing = self.reader.frame[title], self.reader.missing_codes(title)
        if not values.unreadable_note(cells, numbers, missing):
            return
        words = values.labels(cells.where(np.isnan(numbers) & ~cells.str.contains(r"\d"), ""), missing)
        words = words.where(words.map(words.value_counts()) >= _FEWEST_WITH_A_WORD, "")
        if (words != "").any():
            self._add(title, words, replace(field_info(self.reader.study, title), unit=""), "in words")
        self.notes += values.unreadable_note(cells, np.where(words == "", numbers, 0), missing)

    def _in_one_unit(self, found: Floats, info: FieldInfo, measure: str) -> tuple[Floats, FieldInfo]:
        """A measurement, converted if it mixes the two units of this `measure`."""
        units = measurements.TWO_UNITS.get(measure)
        if not units or not (other := units.to_convert(found)).any():
            return found, info
        converted = f"{counted(other.sum(), 'value')} in {units.other_unit} converted to {units.unit}"
        self.notes.append(f"“{info.name}” mixes units: {converted}.")
        in_one_unit = np.where(other, ((found - units.zero) * units.times).round(1), found)
        return in_one_unit, replace(info, unit=units.unit)
