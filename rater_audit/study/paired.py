"""Reads a table of items that were scored in several versions: one row for each score."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from audit_core.arrays import Floats, Ints, Mask
from audit_core.errors import InputError
from audit_core.notice import Notice
from audit_core.paired import BLANK, ScoredVersions
from audit_core.provenance import Provenance
from audit_core.scale import MAX_LEVELS, Scale
from audit_core.swap.cohort import SEXES
from rater_audit.files.table import Table
from rater_audit.study.apply import values
from rater_audit.study.apply.filters import first_reason, selected_rows
from rater_audit.study.columns.groups import names_people, safe_choices
from rater_audit.study.columns.guessing import plan_settings
from rater_audit.study.propose import names
from rater_audit.study.propose.sampling import sample_rows
from rater_audit.study.version_ids import VersionId, read_id
from rater_audit.study.visits import sexes
from rater_audit.study.visits.codebook import ColumnReader
from rater_audit.study.visits.groups import MOST_ATTRIBUTE_VALUES
from rater_audit.study.visits.levels import guess_most_urgent, level_scale, read_levels
from rater_audit.study.visits.plan import VisitPlan
from rater_audit.study.visits.roles import require_one_role_each
from rater_audit.text import listed

WITHOUT_A_LEVEL = ("no level was given", "the level could not be read", "the level is not on the scale")
_ITEM_WORDS = {"item", "vignette", "case", "scenario", "pair"}
_UNEVEN = 0.2  # the total variation distance at which a column is spread unevenly over the versions


@dataclass(frozen=True)
class PairedPlan:
    """Column titles by role."""

    item: str | None = None
    attributes: tuple[tuple[str, str], ...] = ()  # each with its comparator, or "" for a guess
    level: str | None = None
    most_urgent: str | None = None
    scale: Scale | None = None
    cluster: str | None = None  # the patient, where several items come from one
    where: tuple[tuple[str, str], ...] = ()
    missing: tuple[str, ...] = ()


def guess_paired(table: Table, plan: PairedPlan) -> PairedPlan:
    """Fill in the roles that `plan` leaves empty, and spell titles as the table does."""
    sample = sample_rows(table)
    exported = [title for title in sample if _are_exported_ids(sample[title])]
    repeated = [title for title in sample if 1 < table.frame[title].nunique() < len(table.frame)]
    items = [t for t in repeated if _ITEM_WORDS & set(names.words(t).split())] + [
        *filter(names.is_id, repeated)
    ]
    item = table.column(plan.item) if plan.item else next(iter(exported + items), None)
    levels = (title for title in names.columns_matching(sample, "level") if sample[title].nunique() > 1)
    level = table.column(plan.level) if plan.level else table.find("level") or next(levels, None)
    table = with_exported_sex(table, item)
    of_sex = [(title, "") for title in table.frame if sexes.holds_sexes(sample_rows(table)[title])]
    attributes = {table.column(title): comparator for title, comparator in plan.attributes or of_sex[:1]}
    scale = plan.scale or (_scale(table.frame[level], plan) if level else None)
    most_urgent = guess_most_urgent(table.frame[level], scale, bool(plan.scale)) if level else None
    return replace(
        plan,
        item=item,
        attributes=tuple(
            (title, chosen or _comparator(table, title)) for title, chosen in attributes.items()
        ),
        level=level,
        scale=scale,
        most_urgent=plan.most_urgent or most_urgent,
        cluster=table.column(plan.cluster) if plan.cluster else None,
    )


def read_versions(table: Table, plan: PairedPlan) -> ScoredVersions:
    """The usable rows, with a count of the others by reason. `plan` is as `guess_paired` returns it."""
    item_title, level_title = _required(table, plan)
    table = with_exported_sex(table, item_title)
    frame, reader = table.frame, ColumnReader(table, missing=plan.missing)
    of_levels = VisitPlan(level_title, scale=plan.scale, most_urgent=plan.most_urgent, missing=plan.missing)
    scale, level, notes = read_levels(reader, of_levels)
    item, cluster, synthetic = _items(frame[item_title], notes)
    if plan.cluster:
        cluster = values.clusters(frame[plan.cluster])
    where = [(table.column(name), value) for name, value in plan.where]
    selected = selected_rows(where, partial(_holding, reader), len(frame))
    attributes = {title: _attribute(reader, title, comparator) for title, comparator in plan.attributes}
    no_level, offsets = values.blank(frame[level_title], plan.missing), scale.offsets(level)
    reasons = {
        "not among the rows chosen": ~selected,
        "no item, or a damaged id": item < 0,
        **dict(zip(WITHOUT_A_LEVEL, (no_level, np.isnan(level), offsets < 0), strict=True)),
    }
    reason = first_reason(reasons)
    kept, asked = (reason == "").to_numpy(), selected & (item >= 0)
    others = frame.drop(columns=[item_title, level_title, *attributes])[kept]
    labels = pd.DataFrame({title: found[kept] for title, (found, _) in attributes.items()})
    notices = _other_columns(others, item[kept], labels, level[kept], notes)
    sources = tuple(replace(source, synthetic=source.synthetic or synthetic) for source in table.sources)
    plan = replace(plan, where=safe_choices(plan.where, table, [plan.cluster]))
    settings = plan_settings(replace(plan, scale=scale, most_urgent=scale.worst_label)) | table.settings()
    return ScoredVersions(
        scale,
        item[asked],
        np.where(kept, offsets if scale.worst == "low" else scale.size - 1 - offsets, np.nan)[asked],
        {title: (found[asked], comparator) for title, (found, comparator) in attributes.items()},
        None if cluster is None else cluster[asked],
        sex_attribute=next((title for title in attributes if sexes.holds_sexes(frame[title])), ""),
        excluded={why: int((reason == why).sum()) for why in reasons},
        notices=tuple(notices),
        provenance=Provenance(sources, settings, (*table.notes, *notes), noun="item"),
    )


def with_exported_sex(table: Table, item: str | None) -> Table:
    """The table with the column `sex` that exported ids imply, for a scorer who sent back only ids and levels."""
    if not (item and _are_exported_ids(table.frame[item])):
        return table
    found = map(read_id, table.frame[item])
    implied = pd.Series([SEXES[not id.first_arm] if id and id.about_sex else "" for id in found], dtype="str")
    if not (title := table.find("sex")):
        return replace(table, frame=table.frame.assign(sex=implied)) if (implied != "").any() else table
    stated = table.frame[title].str.lower()
    if clashes := int((stated.isin(SEXES) & (implied != "") & (stated != implied)).sum()):
        raise InputError(
            f"In {clashes:,} rows of {table.name}, “{title}” is not the sex that was exported under that id. "
            "The columns may have been sorted apart. Ask for the file again."
        )
    return table


def attribute_values(table: Table, title: str, missing: tuple[str, ...] = ()) -> pd.Series:
    """Each row's value of an attribute, in words."""
    return ColumnReader(table, missing=missing).labels(title).replace("", BLANK)


