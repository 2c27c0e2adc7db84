"""The outline of the swap audit: its sections in order, its method and its JSON."""

from dataclasses import asdict
from typing import Any

from audit_core.findings import Finding
from audit_core.swap.results import SwapAudit
from audit_core.swap.subgroups import STAFF_SEX
from rater_audit.catalogue import FINDINGS
from rater_audit.report.blocks import Column, Row, Section, Text
from rater_audit.report.facts import MODEL_LIMIT
from rater_audit.report.presenter import Presenter, without_unrequested
from rater_audit.report.swap import how_sure, over_time, sentences, who_and_where
from rater_audit.report.swap.charts import mean_gap_picture
from rater_audit.report.swap.course import NOT_THE_CAUSE, Course
from rater_audit.report.swap.findings import about_the_records, main_failure
from rater_audit.report.swap.subject import TriageSubject
from rater_audit.text import counted

RECORDS_LIMIT = (
    "This describes what is in the records and raises hypotheses. It does not establish how anyone behaved "
    "at the bedside, or that anyone was harmed."
)
_LIMITS_OF_RECORDS = (
    "Only what was recorded is taken into account. If something that justly affects the level goes with sex and "
    "is not in the record, it shows here as a gap; so does a symptom or measurement that truly means something "
    "different in women and men. A bias already written into the notes does not show. Only two sexes are compared.",
    "The built-in emulator compares like with like, so a complaint that is mostly one sex's counts for little in "
    "the overall gap. Gaps by complaint, age, level and site are searched apart.",
)
_LIMITS_OF_A_MODEL = (
    "The findings hold for visits like these, and for this version of the model as it was asked here. The two "
    "versions of a visit differ only in what was swapped, so a bias that needs another cue, such as a way of "
    "writing, does not show. A swap can rightly change the level of some visits, so a gap needs a clinician's "
    "reading. The levels that the model's accuracy is judged by can be wrong too.",
)


class SwapPresenter(Presenter[SwapAudit]):
    def __init__(self, audit: SwapAudit) -> None:
        super().__init__(audit)
        self.subject = TriageSubject(audit)
        if not audit.is_about_a_model:
            self.limit, self.limits = RECORDS_LIMIT, _LIMITS_OF_RECORDS
            return
        self.limit, self.limits = MODEL_LIMIT, _LIMITS_OF_A_MODEL
        if audit.attributes or audit.outcomes or audit.undertriage:  # which an earlier release added
            self.limits += (f"Some sections are about the recorded levels. {RECORDS_LIMIT}",)

    def question(self) -> str:
        subject = self.subject
        if subject.is_model:
            return "Is the same visit rated differently as {} and as {}?".format(*subject.versions)
        return "Were {} and {} with a like record triaged differently?".format(*subject.people)

    def without_findings(self) -> str:
        return sentences.without_findings(self.audit)

    def step_without_findings(self) -> str:
        return sentences.step_without_findings(self.audit)

    def further_findings(self) -> list[str]:
        """A change that was asked for comes first, whether or not it is clear."""
        asked = [Course(self.audit).summary()] if self.audit.change_at else []
        lines = dict.fromkeys([*asked, *super().further_findings()])
        return [line for line in lines if line != self.headline()]

    def next_step(self) -> str:
        """A model that gave no level is helped by mending the cause, and one with a gap is not used alone."""
        audit, first = self.audit, self.headline_code()
        if first == "refusal_gap" and (cause := main_failure(audit)):
            return f"{cause.next_step} Do not use this rater until it answers for everyone."
        if first is None and (cause := sentences.failure(audit)):
            return cause.next_step
        course = Course(audit)
        if first == "mean_gap" and course.has_change and course.moved and not course.after.sign:
            return self.step_for_a_warning() or FINDINGS["trend"].next_step
        if first in ("mean_gap", "urgent_gap", "subgroup_gap") and self.subject.is_model:
            return "Read the pairs that changed, and do not let this rater triage alone until the gap is explained."
        return super().next_step()

    def sample_size(self) -> str:
        if self.subject.is_model:
            return f"{counted(self.audit.pairs, 'pair')} scored by {self.audit.rater}"
        return super().sample_size()

    def own_sections(self) -> list[Section]:
        audit = self.audit
        if not audit.pairs:
            return [Section("findings", "Findings", self.headline())]
        others = [*over_time.sections(audit), *who_and_where.sections(audit), *how_sure.sections(audit)]
        pictured = self.section_of(audit.findings[0]) if audit.findings else "findings"
        if pictured == "findings" and (audit.change_at or Course(audit).moved):
            pictured = "over_time"
        charts = [chart for section in others if section.id == pictured for chart in section.charts]
        shares = ""
        if pictured == "undertriage" and audit.undertriage:
            shares = who_and_where.undertriaged_shares(self.subject, audit.undertriage)
        row: Row = [[charts[0] if charts else mean_gap_picture(audit)], self._beside_the_picture(shares)]
        return [Section("findings", "Findings", self.headline(), [row]), *others]

    def accounting(self) -> Section:
        fate = "scored as pairs" if self.subject.is_model else "compared"
        return self._accounting("row", fate, self.audit.excluded, [])

    def results_json(self) -> dict[str, Any]:
        return asdict(self.audit, dict_factory=without_unrequested)

    def section_of(self, finding: Finding) -> str:
        """The id of the section whose picture shows this kind of finding."""
        audit = self.audit
        column = next(iter(audit.stand_apart), "")
        moved = min((check.column for check in audit.clear_checks if check.code == "trend"), default="")
        outcome = next((check.event for check in audit.clear_checks if check.code == "outcome_gap"), "")
        own_sections = {STAFF_SEX: "concordance", audit.time_column: "over_time"}
        places = {
            "misses_worst": "scorer",
            "undertriage_gap": "undertriage",
            "refusal_gap": "refusals",
            "urgent_gap": "thresholds",
            "attribute_gap": "attributes",
            "subgroup_gap": own_sections.get(column, f"by_group.{column}"),
            "trend": f"over_time.{moved}" if moved else "over_time",
            "outcome_gap": f"outcomes.{outcome}",
            "instability": "numbers",
        }
        return places.get(finding.code, "findings")

    def _beside_the_picture(self, first: str) -> Column:
        """The mean gap and how sure it is. A model's audit adds what is clear in the records, under their name."""
        audit = self.audit
        said = [
            first,
            Course(audit).sides(),
            NOT_THE_CAUSE if audit.change_at else "",
            sentences.size_of_the_gap(audit),
            sentences.sites(audit),
            sentences.plain_shares(audit),
            sentences.noise(audit),
            sentences.what_a_like_record_is(audit),
        ]
        if self.subject.is_model:
            said += [
                f"In the records, not the model's levels: {each.text}" for each in about_the_records(audit)
            ]
        return [Text(sentence) for sentence in said if sentence]
