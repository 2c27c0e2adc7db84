"""Sections on a panel: how well its members agree, and whether a rater can stand in for one."""

import pandas as pd

from audit_core.estimate import Estimate
from audit_core.scores.replacement import FEWEST_MEMBERS
from audit_core.scores.results import PanelAgreement, RaterResult, ScoreAudit
from rater_audit.report.blocks import Chart, Column, Grid, Section, Text
from rater_audit.report.plots import BLUE, Forest
from rater_audit.report.scores import headline
from rater_audit.report.scores.charts import caught_at, facet_columns, measure_facet
from rater_audit.report.wording import INTERVALS, explained, format_estimate, number, percent, quoted

_COEFFICIENTS = {
    "alpha_ordinal": "Ordinal alpha (Krippendorff)",
    "icc": "ICC(2,1)",
    "ac2_quadratic": "Quadratic AC2 (Gwet)",
    "fleiss_kappa": "Fleiss' kappa",
}
_BY_MEMBER = ("kappa_quadratic", "mean_error", "endpoint_recall")


def agreement(panel: PanelAgreement) -> Section:
    """The four coefficients, and each member against the rest."""
    members = panel.by_member
    measures = [measure_facet(key, [each.measures[key] for each in members.values()]) for key in _BY_MEMBER]
    table = {"Member": list(members), "Shared cases": [f"{member.n:,}" for member in members.values()]}
    table |= facet_columns(measures)
    blocks: Column = [
        Chart(
            "Each member against the rest",
            f"Here the reference is the median of the other members. {explained(_BY_MEMBER[:2])} {INTERVALS}",
            Forest(list(members), [BLUE] * len(members), measures[:2]),
        ),
        coefficients(panel),
        Grid("Each member, in numbers", pd.DataFrame(table)),
    ]
    return Section("panel", "The panel", headline.panel_agreement(panel), [[blocks]])


def coefficients(panel: PanelAgreement) -> Grid:
    """The table of the four coefficients of agreement."""
    rows = [[title, format_estimate(getattr(panel, key))] for key, title in _COEFFICIENTS.items()]
    caption = (
        f"On the {panel.shared_cases:,} cases that two or more members scored. Fleiss' kappa counts a near "
        "miss as a full one. AC2 runs high when most cases share a few levels."
    )
    return Grid.of("How well the members agree", ["Coefficient", "Value"], rows, caption)


def replacement(audit: ScoreAudit, first: str) -> Section:
    """The replacement test of every rater, always beside both errors and the ends. The summary is about `first`."""
    summary = replacement_result(audit, first)
    tests = {name: test for name in headline.most_worrying(audit) if (test := audit.raters[name].replacement)}
    if not tests:
        return Section("replacement", "Replacement test", summary)
    margin = next(iter(tests.values())).margin
    rows = [
        {
            "Rater": name,
            "Test": "passes" if passes(audit.raters[name]) else "does not pass",
            "Members matched": f"{round(test.winning_rate * test.members_tested)} of {test.members_tested}",
            "Cases won or tied": percent(test.advantage_probability),
            "Its miss": format_estimate(Estimate(test.rater_error)),
            "A member's miss": format_estimate(Estimate(test.member_error)),
        }
        | caught_at(audit.raters[name], audit.scale, ["low", "high"])
        for name, test in tests.items()
    ]
    caption = (
        "Each member is held out in turn. The rater matches that member unless the member may be nearer to the "
        f"others on {percent(margin)} more of the cases: the margin of {margin:g}. Matching half of at least "
        f"{FEWEST_MEMBERS} members passes (after Calderon et al. 2025). The test ignores how large a miss is and "
        "rewards the middle, so read it with the average misses, in levels, and with the ends."
    )
    blocks: Column = []
    harmful = ("compressed", "misses_worst")
    if passing := [
        name for name, r in audit.raters.items() if name != first and passes(r) and r.verdict in harmful
    ]:
        blocks.append(
            Text(f"Passing the test, yet missing the ends of the scale: {quoted(passing)}.", "warning")
        )
    blocks.append(Grid("The replacement test, and the ends", pd.DataFrame(rows), caption))
    return Section("replacement", "Replacement test", summary, [[blocks]])


def replacement_result(audit: ScoreAudit, name: str) -> str:
    """One rater's replacement test, never without its margin, both errors and the ends."""
    result = audit.raters[name]
    if not (test := result.replacement):
        return f"“{name}” shares too few cases, or only selected ones, with the panel's members for the replacement test."
    if test.members_tested < FEWEST_MEMBERS:
        said = f"“{name}” cannot pass the replacement test, which needs {FEWEST_MEMBERS} members with enough cases."
    else:
        verb = "passes" if test.passes else "does not pass"
        said = f"“{name}” {verb} the replacement test at a margin of {test.margin:g}."
    if test.rater_error is not None and test.member_error is not None:
        said += (
            f" It misses the other members by {number(test.rater_error)} levels on average, and a member does by "
            f"{number(test.member_error)}."
        )
    ends = {"lowest": result.caught(result.lowest), "highest": result.caught(result.highest)}
    if missed := [
        f"{n - hits:,} of {n:,} of the {word} scores" for word, (hits, n) in ends.items() if hits < n
    ]:
        said += f" It missed {' and '.join(missed)}."
    return said


def passes(result: RaterResult) -> bool:
    """A saved audit can hold a pass against two members, which no longer counts."""
    test = result.replacement
    return test is not None and test.passes and test.members_tested >= FEWEST_MEMBERS
