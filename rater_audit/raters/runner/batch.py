"""The requests of one run to one language model, answered from saved replies where there are any."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from threading import Event
from urllib.parse import urlsplit

import numpy as np
import pandas as pd

from audit_core.errors import InputError
from audit_core.progress import Progress, silent
from audit_core.scale import Scale
from rater_audit.raters.protocols import GREETING, LanguageModel, Outcome, Reply, Request, RequestFailed
from rater_audit.raters.replies.levels import expected_level
from rater_audit.raters.replies.reading import Reading, read_text
from rater_audit.raters.runner.dispatch import Dispatch
from rater_audit.raters.runner.forecast import Forecast
from rater_audit.raters.runner.model_names import same_model
from rater_audit.raters.runner.store import Store, request_keys
from rater_audit.raters.runner.summary import ReplyReport, report_asking, report_outcomes
from rater_audit.raters.settings import ASK_AGAIN, Settings


class Batch:
    """The requests of one run to one model. Nothing is sent before `run`.

    `read` says what a reply is worth, which decides whether a saved one is asked again. `name` is what the rater
    is called, if not by its SPEC. `sent` says in sentences all that the requests hold, for the user's consent.
    With `reworded`, earlier releases set the model another task, so their replies are counted and never used.
    """

    def __init__(
        self,
        model: LanguageModel,
        requests: Sequence[Request],
        settings: Settings,
        read: Callable[[Reply], Reading] = lambda reply: Reading(None, read_text(reply)[1]),
        name: str = "",
        sent: tuple[str, ...] = (),
        reworded: bool = False,
    ) -> None:
        self.model, self.name, self._settings = model, name or model.spec, settings
        self._read, self._sent, self._reworded = read, sent, reworded
        # A model in this process takes the likeliest token unless told otherwise, so 0 changes no request.
        self._temperature = settings.temperature if model.address else settings.temperature or None
        requests = [replace(request, temperature=self._temperature) for request in requests]
        self._keys = request_keys(model.identity, requests)
        self._requests = dict(zip(self._keys, requests, strict=True))

    def forecast(self) -> Forecast:
        """What `run` would ask."""
        saved, pending = self._saved_and_pending()
        unsaved = {key: request for key, request in pending.items() if key not in saved}
        older = self._saved_for({key: request.earlier for key, request in unsaved.items() if request.earlier})
        for other in {None, 0.0} - {self._temperature}:
            older |= self._saved_for({key: replace(one, temperature=other) for key, one in unsaved.items()})
        return replace(self._forecast(saved, pending), older=len(older))

    def run(self, progress: Progress = silent) -> list[Reply]:
        """A reply for every request, in order."""
        replies, pending = self._saved_and_pending()
        total, stage = len(self._requests), f"Asking {self.name}"

        def report(done: int, trouble: str) -> None:
            progress(total - len(pending) + done, total, f"{stage} ({trouble})" if trouble else stage)

        self._forecast(replies, pending).require_settled(self._settings)
        if pending:
            replies = replies | Dispatch(self.model, replies, self._settings).run(pending, report)
        return [replies[key] for key in self._keys]

    def levels(
        self, cases: Sequence[str], scale: Scale, progress: Progress
    ) -> tuple[pd.DataFrame, ReplyReport]:
        """Run, and give a row for each request with a report on them all. `cases` names the case of each.

        A row has the `level` or NaN, the `expected` level under any probabilities, the `outcome`, the `reply`,
        the `points` by item, and whether the reply `has_probabilities`.
        """
        replies = self.run(progress)
        levels, outcomes, points = zip(*map(self._read, replies), strict=True)
        expected = [expected_level(reply, level, scale) for reply, level in zip(replies, levels, strict=True)]
        columns = {
            "level": np.array(levels, float),
            "expected": np.array(expected, float),
            "outcome": outcomes,
            "reply": [reply.text for reply in replies],
            "points": points,
            "has_probabilities": [bool(reply.probabilities) for reply in replies],
        }
        return pd.DataFrame(columns), self.report(cases, replies, outcomes)

    def report(
        self, cases: Sequence[str], replies: Sequence[Reply], outcomes: Sequence[Outcome]
    ) -> ReplyReport:
        """Sum up this batch's replies. The three sequences run in step."""
        requests = list(self._requests.values())
        repeats = min(self._settings.repeats, 1 + max(request.repeat for request in requests))
        asked = report_asking(self.name, self.model, requests[0], repeats, replies)
        return asked + report_outcomes(self.name, cases, replies, outcomes)

    def _saved_and_pending(self) -> tuple[dict[str, Reply], dict[str, Request]]:
        """The saved replies, and the requests that are still to be asked, by key."""
        requests, again = self._requests, ASK_AGAIN[self._settings.ask_again]
        saved = self._saved_for(requests)
        if self._temperature is None and not self._reworded:  # which is how earlier releases asked
            earlier = {key: request.earlier for key, request in requests.items() if request.earlier}
            saved = self._saved_for(earlier) | saved
        done = {key for key, reply in saved.items() if self._read(reply).outcome not in again}
        return saved, {key: request for key, request in requests.items() if key not in done}

    def _saved_for(self, requests: dict[str, Request]) -> dict[str, Reply]:
        """The saved replies to these requests, each under the name that `requests` gives it."""
        keys = dict(zip(requests, request_keys(self.model.identity, requests.values()), strict=True))
        with closing(Store(self._settings)) as store:
            saved = store.load(keys.values())
        return {name: saved[key] for name, key in keys.items() if key in saved}

    def _forecast(self, saved: dict[str, Reply], pending: dict[str, Request]) -> Forecast:
        hosts = self.model.remote_hosts if pending else ()
        own = None, self._settings.session or None  # a stopped run's replies, and this session's
        stale = [reply for key, reply in saved.items() if key not in pending and reply.finished_by not in own]
        return Forecast(
            len(self._requests),
            len(self._requests) - len(pending),
            hosts,
            len(pending.keys() & saved.keys()),
            {self.name: self._requests[self._keys[0]]} if self._keys else {},
            self._sent if hosts else (),
            () if self._settings.replies else tuple(reply.saved_at for reply in stale),
        )


def finish_run(report: ReplyReport, settings: Settings) -> None:
    """Record that every rater of a run has answered. Until then, another run resumes it without a question."""
    if report.rows:
        with closing(Store(settings)) as store:
            store.finish(report.rows, settings.session)


def check_connection(model: LanguageModel) -> str:
    """Send a fixed greeting, once, and say who answered. It holds no data, so needs no consent."""
    try:
        with model.connect(Event()) as ask:
            answered = ask(GREETING).model
    except RequestFailed as failure:
        raise InputError(f"{model.spec} did not answer. {failure}") from None
    host = (urlsplit(model.address).hostname or "this computer", *model.remote_hosts)[-1]
    if answered and not same_model(model.name, answered):
        return f"{model.spec} answered from {host}, but as another model: “{answered}”."
    return f"{model.spec} answered from {host}."
