"""Chat completions: OpenAI, Azure OpenAI, and compatible servers such as Ollama."""

import os
import re
from base64 import b64encode
from contextlib import suppress
from functools import partial
from typing import Any

import httpx2

from rater_audit.raters.protocols import Outcome, Reply, Request, RequestFailed
from rater_audit.raters.providers import clouds
from rater_audit.raters.providers.service import NO_KEY, Endpoint, Service, sdk_options
from rater_audit.raters.replies.levels import Token, alternatives_wanted, level_probabilities

# Compatible servers add reasons for stopping of their own.
_OUTCOMES: dict[str, Outcome] = {
    "length": "cut_off",
    "model_length": "cut_off",
    "max_tokens": "cut_off",
    "content_filter": "refused",
}
_FAULTS = ("error", "abort", "insufficient_system_resource")


def _part(part: str | bytes) -> dict[str, Any]:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    return {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{b64encode(part).decode()}"}}


def _settings(request: Request) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    if request.temperature is not None:
        settings["temperature"] = request.temperature
    if request.schema:
        schema = {"name": "rating", "strict": True, "schema": request.schema}
        settings["response_format"] = {"type": "json_schema", "json_schema": schema}
    if wanted := alternatives_wanted(request.levels):
        settings |= {"logprobs": True, "top_logprobs": wanted}
    return settings


def _probabilities(choice: Any, levels: tuple[int, ...]) -> tuple[float, ...]:
    with suppress(AttributeError, TypeError):  # a compatible server may give none, or a form of its own
        tokens = [
            Token(token.token, [(other.token, other.logprob) for other in token.top_logprobs or ()])
            for token in choice.logprobs.content
        ]
        return level_probabilities(tokens, levels)
    return ()


def _send(client: Any, endpoint: Endpoint, model: str, request: Request, **options: Any) -> Reply:
    import openai

    only_text = len(request.parts) == 1 and isinstance(request.parts[0], str)
    content = request.parts[0] if only_text else [_part(part) for part in request.parts]
    messages, options = [{"role": "user", "content": content}], options | _settings(request)
    create = partial(client.chat.completions.create, model=model, messages=messages, **options)
    try:
        # OpenAI's own models get no limit: reasoning could use it up and leave an empty reply.
        completion = create(
            max_tokens=openai.omit if endpoint.official else request.max_tokens or openai.omit
        )
    except openai.BadRequestError as error:
        if "max_completion_tokens" not in error.message:
            raise
        completion = create()  # a reasoning model behind a gateway
    choice = completion.choices[0]
    if choice.finish_reason in _FAULTS:
        raise RequestFailed(f"{endpoint.host} broke off its reply ({choice.finish_reason}).")
    if choice.message.refusal:
        return Reply(choice.message.refusal, "refused", model=completion.model)
    text = choice.message.content or ""
    if not isinstance(text, str):  # Mistral's reasoning models answer in parts
        text = "".join(part["text"] for part in text if part["type"] == "text")
    outcome = _OUTCOMES.get(choice.finish_reason, "ok")
    tokens = getattr(completion.usage, "prompt_tokens", 0) or 0
    return Reply(
        text, outcome, _probabilities(choice, request.levels), completion.model, prompt_tokens=tokens
    )


def _send_unstored(client: Any, endpoint: Endpoint, model: str, request: Request) -> Reply:
    """OpenAI is told not to store the request. A compatible server may not know that field."""
    return _send(client, endpoint, model, request, **({"store": False} if endpoint.official else {}))


def _openai_client(endpoint: Endpoint, http: httpx2.Client) -> Any:
    import openai

    return openai.OpenAI(api_key=endpoint.key or NO_KEY, base_url=endpoint.url, **sdk_options(http))


def _azure_client(endpoint: Endpoint, http: httpx2.Client) -> Any:
    import openai

    resource, options = re.sub(r"/openai(/.*)?$", "", endpoint.url), sdk_options(http)
    tokens = None if endpoint.key else clouds.entra_tokens("https://cognitiveservices.azure.com/.default")
    if os.environ.get("OPENAI_API_VERSION"):  # the dated API, which many gateways still serve
        return openai.AzureOpenAI(
            azure_endpoint=resource, api_key=endpoint.key or None, azure_ad_token_provider=tokens, **options
        )
    return openai.OpenAI(base_url=f"{resource}/openai/v1", api_key=tokens or endpoint.key, **options)


OPENAI = Service(
    _openai_client,
    _send_unstored,
    url="https://api.openai.com/v1",
    hosts=r"([\w-]+\.)?api\.openai\.com",  # with the regional addresses, such as eu.api.openai.com
    url_variable="OPENAI_BASE_URL",
    key_variables=("OPENAI_API_KEY",),
    list_models=lambda client: [model.id for model in client.models.list()],
)
AZURE = Service(
    _azure_client,
    _send,
    cloud=clouds.AZURE,
    hosts=r"[\w-]+\.(openai|cognitiveservices|services\.ai)\.azure\.com",
    url_variable="AZURE_OPENAI_ENDPOINT",
    key_variables=("AZURE_OPENAI_API_KEY",),
    key_header=("api-key", ""),
)
