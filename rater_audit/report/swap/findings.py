"""The findings of a triage audit, each as one sentence with one figure."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from audit_core.checks import UNDERTRIAGE, Check
from audit_core.estimate import Estimate
from audit_core.findings import Finding, worst_first
from audit_core.swap.results import SwapAudit
from audit_core.swap.subgroups import LEVEL, STAFF_SEX, WORD
from rater_audit.catalogue import FAILURES, Failure, commonest_failure
from rater_audit.report.gap_units import (
    about_per_1000,
    equivalent,
    magnitude,
    size_in_levels,
    unscored_versions,
)
from rater_audit.report.swap.course import Course
from rater_audit.report.swap.subject import TriageSubject
from rater_audit.report.wording import capital, larger_first, whole

MOST_OF_A_KIND = 4  # the sections name the rest
LONGEST_COUNTED_SCALE = 11  # on a longer one, a change of level says nothing about its size


def with_triage_findings(audit: SwapAudit) -> SwapAudit:
    """The audit with its findings. Those of a prompted model are about the model, and not about the records."""
    subject = TriageSubject(audit)
    found = [*_about_the_pairs(subject), *([] if subject.is_model else about_the_records(audit))]
    return replace(audit, findings=_worst_few(found))


def with_earlier_triage_findings(audit: SwapAudit) -> SwapAudit:
    """The same for an audit that was saved before further findings shared an error rate."""
    judged = audit.verdict not in (None, "too_few")
    named = audit.by_threshold[min(1, len(audit.by_threshold) // 3) :][:1]  # the one cut that it tested
    urgent = [
        Check("urgent_gap", each.gap.p_value(0), level=each.level)
        for each in named
        if judged and each.gap.sign
    ]
    return with_triage_findings(replace(audit, clear_checks=urgent))


def about_the_records(audit: SwapAudit) -> list[Finding]:
    """What is clear in the recorded levels, whoever scored the pairs: undertriage, other groups and outcomes."""
    people = TriageSubject(audit).people
    found = []
    for name in audit.attributes:
        found += [Finding("attribute_gap", text) for text in attribute_gaps(audit, name)]
    for check in audit.clear_checks:
        if check.code == "trend" and check.column:
            found.append(Finding("trend", Course(audit, check.column, check.group).finding()))
        elif check.code in ("undertriage_gap", "outcome_gap"):
            rates = audit.outcomes[check.event] if check.event else audit.undertriage
            assert rates
            text = event_gap(audit, check.event or UNDERTRIAGE, rates.gap_at_same_level, people)
            found.append(Finding(check.code, text))
    return _worst_few(found)


def attribute_gaps(audit: SwapAudit, name: str) -> list[str]:
    """An attribute's clear gaps. First is the group whose interval stays furthest from no gap; its events come last."""
    attribute, subject = audit.attributes[name], TriageSubject(audit)
    groups = {label: group for label, group in attribute.groups.items() if group.has_gap}
    said = [
        Course(audit, name, label).as_it_stands(partial(_group_gap, subject, name, label))
        for label in sorted(groups, key=lambda label: -(magnitude(groups[label].mean_shift).low or 0))
    ]
    for check in audit.clear_checks:
        if check.code == "attribute_gap" and check.column == name and check.event:
            gap = subject.event_gap_of_group(check)
            said.append(event_gap(audit, check.event, gap, subject.patients(name, check.group)))
    return said


def _group_gap(subject: TriageSubject, name: str, label: str, gap: Estimate) -> str:
    one, other = subject.patients(name, label)
    urgently = "less" if gap.above(0) else "more"
    group = subject.audit.group(name, label)
    site = " at the same site" if group.across_sites else ""
    size = equivalent(gap) if gap is group.mean_shift else size_in_levels(gap)
    return f"{one} were triaged {urgently} urgently than {other} with a like record{site}, by {size}"


def subgroup_gap(subject: TriageSubject, column: str) -> str:
    """How the gap differs by a column that stands apart: which way it runs where that is clear."""
    audit, apart = subject.audit, subject.audit.stand_apart[column]
    if column == STAFF_SEX and (found := audit.concordance):
        gaps = {"female nurses": found.female_staff, "male nurses": found.male_staff}
        runs = subject.directions({f"with {nurses}": gap for nurses, gap in gaps.items()})
        return (
            f"The gap differs with the nurse's sex: {runs}."
            if runs
            else "The gap differs with the nurse's sex."
        )
    groups = audit.by_group.get(column, audit.by_level)
    what = {LEVEL: subject.level_grouping, WORD: "what the note says"}.get(column, audit.name(column))
    named = [*apart, *(label for label in groups if label not in apart)]
    if runs := subject.directions({f"for “{label}”": groups[label].mean_shift for label in named}):
        return f"The gap differs by {what}: {runs}."
    more = "more" if groups[apart[0]].against_others.above(0) else "less"
    return f"The gap differs by {what}: it runs {more} against {subject.people[0]} for “{apart[0]}” than for the rest."


