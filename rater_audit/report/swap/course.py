"""One gap's course over time, in sentences. None of them says what caused a change."""

from collections.abc import Callable

from audit_core.estimate import Estimate
from audit_core.findings import Finding
from audit_core.swap.results import FEWEST_ON_A_SIDE, SwapAudit
from rater_audit.report.gap_units import in_levels, magnitude, size_in_levels, with_chance
from rater_audit.report.swap.subject import TriageSubject
from rater_audit.report.wording import capital
from rater_audit.text import counted

NOT_THE_CAUSE = (
    "A change at a date does not show what caused it: the season, the staff or the way of recording may have "
    "changed too."
)


class Course:
    """The gap of one group of an attribute, or with no attribute that of the swapped field."""

    def __init__(self, audit: SwapAudit, attribute: str = "", label: str = "") -> None:
        subject = TriageSubject(audit)
        self.audit, self.gap = audit, audit.group(attribute, label)
        self.people = subject.patients(attribute, label) if attribute else subject.people
        self.judged = self.gap.verdict != "too_few" if attribute else subject.judged
        self.date = audit.change_at.date if audit.change_at else ""
        self.before, self.after, self.change = (
            each or Estimate() for each in (self.gap.before, self.gap.after, self.gap.change)
        )
        self.has_change = self.judged and self.change.low is not None
        tested = ("trend", attribute, label)
        self.moved = any((check.code, check.column, check.group) == tested for check in audit.clear_checks)
        # Whom the gap runs against: 1 for the group, -1 for its comparator, and 0 if that is nowhere clear.
        self.against = self.after.sign or self.before.sign or self.gap.mean_shift.sign

    @property
    def name(self) -> str:
        if self.against:
            return f"the gap against {self.people[self.against < 0]}"
        return "the gap between {} and {}".format(*self.people)

    @property
    def narrowed(self) -> bool:
        """Whether the gap clearly shrank, without turning against the other side."""
        movement = self.change if self.has_change or not self.gap.trend else self.gap.trend.change
        return self.moved and (movement.value or 0) * self.against < 0 and not self._turned(movement)

    def latest(self) -> tuple[str, Estimate]:
        """The latest stretch that has a gap of its own, in words, and that gap: from the date on, or the last period."""
        if self.has_change or not (trend := self.gap.trend):
            return f"from {self.date} on", self.after
        if isinstance(self.gap, SwapAudit):
            return f"in {trend.last}", self.gap.by_group[self.gap.time_column or ""][trend.last].mean_shift
        return f"in {trend.last}", self.gap.by_period[trend.last]

    def short_claim(self) -> str:
        """Without a figure: whether the gap changed at the date, or with no date whether it has a trend."""
        if not self.date:
            return self._claim_of_trend()
        if not self.has_change:
            return f"Too few visits to tell whether {self.name} changed from {self.date} on"
        claim = self._movement(self.change) if self.moved else f"no clear change in {self.name}"
        return capital(f"{claim} from {self.date} on")

    def summary(self) -> str:
        """That claim with its figure."""
        claim, trend = self.short_claim(), self.gap.trend
        if self.has_change:
            return self._with_figure(claim, self.change)
        if trend and self.judged and not self.date:
            return self._with_figure(claim, trend.change)
        return f"{claim}.{self._visits_needed()}"

    def finding(self) -> str:
        """The sentence on a gap that clearly moved. A trend must not pass for a change at the date."""
        if self.has_change or not (self.date and self.gap.trend):
            return self.summary()
        said = self._with_figure(self._claim_of_trend(), self.gap.trend.change)
        return f"{said.removesuffix('.')}, which says nothing about {self.date}."

    def sides(self) -> str:
        """The gap and the number of visits on each side of the date. Each clear gap names whom it ran against."""
        if not (counts := self.audit.change_at):
            return ""
        names, sizes = [], []
        for side in self.before, self.after:
            sign = side.sign or self.against
            names.append(f"the gap against {self.people[sign < 0]}" if sign else " minus ".join(self.people))
            sizes.append("not known" if side.value is None else in_levels(side.times(sign or 1)))
        later = sizes[1] if names[0] == names[1] else f"{names[1]} was {sizes[1]}"
        undated = f" For {counts.undated:,} more, no date tells the side." if counts.undated else ""
        return (
            f"{capital(names[0])} was {sizes[0]} in the {counted(counts.before, 'visit')} before {self.date}, and "
            f"{later} in the {counts.after:,} from then on.{undated}"
        )

    def as_it_stands(self, say: Callable[[Estimate], str]) -> str:
        """The sentence on a clear gap. Where that has since changed, it gives the latest side with a clear one.

        `say` words a gap, with no capital or full stop.
        """
        if self.has_change and self.moved:
            if self._turned(self.change):
                return f"From {self.date} on, {say(self.after)}, which is the reverse of before."
            if self.after.sign:
                size = "less" if self.narrowed else "more"
                return f"From {self.date} on, {say(self.after)}, which is {size} than before."
            if self.before.sign and self.narrowed:
                return f"Before {self.date}, {say(self.before)}, and the gap has since narrowed."
        elif self.moved and not self.date and (trend := self.gap.trend):
            pooled = capital(say(self.gap.mean_shift))
            return f"{pooled}, on average over a period in which {self._movement(trend.change)}."
        return self.pooled(capital(f"{say(self.gap.mean_shift)}."))

    def pooled(self, sentence: str) -> str:
        """A sentence on all the visits together, which says so if a date parts them or the gap has moved."""
        return (
            f"{sentence.removesuffix('.')}, over the whole period." if self.date or self.moved else sentence
        )

    def _claim_of_trend(self) -> str:
        if not (self.judged and (trend := self.gap.trend)):
            return "Too few visits to tell a trend"
        if self.moved:
            return f"From {trend.first} to {trend.last} {self._movement(trend.change)}"
        return f"No clear trend in {self.name}"

    def _with_figure(self, claim: str, movement: Estimate) -> str:
        """A movement through zero is larger than either gap, so it comes with both."""
        if not self.moved:
            span = "" if self.against else f" against {self.people[0]}"
            span += "" if self.has_change else " from the first period to the last"
            estimate = in_levels(movement.times(self.against or 1))
            return with_chance(f"{claim}: the estimated change{span} is {estimate}.", movement)
        size = in_levels(magnitude(movement))
        if self.has_change and (self.before.value or 0) * (self.after.value or 0) < 0:
            before, after = (
                f"{size_in_levels(side)} against {self.people[(side.value or 0) < 0]}"
                for side in (self.before, self.after)
            )
            return f"{claim}: the estimate went from {before} to {after}, a swing of {size}."
        return f"{claim}, {'a swing of' if self._turned(movement) else 'by'} {size}."

    def _turned(self, movement: Estimate) -> bool:
        """Whether the gap clearly ran one way and then the other. A trend does if it spans over twice the mean gap."""
        if self.has_change:
            return self.before.sign * self.after.sign < 0
        opposes = (movement.value or 0) * self.against < 0
        return opposes and magnitude(movement).above(2 * abs(self.gap.mean_shift.value or 0))

    def _visits_needed(self) -> str:
        counts = self.audit.change_at
        if not counts or self.audit.is_about_a_model or min(counts.before, counts.after) >= FEWEST_ON_A_SIDE:
            return ""
        return f" That needs {FEWEST_ON_A_SIDE} visits on each side."

    def _movement(self, change: Estimate) -> str:
        direction = 1 if (change.value or 0) > 0 else -1
        if self._turned(change):
            return f"the gap turned against {self.people[direction < 0]}"
        if not self.against:
            return f"the gap moved against {self.people[direction < 0]}"
        return f"{self.name} {'widened' if direction == self.against else 'narrowed'}"


def is_no_harm(audit: SwapAudit, finding: Finding) -> bool:
    """Whether a finding says only that a gap narrowed."""
    moved = (Course(audit, each.column, each.group) for each in audit.clear_checks if each.code == "trend")
    return any(course.narrowed and course.finding() == finding.text for course in moved)
