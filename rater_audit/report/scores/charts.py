"""The pictures and tables of the score audit."""

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from audit_core.estimate import Estimate
from audit_core.scale import End, Scale
from audit_core.scores.results import Comparison, RaterResult, ScoreAudit
from audit_core.scores.words import end_name
from rater_audit.report.blocks import Chart, Grid
from rater_audit.report.plots import GREY, Bars, Facet, Forest, Heatmap, Lines, Series, counts_series
from rater_audit.report.scores.headline import in_short
from rater_audit.report.wording import (
    INTERVALS,
    MEASURES,
    Measure,
    explained,
    format_estimate,
    percent,
    points,
    signed,
)

_PICTURED = ("endpoint_recall", "spread_ratio")  # two facets still read on a phone
_TABULATED = ("mae", "mean_error", *_PICTURED)
_OTHER_KAPPAS = {
    "kappa_linear": Measure("Linear kappa", "kappa with a miss weighted by its size"),
    "kappa": Measure("Plain kappa", "kappa with every miss weighted alike"),
}


class Rater(NamedTuple):
    name: str
    place: int  # decides its colour
    result: RaterResult


def confusion(rater: Rater, scale: Scale, shares: bool = False, clickable: bool = False) -> Chart:
    """The heatmap of a rater's scores against the reference."""
    return Chart(
        f"Scores given by “{rater.name}”, against the reference",
        f"Cells hold {'shares of each row' if shares else 'counts'}; a stronger shade is more of that row. "
        "Scores that match the reference lie on the framed diagonal.",
        Heatmap(rater.result.confusion, scale.labels, ("Reference", "Score given"), rater.place, shares),
        rater.name if clickable else None,
    )


def histogram(rater: Rater, scale: Scale) -> Chart:
    """How often the rater and the reference give each level."""
    own, theirs = rater.result.level_counts()
    series = [counts_series("reference", GREY, theirs), counts_series("rater", rater.place, own)]
    return Chart(
        f"How often “{rater.name}” gives each score",
        "A rater that is narrower than the reference falls short of the grey bars at both sides.",
        Bars(series, scale.labels, ("Score", "Times given")),
    )


def error_by_level(raters: Sequence[Rater], scale: Scale) -> Chart:
    series = [Series(r.name, r.place, [level.mean_error for level in r.result.by_level]) for r in raters]
    return Chart(
        "Mean error at each reference score",
        "Above the dashed line is a larger score than the reference gave. Errors at an end can only point "
        f"inward, so noise alone tilts the line a little. {INTERVALS}",
        Lines(series, scale.labels, ("Reference", "Rater minus reference")),
    )


def calibration_line(raters: Sequence[Rater], scale: Scale) -> Chart:
    series = [
        Series(r.name, r.place, [level.mean_error.times(1, k) for k, level in enumerate(r.result.by_level)])
        for r in raters
    ]
    return Chart(
        "Mean score given, against the reference",
        f"A faithful rater follows the dashed diagonal; one pulled to the middle lies flatter. {INTERVALS}",
        Lines(series, scale.labels, ("Reference", "Mean score given"), diagonal=True),
    )


def measure_facet(key: str, values: list[Estimate]) -> Facet:
    """One facet of a forest plot, for a key of `MEASURES`."""
    measure = MEASURES[key]
    return Facet(measure.title, values, measure.form, measure.ideal, measure.is_share)


def facet_columns(facets: Sequence[Facet]) -> dict[str, list[str]]:
    """The figures of a forest plot, as columns of a table."""
    return {facet.title: [format_estimate(value, facet.form) for value in facet.values] for facet in facets}


def measures_chart(raters: Sequence[Rater], keys: Sequence[str]) -> Chart:
    """A row for each rater, and a facet for each of these measures."""
    plot = Forest([r.name for r in raters], [r.place for r in raters], _facets_of(raters, keys))
    return Chart("", explained(keys), plot)


def side_by_side(raters: Sequence[Rater]) -> Chart:
    """A row for each rater: the ends that it catches, and its spread."""
    marked = [r.result.verdict in ("compressed", "misses_worst") for r in raters]
    names = [f"⚠ {r.name}" if mark else r.name for r, mark in zip(raters, marked, strict=True)]
    few = [r.result.verdict == "too_few" for r in raters]
    plot = Forest(names, [r.place for r in raters], _facets_of(raters, _PICTURED), few)
    key = "⚠ is narrower than the reference, or misses most of the worst cases. " if any(marked) else ""
    return Chart("The raters side by side", f"{key}{explained(_PICTURED)} {INTERVALS}", plot)


