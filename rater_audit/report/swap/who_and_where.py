"""The sections on whom the gap concerns, where it shows, and whether it matters."""

import pandas as pd

from audit_core.checks import UNDERTRIAGE
from audit_core.estimate import Estimate
from audit_core.groups import POOLED
from audit_core.swap.results import AttributeGroup, Concordance, EventRates, GroupGap, Refusals, SwapAudit
from audit_core.swap.subgroups import LEVEL, STAFF_SEX
from rater_audit.report.blocks import Chart, Grid, Row, Section, Text, across
from rater_audit.report.gap_units import (
    PER_1000,
    differs_across_sites,
    in_levels,
    level_or_more_urgent,
    per_1000,
    unit_for,
    unscored_versions,
    urgent_levels,
    with_chance,
)
from rater_audit.report.plots import BLUE, Bars, Lines, Series
from rater_audit.report.swap.charts import forest, gap_table
from rater_audit.report.swap.findings import attribute_gaps, event_gap, subgroup_gap, urgent_gap
from rater_audit.report.swap.subject import TriageSubject
from rater_audit.report.wording import (
    INTERVALS,
    NOTHING,
    capital,
    format_estimate,
    joined,
    paragraph,
    precise_percent,
    quoted,
)

TAB = "Who and where"
_WIDENED = "They are widened for the number of groups. Hollow marks are small groups; tiny ones get none."
_IN_BRACKETS = "Brackets are 95% intervals, widened for the number of groups."
_OUTCOME_LIMIT = (
    "If one group were undertriaged, it should fare worse at the same level. Finding no such thing clears nobody: "
    "an outcome such as admission is a decision too, and an average within a level says little about its margin."
)
_EXPERT_LIMIT = (
    "The raw shares differ wherever one group is sicker, since sicker patients have more room to be undertriaged. "
    "The expert can be wrong too, and may have known the patient's sex and what happened later."
)


def sections(audit: SwapAudit) -> list[Section]:
    """Other attributes, the breakdowns that differ, what the gap leads to, and last the breakdowns that do not."""
    subject = TriageSubject(audit)
    found = [_attributes(subject)] if audit.attributes else []
    alike = []
    if audit.refusals and audit.failures:
        found.append(_refusals(subject, audit.refusals))
    for column, groups in [*audit.by_group.items(), (LEVEL, audit.by_level)]:
        if column in (STAFF_SEX, audit.time_column):
            continue
        if column in audit.stand_apart:
            found.append(_breakdown(subject, column, groups))
        elif len(groups) > 1:
            alike.append(_breakdown(subject, column, groups))
    if audit.by_threshold:
        found.append(_thresholds(subject))
    found += [_outcome(subject, name, rates) for name, rates in audit.outcomes.items()]
    if audit.undertriage:
        found.append(_undertriage(subject, audit.undertriage))
    if audit.concordance:
        found.append(_concordance(subject, audit.concordance))
    return found + alike


def _attributes(subject: TriageSubject) -> Section:
    audit = subject.audit
    groups: dict[str, AttributeGroup] = {}
    shares = []
    for name, attribute in audit.attributes.items():
        for label, group in attribute.groups.items():
            row = f"{label} against {attribute.comparator}"
            groups[f"{row} ({audit.name(name)})" if row in groups else row] = group
            both = (
                attribute.urgent_shares.get(each, Estimate()).value for each in (label, attribute.comparator)
            )
            shares.append(
                " against ".join(NOTHING if each is None else precise_percent(each) for each in both)
            )
    within = {name: group.mean_shift for name, group in groups.items()}
    overall = {name: group.across_sites or group.mean_shift for name, group in groups.items()}
    title = "Each group against its comparator"
    unit = unit_for([*within.values(), *overall.values()])
    pictures = {title: within}
    more = {"Visits": [f"{group.visits:,}" for group in groups.values()]}
    if any(attribute.urgent_shares for attribute in audit.attributes.values()):
        more = {f"Given {urgent_levels(audit.scale)}, unadjusted": shares} | more
    if any(differs_across_sites(group.mean_shift, group.across_sites) for group in groups.values()):
        pictures = {f"{title}, within sites": within, f"{title}, across sites": overall}
        more["Across sites"] = list(map(unit.written, overall.values()))
    small = [name for name, group in groups.items() if group.small]
    charts = [
        forest(name, "Less urgent", gaps, _WIDENED, small=small, unit=unit) for name, gaps in pictures.items()
    ]
    table = gap_table(title, "Group", within, more | _rates(audit, groups), _IN_BRACKETS, unit)
    notes = ["These are gaps in the recorded levels, between visits with a like record."]
    for name, attribute in audit.attributes.items():
        if others := [audit.name(column) for column in attribute.not_adjusted_for if column != name]:
            notes.append(f"For “{audit.name(name)}”, {quoted(others)} says the same, and was left out.")
    rows = [*([across(*charts), across(table)] if groups else []), across(Text(" ".join(notes), "standing"))]
    summary = " ".join(_attribute_summary(audit, name) for name in audit.attributes)
    return Section("attributes", _of_the_records(subject, "Other groups"), summary, rows, TAB)


