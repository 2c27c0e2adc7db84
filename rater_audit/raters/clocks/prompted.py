"""Asks one language model, under one prompt, to score each drawing, and reads the scores from its replies."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from statistics import mode

import pandas as pd

from audit_core.notice import Notice
from audit_core.progress import Progress
from rater_audit.drawings.drawing import Drawings
from rater_audit.raters.clocks import prompts
from rater_audit.raters.protocols import DrawingScores, LanguageModel
from rater_audit.raters.replies.items import read_items
from rater_audit.raters.runner.batch import Batch
from rater_audit.raters.runner.summary import ReplyReport, tallied
from rater_audit.raters.settings import Settings

_SENT = ("Each drawing is sent as a picture, with any writing that is on it, and without its file's name.",)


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
        self._name, self._drawings, self._repeats_wanted = name, drawings, settings.repeats
        self._repeats = settings.repeats if model.address or settings.temperature else 1
        request = prompts.request_maker(prompt, settings, drawings, examples, hosted=bool(model.address))
        requests = [request(item.png, repeat) for item in drawings.items for repeat in range(self._repeats)]
        self._prompt = ReplyReport(settings={f"Prompt: {prompt}": requests[0].template})
        read = partial(read_items, scale=drawings.scale, items=drawings.item_scales)
        self.batch = Batch(model, requests, settings, read, name, _SENT)

    def run(self, progress: Progress) -> tuple[DrawingScores, ReplyReport]:
        """The scores, and a report on the replies behind them."""
        names = [item.name for item in self._drawings.items for _ in range(self._repeats)]
        answers, report = self.batch.levels(names, self._drawings.scale, progress)
        drawing = answers.index // self._repeats
        by_drawing = answers.groupby(drawing)
        # The first score counts. Averaging would pull in the ends, and could make an unbiased rater look compressed.
        audited = answers.loc[answers["level"].notna().groupby(drawing).idxmax()]
        outcomes = ["ok" if "ok" in own else mode(own) for own in by_drawing["outcome"].agg(list)]
        is_fractional = self._repeats > 1 or answers["has_probabilities"].any()
        failed = Counter(reply.outcome for reply in report.unscored)
        text = f"{failed.total():,} of {len(answers):,} requests to {self._name} gave no score: {tallied(failed)}."
        points = pd.DataFrame(
            audited["points"].tolist(), columns=list(self._drawings.item_scales), dtype=float
        )
        scores = DrawingScores(
            audited["level"].to_numpy(),
            expected_levels=by_drawing["expected"].mean().to_numpy() if is_fractional else None,
            notes=self._notes_on_repeats(by_drawing["level"].count(), by_drawing["level"].nunique()),
            failures=dict(Counter(outcome for outcome in outcomes if outcome != "ok")),
            notices=(Notice("unscored_replies", text),) if failed else (),
            points={item: points[item].to_numpy() for item in points},
            details={"outcome": outcomes, "reply": by_drawing["reply"].agg("\n---\n".join).tolist()},
        )
        return scores, self._prompt + report

    def _notes_on_repeats(self, given: pd.Series, different: pd.Series) -> tuple[str, ...]:
        """What was done about repeats. For each drawing, so many scores were `given`, and so many `different` ones."""
        if self._repeats_wanted == 1:
            return ()
        if self._repeats == 1:
            return (
                f"{self._name} always gives its likeliest answer, so it was asked once about each drawing.",
            )
        opening = (
            f"{self._name} was asked {self._repeats} times about each drawing. The first score it gave is audited, "
            "and the mean serves for calibration."
        )
        agreed = different[given > 1] == 1
        if agreed.empty:
            return (f"{opening} No drawing got two scores, so its self-consistency is unknown.",)
        return (
            f"{opening} Self-consistency: its answers all agreed on {agreed.mean():.0%} of the {len(agreed):,} "
            "drawings that it scored more than once.",
        )
