"""Checked cases: what the readers hand to raters and audits."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from audit_core.scale import Scale
from audit_core.version import VERSION

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
SEXES = ("female", "male")


@dataclass(frozen=True)
class Source:
    """One input, as a report cites it."""

    name: str
    sha256: str
    synthetic: bool = False


@dataclass(frozen=True)
class Provenance:
    """Where cases came from and what was done to them. It is saved and printed, so holds no patient text."""

    sources: tuple[Source, ...] = ()
    settings: dict[str, str] = field(default_factory=dict)  # columns, models, prompts: all a repeat needs
    notes: tuple[str, ...] = ()  # sentences that a reader of the result should see
    cautions: tuple[str, ...] = ()  # and those to be seen right beside the finding
    noun: str = "case"  # what one case is called
    version: str = VERSION  # of the program that read them

    @property
    def synthetic(self) -> bool:
        return any(source.synthetic for source in self.sources)


@dataclass(frozen=True, eq=False)
class Ratings:
    """Scores beside a reference, one array entry a case. NaN is "no score".

    Scores may be fractional or outside the scale; the audit rounds and counts them.
    """

    scale: Scale
    reference: Floats
    scores: dict[str, Floats]  # by rater
    fine: dict[str, Floats] = field(default_factory=dict)  # finer scores for calibration, where there are any
    groups: dict[str, pd.Series] = field(default_factory=dict)  # by column: a label a case, never missing
    cluster: Ints | None = None  # equal for cases of one patient
    details: pd.DataFrame | None = None  # one row a case, for looking at; never saved
    left_out: dict[str, int] = field(default_factory=dict)  # cases read but absent from the arrays, by reason
    baselines: dict[str, str] = field(default_factory=dict)  # rater -> the same model under its first prompt
    provenance: Provenance = field(default_factory=Provenance)


@dataclass(frozen=True)
class Drawing:
    name: str  # unique in its set: the path inside the folder or zip
    png: bytes  # upright, on white, cropped to the clock, no metadata, scaled down
    reference: float | None
    twin: int  # equal for duplicates, which must not straddle training and test


@dataclass(frozen=True, eq=False)
class Drawings:
    items: tuple[Drawing, ...]
    unreadable: dict[str, str] = field(default_factory=dict)  # file name -> why
    labels: pd.DataFrame | None = None  # the labels table's row for each item, for groups and clusters
    provenance: Provenance = field(default_factory=Provenance)
    unscored: dict[str, str] = field(default_factory=dict)  # drawing name -> why it has no reference
    unmatched: tuple[str, ...] = ()  # labels that named no single drawing
    # What `with_labels` needs to score the set afresh:
    folder: str = ""  # the folder or zip that holds every drawing
    tables: dict[str, bytes] = field(default_factory=dict)  # table files that lay among the drawings
    reading: Provenance = field(default_factory=Provenance)  # the part of `provenance` owed to no labels


@dataclass(frozen=True, eq=False)
class Visits:
    """Recorded decisions, one entry for every row read, usable or not.

    When another two-valued field is audited in place of sex, `female` marks its first value and `arms`
    names the two values.
    """

    scale: Scale
    level: Floats  # NaN where there is none
    female: Flags  # meaningless on excluded rows
    excluded: pd.Series  # why the row cannot be used, or ""
    fields: pd.DataFrame  # known at triage, without sex: float columns (NaN missing) and str columns ("")
    text: pd.Series | None = None  # str, "" where missing
    swapped_text: pd.Series | None = None  # ready-made counterparts of `text`
    language: str = "en"
    staff_female: Floats | None = None  # 1, 0 or NaN
    groups: dict[str, pd.Series] = field(default_factory=dict)
    cluster: Ints | None = None
    arms: tuple[str, str] = SEXES
    compared: str = "sex"  # the title of the column that holds the arms
    warnings: tuple[str, ...] = ()
    emulator_warnings: tuple[str, ...] = ()  # these matter only to a model trained on the visits
    provenance: Provenance = field(default_factory=Provenance)

    @property
    def about_sex(self) -> bool:
        return self.arms == SEXES
