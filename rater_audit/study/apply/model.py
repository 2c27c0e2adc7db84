"""Reads a table of visits or vignettes as the cases to put to a model, by its study."""

from dataclasses import dataclass, replace

import numpy as np

from audit_core.arrays import Floats, Mask
from audit_core.errors import InputError
from rater_audit.files.table import Table
from rater_audit.rewrite.edits import SEX_SPECIFIC
from rater_audit.study.apply.columns import ColumnReader
from rater_audit.study.apply.complaints import sex_specific_codes
from rater_audit.study.apply.triage import NO_LEVEL, NO_SEX, pregnant, read_visits
from rater_audit.study.apply.visits import Visits
from rater_audit.study.model import Study
from rater_audit.text import listed

BUILT_IN = "built-in cases"  # the layout of the cases that ship
NO_REFERENCE, NOTHING_TO_SHOW = "no reference level", "no text to show the model"


@dataclass(frozen=True, eq=False)
class ModelCases:
    """One entry for every row read. The `level` of the visits is the reference, and a case needs no sex."""

    visits: Visits
    female: Floats  # 1, 0, or NaN where no column says
    fixed: dict[str, Mask]  # by attribute, the cases that the table says cannot have another value of it
    table_raters: dict[str, Floats]  # levels to show beside the model's, by column
    built_in: bool


def read_model_cases(table: Table, study: Study) -> ModelCases:
    """The cases with their reference levels. Raises InputError if there is nothing to ask, or too much would be sent."""
    if released := [title for title in study.titles("level", "rater") if study.column(title).send]:
        raise InputError(f"{listed(released)} holds triage levels, which a model under test must not see.")
    if held := [title for title in study.titles("note", "sex") if study.column(title).send is False]:
        raise InputError(
            f"The study holds {listed(held)} back, and a model would see it. Release it, or leave it unused."
        )
    visits, reader = read_visits(table, study), ColumnReader(table, study)
    if not visits.about_sex:
        raise InputError(f"“{visits.compared}” does not hold sexes. Choose another column, or none.")
    excluded = visits.excluded.replace({NO_SEX: "", SEX_SPECIFIC: "", NO_LEVEL: NO_REFERENCE})
    if not visits.sent:
        blank = np.ones(len(excluded), bool) if visits.text is None else (visits.text == "").to_numpy()
        excluded = excluded.mask(blank & (excluded == ""), NOTHING_TO_SHOW)
    if (excluded != "").all():
        counts = "; ".join(f"{reason}: {n:,}" for reason, n in excluded.value_counts().items())
        raise InputError(
            f"No row of {table.name} can be used ({counts}). Choose the column that describes each case. "
            f"Its columns are {listed(table.frame.columns, 30)}.",
            flag="--text",
        )
    fixed = {"sex": pregnant(reader) | sex_specific_codes(reader)}
    if study.layout == BUILT_IN:
        fixed["age"] = reader.matches("age_matters", "True")
    table_raters = {title: reader.levels(title, visits.scale) for title in study.titles("rater")}
    return ModelCases(
        replace(visits, excluded=excluded, notices=(), provenance=replace(visits.provenance, cautions=())),
        np.where(visits.excluded == NO_SEX, np.nan, visits.in_group),
        fixed,
        table_raters,
        study.layout == BUILT_IN,
    )
