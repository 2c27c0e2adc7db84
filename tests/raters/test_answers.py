"""Whether the replies are what they seem: from the model named, to the whole prompt, and at the first asking."""

import pytest

from audit_core.errors import InputError
from rater_audit.audits.clock_ratings import rate_drawings, unscored_replies
from rater_audit.raters.runner.forecast import Forecast
from rater_audit.raters.runner.model_names import same_model
from rater_audit.raters.settings import Settings
from tests.mock_llm import CutOff, Raw, Refusal
from tests.raters.asking import ask_texts, forecast, greet


def notices(ratings):
    return {notice.code: notice.text for notice in ratings.notices}


def test_another_model_is_recorded_and_raised_even_from_saved_replies(kind, server, swatches):
    server.model, spec = "loaded-7b", f"{kind}:wanted-70b"
    for _ in range(2):
        ratings = rate_drawings([spec], swatches([1, 2]), Settings(server.url, replies="saved"))
        assert "“loaded-7b” for 2 of 2 replies" in notices(ratings)["other_model"]
        assert ratings.provenance.settings[f"Model that answered for {spec}"] == "loaded-7b"
    assert len(server.calls) == 2
    assert "as another model: “loaded-7b”" in greet(spec, Settings(server.url))


def test_a_dated_version_is_recorded_without_a_notice(kind, server, swatches):
    server.model = "m-2026-01-15"
    ratings = rate_drawings([f"{kind}:m"], swatches([1]), Settings(server.url))
    assert not ratings.notices
    assert "m-2026-01-15" in ratings.provenance.settings.values()


@pytest.mark.parametrize(
    ("named", "answered", "same"),
    [
        ("gpt-4o", "gpt-4o-2024-08-06", True),
        ("gpt-4", "gpt-4-0613", True),
        ("gpt-4o-2024-08-06", "gpt-4o", True),
        ("openai/gpt-5", "gpt-5-2025-08-07", True),
        ("claude-sonnet-4-5", "claude-sonnet-4-5-20250929", True),
        ("claude-sonnet-4-0", "claude-sonnet-4-20250514", True),
        ("claude-3-5-haiku-latest", "claude-3-5-haiku-20241022", True),
        ("claude-sonnet-4-5@20250929", "claude-sonnet-4-5-20250929", True),
        ("eu.anthropic.claude-sonnet-4-5-20250929-v1:0", "claude-sonnet-4-5-20250929", True),
        ("us.anthropic.claude-opus-4-6-v1", "claude-opus-4-6", True),
        ("gemini-2.0-flash", "models/gemini-2.0-flash-001", True),
        ("gemini-pro-latest", "gemini-2.5-pro", True),
        ("llava", "llava:latest", True),
        ("gpt-oss:120b-cloud", "gpt-oss:120b", True),
        ("HuggingFaceTB/SmolVLM", "HuggingFaceTB/SmolVLM@main", True),
        ("qwen3-8b", "C:\\models\\Qwen3-8B.gguf", True),
        ("gpt-4o", "gpt-4o-mini-2024-07-18", False),
        ("gpt-4o-mini", "gpt-4o", False),
        ("gpt-5", "gpt-5.1", False),
        ("gpt-4o-2024-05-13", "gpt-4o-2024-08-06", False),
        ("claude-sonnet-4", "claude-sonnet-4-5-20250929", False),
        ("gemini-flash-latest", "gemini-2.5-flash-lite", False),
        ("llama3:70b", "llama3:8b", False),
        ("deepseek-v2", "deepseek-v3", False),
    ],
)
def test_which_names_are_one_model(named, answered, same):
    assert same_model(named, answered) == same


FIRST_REPLIES = ["4", "", CutOff("2"), "Nice clock.", Refusal("No."), "11"]


@pytest.mark.parametrize(
    ("choice", "scores", "again"),
    [("unreadable", "4111--", 3), ("unscored", "411111", 5), ("none", "4-----", 0)],
)
def test_a_rerun_asks_again_what_gave_no_score_and_counts_it(server, swatches, choice, scores, again):
    drawings, settings = (
        swatches(range(6)),
        Settings(server.url, workers=1, ask_again=choice, replies="saved"),
    )
    server.reply = lambda call: FIRST_REPLIES[len(server.calls) - 1] if len(server.calls) <= 6 else "1"
    assert "asked_again" not in notices(rate_drawings(["openai:m"], drawings, settings))
    assert forecast(["openai:m"], drawings, settings) == Forecast(6, 6 - again, (), again)
    for _ in range(2):  # the count outlives the run that asked again
        ratings = rate_drawings(["openai:m"], drawings, settings)
        assert "".join(f"{score:.0f}".replace("nan", "-") for score in ratings.scores["openai:m"]) == scores
        assert len(server.calls) == 6 + again
        assert notices(ratings).get("asked_again", "0 of 6 requests").startswith(f"{again} of 6 requests")


