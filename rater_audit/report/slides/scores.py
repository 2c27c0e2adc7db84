"""The talk about a score audit or a clock audit."""

from collections.abc import Iterator
from dataclasses import replace

from audit_core.scores.findings import at_fault, ranked_findings
from audit_core.scores.results import PanelAgreement, ScoreAudit
from audit_core.scores.screening import chosen_cutoff, cut_at
from audit_core.scores.words import end_meanings, end_name, level_name, past_cutoff
from rater_audit.report.blocks import Chart, Grid, Section
from rater_audit.report.facts import reference_of, scale_of
from rater_audit.report.plots import IconArray
from rater_audit.report.scores import calibration, charts, cost, details, headline, items, panel, sentences
from rater_audit.report.scores.charts import Rater
from rater_audit.report.scores.review import review_sections
from rater_audit.report.scores.sections import MOST_ACROSS, chosen_raters, raters_of
from rater_audit.report.slides.audit_talk import AuditTalk, unscored_result
from rater_audit.report.slides.order import Result
from rater_audit.report.slides.slide import (
    FINDING,
    METHOD,
    NOT_PROOF_OF_NONE,
    REMEDY,
    Card,
    Flow,
    Slide,
    chart_slide,
    section_slide,
    with_focus,
)
from rater_audit.report.wording import capital, format_estimate, max_abs_bound, number, percent, quoted, whole
from rater_audit.text import counted

_AGAINST_THE_REFERENCE = "This compares the rater with this reference, which can be wrong too."
# A finding's claim after the rater's name, its chart, and its figure with the range.
_Shown = tuple[str, Chart, str]


class ScoreTalk(AuditTalk[ScoreAudit]):
    def facts(self) -> dict[str, str]:
        audit = self.audit
        return {
            "Raters" if len(audit.raters) > 1 else "Rater": quoted(audit.raters),
            "Reference": capital(reference_of(audit)) if audit.raters else "",
            "Panel": quoted(audit.panel.members) if audit.panel else "",
            "Scale": scale_of(audit),
        }

    def method(self) -> Slide:
        return scoring_slide(self.audit, reference_of(self.audit), self.accounting)

    def results(self) -> list[Result]:
        audit, sections = self.audit, self.sections
        if audit.panel and not audit.raters:
            return [_panel(audit.panel)]
        results = [*finding_results(audit), *_overview(audit, sections), *doubt_results(audit)]
        results += _without_findings(audit)
        if audit.panel and "panel" in sections:
            results += [_panel(audit.panel), _replacement(audit, sections["replacement"])]
        if "items" in sections:
            results += [_items(audit, rater) for rater in chosen_raters(audit) if rater.result.items]
        if "prompts" in sections:
            changed = any(change.differences["spread_ratio"].sign for change in audit.prompt_changes)
            claim = f"{'Another prompt' if changed else 'No other prompt'} clearly changes how widely the scores spread"
            results.append(Result("prompts", section_slide(claim, sections["prompts"], NOT_PROOF_OF_NONE)))
        if (name := next(iter(cost.misses_per_1000(audit)), "")) and audit.raters[name].is_judged:
            results.append(_cost(audit, name, sections["cost"]))
        return results

    def requested(self) -> list[Slide]:
        return list(remedies(self.audit))


def scoring_slide(audit: ScoreAudit, reference: str, accounting: str) -> Slide:
    """How a rater is tested against a reference, or a panel's members against each other."""
    noun = audit.provenance.noun
    cases = Card(counted(audit.cases, noun), f"To be scored on the scale {scale_of(audit)}")
    if audit.raters:
        who = "Each rater" if len(audit.raters) > 1 else "The rater"
        claim = f"{who} was compared with the reference, {noun} by {noun}"
        scorers = [Card(who, quoted(audit.raters), marked=True), Card("The reference", capital(reference))]
        worst = "Does it catch the worst cases?\n" if audit.direction_known else ""
        compared = Card("Compared", f"{worst}Does it use both ends?\nDoes it lean one way?")
        why = "The reference is taken as right. The ends get their own test, since an average can hide a rater that avoids them."
    else:
        claim = f"The panel's members were compared with each other, {noun} by {noun}"
        members = quoted(audit.panel.members if audit.panel else [])
        scorers = [Card("Each member", members, marked=True), Card("The others", "Their median score")]
        compared = Card("Compared", "Do they agree beyond chance?\nDoes one member stand apart?")
        why = "No score is taken as right, so this shows agreement and not accuracy."
    notes = [f"Follow the arrows: the same {noun}s go both ways, and the two scores are then compared.", why]
    notes += ["A missing score is counted, and never filled in.", accounting]
    return Slide(METHOD, claim, Flow("", [[cases], scorers, [compared]]), notes)