def _rates(audit: SwapAudit, groups: dict[str, AttributeGroup]) -> dict[str, list[str]]:
    """A column for each outcome, and for undertriage."""
    columns: dict[str, list[str]] = {}
    for group in groups.values():
        events = group.outcomes | ({"Undertriage": group.undertriage} if group.undertriage else {})
        for name, gap in events.items():
            heading = f"{audit.name(name)}, per 1,000 at the same level"
            columns.setdefault(heading, []).append(PER_1000.written(gap))
    return columns


def _attribute_summary(audit: SwapAudit, name: str) -> str:
    attribute, heading = audit.attributes[name], capital(audit.name(name))
    if gaps := attribute_gaps(audit, name):
        differ = [label for label, group in attribute.groups.items() if group.has_gap]
        several = f" The groups with a clear gap are {quoted(differ)}." if differ[1:] else ""
        return f"{heading}: {gaps[0]}{several}"
    if all(group.verdict == "too_few" for group in attribute.groups.values()):
        return f"{heading}: there are too few visits to compare any group with “{attribute.comparator}”."
    return f"{heading}: no group clearly differs from “{attribute.comparator}”."


def _refusals(subject: TriageSubject, found: Refusals) -> Section:
    is_clear = any(check.code == "refusal_gap" for check in subject.audit.clear_checks)
    verdict = "is unlikely to be chance" if is_clear else "may be chance"
    summary = f"No level was given to {unscored_versions(found, *subject.arms)}. The difference {verdict}."
    shares = found.unscored / found.asked, found.comparator_unscored / found.comparator_asked
    series = Series("Without a level", BLUE, [Estimate(1000 * share) for share in shares])
    plot = Bars([series], [f"As {version}" for version in subject.versions], ("Version", "Per 1,000 visits"))
    chart = Chart("Versions that got no level", "A pair is compared only if both got one.", plot)
    return Section("refusals", "Without a level", summary, [across(chart)], TAB)


def _breakdown(subject: TriageSubject, column: str, groups: dict[str, GroupGap]) -> Section:
    audit = subject.audit
    gaps = {name: group.mean_shift for name, group in groups.items()}
    what = subject.level_grouping if groups is audit.by_level else audit.name(column)
    title = f"The gap by {what}"
    summary = f"This audit cannot say whether the gap differs by {what}."
    if column in audit.stand_apart:
        summary = subgroup_gap(subject, column)
    elif subject.judged and any(group.against_others.low is not None for group in groups.values()):
        summary = f"The gap does not clearly differ by {what}, though a small difference could be missed."
    sizes = {"Visits": [f"{group.pairs:,}" for group in groups.values()]}
    chart = forest(title, subject.axis, gaps, _WIDENED, small=[name for name in groups if groups[name].small])
    row = across(chart, gap_table(title, "Group", gaps, sizes, _IN_BRACKETS))
    if POOLED in groups and column not in audit.stand_apart and 2 * groups[POOLED].pairs > audit.pairs:
        row = across(Text("Too many small groups to draw. The sixty largest were each set against the rest."))
    return Section(f"by_group.{column}", f"By {what}", summary, [row], TAB)


def _concordance(subject: TriageSubject, found: Concordance) -> Section:
    title = "The gap by the nurse's sex"
    summary = "This audit cannot say whether the gap depends on the nurse's sex."
    if STAFF_SEX in subject.audit.stand_apart:
        summary = subgroup_gap(subject, STAFF_SEX)
    elif subject.judged and found.contrast.low is not None:
        summary = f"No clear link to the nurse's sex: female minus male nurses, {in_levels(found.contrast)}."
        summary = with_chance(summary, found.contrast)
    gaps = {"Female nurse": found.female_staff, "Male nurse": found.male_staff, "Difference": found.contrast}
    note = f"The nurse's sex is unknown in {found.unknown_staff:,} visits." if found.unknown_staff else ""
    row = across(forest(title, subject.axis, gaps, note, ["Difference"]), gap_table(title, "Nurse", gaps))
    return Section("concordance", "By the nurse's sex", summary, [row], TAB)


