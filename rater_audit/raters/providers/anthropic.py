"""The Messages API: Claude at Anthropic, Microsoft Foundry, Amazon Bedrock and Google Cloud."""

import re
from base64 import b64encode
from typing import Any

import httpx2

from rater_audit.raters.protocols import Outcome, Reply, Request
from rater_audit.raters.providers import clouds
from rater_audit.raters.providers.service import NO_KEY, Endpoint, Service, sdk_options

MAX_TOKENS = 8192  # the API demands a limit, and thinking counts against it
_OUTCOMES: dict[str | None, Outcome] = {"end_turn": "ok", "stop_sequence": "ok", "refusal": "refused"}


def _part(part: str | bytes) -> Any:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    source = {"type": "base64", "media_type": "image/png", "data": b64encode(part).decode()}
    return {"type": "image", "source": source}


def _send(client: Any, endpoint: Endpoint, model: str, request: Request) -> Reply:
    """Claude gives no probabilities. Its SDK has no keyword for the temperature, which only older models take."""
    settings: dict[str, Any] = {}
    if request.temperature is not None:
        settings["extra_body"] = {"temperature": request.temperature}
    if request.schema:
        settings["output_config"] = {"format": {"type": "json_schema", "schema": request.schema}}
    message = client.messages.create(
        model=model,
        max_tokens=max(MAX_TOKENS, request.max_tokens or 0),
        messages=[{"role": "user", "content": [_part(part) for part in request.parts]}],
        **settings,
    )
    text = "".join(block.text for block in message.content if block.type == "text")
    outcome = _OUTCOMES.get(message.stop_reason, "cut_off")
    tokens = getattr(message.usage, "input_tokens", 0) or 0
    return Reply(text, outcome, model=message.model, prompt_tokens=tokens)


def _anthropic_client(endpoint: Endpoint, http: httpx2.Client) -> Any:
    from anthropic import Anthropic

    return Anthropic(api_key=endpoint.key or NO_KEY, base_url=endpoint.url, **sdk_options(http))


def _foundry_client(endpoint: Endpoint, http: httpx2.Client) -> Any:
    from anthropic import AnthropicFoundry

    url = re.sub(r"/anthropic(/.*)?$", "", endpoint.url) + "/anthropic"
    tokens = None if endpoint.key else clouds.entra_tokens("https://ai.azure.com/.default")
    return AnthropicFoundry(
        base_url=url, api_key=endpoint.key or None, azure_ad_token_provider=tokens, **sdk_options(http)
    )


def _bedrock_client(endpoint: Endpoint, http: httpx2.Client) -> Any:
    from anthropic import AnthropicBedrock

    if not endpoint.key:
        clouds.require_aws_credentials(endpoint.region)
    return AnthropicBedrock(
        base_url=endpoint.url, aws_region=endpoint.region, api_key=endpoint.key or None, **sdk_options(http)
    )


def _vertex_client(endpoint: Endpoint, http: httpx2.Client) -> Any:
    from anthropic import AnthropicVertex

    return AnthropicVertex(
        base_url=endpoint.url.removesuffix("/v1") + "/v1",
        region=endpoint.region,
        project_id=endpoint.project,
        credentials=clouds.google_credentials(endpoint.key),
        **sdk_options(http),
    )


ANTHROPIC = Service(
    _anthropic_client,
    _send,
    url="https://api.anthropic.com",
    hosts=r"api\.anthropic\.com",
    url_variable="ANTHROPIC_BASE_URL",
    key_variables=("ANTHROPIC_API_KEY",),
    list_models=lambda client: [model.id for model in client.models.list()],
)
FOUNDRY = Service(
    _foundry_client,
    _send,
    cloud=clouds.AZURE_FOR_CLAUDE,
    hosts=r"[\w-]+\.services\.ai\.azure\.com",
    url_variable="ANTHROPIC_FOUNDRY_BASE_URL",
    key_variables=("ANTHROPIC_FOUNDRY_API_KEY",),
    key_header=("x-api-key", ""),
)
BEDROCK = Service(
    _bedrock_client,
    _send,
    cloud=clouds.AWS,
    hosts=r"bedrock-runtime(-fips)?\.[a-z0-9-]+\.amazonaws\.com",
    url_variable="ANTHROPIC_BEDROCK_BASE_URL",
    key_variables=("AWS_BEARER_TOKEN_BEDROCK",),
)
VERTEX = Service(
    _vertex_client,
    _send,
    cloud=clouds.GOOGLE_FOR_CLAUDE,
    hosts=clouds.VERTEX_HOSTS,
    url_variable="ANTHROPIC_VERTEX_BASE_URL",
)
