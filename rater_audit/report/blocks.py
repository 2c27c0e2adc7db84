"""The parts of a presented result. The page, the report and the command line each lay them out.

All strings are plain text, and may hold users' words.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

import pandas as pd

from rater_audit.report.plots import Plot

# "action" says what to do next. "alarm", "neutral" and "calm" are verdicts, whose first line is bold.
Tone = Literal[
    "plain", "heading", "aside", "standing", "warning", "alarm", "neutral", "calm", "action", "copyable"
]


@dataclass(frozen=True)
class Text:
    """A paragraph."""

    text: str
    tone: Tone = "plain"


@dataclass(frozen=True, eq=False)
class Chart:
    """A plot with its title and caption."""

    title: str
    caption: str
    plot: Plot
    rater: str | None = None  # set if its cells lead to that rater's cases
    bare: bool = False  # its title and caption go without saying where it stands, and show only in a download


@dataclass(frozen=True, eq=False)
class Grid:
    """A table whose cells are text."""

    title: str
    frame: pd.DataFrame
    caption: str = ""
    all_rows: pd.DataFrame | None = None  # what downloads, if `frame` shows only part of it
    folded: bool = False  # a page or report shows only its title until the reader opens it

    @classmethod
    def of(
        cls,
        title: str,
        columns: Sequence[str],
        rows: Iterable[Sequence[str]],
        caption: str = "",
        folded: bool = False,
    ) -> "Grid":
        """The table with these headings and rows."""
        return cls(title, pd.DataFrame(list(rows), columns=list(columns)), caption, folded=folded)


@dataclass(frozen=True, eq=False)
class Picture:
    """A drawing."""

    png: bytes
    caption: str


Block = Text | Chart | Grid | Picture
Column = list[Block]
Row = list[Column]


@dataclass(frozen=True, eq=False)
class Section:
    """A summary in a sentence or two, then rows of blocks.

    `id` names the section for code, and is unique in an audit. A page attaches its controls by it, and shows one
    section of each `tab` at a time.
    """

    id: str
    title: str
    summary: str
    rows: list[Row] = field(default_factory=list)
    tab: str = "Finding"

    @property
    def blocks(self) -> list[Block]:
        return [block for row in self.rows for column in row for block in column]

    @property
    def charts(self) -> list[Chart]:
        return [block for block in self.blocks if isinstance(block, Chart)]

    @property
    def grids(self) -> list[Grid]:
        return [block for block in self.blocks if isinstance(block, Grid)]

    @property
    def standing_notes(self) -> list[str]:
        """The sentences that go wherever the section's summary does."""
        return [block.text for block in self.blocks if isinstance(block, Text) and block.tone == "standing"]


def across(*blocks: Block) -> Row:
    """A row with a column for each block."""
    return [[block] for block in blocks]


def in_rows(columns: list[Column], most: int) -> list[Row]:
    """Rows of equal width, the last filled up with empty columns."""
    width = max(min(len(columns), most), 1)
    padded = columns + [[] for _ in range(-len(columns) % width)]
    return [padded[start : start + width] for start in range(0, len(padded), width)]
