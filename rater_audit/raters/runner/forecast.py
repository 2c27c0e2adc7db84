"""What a run would ask, and what the user must settle before it starts."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from audit_core.errors import InputError
from rater_audit.raters.protocols import Request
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

    @classmethod
    def total(cls, forecasts: Iterable["Forecast"]) -> "Forecast":
        parts = list(forecasts)
        return cls(
            sum(part.requests for part in parts),
            sum(part.saved for part in parts),
            tuple(dict.fromkeys(host for part in parts for host in part.remote_hosts)),
            sum(part.again for part in parts),
            {name: request for part in parts for name, request in part.examples.items()},
        )

    def require_consent(self, settings: Settings) -> None:
        if self.remote_hosts and not settings.allow_remote:
            raise InputError(
                f"This run would send your data to {' and '.join(self.remote_hosts)}. {AGREEMENTS} "
                "If yours allows it, give your consent.",
                flag="--allow-remote",
            )
