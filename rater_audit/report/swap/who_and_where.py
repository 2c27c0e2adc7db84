"""The sections on whom the gap concerns, where and when it shows, and whether it matters."""

import pandas as pd

from audit_core.groups import POOLED
from audit_core.swap.results import Attribute, AttributeGroup, Concordance, EventRates, GroupGap, SwapAudit
from rater_audit.report.blocks import Chart, Grid, Row, Section, Text, across
from rater_audit.report.plots import Lines, Series
from rater_audit.report.swap.charts import forest, gap_table, over_time
from rater_audit.report.swap.sentences import SwapSentences, clear_groups, group_gap, per_1000
from rater_audit.report.wording import INTERVALS, capital, format_estimate, joined, precise_percent, quoted

TAB = "Who and where"
# These stand beside the attributes only.
ATTRIBUTE_NOTICES = ("notes_not_rewritten", "uneven_attribute_exclusion", "age_as_attribute")
_WIDENED = "They are widened for the number of groups. Hollow marks are small groups; tiny ones get none."
_IN_BRACKETS = "Brackets are 95% intervals, widened for the number of groups."
_OUTCOME_LIMIT = (
    "If one group were undertriaged, it should fare worse at the same level. Finding no such thing clears nobody: "
    "an outcome such as admission is a decision too, and an average within a level says little about its margin."
)


def sections(audit: SwapAudit) -> list[Section]:
    """Other attributes, the breakdowns that differ, what the gap leads to, and last the breakdowns that do not."""
    story = SwapSentences(audit)
    level = "predicted level" if audit.interval == "with_training" else "recorded level"
    found, alike = [_attributes(audit)] if audit.attributes else [], list[Section]()
    for column, groups in [*audit.by_group.items(), (level, audit.by_level)]:
        if any(group.against_others.sign for group in groups.values()):
            found.append(_breakdown(story, column, groups, differs=True))
        elif len(groups) > 1:
            alike.append(_breakdown(story, column, groups, differs=False))
    if audit.by_threshold:
        found.append(_thresholds(story))
    found += [_outcome(story, audit.name(name), outcome) for name, outcome in audit.outcomes.items()]
    if audit.undertriage:
        found.append(_undertriage(story, audit.undertriage))
    if audit.concordance:
        found.append(_concordance(story, audit.concordance))
    return found + alike


def _attributes(audit: SwapAudit) -> Section:
    groups: dict[str, AttributeGroup] = {}
    for name, attribute in audit.attributes.items():
        for label, group in attribute.groups.items():
            row = f"{label} against {attribute.comparator}"
            groups[f"{row} ({audit.name(name)})" if row in groups else row] = group
    within = {name: group.mean_shift for name, group in groups.items()}
    overall = {name: group.across_sites or group.mean_shift for name, group in groups.items()}
    title, more = (
        "Each group against its comparator",
        {"Visits": [f"{group.visits:,}" for group in groups.values()]},
    )
    pictures = {title: within}
    if overall != within:
        pictures = {f"{title}, within sites": within, f"{title}, across sites": overall}
        more["Across sites, per 1,000"] = [per_1000(gap, "") for gap in overall.values()]
    small = [name for name, group in groups.items() if group.small]
    charts = [
        forest(heading, {"Less urgent, per 1,000 visits": gaps}, _WIDENED, small=small)
        for heading, gaps in pictures.items()
    ]
    table = gap_table(title, "Group", within, more | _rates(audit, groups), _IN_BRACKETS)
    rows = [across(*charts), across(table)] if groups else []
    notes = [notice.text for notice in audit.notices if notice.code in ATTRIBUTE_NOTICES] + [
        f"For “{audit.name(name)}”, {quoted(map(audit.name, attribute.not_adjusted_for))} "
        "was not taken into account, since it says the same."
        for name, attribute in audit.attributes.items()
        if attribute.not_adjusted_for
    ]
    rows += [
        across(
            Text(
                " ".join(
                    ["These are gaps in the recorded levels, between visits with a similar record.", *notes]
                ),
                "standing",
            )
        )
    ]
    finding = " ".join(
        _attribute_finding(audit.name(name), attribute) for name, attribute in audit.attributes.items()
    )
    return Section("attributes", "Other groups", finding, rows, TAB)


def _rates(audit: SwapAudit, groups: dict[str, AttributeGroup]) -> dict[str, list[str]]:
    """A column for each outcome, and for undertriage."""
    columns: dict[str, list[str]] = {}
    for group in groups.values():
        for name, gap in (
            group.outcomes | ({"Undertriage": group.undertriage} if group.undertriage else {})
        ).items():
            columns.setdefault(f"{audit.name(name)}, per 1,000 at the same level", []).append(
                per_1000(gap, "")
            )
    return columns


def _attribute_finding(name: str, attribute: Attribute) -> str:
    if clear := clear_groups(attribute):
        also = f" There is also a clear gap for {quoted(clear[1:])}." if clear[1:] else ""
        return f"{capital(name)}: {group_gap(attribute, clear[0])}.{also}"
    if all(group.verdict == "too_few" for group in attribute.groups.values()):
        return (
            f"{capital(name)}: there are too few visits to compare any group with “{attribute.comparator}”."
        )
    return f"{capital(name)}: no group clearly differs from “{attribute.comparator}”."


