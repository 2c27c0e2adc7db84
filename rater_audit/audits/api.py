"""The public functions. Each fills in the options of one audit and runs it."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from audit_core.comparison.changes import AuditComparison
from audit_core.comparison.figures import AnyAudit
from audit_core.planning import GapPlan
from audit_core.pull_power import PullPlan
from audit_core.scores.results import ScoreAudit
from audit_core.swap.model import ModelAudit
from audit_core.swap.paired import PairedAudit
from audit_core.swap.results import SwapAudit
from rater_audit import saved
from rater_audit.audits import clocks, dossier, model, paired, planning, scores, triage
from rater_audit.audits.compare import compare
from rater_audit.audits.criteria import CriteriaSource, load_criteria, with_criteria
from rater_audit.audits.export_pairs import blinded_versions
from rater_audit.audits.model_options import ModelOptions
from rater_audit.audits.newly_missed import with_newly_missed
from rater_audit.audits.options import Options, as_tuple
from rater_audit.audits.settle import StudyOptions
from rater_audit.audits.tables import TableSource
from rater_audit.raters.protocols import Spec
from rater_audit.report.comparison.presenter import ComparisonPresenter
from rater_audit.report.dossier.contents import Dossier
from rater_audit.report.dossier.documents import dossier_report
from rater_audit.report.dossier.talk import dossier_talk
from rater_audit.report.export import to_csv
from rater_audit.report.html_report import report
from rater_audit.report.outline import present
from rater_audit.report.presenter import A
from rater_audit.report.slides import powerpoint, slides
from rater_audit.storage import check_output, write_file

Function = TypeVar("Function", bound=Callable[..., Any])
Chosen = TypeVar("Chosen", bound=StudyOptions)


def _takes(options: type[Options]) -> Callable[[Function], Function]:
    """List each option in the function's signature, and its help text where the docstring says `{options}`."""
    described = {name: field for name, field in reversed(options.model_fields.items()) if field.description}

    def decorate(function: Any) -> Any:
        lines = (f"{name}: {field.description}" for name, field in described.items())
        function.__doc__ = function.__doc__.replace("{options}", "\n        ".join(lines))
        signature = inspect.signature(function)
        own = {name: each for name, each in signature.parameters.items() if each.kind != each.VAR_KEYWORD}
        added = (
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=field.default)
            for name, field in described.items()
            if name not in own
        )
        function.__signature__ = signature.replace(parameters=[*own.values(), *added])
        return function

    return decorate


def _checked(kind: type[Chosen], criteria: CriteriaSource | None = None, **options: Any) -> Chosen:
    """The options, with the criteria read and their names checked before anything is run."""
    return kind.of(criteria=load_criteria(criteria, kind.AUDIT), **options)


@_takes(scores.ScoreOptions)
def audit_scores(table: TableSource, second: TableSource | None = None, **options: Any) -> ScoreAudit:
    """Audit columns of scores against a reference. What the columns mean is proposed, or asked.

    Args:
        table: A path or a data frame, with one row a case or a score.
        second: Another table, joined to the first on a column they share.
        {options}

    Returns:
        The frozen result, whose attributes are the keys of the JSON output.

    Raises:
        InputError: An input, an option or a model's service is at fault, or a question needs an answer.
    """
    chosen = _checked(scores.ScoreOptions, **options)
    settled = scores.settle([table, second], chosen)
    return with_criteria(scores.run(settled, chosen).audit, settled.study.criteria)


@_takes(clocks.ClockOptions)
def audit_clocks(
    drawings: Path | str,
    raters: Sequence[Spec] | None = None,
    *,
    labels: TableSource | Sequence[TableSource] | None = None,
    **options: Any,
) -> ScoreAudit:
    """Have raters score clock drawings, and audit them.

    A rater is a SPEC, or a function from a PIL image to a score or None.

    Args:
        drawings: A folder or a zip.
        labels: A path or a data frame with the reference scores, or a list of several scorers' tables, which
            make a panel. Without it, folder names give them.
        {options}

    Returns:
        The frozen result, whose attributes are the keys of the JSON output.

    Raises:
        InputError: An input, an option or a model's service is at fault, or a question needs an answer.
    """
    chosen = _checked(clocks.ClockOptions, raters=raters, **options)
    settled = clocks.settle(drawings, labels, chosen)
    return with_criteria(clocks.run(settled, chosen).audit, settled.study.criteria)


