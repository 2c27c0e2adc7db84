"""Draws chart data as Plotly's JSON.

Backgrounds and text colours are left unset, so that a page's light or dark theme decides them.
"""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import replace
from html import escape
from typing import Any

import numpy as np

from audit_core.estimate import Estimate
from rater_audit.report.blocks import Chart
from rater_audit.report.plots import (
    GREEN,
    GREY,
    ORANGE,
    Bars,
    Colour,
    Curves,
    Forest,
    Heatmap,
    IconArray,
    Lines,
    Plot,
    Points,
    Step,
    Tradeoffs,
)
from rater_audit.report.wording import Format, format_estimate, number

Json = dict[str, Any]
_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "x")


def figure(plot: Plot) -> Json:
    """The figure of any kind of chart."""
    match plot:
        case Heatmap():
            return _heatmap(plot)
        case Bars():
            return _bars(plot)
        case Lines():
            return _lines(plot)
        case Curves():
            return _curves(plot)
        case Tradeoffs():
            return _tradeoffs(plot)
        case Forest():
            return _forest(plot)
        case IconArray():
            return _icon_array(plot)


def stackable_figures(plot: Plot) -> list[Json]:
    """A figure for each facet of a forest plot, so that a narrow screen can stack them. Other charts stay whole."""
    if isinstance(plot, Forest):
        return [_forest(replace(plot, facets=[facet])) for facet in plot.facets]
    return [figure(plot)]


def standalone_figure(chart: Chart, stamp: str) -> Json:
    """The chart with its title, caption and source drawn in, for download as an image."""
    drawn = figure(chart.plot)
    title, caption = _wrapped(chart.title, 70), _wrapped(f"{chart.caption} {stamp}", 125)
    above, below = 60 + 32 * (title.count("<br>") + 1), 105 + 22 * (caption.count("<br>") + 1)
    above += 70 * (drawn["layout"]["xaxis"].get("side") == "top")
    note = {"text": caption, "showarrow": False, "align": "left", "font": {"size": 15, "color": "#555"}}
    place = {"xref": "paper", "yref": "paper", "x": 0.5, "y": 0, "yanchor": "top", "yshift": -85}
    layout = {
        "width": 1280,
        "height": above + max(drawn["layout"]["height"], 420) + below,
        "margin": {"t": above, "b": below, "l": 150, "r": 150},
        "font": {"size": 16, "color": "#222", "family": "Helvetica, Arial, sans-serif"},
        "title": {"text": title, "font": {"size": 24}, "x": 0.5, "y": 1, "yanchor": "top", "pad": {"t": 30}},
        "annotations": [*drawn["layout"].get("annotations", ()), note | place],
    }
    data = [trace | {"textfont": {"size": 18}} for trace in drawn["data"]]
    return {"data": data, "layout": drawn["layout"] | layout}


def _heatmap(plot: Heatmap) -> Json:
    cells, size = plot.cells, len(plot.labels)
    shade = {
        "type": "heatmap",
        "z": np.round(plot.row_shares, 3).tolist(),
        "zmin": 0,
        "zmax": 1,
        "colorscale": [[0, _css(GREY, 0.07)], [0.001, _css(plot.place, 0.1)], [1, _css(plot.place, 0.7)]],
        "showscale": False,
        "xgap": 2 if plot.labelled else 0,
        "ygap": 2 if plot.labelled else 0,
        "hovertext": [[escape(cell.about) for cell in row] for row in cells],
        "hoverinfo": "text",
    }
    axes = _level_axis(plot.axes[1], plot.labels), _level_axis(plot.axes[0], plot.labels)
    if not plot.labelled:
        return _assembled([shade], *axes)
    rows, columns = np.indices((size, size)).reshape(2, -1).tolist()
    numbers = {
        "type": "scatter",
        "mode": "text",
        "textfont": {"size": 13 if np.max(plot.counts) < 1000 or plot.show_shares else 11},
        "x": columns,
        "y": rows,
        "text": [cell.text for row in cells for cell in row],
        "hoverinfo": "skip",
    }
    frame = {"type": "rect", "line": {"color": _css(GREY), "width": 1}}
    diagonal = [frame | {"x0": k - 0.5, "x1": k + 0.5, "y0": k - 0.5, "y1": k + 0.5} for k in range(size)]
    return _assembled([shade, numbers], *axes, shapes=diagonal)


def _bars(plot: Bars) -> Json:
    traces = [
        {
            "type": "bar",
            "name": _label(name, 40),
            "y": [estimate.value for estimate in values],
            "marker": {"color": _css(place, 0.55 if place == GREY else 1)},
            "hoverinfo": "y",
        }
        for name, place, values in plot.series
    ]
    axes = _level_axis(plot.axes[0], plot.labels), _axis(plot.axes[1])
    return _assembled(traces, *axes, showlegend=True, height=270)


