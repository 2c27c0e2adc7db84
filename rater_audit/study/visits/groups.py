"""Labels the visits by any column, by age band and by complaint family, to compare, break down or select them."""

from functools import cached_property

import numpy as np
import pandas as pd

from audit_core.arrays import Floats, Mask
from audit_core.errors import InputError
from audit_core.groups import MOST_GROUPS, safe_labels
from rater_audit.files import declared
from rater_audit.files.table import Table
from rater_audit.study.apply import values
from rater_audit.study.columns.groups import age_bands, group_labels, names_people, without_names
from rater_audit.study.propose.names import columns_matching, is_id
from rater_audit.study.visits import dates
from rater_audit.study.visits.codebook import ColumnReader, are_bare_codes, label_key, quoted_values
from rater_audit.study.visits.fields import Fields
from rater_audit.study.visits.plan import VisitPlan
from rater_audit.study.visits.vocabulary import OTHER_COMPLAINTS, complaint_families, is_coded, kind_of
from rater_audit.text import counted

AGE, COMPLAINT = "age", "complaint"  # these names work even where no column has them

_FEWEST = 5  # rows with one complaint, below which its wording could identify a patient
MOST_ATTRIBUTE_VALUES = 60


def group_title(table: Table, name: str) -> str:
    """The column that `name` means, or "age" or "complaint" where the table has no column so named."""
    return table.find(name) or (name.lower() if name.lower() in (AGE, COMPLAINT) else table.column(name))


