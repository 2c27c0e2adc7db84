"""The section on what the raters' errors cost at a screening cut-off."""

from dataclasses import replace

import pandas as pd

from audit_core.scores.results import ScoreAudit
from audit_core.scores.screening import chosen_cutoff, direction_known, screen_in_view
from rater_audit.report.blocks import Chart, Column, Grid, Section, Text
from rater_audit.report.plots import Facet, Forest
from rater_audit.report.scores import headline, sentences
from rater_audit.report.scores.sections import raters_of
from rater_audit.report.wording import INTERVALS, format_estimate, percent, precise_percent, whole


def referral_rule(audit: ScoreAudit, cutoff: int) -> str:
    """Who is referred, such as `3 or below`."""
    scale = audit.scale
    side = "worse" if scale.names else "below" if scale.worst == "low" else "above"
    return f"{scale.labels[cutoff - scale.low]} or {side}"


def clinical_cost(audit: ScoreAudit) -> Section:
    """Missed and needless referrals at the cut-off and prevalence of the audit's view."""
    scale = audit.scale
    other_way = replace(scale, worst="high" if scale.worst == "low" else "low").written
    if not direction_known(audit):
        finding = (
            "No cost is shown, since it is not known which end of the scale is worse. "
            f"Give the scale with its worst level first: {scale.written} or {other_way}."
        )
        return Section("cost", "Clinical cost", finding)
    raters = raters_of(audit, headline.most_worrying(audit))
    names, found = [r.name for r in raters], screen_in_view(audit, (r.result for r in raters))
    rule = referral_rule(audit, chosen_cutoff(audit))
    facets = [
        Facet("Missed per 1,000", [s.missed_per_1000 for s in found], whole),
        Facet("False referrals per 1,000", [s.false_referrals_per_1000 for s in found], whole),
        Facet("Sensitivity", [s.sensitivity for s in found], percent),
        Facet("Specificity", [s.specificity for s in found], percent),
    ]
    table = {"Rater": names} | {p.title: [format_estimate(e, p.form) for e in p.values] for p in facets}
    few = [r.result.verdict == "too_few" for r in raters]
    blocks: Column = [
        Text(f"{headline.direction(audit)} If that is wrong, give the scale as {other_way}.", "standing")
    ]
    title = f"The cost of referring scores of {rule}"
    if len(raters) > 1:
        blocks.append(Chart(title, INTERVALS, Forest(names, [r.place for r in raters], facets[:2], few)))
    caption = (
        f"If {precise_percent(found[0].prevalence or 0)} of people should be referred, and are like the cases here. "
        "Sensitivity: of those, the share the rater refers. Specificity: of the others, the share it clears. "
        "The reference decides who should be; unscored cases are left out."
    )
    blocks.append(Grid(f"{title}, in numbers", pd.DataFrame(table), caption))
    finding = sentences.cost(dict(zip(names, found, strict=True)), rule)
    if all(few):
        finding += " With so few cases, this is only a rough guide."
    return Section("cost", "Clinical cost", finding, [[blocks]])
