"""Options that say which column of a triage table is which, and the reading of it."""

from dataclasses import fields
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, InstanceOf

from rater_audit.audits.options import (
    Assignments,
    AuditOptions,
    Column,
    Columns,
    Flag,
    Values,
    WrittenScale,
)
from rater_audit.audits.tables import TableOptions, load_lookup_table
from rater_audit.files.table import Table
from rater_audit.rewrite import LANGUAGES
from rater_audit.study.visits.codebook import Codebook, read_codebook
from rater_audit.study.visits.guess import guess_visits
from rater_audit.study.visits.plan import VisitPlan
from rater_audit.study.visits.records import read_visits
from rater_audit.study.visits.visits import Visits


def _as_codebook(source: Any) -> Codebook:
    """A path, a data frame or a table, read as a codebook."""
    return source if isinstance(source, Codebook) else read_codebook(load_lookup_table(source))


class VisitColumnOptions(AuditOptions, TableOptions):
    level: Column = None
    """The recorded decision: a triage level, or any other ordinal one."""
    most_urgent: Annotated[str | None, BeforeValidator(str), Flag(metavar="LEVEL")] = None
    """The end of the scale that is most urgent."""
    scale: Annotated[WrittenScale | None, Flag(metavar="1-5")] = None
    """From the most urgent level: 1-5, or red,amber,green."""
    sex: Column = None
    """The patient's sex, or another two-valued field to swap."""
    female: Annotated[str | None, BeforeValidator(str), Flag(metavar="VALUE")] = None
    """The value that means female, or that is compared with the other."""
    text: Column = None
    """The note written at triage; '' for none."""
    language: Annotated[Literal[tuple(LANGUAGES)] | None, BeforeValidator(str.lower)] = None  # type: ignore[valid-type]
    """The language of the notes."""
    swapped_text: Column = None
    """Each note, already rewritten for the other sex."""
    features: Annotated[Columns, Flag("--feature")] = None
    """A column that was known when the decision was made, in place of those recognised."""
    add_features: Annotated[Columns, Flag("--add-feature")] = None
    """A column that was known when the decision was made, on top of those recognised."""
    sites: Annotated[Columns, Flag("--site")] = None
    """The hospital or site, within which visits are compared; '' for none."""
    staff: Columns = None
    """Whoever gave the level, such as a nurse's id; '' for none."""
    staff_sex: Column = None
    """The nurse's sex."""
    staff_female: Annotated[str | None, BeforeValidator(str), Flag(metavar="VALUE")] = None
    """The value of the nurse's sex that means female."""
    missing: Values = None
    """A code that means no value."""
    codebook: Annotated[InstanceOf[Codebook] | None, BeforeValidator(_as_codebook), Flag(metavar="FILE")] = (
        None
    )
    """A table of code,label with an optional column; without that, it labels the complaint columns."""
    attributes: Annotated[Assignments, Flag("--attribute", "COL=COMPARATOR")] = ()
    """Also compare each group of this column, such as race or age band, with the comparator: a code or label."""
    outcomes: Annotated[Columns, Flag("--outcome")] = None
    """A later event, such as admission, to compare at the same level. COL=VALUE names the event's value."""
    expert: Column = None
    """An expert's level for the same visit, to measure undertriage; '' for none."""
    weight: Column = None
    """Survey weights."""
    time: Column = None
    """The date, year or period by which to follow the gap."""
    where: Assignments = ()
    """Use only visits with this code, label, age band or complaint family."""

    def named_columns(self) -> tuple[str, ...]:
        """Every column that an option names, which must be read even from a wide public file."""
        single = (self.level, self.sex, self.text, self.swapped_text, self.cluster, self.staff_sex)
        several = (self.features, self.add_features, self.groups, self.sites, self.staff, self.outcomes)
        titles = [*single, self.expert, self.weight, self.time, *dict(self.attributes + self.where)]
        titles += [title.partition("=")[0] for chosen in several for title in chosen or ()]
        return tuple(filter(None, titles))


def guess(table: Table, options: VisitColumnOptions) -> VisitPlan:
    """The role of each column: as chosen, or else guessed."""
    return guess_visits(
        table, options.add_features, **options.pick(field.name for field in fields(VisitPlan))
    )


def read(table: Table, options: VisitColumnOptions) -> Visits:
    """The table's visits, read by the chosen or guessed roles."""
    return read_visits(table, guess(table, options))
