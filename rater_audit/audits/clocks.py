"""Has raters score clock drawings, and audits them."""

from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator

from audit_core.progress import Progress, silent
from audit_core.scale import Scale
from audit_core.scores.screening import check_cutoff
from rater_audit.audits.options import Column, Columns, Flag, WrittenScale, as_tuple
from rater_audit.audits.score_analysis import AnalysisOptions, ScoreRun, analyse
from rater_audit.audits.service import (
    Announce,
    ClockPromptOptions,
    announce_unscored,
    confirm_requests,
    unannounced,
)
from rater_audit.audits.tables import FileOptions, TableSource, load_table
from rater_audit.drawings import sending
from rater_audit.drawings.collection import read_drawings
from rater_audit.drawings.drawing import Drawing, Drawings
from rater_audit.drawings.files import files_under
from rater_audit.drawings.label_plan import LabelPlan, check_plan, guess_labels
from rater_audit.drawings.labels import with_labels
from rater_audit.drawings.sending import OutsideInk
from rater_audit.raters.clocks import scoring
from rater_audit.raters.clocks.ratings import rate_clocks
from rater_audit.raters.protocols import Spec
from rater_audit.raters.registry import resolve
from rater_audit.raters.runner.forecast import Forecast
from rater_audit.text import listed


class ClockOptions(AnalysisOptions, ClockPromptOptions, FileOptions):
    raters: Annotated[
        tuple[str | Callable[..., Any], ...] | None, BeforeValidator(as_tuple), Flag("--rater", "SPEC")
    ] = None
    """builtin, or a kind and a model, such as openai:MODEL. By default builtin, unless a panel or a table's rater is named."""
    scale: Annotated[WrittenScale, Flag(metavar="0-5")] = Scale(0, 5)
    """From the worst level to the best; by default 0-5. Shulman's original form is 6-1."""
    file_column: Column = None
    """Of the labels table: file names or ids."""
    reference: Columns = None
    """Of the labels table: the scores taken as right. Several are a panel."""
    table_raters: Annotated[Columns, Flag("--table-rater", "COL")] = None
    """Of the labels table: scores that you already have, to audit as a rater's."""
    rater_column: Column = None
    """Of a long labels table: who scored. The reference and the table's raters are then its values."""
    score_column: Column = None
    """Of the labels table: the scores. In a wide table, this is the reference."""
    crop: bool = True
    """Crop each page to its clock."""
    outside_ink: OutsideInk | None = None
    """For drawings with writing outside the clock: send them as they are, mask that writing, or skip them."""

    @property
    def specs(self) -> tuple[Spec, ...]:
        """The raters that are to look at the drawings."""
        if self.raters is not None:
            return self.raters
        return () if self.table_raters or len(self.reference or ()) > 1 else ("builtin",)


def read(
    drawings: Path | str | Drawings,
    labels: TableSource | None,
    options: ClockOptions,
    progress: Progress = silent,
) -> Drawings:
    """The drawings with their reference scores. Drawings that were read before are only labelled."""
    table = None if labels is None else load_table(labels, options)
    plan = LabelPlan(**options.pick(field.name for field in fields(LabelPlan)))
    if isinstance(drawings, Drawings):
        return with_labels(drawings, table, plan, options.scale)
    if table is not None:  # a wrong column should not wait for 5,000 scans to be read
        check_plan(table, guess_labels(table, plan))
    return read_drawings(
        files_under(drawings),
        labels=table,
        plan=plan,
        scale=options.scale,
        crop=options.crop,
        progress=progress,
    )


def forecast(drawings: Drawings, options: ClockOptions) -> Forecast:
    """What a run would ask, and of whom. Nothing is sent."""
    return scoring.forecast(options.specs, _to_rate(drawings, options), options.settings(), options.scale)


def writing_that_would_leave(
    drawings: Drawings, options: ClockOptions, progress: Progress = silent
) -> list[Drawing]:
    """The drawings with writing outside the clock, if a rater is on another machine."""
    raters = [resolve(spec) for spec in options.specs if isinstance(spec, str)]
    settings = options.settings()
    leaves = any(rater.language_model(settings).remote_hosts for rater in raters if rater.prompted)
    return sending.with_outside_writing(drawings, progress) if leaves else []


def _to_rate(drawings: Drawings, options: ClockOptions, progress: Progress = silent) -> Drawings:
    """The drawings as the raters get them. Only the baseline, which costs nothing, scores those without a reference."""
    if set(options.specs) - {"builtin"} and any(item.reference is not None for item in drawings.items):
        drawings = drawings.without("no reference score", lambda item: item.reference is None)
    return sending.with_answer(drawings, options.outside_ink, progress)


def _confirm(drawings: Drawings, options: ClockOptions, progress: Progress, announce: Announce) -> None:
    """Say what the run will ask. Raise InputError while consent is missing or a question is open."""
    planned = forecast(drawings, options)
    is_unanswered = planned.remote_hosts and options.allow_remote and not options.outside_ink
    if is_unanswered and (found := writing_that_would_leave(drawings, options, progress)):
        about_ink = sending.question(found, sending.write_contact_sheets(found))
        raise options.asking([about_ink, *filter(None, [planned.question])])
    sending.delete_contact_sheets()
    confirm_requests(planned, options.settings(), announce)


def run(
    drawings: Path | str | Drawings,
    labels: TableSource | None,
    options: ClockOptions,
    progress: Progress = silent,
    announce: Announce = unannounced,
) -> ScoreRun:
    # A mistyped option should not wait for 5,000 scans to be read.
    check_cutoff(options.scale, options.cutoff)
    for spec in options.specs:
        if isinstance(spec, str):
            resolve(spec)
    labelled = read(drawings, labels, options, progress)
    for name, why in labelled.unreadable.items():
        announce(f"Left out {name!r}: {why}")
    for what, names in ("No reference score for", labelled.unscored), ("No drawing for", labelled.unmatched):
        if names:
            announce(f"{what} {listed(repr(name)[1:-1] for name in names)}.")
    _confirm(labelled, options, progress, announce)
    labelled = _to_rate(labelled, options, progress)
    ratings = rate_clocks(
        labelled,
        options.specs,
        options.settings(),
        options.scale,
        options.groups or (),
        options.cluster,
        progress,
    )
    announce_unscored(scoring.unscored_replies(ratings), options.settings(), announce)
    return ScoreRun(analyse(ratings, options, progress), ratings, labelled)
