"""Guards against two habits of Ollama. They hold for any compatible server, since a gateway may hide an Ollama."""

import re
import threading
from dataclasses import replace

from audit_core.errors import InputError
from rater_audit.raters.protocols import GREETING, Ask, Reply, Request, RequestFailed

CLOUD_HOST = "ollama.com"
IMAGE_TOKENS = 768  # what Ollama allows for an image
SMALLEST_CONTEXT = 2048  # tokens; a shorter request fits any default context
FEWEST_TOKENS = 256  # a count below this for so long a request is a placeholder
FEWEST_REPLY_TOKENS = 16  # gateways to OpenAI's Responses API refuse a lower limit
PADDING = " ".join(str(number) for number in range(10, 42)) + "\n"  # at least 32 tokens in any vocabulary


def is_cloud_model(model: str) -> bool:
    """Whether a server would pass requests for this model on to Ollama's own service."""
    return bool(re.search(r"[-:]cloud(:latest)?$", model, re.I))


class ContextCheck:
    """Asks as `ask` does, but fails a request of which the server dropped the start.

    Ollama cuts the front off a request that overflows its context, says nothing, and counts only the tokens it
    kept. So a long request is sent once more with padding in front: if the count does not grow, the front is not
    being read. Only a request longer than any that has passed is checked. If the check itself fails, the reply
    stands: a server that rejects a longer request does not cut it in silence.
    """

    def __init__(self, ask: Ask) -> None:
        self._ask, self._fits, self._lock = ask, SMALLEST_CONTEXT, threading.Lock()

    def __call__(self, request: Request) -> Reply:
        reply = self._ask(request)
        size = sum(len(part) // 3 if isinstance(part, str) else IMAGE_TOKENS for part in request.parts)
        if size > self._fits and reply.prompt_tokens >= FEWEST_TOKENS:
            with self._lock:
                if size > self._fits and self._start_dropped(request, size, reply.prompt_tokens):
                    raise RequestFailed(
                        f"The server read only {reply.prompt_tokens:,} tokens of the prompt and dropped its "
                        "start, where the instructions are. Give the model a longer context (for Ollama, set "
                        "OLLAMA_CONTEXT_LENGTH to 16384 and restart it), or choose a shorter prompt.",
                        transient=False,
                    )
        return reply

    def _start_dropped(self, request: Request, size: int, tokens: int) -> bool:
        first, *rest = request.parts
        parts = (PADDING + first, *rest) if isinstance(first, str) else (PADDING, first, *rest)
        try:
            padded = self._ask(replace(request, parts=parts, max_tokens=FEWEST_REPLY_TOKENS)).prompt_tokens
            # A server that gives a greeting the same count does not count at all.
            if 0 < padded < tokens + 16 and self._ask(GREETING).prompt_tokens < tokens:
                return True
        except (RequestFailed, InputError) as failure:
            if isinstance(failure, InputError) or failure.transient:
                return False  # and the next long request is checked in its turn
        self._fits = size
        return False
