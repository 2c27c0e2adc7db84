"""The data of each kind of chart. `plotly_figures` draws them for pages and reports, and `slides` for PowerPoint.

A `place` is a position in the palette, which decides a colour and a symbol. `GREY` marks context.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from audit_core.estimate import Estimate
from rater_audit.report.wording import Format, number, percent

# Okabe and Ito's colours and two of Tol's, which people with any common colour blindness tell apart.
_PALETTE = ("0072B2", "E69F00", "009E73", "D55E00", "CC79A7", "56B4E9", "999933", "AA4499")
GREY, BLUE, ORANGE, GREEN, RED = -1, 0, 1, 2, 3
Points = Sequence[tuple[float, float]]


class Colour(NamedTuple):
    """A colour of the palette. As text, it is CSS."""

    place: int
    opacity: float = 1

    @property
    def channels(self) -> bytes:
        """Red, green and blue."""
        return bytes.fromhex("8A9099" if self.place == GREY else _PALETTE[self.place % len(_PALETTE)])

    def __str__(self) -> str:
        return f"rgba({','.join(map(str, self.channels))},{self.opacity})"


class Series(NamedTuple):
    """One value for each label of a bar or line chart."""

    name: str
    place: int
    values: Sequence[Estimate]


def counts_series(name: str, place: int, counts: Iterable[float]) -> Series:
    """A series of counts, which have no intervals."""
    return Series(name, place, list(map(Estimate.of, counts)))


class Facet(NamedTuple):
    """One measure of a forest plot, with a value for each row. A dashed line stands at `mark`."""

    title: str
    values: Sequence[Estimate]
    form: Format = number
    mark: float | None = 0
    is_share: bool = False


class Step(NamedTuple):
    """A date that parts a run chart, and the figure on each side of it. A side with too few cases has no value."""

    date: str
    position: float  # among the labels: 0 is the middle of the first period, and 0.5 its end
    before: Estimate
    after: Estimate


class Cell(NamedTuple):
    """One cell of a heatmap: what it shows, what it means in words, and its shade."""

    text: str
    about: str
    colour: Colour


@dataclass(frozen=True)
class Heatmap:
    """Counts of levels against levels. Rows run upward, and `axes` names the rows and then the columns."""

    counts: list[list[int]]
    labels: Sequence[str]
    axes: tuple[str, str]
    place: int = BLUE
    show_shares: bool = False

    @property
    def labelled(self) -> bool:
        """Whether the cells are few enough to hold a number each."""
        return len(self.labels) <= 12

    @property
    def row_shares(self) -> list[list[float]]:
        """Each count as a share of its row. That decides the shade, so that rare levels show."""
        return [[count / max(sum(row), 1) for count in row] for row in self.counts]

    @property
    def cells(self) -> list[list[Cell]]:
        return [
            [self._cell(row, column, share) for column, share in enumerate(shares)]
            for row, shares in enumerate(self.row_shares)
        ]

    def _cell(self, row: int, column: int, share: float) -> Cell:
        count = self.counts[row][column]
        about = f"{self.axes[0]} {self.labels[row]}, {self.axes[1].lower()} {self.labels[column]}: {count:,}"
        if not count:
            return Cell("", about, Colour(GREY, 0.07))
        text = percent(share) if self.show_shares else f"{count:,}"
        return Cell(text, about, Colour(self.place, round(0.1 + 0.6 * share, 2)))


@dataclass(frozen=True)
class Bars:
    """Upright bars, side by side at each label. `axes` names the labels and then the values."""

    series: Sequence[Series]
    labels: Sequence[str]
    axes: tuple[str, str]


@dataclass(frozen=True)
class Lines:
    """A line with intervals for each series, beside a dashed guide: the diagonal, or else zero."""

    series: Sequence[Series]
    labels: Sequence[str]
    axes: tuple[str, str]
    diagonal: bool = False
    legend: bool = True
    step: Step | None = None


@dataclass(frozen=True)
class Curves:
    """Shares against sizes, on a logarithmic axis, with a dashed line at the share `mark`."""

    points: dict[str, list[tuple[int, float]]]
    axes: tuple[str, str]
    mark: float


@dataclass(frozen=True)
class Tradeoffs:
    """Counts against shares: a line of options, beside the points before and after a choice. `names` label the three."""

    options: list[tuple[float, float]]
    before: tuple[float, float]
    after: tuple[float, float]
    names: tuple[str, str, str]
    axes: tuple[str, str]

    def series(self) -> dict[str, tuple[Colour, Points]]:
        """The colour and points of the line and of the two single points, by name."""
        drawn = (Colour(BLUE), self.options), (Colour(RED), [self.before]), (Colour(GREEN), [self.after])
        return dict(zip(self.names, drawn, strict=True))


@dataclass(frozen=True)
class Forest:
    """A point with its interval for each row, in each facet."""

    rows: Sequence[str]
    places: Sequence[int]
    facets: Sequence[Facet]
    hollow: Sequence[bool] = ()  # rows with too few cases to judge
    band: tuple[float, float] | None = None  # a shaded range of values, whose ends may be infinite

    def is_hollow(self, row: int) -> bool:
        return row < len(self.hollow) and self.hollow[row]


@dataclass(frozen=True)
class IconArray:
    """1,000 people as dots, of whom the first `marked` are coloured. `names` label the marked and the others."""

    marked: int
    names: tuple[str, str]

    def series(self) -> dict[str, tuple[Colour, Points]]:
        """The colour and dots of the marked and of the others, by name, on a grid of 40 by 25."""
        dots = [(person % 40, -(person // 40)) for person in range(1000)]
        drawn = (Colour(RED), dots[: self.marked]), (Colour(GREY, 0.35), dots[self.marked :])
        return dict(zip(self.names, drawn, strict=True))


Plot = Heatmap | Bars | Lines | Curves | Tradeoffs | Forest | IconArray
