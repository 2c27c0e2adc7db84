"""The outline of the central-tendency audit: its sections in order, its method and its JSON."""

from dataclasses import asdict, replace
from typing import Any

import pandas as pd

from audit_core.scores.audit import compare_raters
from audit_core.scores.results import Positions, ScoreAudit
from audit_core.scores.screening import screen_in_view
from rater_audit.report.blocks import Column, Grid, Section
from rater_audit.report.presenter import Presenter, without_unrequested
from rater_audit.report.scores import calibration, cost, details, headline, panel, sections
from rater_audit.report.scores.next_step import next_step
from rater_audit.text import counted

_METHOD = {
    "Method": (
        "Each rater is compared with the reference. It avoids the ends if its scores spread clearly less than "
        "the reference's and it gives both ends too seldom. A slope below 1 is not enough, since noise alone "
        "causes one. Failing that, it leans if its mean error is clearly not zero. Intervals come from "
        "1,000 resamples of the cases, or of whole patients where they repeat; shares use Wilson's interval.",
        "Errors and spread are taken from unrounded scores. A missing, refused or out-of-scale score is counted "
        "as unscored and never filled in; only a continuous score just past an end counts as that end.",
        "With a panel, the reference is the members' median. Spread and the use of the ends are then compared "
        "with a single member's, and the slope allows for the members' noise.",
    ),
    "Limits": (
        "One reference has errors of its own, which only a panel can measure. The findings hold for cases like "
        "these, and for these prompts and model versions. No clear bias is not proof of none: see what the "
        "intervals allow.",
    ),
}


class ScorePresenter(Presenter[ScoreAudit]):
    METHOD = _METHOD

    def question(self) -> str:
        if not self.audit.raters:
            return "How well do the panel's members agree?"
        return "Does the rater avoid the ends of the scale?"

    def without_findings(self) -> str:
        return headline.headline(self.audit)

    def step_without_findings(self) -> str:
        return next_step(self.audit)

    def sample_size(self) -> str:
        return counted(self.audit.cases, self.audit.provenance.noun)

    def own_sections(self) -> list[Section]:
        audit, chosen = self.audit, sections.chosen_raters(self.audit)
        finding, decision, detail = [sections.findings(audit)], [], []
        if not chosen:
            return [replace(finding[0], tab="Finding")]
        if len(audit.raters) > len(chosen):
            finding.append(sections.overview(audit))
        if audit.panel:
            finding.append(panel.agreement(audit.panel))
            decision.append(panel.replacement(audit, chosen[0].name))
        decision.append(cost.clinical_cost(audit))
        if any(result.calibrated for result in audit.raters.values()):
            decision.append(calibration.calibrate(audit, chosen))
        detail.append(details.totals(audit, chosen))
        if audit.prompt_changes:
            detail.append(details.prompts(audit))
        if len(audit.raters) > 1:
            detail.append(details.comparison(audit))
        if chosen[0].result.by_group:
            detail.append(details.subgroups(audit, chosen))
        tabs = {"Finding": finding, "Decision": decision, "Details": detail}
        return [replace(section, tab=tab) for tab, under in tabs.items() for section in under]

    def standing_notes(self) -> list[str]:
        return [*super().standing_notes(), headline.direction(self.audit)]

    def accounting(self) -> Section:
        audit = self.audit
        by_rater: Column = []
        if any(r.unscored or r.rounded or r.clipped for r in audit.raters.values()):
            counts = {
                name: {
                    "Scored": r.n,
                    "Of those, fractional": r.rounded,
                    "Counted as an end": r.clipped,
                    "No score": r.unscored - r.out_of_scale,
                    "Outside the scale": r.out_of_scale,
                }
                for name, r in audit.raters.items()
            }
            table = pd.DataFrame(counts).T.map("{:,}".format).reset_index(names="Rater")
            by_rater.append(Grid("What each rater gave", table))
        return self._accounting(audit.provenance.noun, "audited", audit.left_out, by_rater)

    def results_json(self) -> dict[str, Any]:
        audit, yardstick = self.audit, self.audit.view.yardstick
        data = asdict(replace(audit, positions=Positions([], {}, None)), dict_factory=without_unrequested)
        del data["positions"]
        for name, screening in zip(audit.raters, screen_in_view(audit, audit.raters.values()), strict=True):
            data["raters"][name]["screening"] = asdict(screening)
        if yardstick:
            others = (name for name in audit.raters if name != yardstick)
            data["comparisons"] = [asdict(compare_raters(audit, yardstick, name)) for name in others]
        return data
