"""Flow diagrams as PowerPoint's own boxes and arrows, which a presenter can edit."""

from itertools import pairwise, product
from typing import Any

from pptx.enum.shapes import MSO_CONNECTOR, MSO_SHAPE
from pptx.enum.text import MSO_ANCHOR
from pptx.oxml.xmlchemy import OxmlElement
from pptx.util import Pt

from rater_audit.report.plots import BLUE, GREY, Colour
from rater_audit.report.slides.shapes import Box, largest_font, on_white, shade, with_short_names, write
from rater_audit.report.slides.slide import Card, Flow

_GAP, _PADDING, _TALLEST = 18, 12, 230  # in points
_LEFT_SIDE, _RIGHT_SIDE = 1, 3  # where a connector joins a rectangle


def add_flow(slide: Any, flow: Flow, box: Box) -> None:
    """Draw the cards, all at one font size, and the arrows between them."""
    placed = [
        list(zip(cards, _stacked(column, len(cards)), strict=True))
        for cards, column in zip(flow.columns, box.side_by_side(len(flow.columns), gap=48), strict=True)
    ]
    size = min(
        largest_font(_text(card), place.centred(place.width - 2 * _PADDING, place.height - _PADDING), 20)
        for column in placed
        for card, place in column
    )
    columns = [[_add_card(slide, card, place, size) for card, place in column] for column in placed]
    for left, right in pairwise(columns):
        for start, end in zip(left, right, strict=True) if len(left) == len(right) else product(left, right):
            _add_arrow(slide, start, end)


def _stacked(column: Box, cards: int) -> list[Box]:
    height = (column.height - _GAP * (cards - 1)) / cards
    places = (column._replace(top=column.top + k * (height + _GAP), height=height) for k in range(cards))
    return [place.centred(place.width, _TALLEST) for place in places]


def _text(card: Card) -> str:
    return with_short_names(f"{card.heading}\n{card.text}", 40)


def _add_card(slide: Any, card: Card, box: Box, size: int) -> Any:
    shape = slide.shapes.add_shape(MSO_SHAPE.RECTANGLE, *box.in_emu())
    shade(shape, Colour(BLUE if card.marked else GREY, 0.14))
    shape.line.color.rgb, shape.shadow.inherit = on_white(Colour(BLUE if card.marked else GREY)), False
    frame = shape.text_frame
    frame.word_wrap, frame.vertical_anchor = True, MSO_ANCHOR.MIDDLE
    frame.margin_left = frame.margin_right = Pt(_PADDING)
    write(frame, _text(card), size)
    frame.paragraphs[0].runs[0].font.bold = True
    return shape


def _add_arrow(slide: Any, start: Any, end: Any) -> None:
    arrow = slide.shapes.add_connector(MSO_CONNECTOR.STRAIGHT, 0, 0, 0, 0)
    arrow.begin_connect(start, _RIGHT_SIDE)
    arrow.end_connect(end, _LEFT_SIDE)
    arrow.line.color.rgb, arrow.shadow.inherit = on_white(Colour(GREY)), False
    head = OxmlElement("a:tailEnd")  # python-pptx has no arrowheads
    head.set("type", "triangle")
    arrow.line._ln.append(head)
