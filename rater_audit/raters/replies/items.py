"""Reads a reply that scores a rubric's items and gives their total. Items that do not add up are no score."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from audit_core.scale import Scale
from rater_audit.files.spelling import squeeze
from rater_audit.raters.protocols import Reply
from rater_audit.raters.replies import forms
from rater_audit.raters.replies.reading import Reading, in_plain_letters, read_level, read_text, split_at_json

_TOTAL = re.compile(r"(?:final|overall)?(?:total|sum)?(?:score|points)?")
_POINTS = ("score", "points", "value")  # the key of an item's points, within an object of its own
_NAMES = ("name", "item", "criterion", "part", "component")
# "Hands (0-1): 1", "2. Numbers - 0/1" or "Total = 1 + 0 + 1 = 2", at the start of a line or a clause.
_FIELD = re.compile(
    r"(?:^|(?<=[,;|.]))[ >•|-]*(?:\d+[.)] )?(?P<name>[^\W\d][\w '/-]{0,60}?) ?(?:\([^()\n]*\))? ?(?:[:=|]|[-–—] )"
    rf" ?(?:(?:\d+ ?\+ ?)+\d+ ?= ?)?{forms.VALUE}",
    re.M,
)


class _Field(NamedTuple):
    name: str
    value: float | None  # None: the reply leaves it open
    out_of: float | None = None


def read_items(reply: Reply, scale: Scale, items: Mapping[str, Scale]) -> Reading:
    """Read a reply under a rubric with these items, which may be none. A total alone is a score without points."""
    text, outcome = read_text(reply)
    text, plain = in_plain_letters(text), read_level(reply, scale)
    if outcome != "ok" or plain.outcome == "cut_off" or forms.UNSEEN.search(text):
        return plain
    stated: dict[str, set[float | None]] = {}
    highest = {"": scale.high} | {_key(name): own.high for name, own in items.items()}
    for name, value, out_of in _fields(text):
        is_on_its_scale = out_of is None or highest.get(_key(name), out_of) == out_of
        stated.setdefault(_key(name), set()).add(value if is_on_its_scale else None)
    totals = stated.pop("", set())
    given = {name: stated.get(_key(name), set()) for name in items}
    if not any(given.values()):
        return plain if plain.outcome == "ok" else _by_unknown_items(stated, totals, scale) or plain
    points = {name: _sole_whole_number(values) for name, values in given.items()}
    whole = {name: value for name, value in points.items() if value is not None}
    if len(whole) < len(items):
        return Reading(None, "unreadable")
    if any(value not in items[name].levels for name, value in whole.items()):
        return Reading(None, "out_of_scale")
    total = sum(whole.values())
    if totals - {total} or (not totals and plain.level not in (None, total)):
        return Reading(None, "unreadable")
    return Reading(total, "ok", whole)


def _key(name: str) -> str:
    """A field's name as it is compared; "" for the total."""
    return "" if _TOTAL.fullmatch(squeeze(name)) else re.sub("(score|points)$", "", squeeze(name))


def _by_unknown_items(
    stated: dict[str, set[float | None]], totals: set[float | None], scale: Scale
) -> Reading | None:
    """The total, if it is the sum of the reply's other fields, as when the user's own prompt asks for items."""
    total, parts = _sole_whole_number(totals), [_sole_whole_number(values) for values in stated.values()]
    adds_up = len(parts) > 1 and None not in parts and sum(filter(None, parts)) == total
    return Reading(total, "ok") if adds_up and total in scale.levels else None


def _sole_whole_number(values: set[float | None]) -> int | None:
    value = next(iter(values)) if len(values) == 1 else None
    return int(value) if value is not None and value.is_integer() else None


def _fields(text: str) -> Iterator[_Field]:
    """Each name that the reply gives a number to, in JSON or in words."""
    prose = []
    for piece in split_at_json(text, dict):
        if isinstance(piece, str):
            prose.append(piece)
        else:
            with suppress(RecursionError):
                yield from _json_fields(piece, "")
    words = re.sub(r"[ \t]+", " ", re.sub(r"[*`#\"{}]", "", "\n".join(prose)))
    for field in _FIELD.finditer(words):
        if forms.OPEN.match(words, field.end()):
            yield _Field(field["name"], None)
        elif forms.ENDS.match(words, field.end()):  # else it is a count, as in "numbers: 12 are present"
            out_of = forms.number(field["top"]) if field["top"] else None
            yield _Field(field["name"], forms.number(field["value"]), out_of)


def _json_fields(content: Any, name: str) -> Iterator[_Field]:
    """Flat or nested: `{"hands": 1}`, `{"hands": {"score": 1}}` or `[{"item": "hands", "score": 1}]`."""
    if isinstance(content, list):
        for part in content:
            yield from _json_fields(part, name) if isinstance(part, dict) else ()
    elif isinstance(content, dict):
        own = next((content[key] for key in _NAMES if isinstance(content.get(key), str)), name)
        for key, value in content.items():
            yield from _json_fields(value, own if own and key in _POINTS else key)
    elif re.fullmatch(r"-?\d+(\.\d+)?", str(content)):
        yield _Field(name, float(str(content)))
    elif content is None:
        yield _Field(name, None)
