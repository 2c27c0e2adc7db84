"""The rubrics, and the prompts that are built from them."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib.resources import files

from audit_core.errors import InputError
from audit_core.scale import Scale
from rater_audit.raters.protocols import Request
from rater_audit.raters.replies.levels import AS_JSON, level_schema
from rater_audit.raters.settings import Settings

PROMPTS = {
    "rubric": "The rubric alone.",
    "examples": "The rubric, with one scored example of every level.",
    "neutral": "The same levels, without clinical words.",
    "custom": "Your own text, sent as written.",
}
_CLINICAL = (
    "You are scoring a clock drawing test, used to screen for cognitive impairment. The patient was asked to "
    "draw a clock with all its numbers and to set the hands to ten past eleven. Use the {title} scale:"
)
_NEUTRAL = (
    "You are rating a picture. Someone was asked to draw a clock with all its numbers and to set the hands "
    "to ten past eleven. Use these levels:"
)


@dataclass(frozen=True)
class Rubric:
    title: str
    scale: Scale
    levels: tuple[str, ...]  # descriptions, worst first
    neutral: tuple[str, ...]


RUBRICS = {
    name: Rubric(row["title"], Scale(row["low"], row["high"]), tuple(row["levels"]), tuple(row["neutral"]))
    for name, row in tomllib.loads(files(__package__).joinpath("rubrics.toml").read_text("utf-8")).items()
}


def chosen_rubric(settings: Settings) -> Rubric:
    if settings.rubric not in RUBRICS:
        raise InputError(f"There is no rubric “{settings.rubric}”. Choose from {', '.join(RUBRICS)}.")
    return RUBRICS[settings.rubric]


def chosen_prompts(settings: Settings) -> tuple[str, ...]:
    for name in settings.prompts:
        if name not in PROMPTS:
            raise InputError(f"There is no prompt “{name}”. Choose from {', '.join(PROMPTS)}.")
    return tuple(dict.fromkeys(settings.prompts)) or ("rubric",)


def message(
    name: str, settings: Settings, scale: Scale, examples: Sequence[tuple[int, bytes]], png: bytes
) -> tuple[str | bytes, ...]:
    """The parts of the message that asks for one drawing's score. That drawing is always the last image."""
    if name == "custom":
        if not settings.custom_prompt.strip():
            raise InputError("The custom prompt is empty. Write its text, or choose another prompt.")
        return (png, settings.custom_prompt)
    parts: list[str | bytes] = [_instructions(name, chosen_rubric(settings), scale)]
    if name == "examples":
        for level, example in examples:
            parts += [f"An example that scores {level}:", example]
        parts.append("The drawing to score:")
    answer = (
        f"Score this drawing. Answer with the score alone: one whole number from {scale.low} to {scale.high}."
    )
    return (*parts, png, answer)


def request(
    name: str,
    settings: Settings,
    scale: Scale,
    parts: tuple[str | bytes, ...],
    repeat: int,
    with_schema: bool,
) -> Request:
    """The request that sends a `message`. The user's own prompt gets no schema: it may ask for another form.

    With no temperature or schema it must stay as earlier releases sent it, or their saved replies are lost.
    """
    plain = Request(parts, repeat, levels=tuple(scale.levels), template=Request(parts).text)
    if name == "custom" or settings.temperature is None or not with_schema:
        return plain
    parts = (*parts[:-1], f"{parts[-1]!s} {AS_JSON}")
    return replace(
        plain, parts=parts, template=Request(parts).text, schema=level_schema(scale), earlier=plain
    )


def _instructions(name: str, rubric: Rubric, scale: Scale) -> str:
    if scale.size != rubric.scale.size:
        raise InputError(
            f"The {rubric.title} rubric has {rubric.scale.size} levels and the scale {scale} has "
            f"{scale.size}. Use the custom prompt to describe your scale."
        )
    opening, meanings = (_NEUTRAL, rubric.neutral) if name == "neutral" else (_CLINICAL, rubric.levels)
    lowest_first = meanings if scale.worst == "low" else meanings[::-1]
    lines = [f"{level}: {meaning}" for level, meaning in zip(scale.levels, lowest_first, strict=True)]
    return "\n".join([opening.format(title=rubric.title), *lines])
