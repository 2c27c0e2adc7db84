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
from rater_audit.audits.swap import SwapOptions, TriageRun, audit_visits, forecast_swap
from rater_audit.audits.tables import Tables, load_tables
from rater_audit.audits.visit_columns import VisitColumnOptions, read
from rater_audit.raters.runner.forecast import Forecast
from rater_audit.study.visits.visits import Visits


class TriageOptions(VisitColumnOptions, ServiceOptions):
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


def forecast(visits: Visits, options: TriageOptions) -> Forecast:
    """What a run would ask, and of whom. Nothing is sent."""
    return forecast_swap(visits, options.scoring())


def run(
    tables: Tables,
    options: TriageOptions,
    progress: Progress = silent,
    announce: Announce = unannounced,
) -> TriageRun:
    progress(0, 1, "Reading the visits")
    visits = read(load_tables(tables, options), options)
    return audit_visits(visits, options.scoring(), progress, announce)