def differences(comparisons: Sequence[Comparison], places: Sequence[int]) -> list[Chart | Grid]:
    """Comparisons with one and the same first rater."""
    title = f"Difference from {comparisons[0].first}, on the same cases"
    facets = {
        key: measure_facet(key, [each.differences[key] for each in comparisons])._replace(
            form=points if MEASURES[key].is_share else signed, mark=0
        )
        for key in _TABULATED
    }
    names = [each.second for each in comparisons]
    plot = Forest(names, places, [facets[key] for key in _PICTURED], [each.too_few for each in comparisons])
    table = {"Rater": names, "Both scored": [f"{each.n:,}" for each in comparisons]}
    frame = pd.DataFrame(table | facet_columns(list(facets.values())))
    caption = f"A line that crosses the dashes is no clear difference. {explained(_PICTURED)} {INTERVALS}"
    units = f"Shares differ in percentage points. {explained(_TABULATED)}"
    return [Chart(title, caption, plot), Grid(f"{title}, in numbers", frame, units)]


def measures_table(raters: Sequence[Rater], keys: Sequence[str], audit: ScoreAudit | None = None) -> Grid:
    """A row for each rater. With the `audit`, it also says what was found, and how many cases at the worst level were caught."""
    rows = []
    for name, _, result in raters:
        row = {"Rater": name, "Scored": f"{result.n:,}"}
        if audit:
            ends: list[End] = [audit.scale.worst] if audit.direction_known else ["low", "high"]
            row = (
                {"Rater": name, "Finding": in_short(audit, result)}
                | row
                | caught_at(result, audit.scale, ends)
            )
        rows.append(row)
    table = pd.DataFrame(rows).assign(**facet_columns(_facets_of(raters, keys)))
    return Grid("The numbers", table, f"{explained(keys)} {INTERVALS}")


def caught_at(result: RaterResult, scale: Scale, ends: Sequence[End]) -> dict[str, str]:
    """For each of these ends, a column's title and how many of its cases the rater caught."""
    return {
        f"Caught at {end_name(scale, end)}": "{:,} of {:,}".format(*result.caught(result.end(end)))
        for end in ends
    }


def every_measure(raters: Sequence[Rater]) -> Grid:
    """A row for each measure and a column for each rater."""
    rows = [
        [title, meaning, *(format_estimate(getattr(r.result, key), form) for r in raters)]
        for key, (title, meaning, form, _) in (MEASURES | _OTHER_KAPPAS).items()
    ]
    columns = ["Measure", "Meaning", *(rater.name for rater in raters)]
    return Grid.of("Every measure", columns, rows, "Brackets are 95% intervals.")


def ends_table(raters: Sequence[Rater], scale: Scale) -> Grid:
    rows = [
        [name, label, *(format_estimate(e, percent) for e in (end.recall, end.rater_use, end.reference_use))]
        for name, _, result in raters
        for label, end in ((scale.labels[0], result.lowest), (scale.labels[-1], result.highest))
    ]
    columns = ["Rater", "End", "Caught", "Rater gives it", "Reference gives it"]
    caption = "Caught: of the cases whose reference is that end, the share scored exactly."
    return Grid.of("Each end of the scale", columns, rows, caption)


def levels_table(raters: Sequence[Rater], scale: Scale) -> Grid:
    rows = [
        [name, label, f"{level.n:,}", f"{level.unscored:,}", format_estimate(level.mean_error, signed)]
        for name, _, result in raters
        for label, level in zip(scale.labels, result.by_level, strict=True)
        if level.n or level.unscored
    ]
    caption = (
        "Unscored: a missing, refused, unreadable or out-of-scale score. None is ever filled in. "
        "A level with under 10 patients gets no interval."
    )
    return Grid.of(
        "Each reference score", ["Rater", "Reference", "Scored", "Unscored", "Mean error"], rows, caption
    )


def _facets_of(raters: Sequence[Rater], keys: Sequence[str]) -> list[Facet]:
    return [measure_facet(key, [getattr(rater.result, key) for rater in raters]) for key in keys]
