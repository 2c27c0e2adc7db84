"""The sections on how sure the gap is, and on where it comes from."""

from collections.abc import Collection

import pandas as pd

from audit_core.estimate import Estimate
from audit_core.swap.results import Channels, Neutralised, Robustness, SwapAudit
from rater_audit.report.blocks import Chart, Grid, Row, Section, Text, across
from rater_audit.report.gap_units import PER_1000, equivalent, in_levels
from rater_audit.report.plots import Heatmap
from rater_audit.report.scores import charts
from rater_audit.report.scores.sentences import about_rater
from rater_audit.report.swap import sentences
from rater_audit.report.swap.charts import Gaps, forest, gap_table
from rater_audit.report.swap.subject import TriageSubject
from rater_audit.report.wording import INTERVALS, format_estimate, format_small, joined, precise_percent

TAB = "How sure"
_PARTS = "The gap when only part of the record is swapped"
_STEP_NAMES = {
    "nothing": "Raw difference",
    "complaint": "+ complaint and note",
    "interactions": "+ how these combine",
    "interactions and staff": "+ staff, and how all combine",
}


def sections(audit: SwapAudit) -> list[Section]:
    subject = TriageSubject(audit)
    found = [_robustness(subject, audit.robustness)] if audit.robustness else []
    found.append(_numbers(subject))
    if audit.channels:
        found.append(_channels(subject, audit.channels))
    if audit.neutralised:
        found.append(_neutralised(subject, audit.neutralised))
    return [*found, _scorer(subject)]


def _robustness(subject: TriageSubject, found: Robustness) -> Section:
    gaps = {_STEP_NAMES.get(step.added, f"+ {step.added}"): step.mean_shift for step in found.steps}
    note = "Each row also takes into account all the rows above it. The last is the finding."
    rows = [_pictured(subject, "The gap as more is taken into account", gaps, note, list(gaps)[:-1])]
    return Section("robustness", "Could something else explain it?", _to_remove_it(subject, found), rows, TAB)


def _to_remove_it(subject: TriageSubject, found: Robustness) -> str:
    if not subject.gap_sign or found.value is None:
        return "There is no clear mean gap to explain away. Something that was not recorded could also be hiding one."
    said = (
        f"To remove the gap, something unrecorded would have to explain {precise_percent(found.value)} of what "
        f"the record leaves unexplained, both in the level and in who is {subject.versions[0]}."
    )
    if found.strongest_value is None:
        return said
    enough = "would be enough" if found.strongest_value >= found.value else "would not be enough"
    return (
        f"{said} The part of the record that goes most with both, “{subject.audit.name(found.strongest_column or '')}”, "
        f"reaches {precise_percent(found.strongest_value)}, so one more like it {enough}."
    )


def _numbers(subject: TriageSubject) -> Section:
    """The smallest gap that would show and, for a prompted model, the counts of its pairs."""
    audit = subject.audit
    summary = sentences.size_of_the_gap(audit)
    if subject.judged and audit.detectable_shift:
        summary = (
            f"This many visits would usually show a gap as small as {equivalent(Estimate(audit.detectable_shift))}. "
            "A smaller one could be missed."
        )
    rows = [_pair_counts(subject)] if subject.is_model else []
    return Section("numbers", "The numbers", summary, [*rows, across(Text(sentences.raw(audit)))], TAB)


def _pair_counts(subject: TriageSubject) -> Row:
    audit = subject.audit
    first, second = subject.versions
    parts = {"All pairs": audit} | {f"Recorded as {arm}": gaps for arm, gaps in audit.by_direction.items()}
    table = pd.DataFrame(
        [
            [name, f"{gaps.pairs:,}", PER_1000.written(gaps.net_gap), PER_1000.written(gaps.flip_rate)]
            for name, gaps in parts.items()
        ],
        columns=["Pairs", "Number", "Net gap per 1,000", "Flips per 1,000"],
    )
    meanings = (
        f"Net gap: pairs where the {subject.arms[0]} version is less urgent, minus the reverse. Flips: pairs whose "
        f"level differs at all. {INTERVALS}"
    )
    heatmap = Chart(
        f"The same visits, as {first} and as {second}",
        f"Counts of pairs. On the framed diagonal nothing changed; {'above' if audit.scale.worst == 'low' else 'below'} "
        f"it the {subject.arms[0]} version is less urgent.",
        Heatmap(audit.crosstab, audit.scale.labels, (f"Level as {first}", f"Level as {second}")),
    )
    return across(heatmap, Grid("The numbers", table, meanings))


