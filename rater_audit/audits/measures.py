"""The measures that a criterion can name: the figures of a frozen result, by their dotted JSON key."""

import difflib
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, is_dataclass
from functools import cache
from types import UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

from audit_core.comparison.figures import AnyAudit
from audit_core.estimate import Estimate
from audit_core.scores.results import RaterResult, ScoreAudit
from audit_core.swap.model import ModelAudit, ModelResult
from audit_core.swap.paired import PairedAudit
from rater_audit.text import listed

_NO_MEASURES = {
    *("scale", "seed", "provenance", "positions", "view", "criteria", "calibration", "failures"),
    *("rule", "tradeoff", "sketches", "fingerprint"),
    *("scores", "gaps"),  # a model audit's raters repeat their figures
    *("clear_checks", "sign_test", "change_at"),
    "pairs_only_shift",  # in saved audits, with too narrow an interval
}
_ITEM_NAMES = ("level", "added")  # an item of a JSON list goes by this key's value: by_threshold.2.gap
_LISTED_IN_FULL = 30


@dataclass(frozen=True)
class Measurement:
    """One figure of an audit. It is None where the audit did not measure it, or anything below it."""

    rater: str | None
    measure: str
    value: Estimate | float | None
    too_few: bool  # it belongs to a result, or to a part of one, whose verdict is `too_few`

    @property
    def estimate(self) -> Estimate:
        """The value, with an interval of no width if it is a plain number."""
        return (
            self.value if isinstance(self.value, Estimate) else Estimate(self.value, self.value, self.value)
        )


def raters_of(audit: AnyAudit) -> Mapping[str, RaterResult | ModelResult | PairedAudit]:
    """The parts of an audit that are judged apart: its raters, or the values that a paired table is audited by."""
    if isinstance(audit, ScoreAudit | ModelAudit):
        return audit.raters
    return audit.by if isinstance(audit, PairedAudit) else {}


def measurements(audit: AnyAudit) -> list[Measurement]:
    """Every figure of the audit. A rater's figures are named without `raters.NAME.` or `by.NAME.`."""
    of_audit = {key: value for key, value in vars(audit).items() if key not in ("raters", "by")}
    few = getattr(audit, "verdict", None) == "too_few"
    of_raters = [found for name, part in raters_of(audit).items() for found in _walk(part, name, (), False)]
    return [*of_raters, *_walk(of_audit, None, (), few)]


@cache
def possible_measures(kind: type) -> tuple[str, ...]:
    """The measures that an audit of this class can have, with `*` for a name that comes from the data."""
    names = list(_declared(kind, (), ()))
    if kind in (ScoreAudit, ModelAudit):
        of_rater = list(_declared(RaterResult if kind is ScoreAudit else ModelResult, (), ()))
        names = [*of_rater, *(name for name in names if not name.startswith("raters."))]
    return tuple(name for name in names if not name.startswith("by."))


def right_names(measure: str, names: Iterable[str]) -> str:
    """Sentences that offer the closest of `names`, and list those that start as `measure` rightly does."""
    names = list(dict.fromkeys(names))
    parts = measure.split(".")
    prefixes = ("".join(f"{part}." for part in parts[:depth]) for depth in reversed(range(len(parts))))
    prefix = next((start for start in prefixes if any(name.startswith(start) for name in names)), "")
    below = [name.removeprefix(prefix) for name in names if name.startswith(prefix)]
    if len(below) > _LISTED_IN_FULL:
        below = list(dict.fromkeys(re.sub(r"\..*", ".…", name) for name in below))
    close = difflib.get_close_matches(measure, names, n=1)
    hint = f"The closest is {listed(close)}. " if close else ""
    return f"{hint}The measures are: {', '.join(prefix + name for name in below)}."


def _walk(node: Any, rater: str | None, path: tuple[str, ...], too_few: bool) -> Iterator[Measurement]:
    if isinstance(node, Estimate):
        yield Measurement(rater, ".".join(path), node, too_few)
    elif is_dataclass(node):
        made = {key: child for key, child in vars(node).items() if child is not None or "calibrat" not in key}
        yield from _walk(made, rater, path, too_few or made.get("verdict") == "too_few")
    elif isinstance(node, list):
        named = {str(getattr(item, key)): item for item in node for key in _ITEM_NAMES if hasattr(item, key)}
        yield from _walk(named, rater, path, too_few)
    elif isinstance(node, dict):
        for key, child in node.items():
            if key not in _NO_MEASURES:
                yield from _walk(child, rater, (*path, key), too_few)
    elif node is None or (isinstance(node, int | float) and not isinstance(node, bool)):
        yield Measurement(rater, ".".join(path), node, too_few)


def _declared(kind: Any, path: tuple[str, ...], within: tuple[Any, ...]) -> Iterator[str]:
    """The dotted keys that a type annotation allows. A result may hold its own kind once, as `calibrated`."""
    origin, arguments = get_origin(kind), get_args(kind)
    if kind in (Estimate, int, float):
        yield ".".join(path)
    elif origin in (Union, UnionType):
        yield from _declared(arguments[0], path, within)
    elif origin is dict or (origin is list and _has_item_name(arguments[0])):
        yield from _declared(arguments[-1], (*path, "*"), within)
    elif is_dataclass(kind) and within.count(kind) < 2:
        for key, child in get_type_hints(kind).items():
            if key not in _NO_MEASURES:
                yield from _declared(child, (*path, key), (*within, kind))


def _has_item_name(kind: Any) -> bool:
    return is_dataclass(kind) and any(key in get_type_hints(kind) for key in _ITEM_NAMES)
