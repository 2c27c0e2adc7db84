"""Settles what a table means before it is audited: flags over a study over the proposal, and then the questions."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Annotated, Any, ClassVar, Generic, TypeAlias, TypeVar, cast

from pydantic import BeforeValidator, InstanceOf, model_validator

from audit_core.criteria import Criterion
from audit_core.errors import InputError
from audit_core.scale import Scale
from rater_audit.audits.criteria import load_criteria
from rater_audit.audits.options import Columns, Flag, Values, as_tuple
from rater_audit.audits.tables import TableOptions, Tables, load_tables
from rater_audit.files.table import Table
from rater_audit.questions import OpenQuestions, Question
from rater_audit.storage import check_output, read_file, write_file
from rater_audit.study.fit import Fit, fit_study
from rater_audit.study.model import Study
from rater_audit.study.roles import AuditName, Role
from rater_audit.study.shipped import shipped_study
from rater_audit.study.toml_file import read_study, write_study

Cases = TypeVar("Cases")
Propose: TypeAlias = Callable[[Table, Study], tuple[Study, list[Question]]]
_MOST_ROUNDS = 4  # of trying an answer, to find the questions that would follow it


def _as_study(source: Any) -> Any:
    return read_study(read_file(source), Path(source).name) if isinstance(source, Path | str) else source


class StudyOptions(TableOptions):
    """What every audit of a table takes. A subclass says in `as_study` what its own options mean."""

    AUDIT: ClassVar[AuditName]

    study: Annotated[InstanceOf[Study] | None, BeforeValidator(_as_study), Flag(metavar="FILE.toml")] = None
    """What the columns mean, as written by an earlier run. Other options overrule it."""
    write_study: Annotated[Path | None, Flag(metavar="FILE.toml")] = None
    """Write the study that was used, or the proposal with its open questions."""
    show_values: Columns = None
    """This column's values may name groups in a report."""
    confirm: Annotated[Values, Flag(metavar="CODE")] = None
    """Answers a question with “it is right as it stands”. The question gives the code."""
    criteria: Annotated[tuple[InstanceOf[Criterion], ...], Flag(hidden=True)] = ()
    """Acceptance criteria, as for `apply_criteria`. Their names are checked before the run."""

    @model_validator(mode="before")
    @classmethod
    def _keep_the_study_that_is_read(cls, given: dict[str, Any]) -> dict[str, Any]:
        if given.get("write_study") and isinstance(given.get("study"), Path | str):
            check_output(given["write_study"], [given["study"]])
        return given

    def as_study(self, table: Table) -> Study:
        """What these options say about the table, and nothing more. A column that it lacks raises InputError."""
        fields = TableOptions.model_fields
        stated = {name: value for name, value in self.pick(fields).items() if value != fields[name].default}
        study = Study(audit=self.AUDIT, file=stated, confirmed=self.confirm or (), criteria=self.criteria)
        for title in filter(None, self.show_values or ()):
            study = study.with_column(table.column(title), show=True)
        return study

    def declare(self, table: Table, study: Study) -> Study:
        """The study, overruled by these options."""
        return self.as_study(table).over(study)

    def named_columns(self) -> tuple[str, ...]:
        return (*(self.study.columns if self.study else ()), *(self.show_values or ()))


def with_missing(study: Study, table: Table, codes: Sequence[str] | None) -> Study:
    """The study with these codes for a missing value. A code written as COL=VALUE holds for that column alone."""
    for code in codes or ():
        name, _, value = code.partition("=")
        if value and (title := table.find(name)):
            study = study.with_column(title, missing=(*study.column(title).missing, value))
        else:
            study = study.replace(missing=(*study.missing, code))
    return study


def with_roles(study: Study, table: Table, **named: str | Sequence[str] | None) -> Study:
    """The study with each role given to the named columns and to no other. None leaves a role open."""
    for role, names in cast(dict[Role, Any], named).items():
        if names is None:
            continue
        titles = [table.column(name) for name in as_tuple(names) if name]
        if taken := [title for title in titles if study.column(title).role not in (None, role)]:
            raise InputError(f"“{taken[0]}” is chosen for two roles. Choose a different column for each.")
        study = study.with_role(role, titles, only=True)
    return study


def with_filters(study: Study, table: Table, where: Sequence[tuple[str, str]]) -> Study:
    """The study, keeping only the rows in which each of these columns holds one of its values."""
    for name, value in where:
        title = table.column(name)
        study = study.with_column(title, keep=(*study.column(title).keep, value.strip()))
    return study


