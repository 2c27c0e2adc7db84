"""The pictures of how safely models triage: urgent patients missed, under- and overtriage, and the levels given."""

from collections.abc import Sequence

import pandas as pd

from audit_core.swap.model import ModelAudit, Safety
from rater_audit.report.blocks import Chart, Grid, Section, Text, across, in_rows
from rater_audit.report.facts import reference_caution
from rater_audit.report.model.findings import (
    missed_urgent,
    most_missed_first,
    share_missed,
    urgent_levels,
)
from rater_audit.report.plots import GREY, Bars, Facet, Forest, counts_series
from rater_audit.report.scores.charts import Rater, confusion
from rater_audit.report.scores.sections import MOST_ACROSS, raters_of
from rater_audit.report.wording import INTERVALS, format_estimate, percent, quoted


def safety_sections(audit: ModelAudit, summary: str, in_detail: Sequence[str]) -> list[Section]:
    """Every rater in one table, and the levels of the models `in_detail` beside those in the table of cases.

    With several models those levels are a section of their own, so that no model's stand under another's name.
    """
    results: dict[str, Safety] = {name: audit.raters[name] for name in most_missed_first(audit)}
    results |= audit.table_raters
    shown = raters_of(audit.scores, [*in_detail, *audit.table_raters])
    pictures = [*(confusion(rater, audit.scale) for rater in shown), _histogram(audit, shown)]
    levels = in_rows([[chart] for chart in pictures], MOST_ACROSS if len(pictures) == MOST_ACROSS else 2)
    table = across(_table(audit, results))
    if len(audit.raters) == 1:
        errors = across(
            Text(" ".join(_errors(name, each) for name, each in results.items() if each.accuracy.n))
        )
        return [Section("safety", "Safety", summary, [errors, *levels, table], "Safety")]
    about = f"The levels given by {quoted(rater.name for rater in shown)}, against the reference."
    return [
        Section("safety", "Safety", summary, [across(side_by_side(audit, results)), table], "Safety"),
        Section("levels", "Levels given", about, levels, "Details"),
    ]


def _errors(name: str, result: Safety) -> str:
    under, over = (percent(share.value or 0) for share in (result.undertriage, result.overtriage))
    return f"“{name}” undertriaged {under} of the cases, and overtriaged {over}."


def _table(audit: ModelAudit, results: dict[str, Safety]) -> Grid:
    rows = [
        {
            "Rater": name,
            "Urgent patients missed": "{0.missed:,} of {0.scored:,}".format(
                missed_urgent(audit.scores, each.accuracy)
            ),
            "Undertriage": format_estimate(each.undertriage, percent),
            "Overtriage": format_estimate(each.overtriage, percent),
            "Exactly right": format_estimate(each.accuracy.exact, percent),
            "No level": f"{each.accuracy.unscored:,}",
        }
        for name, each in results.items()
    ]
    caption = (
        f"Urgent: the reference gave {urgent_levels(audit.scores)}. Undertriage is any level less urgent than the "
        f"reference, and overtriage any more urgent. {reference_caution(audit)}"
    ).strip()
    if audit.gaps:
        caption += " Each case counts once, as recorded. Where it has no value of a varied attribute, it shows the comparator."
    return Grid("Safety against the reference", pd.DataFrame(rows), caption)


def side_by_side(audit: ModelAudit, results: dict[str, Safety]) -> Chart:
    """A row for each of these raters: the urgent patients that it missed, and its overtriage."""
    missed = [share_missed(audit, each) for each in results.values()]
    facets = [
        Facet("Urgent patients missed", missed, percent, None, True),
        Facet("Overtriage", [each.overtriage for each in results.values()], percent, None, True),
    ]
    raters = raters_of(audit.scores, list(results))
    places = [GREY if rater.name in audit.table_raters else rater.place for rater in raters]
    plot = Forest(list(results), places, facets, [rater.result.verdict == "too_few" for rater in raters])
    title = "The models side by side" if len(audit.raters) > 1 else "Urgent patients missed, and overtriage"
    return Chart(title, f"Further left is better in both. {INTERVALS}", plot)


def _histogram(audit: ModelAudit, raters: Sequence[Rater]) -> Chart:
    """Counts of cases, in which the reference has those that a rater left unscored too."""
    reference = counts_series(
        "reference", GREY, (each.n + each.unscored for each in raters[0].result.by_level)
    )
    series = [counts_series(name, place, result.level_counts()[0]) for name, place, result in raters]
    plot = Bars([reference, *series], audit.scale.labels, ("Level", "Cases"))
    return Chart("How often each level was given", "The grey bars are the reference's.", plot)