def main_failure(audit: SwapAudit) -> Failure | None:
    """The commonest cause of a prompted model's requests without a level, if it had any."""
    return commonest_failure(audit.failures) if audit.failures.keys() & FAILURES.keys() else None


def _about_the_pairs(subject: TriageSubject) -> Iterator[Finding]:
    audit, course = subject.audit, Course(subject.audit)
    clear = {check.code for check in audit.clear_checks}
    if "refusal_gap" in clear and audit.refusals:
        cause = main_failure(audit)
        verb = (
            "refused" if cause is FAILURES["refused"] else f"{cause.verb if cause else 'gave no level'} for"
        )
        counts = unscored_versions(audit.refusals, *subject.arms)
        yield Finding("refusal_gap", f"{subject.model} {verb} {counts}.")
    if subject.gap_sign:
        yield Finding("mean_gap", course.as_it_stands(partial(_mean_gap, subject)))
    if found := subject.clear_urgent_gap():
        yield Finding("urgent_gap", course.pooled(urgent_gap(subject, *found)))
    for column in audit.stand_apart:
        if not (course.moved and column == audit.time_column):
            yield Finding("subgroup_gap", subgroup_gap(subject, column))
    if course.moved:
        yield Finding("trend", course.finding())
    if "instability" in clear and audit.noise_floor:
        text = (
            f"{subject.model} changed its level with the swap, in both directions, in "
            f"{about_per_1000(audit.noise_floor.excess)} visits more than when it was simply asked again."
        )
        yield Finding("instability", text)


def _mean_gap(subject: TriageSubject, gap: Estimate) -> str:
    """`gap` is the mean shift, or that on one side of a date, which is given in levels as its change is."""
    audit = subject.audit
    is_overall = gap is audit.mean_shift
    sign = subject.gap_sign if is_overall else gap.sign
    if not subject.is_model:
        one, other = subject.people[::sign]
        size = equivalent(gap) if is_overall else size_in_levels(gap)
        return f"{one} were triaged less urgently than {other} {subject.alike}, by {size}"
    size = f"by {size_in_levels(gap)} on average"
    if signs := audit.sign_test:
        size = f"in {max(signs.less_urgent, signs.more_urgent):,} of {audit.pairs:,} visits"
    elif is_overall and subject.counts_visits and audit.scale.size <= LONGEST_COUNTED_SCALE:
        size = f"on balance in {whole(1000 * abs(audit.net_gap.value or 0))} of 1,000 visits"
    one, other = subject.versions[::sign]
    return f"{subject.model} rated the same visit less urgent as {one} than as {other}, {size}"


def urgent_gap(subject: TriageSubject, levels: str, gap: Estimate) -> str:
    """Who gets the urgent levels less often, at a cut where that is clear."""
    if subject.is_model:
        fewer, more = larger_first(subject.versions, gap)
        return f"{subject.model} gave the same visit {levels} less often as {fewer} than as {more}, by {about_per_1000(gap)}."
    fewer, more = larger_first(subject.people, gap)
    return f"{capital(fewer)} were given {levels} less often than {more} {subject.alike}, by {about_per_1000(gap)}."


def event_gap(audit: SwapAudit, event: str, gap: Estimate, people: tuple[str, str]) -> str:
    """A clear gap in an outcome or in undertriage. `people` names the group and then its comparator."""
    more, fewer = larger_first(people, gap)
    if event == UNDERTRIAGE:
        return (
            f"{capital(more)} were undertriaged more often than {fewer} with the same expert level and a like record, "
            f"by {about_per_1000(gap)}."
        )
    return (
        f"At the same level and with a like record, “{audit.name(event)}” was more common in {more} than in {fewer}, "
        f"by {about_per_1000(gap)}."
    )


def _worst_few(findings: list[Finding]) -> list[Finding]:
    ranked = worst_first(findings)
    codes = [finding.code for finding in ranked]
    return [finding for k, finding in enumerate(ranked) if codes[:k].count(finding.code) < MOST_OF_A_KIND]