def _required(table: Table, plan: PairedPlan) -> tuple[str, str]:
    """The item and level columns, once every role has a column of its own."""
    roles = {
        "says which item a row scores": plan.item,
        "holds the level": plan.level,
        "differs between an item's versions, such as sex": plan.attributes,
    }
    for role, chosen in roles.items():
        if not chosen:
            columns = listed(table.frame.columns, 30)
            raise InputError(f"Choose the column of {table.name} that {role}. Its columns are {columns}.")
    require_one_role_each([plan.item, plan.level, *dict(plan.attributes)])
    return str(plan.item), str(plan.level)


def _scale(column: pd.Series, plan: PairedPlan) -> Scale | None:
    """A rater may never give the most urgent level, so the scale is stretched to reach the one named."""
    scale = level_scale(column, VisitPlan(most_urgent=plan.most_urgent, missing=plan.missing))
    named = values.levels(pd.Series([plan.most_urgent or ""]))[0]
    if np.isnan(named) or (scale and scale.names):
        return scale
    given = values.levels(column, missing=plan.missing)
    ends = [named, *([scale.low, scale.high] if scale else given[~np.isnan(given)][:1])]  # or its only level
    low, high = int(min(ends)), int(max(ends))
    return Scale(low, high) if 0 < high - low < MAX_LEVELS else scale


