"""What a dossier holds. Field names are the JSON keys."""

import re
from collections import Counter
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal

from audit_core.comparison.figures import AnyAudit
from audit_core.criteria import Status
from audit_core.provenance import Source
from rater_audit.report.outline import present
from rater_audit.report.presenter import NO_EVIDENCE
from rater_audit.report.wording import capital, every
from rater_audit.text import counted

Result = Status | Literal["no_criteria"]


@dataclass(frozen=True)
class Entry:
    """One audit of a dossier, as its first page lists it."""

    number: int  # from 1
    subjects: list[str]
    tested: list[str]
    data: str  # the files and the number of cases
    synthetic: bool
    invented: bool  # a model was tested on the built-in cases
    audited_on: str  # "" if it was not recorded
    data_span: tuple[str, ...]  # the first and last; empty if they were not recorded
    status: Result
    limit: str  # what such an audit does not show, if that needs saying wherever its findings go
    audit: AnyAudit = field(repr=False)


@dataclass(frozen=True)
class ScorecardLine:
    """One criterion as judged for one subject; or that a subject has no criteria."""

    audit: int
    subject: str
    status: Result
    criterion: str = ""  # with its limit, in words and units
    found: str = ""  # the figure with its range
    value: str = ""  # and without it
    reason: str = ""
    measure: str = ""  # the JSON key of the figure


@dataclass(frozen=True)
class Concern:
    """A clear finding, or a warning that blocks a pass, whether or not a criterion covers it."""

    audit: int
    subject: str
    code: str  # a finding's, or "warning"
    text: str


@dataclass(frozen=True)
class Missed:
    """How many of the worst cases a rater or a model missed, whether or not that is a finding or has a criterion."""

    audit: int
    subject: str
    cases: str  # which are meant, such as `urgent patients (levels 1–2)`
    missed: int
    scored: int
    unscored: int

    def in_words(self) -> str:
        """The rest of a sentence that starts with the subject: `missed 10 of 39`."""
        if not self.scored:
            return f"scored none of {self.unscored:,}"
        said = f"missed {self.missed:,} of {self.scored:,}"
        return f"{said}, and left {self.unscored:,} more unscored" if self.unscored else said


@dataclass(frozen=True)
class Untested:
    """What none of a subject's audits tested."""

    audits: list[int]
    subject: str
    topics: list[str]


@dataclass(frozen=True, kw_only=True)
class Dossier:
    """Several audits, what follows from them, and what the user typed. What was not typed is empty."""

    intended_use: str
    model: str
    model_version: str
    data_dates: str
    owner: str
    decision: str
    actions: tuple[str, ...]
    review_date: str
    versions: dict[str, str]  # for each rater or model, the name that its service answered under, or ""
    audits: list[Entry]
    scorecard: list[ScorecardLine]  # the worst first
    missed: list[Missed]  # by audit, and in each the largest share first
    concerns: list[Concern]  # the most harmful first
    not_tested: list[Untested]

    @property
    def status(self) -> Result:
        """The worst on the scorecard. It is a pass only if every subject has criteria and passes them all."""
        return self.scorecard[0].status

    @property
    def sources(self) -> list[Source]:
        """The files that the audits read."""
        return [source for entry in self.audits for source in entry.audit.provenance.sources]

    @property
    def synthetic(self) -> bool:
        """Whether any audit rests on synthetic data."""
        return any(entry.synthetic for entry in self.audits)

    def headline(self) -> str:
        """The first failed criterion, or else the most harmful concern, or else the tally. It is no decision."""
        if (worst := self.scorecard[0]).status == "fail":
            return f"{worst.subject} fails “{worst.criterion}”."
        if not self.concerns:
            return self.tally()
        subject, text = self.concerns[0].subject, self.concerns[0].text
        return text if subject[subject.find("“") :] in text else f"{subject}: {text}"

    def tally(self) -> str:
        """The counts of the scorecard and of the concerns."""
        statuses = self._statuses()
        subjects = len({line.subject for line in self.scorecard if line.criterion})
        among = f", among {subjects} subjects" if subjects > 1 else ""
        said = [f"{self.criteria_tally()}{among}."]
        judged = {line.audit for line in self.scorecard if line.criterion}
        if statuses and (unjudged := [entry.number for entry in self.audits if entry.number not in judged]):
            said.append(f"{capital(audits_numbered(unjudged))} had no criteria.")
        elif statuses and len(statuses) < len(self.scorecard):
            said.append("Some raters had no criteria.")
        if self.concerns:
            said.append(f"The audits found {counted(len(self.concerns), 'problem')}.")
        return " ".join(said)

    def criteria_tally(self) -> str:
        """The counts of the scorecard alone, without a full stop."""
        if not (statuses := self._statuses()):
            return "No criteria were set, so nothing has passed"
        counts = Counter(statuses)
        return f"Criteria: {counts['fail']} failed, {counts['undecided']} undecided, {counts['pass']} passed"

    def synthetic_warning(self) -> str:
        """Which audits rest on synthetic data or on invented cases; "" if none does."""
        said = []
        if numbers := [entry.number for entry in self.audits if entry.synthetic]:
            said.append(f"Synthetic data in {audits_numbered(numbers)}: {NO_EVIDENCE}.")
        if numbers := [entry.number for entry in self.audits if entry.invented]:
            said.append(f"Invented cases in {audits_numbered(numbers)}: no evidence about real patients.")
        return " ".join(said)

    def opening(self) -> list[str]:
        """The sentences above the first page's tables."""
        return list(filter(None, dict.fromkeys([self.headline(), self.tally(), self.synthetic_warning()])))

    def json(self) -> dict[str, Any]:
        """The output of `--json`. Each audit has its entry's keys, and its own under `result`."""
        audits = []
        for entry in self.audits:
            result = present(entry.audit).json()
            own = {key: value for key, value in vars(entry).items() if key != "audit"}
            audits.append(
                own | {"finding": result["finding"], "methods": result["methods"], "result": result}
            )
        summary = {"finding": self.headline(), "status": self.status, "synthetic": self.synthetic}
        return summary | asdict(replace(self, audits=[])) | {"audits": audits}

    def _statuses(self) -> list[Result]:
        return [line.status for line in self.scorecard if line.status != "no_criteria"]


def audits_numbered(numbers: list[int]) -> str:
    """`audit 2`, `audits 1 and 3`."""
    distinct = sorted(set(numbers))
    return f"{'audits' if len(distinct) > 1 else 'audit'} {every(map(str, distinct))}"


def within_audit(subjects: str, number: int | str) -> str:
    """Subjects' labels for a place that names the audit already, so without the number that tells them apart."""
    return re.sub(rf" of audit {number}\b", "", subjects)
