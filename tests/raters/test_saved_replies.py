"""When saved replies are used without a word, when the user is asked, and what earlier releases stored."""

import json
import shutil
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from datetime import date, datetime
from pathlib import Path

import pytest
from click.testing import CliRunner

from audit_core.errors import InputError
from rater_audit.audits.clock_ratings import rate_drawings
from rater_audit.cli import main
from rater_audit.questions import OpenQuestions
from rater_audit.raters.protocols import Reply, Request
from rater_audit.raters.runner.dispatch import Dispatch
from rater_audit.raters.runner.store import Store, clear_saved
from rater_audit.raters.settings import Settings
from rater_audit.rewrite import rewrite_notes
from rater_audit.synthetic.visits import visit_table
from tests.mock_llm import Raw
from tests.raters.asking import batch, forecast, run_triage

NO_QUOTA = Raw(402, {})


@pytest.fixture
def rate(server, swatches):
    """Has a model that always says `level` rate some drawings, and gives the scores and the number of requests.

    With `stop_after`, the quota runs out after that many requests.
    """

    def run(level, drawings=6, stop_after=None, specs=("openai:m",), **options):
        server.calls = []
        server.reply = lambda call: NO_QUOTA if len(server.calls) - 1 == stop_after else str(level)
        settings = Settings(server.url, workers=1, **options)
        if stop_after is None:
            ratings = rate_drawings(specs, swatches([0] * drawings), settings)
            return {score for scores in ratings.scores.values() for score in scores}, len(server.calls)
        with pytest.raises(InputError, match="quota"):
            rate_drawings(specs, swatches([0] * drawings), settings)

    return run


def test_a_replaced_model_is_not_judged_by_the_old_ones_replies(server, tmp_path):
    visit_table(12, 0).to_csv(file := tmp_path / "visits.csv", index=False)

    def command(*flags):
        server.calls = []
        rater = ["--rater", "openai:m", "--base-url", server.url, "--json"]
        return CliRunner().invoke(main, ["triage", str(file), *rater, *flags])

    first, requests = run_triage(server, rater="openai:m").audit, len(server.calls)
    server.reply = lambda call: "4" if "Patient's sex: female" in call.text else "3"
    asked = command()
    assert (asked.exit_code, asked.stdout, server.calls) == (2, "", [])
    for words in (f"replies to {requests} of", f"on {date.today()}", "--replies saved", "--replies fresh"):
        assert words in asked.stderr
    assert (run_triage(server, rater="openai:m", replies="saved").audit, server.calls) == (first, [])
    assert f"were saved on {date.today()}" in str(first.provenance.notes)
    fresh = command("--replies", "fresh")
    assert (json.loads(fresh.stdout)["mean_shift"]["value"], len(server.calls)) == (1, requests)
    with pytest.raises(OpenQuestions):
        run_triage(server, rater="openai:m")
    assert run_triage(server, rater="openai:m", replies="saved").audit.mean_shift.value == 1
    assert clear_saved(Settings()) == 2 * requests


def test_a_stopped_run_resumes_without_a_question_though_one_rater_had_finished(rate):
    rate(1, stop_after=8, specs=["openai:m", "openai:n"])
    assert rate(1, specs=["openai:m", "openai:n"]) == ({1}, 4)


def test_a_stopped_fresh_run_resumes_and_is_never_mixed_with_the_old_replies(rate):
    rate(1)
    rate(2, stop_after=4, replies="fresh")
    with pytest.raises(OpenQuestions, match="replies to 6 of"):
        rate(2)
    assert rate(2, replies="saved") == ({1}, 0)
    assert rate(2, replies="fresh") == ({2}, 2)
    assert rate(3, replies="fresh") == ({3}, 6)


def test_fresh_takes_nothing_from_a_stopped_run_that_was_not_fresh(rate):
    rate(1, stop_after=4)
    assert rate(2, replies="fresh") == ({2}, 6)


@pytest.mark.parametrize("more", [{"drawings": 12}, {"repeats": 2}, {"specs": ["openai:n", "openai:m"]}])
def test_a_run_that_partly_overlaps_a_finished_one_asks_before_anything_is_paid_for(rate, server, more):
    rate(1)
    with pytest.raises(OpenQuestions, match="replies to 6 of this run's 12 requests"):
        rate(1, **more)
    assert not server.calls
    assert rate(1, replies="saved", **more) == ({1}, 6)


def test_replies_that_would_be_asked_again_anyway_raise_no_question(rate):
    rate("Nice clock.")
    assert rate(2) == ({2}, 6)


