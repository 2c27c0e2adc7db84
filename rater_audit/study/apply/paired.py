"""Reads a table of items that were scored in several versions, one row for each score, by its study alone."""

from dataclasses import replace

import numpy as np
import pandas as pd

from audit_core.arrays import Ints, Mask
from audit_core.errors import InputError
from audit_core.swap.cohort import SEXES
from audit_core.swap.paired import BLANK, ScoredVersions
from rater_audit.files.table import Table
from rater_audit.study.apply import values
from rater_audit.study.apply.columns import MOST_ATTRIBUTE_VALUES, ColumnReader, first_reason
from rater_audit.study.apply.levels import read_levels
from rater_audit.study.apply.provenance import provenance_of
from rater_audit.study.model import Study
from rater_audit.study.roles import Role
from rater_audit.study.version_ids import VersionId, read_id
from rater_audit.text import listed

WITHOUT_A_LEVEL = ("no level was given", "the level could not be read", "the level is not on the scale")
_REQUIRED: dict[Role, str] = {
    "item": "says which item a row scores",
    "attribute": "differs between an item's versions, such as sex",
    "level": "holds the level",
}


def read_versions(table: Table, study: Study) -> ScoredVersions:
    """The chosen rows that have an item, and a count by reason of the rows that cannot be used."""
    reader, frame, notes = ColumnReader(table, study), table.frame, list[str]()
    for role, meaning in _REQUIRED.items():
        if not study.title(role):
            raise reader.lacking(f"the column of {table.name} that {meaning}", f"--{role}")
    item_title, level_title = str(study.title("item")), str(study.title("level"))
    scale, level = read_levels(reader, level_title, notes)
    item, cluster, synthetic = read_items(frame[item_title])
    if cluster is not None:
        notes.append(
            f"“{item_title}” holds exported ids, which say which rows are versions of one visit and patient."
        )
    if patient := study.title("patient"):
        cluster = values.clusters(frame[patient])
        notes.append(f"Items with the same “{patient}” are not counted as independent.")
    if pooled := study.titles("condition"):
        notes.append(f"Rows with different values of {listed(pooled)} are audited together.")

    selected, offsets = reader.selected_rows(), scale.offsets(level)
    no_level = values.blank(frame[level_title], reader.missing_codes(level_title))
    reasons = {
        "not among the rows chosen": ~selected,
        "no item, or a damaged id": item < 0,
        **dict(zip(WITHOUT_A_LEVEL, (no_level, np.isnan(level), offsets < 0), strict=True)),
    }
    reason, rows = first_reason(reasons), selected & (item >= 0)
    from_most_urgent = offsets if scale.worst == "low" else scale.size - 1 - offsets
    scorer, by = study.title("scorer"), study.title("by")
    provenance = provenance_of(reader, notes, noun="item")
    sources = tuple(replace(source, synthetic=source.synthetic or synthetic) for source in table.sources)
    return ScoredVersions(
        scale,
        item[rows],
        np.where(offsets < 0, np.nan, from_most_urgent)[rows],
        {title: _attribute(reader, title, rows) for title in study.titles("attribute")},
        None if cluster is None else cluster[rows],
        scorer=values.clusters(frame[scorer])[rows] if scorer else None,
        by=(by, reader.shown_labels(by).replace("", BLANK)[rows]) if by else None,
        sex_attribute=next((t for t in study.titles("attribute") if study.column(t).topic == "sex"), ""),
        excluded={why: int((reason == why).sum()) for why in reasons},
        provenance=replace(provenance, sources=sources),
        ids=None if are_exported_ids(frame[item_title]) else values.case_ids(frame[item_title])[rows],
    )


def read_items(cells: pd.Series) -> tuple[Ints, Ints | None, bool]:
    """Each row's item, or -1. Exported ids also give each row's patient, and whether the visits were synthetic."""
    if not are_exported_ids(cells):
        return np.where(values.blank(cells), -1, values.clusters(cells)), None, False
    ids = [read_id(text) or VersionId(-1, -1, False, False, False) for text in cells]
    item, patient, *_, synthetic = np.array(ids).T
    return item, patient, bool(synthetic.any())


def are_exported_ids(cells: pd.Series) -> bool:
    """Whether a column holds the ids that an export of pairs wrote."""
    return any(map(read_id, cells.iloc[:50]))


def with_exported_sex(table: Table) -> Table:
    """The table with the column `sex` that exported ids imply, for a scorer who sent back only ids and levels."""
    if (ids := next((cells for _, cells in table.frame.items() if are_exported_ids(cells)), None)) is None:
        return table
    found = map(read_id, ids)
    implied = values.as_column(SEXES[not id.first_arm] if id and id.about_sex else "" for id in found)
    if not (title := table.find("sex")):
        return replace(table, frame=table.frame.assign(sex=implied)) if (implied != "").any() else table
    stated = table.frame[title].str.lower()
    if clashes := int((stated.isin(SEXES) & (implied != "") & (stated != implied)).sum()):
        raise InputError(
            f"In {clashes:,} rows of {table.name}, “{title}” is not the sex that was exported under that id. "
            "The columns may have been sorted apart. Ask for the file again."
        )
    return table


def _attribute(reader: ColumnReader, title: str, rows: Mask) -> tuple[pd.Series, str]:
    """The value of each of these rows, by its place in the table, and the comparator as the table spells it."""
    labels = reader.shown_labels(title).replace("", BLANK)
    if labels.nunique() > MOST_ATTRIBUTE_VALUES:
        raise InputError(
            f"“{title}” has {labels.nunique():,} values. An attribute can have {MOST_ATTRIBUTE_VALUES}."
        )
    comparator = reader.rows_with(title, reader.study.column(title).comparator or BLANK)
    return labels[rows], str(labels[comparator].iloc[0])
