"""Has raters score clock drawings, and audits them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
from pydantic import BeforeValidator, Field

from audit_core.errors import InputError
from audit_core.progress import Progress, silent
from audit_core.scores.screening import check_cutoff
from rater_audit.audits.clock_ratings import rate_drawings, unscored_replies
from rater_audit.audits.label_tables import load_labels
from rater_audit.audits.options import Column, Columns, Flag, Values, as_tuple
from rater_audit.audits.score_analysis import ScoreRun, analyse
from rater_audit.audits.scorer_options import ScorerOptions
from rater_audit.audits.service import (
    Announce,
    ServiceOptions,
    announce_unscored,
    confirm_requests,
    unannounced,
)
from rater_audit.audits.settle import Settled, settle_study, with_roles
from rater_audit.audits.tables import TableFile, TableSource
from rater_audit.drawings import sending
from rater_audit.drawings.collection import read_drawings
from rater_audit.drawings.drawing import Drawing, Drawings
from rater_audit.drawings.file_names import match_rows
from rater_audit.drawings.labels import folder_numbers, required_scorers, with_folder_scores, with_labels
from rater_audit.files.spelling import squeeze
from rater_audit.files.table import Table
from rater_audit.questions import OpenQuestions, Question
from rater_audit.raters.clocks.prompts import PROMPTS
from rater_audit.raters.clocks.scoring import DrawingRaters
from rater_audit.raters.protocols import Spec
from rater_audit.raters.registry import resolve
from rater_audit.raters.runner.forecast import Forecast
from rater_audit.study.apply.columns import ColumnReader
from rater_audit.study.apply.items import with_totals
from rater_audit.study.apply.scorers import MEMBER
from rater_audit.study.apply.worst_end import directed_scale
from rater_audit.study.model import SHULMAN, Study
from rater_audit.study.propose.labels import propose_clock_scale, propose_labels
from rater_audit.study.roles import Role
from rater_audit.study.rubrics import TOTAL, Rubric, load_rubric, rubric_on
from rater_audit.study.toml_file import write_study
from rater_audit.text import counted, listed

_NO_TABLE = Table("the folder names", pd.DataFrame())


def _as_rubric(source: Any) -> Any:
    return load_rubric(source) if isinstance(source, Path | str) else source


class ClockOptions(ScorerOptions, ServiceOptions):
    AUDIT = "clocks"
    AUDITED = "table_raters"

    prompts: Annotated[Values, Flag("--prompt", "NAME")] = Field(
        default=None, description=f"One of {', '.join(PROMPTS)}."
    )
    repeats: int = Field(default=1, ge=1)
    """Ask this often; calibration uses the mean."""
    raters: Annotated[
        tuple[str | Callable[..., Any], ...] | None, BeforeValidator(as_tuple), Flag("--rater", "SPEC")
    ] = None
    """builtin, or a kind and a model, such as openai:MODEL. By default builtin, unless there is a panel or a table's rater."""
    rubric: Annotated[Rubric | None, BeforeValidator(_as_rubric), Flag(metavar="NAME|FILE.toml")] = None
    """shulman (the default), nhats, three-item or your own. It gives the prompt, the scale and the cut-off."""
    file_column: Column = None
    """Of the labels table: file names or ids."""
    table_raters: Annotated[Columns, Flag("--table-rater", "COL")] = None
    """Of the labels table: scores that you already have, to audit as a rater's."""
    crop: bool = True
    """Crop each page to its drawing."""
    outside_ink: sending.OutsideInk | None = None
    """For drawings with writing outside the clock: send them as they are, mask that writing, or skip them."""

    def as_study(self, table: Table) -> Study:
        return with_roles(super().as_study(table), table, file=self.file_column).replace(rubric=self.rubric)

    def across_tables(self) -> Study:
        """What these options say of any labels table, before it is known which columns each one has."""
        study = self.study or Study(audit=self.AUDIT)
        study = study.replace(rubric=self.rubric or study.rubric, scale=self.scale or study.scale)
        for role, titles in self._columns_by_role().items():
            study = study.with_role(role, titles) if titles else study
        return study

    def _columns_by_role(self) -> dict[Role, Columns]:
        return {
            "file": as_tuple(self.file_column),
            "reference": self.reference,
            "rater": self.table_raters,
            "rater_name": as_tuple(self.rater_column),
            "score": as_tuple(self.score_column),
        }

    def specs(self, drawings: Drawings) -> tuple[Spec, ...]:
        """The raters that are to look at these drawings."""
        if self.raters is not None:
            return self.raters
        return ("builtin",) if drawings.are_clocks and not (drawings.table_raters or drawings.panel) else ()

    @property
    def names_columns(self) -> bool:
        """Whether these options say something that only a labels table can answer to."""
        named = [title for titles in self._columns_by_role().values() for title in titles or ()]
        return any([*named, self.groups, self.cluster, self.study and self.study.title("file")])


