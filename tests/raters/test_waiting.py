"""Servers that hang, and services that limit the rate."""

import threading
import time
from email.utils import formatdate

import pytest

from audit_core.errors import InputError
from rater_audit.raters.protocols import GREETING, Reply
from rater_audit.raters.runner import dispatch, retry
from rater_audit.raters.settings import Settings
from tests.mock_llm import Raw
from tests.raters.asking import ask_texts, forecast_texts

CASES = [f"case {number}" for number in range(40)]


@pytest.fixture
def hang():
    """Call it in a reply, to say nothing until the test is over."""
    released = threading.Event()
    yield lambda: (released.wait(30), "late")[1]
    released.set()


@pytest.fixture
def clock(monkeypatch):
    """The time in a list of one, which a worker's pause moves on at once."""
    now = [1000.0]

    def sleep(self, seconds):
        now[0] += max(seconds, 0)

    monkeypatch.setattr(retry, "FIRST_PAUSE", 0.5)
    for module in (dispatch, retry):
        monkeypatch.setattr(module, "monotonic", lambda: now[0])
    monkeypatch.setattr(retry.RetryPolicy, "_sleep", sleep)
    return now


def test_a_server_that_never_answers_ends_the_run_after_one_timeout(kind, server, hang):
    server.reply = lambda call: hang()
    done = set()
    with pytest.raises(InputError, match=r"Nothing has come back .*\(0\.1 s\).*raise the timeout"):
        ask_texts(f"{kind}:m", CASES, Settings(server.url, timeout=0.1), lambda *report: done.add(report[0]))
    assert done == {0}
    assert {call.text for call in server.calls} <= {*CASES[:4], GREETING.text}


def test_the_silence_is_reported_within_a_minute_and_before_the_timeout(server, hang, clock):
    def reply(call):
        clock[0] += 45
        return hang()

    def progress(done, total, stage):
        if stage != "Asking openai:m":
            raise InterruptedError(stage)

    server.reply = reply
    with pytest.raises(InterruptedError, match="nothing has come back for 30 seconds"):
        ask_texts("openai:m", CASES, Settings(server.url, workers=1), progress)


def test_a_server_that_stops_answering_midway_ends_the_run_and_keeps_its_replies(server, hang):
    server.reply = lambda call: "3" if len(server.calls) <= 5 else hang()
    settings = Settings(server.url, workers=1, timeout=0.5)
    with pytest.raises(InputError, match="Nothing has come back"):
        ask_texts("openai:m", CASES, settings)
    assert forecast_texts("openai:m", CASES, settings).saved == 5


def test_a_server_too_slow_for_every_case_ends_the_run_soon(server, hang):
    server.reply = lambda call: "OK" if call.text == GREETING.text else hang()
    with pytest.raises(InputError, match=r"[Rr]aise the timeout"):
        ask_texts("openai:m", CASES, Settings(server.url, workers=1, timeout=0.15))
    assert {call.text for call in server.calls} <= {*CASES[:2], GREETING.text}


def test_a_case_that_times_out_is_told_from_one_that_fails(server, hang):
    server.reply = lambda call: {"slow": hang, "bad": lambda: Raw(400, "No.")}.get(call.text, lambda: "3")()
    replies = ask_texts("openai:m", ["good", "bad", "slow"], Settings(server.url, workers=1, timeout=0.5))
    assert [reply.outcome for reply in replies] == ["ok", "failed", "timed_out"]


def test_a_failure_is_not_counted_as_work_done(server):
    server.reply = lambda call: Raw(400, "No.") if call.text in CASES[1:4] else "3"
    reports = []
    ask_texts("openai:m", CASES, Settings(server.url, workers=1), lambda *report: reports.append(report))
    assert reports[-1] == (37, 40, "Asking openai:m (3 failed)")


@pytest.mark.parametrize(
    ("limit", "seconds"),
    [
        (lambda: Raw(429, {}, {"retry-after": "7"}), 7),
        (lambda: Raw(429, {}, {"retry-after-ms": "6500", "retry-after": "7"}), 6.5),
        (lambda: Raw(429, {"error": {"details": [{"retryDelay": "9s"}]}}), 9),
        (
            lambda: Raw(503, {}, {"retry-after": formatdate(time.time() + 80, usegmt=True)}),
            pytest.approx(75, abs=5),
        ),
        (lambda: Raw(429, {}, {"retry-after": "soon"}), 0.5),
    ],
)
def test_the_pause_that_a_service_asks_for_is_kept(kind, server, clock, limit, seconds):
    server.reply = lambda call: limit() if len(server.calls) == 1 else "4"
    assert ask_texts(f"{kind}:m", ["case"], Settings(server.url)) == [Reply("4")]
    assert clock[0] - 1000 == seconds


def test_a_limit_per_minute_that_names_no_pause_slows_the_run_and_fails_no_case(kind, server, clock):
    minutes, stages = [], set()

    def ten_a_minute(call):
        minutes.append(minute := (clock[0] - 1000) // 60)
        return "4" if minutes.count(minute) <= 10 else Raw(429, {"error": {"message": "Too many requests"}})

    server.reply = ten_a_minute
    replies = ask_texts(
        f"{kind}:m", CASES, Settings(server.url, workers=1), lambda *report: stages.add(report[2])
    )
    assert replies == [Reply("4")] * 40
    assert 180 <= clock[0] - 1000 < 240
    assert f"Asking {kind}:m (slowed by the service's rate limit)" in stages


def test_many_workers_get_through_a_tight_limit_together(server):
    lock, windows = threading.Lock(), []

    def five_a_window(call):
        with lock:
            windows.append(window := time.monotonic() // 0.1)
            return "4" if windows.count(window) <= 5 else Raw(429, {}, {"retry-after-ms": "20"})

    server.reply = five_a_window
    assert ask_texts("openai:m", CASES, Settings(server.url, workers=16)) == [Reply("4")] * 40


def test_a_limit_that_never_lifts_ends_the_run_with_the_servers_words(server, clock):
    server.reply = lambda call: Raw(429, {"message": "Too many tokens per day"})
    with pytest.raises(InputError, match=r"rate limit for 3 minutes.*Too many tokens per day"):
        ask_texts("openai:m", CASES, Settings(server.url, workers=1))
