"""Saving, resuming and stopping."""

import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from audit_core.errors import InputError
from rater_audit.raters.protocols import Reply, Request
from rater_audit.raters.runner.dispatch import STREAK
from rater_audit.raters.runner.forecast import Forecast
from rater_audit.raters.runner.store import Store, clear_saved, request_keys
from rater_audit.raters.settings import Settings
from tests.mock_llm import Raw
from tests.raters.asking import ask_texts, batch, forecast_texts

CASES = [f"case {number}" for number in range(30)]
ECHOES = [Reply(case) for case in CASES]


class Stop(Exception):
    pass


def echo(call):
    return call.text


def test_workers_ask_at_once_and_replies_keep_their_order(server):
    together = threading.Barrier(10, timeout=30)
    server.reply = lambda call: (together.wait(), call.text)[1]
    reports = []
    replies = ask_texts("openai:m", CASES, Settings(server.url, workers=10), lambda *at: reports.append(at))
    assert replies == ECHOES
    assert (reports[0], max(reports)) == ((0, 30, "Asking openai:m"), (30, 30, "Asking openai:m"))


def test_a_question_is_paid_for_once(server):
    settings = Settings(server.url)
    assert forecast_texts("openai:m", ["a", "b", "a"], settings) == Forecast(2, 0)
    assert len(ask_texts("openai:m", ["a", "b", "a"], settings)) == 3
    assert forecast_texts("openai:m", ["b", "c"], settings) == Forecast(2, 1)
    ask_texts("openai:m", ["b", "a"], replace(settings, workers=2, timeout=5, keys={"openai": "new"}))
    assert len(server.calls) == 2


def test_all_that_shapes_a_reply_is_in_its_key(server):
    settings, request = Settings(server.url), Request(("text", b"png"))
    batch("openai:m", [request], settings).run()
    changes = [{"parts": ("text", b"other")}, {"parts": (b"png", "text")}, {"repeat": 1}, {"max_tokens": 5}]
    others = [batch("openai:m", [replace(request, **change)], settings) for change in changes]
    others += [batch(spec, [request], settings) for spec in ("openai:n", "gemini:m")]
    others += [batch("openai:m", [request], Settings(server.url + "/other"))]
    assert [other.forecast().saved for other in others] == [0] * 7
    assert batch("openai:m", [request], Settings(server.url + "/")).forecast().saved == 1


def test_the_key_of_format_1_never_changes():
    """Version 1.0.0 computed this key. Any other would lose the replies that users have paid for."""
    request = Request(("Score this épaule.", b"PNG"), repeat=2, max_tokens=16, levels=(0, 1))
    assert request_keys("openai:gpt-5 https://api.openai.com/v1", [request]) == [
        "f122cd9436caf58e5187e873bc476cfcfc9dc335b5706b34338c51fb8bdb040f"
    ]


def test_a_changed_model_folder_changes_the_key(tmp_path):
    (weights := tmp_path / "model.safetensors").write_bytes(b"old")
    before = batch(f"local:{tmp_path}", [Request(("text",))], Settings())._keys
    weights.write_bytes(b"newer")
    assert batch(f"local:{tmp_path}", [Request(("text",))], Settings())._keys != before


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGINT")
def test_ctrl_c_waits_for_the_requests_in_flight_and_a_killed_run_resumes_with_nothing_lost(server):
    """Twelve requests are answered and four hang. After Ctrl-C three of those return, and the process is killed."""
    permits, stuck = threading.Semaphore(12), threading.Barrier(5, timeout=100)
    answered, settings = [], Settings(server.url)

    def reply(call):
        if not permits.acquire(blocking=False):
            stuck.wait()
            permits.acquire(timeout=100)
        answered.append(call.text)
        return call.text

    server.reply = reply
    command = [sys.executable, "-m", "tests.raters.long_run", server.url, *CASES]
    with subprocess.Popen(command, cwd=Path(__file__).parents[2], stderr=subprocess.PIPE) as process:
        try:
            stuck.wait()
            process.send_signal(signal.SIGINT)
            assert any(b"Waiting for 4 requests" in line for line in process.stderr)
            permits.release(3)
            while forecast_texts("openai:m", CASES, settings).saved < 15:
                assert process.poll() is None
                time.sleep(0.02)
        finally:
            process.kill()
    paid, server.reply, server.calls = list(answered), echo, []
    permits.release()
    assert ask_texts("openai:m", CASES, settings) == ECHOES
    assert (len(paid), sorted(paid + [call.text for call in server.calls])) == (15, sorted(CASES))


