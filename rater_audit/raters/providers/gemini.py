"""Gemini, through Google's own API or a Google Cloud project."""

from typing import Any

import httpx2

from rater_audit.raters.protocols import Outcome, Reply, Request, RequestFailed
from rater_audit.raters.providers import clouds
from rater_audit.raters.providers.service import NO_KEY, Endpoint, Service
from rater_audit.raters.replies.levels import Token, alternatives_wanted, level_probabilities

# The many other reasons for stopping are filters of one sort or another.
_OUTCOMES: dict[str | None, Outcome] = {
    "STOP": "ok",
    "MAX_TOKENS": "cut_off",
    "CONTINUATION": "cut_off",
    "FINISH_REASON_UNSPECIFIED": "cut_off",
    None: "cut_off",
}
_FAULTS = ("MALFORMED_RESPONSE", "PUP_LIMITED_DISABLED")  # the service's or the account's, so never saved


def _client(endpoint: Endpoint, http: httpx2.Client, api_version: str, **account: Any) -> Any:
    """The SDK's client for `account`: a key, or a cloud project and its credentials."""
    from google import genai

    options = genai.types.HttpOptions(
        base_url=endpoint.url,
        api_version=api_version,
        httpx_client=http,
        timeout=round(1000 * (http.timeout.read or 0)),
    )
    return genai.Client(**account, http_options=options)


def _gemini_client(endpoint: Endpoint, http: httpx2.Client) -> Any:
    # Preview models are served only under v1beta.
    return _client(endpoint, http, "v1beta", vertexai=False, api_key=endpoint.key or NO_KEY)


def _vertex_client(endpoint: Endpoint, http: httpx2.Client) -> Any:
    credentials = clouds.google_credentials(endpoint.key)
    account = {"project": endpoint.project, "location": endpoint.region, "credentials": credentials}
    return _client(endpoint, http, "v1", vertexai=True, **account)


def _probabilities(result: Any, levels: tuple[int, ...]) -> tuple[float, ...]:
    if not (result and result.chosen_candidates and result.top_candidates):
        return ()
    # The API leaves a log probability of zero out of its JSON.
    tokens = [
        Token(
            chosen.token or "",
            [(other.token or "", other.log_probability or 0) for other in top.candidates or ()],
        )
        for chosen, top in zip(result.chosen_candidates, result.top_candidates, strict=False)
    ]
    return level_probabilities(tokens, levels)


def _send(client: Any, endpoint: Endpoint, model: str, request: Request) -> Reply:
    """No limit is set on tokens: thinking could use it up and leave an empty reply."""
    from google.genai.types import AutomaticFunctionCallingConfig, Content, GenerateContentConfig, Part

    parts = [
        Part(text=part) if isinstance(part, str) else Part.from_bytes(data=part, mime_type="image/png")
        for part in request.parts
    ]
    wanted = alternatives_wanted(request.levels)
    config = GenerateContentConfig(
        automatic_function_calling=AutomaticFunctionCallingConfig(disable=True),
        temperature=request.temperature,
        response_mime_type="application/json" if request.schema else None,
        response_json_schema=request.schema,
        response_logprobs=True if wanted else None,
        logprobs=wanted or None,
    )
    message = Content(role="user", parts=parts)
    response = client.models.generate_content(model=model, contents=message, config=config)
    if response.prompt_feedback and response.prompt_feedback.block_reason:
        return Reply(f"Blocked: {response.prompt_feedback.block_reason.value}", "refused")
    candidate = (response.candidates or [])[0]
    reason = candidate.finish_reason
    if reason in _FAULTS:
        raise RequestFailed(f"{endpoint.host} broke off its reply ({reason.value}).")
    text = "".join(part.text for part in response.parts or [] if part.text and not part.thought)
    probabilities = _probabilities(candidate.logprobs_result, request.levels)
    return Reply(text, _OUTCOMES.get(reason, "refused"), probabilities, response.model_version or "")


def _answering_models(client: Any) -> list[str]:
    models = (model for model in client.models.list() if "generateContent" in (model.supported_actions or ()))
    return [model.name.removeprefix("models/") for model in models]


GEMINI = Service(
    _gemini_client,
    _send,
    url="https://generativelanguage.googleapis.com",
    hosts=r"generativelanguage\.googleapis\.com",
    url_variable="GOOGLE_GEMINI_BASE_URL",
    key_variables=("GEMINI_API_KEY", "GOOGLE_API_KEY"),
    key_header=("x-goog-api-key", ""),
    list_models=_answering_models,
)
VERTEX = Service(
    _vertex_client,
    _send,
    cloud=clouds.GOOGLE,
    hosts=clouds.VERTEX_HOSTS,
    url_variable="GOOGLE_VERTEX_BASE_URL",
)