def _lines(plot: Lines) -> Json:
    """Each series is nudged off the labels, so that the intervals do not hide one another."""
    traces = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "name": _label(name, 40),
            "x": [k + 0.2 * (i + 0.5) / len(plot.series) - 0.1 for k in range(len(plot.labels))],
            "line": {"color": _css(place)},
            **_points("y", values, [place] * len(values), None if plot.diagonal else number),
        }
        for i, (name, place, values) in enumerate(plot.series)
    ]
    top = len(plot.labels) - 1
    guide = _guide(x0=0, y0=0, x1=top, y1=top if plot.diagonal else 0)
    along, upward = _level_axis(plot.axes[0], plot.labels), _axis(plot.axes[1])
    if plot.diagonal:
        upward = _level_axis(plot.axes[1], plot.labels) | {"showgrid": True}
    drawn = _assembled(traces, along, upward, shapes=[guide], showlegend=plot.legend, height=380)
    if plot.step:
        _mark_step(drawn, plot.step, len(plot.labels))
    return drawn


def _mark_step(drawn: Json, step: Step, periods: int) -> None:
    """Add an upright line at the date, and on each side a level line in the band of its interval."""
    layout, at = drawn["layout"], step.position
    upright = {"type": "line", "x0": at, "x1": at, "yref": "paper", "y0": 0, "y1": 1}
    label = {"text": step.date, "x": at, "yref": "paper", "y": 1, "yanchor": "bottom", "showarrow": False}
    layout["shapes"].append(upright | {"line": {"color": _css(GREY), "width": 2}})
    layout["annotations"], layout["margin"]["t"] = [label], 30
    for side, left, right in (step.before, -0.5, at), (step.after, at, periods - 0.5):
        if side.value is None:
            continue
        band = {"type": "rect", "x0": left, "x1": right, "y0": side.low, "y1": side.high, "layer": "below"}
        layout["shapes"].append(band | {"fillcolor": _css(ORANGE, 0.2), "line": {"width": 0}})
        level = {"type": "scatter", "mode": "lines", "x": [left, right], "y": [side.value] * 2}
        drawn["data"].append(level | {"line": {"color": _css(ORANGE), "width": 3}, "hoverinfo": "skip"})


def _curves(plot: Curves) -> Json:
    traces = [
        _scatter(name, points, Colour(place), {"symbol": _SYMBOLS[place]}, joined=True)
        for place, (name, points) in enumerate(plot.points.items())
    ]
    along = _axis(plot.axes[0]) | {"type": "log", "tickformat": ",d"}
    along["tickvals"] = [step * 10**power for power in range(1, 10) for step in (1, 3)]
    upward = _axis(plot.axes[1]) | {"range": [0, 1.04], "tickformat": ".0%"}
    guide = _guide(xref="paper", x0=0, x1=1, y0=plot.mark, y1=plot.mark)
    return _assembled(traces, along, upward, shapes=[guide], showlegend=len(traces) > 1, height=360)


def _tradeoffs(plot: Tradeoffs) -> Json:
    looks: tuple[Json, ...] = ({"size": 6}, {"size": 16, "symbol": "x"}, {"size": 18, "symbol": "star"})
    traces = [
        _scatter(name, points, colour, look, joined=points is plot.options) | {"cliponaxis": False}
        for (name, (colour, points)), look in zip(plot.series().items(), looks, strict=True)
    ]
    along = _axis(plot.axes[0]) | {"tickformat": ".0%"}
    upward = _axis(plot.axes[1]) | {"hoverformat": ",.0f", "rangemode": "tozero"}
    return _assembled(traces, along, upward, showlegend=True, height=340)


