"""Asks one language model, under one prompt, to score each drawing, and reads the scores from its replies."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mode

import numpy as np

from audit_core.arrays import Floats
from audit_core.notice import Notice
from audit_core.progress import Progress
from audit_core.scale import Scale
from rater_audit.drawings.drawing import Drawings
from rater_audit.raters.clocks import prompts
from rater_audit.raters.protocols import DrawingScores, LanguageModel, Outcome
from rater_audit.raters.replies.levels import expected_level
from rater_audit.raters.replies.reading import read_reply
from rater_audit.raters.runner.batch import Batch
from rater_audit.raters.runner.summary import ReplyReport, tallied
from rater_audit.raters.settings import Settings

_SENT = ("Each drawing is sent as a picture, with any writing that is on it, and without its file's name.",)


@dataclass(frozen=True, eq=False)
class Answers:
    """One rater's scores, with the replies behind them."""

    scored: DrawingScores
    outcomes: list[str]  # for each drawing: "ok" if any repeat gave a score, else the commonest reason
    texts: list[str]
    report: ReplyReport


class PromptedRater:
    """The requests for every drawing under one prompt. Nothing is sent before `run`."""

    def __init__(
        self,
        name: str,
        model: LanguageModel,
        prompt: str,
        drawings: Drawings,
        scale: Scale,
        examples: Sequence[tuple[int, bytes]],
        settings: Settings,
    ) -> None:
        self._name, self._scale = name, scale
        self._repeats = settings.repeats if model.address or settings.temperature else 1
        self._repeats_skipped = self._repeats < settings.repeats
        self._cases = [item.name for item in drawings.items for _ in range(self._repeats)]
        messages = [prompts.message(prompt, settings, scale, examples, item.png) for item in drawings.items]
        requests = [
            prompts.request(prompt, settings, scale, parts, repeat, with_schema=bool(model.address))
            for parts in messages
            for repeat in range(self._repeats)
        ]
        self._prompt = ReplyReport(settings={f"Prompt: {prompt}": requests[0].template})
        self.batch = Batch(model, requests, settings, lambda reply: read_reply(reply, scale)[1], name, _SENT)

    def run(self, progress: Progress) -> Answers:
        replies = self.batch.run(progress)
        levels, outcomes = zip(*(read_reply(reply, self._scale) for reply in replies), strict=True)
        expected = [
            expected_level(reply, level, self._scale) for reply, level in zip(replies, levels, strict=True)
        ]
        scores = np.array(levels, dtype=float).reshape(-1, self._repeats)
        drawings = [slice(first, first + self._repeats) for first in range(0, len(replies), self._repeats)]
        by_drawing = ["ok" if "ok" in outcomes[own] else mode(outcomes[own]) for own in drawings]
        fractional = self._repeats > 1 or any(reply.probabilities for reply in replies)
        scored = DrawingScores(
            # Averaging would pull in the ends, and could make an unbiased rater look compressed.
            scores[np.arange(len(scores)), np.isfinite(scores).argmax(axis=1)],
            _row_means(np.array(expected, dtype=float).reshape(scores.shape)) if fractional else None,
            self._on_repeats(scores),
            dict(Counter(outcome for outcome in by_drawing if outcome != "ok")),
            _unscored(self._name, outcomes),
        )
        texts = ["\n---\n".join(reply.text for reply in replies[own]) for own in drawings]
        return Answers(
            scored, by_drawing, texts, self._prompt + self.batch.report(self._cases, replies, outcomes)
        )

    def _on_repeats(self, scores: Floats) -> tuple[str, ...]:
        """What was done about the repeats that the user asked for, and how often they agreed."""
        if self._repeats_skipped:
            return (
                f"{self._name} always gives its likeliest answer, so it was asked once about each drawing.",
            )
        return (_consistency(self._name, scores),) if self._repeats > 1 else ()


def _row_means(values: Floats) -> Floats:
    return np.ma.masked_invalid(values).mean(axis=1).filled(np.nan)


def _unscored(name: str, outcomes: Sequence[Outcome]) -> tuple[Notice, ...]:
    others = Counter[Outcome](outcome for outcome in outcomes if outcome != "ok")
    text = f"{others.total():,} of {len(outcomes):,} requests to {name} gave no score: {tallied(others)}."
    return (Notice("unscored_replies", text),) if others else ()


def _consistency(name: str, scores: Floats) -> str:
    repeated = scores[np.isfinite(scores).sum(axis=1) > 1]
    opening = (
        f"{name} was asked {scores.shape[1]} times about each drawing. The first score it gave is audited, "
        "and the mean serves for calibration."
    )
    if not len(repeated):
        return f"{opening} No drawing got two scores, so its self-consistency is unknown."
    same = np.mean(np.nanmin(repeated, axis=1) == np.nanmax(repeated, axis=1))
    return (
        f"{opening} Self-consistency: its answers all agreed on {same:.0%} of the {len(repeated):,} drawings "
        "that it scored more than once."
    )
