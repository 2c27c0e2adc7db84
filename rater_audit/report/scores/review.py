"""The section on the review rule: which scores a clinician checks, how much work that is, and what is still missed."""

import math
from collections.abc import Sequence

import pandas as pd

from audit_core.scale import Scale
from audit_core.scores.results import Review, ReviewRule, ScoreAudit
from audit_core.scores.words import level_name, past_cutoff
from rater_audit.report.blocks import Chart, Column, Grid, Section, Text
from rater_audit.report.plots import Tradeoffs
from rater_audit.report.scores.cost import error_names, screening_of
from rater_audit.report.wording import (
    NOTHING,
    capital,
    for_subject,
    format_estimate,
    paragraph,
    percent,
    precise_percent,
    whole,
)

TITLE = "Review rule"


def review_sections(audit: ScoreAudit, raters: Sequence[str], caution: str = "") -> list[Section]:
    """The one section, if the reader has set the targets. Its summary is about the first of `raters`."""
    reviews = {name: result.review for name, result in audit.raters.items() if result.review}
    if not reviews:
        return []
    first = raters[0]
    if not (rule := reviews[first].rule):
        return [Section("review", TITLE, " ".join(reviews[first].limits), tab="Decision")]
    summary = paragraph(*reviews[first].limits, _choice(audit, first, reviews[first], rule), caution)
    if len(reviews) > 1:
        summary = for_subject(first, summary)
    blocks = _picture(audit, first, reviews[first])
    blocks += [_table(audit, reviews, rule), Text(_promise(audit, first, rule), "standing")]
    blocks += [
        Text(f"“{name}”: {' '.join(review.limits)}", "standing")
        for name, review in reviews.items()
        if review.limits and name != first
    ]
    return [Section("review", TITLE, summary, [[blocks]], "Decision")]


def scores_by_action(rule: ReviewRule, scale: Scale, whole_scores: bool = False) -> dict[str, str]:
    """For each action that some score leads to, those scores in words, such as `from 2.4 to 3.6`."""
    worst, best = (scale.low, scale.high) if scale.worst == "low" else (scale.high, scale.low)
    worse, better = ("below", "above") if scale.worst == "low" else ("above", "below")
    if scale.names:
        worse, better = "worse than", "better than"

    def named(score: float) -> str:
        return f"{score:.10g}" if score % 1 else level_name(scale, int(score) - scale.low)

    refer = worst if rule.refer_past is None else rule.refer_past
    clear = best if rule.clear_past is None else rule.clear_past
    if rule.one_cut:
        if whole_scores:
            refer = clear = worst + math.trunc(refer - worst)
        return {"refer": f"of {named(refer)} or {worse.split()[0]}", "clear": f"{better} {named(clear)}"}
    low, high = sorted((refer, clear))
    said = {
        "refer": "" if refer == worst else f"{worse} {named(refer)}",
        "review": f"of {named(low)}" if low == high else f"from {named(low)} to {named(high)}",
        "clear": "" if clear == best else f"{better} {named(clear)}",
    }
    return {action: scores for action, scores in said.items() if scores}


def _choice(audit: ScoreAudit, name: str, review: Review, rule: ReviewRule) -> str:
    """The rule, its workload and its misses in one sentence."""
    result, noun = audit.raters[name], audit.provenance.noun
    scores = _scores(audit, name, rule)
    checked = [f"{_takes(audit, name)}s {scores['review']}"] if "review" in scores else []
    if result.unscored:
        checked.append(f"every unscored {noun}")
    said = (
        f"Have a clinician check {' and '.join(checked)}" if checked else "No score needs a clinician's check"
    )
    if checked and review.share_reviewed.value is not None:
        said += f", which is {percent(review.share_reviewed.value)} of {noun}s"
    if rule.one_cut:
        said += f"; refer {_takes(audit, name)}s {scores['refer']} and clear the rest"
    alone = screening_of(result)
    missed, needless = error_names(audit)
    misses = alone.missed_per_1000.value, review.missed_per_1000.value
    false = alone.false_referrals_per_1000.value, review.false_referrals_per_1000.value
    more_misses, more_false = (round(after or 0) - round(before or 0) for before, after in (misses, false))
    # A rule that clears no one misses no one, which is no promise about the rater.
    changes = [] if rule.clear_past is None else [_change(audit, missed, *misses)]
    if more_false > 0 or (more_false < 0 <= more_misses):  # they are the rule's price, or its only gain
        changes.append(_change(audit, needless, *false))
    return "; ".join(filter(None, [said, *changes])) + "."


