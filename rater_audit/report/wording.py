"""Numbers and terms, as people read them."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeVar

from audit_core.estimate import Estimate

Format = Callable[[float], str]
NOTHING = "—"
NOT_CHANCE = "That is unlikely to be chance."
INTERVALS = "Lines and brackets are 95% intervals."
BRACKETS = "Brackets give the likely range (95% interval)."
T = TypeVar("T")


def number(value: float, digits: int = 2) -> str:
    """A small figure gets more digits, so that it never reads as zero."""
    while 1e-9 < abs(value) < 10**-digits and digits < 4:
        digits += 1
    return f"{round(value, digits) + 0.0:,.{digits}f}".replace("-", "−")


def signed(value: float, digits: int = 2) -> str:
    return f"+{number(value, digits)}" if value > 1e-9 else number(value, digits)


def percent(share: float) -> str:
    return f"{number(100 * share, 1 if 0.9945 < share < 1 else 0)}%"


def precise_percent(share: float) -> str:
    return f"{number(100 * share, 1)}%"


def points(share: float) -> str:
    return signed(100 * share, 1)


def format_small(value: float) -> str:
    return signed(value, 3)


def whole(value: float) -> str:
    return number(round(value), 0)


def format_estimate(estimate: Estimate, form: Format = number, unit: str = "") -> str:
    """`0.73 (0.58 to 0.88)`."""
    if estimate.value is None:
        return NOTHING
    if estimate.low is None or estimate.high is None:
        return form(estimate.value) + unit
    return f"{form(estimate.value)}{unit} ({form(estimate.low)} to {form(estimate.high)})"


def max_abs_bound(estimate: Estimate) -> float:
    """The largest size that the interval allows."""
    return max(abs(estimate.low or 0), abs(estimate.high or 0))


def larger_first(sides: tuple[T, T], difference: Estimate) -> tuple[T, T]:
    """Two things with the larger first, where `difference` is the first minus the second."""
    return sides if (difference.value or 0) > 0 else (sides[1], sides[0])


def joined(parts: Iterable[str], most: int = 4) -> str:
    """`a, b and c`. A list that is longer than `most` ends with a count."""
    items = list(parts)
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1} more"]
    return every(items)


def every(parts: Iterable[str], last: str = "and") -> str:
    """`a, b and c`, with none left out."""
    items = list(parts)
    return f" {last} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def series(phrases: Sequence[str], last: str) -> str:
    """`a; b; or c`, for phrases that have commas of their own."""
    return "; ".join([*phrases[:-1], f"{last} {phrases[-1]}"] if len(phrases) > 1 else phrases)


def quoted(names: Iterable[str]) -> str:
    """`“a”, “b” and “c”`. A long list ends with a count."""
    return joined(f"“{name}”" for name in names)


def paragraph(*sentences: str) -> str:
    """The sentences one after another. An empty one is left out."""
    return " ".join(filter(None, sentences))


def capital(sentence: str) -> str:
    return sentence[:1].upper() + sentence[1:]


def uncapital(sentence: str) -> str:
    """A sentence or a label as it reads inside another sentence. An abbreviation such as "LLM" stays."""
    return sentence if sentence[1:2].isupper() else sentence[:1].lower() + sentence[1:]


def for_subject(name: str, sentence: str) -> str:
    """`For “model a”, the same item was …`."""
    return f"For “{name}”, {uncapital(sentence)}"


class Measure(NamedTuple):
    """How a measure is named, explained and written. `ideal` is where a picture draws its dashed line."""

    title: str
    meaning: str
    form: Format = number
    ideal: float | None = None

    @property
    def is_share(self) -> bool:
        return self.form is percent


MEASURES = {
    "mae": Measure("Average miss", "how many levels a score is off, on average (MAE)", ideal=0),
    "exact": Measure("Exactly right", "scores equal to the reference", percent),
    "within_one": Measure("Within one", "scores at most one level off", percent),
    "kappa_quadratic": Measure("Kappa", "agreement, from 0 for chance to 1 for perfect (quadratic)"),
    "mean_error": Measure("Mean error", "the rater's score minus the reference's, on average", signed, 0),
    "slope": Measure("Slope", "the rise in score for one reference level; noise alone lowers it", ideal=1),
    "spread_ratio": Measure("Spread", "how widely the scores vary, with the reference as 1", ideal=1),
    "endpoint_recall": Measure("Ends caught", "lowest and highest cases that were scored exactly", percent),
    "toward_centre": Measure(
        "Misses inward", "misses on inner levels that point to the middle", percent, 0.5
    ),
}


def explained(keys: Iterable[str]) -> str:
    return " ".join(f"{MEASURES[key].title}: {MEASURES[key].meaning}." for key in keys)
