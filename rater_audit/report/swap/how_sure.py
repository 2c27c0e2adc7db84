"""The sections on how sure the gap is, and on where it comes from."""

import pandas as pd

from audit_core.swap.results import Channels, Neutralised, Robustness, SwapAudit
from rater_audit.report.blocks import Chart, Grid, Row, Section, Text, across
from rater_audit.report.plots import Heatmap
from rater_audit.report.scores import charts, sentences
from rater_audit.report.swap.charts import Gaps, forest, gap_table
from rater_audit.report.swap.sentences import SwapSentences, in_levels, per_1000
from rater_audit.report.wording import INTERVALS, format_estimate, number, whole

TAB = "How sure"
_ALLOW_FOR = {
    "with_training": "They include the uncertainty of training the emulator.",
    "conditional": "They hold for this one trained model, and leave out the uncertainty of training it.",
    "fixed_rater": "They are over pairs, since the rater was not trained on these visits.",
}
_STEP_NAMES = {
    "nothing": "Raw difference",
    "complaint": "+ complaint and note",
    "interactions": "+ how these combine",
    "interactions and staff": "+ staff, and how all combine",
}


def sections(audit: SwapAudit) -> list[Section]:
    story = SwapSentences(audit)
    found = [_robustness(story, audit.robustness)] if audit.robustness else []
    found.append(_numbers(story))
    if audit.channels:
        found.append(_channels(story, audit.channels))
    if audit.neutralised:
        found.append(_neutralised(story, audit.neutralised))
    return [*found, _scorer(story)]


def _robustness(story: SwapSentences, found: Robustness) -> Section:
    gaps = {_STEP_NAMES.get(step.added, f"+ {step.added}"): step.mean_shift for step in found.steps}
    note = "Each row also takes into account all the rows above it. The last is the finding."
    rows = [
        _pictured(story, "The gap as more is taken into account", gaps, note, list(gaps)[:-1]),
        across(Text(story.raw())),
    ]
    return Section("robustness", "Could something else explain it?", story.robustness(found), rows, TAB)


def _numbers(story: SwapSentences) -> Section:
    audit = story.audit
    parts = {"All pairs": audit} | {f"Recorded as {arm}": gaps for arm, gaps in audit.by_direction.items()}
    table = [
        [
            name,
            f"{gaps.pairs:,}",
            in_levels(gaps.mean_shift, ""),
            per_1000(gaps.net_gap, ""),
            per_1000(gaps.flip_rate, ""),
        ]
        for name, gaps in parts.items()
    ]
    numbers = Grid(
        "The numbers",
        pd.DataFrame(
            table,
            columns=["Pairs", "Number", "Mean shift, in levels", "Net gap per 1,000", "Flips per 1,000"],
        ),
        f"Mean shift: how much less urgent the {story.first} version is. Net gap: pairs where it is less urgent, minus "
        f"the reverse. Flips: pairs whose level differs at all. {INTERVALS} {_ALLOW_FOR[audit.interval]}",
    )
    heatmap = Chart(
        f"The same visits, as {story.as_first} and as {story.as_second}",
        f"Counts of pairs. On the framed diagonal nothing changed; {'above' if audit.scale.worst == 'low' else 'below'} "
        f"it the {story.first} version is less urgent.",
        Heatmap(
            audit.crosstab,
            audit.scale.labels,
            (f"Level as {story.as_first}", f"Level as {story.as_second}"),
        ),
    )
    finding = story.size()
    if story.judged and audit.detectable_shift:
        finding = (
            f"This many visits would usually show a gap of {whole(1000 * audit.detectable_shift)} in 1,000 "
            f"({number(audit.detectable_shift, 3)} of a level). A smaller one could be missed."
        )
    rows = (
        [across(heatmap, numbers)]
        if audit.robustness
        else [across(heatmap, numbers), across(Text(story.raw()))]
    )
    return Section("numbers", "The numbers", finding, rows, TAB)


def _channels(story: SwapSentences, found: Channels) -> Section:
    audit = story.audit
    parts = {
        "Field only": found.field_only,
        "Text only": found.text_only,
        "Both": found.both,
        "Interaction": found.interaction,
    }
    known = {name: part for name, part in parts.items() if part.value is not None}
    note = f"{audit.pairs_with_cues:,} of {audit.pairs:,} notes hold a sex cue."
    if "Interaction" in known:
        note += " Interaction: both, minus each alone."
    elif "Text only" in known:
        note += " The field's part is the gap where the note has no cue, and the text's is the rest."
    row = _pictured(story, "The gap when only part of the record is swapped", known, note, [])
    return Section("channels", "Field or text", story.channels(found), [row], TAB)


def _neutralised(story: SwapSentences, found: Neutralised) -> Section:
    gaps = {"Trained on the records": found.gap_before, "Trained on neutral records": found.gap_after}
    note = (
        f"These compare real {' with real '.join(story.people)}: the two halves of a neutral pair are the same input. A "
        f"neutral record still tells them apart with an AUC of {format_estimate(found.sex_auc)}, where 0.5 is a coin toss."
    )
    row = _pictured(story, "Predicted difference before and after neutral retraining", gaps, note, [])
    return Section("neutralised", "Neutral retraining", story.neutralised(found), [row], TAB)


def _scorer(story: SwapSentences) -> Section:
    """The scorer against the recorded levels, in the score audit's pictures."""
    audit, scale = story.audit, story.audit.scale
    rater = charts.Rater(audit.rater if story.fixed else "the emulator", 0, audit.emulator)
    about = (
        "Its levels are cut to be as common as the recorded ones, so look at the ends caught, not the spread."
    )
    if story.fixed:
        about = sentences.about_rater(audit.emulator, scale, "visit")
    measures = charts.measures_table([rater], ("mae", "within_one", "kappa_quadratic", "endpoint_recall"))
    rows = [
        across(charts.confusion(rater, scale), charts.histogram(rater, scale)),
        across(measures),
        across(Text(about)),
    ]
    return Section("scorer", "The rater" if story.fixed else "The emulator", story.emulator(), rows, TAB)


def _pictured(story: SwapSentences, title: str, gaps: Gaps, note: str, grey: list[str]) -> Row:
    return across(
        forest(title, {story.axis: gaps}, note, grey), gap_table(title, "Step" if grey else "Part", gaps)
    )
