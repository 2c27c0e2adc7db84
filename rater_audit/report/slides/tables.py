"""Tables and heatmaps as PowerPoint's own tables, which a presenter can edit."""

from collections.abc import Sequence
from typing import Any

from lxml.builder import ElementMaker
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.util import Pt

from rater_audit.report.blocks import Grid
from rater_audit.report.plots import GREY, Colour, Heatmap
from rater_audit.report.slides.shapes import MOST_ROWS, WHITE, Box, on_white, rows_left_off, write

_DRAWING = ElementMaker(namespace="http://schemas.openxmlformats.org/drawingml/2006/main")


def add_grid(slide: Any, grid: Grid, box: Box) -> None:
    rows = [list(grid.frame.columns), *grid.frame.head(MOST_ROWS).to_numpy().tolist()]
    if len(grid.frame) > MOST_ROWS:
        rows[-1] = [rows_left_off(len(grid.frame)), *[""] * (len(rows[0]) - 1)]
    rows = [[cell if len(cell) <= 90 else f"{cell[:89]}…" for cell in map(str, row)] for row in rows]
    lengths = [max(len(cell) for cell in column) + 4 for column in zip(*rows, strict=True)]
    lines = 2 if len(rows) < 9 else 1
    size = max(6, min(16, box.height / len(rows) / (1.3 * lines) - 2, 1.6 * lines * box.width / sum(lengths)))
    table = _add_table(slide, rows, box._replace(height=min(box.height, 44 * len(rows))), size)
    for column, length in zip(table.columns, lengths, strict=True):
        column.width = Pt(box.width * length / sum(lengths))
    for r, row in enumerate(table.rows):
        for cell in row.cells:
            _shade(cell, Colour(GREY, 0.3 if r == 0 else 0.1 * (r % 2 == 0)))


def add_heatmap(slide: Any, plot: Heatmap, box: Box) -> None:
    """Draw a heatmap as a shaded table, with the highest level on top."""
    cells, labels, axes = plot.cells, plot.labels, plot.axes
    size = len(labels)
    body = [[label, *(cell.text for cell in row)] for label, row in zip(labels, cells, strict=True)]
    rows = [[axes[0], *[""] * size], *reversed(body), ["", *labels], ["", axes[1], *[""] * (size - 1)]]
    table = _add_table(slide, rows, box, min(13, 110 / len(rows)), header=False, centred=True)
    table.cell(0, 0).merge(table.cell(0, size))
    table.cell(0, 0).text_frame.paragraphs[0].alignment = PP_ALIGN.LEFT
    table.cell(size + 2, 1).merge(table.cell(size + 2, size))
    for r, row in enumerate(cells):
        for c, cell in enumerate(row):
            _shade(table.cell(size - r, c + 1), cell.colour)
    _frame(table, {(size - k, k + 1) for k in range(size)})


def _frame(table: Any, framed: set[tuple[int, int]]) -> None:
    """python-pptx has no cell borders, so their XML is written here: before the fill, on both sides of an edge."""
    neighbours = {"lnB": (1, 0), "lnT": (-1, 0), "lnR": (0, 1), "lnL": (0, -1)}
    for r, row in enumerate(table.rows):
        for c, cell in enumerate(row.cells):
            for side, (down, right) in neighbours.items():
                if framed & {(r, c), (r + down, c + right)}:
                    line = _DRAWING(side, _DRAWING.solidFill(_DRAWING.srgbClr(val="5A6069")), w="12700")
                    cell._tc.get_or_add_tcPr().insert(0, line)


def _add_table(
    slide: Any,
    rows: Sequence[Sequence[str]],
    box: Box,
    size: float,
    header: bool = True,
    centred: bool = False,
) -> Any:
    table = slide.shapes.add_table(len(rows), len(rows[0]), *box.in_emu()).table
    table.first_row, table.horz_banding = header, False
    for r, row in enumerate(rows):
        for c, text in enumerate(row):
            cell = table.cell(r, c)
            write(cell.text_frame, text, size, bold=header and r == 0)
            cell.text_frame.paragraphs[0].alignment = PP_ALIGN.CENTER if centred else PP_ALIGN.LEFT
            cell.vertical_anchor, cell.margin_top, cell.margin_bottom = MSO_ANCHOR.MIDDLE, Pt(1), Pt(1)
            _shade(cell, WHITE)
    return table


def _shade(cell: Any, colour: Colour) -> None:
    cell.fill.solid()
    cell.fill.fore_color.rgb = on_white(colour)
