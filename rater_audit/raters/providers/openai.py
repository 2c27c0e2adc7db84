"""Chat completions: OpenAI, Azure OpenAI, and compatible servers such as Ollama."""

import os
import re
from base64 import b64encode
from contextlib import suppress
from functools import partial
from typing import Any

import httpx2

from rater_audit.raters.protocols import Ask, Outcome, Reply, Request, RequestFailed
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


def _ask_with(client: Any, model: str, endpoint: Endpoint, **options: Any) -> Ask:
    """Ask through the chat completions of any of the SDK's clients, adding `options` to each request."""
    import openai

    create = partial(client.chat.completions.create, model=model, **options)

    def ask(request: Request) -> Reply:
        only_text = len(request.parts) == 1 and isinstance(request.parts[0], str)
        content = request.parts[0] if only_text else [_part(part) for part in request.parts]
        messages = [{"role": "user", "content": content}]
        # OpenAI's own models get no limit: reasoning could use it up and leave an empty reply.
        limit = openai.omit if endpoint.official else request.max_tokens or openai.omit
        try:
            completion = create(messages=messages, max_tokens=limit, **_settings(request))
        except openai.BadRequestError as error:
            if "max_completion_tokens" not in error.message:
                raise
            completion = create(messages=messages, **_settings(request))  # a reasoning model behind a gateway
        choice = completion.choices[0]
        if choice.finish_reason in _FAULTS:
            raise RequestFailed(f"{endpoint.host} broke off its reply ({choice.finish_reason}).")
        if choice.message.refusal:
            return Reply(choice.message.refusal, "refused", model=completion.model)
        text = choice.message.content or ""
        if not isinstance(text, str):  # Mistral's reasoning models answer in parts
            text = "".join(part["text"] for part in text if part["type"] == "text")
        tokens = getattr(completion.usage, "prompt_tokens", 0) or 0
        outcome, probabilities = (
            _OUTCOMES.get(choice.finish_reason, "ok"),
            _probabilities(choice, request.levels),
        )
        return Reply(text, outcome, probabilities, completion.model, prompt_tokens=tokens)

    return ask


def _openai_client(endpoint: Endpoint, http: httpx2.Client) -> Any:
    import openai

    return openai.OpenAI(api_key=endpoint.key or NO_KEY, base_url=endpoint.url, **sdk_options(http))


def _openai(model: str, endpoint: Endpoint, http: httpx2.Client) -> Ask:
    # OpenAI is told not to store the request; a compatible server may not know that field.
    options = {"store": False} if endpoint.official else {}
    return _ask_with(_openai_client(endpoint, http), model, endpoint, **options)


def _azure(model: str, endpoint: Endpoint, http: httpx2.Client) -> Ask:
    import openai

    resource, options = re.sub(r"/openai(/.*)?$", "", endpoint.url), sdk_options(http)
    tokens = None if endpoint.key else clouds.entra_tokens("https://cognitiveservices.azure.com/.default")
    if os.environ.get("OPENAI_API_VERSION"):  # the dated API, which many gateways still serve
        client: Any = openai.AzureOpenAI(
            azure_endpoint=resource, api_key=endpoint.key or None, azure_ad_token_provider=tokens, **options
        )
    else:
        client = openai.OpenAI(base_url=f"{resource}/openai/v1", api_key=tokens or endpoint.key, **options)
    return _ask_with(client, model, endpoint)


OPENAI = Service(
    _openai,
    url="https://api.openai.com/v1",
    hosts=r"([\w-]+\.)?api\.openai\.com",  # with the regional addresses, such as eu.api.openai.com
    url_variable="OPENAI_BASE_URL",
    key_variables=("OPENAI_API_KEY",),
    list_models=lambda *reached: [model.id for model in _openai_client(*reached).models.list()],
)
AZURE = Service(
    _azure,
    cloud=clouds.AZURE,
    hosts=r"[\w-]+\.(openai|cognitiveservices|services\.ai)\.azure\.com",
    url_variable="AZURE_OPENAI_ENDPOINT",
    key_variables=("AZURE_OPENAI_API_KEY",),
    key_header=("api-key", ""),
)
