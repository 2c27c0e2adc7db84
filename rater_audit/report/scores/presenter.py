"""The outline of the score audit: its sections in order, its method and its JSON."""

from dataclasses import asdict, replace
from typing import Any

import pandas as pd

from audit_core.scores.findings import matters
from audit_core.scores.results import Positions, ScoreAudit
from audit_core.scores.words import level_name
from rater_audit.catalogue import FAILURES, notice_entry
from rater_audit.report.blocks import Column, Grid, Section
from rater_audit.report.presenter import Presenter, without_unrequested
from rater_audit.report.scores import calibration, cost, details, headline, items, panel, sections
from rater_audit.report.scores.next_step import next_step
from rater_audit.report.scores.review import review_sections


class ScorePresenter(Presenter[ScoreAudit]):
    limits = (
        "One reference has errors of its own, which only a panel can measure. The findings hold for cases like "
        "these, and for these prompts and model versions. No clear bias is not proof of none: see what the "
        "intervals allow.",
    )

    def question(self) -> str:
        if not self.audit.raters:
            return "How well do the panel's members agree?"
        return "Does the rater avoid the ends of the scale?"

    def without_findings(self) -> str:
        return headline.lines(self.audit)[0]

    def further_findings(self) -> list[str]:
        on_items = map(items.where_it_fails, sections.chosen_raters(self.audit))
        return [*headline.lines(self.audit)[1:], *filter(None, on_items)]

    def warnings(self) -> list[str]:
        """Those of the audit, then of its most worrying raters. A model that failed already has its line."""
        told = headline.failing_models(self.audit)
        of_raters = [
            notice.text
            for name in headline.most_worrying(self.audit)
            for notice in self.audit.raters[name].notices
            if notice_entry(notice.code).blocks_pass and not (notice.code == "many_unscored" and name in told)
        ]
        return [*super().warnings(), *headline.first_few(of_raters, "warning")]

    def notices(self) -> list[str]:
        """Those of the raters shown in detail, then of the audit."""
        of_raters = (
            notice for rater in sections.chosen_raters(self.audit) for notice in rater.result.notices
        )
        return [*(n.text for n in of_raters if not notice_entry(n.code).blocks_pass), *super().notices()]

    def next_step(self) -> str:
        return self.step_for_a_warning() or next_step(self.audit)

    def step_without_findings(self) -> str:
        return next_step(self.audit)

    def fault_of(self, rater: str) -> str:
        audit, result = self.audit, self.audit.raters[rater]
        ends = {level_name(audit.scale, 0): result.lowest, level_name(audit.scale, -1): result.highest}
        if never := [
            level for level, end in ends.items() if end.rater_use.value == 0 and end.reference_use.value
        ]:
            return f"never gives {' or '.join(never)}"
        if matters(audit, result):
            return headline.in_short(audit, result)
        untested = [level for level, end in ends.items() if end.reference_use.value == 0]
        return f"was tested on no case at {' or '.join(untested)}" if untested else ""

    def own_sections(self) -> list[Section]:
        audit, chosen = self.audit, sections.chosen_raters(self.audit)
        finding = [sections.first_screen(audit)]
        if not any(result.n for result in audit.raters.values()):
            return finding
        decision = review_sections(audit, [rater.name for rater in chosen])
        if itemised := [rater for rater in chosen if rater.result.items]:
            finding.append(items.items_section(audit, itemised))
        if len(audit.raters) > 1:
            finding.append(sections.overview(audit))
        if audit.panel:
            finding.append(panel.agreement(audit.panel))
            decision.append(panel.replacement(audit, chosen[0].name))
        decision.append(cost.clinical_cost(audit))
        if any(result.calibrated for result in audit.raters.values()):
            decision.append(calibration.calibration_section(audit, chosen))
        detail = [details.totals(audit, chosen)]
        if audit.prompt_changes:
            detail.append(details.prompts(audit))
        if len(audit.positions.raters) > 1:  # a published example holds no case's scores
            detail.append(details.comparison(audit))
        if chosen[0].result.by_group:
            detail.append(details.subgroups(audit, chosen))
        tabs = {"Finding": finding, "Decision": decision, "Details": detail}
        return [replace(section, tab=tab) for tab, under in tabs.items() for section in under]

    def standing_notes(self) -> list[str]:
        notes = [*super().standing_notes(), headline.direction(self.audit)]
        if (reliability := self.audit.view.reference_reliability) and not self.audit.allows_for_noise:
            notes.append(f"The reference's reliability is taken as {reliability:g}.")
        if self.audit.provenance.noun == "drawing" and "builtin" in self.audit.raters:
            notes.append("“builtin” is the baseline model.")
        return notes

    def accounting(self) -> Section:
        audit = self.audit
        by_rater: Column = []
        if any(r.unscored or r.rounded or r.clipped for r in audit.raters.values()):
            causes = dict.fromkeys(cause for r in audit.raters.values() for cause in r.failures)
            counts = {
                name: {
                    "Scored": r.n,
                    "Of those, fractional": r.rounded,
                    "Counted as an end": r.clipped,
                    "No score": r.unscored - r.out_of_scale,
                    "Outside the scale": r.out_of_scale,
                }
                | {f"It {FAILURES[cause].verb}": r.failures.get(cause, 0) for cause in causes}
                for name, r in audit.raters.items()
            }
            table = pd.DataFrame(counts).T.map("{:,}".format).reset_index(names="Rater")
            by_rater.append(Grid("What each rater gave", table))
        return self._accounting(
            audit.provenance.noun, "audited", audit.left_out | self._never_scored(), by_rater
        )

    def _never_scored(self) -> dict[str, int]:
        """How many cases with a reference got no rater's score, which were therefore not audited."""
        scores = list(self.audit.positions.raters.values())
        unscored = sum(max(case) < 0 for case in zip(*scores, strict=True))
        return {"no rater gave a usable score": unscored} if unscored else {}

    def results_json(self) -> dict[str, Any]:
        data = asdict(
            replace(self.audit, positions=Positions([], {}, None)), dict_factory=without_unrequested
        )
        del data["positions"]
        return data
