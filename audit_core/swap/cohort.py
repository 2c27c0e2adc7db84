"""The input of the swap audit: recorded decisions as arrays and frames."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from audit_core.arrays import Floats, Ints, Mask
from audit_core.groups import FOLDS, assign_folds
from audit_core.pairing import CaseKeys, record_hashes
from audit_core.scale import Scale
from audit_core.swap.words import Denial, NoteTokens

SEXES = ("female", "male")
MANY_VISITS = 60_000  # from here on, three folds serve as well as five


class Split(NamedTuple):
    """A date, such as that of an intervention, and the side of it on which each visit lies."""

    date: str  # as YYYY-MM-DD
    position: float  # among the periods: 0 is the middle of the first, and 0.5 its end
    side: Ints  # 0 before the date, 1 from that date on, and -1 if the visit's own date does not tell

    @property
    def sides(self) -> tuple[Mask, Mask]:
        """The visits before the date, and those from that date on."""
        return self.side == 0, self.side == 1


@dataclass(frozen=True, eq=False)
class Cohort:
    """The visits to compare, one entry each. Every visit is in the group or in the comparator.

    A Series of labels holds strings, with "" for a missing one.
    """

    scale: Scale
    level: Ints  # as recorded, in steps from the most urgent
    in_group: Mask
    fields: pd.DataFrame  # known at triage: floats are measurements (NaN if missing), strings are categories
    text: pd.Series | None = None  # the notes, without the words that mark the group
    has_cue: Mask | None = None  # whether the note as written marks the group
    denial: Denial = field(default_factory=Denial)
    age_fields: tuple[str, ...] = ()
    complaint_fields: tuple[str, ...] = ()
    cluster: Ints | None = None  # the patient, numbered from 0
    visit_id: pd.Series | None = None
    sites: dict[str, pd.Series] = field(default_factory=dict)
    staff: dict[str, pd.Series] = field(default_factory=dict)  # who gave the level; never shown
    staff_in_group: Floats | None = None  # 1, 0 or NaN
    subgroups: dict[str, pd.Series] = field(default_factory=dict)  # labels to break the gap down by
    period: str | None = None  # the key of `subgroups` that is time, as an ordered categorical
    split: Split | None = None
    attributes: dict[str, tuple[pd.Series, str]] = field(default_factory=dict)  # labels, and the comparator
    outcomes: dict[str, Floats] = field(default_factory=dict)  # 1, 0 or NaN; never learnt from
    expert: Ints | None = None  # an expert's level, counted like `level`; -1 if there is none
    survey_weight: Floats | None = None
    survey_cluster: Ints | None = None  # the survey's primary sampling unit, numbered from 0
    reply: Ints | None = None  # equal for visits with the same prompt, which a model answered once
    excess_loss: float = 0  # see UnevenLoss.excess: between the arms, in the rows that lack a level
    attribute_loss: dict[tuple[str, str], float] = field(default_factory=dict)  # the same, by group
    names: dict[str, str] = field(default_factory=dict)  # columns in words, where their titles are codes
    arms: tuple[str, str] = SEXES  # the names of the group and of the comparator

    @cached_property
    def weight(self) -> Floats:
        """The survey weights scaled to a mean of 1, and rounded so that their unit cannot sway a tree's split."""
        if self.survey_weight is None:
            return np.ones(len(self.level))
        return (self.survey_weight / self.survey_weight.mean()).astype(np.float32).astype(float)

    @property
    def arm_rows(self) -> dict[str, Mask]:
        """The visits recorded in the group and those recorded in the comparator, by the name of each."""
        return dict(zip(self.arms, (self.in_group, ~self.in_group), strict=True))

    @property
    def periods(self) -> pd.Series | None:
        """Each visit's period, if the gap is followed over time."""
        return None if self.period is None else self.subgroups[self.period]

    @cached_property
    def keys(self) -> CaseKeys:
        """The visits, known by what was recorded before they got a level."""
        return CaseKeys.of_records(
            record_hashes(self.fields, self.text, self.in_group), self.visit_id, self.cluster
        )

    @cached_property
    def notes(self) -> NoteTokens | None:
        return None if self.text is None else NoteTokens(self.text, self.denial)

    def folds(self, seed: int) -> Ints:
        """A fold for each visit. A patient stays in one fold, and each site and staff member is spread over all."""
        places = [pd.factorize(labels)[0] for labels in (self.staff | self.sites).values()]
        count = FOLDS if len(self.level) < MANY_VISITS else 3
        return assign_folds(len(self.level), self.cluster, seed, count, places)
