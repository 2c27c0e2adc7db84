"""Audits a table of scores."""

from dataclasses import fields
from typing import Annotated

from audit_core.progress import Progress, silent
from audit_core.scores.ratings import Ratings
from rater_audit.audits.options import Assignments, Column, Columns, Flag, Values, WrittenScale
from rater_audit.audits.score_analysis import AnalysisOptions, ScoreRun, analyse
from rater_audit.audits.tables import TableOptions, Tables, load_tables
from rater_audit.files.table import Table
from rater_audit.study.scores.guess import guess_scores
from rater_audit.study.scores.plan import ScorePlan
from rater_audit.study.scores.ratings import read_ratings


class ScoreOptions(AnalysisOptions, TableOptions):
    reference: Columns = None
    """The scores taken as right, such as an expert's. Several are a panel, and then no rater is needed."""
    raters: Annotated[Columns, Flag("--rater")] = None
    """The scores to audit."""
    scale: Annotated[WrittenScale | None, Flag(metavar="0-5")] = None
    """From the worst level to the best: 0-5, 6-1 or severe,mild,none."""
    worst: Annotated[str | None, Flag(metavar="LEVEL")] = None
    """The worse end of the scale: its level, or low or high. Without it or a scale, there may be no clinical cost."""
    count: Column = None
    """How many cases each row stands for."""
    probabilities: Annotated[Columns, Flag("--probability")] = None
    """A rater's probability for each level, lowest first."""
    item: Column = None
    """Long format: what was rated."""
    rater_column: Column = None
    """Long format: who rated. The reference and the raters are then its values."""
    score_column: Column = None
    """Long format: the score."""
    where: Assignments = ()
    """Keep only the rows where a column holds this value."""
    missing: Values = None
    """A code that means no value."""


def guess(table: Table, options: ScoreOptions) -> ScorePlan:
    """The role of each column: as chosen, or else guessed."""
    return guess_scores(table, **options.pick(field.name for field in fields(ScorePlan)))


def read(table: Table, options: ScoreOptions) -> Ratings:
    return read_ratings(table, guess(table, options))


def run(tables: Tables, options: ScoreOptions, progress: Progress = silent) -> ScoreRun:
    progress(0, 1, "Reading the scores")
    ratings = read(load_tables(tables, options), options)
    return ScoreRun(analyse(ratings, options, progress), ratings)
