"""The talk about a comparison of two audits."""

from audit_core.comparison.changes import CLEAR, Change
from rater_audit.report.blocks import Grid
from rater_audit.report.comparison.presenter import NOT_WHY, SIDES, ComparisonPresenter, setting_name
from rater_audit.report.slides.order import Result, Talk, first_rows, is_short
from rater_audit.report.slides.slide import (
    FINDING,
    LIMITS,
    METHOD,
    NOT_PROOF_OF_NONE,
    QUESTION,
    Card,
    Flow,
    Slide,
    chart_slide,
    section_slide,
)
from rater_audit.report.wording import capital, series
from rater_audit.text import counted

_MOST_UNCLEAR = 2  # figures without a clear change that get a slide


class ComparisonTalk(Talk):
    def __init__(self, presenter: ComparisonPresenter) -> None:
        self.presenter, self.comparison = presenter, presenter.comparison
        super().__init__(presenter, presenter.synthetic)

    def opening(self) -> list[Slide]:
        """The two audits, the settings in which they differ, and how a change is measured."""
        presenter, audits = self.presenter, self.presenter.audits.values()
        rows = [
            ["Data", *(audit.source_names() for audit in audits)],
            ["Size", *(audit.sample_size() for audit in audits)],
            ["Audited on", *(audit.audit.provenance.audited_on or "Not recorded" for audit in audits)],
        ]
        pairing = presenter.pairing
        origin = [note for note in presenter.standing_notes() if note != pairing]
        notes = [presenter.preface(), f"Here is the short answer. {presenter.headline()}", *origin]
        slides = [Slide(QUESTION, presenter.question(), Grid.of("", ["", *SIDES], rows), notes)]
        if settings := self.comparison.settings_that_differ:
            rows = [[capital(setting_name(each.setting)), each.before, each.after] for each in settings]
            claim = f"The two audits differ in {counted(len(settings), 'setting')}"
            notes = [presenter.preface(), "Any of these can change a figure by itself."]
            slides.append(Slide(METHOD, claim, Grid.of("", ["Setting", *SIDES], rows), notes))
        sides = [
            Card(side, f"Each figure, from {audit.sample_size()}") for side, audit in presenter.audits.items()
        ]
        change = Card("The change", "After minus before, with a likely range of its own", marked=True)
        why = "A finding in one audit and none in the other is no evidence of a change, so the change itself is tested."
        flow = Flow("", [sides, [change]], pairing)
        return [*slides, Slide(METHOD, "Each change gets a likely range of its own", flow, [why, pairing])]

    def results(self) -> list[Result]:
        presenter, clear = self.presenter, len(self.comparison.clear_changes)
        results = [
            Result(change.kind, self._change(change))
            for change in presenter.leading[: max(clear, _MOST_UNCLEAR)]
        ]
        if not results:
            why = presenter.headline()
            slide = Slide(FINDING, "No change can be judged", Grid.of("", ["Why"], [[why]]), [why])
            results = [Result("none", slide)]
        if found := presenter.findings_without_counterpart:
            claim = "The later audit has a finding with nothing earlier to compare it with"
            slide = Slide(FINDING, claim, Grid.of("", ["Finding"], [[text] for text in found[:3]]), found)
            results.insert(0 if presenter.leads_without_counterpart else 1, Result("unmatched", slide))
        if cases := self.comparison.newly_missed:
            claim = f"The later audit newly misses {counted(len(cases), 'case')}"
            results.insert(1, Result("missed", section_slide(claim, self.sections["missed"])))
        return results

    def limits(self) -> Slide:
        said = [NOT_WHY, "No clear change does not show that nothing changed.", *self.presenter.notices()]
        if untested := self.presenter.audits[SIDES[1]].not_tested():
            said.append(f"The later audit did not test {series(untested, 'or')}.")
        claim = "A comparison shows neither why a figure moved nor that it is acceptable"
        return Slide(LIMITS, claim, first_rows(["Limit"], [[text] for text in said]), said)

    def step_and_reason(self) -> tuple[str, str]:
        verdicts = {change.verdict for change in self.comparison.changes}
        claim = "Get a firmer comparison before concluding anything"
        if "worse" in verdicts:
            claim = "Find out what changed before relying on the later result"
        elif self.presenter.leads_without_counterpart:
            claim = "Read the later audit for what it finds"
        elif verdicts & {*CLEAR}:
            claim = "Read the later audit, since a change is not a pass"
        return claim, self.presenter.headline()

    def _change(self, change: Change) -> Slide:
        words, chart = self.presenter.words(change), self.presenter.chart(change)
        if change.verdict not in CLEAR:
            claim = f"{words.whose}no clear change in {words.name}"
            chance = "Among so many figures, a change this large can be chance." if change.change.sign else ""
            return chart_slide(capital(claim), chart, words.range(), chance, NOT_PROOF_OF_NONE)
        claim = f"{words.whose}{words.name} {words.verb}"
        claim = f"{claim} {words.from_to}" if is_short(f"{claim} {words.from_to}") else claim
        return chart_slide(capital(claim), chart, words.finding(), NOT_WHY)
