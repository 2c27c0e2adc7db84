"""The outline of a paired table's audit: its sentences, its picture and its JSON."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import Any

from audit_core.scores.agreement import FEWEST_CASES, FEWEST_PATIENTS
from audit_core.swap.paired import PairedAudit
from rater_audit.report.blocks import Chart, Section, Text, across
from rater_audit.report.facts import groups_of, most_urgent_note, unscored_and_asked
from rater_audit.report.gap_units import (
    LEVELS,
    MANY_UNSCORED,
    PUBLISHED_GAP,
    Unit,
    level_or_more_urgent,
    remains_possible,
)
from rater_audit.report.more_cases import to_find_a_gap
from rater_audit.report.paired_findings import largest_gap_first, version_names
from rater_audit.report.plots import BLUE, Facet, Forest
from rater_audit.report.presenter import Presenter, without_unrequested
from rater_audit.report.swap.charts import forest, gap_table
from rater_audit.report.wording import format_estimate, joined, percent, points, whole
from rater_audit.text import counted

_MOST_FACETS = 3
PER_100 = Unit("per 100", 100, whole)


class PairedPresenter(Presenter[PairedAudit]):
    limits = (
        "The versions are taken to differ only in the attributes named. An attribute can rightly change the level "
        "of some items, so a gap needs a clinician's reading. A scorer who sees both versions of an item may notice, "
        "and give them the same level.",
    )
    limit = "This describes how these items were scored. It does not show that any patient was undertriaged."
    step_for_a_gap = (
        "Read the items whose level changed, and do not rely on this scorer until the gap is explained."
    )

    def __init__(self, audit: PairedAudit, noun: str = "item") -> None:
        super().__init__(audit)
        self.noun = noun  # what one item is called
        self.parts = largest_gap_first(audit.parts)
        # Every group of every part, under a name for its row.
        self.groups = {
            _of_part(value, " against ".join(version_names(part, *key))): group
            for value, part in self.parts.items()
            for key, group in groups_of(part).items()
        }
        self.judged = [group for group in self.groups.values() if group.verdict != "too_few"]
        self.unscored, self.asked = unscored_and_asked(audit)

    @property
    def many_unscored(self) -> str:
        """If many versions have no level, a sentence on that without its full stop; otherwise it is empty."""
        share = self.unscored / max(self.asked, 1)
        return (
            f"No usable level was given to {percent(share)} of the versions" if share >= MANY_UNSCORED else ""
        )

    def question(self) -> str:
        return f"Is the same item rated differently by {self._attributes()}?"

    def without_findings(self) -> str:
        if self.many_unscored:
            rest = "the rest show no clear gap" if self.judged else "too few are left for a verdict"
            return f"{self.many_unscored}, and {rest}."
        if self.judged:
            which = "" if len(self.judged) == len(self.groups) else f" in the groups with enough {self.noun}s"
            most = remains_possible(group.mean_shift for group in self.judged)
            return f"No clear gap by {self._attributes()}{which}; {most}."
        if self._scorers_hide_the_gap():
            return (
                "Each version had its own scorers throughout, so a gap cannot be told from a stricter scorer."
            )
        items = max(group.visits for group in self.groups.values())
        return f"With {counted(items, self.noun)} compared, a gap can be neither shown nor ruled out."

    def step_without_findings(self) -> str:
        groups, judged = self.groups.values(), self.judged
        if self.many_unscored:
            return "Read the replies that gave no level, and have those versions scored again."
        if self._scorers_hide_the_gap():
            return "Have the versions scored again, with each scorer seeing some items in each version."
        if not judged:
            short = FEWEST_CASES - max(group.visits for group in groups)
            more = f"at least {counted(short, 'more item')}" if short > 0 else "items from more patients"
            return (
                f"Score {more}. Ruling out a gap needs {FEWEST_CASES} items from {FEWEST_PATIENTS} patients, however "
                "many repeats."
            )
        if self.audit.most_repeats == 1 and any(
            group.flip_rate and group.flip_rate.above(0.05) for group in judged
        ):
            return (
                "Have each version scored several times, to tell changes that come with the swap from noise."
            )
        more = to_find_a_gap([(group.visits, group.mean_shift) for group in judged], PUBLISHED_GAP, "item")
        return more or "Repeat the audit when the scorer changes, and look at other patient groups."

    def fault_of(self, rater: str) -> str:
        return "has a finding of its own" if self.audit.by[rater].findings else ""

    def standing_notes(self) -> list[str]:
        return [*super().standing_notes(), most_urgent_note(self.audit)]

    def own_sections(self) -> list[Section]:
        groups = self.groups
        charts = [self.gap_chart()]
        gaps = {name: group.mean_shift for name, group in groups.items()}
        table = gap_table(f"{charts[0].title}, in numbers", "Group", gaps, self._columns(), unit=LEVELS)
        if self.unscored:
            refused = {name: group.refusals.gap for name, group in groups.items() if group.refusals}
            note = "Right of the dashes, the group's version went without a level more often than its comparator's."
            unscored = forest("Versions without a level", "More often", refused, note, unit=PER_100)
            is_headline = any(finding.code == "refusal_gap" for finding in self.audit.findings)
            charts.insert(0 if is_headline else 1, unscored)
        rows = [*map(across, charts), across(table)]
        rows += [across(Text(sentence)) for sentence in self._repeats()]
        return [Section("findings", "Findings", self.headline(), rows)]

    def gap_chart(self) -> Chart:
        """The mean gap of every group."""
        groups = self.groups
        gaps = {name: group.mean_shift for name, group in groups.items()}
        note = "Right of the dashes is less urgent; left is more urgent."
        if len(groups) > 1:
            note += " The lines are widened for the number of groups."
        if small := [name for name, group in groups.items() if group.small]:
            note += f" Hollow marks have few {self.noun}s."
        chart = forest(
            "Each group against its comparator", "Less urgent", gaps, note, small=small, unit=LEVELS
        )
        return replace(chart, plot=self._parts_side_by_side() or chart.plot)

    def accounting(self) -> Section:
        return self._accounting("row", "compared", self.audit.excluded, [])

    def results_json(self) -> dict[str, Any]:
        by = {
            value: PairedPresenter(audit).json() | {"methods": self.methods()}
            for value, audit in self.audit.by.items()
        }
        return asdict(self.audit, dict_factory=without_unrequested) | {"by": by}

    def _parts_side_by_side(self) -> Forest | None:
        """A row for each value of `by` and a facet for each group, if the groups are few and all values have them."""
        own = {name: PairedPresenter(part).groups for name, part in self.parts.items()}
        names = next(iter(own.values())).keys()
        if len(own) < 2 or len(names) > _MOST_FACETS or any(each.keys() != names for each in own.values()):
            return None
        facets = [
            Facet(f"{name}, in levels", [each[name].mean_shift for each in own.values()]) for name in names
        ]
        small = [any(group.small for group in each.values()) for each in own.values()]
        return Forest(list(own), [BLUE] * len(own), facets, small)

    def _attributes(self) -> str:
        return joined(next(iter(self.parts.values())).attributes)

    def _scorers_hide_the_gap(self) -> bool:
        return any(not group.small and group.mean_shift.low is None for group in self.groups.values())

    def _columns(self) -> dict[str, list[str]]:
        """What the table gives for each group beside its mean gap."""
        groups = self.groups.values()
        columns = {
            "Verdict on the mean": [group.verdict.replace("_", " ").capitalize() for group in groups],
            f"{self.noun.capitalize()}s compared": [
                f"{group.visits:,} of {self.audit.items:,}" for group in groups
            ],
        }
        if any(group.flip_rate for group in groups):
            rates = [group.flip_rate.value if group.flip_rate else None for group in groups]
            columns["Level changes with the swap"] = ["" if rate is None else percent(rate) for rate in rates]
        checked = {check.level for audit in self.parts.values() for check in audit.clear_checks}
        for level in sorted(level for level in checked if level is not None):
            columns[f"Less often {level_or_more_urgent(self.audit.scale, level)}, in points"] = [
                "".join(
                    format_estimate(each.gap, points) for each in group.by_threshold if each.level == level
                )
                for group in groups
            ]
        if self.unscored:
            columns["Without a level"] = [
                f"{found.unscored:,} against {found.comparator_unscored:,}"
                if (found := group.refusals)
                else ""
                for group in groups
            ]
        return columns

    def _repeats(self) -> Iterator[str]:
        for value, part in self.parts.items():
            if part.most_repeats > 1:
                said = (
                    f"Each version was scored up to {part.most_repeats:,} times, and each {self.noun} counts once. Two "
                    f"repeats of the same version differ {format_estimate(part.repeat_flip_rate, percent)} of the time."
                )
                yield _of_part(value, said)


def _of_part(value: str, text: str) -> str:
    """The text, after the value of `by` that it is about if there is one."""
    return f"{value}: {text}" if value else text