def with_scale(study: Study, scale: Scale | None, worst: str | None) -> Study:
    """The study with a scale that was written from its worst level, unless `worst` names the other end."""
    return study.replace(scale=scale, worst=worst or (scale.worst_label if scale else None))


@dataclass(frozen=True, eq=False)
class Settled(Generic[Cases]):
    """A table with its whole study. It has `cases` unless there are `questions` or an `error`."""

    table: Table
    study: Study
    fit: Fit | None  # of a study that was read from a file
    questions: tuple[Question, ...] = ()
    cases: Cases | None = None
    error: InputError | None = None

    def ready(self, options: StudyOptions, announce: Callable[[str], None] = lambda message: None) -> Cases:
        """The cases to audit. Writes the study if `options` say so, and then raises any questions or error."""
        if self.fit and (self.cases is None or not (self.fit.new or self.fit.gone)):  # or the result says it
            announce(self.fit.sentence)
        if options.write_study:
            written = write_study(self.study, self.questions)
            write_file(options.write_study, written.encode(), self.table.sources)
            announce(f"Wrote {options.write_study}")
        if self.cases is None:
            raise self.error or options.asking(self.questions)
        return self.cases


def settle_study(
    tables: Tables,
    options: StudyOptions,
    propose: Propose,
    read: Callable[[Table, Study], Cases],
    check: Callable[[Table, Study, Cases], Sequence[Question]] = lambda table, study, cases: (),
    prepare: Callable[[Table], Table] = lambda table: table,
) -> Settled[Cases]:
    """Load the table, complete its study, read its cases and collect every open question.

    `propose` fills in what a study leaves open, and asks what it cannot tell. `read` gives the cases by the study
    alone, and `check` asks about what only the cases show. Questions about the file itself are raised at once.
    `prepare` adds any column that the table only implies.
    """
    brought = options.study or Study(audit=options.AUDIT)
    _check_study(brought, options)
    try:
        table = prepare(load_tables(tables, _with_file_settings(options, brought)))
    except OpenQuestions as asked:
        if options.write_study:  # with no table yet, it holds only what was brought, and the questions
            write_file(options.write_study, write_study(brought, asked.questions).encode(), tables)
        raise options.asking(asked.questions) from None
    brought, fit = fit_study(brought, table)
    if brought.source and (fit.new or fit.gone):
        table = replace(table, notes=(*table.notes, fit.sentence))
    declared = options.declare(table, brought.over(shipped_study(table, options.AUDIT)))
    study, questions = propose(table, declared)
    settled = Settled[Cases](table, study, fit if brought.source else None)
    trial, newest = study, questions
    for _ in range(_MOST_ROUNDS):  # the first answer to each independent question may show further ones
        if not (tried := [question.answers[0] for question in newest if question.independent]):
            break
        for answer in tried:
            declared = options.of(**answer.options).declare(table, declared)
        trial, newest = propose(table, declared)
        questions = [*questions, *newest]
    try:
        cases = read(table, trial)
        questions += check(table, trial, cases)
    except OpenQuestions as asked:
        questions += asked.questions
    except InputError as error:
        if not questions:
            return replace(settled, error=error)
    return replace(settled, questions=_distinct(questions)) if questions else replace(settled, cases=cases)


def _check_study(study: Study, options: StudyOptions) -> None:
    if study.audit != options.AUDIT:
        raise InputError(
            f"The study {study.source} is for an audit of {study.audit}, not of {options.AUDIT}."
        )
    if study.criteria:
        load_criteria([asdict(criterion) for criterion in study.criteria], study.audit)


def _with_file_settings(options: StudyOptions, study: Study) -> StudyOptions:
    """The options, with the study's way of reading the file where they give none."""
    fields = TableOptions.model_fields
    if unknown := study.file.keys() - fields.keys():
        raise InputError(
            f"The study {study.source} has “{min(unknown)}” under [file]. The keys are {', '.join(fields)}."
        )
    left_open = {key: study.file[key] for key in study.file if getattr(options, key) == fields[key].default}
    return options.replace(**left_open) if left_open else options


def _distinct(questions: Sequence[Question]) -> tuple[Question, ...]:
    """The first question with each code."""
    return tuple({question.code: question for question in reversed(questions)}.values())[::-1]
