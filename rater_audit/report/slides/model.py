"""The talk about a model audit: the slides of its score audit and of its paired audit, in one ranking."""

from audit_core.swap.model import ModelAudit
from rater_audit.report.facts import reference_caution, reference_of
from rater_audit.report.model.findings import (
    missed_urgent,
    most_missed_first,
    safety_sentence,
    scores_of_models,
    share_missed,
)
from rater_audit.report.model.presenter import gaps_presenter
from rater_audit.report.model.safety import side_by_side
from rater_audit.report.slides import paired, scores
from rater_audit.report.slides.audit_talk import AuditTalk, swap_slide
from rater_audit.report.slides.order import Result
from rater_audit.report.slides.slide import Card, Slide, chart_slide
from rater_audit.report.wording import capital, format_estimate, paragraph, percent, quoted


class ModelTalk(AuditTalk[ModelAudit]):
    def facts(self) -> dict[str, str]:
        audit = self.audit
        return {
            "Models" if len(audit.raters) > 1 else "Model": quoted(audit.raters),
            "Reference": capital(reference_of(audit)),
            "Varied": quoted(paired.first_subject(audit.gaps).attributes) if audit.gaps else "Nothing",
        }

    def stamp(self) -> str:
        return paragraph(super().stamp(), reference_caution(self.audit))

    def method(self) -> Slide:
        audit = self.audit
        if not audit.gaps:
            return scores.scoring_slide(scores_of_models(audit), reference_of(audit), self.accounting)
        times = f" {audit.repeats:,} times" if audit.repeats > 1 else ""
        asked = Card("The model is asked", f"It gives a level{times}, without seeing the other version")
        tests = (
            "Fairness: one version against the other.\nSafety: the case as recorded against the reference."
        )
        notes = [
            "Follow the arrows: the model gets each case in versions that differ in one attribute, in separate "
            "requests, so it never sees two versions together.",
            "A difference between versions tests fairness, and a difference from the reference tests safety.",
            self.accounting,
        ]
        claim = "The model rated each case several times, with one attribute changed"
        return swap_slide(
            claim, *paired.first_swap(audit.gaps), [[asked, asked], [Card("Compared", tests)]], notes
        )

    def results(self) -> list[Result]:
        """Whatever was found, the urgent patients missed have a slide, and so do the gaps."""
        audit, models = self.audit, scores_of_models(self.audit)
        found = scores.finding_results(models)
        found += paired.gap_results(audit.gaps, "case") if audit.gaps else []
        results = [self._safety(each.rater) if self._misses_most(each) else each for each in found]
        results.sort(key=self._rank)
        results += scores.doubt_results(models)
        if not any(map(self._misses_most, found)) and models.raters[worst := next(iter(models.raters))].n:
            results.append(self._safety(worst)._replace(kind="safety"))
        if audit.gaps and audit.gaps.compared:
            results += paired.without_a_mean_gap(gaps_presenter(audit.gaps))
        return results

    def requested(self) -> list[Slide]:
        return list(scores.remedies(scores_of_models(self.audit)))

    def _rank(self, result: Result) -> int:
        """The place of a result's finding among the audit's findings."""
        own = (finding for finding in self.audit.raters[result.rater].findings if finding.code == result.kind)
        return min(map(self.audit.findings.index, own), default=len(self.audit.findings))

    def _misses_most(self, result: Result) -> bool:
        """Whether this is the finding that a model misses most urgent patients, and not only the most urgent."""
        missed = share_missed(self.audit, self.audit.raters[result.rater])
        return result.kind == "misses_worst" and missed.above(0.5)

    def _safety(self, name: str) -> Result:
        audit, result = self.audit, self.audit.raters[name]
        missed, cases, _ = missed_urgent(audit.scores, result.accuracy)
        if cases:
            claim = f"“{name}” missed {missed:,} of {cases:,} urgent patients"
            figure = (
                f"That is {format_estimate(share_missed(audit, result), percent)} of the urgent patients."
            )
        else:
            claim = f"“{name}” gave a level to no urgent patient, so its safety is untested"
            figure = ""
        beside = {other: audit.raters[other] for other in (name, *most_missed_first(audit))}
        chart = side_by_side(audit, {name: result} | audit.table_raters | beside)
        said = safety_sentence(audit.scores, name, audit.table_raters)
        limit = "These figures hold for cases like these, and cannot show that a model is safe."
        return Result("misses_worst", chart_slide(claim, chart, said, figure, limit), name)