@_takes(triage.TriageOptions)
def audit_triage(table: TableSource, second: TableSource | None = None, **options: Any) -> SwapAudit:
    """Measure whether women and men with a like record were triaged alike. What the columns mean is proposed, or asked.

    Args:
        table: A path or a data frame, with one row a visit.
        second: Another table, joined to the first on a column they share.
        {options}

    Returns:
        The frozen result, whose attributes are the keys of the JSON output.

    Raises:
        InputError: An input, an option or a model's service is at fault, or a question needs an answer.
    """
    chosen = _checked(triage.TriageOptions, **options)
    settled = triage.settle([table, second], chosen)
    return with_criteria(triage.run(settled, chosen).audit, settled.study.criteria)


@_takes(ModelOptions)
def audit_model(
    cases: TableSource | None = None,
    raters: Sequence[str] | None = None,
    *,
    second: TableSource | None = None,
    **options: Any,
) -> ModelAudit:
    """Have language models triage cases, and measure who they miss and whether they treat everyone alike.

    For example: `audit_model(raters=["openai:MODEL"], base_url=URL, vary=["sex", "race=White,Black"])`.

    Args:
        cases: A path or a data frame, with visits or with a text and a level a row. By default the built-in cases.
        second: Another table, joined to the first on a column they share.
        {options}

    Returns:
        The frozen result, whose attributes are the keys of the JSON output.

    Raises:
        InputError: An input, an option or a model's service is at fault, or a question needs an answer.
    """
    chosen = _checked(ModelOptions, raters=raters, **options)
    settled = model.settle([cases, second], chosen)
    return with_criteria(model.run(model.plan(settled, chosen)).audit, settled.study.criteria)


@_takes(paired.PairedOptions)
def audit_paired(table: TableSource, second: TableSource | None = None, **options: Any) -> PairedAudit:
    """Audit items that were scored in several versions. What the columns mean is proposed, or asked.

    Args:
        table: A path or a data frame, with one row a score.
        second: Another table, joined to the first on a column they share.
        {options}

    Returns:
        The frozen result, whose attributes are the keys of the JSON output.

    Raises:
        InputError: An input, an option or a model's service is at fault, or a question needs an answer.
    """
    chosen = _checked(paired.PairedOptions, **options)
    settled = paired.settle([table, second], chosen)
    return with_criteria(paired.run(settled, chosen), settled.study.criteria)


def apply_criteria(audit: A, criteria: CriteriaSource) -> A:
    """Judge a finished or reopened audit against acceptance criteria.

    Args:
        audit: The result of an audit of any kind.
        criteria: A TOML file, or a list of mappings such as `{"measure": "mae", "at_most": 0.5}`.

    Returns:
        The audit with a pass, fail or undecided in `criteria` for each criterion and rater.

    Raises:
        InputError: A key or a measure is misspelt, or the audit lacks it. The message lists the right names.
    """
    return with_criteria(audit, load_criteria(criteria))


def compare_audits(
    before: AnyAudit | Path | str,
    after: AnyAudit | Path | str,
    *,
    raters: Mapping[str, str] | None = None,
    cases: TableSource | list[TableSource] | None = None,
    confirm: Sequence[str] = (),
) -> AuditComparison:
    """Estimate how each main figure changed between two audits of one kind. `write_report` and `write_slides` show it.

    Args:
        before: The earlier result, or its saved file.
        after: The later one.
        raters: Of several raters, the later name of each that was renamed, by its earlier name.
        cases: The table that a model's audits read, or a list of both tables, to fill in `newly_missed`.
        confirm: "order" if it is right despite the dates, and "renamed" if columns differ in name alone.

    Returns:
        The frozen comparison, with its `settings_that_differ` and its `changes`.

    Raises:
        InputError: The audits are of different kinds, or a file is at fault.
    """
    first, second = (open_audit(each) if isinstance(each, Path | str) else each for each in (before, after))
    tables = cases if isinstance(cases, list) else [] if cases is None else [cases]
    return with_newly_missed(compare(first, second, raters, as_tuple(confirm)), tables)


