"""`openai:MODEL`: OpenAI, or any server that speaks chat completions."""

from base64 import b64encode
from functools import partial
from typing import Any

import httpx2

from rater_audit.raters.kinds import Kind
from rater_audit.raters.llm.endpoint import Endpoint
from rater_audit.raters.llm.messages import Ask, Outcome, Reply, Request, RequestFailed
from rater_audit.raters.llm.service import Service, sdk_options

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


def _client(model: str, endpoint: Endpoint, http: httpx2.Client) -> Ask:
    import openai

    client = openai.OpenAI(api_key=endpoint.sdk_key, base_url=endpoint.url, **sdk_options(http))
    # OpenAI is told not to store the request; a compatible server may not know that field.
    return ask_with(client, model, endpoint, store=False if endpoint.official else openai.omit)


def ask_with(client: Any, model: str, endpoint: Endpoint, **options: Any) -> Ask:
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
            completion = create(messages=messages, max_tokens=limit)
        except openai.BadRequestError as error:
            if "max_completion_tokens" not in error.message:
                raise
            completion = create(messages=messages)  # a reasoning model behind a gateway
        choice = completion.choices[0]
        if choice.finish_reason in _FAULTS:
            raise RequestFailed(f"{endpoint.host} broke off its reply ({choice.finish_reason}).")
        if choice.message.refusal:
            return Reply(choice.message.refusal, "refused", model=completion.model)
        text = choice.message.content or ""
        if not isinstance(text, str):  # Mistral's reasoning models answer in parts
            text = "".join(part["text"] for part in text if part["type"] == "text")
        tokens = getattr(completion.usage, "prompt_tokens", 0) or 0
        return Reply(
            text, _OUTCOMES.get(choice.finish_reason, "ok"), model=completion.model, prompt_tokens=tokens
        )

    return ask


KIND = Kind(
    "OpenAI, or a compatible server such as Ollama, vLLM or llama.cpp.",
    "gpt-5",
    service=Service(
        "https://api.openai.com/v1",
        r"([\w-]+\.)?api\.openai\.com",  # with the regional addresses, such as eu.api.openai.com
        "OPENAI_BASE_URL",
        ("OPENAI_API_KEY",),
        ("authorization", "Bearer "),
        _client,
    ),
)
