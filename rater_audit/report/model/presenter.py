"""The outline of a model audit: safety, then the gaps, each drawn by the audit that measured it."""

from dataclasses import asdict, replace
from functools import cached_property
from typing import Any

import pandas as pd

from audit_core.scores.agreement import FEWEST_CASES
from audit_core.scores.results import ScoreAudit
from audit_core.swap.model import ModelAudit
from rater_audit.catalogue import FAILURES
from rater_audit.report.blocks import Column, Grid, Section, Text, across
from rater_audit.report.model.findings import MODEL_LABELLED, most_missed_first, safety_sentence
from rater_audit.report.model.safety import safety_sections
from rater_audit.report.paired import PairedPresenter
from rater_audit.report.presenter import Presenter, without_unrequested
from rater_audit.report.scores import headline
from rater_audit.report.scores.presenter import ScorePresenter
from rater_audit.report.scores.review import review_sections
from rater_audit.report.scores.sections import chosen_raters
from rater_audit.report.wording import joined
from rater_audit.text import counted

_MOST_LINES = 5  # of findings, with the headline
_GAP_CODES = ("refusal_gap", "mean_gap", "urgent_gap", "attribute_gap", "item_gap", "instability")


class ModelPresenter(Presenter[ModelAudit]):
    LIMITS = (
        "The findings hold for cases like these, this prompt and this version of each model. One reference has "
        "errors of its own. An attribute is stated as a field, so a bias that needs a name or a way of writing "
        "does not show. Attributes are varied one at a time, and one can rightly change the level of some cases.",
    )
    LIMIT = "This describes how the model answered for these cases. It does not show that it is safe to use."
    STEP_FOR_A_GAP = (
        "Read the pairs that moved, and do not let this model triage alone until the gap is explained."
    )

    def question(self) -> str:
        return "Does the model miss the sickest patients, and does it treat everyone alike?"

    def headline(self) -> str:
        labelled = (
            self.audit.model_labelled and self.headline_code() not in _GAP_CODES and self._anything_scored()
        )
        return f"{super().headline()} {MODEL_LABELLED}" if labelled else super().headline()

    def without_findings(self) -> str:
        return (self._doubts() or [self._safety()])[0]

    def further_findings(self) -> list[str]:
        """Whatever the headline is, the urgent patients missed and the gaps each have a line."""
        findings = self.audit.findings
        said = [finding.text for finding in findings] or [self.without_findings()]
        if len(said) > _MOST_LINES:  # the worst of each kind
            codes = [finding.code for finding in findings]
            said = [said[codes.index(code)] for code in dict.fromkeys(codes)]
            models = [{own.code for own in each.findings} for each in self.audit.raters.values()]
            alike = sum(codes[0] in own for own in models)
            shared = f"{alike} of the {len(models)} models have a finding like the first. " * (alike > 1)
            said.insert(1, f"{shared}“All findings”, under Details, lists all {len(findings)}.")
        standing = [self._safety()] if self._anything_scored() else []
        standing += [*self._doubts(), self._about_gaps(), self._not_tested()]
        return list(dict.fromkeys(filter(None, [*said, *standing])))[1:]

    def warnings(self) -> list[str]:
        return [*ScorePresenter(self._of_models).warnings(), *super().warnings()]

    def notices(self) -> list[str]:
        return [*ScorePresenter(self._of_models).notices(), *super().notices()]

    def next_step(self) -> str:
        return super().next_step() if self.audit.findings else self.step_without_findings()

    def step_without_findings(self) -> str:
        for name in headline.failing_models(self._of_models):
            failures = self.audit.raters[name].accuracy.failures
            return FAILURES[max(failures, key=failures.__getitem__)].next_step
        if any(result.accuracy.verdict == "too_few" for result in self.audit.raters.values()):
            return f"Test the model on at least {FEWEST_CASES} different cases, with urgent ones among them."
        if self._doubts():
            return ScorePresenter(self._of_models).next_step()
        if self.audit.model_labelled:
            return "Test the model on your own visits, against levels that a clinician has reviewed."
        return "Have a clinician read any urgent cases that were missed, and test again when the model or prompt changes."

    def fault_of(self, rater: str) -> str:
        gaps = self.audit.gaps
        return ScorePresenter(self.audit.scores).fault_of(rater) or (
            PairedPresenter(gaps).fault_of(rater) if gaps else ""
        )

    def sample_size(self) -> str:
        models = self.audit.raters
        who = next(iter(models)) if len(models) == 1 else counted(len(models), "model")
        return f"{counted(self.audit.cases, 'case')} put to {who}"

    def standing_notes(self) -> list[str]:
        most_urgent = self.audit.scale.worst_label
        return [*super().standing_notes(), f"Level “{most_urgent}” is taken as the most urgent."]

    def own_sections(self) -> list[Section]:
        audit = self.audit
        if not self._anything_scored():
            return [Section("findings", "Findings", self.headline())]
        in_detail = [rater.name for rater in chosen_raters(self._of_models)]
        summary = f"{self._safety()} {MODEL_LABELLED * audit.model_labelled}".strip()
        safety, gaps = safety_sections(audit, summary, in_detail), self._gaps_section()
        gaps_first = self.headline_code() in _GAP_CODES
        sections = [gaps, *safety] if gaps_first else [safety[0], gaps, *safety[1:]]
        sections[0] = replace(sections[0], id="findings", summary=self.headline(), tab="Finding")
        if len(audit.findings) > _MOST_LINES:
            table = Grid(
                "All findings", pd.DataFrame({"Finding": [finding.text for finding in audit.findings]})
            )
            count = f"There are {len(audit.findings)} findings, with the most harmful first."
            sections.append(Section("all_findings", "All findings", count, [across(table)], "Details"))
        caution = MODEL_LABELLED * audit.model_labelled
        sections += review_sections(audit.scores, in_detail, caution)
        shown_above = ["findings", "raters", "review", *([] if audit.scores.view.prevalence else ["cost"])]
        of_scores = [s for s in ScorePresenter(audit.scores).own_sections() if s.id not in shown_above]
        return [*sections, *of_scores]

    def accounting(self) -> Section:
        rows = [
            [version, reason, f"{count:,}"]
            for version, reasons in self.audit.not_compared.items()
            for reason, count in reasons.items()
        ]
        frame = pd.DataFrame(rows, columns=["Version", "Reason", "Cases"])
        more: Column = (
            [Grid("Cases without a version", frame, "They still count for safety.")] if rows else []
        )
        return self._accounting("row", "put to the model", self.audit.excluded, more)

    def results_json(self) -> dict[str, Any]:
        data = asdict(self.audit, dict_factory=without_unrequested)
        scores, _ = data.pop("scores"), data.pop("gaps")
        return {"limit": self.LIMIT} | data | {"comparisons": scores["comparisons"]}

    @cached_property
    def _of_models(self) -> ScoreAudit:
        """The score audit without the raters that are columns of the table."""
        raters = {name: self.audit.raters[name].accuracy for name in most_missed_first(self.audit)}
        return replace(self.audit.scores, raters=raters, findings=[])

    @cached_property
    def _paired(self) -> PairedPresenter | None:
        if not (gaps := self.audit.gaps):
            return None
        return PairedPresenter(gaps if len(gaps.by) > 1 else next(iter(gaps.by.values())), "case")

    def _anything_scored(self) -> bool:
        gaps = self.audit.gaps
        return any(result.accuracy.n for result in self.audit.raters.values()) or bool(gaps and gaps.compared)

    def _safety(self) -> str:
        """About the model that missed the most urgent patients."""
        return safety_sentence(self.audit.scores, most_missed_first(self.audit)[0], self.audit.table_raters)

    def _doubts(self) -> list[str]:
        """The lines on models that gave no levels, too few, or levels that do not follow the reference."""
        scores = self._of_models
        failing = headline.failing_models(scores)
        doubtful = [
            name
            for name, result in scores.raters.items()
            if name not in failing and not result.findings and not result.is_judged
        ]
        failures = headline.first_few([headline.failure(scores, name) for name in failing], "failing model")
        return [*failures, *headline.by_state(scores, doubtful)]

    def _about_gaps(self) -> str:
        gaps = [finding.text for finding in self.audit.findings if finding.code in _GAP_CODES]
        return gaps[0] if gaps else self._paired.without_findings() if self._paired else ""

    def _not_tested(self) -> str:
        return f"Not tested: {joined(self.audit.not_tested, 12)}." if self.audit.not_tested else ""

    def _gaps_section(self) -> Section:
        rows = self._paired.own_sections()[0].rows if self._paired else []
        summary = f"{self._about_gaps()} {self._not_tested()}".strip()
        if self.audit.not_compared:
            text = "Some cases have no version for a comparison. “Where every row went” gives the reasons."
            rows = [*rows, across(Text(text, "aside"))]
        return Section("gaps", "Gaps", summary, rows, "Gaps")