@_takes(dossier.DossierOptions)
def make_dossier(audits: Sequence[AnyAudit | Path | str], **options: Any) -> Dossier:
    """Put several audits in one document for a committee, which `write_report` and `write_slides` write.

    Args:
        audits: Results of any kind, or their saved files.
        {options}

    Returns:
        The dossier, with its `status`, `scorecard`, `concerns` and `not_tested`.

    Raises:
        InputError: There is no audit, or a file cannot be opened.
    """
    opened = [open_audit(each) if isinstance(each, Path | str) else each for each in as_tuple(audits)]
    return dossier.assemble(opened, dossier.DossierOptions.of(**options))


@_takes(planning.PullOptions)
def plan_scores(*, like: planning.Like = None, **options: Any) -> PullPlan:
    """Say how many cases find a rater's pull toward the middle of the scale.

    Args:
        like: An audit of scores, or its saved file, for the scale, mix and noise.
        {options}

    Returns:
        The plan: `cases` (None if no study would do), its `curve`, and the same for `more_at_the_ends`.

    Raises:
        InputError: An option or the saved audit cannot be used.
    """
    return planning.plan_scores(planning.PullOptions.of(**options), like)


@_takes(planning.GapOptions)
def plan_triage(*, like: planning.Like = None, **options: Any) -> GapPlan:
    """Say how many visits find a gap between women and men.

    Args:
        like: An audit of triage, or its saved file, in place of `noise` and `female_share`.
        {options}

    Returns:
        The plan: `visits`, its `curve` and its `assumptions`.

    Raises:
        InputError: An option or the saved audit cannot be used.
    """
    return planning.plan_triage(planning.GapOptions.of(**options), like)


def export_pairs(
    table: TableSource, path: Path | str, *, second: TableSource | None = None, **options: Any
) -> None:
    """Write both versions of each visit, shuffled and with opaque ids, for any system or panel to score.

    Args:
        table: A path or a data frame, with one row a visit.
        path: The CSV file to write. It holds patients' data. With a level column added, `audit_paired` reads it.
        second: Another table, joined to the first on a column they share.
        options: As for `audit_triage`, such as `sample=500`.

    Raises:
        InputError: The table or an option is at fault, or the file cannot be written.
    """
    check_output(path, [table, second, *options.values()])
    chosen = triage.TriageOptions.of(**options)
    run = triage.run(triage.settle([table, second], chosen), chosen)
    assert run.versions
    write_file(path, to_csv(blinded_versions(run.versions, chosen.seed)))


def write_report(audit: AnyAudit | AuditComparison | Dossier, path: Path | str) -> None:
    """Write the HTML report: one file that opens offline and holds no patient's data.

    Args:
        audit: The result of an audit, a comparison or a dossier.
        path: The file to write. An existing one is replaced only if it is an unchanged earlier output.

    Raises:
        InputError: The file cannot be written.
    """
    if isinstance(audit, Dossier):
        write_file(path, dossier_report(audit).encode(), audit.sources)
    elif isinstance(audit, AuditComparison):
        write_file(path, report(ComparisonPresenter(audit)).encode())
    else:
        write_file(path, report(present(audit)).encode(), audit.provenance.sources)


def write_slides(audit: AnyAudit | AuditComparison | Dossier, path: Path | str) -> None:
    """Write a talk in PowerPoint, with editable charts and speaker's notes and no patient's data.

    Args:
        audit: The result of an audit, a comparison or a dossier.
        path: The file to write. An existing one is replaced only if it is an unchanged earlier output.

    Raises:
        InputError: The file cannot be written.
    """
    if isinstance(audit, Dossier):
        write_file(path, powerpoint(dossier_talk(audit)), audit.sources)
    elif isinstance(audit, AuditComparison):
        write_file(path, slides(ComparisonPresenter(audit)))
    else:
        write_file(path, slides(present(audit)), audit.provenance.sources)


def save_audit(audit: AnyAudit, path: Path | str) -> None:
    """Write a file that `open_audit`, the command line and the dashboard reopen without the data.

    Args:
        audit: The result of an audit.
        path: The file to write. An existing one is replaced only if it is an unchanged earlier output.

    Raises:
        InputError: The file cannot be written.
    """
    write_file(path, saved.dump(audit), audit.provenance.sources)


def open_audit(path: Path | str) -> Any:
    """Read an audit saved by this or any earlier release.

    Args:
        path: A file written by `save_audit`, `--save` or the dashboard.

    Returns:
        The result, as the function that made it returned it.

    Raises:
        InputError: The file cannot be read, is damaged, or comes from a later release.
    """
    return saved.read_audit(path)
