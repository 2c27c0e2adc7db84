"""A run against a language model's server, in a real browser."""

import shutil
import threading
from pathlib import Path

import pytest

from tests.mock_llm import MockLLM, Raw

SAMPLES = Path(__file__).parents[2] / "sample_data" / "synthetic_clocks"


@pytest.fixture
def server():
    with MockLLM() as running:
        running.released = threading.Event()
        yield running
        running.released.set()


@pytest.fixture
def tab(new_tab, server, tmp_path):
    """The clocks page with twelve drawings, and a rater on the server."""
    for level in range(6):
        (folder := tmp_path / "clocks" / str(level)).mkdir(parents=True)
        for file in sorted((SAMPLES / str(level)).glob("*.png"))[:2]:
            shutil.copy(file, folder)
    archive = Path(shutil.make_archive(tmp_path / "clocks", "zip", tmp_path / "clocks"))
    return (
        new_tab("clocks").upload(archive).choose("Raters", "openai:mock").fill("Server address", server.url)
    )


def press(tab, name):
    """Without waiting for the page to settle, which it does not while a run goes on."""
    tab.page.get_by_test_id("stMain").get_by_role("button", name=name).click()


def test_a_run_outlives_a_refresh_can_be_stopped_and_resumes_without_asking_twice(tab, server, tmp_path):
    def hold_the_second_four(call):
        place = server.calls.index(call)
        if 4 <= place < 8:
            server.released.wait()
        return Raw(400, {"error": {"message": "Image too small"}}) if place == 11 else "3"

    server.reply = hold_the_second_four
    tab.fill("API key", "sk-secret").tick("The first prompt for openai:mock")
    tab.page.get_by_text("Answer with the score alone").wait_for()
    press(tab, "Run the audit")
    tab.page.get_by_text("4 of 12").wait_for()
    tab.page.reload()
    press(tab, "Stop")
    tab.page.get_by_text("replies so far are saved").wait_for()
    press(tab.settle(), "Run the audit")
    tab.page.get_by_text("7 of 12").wait_for()
    server.released.set()
    tab.finding()
    assert len(server.calls) == len({call.images[-1] for call in server.calls}) == 12
    assert "Replies that gave no score (1)" in tab.text()
    assert server.calls[0].headers["authorization"] == "Bearer sk-secret"
    assert "sk-secret" not in tab.download("Save audit", tmp_path).read_text()
