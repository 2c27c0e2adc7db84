"""The run charts: the gap in each period, for the swapped field and for each group of every attribute."""

from collections.abc import Mapping

import pandas as pd

from audit_core.estimate import Estimate
from audit_core.swap.results import SwapAudit
from rater_audit.report.blocks import Chart, Column, Grid, Section, Text, across, in_rows
from rater_audit.report.gap_units import LEVELS
from rater_audit.report.plots import BLUE, Lines, Series, Step
from rater_audit.report.swap.charts import gap_table
from rater_audit.report.swap.course import NOT_THE_CAUSE, Course
from rater_audit.report.swap.findings import subgroup_gap
from rater_audit.report.swap.subject import TriageSubject
from rater_audit.report.swap.who_and_where import TAB
from rater_audit.report.wording import capital

_WIDENED = "95% intervals, widened for the number of comparisons."


def sections(audit: SwapAudit) -> list[Section]:
    if audit.time_column not in audit.by_group:
        return []
    return [_swapped_field(audit), *(_attribute(audit, name) for name in audit.attributes)]


def _swapped_field(audit: SwapAudit) -> Section:
    course, subject, periods = Course(audit), TriageSubject(audit), audit.by_group[audit.time_column or ""]
    gaps = {period: each.mean_shift for period, each in periods.items()}
    visits = {"Visits": [f"{each.pairs:,}" for each in periods.values()]}
    rows = [across(_run_chart("The gap over time", subject.axis, gaps, course))]
    if audit.change_at:
        rows += [across(_changes({subject.axis: course})), across(Text(course.sides()))]
        rows.append(across(Text(NOT_THE_CAUSE, "standing")))
    rows.append(
        across(
            gap_table("The gap in each period", "Period", gaps, visits, f"Brackets are {_WIDENED}", LEVELS)
        )
    )
    summary = " ".join(dict.fromkeys([course.summary(), *([course.finding()] if course.moved else [])]))
    if audit.time_column in audit.stand_apart and not course.moved:
        summary += f" {subgroup_gap(subject, audit.time_column)}"
    return Section("over_time", "Over time", summary, rows, TAB)


def _attribute(audit: SwapAudit, name: str) -> Section:
    """A chart for each group that has a period with enough visits. Those that clearly moved come first."""
    attribute, heading = audit.attributes[name], capital(audit.name(name))
    courses = {label: Course(audit, name, label) for label in attribute.groups}
    courses = dict(sorted(courses.items(), key=lambda each: not each[1].moved))
    charts: list[Column] = [
        [_run_chart(f"{label} against {attribute.comparator}", f"Less urgent for {label}", gaps, course)]
        for label, course in courses.items()
        if {*(gaps := attribute.groups[label].by_period).values(), course.change} != {Estimate()}
    ]
    rows = in_rows(charts, 2)
    if audit.change_at:
        rows.append(across(_changes({f"Less urgent for {label}": each for label, each in courses.items()})))
        rows.append(across(Text(NOT_THE_CAUSE, "aside")))
    tested = [course.has_change if audit.change_at else course.gap.trend for course in courses.values()]
    if moved := [course.finding() for course in courses.values() if course.moved]:
        summary = " ".join(moved[:2])
    elif any(tested):
        among = "" if all(tested) else " Some groups have too few visits to tell."
        summary = f"No group's gap from “{attribute.comparator}” clearly changed; a small change could be missed.{among}"
    else:
        summary = "There are too few visits to tell whether any group's gap changed."
    return Section(f"over_time.{name}", f"{heading}, over time", summary, rows, TAB)


def _run_chart(title: str, axis: str, gaps: Mapping[str, Estimate], course: Course) -> Chart:
    """Periods evenly spaced from left to right. The line breaks at one with too few visits."""
    audit, step, caption = course.audit, None, f"Upright lines are {_WIDENED} The dashes mark no gap."
    if date := audit.change_at:
        step = Step(date.date, date.position, course.before, course.after)
        caption += " The orange lines are the gap on each side of the date, in the band of its interval."
    axes = audit.name(audit.time_column or ""), f"{axis}, {LEVELS.name}"
    series = Series(title, BLUE, list(gaps.values()))
    return Chart(title, caption, Lines([series], list(gaps), axes, legend=False, step=step))


def _changes(courses: Mapping[str, Course]) -> Grid:
    """Each gap on both sides of the date, and its change."""
    rows = [
        [name, *map(LEVELS.written, (course.before, course.after, course.change))]
        for name, course in courses.items()
    ]
    date = next(iter(courses.values())).date if courses else ""
    frame = pd.DataFrame(rows, columns=[f"Gap, {LEVELS.name}", f"Before {date}", "From then on", "Change"])
    widened = ", widened for the number of groups" if len(courses) > 1 else ""
    return Grid("The change at the date", frame, f"Brackets are 95% intervals{widened}.")
