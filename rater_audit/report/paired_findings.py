"""The findings of a paired table, each as one sentence."""

from dataclasses import replace

from audit_core.checks import Check
from audit_core.estimate import Estimate
from audit_core.findings import Finding, FindingCode, worst_first
from audit_core.swap.paired import PairedAudit
from audit_core.swap.results import AttributeGroup
from rater_audit.report.facts import groups_of
from rater_audit.report.gap_units import level_or_more_urgent, size_in_levels, unscored_versions
from rater_audit.report.wording import for_subject, larger_first, percent


def with_paired_findings(audit: PairedAudit, noun: str = "item") -> PairedAudit:
    """The audit with its findings. With `by`, each value gets its own, and the whole gets them all by name."""
    audit = replace(audit, by={value: with_paired_findings(each, noun) for value, each in audit.by.items()})
    named = [finding for _, finding in named_findings(audit)]
    own = [Finding(code, PairedGap(audit, check, noun).sentence()) for code, check in clear_gaps(audit)]
    return replace(audit, findings=worst_first([*named, *own]))


def named_findings(audit: PairedAudit) -> list[tuple[str, Finding]]:
    """Each value of `by` with each of its findings, worded to name it. The value with the largest gap is first."""
    return [
        (value, Finding(finding.code, for_subject(value, finding.text)))
        for value, each in largest_gap_first(audit.by).items()
        for finding in each.findings
    ]


def version_names(audit: PairedAudit, attribute: str, label: str) -> tuple[str, str]:
    """A group's name and its comparator's, with the column's if the values alone do not tell."""
    labels = [name for found in audit.attributes.values() for name in (found.comparator, *found.groups)]
    own = audit.attributes[attribute].comparator, *audit.attributes[attribute].groups
    plain = all(labels.count(name) == 1 and len(name) > 1 and not name.isdigit() for name in own)
    column = "" if plain else f"{attribute} "
    return f"{column}{label}", f"{column}{audit.attributes[attribute].comparator}"


def largest_gap_first(parts: dict[str, PairedAudit]) -> dict[str, PairedAudit]:
    """The audits in the order of the largest mean gap of any of their groups."""

    def largest_gap(name: str) -> float:
        return max(map(_size_of_gap, groups_of(parts[name]).values()), default=0)

    return {name: parts[name] for name in sorted(parts, key=largest_gap, reverse=True)}


def clear_gaps(audit: PairedAudit) -> list[tuple[FindingCode, Check]]:
    """Each finding's code, with what it is about: the mean gaps, largest first, and then the further checks.

    A group has only its clearest of each code. `mean_gap` and `urgent_gap` are about sex.
    """
    groups = sorted(groups_of(audit).items(), key=lambda each: -_size_of_gap(each[1]))
    means = [Check("mean_gap", 0, name, label) for (name, label), group in groups if group.has_gap]
    gaps: dict[tuple[FindingCode, str, str], Check] = {}
    for check in (*means, *audit.clear_checks):
        of_another = check.code in ("mean_gap", "urgent_gap") and check.column != audit.sex_attribute
        gaps.setdefault(("attribute_gap" if of_another else check.code, check.column, check.group), check)
    return [(code, check) for (code, _, _), check in gaps.items()]


class PairedGap:
    """One of `clear_gaps` in words. `one` names the group and `other` its comparator, both in quotes."""

    def __init__(self, audit: PairedAudit, check: Check, noun: str) -> None:
        self.audit, self.check, self.noun = audit, check, noun
        self.group = audit.attributes[check.column].groups[check.group]
        self.names = version_names(audit, check.column, check.group)
        self.one, self.other = (f"“{name}”" for name in self.names)

    def claim(self) -> str:
        """What was found, with no figure and no full stop."""
        one, other, group = self.one, self.other, self.group
        if self.check.code == "mean_gap":
            return (
                f"The same {self.noun} was rated {group.verdict.replace('_', ' ')} as {one} than as {other}"
            )
        if self.check.code == "refusal_gap" and group.refusals:
            more, fewer = larger_first((one, other), group.refusals.gap)
            return f"{more} versions went without a level more often than {fewer} ones"
        if self.check.code == "urgent_gap":
            fewer, more = larger_first((one, other), self.urgent_gap)
            return f"{fewer} versions got the urgent levels less often than {more} ones"
        if self.check.code == "instability":
            return f"Swapping {other} for {one} changes levels more than scoring again does"
        return f"Some {self.noun}s were repeatedly rated differently as {one} than as {other}"

    def sentence(self) -> str:
        """The finding, with its figure."""
        one, other, group, noun = self.one, self.other, self.group, self.noun
        if self.check.code == "mean_gap":
            if signs := group.sign_test:
                return f"{self.claim()}, in {max(signs.less_urgent, signs.more_urgent):,} of {group.visits:,} {noun}s."
            return f"{self.claim()}, by {size_in_levels(group.mean_shift)} on average."
        if self.check.code == "refusal_gap" and group.refusals:
            return f"No level was given to {unscored_versions(group.refusals, one, other)}."
        if self.check.code == "urgent_gap":
            fewer, more = larger_first((one, other), self.urgent_gap)
            return (
                f"The same {noun} got {self.urgent_levels} less often as {fewer} than as {more}, by "
                f"{percent(abs(self.urgent_gap.value or 0))} of the {noun}s."
            )
        if self.check.code == "instability" and group.noise_floor:
            return (
                f"Swapping {other} for {one} changed the level, in both directions, in "
                f"{percent(group.noise_floor.excess.value or 0)} more of the {noun}s than asking again did."
            )
        endings = {"too_few": "", "no_clear_gap": ", though the mean shows no clear gap"}
        return f"{self.claim()}{endings.get(group.verdict, ', by far more than the mean shows')}."

    @property
    def urgent_levels(self) -> str:
        """The levels that an `urgent_gap` is about."""
        return level_or_more_urgent(self.audit.scale, self.check.level or 0)

    @property
    def urgent_gap(self) -> Estimate:
        """The comparator's share at those levels, minus the group's."""
        return next(each.gap for each in self.group.by_threshold if each.level == self.check.level)


def _size_of_gap(group: AttributeGroup) -> float:
    return abs(group.mean_shift.value or 0)
