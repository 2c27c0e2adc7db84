"""Single cases of the score audit. Unlike its other sections, these hold patients' data."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from audit_core.arrays import Ints
from audit_core.scores.ratings import Ratings
from rater_audit.drawings.drawing import Drawings
from rater_audit.report.blocks import Column, Grid, Picture, Row, Section, across, in_rows
from rater_audit.text import counted

_ACROSS = 6  # drawings in a row
ON_A_PAGE = 3 * _ACROSS


def case_table(ratings: Ratings, rows: Ints | None = None) -> pd.DataFrame:
    """The cases in `rows`, or all, with every rater's score and reply."""
    rows = np.arange(len(ratings.reference)) if rows is None else rows
    table = pd.DataFrame(index=rows) if ratings.details is None else ratings.details.iloc[rows]
    scores = {"reference": ratings.reference} if ratings.provenance.noun == "drawing" else {}
    scores |= {name: values for name, values in (ratings.panel | ratings.scores).items() if name not in table}
    scores |= {f"{name}: expected level": values.round(4) for name, values in ratings.expected_levels.items()}
    columns = pd.DataFrame({name: values[rows] for name, values in scores.items()}, index=table.index)
    return pd.concat([table.iloc[:, :1], columns, table.iloc[:, 1:]], axis=1)


@dataclass(frozen=True, eq=False)
class CaseList:
    title: str
    summary: str
    rows: Ints


class Cases:
    """Finds cases by their scores, and shows them a page at a time."""

    def __init__(self, ratings: Ratings, drawings: Drawings | None) -> None:
        self.ratings, self._scale, self._noun = ratings, ratings.scale, ratings.provenance.noun
        self._pngs = {item.name: item.png for item in drawings.items} if drawings else {}
        self._problems = drawings.problems if drawings else {}
        self._reference = ratings.scale.positions(ratings.reference)

    def in_cell(self, rater: str, reference: int, score: int) -> CaseList:
        """The cases in one cell of a rater's heatmap. Both levels are positions, and -1 is no score."""
        rows = np.flatnonzero((self._reference == reference) & (self._positions(rater) == score))
        given = "no usable score" if score < 0 else f"the score {self._scale.labels[score]}"
        truth = f"the reference {self._scale.labels[reference]}"
        summary = f"With {truth}, and {given} from “{rater}”: {counted(len(rows), self._noun)}."
        return CaseList(f"{rater}: {truth}, {given}", summary, rows)

    def worst_misses(self, rater: str) -> CaseList:
        """The cases at the ends that the rater missed, the largest miss first."""
        score = self._positions(rater)
        at_end = np.isin(self._reference, (0, self._scale.size - 1)) & (score >= 0)
        miss = np.where(at_end, abs(score - self._reference), 0)
        rows = np.argsort(-miss, kind="stable")[: np.count_nonzero(miss)]
        worst = f", the worst by {counted(miss.max(), 'level')}" if len(rows) else ""
        scored = counted(int(at_end.sum()), self._noun)
        summary = f"“{rater}” missed {len(rows):,} of the {scored} that it scored at the ends{worst}."
        return CaseList(f"{rater}: worst misses", summary, rows)

    def section(self, listed: CaseList, page: slice) -> Section:
        """One page of the list. Its table downloads whole."""
        rows, total = listed.rows[page], len(listed.rows)
        if not total:
            return Section("cases", listed.title, listed.summary, tab="Cases")
        table = case_table(self.ratings, rows).map(_as_text)
        first = (page.start or 0) + 1
        caption = f"{first:,} to {first + len(rows) - 1:,} of {total:,}. The CSV holds them all."
        grid = Grid(
            listed.title, table, caption if len(rows) < total else "", case_table(self.ratings, listed.rows)
        )
        pictures = [self._picture(row, list(self.ratings.scores), True) for row in rows if self._pngs]
        return Section(
            "cases", listed.title, listed.summary, [*_in_full_rows(pictures), across(grid)], "Cases"
        )

    def for_report(self, raters: Sequence[str]) -> list[Section]:
        """The first page of each rater's worst misses, and the files that could not be used."""
        sections = [self.section(self.worst_misses(rater), slice(ON_A_PAGE)) for rater in raters]
        if self._problems:
            table = Grid.of("Files left out", ["File", "Why"], self._problems.items())
            summary = f"Unreadable, unscored or unmatched: {counted(len(self._problems), 'file')}."
            sections.append(Section("files", table.title, summary, [across(table)], "Cases"))
        return sections

    def drawings_at_the_ends(self, raters: Sequence[str]) -> Section | None:
        """A row of drawings from each end that the first rater missed, with each rater's score.

        They are its commonest kind of miss there, so that the row is typical of it.
        """
        if not self._pngs:
            return None
        score, rows = self._positions(raters[0]), list[int]()
        for end in (0, self._scale.size - 1):
            missed = np.flatnonzero((self._reference == end) & (score >= 0) & (score != end))
            if len(missed):
                rows += missed[score[missed] == np.bincount(score[missed]).argmax()][: _ACROSS // 2].tolist()
        if not rows:
            return None
        pictures = _in_full_rows([self._picture(row, raters, False) for row in rows])
        summary = f"Drawings at the ends that “{raters[0]}” missed"
        return Section("drawings", "Drawings", summary, pictures, "Cases")

    def _positions(self, rater: str) -> Ints:
        return self._scale.positions(self.ratings.audited_scores(rater))

    def _picture(self, row: int, raters: Sequence[str], named: bool) -> Picture:
        assert self.ratings.details is not None
        file = self.ratings.details["file"].iloc[row]
        scores = {"Reference": self.ratings.reference} | {name: self.ratings.scores[name] for name in raters}
        lines = [
            f"{name}:\N{NO-BREAK SPACE}{_as_text(values[row]) or 'none'}" for name, values in scores.items()
        ]
        return Picture(self._pngs[file], "\n".join([*lines, file] if named else lines))


def _in_full_rows(pictures: list[Picture]) -> list[Row]:
    """Rows that are filled up with blanks, so that a drawing has one size however few there are."""
    blanks: list[Column] = [[]] * (-len(pictures) % _ACROSS)
    return in_rows([*across(*pictures), *blanks], _ACROSS)


def _as_text(value: object) -> str:
    if isinstance(value, float):
        return "" if np.isnan(value) else f"{value:g}"
    return str(value)