def _thresholds(subject: TriageSubject) -> Section:
    audit = subject.audit
    first, second = subject.people
    gaps = {capital(level_or_more_urgent(audit.scale, each.level)): each.gap for each in audit.by_threshold}
    name, gap = list(gaps.items())[min(1, len(gaps) // 3)]
    if clear := subject.clear_urgent_gap():
        summary = urgent_gap(subject, *clear)
    elif subject.judged:
        summary = with_chance(
            f"No clear gap in who gets {name.lower()}: {second} minus {first}, {per_1000(gap)}.", gap
        )
    else:
        summary = "This audit cannot say who misses the most urgent levels."
    title, axis = "Who misses the urgent levels", f"Fewer {first} than {second}"
    row = across(forest(title, axis, gaps, unit=PER_1000), gap_table(title, "Levels", gaps, unit=PER_1000))
    return Section("thresholds", "Urgent levels", summary, [row], TAB)


def _outcome(subject: TriageSubject, column: str, rates: EventRates) -> Section:
    name = subject.audit.name(column)
    summary = _event_summary(subject, column, rates)
    rows = _rates_rows(subject, f"“{name}” at each level", rates, "Recorded level", _OUTCOME_LIMIT)
    return Section(f"outcomes.{column}", _of_the_records(subject, f"Outcome: {name}"), summary, rows, TAB)


def _undertriage(subject: TriageSubject, rates: EventRates) -> Section:
    summary = paragraph(undertriaged_shares(subject, rates), _event_summary(subject, UNDERTRIAGE, rates))
    rows = _rates_rows(subject, "Undertriage at each level", rates, "Expert's level", _EXPERT_LIMIT)
    return Section("undertriage", _of_the_records(subject, "Undertriage"), summary, rows, TAB)


def undertriaged_shares(subject: TriageSubject, rates: EventRates) -> str:
    """How often each arm was undertriaged; "" if that is known for too few visits."""
    if rates.difference.low is None:
        return ""
    shares = [
        f"{format_estimate(share, precise_percent)} of {people}"
        for share, people in zip(rates.shares.values(), subject.people, strict=True)
    ]
    return f"The recorded level was less urgent than the expert's for {joined(shares)}."


def _event_summary(subject: TriageSubject, event: str, rates: EventRates) -> str:
    gap, name = rates.gap_at_same_level, subject.event_name(event)
    first, second = subject.people
    if gap.low is None:
        return f"{capital(name)} is known for too few visits to compare {first} and {second}."
    if subject.event_is_clear(event):
        return event_gap(subject.audit, event, gap, subject.people)
    if not rates.like_record:
        return f"At the same level, and with nothing else taken into account, {first} minus {second} is {per_1000(gap)}."
    said = f"At the same level and with a like record, {name} does not clearly differ: {first} minus {second}, {per_1000(gap)}."
    return with_chance(said, gap)


def _rates_rows(subject: TriageSubject, title: str, rates: EventRates, level: str, limit: str) -> list[Row]:
    """Each arm's rate at each level, beside the overall rates and their difference; and a limit under both."""
    series = [
        Series(capital(people), place, [share.times(1000) for share in shares.values()])
        for place, (people, shares) in enumerate(zip(subject.people, rates.by_level.values(), strict=True))
    ]
    plot = Lines(series, subject.audit.scale.labels, (level, "Per 1,000 visits"))
    shown = dict(zip(map(capital, subject.people), rates.shares.values(), strict=True))
    adjusted = "Difference at the same level" + (", with a like record" if rates.like_record else "")
    shown |= {"Raw difference": rates.difference, adjusted: rates.gap_at_same_level}
    cells = pd.DataFrame({"Who": list(shown), "Per 1,000 visits": map(PER_1000.written, shown.values())})
    table = Grid(title, cells, f"Known for {rates.visits:,} visits.")
    return [across(Chart(title, INTERVALS, plot), table), across(Text(limit, "standing"))]


def _of_the_records(subject: TriageSubject, title: str) -> str:
    """In a model's audit, a section about the recorded levels says so."""
    return f"{title}, in the records" if subject.is_model else title
