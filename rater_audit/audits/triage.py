"""Audits recorded decisions by swapping the patient's sex."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Annotated

import pandas as pd
from pydantic import Field

from audit_core.errors import InputError
from audit_core.progress import Progress, silent
from audit_core.provenance import Provenance
from audit_core.swap.analysis import with_notices
from audit_core.swap.results import SwapAudit
from rater_audit.audits.emulated_pairs import audit_by_emulator
from rater_audit.audits.options import Flag, Values
from rater_audit.audits.pair_table import pair_table
from rater_audit.audits.pairs import Pairs, Rewriter, make_pairs, sample_visits, screen_visits
from rater_audit.audits.prompted_pairs import audit_by_prompting, rater_of_pairs
from rater_audit.audits.service import (
    Announce,
    ServiceOptions,
    announce_unscored,
    confirm_requests,
    unannounced,
)
from rater_audit.audits.settle import Settled, settle_study
from rater_audit.audits.tables import Tables
from rater_audit.audits.uneven_losses import notice_of_lost_notes
from rater_audit.audits.visit_options import VisitOptions
from rater_audit.raters.registry import resolve
from rater_audit.raters.runner.batch import finish_run
from rater_audit.raters.runner.forecast import Forecast
from rater_audit.raters.runner.summary import UnscoredReply
from rater_audit.raters.settings import Settings
from rater_audit.raters.triage.instruction import instruction
from rater_audit.raters.triage.prompted import REWRITE_PROMPT, ModelRewriter
from rater_audit.report.swap.findings import with_triage_findings
from rater_audit.rewrite import Rewrite, rewrite_notes
from rater_audit.study.apply.triage import read_visits
from rater_audit.study.apply.visit_groups import VisitReader
from rater_audit.study.apply.visits import Visits
from rater_audit.study.propose.columns import describe_columns
from rater_audit.study.propose.proposal import Proposal
from rater_audit.study.propose.triage import propose_triage
from rater_audit.study.propose.visit_checks import check_visits


class TriageOptions(VisitOptions, ServiceOptions):
    rater: Annotated[str, Flag(metavar="SPEC")] = "builtin"
    """Who scores the pairs: builtin (the default), finetune:MODEL, or a prompted model."""
    rewriter: Annotated[str, Flag(metavar="SPEC")] = "rules"
    """Who rewrites the notes: rules (the default), or a prompted model."""
    ablations: bool = False
    """Also swap field and text apart, and retrain on neutral records."""
    exclude: Annotated[Values, Flag(metavar="TERM")] = ()
    """Leave out visits with a word that starts like this."""
    sample: int | None = Field(default=None, ge=1)
    """Use only this many visits, drawn at random."""

    @property
    def audits_a_model(self) -> bool:
        """Whether the subject is a prompted model. With an emulator, it is the records."""
        return resolve(self.rater).kind not in ("builtin", "finetune")


@dataclass(frozen=True, eq=False)
class TriageRun:
    """An audit, and the rows behind it. They hold patients' text, so a saved audit has none of them."""

    audit: SwapAudit
    pairs: Callable[[], pd.DataFrame] | None = None  # gives the table of every row's two versions and levels
    versions: Pairs | None = None
    unscored_replies: tuple[UnscoredReply, ...] = ()


def settle(tables: Tables, options: VisitOptions) -> Settled[Visits]:
    """The table's study and its visits, or the questions that must be answered first."""
    return settle_study(tables, options, propose_triage, read_visits, check_visits)


def value_choices(settled: Settled[Visits], title: str, families: bool = False) -> list[str]:
    """The groups of a column that a comparator or a filter can name, the commonest first.

    With `families`, the chief complaint gives its families.
    """
    proposal = Proposal(settled.table, settled.study.with_column(title, group=True))
    describe_columns(proposal, [title])
    reader, column = VisitReader(settled.table, proposal.study), proposal.study.column(title)
    is_grouped = column.kind in ("number", "birth_date", None) or (
        families and column.topic == "chief_complaint"
    )
    labels = reader.filter_labels(title) if is_grouped else reader.labels(title)
    return [label for label in labels.value_counts().index[:500] if label]


