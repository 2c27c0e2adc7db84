"""A study: what each column of a table means, with the scale, its direction and the acceptance criteria.

A field that is None has not been said yet. Flags overrule a study, and a study overrules the proposal, so each
step fills in only what the one before it left open.
"""

import re
from collections.abc import Iterable
from datetime import date
from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import BaseModel, BeforeValidator, ConfigDict, InstanceOf

from audit_core.criteria import Criterion
from audit_core.scale import Scale
from rater_audit.study.roles import ROLES, SHARED_ROLES, AuditName, Role
from rater_audit.study.rubrics import Rubric

SHULMAN = Scale(0, 5)  # the usual scale of clock drawings, with 0 the worst

Period: TypeAlias = Literal["week", "month", "quarter", "year"]
Kind: TypeAlias = Literal["number", "category", "text", "date", "birth_date", "pressure", "id"]
Topic: TypeAlias = Literal[
    "age", "vital", "chief_complaint", "complaint", "arrival", "history", "race", "background", "sex", "other"
]


def _as_iso_date(given: object) -> str:
    """A day as YYYY-MM-DD. A month or a year stands for its first day."""
    text = re.sub(r"[T ]00:00(:00)?(Z|[-+]\d\d:\d\d)?$", "", str(given).strip())
    parts = re.fullmatch(r"((?:19|2[0-2])\d\d)(?:-(\d\d?)(?:-(\d\d?))?)?", text)
    if not parts:
        raise ValueError(
            "write the day alone with its year first, as in 2024-07-01, since 01/07/2024 could be July or January"
        )
    return date(*map(int, parts.groups("1"))).isoformat()


IsoDate: TypeAlias = Annotated[str, BeforeValidator(_as_iso_date)]


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    def replace(self, **changes: Any) -> Self:
        """A copy with these fields changed."""
        return self.model_copy(update=changes)

    def stated(self) -> dict[str, Any]:
        """The fields that differ from their defaults."""
        fields = type(self).model_fields
        return {name: value for name, value in self if value != fields[name].default}


class Column(_Frozen):
    """What one column means, and how its cells are read."""

    role: Role | None = None
    reason: str = ""  # why the proposer left the column unused, in plain words
    kind: Kind | None = None
    topic: Topic | None = None
    # Known at triage, or recorded later. Only the user or a shipped study says so: until then, the data are checked.
    timing: Literal["triage", "later"] | None = None

    # Reading the cells
    name: str = ""  # in words, for prompts and reports; by default the column's title
    unit: str = ""
    measure: str = ""  # a measurement with two units, such as "temperature", whose mixed values are converted
    labels: dict[str, str] = {}  # the words for each code
    missing: tuple[str, ...] = ()  # codes that mean "no value" in this column
    valid: tuple[float, float] | None = None  # numbers outside this range are missing
    times: float = 1  # a factor that gives `unit`
    imputed_if: tuple[str, ...] = ()  # other columns, which hold 1 where this one's value was imputed
    numbered_within: str = ""  # another column, such as the year, within which the codes start anew
    written_as: Literal["female", "male"] | None = None  # of notes that all describe one sex

    # The values that the audit singles out
    female: str | None = None  # of a column of sexes; or the value to compare, of any two-valued field
    comparator: str | None = None  # compare each other value with this one; "" for the commonest
    events: tuple[str, ...] = ()  # the values of an outcome or a flag that mean "it happened"
    non_events: tuple[str, ...] = ()  # and those that mean that it did not, so that a new value is noticed
    keep: tuple[str, ...] = ()  # use only the rows with one of these values
    references: tuple[str, ...] | None = None  # of a column of raters' names: those taken as right
    raters: tuple[str, ...] | None = None  # and those to audit
    marks: tuple[str, ...] = ()  # of a column that marks failures: whose they are; by default everyone's

    # Of a reference for drawings
    nhats_round: int | None = None  # it scores only the drawings of this round
    made_by_model: bool = False

    # Breaking the result down
    group: bool = False  # report each value apart
    trend: bool = False  # follow the gap over this column's dates or periods

    # Privacy
    send: bool | None = None  # clinical content, which may go to a model or into an export
    show: bool | None = None  # its values may name groups in a report; otherwise they are numbered


_UNDESCRIBED = Column()


