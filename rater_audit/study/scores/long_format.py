"""Reshape a long table of item, rater and score to one row an item and one column a rater."""

from dataclasses import replace

import pandas as pd

from audit_core.arrays import Ints
from audit_core.errors import InputError
from audit_core.notice import Notice
from rater_audit.files import limits
from rater_audit.files.spelling import find, without_point_zero
from rater_audit.files.table import Table
from rater_audit.study.apply import values
from rater_audit.study.propose.names import name_matches
from rater_audit.study.scores.plan import ScorePlan
from rater_audit.text import counted, listed

_STRAY = 0.05  # up to this share of rows may repeat an item and a rater by accident


def rater_names(column: pd.Series) -> pd.Series:
    """Who gave each row's score, each in one spelling; "" for nobody."""
    names = values.labels(column, absent="")
    return names.map({name: without_point_zero(name) for name in names.unique()})


def widen(table: Table, plan: ScorePlan, conditions: list[str]) -> tuple[Table, ScorePlan]:
    """The wide table, with notes on what was done, and the plan that reads it.

    If items were scored in several runs, each run of an item is a row, and the item is the cluster.
    """
    if not (plan.item and plan.rater_column and plan.score_column) or plan.count:
        raise InputError(
            f"To read {table.name} in long format, choose an item, a rater and a score column, and no count. "
            f"Its columns are {listed(table.frame.columns, 30)}."
        )
    item, rater, score = map(table.column, (plan.item, plan.rater_column, plan.score_column))
    if len({item, rater, score}) < 3:
        raise InputError(f"The item, rater and score of {table.name} must be three different columns.")
    frame = table.frame.reset_index(drop=True)
    items, who = values.clusters(frame[item]), rater_names(frame[rater])
    plan, chosen = _resolved(table, plan, rater, [name for name in who.unique() if name])
    own_columns = [name for name in plan.reference if name not in chosen]
    about = frame.drop(columns=[rater, score])
    pairs = pd.DataFrame({"item": items, "rater": who.where(who.isin(chosen))})
    scored_once = [name for name, own in pairs.groupby("rater")["item"] if own.is_unique]
    fixed_reference = all(
        _differing(frame[name], items) == 0 if name in own_columns else name in scored_once
        for name in plan.reference
    )
    runs = _runs(replace(table, frame=about), pairs, conditions, fixed_reference)
    # Whoever scored each item once joins the item's first run here, and is copied to its other runs below.
    runs = runs.mask(who.isin(scored_once) | pairs["rater"].isna())
    runs = runs.fillna(runs.groupby(items).transform("min")).fillna(0)
    rows = pairs.assign(run=runs).groupby(["item", "run"]).ngroup().to_numpy()
    limits.check_table_shape(f"{table.name}, with a column for each rater,", rows.max() + 1, len(chosen))
    repeats = (pairs.assign(item=rows).duplicated() & pairs["rater"].notna()).to_numpy()
    row_items = pd.Series(items).groupby(rows).first()
    by_rater = dict(iter(frame[score].set_axis(rows)[~repeats].groupby(who[~repeats].to_numpy())))
    scores = pd.DataFrame({name: by_rater[name].reindex(row_items.index) for name in chosen}, row_items.index)
    notes, notices = [], []
    if len(row_items) > items.max() + 1:
        scores[scored_once] = scores[scored_once].groupby(row_items).transform("first")
        notes.append(
            f"Items were scored in several runs. All are audited: {counted(items.max() + 1, 'item')} make "
            f"{len(row_items):,} cases. A run that a rater lacks counts as unscored, unless it scored each item once."
        )
        plan = replace(plan, cluster=item) if plan.cluster is None else plan
    if (who == "").any():
        notes.append(f"{counted((who == '').sum(), 'row')} without a “{rater}” gave no score.")
    if repeats.any():
        doubt = (
            f"Only a rater's first score of an item was used: {counted(repeats.sum(), 'repeat')} left out."
        )
        notices.append(Notice("repeated_scores", doubt))
    for title in own_columns:
        if differ := _differing(frame[title], rows):
            doubt = f"“{title}” differs within {counted(differ, 'item')}; the first value was used."
            notices.append(Notice("repeated_scores", doubt))
    wide = about.mask(about == "").groupby(rows).first().drop(columns=chosen, errors="ignore")
    wide = pd.concat([wide, scores], axis=1).fillna("")
    wide.attrs = frame.attrs
    return replace(table, frame=wide, notes=(*table.notes, *notes), notices=(*table.notices, *notices)), plan


def _resolved(table: Table, plan: ScorePlan, rater: str, offered: list[str]) -> tuple[ScorePlan, list[str]]:
    """The plan in the table's spellings, and those of its references and raters that are values of `rater`."""

    def resolve(name: str, column: str | None = None) -> str:
        if found := find(name, offered) or column:
            return found
        raise InputError(
            f"“{rater}” in {table.name} never holds “{name}”. Choose among {listed(offered, 30)}."
        )

    if not plan.reference:
        raise InputError(f"Choose the reference in {table.name}: a column, or any of {listed(offered, 30)}.")
    limits.check_table_shape(f"{table.name}, with a column for each rater,", 0, len(plan.raters))
    reference = tuple(resolve(name, table.find(name)) for name in plan.reference)
    raters = tuple(map(resolve, plan.raters))
    chosen = [name for name in dict.fromkeys((*reference, *raters)) if name in offered]
    return replace(plan, reference=reference, raters=raters), chosen


def _differing(column: pd.Series, rows: Ints) -> int:
    """In how many groups of rows the column has several values."""
    written = values.labels(column, absent="")
    return int((written.mask(written == "").groupby(rows).nunique() > 1).sum())


def _runs(table: Table, pairs: pd.DataFrame, conditions: list[str], fixed_reference: bool) -> pd.Series:
    """Each row's run, from 0. Raises InputError if something other than a run makes raters repeat an item.

    Without a column of runs, repeats are numbered in their order, but only against one reference an item.
    """
    repeats = pairs.duplicated() & pairs["rater"].notna()
    runs = pd.Series(0, pairs.index)
    if not repeats.any():
        return runs
    run = next((title for title in table.frame if name_matches(title, "run")), None)
    if run is not None:
        runs = pd.Series(pd.factorize(values.labels(table.frame[run]))[0])
        pairs = pairs.assign(run=runs)
        repeats = pairs.duplicated() & pairs["rater"].notna()
    for title in table.frame if repeats.any() else ():
        column = table.frame[title]
        left = (pairs.assign(apart=column).duplicated() & repeats).sum()
        systematic = repeats.mean() > _STRAY and left < repeats.sum() / 10 and column.nunique() <= 50
        if systematic or (title in conditions and left < repeats.sum()):
            raise InputError(
                f"In {table.name}, a rater scores the same item under several values of “{title}” "
                f"({listed(values.choices(column), 6)}). Filter on that column to audit one at a time."
            )
    if run is None and fixed_reference and repeats.mean() > 0.4:
        return pairs.groupby(["item", "rater"], dropna=False).cumcount()
    return runs
