"""A study while it is being filled in, with the questions that have come up."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from audit_core.arrays import Floats
from audit_core.scale import Scale
from rater_audit.files.table import Table
from rater_audit.questions import Answers, Question
from rater_audit.study.apply import values
from rater_audit.study.apply.columns import ColumnReader
from rater_audit.study.model import Study
from rater_audit.study.propose.patterns import thinned
from rater_audit.study.roles import Role

_SAMPLE_ROWS = 2_000  # enough to tell what each column holds


class Proposal(ColumnReader):
    """Each step of a proposer reads the table by the study so far, and adds to the study or asks."""

    def __init__(self, table: Table, study: Study) -> None:
        super().__init__(table, study)
        self.questions: list[Question] = []
        self.sample = thinned(self.frame, _SAMPLE_ROWS)

    @property
    def without_role(self) -> list[str]:
        """The columns that have no role yet."""
        return [title for title in self.frame.columns.tolist() if not self.study.column(title).role]

    @property
    def free(self) -> list[str]:
        """The columns that have no role yet, and neither filter nor group the rows."""
        columns = {title: self.study.column(title) for title in self.without_role}
        return [title for title, column in columns.items() if not (column.group or column.keep)]

    def sample_levels(self, title: str, scale: Scale | None = None) -> Floats:
        """The sample of a column, read as levels."""
        return values.levels(self.sample[title], scale, self.missing_codes(title))

    def sample_values(self, title: str) -> pd.Series:
        """The cells in the sample of a column that are not missing."""
        cells = self.sample[title]
        return cells[~values.blank(cells, self.missing_codes(title))]

    def change(self, **facts: Any) -> None:
        """Set fields of the study."""
        self.study = self.study.replace(**facts)

    def change_column(self, title: str, **facts: Any) -> None:
        """Set facts about a column."""
        self.study = self.study.with_column(title, **facts)

    def fill_in(self, title: str, **facts: Any) -> None:
        """Set facts about a column, as far as nothing else has been said."""
        self.change_column(title, **facts | self.study.column(title).stated())

    def give_role(self, role: Role, titles: Iterable[str | None]) -> None:
        """Give the role to these columns. None stands for a column that was not found."""
        for title in filter(None, titles):
            self.change_column(title, role=role, reason="")

    def ask(self, code: str, text: str, answers: Answers, independent: bool = False) -> None:
        """Add a question, unless it offers to be confirmed and the study has confirmed it."""
        if not (code in self.study.confirmed and any("confirm" in options for options in answers.values())):
            self.questions.append(Question.of(code, text, answers, independent))
