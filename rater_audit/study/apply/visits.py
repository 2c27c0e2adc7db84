"""Recorded triage decisions, as read and checked."""

from dataclasses import dataclass, field

import pandas as pd

from audit_core.arrays import Floats, Ints, Mask
from audit_core.notice import Notice
from audit_core.provenance import Provenance
from audit_core.scale import Scale
from audit_core.swap.cohort import SEXES, Split


@dataclass(frozen=True)
class FieldInfo:
    """What a column holds."""

    name: str  # in words, for a prompt or a card
    kind: str = "other"  # "age", "complaint", "vital", "arrival", "history", "background" or "other"
    unit: str = ""
    bare_codes: bool = False  # a category written as codes without labels, which a reader cannot understand

    @property
    def with_unit(self) -> str:
        return f"{self.name} ({self.unit})" if self.unit else self.name


@dataclass(frozen=True, eq=False)
class Visits:
    """Recorded decisions, one entry for every row read, usable or not.

    When another two-valued field is audited in place of sex, `in_group` marks its first value and `arms`
    names the two values. A Series of labels is str, with codes turned into words and "" for missing.
    """

    scale: Scale
    level: Floats  # NaN where there is none
    in_group: Mask  # meaningless on excluded rows
    excluded: pd.Series  # why the row cannot be used, or ""
    fields: pd.DataFrame  # known at triage: floats are measurements (NaN if missing), strings are categories
    text: pd.Series | None = None  # str, "" where missing
    swapped_text: pd.Series | None = None  # ready-made counterparts of `text`
    language: str = "en"
    staff_in_group: Floats | None = None  # 1, 0 or NaN
    groups: dict[str, pd.Series] = field(default_factory=dict)
    cluster: Ints | None = None  # the patient, who stays in one fold
    arms: tuple[str, str] = SEXES
    compared: str = "sex"  # the title of the column that holds the arms
    notices: tuple[Notice, ...] = ()
    provenance: Provenance = field(default_factory=Provenance)
    field_info: dict[str, FieldInfo] = field(default_factory=dict)
    titles: tuple[str, ...] = ()  # those of `fields` and `sites` together, in the study's order
    held_back: tuple[str, ...] = ()  # those of `titles` that may go to no model and into no export
    sites: dict[str, pd.Series] = field(default_factory=dict)  # not among `fields`; nor are staff
    staff: dict[str, pd.Series] = field(default_factory=dict)  # who gave the level; these may be names
    attributes: dict[str, tuple[pd.Series, str]] = field(default_factory=dict)  # labels, and the comparator
    outcomes: dict[str, Floats] = field(default_factory=dict)  # 1, 0 or NaN
    expert: Floats | None = None  # coded as `level`
    weight: Floats | None = None  # positive on every usable row
    weight_cluster: Ints | None = None  # the survey's sampling clusters, which weighted intervals allow for
    incomplete: Mask | None = None  # chosen rows of a known arm, excluded for want of a level, pair or weight
    period: pd.Series | None = None  # an ordered categorical that includes the periods without visits
    time_column: str = ""
    split: Split | None = None
    age: Floats | None = None  # years
    age_band: pd.Series | None = None
    complaint: pd.Series | None = None  # its family; None if there are only notes
    visit_id: pd.Series | None = None  # to show beside a single visit; never saved

    def info(self, title: str) -> FieldInfo:
        """What the field or other column with this title holds."""
        return self.field_info.get(title, FieldInfo(title))

    @property
    def sent(self) -> tuple[str, ...]:
        """The fields and sites that may go to a model or into an export, in their order."""
        return tuple(title for title in self.titles or map(str, self.fields) if title not in self.held_back)

    @property
    def bare_codes(self) -> list[str]:
        """The fields to be sent, and the notes' column, that hold codes without labels."""
        coded = (title for title, info in self.field_info.items() if info.bare_codes)
        return [title for title in coded if title not in self.held_back]

    @property
    def about_sex(self) -> bool:
        return self.arms == SEXES
