"""Audits language models that triage: plan the requests, try three cases, ask for the rest, and measure."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from audit_core.errors import InputError
from audit_core.progress import Progress, silent
from audit_core.scores.screening import check_cutoff
from audit_core.swap.model import ModelAudit
from rater_audit.audits.model_analysis import analyse_replies
from rater_audit.audits.model_options import ModelOptions, as_variations
from rater_audit.audits.pairs import sample_visits
from rater_audit.audits.score_analysis import find_rater
from rater_audit.audits.service import Announce, announce_unscored, confirm_requests, unannounced
from rater_audit.audits.settle import Settled, settle_study
from rater_audit.audits.tables import Tables
from rater_audit.audits.versions import Versions, write_versions
from rater_audit.files.table import Table, from_frame
from rater_audit.raters.runner.batch import finish_run
from rater_audit.raters.runner.forecast import Forecast
from rater_audit.raters.runner.summary import ReplyReport, UnscoredReply
from rater_audit.raters.settings import Settings
from rater_audit.raters.triage.instruction import instruction
from rater_audit.raters.triage.prompted import VisitRater
from rater_audit.report.model.plan import what_can_be_found
from rater_audit.study.apply.model import ModelCases, read_model_cases
from rater_audit.study.apply.visits import Visits
from rater_audit.study.propose.model import check_cases, propose_model
from rater_audit.synthetic.triage_cases import TRIAGE_CASES_SOURCE, triage_cases

TRIAL_CASES = 3


@dataclass(frozen=True, eq=False)
class ModelRun:
    """An audit, and the replies behind it. They hold patients' text, so a saved audit has none of them."""

    audit: ModelAudit
    replies: pd.DataFrame  # each row of `Versions.table`, for each rater and repeat
    unscored_replies: tuple[UnscoredReply, ...]
    visits: Visits


@dataclass(frozen=True, eq=False)
class ModelPlan:
    """All that a run would ask. Making it sends nothing."""

    cases: ModelCases
    versions: Versions
    options: ModelOptions

    @property
    def settings(self) -> Settings:
        return self.options.settings().for_run(self.options.raters or ())

    @property
    def sentences(self) -> list[str]:
        """The smallest gap that these cases can find, and what repeats would gain."""
        models = len(set(self.options.raters or ())) or 1
        return what_can_be_found(self.versions.table, self.versions.comparators, models, self.options.repeats)

    def all_requests(self) -> pd.DataFrame:
        """Each version, once for each repeat."""
        repeats = pd.DataFrame({"repeat": range(self.options.repeats)})
        return self.versions.table.merge(repeats, how="cross")

    def trial_requests(self) -> pd.DataFrame:
        """Three of the run's own requests: cases as recorded, from both ends of the scale and from between."""
        recorded = self.versions.table.query("attribute == ''").assign(repeat=0)
        by_level = np.argsort(self.cases.visits.level[recorded["row"] - 1], kind="stable")
        return recorded.iloc[pd.unique(by_level[np.linspace(0, len(by_level) - 1, TRIAL_CASES).astype(int)])]

    def forecast(self, requests: pd.DataFrame) -> Forecast:
        """How many of these requests would be sent, and where."""
        return Forecast.total(rater.forecast() for rater in self._raters(requests).values())

    def ask(
        self, requests: pd.DataFrame, progress: Progress, announce: Announce
    ) -> tuple[pd.DataFrame, ReplyReport]:
        """Every model's replies to these requests. Nothing goes to a service without the user's consent."""
        raters = self._raters(requests)
        confirm_requests(
            Forecast.total(rater.forecast() for rater in raters.values()), self.settings, announce
        )
        answers = {spec: rater.run(progress) for spec, rater in raters.items()}
        replies = pd.concat([replies.assign(rater=spec) for spec, (replies, _) in answers.items()])
        return replies.reset_index(drop=True), sum((report for _, report in answers.values()), ReplyReport())

    def _raters(self, requests: pd.DataFrame) -> dict[str, VisitRater]:
        if not self.options.raters:
            raise InputError("Name a model to test, such as openai:MODEL.", flag="--rater")
        version = (requests["attribute"] + " " + requests["value"]).replace(" ", "as recorded")
        named = requests.assign(about="row " + requests["row"].astype(str) + ", " + version)
        return {
            spec: VisitRater(spec, self.versions.visits, named, self.settings) for spec in self.options.raters
        }


def built_in_cases() -> Table:
    """The invented cases that ship, with a credit that says who gave their levels."""
    table = from_frame(triage_cases(), "the built-in cases")
    return replace(table, sources=(replace(table.sources[0], credit=TRIAGE_CASES_SOURCE),))


def settle(tables: Tables, options: ModelOptions) -> Settled[ModelCases]:
    """The study and cases of a table, or with none of the built-in set; or the questions to answer first."""
    given = [table for table in tables if table is not None] or [built_in_cases()]
    return settle_study(given, options, propose_model, read_model_cases, check_cases)


def plan(settled: Settled[ModelCases], options: ModelOptions, announce: Announce = unannounced) -> ModelPlan:
    """Choose the cases and write their versions. Raises the study's open questions first."""
    cases = settled.ready(options, announce)
    check_cutoff(cases.visits.scale, options.cutoff)
    for name in filter(None, [options.yardstick, *(options.detail or ())]):
        find_rater([*(options.raters or ()), *cases.table_raters], name, "The rater")
    if options.sample:
        cases = replace(cases, visits=sample_visits(cases.visits, options.sample, options.seed))
    varied = as_variations(settled.study.vary) if options.vary is None else options.vary
    return ModelPlan(cases, write_versions(cases, dict(varied)), options)


def trial(planned: ModelPlan, progress: Progress = silent, announce: Announce = unannounced) -> pd.DataFrame:
    """Ask about three cases, and give the replies beside the reference. The whole run then reuses them."""
    replies, _ = planned.ask(planned.trial_requests(), progress, announce)
    return replies.assign(reference=planned.cases.visits.level[replies["row"] - 1])


def run(planned: ModelPlan, progress: Progress = silent, announce: Announce = unannounced) -> ModelRun:
    """Ask every model about every version, and measure its accuracy and its gaps."""
    options, visits = planned.options, planned.cases.visits
    for sentence in planned.sentences:
        announce(sentence)
    replies, report = planned.ask(planned.all_requests(), progress, announce)
    finish_run(report, planned.settings)
    announce_unscored(report.unscored, planned.settings, announce)
    varied = (
        planned.versions.table.query("attribute != ''").groupby("attribute", sort=False)["value"].unique()
    )
    settings = {
        "models": ", ".join(options.raters or ()),
        "varied": "; ".join(f"{name} = {', '.join(values)}" for name, values in varied.items()),
        "repeats": str(options.repeats),
        "random sample": str(options.sample or ""),
        "rater's prompt": instruction(visits, options.custom_prompt),
    }
    chosen = {name: value for name, value in settings.items() if value}
    report = replace(report, settings=chosen | report.settings)
    audit = analyse_replies(planned.cases, planned.versions, replies, report, options, progress)
    return ModelRun(audit, replies, report.unscored, visits)
