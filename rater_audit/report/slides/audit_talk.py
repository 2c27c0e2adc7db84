"""The slides that the talks about all kinds of audit share."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Generic

from audit_core.estimate import Estimate
from audit_core.findings import FindingCode
from rater_audit.report.blocks import Chart, Grid
from rater_audit.report.decision import RULE, decision_sentences
from rater_audit.report.facts import period_of
from rater_audit.report.gap_units import remains_possible
from rater_audit.report.plots import RED, Bars, counts_series
from rater_audit.report.presenter import A, Presenter
from rater_audit.report.slides.order import Result, Talk, first_rows, is_short
from rater_audit.report.slides.slide import (
    LIMITS,
    METHOD,
    QUESTION,
    VERDICT,
    Card,
    Flow,
    Slide,
    chart_slide,
)
from rater_audit.report.wording import capital, series
from rater_audit.text import counted

_INVENTED = "The record is invented for this slide. It is no patient's, and its fields are only examples."
_CHECK_THE_SCORES = "Have a clinician check this rater's scores before they are used"
_LOOK_INTO_THE_GAP = "Have clinicians look into the cases behind the gap"
_STEPS: dict[FindingCode, str] = {
    "misses_worst": "Do not let this rater clear a patient alone",
    "refusal_gap": "Do not use this rater until it answers for everyone",
    "compressed": _CHECK_THE_SCORES,
    "avoids_one_end": _CHECK_THE_SCORES,
    "trend": "Find out what changed in that period",
    "shift": "Check what the lean means for patients before relying on this rater",
}


class AuditTalk(Talk, Generic[A]):
    """The slides of one audit. Each kind of audit has a subclass."""

    def __init__(self, presenter: Presenter[A]) -> None:
        super().__init__(presenter, presenter.audit.provenance.synthetic)
        self.presenter, self.audit = presenter, presenter.audit
        self.accounting = self.sections["accounting"].summary

    @abstractmethod
    def facts(self) -> dict[str, str]:
        """What was audited, and against what. An empty fact is left off."""

    @abstractmethod
    def method(self) -> Slide:
        """How it was tested."""

    def question(self) -> str:
        return self.presenter.question()

    def opening(self) -> list[Slide]:
        presenter = self.presenter
        dates = {"Period": period_of(self.audit), "Audited on": self.audit.provenance.audited_on}
        facts = {"Size": presenter.sample_size()} | self.facts() | dates
        picture = Grid.of("", ["Data", presenter.source_names()], (fact for fact in facts.items() if fact[1]))
        notes = [
            f"This talk answers one question. {self.question()}",
            f"Here is the short answer. {presenter.headline()}",
            *presenter.standing_notes(),
        ]
        return [Slide(QUESTION, self.question(), picture, notes), self.method()]

    def verdict(self) -> list[Slide]:
        """The decision over each criterion with its limit. A pass never stands without the rater's fault."""
        if not (judgements := self.audit.criteria):
            return []
        decision = self.presenter.decision()
        claim = decision_sentences(judgements, self.presenter.fault_of)[0].removesuffix(".")
        caption = RULE
        if not is_short(claim) or len({judgement.rater for judgement in judgements}) > 1:
            claim = self._tally()
            caption = decision
        grid = self.sections["criteria"].grids[0]
        notes = [
            decision,
            "Each row gives a criterion with its limit, the figure found with its likely range, and the decision.",
            f"{grid.caption} Undecided is not a pass, and a pass covers these criteria and these cases only.",
        ]
        return [Slide(VERDICT, claim, replace(grid, title="", caption=caption), notes)]

    def limits(self) -> Slide:
        untested = self.presenter.not_tested()
        rows = [["Not tested", f"{capital('; '.join(untested))}."]] if untested else []
        if not self.audit.criteria:
            rows.append(["Not judged", "No acceptance criteria were set, so nothing has passed or failed."])
        rows.append(["Counted", self.accounting])
        rows += [["Note", text] for text in dict.fromkeys(self.presenter.notices())]
        notes = [f"This audit did not test {series(untested, 'or')}."] if untested else []
        notes += [*(text for kind, text in rows if kind != "Not tested"), *self.presenter.limits]
        claim = "The result holds only for these cases, and for what was tested"
        return Slide(
            LIMITS, claim, first_rows(["Limit", ""], rows), [*notes, self.sections["method"].summary]
        )

    def step_and_reason(self) -> tuple[str, str]:
        presenter, findings = self.presenter, self.audit.findings
        step, headline = presenter.next_step(), presenter.headline()
        if step == presenter.step_for_a_warning():
            return "Settle the warning before anyone acts on this result", presenter.warnings()[0]
        if findings:
            return _STEPS.get(findings[0].code, _LOOK_INTO_THE_GAP), headline
        if is_short(first_sentence := step.partition(". ")[0].removesuffix(".")):
            return first_sentence, headline
        return "Keep checking, since this audit alone does not settle the question", headline

    def _tally(self) -> str:
        """The claim on the criteria where the decision is too long to be one."""
        statuses = [judgement.status for judgement in self.audit.criteria]
        checks = f"{counted(len(statuses), 'check')} against the criteria"
        if "fail" in statuses:
            return f"Of {checks}, {statuses.count('fail'):,} failed"
        if "undecided" in statuses:
            return f"Of {checks}, none failed and {statuses.count('undecided'):,} stayed undecided"
        return (
            "The criteria are met, but the findings still stand"
            if self.audit.findings
            else "The criteria are met"
        )


def swap_slide(
    claim: str,
    field: str,
    values: tuple[str, str],
    steps: list[list[Card]],
    notes: list[str],
    in_note: bool = False,
) -> Slide:
    """How a swap works: two invented records that differ in the `field`, and the `steps` by which they are compared.

    With `in_note`, the words of the note change with the sex.
    """
    records = []
    for heading, value in zip(("Invented record", "The same, swapped"), values, strict=True):
        note = f"Note: {'She' if value == 'female' else 'He'} has" if in_note else "Complaint:"
        text = f"{capital(field[:30])}: {value[:30]}\nPulse: 96\n{note} chest pain"
        records.append(Card(heading, text, marked=True))
    return Slide(METHOD, claim, Flow("How a swap works", [records, *steps], _INVENTED), [_INVENTED, *notes])


def no_mean_gap(judged: Sequence[Estimate]) -> str:
    """The claim where no mean gap is clear. `judged` are the gaps that had enough cases for a verdict."""
    if not judged:
        return "A gap in the mean level can be neither shown nor ruled out"
    return f"No clear mean gap; {remains_possible(judged)}"


def unscored_result(claim: str, noun: str, scored: int, unscored: int, said: str, rater: str = "") -> Result:
    """The slide of a scorer that often gave no score. `noun` says what is counted."""
    plot = Bars([counts_series(noun, RED, [scored, unscored])], ["Scored", "Not scored"], ("", noun))
    chart = Chart("", "A missing score is counted, and never filled in.", plot)
    more = "Every other figure is about the scored cases only, which may be the easier ones."
    return Result("unscored", chart_slide(claim, chart, said, more), rater)