def _breakdown(story: SwapSentences, column: str, groups: dict[str, GroupGap], differs: bool) -> Section:
    what, gaps = story.audit.name(column), {name: group.mean_shift for name, group in groups.items()}
    title = f"The gap by {what}"
    if POOLED in groups and not differs and 2 * groups[POOLED].pairs > story.audit.pairs:
        many = Text(
            "There are too many small groups to draw. The sixty largest were each set against the rest."
        )
        return Section(f"by_group.{column}", f"By {what}", story.groups(groups, what), [across(many)], TAB)
    if column == story.audit.time_column:
        chart = over_time(title, gaps, (what, story.axis), "They are widened for the number of groups.")
    else:
        chart = forest(
            title, {story.axis: gaps}, _WIDENED, small=[name for name in groups if groups[name].small]
        )
    table = gap_table(
        title, "Group", gaps, {"Visits": [f"{group.pairs:,}" for group in groups.values()]}, _IN_BRACKETS
    )
    rows = [across(chart, table)]
    if differs:
        rows += [
            across(Text(notice.text)) for notice in story.audit.notices if notice.code == "varies_by_group"
        ]
    return Section(f"by_group.{column}", f"By {what}", story.groups(groups, what), rows, TAB)


def _concordance(story: SwapSentences, found: Concordance) -> Section:
    title = "The gap by the nurse's sex"
    gaps = {"Female nurse": found.female_staff, "Male nurse": found.male_staff, "Difference": found.contrast}
    note = f"The nurse's sex is unknown in {found.unknown_staff:,} visits." if found.unknown_staff else ""
    row = across(
        forest(title, {story.axis: gaps}, note, grey=["Difference"]), gap_table(title, "Nurse", gaps)
    )
    return Section("concordance", "By the nurse's sex", story.concordance(found), [row], TAB)


def _thresholds(story: SwapSentences) -> Section:
    """The sentence is about the second cut, "level 1 or 2", chosen beforehand so that it is one test."""
    scale, (first, second) = story.audit.scale, story.people
    gaps = {}
    for place, threshold in enumerate(story.audit.by_threshold):
        label = scale.labels[threshold.level - scale.low]
        gaps[f"Level {scale.worst_label}" if place == 0 else f"Level {label} or more urgent"] = threshold.gap
    name, gap = list(gaps.items())[min(1, len(gaps) // 3)]
    name = name[0].lower() + name[1:]
    if not story.judged:
        finding = "This audit cannot say who misses the most urgent levels."
    elif gap.sign:
        fewer, other = story.people[:: gap.sign]
        finding = f"With a similar record, fewer {fewer} than {other} get {name}, by {per_1000(gap.times(gap.sign))}."
    else:
        finding = f"There is no clear gap in who gets {name}: {second} minus {first}, {per_1000(gap)}."
    title, axis = "Who misses the urgent levels", f"Fewer {first} than {second}, per 1,000"
    table = pd.DataFrame({"Levels": list(gaps), axis: [per_1000(gap, "") for gap in gaps.values()]})
    return Section(
        "thresholds", "Urgent levels", finding, [across(forest(title, {axis: gaps}), Grid(title, table))], TAB
    )


def _outcome(story: SwapSentences, name: str, outcome: EventRates) -> Section:
    gap, (first, second) = outcome.gap_at_same_level, story.people
    same = "At the same level and site" if story.audit.across_sites else "At the same level"
    if gap.low is None:
        finding = f"“{name}” is known for too few visits to compare {first} and {second}."
    elif gap.sign:
        finding = (
            f"{same}, “{name}” is {'more' if gap.sign > 0 else 'less'} common in {first} than in {second}, by "
            f"{per_1000(gap.times(gap.sign))}."
        )
    else:
        finding = f"{same}, “{name}” does not clearly differ: {first} minus {second}, {per_1000(gap)}."
    rows = [
        _rates_row(story, f"“{name}” at each level", outcome, "Recorded level"),
        across(Text(_OUTCOME_LIMIT, "standing")),
    ]
    return Section(f"outcomes.{name}", f"Outcome: {name}", finding, rows, TAB)


def _undertriage(story: SwapSentences, found: EventRates) -> Section:
    shares = [
        f"{format_estimate(share, precise_percent)} of {people}"
        for share, people in zip(found.shares.values(), story.people, strict=True)
    ]
    finding = (
        f"The recorded level was less urgent than the expert's for {joined(shares)}. The difference, "
        f"{per_1000(found.difference)}, {'is clear' if found.difference.sign else 'may be chance'}."
    )
    if found.difference.low is None:
        finding = "Too few visits have an expert's level to compare undertriage."
    limit = Text(
        "The expert can be wrong too, and may have known the patient's sex and what happened later.",
        "standing",
    )
    return Section(
        "undertriage",
        "Undertriage",
        finding,
        [_rates_row(story, "Undertriage at each level", found, "Expert's level"), across(limit)],
        TAB,
    )


def _rates_row(story: SwapSentences, title: str, outcome: EventRates, level: str) -> Row:
    """Each arm's rate at each level, beside the overall rates and their difference."""
    series = [
        Series(capital(people), place, [share.times(1000) for share in shares.values()])
        for place, (people, shares) in enumerate(zip(story.people, outcome.by_level.values(), strict=True))
    ]
    plot = Lines(series, story.audit.scale.labels, (level, "Per 1,000 visits"))
    rates = dict(zip(map(capital, story.people), outcome.shares.values(), strict=True))
    rates |= {"Difference": outcome.difference, "Difference at the same level": outcome.gap_at_same_level}
    table = pd.DataFrame(
        {"Who": list(rates), "Per 1,000 visits": [per_1000(rate, "") for rate in rates.values()]}
    )
    return across(Chart(title, INTERVALS, plot), Grid(title, table, f"Known for {outcome.visits:,} visits."))
