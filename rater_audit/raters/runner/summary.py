"""What a reader must know about one rater's replies: who answered, what was asked again, what gave no score."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from audit_core.notice import Notice
from rater_audit.raters.protocols import LanguageModel, Outcome, Reply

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
