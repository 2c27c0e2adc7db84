"""A loopback server that speaks the wire formats of OpenAI, Anthropic and Gemini, and their clouds'.

    with MockLLM(lambda call: "3") as server:
        audit_clocks(folder, raters=["openai:mock"], base_url=server.url)

The reply function gets a `Call` and returns the reply's text, or `Likely`, `CutOff`, `Refusal` or `Raw`.
The server answers under the model's name in the request, unless its `model` is set.
"""

import json
import math
import threading
from base64 import urlsafe_b64decode
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any


@dataclass(frozen=True)
class Call:
    kind: str  # "openai", "anthropic" or "gemini"
    path: str
    headers: dict[str, str]  # names in lower case
    body: dict[str, Any]
    text: str
    images: list[bytes]  # the drawing to score is the last


@dataclass(frozen=True)
class CutOff:
    text: str = ""


@dataclass(frozen=True)
class Refusal:
    text: str = ""


@dataclass(frozen=True)
class Raw:
    """Any HTTP response. A body that is not a string is sent as JSON."""

    status: int
    body: Any = ""
    headers: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Likely:
    """`{"score": N}` for the first of these levels, with the probability of each if the request asks for them."""

    probabilities: dict[int, float]


Answer = str | Likely | CutOff | Refusal | Raw


def sent_settings(call: Call) -> dict[str, Any]:
    """The call's `temperature`, `schema` and number of alternatives for `levels`, where each service documents them."""
    body = call.body.get("generationConfig", call.body)
    as_json = body.get("responseMimeType") == "application/json"
    schema = {
        "openai": body.get("response_format", {}).get("json_schema", {}).get("schema"),
        "anthropic": body.get("output_config", {}).get("format", {}).get("schema"),
        "gemini": body.get("responseJsonSchema") if as_json else None,
    }[call.kind]
    wanted = body.get("logprobs") and body["logprobs" if body.get("responseLogprobs") else "top_logprobs"]
    found = {"temperature": body.get("temperature"), "schema": schema, "levels": wanted}
    return {name: value for name, value in found.items() if value is not None}


def _write_likely(call: Call, answer: Likely, model: str | None) -> Raw:
    levels = {str(level): math.log(share) for level, share in answer.probabilities.items()}
    places = [{'{"': 0.0}, {"score": 0.0}, {'": ': 0.0}, levels, {"}": 0.0}]
    response = _write(call.kind, "".join(next(iter(place)) for place in places), model)
    name = "logprob" if call.kind == "openai" else "logProbability"
    tops = [[{"token": text, name: value} for text, value in place.items()] for place in places]
    if "levels" in sent_settings(call) and call.kind == "openai":
        response.body["choices"][0]["logprobs"] = {
            "content": [top[0] | {"top_logprobs": top} for top in tops]
        }
    elif "levels" in sent_settings(call):
        response.body["candidates"][0]["logprobsResult"] = {
            "chosenCandidates": [top[0] for top in tops],
            "topCandidates": [{"candidates": top} for top in tops],
        }
    return response


def _read(path: str, headers: dict[str, str], body: dict[str, Any]) -> Call:
    if path.endswith(":generateContent"):
        kind, parts = "gemini", body["contents"][0]["parts"]
        images = [part["inlineData"]["data"] for part in parts if "inlineData" in part]
    else:
        kind, parts = (
            "anthropic" if path.endswith(("/messages", "/invoke", ":rawPredict")) else "openai",
            body["messages"][0]["content"],
        )
        parts = [{"text": parts}] if isinstance(parts, str) else parts
        images = [part["source"]["data"] for part in parts if "source" in part]
        images += [part["image_url"]["url"].partition(",")[2] for part in parts if "image_url" in part]
    text = "\n".join(part["text"] for part in parts if "text" in part)
    return Call(kind, path, headers, body, text, [urlsafe_b64decode(image) for image in images])


def _write(kind: str, answer: str | CutOff | Refusal | Raw, model: str | None) -> Raw:
    if isinstance(answer, Raw):
        return answer
    text = answer if isinstance(answer, str) else answer.text
    ending = (str, CutOff, Refusal).index(type(answer))
    body: dict[str, Any]
    if kind == "openai":
        message = {"role": "assistant", "content": text}
        choice = {
            "index": 0,
            "message": message,
            "finish_reason": ("stop", "length", "content_filter")[ending],
        }
        body = {"id": "1", "object": "chat.completion", "created": 0, "model": model, "choices": [choice]}
    elif kind == "anthropic":
        body = {
            "id": "1",
            "type": "message",
            "role": "assistant",
            "model": model,
            "content": [{"type": "text", "text": text}],
            "stop_reason": ("end_turn", "max_tokens", "refusal")[ending],
            "usage": {"input_tokens": 1, "output_tokens": 1},
        }
    else:
        content = {"role": "model", "parts": [{"text": text}]}
        body = {
            "candidates": [{"content": content, "finishReason": ("STOP", "MAX_TOKENS", "SAFETY")[ending]}],
            "modelVersion": model,
        }
    return Raw(200, body)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: "MockLLM"

    def handle(self) -> None:
        with suppress(ConnectionError):  # the client timed out, or was killed
            super().handle()

    def do_GET(self) -> None:
        """The list of models, in a form that each provider's SDK can read."""
        names = self.server.listed
        generating = [
            {"name": f"models/{name}", "supportedGenerationMethods": ["generateContent"]} for name in names
        ]
        listing = {
            "data": [{"id": name} for name in names],
            "models": [*generating, {"name": "models/embedder"}],
        }
        self._send(Raw(200, listing) if names and self.path.endswith("/models") else Raw(404))

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        call = _read(self.path, {name.lower(): value for name, value in self.headers.items()}, body)
        self.server.calls.append(call)
        answer, model = self.server.reply(call), self.server.model or body.get("model")
        self._send(
            _write_likely(call, answer, model)
            if isinstance(answer, Likely)
            else _write(call.kind, answer, model)
        )

    def _send(self, response: Raw) -> None:
        plain = isinstance(response.body, str)
        data = (response.body if plain else json.dumps(response.body)).encode()
        self.send_response(response.status)
        headers = {
            "content-type": "text/html" if plain else "application/json",
            "content-length": str(len(data)),
        }
        for name, value in (headers | response.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, format: str, *args: Any) -> None:
        """Keep the tests' output clean."""


class MockLLM(ThreadingHTTPServer):
    """`reply` may be replaced while it runs; `calls` holds every request received."""

    request_queue_size = 128
    block_on_close = False

    def __init__(self, reply: Callable[[Call], Answer] = lambda call: "3") -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.reply = reply
        self.model: str | None = None
        self.listed: list[str] = []  # the models that it says it has
        self.calls: list[Call] = []
        self.url = f"http://127.0.0.1:{self.server_port}"

    def __enter__(self) -> "MockLLM":
        threading.Thread(target=self.serve_forever, args=[0.002], daemon=True).start()
        return self

    def __exit__(self, *error: object) -> None:
        self.shutdown()
        self.server_close()
