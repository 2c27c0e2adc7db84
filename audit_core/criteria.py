"""Acceptance criteria: limits on a measure, each passed or failed only by the whole interval."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from audit_core.errors import InputError
from audit_core.estimate import Estimate
from audit_core.planning import round_up, size_to_resolve

Status = Literal["pass", "fail", "undecided"]
MOST_GROWTH = 100  # a figure that needs this many times the cases is as good as on the limit


@dataclass(frozen=True)
class Criterion:
    """Limits on a measure, named by its dotted JSON key. It applies to every rater unless it names one."""

    measure: str
    at_least: float | None = None
    at_most: float | None = None
    rater: str | None = None

    def __post_init__(self) -> None:
        if self.at_least is None and self.at_most is None:
            raise InputError(f"The criterion on “{self.measure}” needs at_least, at_most or both.")
        if not self.limits[0] <= self.limits[1]:
            raise InputError(f"The criterion on “{self.measure}” has at_least above at_most.")

    @property
    def limits(self) -> tuple[float, float]:
        """The lowest and highest acceptable value, infinite where there is no limit."""
        return (
            -math.inf if self.at_least is None else self.at_least,
            math.inf if self.at_most is None else self.at_most,
        )

    def status(self, estimate: Estimate) -> Status:
        """Pass if the whole interval is within the limits, which count as within; fail if none of it is."""
        least, most = self.limits
        if estimate.low is None or estimate.high is None:
            return "undecided"
        if least <= estimate.low and estimate.high <= most:
            return "pass"
        return "fail" if estimate.below(least) or estimate.above(most) else "undecided"

    def more_cases(self, estimate: Estimate, cases: int) -> int | None:
        """About how many more cases would decide it four times in five, if the estimate is the truth.

        None if there is no interval, or if the estimate is too near a limit.
        """
        if estimate.value is None or estimate.low is None or estimate.high is None:
            return None
        value, (least, most) = estimate.value, self.limits
        distance = min(abs(value - least), abs(value - most))
        needed = size_to_resolve(cases, (estimate.high - estimate.low) / 2, distance)
        return round_up(needed - cases) if cases < needed < MOST_GROWTH * cases else None


@dataclass(frozen=True)
class Judgement:
    """One criterion, judged on one figure. Field names are the JSON keys."""

    measure: str
    rater: str | None  # None for a figure of the whole audit
    status: Status
    estimate: Estimate
    criterion: Criterion
    reason: str = ""  # why the status is not simply that of a 95% interval
    more_cases: int | None = None  # about how many more would decide it

    @property
    def why(self) -> str:
        """The reason, or else what an undecided criterion would take; "" for a plain pass or fail."""
        if self.reason or self.status != "undecided":
            return self.reason
        if self.more_cases:
            return f"about {self.more_cases:,} more cases would probably decide it"
        return "too near the limit for more cases to help"


def matches(pattern: str, measure: str) -> bool:
    """Whether a dotted key is `pattern`, in any case, where `*` stands for any name."""
    return re.fullmatch(re.escape(pattern).replace(r"\*", ".+"), measure, re.IGNORECASE) is not None


def overall_status(judgements: Iterable[Judgement]) -> Status:
    """Fail if any criterion fails, else undecided if any is, else pass."""
    found = {judgement.status for judgement in judgements}
    if "fail" in found:
        return "fail"
    return "undecided" if "undecided" in found else "pass"
