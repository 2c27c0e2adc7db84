"""What a reader must know about one rater's replies: who answered, how it was asked, and what gave no score."""

import json
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, NamedTuple

from audit_core.notice import Notice
from audit_core.provenance import AskedModel, Provenance
from rater_audit.raters.protocols import NO_REPLY, LanguageModel, Outcome, Reply, Request, Setting
from rater_audit.raters.replies.levels import passes_over_likeliest
from rater_audit.raters.runner.model_names import same_model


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
    settings: dict[str, str] = field(default_factory=dict)  # these three are for the audit's provenance
    notes: tuple[str, ...] = ()
    models: tuple[AskedModel, ...] = ()
    unscored: tuple[UnscoredReply, ...] = ()
    rows: tuple[int, ...] = ()  # of the replies in the store

    def __add__(self, other: "ReplyReport") -> "ReplyReport":
        return ReplyReport(
            self.notices + other.notices,
            self.settings | other.settings,
            self.notes + other.notes,
            self.models + other.models,
            self.unscored + other.unscored,
            self.rows + other.rows,
        )

    def added_to(self, known: Provenance) -> Provenance:
        """The provenance with how each model was asked, and when."""
        settings, notes = known.settings | self.settings, known.notes + self.notes
        return replace(known, settings=settings, notes=notes, models=self.models)


def report_asking(
    name: str, model: LanguageModel, request: Request, repeats: int, replies: Sequence[Reply]
) -> ReplyReport:
    """Who answered for the rater `name` and when, and what became of the settings of requests like this one."""
    answered = [reply for reply in replies if reply.outcome not in NO_REPLY]
    answered_as = Counter(reply.model for reply in answered if reply.model)
    saved = {reply.row: reply.saved_at for reply in answered if reply.row is not None}
    days = sorted(str(time.date()) for time in saved.values() if time)
    asked = AskedModel(
        name,
        request.template,
        answered_as=tuple(answered_as),
        temperature=request.temperature if model.address else request.temperature or 0.0,
        answered=len(answered),
        temperature_rejected=sum("temperature" in reply.rejected for reply in answered),
        repeats=repeats,
        reply_days=(days[0], days[-1]) if days and len(days) == len(saved) else (),
    )
    settings = _settings_used(asked, request, answered)
    notices = _temperature_notices(asked, request, answered)
    if model.address:
        settings[f"Address of {model.spec}"] = model.address
    if answered_as:
        settings[f"Model that answered for {name}"] = ", ".join(answered_as)
    if others := [
        f"“{other}” for {n:,}" for other, n in answered_as.items() if not same_model(model.name, other)
    ]:
        text = (
            f"The server answered as another model than {name} names: {' and '.join(others)} of {len(replies):,} "
            "replies. The finding is about the model that answered."
        )
        notices.append(Notice("other_model", text))
    notes = (f"The replies of {name} were saved {dated(saved.values())}.",) if saved else ()
    return ReplyReport(tuple(notices), settings, notes, (asked,), rows=tuple(saved))


def report_outcomes(
    name: str, cases: Sequence[str], replies: Sequence[Reply], outcomes: Sequence[Outcome]
) -> ReplyReport:
    """Which replies gave no score, and which were second tries. The three sequences run in step."""
    settings, notices = {f"Replies of {name}": tallied(Counter(outcomes))}, []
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
    return ReplyReport(tuple(notices), settings, unscored=unscored)


def _settings_used(asked: AskedModel, request: Request, answered: list[Reply]) -> dict[str, str]:
    """The temperature, the schema and the probabilities in words. Only the replies show what a server ignored."""
    whole = [reply for reply in answered if reply.outcome == "ok"]

    def unless_rejected(setting: Setting, used: str) -> str:
        if not (rejected := sum(setting in reply.rejected for reply in answered)):
            return used
        if rejected == len(answered):
            return "left out, because the server rejected it"
        return f"{used}; rejected and left out for {rejected:,} of {len(answered):,} requests"

    def among_whole(count: int) -> str:
        return {len(whole): "every reply", 0: "no reply"}.get(count, f"{count:,} of {len(whole):,} replies")

    temperature = "none sent" if asked.temperature is None else f"{asked.temperature:g}"
    used = {"Temperature": unless_rejected("temperature", temperature)}
    if request.schema:
        following = among_whole(sum(_has_fields(reply.text, request.schema) for reply in whole))
        used["Reply schema"] = unless_rejected("schema", f"sent, and followed by {following}")
    if request.levels:
        used.setdefault("Reply schema", "none sent")
        given = among_whole(sum(bool(reply.probabilities) for reply in whole))
        used["Level probabilities"] = unless_rejected("levels", f"given with {given}")
    return {f"{setting} of {asked.name}": words for setting, words in used.items()}


def _temperature_notices(asked: AskedModel, request: Request, answered: list[Reply]) -> list[Notice]:
    if asked.temperature_rejected:
        text = (
            f"The server rejected the temperature {asked.temperature:g} for {asked.name}, so its own was used. The "
            "model may give another answer when it is asked again."
        )
        return [Notice("temperature_rejected", text)]
    whole = [reply for reply in answered if reply.outcome == "ok"]
    passed_over = sum(passes_over_likeliest(reply, request.levels) for reply in whole)
    text = (
        f"{passed_over:,} of {len(whole):,} replies of {asked.name} gave another level than the model found "
        "likeliest, though the temperature sent was 0. The server ignores the temperature, or penalises digits that "
        "the prompt holds, as Ollama does unless the model's repeat_penalty is 1. The result describes the model "
        "as this server runs it."
    )
    return [Notice("not_likeliest", text)] if passed_over and request.temperature == 0 else []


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
