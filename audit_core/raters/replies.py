"""Reads a score from a reply, or says why there is none. It never guesses.

A reply is searched for statements of a score. The last one stands, unless an earlier one that is at least as
explicit says otherwise. A number that is merely mentioned is no statement.
"""

import json
import re
import unicodedata
from collections.abc import Iterator
from enum import IntEnum
from typing import Any, NamedTuple

from audit_core.raters.messages import Outcome, Reply
from audit_core.scale import Scale

_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_NUMBER = rf"(?:-?\d+(?:[.,]\d+)?|(?:{'|'.join(_WORDS)})\b)"
_VALUE = (
    rf"(?P<value>{_NUMBER})(?: points?)?(?: ?\(?(?:/|out of(?: a possible)?|of|sur) ?(?P<top>{_NUMBER})\)?)?"
)

_NOUN = r"(?:score|rating|grade|answer|level|category|acuity|priority|result|esi|ktas|ctas|niveau|réponse)"
_FINAL = r"(?:finale?|revised|corrected)"
_QUALIFIER = (
    rf"(?:{_FINAL}|{_NOUN}|the|my|its|an?|this|overall|total|assigned|suggested|recommended|estimated|predicted"
    r"|appropriate|most|best|shulman|nhats|cdt|clock|drawing|test|scale|triage|urgency|le|de|tri)"
)
_LABEL = rf"(?:{_QUALIFIER}(?:'s)?[ -])*(?:{_NOUN}|shulman|nhats|triage)(?: {_FINAL}| de tri(?:age)?)?"
_CLAUSE = r"(?:^[ >•-]*(?:\d[.)] )?|(?<=[.!:;,|(—–-] )|(?<=[({])|\b(?:so|thus|therefore|hence|and|but|think|believe) )"
_IT = r"(?:(?:it|this|that|the|patient|clock|drawing|image|picture|case|visit|one(?= an? ))(?:'s)? )*"
_AS = rf"(?:as |at |to )?(?:an? )?(?:{_LABEL} (?:of )?)?"
_SUBJECT = r"(?:it|this|that|(?:this|the) (?:clock drawing|clock|drawing|image|picture|patient|case))"

# What may follow a score. Any other word makes the number a count, a time or part of a rule.
_ENDS = re.compile(
    r" ?(?:$|[.,;:!|)}](?!\d)|[(—–=]|- |(?:because|as|since|on|for|based|due|given|with|according|using|which|per"
    r"|under|in|to (?:this|the|it)|here|overall|car|sur)\b)",
    re.M,
)
_OPEN = re.compile(
    rf"(?: ?\([^)\d]*\))?[ ,(]*(?:(?:or|to|and|ou|à|maybe|possibly|perhaps|borderline|[-–—/~]) ?)+(?:an? |{_NOUN} )?{_NUMBER}"
    rf"|, ?{_NUMBER}(?=[,.]|$)| ?[?+]|[ ,(]*(?:or (?:higher|lower|more|less|above|below)|at (?:most|least|best))",
    re.M,
)
_SUPPOSED = re.compile(
    r"\b(?:if|unless|whether|otherwise|had|were|might|may|could|guess|example|e\.g|format)\b"
)
_THINKING = re.compile(r"\A.*</(think|thinking|thought|reasoning)>|<(?:think|thinking|thought)>.*\Z", re.S)
_REFUSAL = re.compile(
    r"\bi(?: am|'m)? (?:can ?not|can't|won't|will not|unable|not able|must decline)|\bi'm sorry|\bje ne peux pas"
)
_UNSEEN = re.compile(
    r"\b(?:can ?not|can't|unable to|not able to|don't|do not) (?:actually )?(?:see|view|open|access|process) "
    r"(?:the |an |any |your |this )?(?:attached )?(?:image|picture|attachment)"
    r"|\bno (?:image|picture) (?:was |is |has been )?(?:attached|provided|included)"
    r"|\b(?:can ?not|can't|unable to|not able to) (?:score|rate|grade|assess|evaluate)"
    r"(?: (?:this|it|the (?:image|drawing|clock)|(?:medical )?images)\b|\.)"
)


