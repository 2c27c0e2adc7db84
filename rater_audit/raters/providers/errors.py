"""Sorts a failed request by what should happen next, and quotes the server's reason without any key or patient's data."""

import re
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

import httpx2

from audit_core.errors import InputError
from rater_audit.raters.protocols import (
    Invalid,
    RateLimited,
    Reply,
    Request,
    RequestFailed,
    Setting,
    SettingRejected,
    TimedOut,
    Unreachable,
)
from rater_audit.raters.providers.service import NO_KEY, Endpoint

LONGEST_WAIT = 90  # seconds; if a service asks for more, the run ends
_WRONG_KEY = re.compile(r"API_KEY_INVALID|API key (not valid|expired)", re.I)
_UNKNOWN_MODEL = re.compile(
    r"model_not_found|(invalid|unknown) model|model\b.{0,80}(not found|not exist)|server is pinned"
    r"|model identifier is invalid",
    re.I,
)
# A limit per minute may be worded as an exceeded quota too, so only the quota's name tells them apart.
_NO_QUOTA = re.compile(
    r"insufficient_quota|billing_\w+|credit balance|(usage|spend(ing)?) (limit|cap)|PerDay|limit: 0\b"
    r"|exceeded your current quota(?!.*(PerMinute|retryDelay|retry in))",
    re.I | re.S,
)
_BLOCKED = re.compile(r"content_policy|content_filter|content filtering|invalid_prompt", re.I)
_NEVER_FITS = re.compile(r"request too large", re.I)  # a 429 that no pause mends
# How errors name each setting. The one that matters least is given up first.
_SETTING_NAMES: dict[Setting, str] = {
    "levels": r"log.?prob",
    "schema": r"schema|response.?(format|mime)|output.?(config|format)|json.?mode|structured.?output|grammar",
    "temperature": r"temperature",
}
_WORD = re.compile(r"[^\W_]+")
_ENCODED = re.compile(r"\\|%[0-9A-Fa-f]{2}|&#?\w+;|[\w+/]{40}")


def raise_for_error_in_body(response: httpx2.Response) -> None:
    """A response hook: some gateways report an error inside an HTTP 200, which an SDK would take for a reply."""
    if response.is_success and b'"error"' in response.read() and _error_object(response):
        raise httpx2.HTTPStatusError("An error in the body.", request=response.request, response=response)


def classify(error: Exception, model: str, endpoint: Endpoint, secrets: list[str], request: Request) -> Reply:
    """Raise InputError if every request would fail alike, and RequestFailed if only this one may.

    A request that a content filter blocked is no failure: it is returned as a refusal. `secrets` are the
    keys and tokens that were sent.
    """
    response = getattr(error, "response", None) or getattr(error.__cause__, "response", None)
    if not isinstance(response, httpx2.Response):
        raise _without_response(error, endpoint)
    host, body, reason, wait = endpoint.host, response.text, _reason(response), _retry_after(response)
    status = _status_in_body(response) if response.is_success else response.status_code
    said = f"HTTP {response.status_code}: {one_line(_without_case(without_keys(reason, secrets), request))}"
    if 300 <= status < 400:
        raise InputError(
            f"{endpoint.url} redirects elsewhere, which is not followed. Give the final address."
        )
    if status == 401 or _WRONG_KEY.search(body):
        if set(secrets) - {NO_KEY}:
            raise InputError(f"{host} did not accept the API key or credentials ({said}). Check them.")
        raise InputError(f"{host} wants an API key ({said}). Give it one.", flag="--api-key-env")
    if status == 402 or (status < 500 and _NO_QUOTA.search(body)):
        raise InputError(
            f"The quota at {host} is used up ({said}). "
            "Add credit or wait, then run again: replies so far are saved."
        )
    if wait > LONGEST_WAIT:
        raise InputError(
            f"{host} asks for a pause of {wait / 60:.0f} minutes ({said}). "
            "Run again after it: replies so far are saved."
        )
    if status in (400, 403, 404, 422, 500, 501) and not _BLOCKED.search(body):
        for setting, names in _SETTING_NAMES.items():
            if setting in request.settings and re.search(names, reason, re.I):
                raise SettingRejected(setting)
    if status == 404 or (status <= 400 and _UNKNOWN_MODEL.search(body)):
        remedy = "Check its name" if endpoint.official else f"Check its name and the address {endpoint.url}"
        if not endpoint.official and response.url.path == "/chat/completions":
            remedy += ". For Ollama, vLLM or llama.cpp, the address ends in /v1"
        raise InputError(f"{host} does not know the model “{model}” ({said}). {remedy}.")
    if status < 500 and _BLOCKED.search(body):
        return Reply(said, "refused")
    if status == 403:
        raise InputError(f"{host} denied access to “{model}” ({said}). Check your account's permissions.")
    answered = f"{host} answered {said}"
    if status == 429 and not _NEVER_FITS.search(body):
        raise RateLimited(answered, wait=wait)
    if status in (400, 422):
        raise Invalid(answered, transient=False)
    raise RequestFailed(answered, transient=status in (200, 408, 409) or status >= 500, wait=wait)