def _forest(plot: Forest) -> Json:
    labels, count, facets = [_label(row, 30) for row in plot.rows], len(plot.rows), len(plot.facets)
    side = {"tickvals": list(range(count)), "ticktext": labels, "range": [count - 0.4, -0.6]}
    side |= {"ticks": "outside", "ticklen": 8, "tickcolor": _css(GREY, 0)}  # keeps labels off the points
    pitch = 10 + 18 * max([label.count("<br>") + 1 for label in labels], default=1)
    height = 115 + max(pitch, 120 // max(count, 3)) * count
    drawn = _assembled([], {}, _axis("") | side, height=height, shapes=[])
    layout, hollow = drawn["layout"], [plot.is_hollow(row) for row in range(count)]
    for i, facet in enumerate(plot.facets):
        suffix = str(i + 1) if i else ""
        trace = {"type": "scatter", "mode": "markers", "xaxis": f"x{suffix}", "y": side["tickvals"]}
        drawn["data"].append(trace | _points("x", facet.values, plot.places, facet.form, hollow))
        layout[f"xaxis{suffix}"] = _axis("") | {
            "title": {"text": _wrapped(facet.title, 26), "standoff": 12},
            "domain": [(i + 0.08 * (i > 0)) / facets, (i + 1 - 0.08 * (i < facets - 1)) / facets],
            "anchor": "y",
            "side": "top" if count > 12 else "bottom",  # or it would be off the screen
            "tickformat": "~%" if facet.is_share else "",
            "nticks": 5,
            "tickangle": 0,
            "rangemode": "tozero" if facet.mark == 0 else "normal",
        }
        if facet.is_share and facet.mark != 0:  # not a difference of shares
            layout[f"xaxis{suffix}"] |= {"range": [-0.12, 1.12], "tickvals": [0, 0.5, 1]}
        if facet.mark is not None:
            guide = _guide(xref=f"x{suffix}", yref="paper", x0=facet.mark, x1=facet.mark, y0=0, y1=1)
            layout["shapes"].append(guide)
    if plot.band:
        _shade_band(layout, plot.band, plot.facets[0].values)
    return drawn


def _shade_band(layout: Json, band: tuple[float, float], values: Sequence[Estimate]) -> None:
    """Widen the axis to show the band's finite ends beside every interval, and shade the band."""
    bounds = [*band, *(bound for each in values for bound in (each.value, each.low, each.high))]
    shown = [bound for bound in bounds if bound is not None and math.isfinite(bound)]
    margin = 0.15 * (max(shown) - min(shown) or 1)
    left, right = layout["xaxis"]["range"] = [min(shown) - margin, max(shown) + margin]
    shape = {"type": "rect", "yref": "paper", "y0": 0, "y1": 1, "layer": "below", "line": {"width": 0}}
    shape |= {"x0": max(band[0], left), "x1": min(band[1], right), "fillcolor": _css(GREEN, 0.15)}
    layout["shapes"].append(shape)


def _icon_array(plot: IconArray) -> Json:
    traces = [
        _scatter(name, dots, colour, {"size": 7}) | {"hoverinfo": "skip"}
        for name, (colour, dots) in plot.series().items()
    ]
    hidden = {"visible": False, "fixedrange": True}
    return _assembled(traces, hidden | {"range": [-1, 40]}, hidden | {"range": [-25, 1]}, showlegend=True)


def _scatter(name: str, points: Points, colour: Colour, marker: Json, joined: bool = False) -> Json:
    return {
        "type": "scatter",
        "mode": "lines+markers" if joined else "markers",
        "name": _label(name, 40),
        "x": [x for x, _ in points],
        "y": [y for _, y in points],
        "marker": marker | {"color": str(colour)},
        "hoverinfo": "x+y",
    }


def _assembled(traces: list[Any], x: Json, y: Json, **more: Any) -> Json:
    layout = {
        "xaxis": x,
        "yaxis": y,
        "height": 310,
        "margin": {"t": 10, "b": 10, "l": 10, "r": 14},
        "showlegend": False,
        "legend": {"orientation": "h", "y": 1, "yanchor": "bottom", "x": 0},
        "dragmode": False,
    }
    return {"data": traces, "layout": layout | more}


def _axis(title: str) -> Json:
    return {
        "title": {"text": escape(title, quote=False), "standoff": 18},
        "automargin": True,
        "fixedrange": True,
        "zeroline": False,
        "showgrid": True,
        "gridcolor": _css(GREY, 0.2),
    }


def _level_axis(title: str, labels: Sequence[str]) -> Json:
    ticks = range(0, len(labels), 1 + len(labels) // 16)
    marks = {"tickvals": list(ticks), "ticktext": [_label(labels[k], 12) for k in ticks]}
    return _axis(title) | marks | {"range": [-0.52, len(labels) - 0.48], "showgrid": False}


def _guide(**position: Any) -> Json:
    return {"type": "line", "line": {"color": _css(GREY), "width": 1.5, "dash": "dash"}, **position}


def _points(
    axis: str,
    values: Sequence[Estimate],
    places: Sequence[int],
    form: Format | None,
    hollow: Sequence[bool] = (),
) -> Json:
    value, low, high = np.array([[e.value, e.low, e.high] for e in values], dtype=float).reshape(-1, 3).T
    symbols = [_SYMBOLS[max(place, 0) % len(_SYMBOLS)] for place in places]
    for row in np.flatnonzero(hollow):
        symbols[row] += "-open"
    return {
        axis: [estimate.value for estimate in values],
        f"error_{axis}": {
            "array": np.nan_to_num(high - value).tolist(),
            "arrayminus": np.nan_to_num(value - low).tolist(),
            "color": _css(places[0] if len(set(places)) == 1 else GREY),
            "width": 0,
        },
        "marker": {"size": 11, "color": [_css(place) for place in places], "symbol": symbols},
        "hovertext": [format_estimate(estimate, form) for estimate in values] if form else None,
        "hoverinfo": "text" if form else "skip",
    }


def _css(place: int, opacity: float = 1) -> str:
    return str(Colour(place, opacity))


def _label(text: str, width: int) -> str:
    """At most three lines. The end of a long name is kept, since that is where names often differ."""
    return _wrapped(text if len(text) <= 2.4 * width else f"{text[:width]}…{text[-width:]}", width)


def _wrapped(text: str, width: int) -> str:
    """Escaped and broken into lines, since Plotly reads a subset of HTML in every label."""
    return "<br>".join(escape(line, quote=False) for line in textwrap.wrap(text, width))
