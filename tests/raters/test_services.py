"""The three SDKs, over HTTP, against loopback servers."""

import socket
import threading
from types import SimpleNamespace

import pytest

from audit_core.errors import InputError
from rater_audit.audits.clock_ratings import rate_drawings
from rater_audit.raters.protocols import Reply, Request
from rater_audit.raters.registry import list_models
from rater_audit.raters.runner.dispatch import STREAK
from rater_audit.raters.runner.retry import TRIES
from rater_audit.raters.settings import Settings
from tests.mock_llm import CutOff, Raw, Refusal, sent_settings
from tests.raters.asking import ask_texts, batch, greet


def openai_error(status, code, message):
    return Raw(status, {"error": {"message": message, "type": "error", "param": None, "code": code}})


def anthropic_error(status, name, message):
    return Raw(status, {"type": "error", "error": {"type": name, "message": message}})


def gemini_error(status, name, message, *details):
    return Raw(status, {"error": {"code": status, "message": message, "status": name, "details": details}})


def gemini_limit(quota, delay):
    message = "You exceeded your current quota, please check your plan and billing details."
    details = {"violations": [{"quotaId": quota}]}, {"retryDelay": delay}
    return gemini_error(429, "RESOURCE_EXHAUSTED", message, *details)


def choice(reason="stop", **message):
    return Raw(200, {"choices": [{"index": 0, "finish_reason": reason, "message": message}]})


ERRORS = {
    "openai": {
        "busy": openai_error(429, "rate_limit_exceeded", "Rate limit reached on requests per min (RPM)."),
        "down": openai_error(500, None, "The server had an error while processing your request."),
        "API key": openai_error(401, "invalid_api_key", "Incorrect API key provided: sk-ab***yz."),
        "does not know the model": openai_error(404, "model_not_found", "The model `m` does not exist."),
        "quota": openai_error(429, "insufficient_quota", "You exceeded your current quota."),
        "denied access": openai_error(403, "unsupported_country", "Country not supported"),
    },
    "anthropic": {
        "busy": anthropic_error(429, "rate_limit_error", "This request would exceed your rate limit."),
        "down": anthropic_error(529, "overloaded_error", "Overloaded"),
        "API key": anthropic_error(401, "authentication_error", "invalid x-api-key"),
        "does not know the model": anthropic_error(404, "not_found_error", "model: m"),
        "quota": anthropic_error(400, "invalid_request_error", "Your credit balance is too low."),
        "denied access": anthropic_error(403, "permission_error", "No permission."),
    },
    "gemini": {
        "busy": gemini_limit("GenerateRequestsPerMinutePerProjectPerModel", "0s"),
        "down": gemini_error(503, "UNAVAILABLE", "The model is overloaded."),
        "API key": gemini_error(400, "INVALID_ARGUMENT", "API key not valid. Please pass a valid API key."),
        "does not know the model": gemini_error(404, "NOT_FOUND", "models/m is not found for API version"),
        "quota": gemini_limit("GenerateRequestsPerDayPerProjectPerModel", "20s"),
        "denied access": gemini_error(403, "PERMISSION_DENIED", "The caller does not have permission"),
    },
}
MANY = [f"case {number}" for number in range(40)]


def ask(kind, server, prompts=("case",), **options):
    return ask_texts(f"{kind}:m", list(prompts), Settings(server.url, **{"workers": 1} | options))


def in_turn(*answers):
    remaining = iter(answers)
    return lambda call: next(remaining)


def test_each_provider_gets_the_same_image_and_only_these_options(kind, provider, swatches):
    drawings = swatches([4])
    ratings = rate_drawings([f"{kind}:m"], drawings, Settings(keys={kind: "typed"}))
    (call,) = provider.calls
    assert list(ratings.scores[f"{kind}:m"]) == [3]
    assert call.images == [drawings.items[0].png]
    assert "secret_name" not in str(call.body)
    options = {name: value for name, value in call.body.items() if name not in ("messages", "contents")}
    schema = sent_settings(call)["schema"]
    named = {"type": "json_schema", "json_schema": {"name": "rating", "strict": True, "schema": schema}}
    openai = {"store": False, "response_format": named, "logprobs": True, "top_logprobs": 12}
    anthropic = {"max_tokens": 8192, "output_config": {"format": {"type": "json_schema", "schema": schema}}}
    gemini = {"responseMimeType": "application/json", "responseJsonSchema": schema, "responseLogprobs": True}
    assert (call.path, options) == {
        "openai": ("/chat/completions", {"model": "m", "temperature": 0} | openai),
        "anthropic": ("/v1/messages", {"model": "m", "temperature": 0} | anthropic),
        "gemini": (
            "/v1beta/models/m:generateContent",
            {"generationConfig": {"temperature": 0, "logprobs": 12} | gemini},
        ),
    }[kind]