def _change(audit: ScoreAudit, errors: str, before: float | None, after: float | None) -> str:
    if before is None or after is None:
        return ""
    ending = "s" if audit.triage else ""  # “undertriage falls”, but “missed referrals fall”
    if round(before) == round(after):
        return f"{errors.lower()} stay{ending} at {whole(after)} in 1,000"
    verb = "fall" if after < before else "rise"
    return f"{errors.lower()} {verb}{ending} from {whole(before)} to {whole(after)} in 1,000"


def _scores(audit: ScoreAudit, name: str, rule: ReviewRule) -> dict[str, str]:
    fractional = audit.raters[name].rounded or name in audit.positions.expected_levels
    return scores_by_action(rule, audit.scale, whole_scores=not fractional)


def _takes(audit: ScoreAudit, name: str) -> str:
    return "expected level" if name in audit.positions.expected_levels else "score"


def _promise(audit: ScoreAudit, name: str, rule: ReviewRule) -> str:
    side, noun = past_cutoff(audit, rule.cutoff), audit.provenance.noun
    promises = {
        f"at least {100 * rule.sensitivity:g}% of the {noun}s at {side} are referred or checked": rule.clear_past,
        f"at least {100 * rule.specificity:g}% of the {noun}s milder than the cut-off are cleared or checked": rule.refer_past,
    }
    said = [f"With 95% confidence, {promise}." for promise, edge in promises.items() if edge is not None]
    if audit.view.cutoff is None and not audit.triage and audit.scale.size > 2:
        said.insert(
            0, f"No cut-off was chosen, so a true referral is taken to be {side}, as for the clinical cost."
        )
    said.append(f"The clinician is taken to agree with the reference, and new {noun}s to be like these.")
    if name in audit.positions.expected_levels:
        said.append(
            "An expected level is the mean of the rater's level probabilities, or of its repeated replies."
        )
    return " ".join(said)


def _picture(audit: ScoreAudit, name: str, review: Review) -> Column:
    """Nothing if the rater scored no true referral, or there is no healthy case."""
    points = {each.sensitivity: (each.share_reviewed, each.missed_per_1000) for each in review.tradeoff}
    alone = screening_of(audit.raters[name]).missed_per_1000.value
    if not points or alone is None:
        return []
    plot = Tradeoffs(
        list(dict.fromkeys(points.values())),
        (0, alone),
        points[audit.view.review_sensitivity or 0],
        ("Rules for other targets", "The rater alone", "The chosen rule"),
        (f"Share of {audit.provenance.noun}s that a clinician checks", f"{error_names(audit)[0]} per 1,000"),
    )
    caption = (
        "Along the line the target for catching referrals rises from 50% to 99%, and the other target stays."
    )
    return [Chart(f"The clinicians' workload against the misses, with “{name}”", caption, plot)]


def _table(audit: ScoreAudit, reviews: dict[str, Review], rule: ReviewRule) -> Grid:
    missed, needless = error_names(audit)
    rows = []
    for name, review in reviews.items():
        scores = _scores(audit, name, review.rule) if review.rule else {}
        rows.append(
            {"Rater": name}
            | {capital(a): scores.get(a, NOTHING).removeprefix("of ") for a in ("refer", "review", "clear")}
            | {
                "Checked": format_estimate(review.share_reviewed, percent),
                f"{missed} per 1,000": format_estimate(review.missed_per_1000, whole),
                f"{needless} per 1,000": format_estimate(review.false_referrals_per_1000, whole),
                "Sensitivity": format_estimate(review.sensitivity, percent),
                "Specificity": format_estimate(review.specificity, percent),
            }
        )
    prevalence = screening_of(next(iter(audit.raters.values()))).prevalence or 0
    caption = (
        f"If {precise_percent(prevalence)} of people are at {past_cutoff(audit, rule.cutoff)}. The figures are held "
        "out: each case is judged by the rule that the other patients give. An unscored case goes to review."
    )
    return Grid("The review rule in numbers", pd.DataFrame(rows), caption)
