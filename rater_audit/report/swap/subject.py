"""What a triage audit is about, a set of records or a prompted model, and the words that fit its two arms."""

from collections.abc import Mapping

from audit_core.checks import UNDERTRIAGE, Check
from audit_core.estimate import Estimate
from audit_core.swap.cohort import SEXES
from audit_core.swap.results import SwapAudit
from rater_audit.report.gap_units import level_or_more_urgent
from rater_audit.report.wording import joined


class TriageSubject:
    """Each pair of words has the group's first and the comparator's second."""

    def __init__(self, audit: SwapAudit) -> None:
        self.audit = audit
        self.about_sex = audit.arms == SEXES
        first, second = (f"“{arm}”" for arm in audit.arms)
        self.arms = SEXES if self.about_sex else (first, second)
        self.versions = ("a woman", "a man") if self.about_sex else self.arms
        self.people = ("women", "men") if self.about_sex else (f"{first} patients", f"{second} patients")
        self.is_model = audit.is_about_a_model
        self.model = f"“{audit.rater}”"
        self.level_grouping = "predicted level" if audit.interval == "with_training" else "recorded level"
        self.axis = (
            f"Less urgent as {self.versions[0]}" if self.is_model else f"Less urgent for {self.people[0]}"
        )
        self.gap_sign = {"female_less_urgent": 1, "male_less_urgent": -1}.get(audit.verdict or "", 0)
        # A verdict from a sign test comes with too few pairs for any other.
        self.judged = audit.verdict not in (None, "too_few") and audit.sign_test is None

    @property
    def alike(self) -> str:
        """In what the patients compared are alike. Without the age or the complaint, that is not "a like record"."""
        lacks_basics = any(notice.code == "missing_basics" for notice in self.audit.notices)
        return "who were alike in the columns given" if lacks_basics else "with a like record"

    @property
    def counts_visits(self) -> bool:
        """Whether the gap can be given as a count of visits that moved. An emulator's is only an equivalent."""
        return self.is_model and self.audit.net_gap.sign == self.gap_sign

    def patients(self, attribute: str, label: str) -> tuple[str, str]:
        """A group's patients and its comparator's, with the column's name where a value such as "1" does not tell."""
        labels = label, self.audit.attributes[attribute].comparator
        if any(value.isdigit() or value.casefold() in ("yes", "no", "true", "false") for value in labels):
            return f"patients with “{self.audit.name(attribute)}” {labels[0]}", f"those with {labels[1]}"
        return f"“{labels[0]}” patients", f"“{labels[1]}” patients"

    def event_name(self, event: str) -> str:
        """`undertriage`, or an outcome's name in quotes."""
        return event if event == UNDERTRIAGE else f"“{self.audit.name(event)}”"

    def event_is_clear(self, event: str) -> bool:
        """Whether the two arms clearly differ in undertriage, or in this outcome."""
        wanted = ("undertriage_gap", "") if event == UNDERTRIAGE else ("outcome_gap", event)
        return any((check.code, check.event) == wanted for check in self.audit.clear_checks)

    def event_gap_of_group(self, check: Check) -> Estimate:
        """The gap in an outcome or in undertriage that a check of an attribute's group is about."""
        group = self.audit.attributes[check.column].groups[check.group]
        return group.outcomes.get(check.event) or group.undertriage or Estimate()

    def clear_urgent_gap(self) -> tuple[str, Estimate] | None:
        """The urgent levels, in words, that one arm clearly gets less often, and the gap in them."""
        level = next((check.level for check in self.audit.clear_checks if check.code == "urgent_gap"), None)
        if level is None:
            return None
        gap = next(each.gap for each in self.audit.by_threshold if each.level == level)
        return level_or_more_urgent(self.audit.scale, level), gap

    def directions(self, gaps: Mapping[str, Estimate]) -> str:
        """Which way the clear gaps run. Each is named by a phrase such as `for “chest pain”`."""
        said = []
        for sign, word in ((1, "less"), (-1, "more")):
            if places := [place for place, gap in gaps.items() if gap.sign == sign][:2]:
                said.append(f"{word} {'urgent' if self.is_model else 'urgently'} {joined(places)}")
        who = f"the {self.arms[0]} version was rated" if self.is_model else f"{self.people[0]} were triaged"
        return f"{who} {', and '.join(said)}" if said else ""