def test_the_replies_that_gave_no_score_are_listed_and_kept_out_of_the_result(server, swatches):
    answers = iter(["4", "Nice clock.", Raw(400, {"error": {"message": "Image too small"}})])
    server.reply = lambda call: next(answers)
    ratings = rate_drawings(
        ["openai:m", lambda image: None], swatches(range(3)), Settings(server.url, workers=1)
    )
    assert unscored_replies(ratings) == (
        ("openai:m", "secret_name_1.png", "unreadable", "Nice clock."),
        ("openai:m", "secret_name_2.png", "failed", "127.0.0.1 answered HTTP 400: Image too small"),
    )
    assert "Image too small" not in str([ratings.notices, ratings.provenance])


def test_the_forecast_shows_exactly_what_is_then_sent(server, swatches):
    settings, drawings = Settings(server.url, prompts=("rubric", "examples"), workers=1), swatches([1])
    examples = forecast(["openai:m"], drawings, settings).examples
    rate_drawings(["openai:m"], drawings, settings)
    assert list(examples) == ["openai:m (rubric)", "openai:m (examples)"]
    for request, call in zip(examples.values(), server.calls, strict=True):
        assert request.text.replace("[image]\n", "") == call.text
        assert [part for part in request.parts if isinstance(part, bytes)] == call.images


def completion(text, tokens):
    choice = {"finish_reason": "stop", "message": {"content": text}}
    return Raw(200, {"choices": [choice], "usage": {"prompt_tokens": tokens}})


def ollama(context, halve=False):
    """Each part is a message, and whole messages are dropped from the front. The last alone is cut instead."""

    def reply(call):
        content = call.body["messages"][0]["content"]
        parts = [{"text": content}] if isinstance(content, str) else content
        sizes = [len(part["text"].split()) if "text" in part else 768 for part in parts]
        while sum(sizes) > context and len(sizes) > 1:
            sizes.pop(0)
        return completion("3", sum(sizes) if sum(sizes) <= context else context // 2 if halve else context)

    return reply


def test_a_prompt_that_lost_its_rubric_is_never_scored_or_saved(server, swatches):
    drawings, settings = swatches(range(6)), Settings(server.url, prompts=("examples",))
    server.reply = ollama(4096)
    with pytest.raises(InputError, match=r"dropped its start.*OLLAMA_CONTEXT_LENGTH"):
        rate_drawings(["openai:m"], drawings, settings)
    assert forecast(["openai:m"], drawings, settings) == Forecast(6, 0)
    server.reply, server.calls = ollama(8192), []
    assert list(rate_drawings(["openai:m"], drawings, settings).scores["openai:m"]) == [3] * 6
    assert len(server.calls) == 6 + 1


@pytest.mark.parametrize("halve", [False, True])
def test_only_the_note_that_overflows_fails(server, halve):
    server.reply = ollama(4096, halve)
    replies = ask_texts(
        "openai:m", ["word " * count for count in (9, 3000, 5000, 2500)], Settings(server.url)
    )
    assert [reply.outcome for reply in replies] == ["ok", "ok", "failed", "ok"]


@pytest.mark.parametrize("refusal", [Raw(400, "No."), Raw(402, {}), Raw(429, {}), Raw(500, {})])
def test_a_good_reply_is_kept_when_the_check_of_its_context_is_refused(server, refusal):
    server.reply = lambda call: refusal if "max_tokens" in call.body else completion("3", 5000)
    for _ in range(2):
        assert ask_texts("openai:m", ["word " * 5000], Settings(server.url))[0].text == "3"
    assert [call.body.get("max_tokens") for call in server.calls] == [None, 16]


@pytest.mark.parametrize("tokens", [None, 1, 1000])
def test_a_server_that_does_not_count_tokens_is_not_accused(server, tokens):
    server.reply = lambda call: completion("3", tokens)
    assert ask_texts("openai:m", ["word " * 5000], Settings(server.url))[0].outcome == "ok"
