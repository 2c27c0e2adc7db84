"""The talk about a triage audit, of a set of records or of a prompted model."""

from collections.abc import Iterator
from dataclasses import replace

from audit_core.swap.results import SwapAudit
from audit_core.swap.subgroups import LEVEL, STAFF_SEX
from rater_audit.report.blocks import Chart, Grid
from rater_audit.report.gap_units import LEVELS, magnitude, per_1000
from rater_audit.report.presenter import Presenter
from rater_audit.report.slides.audit_talk import AuditTalk, no_mean_gap, swap_slide, unscored_result
from rater_audit.report.slides.order import Result
from rater_audit.report.slides.records import UNRECORDED, record_results
from rater_audit.report.slides.slide import (
    FINDING,
    NOT_PROOF_OF_NONE,
    TREND,
    Card,
    Slide,
    chart_slide,
    section_slide,
    with_focus,
)
from rater_audit.report.swap import sentences
from rater_audit.report.swap.charts import at_a_glance, mean_gap_picture
from rater_audit.report.swap.course import NOT_THE_CAUSE, Course
from rater_audit.report.swap.subject import TriageSubject
from rater_audit.report.wording import capital, larger_first, quoted
from rater_audit.text import counted

_WHICH_IS_RIGHT = "A gap does not show which of the two versions got the right level."


