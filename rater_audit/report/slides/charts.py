"""Draws chart data as PowerPoint's own charts, which a presenter can edit."""

import math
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
    Series,
    Step,
    Tradeoffs,
)
from rater_audit.report.slides.shapes import (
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
_NOT_PLAIN = (
    "=",
    "{=",
    "http://",
    "https://",
    "ftp://",
    "ftps://",
    "file://",
    "mailto:",
    "internal:",
    "external:",
)
Points = Sequence[tuple[float, float]]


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
            groups = {name: (colour, dots) for name, colour, dots in plot.groups()}
            chart = _add_scatter(slide, groups, ("", ""), box.centred(1.6 * box.height, box.height))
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
    _add_intervals(chart, series, mark=0)


def _sides_of(step: Step, periods: int) -> list[Series]:
    """A level line over the periods before a run chart's date, and one over those from it on."""
    before = [Estimate(step.before.value if k - 0.5 < step.position else None) for k in range(periods)]
    after = [Estimate(step.after.value if k + 0.5 > step.position else None) for k in range(periods)]
    return [Series(f"Before {step.date}", GREY, before), Series(f"From {step.date} on", ORANGE, after)]


def _add_forest(slide: Any, plot: Forest, box: Box) -> None:
    """A chart for each facet, of which the first names the rows. Where rows are too many, grey ones are left off first."""
    shown, facets = list(range(len(plot.rows))), len(plot.facets)
    if len(shown) > MOST_ROWS:
        shown = sorted(sorted(shown, key=lambda row: plot.places[row] == GREY)[: MOST_ROWS - 1])
    names = [f"{shortened(plot.rows[row], 60 - 12 * facets)}: " for row in shown]
    extra = (facets > 1) * 5.5 * max(map(len, names))
    parts = box._replace(left=box.left + extra, width=box.width - extra).side_by_side(facets, gap=0)
    parts[0] = box._replace(width=parts[0].width + extra)
    for facet, part in zip(plot.facets, parts, strict=True):
        labels = [format_estimate(facet.values[row], facet.form) for row in shown]
        if part is parts[0]:
            labels = [name + figure for name, figure in zip(names, labels, strict=True)]
        labels += [rows_left_off(len(plot.rows))] * (len(shown) < len(plot.rows))
        _add_facet(slide, plot, facet, shown, labels, part)


def _add_facet(slide: Any, plot: Forest, facet: Facet, shown: list[int], labels: list[str], box: Box) -> None:
    """One measure as sideways bars. Each has its row's colour, and is hollow if its row is."""
    series = Series(facet.title or "Found", plot.places[0], [facet.values[row] for row in shown])
    bars = Bars([series], labels, ("", facet.title))
    chart = _add_categories(slide, XL_CHART_TYPE.BAR_CLUSTERED, bars, box)
    chart.category_axis.reverse_order, chart.plots[0].gap_width = True, 90
    chart.category_axis.tick_labels.font.size = Pt(min(17 - 2 * len(plot.facets), 130 // len(labels)))
    chart.value_axis.format.line.fill.background()
    chart.value_axis.tick_labels.font.size = Pt(14 - len(plot.facets))
    chart.value_axis.tick_label_position = XL_TICK_LABEL_POSITION.HIGH
    if facet.is_share:
        _show_percent(chart.value_axis)
    (drawn,) = chart.plots[0].series
    drawn.invert_if_negative = False
    for k, row in enumerate(shown):
        look = drawn.points[k].format
        look.line.color.rgb = on_white(Colour(plot.places[row]))
        shade(look, WHITE if plot.is_hollow(row) else Colour(plot.places[row], 0.6))
        look._element.insert(1, _XML.invertIfNegative(val="0"))
    _add_intervals(chart, bars.series, mark=0 if facet.is_share else facet.mark or 0)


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
    names = sorted(series, key=lambda name: -len(series[name][1]))  # LibreOffice drops a shorter first one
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


def _add_intervals(chart: Any, series: Sequence[Series], mark: float) -> None:
    """Add error bars, a dashed line at `mark`, and an axis that spans them all, since its own would cut them off."""
    axis = chart.value_axis
    chart.category_axis.format.line.dash_style, axis.crosses_at = MSO_LINE.DASH, mark
    for drawn, each in zip(chart.plots[0].series, series, strict=True):
        if any(value.low is not None for value in each.values):
            _add_error_bars(drawn._element, each.values)
    ends = [end for each in series for value in each.values for end in (value.value, value.low, value.high)]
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
    return f"'{label}" if label.startswith(_NOT_PLAIN) else label