def _channels(subject: TriageSubject, found: Channels) -> Section:
    audit = subject.audit
    parts = {"Field only": found.field_only, "Text only": found.text_only, "Both": found.both}
    parts["Interaction"] = found.interaction
    note = f"{audit.pairs_with_cues:,} of {audit.pairs:,} notes hold a sex cue. Interaction: both, minus each alone."
    rows = []
    if audit.rater.startswith("finetune:"):
        summary = (
            "Tuned on the records as written, as in the published study, the model's own level moves by "
            f"{_value(found.field_only)} when the field is swapped, {_value(found.text_only)} for the text and "
            f"{_value(found.both)} for both."
        )
        note += " The grey rows describe this training run and have no interval. The verdict does not rest on them."
        rows = [_pictured(subject, _PARTS, {"The verdict's gap": audit.mean_shift} | parts, note, parts)]
    elif not audit.pairs_with_cues:
        summary = "The text holds no sex cues, so only the field was swapped."
    elif subject.is_model:
        summary = _source(subject, found)
        rows = [_pictured(subject, _PARTS, parts, note)]
    else:
        summary = (
            "Field and text never disagree in real records, so they cannot show which carries a gap. A language "
            "model that scores partly swapped records can show which it responds to."
        )
    return Section("channels", "Field or text", summary, rows, TAB)


def _source(subject: TriageSubject, found: Channels) -> str:
    """Which part of the record a prompted model's mean gap comes with."""
    if not (subject.judged and subject.gap_sign):
        return "There is no clear mean gap to trace to the sex field or to the text."
    parts = {"the sex field": found.field_only, "the text": found.text_only}
    parts["their interaction"] = found.interaction
    if clear := [f"{name}, {in_levels(part)}" for name, part in parts.items() if part.sign]:
        return f"A clear shift comes with {joined(clear)}."
    return "The gap is clear when both are swapped, and cannot be pinned on the field or on the text."


def _neutralised(subject: TriageSubject, found: Neutralised) -> Section:
    gaps = {"Trained on the records": found.gap_before, "Trained on neutral records": found.gap_after}
    note = (
        f"These compare real {' with real '.join(subject.people)}: the two halves of a neutral pair are the same input. "
        f"A neutral record still tells them apart with an AUC of {format_estimate(found.sex_auc)}, where 0.5 is a coin toss."
    )
    summary = (
        f"Retrained on neutral records, the emulator's gap between real {' and real '.join(subject.people)} goes from "
        f"{_value(found.gap_before)} to {format_estimate(found.gap_after, format_small, ' of a level')}, and its "
        f"kappa changes by {format_estimate(found.kappa_change, format_small)}."
    )
    row = _pictured(subject, "Predicted difference before and after neutral retraining", gaps, note)
    return Section("neutralised", "Neutral retraining", summary, [row], TAB)


def _scorer(subject: TriageSubject) -> Section:
    """The scorer against the recorded levels, in the score audit's pictures."""
    audit, scale = subject.audit, subject.audit.scale
    rater = charts.Rater(audit.rater if subject.is_model else "the emulator", 0, audit.emulator)
    if subject.is_model:
        title, who = "The rater", subject.model
        about = about_rater(audit.emulator, scale, "visit")
    else:
        title, who = (
            "The emulator",
            "On visits it never saw, the model that finds like records (the emulator)",
        )
        about = "Its levels are cut to be as common as the recorded ones, so look at the ends caught, not the spread."
    kappa = format_estimate(audit.emulator.kappa_quadratic)
    summary = f"{who} agrees with the recorded levels at kappa {kappa}, where 0 is chance and 1 is perfect."
    measures = charts.measures_table([rater], ("mae", "within_one", "kappa_quadratic", "endpoint_recall"))
    rows = [
        across(charts.confusion(rater, scale), charts.histogram(rater, scale)),
        across(measures),
        across(Text(about)),
    ]
    return Section("scorer", title, summary, rows, TAB)


def _pictured(subject: TriageSubject, title: str, gaps: Gaps, note: str, grey: Collection[str] = ()) -> Row:
    return across(forest(title, subject.axis, gaps, note, grey), gap_table(title, "Part", gaps))


def _value(estimate: Estimate) -> str:
    return format_estimate(Estimate(estimate.value), format_small)
