"""Runs several raters, under several prompts, on one set of drawings."""

from collections.abc import Callable, Sequence
from functools import partial

from audit_core.progress import Progress
from rater_audit.drawings.drawing import Drawings
from rater_audit.raters.clocks.examples import Examples, set_aside
from rater_audit.raters.clocks.prompted import PromptedRater
from rater_audit.raters.clocks.prompts import chosen_prompts
from rater_audit.raters.image_models.user_function import rate_with
from rater_audit.raters.protocols import DrawingScores, Spec
from rater_audit.raters.registry import resolve
from rater_audit.raters.runner.batch import finish_run
from rater_audit.raters.runner.forecast import Forecast
from rater_audit.raters.runner.summary import ReplyReport
from rater_audit.raters.settings import Settings


class DrawingRaters:
    """The raters of one run. A prompted model is a rater of its own under each prompt.

    `drawings` are those that they score, which leaves out any that a prompt shows as examples.
    """

    def __init__(self, specs: Sequence[Spec], drawings: Drawings, settings: Settings) -> None:
        self._named = {spec: resolve(spec) for spec in specs if isinstance(spec, str)}
        self._settings = settings = settings.for_run(list(self._named))
        prompts, examples = chosen_prompts(settings), Examples()
        if "examples" in prompts and any(rater.prompted for rater in self._named.values()):
            examples, drawings = set_aside(drawings, settings.seed)
        self.drawings, self._notes = drawings, examples.notes
        self.baselines: dict[str, str] = {}  # rater -> the same model under its first prompt
        self._raters: dict[str, PromptedRater | Callable[[Progress], DrawingScores]] = {}
        for spec in dict.fromkeys(specs):
            if not isinstance(spec, str):
                name = getattr(spec, "__name__", type(spec).__name__)
                name = f"{name} {len(self._raters) + 1}" if name in self._raters else name
                self._raters[name] = partial(rate_with, spec, drawings)
            elif rates := self._named[spec].provider.rates:
                self._raters[spec] = partial(rates, self._named[spec].model, drawings, settings.seed)
            else:
                model = self._named[spec].language_model(settings)
                names = [f"{spec} ({prompt})" for prompt in prompts] if len(prompts) > 1 else [spec]
                self.baselines |= dict.fromkeys(names[1:], names[0])
                for name, prompt in zip(names, prompts, strict=True):
                    self._raters[name] = PromptedRater(
                        name, model, prompt, drawings, examples.shown, settings
                    )
        self._prompted = {name: one for name, one in self._raters.items() if isinstance(one, PromptedRater)}

    def forecast(self) -> Forecast:
        """What `run` would ask, and of whom. Nothing is sent, and no key is needed."""
        return Forecast.total(rater.batch.forecast() for rater in self._prompted.values())

    def run(self, progress: Progress) -> tuple[dict[str, DrawingScores], ReplyReport]:
        """Each rater's scores, in the order given, and a report on how they were got."""
        self._require_ready()
        # Prompted raters go first, so that a wrong key is not found after an hour of training.
        answers = {name: rater.run(progress) for name, rater in self._prompted.items()}
        scores = {
            name: answers[name][0] if isinstance(rater, PromptedRater) else rater(progress)
            for name, rater in self._raters.items()
        }
        settings = {"Raters": ", ".join(scores), "Seed of the raters": str(self._settings.seed)}
        if answers:
            settings["Repeats"] = str(self._settings.repeats)
        notes = (*self._notes, *(note for own in scores.values() for note in own.notes))
        report = sum((report for _, report in answers.values()), ReplyReport((), settings, notes))
        finish_run(report, self._settings)
        return scores, report

    def _require_ready(self) -> None:
        """Find every fault that needs no request before the first request is paid for."""
        planned = {rater.batch: rater.batch.forecast() for rater in self._prompted.values()}
        Forecast.total(planned.values()).require_settled(self._settings)
        for batch, forecast in planned.items():
            if forecast.saved < forecast.requests:
                batch.model.require_ready()
        for rater in self._named.values():
            if not rater.prompted:
                rater.require_usable(self._settings)
