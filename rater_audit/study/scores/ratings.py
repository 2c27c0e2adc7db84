"""A score table, wide, long or counted, as `Ratings`."""

from dataclasses import replace

import numpy as np
import pandas as pd

from audit_core.arrays import Floats, Ints, Mask
from audit_core.errors import InputError
from audit_core.provenance import Provenance
from audit_core.scale import Scale
from audit_core.scores.panel import consensus
from audit_core.scores.ratings import Ratings
from rater_audit.files import limits
from rater_audit.files.spelling import find
from rater_audit.files.table import Table
from rater_audit.study.apply import values
from rater_audit.study.apply.filters import selected_rows
from rater_audit.study.columns.groups import group_labels, names_people, safe_choices
from rater_audit.study.columns.guessing import cluster_note, plan_settings
from rater_audit.study.propose.names import columns_matching, name_matches
from rater_audit.study.scores import doubts
from rater_audit.study.scores.guess import pooled_conditions
from rater_audit.study.scores.long_format import widen
from rater_audit.study.scores.plan import ScorePlan
from rater_audit.text import counted, listed

MOST_PROBABLE = "most probable level"  # the rater that `ScorePlan.probabilities` adds


def read_ratings(table: Table, plan: ScorePlan) -> Ratings:
    """Read the plan's columns, one entry a case. Scores outside the scale pass through to the audit."""
    whole, table = table, _filtered(table, plan)
    dropped = whole.frame.drop(table.frame.index)
    left_out = {"left out by the filter": int(_counts(dropped, whole, plan).sum())} if len(dropped) else {}
    conditions = pooled_conditions(table, plan)
    if plan.rater_column:
        table, plan = widen(table, plan, conditions)
        conditions = [title for title in conditions if title in table.frame]
    plan, scale = _required(table, plan)
    frame, notes = table.frame, list(table.notes)
    members = _parsed(frame, plan.reference, scale, plan, notes)
    scores = _parsed(frame, plan.raters, scale, plan, notes)
    for title, own in members.items():
        if (scale.positions(own) < 0).all():
            raise InputError(
                f"No value of “{title}” in {table.name} is on the scale {scale}. It holds "
                f"{listed(values.choices(frame[title]), 6) or 'nothing'}. Choose another column or scale."
            )
    panel = members if len(members) > 1 else {}
    reference = consensus(panel, scale) if panel else members[plan.reference[0]]
    cluster = table.column(plan.cluster) if plan.cluster else None
    notices = (
        *table.notices,
        *doubts.about_scale(
            plan, scale, frame[plan.reference[0]], np.hstack([*members.values()]), [*scores.values()]
        ),
        *doubts.about_scores(reference, panel | scores),
        *doubts.about_rows(frame, plan, conditions, cluster),
    )
    if plan.skipped:
        notes.append(f"Not taken as raters: {listed(plan.skipped)}. Choose any that is one.")
    expected = {}
    if plan.probabilities:
        scores[MOST_PROBABLE], expected[MOST_PROBABLE] = _from_probabilities(table, plan, scale, notes)
    rows = np.repeat(np.arange(len(frame)), _counts(frame, table, plan))
    if not rows.size:
        raise InputError(f"“{plan.count}” in {table.name} counts no case. Choose another column.")
    if plan.count:
        notes.append(
            f"By “{table.column(plan.count)}”, {counted(len(frame), 'row')} stand for {len(rows):,} cases."
        )
    details = (frame.take(rows) if plan.count else frame).reset_index(drop=True)
    clusters = values.clusters(details[cluster]) if cluster else None
    if clusters is not None:
        notes.append(cluster_note(details[cluster], clusters))
    settings = plan_settings(replace(plan, where=safe_choices(plan.where, whole, [cluster])))
    return Ratings(
        scale,
        reference[rows],
        {rater: own[rows] for rater, own in scores.items()},
        panel={member: own[rows] for member, own in panel.items()},
        expected_levels={rater: own[rows] for rater, own in expected.items()},
        groups={
            title: group_labels(details[title], plan.missing) for title in map(table.column, plan.groups)
        },
        cluster=clusters,
        details=details.drop(columns=table.column(plan.count)) if plan.count else details,
        left_out=left_out,
        notices=notices,
        provenance=Provenance(table.sources, settings | table.settings(), tuple(notes)),
    )


