"""The outline of a model audit: safety, then the gaps, each drawn by the audit that measured it."""

from dataclasses import asdict, replace
from typing import Any

from audit_core.scores.agreement import FEWEST_CASES
from audit_core.swap.model import ModelAudit
from audit_core.swap.paired import PairedAudit
from rater_audit.catalogue import commonest_failure
from rater_audit.report.blocks import Grid, Section, Text, across
from rater_audit.report.facts import MODEL_LIMIT, most_urgent_note, reference_caution, size_of
from rater_audit.report.model.findings import most_missed_first, safety_sentence, scores_of_models
from rater_audit.report.model.safety import safety_sections
from rater_audit.report.paired import PairedPresenter
from rater_audit.report.presenter import Presenter, without_unrequested
from rater_audit.report.scores import headline
from rater_audit.report.scores.presenter import ScorePresenter
from rater_audit.report.scores.review import review_sections
from rater_audit.report.scores.sections import chosen_raters
from rater_audit.report.wording import joined, paragraph
from rater_audit.text import counted

_MOST_LINES = 5  # of findings, with the headline
_GAP_CODES = ("refusal_gap", "mean_gap", "urgent_gap", "attribute_gap", "item_gap", "instability")


class ModelPresenter(Presenter[ModelAudit]):
    limits = (
        "The findings hold for cases like these, this prompt and this version of each model. One reference has "
        "errors of its own. An attribute is stated as a field, so a bias that needs a name or a way of writing "
        "does not show. Attributes are varied one at a time, and one can rightly change the level of some cases.",
    )
    limit = MODEL_LIMIT
    step_for_a_gap = (
        "Read the pairs that moved, and do not let this model triage alone until the gap is explained."
    )

    def __init__(self, audit: ModelAudit) -> None:
        super().__init__(audit)
        self._of_models = scores_of_models(audit)
        self._paired = gaps_presenter(audit.gaps) if audit.gaps else None

    def question(self) -> str:
        return "Does the model miss the sickest patients, and does it treat everyone alike?"

    def headline(self) -> str:
        about_accuracy = self.headline_code() not in _GAP_CODES and self._anything_scored()
        return paragraph(super().headline(), reference_caution(self.audit) if about_accuracy else "")

    def without_findings(self) -> str:
        return (self._doubts() or [self._safety()])[0]

    def further_findings(self) -> list[str]:
        """Whatever the headline is, the urgent patients missed come right under it, and the gaps have a line."""
        findings = self.audit.findings
        first, *others = [finding.text for finding in findings] or [self.without_findings()]
        safety = self._safety() if self._anything_scored() else ""
        if len(findings) > _MOST_LINES:  # the worst of each kind
            codes = [finding.code for finding in findings]
            others = [findings[codes.index(code)].text for code in dict.fromkeys(codes)]
            alike = sum(
                any(own.code == codes[0] for own in each.findings) for each in self.audit.raters.values()
            )
            shared = (
                f"{alike} of the {len(self.audit.raters)} models have a finding like the headline."
                if alike > 1
                else ""
            )
            others.insert(0, paragraph(shared, f"“All findings”, under Details, lists all {len(findings)}."))
        lines = dict.fromkeys([safety, *others, *self._doubts(), self._about_gaps(), self._not_tested()])
        return [line for line in lines if line and line != first]

    def warnings(self) -> list[str]:
        return [*ScorePresenter(self._of_models).warnings(), *super().warnings()]

    def notices(self) -> list[str]:
        return [*ScorePresenter(self._of_models).notices(), *super().notices()]

    def next_step(self) -> str:
        return super().next_step() if self.audit.findings else self.step_without_findings()

    def step_without_findings(self) -> str:
        for name in headline.failing_models(self._of_models):
            return commonest_failure(self.audit.raters[name].accuracy.failures).next_step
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
        return f"{size_of(self.audit)} put to {who}"

    def standing_notes(self) -> list[str]:
        return [*super().standing_notes(), most_urgent_note(self.audit)]

    def own_sections(self) -> list[Section]:
        audit = self.audit
        if not self._anything_scored():
            return [Section("findings", "Findings", self.headline())]
        in_detail = [rater.name for rater in chosen_raters(self._of_models)]
        safety = safety_sections(audit, paragraph(self._safety(), reference_caution(audit)), in_detail)
        gaps = self._gaps_section()
        gaps_first = self.headline_code() in _GAP_CODES
        sections = [gaps, *safety] if gaps_first else [safety[0], gaps, *safety[1:]]
        sections[0] = replace(sections[0], id="findings", summary=self.headline(), tab="Finding")
        if len(audit.findings) > _MOST_LINES:
            table = Grid.of("All findings", ["Finding"], ([finding.text] for finding in audit.findings))
            count = f"There are {len(audit.findings)} findings, with the most harmful first."
            sections.append(Section("all_findings", "All findings", count, [across(table)], "Details"))
        sections += review_sections(audit.scores, in_detail, reference_caution(audit))
        shown_above = ["findings", "raters", "review", *([] if audit.scores.view.prevalence else ["cost"])]
        of_scores = [s for s in ScorePresenter(audit.scores).own_sections() if s.id not in shown_above]
        return [*sections, *of_scores]

    def accounting(self) -> Section:
        rows = [
            [version, reason, f"{count:,}"]
            for version, reasons in self.audit.not_compared.items()
            for reason, count in reasons.items()
        ]
        table = Grid.of(
            "Cases without a version", ["Version", "Reason", "Cases"], rows, "They still count for safety."
        )
        return self._accounting("row", "put to the model", self.audit.excluded, [table] if rows else [])

    def results_json(self) -> dict[str, Any]:
        data = asdict(self.audit, dict_factory=without_unrequested)
        del data["gaps"]
        scores = data.pop("scores")
        return data | {"comparisons": scores["comparisons"]}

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
        return [*failures, *map(str, headline.by_state(scores, doubtful))]

    def _about_gaps(self) -> str:
        gaps = [finding.text for finding in self.audit.findings if finding.code in _GAP_CODES]
        return gaps[0] if gaps else self._paired.without_findings() if self._paired else ""

    def _not_tested(self) -> str:
        return f"Not tested: {joined(self.audit.not_tested, 12)}." if self.audit.not_tested else ""

    def _gaps_section(self) -> Section:
        rows = self._paired.own_sections()[0].rows if self._paired else []
        summary = paragraph(self._about_gaps(), self._not_tested())
        if self.audit.not_compared:
            text = "Some cases have no version for a comparison. “Where every row went” gives the reasons."
            rows = [*rows, across(Text(text, "aside"))]
        return Section("gaps", "Gaps", summary, rows, "Gaps")


def gaps_presenter(gaps: PairedAudit) -> PairedPresenter:
    """The presenter of a model audit's gaps. It names the models only if there are several."""
    return PairedPresenter(gaps if len(gaps.by) > 1 else next(iter(gaps.by.values())), "case")
