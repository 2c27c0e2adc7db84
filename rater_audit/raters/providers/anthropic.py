"""The Messages API: Claude at Anthropic, Microsoft Foundry, Amazon Bedrock and Google Cloud."""

import re
from base64 import b64encode
from typing import Any

import httpx2

from rater_audit.raters.protocols import Ask, Outcome, Reply, Request
from rater_audit.raters.providers import clouds
from rater_audit.raters.providers.service import NO_KEY, Endpoint, Service, sdk_options

MAX_TOKENS = 8192  # the API demands a limit, and thinking counts against it
_OUTCOMES: dict[str | None, Outcome] = {"end_turn": "ok", "stop_sequence": "ok", "refusal": "refused"}


def _part(part: str | bytes) -> Any:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    source = {"type": "base64", "media_type": "image/png", "data": b64encode(part).decode()}
    return {"type": "image", "source": source}


def _settings(request: Request) -> dict[str, Any]:
    """Claude gives no probabilities. Its SDK has no keyword for the temperature, which only older models take."""
    settings: dict[str, Any] = {}
    if request.temperature is not None:
        settings["extra_body"] = {"temperature": request.temperature}
    if request.schema:
        settings["output_config"] = {"format": {"type": "json_schema", "schema": request.schema}}
    return settings


def _ask_with(client: Any, model: str) -> Ask:
    """Ask through any of the SDK's clients: Anthropic's own, or a cloud's."""

    def ask(request: Request) -> Reply:
        message = client.messages.create(
            model=model,
            max_tokens=max(MAX_TOKENS, request.max_tokens or 0),
            messages=[{"role": "user", "content": [_part(part) for part in request.parts]}],
            **_settings(request),
        )
        text = "".join(block.text for block in message.content if block.type == "text")
        tokens = getattr(message.usage, "input_tokens", 0) or 0
        return Reply(
            text, _OUTCOMES.get(message.stop_reason, "cut_off"), model=message.model, prompt_tokens=tokens
        )

    return ask


def _anthropic_client(endpoint: Endpoint, http: httpx2.Client) -> Any:
    from anthropic import Anthropic

    return Anthropic(api_key=endpoint.key or NO_KEY, base_url=endpoint.url, **sdk_options(http))


def _foundry(model: str, endpoint: Endpoint, http: httpx2.Client) -> Ask:
    from anthropic import AnthropicFoundry

    client = AnthropicFoundry(
        base_url=re.sub(r"/anthropic(/.*)?$", "", endpoint.url) + "/anthropic",
        api_key=endpoint.key or None,
        azure_ad_token_provider=None
        if endpoint.key
        else clouds.entra_tokens("https://ai.azure.com/.default"),
        **sdk_options(http),
    )
    return _ask_with(client, model)


def _bedrock(model: str, endpoint: Endpoint, http: httpx2.Client) -> Ask:
    from anthropic import AnthropicBedrock

    if not endpoint.key:
        clouds.require_aws_credentials(endpoint.region)
    client = AnthropicBedrock(
        base_url=endpoint.url, aws_region=endpoint.region, api_key=endpoint.key or None, **sdk_options(http)
    )
    return _ask_with(client, model)


def _vertex(model: str, endpoint: Endpoint, http: httpx2.Client) -> Ask:
    from anthropic import AnthropicVertex

    client = AnthropicVertex(
        base_url=endpoint.url.removesuffix("/v1") + "/v1",
        region=endpoint.region,
        project_id=endpoint.project,
        credentials=clouds.google_credentials(endpoint.key),
        **sdk_options(http),
    )
    return _ask_with(client, model)


ANTHROPIC = Service(
    lambda model, *reached: _ask_with(_anthropic_client(*reached), model),
    url="https://api.anthropic.com",
    hosts=r"api\.anthropic\.com",
    url_variable="ANTHROPIC_BASE_URL",
    key_variables=("ANTHROPIC_API_KEY",),
    list_models=lambda *reached: [model.id for model in _anthropic_client(*reached).models.list()],
)
FOUNDRY = Service(
    _foundry,
    cloud=clouds.AZURE_FOR_CLAUDE,
    hosts=r"[\w-]+\.services\.ai\.azure\.com",
    url_variable="ANTHROPIC_FOUNDRY_BASE_URL",
    key_variables=("ANTHROPIC_FOUNDRY_API_KEY",),
    key_header=("x-api-key", ""),
)
BEDROCK = Service(
    _bedrock,
    cloud=clouds.AWS,
    hosts=r"bedrock-runtime(-fips)?\.[a-z0-9-]+\.amazonaws\.com",
    url_variable="ANTHROPIC_BEDROCK_BASE_URL",
    key_variables=("AWS_BEARER_TOKEN_BEDROCK",),
)
VERTEX = Service(
    _vertex,
    cloud=clouds.GOOGLE_FOR_CLAUDE,
    hosts=clouds.VERTEX_HOSTS,
    url_variable="ANTHROPIC_VERTEX_BASE_URL",
)