def settle(
    drawings: Path | str | Drawings,
    labels: TableSource | Sequence[TableSource] | None,
    options: ClockOptions,
    progress: Progress = silent,
) -> Settled[Drawings]:
    """The drawings with their reference scores: from `labels`, else a lone table among them, else folder names."""
    # A mistyped option should not wait for 5,000 scans to be read.
    if not options.study:
        scale = options.scale or (options.rubric.scale if options.rubric else SHULMAN)
        rubric_on(scale, options.rubric)
        check_cutoff(scale, options.cutoff)
    for spec in options.raters or ():
        if isinstance(spec, str):
            resolve(spec)

    @cache
    def read() -> Drawings:
        if isinstance(drawings, Drawings):
            return drawings
        return read_drawings(drawings, crop=options.crop, progress=progress)

    if isinstance(labels, TableSource):
        return _by_table(read, labels, options)
    return _by_tables(read, labels, options) if labels else _without_labels(read(), options)


def forecast(drawings: Drawings, options: ClockOptions) -> Forecast:
    """What a run would ask, and of whom. Nothing is sent."""
    return DrawingRaters(options.specs(drawings), _to_rate(drawings, options), options.settings()).forecast()


def writing_that_would_leave(
    drawings: Drawings, options: ClockOptions, progress: Progress = silent
) -> list[Drawing]:
    """The drawings with writing outside the clock, if a rater is on another machine."""
    specs = [spec for spec in options.specs(drawings) if isinstance(spec, str)]
    settings = options.settings().for_run(specs)
    leaves = any(
        rater.language_model(settings).remote_hosts for rater in map(resolve, specs) if rater.prompted
    )
    return sending.with_outside_writing(drawings, progress) if leaves else []


def _to_rate(drawings: Drawings, options: ClockOptions, progress: Progress = silent) -> Drawings:
    """The drawings as the raters get them. Only the baseline, which costs nothing, scores those without a reference."""
    has_scores = any(item.reference is not None for item in drawings.items)
    if has_scores and set(options.specs(drawings)) - {"builtin"}:
        drawings = drawings.without("no reference score", lambda item: item.reference is None)
    return sending.with_answer(drawings, options.outside_ink, progress)


def _confirm(drawings: Drawings, options: ClockOptions, progress: Progress, announce: Announce) -> None:
    """Say what the run will ask. Raise InputError while consent is missing or a question is open."""
    planned = forecast(drawings, options)
    is_unanswered = planned.remote_hosts and options.allow_remote and not options.outside_ink
    if is_unanswered and (found := writing_that_would_leave(drawings, options, progress)):
        about_ink = sending.question(found, drawings.subject, sending.write_contact_sheets(found))
        raise options.asking([about_ink, *filter(None, [planned.question])])
    sending.delete_contact_sheets()
    confirm_requests(planned, options.settings(), announce)


def run(
    settled: Settled[Drawings],
    options: ClockOptions,
    progress: Progress = silent,
    announce: Announce = unannounced,
) -> ScoreRun:
    """Have the raters score the settled drawings, and audit them. Raises the open questions, if there are any."""
    drawings = settled.ready(options, announce)
    check_cutoff(drawings.scale, options.cutoff)
    if options.show_cases:  # a file's name can be a patient's
        for name, why in drawings.unreadable.items():
            announce(f"Left out {name!r}: {why}")
        for what, names in ("No reference score", drawings.unscored), ("No drawing", drawings.unmatched):
            if names:
                announce(f"{what} for {listed(repr(name)[1:-1] for name in names)}.")
    _confirm(drawings, options, progress, announce)
    drawings = _to_rate(drawings, options, progress)
    ratings = rate_drawings(options.specs(drawings), drawings, options.settings(), progress)
    unscored = unscored_replies(ratings)
    announce_unscored(unscored, options.settings(), announce)
    return ScoreRun(analyse(ratings, options, progress), ratings, drawings, unscored)


