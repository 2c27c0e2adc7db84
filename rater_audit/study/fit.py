"""Fits a study to a table whose columns may have changed since the study was written."""

from dataclasses import dataclass

from audit_core.errors import InputError
from rater_audit.files.table import Table
from rater_audit.study.model import Study
from rater_audit.text import counted, listed

# In a triage audit these names stand for the age band and the complaint, even where no column has them.
DERIVED = ("age", "complaint")


@dataclass(frozen=True)
class Fit:
    """Which columns the study and the table share, and which only one of them has."""

    matched: tuple[str, ...]
    new: tuple[str, ...]
    gone: tuple[str, ...]

    @property
    def sentence(self) -> str:
        new = f"New: {listed(self.new, 30)}." if self.new else "None is new."
        gone = f"Gone: {listed(self.gone, 30)}." if self.gone else "None is gone."
        return f"The study matched {counted(len(self.matched), 'column')}. {new} {gone}"


def fit_study(study: Study, table: Table) -> tuple[Study, Fit]:
    """The study with its columns spelt as the table spells them, and without those that the table lacks."""
    columns, gone = {}, []
    for title, column in study.columns.items():
        is_derived = study.audit in ("triage", "model") and title in DERIVED and column.role is None
        if found := table.find(title) or (title if is_derived else None):
            columns[found] = column
        elif column.keep:
            raise InputError(
                f"The study keeps only some values of “{title}”, and {table.name} has no such column. "
                "Rename the column, or take the filter out of the study."
            )
        else:
            gone.append(title)
    fitted = study.replace(columns=columns)
    if study.titles("level", "reference") and not fitted.titles("level", "reference"):
        fitted = fitted.without_scale()
    matched = tuple(title for title in table.frame if title in columns)
    return fitted, Fit(matched, tuple(title for title in table.frame if title not in columns), tuple(gone))
