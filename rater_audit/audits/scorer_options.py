"""The options that say who scored what, which score tables and the labels of drawings share."""

import re
from typing import Annotated, ClassVar, Literal, cast

from audit_core.errors import InputError
from rater_audit.audits.options import Assignments, Column, Columns, Flag, Values, WrittenScale, as_tuple
from rater_audit.audits.score_analysis import AnalysisOptions
from rater_audit.audits.settle import StudyOptions, with_filters, with_missing, with_roles, with_scale
from rater_audit.files.spelling import find
from rater_audit.files.table import Table
from rater_audit.study.apply.scorers import scorer_names
from rater_audit.study.model import Study
from rater_audit.study.propose.scorers import column_of_scorers, refuse_raters_in_rows

_NUMBER = r"\s*(-?\d+(?:\.\d+)?)\s*"


class ScorerOptions(AnalysisOptions, StudyOptions):
    AUDITED: ClassVar[str]  # the option that names the table's raters

    reference: Columns = None
    """The scores taken as right, such as an expert's. Several are a panel, and then no rater is needed."""
    scale: Annotated[WrittenScale | None, Flag(metavar="0-5")] = None
    """From the worst level to the best: 0-5, 6-1 or severe,mild,none."""
    rater_column: Column = None
    """Of a long table: who scored. The reference and the table's raters are then its values."""
    score_column: Column = None
    """Of a long table: the score."""
    repeated_rows: Literal["first", "last", "separate"] | None = None
    """Of a long table: which of a rater's several scores of one item counts, or each as a run of its own."""
    failed: Assignments = ()
    """A rating failed where this column holds this value, or anything if the value is '*'."""
    rater_ranges: Annotated[Assignments, Flag("--rater-range", "RATER=0..1")] = ()
    """This rater's scores for the lowest and the highest level, if it used another scale."""
    where: Assignments = ()
    """Keep only the rows where a column holds this value."""
    missing: Values = None
    """A code that means no value. COL=VALUE holds for one column."""

    def as_study(self, table: Table) -> Study:
        study = super().as_study(table).replace(repeated_rows=self.repeated_rows)
        study = with_filters(with_missing(study, table, self.missing), table, self.where)
        in_columns = {
            role: None if names is None else [name for name in names if table.find(name)]
            for role, names in self._scorers().items()
        }
        references, raters = ({*map(table.find, names or ())} for names in in_columns.values())
        if both := references & raters:
            raise InputError(f"“{both.pop()}” cannot be both the reference and a rater. Choose it as one.")
        study = with_roles(
            study,
            table,
            **in_columns,
            patient=self.cluster,
            rater_name=self.rater_column,
            score=self.score_column,
        )
        for name in filter(None, self.groups or ()):
            study = study.with_column(table.column(name), group=True)
        for name, value in self.failed:
            title = table.column(name)
            study = study.with_column(
                title, role="failed", events=(*study.column(title).events, value.strip())
            )
        return with_scale(study, self.scale, getattr(self, "worst", None))

    def declare(self, table: Table, study: Study) -> Study:
        """The study, overruled by these options. Names that are no columns are the scorers of a long table."""
        study = super().declare(table, study)
        scorers = self._scorers()
        in_rows = [
            name for names in scorers.values() for name in names or () if name and not table.find(name)
        ]
        if in_rows and study.is_open("rater_name"):
            refuse_raters_in_rows(table, in_rows)
            if found := column_of_scorers(table, in_rows):
                study = study.with_column(found, role="rater_name")
        if who := study.title("rater_name"):
            for role, names in scorers.items():
                named = None if names is None else tuple(name for name in names if name in in_rows)
                study = study if named is None else study.with_column(who, **{f"{role}s": named})
        elif in_rows:
            table.column(in_rows[0])
        ranges = {_rater(table, study, name): _ends(written) for name, written in self.rater_ranges}
        return study.replace(rater_ranges=study.rater_ranges | ranges)

    def _scorers(self) -> dict[str, tuple[str, ...] | None]:
        return {"reference": self.reference, "rater": cast(Columns, as_tuple(getattr(self, self.AUDITED)))}


def _rater(table: Table, study: Study, name: str) -> str:
    """A rater's name as the table spells it."""
    title = study.title("rater_name") or column_of_scorers(table, [name])
    offered = scorer_names(table.frame[title]).unique().tolist() if title in table.frame else []
    return table.find(name) or find(name, offered) or table.column(name)


def _ends(written: str) -> tuple[float, float]:
    match = re.fullmatch(rf"{_NUMBER}(?:\.\.|-|–|to){_NUMBER}", written)
    if not match or float(match[1]) == float(match[2]):
        raise InputError(
            f"Cannot read the range “{written}”. Write two different numbers, as in 0..1.", "--rater-range"
        )
    return float(match[1]), float(match[2])
