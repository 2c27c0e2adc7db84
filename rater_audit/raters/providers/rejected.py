"""Leaves out of every request the settings that a server turns out to reject."""

import threading
from dataclasses import replace
from typing import Any

from rater_audit.raters.protocols import GREETING, Ask, Invalid, Reply, Request, Setting, SettingRejected

_UNSET: dict[Setting, Any] = {"levels": (), "schema": None, "temperature": None}


class WithoutRejected:
    """Asks as `ask` does. If the server rejects a setting, asks again without it, and says so in the reply.

    A setting stays out of later requests only once leaving it out has helped, since an error may name it by
    chance. If the first error names none, greetings that hold no data find out whether a setting is at fault.
    """

    def __init__(self, ask: Ask) -> None:
        self._ask, self._lock = ask, threading.Lock()
        self._rejected: set[Setting] = set()
        self._tested = False  # whether a reply or the greetings have shown what the server takes

    def __call__(self, request: Request) -> Reply:
        left_out = self._rejected & request.settings
        while True:
            sent = _without(request, left_out)
            try:
                reply = self._ask(sent)
                break
            except SettingRejected as error:
                left_out.add(error.setting)
            except Invalid:
                if not (found := self._rejected_in_greetings(sent)):
                    raise
                left_out |= found
        self._rejected.update(left_out)
        self._tested = True
        return replace(reply, rejected=tuple(sorted(left_out)))

    def _rejected_in_greetings(self, request: Request) -> set[Setting]:
        greeting = replace(GREETING, **{setting: getattr(request, setting) for setting in _UNSET})
        used = request.settings
        with self._lock:
            if used and not self._tested:
                if self._rejects(greeting) and not self._rejects(GREETING):
                    self._rejected |= {one for one in used if self._rejects(_without(greeting, used - {one}))}
                self._tested = True
        return self._rejected & used

    def _rejects(self, request: Request) -> bool:
        try:
            self._ask(request)
        except (Invalid, SettingRejected):
            return True
        return False


def _without(request: Request, settings: set[Setting]) -> Request:
    return replace(request, **{setting: _UNSET[setting] for setting in settings})