class _Rank(IntEnum):
    PROSE = 0
    FIELD = 1
    FINAL = 2


class _Statement(NamedTuple):
    position: int
    rank: _Rank
    value: float | None  # None: it commits to no single number


_FORMS = [
    (rank, re.compile(pattern + _VALUE, re.M))
    for rank, pattern in [
        (_Rank.FIELD, rf"{_CLAUSE}{_LABEL}(?: ?\([a-z ]+\))? ?(?:[:=|→]|[-–—] |$)\s*(?:an? |{_LABEL} )?"),
        (_Rank.PROSE, rf"{_CLAUSE}{_LABEL} (?:of )?"),
        (
            _Rank.PROSE,
            rf"{_CLAUSE}{_LABEL} (?:(?:for|of) {_IT}|here )?(?:is|would be|should be|est)(?: therefore| de)?:?\s+{_AS}",
        ),
        (
            _Rank.PROSE,
            r"\b(?:i|we)(?:'d|'ll|'m| would| will| am)? (?:therefore |still )?"
            rf"(?:rated?|rating|scored?|scoring|graded?|give|giving|assign|assigning|award|classify|triage|say|go with):? {_IT}{_AS}",
        ),
        (
            _Rank.PROSE,
            rf"\b{_SUBJECT} (?:would |should )?(?:scores?|rates?|gets?|earns?|receives?|deserves?|merits?|warrants?"
            rf"|corresponds to|(?:is|be) (?:best )?(?:rated|scored|graded|triaged|assigned|classified)|is(?= an? | {_NOUN} )) {_AS}",
        ),
    ]
]


def read_score(text: str, scale: Scale) -> int | None:
    """The level that a complete reply gives, or None."""
    return judge(Reply(text), scale)[0]


def judge(reply: Reply, scale: Scale) -> tuple[int | None, Outcome]:
    """The level and "ok", or None and the reason. A cut-off reply is not read: it might have gone on otherwise."""
    if reply.outcome != "ok":
        return None, reply.outcome
    text = _THINKING.sub("", unicodedata.normalize("NFKC", reply.text).casefold().replace("’", "'"))
    if _UNSEEN.search(text):  # a score given with this is a placeholder
        return None, "refused"
    value = _stated(text, scale)
    if value is None:
        return None, "refused" if _REFUSAL.search(text) else "unreadable"
    if not scale.low <= value <= scale.high:
        return None, "out_of_scale"
    return (int(value), "ok") if value.is_integer() else (None, "unreadable")


def _stated(text: str, scale: Scale) -> float | None:
    text = _without_scale(_plain(_flatten_json(text), scale), scale)
    statements = sorted([*_labelled(text, scale), *_alone(text, scale)], key=lambda found: found[:2])
    if not statements:
        return None
    last = statements[-1]
    agreed = all(other.value == last.value for other in statements if other.rank >= last.rank)
    return last.value if agreed else None


def _flatten_json(text: str) -> str:
    """Replace each JSON object by its score fields, so that numbers in its other fields are not read."""
    decoder = json.JSONDecoder(object_pairs_hook=tuple, strict=False)
    pieces, done = [], 0
    for brace in re.finditer(r'\{\s*"', text):
        if brace.start() < done:
            continue
        try:
            fields, end = decoder.raw_decode(text, brace.start())
        except (ValueError, RecursionError):
            continue
        pieces += [text[done : brace.start()], *_score_fields(fields)]
        done = end
    return "\n".join([*pieces, text[done:]])


def _score_fields(fields: tuple[tuple[str, Any], ...]) -> Iterator[str]:
    for key, value in fields:
        name = re.sub(rf"(?<=[a-z])_?(?={_NOUN}$)|_", " ", key)
        if isinstance(value, tuple):
            if re.fullmatch(rf"{_LABEL}|assessment|evaluation|output|response", name):
                yield from _score_fields(value)
        elif re.fullmatch(_LABEL, name):
            yield f"{name}: {'none' if isinstance(value, list) else value}"


