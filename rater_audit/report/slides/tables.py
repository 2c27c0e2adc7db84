"""Tables and heatmaps as PowerPoint's own tables, which a presenter can edit."""

from collections.abc import Sequence
from typing import Any

from lxml.builder import ElementMaker
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.util import Pt

from rater_audit.report.blocks import Grid
from rater_audit.report.plots import GREEN, GREY, RED, Colour, Heatmap
from rater_audit.report.slides.shapes import (
    FAINT_INK,
    LETTER_WIDTH,
    MOST_ROWS,
    WHITE,
    Box,
    rows_left_off,
    shade,
    shortened,
    text_height,
    with_short_names,
    write,
)

_DRAWING = ElementMaker(namespace="http://schemas.openxmlformats.org/drawingml/2006/main")
_DECISIONS = {"Pass": Colour(GREEN, 0.25), "Fail": Colour(RED, 0.25)}
_LONGEST_CELL = 600
_PADDING = 15  # points, left and right of a cell's text together


def add_grid(slide: Any, grid: Grid, box: Box) -> None:
    """Draw the table at the largest font size that fits. A column of decisions is coloured."""
    rows = [list(grid.frame.columns), *grid.frame.head(MOST_ROWS).to_numpy().tolist()]
    if len(grid.frame) > MOST_ROWS:
        rows[-1] = [rows_left_off(len(grid.frame)), *[""] * (len(rows[0]) - 1)]
    rows = [[shortened(with_short_names(str(cell), 60), _LONGEST_CELL) for cell in row] for row in rows]
    for size in range(20, 6, -1):
        widths = _column_widths(rows, box.width, size)
        heights = [_row_height(row, widths, size) for row in rows]
        if sum(heights) <= box.height and size * len(widths) <= 120:
            break
    table = _add_table(slide, rows, box, size, PP_ALIGN.LEFT)
    table.first_row, spare = True, min(max(box.height - sum(heights), 0) / len(rows), 16)
    for column, width in zip(table.columns, widths, strict=True):
        column.width = Pt(width)
    for r, (row, height) in enumerate(zip(table.rows, heights, strict=True)):
        row.height = Pt(height + spare)
        for cell, text in zip(row.cells, rows[r], strict=True):
            band = Colour(GREY, 0.3 if r == 0 else 0.1 * (r % 2 == 0))
            shade(cell, _DECISIONS.get(text.partition(":")[0], band))
    for cell, title in zip(table.rows[0].cells, rows[0], strict=True):
        write(cell.text_frame, title, size, bold=True)


def add_heatmap(slide: Any, plot: Heatmap, box: Box) -> None:
    """Draw a heatmap as a shaded table, with the highest level on top."""
    cells, size = plot.cells, len(plot.labels)
    labels = [shortened(label, 100 // size) for label in plot.labels]
    body = [[label, *(cell.text for cell in row)] for label, row in zip(labels, cells, strict=True)]
    rows = [
        [plot.axes[0], *[""] * size],
        *reversed(body),
        ["", *labels],
        ["", plot.axes[1], *[""] * (size - 1)],
    ]
    box = box.centred(max(640, 70 * size), box.height)
    table = _add_table(slide, rows, box, min(16, 140 // len(rows)), PP_ALIGN.CENTER)
    table.cell(0, 0).merge(table.cell(0, size))
    table.cell(0, 0).text_frame.paragraphs[0].alignment = PP_ALIGN.LEFT
    table.cell(size + 2, 1).merge(table.cell(size + 2, size))
    for r, row in enumerate(cells):
        for c, cell in enumerate(row):
            shade(table.cell(size - r, c + 1), cell.colour)
    _frame(table, {(size - k, k + 1) for k in range(size)})


def _column_widths(rows: Sequence[Sequence[str]], width: float, size: int) -> list[float]:
    """Each column gets room for its longest word, and a share of the rest that follows the length of its text."""
    columns = list(zip(*rows, strict=True))
    words = [max(map(len, " ".join(column).split()), default=0) for column in columns]
    least = [min(_PADDING + LETTER_WIDTH * size * (letters + 2), width / len(columns)) for letters in words]
    lengths = [min(max(map(len, column)), 70) + 1 for column in columns]
    spare = (width - sum(least)) / sum(lengths)
    return [own + spare * length for own, length in zip(least, lengths, strict=True)]


def _row_height(row: Sequence[str], widths: Sequence[float], size: int) -> float:
    return 4 + max(text_height(text, size, width - _PADDING) for text, width in zip(row, widths, strict=True))


def _frame(table: Any, framed: set[tuple[int, int]]) -> None:
    """python-pptx has no cell borders, so their XML is written here: before the fill, on both sides of an edge."""
    neighbours = {"lnB": (1, 0), "lnT": (-1, 0), "lnR": (0, 1), "lnL": (0, -1)}
    for r, row in enumerate(table.rows):
        for c, cell in enumerate(row.cells):
            for side, (down, right) in neighbours.items():
                if framed & {(r, c), (r + down, c + right)}:
                    line = _DRAWING(side, _DRAWING.solidFill(_DRAWING.srgbClr(val=FAINT_INK)), w="12700")
                    cell._tc.get_or_add_tcPr().insert(0, line)


def _add_table(slide: Any, rows: Sequence[Sequence[str]], box: Box, size: int, align: PP_ALIGN) -> Any:
    table = slide.shapes.add_table(len(rows), len(rows[0]), *box.in_emu()).table
    table.first_row = table.horz_banding = False
    for row, texts in zip(table.rows, rows, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            write(cell.text_frame, text, size, align=align)
            cell.vertical_anchor, cell.margin_top, cell.margin_bottom = MSO_ANCHOR.MIDDLE, Pt(1), Pt(1)
            shade(cell, WHITE)
    return table
