"""Sections on a panel: how well its members agree, and whether a rater can stand in for one."""

import pandas as pd

from audit_core.scores.results import Panel, ScoreAudit
from rater_audit.report.blocks import Chart, Column, Grid, Section, Text
from rater_audit.report.plots import Forest
from rater_audit.report.scores import headline
from rater_audit.report.scores.charts import measure_facet
from rater_audit.report.wording import INTERVALS, explained, format_estimate, percent, quoted

_COEFFICIENTS = {
    "alpha_ordinal": "Ordinal alpha (Krippendorff)",
    "icc": "ICC(2,1)",
    "ac2_quadratic": "Quadratic AC2 (Gwet)",
    "fleiss_kappa": "Fleiss' kappa",
}
_BY_MEMBER = ("kappa_quadratic", "mean_error", "endpoint_recall")


def agreement(panel: Panel) -> Section:
    """The four coefficients, and each member against the rest."""
    members = panel.by_member
    measures = [measure_facet(key, [each.measures[key] for each in members.values()]) for key in _BY_MEMBER]
    table = {"Member": list(members), "Shared cases": [f"{member.n:,}" for member in members.values()]}
    table |= {m.title: [format_estimate(value, m.form) for value in m.values] for m in measures}
    coefficients = [[title, format_estimate(getattr(panel, key))] for key, title in _COEFFICIENTS.items()]
    blocks: Column = [
        Chart(
            "Each member against the rest",
            f"Here the reference is the median of the other members. {explained(_BY_MEMBER[:2])} {INTERVALS}",
            Forest(list(members), [0] * len(members), measures[:2]),
        ),
        Grid(
            "How well the members agree",
            pd.DataFrame(coefficients, columns=["Coefficient", "Value"]),
            f"On the {panel.shared_cases:,} cases that two or more members scored. Fleiss' kappa counts a near "
            "miss as a full one. AC2 runs high when most cases share a few levels.",
        ),
        Grid("Each member, in numbers", pd.DataFrame(table)),
    ]
    return Section("panel", "The panel", headline.panel_agreement(panel), [[blocks]])


def replacement(audit: ScoreAudit, first: str) -> Section:
    """The replacement test of every rater, always beside the ends. The sentence is about `first`."""
    title, result = "Replacement test", audit.raters[first]
    finding = f"“{first}” shares too few cases, or only selected ones, with the panel's members for the replacement test."
    if result.replacement:
        finding = f"“{first}” is {headline.stands_in(result)}."
    rows, margin = [], None
    for name in headline.most_worrying(audit):
        rater = audit.raters[name]
        if test := rater.replacement:
            margin = test.margin
            beaten = f"{round(test.winning_rate * test.members_tested)} of {test.members_tested}"
            ends = [headline.caught(rater, end) for end in (rater.lowest, rater.highest)]
            missed = [f"{cases - hits:,} of {cases:,}" for hits, cases in ends]
            passes = "passes" if test.passes else "does not pass"
            rows.append([name, passes, beaten, percent(test.advantage_probability), *missed])
    if not rows:
        return Section("replacement", title, finding)
    columns = ["Rater", "Test", "Members matched", "Cases won or tied"]
    columns += [f"Missed at {headline.level_name(audit.scale, place)}" for place in (0, -1)]
    caption = (
        "Each member is held out in turn, and the rater must come as close to the other members as that member "
        f"does, within a margin of {margin:g}. Matching half of the members passes (Calderon et al. 2025). "
        "The test rewards scores near the middle, so read it with the misses at the ends."
    )
    blocks: Column = []
    if passing := [
        name
        for name, rater in audit.raters.items()
        if name != first and rater.replacement and rater.replacement.passes and rater.verdict == "compressed"
    ]:
        warning = f"Passing the test, yet avoiding the ends of the scale: {quoted(passing)}."
        blocks.append(Text(warning, "warning"))
    blocks.append(Grid("The replacement test, and the ends", pd.DataFrame(rows, columns=columns), caption))
    if headline.unreliable_panel(audit):
        finding = f"The panel's members hardly agree, so passing means little. {finding}"
    return Section("replacement", title, finding, [[blocks]])
