"""What everything on a slide needs: a place, text in one style, and a colour."""

import re
from html import unescape
from typing import Any, NamedTuple

from pptx.dml.color import RGBColor
from pptx.util import Pt

MOST_ROWS = 12  # of a table or a bar chart: more could not be read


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


def on_white(colour: str) -> RGBColor:
    """A figure's `#RRGGBB` or `rgba(…)` colour, as it looks on a white slide."""
    if colour.startswith("#"):
        return RGBColor.from_string(colour[1:])
    *channels, opacity = map(float, re.findall(r"[\d.]+", colour))
    return RGBColor(*(round(255 - opacity * (255 - channel)) for channel in channels))


def axis_title(axis: dict[str, Any]) -> str:
    return plain_label(axis.get("title", {}).get("text", ""))


def plain_label(label: str) -> str:
    """A Plotly label as plain text. An apostrophe keeps a would-be formula as text in the chart's workbook."""
    text = unescape(label.replace("<br>", " "))
    return f"'{text}" if text.startswith(("=", "{=")) else text
