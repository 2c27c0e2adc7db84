"""Sends requests from several threads, and saves each reply as it arrives."""

import atexit
import sys
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from pathlib import Path
from time import monotonic

from audit_core.errors import InputError
from rater_audit.raters.protocols import LanguageModel, Reply, Request, RequestFailed, TimedOut, Unreachable
from rater_audit.raters.runner.retry import RetryPolicy
from rater_audit.raters.runner.store import Store
from rater_audit.raters.settings import Settings
from rater_audit.text import counted

STREAK, TIMEOUT_STREAK = 8, 2  # failed requests in a row after which the service itself is in doubt
# In seconds:
HEARTBEAT = 0.2  # between reports of progress
SILENCE = 30  # after which the user is told that nothing has come back
EXIT_WAIT = 30.0

# The requests that any run in this process has sent and not yet saved, by store and key.
_UNDER_WAY: dict[tuple[Path, str], threading.Event] = {}


class Dispatch:
    """The workers of one batch. They stop at one event, which an error sets, and so does leaving `run`.

    A request that is already sent is still waited for and saved, since it is paid for.
    """

    def __init__(self, model: LanguageModel, saved: dict[str, Reply], settings: Settings) -> None:
        self._model, self._saved, self._settings = model, saved, settings
        self._cancel = threading.Event()
        self._retries = RetryPolicy(model.spec, self._cancel)
        self._resources = ExitStack()
        self._store = self._resources.enter_context(closing(Store(settings)))
        self._threads: list[Future[None]] = []
        self._errors: list[BaseException] = []
        self._replies: dict[str, Reply] = {}
        self._failed: dict[str, Reply] = {}
        self._streak: list[RequestFailed] = []  # the failures since the last reply
        self._reached = False
        self._last_heard = monotonic()  # when the server last sent anything

    def run(self, requests: dict[str, Request], report: Callable[[int, str], None]) -> dict[str, Reply]:
        """A reply or a failure for each request, by key.

        `report` is called on this thread with the number of replies and any trouble. It may raise to stop the run.
        """
        # Those that a stopped run still waits for go last.
        pending = deque(sorted(requests.items(), key=lambda item: (self._store.path, item[0]) in _UNDER_WAY))
        workers = min(self._settings.workers if self._model.address else 1, len(pending))
        try:
            self._on_threads(1, self._connect, report)  # loading a model takes minutes, so can be stopped
            self._on_threads(workers, lambda: self._work(pending), report)
        finally:
            self._cancel.set()
            for thread in self._threads:
                thread.add_done_callback(self._close_after_last)
        if not (self._replies or self._saved):
            raise self._keeps_failing(self._streak[-1])
        return self._replies | self._failed

    def _on_threads(self, count: int, work: Callable[[], None], report: Callable[[int, str], None]) -> None:
        """Wait for `work` on daemon threads. An executor's would hold up Ctrl-C until a hung request timed out."""

        def run(done: Future[None]) -> None:
            try:
                work()
            except BaseException as error:
                self._errors.append(error)
                self._cancel.set()
            done.set_result(None)

        report(0, "")
        for _ in range(count):
            self._threads.append(done := Future[None]())
            threading.Thread(target=run, args=[done], daemon=True).start()
        while wait(self._threads, HEARTBEAT).not_done:
            report(len(self._replies), self._trouble())
        if self._errors:
            raise self._errors[0]
        report(len(self._replies), self._trouble())

    def _close_after_last(self, _: object) -> None:
        if all(thread.done() for thread in self._threads):
            self._resources.close()

    def _trouble(self) -> str:
        silent = int(monotonic() - max(self._last_heard, self._retries.paused_until)) // SILENCE * SILENCE
        clauses = {
            f"nothing has come back for {silent} seconds": silent > 0,
            "slowed by the service's rate limit": self._retries.paused_until > 0,
            f"{len(self._failed):,} failed": bool(self._failed),
        }
        return "; ".join(clause for clause, holds in clauses.items() if holds)

    def _connect(self) -> None:
        self._ask = self._resources.enter_context(self._model.connect(self._cancel))
        self._last_heard = monotonic()

    def _work(self, pending: deque[tuple[str, Request]]) -> None:
        while not self._cancel.is_set():
            try:
                key, request = pending.popleft()
            except IndexError:
                return
            try:
                self._replies[key] = self._ask_and_save(key, request)
                self._streak = []
            except RequestFailed as failure:
                self._failed[key] = Reply(str(failure), failure.outcome)
                self._check_service(failure)

    def _ask_and_save(self, key: str, request: Request) -> Reply:
        """Ask and save, unless another run, such as one just stopped, gets the reply first."""
        place, done = (self._store.path, key), threading.Event()
        attempt = self._saved[key].attempt + 1 if key in self._saved else 1
        try:
            while (other := _UNDER_WAY.setdefault(place, done)) is not done:
                if not other.wait(self._settings.timeout):
                    break
            latest = self._store.load([key]).get(key)
            if latest and latest.attempt >= attempt:
                return latest
            # The user's limit is no part of the key, so that raising it keeps the replies that gave a score.
            limited = replace(request, max_tokens=request.max_tokens or self._settings.max_tokens)
            return self._store.save(key, replace(self._retries.ask(self._try, limited), attempt=attempt))
        finally:
            if _UNDER_WAY.get(place) is done:
                del _UNDER_WAY[place]
            done.set()

    def _try(self, request: Request) -> Reply:
        """Send the request once. End the run if the server was never reached, or has fallen silent."""
        sent = monotonic()
        try:
            reply = self._ask(request)
        except Unreachable as failure:
            if self._reached:
                raise
            raise InputError(f"{failure} Check the address, and that the server is running.") from None
        except TimedOut:
            if self._last_heard <= sent and not self._cancel.is_set() and not self._model.is_up():
                raise InputError(
                    f"Nothing has come back from {self._model.spec} within the timeout "
                    f"({self._settings.timeout:g} s). Check the server. If it is only slow, raise the timeout or "
                    "send fewer requests at once. Replies so far are saved.",
                    flag="--timeout",
                ) from None
            raise
        except RequestFailed:
            self._reached, self._last_heard = True, monotonic()
            raise
        self._reached, self._last_heard = True, monotonic()
        return reply

    def _check_service(self, failure: RequestFailed) -> None:
        """After a streak of failures, end the run unless the service works: bad cases must not block a rerun."""
        self._streak = streak = [*self._streak, failure]
        if len(streak) >= STREAK or sum(isinstance(one, TimedOut) for one in streak) >= TIMEOUT_STREAK:
            if not ((self._replies or self._saved) and self._model.is_up()):
                raise self._keeps_failing(failure)
            self._streak = []

    def _keeps_failing(self, failure: RequestFailed) -> InputError:
        remedy = "Raise the timeout" if isinstance(failure, TimedOut) else "Check the model and the server"
        return InputError(
            f"{self._model.spec} keeps failing. {str(failure).rstrip('.')}. {remedy}, then run again: "
            "replies so far are saved.",
            flag="--timeout" if isinstance(failure, TimedOut) else "",
        )


@atexit.register
def _wait_for_replies() -> None:
    """Before the process ends, give the requests that are already paid for the time to be saved."""
    if waiting := list(_UNDER_WAY.values()):
        sys.stderr.write(f"Waiting for {counted(len(waiting), 'request')} under way. Ctrl-C drops them.\n")
        deadline = monotonic() + EXIT_WAIT
        with suppress(KeyboardInterrupt):
            for done in waiting:
                done.wait(max(deadline - monotonic(), 0))
