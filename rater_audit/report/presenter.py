"""What the page, the terminal, the report and the JSON output need from any kind of audit."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any, Generic, TypeVar

from audit_core.comparison.figures import AnyAudit
from audit_core.findings import FindingCode
from rater_audit.catalogue import FINDINGS, notice_entry
from rater_audit.report.blocks import Column, Grid, Section, Text
from rater_audit.report.decision import criteria_section, decision_sentences
from rater_audit.report.facts import size_of
from rater_audit.report.methods import methods_paragraph
from rater_audit.report.subjects import not_tested_in_phrases, subjects_of
from rater_audit.report.wording import BRACKETS, capital, paragraph
from rater_audit.text import counted

NO_EVIDENCE = "no evidence about any real rater or patient"
A = TypeVar("A", bound=AnyAudit)


class Outline(ABC):
    """Anything that is shown as a headline and sections: an audit, a comparison of two, or a plan."""

    @abstractmethod
    def question(self) -> str:
        """What is asked."""

    @abstractmethod
    def headline(self) -> str:
        """The answer in one sentence."""

    @abstractmethod
    def sections(self) -> list[Section]:
        """Every section, in reading order. The first illustrates the headline."""

    @abstractmethod
    def json(self) -> dict[str, Any]:
        """The output of `--json`. Its keys: docs/json.md."""

    @abstractmethod
    def source_names(self) -> str:
        """What it was made from, such as the name of a file."""

    def preface(self) -> str:
        """What the reader must know before the headline, if anything."""
        return ""

    def further_findings(self) -> list[str]:
        """The short lines under the headline."""
        return []

    def warnings(self) -> list[str]:
        """The notices that block a pass, which stand right under the findings."""
        return []

    def notices(self) -> list[str]:
        """The other notices, which are listed under the result."""
        return []

    def decision(self) -> str:
        """The decision on the acceptance criteria; "" if there are none."""
        return ""

    def next_step(self) -> str:
        """What to do about the result."""
        return ""

    def standing_notes(self) -> list[str]:
        """The sentences on the data's origin and on how to read the result."""
        return []

    def stamp(self) -> str:
        """The source line of a figure that leaves the page."""
        return " ".join([f"{self.source_names()}.", *self.standing_notes()])


