"""The "Details" tab of the score audit: every measure, and differences by rater, prompt and group."""

from collections.abc import Sequence

import pandas as pd

from audit_core.groups import POOLED
from audit_core.scores.compare import compare_raters
from audit_core.scores.results import ScoreAudit, Subgroup
from audit_core.scores.words import level_name
from rater_audit.report.blocks import Chart, Column, Grid, Section, Text, across
from rater_audit.report.plots import Facet, Forest
from rater_audit.report.scores import charts, sentences
from rater_audit.report.scores.charts import Rater
from rater_audit.report.scores.headline import most_worrying
from rater_audit.report.scores.sections import chosen_raters, raters_of
from rater_audit.report.wording import quoted, signed


def totals(audit: ScoreAudit, raters: Sequence[Rater]) -> Section:
    """Every measure, and the error at each reference level."""
    scale = audit.scale
    tables: Column = [
        charts.every_measure(raters),
        charts.ends_table(raters, scale),
        charts.levels_table(raters, scale),
    ]
    rows = [across(charts.error_by_level(raters, scale), charts.calibration_line(raters, scale)), [tables]]
    return Section(
        "measures", "What totals hide", sentences.totals(audit, [rater.name for rater in raters]), rows
    )


def yardstick(audit: ScoreAudit) -> str:
    """The rater that the others are compared with: the reader's choice, or the one without a finding that misses least."""

    def worry(name: str) -> tuple[bool, bool, float]:
        result = audit.raters[name]
        return not result.is_judged, bool(result.findings), result.mae.value or 0

    return audit.view.yardstick or min(audit.raters, key=worry)


def comparison(audit: ScoreAudit) -> Section:
    """Raters against the yardstick, such as a second human: all if it was chosen, else those shown in detail."""
    first = yardstick(audit)
    chosen = [rater.name for rater in chosen_raters(audit) if rater.name != first]
    others = [name for name in most_worrying(audit) if name != first and name not in chosen]
    names = chosen + others if audit.view.yardstick or not chosen else chosen
    stored = {comparison.second: comparison for comparison in audit.comparisons}
    found = [stored.get(name) or compare_raters(audit, first, name) for name in names]
    said = [sentences.difference(c, audit.scale, audit.provenance.noun) for c in found[: max(len(chosen), 1)]]
    blocks: Column = [
        *map(Text, said[1:]),
        *charts.differences(found, [r.place for r in raters_of(audit, names)]),
    ]
    return Section("comparison", "Compare", said[0], [[blocks]])


def prompts(audit: ScoreAudit) -> Section:
    """Each model's other prompts against its first."""
    firsts = list(dict.fromkeys(change.first for change in audit.prompt_changes))
    blocks: Column = []
    for first in firsts:
        changes = [change for change in audit.prompt_changes if change.first == first]
        if first != firsts[0]:
            blocks.append(Text(sentences.prompts(audit, first), "heading"))
        others = raters_of(audit, [change.second for change in changes])
        blocks += charts.differences(changes, [rater.place for rater in others])
    summary = f"Did any prompt remove the compression? {sentences.prompts(audit, firsts[0])}"
    return Section("prompts", "Prompts", summary, [[blocks]])


def subgroups(audit: ScoreAudit, raters: Sequence[Rater]) -> Section:
    """One section for all of `raters`. Its summary is about one that treats a group differently, if any does."""
    differing = [name for name in most_worrying(audit) if audit.raters[name].has_finding("subgroup_gap")]
    if differing and not audit.view.raters:
        raters = raters_of(audit, differing[: len(raters)])
    raters = sorted(raters, key=lambda rater: rater.name not in differing)
    blocks: Column = []
    for rater in raters:
        if blocks:
            blocks.append(Text(sentences.groups(rater.name, rater.result), "heading"))
        blocks += by_group(audit, rater)
    if others := [name for name in differing if name not in {rater.name for rater in raters}]:
        blocks.append(Text(f"A clear difference between groups is also found for {quoted(others)}."))
    if any(POOLED in groups for groups in raters[0].result.by_group.values()):
        blocks.append(Text(f"{POOLED} pools rare values, and any that could identify a person.", "aside"))
    if len(audit.raters) > 1:
        shared = "The lines are for one rater alone. A difference is a finding only if it is clear among all the raters."
        blocks.append(Text(shared, "aside"))
    return Section("subgroups", "Subgroups", sentences.groups(raters[0].name, raters[0].result), [[blocks]])


def named_groups(rater: Rater) -> dict[str, Subgroup]:
    """The rater's groups, each under the name of its row."""
    return {
        f"{column}: {label}{' (small)' if group.small else ''}": group
        for column, parts in rater.result.by_group.items()
        for label, group in parts.items()
    }


def by_group(audit: ScoreAudit, rater: Rater) -> tuple[Chart, Grid]:
    """Each group against all other cases with the same reference score."""
    groups = named_groups(rater)
    facets = [
        Facet("Mean error, against the others", [g.error_gap for g in groups.values()], signed),
        Facet("Average miss, against the others", [g.mae_gap for g in groups.values()], signed),
    ]
    table = {"Group": list(groups), "Scored": [f"{g.n:,}" for g in groups.values()]}
    keys = ("mae", "endpoint_recall", "spread_ratio")
    own = [charts.measure_facet(key, [g.measures[key] for g in groups.values()]) for key in keys]
    table |= charts.facet_columns([*facets, *own])
    caption = (
        "Each group minus all other cases with the same reference score, in levels. Right of the dashes is scored "
        f"nearer to {level_name(audit.scale, -1)} (first picture) or less accurately (second). Hollow marks are "
        "groups too small to judge. The 95% intervals are widened for the number of comparisons in this picture."
    )
    plot = Forest(list(groups), [rater.place] * len(groups), facets, [g.small for g in groups.values()])
    title = f"{rater.name}, by group"
    return Chart(title, caption, plot), Grid(f"{title}, in numbers", pd.DataFrame(table))
