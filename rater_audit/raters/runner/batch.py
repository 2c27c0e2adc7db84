"""The requests of one run to one language model, answered from saved replies where there are any."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from threading import Event
from urllib.parse import urlsplit

from audit_core.errors import InputError
from audit_core.progress import Progress, silent
from rater_audit.raters.protocols import GREETING, LanguageModel, Outcome, Reply, Request, RequestFailed
from rater_audit.raters.replies.reading import read_text
from rater_audit.raters.runner.dispatch import Dispatch
from rater_audit.raters.runner.forecast import Forecast
from rater_audit.raters.runner.store import Store, request_keys
from rater_audit.raters.runner.summary import ReplyReport, report_replies, report_settings, same_model
from rater_audit.raters.settings import ASK_AGAIN, Settings


class Batch:
    """The requests of one run to one model. Nothing is sent before `run`.

    `outcome` says what a reply is worth, which decides whether a saved one is asked again. `name` is what the
    rater is called, if not by its SPEC. `sent` says in sentences all that the requests hold, for the user's consent.
    """

    def __init__(
        self,
        model: LanguageModel,
        requests: Sequence[Request],
        settings: Settings,
        outcome: Callable[[Reply], Outcome] = lambda reply: read_text(reply)[1],
        name: str = "",
        sent: tuple[str, ...] = (),
    ) -> None:
        self.model, self.name, self._settings, self._outcome = model, name or model.spec, settings, outcome
        self._sent = sent
        # A model in this process takes the likeliest token unless told otherwise, so 0 changes no request.
        self._temperature = settings.temperature if model.address else settings.temperature or None
        requests = [replace(request, temperature=self._temperature) for request in requests]
        self._keys = request_keys(model.identity, requests)
        self._requests = dict(zip(self._keys, requests, strict=True))

    def _saved_and_pending(self) -> tuple[dict[str, Reply], dict[str, Request]]:
        """The saved replies, and the requests that are still to be asked, by key."""
        with closing(Store(self._settings)) as store:
            saved = store.load(self._requests)
            if (
                self._temperature is None
            ):  # as earlier releases asked, so their wording of a request counts too
                earlier = {
                    key: r.earlier for key, r in self._requests.items() if r.earlier and key not in saved
                }
                keys = dict(
                    zip(request_keys(self.model.identity, list(earlier.values())), earlier, strict=True)
                )
                saved |= {keys[old]: reply for old, reply in store.load(keys).items()}
        again = ASK_AGAIN[self._settings.ask_again]
        return saved, {
            key: request
            for key, request in self._requests.items()
            if key not in saved or self._outcome(saved[key]) in again
        }

    def forecast(self) -> Forecast:
        saved, pending = self._saved_and_pending()
        unsaved = [request for key, request in pending.items() if key not in saved]
        return replace(self._forecast(saved, pending), older=self._saved_otherwise(unsaved))

    def _saved_otherwise(self, requests: list[Request]) -> int:
        """How many of these have a saved reply from an earlier release, or at temperature 0 or none."""
        forms = [[request.earlier or request for request in requests]] + [
            [replace(request, temperature=other) for request in requests]
            for other in {None, 0.0} - {self._temperature}
        ]
        keys = [request_keys(self.model.identity, form) for form in forms]
        with closing(Store(self._settings)) as store:
            saved = store.load(key for form in keys for key in form)
        return sum(any(key in saved for key in own) for own in zip(*keys, strict=True))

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

    def report(
        self, cases: Sequence[str], replies: Sequence[Reply], outcomes: Sequence[Outcome]
    ) -> ReplyReport:
        """Sum up this batch's replies. `cases` names the case of each."""
        first = next(iter(self._requests.values()), Request((), temperature=self._temperature))
        used = report_settings(self.name, first, replies, in_process=not self.model.address)
        return used + report_replies(self.name, self.model, cases, replies, outcomes)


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
    other = (
        f", but as another model: “{answered}”" if answered and not same_model(model.name, answered) else ""
    )
    return f"{model.spec} answered from {host}{other}."
