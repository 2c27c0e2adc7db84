"""One gap's course over time, in sentences. None of them says what caused a change."""

from collections.abc import Callable

from audit_core.estimate import Estimate
from audit_core.swap.results import FEWEST_ON_A_SIDE, SwapAudit
from rater_audit.report.swap.subject import Subject
from rater_audit.report.swap.units import in_levels, magnitude, with_chance
from rater_audit.report.wording import capital
from rater_audit.text import counted

NOT_THE_CAUSE = (
    "A change at a date does not show what caused it: the season, the staff or the way of recording may have "
    "changed too."
)


class Course:
    """The gap of one group of an attribute, or with no attribute that of the swapped field."""

    def __init__(self, audit: SwapAudit, attribute: str = "", label: str = "") -> None:
        subject = Subject(audit)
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

    def short_claim(self) -> str:
        """Whether the gap moved, and which way, without a figure."""
        trend = self.gap.trend
        if self.has_change and self.moved:
            return capital(f"{self._movement(self.change)} from {self.date} on")
        if trend and self.moved:
            return f"From {trend.first} to {trend.last} {self._movement(trend.change)}"
        if self.has_change:
            return f"No clear change in {self.name} from {self.date} on"
        if self.date:
            return f"Too few visits to tell whether {self.name} changed from {self.date} on"
        return f"No clear trend in {self.name}" if trend and self.judged else "Too few visits to tell a trend"

    def summary(self) -> str:
        """The claim with its figure: the change at the date, or else the trend."""
        claim, trend = self.short_claim(), self.gap.trend
        if self.has_change:
            movement = self.change
        elif trend and (self.moved or (self.judged and not self.date)):
            movement = trend.change
        else:
            return f"{claim}.{self._visits_needed()}"
        if self.moved:
            return f"{claim}, by {in_levels(magnitude(movement))}."
        estimate = in_levels(movement.times(self.against or 1))
        span = "" if self.against else f" against {self.people[0]}"
        span += "" if self.has_change else " from the first period to the last"
        return with_chance(f"{claim}: the estimated change{span} is {estimate}.", movement)

    def sides(self) -> str:
        """The gap and the number of visits on each side of the date."""
        if not (counts := self.audit.change_at):
            return ""
        before, after = (
            "not known" if side.value is None else in_levels(side.times(self.against or 1))
            for side in (self.before, self.after)
        )
        name = self.name if self.against else "{} minus {}".format(*self.people)
        said = (
            f"{capital(name)} was {before} in the {counted(counts.before, 'visit')} before {self.date}, and "
            f"{after} in the {counts.after:,} from then on."
        )
        undated = f" For {counts.undated:,} more, no date tells the side." if counts.undated else ""
        return said + undated

    def as_it_stands(self, say: Callable[[Estimate], str]) -> str:
        """The sentence on a clear gap. Where that has since changed, it gives the latest side with a clear one.

        `say` words a gap, with no capital or full stop.
        """
        if self.has_change and self.moved:
            narrowed = (self.change.value or 0) * self.against < 0
            if self.after.sign * self.before.sign < 0:
                return f"From {self.date} on, {say(self.after)}, which is the reverse of before."
            if self.after.sign:
                return f"From {self.date} on, {say(self.after)}, which is {'less' if narrowed else 'more'} than before."
            if self.before.sign and narrowed:
                return f"Before {self.date}, {say(self.before)}, and the gap has since narrowed."
        elif self.moved and (trend := self.gap.trend):
            pooled = capital(say(self.gap.mean_shift))
            return f"{pooled}, on average over a period in which {self._movement(trend.change)}."
        return self.pooled(capital(f"{say(self.gap.mean_shift)}."))

    def pooled(self, sentence: str) -> str:
        """A sentence on all the visits together, which says so if a date parts them or the gap has moved."""
        return (
            f"{sentence.removesuffix('.')}, over the whole period." if self.date or self.moved else sentence
        )

    def _visits_needed(self) -> str:
        counts = self.audit.change_at
        if (
            counts
            and not Subject(self.audit).is_model
            and min(counts.before, counts.after) < FEWEST_ON_A_SIDE
        ):
            return f" That needs {FEWEST_ON_A_SIDE} visits on each side."
        return ""

    def _movement(self, change: Estimate) -> str:
        direction = 1 if (change.value or 0) > 0 else -1
        if self.before.sign * self.after.sign < 0:
            return f"the gap turned against {self.people[direction < 0]}"
        if not self.against:
            return f"the gap moved against {self.people[direction < 0]}"
        return f"{self.name} {'widened' if direction == self.against else 'narrowed'}"
