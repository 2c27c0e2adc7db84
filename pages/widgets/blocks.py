"""Sections and messages on a page. Users' text is never read as markup."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import streamlit as st

from rater_audit.report.blocks import Block, Chart, Grid, Picture, Section, Text
from rater_audit.report.html_report import asset, piece
from rater_audit.report.plotly_figures import stackable_figures
from rater_audit.report.plots import Heatmap

_NO_TOOLBAR = {"displayModeBar": False}
_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit makes links, icons and emoji even of escaped text; an invisible word joiner parts their syntax.
_STILL_MARKUP = re.compile(r":(?=//|[\w/+-]+:)|www(?=\.)|@(?=\w)", re.IGNORECASE)


def escape_markdown(text: str) -> str:
    """Text for a label or a message, which Streamlit reads as Markdown."""
    return _PUNCTUATION.sub(r"\\\g<0>", _STILL_MARKUP.sub("\\g<0>\u2060", " ".join(text.split())))


def page_asset(name: str) -> str:
    """A script or style sheet that only the dashboard uses."""
    return Path(__file__).with_name(name).read_text("utf-8")


def load_assets() -> None:
    st.html(f"<style>{asset('blocks.css')} {page_asset('page.css')}</style>")
    run_script("assets", asset("downloads.js"))


def run_script(name: str, code: str) -> None:
    """Runs in the browser when it first appears, and when `code` changes."""
    with st.container(key=f"script-{name}"):
        st.html(f"<script>{code}</script>", unsafe_allow_javascript=True)


def write_text(text: str, tone: str = "plain") -> None:
    st.html(piece("text", text, tone))


def show(section: Section, stamp: str, clickable: bool = False, tone: str | None = "heading") -> None:
    """`tone` is how the summary is set; None if it is on the page already."""
    if tone:
        write_text(section.summary, tone)
    for r, row in enumerate(section.rows):
        if all(isinstance(block, Picture) for column in row for block in column):
            st.html(piece("pictures", row))
            continue
        for c, (place, column) in enumerate(zip(_side_by_side(len(row)), row, strict=True)):
            with place:
                for b, block in enumerate(column):
                    draw(block, stamp, f"{section.id} {r} {c} {b}", clickable)


def draw(block: Block, stamp: str, key: str, clickable: bool = False) -> None:
    if isinstance(block, Text):
        write_text(block.text, block.tone)
    elif isinstance(block, Chart):
        _chart(block, stamp, key, clickable)
    else:
        st.html(piece("grid" if isinstance(block, Grid) else "picture", block))


def show_pictures(pictures: Iterable[Picture]) -> None:
    st.html(piece("pictures", [list(pictures)]))


def clicked_cell() -> tuple[str, int, int] | None:
    """The rater, reference position and score position of a heatmap cell that was just chosen."""
    listener = st.components.v2.component("heatmap_cells", js=asset("cells.js"))
    with st.container(key="script-cells"):
        cell = listener(key="cells", on_cell_change=lambda: None).cell
    return (str(cell[0]), int(cell[1]), int(cell[2])) if cell else None


def _side_by_side(count: int) -> Sequence[Any]:
    """Places that stack on a narrow screen."""
    return st.columns(count, gap="medium") if count > 1 else [st.container()]


def _chart(chart: Chart, stamp: str, key: str, clickable: bool) -> None:
    with st.container(gap="xxsmall"):
        if not chart.bare:
            write_text(chart.title, "title")
        if clickable and chart.rater and isinstance(chart.plot, Heatmap) and chart.plot.labelled:
            st.html(piece("cells", chart))  # a button a cell, since Plotly reports no clicks on a heatmap
        else:
            figures, about = stackable_figures(chart.plot), f"{chart.title}. {chart.caption}"
            for number, place in enumerate(_side_by_side(len(figures))):
                place.plotly_chart(figures[number], key=f"{key} {number}", config=_NO_TOOLBAR, alt=about)
        st.html(piece("chart_caption", chart, stamp))
