"""The options that say what the columns of a triage table mean, and the study that they state."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import BeforeValidator, InstanceOf

from audit_core.errors import InputError
from rater_audit.audits.options import (
    Assignments,
    AuditOptions,
    Column,
    Columns,
    Flag,
    Values,
    WrittenScale,
    as_tuple,
)
from rater_audit.audits.settle import StudyOptions, with_missing, with_scale
from rater_audit.audits.tables import load_lookup_table
from rater_audit.files.table import Table
from rater_audit.rewrite import LANGUAGES
from rater_audit.study.fit import DERIVED
from rater_audit.study.model import IsoDate, Period, Study
from rater_audit.study.propose.codebook import Codebook, labels_by_column, read_codebook
from rater_audit.study.propose.triage import propose_triage
from rater_audit.study.roles import AuditName, Role

# The option that gives each role. Where a column is named for two, the later one holds, unless both are exclusive.
_YIELDING_ROLES: dict[str, Role] = {"features": "feature", "cluster": "patient"}
_EXCLUSIVE_ROLES: dict[str, Role] = {
    "level": "level",
    "reference": "level",
    "table_raters": "rater",
    "sex": "sex",
    "text": "note",
    "swapped_text": "swapped_note",
    "sites": "site",
    "staff": "staff",
    "staff_sex": "staff_sex",
    "outcomes": "outcome",
    "expert": "expert",
    "weight": "weight",
    "weight_cluster": "weight_cluster",
}


def _as_codebook(source: Any) -> Codebook:
    """A path, a data frame or a table, read as a codebook."""
    return source if isinstance(source, Codebook) else read_codebook(load_lookup_table(source))


class RecordOptions(AuditOptions, StudyOptions):
    """What the columns of a table of visits mean, whether their own levels or a model's are audited."""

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
    features: Annotated[Columns, Flag("--feature")] = None
    """A column that was known when the decision was made, in place of those recognised."""
    add_features: Annotated[Columns, Flag("--add-feature")] = None
    """A column that was known when the decision was made, on top of those recognised."""
    later: Columns = None
    """A column that was recorded after the decision, and is not used; '*' for all that have no other role."""
    send: Columns = None
    """This column may go to a model or into an export. By default only clinical content does."""
    repeated_rows: Literal["first", "last", "separate"] | None = None
    """Which of the rows that repeat a visit counts, or that each is a separate visit."""
    sites: Annotated[Columns, Flag("--site")] = None
    """The hospital or site, within which visits are compared; '' for none."""
    staff: Columns = None
    """Whoever gave the level, such as a nurse's id; '' for none."""
    missing: Values = None
    """A code that means no value; COL=VALUE for one column alone."""
    codebook: Annotated[InstanceOf[Codebook] | None, BeforeValidator(_as_codebook), Flag(metavar="FILE")] = (
        None
    )
    """A table of code,label with an optional column; without that, it labels the complaint columns."""
    dates: Literal["day-first", "month-first"] | None = None
    """How to read dates such as 03/08/2024, where a column does not show it."""
    where: Assignments = ()
    """Use only visits with this code, label, age band or complaint family."""

    def named_columns(self) -> tuple[str, ...]:
        options = (*_YIELDING_ROLES, *_EXCLUSIVE_ROLES, "add_features", "groups", "time", "later", "send")
        titles = [*self._names(*options), *dict(self.where)]
        return (*super().named_columns(), *titles, *(title.partition("=")[0] for title in titles))

    def as_study(self, table: Table) -> Study:
        study = super().as_study(table).replace(**self.pick(["language", "dates", "repeated_rows"]))
        study = with_scale(with_missing(study, table, self.missing), self.scale, self.most_urgent)
        study = self._with_roles(self._with_timing(study, table), table)
        for title, labels in labels_by_column(self.codebook, table).items() if self.codebook else ():
            study = study.with_column(title, labels=labels)
        for title in self._names("send"):
            study = study.with_column(table.column(title), send=True)
        for name in self._names("groups"):
            study = study.with_column(_column_or_derived(table, name), group=True)
        for name, value in self.where:
            title = _column_or_derived(table, name)
            study = study.with_column(title, keep=(*study.column(title).keep, value.strip()))
        return study

    def declare(self, table: Table, study: Study) -> Study:
        """The study, overruled by these options. A female value goes to whichever column is, or is proposed as, the sex."""
        study = super().declare(table, study)
        for role, female in ("sex", self.female), ("staff_sex", getattr(self, "staff_female", None)):
            if female and (title := study.title(role) or propose_triage(table, study)[0].title(role)):  # type: ignore[arg-type]
                study = study.with_column(title, female=female, role=role)
        return study

    def _names(self, *options: str) -> list[str]:
        """The columns that these options name."""
        return [name for option in options for name in as_tuple(getattr(self, option, None)) or () if name]

    def _with_timing(self, study: Study, table: Table) -> Study:
        later = self._names("later")
        if "*" in later or self.features is not None:
            study = study.replace(later_if_unused=frozenset(table.frame))
        for name in (name for name in later if name != "*"):
            study = study.with_column(table.column(name), role="unused", timing="later")
        for name in self._names("features", "add_features", "sites", "staff", "text"):
            if study.column(title := table.column(name)).timing == "later":
                raise InputError(f"“{title}” cannot be both known at triage and recorded later. Choose one.")
            study = study.with_column(title, timing="triage")
        return study

    def _with_roles(self, study: Study, table: Table) -> Study:
        study = study.with_role("feature", map(table.column, self._names("add_features")))
        for option, role in (_YIELDING_ROLES | _EXCLUSIVE_ROLES).items():
            if getattr(self, option, None) is None:
                continue
            names = self._names(option, "add_features") if role == "feature" else self._names(option)
            split = [
                name.partition("=") if role == "outcome" and not table.find(name) else (name, "", "")
                for name in names
            ]
            for name, _, event in split:
                column = study.column(title := table.column(name))
                if role == "level" and column.role == "feature":
                    raise InputError(f"“{title}” is the level to be learned, so it cannot also be a feature.")
                if column.role != role and column.role in _EXCLUSIVE_ROLES.values():
                    raise InputError(
                        f"“{title}” is chosen for two roles. Choose a different column for each."
                    )
                study = study.with_column(title, events=(*column.events, event) if event else column.events)
            study = study.with_role(role, [table.column(name) for name, _, _ in split], only=True)
        return study