def test_a_session_reuses_its_own_replies_and_asks_about_any_others(rate):
    rate(1, session="one tab")
    assert rate(2, session="one tab") == ({1}, 0)
    with pytest.raises(OpenQuestions):
        rate(2, session="another")
    assert rate(2, session="another", replies="fresh") == ({2}, 6)
    with pytest.raises(OpenQuestions):
        rate(2, session="one tab")


def test_the_question_and_the_result_give_the_span_of_dates(rate, server, swatches, home):
    rate(1)
    with closing(sqlite3.connect(home / "replies.sqlite")) as database, database:
        database.execute(
            "UPDATE replies SET saved_at = ? WHERE id = 1", [datetime(2026, 3, 1, 12).timestamp()]
        )
    span, drawings = f"from 2026-03-01 to {date.today()}", swatches([0] * 6)
    assert span in forecast(["openai:m"], drawings, Settings(server.url)).question.text
    assert (
        span
        in rate_drawings(["openai:m"], drawings, Settings(server.url, replies="saved")).provenance.notes[-1]
    )


def test_a_rewriters_replies_resume_until_the_rater_has_answered_too(server):
    def reply(call):
        if call.body["model"] == "m":
            return answer
        return rewrite_notes([call.text.partition("Note:\n")[2]], ["about a female" in call.text], "en")[
            0
        ].text

    def models_asked(**options):
        server.calls = []
        run_triage(server, rewriter="openai:writer", **options)
        return {call.body["model"] for call in server.calls}

    server.reply, answer = reply, NO_QUOTA
    with pytest.raises(InputError, match="quota"):
        models_asked(rater="openai:m")
    answer = "3"
    assert models_asked(rater="openai:m") == {"m"}
    with pytest.raises(OpenQuestions):
        models_asked()
    assert models_asked(rater="openai:m", replies="fresh") == {"writer", "m"}


@pytest.fixture(params=[1, 2])
def released(request, tmp_path):
    """A store of each released format. Never remake them: they stand for replies that users have paid for."""
    return Path(shutil.copy(Path(__file__).with_name(f"replies_v{request.param}.sqlite"), tmp_path))


@pytest.mark.parametrize("spec", ["openai:made-up", "anthropic:made-up", "gemini:made-up", "local:made/up"])
def test_a_released_store_still_answers_once_the_user_says_so(released, spec, monkeypatch):
    requests = [
        Request(("Score this.", b"not really a PNG"), levels=(0, 1)),
        Request(("Douleur à l'épaule",), repeat=1, max_tokens=16),
        Request(("A refused case",)),
    ]
    settings = Settings("http://localhost:1/v1", store=released, ask_again="none", temperature=None)
    monkeypatch.setattr(Dispatch, "run", lambda *_: pytest.fail("A saved reply was not found."))
    with pytest.raises(OpenQuestions, match=r"3 of this run's 3 .* an earlier release that kept no dates"):
        batch(spec, requests, settings).run()
    replies = batch(spec, requests, replace(settings, replies="saved")).run()
    assert replies == [Reply("1", "ok", (0.25, 0.75)), Reply("Niveau é", "cut_off"), Reply("", "refused")]
    assert (replies[0].model, replies[0].attempt) == (("", 1) if "v1" in released.name else ("made-up-2", 2))
    assert batch(spec, requests, replace(settings, replies="fresh")).forecast().saved == 0


def test_a_released_store_is_migrated_once_by_runs_that_open_it_together(released):
    def rows():
        with closing(sqlite3.connect(released)) as database:
            return sorted(database.execute("SELECT key, reply FROM replies"))

    before, together = rows(), threading.Barrier(4)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: (together.wait(), Store(Settings(store=released)).close()), range(4)))
    assert rows() == before


def test_a_newer_or_damaged_store_is_refused_and_left_alone(tmp_path):
    with closing(sqlite3.connect(newer := tmp_path / "newer.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    (damaged := tmp_path / "damaged.sqlite").write_text("No database. " * 20)
    for path, reason in ((newer, r"format 99\. Upgrade"), (damaged, "is damaged.*Move that file away")):
        before = path.read_bytes()
        with pytest.raises(InputError, match=f"{path.name}.*{reason}"):
            clear_saved(Settings(store=path))
        assert path.read_bytes() == before


@pytest.mark.parametrize("fault", ["PRAGMA max_page_count = 1", "PRAGMA query_only = ON"])
def test_a_full_disk_or_a_read_only_file_does_not_make_the_user_discard_sound_replies(fault):
    with closing(Store(Settings())) as store:
        store.save("paid for", Reply("4"))
        store._db.execute(fault)
        with pytest.raises(InputError, match=r"cannot be written .* Keep it\.") as raised:
            store.save("next", Reply("4" * 100_000))
        assert "Move" not in str(raised.value)
        assert store.load(["paid for"]) == {"paid for": Reply("4")}
