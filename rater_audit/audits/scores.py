"""Audits a table of scores."""

from typing import Annotated

from audit_core.progress import Progress, silent
from audit_core.scores.ratings import Ratings
from rater_audit.audits.options import Column, Columns, Flag
from rater_audit.audits.score_analysis import ScoreRun, analyse
from rater_audit.audits.scorer_options import ScorerOptions
from rater_audit.audits.service import Announce, unannounced
from rater_audit.audits.settle import Settled, settle_study, with_roles
from rater_audit.audits.tables import Tables
from rater_audit.files.table import Table
from rater_audit.study.apply.scores import read_ratings
from rater_audit.study.model import Study
from rater_audit.study.propose.scores import propose_scores


class ScoreOptions(ScorerOptions):
    AUDIT = "scores"
    AUDITED = "raters"

    raters: Annotated[Columns, Flag("--rater")] = None
    """The scores to audit."""
    worst: Annotated[str | None, Flag(metavar="LEVEL")] = None
    """The worse end of the scale: its level, or low or high. Without it or a scale, there may be no clinical cost."""
    count: Column = None
    """How many cases each row stands for."""
    probabilities: Annotated[Columns, Flag("--probability")] = None
    """A rater's probability for each level, lowest first."""
    item: Column = None
    """Of a long table: what was scored."""
    pool: Columns = None
    """Audit the rows with different values of this column, such as several prompts, together."""

    def as_study(self, table: Table) -> Study:
        study = super().as_study(table)
        if self.item and study.title("patient") == table.column(self.item):
            study = study.with_column(
                table.column(self.item), role=None
            )  # an item's runs are one cluster anyway
        study = with_roles(study, table, item=self.item, count=self.count, probability=self.probabilities)
        return study.with_role("condition", map(table.column, filter(None, self.pool or ())))


def settle(tables: Tables, options: ScoreOptions) -> Settled[Ratings]:
    """The table with its study, and its ratings unless a question is open."""
    return settle_study(tables, options, propose_scores, read_ratings)


def run(
    settled: Settled[Ratings],
    options: ScoreOptions,
    progress: Progress = silent,
    announce: Announce = unannounced,
) -> ScoreRun:
    """Audit each rater of a settled table. Raises its open questions, if it has any."""
    ratings = settled.ready(options, announce)
    return ScoreRun(analyse(ratings, options, progress), ratings)
