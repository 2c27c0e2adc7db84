"""Audits recorded decisions by swapping the patient's sex."""

from typing import Annotated

from pydantic import Field

from audit_core.progress import Progress, silent
from rater_audit.audits.options import Flag, Values
from rater_audit.audits.service import (
    Announce,
    ServiceOptions,
    unannounced,
)
from rater_audit.audits.settle import Settled, settle_study
from rater_audit.audits.swap import SwapOptions, TriageRun, audit_visits, forecast_swap
from rater_audit.audits.tables import Tables
from rater_audit.audits.visit_options import VisitOptions
from rater_audit.raters.runner.forecast import Forecast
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

    def scoring(self) -> SwapOptions:
        """The options that decide how pairs are made and scored."""
        return SwapOptions(
            self.rater, self.rewriter, self.ablations, self.exclude or (), self.sample, self.settings()
        )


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
    """What a run would ask, and of whom. Nothing is sent."""
    return forecast_swap(visits, options.scoring())


def run(
    settled: Settled[Visits],
    options: TriageOptions,
    progress: Progress = silent,
    announce: Announce = unannounced,
) -> TriageRun:
    """Score both versions of each visit, and measure the gaps. Raises the study's open questions first."""
    return audit_visits(settled.ready(options, announce), options.scoring(), progress, announce)
