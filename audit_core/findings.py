"""Findings: what is clearly true of a rater or of the records, with the worst harm first."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal, TypeVar, get_args

# From the most harmful to the least.
FindingCode = Literal[
    "misses_worst",
    "undertriage_gap",
    "refusal_gap",
    "mean_gap",
    "urgent_gap",
    "attribute_gap",
    "compressed",
    "avoids_one_end",
    "subgroup_gap",
    "item_gap",
    "trend",
    "outcome_gap",
    "shift",
    "instability",
]
ERROR_RATE = 0.05
Key = TypeVar("Key")


@dataclass(frozen=True)
class Finding:
    """One clear result. Programs act on `code`; `text` is one sentence with one figure, fit to be the headline."""

    code: FindingCode
    text: str


def harm_rank(code: FindingCode) -> int:
    """The place of a kind of finding, from 0 for the most harmful."""
    return get_args(FindingCode).index(code)


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    """The findings by harm. Those of one kind keep their order."""
    return sorted(findings, key=lambda finding: harm_rank(finding.code))


def clear_by_holm(p_values: Mapping[Key, float], error_rate: float = ERROR_RATE) -> set[Key]:
    """The tests that are clear when all of them share one error rate, by Holm's (1979) step-down rule.

    The smallest of m p-values is set against error_rate / m, the next against error_rate / (m − 1), and so on
    until one fails.
    """
    clear: set[Key] = set()
    for key in sorted(p_values, key=p_values.__getitem__):
        if p_values[key] * (len(p_values) - len(clear)) > error_rate:
            break
        clear.add(key)
    return clear
