"""The talk about a triage audit, of a set of records or of a prompted model."""

from collections.abc import Iterator
from dataclasses import replace

from audit_core.swap.results import SwapAudit
from audit_core.swap.subgroups import LEVEL, STAFF_SEX
from rater_audit.report.blocks import Chart
from rater_audit.report.presenter import Presenter
from rater_audit.report.slides.audit_talk import AuditTalk, remains_possible, swap_slide, unscored_result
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
from rater_audit.report.swap.subject import Subject
from rater_audit.report.swap.units import (
    LEVELS,
    level_or_more_urgent,
    per_1000,
)
from rater_audit.report.wording import capital, quoted
from rater_audit.text import counted

_WHICH_IS_RIGHT = "A gap does not show which of the two versions got the right level."


class TriageTalk(AuditTalk[SwapAudit]):
    def __init__(self, presenter: Presenter[SwapAudit]) -> None:
        super().__init__(presenter)
        self.subject, self.course = Subject(self.audit), Course(self.audit)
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
            asked = Card(
                "The model is asked", f"{subject.model} gives a level, without seeing the other version"
            )
            steps = [
                [asked, asked],
                [Card("Compared", "The two levels of the same visit. Their average difference is the gap.")],
            ]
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
        audit, results = self.audit, []
        if audit.pairs:
            results = [*self._of_the_swap(), *record_results(self.subject, self.sections)]
        if audit.refusals and (cause := sentences.failure(audit)):
            lost = audit.refusals.asked - audit.pairs
            claim = f"{self.subject.model} left {lost:,} of {counted(audit.refusals.asked, 'pair')} without both levels"
            said = f"{claim}, mostly because it {cause.verb}."
            results.insert(0, unscored_result(claim, "Pairs", audit.pairs, lost, said))
        if not results:
            return [
                Result(
                    "none",
                    section_slide(
                        "No pair could be scored, so there is no finding", self.sections["accounting"]
                    ),
                )
            ]
        if "over_time" in self.sections:
            topic = f"{FINDING}, over the whole period"
            results = [result._replace(slide=replace(result.slide, topic=topic)) for result in results]
        order = [*(finding.code for finding in audit.findings), *(result.kind for result in results)]
        return sorted(results, key=lambda result: order.index(result.kind))

    def requested(self) -> list[Slide]:
        return list(self._run_charts()) if "over_time" in self.sections else []

    def _of_the_swap(self) -> Iterator[Result]:
        """The mean gap, clear or not, and each further finding about the swapped field."""
        audit, subject, sections = self.audit, self.subject, self.sections
        yield self._mean_gap()
        said = {finding.code: finding.text for finding in audit.findings}
        if "refusal_gap" in said and (found := audit.refusals):
            more, fewer = subject.versions[:: 1 if (found.gap.value or 0) > 0 else -1]
            claim = f"A visit more often got no level as {more} than as {fewer}"
            figure = "For {} minus {}, the difference is {}.".format(*subject.arms, per_1000(found.gap))
            yield Result("refusal_gap", self._slide(claim, "refusals", said["refusal_gap"], figure))
        if "urgent_gap" in said:
            level = next(check.level or 0 for check in audit.clear_checks if check.code == "urgent_gap")
            gap = next(each.gap for each in audit.by_threshold if each.level == level)
            sign, levels = 1 if (gap.value or 0) > 0 else -1, level_or_more_urgent(audit.scale, level)
            claim = "{1} got {0} less often than comparable {2}".format(levels, *subject.people[::sign])
            if subject.is_model:
                claim = "A visit got {} less often as {} than as {}".format(levels, *subject.versions[::sign])
            figure = f"The difference is {per_1000(gap.times(sign))}."
            slide = self._slide(capital(claim), "thresholds", said["urgent_gap"], figure, [capital(levels)])
            yield Result("urgent_gap", slide)
        for column, apart in audit.stand_apart.items():
            if column != audit.time_column:
                section = sections["concordance" if column == STAFF_SEX else f"by_group.{column}"]
                what = {STAFF_SEX: "the nurse's sex", LEVEL: subject.level_grouping}.get(column)
                claim = f"The size of the gap depends on {what or f'“{audit.name(column)}”'}"
                yield Result("subgroup_gap", self._slide(claim, section.id, section.summary, "", apart))
        if "instability" in said:
            claim = "The swap changes levels in both directions, more often than asking again does"
            yield Result(
                "instability", self._slide(claim, "numbers", said["instability"], sentences.noise(audit))
            )

    def _mean_gap(self) -> Result:
        audit, subject = self.audit, self.subject
        more = [sentences.size_of_the_gap(audit), sentences.sites(audit), sentences.plain_shares(audit)]
        if sign := subject.gap_sign:
            claim = "{1} were triaged less urgently than {2} {0}".format(
                subject.alike, *subject.people[::sign]
            )
            if subject.is_model:
                claim = "The same visit was rated less urgent as {} than as {}".format(
                    *subject.versions[::sign]
                )
            if self.course.moved:
                claim = "Over the whole period, {} were rated less urgent than comparable {}".format(
                    *subject.people[::sign]
                )
            said = next(finding.text for finding in audit.findings if finding.code == "mean_gap")
            more += [section.summary for id, section in self.sections.items() if id == "robustness"]
            return Result(
                "mean_gap", chart_slide(capital(claim), mean_gap_picture(audit), said, *more, self.limit)
            )
        claim = "A gap in the mean level can be neither shown nor ruled out"
        if subject.judged:
            claim = f"No clear mean gap; {remains_possible([audit.mean_shift])}"
        said = f"{claim}." if audit.findings else sentences.without_findings(audit)
        slide = chart_slide(
            claim, at_a_glance(audit, unit=LEVELS), said, *more, sentences.raw(audit), NOT_PROOF_OF_NONE
        )
        return Result("no_gap", slide)

    def _run_charts(self) -> Iterator[Slide]:
        """The swapped field's gap over time, and that of the groups whose gap moved, or else of one that has a gap."""
        audit = self.audit
        of_groups = [self.sections[f"over_time.{name}"].summary for name in audit.attributes]
        claim = self.course.short_claim()
        if audit.time_column in audit.stand_apart and not self.course.moved:
            claim = "The size of the gap differs from one period to another"
        said = self.sections["over_time"].summary
        yield _run_chart(claim, self._charts("over_time")[0], self.course, said, *of_groups)
        for name, attribute in audit.attributes.items():
            charts = {chart.title: chart for chart in self._charts(f"over_time.{name}")}
            courses = {
                f"{label} against {attribute.comparator}": Course(audit, name, label)
                for label in attribute.groups
            }
            moved = [title for title in charts if courses[title].moved]
            for title in moved or [title for title in charts if courses[title].gap.has_gap][:1]:
                course = courses[title]
                yield _run_chart(course.short_claim(), charts[title], course, course.summary())

    def _slide(self, claim: str, id: str, said: str, figure: str, rows: list[str] | None = None) -> Slide:
        """A slide with the first chart of the section `id`, in which these `rows` stand out."""
        return chart_slide(claim, with_focus(self._charts(id)[0], rows or []), said, figure, self.limit)

    def _charts(self, id: str) -> list[Chart]:
        return [block for block in self.sections[id].blocks if isinstance(block, Chart)]


def _run_chart(claim: str, chart: Chart, course: Course, said: str, *more: str) -> Slide:
    caption = "Upright lines are 95% intervals, and the dashes mark no gap."
    caption += " The two level lines are the gap on each side of the date." * bool(course.date)
    title, trend = chart.title, course.gap.trend
    if course.has_change:
        title += f". Estimated change at the date, in levels: {LEVELS.written(course.change)}"
    elif trend and course.judged:
        title += f". Estimated change over the whole period, in levels: {LEVELS.written(trend.change)}"
    limit = NOT_THE_CAUSE if course.moved else NOT_PROOF_OF_NONE
    return chart_slide(
        claim, Chart(title, caption, chart.plot), said, course.sides(), *more, limit, topic=TREND
    )
