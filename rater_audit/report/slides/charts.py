"""Draws chart data as PowerPoint's own charts, which a presenter can edit."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

from lxml.builder import ElementMaker
from pptx.chart.data import CategoryChartData, XyChartData
from pptx.enum.chart import XL_CHART_TYPE, XL_LEGEND_POSITION, XL_MARKER_STYLE, XL_TICK_LABEL_POSITION
from pptx.enum.dml import MSO_LINE
from pptx.enum.text import PP_ALIGN
from pptx.oxml.ns import qn
from pptx.util import Pt

from audit_core.estimate import Estimate
from rater_audit.report.plots import (
    GREY,
    ORANGE,
    Bars,
    Colour,
    Facet,
    Forest,
    Heatmap,
    IconArray,
    Lines,
    Plot,
    Points,
    Series,
    Step,
    Tradeoffs,
)
from rater_audit.report.slides.shapes import (
    LETTER_WIDTH,
    MOST_ROWS,
    WHITE,
    Box,
    on_white,
    rows_left_off,
    shade,
    shortened,
    write,
)
from rater_audit.report.slides.tables import add_heatmap
from rater_audit.report.wording import format_estimate

_XML = ElementMaker(namespace="http://schemas.openxmlformats.org/drawingml/2006/chart")
# How a label starts that the chart's workbook would hold as a formula or a link.
_NOT_PLAIN = re.compile(r"\{?=|(https?|ftps?|file)://|(mailto|internal|external):")


def add_plot(slide: Any, plot: Plot, box: Box) -> None:
    """Draw a chart in the box. A heatmap too large for a table becomes a chart of its filled cells."""
    match plot:
        case Heatmap() if plot.labelled:
            add_heatmap(slide, plot, box)
        case Heatmap():
            filled = [(c, r) for r, row in enumerate(plot.counts) for c, count in enumerate(row) if count]
            side, along = (f"{title}, levels from the lowest" for title in plot.axes)
            _add_scatter(slide, {side: (Colour(plot.place), filled)}, (along, side), box)
        case Bars():
            _add_bars(slide, plot, box)
        case Lines():
            _add_lines(slide, plot, box)
        case Tradeoffs():
            chart = _add_scatter(slide, plot.series(), plot.axes, box, joined=True)
            _show_percent(chart.category_axis)
            for single_point in list(chart.plots[0].series)[1:]:
                single_point.marker.size = 14
        case Forest():
            _add_forest(slide, plot, box.centred(box.width, 130 + 60 * len(plot.rows)))
        case IconArray():
            chart = _add_scatter(slide, plot.series(), ("", ""), box.centred(1.6 * box.height, box.height))
            for axis, limits in ((chart.category_axis, (-1, 40)), (chart.value_axis, (-25, 1))):
                axis.visible, (axis.minimum_scale, axis.maximum_scale) = False, limits


def _add_bars(slide: Any, plot: Bars, box: Box) -> None:
    chart = _add_categories(slide, XL_CHART_TYPE.COLUMN_CLUSTERED, plot, box)
    chart.value_axis.minimum_scale, chart.plots[0].gap_width = 0, 60
    for drawn, (_, place, _) in zip(chart.plots[0].series, plot.series, strict=True):
        shade(drawn.format, Colour(place, 0.55 if place == GREY else 1))
        if len(plot.labels) <= MOST_ROWS:
            labels = drawn.data_labels
            labels.show_value, labels.number_format, labels.number_format_is_linked = True, "#,##0", False


def _add_lines(slide: Any, plot: Lines, box: Box) -> None:
    sides = _sides_of(plot.step, len(plot.labels)) if plot.step else []
    series = [*plot.series, *sides]
    chart = _add_categories(slide, XL_CHART_TYPE.LINE_MARKERS, Lines(series, plot.labels, plot.axes), box)
    for drawn, each in zip(chart.plots[0].series, series, strict=True):
        _mark_points(drawn, Colour(each.place), joined=True)
        if each in sides:
            drawn.marker.style = XL_MARKER_STYLE.DASH
    chart.category_axis.tick_labels.font.size = Pt(14 if len(plot.labels) <= MOST_ROWS else 10)
    _add_intervals(chart, [each.values for each in series], mark=0)


def _sides_of(step: Step, periods: int) -> list[Series]:
    """A level line over the periods before a run chart's date, and one over those from it on."""
    before = [Estimate(step.before.value if k - 0.5 < step.position else None) for k in range(periods)]
    after = [Estimate(step.after.value if k + 0.5 > step.position else None) for k in range(periods)]
    return [
        Series(f"Before {step.date}: {format_estimate(step.before)}", GREY, before),
        Series(f"From then on: {format_estimate(step.after)}", ORANGE, after),
    ]


