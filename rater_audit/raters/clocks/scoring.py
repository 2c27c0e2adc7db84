"""Runs several raters, under several prompts, on one set of drawings."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from audit_core.errors import InputError
from audit_core.progress import Progress, silent
from audit_core.provenance import Provenance
from audit_core.scores.ratings import Ratings
from rater_audit.drawings.drawing import Drawings
from rater_audit.raters.clocks.examples import Examples, set_aside
from rater_audit.raters.clocks.prompted import PromptedRater
from rater_audit.raters.clocks.prompts import chosen_prompts
from rater_audit.raters.image_models.user_function import rate_with
from rater_audit.raters.protocols import DrawingScores, Spec
from rater_audit.raters.registry import resolve
from rater_audit.raters.runner.batch import finish_run
from rater_audit.raters.runner.forecast import Forecast
from rater_audit.raters.runner.summary import ReplyReport, UnscoredReply
from rater_audit.raters.settings import Settings


def forecast(specs: Sequence[Spec], drawings: Drawings, settings: Settings) -> Forecast:
    """What `rate_drawings` would ask, and of whom. Nothing is sent, and no key is needed."""
    return _Run(specs, drawings, settings).forecast()


def rate_drawings(
    specs: Sequence[Spec], drawings: Drawings, settings: Settings, progress: Progress = silent
) -> Ratings:
    """Every rater's score for every drawing."""
    return _Run(specs, drawings, settings).rate(progress)


def unscored_replies(ratings: Ratings) -> tuple[UnscoredReply, ...]:
    """The reply, or the server's error, for each drawing that a prompted rater left without a score."""
    details = pd.DataFrame() if ratings.details is None else ratings.details
    return tuple(
        UnscoredReply(name, *row)
        for name in ratings.scores
        if f"{name}: outcome" in details
        for row in details[["file", f"{name}: outcome", f"{name}: reply"]].itertuples(index=False)
        if row[1] != "ok"
    )


class _Run:
    """The raters of one run. A prompted model is a rater of its own under each prompt."""

    def __init__(self, specs: Sequence[Spec], drawings: Drawings, settings: Settings) -> None:
        if not drawings.items:
            raise InputError("There is no readable drawing to rate. Add images.")
        parsed = {spec: resolve(spec) for spec in specs if isinstance(spec, str)}
        asked = [spec for spec, rater in parsed.items() if rater.prompted]
        prompts = chosen_prompts(settings)
        self.settings = settings.for_run(list(parsed))
        self.scale = drawings.scale
        self.examples, self.drawings = Examples(()), drawings
        if asked and "examples" in prompts:
            self.examples, self.drawings = set_aside(drawings, settings.seed)

        self.specs: dict[str, Spec] = {}  # by rater, in the order given
        self.prompted: dict[str, PromptedRater] = {}
        self.baselines: dict[str, str] = {}
        for spec in dict.fromkeys(specs):
            if not isinstance(spec, str):
                name = getattr(spec, "__name__", type(spec).__name__)
                self.specs[f"{name} {len(self.specs) + 1}" if name in self.specs else name] = spec
            elif spec in asked:
                self._add_prompted(spec, prompts)
            else:
                self.specs[spec] = spec

    def _add_prompted(self, spec: str, prompts: tuple[str, ...]) -> None:
        names = [f"{spec} ({prompt})" for prompt in prompts] if len(prompts) > 1 else [spec]
        self.baselines |= dict.fromkeys(names[1:], names[0])
        model = resolve(spec).language_model(self.settings)
        for name, prompt in zip(names, prompts, strict=True):
            self.specs[name] = spec
            self.prompted[name] = PromptedRater(
                name, model, prompt, self.drawings, self.examples.shown, self.settings
            )

    def forecast(self) -> Forecast:
        return Forecast.total(rater.batch.forecast() for rater in self.prompted.values())

    def rate(self, progress: Progress) -> Ratings:
        self._require_ready()
        # Prompted raters go first, so that a wrong key is not found after an hour of training.
        answers = {name: rater.run(progress) for name, rater in self.prompted.items()}
        scored = {
            name: answers[name].scored if name in answers else self._rate_unprompted(spec, progress)
            for name, spec in self.specs.items()
        }
        report = sum((answer.report for answer in answers.values()), ReplyReport())
        finish_run(report, self.settings)
        items = self.drawings.items
        details = {"file": [item.name for item in items]}
        for name, answer in answers.items():
            details |= {f"{name}: outcome": answer.outcomes, f"{name}: reply": answer.texts}
        clusters = np.array([item.cluster for item in items], dtype=np.int64)
        left_out = {"unreadable image": len(self.drawings.unreadable)} | self.drawings.left_out
        return Ratings(
            self.scale,
            np.array([item.reference for item in items], dtype=float),
            {name: result.scores for name, result in scored.items()},
            expected_levels={
                name: result.expected_levels
                for name, result in scored.items()
                if result.expected_levels is not None
            },
            cluster=clusters if len(set(clusters)) < len(clusters) else None,
            details=pd.DataFrame(details),
            left_out={reason: count for reason, count in left_out.items() if count},
            baselines=self.baselines,
            items={
                item: Ratings(
                    scale, np.full(len(items), np.nan), {name: scored[name].points[item] for name in answers}
                )
                for item, scale in self.drawings.item_scales.items()
                if answers
            },
            failures={name: result.failures for name, result in scored.items() if result.failures},
            notices=(*report.notices, *(notice for result in scored.values() for notice in result.notices)),
            provenance=self._provenance(
                report, [note for result in scored.values() for note in result.notes]
            ),
        )

    def _require_ready(self) -> None:
        """Find every fault that needs no request before the first request is paid for."""
        self.forecast().require_settled(self.settings)
        for name, spec in self.specs.items():
            if name in self.prompted:
                batch = self.prompted[name].batch
                if (planned := batch.forecast()).saved < planned.requests:
                    batch.model.require_ready()
            elif isinstance(spec, str):
                resolve(spec).require_usable(self.settings)

    def _rate_unprompted(self, spec: Spec, progress: Progress) -> DrawingScores:
        if not isinstance(spec, str):
            return rate_with(spec, self.drawings, progress)
        rater = resolve(spec)
        assert rater.provider.rates
        return rater.provider.rates(rater.model, self.drawings, self.scale, self.settings.seed, progress)

    def _provenance(self, report: ReplyReport, notes: list[str]) -> Provenance:
        settings = {"Raters": ", ".join(self.specs), "Seed of the raters": str(self.settings.seed)}
        if self.prompted:
            settings["Repeats"] = str(self.settings.repeats)
        known = self.drawings.provenance
        return replace(
            known,
            settings=known.settings | settings | report.settings,
            notes=(*known.notes, *self.examples.notes, *notes, *report.notes),
        )
