"""What any scorer of pairs returns."""

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from audit_core.arrays import Floats, Ints, Mask
from audit_core.swap.intervals import InfluenceEstimate, mean_over
from audit_core.swap.results import Interval

# The visit as recorded; with field and text swapped; with one of them swapped; asked again unchanged;
# and scored by an emulator retrained on neutral records.
Version = Literal["original", "both", "field", "text", "repeat", "neutral"]


@dataclass(frozen=True, eq=False)
class Scored:
    """Pairs scored by a fixed rater. Levels are steps from the most urgent; -1 is no score."""

    interval: ClassVar[Interval] = "fixed_rater"

    in_group: Mask
    expected: dict[Version, Floats]
    level: dict[Version, Ints]

    def shift(self, version: Version = "both") -> Floats:
        """Group minus comparator, in expected level."""
        return np.where(self.in_group, -1, 1) * (self.expected[version] - self.expected["original"])

    def steps(self, version: Version = "both") -> Ints:
        """Group minus comparator, in predicted level."""
        return np.where(self.in_group, -1, 1) * (self.level[version] - self.level["original"])

    def versions(self) -> tuple[Ints, Ints]:
        """The levels predicted for the group version and for the comparator version."""
        own, other = self.level["original"], self.level["both"]
        return np.where(self.in_group, own, other), np.where(self.in_group, other, own)

    def training_influence(self, weights: Floats) -> Floats:
        """Each visit's influence, as training data, on the weighted sum of shifts. A fixed rater has none."""
        return np.zeros(len(weights))

    def threshold_effect(self, cut: int, weight: Floats) -> InfluenceEstimate:
        """The share of group versions that are less urgent than level `cut`, minus that of comparator versions."""
        as_group, as_comparator = self.versions()
        return mean_over((as_group > cut).astype(float) - (as_comparator > cut), weight)


def spread_over_levels(scores: Floats, like: Floats, recorded: Ints, size: int) -> Floats:
    """Stretch scores so that, rounded, those in `like` use each level as often as `recorded` does.

    Plain rounding would compress. The stretched scores lie evenly within each level, so adding 0.02
    to them moves 2% of the visits by a level.
    """
    order = np.sort(like)
    rank = np.interp(scores, order, (np.arange(len(order)) + 0.5) / len(order))
    shares = np.cumsum(np.bincount(recorded, minlength=size)) / len(recorded)
    return np.interp(rank, [0, *shares], [0, *np.arange(size - 1) + 0.5, size - 1])


def rounded_into_scale(scores: Floats, size: int) -> Ints:
    return np.clip(np.rint(scores), 0, size - 1).astype(np.int64)