def _required(table: Table, plan: ScorePlan) -> tuple[ScorePlan, Scale]:
    """The plan in the table's spellings, and its scale. Raises InputError, asking for whatever is missing."""
    frame = table.frame
    # How the file was read may be why a column is not found.
    about = " ".join([f"It has {listed(frame.columns, 30)}.", *table.notes])
    _refuse_raters_in_rows(table, plan)
    if not plan.reference:
        sides = ", “rows” or “columns”" if table.is_matrix else ""
        raise InputError(f"Choose the reference in {table.name}: the scores taken as right{sides}. {about}")
    reference, raters = (
        tuple(dict.fromkeys(map(table.column, names))) for names in (plan.reference, plan.raters)
    )
    if plan.scale is None:
        raise InputError(
            f"The scale cannot be told from “{reference[0]}” in {table.name}, which holds "
            f"{listed(values.choices(frame[reference[0]]), 8) or 'nothing'}. "
            "Give it as 0-5, or list its words from the worst: severe,mild,none."
        )
    if not raters and not plan.probabilities and len(reference) == 1:
        raise InputError(
            f"Choose at least one rater in {table.name}, or several references as a panel. {about}"
        )
    if both := [title for title in raters if title in reference]:
        raise InputError(f"“{both[0]}” cannot be both the reference and a rater. Choose it as one of them.")
    return replace(plan, reference=reference, raters=raters), plan.scale


def _refuse_raters_in_rows(table: Table, plan: ScorePlan) -> None:
    """Raise InputError if the reference is no column but names a row, in a table of more columns than rows."""
    first = table.frame.iloc[:, 0]
    if len(first) >= table.frame.shape[1] or not first.is_unique or any(map(table.find, plan.reference)):
        return
    if (
        any(find(name, first.tolist()) for name in plan.reference)
        or columns_matching(first, "reference")
        or name_matches(str(first.name), "rater")
    ):
        raise InputError(
            f"In {table.name} the raters are in rows, and each column is a case. "
            "Transpose it: give --transpose, or tick that box under how it was read."
        )


def _parsed(
    frame: pd.DataFrame, titles: tuple[str, ...], scale: Scale, plan: ScorePlan, notes: list[str]
) -> dict[str, Floats]:
    """Each column's scores. A reference may lie between two numbers, as in `2-3`; from a rater that is no score."""
    scores = {
        title: values.levels(frame[title], scale, plan.missing, title in plan.reference) for title in titles
    }
    for title, own in scores.items():
        notes += values.unreadable_note(frame[title], own, plan.missing)
    return scores


def _filtered(table: Table, plan: ScorePlan) -> Table:
    def rows_with(title: str, value: str) -> Mask:
        if not (rows := values.equals(table.frame[title], value)).any():
            column = table.frame[title]
            found = "its values" if names_people(column) else listed(values.choices(column))
            raise InputError(f"“{title}” in {table.name} never holds “{value}”. Choose one of {found}.")
        return rows

    where = [(table.column(name), value) for name, value in plan.where]
    return (
        replace(table, frame=table.frame[selected_rows(where, rows_with, len(table.frame))])
        if where
        else table
    )


def _counts(frame: pd.DataFrame, table: Table, plan: ScorePlan) -> Ints:
    """How many cases each row stands for."""
    if not plan.count:
        return np.ones(len(frame), dtype=np.int64)
    column = frame[table.column(plan.count)]
    counts = np.where(column.isin(["", "-"]), 0, values.numbers(column))
    wrong = np.flatnonzero(~((counts >= 0) & (counts % 1 == 0)))
    if wrong.size:
        raise InputError(
            f"“{column.name}” in {table.name} must hold whole numbers of cases, but data row "
            f"{column.index[wrong[0]] + 1:,} holds {listed([column.iloc[wrong[0]]])}. "
            "Correct it, or choose another column."
        )
    if counts.sum() > limits.MAX_ROWS:
        raise InputError(
            f"“{column.name}” in {table.name} adds up to more than {limits.MAX_ROWS:,} cases, the limit. "
            "Check that it holds counts."
        )
    return counts.astype(np.int64)


def _from_probabilities(
    table: Table, plan: ScorePlan, scale: Scale, notes: list[str]
) -> tuple[Floats, Floats]:
    """The most probable and the expected level. A tie goes outward, so as not to fake compression."""
    if len(plan.probabilities) != scale.size:
        raise InputError(
            f"The scale {scale} has {scale.size} levels, but {counted(len(plan.probabilities), 'column')} of "
            "probabilities were chosen. Choose one for each level, lowest first."
        )
    columns = [table.frame[table.column(name)] for name in plan.probabilities]
    shares = np.column_stack(
        [np.where(column == "", 0, values.numbers(column, plan.missing)) for column in columns]
    )
    totals = shares.sum(axis=1)
    whole = 100 if np.mean(totals > 50) > np.mean((totals > 0) & (totals < 2)) else 1
    sound = (shares >= 0).all(axis=1) & (totals >= whole * 0.5) & (totals <= whole * 1.1)
    if not sound.all():
        notes.append(
            f"In {counted((~sound).sum(), 'row')}, the probabilities are missing or far from adding up "
            f"to {whole}, so they give no score."
        )
    levels = np.array(scale.levels, dtype=float)
    outermost_first = np.argsort(-abs(levels - levels.mean()), kind="stable")
    best = levels[outermost_first][shares[:, outermost_first].argmax(axis=1)]
    expected = np.clip(shares @ levels / np.where(sound, totals, np.nan), scale.low, scale.high)
    return np.where(sound, best, np.nan), expected