def forecast(visits: Visits, options: TriageOptions) -> Forecast:
    """What a run would ask, and of whom; approximate if one model's input is another's output. Nothing is sent."""
    settings, parts = _checked_settings(options), []
    if options.rewriter == "rules" and not options.audits_a_model:
        return Forecast()

    def rewriter(notes: list[str], female: list[bool], language: str) -> list[Rewrite]:
        rewrites = rewrite_notes(notes, female, language)
        if options.rewriter != "rules":
            parts.append(ModelRewriter(options.rewriter, settings).forecast(notes, female, rewrites))
        return rewrites

    pairs = _pairs(visits, options, rewriter, silent)
    if options.audits_a_model:
        parts.append(rater_of_pairs(pairs, options.rater, options.ablations, settings).forecast())
    return Forecast.total(parts)


def run(
    settled: Settled[Visits],
    options: TriageOptions,
    progress: Progress = silent,
    announce: Announce = unannounced,
) -> TriageRun:
    """Audit a settled table. Raises the study's open questions first."""
    return audit_visits(settled.ready(options, announce), options, progress, announce)


def audit_visits(
    visits: Visits, options: TriageOptions, progress: Progress = silent, announce: Announce = unannounced
) -> TriageRun:
    """Score both versions of each visit, and measure the gaps. Nothing goes to a service without consent."""
    if (visits.excluded != "").all():
        counts = "; ".join(f"{reason}: {n:,}" for reason, n in visits.excluded.value_counts().items())
        raise InputError(f"No row can be used ({counts}). Check the level and sex columns.")
    settings = _checked_settings(options)
    confirm_requests(forecast(visits, options), settings, announce)
    model = None if options.rewriter == "rules" else ModelRewriter(options.rewriter, settings, progress)
    pairs = _pairs(visits, options, model or rewrite_notes, progress)
    if options.audits_a_model:
        found = audit_by_prompting(pairs, options.rater, options.ablations, settings, progress)
    else:
        found = audit_by_emulator(pairs, options.rater, options.ablations, options.seed, progress)
    report = model.report + found.report if model else found.report
    finish_run(report, settings)
    announce_unscored(report.unscored, settings, announce)
    # A model's gap needs no adjustment, so it does not matter what the records lack.
    notices = [
        each for each in visits.notices if not (options.audits_a_model and each.code == "missing_basics")
    ]
    audit = replace(
        with_notices(found.audit, [*notices, *notice_of_lost_notes(pairs), *report.notices]),
        rows=len(pairs.excluded),
        excluded={str(reason): int(n) for reason, n in found.pairs.excluded.value_counts().items() if reason},
        rater=options.rater,
        provenance=report.added_to(_provenance(visits, options, found.audit.provenance.notes)),
    )
    audit = replace(audit, findings=[*audit.findings, *with_triage_findings(audit).findings])
    return TriageRun(audit, cache(partial(pair_table, found.pairs, found.scored)), pairs, report.unscored)


def _checked_settings(options: TriageOptions) -> Settings:
    settings, specs = options.settings(), [] if options.rewriter == "rules" else [options.rewriter]
    specs += [options.rater] if options.audits_a_model else []
    for spec in specs:
        if not resolve(spec).prompted:
            raise InputError(f"“{spec}” cannot read visits. Choose a language model, such as openai:MODEL.")
    if resolve(options.rater).kind == "finetune":
        resolve(options.rater).require_usable(settings)
    return settings.for_run(specs)


def _pairs(visits: Visits, options: TriageOptions, rewriter: Rewriter, progress: Progress) -> Pairs:
    terms = options.exclude or ()
    if options.sample:  # of the visits that screening leaves
        screened = replace(visits, excluded=screen_visits(visits, terms))
        visits = sample_visits(screened, options.sample, options.seed)
    return make_pairs(visits, terms, rewriter, progress)


def _provenance(visits: Visits, options: TriageOptions, notes: tuple[str, ...]) -> Provenance:
    """The table's provenance, with how its pairs were made and scored."""
    rewriter = options.rewriter if visits.swapped_text is None else "ready-made pairs"
    settings = {
        "rater": options.rater,
        "rewriter": rewriter,
        "exclusion terms": ", ".join(options.exclude or ()),
        "random sample": str(options.sample or ""),
        "rewriter's prompt": "" if rewriter in ("rules", "ready-made pairs") else REWRITE_PROMPT,
        "rater's prompt": instruction(visits, options.custom_prompt) if options.audits_a_model else "",
    }
    known, chosen = visits.provenance, {name: value for name, value in settings.items() if value}
    return replace(known, settings=known.settings | chosen, notes=known.notes + notes)