def _add_forest(slide: Any, plot: Forest, box: Box) -> None:
    """A chart for each facet, of which the first names the rows. Where rows are too many, grey ones are left off first."""
    shown = list(range(len(plot.rows)))
    if len(shown) > MOST_ROWS:
        shown = sorted(sorted(shown, key=lambda row: plot.places[row] == GREY)[: MOST_ROWS - 1])
    labels = [[format_estimate(facet.values[row], facet.form) for row in shown] for facet in plot.facets]
    names = [shortened(plot.rows[row], 64 - 12 * len(labels)) for row in shown]
    labels[0] = [f"{name}: {figure}" for name, figure in zip(names, labels[0], strict=True)]
    if len(shown) < len(plot.rows):
        labels = [[*column, rows_left_off(len(plot.rows))] for column in labels]
    letters = [max(map(len, column)) + 3 for column in labels]
    size = min(15, int(0.65 * box.width / (LETTER_WIDTH * sum(letters))))
    bars_width, left = (box.width - LETTER_WIDTH * size * sum(letters)) / len(labels), box.left
    for facet, column, length in zip(plot.facets, labels, letters, strict=True):
        part = box._replace(left=left, width=LETTER_WIDTH * size * length + bars_width)
        series = Series(facet.title or "Found", plot.places[0], [facet.values[row] for row in shown])
        chart = _add_categories(
            slide, XL_CHART_TYPE.BAR_CLUSTERED, Bars([series], column, ("", facet.title)), part
        )
        _lay_out_rows(chart, size, bars_width / part.width, 1 - 65 / part.height)
        chart.value_axis.tick_labels.font.size = Pt(13 if len(labels) == 1 else min(size, 10))
        _draw_rows(chart, plot, facet, shown)
        left += part.width


def _lay_out_rows(chart: Any, size: int, width: float, height: float) -> None:
    """Give the bars this share of the chart, at its top right, so that facets line up and no row loses its label."""
    sides = {"x": 1 - width, "y": 0.01, "w": 0.9 * width, "h": height}
    modes = _XML.layoutTarget(val="inner"), _XML.xMode(val="edge"), _XML.yMode(val="edge")
    layout = _XML.manualLayout(*modes, *(_XML(side, val=f"{share:.3f}") for side, share in sides.items()))
    chart._chartSpace.plotArea.insert(0, _XML.layout(layout))
    rows, values = chart.category_axis, chart.value_axis
    rows._element.find(qn("c:noMultiLvlLbl")).addprevious(_XML.tickLblSkip(val="1"))
    rows.reverse_order, values.tick_label_position = True, XL_TICK_LABEL_POSITION.HIGH
    rows.tick_labels.font.size = Pt(size)
    values.format.line.fill.background()


def _draw_rows(chart: Any, plot: Forest, facet: Facet, shown: list[int]) -> None:
    """Each bar has its row's colour and its interval, and is hollow if its row is."""
    if facet.is_share:
        _show_percent(chart.value_axis)
    (drawn,) = chart.plots[0].series
    drawn.invert_if_negative, chart.plots[0].gap_width = False, 90
    for k, row in enumerate(shown):
        look = drawn.points[k].format
        look.line.color.rgb = on_white(Colour(plot.places[row]))
        shade(look, WHITE if plot.is_hollow(row) else Colour(plot.places[row], 0.6))
        look._element.insert(1, _XML.invertIfNegative(val="0"))
    _add_intervals(
        chart, [[facet.values[row] for row in shown]], mark=0 if facet.is_share else facet.mark or 0
    )


def _add_categories(slide: Any, kind: XL_CHART_TYPE, plot: Bars | Lines, box: Box) -> Any:
    data: Any = CategoryChartData()
    data.categories = [_as_text(label) for label in plot.labels]
    for name, _, values in plot.series:
        data.add_series(_as_text(name), [estimate.value for estimate in values])
    return _add_chart(slide, kind, data, plot.axes, box)