def test_a_compatible_server_gets_the_limit_it_knows_unless_it_objects(server):
    server.reply = in_turn(openai_error(400, "unsupported_parameter", "Use 'max_completion_tokens'."), "2")
    assert batch("openai:m", [Request(("case",), max_tokens=9)], Settings(server.url)).run() == [Reply("2")]
    assert [call.body.get("max_tokens") for call in server.calls] == [9, None]
    assert "store" not in server.calls[0].body


@pytest.mark.parametrize(("answer", "outcome"), [(CutOff("4"), "cut_off"), (Refusal("4"), "refused")])
def test_truncation_and_refusal_are_outcomes_and_are_saved(kind, server, answer, outcome):
    server.reply = lambda call: answer
    assert ask(kind, server) == ask(kind, server, ask_again="none") == [Reply("4", outcome)]
    assert len(server.calls) == 1


@pytest.mark.parametrize(
    ("kind", "answer", "text", "outcome"),
    [
        ("openai", choice(content=None, refusal="No."), "No.", "refused"),
        ("openai", choice("length", content=None), "", "cut_off"),
        ("openai", choice("model_length", content="3"), "3", "cut_off"),
        ("openai", choice(content="4", reasoning_content="2"), "4", "ok"),
        ("openai", choice(content=[{"type": "thinking"}, {"type": "text", "text": "4"}]), "4", "ok"),
        ("openai", openai_error(400, "content_policy_violation", "Unsafe."), "HTTP 400: Unsafe.", "refused"),
        ("anthropic", Raw(200, {"content": [], "stop_reason": "refusal"}), "", "refused"),
        (
            "anthropic",
            Raw(
                200,
                {
                    "content": [{"type": "thinking", "thinking": "2"}, {"type": "text", "text": "4"}],
                    "stop_reason": "end_turn",
                },
            ),
            "4",
            "ok",
        ),
        ("gemini", Raw(200, {"promptFeedback": {"blockReason": "SAFETY"}}), "Blocked: SAFETY", "refused"),
        ("gemini", Raw(200, {"candidates": [{"finishReason": "MAX_TOKENS"}]}), "", "cut_off"),
        (
            "gemini",
            Raw(
                200,
                {
                    "candidates": [
                        {
                            "content": {"parts": [{"text": "2", "thought": True}, {"text": "4"}]},
                            "finishReason": "STOP",
                        }
                    ]
                },
            ),
            "4",
            "ok",
        ),
    ],
)
def test_other_shapes_of_reply(kind, server, answer, text, outcome):
    server.reply = lambda call: answer
    assert ask(kind, server) == [Reply(text, outcome)]


@pytest.mark.parametrize(
    ("kind", "answer"),
    [
        ("openai", choice("error", content="1")),
        ("gemini", Raw(200, {"candidates": [{"finishReason": "MALFORMED_RESPONSE"}]})),
    ],
)
def test_a_reply_that_the_service_broke_off_is_asked_again(kind, server, answer):
    server.reply = in_turn(answer, "4")
    assert ask(kind, server) == [Reply("4")]


def test_rate_limits_and_server_errors_are_retried(kind, server):
    server.reply = in_turn(ERRORS[kind]["busy"], ERRORS[kind]["down"], Raw(502, "<h1>Bad gateway</h1>"), "4")
    assert ask(kind, server) == [Reply("4")]


def test_a_timeout_is_retried(kind, server):
    released = threading.Event()
    server.reply = lambda call: "4" if len(server.calls) > 1 else (released.wait(30), "1")[1]
    assert ask(kind, server, timeout=0.2) == [Reply("4")]
    released.set()


def test_a_pause_of_hours_ends_the_run(kind, server):
    server.reply = lambda call: Raw(429, {}, {"retry-after": "10800"})
    with pytest.raises(InputError, match="pause of 180 minutes"):
        ask(kind, server)


def test_tries_are_bounded_and_a_failure_is_asked_again_next_time(kind, server):
    server.reply = lambda call: Raw(500, {}) if call.text == "bad" else "4"
    assert [reply.outcome for reply in ask(kind, server, ["good", "bad"])] == ["ok", "failed"]
    assert len(server.calls) == 1 + TRIES  # the SDK adds no tries of its own
    server.reply = lambda call: "2"
    assert ask(kind, server, ["good", "bad"]) == [Reply("4"), Reply("2")]


@pytest.mark.parametrize("cause", ["API key", "does not know the model", "quota", "denied access"])
def test_a_fault_of_every_request_stops_at_once(kind, server, cause):
    server.reply = lambda call: ERRORS[kind][cause]
    with pytest.raises(InputError, match=cause):
        ask(kind, server, MANY, keys={kind: "o"})  # a placeholder key must not garble the error
    assert len(server.calls) == 1


