"""Lays out slides: a topic, a sentence as the title, text or exhibits, and the source."""

import math
from collections.abc import Sequence
from io import BytesIO
from typing import Any

from pptx import Presentation
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.util import Pt

from rater_audit.report.blocks import Chart, Grid, Picture
from rater_audit.report.slides.charts import add_plot
from rater_audit.report.slides.shapes import Box, write
from rater_audit.report.slides.tables import add_grid

_WIDTH, _HEIGHT, _MARGIN = 960, 540, 36  # in points: 16:9
_TITLE_ONLY, _TITLE_AND_BODY = 5, 1  # layouts of python-pptx's template


class Deck:
    def __init__(self, stamp: str) -> None:
        """`stamp` names the data, and goes at the foot of every slide."""
        self._stamp, self._file = stamp, Presentation()
        self._file.slide_width, self._file.slide_height = Pt(_WIDTH), Pt(_HEIGHT)
        self._file.core_properties.last_modified_by = self._file.core_properties.author = "Rater Audit"
        self._file.core_properties.comments = ""

    def add_title(self, question: str, data: str) -> None:
        self._file.core_properties.title = question[:250]
        slide = self._add(_TITLE_ONLY, "The question", [question, f"Data: {data}."])
        _fill(slide.shapes.title, _band(130, 170), [question], 40, bold=True)
        _fill(_text_box(slide), _band(320, 90), [data], 20)

    def add_text(self, topic: str, title: str, points: Sequence[str], notes: Sequence[str] = ()) -> None:
        slide = self._add(_TITLE_AND_BODY if points else _TITLE_ONLY, topic, [title, *(notes or points)])
        _fill(slide.shapes.title, _band(48, 140 if points else 400), [title], 28, bold=True)
        if points:
            _fill(slide.placeholders[1], _band(196, 295), [p.replace("\n", ": ") for p in points], 19)

    def add_exhibits(
        self, topic: str, title: str, exhibits: Sequence[Chart | Grid | Picture], notes: Sequence[str]
    ) -> None:
        slide = self._add(_TITLE_ONLY, topic, [title, *(exhibit.caption for exhibit in exhibits), *notes])
        _fill(slide.shapes.title, _band(44, 80), [title], 22, bold=True)
        for exhibit, box in zip(exhibits, _band(128, 368).split(len(exhibits)), strict=True):
            if isinstance(exhibit, Picture):
                heading, caption = "", box._replace(top=box.top + 290, height=78)
            else:
                heading, caption = exhibit.title, box._replace(top=box.top + 322, height=46)
            _fill(_text_box(slide), box._replace(height=24), [heading], 14, bold=True)
            _add_exhibit(slide, exhibit, box._replace(top=box.top + 26, height=caption.top - box.top - 28))
            _fill(_text_box(slide), caption, [exhibit.caption], 11)

    def save(self) -> bytes:
        self._file.save(data := BytesIO())
        return data.getvalue()

    def _add(self, layout: int, topic: str, notes: Sequence[str]) -> Any:
        slide = self._file.slides.add_slide(self._file.slide_layouts[layout])
        _fill(_text_box(slide), _band(20, 24), [topic.upper()], 13, bold=True, colour="0072B2")
        _fill(_text_box(slide), _band(500, 32), [self._stamp], 10, colour="5A6069")
        slide.notes_slide.notes_text_frame.text = "\n".join(
            dict.fromkeys(filter(None, [*notes, self._stamp]))
        )
        return slide


def _add_exhibit(slide: Any, exhibit: Chart | Grid | Picture, box: Box) -> None:
    if isinstance(exhibit, Picture):
        picture = slide.shapes.add_picture(BytesIO(exhibit.png), Pt(box.left), Pt(box.top))
        scale = min(Pt(box.width) / picture.width, Pt(box.height) / picture.height)
        picture.width, picture.height = int(picture.width * scale), int(picture.height * scale)
        picture.top = Pt(box.top + box.height) - picture.height
    elif isinstance(exhibit, Grid):
        add_grid(slide, exhibit, box)
    else:
        add_plot(slide, exhibit.plot, box)


def _band(top: float, height: float) -> Box:
    return Box(_MARGIN, top, _WIDTH - 2 * _MARGIN, height)


def _text_box(slide: Any) -> Any:
    return slide.shapes.add_textbox(0, 0, 0, 0)


def _fill(
    shape: Any, box: Box, paragraphs: Sequence[str], size: int, bold: bool = False, colour: str = "1C1F24"
) -> None:
    """Put the text in the box, at `size` or the largest size below it that fits."""
    while size > 7 and _height(paragraphs, size, box.width) > box.height:
        size -= 1
    shape.left, shape.top, shape.width, shape.height = box.in_emu()
    frame = shape.text_frame
    frame.word_wrap, frame.vertical_anchor = True, MSO_ANCHOR.TOP
    frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = 0
    write(frame, "\n".join(paragraphs), size, bold, colour)
    for paragraph in frame.paragraphs:
        paragraph.alignment = PP_ALIGN.LEFT


def _height(paragraphs: Sequence[str], size: int, width: float) -> float:
    """A generous estimate, in points: a character is taken as 0.6 of the font size wide."""
    lines = [line for paragraph in paragraphs for line in paragraph.split("\n")]
    return size * sum(0.2 + 1.2 * math.ceil(len(line) * 0.6 * size / width) for line in lines)
