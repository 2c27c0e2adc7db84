"""Finds the presenter for an audit of any kind."""

from typing import Any

from audit_core.comparison.figures import AnyAudit
from audit_core.scores.results import ScoreAudit
from audit_core.swap.model import ModelAudit
from audit_core.swap.paired import PairedAudit
from audit_core.swap.results import SwapAudit
from rater_audit.report.model.presenter import ModelPresenter
from rater_audit.report.paired import PairedPresenter
from rater_audit.report.presenter import Presenter
from rater_audit.report.scores.presenter import ScorePresenter
from rater_audit.report.swap.presenter import SwapPresenter


def present(audit: AnyAudit) -> Presenter[Any]:
    match audit:
        case ScoreAudit():
            return ScorePresenter(audit)
        case SwapAudit():
            return SwapPresenter(audit)
        case ModelAudit():
            return ModelPresenter(audit)
        case PairedAudit():
            return PairedPresenter(audit)