def _by_table(
    drawings: Callable[[], Drawings], labels: TableSource, options: ClockOptions
) -> Settled[Drawings]:
    def read(table: Table, study: Study) -> Drawings:
        required_scorers(ColumnReader(table, study))  # before the scans are read
        rubric_on(directed_scale(study), study.rubric)
        return replace(with_labels(drawings(), table, study), chosen_rubric=study.rubric)

    prepare = partial(with_totals, rubric=options.across_tables().rubric)
    return settle_study([labels], options, propose_labels, read, prepare=prepare)


def _by_tables(
    drawings: Callable[[], Drawings], labels: Sequence[TableSource], options: ClockOptions
) -> Settled[Drawings]:
    """As `_by_table`, for any number of tables. A file that is named twice counts once."""
    distinct = list({Path(t).resolve() if isinstance(t, Path | str) else id(t): t for t in labels}.values())
    if len(distinct) == 1:
        return _by_table(drawings, distinct[0], options)
    try:
        table = load_labels(distinct, options, options.across_tables())
    except OpenQuestions as asked:
        raise options.asking(asked.questions) from None
    if MEMBER in table.frame:  # stacking has used the columns' names, and left only the scorers'
        members = set(map(squeeze, table.frame[MEMBER].unique()))
        named = [name for name in options.reference or () if squeeze(name) in members]
        options = options.replace(
            reference=named or None, file_column=None, rater_column=MEMBER, score_column=TOTAL
        )
    return _by_table(drawings, table, options)


def _without_labels(drawings: Drawings, options: ClockOptions) -> Settled[Drawings]:
    """The scores of the one table among the drawings that has any for them, or else those of the folders' names."""
    usable, faults, tables = [], [], drawings.tables
    for name, data in tables.items():
        try:
            settled = _by_table(lambda: drawings, TableFile(name, data), options)
            if settled.error and not (options.study and options.names_columns and len(tables) == 1):
                raise settled.error
            if settled.questions:  # which are worth asking only if the table names these drawings
                match_rows(drawings, ColumnReader(settled.table, settled.study))
            usable.append(settled)
        except OpenQuestions:
            raise
        except InputError as error:
            faults.append(error)
    if len(usable) == 1:
        return _with_note(usable[0], "The labels table was found among the drawings.")
    if options.names_columns:
        needed = "The reference, groups and patients are named in a labels table. Give one."
        raise faults[0] if len(tables) == 1 else InputError(needed, "--labels")
    settled = _by_folders(drawings, options)
    why = "more than one has scores" if usable else "no clear scores for these drawings were found there"
    note = f"The {counted(len(tables), 'table')} among the drawings went unused: {why}."
    return _with_note(settled, f"{note} To use one, give it as the labels table.") if tables else settled


def _by_folders(drawings: Drawings, options: ClockOptions) -> Settled[Drawings]:
    def propose(_: Table, study: Study) -> tuple[Study, list[Question]]:
        return propose_clock_scale(study, folder_numbers(drawings, SHULMAN), "the folders")

    def read(_: Table, study: Study) -> Drawings:
        rubric_on(scale := directed_scale(study), study.rubric)
        labelled = replace(with_folder_scores(drawings, scale), chosen_rubric=study.rubric)
        written = write_study(study.replace(criteria=()))
        return replace(labelled, provenance=replace(labelled.provenance, study=written))

    return settle_study([_NO_TABLE], options, propose, read)


def _with_note(settled: Settled[Drawings], note: str) -> Settled[Drawings]:
    if not (drawings := settled.cases):
        return settled
    provenance = replace(drawings.provenance, notes=(note, *drawings.provenance.notes))
    return replace(settled, cases=replace(drawings, provenance=provenance))
