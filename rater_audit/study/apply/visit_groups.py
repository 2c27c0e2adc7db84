"""Labels the visits by any column, by age band and by complaint family, to compare, break down or select them."""

from functools import cached_property

import numpy as np
import pandas as pd

from audit_core.arrays import Floats
from audit_core.errors import InputError
from audit_core.groups import safe_labels
from rater_audit.study.apply.bands import age_bands
from rater_audit.study.apply.columns import MOST_ATTRIBUTE_VALUES, ColumnReader
from rater_audit.study.apply.complaints import read_complaints
from rater_audit.study.apply.fields import Fields
from rater_audit.text import counted

_OLDEST = 130  # years; a column of ages with more is in another unit


class VisitReader(ColumnReader):
    """Reads a table of visits. There, "age" and "complaint" name groups even if no column has that title."""

    @cached_property
    def free_text(self) -> list[str]:
        """The columns known at triage that are read with the note, and not as fields."""
        columns = {title: self.study.column(title) for title in self.study.titles("feature")}
        return [title for title, column in columns.items() if column.kind == "text" and column.send]

    @cached_property
    def fields(self) -> Fields:
        """The other columns known at triage."""
        return Fields(self, [title for title in self.study.titles("feature") if title not in self.free_text])

    @cached_property
    def age(self) -> Floats | None:
        """Age in years, from the first column known at triage that gives it."""
        return next((age for age in map(self._years, self._titles_about("age")) if age is not None), None)

    @cached_property
    def age_band(self) -> pd.Series | None:
        """Bands of `age`, or else the table's own."""
        own = map(self.group_labels, self._titles_about("age"))
        return next(own, None) if self.age is None else age_bands(self.age)

    @cached_property
    def complaint(self) -> pd.Series | None:
        """The chief complaint, or its family."""
        return next((read_complaints(self, title) for title in self._titles_about("chief_complaint")), None)

    def group_labels(self, title: str) -> pd.Series:
        """As for any table, but ages and birth dates give bands of the age at the visit."""
        if title not in self.frame:
            if (derived := self.age_band if title == "age" else self.complaint) is None:
                raise InputError(
                    f"No column in use gives the {title}. Choose one of the columns of {self.table.name}."
                )
            return derived.rename(title)
        if (age := self._years(title)) is not None and len(np.unique(age)) > 12:
            return age_bands(age).rename(title)
        return super().group_labels(title)

    def filter_labels(self, title: str) -> pd.Series:
        """The chief complaint is chosen by its families."""
        by_family = self.complaint if self.study.column(title).topic == "chief_complaint" else None
        return self.group_labels(title) if by_family is None else by_family

    def attribute(self, title: str) -> tuple[pd.Series, str]:
        """The column's groups, and the one that the study's comparator names: by default the commonest."""
        column, labels = self.study.column(title), self.group_labels(title)
        comparator, is_age = column.comparator or "", column.topic == "age" or title not in self.frame
        if comparator.isdecimal() and not is_age and self.matches(title, comparator).any():
            labels = self.shown_labels(title)  # the numbers are codes, and no measurement to band
        if ((safe := safe_labels(labels)) != labels).mean() > 0.5:  # dates, ids or names
            labels = safe.astype("str").where(labels != "", "")
        rows = labels[labels != ""].value_counts()
        if not 2 <= len(rows) <= MOST_ATTRIBUTE_VALUES:
            raise InputError(
                f"“{title}” gives {counted(len(rows), 'group')} that can be named. An attribute needs from 2 to "
                f"{MOST_ATTRIBUTE_VALUES} groups: choose another column, or merge its values with a codebook."
            )
        chosen = self.rows_with(title, comparator) if comparator else (labels == rows.index[0]).to_numpy()
        named = labels[chosen].unique()
        if len(named) > 1 or (is_age and (labels == named[0]).sum() > chosen.sum()):
            raise InputError(
                f"The comparator of “{title}” must be one whole group: {self.quoted(title, labels)}."
            )
        return labels, str(named[0])

    def _titles_about(self, topic: str) -> list[str]:
        return [t for t in self.study.titles("note", "feature") if self.study.column(t).topic == topic]

    def _years(self, title: str) -> Floats | None:
        """The column as ages in years, if it gives them."""
        if self.study.column(title).topic != "age":
            return None
        fields = self.fields if self.study.column(title).role == "feature" else Fields(self, [title])
        age = fields.columns.get(title)
        return age if isinstance(age, np.ndarray) and not np.nanmax(age, initial=0) > _OLDEST else None
