"""Draws chart data as PowerPoint's own charts, which a presenter can edit."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from lxml.builder import ElementMaker
from pptx.chart.data import CategoryChartData, XyChartData
from pptx.enum.chart import XL_CHART_TYPE, XL_LEGEND_POSITION, XL_MARKER_STYLE, XL_TICK_LABEL_POSITION
from pptx.enum.dml import MSO_LINE
from pptx.oxml.ns import qn
from pptx.util import Pt

from audit_core.estimate import Estimate
from rater_audit.report.plots import (
    GREY,
    Bars,
    Colour,
    Curves,
    Facet,
    Forest,
    Heatmap,
    IconArray,
    Lines,
    Plot,
    Series,
    Tradeoffs,
)
from rater_audit.report.slides.shapes import MOST_ROWS, WHITE, Box, on_white, rows_left_off, write
from rater_audit.report.slides.tables import add_heatmap

_XML = ElementMaker(namespace="http://schemas.openxmlformats.org/drawingml/2006/chart")
Points = Sequence[tuple[float, float]]


def add_plot(slide: Any, plot: Plot, box: Box) -> None:
    """Draw any kind of chart in the box. A heatmap too large for a table becomes a chart of its filled cells."""
    match plot:
        case Heatmap() if plot.labelled:
            add_heatmap(slide, plot, box)
        case Heatmap():
            filled = [(c, r) for r, row in enumerate(plot.counts) for c, count in enumerate(row) if count]
            side, along = (f"{title}, levels from the lowest" for title in plot.axes)
            _add_scatter(slide, {side: (Colour(plot.place), filled)}, (along, side), box)
        case Bars():
            chart = _add_categories(slide, XL_CHART_TYPE.COLUMN_CLUSTERED, plot, box)
            for drawn, (_, place, _) in zip(chart.plots[0].series, plot.series, strict=True):
                _fill_bars(drawn, Colour(place, 0.55 if place == GREY else 1))
        case Lines():
            _add_lines(slide, plot, box)
        case Curves():
            curves = {name: (Colour(k), points) for k, (name, points) in enumerate(plot.points.items())}
            _show_percent(_add_scatter(slide, curves, plot.axes, box, joined=True).value_axis)
        case Tradeoffs():
            chart = _add_scatter(slide, plot.series(), plot.axes, box, joined=True)
            _show_percent(chart.category_axis)
            for single_point in list(chart.plots[0].series)[1:]:
                single_point.marker.size = 14
        case Forest():
            for facet, part in zip(plot.facets, box.split(len(plot.facets), gap=4), strict=True):
                _add_facet(slide, plot, facet, part)
        case IconArray():
            groups = {name: (colour, dots) for name, colour, dots in plot.groups()}
            chart = _add_scatter(slide, groups, ("", ""), box)
            for axis, limits in ((chart.category_axis, (-1, 40)), (chart.value_axis, (-25, 1))):
                axis.visible, (axis.minimum_scale, axis.maximum_scale) = False, limits


def _add_lines(slide: Any, plot: Lines, box: Box) -> None:
    if plot.diagonal and all(label.isdigit() for label in plot.labels):  # the values are places on the scale
        lowest = int(plot.labels[0])
        series = [each._replace(values=[v.times(1, lowest) for v in each.values]) for each in plot.series]
        plot = Lines(series, plot.labels, plot.axes)
    chart = _add_categories(slide, XL_CHART_TYPE.LINE_MARKERS, plot, box)
    for drawn, (_, place, _) in zip(chart.plots[0].series, plot.series, strict=True):
        _mark_points(drawn, Colour(place), joined=True)
    _add_intervals(chart, plot.series)


def _add_facet(slide: Any, plot: Forest, facet: Facet, box: Box) -> None:
    """One measure of a forest plot as sideways bars. Each has its row's colour, and is hollow if its row is."""
    rows, values = list(plot.rows), facet.values
    if len(rows) > MOST_ROWS:
        rows[MOST_ROWS - 1 :], values = [rows_left_off(len(rows))], values[: MOST_ROWS - 1]
    bars = Bars([Series(facet.title, plot.places[0], values)], rows, ("", facet.title))
    chart = _add_categories(slide, XL_CHART_TYPE.BAR_CLUSTERED, bars, box)
    chart.category_axis.reverse_order = True
    chart.category_axis.tick_labels.font.size = Pt(min(12, 0.4 * box.height / len(values)))
    chart.value_axis.tick_label_position = XL_TICK_LABEL_POSITION.HIGH
    if facet.is_share:
        _show_percent(chart.value_axis)
    (drawn,) = chart.plots[0].series
    _fill_bars(drawn, Colour(plot.places[0]))
    for row, place in enumerate(plot.places[: len(values)]):
        look = drawn.points[row].format
        look.line.color.rgb = on_white(Colour(place))
        look.fill.solid()
        look.fill.fore_color.rgb = on_white(WHITE if plot.is_hollow(row) else Colour(place))
        look._element.insert(1, _XML.invertIfNegative(val="0"))
    _add_intervals(chart, bars.series)


