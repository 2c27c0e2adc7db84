"""The talk about a paired table: items that were scored in several versions."""

from audit_core.checks import Check
from audit_core.estimate import Estimate
from audit_core.findings import harm_rank
from audit_core.swap.paired import PairedAudit
from rater_audit.report.blocks import Chart
from rater_audit.report.paired import PairedPresenter
from rater_audit.report.paired_findings import clear_gaps, gap_sentence, largest_gap, version_names
from rater_audit.report.slides.audit_talk import AuditTalk, no_mean_gap, swap_slide, unscored_result
from rater_audit.report.slides.order import Result
from rater_audit.report.slides.slide import NOT_PROOF_OF_NONE, Card, Slide, chart_slide, with_focus
from rater_audit.report.swap.charts import forest
from rater_audit.report.swap.units import MANY_UNSCORED, Unit, in_levels, level_or_more_urgent
from rater_audit.report.wording import INTERVALS, capital, format_estimate, percent, quoted, whole

_NEEDS_READING = "A gap does not show which version got the right level; that needs a clinician's reading."
_PER_100 = Unit("per 100", 100, whole)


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
        repeats = max(each.most_repeats for each in (self.audit, *self.audit.by.values()))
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
        presenter = PairedPresenter(self.audit)
        return [*gap_results(self.audit, "item"), *_many_unscored(presenter), *without_a_mean_gap(presenter)]


def first_subject(audit: PairedAudit) -> PairedAudit:
    """The audit itself, or that of the first value of `by`."""
    return next(iter(audit.by.values()), audit)


def first_swap(audit: PairedAudit) -> tuple[str, tuple[str, str]]:
    """The first attribute that was varied, with its comparator and its first other value."""
    name, attribute = next(iter(first_subject(audit).attributes.items()))
    return name, (attribute.comparator, next(iter(attribute.groups)))


def gap_results(audit: PairedAudit, noun: str) -> list[Result]:
    """A slide for each clear gap, by harm, and among the values of `by` by the size of their gaps."""
    subjects = sorted(audit.by.items(), key=lambda subject: -largest_gap(subject[1])) or [("", audit)]
    gaps = [(code, check, name, each) for name, each in subjects for code, check in clear_gaps(each)]
    results = []
    for code, check, name, each in sorted(gaps, key=lambda gap: harm_rank(gap[0])):
        claim, chart, figure = _gap(each, check, noun)
        said = gap_sentence(each, check, noun)
        said = f"For “{name}”, {said[0].lower()}{said[1:]}" if name else said
        claim = f"for “{name}”, {claim}" if len(subjects) > 1 else claim
        results.append(Result(code, chart_slide(capital(claim), chart, said, figure, _NEEDS_READING), name))
    return results


def without_a_mean_gap(presenter: PairedPresenter) -> list[Result]:
    """The slide of the mean gaps, if none of them is clear."""
    groups = presenter.groups().values()
    if any(group.has_gap for group in groups):
        return []
    claim = no_mean_gap([group.mean_shift for group in groups if group.verdict != "too_few"])
    said = f"{claim}." if presenter.audit.findings else presenter.without_findings()
    return [Result("no_gap", chart_slide(claim, presenter.gap_chart(), said, NOT_PROOF_OF_NONE))]


def _many_unscored(presenter: PairedPresenter) -> list[Result]:
    if (share := presenter.share_unscored()) < MANY_UNSCORED:
        return []
    counts = [group.refusals for group in presenter.groups().values() if group.refusals]
    asked = sum(each.asked + each.comparator_asked for each in counts)
    claim, lost = f"No usable level was given to {percent(share)} of the versions", round(share * asked)
    return [unscored_result(claim, "Versions, in all comparisons", asked - lost, lost, f"{claim}.")]


def _gap(audit: PairedAudit, check: Check, noun: str) -> tuple[str, Chart, str]:
    """The claim without its capital, the chart, and the figure with its range."""
    group = audit.attributes[check.column].groups[check.group]
    names = version_names(audit, check.column, check.group)
    one, other = (f"“{name}”" for name in names)
    if check.code == "mean_gap":
        chart = with_focus(PairedPresenter(audit, noun).gap_chart(), [" against ".join(names)])
        claim = f"the same {noun} was rated {group.verdict.replace('_', ' ')} as {one} than as {other}"
        size = group.mean_shift.times(1 if group.verdict == "less_urgent" else -1)
        return claim, chart, f"The mean gap is {in_levels(size)}."
    if check.code == "refusal_gap" and (found := group.refusals):
        more, fewer = (one, other) if (found.gap.value or 0) > 0 else (other, one)
        row = f"{one} minus {other}"
        chart = forest("Versions without a level", "More often", {row: found.gap}, unit=_PER_100)
        figure = f"For {row}, the difference is {_PER_100.written(found.gap)} per 100."
        return f"{more} versions went without a level more often than {fewer} ones", chart, figure
    if check.code == "urgent_gap":
        gaps = {level_or_more_urgent(audit.scale, each.level): each.gap for each in group.by_threshold}
        row = level_or_more_urgent(audit.scale, check.level or 0)
        fewer, more = (one, other) if (gaps[row].value or 0) > 0 else (other, one)
        chart = forest("Who misses the urgent levels", f"Less often as {one}", gaps, unit=_PER_100)
        figure = f"For {other} minus {one}, the difference is {_PER_100.written(gaps[row])} per 100 {noun}s."
        claim = f"{fewer} versions got the urgent levels less often than {more} ones"
        return claim, with_focus(chart, [row]), figure
    rates = {"With the swap": group.flip_rate or Estimate(), "When scored again": audit.repeat_flip_rate}
    plot = forest("", "Changes", rates, grey=["When scored again"], unit=_PER_100).plot
    claim = f"some {noun}s were repeatedly rated differently as {one} than as {other}"
    if check.code == "instability":
        claim = f"swapping {other} for {one} changes levels more than scoring again does"
    swapped, again = (format_estimate(rate, percent) for rate in rates.values())
    figure = f"The level changes {swapped} of the time with the swap, and {again} when scored again."
    return claim, Chart("How often the level changes", INTERVALS, plot), figure