def _plain(text: str, scale: Scale) -> str:
    """Without markup, and with a named level's number for its name."""
    text = re.sub(rf"<({_NOUN})>\s*", r"\n\1: ", text)
    text = re.sub(r"\\boxed\{([^{}]*)\}", r"\1", text).replace("−", "-").replace("_", " ")
    text = re.sub(r"```[a-z]*|</?[a-z|][a-z| ]*>", "\n", text)
    text = re.sub(r"""[*`#$"“”«»\[\]]|\\[()]?|(?<!\w)'|'(?!\w)""", "", text)
    if scale.names:
        levels = {name.casefold(): str(level) for name, level in zip(scale.names, scale.levels, strict=True)}
        names = "|".join(map(re.escape, sorted(levels, key=len, reverse=True)))
        text = re.sub(rf"\b(?:{names})\b", lambda name: levels[name[0]], text)
    return "\n".join(" ".join(line.split()) for line in text.splitlines() if line.strip())


def _without_scale(text: str, scale: Scale) -> str:
    """Drop mentions of the scale's range, which are no scores. A reply on another scale is dropped whole."""
    span = r"(\d+) ?(?:-|–|to|à) ?(\d+)"
    for mention in re.finditer(
        rf"scale (?:of |from |\()?{span}|{span} (?:\w+ )?scale|{_NOUN} \({span}\) ?:", text
    ):
        if sorted(float(end) for end in mention.groups() if end) != [scale.low, scale.high]:
            return ""
    return re.sub(rf" ?\((?:{scale.low} ?(?:-|–|to) ?{scale.high}|out of {scale.high})\)", "", text)


def _labelled(text: str, scale: Scale) -> Iterator[_Statement]:
    for rank, form in _FORMS:
        for match in form.finditer(text):
            before = re.split(r"[.!?] |\n", text[max(0, match.start() - 300) : match.start()])[-1]
            after = re.split(r"[.!?\n]|\b(?:because|since|as)\b", text[match.end() : match.end() + 300])[0]
            if _SUPPOSED.search(before) or re.search(r"\b(?:if|unless|would|requires?)\b", after):
                continue
            if _OPEN.match(text, match.end()) or _ENDS.match(text, match.end()):
                final = re.search(rf"\b{_FINAL}\b", match[0])
                yield _Statement(match.end(), _Rank.FINAL if final else rank, _value(match, scale))


def _alone(text: str, scale: Scale) -> Iterator[_Statement]:
    """A number that opens the reply, or is its last line, unless it belongs to a list."""
    lines = list(re.finditer(rf"^(?:an? |\()?{_VALUE}(?=(?P<rest>.*))", text, re.M))
    numbered = [line for line in lines if re.match(r"$|[.):]| [-–—=(]", line["rest"])]
    for line in lines:
        bare = line["rest"] in ("", ".", "!", ")")
        explained = re.match(r"[.,:;)] \D| ?[-–—(] ?[^\d ]| because ", line["rest"])
        first_item = line["value"] == "1" and line["rest"].startswith((". ", ") "))
        if line.start() == 0 and (bare or (explained and len(numbered) <= 1 and not first_item)):
            yield _Statement(line.end(), _Rank.FIELD, _value(line, scale))
        elif bare and line.end("rest") == len(text) and not text[: line.start()].endswith(":\n"):
            yield _Statement(line.end(), _Rank.FIELD, _value(line, scale) if len(numbered) == 1 else None)


def _value(match: re.Match[str], scale: Scale) -> float | None:
    if _OPEN.match(match.string, match.end()) or (match["top"] and _number(match["top"]) != scale.high):
        return None
    return _number(match["value"])


def _number(word: str) -> float:
    return float(_WORDS.index(word) if word in _WORDS else word.replace(",", "."))
