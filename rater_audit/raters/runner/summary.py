"""What a reader must know about one rater's replies: who answered, how it was asked, and what gave no score."""

import json
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from audit_core.notice import Notice
from rater_audit.raters.protocols import LanguageModel, Outcome, Reply, Request, Setting
from rater_audit.raters.replies.levels import passes_over_likeliest

# What services put around a model's name: a publisher, a revision, a tag or a file's ending.
_BEDROCK_ID = re.compile(r".*\banthropic\.(.*?)(?:-v\d+(?::\d+)?)?")
_SUFFIX = re.compile(r"(?:[-:@](?:latest|cloud|main)|\.gguf|(?<=-\d)-0)+$")
_DATE = re.compile(r"[-@_](\d{4}-\d\d-\d\d|\d{8}|\d\d-\d{4}|\d\d-\d\d|\d{4}|0\d\d)(?:-v\d+)?$")


class UnscoredReply(NamedTuple):
    """A request that gave no score. Its text may quote a patient's note, so it is shown and never saved."""

    rater: str
    case: str
    outcome: Outcome
    text: str


@dataclass(frozen=True)
class ReplyReport:
    """What a result says about the replies behind it. Reports on several raters add up."""

    notices: tuple[Notice, ...] = ()
    settings: dict[str, str] = field(default_factory=dict)  # for the audit's provenance
    unscored: tuple[UnscoredReply, ...] = ()
    notes: tuple[str, ...] = ()  # for the provenance too
    rows: tuple[int, ...] = ()  # of the replies in the store

    def __add__(self, other: "ReplyReport") -> "ReplyReport":
        return ReplyReport(
            self.notices + other.notices,
            self.settings | other.settings,
            self.unscored + other.unscored,
            self.notes + other.notes,
            self.rows + other.rows,
        )


def report_replies(
    name: str,
    model: LanguageModel,
    cases: Sequence[str],
    replies: Sequence[Reply],
    outcomes: Sequence[Outcome],
) -> ReplyReport:
    """Sum up the replies of the rater `name`, which was asked as `model`. The three sequences run in step."""
    settings, notices = {f"Replies of {name}": tallied(Counter(outcomes))}, []
    if model.address:
        settings[f"Address of {model.spec}"] = model.address
    answered = Counter(reply.model for reply in replies if reply.model)
    if answered:
        settings[f"Model that answered for {name}"] = ", ".join(answered)
    others = {other: count for other, count in answered.items() if not same_model(model.name, other)}
    if others:
        shares = " and ".join(f"“{other}” for {count:,}" for other, count in others.items())
        text = (
            f"The server answered as another model than {name} names: {shares} of {len(replies):,} replies. "
            "The finding is about the model that answered."
        )
        notices.append(Notice("other_model", text))
    again = Counter(outcome for reply, outcome in zip(replies, outcomes, strict=True) if reply.attempt > 1)
    if again:
        settings[f"Asked again of {name}"] = tallied(again)
        text = (
            f"{again.total():,} of {len(replies):,} requests to {name} were asked again because an earlier reply "
            f"could not be used, and {again['ok']:,} of them then could. The result describes the model with "
            "these second tries."
        )
        notices.append(Notice("asked_again", text))
    unscored = tuple(
        UnscoredReply(name, case, outcome, reply.text)
        for case, reply, outcome in zip(cases, replies, outcomes, strict=True)
        if outcome != "ok"
    )
    saved = {reply.row: reply.saved_at for reply in replies if reply.row is not None}
    notes = (f"The replies of {name} were saved {dated(saved.values())}.",) if saved else ()
    return ReplyReport(tuple(notices), settings, unscored, notes, tuple(saved))


