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

_PRESENTERS: dict[type, Any] = {
    ScoreAudit: ScorePresenter,
    SwapAudit: SwapPresenter,
    ModelAudit: ModelPresenter,
    PairedAudit: PairedPresenter,
}


def present(audit: AnyAudit) -> Presenter[Any]:
    presenter: Presenter[Any] = _PRESENTERS[type(audit)](audit)
    return presenter