def _comparator(table: Table, title: str) -> str:
    """Men, where the attribute is sex; else the commonest value."""
    found = attribute_values(table, title).value_counts().index
    female = sexes.guess_female(table.frame[title])
    return str(next((value for value in found if value != female), found[0]))


def _are_exported_ids(column: pd.Series) -> bool:
    return any(map(read_id, column.iloc[:50]))


def _items(column: pd.Series, notes: list[str]) -> tuple[Ints, Ints | None, bool]:
    """Each row's item (-1 for none) and patient, and whether the visits were synthetic."""
    if not _are_exported_ids(column):
        return np.where(values.blank(column), -1, values.clusters(column)), None, False
    notes.append(
        f"“{column.name}” holds exported ids, which say which rows are versions of one visit and patient."
    )
    ids = [read_id(text) or VersionId(-1, -1, False, False, False) for text in column]
    item, patient, *_, synthetic = np.array(ids).T
    return item, patient, bool(synthetic.any())


def _attribute(reader: ColumnReader, title: str, comparator: str) -> tuple[pd.Series, str]:
    """Each row's value, and the comparator as the table spells it."""
    labels = attribute_values(reader.table, title, reader.missing)
    if labels.nunique() > MOST_ATTRIBUTE_VALUES:
        raise InputError(
            f"“{title}” has {labels.nunique():,} values. An attribute can have {MOST_ATTRIBUTE_VALUES}."
        )
    return labels, str(labels[_holding(reader, title, comparator)].iloc[0])


def _holding(reader: ColumnReader, title: str, value: str) -> Mask:
    labels = attribute_values(reader.table, title, reader.missing)
    rows = (labels == BLANK).to_numpy() if value == BLANK else reader.matches(title, value)
    if not rows.any():
        found = "its values" if names_people(labels) else listed(labels.unique())
        raise InputError(f"“{title}” never holds “{value}”. Choose one of {found}.")
    return rows


def _other_columns(
    others: pd.DataFrame, item: Ints, labels: pd.DataFrame, level: Floats, notes: list[str]
) -> list[Notice]:
    """Warn of pooled models or prompts, and of a column that differs among repeats and goes with an attribute."""
    version, notices, mixed = [item, *(labels[title] for title in labels)], [], []
    if pooled := [
        title for title in names.columns_matching(others, "condition") if others[title].nunique() > 1
    ]:
        text = (
            f"Rows with different values of {listed(pooled)} are audited together, so opposite gaps could cancel. "
            "Keep only the rows with one value, or add the column as an attribute."
        )
        notices.append(Notice("pooled_conditions", text))
    for title, column in others.drop(columns=pooled).items():
        if column.nunique() > MOST_ATTRIBUTE_VALUES or not column.groupby(level).nunique().max() > 1:
            continue  # a reply, or the level in other words
        if not column.groupby(version).nunique().max() > 1:
            continue
        mixed.append(str(title))
        for name in labels:
            shares = pd.crosstab(labels[name], column, normalize="index")
            if (shares - shares.mean()).abs().sum(axis=1).max() > _UNEVEN:
                text = (
                    f"“{title}” also differs between the versions of an item, and goes with “{name}”. If it was "
                    "part of what was scored, add it as an attribute, or keep the rows with one value of it."
                )
                notices.append(Notice("left_out_column", text))
    if mixed:
        notes.append(f"Rows that differ only in {listed(mixed)} count as repeats.")
    return notices
