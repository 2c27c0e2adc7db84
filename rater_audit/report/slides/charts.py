"""Figures as PowerPoint's own charts, which a presenter can edit."""

import math
from collections.abc import Sequence
from typing import Any

from lxml.builder import ElementMaker
from pptx.chart.data import CategoryChartData, XyChartData
from pptx.enum.chart import XL_CHART_TYPE, XL_LEGEND_POSITION, XL_MARKER_STYLE, XL_TICK_LABEL_POSITION
from pptx.enum.dml import MSO_LINE
from pptx.oxml.ns import qn
from pptx.util import Pt

from rater_audit.report.slides.shapes import (
    MOST_ROWS,
    Box,
    axis_title,
    on_white,
    plain_label,
    rows_left_off,
    write,
)

_XML = ElementMaker(namespace="http://schemas.openxmlformats.org/drawingml/2006/chart")
Trace = dict[str, Any]


def add_chart(slide: Any, traces: list[Trace], x: dict[str, Any], y: dict[str, Any], box: Box) -> None:
    """An axis with `ticktext` holds categories. Points against categories down the side become bars."""
    sideways = "ticktext" in y and "ticktext" not in x
    if sideways or "ticktext" in x:
        along, across, measure = (y, x, "x") if sideways else (x, y, "y")
        data: Any = CategoryChartData()
        places = [_places(trace, "y" if sideways else "x", measure) for trace in traces]
        count = max(max(positions, default=0) for positions in places) + 1
        names = dict(zip(along["tickvals"], map(plain_label, along["ticktext"]), strict=True))
        categories = [names.get(k, " ") for k in range(count)]
        if sideways and count > MOST_ROWS:
            categories[MOST_ROWS - 1 :], count = [rows_left_off(count)], MOST_ROWS - 1
        data.categories = categories
        traces = [
            _spread(trace, positions, count, measure) for trace, positions in zip(traces, places, strict=True)
        ]
        for trace in traces:
            data.add_series(plain_label(trace.get("name") or axis_title(across)), trace[measure])
        upright = XL_CHART_TYPE.COLUMN_CLUSTERED if traces[0]["type"] == "bar" else XL_CHART_TYPE.LINE_MARKERS
        kind = XL_CHART_TYPE.BAR_CLUSTERED if sideways else upright
    else:
        along, across, measure, data = x, y, "y", XyChartData()
        traces = sorted(traces, key=lambda trace: -len(trace["x"]))  # LibreOffice drops a shorter first one
        for trace in traces:
            series = data.add_series(plain_label(trace.get("name") or axis_title(y)))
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
        chart.category_axis.tick_labels.font.size = Pt(min(12, 0.4 * box.height / count))
    if kind in (XL_CHART_TYPE.BAR_CLUSTERED, XL_CHART_TYPE.LINE_MARKERS):
        chart.category_axis.format.line.dash_style = MSO_LINE.DASH  # it stands at zero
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
    if title := axis_title(settings):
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
    colour = on_white(shade if isinstance(shade, str) else shade[0])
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
            bar.format.line.color.rgb = on_white(shade)
            bar.format.fill.solid()
            bar.format.fill.fore_color.rgb = on_white("#FFFFFF" if symbol.endswith("-open") else shade)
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