@pytest.mark.parametrize(
    "answer",
    [
        Raw(404, {"error": "model 'm' not found"}),
        Raw(400, {"message": "Invalid model: m"}),
        Raw(400, {"detail": "Server is pinned to 'other'; requested 'm'."}),
    ],
)
def test_compatible_servers_word_an_unknown_model_in_their_own_ways(server, answer):
    server.reply = lambda call: answer
    with pytest.raises(InputError, match="does not know the model “m”"):
        ask("openai", server, MANY)


def test_an_address_without_its_path_is_named_as_a_likely_cause(server):
    server.reply = lambda call: Raw(404, "404 page not found")
    with pytest.raises(InputError, match="the address ends in /v1"):
        ask("openai", server, MANY)


@pytest.mark.parametrize("answer", [Raw(200, "<html>Sign in</html>"), Raw(200, {}), Raw(400, "No images.")])
def test_a_server_that_never_gives_a_reply_ends_the_run(kind, server, answer):
    server.reply = lambda call: answer
    with pytest.raises(InputError, match="keeps failing"):
        ask(kind, server, MANY)
    assert sum(call.text in MANY for call in server.calls) == STREAK
    assert len(server.calls) - STREAK == (
        2 if answer.status == 400 else 0
    )  # greetings, to clear the settings


def test_a_closed_port_is_named(kind):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # held, but not listening
        url = f"http://127.0.0.1:{ours.getsockname()[1]}"
        with pytest.raises(InputError, match=f"Cannot reach {url}"):
            ask(kind, SimpleNamespace(url=url))


def test_the_connection_test_goes_where_the_run_would_and_is_never_saved(kind, server):
    for _ in range(2):
        assert "answered from 127.0.0.1" in greet(f"{kind}:m", Settings(server.url))
    assert len(server.calls) == 2
    server.reply = lambda call: ERRORS[kind]["down"]
    with pytest.raises(InputError, match="did not answer"):
        greet(f"{kind}:m", Settings(server.url))


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (openai_error(400, None, 'Image "1" is\ntoo large: é'), 'HTTP 400: Image "1" is too large: é'),
        (Raw(400, "<html><h1>Body too large</h1></html>"), "HTTP 400: Body too large"),
        (Raw(422, {"detail": [{"msg": "Field required", "input": "a note"}]}), "HTTP 422: Field required"),
        (
            Raw(400, {"error": {"message": "Provider error", "metadata": {"raw": "No vision"}}}),
            "HTTP 400: Provider error No vision",
        ),
        (Raw(200, {"error": {"message": "Upstream is down", "code": 502}}), "HTTP 200: Upstream is down"),
        (Raw(200, {"error": "Unexpected endpoint"}), "HTTP 200: Unexpected endpoint"),
        (Raw(200, {"choices": [{"error": {"message": "Ran out"}}]}), "HTTP 200: Ran out"),
        (
            openai_error(429, None, "Request too large for m on TPM"),
            "HTTP 429: Request too large for m on TPM",
        ),
    ],
)
def test_a_failure_carries_the_servers_own_words(kind, server, answer, words):
    server.reply = lambda call: answer if call.text == "bad" else "4"
    assert ask(kind, server, ["good", "bad"])[1] == Reply(f"127.0.0.1 answered {words}", "failed")


def test_an_error_inside_an_http_200_is_treated_as_its_own_code_says(kind, server):
    server.reply = in_turn(*[Raw(200, {"error": {"message": "Slow down", "code": 429}})] * (TRIES + 1), "4")
    assert ask(kind, server) == [Reply("4")]
    server.reply = lambda call: Raw(200, {"error": {"message": "No credits", "code": 402}})
    with pytest.raises(InputError, match=r"quota.*No credits"):
        ask(kind, server, MANY)


def test_a_reply_may_speak_of_an_error_or_carry_a_null_one(server):
    body = choice(content='{"error": "none", "score": 4}').body | {"error": None}
    server.reply = lambda call: Raw(200, body)
    assert ask("openai", server)[0].outcome == "ok"


def test_a_higher_token_limit_is_sent_and_keeps_the_scored_replies(server):
    server.reply = lambda call: (
        "4" if call.text == "short" or call.body.get("max_tokens") == 900 else CutOff()
    )
    assert [reply.outcome for reply in ask("openai", server, ["short", "long"])] == ["ok", "cut_off"]
    assert ask("openai", server, ["short", "long"], max_tokens=900) == [Reply("4")] * 2
    assert [call.text for call in server.calls] == ["short", "long", "long"]
    ask("anthropic", server, max_tokens=64_000)
    assert server.calls[-1].body["max_tokens"] == 64_000


def test_a_server_is_asked_for_its_models_and_may_have_no_list(kind, server):
    assert list_models(kind, Settings(server.url)) == []
    server.listed = ["small", "large"]
    assert list_models(kind, Settings(server.url)) == ["large", "small"]
