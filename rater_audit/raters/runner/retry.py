"""The one policy for asking again when a request fails. The SDKs' own retries are switched off."""

from concurrent.futures import CancelledError
from threading import Event
from time import monotonic
from typing import cast

from tenacity import RetryCallState, Retrying, retry_if_exception, retry_if_exception_type

from audit_core.errors import InputError
from rater_audit.raters.protocols import Ask, RateLimited, Reply, Request, RequestFailed, TimedOut

TRIES, TRIES_ON_TIMEOUT = 5, 2
FIRST_PAUSE, LONGEST_PAUSE = 0.5, 20.0  # seconds; the pause doubles from one to the other
RATE_LIMIT_PATIENCE = 180.0  # seconds without one reply, which is too long for a limit per minute


class RetryPolicy:
    """Tries a request again after a transient failure. A rate limit holds back every worker, and costs no try."""

    def __init__(self, spec: str, cancel: Event) -> None:
        self._spec, self._cancel = spec, cancel
        self._limited_since: float | None = None  # when rate limiting began, if no reply has come since
        self.paused_until = 0.0

    def ask(self, ask: Ask, request: Request) -> Reply:
        through_rate_limits = Retrying(
            retry=retry_if_exception_type(RateLimited),
            before=lambda _: self._sleep(self.paused_until - monotonic()),
            after=self._pause_all,
        )
        through_failures = Retrying(
            retry=retry_if_exception(lambda error: isinstance(error, RequestFailed) and error.transient),
            stop=_out_of_tries,
            wait=lambda state: max(_failure(state).wait, FIRST_PAUSE * 2 ** (state.attempt_number - 1)),
            sleep=self._sleep,
            reraise=True,
        )
        reply = through_failures(through_rate_limits.wraps(ask), request)
        self._limited_since = None
        return reply

    def _pause_all(self, state: RetryCallState) -> None:
        """Pause as long as the service asks, and at least as long as the limit has lasted."""
        limit, now = _failure(state), monotonic()
        self._limited_since = since = self._limited_since or now
        if now - since > RATE_LIMIT_PATIENCE:
            raise InputError(
                f"{self._spec} has let no request through its rate limit for {(now - since) / 60:.0f} minutes. "
                f"{str(limit).rstrip('.')}. Run again later: replies so far are saved."
            )
        pause = max(limit.wait, min(max(now - since, FIRST_PAUSE), LONGEST_PAUSE))
        self.paused_until = max(self.paused_until, now + pause)

    def _sleep(self, seconds: float) -> None:
        if self._cancel.wait(max(seconds, 0)):
            raise CancelledError


def _out_of_tries(state: RetryCallState) -> bool:
    return state.attempt_number >= (TRIES_ON_TIMEOUT if isinstance(_failure(state), TimedOut) else TRIES)


def _failure(state: RetryCallState) -> RequestFailed:
    assert state.outcome
    return cast(RequestFailed, state.outcome.exception())
