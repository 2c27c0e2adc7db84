"""A slide as data: one claim, one picture, and what to say about it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from rater_audit.report.blocks import Chart, Grid, Picture, Section
from rater_audit.report.plots import GREY, Bars, Forest, Heatmap, IconArray, Lines, Tradeoffs

# The parts of a talk, in their order.
QUESTION, METHOD, FINDING, TREND = "The question", "How it was tested", "What was found", "Over time"
REMEDY, CASES, VERDICT = "What can be done", "Single cases", "The verdict"
LIMITS, NEXT_STEP = "The limits", "The next step"
NOT_PROOF_OF_NONE = (
    "No clear difference is no proof of none: anything within the thin lines remains possible."
)
_HOW_TO_READ = {
    Forest: "Each bar is an estimate, and the thin line at its end is its likely range (95% interval).",
    Lines: "Read the line from left to right; the thin upright lines are likely ranges.",
    Heatmap: "Pick a row, and look along it to see where its cases went.",
    Bars: "Compare the heights of the bars.",
    IconArray: "Each of the 1,000 dots stands for one person or visit.",
    Tradeoffs: "Each dot is one possible rule: further right is more work, and lower is fewer misses.",
}


class Card(NamedTuple):
    """One box of a flow diagram. The eye is drawn to one that is `marked`."""

    heading: str
    text: str
    marked: bool = False


@dataclass(frozen=True)
class Flow:
    """Columns of cards, with arrows from left to right. Cards of two equally long columns are joined one to one."""

    title: str
    columns: Sequence[Sequence[Card]]
    caption: str = ""


@dataclass(frozen=True, eq=False)
class Slide:
    """`claim` is the title: a true sentence of about 14 words at most, without its full stop.

    `notes` are whole sentences for the speaker, and `stamp` names the data at the foot of the slide.
    """

    topic: str
    claim: str
    picture: Chart | Grid | Flow | list[Picture]
    notes: Sequence[str]
    stamp: str = ""
    synthetic: bool = False


def chart_slide(claim: str, chart: Chart, said: str, *more: str, topic: str = FINDING) -> Slide:
    """A slide whose notes have what is `said`, then how to read the chart, then the rest."""
    return Slide(topic, claim, chart, [said, f"{_HOW_TO_READ[type(chart.plot)]} {chart.caption}", *more])


def section_slide(claim: str, section: Section, *more: str, topic: str = FINDING) -> Slide:
    """A section's first chart or table, with its summary and its standing notes to be spoken."""
    more = (*section.standing_notes, *more)
    match next((block for block in section.blocks if isinstance(block, Chart | Grid)), None):
        case Chart() as chart:
            return chart_slide(claim, chart, section.summary, *more, topic=topic)
        case Grid() as grid:
            return Slide(topic, claim, replace(grid, caption=""), [section.summary, grid.caption, *more])
    return Slide(topic, claim, Grid.of("", [section.title], [[section.summary]]), [section.summary, *more])


def with_focus(chart: Chart, rows: Collection[str]) -> Chart:
    """A forest plot in which all but these rows are grey. If it has none of them, it stays as it is."""
    plot = chart.plot
    if not isinstance(plot, Forest) or not set(rows) & set(plot.rows):
        return chart
    places = [place if row in rows else GREY for row, place in zip(plot.rows, plot.places, strict=True)]
    return replace(chart, plot=replace(plot, places=places))
