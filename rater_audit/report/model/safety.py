"""The pictures of how safely models triage: urgent patients missed, under- and overtriage, and the levels given."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from audit_core.estimate import Estimate
from audit_core.swap.model import ModelAudit, Safety
from rater_audit.report.blocks import Chart, Column, Grid, Row, across, in_rows
from rater_audit.report.model.findings import (
    MODEL_LABELLED,
    missed_urgent,
    most_missed_first,
    share_missed,
    urgent_levels,
)
from rater_audit.report.plots import GREY, Bars, Facet, Forest, Series
from rater_audit.report.scores.charts import Rater, confusion
from rater_audit.report.scores.sections import MOST_ACROSS, raters_of
from rater_audit.report.wording import INTERVALS, format_estimate, percent


def safety_rows(audit: ModelAudit, in_detail: Sequence[str]) -> list[Row]:
    """Every rater in one table, and the levels of the models `in_detail` beside those in the table of cases."""
    results: dict[str, Safety] = {name: audit.raters[name] for name in most_missed_first(audit)}
    results |= audit.table_raters
    shown = raters_of(audit.scores, [*in_detail, *audit.table_raters])
    pictures = [*(confusion(rater, audit.scale) for rater in shown), _histogram(audit, shown)]
    columns: list[Column] = [[_labelled(audit, chart)] for chart in pictures]
    overview = [across(_labelled(audit, _side_by_side(audit, results)))] if len(audit.raters) > 1 else []
    rows = in_rows(columns, MOST_ACROSS if len(columns) == MOST_ACROSS else 2)
    return [*overview, across(_table(audit, results)), *rows]


def _labelled(audit: ModelAudit, chart: Chart) -> Chart:
    return replace(chart, caption=f"{chart.caption} {MODEL_LABELLED}") if audit.model_labelled else chart


def _table(audit: ModelAudit, results: dict[str, Safety]) -> Grid:
    rows = [
        {
            "Rater": name,
            "Urgent patients missed": "{:,} of {:,}".format(*missed_urgent(audit.scores, each.accuracy)),
            "Undertriage": format_estimate(each.undertriage, percent),
            "Overtriage": format_estimate(each.overtriage, percent),
            "Exactly right": format_estimate(each.accuracy.exact, percent),
            "No level": f"{each.accuracy.unscored:,}",
        }
        for name, each in results.items()
    ]
    caption = (
        f"Urgent: the reference gave {urgent_levels(audit.scores)}. Undertriage is any level less urgent than the "
        f"reference, and overtriage any more urgent. {MODEL_LABELLED * audit.model_labelled}"
    ).strip()
    if audit.gaps:
        caption += " Each case counts once, as recorded. Where it has no value of a varied attribute, it shows the comparator."
    return Grid("Safety against the reference", pd.DataFrame(rows), caption)


def _side_by_side(audit: ModelAudit, results: dict[str, Safety]) -> Chart:
    facets = [
        Facet(
            "Urgent patients missed",
            [share_missed(audit, each) for each in results.values()],
            percent,
            None,
            True,
        ),
        Facet("Overtriage", [each.overtriage for each in results.values()], percent, None, True),
    ]
    raters = raters_of(audit.scores, list(results))
    places = [GREY if rater.name in audit.table_raters else rater.place for rater in raters]
    plot = Forest(list(results), places, facets, [rater.result.verdict == "too_few" for rater in raters])
    return Chart("The models side by side", f"Further left is better in both. {INTERVALS}", plot)


def _histogram(audit: ModelAudit, raters: Sequence[Rater]) -> Chart:
    """Counts of cases, in which the reference has those that a rater left unscored too."""
    reference = [Estimate.of(level.n + level.unscored) for level in raters[0].result.by_level]
    series = [Series(r.name, r.place, list(map(Estimate.of, r.result.level_counts()[0]))) for r in raters]
    plot = Bars([Series("reference", GREY, reference), *series], audit.scale.labels, ("Level", "Cases"))
    return Chart("How often each level was given", "The grey bars are the reference's.", plot)