def test_a_run_can_be_stopped_while_the_server_hangs(server):
    hanging, released = threading.Event(), threading.Event()

    def reply(call):
        if call.text == CASES[5]:
            hanging.set()
            released.wait(30)
        return call.text

    def progress(done, total, stage):
        if hanging.is_set():
            raise Stop

    server.reply, settings = reply, Settings(server.url, workers=1)
    with pytest.raises(Stop):
        ask_texts("openai:m", CASES, settings, progress)
    assert (forecast_texts("openai:m", CASES, settings).saved, len(server.calls)) == (5, 6)
    released.set()


def test_a_resumed_run_waits_for_the_requests_that_were_in_flight(server):
    """Stop returns while four requests are unanswered. The next run starts at once, and gets those replies."""
    in_flight, released = threading.Barrier(5, timeout=30), threading.Event()

    def reply(call):
        if call.text in CASES[8:12]:
            in_flight.wait()
            released.wait(30)
        return call.text

    def stop(done, total, stage):
        if in_flight.n_waiting == 4:
            in_flight.wait()
            raise Stop

    def release_last(done, total, stage):
        if done == total - 4:
            released.set()

    server.reply = reply
    with pytest.raises(Stop):
        ask_texts("openai:m", CASES, Settings(server.url), stop)
    assert ask_texts("openai:m", CASES, Settings(server.url), release_last) == ECHOES
    assert sorted(call.text for call in server.calls) == sorted(CASES)


def test_a_service_that_dies_ends_the_run_and_keeps_what_it_gave(server):
    server.reply = lambda call: call.text if len(server.calls) <= 3 else Raw(500, {})
    settings = Settings(server.url, workers=1)
    with pytest.raises(InputError, match="keeps failing"):
        ask_texts("openai:m", CASES, settings)
    assert forecast_texts("openai:m", CASES, settings).saved == 3


def test_a_stretch_of_bad_cases_does_not_block_the_rest(server):
    bad = CASES[1 : 3 + STREAK]
    server.reply = lambda call: Raw(400, "Too long.") if call.text in bad else call.text
    for _ in range(2):
        replies = ask_texts("openai:m", CASES, Settings(server.url, workers=1))
        assert [reply.outcome == "failed" for reply in replies] == [case in bad for case in CASES]


def test_questions_are_not_saved_and_clearing_leaves_no_reply(server, home):
    def stored():
        return b"".join(file.read_bytes() for file in home.iterdir())

    server.reply = lambda call: "a private answer"
    ask_texts("openai:m", ["a private note"], Settings(server.url))
    assert b"private answer" in stored() and b"private note" not in stored()
    assert clear_saved(Settings()) == 1
    assert b"private" not in stored()
    assert forecast_texts("openai:m", ["a private note"], Settings(server.url)).saved == 0


def test_runs_may_share_a_new_store(tmp_path):
    def save(number):
        together.wait()
        with closing(Store(settings)) as store:
            store.save(str(number), Reply("é\x00\ud800"))

    for attempt in range(10):
        settings, together = Settings(store=tmp_path / f"{attempt}.sqlite"), threading.Barrier(6)
        with ThreadPoolExecutor(6) as pool:
            list(pool.map(save, range(6)))
        with closing(Store(settings)) as store:
            assert store.load("012345") == dict.fromkeys("012345", Reply("é\x00\ud800"))
