"""A triage audit's slides on undertriage, outcomes and other groups. These are about the recorded levels."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from audit_core.checks import UNDERTRIAGE, Check
from audit_core.swap.results import EventRates
from rater_audit.report.blocks import Section
from rater_audit.report.gap_units import LEVELS, PER_1000, in_levels, magnitude, per_1000, remains_possible
from rater_audit.report.slides.order import Result
from rater_audit.report.slides.slide import NOT_PROOF_OF_NONE, Slide, chart_slide, with_focus
from rater_audit.report.swap.charts import forest
from rater_audit.report.swap.course import Course
from rater_audit.report.swap.findings import attribute_gaps, event_gap
from rater_audit.report.swap.subject import TriageSubject
from rater_audit.report.wording import capital, larger_first, max_abs_bound, whole

UNRECORDED = "Patients with a like record can still differ in what was not recorded, so this shows no cause."


def record_results(subject: TriageSubject, sections: Mapping[str, Section]) -> Iterator[Result]:
    """Each comparison that was asked for, clear or not. In a model's audit, its claim says whom it is about."""
    audit = subject.audit
    results = []
    if audit.undertriage:
        results.append(_event(subject, UNDERTRIAGE, audit.undertriage, sections["undertriage"]))
    results += [
        _event(subject, name, rates, sections[f"outcomes.{name}"]) for name, rates in audit.outcomes.items()
    ]
    results += [_attribute(subject, name) for name, attribute in audit.attributes.items() if attribute.groups]
    for check in audit.clear_checks:
        if check.code == "attribute_gap" and check.event:
            results.append(Result("attribute_gap", _event_of_a_group(subject, check)))
    for kind, slide, _ in results:
        claim = f"In the records, {slide.claim}" if subject.is_model else capital(slide.claim)
        yield Result(kind, replace(slide, claim=claim))


def _event(subject: TriageSubject, event: str, rates: EventRates, section: Section) -> Result:
    """The gap between the two arms in undertriage or in an outcome, beside the raw difference."""
    gap, name = rates.gap_at_same_level, subject.event_name(event)
    first, second = subject.people
    code = "undertriage_gap" if event == UNDERTRIAGE else "outcome_gap"
    is_clear = subject.event_is_clear(event)
    more = NOT_PROOF_OF_NONE
    if is_clear:
        often, seldom = larger_first(subject.people, gap)
        claim = f"{name} was more common in {often} than in comparable {seldom}"
        more = f"At the same level, {first} minus {second} is {per_1000(gap)}."
    elif gap.low is None:
        claim = f"{name} is known for too few visits to compare"
        more = ""
    elif gap.sign:
        claim = f"among so many comparisons, the gap in {name} could be chance"
    else:
        claim = f"no clear gap in {name}; up to {whole(1000 * max_abs_bound(gap))} in 1,000 remains possible"
    gaps = {"At the same level": gap, "Raw difference": rates.difference}
    title = f"{section.title}, in {first} and in {second}"
    chart = forest(title, f"More common in {first}", gaps, grey=["Raw difference"], unit=PER_1000)
    slide = chart_slide(claim, chart, section.summary, *section.standing_notes, more)
    return Result(code if is_clear else section.id, slide)


def _attribute(subject: TriageSubject, name: str) -> Result:
    """Every group's gap in levels. The claim is about the one whose interval stays furthest from no gap."""
    audit, attribute = subject.audit, subject.audit.attributes[name]
    rows = {label: f"{label} against {attribute.comparator}" for label in attribute.groups}
    gaps = {rows[label]: group.mean_shift for label, group in attribute.groups.items()}
    small = [rows[label] for label, group in attribute.groups.items() if group.small]
    title = f"{capital(audit.name(name))}, with a like record"
    chart = forest(title, "Less urgent", gaps, small=small, unit=LEVELS)
    clear = {label: group.mean_shift for label, group in attribute.groups.items() if group.has_gap}
    if not clear:
        judged = [group.mean_shift for group in attribute.groups.values() if group.verdict != "too_few"]
        claim = f"there are too few visits to compare groups by “{audit.name(name)}”"
        if judged:
            claim = f"no clear gap by “{audit.name(name)}”; {remains_possible(judged)}"
        return Result(name, chart_slide(claim, chart, f"{capital(claim)}.", NOT_PROOF_OF_NONE))
    sizes = {label: magnitude(gap) for label, gap in clear.items()}
    label = max(sizes, key=lambda label: sizes[label].low or 0)
    one, other = subject.patients(name, label)
    claim = f"{one} were triaged {'less' if clear[label].above(0) else 'more'} urgently than {other}"
    claim = (
        f"over the whole period, {claim}"
        if Course(audit, name, label).moved
        else f"{claim} with a like record"
    )
    said = " ".join(attribute_gaps(audit, name)[: len(clear)])
    figure = f"For {one}, the gap is {in_levels(sizes[label])}."
    chart = with_focus(chart, [rows[label] for label in clear])
    return Result("attribute_gap", chart_slide(claim, chart, said, figure, UNRECORDED))


def _event_of_a_group(subject: TriageSubject, check: Check) -> Slide:
    name = subject.event_name(check.event)
    gap = subject.event_gap_of_group(check)
    one, other = subject.patients(check.column, check.group)
    claim = f"{name} was {'more' if (gap.value or 0) > 0 else 'less'} common in {one} than in {other}"
    title = f"{capital(name)}, at the same level and with a like record"
    chart = forest(title, "More common", {check.group: gap}, unit=PER_1000)
    said = event_gap(subject.audit, check.event, gap, (one, other))
    return chart_slide(claim, chart, said, f"The difference is {per_1000(gap)}.", UNRECORDED)
