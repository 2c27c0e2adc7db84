"""A comparison as a headline and sections, for the page, the report, the slides and the terminal."""

from dataclasses import asdict
from functools import cached_property
from typing import Any

import pandas as pd

from audit_core.comparison.changes import CLEAR, AuditComparison, Change, Setting
from audit_core.comparison.figures import KINDS
from audit_core.pairing import Overlap
from rater_audit.report.blocks import Chart, Grid, Section, Text, across
from rater_audit.report.comparison.sentences import VERDICTS, ChangeInWords, rater_in_words
from rater_audit.report.facts import period_of
from rater_audit.report.outline import present
from rater_audit.report.plots import BLUE, GREEN, GREY, RED, Facet, Forest
from rater_audit.report.presenter import Outline, Presenter
from rater_audit.report.wording import capital, joined, paragraph
from rater_audit.text import counted, listed

MOST_LINES, MOST_CHARTS, MOST_CASES = 4, 3, 25
SIDES = ("Before", "After")
_PLAIN_KEYS = "paired", "overlap", "mix_differs", "raters", "only_before", "only_after"
_SETTING_NAMES = {"cutoff": "cut-off", "adjusted for": "what is adjusted for", "where": "filter"}
NOT_WHY = "A comparison shows that a figure moved, and not why."
_PAIRING: dict[Overlap, str] = {
    "same": "Both audits list the same cases, so they are compared in pairs.",
    "shared": "The audits share cases, and those are compared in pairs.",
    "different": "The audits are not shown to share cases, so they count as independent samples.",
    "unknown": "An earlier release kept too little to pair the cases, so the audits count as independent samples. "
    "If they did share cases, the ranges are wider than they need be.",
}
_ANOTHER_MIX = (
    "The later cases have clearly another mix of reference levels. That alone moves the figures on accuracy, so none "
    "of them is called better or worse."
)
_METHOD = (
    "A change is the later figure minus the earlier one. Its 95% interval is built from the two figures' own intervals "
    "and from the correlation that shared cases give them (MOVER: Zou and Donner 2008).",
    "All the figures share one error rate, by Holm's rule. So an interval that only just leaves out zero may be no "
    "clear change. No clear change does not show that nothing changed.",
)


