"""What everything on a slide needs: a place, text in one style, and a colour."""

from typing import Any, NamedTuple

from pptx.dml.color import RGBColor
from pptx.util import Pt

from rater_audit.report.plots import GREY, Colour

MOST_ROWS = 12  # of a table or a bar chart: more could not be read
WHITE = Colour(GREY, opacity=0)


class Box(NamedTuple):
    """A place on a slide, in points."""

    left: float
    top: float
    width: float
    height: float

    def split(self, parts: int, gap: float = 20) -> list["Box"]:
        """Equal boxes, side by side."""
        width = (self.width - gap * (parts - 1)) / max(parts, 1)
        return [self._replace(left=self.left + k * (width + gap), width=width) for k in range(parts)]

    def in_emu(self) -> list[Pt]:
        return [Pt(length) for length in self]


def rows_left_off(rows: int) -> str:
    """The label of the last row, when there are more than `MOST_ROWS`."""
    return f"and {rows - MOST_ROWS + 1:,} more, in the report"


def write(frame: Any, text: str, size: float, bold: bool = False, colour: str = "1C1F24") -> None:
    """Set a text frame's whole text in one style."""
    frame.text = text
    for paragraph in frame.paragraphs:
        for font in (paragraph.font, *(run.font for run in paragraph.runs)):
            font.size, font.bold, font.color.rgb = Pt(size), bold, RGBColor.from_string(colour)


def on_white(colour: Colour) -> RGBColor:
    """A see-through colour as it looks on a white slide."""
    return RGBColor(*(round(255 - colour.opacity * (255 - channel)) for channel in colour.channels))