def report_settings(name: str, request: Request, replies: Sequence[Reply], in_process: bool) -> ReplyReport:
    """What became of the settings of a request like this one. Only the replies show what a server ignored."""
    answered = [reply for reply in replies if reply.outcome not in ("failed", "timed_out")]
    whole = [reply for reply in answered if reply.outcome == "ok"]

    def unless_rejected(setting: Setting, used: str) -> str:
        rejected = sum(setting in reply.rejected for reply in answered)
        if rejected and rejected == len(answered):
            return "left out, because the server rejected it"
        return (
            f"{used}; rejected and left out for {rejected:,} of {len(answered):,} requests"
            if rejected
            else used
        )

    def among_whole(count: int) -> str:
        return (
            "no reply"
            if not count
            else "every reply"
            if count == len(whole)
            else f"{count:,} of {len(whole):,} replies"
        )

    temperature = "none sent" if request.temperature is None else f"{request.temperature:g}"
    if in_process:
        temperature = f"{request.temperature or 0:g}"
    settings = {f"Temperature of {name}": unless_rejected("temperature", temperature)}
    if request.schema:
        following = among_whole(sum(_has_fields(reply.text, request.schema) for reply in whole))
        settings[f"Reply schema of {name}"] = unless_rejected("schema", f"sent, and followed by {following}")
    elif request.levels:
        settings[f"Reply schema of {name}"] = "none sent"
    if request.levels:
        given = among_whole(sum(bool(reply.probabilities) for reply in whole))
        settings[f"Level probabilities of {name}"] = unless_rejected("levels", f"given with {given}")
    text = (
        f"The server rejected the temperature {temperature} for {name}, so its own was used. The model may give "
        "another answer when it is asked again."
    )
    sampled = any("temperature" in reply.rejected for reply in answered)
    notices = [Notice("temperature_rejected", text)] if sampled else []
    passed_over = sum(passes_over_likeliest(reply, request.levels) for reply in whole)
    if request.temperature == 0 and passed_over and not sampled:
        text = (
            f"{passed_over:,} of {len(whole):,} replies of {name} gave another level than the model found likeliest, "
            "though the temperature sent was 0. The server ignores the temperature, or penalises digits that the "
            "prompt holds, as Ollama does unless the model's repeat_penalty is 1. The result describes the model "
            "as this server runs it."
        )
        notices.append(Notice("not_likeliest", text))
    return ReplyReport(tuple(notices), settings)


def _has_fields(text: str, schema: dict[str, Any]) -> bool:
    """Whether a reply is a JSON object with the schema's fields and no others."""
    try:
        return bool(json.loads(text).keys() == schema["properties"].keys())
    except (ValueError, AttributeError, RecursionError):
        return False


def dated(times: Collection[datetime | None]) -> str:
    """When some replies were saved, as in "on 2026-03-01". None stands for a reply without a date."""
    days = sorted({time.date() for time in times if time})
    known = [f"on {days[0]}" if len(days) == 1 else f"from {days[0]} to {days[-1]}"] if days else []
    unknown = ["by an earlier release that kept no dates"] if None in times else []
    return ", or ".join(known + unknown)


def tallied(outcomes: Counter[Outcome]) -> str:
    """Counts in words, commonest first: "9 ok, 2 cut off"."""
    return ", ".join(f"{count:,} {outcome.replace('_', ' ')}" for outcome, count in outcomes.most_common())


def same_model(named: str, answered: str) -> bool:
    """Whether `answered` is the model that was named, a dated version of it, or what its "latest" stands for."""
    (name, date), (other, other_date) = _name_and_date(named), _name_and_date(answered)
    if name == other:
        return not (date and other_date) or date == other_date
    without_version = "-".join(word for word in other.split("-") if not re.fullmatch(r"[\d.]+|preview", word))
    return named.endswith("-latest") and name == without_version


def _name_and_date(model: str) -> tuple[str, str]:
    name = re.split(r"[/\\]", model.casefold().rstrip("/"))[-1]
    name = bedrock[1] if (bedrock := _BEDROCK_ID.fullmatch(name)) else _SUFFIX.sub("", name)
    date = _DATE.search(name)
    return (name[: date.start()], date[1].replace("-", "")) if date else (name, "")