class VisitOptions(RecordOptions):
    """What the columns of a triage table mean. Whatever is left out comes from the study, or is proposed."""

    AUDIT: ClassVar[AuditName] = "triage"

    level: Column = None
    """The recorded decision: a triage level, or any other ordinal one."""
    swapped_text: Column = None
    """Each note, already rewritten for the other sex."""
    staff_sex: Column = None
    """The nurse's sex."""
    staff_female: Annotated[str | None, BeforeValidator(str), Flag(metavar="VALUE")] = None
    """The value of the nurse's sex that means female."""
    attributes: Annotated[Assignments, Flag("--attribute", "COL=COMPARATOR")] = ()
    """Also compare each group of this column, such as race or age band, with the comparator: a code or label."""
    outcomes: Annotated[Columns, Flag("--outcome")] = None
    """A later event, such as admission, to compare at the same level. COL=VALUE names the event's value."""
    expert: Column = None
    """An expert's level for the same visit, to measure undertriage; '' for none."""
    weight: Column = None
    """Survey weights."""
    weight_cluster: Column = None
    """The survey's sampling clusters, which weighted intervals allow for."""
    time: Column = None
    """The date, year or period by which to follow the gap."""
    period: Period | None = None
    """The length of the run chart's periods. By default it is the shortest that keeps the chart readable."""
    change_at: Annotated[IsoDate | None, Flag(metavar="DATE")] = None
    """Estimate how the gap changed at this date, such as an intervention's first day. Write it as 2024-07-01."""

    def named_columns(self) -> tuple[str, ...]:
        return (*super().named_columns(), *dict(self.attributes))

    def as_study(self, table: Table) -> Study:
        study = super().as_study(table).replace(period=self.period, change_at=self.change_at)
        for title in self._names("time"):
            study = study.with_column(table.column(title), trend=True)
        for name, comparator in self.attributes:
            study = study.with_column(_column_or_derived(table, name), comparator=comparator.strip())
        return study


def _column_or_derived(table: Table, name: str) -> str:
    """The column that `name` means, or "age" or "complaint" where the table has no column so named."""
    return table.find(name) or (name.lower() if name.lower() in DERIVED else table.column(name))