class Presenter(Outline, Generic[A]):
    """Turns one audit into sentences and sections. Each kind of audit has a subclass, listed in `outline.py`."""

    limits: tuple[str, ...]  # paragraphs on what this audit cannot show
    limit = ""  # a sentence that goes wherever any part of the result does
    step_for_a_gap = ""  # where a gap is the scorer's own, so that its cases are the place to look

    def __init__(self, audit: A) -> None:
        self.audit = audit

    @abstractmethod
    def without_findings(self) -> str:
        """The headline of an audit in which nothing is clear."""

    @abstractmethod
    def step_without_findings(self) -> str:
        """What to do about such an audit."""

    @abstractmethod
    def own_sections(self) -> list[Section]:
        """The sections that are particular to this kind of audit. The first, "findings", illustrates the headline."""

    @abstractmethod
    def accounting(self) -> Section:
        """Where every row went."""

    @abstractmethod
    def results_json(self) -> dict[str, Any]:
        """The JSON keys that are particular to this kind of audit."""

    def headline(self) -> str:
        """The most harmful finding, if there is any."""
        return self.audit.findings[0].text if self.audit.findings else self.without_findings()

    def further_findings(self) -> list[str]:
        return [finding.text for finding in self.audit.findings[1:]]

    def warnings(self) -> list[str]:
        return [notice.text for notice in self.audit.notices if notice_entry(notice.code).blocks_pass]

    def notices(self) -> list[str]:
        return [notice.text for notice in self.audit.notices if not notice_entry(notice.code).blocks_pass]

    def next_step(self) -> str:
        """What to do: about the first notice that blocks a pass, or else about the headline."""
        first = self.headline_code()
        if self.step_for_a_gap and first in ("mean_gap", "urgent_gap", "attribute_gap"):
            return self.step_for_a_gap
        return self.step_for_a_warning() or (
            FINDINGS[first].next_step if first else self.step_without_findings()
        )

    def headline_code(self) -> FindingCode | None:
        """The code of the most harmful finding, if there is any."""
        return self.audit.findings[0].code if self.audit.findings else None

    def step_for_a_warning(self) -> str:
        """What to do about the first notice that blocks a pass; "" if none does."""
        entries = (notice_entry(notice.code) for notice in self.audit.notices)
        return next((entry.next_step for entry in entries if entry.blocks_pass), "")

    def sections(self) -> list[Section]:
        """The audit's own sections, then those that every audit has. The notices close the first."""
        first, *others = self.own_sections()
        if notices := [Text(text, "aside") for text in dict.fromkeys(self.notices())]:
            first = replace(first, rows=[*first.rows, [[*notices]]])
        if self.audit.criteria:
            others.append(criteria_section(self.audit, self.decision()))
        return [first, *others, self.accounting(), self.method()]

    def json(self) -> dict[str, Any]:
        summary = {
            "finding": self.headline(),
            "synthetic": self.audit.provenance.synthetic,
            "methods": self.methods(),
        }
        return summary | ({"limit": self.limit} if self.limit else {}) | self.results_json()

    def decision(self) -> str:
        return paragraph(*decision_sentences(self.audit.criteria, self.fault_of))

    def fault_of(self, rater: str) -> str:
        """What a pass must not hide about this rater: the rest of a sentence that starts with its name, or ""."""
        return ""

    def methods(self) -> str:
        """This run's methods, as one paragraph for a paper."""
        return methods_paragraph(self.audit)

    def not_tested(self) -> list[str]:
        """What the audit left untested. Where its subjects differ in that, each phrase says whom it is about."""
        return not_tested_in_phrases(subjects_of(self.audit))

    def source_names(self) -> str:
        return " + ".join(source.name for source in self.audit.provenance.sources)

    def standing_notes(self) -> list[str]:
        return [*self.cautions(), BRACKETS]

    def cautions(self) -> list[str]:
        """What goes wherever any part of the result does: that the data are synthetic, their credit, and the limit."""
        provenance = self.audit.provenance
        synthetic = f"Synthetic data: {NO_EVIDENCE}." if provenance.synthetic else ""
        return list(filter(None, [synthetic, *(source.credit for source in provenance.sources), self.limit]))

    def sample_size(self) -> str:
        """How much was audited. An audit of a model adds which."""
        return size_of(self.audit)

    def data(self) -> str:
        """The files and how much of them was audited."""
        return ", ".join(filter(None, [self.source_names(), self.sample_size()]))

    def stamp(self) -> str:
        return paragraph(f"Data: {self.data()}.", *self.cautions())

    def method(self) -> Section:
        """The method, its limits, and the settings needed to repeat the audit."""
        provenance = self.audit.provenance
        facts = [
            *((f"SHA-256 of {source.name}", source.sha256) for source in provenance.sources),
            *((capital(name), value) for name, value in provenance.settings.items() if value),
            ("Seed", str(self.audit.seed)),
            ("Rater Audit version", provenance.version),
        ]
        blocks: Column = [
            Text("Methods", "heading"),
            Text(self.methods(), "copyable"),
            Text("Limits", "heading"),
            *map(Text, self.limits),
            Grid.of("To repeat this audit", ["Setting", "Value"], facts, folded=True),
        ]
        summary = "This is an audit tool, not a diagnostic device."
        return Section("method", "Method and limits", summary, [[blocks]], "Method")

    def _accounting(self, noun: str, fate: str, left_out: dict[str, int], more: Column) -> Section:
        """Counts of rows by fate, then the blocks in `more` and the notes on how the data were read."""
        rows, provenance = self.audit.rows, self.audit.provenance
        used = rows - sum(left_out.values())
        summary = f"Of {counted(rows, noun)} read, {used:,} were {fate} and {rows - used:,} left out."
        if reference := provenance.settings.get("reference"):
            summary += f" The reference is “{reference}”."
        fates = {fate.capitalize(): used} | {f"Left out: {reason}": n for reason, n in left_out.items()}
        table = [[name, f"{n:,}", f"{n / rows:.1%}"] for name, n in fates.items()]
        counts = Grid.of("Where every row went", ["Rows", "Number", "Share"], table)
        blocks = [counts, *more, *map(Text, provenance.notes)]
        return Section("accounting", "Where every row went", summary, [[blocks]], "Method")


def without_unrequested(fields: list[tuple[str, Any]]) -> dict[str, Any]:
    """A `dict_factory` for `asdict` that drops the keys of a calibration, screening or review where none was made.

    It also drops what only serves to pair two audits.
    """
    return {
        key: value
        for key, value in fields
        if key not in ("sketches", "fingerprint")
        and (value is not None or not key.startswith(("calibrat", "screening", "review")))
    }
