"""Charts, tables and drawings as PowerPoint's own objects, which a presenter can edit."""

import math
import re
from collections.abc import Sequence
from html import unescape
from io import BytesIO
from typing import Any, NamedTuple

from lxml.builder import ElementMaker
from pptx.chart.data import CategoryChartData, XyChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_CHART_TYPE, XL_LEGEND_POSITION, XL_MARKER_STYLE, XL_TICK_LABEL_POSITION
from pptx.enum.dml import MSO_LINE
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.oxml.ns import qn
from pptx.util import Pt

from rater_audit.report.blocks import Chart, Figure, Grid, Picture
from rater_audit.report.figures import single_panels

MOST_ROWS = 12
_XML = ElementMaker(namespace="http://schemas.openxmlformats.org/drawingml/2006/chart")
_DRAWING = ElementMaker(namespace="http://schemas.openxmlformats.org/drawingml/2006/main")
Trace = dict[str, Any]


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


def add_exhibit(slide: Any, exhibit: Chart | Grid | Picture, box: Box) -> None:
    if isinstance(exhibit, Picture):
        picture = slide.shapes.add_picture(BytesIO(exhibit.png), Pt(box.left), Pt(box.top))
        scale = min(Pt(box.width) / picture.width, Pt(box.height) / picture.height)
        picture.width, picture.height = int(picture.width * scale), int(picture.height * scale)
        picture.top = Pt(box.top + box.height) - picture.height
    elif isinstance(exhibit, Grid):
        _add_grid(slide, exhibit, box)
    elif exhibit.figure["data"][0]["type"] == "heatmap":
        _add_heatmap(slide, exhibit.figure, box)
    else:
        panels = single_panels(exhibit.figure)
        for panel, part in zip(panels, box.split(len(panels), gap=4), strict=True):
            _add_chart(slide, panel["data"], panel["layout"]["xaxis"], panel["layout"]["yaxis"], part)


def write(frame: Any, text: str, size: float, bold: bool = False, colour: str = "1C1F24") -> None:
    """Set a text frame's whole text in one style."""
    frame.text = text
    for paragraph in frame.paragraphs:
        for font in (paragraph.font, *(run.font for run in paragraph.runs)):
            font.size, font.bold, font.color.rgb = Pt(size), bold, RGBColor.from_string(colour)


def _add_grid(slide: Any, grid: Grid, box: Box) -> None:
    rows = [list(grid.frame.columns), *grid.frame.head(MOST_ROWS).to_numpy().tolist()]
    if len(grid.frame) > MOST_ROWS:
        rows[-1] = [
            f"and {len(grid.frame) - MOST_ROWS + 1:,} more, in the report",
            *[""] * (len(rows[0]) - 1),
        ]
    rows = [[cell if len(cell) <= 90 else f"{cell[:89]}…" for cell in map(str, row)] for row in rows]
    lengths = [max(len(cell) for cell in column) + 4 for column in zip(*rows, strict=True)]
    lines = 2 if len(rows) < 9 else 1
    size = max(6, min(16, box.height / len(rows) / (1.3 * lines) - 2, 1.6 * lines * box.width / sum(lengths)))
    table = _add_table(slide, rows, box._replace(height=min(box.height, 44 * len(rows))), size)
    for column, length in zip(table.columns, lengths, strict=True):
        column.width = Pt(box.width * length / sum(lengths))
    for r, row in enumerate(table.rows):
        for cell in row.cells:
            _shade(cell, "rgba(138,144,153,0.3)" if r == 0 else f"rgba(138,144,153,{0.1 * (r % 2 == 0)})")


def _add_heatmap(slide: Any, figure: Figure, box: Box) -> None:
    """A shaded table, the highest level on top. A scale too long for one becomes a chart of its filled cells."""
    layout = figure["layout"]
    if "meta" not in layout:
        shares = figure["data"][0]["z"]
        filled = [(c, r) for r, row in enumerate(shares) for c, share in enumerate(row) if share]
        points = {"x": [c for c, _ in filled], "y": [r for _, r in filled], "mode": "markers"}
        titles = (
            {"title": {"text": f"{_title(layout[a])}, levels from the lowest"}} for a in ("xaxis", "yaxis")
        )
        _add_chart(slide, [points], next(titles), next(titles), box)
        return
    cells, labels, axes = (layout["meta"][key] for key in ("cells", "labels", "axes"))
    size = len(labels)
    body = [[label, *(cell["text"] for cell in row)] for label, row in zip(labels, cells, strict=True)]
    rows = [[axes[0], *[""] * size], *reversed(body), ["", *labels], ["", axes[1], *[""] * (size - 1)]]
    table = _add_table(slide, rows, box, min(13, 110 / len(rows)), header=False, centred=True)
    table.cell(0, 0).merge(table.cell(0, size))
    table.cell(0, 0).text_frame.paragraphs[0].alignment = PP_ALIGN.LEFT
    table.cell(size + 2, 1).merge(table.cell(size + 2, size))
    for r, row in enumerate(cells):
        for c, cell in enumerate(row):
            _shade(table.cell(size - r, c + 1), cell["colour"])
        _frame(table.cell(size - r, r + 1))