class Groups:
    """A label for each row, "" where missing, by a column's title."""

    def __init__(self, reader: ColumnReader, plan: VisitPlan, fields: Fields) -> None:
        self.reader, self.plan, self.fields = reader, plan, fields

    @cached_property
    def age(self) -> Floats | None:
        """Age in years, from the first field that gives it."""
        ages = (self.fields.columns[title] for title, info in self.fields.info.items() if info.kind == AGE)
        return next(
            (age for age in ages if isinstance(age, np.ndarray) and not np.nanmax(age, initial=0) > 130), None
        )

    @cached_property
    def age_band(self) -> pd.Series | None:
        """Bands of `age`, or else the table's own."""
        if self.age is not None:
            return age_bands(self.age).fillna("")
        return next((self.labels(t) for t, info in self.fields.info.items() if info.kind == AGE), None)

    @cached_property
    def complaint_column(self) -> str | None:
        titles = [
            title for title in (self.plan.text, *self.plan.features) if title and kind_of(title) == COMPLAINT
        ]
        return next(
            (t for t in columns_matching(titles, "chief_complaint") if self.fields.sample[t].nunique() > 2),
            None,
        )

    @cached_property
    def complaint(self) -> pd.Series | None:
        """The complaint itself where there are few; else its family, by the layout's codes or by its words."""
        title, families = self.complaint_column, self.reader.layout.families
        if title is None:
            return None
        if families and "valid" in self.reader.layout.rules(title):
            codes = self.reader.numbers(title)
            found = [*(in_ranges(codes, ranges) for ranges in families.values()), np.isnan(codes)]
            return pd.Series(np.select(found, [*families, ""], OTHER_COMPLAINTS), dtype="str")
        labels = self.reader.labels(title)
        rows = labels[labels != ""].value_counts()
        common = labels.isin([*rows.index[rows >= _FEWEST][: MOST_GROUPS - 1], ""])
        if common.mean() < 0.9 and not are_bare_codes(labels):
            by_words = complaint_families(labels)
            if (by_words != OTHER_COMPLAINTS).mean() > min(0.5, common.mean()):
                return by_words
        return labels.where(common, OTHER_COMPLAINTS)

    def is_age(self, title: str) -> bool:
        return kind_of(title) == AGE or (
            title in self.reader.frame and dates.holds_birth_dates(self.fields.sample, title)
        )

    def labels(self, title: str) -> pd.Series:
        """The column's categories in words. Ages and birth dates give age bands, other measurements quarters."""
        reader = self.reader
        if title not in reader.frame:
            derived = self.age_band if title == AGE else self.complaint
            if derived is None:
                raise InputError(
                    f"No column in use gives the {title}. Choose one of the columns of {reader.table.name}."
                )
            return derived.rename(title)
        if self.is_age(title) and not self._is_code(title):
            age = Fields(reader, [title]).columns.get(title)
            if isinstance(age, np.ndarray) and len(np.unique(age)) > 12 and not np.nanmax(age) > 130:
                return age_bands(age).fillna("").rename(title)
        if title in self.plan.staff:
            return without_names(reader.labels(title), people=True)
        column = reader.labels(title).to_frame()
        declared.declare(column, {title: ()} if self._is_code(title) else {})
        return group_labels(column[title], ()).replace(values.NOT_RECORDED, "")

    def attribute(self, title: str, comparator: str) -> tuple[pd.Series, str]:
        """The column's labels, and the one that `comparator` names by code or label: by default the commonest."""
        labels = self.labels(title)
        if comparator and self._names_a_code(title, comparator):
            labels = self.reader.labels(title)
        if ((safe := safe_labels(labels)) != labels).mean() > 0.5:  # dates, ids or names
            labels = safe.astype("str").where(labels != "", "")
        rows = labels[labels != ""].value_counts()
        if not 2 <= len(rows) <= MOST_ATTRIBUTE_VALUES:
            raise InputError(
                f"“{title}” gives {counted(len(rows), 'group')} that can be named. An attribute needs from 2 to "
                f"{MOST_ATTRIBUTE_VALUES} groups: choose another column, or merge its values with a codebook."
            )
        chosen = self.rows_with(title, comparator) if comparator else (labels == rows.index[0]).to_numpy()
        named_labels = labels[chosen].unique()
        if len(named_labels) > 1 or (self.is_age(title) and (labels == named_labels[0]).sum() > chosen.sum()):
            raise InputError(f"The comparator of “{title}” must be one whole group: {quoted_values(labels)}.")
        return labels, str(named_labels[0])

    def rows_with(self, title: str, wanted: str) -> Mask:
        """The rows where a column has this code, label, band or complaint family."""
        if title in self.reader.frame and (found := self.reader.matches(title, wanted)).any():
            return found
        options = [self.labels(title)]
        if title == self.complaint_column and self.complaint is not None:
            options.append(self.complaint)
        for labels in options:
            if same := [
                label for label in labels.unique() if label and label_key(label) == label_key(wanted)
            ]:
                return labels.isin(same).to_numpy()
        raise InputError(f"“{title}” never holds “{wanted}”. It holds {quoted_values(options[-1])}.")

    def _names_a_code(self, title: str, comparator: str) -> bool:
        """Whether the comparator is one of a column's numbers, which are then codes and no measurement to band."""
        if title not in self.reader.frame or self.is_age(title) or is_id(title):
            return False
        if title in self.plan.staff or names_people(self.reader.frame[title]):
            return False
        return comparator.isdecimal() and bool(self.reader.matches(title, comparator).any())

    def _is_code(self, title: str) -> bool:
        if title in (*self.plan.sites, *self.plan.staff) or self.reader.layout.rules(title).get("category"):
            return True
        return declared.is_categorical(self.reader.frame[title]) or is_coded(title)


def group_choices(table: Table, plan: VisitPlan, title: str, families: bool) -> list[str]:
    """The labels that a comparator or a selection can name in a column, the commonest first."""
    reader = ColumnReader(table, plan.codebook, plan.missing)
    groups = Groups(reader, plan, Fields(reader, []))
    complaint = groups.complaint if families and title == groups.complaint_column else None
    labels = groups.labels(title) if complaint is None else complaint
    return [label for label in labels.value_counts().index[:500] if label]


def in_ranges(codes: Floats, ranges: list[list[int]]) -> Mask:
    """Where a code lies in any of these ranges, each given by its first and last code."""
    found = np.zeros(len(codes), dtype=bool)
    for first, last in ranges:
        found |= (codes >= first) & (codes <= last)
    return found