def _add_categories(slide: Any, kind: XL_CHART_TYPE, plot: Bars | Lines, box: Box) -> Any:
    data: Any = CategoryChartData()
    data.categories = [_inert(label) for label in plot.labels]
    for name, _, values in plot.series:
        data.add_series(_inert(name), [estimate.value for estimate in values])
    return _add_chart(slide, kind, data, plot.axes, box)


def _add_scatter(
    slide: Any,
    series: Mapping[str, tuple[Colour, Points]],
    axes: tuple[str, str],
    box: Box,
    joined: bool = False,
) -> Any:
    data: Any = XyChartData()
    names = sorted(series, key=lambda name: -len(series[name][1]))  # LibreOffice drops a shorter first one
    for name in names:
        points = data.add_series(_inert(name))
        for point in series[name][1]:
            points.add_data_point(*point)
    chart = _add_chart(slide, XL_CHART_TYPE.XY_SCATTER_LINES, data, axes, box)
    for drawn, name in zip(chart.plots[0].series, names, strict=True):
        _mark_points(drawn, series[name][0], joined)
    return chart


def _add_chart(slide: Any, kind: XL_CHART_TYPE, data: Any, axes: tuple[str, str], box: Box) -> Any:
    chart = slide.shapes.add_chart(kind, *box.in_emu(), data).chart
    chart.font.size = Pt(12 if box.width > 300 else 10)
    chart.has_title, chart.has_legend = False, len(data) > 1
    if chart.has_legend:
        chart.legend.position, chart.legend.include_in_layout = XL_LEGEND_POSITION.TOP, False
    for axis, title in zip((chart.category_axis, chart.value_axis), axes, strict=True):
        axis.has_major_gridlines, axis.tick_label_position = False, XL_TICK_LABEL_POSITION.LOW
        if title:
            write(axis.axis_title.text_frame, title, 12)
    return chart


def _show_percent(axis: Any) -> None:
    axis.tick_labels.number_format, axis.tick_labels.number_format_is_linked = "0%", False


def _fill_bars(series: Any, colour: Colour) -> None:
    series.invert_if_negative = False
    series.format.fill.solid()
    series.format.fill.fore_color.rgb = on_white(colour)


def _mark_points(series: Any, colour: Colour, joined: bool) -> None:
    series.smooth, series.marker.size, series.marker.style = False, 6, XL_MARKER_STYLE.CIRCLE
    series.format.line.color.rgb = series.marker.format.line.color.rgb = on_white(colour)
    series.marker.format.fill.solid()
    series.marker.format.fill.fore_color.rgb = on_white(colour)
    if not joined:
        series.format.line.fill.background()


def _add_intervals(chart: Any, series: Sequence[Series]) -> None:
    """Add error bars, a dashed line at zero, and an axis that spans them all, since its own would cut them off."""
    chart.category_axis.format.line.dash_style = MSO_LINE.DASH
    for drawn, each in zip(chart.plots[0].series, series, strict=True):
        _add_error_bars(drawn._element, each.values)
    ends = [
        end or 0 for each in series for value in each.values for end in (value.value, value.low, value.high)
    ]
    least, most, axis = min(0, *ends), max(0, *ends), chart.value_axis
    if span := most - least:
        magnitude = 10 ** math.floor(math.log10(span / 4))
        axis.major_unit = step = next(magnitude * k for k in (1, 2, 5, 10) if span / (magnitude * k) <= 5)
        axis.minimum_scale, axis.maximum_scale = (
            math.floor(least / step) * step,
            math.ceil(most / step) * step,
        )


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


def _inert(label: str) -> str:
    """An apostrophe keeps a would-be formula as text in the chart's workbook."""
    label = label if len(label) <= 72 else f"{label[:30]}…{label[-30:]}"
    return f"'{label}" if label.startswith(("=", "{=")) else label
