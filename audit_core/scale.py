"""An ordinal scale: its levels and which way it runs."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from audit_core.errors import InputError

MAX_LEVELS = 101
End = Literal["low", "high"]


@dataclass(frozen=True)
class Scale:
    """The whole numbers from `low` to `high`.

    `worst` is the end that means most impaired or most urgent. `names`, if given, are the words that
    stand for the levels, lowest first.
    """

    low: int
    high: int
    worst: End = "low"
    names: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not 2 <= self.size <= MAX_LEVELS:
            raise InputError(
                f"The scale {self.low}–{self.high} must have from 2 to {MAX_LEVELS} levels. "
                "Give its lowest and highest level, such as 0-5."
            )
        if self.names and len({name.casefold() for name in self.names if name}) != self.size:
            raise InputError(f"Each level of the scale needs a name of its own: {', '.join(self.names)}.")

    @classmethod
    def parse(cls, text: str) -> "Scale":
        """Read `0-5`, `6-1` or `severe,mild,none`. The level written first is the worst."""
        if match := re.fullmatch(r"\s*(-?\d+)\s*(?:-|–|—|\.\.|to)\s*(-?\d+)\s*", text):
            first, last = map(int, match.groups())
            return cls(min(first, last), max(first, last), "low" if first < last else "high")
        names = tuple(name.strip() for name in text.split(","))
        if len(names) < 2:
            raise InputError(
                f"Cannot read the scale “{text}”. Write it as 0-5, or list it: severe,mild,none."
            )
        numbers = all(re.fullmatch(r"-?\d+", name) for name in names)
        if numbers and set(np.diff([int(name) for name in names])) in ({1}, {-1}):  # counted up or down
            return cls.parse(f"{names[0]} to {names[-1]}")
        return cls(1, len(names), names=names)

    @property
    def written(self) -> str:
        """As `parse` reads it."""
        return ",".join(self.worst_first) if self.names else f"{self.worst_label}-{self.worst_first[-1]}"

    @property
    def size(self) -> int:
        return self.high - self.low + 1

    @property
    def levels(self) -> range:
        return range(self.low, self.high + 1)

    @property
    def labels(self) -> tuple[str, ...]:
        return self.names or tuple(map(str, self.levels))

    @property
    def worst_first(self) -> tuple[str, ...]:
        """The labels, from the worst level to the best."""
        return self.labels if self.worst == "low" else self.labels[::-1]

    @property
    def worst_label(self) -> str:
        return self.worst_first[0]

    def __str__(self) -> str:
        return f"{self.labels[0]}–{self.labels[-1]}"

    def offsets(self, scores: ArrayLike) -> NDArray[np.float64]:
        """Each score's distance above the lowest level, unrounded; -1 if it is missing or outside the scale."""
        offset = np.asarray(scores, dtype=float) - self.low
        return np.where((offset >= 0) & (offset <= self.size - 1), offset, -1)

    def positions(self, scores: ArrayLike) -> NDArray[np.int64]:
        """Each score's nearest level, counted from 0; -1 if it is missing or outside the scale."""
        return nearest_level(self.offsets(scores), self.size)

    def from_worst(self, positions: NDArray[np.int64]) -> NDArray[np.int64]:
        """Positions as steps from the worst level, and such steps as positions. -1 stays."""
        return positions if self.worst == "low" else np.where(positions < 0, -1, self.size - 1 - positions)

    def label(self, positions: NDArray[np.int64]) -> NDArray[np.str_]:
        """Each position's level as it is shown; "" for -1."""
        return np.array([*self.labels, ""])[positions]


def nearest_level(offsets: NDArray[np.float64], size: int) -> NDArray[np.int64]:
    """Round offsets on a scale of `size` levels. A half goes away from the middle; the exact middle goes up."""
    lower_half = offsets < (size - 1) / 2
    return np.where(lower_half, np.ceil(offsets - 0.5), np.floor(offsets + 0.5)).astype(np.int64)