def _frame(cell: Any) -> None:
    """python-pptx has no cell borders, so their XML is written here. It must stand before the fill."""
    for place, side in enumerate(("lnL", "lnR", "lnT", "lnB")):
        line = _DRAWING(side, _DRAWING.solidFill(_DRAWING.srgbClr(val="5A6069")), w="12700")
        cell._tc.get_or_add_tcPr().insert(place, line)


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
            _shade(cell, "rgba(255,255,255,1)")
    return table


def _add_chart(slide: Any, traces: list[Trace], x: dict[str, Any], y: dict[str, Any], box: Box) -> None:
    """An axis with `ticktext` holds categories. Points against categories down the side become bars."""
    sideways = "ticktext" in y and "ticktext" not in x
    if sideways or "ticktext" in x:
        along, across, measure = (y, x, "x") if sideways else (x, y, "y")
        data: Any = CategoryChartData()
        places = [_places(trace, "y" if sideways else "x", measure) for trace in traces]
        count = max(max(positions, default=0) for positions in places) + 1
        names = dict(zip(along["tickvals"], map(_plain, along["ticktext"]), strict=True))
        data.categories = [names.get(k, " ") for k in range(count)]
        traces = [
            _spread(trace, positions, count, measure) for trace, positions in zip(traces, places, strict=True)
        ]
        for trace in traces:
            data.add_series(_plain(trace.get("name") or _title(across)), trace[measure])
        upright = XL_CHART_TYPE.COLUMN_CLUSTERED if traces[0]["type"] == "bar" else XL_CHART_TYPE.LINE_MARKERS
        kind = XL_CHART_TYPE.BAR_CLUSTERED if sideways else upright
    else:
        along, across, measure, data = x, y, "y", XyChartData()
        traces = sorted(traces, key=lambda trace: -len(trace["x"]))  # LibreOffice drops a shorter first one
        for trace in traces:
            series = data.add_series(_plain(trace.get("name") or _title(y)))
            for point in zip(trace["x"], trace["y"], strict=True):
                series.add_data_point(*point)
        kind = XL_CHART_TYPE.XY_SCATTER_LINES
    chart = slide.shapes.add_chart(kind, *box.in_emu(), data).chart
    chart.font.size, chart.has_title, chart.has_legend = (
        Pt(12 if box.width > 300 else 10),
        False,
        len(traces) > 1,
    )
    if chart.has_legend:
        chart.legend.position, chart.legend.include_in_layout = XL_LEGEND_POSITION.TOP, False
    for axis, settings in ((chart.category_axis, along), (chart.value_axis, across)):
        _style_axis(axis, settings)
    chart.category_axis.reverse_order = sideways
    if sideways:
        chart.value_axis.tick_label_position = XL_TICK_LABEL_POSITION.HIGH
        chart.category_axis.format.line.dash_style = MSO_LINE.DASH
        chart.category_axis.tick_labels.font.size = Pt(min(12, 0.45 * box.height / count))
    if any(f"error_{measure}" in trace for trace in traces):
        _fit_intervals(chart.value_axis, traces, measure)
    for series, trace in zip(chart.plots[0].series, traces, strict=True):
        _style_series(series, trace, measure)


def _places(trace: Trace, axis: str, measure: str) -> list[int]:
    """The category of each point. Points are nudged off their category so as not to hide one another."""
    return [round(place) for place in trace.get(axis, range(len(trace[measure])))]


def _spread(trace: Trace, places: list[int], count: int, measure: str) -> Trace:
    """The trace with a value, and an error, for every category."""

    def filled(values: Sequence[Any], blank: Any) -> list[Any]:
        known = dict(zip(places, values, strict=True))
        return [known.get(k, blank) for k in range(count)]

    spread = trace | {measure: filled(trace[measure], None)}
    if errors := trace.get(f"error_{measure}"):
        spread[f"error_{measure}"] = {side: filled(errors[side], 0) for side in ("array", "arrayminus")}
    return spread