def finding_results(audit: ScoreAudit) -> list[Result]:
    """A slide for each kind of finding of each rater, worst harm first, and then for each model that often failed."""
    results = []
    for name, code in dict.fromkeys((name, finding.code) for name, finding in ranked_findings(audit)):
        (rater,) = raters_of(audit, [name])
        said = " ".join(finding.text for finding in rater.result.findings if finding.code == code)
        alike = sum(result.has_finding(code) for result in audit.raters.values())
        shared = (
            f"{alike} of the {len(audit.raters)} raters have a finding of this kind." if alike > 1 else ""
        )
        claim, chart, figure = _FINDINGS[code](audit, rater)
        slide = chart_slide(f"“{name}” {claim}", chart, said, figure, shared, _AGAINST_THE_REFERENCE)
        results.append(Result(code, slide, name))
    for name in headline.failing_models(audit):
        result, noun = audit.raters[name], audit.provenance.noun
        said = headline.failure(audit, name)
        claim = f"“{name}” gave no score for {result.unscored:,} of the {counted(audit.cases, noun)}"
        results.append(unscored_result(claim, f"{noun.capitalize()}s", result.n, result.unscored, said, name))
    return results


def remedies(audit: ScoreAudit) -> Iterator[Slide]:
    """The review rule and the calibration, where they were asked for, of the first rater that is shown in detail."""
    for rater in chosen_raters(audit)[:1]:
        if (review := rater.result.review) and review.rule:
            share = review.share_reviewed.value
            work = "the doubtful" if share is None else f"{percent(share)} of the"
            claim = f"With a review rule, a clinician checks {work} {audit.provenance.noun}s"
            yield section_slide(claim, review_sections(audit, [rater.name])[0], topic=REMEDY)
        if rater.result.calibrated:
            section = calibration.calibration_section(audit, [rater])
            more = "Calibration relabels the scores; it cannot add information that they lack."
            yield section_slide(calibration.effect_on(audit, rater), section, more, topic=REMEDY)


def doubt_results(audit: ScoreAudit) -> list[Result]:
    """A slide for the raters that have too few scores for a verdict, and one for those that do not follow the reference."""
    told = [*headline.failing_models(audit), *(name for name, _ in ranked_findings(audit))]
    doubtful = [name for name, each in audit.raters.items() if name not in told and not each.is_judged]
    results = []
    for line in headline.by_state(audit, doubtful):
        raters = raters_of(audit, line.raters)
        if len(raters) == 1:
            sure = sentences.about_rater(raters[0].result, audit.scale, audit.provenance.noun)
            slide = chart_slide(line.claim, charts.confusion(raters[0], audit.scale), str(line), sure)
        else:
            numbers = Grid.of(
                "", ["Rater", "Scored"], ([name, f"{result.n:,}"] for name, _, result in raters)
            )
            slide = Slide(FINDING, line.claim, numbers, [str(line), "No bias is ruled out for any of them."])
        results.append(Result("doubt", slide))
    return results


def _misses_worst(audit: ScoreAudit, rater: Rater) -> _Shown:
    """Past the cut-off if the finding holds there, and otherwise at the worst level."""
    result, scale, cutoff = rater.result, audit.scale, chosen_cutoff(audit)
    cases, caught, _ = cut_at(result, scale, cutoff)
    levels = past_cutoff(audit, cutoff)
    hits = round((caught.value or 0) * cases)
    if cutoff in (scale.low, scale.high) or not caught.below(0.5):
        end = result.end(scale.worst)
        levels, caught = end_name(scale, scale.worst), end.recall
        hits, cases = result.caught(end)
    claim = f"caught {hits:,} of the reference's {counted(cases, audit.provenance.noun)} at level {levels}"
    return claim, charts.confusion(rater, scale), f"That is {format_estimate(caught, percent)} of them."


def _compressed(audit: ScoreAudit, rater: Rater) -> _Shown:
    claim = "gives both ends less often than the reference does"
    if at_fault(audit, rater.result):
        claim = "avoids the ends of the scale"
    return claim, charts.histogram(rater, audit.scale), sentences.certainty(audit, rater.result)


def _avoids_one_end(audit: ScoreAudit, rater: Rater) -> _Shown:
    """About the end whose test is clearest."""
    ends = {0: rater.result.lowest, -1: rater.result.highest}
    p_values = {place: 1 if end.p_value is None else end.p_value for place, end in ends.items()}
    place = min(p_values, key=p_values.__getitem__)
    own, theirs = (
        format_estimate(use, percent) for use in (ends[place].rater_use, ends[place].reference_use)
    )
    figure = f"It gives {level_name(audit.scale, place)} {own} of the time, and the reference {theirs}."
    claim = f"gives the {'high' if place else 'low'} end less often than the reference does"
    chart = replace(
        charts.histogram(rater, audit.scale), caption="At that end, its bar falls short of the grey one."
    )
    return claim, chart, figure


def _subgroup_gap(audit: ScoreAudit, rater: Rater) -> _Shown:
    rows = [row for row, group in details.named_groups(rater).items() if sentences.differs(group)]
    chart = with_focus(details.by_group(audit, rater)[0], rows)
    return "errs differently from one group to another", chart, sentences.groups(rater.name, rater.result)