class TriageTalk(AuditTalk[SwapAudit]):
    def __init__(self, presenter: Presenter[SwapAudit]) -> None:
        super().__init__(presenter)
        self.subject = TriageSubject(self.audit)
        self.course = Course(self.audit)
        self.limit = _WHICH_IS_RIGHT if self.subject.is_model else UNRECORDED

    def facts(self) -> dict[str, str]:
        audit, subject = self.audit, self.subject
        return {
            "Subject": subject.model if subject.is_model else "The levels that were recorded at triage",
            "Compared": capital(" and ".join(subject.people)),
            "Also compared by": quoted(map(audit.name, audit.attributes)),
        }

    def method(self) -> Slide:
        audit, subject = self.audit, self.subject
        field = "Sex" if subject.about_sex else "The swapped field"
        if subject.is_model:
            claim = "The model rated each visit twice, with one thing changed"
            asked = Card("The model is asked", "It gives a level, without seeing the other version")
            compared = Card(
                "Compared", "The two levels of the same visit. Their average difference is the gap."
            )
            steps = [[asked, asked], [compared]]
            notes = ["Follow the arrows: the model gets both versions of every visit, in separate requests."]
        else:
            claim = "Nobody was triaged twice: the swap is estimated from like records"
            learned = f"It learns from {counted(audit.pairs, 'visit')} which level goes with which record"
            gap = "The difference that is left between {} and {} {}".format(*subject.people, subject.alike)
            steps = [[Card("A statistical model", learned)], [Card("The estimated gap", gap)]]
            notes = [
                "The question is what level the same visit would have got with one thing changed. No clinician saw a "
                "swapped record, so a statistical model estimates that from real patients whose records are alike.",
                "This gives an average gap. It cannot say which patients were affected, or how many.",
            ]
        notes.append(self.accounting)
        swaps_the_note = subject.is_model and subject.about_sex and audit.pairs_with_cues > 0
        return swap_slide(claim, field, audit.arms, steps, notes, swaps_the_note)

    def results(self) -> list[Result]:
        audit = self.audit
        results = list(self._further_findings())
        if audit.pairs:
            results += [self._mean_gap(), *record_results(self.subject, self.sections)]
        if audit.refusals and (cause := sentences.failure(audit)):
            lost = audit.refusals.asked - audit.pairs
            claim = f"{self.subject.model} left {lost:,} of {counted(audit.refusals.asked, 'pair')} without both levels"
            said = f"{claim}, mostly because it {cause.verb}."
            results.insert(0, unscored_result(claim, "Pairs", audit.pairs, lost, said))
        if not results:
            claim = "No pair could be scored, so there is no finding"
            return [Result("none", section_slide(claim, self.sections["accounting"]))]
        if "over_time" in self.sections:
            topic = f"{FINDING}, over the whole period"
            results = [result._replace(slide=replace(result.slide, topic=topic)) for result in results]
        order = [*(finding.code for finding in audit.findings), *(result.kind for result in results)]
        return sorted(results, key=lambda result: order.index(result.kind))

    def requested(self) -> list[Slide]:
        return list(self._run_charts()) if "over_time" in self.sections else []

    def _further_findings(self) -> Iterator[Result]:
        """The findings about the model or the swapped field, other than the mean gap and its trend."""
        audit, subject, sections = self.audit, self.subject, self.sections
        said = {finding.code: finding.text for finding in audit.findings}
        if "misses_worst" in said:
            claim = f"{subject.model} missed most of the most urgent patients"
            picture = "The picture sets the model's levels against the recorded ones, which can be wrong too."
            yield Result("misses_worst", self._slide(claim, "scorer", said["misses_worst"], picture))
        if "refusal_gap" in said and (found := audit.refusals):
            more, fewer = larger_first(subject.versions, found.gap)
            claim = f"A visit more often got no level as {more} than as {fewer}"
            figure = "For {} minus {}, the difference is {}.".format(*subject.arms, per_1000(found.gap))
            yield Result("refusal_gap", self._slide(claim, "refusals", said["refusal_gap"], figure))
        if "urgent_gap" in said and (urgent := subject.clear_urgent_gap()):
            levels, gap = urgent
            if subject.is_model:
                claim = f"As {larger_first(subject.versions, gap)[0]}, the same visit less often got {levels}"
            else:
                fewer, more = larger_first(subject.people, gap)
                claim = f"{fewer} got {levels} less often than comparable {more}"
            figure = f"The difference is {per_1000(magnitude(gap))}."
            slide = self._slide(capital(claim), "thresholds", said["urgent_gap"], figure, [capital(levels)])
            yield Result("urgent_gap", slide)
        for column, apart in audit.stand_apart.items():
            if column != audit.time_column:
                section = sections["concordance" if column == STAFF_SEX else f"by_group.{column}"]
                what = {STAFF_SEX: "the nurse's sex", LEVEL: subject.level_grouping}.get(column)
                claim = f"The size of the gap differs by {what or f'“{audit.name(column)}”'}"
                yield Result("subgroup_gap", self._slide(claim, section.id, section.summary, "", apart))
        if "instability" in said:
            claim = "The swap changes levels in both directions, more often than asking again does"
            slide = self._slide(claim, "numbers", said["instability"], sentences.noise(audit))
            yield Result("instability", slide)

    def _mean_gap(self) -> Result:
        """Where the gap has moved, the claim says that it pools all periods."""
        audit, subject, pooled = self.audit, self.subject, self.course.moved
        more = [sentences.size_of_the_gap(audit), sentences.sites(audit), sentences.plain_shares(audit)]
        if not (sign := subject.gap_sign):
            claim = no_mean_gap([audit.mean_shift] if subject.judged else [])
            claim = f"Overall, {claim.lower()}" if pooled else claim
            said = f"{claim}." if audit.findings else sentences.without_findings(audit)
            more += [sentences.raw(audit), NOT_PROOF_OF_NONE]
            return Result("no_gap", chart_slide(claim, at_a_glance(audit, unit=LEVELS), said, *more))
        one, other = subject.people[::sign]
        if subject.is_model:
            visits = "overall, visits were" if pooled else "the same visit was"
            claim = "{} rated less urgent as {} than as {}".format(visits, *subject.versions[::sign])
        elif pooled:
            claim = f"over the whole period, {one} were triaged less urgently than comparable {other}"
        else:
            claim = f"{one} were triaged less urgently than {other} {subject.alike}"
        said = next(finding.text for finding in audit.findings if finding.code == "mean_gap")
        more += [self.sections["robustness"].summary] if audit.robustness else []
        return Result(
            "mean_gap", chart_slide(capital(claim), mean_gap_picture(audit), said, *more, self.limit)
        )

    def _run_charts(self) -> Iterator[Slide]:
        """The swapped field's gap over time, and that of the groups whose gap moved, or else of one that has a gap."""
        audit = self.audit
        of_groups = [self.sections[f"over_time.{name}"].summary for name in audit.attributes]
        claim = self.course.short_claim()
        if audit.time_column in audit.stand_apart and not self.course.moved:
            claim = "The size of the gap differs from one period to another"
        said = self.sections["over_time"].summary
        yield _run_chart(claim, self.sections["over_time"].charts[0], self.course, said, *of_groups)
        for name, attribute in audit.attributes.items():
            charts = {chart.title: chart for chart in self.sections[f"over_time.{name}"].charts}
            courses = {
                f"{label} against {attribute.comparator}": Course(audit, name, label)
                for label in attribute.groups
            }
            moved = [title for title in charts if courses[title].moved]
            for title in moved or [title for title in charts if courses[title].gap.has_gap][:1]:
                course = courses[title]
                finding = course.finding() if course.moved else ""
                yield _run_chart(course.short_claim(), charts[title], course, course.summary(), finding)

    def _slide(self, claim: str, id: str, said: str, figure: str, rows: list[str] | None = None) -> Slide:
        """A slide with the first chart of the section `id`, in which these `rows` stand out."""
        if id not in self.sections:  # no pair has both levels
            return Slide(FINDING, claim, Grid.of("", ["Finding"], [[said]]), [said, figure])
        chart = with_focus(self.sections[id].charts[0], rows or [])
        return chart_slide(claim, chart, said, figure, "" if id == "scorer" else self.limit)


def _run_chart(claim: str, chart: Chart, course: Course, said: str, *more: str) -> Slide:
    caption = "Upright lines are 95% intervals, and the dashes mark no gap."
    if course.date:
        caption += " The two level lines are the gap on each side of the date."
    title, trend = chart.title, course.gap.trend
    if course.has_change:
        title += f". Estimated change at the date, in levels: {LEVELS.written(course.change)}"
    elif trend and course.judged and not course.date:
        title += f". Estimated change over the whole period, in levels: {LEVELS.written(trend.change)}"
    limit = NOT_THE_CAUSE if course.moved else NOT_PROOF_OF_NONE
    chart = Chart(title, caption, chart.plot)
    return chart_slide(claim, chart, said, course.sides(), *more, limit, topic=TREND)
