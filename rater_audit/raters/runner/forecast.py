"""What a run would ask, and what the user must settle before it starts."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime

from audit_core.errors import InputError
from rater_audit.questions import Answer, OpenQuestions, Question
from rater_audit.raters.protocols import Request
from rater_audit.raters.runner.summary import dated
from rater_audit.raters.settings import Settings

AGREEMENTS = "Data-use agreements, such as those of NHATS and MIMIC, may forbid this."


@dataclass(frozen=True)
class Forecast:
    """What a run would ask, worked out before anything is sent."""

    requests: int = 0  # identical ones count once, since they are asked once
    saved: int = 0  # of those, how many have a saved reply that will be used
    remote_hosts: tuple[str, ...] = ()  # other machines that the rest would go to
    again: int = 0  # of the rest, how many have a saved reply that gave no score
    examples: dict[str, Request] = field(default_factory=dict, compare=False)  # each rater's first request
    sent: tuple[str, ...] = field(default=(), compare=False)  # in sentences, all that would go there
    # The date of each saved reply that another, finished run used, while the user has not said whether to use them.
    stale: tuple[datetime | None, ...] = field(default=(), compare=False, repr=False)
    older: int = 0  # of those still to ask, how many have a saved reply under other settings

    @classmethod
    def total(cls, forecasts: Iterable["Forecast"]) -> "Forecast":
        parts = list(forecasts)
        return cls(
            sum(part.requests for part in parts),
            sum(part.saved for part in parts),
            tuple(dict.fromkeys(host for part in parts for host in part.remote_hosts)),
            sum(part.again for part in parts),
            {name: request for part in parts for name, request in part.examples.items()},
            tuple(dict.fromkeys(sentence for part in parts for sentence in part.sent)),
            tuple(date for part in parts for date in part.stale),
            sum(part.older for part in parts),
        )

    @property
    def question(self) -> Question | None:
        """Whether to use a finished run's replies, if there are any."""
        if not self.stale:
            return None
        return Question(
            "saved_replies",
            f"A finished run left replies to {len(self.stale):,} of this run's {self.requests:,} requests. They "
            f"were saved {dated(self.stale)}, and the model behind a name can change. Should they be used?",
            (
                Answer("Use the saved replies", {"replies": "saved"}),
                Answer("Ask the model again, and delete nothing", {"replies": "fresh"}),
            ),
        )

    @property
    def what_would_leave(self) -> str:
        """All that would go to other machines, and why that may not be allowed."""
        return " ".join([*self.sent, AGREEMENTS])

    def remarks(self, settings: Settings) -> list[str]:
        """What the user should weigh before paying: replies that cannot be used, and repeats that gain little."""
        remarks = []
        if self.older:
            remarks.append(
                f"For {self.older:,} of these requests a reply was saved under other settings, such as an earlier "
                "release's. A reply is used only for an unchanged request, so they will be asked again."
            )
            drawings = any(isinstance(part, bytes) for one in self.examples.values() for part in one.parts)
            if drawings and settings.temperature is not None:
                remarks[0] += " To use an earlier release's replies, set the temperature to none."
        if settings.repeats > 1 and settings.temperature == 0 and self.saved < self.requests:
            remarks.append(
                "At temperature 0 most models give one prompt the same reply each time, so repeats do little but "
                "check that. They gain more from a model that rejects or ignores the temperature."
            )
        return remarks

    def require_settled(self, settings: Settings) -> None:
        """Raise InputError if the user has still to answer the question, or to consent to what would be sent."""
        if question := self.question:
            asked = OpenQuestions([question])
            asked.flag = "--replies saved or --replies fresh"
            raise asked
        if self.remote_hosts and not settings.allow_remote:
            opening = f"This run would send your data to {' and '.join(self.remote_hosts)}."
            raise InputError(
                f"{opening} {self.what_would_leave} If yours allows it, give your consent.",
                flag="--allow-remote",
            )