class ComparisonPresenter(Outline):
    def __init__(self, comparison: AuditComparison) -> None:
        self.comparison = comparison
        self.audits = dict(zip(SIDES, map(present, (comparison.before, comparison.after)), strict=True))
        self.synthetic = comparison.before.provenance.synthetic or comparison.after.provenance.synthetic
        self.pairing = _PAIRING[comparison.overlap]

    def words(self, change: Change) -> ChangeInWords:
        return ChangeInWords(change, self.comparison)

    @cached_property
    def leading(self) -> list[Change]:
        """The changes that were judged, with the clear ones first, then the main figures. The first is the headline's."""
        unclear = [change for change in self.comparison.changes if change.verdict == "no_clear_change"]
        main = [change for change in unclear if KINDS[change.kind].main]
        main.sort(key=lambda change: not change.change.sign)
        return [*self.comparison.clear_changes, *main, *(change for change in unclear if change not in main)]

    def question(self) -> str:
        return "Did anything change from one audit to the next?"

    def preface(self) -> str:
        """Which settings differ."""
        if not (settings := self.comparison.settings_that_differ):
            return "The two audits have the same settings."
        return f"Settings that differ: {'; '.join(map(_in_brief, settings))}."

    def headline(self) -> str:
        """The worst change, unless there is none and the later audit finds something that has no counterpart."""
        return self.findings_without_counterpart[0] if self.leads_without_counterpart else self._on_changes()

    def _on_changes(self) -> str:
        if not self.leading:
            return self._why_nothing_is_judged()
        first = self.words(self.leading[0])
        if first.change.verdict in CLEAR:
            return first.finding()
        partial = self._blocking or self.notices()
        among = " among the figures that can be compared" if partial else ""
        if first.change.change.sign:
            among = f" once all {len(self.leading)} figures are counted together"
        return f"No change is clear{among}. {first.range()}"

    def further_findings(self) -> list[str]:
        """The other clear changes of main figures, and one for each way in which any other went."""
        clear = self.comparison.clear_changes
        lines: list[Change] = []
        for change in clear:
            is_new = all((change.rater, change.verdict) != (said.rater, said.verdict) for said in lines)
            if is_new or KINDS[change.kind].main:
                lines.append(change)
        shown = lines[1 : 1 + MOST_LINES]
        rest = len(clear) - 1 - len(shown)
        more = [f"The table has {counted(rest, 'more clear change')}."] if rest > 0 else []
        top = self.findings_without_counterpart[:MOST_LINES]
        top = [*top[1:], self._on_changes()] if self.leads_without_counterpart else top
        return [*top, *(self.words(change).finding() for change in shown), *more, *self._seeming_change()]

    def warnings(self) -> list[str]:
        said = [f"{side}: {text}" for side, audit in self.audits.items() for text in audit.warnings()]
        if self.comparison.mix_differs:
            said.insert(0, _ANOTHER_MIX)
        blocked = sum(change.verdict == "not_comparable" for change in self.comparison.changes)
        if blocked and self.leading:
            said.insert(0, f"{counted(blocked, 'figure')} cannot be compared, since {self._blocking}.")
        return said

    def notices(self) -> list[str]:
        left_over = {
            "Only the earlier audit has": self.comparison.only_before,
            "Only the later audit has": self.comparison.only_after,
        }
        return [f"{opening} {listed(names)}." for opening, names in left_over.items() if names]

    def next_step(self) -> str:
        verdicts = {change.verdict for change in self.comparison.changes}
        if self.comparison.before == self.comparison.after:
            return "These are one and the same audit. Choose another to compare it with."
        if self.leads_without_counterpart:
            return "Read the later audit for what it finds. To compare that too, give both audits the same names."
        if self.comparison.may_be_renamed and not self.leading:
            return "If the columns were only renamed, confirm that. Otherwise run both audits with the same ones."
        if "worse" in verdicts:
            return "Find out what changed between the audits, and read the cases, before relying on the later result."
        if verdicts & {*CLEAR}:
            return "A change is not a pass: read the later audit for what it still finds."
        if self.leading or "too_few" in verdicts:
            again = "" if self.comparison.paired else ", or the same cases both times"
            return f"If a change that these cases cannot rule out would matter, audit more cases{again}."
        if self._blocking:
            return "Run both audits again with the same settings."
        return "Choose audits with a rater or a group in common, or say which two raters to compare."

    def source_names(self) -> str:
        return ", then ".join(dict.fromkeys(audit.source_names() for audit in self.audits.values()))

    def standing_notes(self) -> list[str]:
        earlier, later = (audit.standing_notes() for audit in self.audits.values())
        in_both = (note for note in later if note in earlier)
        return list(dict.fromkeys([self.pairing, self._sides(), *self._cautions(), *in_both]))

    def stamp(self) -> str:
        return paragraph(self._sides(), *self._cautions())

    def sections(self) -> list[Section]:
        rows = [across(*map(self.chart, self.leading[:MOST_CHARTS]))] if self.leading else []
        raters = dict.fromkeys(change.rater for change in (*self.leading, *self.comparison.changes))
        rows += [across(self._table(rater, folded=place > 1)) for place, rater in enumerate(raters)]
        rows += [across(Text(text, "aside")) for text in self.notices()]
        missed = [] if self.comparison.newly_missed is None else [self.missed_cases(with_text=False)]
        method = Section("method", "Method and limits", NOT_WHY, [[[*map(Text, _METHOD)]]], "Method")
        return [Section("findings", "Changes", self.headline(), rows), *missed, self._both_audits(), method]

    def chart(self, change: Change) -> Chart:
        """A figure before and after, and its change."""
        words = self.words(change)
        colour = {"worse": RED, "better": GREEN, "changed": BLUE}.get(change.verdict, GREY)
        axis = "Percentage points" if words.unit == " points" else capital(words.unit.strip())
        facet = Facet(axis, [change.before, change.after, change.change], words.form, is_share=words.is_share)
        title = f"{words.title}: {words.rater}" if self.comparison.has_several_raters else words.title
        caption = f"{VERDICTS[change.verdict]}: {words.amount}."
        if change.kind == "mean_shift" and change.contrast:
            caption += f" A gap above zero is less urgent for “{change.contrast.group}”."
        return Chart(title, caption, Forest([*SIDES, "Change"], [GREY, BLUE, colour], [facet]))

    def missed_cases(self, with_text: bool) -> Section:
        """The cases that a model newly misses. With their text, the section holds patients' data."""
        cases = self.comparison.newly_missed or []
        fields = ["rater", "row", "reference", "before", "after", *(["text"] if with_text else [])]
        frame = (
            pd.DataFrame(map(asdict, cases), columns=fields)
            .astype("str")
            .replace({"after": {"": "no level"}})
        )
        frame = frame.rename(columns={"rater": "model", "text": "case"}).rename(columns=str.capitalize)
        caption = paragraph(
            "The most urgent come first.", "The CSV holds them all." if len(cases) > MOST_CASES else ""
        )
        summary = (
            f"{counted(len(cases), 'case')} had a level at least as urgent as the reference's, and now a less urgent one "
            "or none. A single case can move by chance."
        )
        rows = [across(Grid("Newly missed cases", frame.head(MOST_CASES), caption, frame))] if cases else []
        return Section(
            "missed_text" if with_text else "missed", "Newly missed", summary, rows, "Newly missed"
        )

    def json(self) -> dict[str, Any]:
        comparison, missed = self.comparison, self.comparison.newly_missed
        return {
            "settings_that_differ": list(map(asdict, comparison.settings_that_differ)),
            "finding": self.headline(),
            "synthetic": self.synthetic,
            **{key: getattr(comparison, key) for key in _PLAIN_KEYS},
            "audits": {
                side.lower(): {
                    key: getattr(each.audit.provenance, key) for key in ("data_span", "audited_on")
                }
                for side, each in self.audits.items()
            },
            "changes": [
                asdict(change) | {"contrast": change.contrast and change.contrast._asdict()}
                for change in comparison.changes
            ],
            "newly_missed": missed
            and [{k: v for k, v in asdict(case).items() if k != "text"} for case in missed],
        }

    @cached_property
    def _blocking(self) -> str:
        """Why some figures cannot be compared, such as `the audits differ in scale`; "" if all can."""
        names = {name for change in self.comparison.changes for name in change.blocked_by}
        names |= {
            each.setting for each in self.comparison.settings_that_differ if "comparator" in each.setting
        }
        if "estimator" in names:
            return "an earlier estimator was used, which could report a gap where there was none"
        return f"the audits differ in {joined(map(setting_name, sorted(names)))}" if names else ""

    @cached_property
    def findings_without_counterpart(self) -> list[str]:
        """What is clear in the later audit about the groups and raters that the earlier one lacks."""
        comparison, after = self.comparison, self.comparison.after
        gaps = [
            each
            for each in comparison.changes
            if each.blocked_by and each.before.value is None and each.after.sign
        ]
        parts = getattr(after, "raters", None) or getattr(after, "by", {})
        of_raters = [
            f"Only the later audit has “{name}”, and it finds: {parts[name].findings[0].text}"
            for name in comparison.only_after
            if parts[name].findings
        ]
        return [*(self.words(gap).later_gap() for gap in gaps), *of_raters]

    @property
    def leads_without_counterpart(self) -> bool:
        return bool(self.findings_without_counterpart and self.leading and self.leading[0].verdict != "worse")

    def _sides(self) -> str:
        return " ".join(f"{side}: {_described(audit)}." for side, audit in self.audits.items())

    def _cautions(self) -> list[str]:
        """What goes wherever either audit does, such as that its data are synthetic."""
        return list(dict.fromkeys(note for audit in self.audits.values() for note in audit.cautions()))

    def _why_nothing_is_judged(self) -> str:
        if self._blocking:
            return f"No change can be judged, since {self._blocking}."
        if self.comparison.changes:
            return "There are too few cases to judge any change."
        return "No change can be judged, since the audits have no rater or group in common."

    def _seeming_change(self) -> list[str]:
        """A gap that is clear in one audit only is apt to be read as a change."""
        for change in self.leading:
            once = bool(change.before.sign) != bool(change.after.sign)
            if change.kind == "mean_shift" and change.verdict == "no_clear_change" and once:
                side, name = "earlier" if change.before.sign else "later", self.words(change).name
                return [
                    f"{capital(name)} is clear in the {side} audit only. That alone is no evidence of a change."
                ]
        return []

    def _table(self, rater: str | None, folded: bool) -> Grid:
        own = [change for change in self.comparison.changes if change.rater == rater]
        name = f" for {rater_in_words(self.comparison, rater)}" if self.comparison.has_several_raters else ""
        rows = [self.words(change).cells() for change in own]
        columns = [f"Figure{name}", *SIDES, "Change", "Verdict"]
        by_chance = any(change.verdict == "no_clear_change" and change.change.sign for change in own)
        caption = (
            "Among so many figures, a range that only just leaves out zero can be chance."
            if by_chance
            else ""
        )
        return Grid.of(f"Every figure{name}", columns, rows, caption, folded=folded)

    def _both_audits(self) -> Section:
        audits = self.audits.values()
        rows = [
            ["Data", *map(_described, audits)],
            ["Its own headline", *(audit.headline() for audit in audits)],
            *(
                [capital(setting_name(each.setting)), each.before, each.after]
                for each in self.comparison.settings_that_differ
            ),
        ]
        table = Grid.of("What each audit was", ["What", *SIDES], rows)
        return Section("audits", "The two audits", self.preface(), [across(table)], "The two audits")


def _described(presenter: Presenter[Any]) -> str:
    """An audit's data, their size and dates, and its own date."""
    period, day = period_of(presenter.audit), presenter.audit.provenance.audited_on
    return presenter.data() + (f", from {period}" if period else "") + (f", audited on {day}" if day else "")


def _in_brief(setting: Setting) -> str:
    """A setting's name with both values. Of long lists only what differs is given, and of long texts nothing."""
    old, new = setting.before.split(", "), setting.after.split(", ")
    only = (
        ", ".join(part for part in own if part not in other) or "none"
        for own, other in ((old, new), (new, old))
    )
    fitting = (
        values for values in (f"{setting.before} → {setting.after}", " → ".join(only)) if len(values) < 73
    )
    return setting_name(setting.setting) + next(map(" ({})".format, fitting), "")


def setting_name(setting: str) -> str:
    """A setting as a reader knows it."""
    return _SETTING_NAMES.get(setting, setting)
