"""What every rater offers, and what passes between it and a run. Nothing here knows any provider."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from datetime import datetime
from threading import Event
from typing import Any, Literal, Protocol

from PIL.Image import Image

from audit_core.arrays import Floats
from audit_core.notice import Notice
from audit_core.progress import Progress
from rater_audit.drawings.drawing import Drawings

# A rater as the user names it: "kind:model", or their own function from a drawing to a score.
Spec = str | Callable[[Image], float | None]
# "empty", "unreadable" and "out_of_scale" are found on reading an "ok" reply.
Outcome = Literal["ok", "refused", "cut_off", "empty", "unreadable", "out_of_scale", "failed", "timed_out"]
NO_REPLY = ("failed", "timed_out")  # these are never saved, and their text is the error
# The fields of a request that a server may reject.
Setting = Literal["levels", "schema", "temperature"]


@dataclass(frozen=True)
class Request:
    """One message to a language model."""

    parts: tuple[str | bytes, ...]  # text and PNG images, in order
    repeat: int = 0  # never sent; it keeps the saved replies to one message apart
    max_tokens: int | None = None
    levels: tuple[int, ...] = ()  # the answers whose probabilities are wanted, from a model that has them
    # The text with placeholders for all that comes from a patient's record. It is never sent, and is safe to log.
    template: str = field(default="", compare=False)
    schema: dict[str, Any] | None = field(default=None, hash=False)  # the JSON schema of the reply
    temperature: float | None = None  # a `Batch` sets it to the run's
    # The same question as earlier releases asked it. It is never sent, and finds the replies that they saved.
    earlier: "Request | None" = field(default=None, compare=False, repr=False)

    @property
    def settings(self) -> set[Setting]:
        """The settings that this request uses."""
        used: dict[Setting, bool] = {
            "levels": bool(self.levels),
            "schema": bool(self.schema),
            "temperature": self.temperature is not None,
        }
        return {setting for setting, holds in used.items() if holds}

    @property
    def text(self) -> str:
        """The message, with "[image]" in the place of each image."""
        return "\n".join(part if isinstance(part, str) else "[image]" for part in self.parts)


@dataclass(frozen=True)
class Reply:
    """What came back for one request."""

    text: str  # for a failed request, what went wrong
    outcome: Outcome = "ok"
    probabilities: tuple[float, ...] = ()  # one for each of the request's levels, or none
    model: str = field(default="", compare=False)  # the name that the server answered under, if it gave one
    attempt: int = field(default=1, compare=False)  # above 1 if earlier replies to the request gave no score
    prompt_tokens: int = field(default=0, compare=False)  # as the server counted them; not saved
    rejected: tuple[Setting, ...] = ()  # the request's settings that had to be left out
    # The store sets these three. Earlier releases kept no dates.
    row: int | None = field(default=None, compare=False)
    saved_at: datetime | None = field(default=None, compare=False)
    finished_by: str | None = field(default=None, compare=False)  # the `session` of a finished run


Ask = Callable[[Request], Reply]
GREETING = Request(("Reply with the word OK.",), max_tokens=16, template="Reply with the word OK.")


class RequestFailed(Exception):
    """One request got no reply, though others may."""

    outcome: Outcome = "failed"

    def __init__(self, reason: str, *, transient: bool = True, wait: float = 0) -> None:
        super().__init__(reason)
        self.transient = transient
        self.wait = wait  # seconds, if the service said how long


class Invalid(RequestFailed):
    """The server will not take the request as it stands."""


class SettingRejected(RequestFailed):
    """The server's error names one of the request's settings."""

    def __init__(self, setting: Setting) -> None:
        super().__init__(f"The server rejected the request's {setting}.", transient=False)
        self.setting = setting


class Unreachable(RequestFailed):
    """Nothing accepts a connection at the address."""


class TimedOut(RequestFailed):
    """The server accepted the request and did not answer in time."""

    outcome: Outcome = "timed_out"


class RateLimited(RequestFailed):
    """The service wants fewer requests for a while."""


class LanguageModel(Protocol):
    """A prompted rater, whose provider, address and key are settled."""

    spec: str
    name: str  # the part of the SPEC after the colon
    address: str  # "" for a model in this process, which answers one request at a time
    remote_hosts: tuple[str, ...]  # the other machines that a request would reach
    identity: str  # the model and where it runs, as part of the key of each saved reply

    def require_ready(self) -> None:
        """Raise InputError for what can be known to be wrong without sending anything."""

    def connect(self, cancel: Event) -> AbstractContextManager[Ask]:
        """Sign in, or load the model. Once `cancel` is set, a reply under way may be given up."""

    def is_up(self) -> bool:
        """Whether the model answers a request that holds no data."""


@dataclass(frozen=True, eq=False)
class DrawingScores:
    """One rater's score for each drawing, NaN where it gave none."""

    scores: Floats
    expected_levels: Floats | None = None  # fractional scores, which calibration uses
    notes: tuple[str, ...] = ()  # for the audit's provenance, such as what the rater was trained on
    failures: dict[str, int] = field(default_factory=dict)  # unscored drawings, by outcome
    notices: tuple[Notice, ...] = ()
    points: dict[str, Floats] = field(default_factory=dict)  # by item of the rubric
    details: dict[str, list[str]] = field(default_factory=dict)  # a model's "outcome" and "reply"


# A rater that takes no prompt. It gets the model's name, the drawings and a seed.
RateDrawings = Callable[[str, Drawings, int, Progress], DrawingScores]
