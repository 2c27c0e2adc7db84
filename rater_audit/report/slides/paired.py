"""The talk about a paired table: items that were scored in several versions."""

from audit_core.estimate import Estimate
from audit_core.findings import harm_rank
from audit_core.swap.paired import PairedAudit
from rater_audit.report.blocks import Chart
from rater_audit.report.gap_units import in_levels, level_or_more_urgent
from rater_audit.report.paired import PER_100, PairedPresenter
from rater_audit.report.paired_findings import PairedGap, clear_gaps, largest_gap_first
from rater_audit.report.slides.audit_talk import AuditTalk, no_mean_gap, swap_slide, unscored_result
from rater_audit.report.slides.order import Result
from rater_audit.report.slides.slide import NOT_PROOF_OF_NONE, Card, Slide, chart_slide, with_focus
from rater_audit.report.swap.charts import forest
from rater_audit.report.wording import (
    INTERVALS,
    for_subject,
    format_estimate,
    percent,
    quoted,
)

_NEEDS_READING = "A gap does not show which version got the right level; that needs a clinician's reading."


class PairedTalk(AuditTalk[PairedAudit]):
    def question(self) -> str:
        names = list(first_subject(self.audit).attributes)
        what = quoted(names) if len(names) <= 2 else f"any of {len(names)} attributes"
        return f"Is the same item rated differently by {what}?"

    def facts(self) -> dict[str, str]:
        audit = self.audit
        return {
            "Varied": quoted(first_subject(audit).attributes),
            "Audited apart": quoted(audit.by),
            "Most urgent level": f"“{audit.scale.worst_label}”",
        }

    def method(self) -> Slide:
        repeats = max(each.most_repeats for each in self.audit.parts.values())
        scored = Card("Scored", f"Up to {repeats:,} times, and averaged" if repeats > 1 else "Once")
        compared = Card("Compared", "The two levels of the same item. Their average difference is the gap.")
        notes = [
            "Follow the arrows: each item was scored in versions that differ in one attribute, and each version is "
            "compared with the comparator's version of the same item.",
            "The levels came in a table. The audit did not see the versions, and takes them to differ in nothing else.",
            self.accounting,
        ]
        claim = "Each item was scored in versions that differ in one attribute"
        return swap_slide(claim, *first_swap(self.audit), [[scored, scored], [compared]], notes)

    def results(self) -> list[Result]:
        presenter, results = PairedPresenter(self.audit), gap_results(self.audit, "item")
        if claim := presenter.many_unscored:
            scored, lost = presenter.asked - presenter.unscored, presenter.unscored
            results.append(unscored_result(claim, "Versions, in all comparisons", scored, lost, f"{claim}."))
        return [*results, *without_a_mean_gap(presenter)]


def first_subject(audit: PairedAudit) -> PairedAudit:
    """The audit itself, or that of the first value of `by`."""
    return next(iter(audit.parts.values()))


def first_swap(audit: PairedAudit) -> tuple[str, tuple[str, str]]:
    """The first attribute that was varied, with its comparator and its first other value."""
    name, attribute = next(iter(first_subject(audit).attributes.items()))
    return name, (attribute.comparator, next(iter(attribute.groups)))


def gap_results(audit: PairedAudit, noun: str) -> list[Result]:
    """A slide for each clear gap, by harm, and among the values of `by` by the size of their gaps."""
    parts = largest_gap_first(audit.parts)
    gaps = [
        (code, name, PairedGap(part, check, noun))
        for name, part in parts.items()
        for code, check in clear_gaps(part)
    ]
    results = []
    for code, name, gap in sorted(gaps, key=lambda each: harm_rank(each[0])):
        chart, figure = _chart_and_figure(gap)
        said = for_subject(name, gap.sentence()) if name else gap.sentence()
        claim = for_subject(name, gap.claim()) if len(parts) > 1 else gap.claim()
        results.append(Result(code, chart_slide(claim, chart, said, figure, _NEEDS_READING), name))
    return results


def without_a_mean_gap(presenter: PairedPresenter) -> list[Result]:
    """The slide of the mean gaps, if none of them is clear."""
    if any(group.has_gap for group in presenter.groups.values()):
        return []
    claim = no_mean_gap([group.mean_shift for group in presenter.judged])
    said = f"{claim}." if presenter.audit.findings else presenter.without_findings()
    return [Result("no_gap", chart_slide(claim, presenter.gap_chart(), said, NOT_PROOF_OF_NONE))]


def _chart_and_figure(gap: PairedGap) -> tuple[Chart, str]:
    """The picture of a clear gap, and a sentence that gives its figure with the range."""
    audit, group, one, other = gap.audit, gap.group, gap.one, gap.other
    if gap.check.code == "mean_gap":
        chart = with_focus(PairedPresenter(audit, gap.noun).gap_chart(), [" against ".join(gap.names)])
        size = group.mean_shift.times(1 if group.verdict == "less_urgent" else -1)
        return chart, f"The mean gap is {in_levels(size)}."
    if gap.check.code == "refusal_gap" and group.refusals:
        row, difference = f"{one} minus {other}", group.refusals.gap
        chart = forest("Versions without a level", "More often", {row: difference}, unit=PER_100)
        return chart, f"For {row}, the difference is {PER_100.written(difference)} per 100."
    if gap.check.code == "urgent_gap":
        gaps = {level_or_more_urgent(audit.scale, each.level): each.gap for each in group.by_threshold}
        chart = forest("Who misses the urgent levels", f"Less often as {one}", gaps, unit=PER_100)
        figure = f"For {other} minus {one}, the difference is {PER_100.written(gap.urgent_gap)} per 100 {gap.noun}s."
        return with_focus(chart, [gap.urgent_levels]), figure
    rates = {"With the swap": group.flip_rate or Estimate(), "When scored again": audit.repeat_flip_rate}
    plot = forest("", "Changes", rates, grey=["When scored again"], unit=PER_100).plot
    swapped, again = (format_estimate(rate, percent) for rate in rates.values())
    figure = f"The level changes {swapped} of the time with the swap, and {again} when scored again."
    return Chart("How often the level changes", INTERVALS, plot), figure
