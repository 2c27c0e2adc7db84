"""Lays out slides as a PowerPoint file: the topic, the claim, the picture, the source and the speaker's notes."""

from collections import Counter
from collections.abc import Sequence
from io import BytesIO
from typing import Any

from pptx import Presentation
from pptx.util import Pt

from rater_audit.report.blocks import Chart, Grid, Picture
from rater_audit.report.slides.charts import add_plot
from rater_audit.report.slides.flow import add_flow
from rater_audit.report.slides.shapes import FAINT_INK, INK, Box, fill, printable, shortened, with_short_names
from rater_audit.report.slides.slide import Flow, Slide
from rater_audit.report.slides.tables import add_grid

_WIDTH, _HEIGHT, _MARGIN = 960, 540, 36  # in points: 16:9
_TITLE_ONLY = 5  # a layout of python-pptx's template
_LONGEST_NAME = 40  # in a claim; the notes have the whole name


def deck(slides: Sequence[Slide]) -> bytes:
    """The file. A claim that an earlier slide has made already gets a number."""
    file, made = Presentation(), Counter[str]()
    file.slide_width, file.slide_height = Pt(_WIDTH), Pt(_HEIGHT)
    about = file.core_properties
    about.title, about.comments = shortened(slides[0].claim, 250), ""
    about.author = about.last_modified_by = "Rater Audit"
    for slide in slides:
        claim = with_short_names(slide.claim, _LONGEST_NAME)
        made[claim] += 1
        page = file.slides.add_slide(file.slide_layouts[_TITLE_ONLY])
        fill(
            page.shapes.title,
            _band(42, 72),
            f"{claim} ({made[claim]})" if made[claim] > 1 else claim,
            28,
            bold=True,
        )
        _add_slide(page, slide)
    file.save(data := BytesIO())
    return data.getvalue()


def _add_slide(page: Any, slide: Slide) -> None:
    _add_text(page, _band(20, 18)._replace(width=700), slide.topic.upper(), 13, True, "0072B2")
    if slide.synthetic:
        _add_text(page, Box(_WIDTH - _MARGIN - 125, 20, 125, 18), "SYNTHETIC DATA", 13, True, "D55E00")
    if isinstance(slide.picture, list):
        _add_drawings(page, slide.picture)
    else:
        _add_picture(page, slide.picture)
    _add_text(page, _band(498, 38), slide.stamp, 10, colour=FAINT_INK)
    said = dict.fromkeys(filter(None, [*slide.notes, slide.stamp]))
    page.notes_slide.notes_text_frame.text = printable("\n".join(said))


def _add_picture(page: Any, picture: Chart | Grid | Flow) -> None:
    """The picture between its title and its caption. A chart's caption is long, so only its first sentence shows."""
    box, caption = _band(138, 320), picture.caption
    _add_text(page, _band(116, 20), picture.title, 15, colour=FAINT_INK)
    match picture:
        case Flow():
            add_flow(page, picture, box)
        case Grid():
            add_grid(page, picture, box)
        case Chart():
            add_plot(page, picture.plot, box)
            caption = "".join(caption.partition(". ")[:2])
    _add_text(page, _band(462, 33), caption, 13)


def _add_drawings(page: Any, drawings: Sequence[Picture]) -> None:
    for drawing, box in zip(drawings, _band(138, 240).side_by_side(len(drawings), gap=16), strict=True):
        shape = page.shapes.add_picture(BytesIO(drawing.png), 0, 0)
        scale = min(box.width / shape.width, box.height / shape.height)
        place = box.centred(shape.width * scale, shape.height * scale)
        shape.left, shape.top, shape.width, shape.height = place.in_emu()
        _add_text(page, Box(place.left, place.top + place.height + 6, place.width, 105), drawing.caption, 13)


def _add_text(page: Any, box: Box, text: str, size: int, bold: bool = False, colour: str = INK) -> None:
    if text:
        fill(page.shapes.add_textbox(0, 0, 0, 0), box, with_short_names(text, 60), size, bold, colour)


def _band(top: float, height: float) -> Box:
    return Box(_MARGIN, top, _WIDTH - 2 * _MARGIN, height)
