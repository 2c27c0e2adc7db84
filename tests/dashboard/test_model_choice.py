"""Choosing a model on the page, and the question about a finished run's replies."""

import shutil
import threading
from datetime import date
from pathlib import Path

import pytest

from tests.dashboard.page import Page, as_read
from tests.mock_llm import CutOff, MockLLM

SAMPLES = Path(__file__).parents[2] / "sample_data" / "synthetic_clocks"
RATERS = "Raters"


@pytest.fixture
def server():
    with MockLLM() as running:
        yield running


@pytest.fixture
def open_page(server, tmp_path):
    """Opens the clocks page with six drawings, and with the server's model `m` chosen from its list."""
    for level in range(6):
        (folder := tmp_path / "clocks" / str(level)).mkdir(parents=True)
        shutil.copy(min((SAMPLES / str(level)).glob("*.png")), folder)
    archive, server.listed = (
        Path(shutil.make_archive(tmp_path / "clocks", "zip", tmp_path / "clocks")),
        ["m", "n"],
    )

    def make():
        page = Page("clocks", archive, owner=True).set(RATERS, ["openai:"]).set("Server address", server.url)
        assert page.control("Model for openai").options == ["m", "n"]
        return page.set("Model for openai", "m")

    return make


def question(page):
    return next((radio for radio in page.app.radio if "A finished run" in radio.label), None)


def test_only_another_runs_replies_raise_the_question(open_page, server):
    first = open_page()
    first.run()
    first.set("Calibrate", False)
    assert (question(first), list(first.run().raters), len(server.calls)) == (None, ["openai:m"], 6)

    second = open_page()
    assert f"6 of this run's 6 requests. They were saved on {date.today()}" in as_read(question(second).label)
    assert question(second).value is None and second.button("Run the audit").disabled
    question(second).set_value("Ask the model again, and delete nothing")
    second.settle().run()
    second.set("Seed", 1).run()
    assert (question(second), len(server.calls)) == (None, 12)

    assert question(second.click("Ask the model afresh")).value is None
    question(second).set_value("Ask the model again, and delete nothing")
    second.settle().click("Run again")
    assert (question(second), len(server.calls)) == (None, 18)


def test_the_timeout_comes_into_view_when_a_silent_server_ends_the_run(open_page, server):
    page, released = open_page().set("Timeout (seconds)", 0.2), threading.Event()
    assert "Timeout (seconds)" not in page.in_view()
    server.reply = lambda call: (released.wait(), "3")[1]
    try:
        assert (
            "Nothing has come back from openai:m within the timeout (0.2 s)"
            in page.click("Run the audit").text()
        )
    finally:
        released.set()
    assert "Timeout (seconds)" in page.in_view() and "Seed" not in page.in_view()
    assert page.set("Timeout (seconds)", 120.0).run().raters["openai:m"].n == 6
    assert "Timeout (seconds)" not in page.in_view()


def test_the_longest_reply_comes_into_view_beside_a_result_with_cut_off_replies(open_page, server):
    server.reply = lambda call: CutOff("The clock") if call is server.calls[0] else "3"
    page = open_page()
    page.run()
    assert {"Longest reply (tokens)", "Run again"} <= set(page.in_view())
    assert (
        "Longest reply (tokens)" not in page.set("Longest reply (tokens)", 900).click("Run again").in_view()
    )


def test_replacing_the_only_model_keeps_the_prompts(open_page):
    page = open_page().set("Prompts", ["neutral", "rubric"]).set(RATERS, []).set(RATERS, ["openai:"])
    assert page.set("Model for openai", "n").control("Prompts").value == ["neutral", "rubric"]
    assert page.control(RATERS).value == ["openai:n"]
