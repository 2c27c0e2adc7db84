"""Lays a score table, wide, long or counted, out as cases, with the row that holds each scorer's score of each."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from audit_core.arrays import Floats, Ints
from audit_core.errors import InputError
from audit_core.scale import Scale
from audit_core.scores.panel import consensus
from rater_audit.files import limits
from rater_audit.study.apply import values
from rater_audit.study.apply.columns import ColumnReader
from rater_audit.study.apply.scorers import Scorer, scores_of
from rater_audit.text import listed


@dataclass(frozen=True, eq=False)
class CaseScores:
    """Each case's scores, which may lie off the scale; NaN for none."""

    reference: Floats
    panel: dict[str, Floats]  # the members' own, if the reference is their consensus
    raters: dict[str, Floats]


@dataclass(frozen=True, eq=False)
class CaseRows:
    """Which rows of the table make each case."""

    first: Ints  # each case's first row
    of_scorer: dict[str, Ints]  # the row with a scorer's score of each case, or -1
    case: Ints | None = None  # of a long table: each row's case, or -1
    repeats: int = 0  # of a long table: the scores left out because a scorer scored the case again
    conflicts: int = 0  # those of them that differ from the score that counts

    def scores(self, reader: ColumnReader, scorers: list[Scorer], scale: Scale) -> CaseScores:
        """What these scorers gave each case."""
        members, raters = dict[str, Floats](), dict[str, Floats]()
        for scorer in scorers:
            by_row = np.full(len(reader.frame) + 1, np.nan)
            by_row[scorer.rows] = scores_of(reader, scorer, scale)
            (members if scorer.is_reference else raters)[scorer.name] = by_row[self.of_scorer[scorer.name]]
        if len(members) > 1:
            return CaseScores(consensus(members, scale), members, raters)
        return CaseScores(members[scorers[0].name], {}, raters)

    def by_case(self, column: pd.Series) -> pd.Series:
        """Each case's value of a column: in a long table, the first that is not empty."""
        if self.case is None:
            return column.iloc[self.first].reset_index(drop=True)
        firsts = column.mask(column == "").groupby(self.case).first()
        return firsts.reindex(range(len(self.first))).fillna("").reset_index(drop=True)


def case_rows(reader: ColumnReader, scorers: list[Scorer]) -> CaseRows:
    """The cases among the rows that the study keeps. A row of a count table is as many cases as it counts."""
    kept = np.flatnonzero(reader.selected_rows())
    if reader.study.title("rater_name"):
        return _of_long_table(reader, scorers, kept)
    rows = np.repeat(kept, cases_per_row(reader)[kept])
    if not rows.size:
        count = reader.study.title("count")
        raise InputError(f"“{count}” in {reader.table.name} counts no case. Choose another column.")
    return CaseRows(rows, {scorer.name: rows for scorer in scorers})


def cases_per_row(reader: ColumnReader) -> Ints:
    """How many cases each row stands for."""
    if not (title := reader.study.title("count")):
        return np.ones(len(reader.frame), dtype=np.int64)
    cells, name = reader.frame[title], reader.table.name
    counts = np.where(cells.isin(["", "-"]), 0, values.numbers(cells))
    wrong = np.flatnonzero(~((counts >= 0) & (counts % 1 == 0)))
    if wrong.size:
        raise InputError(
            f"“{title}” in {name} must hold whole numbers of cases, but data row {wrong[0] + 1:,} holds "
            f"{listed([cells.iloc[wrong[0]]])}. Correct it, or choose another column."
        )
    if counts.sum() > limits.MAX_ROWS:
        raise InputError(
            f"“{title}” in {name} adds up to more than {limits.MAX_ROWS:,} cases, the limit. "
            "Check that it holds counts."
        )
    return counts.astype(np.int64)


def scored_rows(reader: ColumnReader, scorers: list[Scorer]) -> pd.DataFrame:
    """A long table's rows that belong to a scorer, with the number of the `item`, the `scorer` and the `run`.

    Each combination of the study's conditions is a run, and so is each repeat if repeats count separately.
    """
    study, frame = reader.study, reader.frame
    scorer = np.full(len(frame), -1)
    for number, each in enumerate(scorers):
        if each.column == study.title("score"):
            scorer[each.rows] = number
    rows = pd.DataFrame({"item": values.clusters(frame[study.titles("item", "file")[0]]), "scorer": scorer})
    keys = [np.zeros(len(rows)), *(values.labels(frame[title]) for title in study.titles("condition"))]
    if study.repeated_rows == "separate":
        keys.append(rows.groupby(["item", "scorer", *keys]).cumcount())
    return rows.assign(run=rows.groupby(keys, sort=False).ngroup())


def has_fixed_reference(reader: ColumnReader, scorers: list[Scorer], item: Ints) -> bool:
    """Whether each reference gives an item one score, however often the item occurs."""
    for scorer in filter(lambda scorer: scorer.is_reference, scorers):
        written = values.labels(reader.frame[scorer.column].iloc[scorer.rows])
        if (written.mask(written == "").groupby(item[scorer.rows]).nunique() > 1).any():
            return False
    return True


def _of_long_table(reader: ColumnReader, scorers: list[Scorer], kept: Ints) -> CaseRows:
    """Each run of an item is a case. Against a fixed reference, whoever scored each item once serves all its runs."""
    study, table = reader.study, reader.table
    if not (study.titles("item", "file") and study.title("score")) or study.title("count"):
        raise reader.lacking(
            f"an item, a rater and a score column, and no count, to read {table.name} in long format"
        )
    everything = scored_rows(reader, scorers)
    item, rows = everything.item.to_numpy(), everything.iloc[kept]
    fixed = has_fixed_reference(reader, scorers, item)
    once = [number for number, own in rows.groupby("scorer").item if fixed and own.is_unique]
    run = rows.run.mask(rows.scorer.isin([-1, *once]))
    run = run.fillna(run.groupby(rows.item).transform("min")).fillna(0)
    case = np.full(len(item), -1)
    case[kept] = rows.groupby([rows.item, run]).ngroup()
    first = pd.Series(kept).groupby(case[kept]).first().to_numpy()
    limits.check_table_shape(f"{table.name}, with a column for each rater,", len(first), len(scorers))

    of_scorer, repeats, conflicts = {}, 0, 0
    for number, scorer in enumerate(scorers):
        written = values.labels(table.frame[scorer.column].iloc[scorer.rows]).set_axis(scorer.rows)
        written, unit = written[written != ""], item if number in once else case
        units = pd.Series(written.index, written.index).groupby(unit[written.index])
        counting = units.transform("last" if study.repeated_rows == "last" else "first")
        by_unit = counting.groupby(unit[written.index]).first()
        of_scorer[scorer.name] = by_unit.reindex(unit[first], fill_value=-1).to_numpy()
        differing = int((written.to_numpy() != written[counting].to_numpy()).sum())
        repeats += len(written) - units.ngroups if scorer.column == study.title("score") else differing
        conflicts += differing
    return CaseRows(first, of_scorer, case, repeats, conflicts)
