"""Gaps as pictures and tables, in visits per 1,000."""

from collections.abc import Collection, Mapping

import pandas as pd

from audit_core.estimate import Estimate
from audit_core.swap.results import SwapAudit
from rater_audit.report.blocks import Chart, Grid
from rater_audit.report.plots import Facet, Forest, IconArray, Lines, Series
from rater_audit.report.swap.sentences import SwapSentences, in_levels, per_1000
from rater_audit.report.wording import whole

Gaps = Mapping[str, Estimate]
HOW_TO_READ = "Lines are 95% intervals; one that crosses the dashes is no clear gap."


def forest(
    title: str,
    panels: Mapping[str, Gaps],
    note: str = "",
    grey: Collection[str] = (),
    small: Collection[str] = (),
) -> Chart:
    """A row a gap and a panel an axis title. Rows named in `grey` are context, and those in `small` are hollow."""
    rows = list(next(iter(panels.values())))
    plot = Forest(
        rows,
        [-1 if row in grey else 0 for row in rows],
        [Facet(axis, [gap.times(1000) for gap in gaps.values()], whole) for axis, gaps in panels.items()],
        [row in small for row in rows],
    )
    return Chart(title, f"{HOW_TO_READ} {note}".strip(), plot)


def over_time(title: str, gaps: Gaps, axes: tuple[str, str], note: str) -> Chart:
    """Periods evenly spaced from left to right. The line breaks at one with too few visits."""
    plot = Lines(
        [Series(title, 0, [gap.times(1000) for gap in gaps.values()])], list(gaps), axes, legend=False
    )
    return Chart(title, f"{HOW_TO_READ} {note}", plot)


def gap_table(
    title: str, heading: str, gaps: Gaps, more: Mapping[str, list[str]] | None = None, caption: str = ""
) -> Grid:
    """Each gap in both units, then the columns in `more`."""
    columns = {
        heading: list(gaps),
        "Per 1,000": [per_1000(gap, "") for gap in gaps.values()],
        "In levels": [in_levels(gap, "") for gap in gaps.values()],
    }
    return Grid(title, pd.DataFrame(columns | dict(more or {})), caption)


def first_picture(audit: SwapAudit) -> Chart:
    """1,000 patients with those marked whom a clear gap amounts to; otherwise the gap with its interval."""
    story, sign = SwapSentences(audit), audit.mean_shift.sign
    moved = story.moved.times(sign)
    if not (story.judged and sign) or moved.value is None or moved.value > 1:
        return at_a_glance(audit)
    marked = round(1000 * moved.value)
    people, other = story.people[::sign][0], (story.as_first, story.as_second)[::sign][1]
    return Chart(
        f"Of 1,000 {people}, the {'rater' if story.fixed else 'model'} rates about {marked:,} less urgent than it would {other}",
        f"On balance, and by one level each: {per_1000(moved)}, with its 95% interval.",
        IconArray(marked, ("Less urgent", "No difference")),
    )


def at_a_glance(audit: SwapAudit, planted: float | None = None) -> Chart:
    """The gap beside the raw difference, and beside the truth if it was `planted` in simulated visits."""
    gaps = {"Same visit, swapped": audit.mean_shift, "Raw difference, no swap": audit.raw_difference}
    if planted is not None:
        gaps["The planted truth"] = Estimate(planted)
    return forest(
        "The gap, beside the raw difference", {SwapSentences(audit).axis: gaps}, grey=list(gaps)[1:]
    )
