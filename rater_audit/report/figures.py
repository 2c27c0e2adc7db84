"""The few kinds of picture that every result is drawn with, as Plotly JSON.

Backgrounds and text colours are left unset, so that a page's light or dark theme decides them.
"""

import textwrap
from collections.abc import Sequence
from html import escape
from typing import Any, NamedTuple

import numpy as np

from audit_core.estimate import Estimate
from rater_audit.report.blocks import Chart, Figure
from rater_audit.report.wording import Format, format_estimate, number, percent

# Okabe and Ito's colours and two of Tol's, which people with any common colour blindness tell apart.
PALETTE = ("#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#999933", "#AA4499")
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "x")
GREY = "#8A9099"
_MOST_LABELLED = 12  # levels, for a heatmap with a number in each cell
_GUIDE = {"color": GREY, "width": 1.5, "dash": "dash"}


class Series(NamedTuple):
    name: str
    place: int  # decides colour and symbol; -1 is grey
    values: Sequence[Estimate]


class Panel(NamedTuple):
    title: str
    values: Sequence[Estimate]
    form: Format = number
    mark: float | None = 0
    is_share: bool = False


def colour(place: int, opacity: float = 1) -> str:
    red, green, blue = bytes.fromhex((GREY if place < 0 else PALETTE[place % len(PALETTE)])[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def heatmap(
    counts: list[list[int]], labels: Sequence[str], axes: tuple[str, str], place: int, shares: bool
) -> Figure:
    """Rows of `counts` run upward. Shade is always the share of the row, so that rare levels show.

    A heatmap small enough to label has its cells in `layout.meta` too, for outputs that draw it as a table.
    """
    table = np.array(counts)
    share = table / np.maximum(table.sum(axis=1, keepdims=True), 1)
    labelled = len(table) <= _MOST_LABELLED
    cells = [
        [
            {
                "text": (percent(share[r, c]) if shares else f"{count:,}") if count else "",
                "about": f"{axes[0]} {labels[r]}, {axes[1].lower()} {labels[c]}: {count:,}",
                "colour": colour(place, round(0.1 + 0.6 * share[r, c], 2)) if count else colour(-1, 0.07),
            }
            for c, count in enumerate(row)
        ]
        for r, row in enumerate(counts)
    ]
    shade = {
        "type": "heatmap",
        "z": share.round(3).tolist(),
        "zmin": 0,
        "zmax": 1,
        "colorscale": [[0, colour(-1, 0.07)], [0.001, colour(place, 0.1)], [1, colour(place, 0.7)]],
        "showscale": False,
        "xgap": 2 if labelled else 0,
        "ygap": 2 if labelled else 0,
        "hovertext": [[escape(cell["about"]) for cell in row] for row in cells],
        "hoverinfo": "text",
    }
    axis_settings = _levels(axes[1], labels), _levels(axes[0], labels)
    if not labelled:
        return _figure([shade], *axis_settings)
    rows, columns = np.indices(table.shape).reshape(2, -1).tolist()
    numbers = {
        "type": "scatter",
        "mode": "text",
        "textfont": {"size": 13 if table.max() < 1000 or shares else 11},
        "x": columns,
        "y": rows,
        "text": [cell["text"] for row in cells for cell in row],
        "hoverinfo": "skip",
    }
    frames = [
        {
            "type": "rect",
            "x0": k - 0.5,
            "x1": k + 0.5,
            "y0": k - 0.5,
            "y1": k + 0.5,
            "line": {"color": GREY, "width": 1},
        }
        for k in range(len(table))
    ]
    meta = {"cells": cells, "labels": list(labels), "axes": list(axes)}
    return _figure([shade, numbers], *axis_settings, shapes=frames, meta=meta)


def bars(series: Sequence[Series], labels: Sequence[str], axes: tuple[str, str]) -> Figure:
    traces = [
        {
            "type": "bar",
            "name": _label(name, 40),
            "y": [estimate.value for estimate in values],
            "marker": {"color": colour(place, 0.55 if place < 0 else 1)},
            "hoverinfo": "y",
        }
        for name, place, values in series
    ]
    return _figure(traces, _levels(axes[0], labels), _axis(axes[1]), showlegend=True, height=270)


def lines(series: Sequence[Series], labels: Sequence[str], axes: tuple[str, str], diagonal: bool) -> Figure:
    """A line a series across the levels, beside a dashed guide: the diagonal, or zero."""
    traces = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "name": _label(name, 40),
            "x": [k + 0.2 * (i + 0.5) / len(series) - 0.1 for k in range(len(labels))],
            "line": {"color": colour(place)},
            **_points("y", values, [place] * len(values), number if not diagonal else None),
        }
        for i, (name, place, values) in enumerate(series)
    ]
    top = len(labels) - 1
    guide = {"type": "line", "x0": 0, "y0": 0, "x1": top, "y1": top * diagonal, "line": _GUIDE}
    upward = _levels(axes[1], labels) | {"showgrid": True} if diagonal else _axis(axes[1])
    return _figure(traces, _levels(axes[0], labels), upward, shapes=[guide], showlegend=True, height=380)


