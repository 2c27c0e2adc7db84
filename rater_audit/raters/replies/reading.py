"""Reads a score from a reply, or says why there is none. It never guesses.

A reply is searched for statements of a score. The last one stands, unless an earlier one that is at least as
explicit says otherwise. A number that is merely mentioned is no statement.
"""

import json
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from enum import IntEnum
from itertools import chain
from typing import Any, NamedTuple

from audit_core.scale import Scale
from rater_audit.raters.protocols import Outcome, Reply
from rater_audit.raters.replies import forms


class Reading(NamedTuple):
    """The level that a reply gives and "ok", or None and the reason; and its points by item, if it gives them."""

    level: int | None
    outcome: Outcome
    points: Mapping[str, int] = {}


class _Rank(IntEnum):
    PROSE = 0
    FIELD = 1
    FINAL = 2


class _Statement(NamedTuple):
    position: int
    rank: _Rank
    value: float | None  # None: it commits to no single number


_PART_KEYS = ("part", "criterion", "component", "item", "category", "name")
_FORMS = [(_Rank.FIELD, forms.FIELD), *((_Rank.PROSE, form) for form in forms.PROSE)]


def read_text(reply: Reply) -> tuple[str, Outcome]:
    """Return what a reply says once its reasoning, such as a <think> block, is set aside, and its outcome."""
    text = forms.REASONING.sub("", reply.text).strip()
    return text, "empty" if reply.outcome == "ok" and not text else reply.outcome


def read_level(reply: Reply, scale: Scale) -> Reading:
    """Read the one level that a reply states. A cut-off reply is not read, since it may have gone on to another."""
    text, outcome = read_text(reply)
    if outcome != "ok":
        return Reading(None, outcome)
    text = in_plain_letters(text)
    if forms.UNSEEN.search(text):  # a score given with this is a placeholder
        return Reading(None, "refused")
    flat = _flatten_json(text)
    if re.search(r'\{\s*"', flat) and flat.count("{") > flat.count("}"):  # not every server reports it
        return Reading(None, "cut_off")
    value = _stated_number(flat, scale)
    if value is None:
        return Reading(None, "refused" if forms.REFUSAL.search(text) else "unreadable")
    if not scale.low <= value <= scale.high:
        return Reading(None, "out_of_scale")
    return Reading(int(value), "ok") if value.is_integer() else Reading(None, "unreadable")


def in_plain_letters(text: str) -> str:
    """The text in lower case, with one form of each character."""
    return unicodedata.normalize("NFKC", text).casefold().replace("’", "'")


def split_at_json(text: str, as_object: Callable[[list[tuple[str, Any]]], Any]) -> Iterator[Any]:
    """The text's pieces in order: prose as strings, and each JSON object as `as_object` makes it from its fields."""
    decoder, done = json.JSONDecoder(object_pairs_hook=as_object, strict=False), 0
    for brace in re.finditer(r'\{\s*"', text):
        if brace.start() >= done:
            with suppress(ValueError, RecursionError):
                content, end = decoder.raw_decode(text, brace.start())
                yield from (text[done : brace.start()], content)
                done = end
    yield text[done:]


def _stated_number(text: str, scale: Scale) -> float | None:
    text = _without_scale(_without_markup(text, scale), scale)
    if len(forms.LEGEND.findall(text)) > 1:
        text = forms.LEGEND.sub("", text).strip()
    text = forms.LAST_SENTENCE.sub("\n", text)
    statements = sorted(
        [*_labelled_numbers(text, scale), *_lone_numbers(text, scale)], key=lambda found: found[:2]
    )
    if not statements:
        return None
    last = statements[-1]
    rivals = [other.value for other in statements if other.rank >= last.rank]
    rivals += [_value(match, scale) for match in forms.SECOND_THOUGHT.finditer(text, last.position)]
    return last.value if set(rivals) == {last.value} else None


def _flatten_json(text: str) -> str:
    """Replace each JSON object by its score fields, so that numbers in its other fields are not read."""
    pieces = (
        [piece] if isinstance(piece, str) else _score_fields(piece) for piece in split_at_json(text, tuple)
    )
    return "\n".join(chain.from_iterable(pieces))


def _score_fields(fields: tuple[tuple[str, Any], ...]) -> Iterator[str]:
    if any(forms.PART.fullmatch(str(value)) for key, value in fields if key in _PART_KEYS):
        return  # {"criterion": "hands", "score": 1}
    for key, value in fields:
        name = re.sub(rf"(?<=[a-z])_?(?={forms.NOUN}$)|_", " ", key)
        if isinstance(value, tuple):
            if re.fullmatch(rf"{forms.LABEL}|evaluation|output|response", name):
                yield from _score_fields(
                    tuple((name if part == "value" else part, item) for part, item in value)
                )
        elif re.fullmatch(forms.LABEL, name):
            yield f"{name}: {'none' if isinstance(value, list) else value}"


