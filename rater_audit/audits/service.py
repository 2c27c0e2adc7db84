"""Options for reaching and prompting language models, in any audit."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import BeforeValidator, Field

from rater_audit.audits.options import Flag, Options
from rater_audit.raters.protocols import NO_REPLY
from rater_audit.raters.runner.forecast import Forecast
from rater_audit.raters.runner.summary import UnscoredReply
from rater_audit.raters.settings import ASK_AGAIN, MAX_WORKERS, Settings
from rater_audit.text import counted

# Called with what the user should know before the raters start.
Announce: TypeAlias = Callable[[str], None]
# The options that change what a model is asked. The other service options only give access.
_SHAPING_A_RESULT = {"base_url", "region", "project", "custom_prompt", "temperature"}
HOTTEST = 2  # the highest temperature that OpenAI and Gemini take
MOST_SHOWN = 5  # different replies without a score


def unannounced(message: str) -> None:
    """Announce nothing."""


def _as_temperature(given: Any) -> float | str:
    if str(given).strip().lower() == "none":
        return "none"
    with suppress(TypeError, ValueError):
        if 0 <= float(given) <= HOTTEST:
            return abs(float(given))  # so that -0 has the same saved replies as 0
    raise ValueError(f"give a number from 0 to {HOTTEST}, or none")


class ServiceOptions(Options):
    base_url: Annotated[str | None, Flag(metavar="URL")] = None
    """A compatible server, such as http://localhost:11434/v1."""
    api_key_env: Annotated[str, Flag(metavar="NAME")] = Field(default="", repr=False)
    """The name of the environment variable that holds that server's API key."""
    region: Annotated[str, Flag(metavar="ID")] = ""
    """Of your AWS or Google Cloud account, for bedrock: and the vertex raters."""
    project: Annotated[str, Flag(metavar="ID")] = ""
    """Of your Google Cloud account, for the vertex raters."""
    allow_remote: bool = False
    """Consent to sending the data to another machine."""
    custom_prompt: Annotated[str, Flag("--prompt-file", from_file=True)] = ""
    """Your own prompt."""
    temperature: Annotated[
        float | Literal["none"], BeforeValidator(_as_temperature), Flag(metavar="T|none")
    ] = 0.0
    """How freely a model samples its reply: 0 by default, or none to leave it to the server."""
    workers: int = Field(default=Settings.workers, ge=1, le=MAX_WORKERS)
    """Requests at once."""
    timeout: float = Field(default=Settings.timeout, gt=0)
    """Seconds for one try."""
    max_tokens: int | None = Field(default=None, ge=1)
    """The longest reply from local: or a compatible server. Raise it if replies are cut off."""
    ask_again: Literal[tuple(ASK_AGAIN)] = "unreadable"  # type: ignore[valid-type]
    """Which saved replies to ask again: unreadable (the default; also empty or cut off), all unscored, or none."""
    replies: Literal["saved", "fresh"] | None = None
    """Where a finished run left replies: use the saved ones, or ask for fresh ones, which deletes none."""
    show_cases: bool = False
    """Print the first case's prompt, and the replies that gave no score. They hold patients' data."""
    # Set by the dashboard, for the visitor that it serves.
    keys: Annotated[dict[str, str], Flag(hidden=True)] = Field(default_factory=dict, repr=False)
    use_environment: Annotated[bool, Flag(hidden=True)] = True
    session: Annotated[str, Flag(hidden=True)] = ""
    store: Annotated[Path | None, Flag(hidden=True)] = None

    def settings(self) -> Settings:
        """These options as the raters take them."""
        chosen: dict[str, Any] = self.pick(field.name for field in fields(Settings))
        if "prompts" in chosen and chosen["prompts"] is None:
            chosen["prompts"] = ("custom",) if self.custom_prompt else ("rubric",)
        if self.temperature == "none":
            chosen["temperature"] = None
        return Settings(**chosen)

    def result_key(self) -> Self:
        return self.replace(**dict.fromkeys(ServiceOptions.model_fields.keys() - _SHAPING_A_RESULT))


def confirm_requests(forecast: Forecast, settings: Settings, announce: Announce) -> None:
    """Say what a run will ask. Raise InputError if a question about saved replies is open, or consent is missing.

    What is announced ends up in logs, so a prompt has placeholders unless the user asks for cases.
    """
    if question := forecast.question:
        raise ServiceOptions.asking([question])
    if forecast.requests:
        announce(f"{counted(forecast.requests, 'request')}, of which {forecast.saved:,} already saved.")
    if forecast.again:
        announce(
            f"Saved replies that gave no score and are asked again: {forecast.again:,} (see --ask-again)."
        )
    for remark in forecast.remarks(settings):
        announce(remark.replace("set the temperature to none", "give --temperature none"))
    if forecast.saved < forecast.requests:
        for name, request in forecast.examples.items():
            announce(f"The {'first ' if settings.show_cases else ''}prompt for {name}:")
            for line in (request.text if settings.show_cases else request.template).splitlines():
                announce("  | " + "".join(sign if sign.isprintable() else " " for sign in line))
    forecast.require_settled(settings)
    if forecast.remote_hosts:
        announce(" ".join([f"Your data go to {' and '.join(forecast.remote_hosts)}.", *forecast.sent]))


def announce_unscored(replies: Sequence[UnscoredReply], settings: Settings, announce: Announce) -> None:
    """Count the replies that gave no score, and quote the commonest errors, which hold no patient's data.

    A model's own words may repeat a record in any form, so they are quoted only if the user asks for cases.
    """

    def quoted(reply: UnscoredReply) -> str:
        return f": {reply.text[:400]!r}" if settings.show_cases or reply.outcome in NO_REPLY else "."

    counts = Counter((reply.rater, reply.outcome.replace("_", " "), quoted(reply)) for reply in replies)
    for (rater, outcome, text), count in counts.most_common(MOST_SHOWN):
        announce(f"No score from {rater} for {counted(count, 'case')} ({outcome}){text}")
    if len(counts) > MOST_SHOWN:
        announce(f"{len(counts) - MOST_SHOWN:,} other wordings gave no score. The dashboard lists them all.")
    if any(text == "." for _, _, text in counts):
        announce("Add --show-cases to read those replies, which may quote a patient's record.")
