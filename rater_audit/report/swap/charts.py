"""Gaps as pictures and tables, each in one unit."""

from collections.abc import Collection, Mapping

import pandas as pd

from audit_core.estimate import Estimate
from audit_core.swap.results import SwapAudit
from rater_audit.report.blocks import Chart, Grid
from rater_audit.report.gap_units import LARGEST_PER_1000, Unit, per_1000, unit_for
from rater_audit.report.plots import BLUE, GREY, Facet, Forest, IconArray
from rater_audit.report.swap.subject import TriageSubject

Gaps = Mapping[str, Estimate]
HOW_TO_READ = "Lines are 95% intervals; one that crosses the dashes is no clear gap."


def forest(
    title: str,
    axis: str,
    gaps: Gaps,
    note: str = "",
    grey: Collection[str] = (),
    small: Collection[str] = (),
    unit: Unit | None = None,
) -> Chart:
    """A row for each gap. Rows named in `grey` are context, and those in `small` are hollow."""
    unit = unit or unit_for(gaps.values())
    plot = Forest(
        list(gaps),
        [GREY if row in grey else BLUE for row in gaps],
        [Facet(f"{axis}, {unit.name}", [gap.times(unit.factor) for gap in gaps.values()], unit.form)],
        [row in small for row in gaps],
    )
    return Chart(title, f"{HOW_TO_READ} {note}".strip(), plot)


def gap_table(
    title: str,
    heading: str,
    gaps: Gaps,
    more: Mapping[str, list[str]] | None = None,
    caption: str = "",
    unit: Unit | None = None,
) -> Grid:
    """Each gap, then the columns in `more`."""
    unit = unit or unit_for(gaps.values())
    columns = {heading: list(gaps), f"Gap, {unit.name}": list(map(unit.written, gaps.values()))}
    return Grid(title, pd.DataFrame(columns | dict(more or {})), caption)


def mean_gap_picture(audit: SwapAudit) -> Chart:
    """1,000 patients with those marked whom a clear mean gap amounts to; otherwise the gap with its interval."""
    subject = TriageSubject(audit)
    sign = subject.gap_sign
    moved = (audit.net_gap if subject.counts_visits else audit.mean_shift).times(sign)
    if not (subject.judged and sign) or (not subject.counts_visits and (moved.value or 0) > LARGEST_PER_1000):
        return at_a_glance(audit)
    marked, people = round(1000 * (moved.value or 0)), subject.people[::sign][0]
    if subject.counts_visits:
        return Chart(
            f"Of 1,000 {people}, {marked:,} were rated less urgent than they were as {subject.versions[::sign][1]}",
            f"Those rated more urgent are subtracted: {per_1000(moved)}, with its 95% interval.",
            IconArray(marked, ("Less urgent, on balance", "The rest")),
        )
    return Chart(
        f"The gap is as large as if {marked:,} of 1,000 {people} were triaged one level less urgently",
        f"An equivalent, not a count: fewer patients moved further would give the same {per_1000(moved)}.",
        IconArray(marked, ("As if moved one level", "The rest")),
    )


def at_a_glance(audit: SwapAudit, planted: float | None = None, unit: Unit | None = None) -> Chart:
    """The gap beside the raw difference, and beside the truth if it was `planted` in simulated visits."""
    subject = TriageSubject(audit)
    gaps = {"With a like record": audit.mean_shift, "Raw difference": audit.raw_difference}
    if subject.is_model:
        gaps = {
            "Same visit, swapped": audit.mean_shift,
            "Raw difference in the records": audit.raw_difference,
        }
    if planted is not None:
        gaps["The planted truth"] = Estimate(planted)
    return forest(
        "The mean gap, beside the raw difference", subject.axis, gaps, grey=list(gaps)[1:], unit=unit
    )
