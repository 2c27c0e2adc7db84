"""The "Finding" tab of the score audit, and the choice of raters to show in detail."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from audit_core.scores.findings import matters
from audit_core.scores.results import ScoreAudit
from rater_audit.report.blocks import Column, Grid, Row, Section, Text, Tone, across, in_rows
from rater_audit.report.scores import charts, headline, panel, sentences
from rater_audit.report.scores.charts import Rater
from rater_audit.report.scores.headline import most_worrying
from rater_audit.report.wording import capital, format_estimate, number

MOST_ACROSS = 3


def raters_of(audit: ScoreAudit, names: Sequence[str] | None = None) -> list[Rater]:
    """The named raters, or all. Each keeps its colour whichever others are shown."""
    everyone = {name: Rater(name, place, result) for place, (name, result) in enumerate(audit.raters.items())}
    return [everyone[name] for name in (everyone if names is None else names)]


def chosen_raters(audit: ScoreAudit) -> list[Rater]:
    """Those shown in detail: the reader's choice, or else all of up to three, or the two most worrying."""
    ranked = most_worrying(audit)
    chosen = [name for name in audit.view.raters or () if name in audit.raters]
    return raters_of(audit, chosen or (ranked if len(ranked) <= MOST_ACROSS else ranked[:2]))


def first_screen(audit: ScoreAudit) -> Section:
    """The first screen: how sure the finding is, and each chosen rater's heatmap and histogram."""
    raters, scale, noun = chosen_raters(audit), audit.scale, audit.provenance.noun
    if audit.panel and not raters:
        return Section("findings", "Findings", headline.lines(audit)[0], panel.agreement(audit.panel).rows)
    pictures = [
        (charts.confusion(r, scale, audit.view.shares, clickable=True), charts.histogram(r, scale))
        for r in raters
    ]
    ends = [Text(sentences.at_the_ends(rater.result, scale, noun)) for rater in raters]
    rows: list[Row]
    if len(audit.raters) == 1:
        sure = Text(f"{ends[0].text} {sentences.certainty(audit, raters[0].result)}")
        tested = (
            [Text(panel.replacement_result(audit, raters[0].name))] if raters[0].result.replacement else []
        )
        rows = [[[sure, *tested]], across(*pictures[0])]
    else:
        cards: list[Column] = [
            [_label(audit, r), *(replace(chart, bare=True) for chart in two), end]
            for r, two, end in zip(raters, pictures, ends, strict=True)
        ]
        captions = Text(" ".join(chart.caption for chart in pictures[0]), "aside")
        width = MOST_ACROSS if len(cards) == MOST_ACROSS else 2
        rows = [*in_rows(cards, width), across(captions)]
    return Section("findings", "Findings", headline.lines(audit)[0], rows)


def overview(audit: ScoreAudit) -> Section:
    """Every rater in one picture and one table, the most worrying first."""
    raters = raters_of(audit, most_worrying(audit))
    blocks: Column = [
        charts.side_by_side(raters),
        charts.measures_table(raters, ("mae", "spread_ratio"), audit),
    ]
    notices = [notice.text for rater in raters for notice in rater.result.notices]
    for title, texts in (("Findings", [finding.text for finding in audit.findings]), ("Notices", notices)):
        if texts:
            blocks.append(Grid(f"{title} on every rater", pd.DataFrame({title: texts})))
    closest = min(raters, key=lambda r: (r.result.verdict == "too_few", r.result.mae.value or 0))
    summary = f"The {len(raters)} raters, the most worrying first."
    if closest.result.verdict != "too_few":
        summary += f" “{closest.name}” has the smallest average miss: {format_estimate(closest.result.mae, unit=' levels')}."
    return Section("raters", "All raters", summary, [[blocks]])


def _label(audit: ScoreAudit, rater: Rater) -> Text:
    """A rater's name over its finding and how sure that is."""
    result = rater.result
    tone: Tone = "neutral"
    if matters(audit, result):
        tone = "alarm"
    elif result.verdict == "no_clear_bias" and not result.notices:
        tone = "calm"
    found, sure = headline.in_short(audit, result), sentences.certainty(audit, result)
    if result.mae.value is not None and result.verdict != "too_few":
        sure += f" Average miss: {number(result.mae.value)} levels."
    return Text(f"{rater.name}\n{capital(found)}. {sure}", tone)