def _without_response(error: Exception, endpoint: Endpoint) -> RequestFailed:
    cause = error if isinstance(error, httpx2.HTTPError) else error.__cause__
    if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
        return Unreachable(f"Cannot reach {endpoint.url} ({cause}).")
    if isinstance(cause, httpx2.TimeoutException):
        return TimedOut(f"{endpoint.host} did not answer in time.")
    if isinstance(cause, httpx2.HTTPError):
        return RequestFailed(f"The connection to {endpoint.host} broke.")
    return RequestFailed(f"What {endpoint.url} sent is not a model's reply.", transient=False)


def _error_object(response: httpx2.Response) -> Any:
    """The body's `error`, or that of its first choice; None if it has neither."""
    with suppress(ValueError, LookupError, AttributeError, TypeError):
        body = response.json()
        return body.get("error") or body["choices"][0].get("error")
    return None


def _status_in_body(response: httpx2.Response) -> int:
    """The HTTP status that an error inside an HTTP 200 gives as its code, or else 200."""
    error = _error_object(response)
    code = str(error.get("code")) if isinstance(error, dict) else ""
    return int(code) if re.fullmatch(r"[45]\d\d", code) else 200


def _reason(response: httpx2.Response) -> str:
    """The server's own words, out of its JSON or HTML."""
    try:
        return " ".join(dict.fromkeys(_messages(response.json()))) or response.text
    except (ValueError, RecursionError):
        return re.sub(r"</?[a-zA-Z!][^<>]*>", " ", response.text)


def without_keys(text: str, secrets: list[str]) -> str:
    """Blank each key or token in `text`, unless it is a placeholder such as "x", which would garble the text."""
    for secret in secrets:
        if len(secret) >= 8:  # servers also echo a key's two ends, with stars or dots between
            start, end = re.escape(secret[:8]), re.escape(secret[-4:])
            text = re.sub(rf"{start}\S*|(?<!\S)\S*(?:\*|\.\.\.){end}", "[key]", text.replace(secret, "[key]"))
    return text


def _without_case(text: str, request: Request) -> str:
    """Blank what a server may have echoed of a patient's record, since its errors are printed and so logged.

    A word goes if it is in the record, whole or cut short, or if escapes or encoding hide what it is. A short
    word such as "for" stays where it stands alone.
    """
    private = set(_WORD.findall(request.text.casefold())) - set(_WORD.findall(request.template.casefold()))

    def is_private(part: str) -> bool:
        return part in private or (len(part) > 2 and any(part in word for word in private))

    words = text.split()[:200]
    echoed = [
        bool(_ENCODED.search(word)) or any(map(is_private, _WORD.findall(word.casefold()))) for word in words
    ]
    for place, word in enumerate(words):
        alone = sum(echoed[max(place - 1, 0) : place + 2]) == 1
        if echoed[place] and not (alone and re.fullmatch(r"[a-z]{1,3}", word)):
            words[place] = "[…]"
    return re.sub(r"\[…\](?: \[…\])+", "[…]", " ".join(words))


def one_line(text: str) -> str:
    """The start of a server's text, made safe to print."""
    return "".join(filter(str.isprintable, " ".join(text.split())))[:400]


def _messages(value: Any, wanted: bool = False) -> list[str]:
    """Every message in an error's JSON, however deep: a gateway nests the model's reason under its own."""
    if isinstance(value, dict):
        names = ("error", "message", "detail", "msg", "raw")
        return [text for name, item in value.items() for text in _messages(item, name.lower() in names)]
    if isinstance(value, list):
        return [text for item in value for text in _messages(item, wanted)]
    return [value] if wanted and isinstance(value, str) else []


def _retry_after(response: httpx2.Response) -> float:
    """The seconds that the service asks to wait, from a header or from the body; 0 if it does not say."""
    headers, number = response.headers, r"(\d+(?:\.\d+)?)"
    if milliseconds := re.fullmatch(number, headers.get("retry-after-ms", "")):
        return float(milliseconds[1]) / 1000
    asked = headers.get("retry-after", "")
    if seconds := re.fullmatch(number, asked) or re.search(rf'"retryDelay":\s*"{number}s"', response.text):
        return float(seconds[1])
    with suppress(ValueError):
        return max(0, parsedate_to_datetime(asked).timestamp() - time.time())
    return 0
