"""Drawings as read and cleaned, with their reference scores."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from audit_core.arrays import Floats
from audit_core.notice import Notice
from audit_core.provenance import Provenance
from audit_core.scale import Scale
from rater_audit.study.apply.scorers import SETTLED
from rater_audit.study.model import SHULMAN
from rater_audit.study.rubrics import TOTAL, Rubric, rubric_on

Points = dict[str, float]  # one scorer's for one drawing: the score under TOTAL, and any items by name


@dataclass(frozen=True)
class Drawing:
    """One image, as every rater sees it."""

    name: str  # unique in its set: the path inside the folder or zip
    png: bytes  # upright, on white, cropped to the clock, no metadata, scaled down
    reference: float | None  # of a panel, its median
    cluster: int  # equal for duplicates and for one patient, who must share a fold
    digest: str = ""  # SHA-256 of the page's pixels before cleaning, whatever its name or crop


@dataclass(frozen=True, eq=False)
class Drawings:
    """A set of drawings, with what went wrong in reading and labelling it."""

    items: tuple[Drawing, ...]
    unreadable: dict[str, str] = field(default_factory=dict)  # file name -> why
    scale: Scale = SHULMAN
    provenance: Provenance = field(default_factory=Provenance)
    unscored: dict[str, str] = field(default_factory=dict)  # drawing name -> why it has no reference
    unmatched: tuple[str, ...] = ()  # labels that named no single drawing
    notices: tuple[Notice, ...] = ()  # these problems as counts, since a name can identify a person
    points: dict[str, dict[str, Points]] = field(
        default_factory=dict
    )  # a table's, by scorer and drawing name
    table_raters: tuple[str, ...] = ()  # those of its scorers who are audited; the others give the reference
    left_out: dict[str, int] = field(default_factory=dict)  # how many `without` took out, by reason
    groups: dict[str, dict[str, str]] = field(default_factory=dict)  # column -> drawing name -> its group
    chosen_rubric: Rubric | None = None  # by the user, or by the layout of the labels
    # What `with_labels` needs to score the set afresh:
    folder: str = ""  # the folder or zip that holds every drawing
    tables: dict[str, bytes] = field(default_factory=dict)  # table files that lay among the drawings
    reading: Provenance = field(default_factory=Provenance)  # the part of `provenance` owed to no labels

    @property
    def members(self) -> list[str]:
        """The scorers of the labels table who give the reference."""
        return [scorer for scorer in self.points if scorer not in (*self.table_raters, SETTLED)]

    @property
    def panel(self) -> list[str]:
        """The members, if there are several."""
        return self.members if len(self.members) > 1 else []

    @property
    def rubric(self) -> Rubric | None:
        """The rubric that describes the levels of the scale, if any does."""
        return rubric_on(self.scale, self.chosen_rubric)

    @property
    def item_scales(self) -> dict[str, Scale]:
        """Of the rubric's items, if it has any."""
        return self.chosen_rubric.item_scales if self.chosen_rubric else {}

    @property
    def subject(self) -> str:
        """What the pictures show."""
        return self.chosen_rubric.drawing if self.chosen_rubric else "clock"

    @property
    def are_clocks(self) -> bool:
        return self.chosen_rubric is None or self.chosen_rubric.is_for_clocks

    @property
    def problems(self) -> dict[str, str]:
        """What is wrong, by file name or label. Show it only where single cases may be shown."""
        unreadable = {name: f"unreadable. {why}" for name, why in self.unreadable.items()}
        problems = unreadable | self.unscored
        for label in self.unmatched:
            problems.setdefault(label, "a label that names no single drawing")
        return problems

    def scores_on(self, part: str) -> dict[str, Floats]:
        """Each scorer's TOTAL or one item for every drawing, NaN for none. An item lacks those who never gave it."""
        return {
            scorer: np.array([own.get(item.name, {}).get(part, np.nan) for item in self.items])
            for scorer, own in self.points.items()
            if part == TOTAL or any(part in points for points in own.values())
        }

    def without(self, reason: str, is_left_out: Callable[[Drawing], bool]) -> "Drawings":
        """The set less some drawings, which stay counted under `reason`."""
        kept = tuple(item for item in self.items if not is_left_out(item))
        return replace(self, items=kept, left_out=self.left_out | {reason: len(self.items) - len(kept)})


def merge_clusters(clusters: Sequence[int], keys: Iterable[Hashable | None]) -> list[int]:
    """Cluster numbers after joining the drawings that share a key, such as a patient. None joins nothing."""
    sets = DisjointSet(clusters)
    first: dict[Hashable, int] = {}
    for cluster, key in zip(clusters, keys, strict=True):
        if key is not None:
            sets.merge(first.setdefault(key, cluster), cluster)
    return [sets[cluster] for cluster in clusters]