def _shift(audit: ScoreAudit, rater: Rater) -> _Shown:
    error, meanings = rater.result.mean_error, end_meanings(audit)
    place = -1 if error.above(0) else 0
    toward = f"the {meanings[place]} end" if meanings else f"level {level_name(audit.scale, place)}"
    claim = f"leans toward {toward}, by {number(abs(error.value or 0))} levels on average"
    figure = sentences.size_of_the_lean(rater.result, audit.provenance.noun)
    return claim, charts.measures_chart([rater], ["mean_error"]), figure


_FINDINGS = {
    "misses_worst": _misses_worst,
    "compressed": _compressed,
    "avoids_one_end": _avoids_one_end,
    "subgroup_gap": _subgroup_gap,
    "shift": _shift,
}


def _overview(audit: ScoreAudit, sections: dict[str, Section]) -> Iterator[Result]:
    """Among many raters, how many have a harmful verdict."""
    faults = {"compressed": "are narrower than the reference", "misses_worst": "miss the worst cases"}
    found = [faults[result.verdict] for result in audit.raters.values() if result.verdict in faults]
    if len(found) > 1 and len(audit.raters) > MOST_ACROSS:
        claim = f"{len(found)} of {len(audit.raters)} raters {' or '.join(sorted(set(found)))}"
        yield Result("raters", section_slide(claim, sections["raters"], _AGAINST_THE_REFERENCE))


def _without_findings(audit: ScoreAudit) -> Iterator[Result]:
    """The raters that were judged and have no finding, and then their groups."""
    raters = raters_of(audit, headline.most_worrying(audit))
    if not (fair := [rater for rater in raters if rater.result.is_judged and not rater.result.findings]):
        return
    who = f"“{fair[0].name}” shows" if len(fair) == 1 else f"{len(fair)} raters show"
    most = number(max(max_abs_bound(rater.result.mean_error) for rater in fair))
    claim = f"{who} no clear bias; a lean up to {most} levels remains possible"
    (line,) = headline.by_state(audit, [rater.name for rater in fair])
    sure = [f"Take “{name}”. {sentences.how_sure(result, audit.provenance.noun)}" for name, _, result in fair]
    several = "Among several raters, a slight lean can be chance." if len(audit.raters) > 1 else ""
    chart = charts.measures_chart(fair, ("mean_error", "spread_ratio"))
    yield Result("no_bias", chart_slide(claim, chart, str(line), *sure, several, NOT_PROOF_OF_NONE))
    if fair[0].result.judged_groups():
        claim = f"No group is shown to be scored differently by “{fair[0].name}”"
        chart, _ = details.by_group(audit, fair[0])
        said = sentences.groups(fair[0].name, fair[0].result)
        yield Result("subgroups", chart_slide(claim, chart, said, NOT_PROOF_OF_NONE))


def _cost(audit: ScoreAudit, name: str, section: Section) -> Result:
    """The misses of the rater that has the most, among 1,000 people."""
    screening, errors = cost.screening_of(audit.raters[name]), cost.error_names(audit)[0]
    missed = format_estimate(screening.missed_per_1000, whole)
    harm = f"undertriages {missed} urgent patients" if audit.triage else f"misses {missed} who need referral"
    title = f"If {whole(1000 * (screening.prevalence or 0))} of the 1,000 are at {past_cutoff(audit, chosen_cutoff(audit))}"
    dots = IconArray(round(screening.missed_per_1000.value or 0), (errors, "The rest"))
    chart = Chart(title, "This is an estimate for people like these cases.", dots)
    claim = f"Per 1,000 people, “{name}” {harm}"
    return Result("cost", chart_slide(claim, chart, section.summary, _AGAINST_THE_REFERENCE))


def _panel(agreement: PanelAgreement) -> Result:
    claim, _ = headline.panel_claim(agreement)
    grid = panel.coefficients(agreement)
    notes = [
        headline.panel_agreement(agreement),
        grid.caption,
        "Members who agree can still be wrong together.",
    ]
    return Result("panel", Slide(FINDING, claim, replace(grid, caption=""), notes))


def _replacement(audit: ScoreAudit, section: Section) -> Result:
    rater = chosen_raters(audit)[0]
    verb = "passes" if panel.passes(rater.result) else "does not pass"
    claim = f"“{rater.name}” {verb} the test for replacing a member of the panel"
    return Result("replacement", section_slide(claim, section))


def _items(audit: ScoreAudit, rater: Rater) -> Result:
    weak = items.weak_items(rater)
    claim = (
        f"agrees with the reference least on “{weak[0]}”"
        if weak
        else "scores no item clearly worse than another"
    )
    section = items.items_section(audit, [rater])
    return Result("items", section_slide(f"“{rater.name}” {claim}", section, _AGAINST_THE_REFERENCE))