def _style_axis(axis: Any, settings: dict[str, Any]) -> None:
    axis.has_major_gridlines, axis.visible = False, settings.get("visible", True)
    axis.tick_label_position = XL_TICK_LABEL_POSITION.LOW
    if not axis.visible:
        axis.minimum_scale, axis.maximum_scale = settings["range"]
    if "%" in settings.get("tickformat", ""):
        axis.tick_labels.number_format, axis.tick_labels.number_format_is_linked = "0%", False
    if title := _title(settings):
        write(axis.axis_title.text_frame, title, 12)


def _fit_intervals(axis: Any, traces: list[Trace], measure: str) -> None:
    """Left to itself, an axis spans the values and cuts their intervals off."""
    ends = [0.0]
    for trace in traces:
        errors = trace.get(f"error_{measure}", {})
        for side, sign in (("array", 1), ("arrayminus", -1)):
            lengths = errors.get(side, [0] * len(trace[measure]))
            ends += [v + sign * d for v, d in zip(trace[measure], lengths, strict=True) if v is not None]
    if span := max(ends) - min(ends):
        magnitude = 10 ** math.floor(math.log10(span / 4))
        axis.major_unit = step = next(magnitude * k for k in (1, 2, 5, 10) if span / (magnitude * k) <= 5)
        axis.minimum_scale = math.floor(min(ends) / step) * step
        axis.maximum_scale = math.ceil(max(ends) / step) * step


def _style_series(series: Any, trace: Trace, measure: str) -> None:
    shade = trace.get("marker", {}).get("color") or trace.get("line", {}).get("color") or "rgba(0,114,178,1)"
    colour = _on_white(shade if isinstance(shade, str) else shade[0])
    if hasattr(series, "marker"):
        series.smooth, series.marker.size = False, 6
        series.marker.style = XL_MARKER_STYLE.CIRCLE if "markers" in trace["mode"] else XL_MARKER_STYLE.NONE
        series.format.line.color.rgb = series.marker.format.line.color.rgb = colour
        if "lines" not in trace["mode"]:
            series.format.line.fill.background()
        fill = series.marker.format.fill
    else:
        series.invert_if_negative, fill = False, series.format.fill
    fill.solid()
    fill.fore_color.rgb = colour
    if measure == "x":
        _style_bars(series, trace["marker"])
    if errors := trace.get(f"error_{measure}"):
        _add_error_bars(series._element, errors)


def _style_bars(series: Any, marker: dict[str, Any]) -> None:
    """Each bar takes the colour of its point in the figure, and is hollow if that is."""
    if isinstance(marker.get("symbol"), list):
        for bar, shade, symbol in zip(series.points, marker["color"], marker["symbol"], strict=False):
            bar.format.line.color.rgb = _on_white(shade)
            bar.format.fill.solid()
            bar.format.fill.fore_color.rgb = _on_white("#FFFFFF" if symbol.endswith("-open") else shade)
            bar.format._element.insert(1, _XML.invertIfNegative(val="0"))


def _add_error_bars(series: Any, errors: dict[str, Any]) -> None:
    """python-pptx has no error bars, so their XML is written here. It must stand before the series' data."""

    def lengths(side: str) -> Any:
        points = (_XML.pt(_XML.v(str(value)), idx=str(k)) for k, value in enumerate(errors[side]))
        return _XML.numLit(_XML.formatCode("General"), _XML.ptCount(val=str(len(errors[side]))), *points)

    bars = _XML.errBars(
        _XML.errBarType(val="both"),
        _XML.errValType(val="cust"),
        _XML.noEndCap(val="0"),
        _XML.plus(lengths("array")),
        _XML.minus(lengths("arrayminus")),
    )
    data = next(child for child in series if child.tag in (qn("c:cat"), qn("c:xVal")))
    if data.tag == qn("c:xVal"):
        bars.insert(0, _XML.errDir(val="y"))
    data.addprevious(bars)


def _shade(cell: Any, colour: str) -> None:
    cell.fill.solid()
    cell.fill.fore_color.rgb = _on_white(colour)


def _on_white(colour: str) -> RGBColor:
    """A figure's `#RRGGBB` or `rgba(…)` colour, as it looks on a white slide."""
    if colour.startswith("#"):
        return RGBColor.from_string(colour[1:])
    *channels, opacity = map(float, re.findall(r"[\d.]+", colour))
    return RGBColor(*(round(255 - opacity * (255 - channel)) for channel in channels))


def _title(axis: dict[str, Any]) -> str:
    return _plain(axis.get("title", {}).get("text", ""))


def _plain(label: str) -> str:
    """A Plotly label as plain text. An apostrophe keeps a would-be formula as text in the chart's workbook."""
    text = unescape(label.replace("<br>", " "))
    return f"'{text}" if text.startswith(("=", "{=")) else text