class Study(_Frozen):
    """All that is known about a table before it is audited."""

    audit: AuditName
    layout: str = ""  # the shipped study that this one started from
    file: dict[str, str | int | bool] = {}  # how the file is read: its sheet, delimiter and so on
    rubric: Rubric | None = None  # of drawings; it gives the scale, the worst level and the cut-off
    scale: InstanceOf[Scale] | None = None  # its own `worst` counts only once `worst` below is said
    worst: str | None = None  # the level that is the worst, or the most urgent
    off_scale: tuple[str, ...] | None = None  # values that are known to lie outside the scale
    triage_levels: bool = False  # a score table's scores are triage levels, so a report speaks of urgency
    # For a rater on another scale: its scores that stand for the lowest and the highest level.
    rater_ranges: dict[str, tuple[float, float]] = {}
    missing: tuple[str, ...] = ()  # codes that mean "no value" in every column
    dates: Literal["day-first", "month-first"] | None = None  # for columns that do not show it themselves
    period: Period | None = None  # of the run chart; by default the shortest that keeps it readable
    change_at: IsoDate | None = None  # the first day after an intervention
    language: str | None = None  # of the notes
    repeated_rows: Literal["first", "last", "separate"] | None = None  # which row of a visit counts
    vary: dict[str, tuple[str, ...]] | None = None  # for a model: each attribute's values, comparator first
    confirmed: tuple[str, ...] = ()  # the codes of questions answered with "it is right as it stands"
    columns: dict[str, Column] = {}
    criteria: tuple[Criterion, ...] = ()

    # Never saved
    closed_roles: frozenset[Role] = frozenset()  # the proposer gives these to no further column
    later_if_unused: frozenset[str] = frozenset()  # these count as recorded later, unless they get a role
    source: str = ""  # the name of the file that the study was read from

    def column(self, title: str) -> Column:
        """What is known about this column, which may be nothing."""
        return self.columns.get(title, _UNDESCRIBED)

    def titles(self, *roles: Role) -> list[str]:
        """The columns that have one of these roles."""
        return [title for title, column in self.columns.items() if column.role in roles]

    def title(self, role: Role) -> str | None:
        """The first column with this role."""
        return next(iter(self.titles(role)), None)

    def titles_with(self, fact: str) -> list[str]:
        """The columns of which this fact is stated, such as "group" or "keep"."""
        unsaid = getattr(_UNDESCRIBED, fact)
        return [title for title, column in self.columns.items() if getattr(column, fact) != unsaid]

    def display_name(self, title: str) -> str:
        """A column's name in words."""
        return self.column(title).name or title

    def is_open(self, role: Role) -> bool:
        """Whether the proposer may still give this role to a column."""
        return role not in self.closed_roles and (role in SHARED_ROLES or not self.titles(role))

    def with_column(self, title: str, **changes: Any) -> Self:
        """A copy with some facts about one column changed."""
        return self.replace(columns=self.columns | {title: self.column(title).replace(**changes)})

    def with_role(self, role: Role, titles: Iterable[str], only: bool = False) -> Self:
        """A copy in which these columns have the role.

        With `only`, or if the role belongs to one column, no other column has it or can be given it.
        """
        study, titles = self, list(titles)
        if only or role not in SHARED_ROLES:
            for title in self.titles(role):
                study = study.with_column(title, role=None)
            study = study.replace(closed_roles=self.closed_roles | {role})
        for title in titles:
            study = study.with_column(title, role=role, reason="")
        return study

    def over(self, base: "Study") -> Self:
        """This study, with whatever it leaves open taken from `base`."""
        own, theirs = (set(study.titles("level", "reference")) for study in (self, base))
        if self.scale or (own and theirs and own.isdisjoint(theirs)):
            base = base.without_scale()  # it belonged to other levels
        if self.rubric and self.rubric != base.rubric:
            base = base.without_scale()
        elif base.layout and (self.scale or self.worst):  # a layout's rubric gives way to the user's scale
            base = base.replace(rubric=None)
        columns, follows_a_trend = dict(self.columns), self.titles_with("trend")
        for title, column in base.columns.items():
            if column.role and not self.is_open(column.role):
                column = column.replace(role=None)
            if follows_a_trend:
                column = column.replace(trend=False)
            if self.column(title).role:
                column = column.replace(reason="")
            own_facts = self.column(title).stated() | {"labels": column.labels | self.column(title).labels}
            if "events" in own_facts:
                column = column.replace(non_events=())
            columns[title] = column.replace(**own_facts)
        combined = {
            "columns": {title: columns[title] for title in (*base.columns, *self.columns)},
            "file": base.file | self.file,
            "missing": tuple(dict.fromkeys((*base.missing, *self.missing))),
            "confirmed": tuple(dict.fromkeys((*base.confirmed, *self.confirmed))),
            "later_if_unused": base.later_if_unused | self.later_if_unused,
            "closed_roles": base.closed_roles | self.closed_roles,
        }
        return self.replace(**base.stated() | self.stated() | combined)

    def for_a_model(self) -> Self:
        """This triage study as that of a model audit, whose reference is the expert's level if there is one."""
        study = self.replace(audit="model", period=None, change_at=None)
        if experts := self.titles("expert"):
            study = study.with_role("rater", self.titles("level")).with_role("level", experts)
        for title, column in study.columns.items():
            role = column.role if column.role is None or column.role in ROLES["model"] else "unused"
            study = study.with_column(title, role=role, comparator=None, trend=False)
        return study.replace(closed_roles=self.closed_roles)

    def without_scale(self) -> Self:
        """A copy that leaves the scale and its direction open."""
        return self.replace(scale=None, worst=None, off_scale=None, triage_levels=False)