def _add_scatter(
    slide: Any,
    series: Mapping[str, tuple[Colour, Points]],
    axes: tuple[str, str],
    box: Box,
    joined: bool = False,
) -> Any:
    data: Any = XyChartData()
    names = [name for name, (_, points) in series.items() if points]
    names.sort(key=lambda name: -len(series[name][1]))  # LibreOffice drops a shorter first one
    for name in names:
        points = data.add_series(_as_text(name))
        for point in series[name][1]:
            points.add_data_point(*point)
    chart = _add_chart(slide, XL_CHART_TYPE.XY_SCATTER_LINES, data, axes, box)
    for drawn, name in zip(chart.plots[0].series, names, strict=True):
        _mark_points(drawn, series[name][0], joined)
    return chart


def _add_chart(slide: Any, kind: XL_CHART_TYPE, data: Any, axes: tuple[str, str], box: Box) -> Any:
    chart = slide.shapes.add_chart(kind, *box.in_emu(), data).chart
    chart.font.size, chart.has_title, chart.has_legend = Pt(14), False, len(data) > 1
    if chart.has_legend:
        chart.legend.position, chart.legend.include_in_layout = XL_LEGEND_POSITION.TOP, False
    for axis_id in chart._chartSpace.xpath(
        ".//c:axId | .//c:crossAx"
    ):  # python-pptx's are negative, which is invalid
        axis_id.set("val", axis_id.get("val").removeprefix("-"))
    for axis, title in zip((chart.category_axis, chart.value_axis), axes, strict=True):
        axis.has_major_gridlines, axis.tick_label_position = False, XL_TICK_LABEL_POSITION.LOW
        if title:
            write(axis.axis_title.text_frame, shortened(title, 90), 13, align=PP_ALIGN.CENTER)
    return chart


def _show_percent(axis: Any) -> None:
    axis.tick_labels.number_format, axis.tick_labels.number_format_is_linked = "0%", False


def _mark_points(series: Any, colour: Colour, joined: bool) -> None:
    series.smooth, series.marker.size, series.marker.style = False, 7, XL_MARKER_STYLE.CIRCLE
    series.format.line.color.rgb = series.marker.format.line.color.rgb = on_white(colour)
    shade(series.marker.format, colour)
    if not joined:
        series.format.line.fill.background()


def _add_intervals(chart: Any, series: Sequence[Sequence[Estimate]], mark: float) -> None:
    """Add error bars, a dashed line at `mark`, and an axis that spans them all, since its own would cut them off."""
    axis = chart.value_axis
    chart.category_axis.format.line.dash_style, axis.crosses_at = MSO_LINE.DASH, mark
    for drawn, values in zip(chart.plots[0].series, series, strict=True):
        if any(value.low is not None for value in values):
            _add_error_bars(drawn._element, values)
    ends = [end for values in series for value in values for end in (value.value, value.low, value.high)]
    least, *_, most = sorted([mark, mark, *(end for end in ends if end is not None)])
    if (span := most - least) > 1e-9:
        magnitude = 10 ** math.floor(math.log10(span / 4))
        axis.major_unit = step = next(magnitude * k for k in (1, 2, 5, 10) if span / (magnitude * k) <= 5)
        axis.minimum_scale = math.floor(least / step) * step
        axis.maximum_scale = math.ceil(most / step) * step


def _add_error_bars(series: Any, values: Sequence[Estimate]) -> None:
    """python-pptx has no error bars, so their XML is written here. It must stand before the series' data."""

    def distances(bounds: list[float | None]) -> Any:
        lengths = [0 if b is None else abs(b - (v.value or 0)) for b, v in zip(bounds, values, strict=True)]
        points = (_XML.pt(_XML.v(str(length)), idx=str(k)) for k, length in enumerate(lengths))
        return _XML.numLit(_XML.formatCode("General"), _XML.ptCount(val=str(len(lengths))), *points)

    bars = _XML.errBars(
        _XML.errBarType(val="both"),
        _XML.errValType(val="cust"),
        _XML.noEndCap(val="0"),
        _XML.plus(distances([value.high for value in values])),
        _XML.minus(distances([value.low for value in values])),
    )
    series.find(qn("c:cat")).addprevious(bars)


def _as_text(label: str) -> str:
    """An apostrophe keeps a would-be formula or link as text in the chart's workbook."""
    label = shortened(label, 100)
    return f"'{label}" if _NOT_PLAIN.match(label) else label
