"""The section on what the raters' errors cost at a screening cut-off."""

import pandas as pd

from audit_core.scores.results import RaterResult, ScoreAudit, Screening
from audit_core.scores.screening import chosen_cutoff
from audit_core.scores.words import past_cutoff
from rater_audit.report.blocks import Chart, Column, Grid, Section, Text
from rater_audit.report.plots import Facet, Forest
from rater_audit.report.scores import headline
from rater_audit.report.scores.charts import facet_columns
from rater_audit.report.scores.sections import raters_of
from rater_audit.report.wording import INTERVALS, format_estimate, percent, precise_percent, whole


def error_names(audit: ScoreAudit) -> tuple[str, str]:
    """What the two errors at the cut-off are called: a case that is missed, and one that is raised without need."""
    return ("Undertriage", "Overtriage") if audit.triage else ("Missed referrals", "False referrals")


def screening_of(result: RaterResult) -> Screening:
    """The rater's figures at the cut-off, which are empty while the worse end is not known."""
    return result.screening or Screening()


def misses_per_1000(audit: ScoreAudit) -> dict[str, float]:
    """The misses of each rater that scored a case past the cut-off, the most first."""
    found = {name: screening_of(audit.raters[name]) for name in headline.most_worrying(audit)}
    missed = {
        name: s.missed_per_1000.value or 0 for name, s in found.items() if s.sensitivity.value is not None
    }
    return dict(sorted(missed.items(), key=lambda rater: -rater[1]))


def clinical_cost(audit: ScoreAudit) -> Section:
    """Both errors at the cut-off and prevalence of the audit's view."""
    if not audit.direction_known:
        summary = "No cost is shown, since it is not known which end of the scale is worse."
        return Section("cost", "Clinical cost", summary)
    raters = raters_of(audit, headline.most_worrying(audit))
    names = [rater.name for rater in raters]
    found = [screening_of(rater.result) for rater in raters]
    rule = past_cutoff(audit, chosen_cutoff(audit))
    missed, needless = error_names(audit)
    facets = [
        Facet(f"{missed} per 1,000", [s.missed_per_1000 for s in found], whole),
        Facet(f"{needless} per 1,000", [s.false_referrals_per_1000 for s in found], whole),
        Facet("Sensitivity", [s.sensitivity for s in found], percent),
        Facet("Specificity", [s.specificity for s in found], percent),
    ]
    table = {"Rater": names} | facet_columns(facets)
    few = [r.result.verdict == "too_few" for r in raters]
    title = f"The cost of a cut-off at {rule}"
    blocks: Column = [Text(headline.direction(audit), "standing")]
    if len(raters) > 1:
        blocks.append(Chart(title, INTERVALS, Forest(names, [r.place for r in raters], facets[:2], few)))
    caption = (
        f"If {precise_percent(found[0].prevalence or 0)} of people are at {rule}, and are like the cases here. "
        "Sensitivity: of those, the share that the rater puts there too. Specificity: of the others, the share that "
        "it does not. The reference decides who is; unscored cases are left out."
    )
    blocks.append(Grid(f"{title}, in numbers", pd.DataFrame(table), caption))
    summary = _summary(audit, rule)
    if all(few):
        summary += " With so few cases, this is only a rough guide."
    return Section("cost", "Clinical cost", summary, [[blocks]])


def _summary(audit: ScoreAudit, rule: str) -> str:
    """About the rater that misses the most."""
    if not (missed := misses_per_1000(audit)):
        errors = error_names(audit)[0].lower()
        return f"No scored case has a reference of {rule}, so {errors} cannot be counted."
    name = next(iter(missed))
    worst = screening_of(audit.raters[name])
    need, misses, raises = f"should be referred ({rule})", "misses", "refers {} others without need"
    if audit.triage:
        need, misses, raises = f"belong at level {rule}", "undertriages", "overtriages {} others"
    said = f"“{name}” {misses} {format_estimate(worst.missed_per_1000, whole)} of them"
    if len(set(missed.values())) > 1:
        said += ", the most of these raters"
    if worst.false_referrals_per_1000.value is not None:
        said += f", and {raises.format(format_estimate(worst.false_referrals_per_1000, whole))}"
    return f"Of 1,000 people, {whole(1000 * (worst.prevalence or 0))} {need}. {said}."
