"""The prompts that ask for a drawing's score, each built from the rubric."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace

from audit_core.errors import InputError
from audit_core.scale import Scale
from rater_audit.drawings.drawing import Drawings
from rater_audit.raters.protocols import Request
from rater_audit.raters.replies.levels import AS_JSON, level_schema
from rater_audit.raters.settings import Settings
from rater_audit.study.rubrics import TOTAL, Rubric

PROMPTS = {
    "rubric": "The rubric alone.",
    "examples": "The rubric, with one scored example of every level.",
    "neutral": "The same levels, without clinical words.",
    "custom": "Your own text, followed by the form of the reply.",
}
_CLINICAL = "You are scoring a {drawing} drawing test{purpose}. The patient was asked to {task}. Use the {title} scale:"
_OF_CLOCKS = ", used to screen for cognitive impairment"
_NEUTRAL = "You are rating a picture. Someone was asked to {task}. Use these levels:"


def chosen_prompts(settings: Settings) -> tuple[str, ...]:
    for name in settings.prompts:
        if name not in PROMPTS:
            raise InputError(f"There is no prompt “{name}”. Choose from {', '.join(PROMPTS)}.")
    return tuple(dict.fromkeys(settings.prompts)) or ("rubric",)


def request_maker(
    name: str, settings: Settings, drawings: Drawings, examples: Sequence[tuple[int, bytes]], hosted: bool
) -> Callable[[bytes, int], Request]:
    """A function from a drawing and its repeat to the request, in which the drawing is always the last image.

    Without a temperature, or for a model in this process, a prompt for one score must stay as earlier releases
    sent it, or their saved replies are lost. The user's own gets no schema: it may ask for reasons first.
    """
    scale, items, is_custom = drawings.scale, drawings.item_scales, name == "custom"
    if is_custom and not settings.custom_prompt.strip():
        raise InputError("The custom prompt is empty. Write its text, or choose another prompt.")
    opening = () if is_custom else _opening(name, drawings, examples)
    one_number = f"one whole number from {scale.low} to {scale.high}"
    closing = plain = f"Score this drawing. Answer with the score alone: {one_number}."
    schema = None
    if is_custom:
        plain = settings.custom_prompt
        form = _itemised_form(items) if items else f'{{"{TOTAL}": <{one_number}>}}'
        closing = f"{plain}\nEnd your reply with JSON in this form: {form}"
    elif items:
        closing = f"Score this drawing. Reply with JSON alone: {_itemised_form(items)}"
        schema = level_schema(scale, items) if hosted else None
    elif hosted and settings.temperature is not None:
        closing, schema = f"{plain} {AS_JSON}", level_schema(scale)

    def request(png: bytes, repeat: int) -> Request:
        # Once the items are written, the total is certain, so its probabilities would say nothing.
        earlier = Request((*opening, png, plain), repeat, levels=() if items else tuple(scale.levels))
        asked = replace(earlier, parts=(*opening, png, closing), schema=schema)
        return replace(asked, template=asked.text, earlier=None if items or closing == plain else earlier)

    return request


def _itemised_form(items: dict[str, Scale]) -> str:
    fields = [
        f"{json.dumps(name, ensure_ascii=False)}: <{own.low} to {own.high}>" for name, own in items.items()
    ]
    return f'{{{", ".join(fields)}, "{TOTAL}": <their sum>}}'


def _opening(name: str, drawings: Drawings, examples: Sequence[tuple[int, bytes]]) -> list[str | bytes]:
    """All that comes before the drawing."""
    if (rubric := drawings.rubric) is None:
        scale = drawings.scale
        why = f"No rubric describes the scale {scale} with {scale.worst_label} the worst."
        if scale == Scale(1, 6):
            why += " On Shulman's original form 1 is perfect and 6 the worst: write that scale as 6-1."
        remedy = "A model must be told what the levels mean, so give a rubric or a custom prompt."
        raise InputError(f"{why} {remedy}", "--rubric")
    parts: list[str | bytes] = [_instructions(rubric, is_neutral=name == "neutral")]
    if name == "examples":
        for level, example in examples:
            parts += [f"An example that scores {level}:", example]
        parts.append("The drawing to score:")
    return parts


def _instructions(rubric: Rubric, is_neutral: bool) -> str:
    task, purpose = rubric.task.rstrip("."), _OF_CLOCKS if rubric.is_for_clocks else ""
    opening = _NEUTRAL if is_neutral else _CLINICAL
    lines = [opening.format(drawing=rubric.drawing, purpose=purpose, task=task, title=rubric.title)]
    for name, levels in ({TOTAL: rubric.neutral} if is_neutral and rubric.neutral else rubric.parts).items():
        lines += [f"Points for “{name}”:"] if rubric.items else []
        lines += [f"{level}: {meaning}" for level, meaning in sorted(levels.items())]
    return "\n".join(lines)
