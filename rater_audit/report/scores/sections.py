"""The "Finding" tab of the central-tendency audit, and the choice of raters to show in detail."""

from collections.abc import Sequence
from dataclasses import replace

from audit_core.scores.notices import BIASES
from audit_core.scores.results import RaterResult, ScoreAudit
from rater_audit.report.blocks import Column, Row, Section, Text, Tone, across, in_rows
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


def findings(audit: ScoreAudit) -> Section:
    """The first screen: how sure the finding is, what to do next, and each chosen rater's heatmap and histogram."""
    raters, scale, noun = chosen_raters(audit), audit.scale, audit.provenance.noun
    if audit.panel and not raters:
        return Section("findings", "Findings", headline.headline(audit), panel.agreement(audit.panel).rows)
    pictures = [
        (charts.confusion(r, scale, audit.view.shares, clickable=True), charts.histogram(r, scale))
        for r in raters
    ]
    ends = [Text(sentences.at_the_ends(rater.result, scale, noun)) for rater in raters]
    rows: list[Row]
    if len(audit.raters) == 1:
        sure = Text(f"{ends[0].text} {sentences.certainty(raters[0].result, audit)}")
        rows = [[[sure, *_notices(raters[0].result)]], across(*pictures[0])]
    else:
        cards: list[Column] = [
            [_label(audit, r), *(replace(chart, bare=True) for chart in two), end, *_notices(r.result)]
            for r, two, end in zip(raters, pictures, ends, strict=True)
        ]
        captions = Text(" ".join(chart.caption for chart in pictures[0]), "aside")
        width = MOST_ACROSS if len(cards) == MOST_ACROSS else 2
        rows = [*in_rows(cards, width), across(captions)]
    return Section("findings", "Findings", headline.headline(audit), rows)


def overview(audit: ScoreAudit) -> Section:
    """Every rater in one picture and one table, the most worrying first."""
    raters = raters_of(audit, most_worrying(audit))
    blocks: Column = [
        charts.side_by_side(raters),
        charts.measures_table(raters, ("mae", "endpoint_recall", "spread_ratio"), audit.scale),
    ]
    closest = min(raters, key=lambda r: (r.result.verdict == "too_few", r.result.mae.value or 0))
    finding = f"The {len(raters)} raters, the most worrying first."
    if closest.result.verdict != "too_few":
        finding += f" “{closest.name}” has the smallest average miss: {format_estimate(closest.result.mae, unit=' levels')}."
    return Section("raters", "All raters", finding, [[blocks]])


def _label(audit: ScoreAudit, rater: Rater) -> Text:
    """A rater's name over its finding and how sure that is."""
    result = rater.result
    found = headline.qualified(headline.claim(result, audit.scale).one, headline.clauses(result))
    tone: Tone = "neutral"
    if result.verdict in BIASES and not result.has_notice("small_effect"):
        tone = "alarm"
    elif result.verdict == "no_clear_bias" and not result.notices:
        tone = "calm"
    sure = sentences.certainty(result, audit)
    if result.mae.value is not None and result.verdict != "too_few":
        sure += f" Average miss: {number(result.mae.value)} levels."
    return Text(f"{rater.name}\n{capital(found)}. {sure}", tone)


def _notices(result: RaterResult) -> list[Text]:
    return [Text(" ".join(notice.text for notice in result.notices), "aside")] if result.notices else []
