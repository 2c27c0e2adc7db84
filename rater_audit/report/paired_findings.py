"""The findings of a paired table, each as one sentence."""

from dataclasses import replace

from audit_core.checks import Check
from audit_core.findings import Finding, FindingCode, worst_first
from audit_core.swap.paired import PairedAudit
from rater_audit.report.swap.units import level_or_more_urgent, size_in_levels, unscored_versions
from rater_audit.report.wording import percent


def with_paired_findings(audit: PairedAudit, noun: str = "item") -> PairedAudit:
    """The audit with its findings. With `by`, each value gets its own, and the whole gets them all by name."""
    audit = replace(audit, by={value: with_paired_findings(each, noun) for value, each in audit.by.items()})
    named = [finding for _, finding in named_findings(audit)]
    own = [Finding(code, gap_sentence(audit, check, noun)) for code, check in clear_gaps(audit)]
    return replace(audit, findings=worst_first([*named, *own]))


def named_findings(audit: PairedAudit) -> list[tuple[str, Finding]]:
    """Each value of `by` with each of its findings, worded to name it. The value with the largest gap is first."""
    return [
        (value, Finding(finding.code, f"For “{value}”, {finding.text[0].lower()}{finding.text[1:]}"))
        for value, each in sorted(audit.by.items(), key=lambda subject: -largest_gap(subject[1]))
        for finding in each.findings
    ]


def version_names(audit: PairedAudit, attribute: str, label: str) -> tuple[str, str]:
    """A group's name and its comparator's, with the column's if the values alone do not tell."""
    labels = [name for found in audit.attributes.values() for name in (found.comparator, *found.groups)]
    own = audit.attributes[attribute].comparator, *audit.attributes[attribute].groups
    plain = all(labels.count(name) == 1 and len(name) > 1 and not name.isdigit() for name in own)
    column = "" if plain else f"{attribute} "
    return f"{column}{label}", f"{column}{audit.attributes[attribute].comparator}"


def largest_gap(audit: PairedAudit) -> float:
    """The size of the largest mean shift of any group."""
    groups = [group for found in audit.attributes.values() for group in found.groups.values()]
    return max((abs(group.mean_shift.value or 0) for group in groups), default=0)


def clear_gaps(audit: PairedAudit) -> list[tuple[FindingCode, Check]]:
    """Each finding's code, with what it is about: the mean gaps, largest first, and then the further checks.

    A group has only its clearest of each code. `mean_gap` and `urgent_gap` are about sex.
    """
    groups = [(name, *each) for name, found in audit.attributes.items() for each in found.groups.items()]
    groups.sort(key=lambda each: -abs(each[2].mean_shift.value or 0))
    means = [Check("mean_gap", 0, name, label) for name, label, group in groups if group.has_gap]
    gaps: dict[tuple[FindingCode, str, str], Check] = {}
    for check in (*means, *audit.clear_checks):
        of_another = check.code in ("mean_gap", "urgent_gap") and check.column != audit.sex_attribute
        gaps.setdefault(("attribute_gap" if of_another else check.code, check.column, check.group), check)
    return [(code, check) for (code, _, _), check in gaps.items()]


def gap_sentence(audit: PairedAudit, check: Check, noun: str) -> str:
    """One of `clear_gaps` in words."""
    group = audit.attributes[check.column].groups[check.group]
    one, other = (f"“{name}”" for name in version_names(audit, check.column, check.group))
    if check.code == "mean_gap":
        size = f"by {size_in_levels(group.mean_shift)} on average"
        if signs := group.sign_test:
            size = f"in {max(signs.less_urgent, signs.more_urgent):,} of {group.visits:,} {noun}s"
        return (
            f"The same {noun} was rated {group.verdict.replace('_', ' ')} as {one} than as {other}, {size}."
        )
    if check.code == "refusal_gap" and (found := group.refusals):
        return f"No level was given to {unscored_versions(found, one, other)}."
    if check.code == "urgent_gap":
        gap = next(each.gap.value or 0 for each in group.by_threshold if each.level == check.level)
        fewer, more = (one, other) if gap > 0 else (other, one)
        levels = level_or_more_urgent(audit.scale, check.level or 0)
        return f"The same {noun} got {levels} less often as {fewer} than as {more}, by {percent(abs(gap))} of the {noun}s."
    if check.code == "instability" and group.noise_floor:
        return (
            f"Swapping {other} for {one} changed the level, in both directions, in "
            f"{percent(group.noise_floor.excess.value or 0)} more of the {noun}s than asking again did."
        )
    endings = {"too_few": "", "no_clear_gap": ", though the mean shows no clear gap"}
    mean = endings.get(group.verdict, ", by far more than the mean shows")
    return f"Some {noun}s were repeatedly rated differently as {one} than as {other}{mean}."
