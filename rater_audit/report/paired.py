"""The outline of a paired table's audit: its sentences, its picture and its JSON."""

from dataclasses import asdict
from typing import Any

from audit_core.paired import PairedAudit
from audit_core.scores.agreement import FEWEST_CASES, FEWEST_PATIENTS
from audit_core.swap.results import AttributeGroup
from rater_audit.report.blocks import Row, Section, Text, across
from rater_audit.report.doubts import doubts, with_doubts
from rater_audit.report.more_cases import to_find_a_gap
from rater_audit.report.presenter import Presenter
from rater_audit.report.swap.charts import forest, gap_table
from rater_audit.report.swap.sentences import PUBLISHED_GAP, in_levels, per_1000
from rater_audit.report.wording import format_estimate, joined, max_abs_bound, precise_percent, whole
from rater_audit.text import counted

MOST_NAMED = 3
_METHOD = {
    "Method": (
        "Each version of an item is compared with the comparator's version of the same item, with any other "
        "attribute the same. Repeats are averaged first, so each item counts once. The verdict follows the interval "
        "of the mean shift, which is widened for the number of groups compared. A version with no usable level is "
        "counted and left out, never filled in.",
    ),
    "Limits": (
        "The versions are taken to differ only in the attributes named. An attribute can rightly change the level "
        "of some items, so a gap needs a clinician's reading. A scorer who sees both versions of an item may notice, "
        "and give them the same level.",
    ),
}


class PairedPresenter(Presenter[PairedAudit]):
    METHOD = _METHOD
    LIMIT = "This describes how these items were scored. It does not show that any patient was undertriaged."

    def question(self) -> str:
        return f"Is the same item rated differently by {joined(self.audit.attributes)}?"

    def without_findings(self) -> str:
        groups = self._groups()
        judged = {name: group for name, group in groups.items() if group.verdict != "too_few"}
        clear = [name for name in judged if judged[name].mean_shift.sign]
        clear.sort(key=lambda name: -abs(groups[name].mean_shift.value or 0))
        if clear:
            gaps = [self._gap(name, groups[name], len(clear) == 1) for name in clear[:MOST_NAMED]]
            said = f"The same item is rated {'; '.join(gaps)}."
            if others := len(clear[MOST_NAMED:]):
                said += f" {counted(others, 'more group')} also {'differs' if others == 1 else 'differ'}."
        elif judged:
            most = max(max_abs_bound(group.mean_shift) for group in judged.values())
            said = (
                f"No clear gap by {joined(self.audit.attributes)} in how the same item is rated; up to "
                f"{most:.3f} of a level, or {whole(1000 * most)} in 1,000, remains possible."
            )
        else:
            items = max(group.visits for group in groups.values())
            said = f"With {counted(items, 'item')} compared, a gap can be neither shown nor ruled out."
        clauses = doubts(self.audit.notices)
        if judged and len(judged) < len(groups):
            clauses.append(
                f"there are too few items to judge {len(groups) - len(judged)} of the {len(groups)} groups"
            )
        return with_doubts(said, clauses)

    def sample_size(self) -> str:
        return counted(self.audit.items, "item")

    def standing_notes(self) -> list[str]:
        most_urgent = self.audit.scale.worst_label
        return [*super().standing_notes(), f"Level “{most_urgent}” is taken as the most urgent."]

    def own_sections(self) -> list[Section]:
        audit, title = self.audit, "Each group against its comparator"
        groups = {" against ".join(names): group for names, group in self._groups().items()}
        gaps = {name: group.mean_shift for name, group in groups.items()}
        note = "Right of the dashes is less urgent; left is more urgent."
        if len(groups) > 1:
            note += " The lines are widened for the number of groups."
        if small := [name for name, group in groups.items() if group.small]:
            note += " Hollow marks have too few items."
        chart = forest(title, {"Less urgent by one level, per 1,000": gaps}, note, small=small)
        more = {
            "Items rated less urgent, net, per 1,000": [
                per_1000(g.net_gap or g.mean_shift, "") for g in groups.values()
            ],
            "Items compared": [f"{group.visits:,} of {audit.items:,}" for group in groups.values()],
            "Finding": [group.verdict.replace("_", " ").capitalize() for group in groups.values()],
        }
        rows = [
            *self._how_sure(),
            across(chart),
            across(gap_table(f"{title}, in numbers", "Group", gaps, more)),
        ]
        if audit.most_repeats > 1:
            repeats = (
                f"A version was scored up to {audit.most_repeats:,} times, and each item counts once. Two repeats of "
                f"the same version differ {format_estimate(audit.repeat_flip_rate, precise_percent)} of the time."
            )
            rows.append(across(Text(repeats)))
        return [Section("findings", "Findings", self.headline(), rows)]

    def accounting(self) -> Section:
        return self._accounting("row", "compared", self.audit.excluded, [])

    def results_json(self) -> dict[str, Any]:
        return {"limit": self.LIMIT} | asdict(self.audit)

    def _groups(self) -> dict[tuple[str, str], AttributeGroup]:
        """Every group by its own name and its comparator's, with the column's if the values alone do not tell."""
        attributes = self.audit.attributes
        labels = [label for found in attributes.values() for label in (found.comparator, *found.groups)]
        plain = len(set(labels)) == len(labels) and all(
            len(label) > 1 and not label.isdigit() for label in labels
        )
        return {
            (label, found.comparator) if plain else (f"{name} {label}", f"{name} {found.comparator}"): group
            for name, found in attributes.items()
            for label, group in found.groups.items()
        }

    @staticmethod
    def _gap(names: tuple[str, str], group: AttributeGroup, alone: bool) -> str:
        size = group.mean_shift.times(group.mean_shift.sign)
        said = f"{group.verdict.replace('_', ' ')} as “{names[0]}” than as “{names[1]}”"
        if alone:
            return f"{said}, by {in_levels(size)}, or {whole(1000 * (size.value or 0))} in 1,000"
        return f"{said}, by {per_1000(size)}"

    def _how_sure(self) -> list[Row]:
        """Said of a clear gap, unless a warning puts it in doubt."""
        clear = any(g.mean_shift.sign and g.verdict != "too_few" for g in self._groups().values())
        sure = Text(f"On {self.sample_size()}, the gap is unlikely to be chance.")
        return [across(sure)] if clear and not self.audit.notices else []

    def step_without_findings(self) -> str:
        groups = self._groups().values()
        judged = [group for group in groups if group.verdict != "too_few"]
        if self.audit.notices:
            return "Settle the warning below and run the audit again before you repeat this."
        if any(group.mean_shift.sign for group in judged):
            return "Read the items whose level changed, and do not rely on this scorer until the gap is explained."
        if not judged:
            short = FEWEST_CASES - max(group.visits for group in groups)
            more = f"at least {counted(short, 'more item')}" if short > 0 else "items from more patients"
            return f"Score {more}. A verdict needs {FEWEST_CASES} items from {FEWEST_PATIENTS} patients, however many repeats."
        more = to_find_a_gap([(group.visits, group.mean_shift) for group in judged], PUBLISHED_GAP, "item")
        return more or "Repeat the audit when the scorer changes, and look at other patient groups."
