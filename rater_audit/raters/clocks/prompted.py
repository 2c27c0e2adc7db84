"""Asks one language model, under one prompt, to score each drawing, and reads the scores from its replies."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import mode

import numpy as np

from audit_core.arrays import Floats
from audit_core.notice import Notice
from audit_core.progress import Progress
from rater_audit.drawings.drawing import Drawings
from rater_audit.raters.clocks import prompts
from rater_audit.raters.protocols import DrawingScores, LanguageModel, Outcome, Reply
from rater_audit.raters.replies.items import Reading, read_scores
from rater_audit.raters.replies.levels import expected_level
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
        examples: Sequence[tuple[int, bytes]],
        settings: Settings,
    ) -> None:
        self._name, self._scale, self._items = name, drawings.scale, drawings.item_scales
        self._repeats = settings.repeats if model.address or settings.temperature else 1
        self._repeats_skipped = self._repeats < settings.repeats
        self._cases = [item.name for item in drawings.items for _ in range(self._repeats)]
        requests = [
            replace(
                request, repeat=repeat, earlier=request.earlier and replace(request.earlier, repeat=repeat)
            )
            for request in prompts.requests(prompt, settings, drawings, examples, hosted=bool(model.address))
            for repeat in range(self._repeats)
        ]
        self._prompt = ReplyReport(settings={f"Prompt: {prompt}": requests[0].template})
        self.batch = Batch(model, requests, settings, lambda reply: self._read(reply).outcome, name, _SENT)

    def _read(self, reply: Reply) -> Reading:
        return read_scores(reply, self._scale, self._items)

    def run(self, progress: Progress) -> Answers:
        replies = self.batch.run(progress)
        levels, outcomes, points = zip(*map(self._read, replies), strict=True)
        expected = [
            expected_level(reply, level, self._scale) for reply, level in zip(replies, levels, strict=True)
        ]
        scores = np.array(levels, dtype=float).reshape(-1, self._repeats)
        drawings = [slice(first, first + self._repeats) for first in range(0, len(replies), self._repeats)]
        by_drawing = ["ok" if "ok" in outcomes[own] else mode(outcomes[own]) for own in drawings]
        fractional = self._repeats > 1 or any(reply.probabilities for reply in replies)
        # The first score counts. Averaging would pull in the ends, and could make an unbiased rater look compressed.
        audited = np.arange(len(scores)) * self._repeats + np.isfinite(scores).argmax(axis=1)
        scored = DrawingScores(
            scores.ravel()[audited],
            _row_means(np.array(expected, dtype=float).reshape(scores.shape)) if fractional else None,
            self._on_repeats(scores),
            dict(Counter(outcome for outcome in by_drawing if outcome != "ok")),
            _unscored(self._name, outcomes),
            {item: np.array([points[i].get(item, np.nan) for i in audited]) for item in self._items},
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
