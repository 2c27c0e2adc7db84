"""The public functions. Each fills in the options of one pipeline and runs it."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from audit_core.model import ModelAudit
from audit_core.scores.results import ScoreAudit
from audit_core.swap.results import SwapAudit
from rater_audit import saved
from rater_audit.audits import clocks, model, scores, triage
from rater_audit.audits.criteria import CriteriaSource, load_criteria, with_criteria
from rater_audit.audits.decisions import apply_criteria as apply_criteria
from rater_audit.audits.decisions import audit_paired as audit_paired
from rater_audit.audits.decisions import export_pairs as export_pairs
from rater_audit.audits.decisions import plan_scores as plan_scores
from rater_audit.audits.decisions import plan_triage as plan_triage
from rater_audit.audits.model_options import ModelOptions
from rater_audit.audits.options import Options
from rater_audit.audits.tables import TableSource
from rater_audit.raters.protocols import Spec
from rater_audit.report.html_report import report
from rater_audit.report.outline import present
from rater_audit.report.presenter import Audit
from rater_audit.report.slides import slides
from rater_audit.storage import read_file, write_file

F = TypeVar("F", bound=Callable[..., Any])


def _documents(options: type[Options]) -> Callable[[F], F]:
    """Put each option's help text where the function's docstring says `{options}`."""
    described = ((name, field.description) for name, field in reversed(options.model_fields.items()))
    lines = "\n        ".join(f"{name}: {text}" for name, text in described if text)

    def decorate(function: F) -> F:
        function.__doc__ = (function.__doc__ or "").replace("{options}", lines)
        return function

    return decorate


@_documents(scores.ScoreOptions)
def audit_scores(
    table: TableSource,
    second: TableSource | None = None,
    *,
    reference: str | Sequence[str] | None = None,
    raters: Sequence[str] | None = None,
    scale: str | None = None,
    count: str | None = None,
    groups: Sequence[str] | None = None,
    cluster: str | None = None,
    calibrate: bool = False,
    seed: int = 0,
    criteria: CriteriaSource | None = None,
    **options: Any,
) -> ScoreAudit:
    """Audit columns of scores against a reference. What the columns mean is proposed, or asked.

    Args:
        table: A path or a data frame.
        second: Another table, joined to the first on a column they share.
        criteria: Acceptance criteria, as for `apply_criteria`. Their names are checked before the run.
        {options}

    Returns:
        The frozen result, whose attributes are the keys of the JSON output.

    Raises:
        InputError: The table or an option is at fault. The message names the cause.
    """
    chosen = scores.ScoreOptions.of(
        reference=reference,
        raters=raters,
        scale=scale,
        count=count,
        groups=groups,
        cluster=cluster,
        calibrate=calibrate,
        seed=seed,
        criteria=load_criteria(criteria, "scores"),
        **options,
    )
    settled = scores.settle([table, second], chosen)
    return with_criteria(scores.run(settled, chosen).audit, settled.study.criteria)


@_documents(clocks.ClockOptions)
def audit_clocks(
    drawings: Path | str,
    raters: Sequence[Spec] | None = None,
    *,
    labels: TableSource | None = None,
    scale: str | None = None,
    prompts: Sequence[str] | None = None,
    base_url: str | None = None,
    allow_remote: bool = False,
    calibrate: bool = False,
    seed: int = 0,
    criteria: CriteriaSource | None = None,
    **options: Any,
) -> ScoreAudit:
    """Have raters score clock drawings, and audit them.

    A rater is a SPEC, or a function from a PIL image to a score or None.

    Args:
        drawings: A folder or a zip.
        labels: A path or a data frame with the reference scores. Without it, folder names give them.
        criteria: Acceptance criteria, as for `apply_criteria`. Their names are checked before the run.
        {options}

    Returns:
        The frozen result, as from `audit_scores`.

    Raises:
        InputError: A file, an option or a model's service is at fault, or consent is missing.
    """
    chosen = clocks.ClockOptions.of(
        raters=raters,
        scale=scale,
        prompts=prompts,
        base_url=base_url,
        allow_remote=allow_remote,
        calibrate=calibrate,
        seed=seed,
        criteria=load_criteria(criteria, "clocks"),
        **options,
    )
    settled = clocks.settle(drawings, labels, chosen)
    return with_criteria(clocks.run(settled, chosen).audit, settled.study.criteria)


@_documents(triage.TriageOptions)
def audit_triage(
    table: TableSource,
    second: TableSource | None = None,
    *,
    level: str | None = None,
    sex: str | None = None,
    female: str | int | None = None,
    text: str | None = None,
    features: Sequence[str] | None = None,
    most_urgent: str | int | None = None,
    language: str | None = None,
    groups: Sequence[str] | None = None,
    cluster: str | None = None,
    staff_sex: str | None = None,
    ablations: bool = False,
    rater: str = "builtin",
    base_url: str | None = None,
    allow_remote: bool = False,
    seed: int = 0,
    criteria: CriteriaSource | None = None,
    **options: Any,
) -> SwapAudit:
    """Score each recorded visit as a woman and as a man. Columns that are not named are guessed.

    Args:
        table: A path or a data frame, with one row a visit.
        second: Another table, joined to the first on a column they share.
        criteria: Acceptance criteria, as for `apply_criteria`. Their names are checked before the run.
        {options}

    Returns:
        The frozen result, whose attributes are the keys of the JSON output.

    Raises:
        InputError: The table, an option or a model's service is at fault, or consent is missing.
    """
    chosen = triage.TriageOptions.of(
        level=level,
        sex=sex,
        female=female,
        text=text,
        features=features,
        most_urgent=most_urgent,
        language=language,
        groups=groups,
        cluster=cluster,
        staff_sex=staff_sex,
        ablations=ablations,
        rater=rater,
        base_url=base_url,
        allow_remote=allow_remote,
        seed=seed,
        criteria=load_criteria(criteria, "triage"),
        **options,
    )
    settled = triage.settle([table, second], chosen)
    return with_criteria(triage.run(settled, chosen).audit, settled.study.criteria)


@_documents(ModelOptions)
def audit_model(
    cases: TableSource | None = None,
    raters: Sequence[str] | None = None,
    *,
    second: TableSource | None = None,
    vary: Sequence[str] | Mapping[str, Sequence[str] | None] | None = None,
    criteria: CriteriaSource | None = None,
    **options: Any,
) -> ModelAudit:
    """Have language models triage cases, and measure who they miss and whether they treat everyone alike.

    For example: `audit_model(raters=["openai:MODEL"], base_url=URL, vary=["sex", "race=White,Black"])`.

    Args:
        cases: A path or a data frame, with visits or with a text and a level a row. By default the built-in cases.
        second: Another table, joined to the first on a column they share.
        criteria: Acceptance criteria, as for `apply_criteria`. Their names are checked before the run.
        {options}

    Returns:
        The frozen result, whose attributes are the keys of the JSON output.

    Raises:
        InputError: The table, an option or a model's service is at fault, or consent is missing.
    """
    chosen = ModelOptions.of(raters=raters, vary=vary, criteria=load_criteria(criteria, "model"), **options)
    settled = model.settle([cases, second], chosen)
    return with_criteria(model.run(model.plan(settled, chosen)).audit, settled.study.criteria)


def write_report(audit: Audit, path: Path | str) -> None:
    """Write the HTML report: one file that opens offline and holds no patient's data.

    Args:
        audit: The result of an audit.
        path: The file to write. An existing one is replaced only if it is an unchanged earlier output.

    Raises:
        InputError: The file cannot be written.
    """
    write_file(path, report(present(audit)).encode(), audit.provenance.sources)


def write_slides(audit: Audit, path: Path | str) -> None:
    """Write five to ten PowerPoint slides, with editable charts and speaker's notes and no patient's data.

    Args:
        audit: The result of an audit.
        path: The file to write. An existing one is replaced only if it is an unchanged earlier output.

    Raises:
        InputError: The file cannot be written.
    """
    write_file(path, slides(present(audit)), audit.provenance.sources)


def save_audit(audit: Audit, path: Path | str) -> None:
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
    return saved.load_audit(read_file(path), Path(path).name)
