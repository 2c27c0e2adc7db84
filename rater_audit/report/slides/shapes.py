"""What everything on a slide needs: a place, text that fits it, and a colour."""

import re
import textwrap
from typing import Any, NamedTuple

from pptx.dml.color import RGBColor
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.util import Pt

from rater_audit.report.plots import GREY, Colour

MOST_ROWS = 10  # of a table or a bar chart: more could not be read from the back of a room
WHITE = Colour(GREY, opacity=0)
INK, FAINT_INK = "1C1F24", "5A6069"
LETTER_WIDTH = 0.55  # as a share of the font size; generous, since the viewer may use another font
_SMALLEST_FONT = 8
# What XML cannot hold, and the marks that would turn the text after a name around.
_NOT_TEXT = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


class Box(NamedTuple):
    """A place on a slide, in points."""

    left: float
    top: float
    width: float
    height: float

    def side_by_side(self, parts: int, gap: float) -> list["Box"]:
        """Equal boxes that fill this one."""
        width = (self.width - gap * (parts - 1)) / parts
        return [self._replace(left=self.left + k * (width + gap), width=width) for k in range(parts)]

    def centred(self, width: float, height: float) -> "Box":
        """A box in the middle of this one, and no larger."""
        width, height = min(width, self.width), min(height, self.height)
        return Box(self.left + (self.width - width) / 2, self.top + (self.height - height) / 2, width, height)

    def in_emu(self) -> list[Pt]:
        return [Pt(length) for length in self]


def printable(text: str) -> str:
    """The text with a space for each control character. Line breaks stay."""
    return _NOT_TEXT.sub(" ", text)


def shortened(name: str, most: int) -> str:
    """A name on one line. A long one loses its middle, since names often differ only at the end."""
    name = " ".join(printable(name).split())
    return name if len(name) <= most else f"{name[: most // 2]}…{name[1 - most // 2 :]}"


def with_short_names(text: str, most: int) -> str:
    """The text with each quoted name cut to `most` characters."""
    return re.sub("“([^“”]*)”", lambda name: f"“{shortened(name[1], most)}”", text)


def rows_left_off(rows: int) -> str:
    """The label of the last row, when there are more than `MOST_ROWS`."""
    return f"and {rows - MOST_ROWS + 1:,} more"


def text_height(text: str, size: float, width: float) -> float:
    """A generous estimate, in points."""
    letters = max(int(width / (LETTER_WIDTH * size)), 1)
    return 1.22 * size * sum(len(textwrap.wrap(line, letters)) or 1 for line in text.split("\n"))


def largest_font(text: str, box: Box, most: int) -> int:
    """The largest size up to `most` at which the text fits the box."""
    sizes = range(most, _SMALLEST_FONT, -1)
    return next((size for size in sizes if text_height(text, size, box.width) <= box.height), _SMALLEST_FONT)


def write(
    frame: Any, text: str, size: float, bold: bool = False, colour: str = INK, align: PP_ALIGN = PP_ALIGN.LEFT
) -> None:
    """Set a text frame's whole text in one style."""
    frame.text = printable(text)
    for paragraph in frame.paragraphs:
        paragraph.alignment = align
        for run in paragraph.runs or [paragraph]:
            run.font.size, run.font.bold, run.font.color.rgb = Pt(size), bold, RGBColor.from_string(colour)


def fill(shape: Any, box: Box, text: str, size: int, bold: bool = False, colour: str = INK) -> None:
    """Move the shape to the box and give it the text, at `size` or the largest size below it that fits."""
    shape.left, shape.top, shape.width, shape.height = box.in_emu()
    frame = shape.text_frame
    frame.word_wrap, frame.vertical_anchor = True, MSO_ANCHOR.TOP
    frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = 0
    write(frame, text, largest_font(text, box, size), bold, colour)


def shade(shape: Any, colour: Colour) -> None:
    """Fill a shape, a cell or a part of a chart."""
    shape.fill.solid()
    shape.fill.fore_color.rgb = on_white(colour)


def on_white(colour: Colour) -> RGBColor:
    """A see-through colour as it looks on a white slide."""
    return RGBColor(*(round(255 - colour.opacity * (255 - channel)) for channel in colour.channels))