def curves(series: dict[str, list[tuple[int, float]]], axes: tuple[str, str], mark: float) -> Figure:
    """Shares against sizes, on a logarithmic axis, with a dashed line at the share `mark`."""
    traces = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "name": _label(name, 40),
            "x": [size for size, _ in points],
            "y": [share for _, share in points],
            "line": {"color": colour(place)},
            "marker": {"symbol": SYMBOLS[place]},
            "hoverinfo": "x+y",
        }
        for place, (name, points) in enumerate(series.items())
    ]
    along = _axis(axes[0]) | {"type": "log", "tickformat": ",d"}
    along["tickvals"] = [step * 10**power for power in range(1, 10) for step in (1, 3)]
    upward = _axis(axes[1]) | {"range": [0, 1.04], "tickformat": ".0%"}
    guide = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": mark, "y1": mark, "line": _GUIDE}
    return _figure(traces, along, upward, shapes=[guide], showlegend=len(traces) > 1, height=360)


def forest(
    rows: Sequence[str], places: Sequence[int], panels: Sequence[Panel], faint: Sequence[bool] = ()
) -> Figure:
    """A row an item and a panel a measure: a point with its interval. Faint rows get hollow points."""
    labels = [_label(row, 30) for row in rows]
    side = {"tickvals": list(range(len(rows))), "ticktext": labels, "range": [len(rows) - 0.4, -0.6]}
    side |= {"ticks": "outside", "ticklen": 8, "tickcolor": colour(-1, 0)}  # keeps labels off the points
    pitch = 10 + 18 * max([label.count("<br>") + 1 for label in labels], default=1)
    figure = _figure(
        [], {}, _axis("") | side, height=115 + max(pitch, 120 // max(len(rows), 3)) * len(rows), shapes=[]
    )
    for i, panel in enumerate(panels):
        suffix = str(i + 1) if i else ""
        trace = {"type": "scatter", "mode": "markers", "xaxis": f"x{suffix}", "y": side["tickvals"]}
        figure["data"].append(trace | _points("x", panel.values, places, panel.form, faint))
        figure["layout"][f"xaxis{suffix}"] = _axis("") | {
            "title": {"text": _wrapped(panel.title, 26), "standoff": 12},
            "domain": [
                (i + 0.08 * (i > 0)) / len(panels),
                (i + 1 - 0.08 * (i < len(panels) - 1)) / len(panels),
            ],
            "anchor": "y",
            "side": "top" if len(rows) > 12 else "bottom",  # or it would be off the screen
            "tickformat": "~%" if panel.is_share else "",
            "nticks": 5,
            "tickangle": 0,
            "rangemode": "tozero" if panel.mark == 0 else "normal",
        }
        if panel.is_share and panel.mark != 0:  # not a difference of shares
            figure["layout"][f"xaxis{suffix}"] |= {"range": [-0.12, 1.12], "tickvals": [0, 0.5, 1]}
        if panel.mark is not None:
            guide = {"type": "line", "xref": f"x{suffix}", "yref": "paper", "y0": 0, "y1": 1, "line": _GUIDE}
            figure["layout"]["shapes"].append(guide | {"x0": panel.mark, "x1": panel.mark})
    return figure


def single_panels(figure: Figure) -> list[Figure]:
    """A figure for each panel of a forest, so that a narrow screen can stack them. Any other figure stays whole."""
    layout = figure["layout"]
    if "xaxis2" not in layout:
        return [figure]
    shared = {key: value for key, value in layout.items() if not key.startswith("xaxis")}
    return [
        {
            "data": [trace | {"xaxis": "x"}],
            "layout": shared
            | {
                "xaxis": layout[trace["xaxis"].replace("x", "xaxis")] | {"domain": [0, 1]},
                "shapes": [s | {"xref": "x"} for s in layout["shapes"] if s["xref"] == trace["xaxis"]],
            },
        }
        for trace in figure["data"]
    ]


def icon_array(marked: int, names: tuple[str, str]) -> Figure:
    """1,000 people as dots, of whom the first `marked` are coloured. `names` label the marked and the others."""
    row, column = np.divmod(np.arange(1000), 40)
    parts = zip(names, (slice(marked), slice(marked, None)), (colour(3), colour(-1, 0.35)), strict=True)
    traces = [
        {
            "type": "scatter",
            "mode": "markers",
            "name": _label(name, 40),
            "x": column[people].tolist(),
            "y": (-row[people]).tolist(),
            "marker": {"size": 7, "color": shade},
            "hoverinfo": "skip",
        }
        for name, people, shade in parts
    ]
    hidden = {"visible": False, "fixedrange": True}
    return _figure(traces, hidden | {"range": [-1, 40]}, hidden | {"range": [-25, 1]}, showlegend=True)


def slide(chart: Chart, stamp: str) -> Figure:
    """The chart with its title, caption and source drawn in, to stand alone."""
    title, caption = _wrapped(chart.title, 70), _wrapped(f"{chart.caption} {stamp}", 125)
    above, below = 60 + 32 * (title.count("<br>") + 1), 105 + 22 * (caption.count("<br>") + 1)
    above += 70 * (chart.figure["layout"]["xaxis"].get("side") == "top")
    plot = max(chart.figure["layout"]["height"], 420)
    note = {"text": caption, "showarrow": False, "align": "left", "font": {"size": 15, "color": "#555"}}
    place = {"xref": "paper", "yref": "paper", "x": 0.5, "y": 0, "yanchor": "top", "yshift": -85}
    layout = {
        "width": 1280,
        "height": above + plot + below,
        "margin": {"t": above, "b": below, "l": 150, "r": 150},
        "font": {"size": 16, "color": "#222", "family": "Helvetica, Arial, sans-serif"},
        "title": {"text": title, "font": {"size": 24}, "x": 0.5, "y": 1, "yanchor": "top", "pad": {"t": 30}},
        "annotations": [note | place],
    }
    data = [trace | {"textfont": {"size": 18}} for trace in chart.figure["data"]]
    return {"data": data, "layout": chart.figure["layout"] | layout}


def _figure(traces: list[Any], x: dict[str, Any], y: dict[str, Any], **more: Any) -> Figure:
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


def _axis(title: str) -> dict[str, Any]:
    return {
        "title": {"text": escape(title, quote=False), "standoff": 18},
        "automargin": True,
        "fixedrange": True,
        "zeroline": False,
        "showgrid": True,
        "gridcolor": colour(-1, 0.2),
    }


def _levels(title: str, labels: Sequence[str]) -> dict[str, Any]:
    ticks = range(0, len(labels), 1 + len(labels) // 16)
    marks = {"tickvals": list(ticks), "ticktext": [_label(labels[k], 12) for k in ticks]}
    return _axis(title) | marks | {"range": [-0.52, len(labels) - 0.48], "showgrid": False}


def _points(
    axis: str,
    values: Sequence[Estimate],
    places: Sequence[int],
    form: Format | None,
    faint: Sequence[bool] = (),
) -> dict[str, Any]:
    value, low, high = np.array([[e.value, e.low, e.high] for e in values], dtype=float).reshape(-1, 3).T
    hollow = [*faint, *[False] * len(places)]
    return {
        axis: [estimate.value for estimate in values],
        f"error_{axis}": {
            "array": np.nan_to_num(high - value).tolist(),
            "arrayminus": np.nan_to_num(value - low).tolist(),
            "color": colour(places[0]) if len(set(places)) == 1 else GREY,
            "width": 0,
        },
        "marker": {
            "size": 11,
            "color": [colour(place) for place in places],
            "symbol": [
                SYMBOLS[max(p, 0) % len(SYMBOLS)] + "-open" * h for p, h in zip(places, hollow, strict=False)
            ],
        },
        "hovertext": [format_estimate(estimate, form) for estimate in values] if form else None,
        "hoverinfo": "text" if form else "skip",
    }


def _label(text: str, width: int) -> str:
    """At most three lines. The end of a long name is kept, since that is where names often differ."""
    return _wrapped(text if len(text) <= 2.4 * width else f"{text[:width]}…{text[-width:]}", width)


def _wrapped(text: str, width: int) -> str:
    """Plotly reads a subset of HTML in every label."""
    return "<br>".join(escape(line, quote=False) for line in textwrap.wrap(text, width))