def _without_markup(text: str, scale: Scale) -> str:
    """Strip Markdown, tags and quotes, and replace each level's name by its number."""
    text = re.sub(rf"<({forms.NOUN})>\s*", r"\n\1: ", text)
    text = re.sub(r"\\boxed\{([^{}]*)\}", r"\1", text).replace("−", "-").replace("_", " ")
    text = re.sub(r"\b(?:note|overall)(?=[ *]*:[ *]*\d+ ?/)", "score", text)
    text = re.sub(r"\A\s*assistant:", "", text).replace("->", ":")
    text = re.sub(r"\b(it|that|here)'s ", r"\1 is ", text)
    text = "".join(sign for sign in text if unicodedata.category(sign) not in ("Cf", "So") or sign == "°")
    text = re.sub(r"```[a-z]*|</?[a-z|][a-z| ]*>", "\n", text)
    text = re.sub(r"""[*`#$"“”«»\[\]]|\\[()]?|(?<!\w)'|'(?!\w)""", "", text)
    named = zip(scale.names, scale.levels, strict=False)
    # A prompt asks for the level's number, so a number in a reply is never a name.
    if levels := {name.casefold(): str(level) for name, level in named if any(map(str.isalpha, name))}:
        names = "|".join(map(re.escape, sorted(levels, key=len, reverse=True)))
        text = re.sub(rf"\b(?:{names})\b", lambda name: levels[name[0]], text)
    return "\n".join(" ".join(line.split()) for line in text.splitlines() if line.strip())


def _without_scale(text: str, scale: Scale) -> str:
    """Drop mentions of the scale's range, which are no scores. A reply on another scale is dropped whole."""
    span = r"\b(\d+) ?(?:-|–|to|à) ?(\d+)"
    for mention in re.finditer(
        rf"scale (?:of |from |\()?{span}|{span} (?:\w+ )?scale|{forms.NOUN} \({span}\) ?:", text
    ):
        if sorted(float(end) for end in mention.groups() if end) != [scale.low, scale.high]:
            return ""
    if set(map(int, re.findall(r"\b(\d{1,3})[- ]point scale", text))) - {scale.high, scale.size}:
        return ""
    return re.sub(rf" ?\((?:{scale.low} ?(?:-|–|to) ?{scale.high}|out of {scale.high})\)", "", text)


def _labelled_numbers(text: str, scale: Scale) -> Iterator[_Statement]:
    for rank, form in _FORMS:
        for match in form.finditer(text):
            before = re.split(r"[.!?] |\n", text[max(0, match.start() - 300) : match.start()])[-1]
            after = re.split(r"\b(?:because|since|as)\b", text[match.end() : match.end() + 300])[0]
            if forms.SUPPOSED.search(before) or forms.CONDITIONAL.match(after):
                continue
            if forms.OPEN.match(text, match.end()) or forms.ENDS.match(text, match.end()):
                final = re.search(rf"\b{forms.FINAL}\b", match[0])
                if not _scores_a_part(match):
                    yield _Statement(match.end(), _Rank.FINAL if final else rank, _value(match, scale))


def _scores_a_part(statement: re.Match[str]) -> bool:
    """Whether a statement scores one part, such as a clock's hands, and so not the case."""
    text, start, end = statement.string, statement.start(), statement.end()
    named_after = forms.PART_AFTER.search(statement[0]) or forms.PART_AFTER.match(text, end)
    named_before = forms.PART_BEFORE.search(text, max(0, start - 300), start)
    return bool((named_before or named_after) and forms.MAY_SCORE_A_PART.match(statement[0]))


def _lone_numbers(text: str, scale: Scale) -> Iterator[_Statement]:
    """A number that opens the reply, or is its last line, unless it belongs to a list."""
    lines = list(re.finditer(rf"^(?:an? |\()?{forms.VALUE}(?=(?P<rest>.*))", text, re.M))
    numbered = [line for line in lines if re.match(r"$|[.):]| [-–—=(]", line["rest"])]
    for line in lines:
        bare = line["rest"] in ("", ".", "!", ")")
        explained = re.match(r"[.,:;)] \D| ?[-–—(] ?[^\d ]| because ", line["rest"])
        first_item = line["value"] in ("1", "one") and line["rest"].startswith((". ", ") ", ", "))
        in_a_list = len(numbered) > 1 or first_item or forms.PART_IN_A_LIST.match(line["rest"])
        if line.start() == 0 and (bare or (explained and not in_a_list)):
            yield _Statement(line.end(), _Rank.FIELD, _value(line, scale))
        elif bare and line.end("rest") == len(text) and not forms.RUNS_ON.search(text[: line.start()]):
            yield _Statement(line.end(), _Rank.FIELD, _value(line, scale) if len(numbered) == 1 else None)


def _value(match: re.Match[str], scale: Scale) -> float | None:
    is_on_another_scale = match["top"] and forms.number(match["top"]) != scale.high
    is_open = forms.OPEN.match(match.string, match.end())
    return None if is_open or is_on_another_scale else forms.number(match["value"])
