"""The form in which a level is asked for, and the probabilities that a model gives to each level."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from audit_core.scale import Scale
from rater_audit.raters.protocols import Reply

AS_JSON = 'Reply with JSON alone: {"score": <level>}'
MOST_ALTERNATIVES = 20  # for one token, at OpenAI, Gemini and Ollama alike
NEAR_TIE = 0.01  # between two probabilities
_DIGIT = re.compile(r'[\s":]*(\d)[\s",.}]*')
_SCORE_FIELD = r'"score"\s*:\s*'


class Token(NamedTuple):
    """One token of a reply, and the likeliest tokens for its place, each with its log probability."""

    text: str
    alternatives: Sequence[tuple[str, float]]


def level_schema(scale: Scale, items: Mapping[str, Scale] | None = None) -> dict[str, Any]:
    """The JSON schema of `{"score": N}`, after any items. It lists the levels: Claude takes no minimum or maximum."""
    fields = {**(items or {}), "score": scale}
    return {
        "type": "object",
        "properties": {name: {"type": "integer", "enum": list(own.levels)} for name, own in fields.items()},
        "required": list(fields),
        "additionalProperties": False,
    }


def alternatives_wanted(levels: Sequence[int]) -> int:
    """How many tokens to ask a service for at each place. None if a level could take two tokens, as 10 does."""
    return min(2 * len(levels), MOST_ALTERNATIVES) if all(0 <= level <= 9 for level in levels) else 0


def level_probabilities(tokens: Sequence[Token], levels: Sequence[int]) -> tuple[float, ...]:
    """The probability of each level at the token that gives the score; () if it is unclear which token that is."""
    said, naming, in_field = "", [], []
    for token in tokens:
        if digit := _DIGIT.fullmatch(token.text):
            naming.append(token)
            if re.search(rf"{_SCORE_FIELD}\Z", said[-50:] + token.text[: digit.start(1)]):
                in_field.append(token)
        said += token.text
    if not in_field and len(naming) != 1:
        return ()
    shares = dict.fromkeys(levels, 0.0)
    for text, log_probability in (in_field or naming)[-1].alternatives:
        if (digit := _DIGIT.fullmatch(text)) and int(digit[1]) in shares:
            shares[int(digit[1])] += math.exp(min(log_probability, 0))
    total = sum(shares.values())
    # Below a half, the model would sooner have written something else, and the levels' shares mean little.
    return tuple(share / total for share in shares.values()) if total >= 0.5 else ()


def passes_over_likeliest(reply: Reply, levels: Sequence[int]) -> bool:
    """Whether a reply's `"score"` is clearly less likely, by its own probabilities, than another level."""
    written = re.search(rf"{_SCORE_FIELD}(\d+)", reply.text)
    if not (written and reply.probabilities and int(written[1]) in levels):
        return False
    return reply.probabilities[levels.index(int(written[1]))] < max(reply.probabilities) - NEAR_TIE


def expected_level(reply: Reply, level: int | None, scale: Scale) -> float | None:
    """The mean level under the reply's probabilities, if they belong to the level that was read; else that level."""
    if level is None or not reply.probabilities:
        return level
    likeliest = level == scale.low + np.argmax(reply.probabilities)
    if likeliest or re.search(rf"{_SCORE_FIELD}{level}\b", reply.text):
        return float(np.dot(reply.probabilities, scale.levels))
    return level
