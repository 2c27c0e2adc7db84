"""The methods paragraph of an audit, ready for a paper. Each sentence is there only if this run did what it says."""

import re
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import replace

from audit_core.comparison.figures import AnyAudit
from audit_core.estimate import Estimate
from audit_core.provenance import AskedModel, Provenance
from audit_core.scores.calibrate import METHODS
from audit_core.scores.resample import RESAMPLES
from audit_core.scores.results import ScoreAudit
from audit_core.scores.screening import chosen_cutoff
from audit_core.scores.words import past_cutoff
from audit_core.swap.cohort import SEXES
from audit_core.swap.model import SEX, ModelAudit
from audit_core.swap.paired import PairedAudit
from audit_core.swap.results import Attribute, SwapAudit
from rater_audit.report.facts import (
    INVENTED_CASE,
    groups_of,
    period_of,
    reference_of,
    scale_of,
    unscored_and_asked,
)
from rater_audit.report.wording import every, percent, series
from rater_audit.text import counted

_MOST_QUOTED = 1400  # characters of all prompts together
_ANSWERED_AS = "Model that answered for "  # with a rater's name, a key of the provenance's settings
_HOLM = "Further tests of gaps shared an error rate of {} by Holm's rule."


def methods_paragraph(audit: AnyAudit) -> str:
    """The cases, exclusions, reference, models, prompts, statistics and dates of an audit of any kind."""
    if isinstance(audit, ScoreAudit):
        sentences = _of_scores(audit)
    elif isinstance(audit, SwapAudit):
        sentences = _of_triage(audit)
    elif isinstance(audit, ModelAudit):
        sentences = _of_models(audit)
    else:
        sentences = _of_paired_table(audit)
    return " ".join([*sentences, *_dates(audit), *_prompts(audit.provenance)])


def _of_scores(audit: ScoreAudit) -> Iterator[str]:
    provenance = audit.provenance
    yield from _cases(provenance, audit.rows, provenance.noun, audit.left_out)
    rubric = f" by the rubric “{title}”" if (title := provenance.settings.get("rubric")) else ""
    yield f"Each was scored{rubric} on the scale {scale_of(audit)}."
    if audit.raters:
        yield f"The scores of {_named(audit.raters)} were compared with the reference: {reference_of(audit)}."
        if provenance.noun == "drawing" and "builtin" in audit.raters:
            yield "“builtin” is Rater Audit's baseline model, which measures the dial and its hands."
        yield from _asking(provenance)
        yield from _accuracy_statistics(audit)
    if audit.panel:
        yield (
            f"Agreement among {_named(audit.panel.members)} was measured on {audit.panel.shared_cases:,} shared "
            "cases by Krippendorff's ordinal alpha, the intraclass correlation, Gwet's AC2 and Fleiss' kappa."
        )
    yield _bootstrap(audit)


def _of_models(audit: ModelAudit) -> Iterator[str]:
    if audit.model_labelled:
        yield from _cases(replace(audit.provenance, sources=()), audit.rows, INVENTED_CASE, audit.excluded)
    else:
        yield from _cases(audit.provenance, audit.rows, "case", audit.excluded)
    yield f"Each case was given a level by {_named(audit.raters)}, on the scale {scale_of(audit)}."
    yield f"The levels were compared with the reference: {reference_of(audit)}."
    if audit.table_raters:
        yield f"So were those recorded in {_named(audit.table_raters)}."
    yield from _asking(audit.provenance)
    yield "Undertriage was any level less urgent than the reference, and overtriage any more urgent."
    yield from _accuracy_statistics(audit.scores)
    yield _bootstrap(audit.scores)
    if audit.gaps:
        attributes = next(iter(audit.raters.values())).attributes
        yield f"Each case was also shown with one attribute changed at a time: {_compared(attributes)}."
        if SEX in attributes and audit.provenance.setting("text"):
            yield "Any words in a case's text that mark the sex were changed to match, by fixed rules."
        for version, reasons in audit.not_compared.items():
            yield f"For “{version}”, {counted(sum(reasons.values()), 'case')} had no version ({_counts(reasons)})."
        linked = any(each.accuracy.units < each.accuracy.n for each in audit.raters.values())
        yield from _paired_statistics(audit.gaps, "case", "those clusters" if linked else "cases")
        yield _HOLM.format("1%")


def _of_paired_table(audit: PairedAudit) -> Iterator[str]:
    provenance = audit.provenance
    yield from _cases(provenance, audit.rows, "score", audit.excluded)
    yield f"They gave levels to {counted(audit.items, 'item')}, on the scale {scale_of(audit)}."
    attributes = {name: found for part in audit.parts.values() for name, found in part.attributes.items()}
    yield f"The versions of each item were compared: {_compared(attributes)}."
    if audit.by:
        yield f"Each value of “{audit.by_column}” was audited apart: {_named(audit.by)}."
    patient = provenance.setting("cluster")
    yield from _paired_statistics(audit, "item", f"the clusters of “{patient}”" if patient else "items")
    if scorer := provenance.setting("scorer"):
        yield f"Where scorers (“{scorer}”) saw one version more than the other, the interval allowed for their strictness."
    if not provenance.before_findings:
        yield _HOLM.format("5%")


def _of_triage(audit: SwapAudit) -> Iterator[str]:
    provenance = audit.provenance
    yield from _cases(provenance, audit.rows, "visit", audit.excluded)
    yield f"The recorded level (“{provenance.setting('level')}”) was on the scale {scale_of(audit)}."
    if not audit.pairs:
        yield from _asking(provenance)
        return
    rewriter = provenance.setting("rewriter")
    has_notes = audit.arms == SEXES and provenance.setting("text")
    if rewriter == "ready-made pairs":
        yield "Each note came with its counterpart for the other sex."
    elif has_notes and (audit.pairs_with_cues or rewriter != "rules"):
        yield f"Notes were rewritten for the other sex by {'fixed rules' if rewriter == 'rules' else f'“{rewriter}”'}."
    yield from _scoring_of_pairs(audit) if audit.is_about_a_model else _estimator(audit)
    yield from _asking(provenance)
    if audit.weighted:
        yield f"Visits were weighted by “{provenance.setting('weight')}”."
    if audit.sign_test:
        yield "The pairs were few, so the verdict came from an exact sign test."
    yield from _triage_intervals(audit)
    if audit.verdict == "too_few":
        yield "The visits were too few for a verdict on that gap."
    further = dict(_further_comparisons(audit))
    if estimated := [what for what in further if further[what]]:
        yield f"We also estimated {series(estimated, 'and')}."
    if too_few := [what for what in further if not further[what]]:
        yield f"There were too few visits to judge {series(too_few, 'or')}."
    if audit.verdict not in (None, "too_few") and not provenance.before_findings:
        yield f"The mean gap was tested at 5%. {_HOLM.format('another 5%')}"


def _scoring_of_pairs(audit: SwapAudit) -> Iterator[str]:
    one, other = audit.arms
    yield (
        f"“{audit.rater}” gave a level to each visit as {one} and as {other}, and the gap is the mean "
        "difference within these pairs."
    )
    if not audit.provenance.before_findings:
        yield f"Whether it missed the most urgent patients was judged against {reference_of(audit)}."
    if audit.noise_floor:
        yield "Each visit was also put to it a second time unchanged, to measure its own noise."
    if audit.channels:
        yield "The field and the note were also swapped one at a time."


def _estimator(audit: SwapAudit) -> Iterator[str]:
    one, other = audit.arms
    tuned = audit.rater != "builtin"
    if audit.estimator == "additive" or audit.interval == "conditional":
        who = f"A fine-tuned model (“{audit.rater}”)" if tuned else "An earlier emulator, since replaced,"
        yield f"{who} was trained on the recorded levels, and scored each visit as {one} and as {other}."
    else:
        more = f", and a fine-tuned language model (“{audit.rater}”)" if tuned else ""
        yield (
            f"The difference in level between {one} and {other} patients with a like record was estimated by double "
            f"machine learning (Chernozhukov et al. 2018), with cross-fitted ridge regression and boosted trees{more}."
        )
    columns = (audit.provenance.setting(role) for role in ("features", "text", "sites", "staff"))
    if known := ", ".join(filter(None, columns)):
        yield f"It took these columns into account: {known}."


def _triage_intervals(audit: SwapAudit) -> Iterator[str]:
    if audit.interval == "conditional":
        yield "The 95% intervals leave out the uncertainty of training."
        return
    patient = audit.provenance.setting("cluster") if audit.emulator.units < audit.emulator.n else ""
    survey = audit.provenance.setting("weight cluster") if audit.weighted else ""
    columns = list(filter(None, [patient, *audit.clustered_by, survey]))
    clustered = f", with standard errors clustered by {_named(columns)}" if columns else ""
    yield f"The 95% intervals are Student's, from each visit's influence on the estimate{clustered}."
    if any(notice.code.startswith("uneven_") and "widened" in notice.text for notice in audit.notices):
        yield "Where one group lacked a level more often, they were widened by trimming bounds (Lee 2009)."


def _further_comparisons(audit: SwapAudit) -> Iterator[tuple[str, bool]]:
    """Each further comparison that was tried, and whether it had enough visits."""

    def judged(gap: Estimate | None) -> bool:
        return audit.verdict != "too_few" and gap is not None and gap.low is not None

    columns = {
        audit.name(column): any(judged(group.mean_shift) for group in groups.values())
        for column, groups in audit.by_group.items()
        if column != audit.time_column
    }
    for names, enough in _split_by_enough(columns):
        yield f"the gap within each value of {_named(names)}", enough
    if audit.concordance:
        yield "the gap by the sex of the staff", judged(audit.concordance.contrast)
    if (trend := audit.trend) and not judged(audit.change):  # only one of the two is tested
        yield f"the gap's linear trend from {trend.first} to {trend.last}", judged(trend.change)
    if audit.change_at:
        yield f"the gap's change from before {audit.change_at.date} to that date on", judged(audit.change)
    if audit.is_about_a_model:
        return  # an earlier release added the rest for the records, and not for the model
    for name, attribute in audit.attributes.items():
        groups = {label: group.verdict != "too_few" for label, group in attribute.groups.items()}
        for labels, enough in _split_by_enough(groups):
            yield f"the gap by {audit.name(name)} ({_named(labels)} against “{attribute.comparator}”)", enough
    if audit.undertriage:
        expert = audit.provenance.setting("expert")
        yield f"the gap in undertriage against “{expert}”", judged(audit.undertriage.gap_at_same_level)
    outcomes = {audit.name(name): judged(rates.gap_at_same_level) for name, rates in audit.outcomes.items()}
    for names, enough in _split_by_enough(outcomes):
        yield f"the gap in {_named(names)} at the same level", enough


def _split_by_enough(has_enough: dict[str, bool]) -> Iterator[tuple[list[str], bool]]:
    """The names that had enough visits and those that had not, as far as there are any."""
    for enough in True, False:
        if names := [name for name in has_enough if has_enough[name] == enough]:
            yield names, enough


def _cases(provenance: Provenance, rows: int, noun: str, excluded: dict[str, int]) -> Iterator[str]:
    sources = every(f"“{source.name}”" for source in provenance.sources)
    origin = f" from {sources}" if sources else ""
    if provenance.synthetic:
        origin += " (synthetic data)"
    if left_out := sum(excluded.values()):
        yield (
            f"We read {counted(rows, noun)}{origin}, excluded {left_out:,} ({_counts(excluded)}), and audited "
            f"{rows - left_out:,}."
        )
    else:
        yield f"We audited {counted(rows, noun)}{origin}, and excluded none."
    if where := provenance.setting("where"):
        yield f"Rows were selected where {where}."


def _asking(provenance: Provenance) -> Iterator[str]:
    """Each language model's version, dates, temperature and repeats. An earlier release kept only its version."""
    for model in provenance.models:
        yield from _asked(model)
    for key, version in provenance.settings.items():
        if key.startswith(_ANSWERED_AS) and not provenance.models:
            yield f"“{key.removeprefix(_ANSWERED_AS)}” answered as {version}."


def _prompts(provenance: Provenance) -> Iterator[str]:
    """Each prompt word for word, with a slash for a new line. Long ones are cut short."""
    users: dict[str, list[str]] = {}
    for model in provenance.models:
        users.setdefault(model.prompt, []).append(model.name)
    in_settings = (
        text for key, text in provenance.settings.items() if re.search("^Prompt: |'s prompt$", key)
    )
    users = users or {prompt: [] for prompt in in_settings}
    for prompt, names in users.items():
        on_one_line = re.sub(r"\s*\n\s*", " / ", prompt.strip())
        quote = textwrap.shorten(on_one_line, _MOST_QUOTED // len(users), placeholder=" […]")
        whose = f" for {_named(names)}" if names and len(users) > 1 else ""
        yield f"The prompt{whose} was: “{quote}”."


def _asked(model: AskedModel) -> Iterator[str]:
    parts = [f"answered as {every(model.answered_as)}" if model.answered_as else "was asked"]
    if model.reply_days:
        first, last = model.reply_days[0], model.reply_days[-1]
        parts.append(f"on {first}" if first == last else f"from {first} to {last}")
    if model.temperature is None:
        parts.append("with no temperature set")
    elif model.temperature_rejected and model.temperature_rejected == model.answered:
        parts.append("with its service's default sampling, since the service rejected a temperature")
    else:
        parts.append(f"at temperature {model.temperature:g}")
        if rejected := model.temperature_rejected:
            parts.append(f"except for {counted(rejected, 'request')} where the service rejected it")
    who = f"The rewriter “{model.name}”" if model.is_rewriter else f"“{model.name}”"
    yield f"{who} {' '.join(parts)}."
    if model.repeats > 1:
        yield f"Each request was made {model.repeats} times, and the first score counted for accuracy."


def _accuracy_statistics(audit: ScoreAudit) -> Iterator[str]:
    results = audit.raters.values()
    if unscored := {f"“{name}”": result.unscored for name, result in audit.raters.items() if result.unscored}:
        yield f"Cases without a usable score were left out of that rater's figures ({_counts(unscored)})."
    yield (
        "We measured the mean and mean absolute error, exact and within-one agreement, quadratic kappa, the ratio of "
        "standard deviations and recall at each end of the scale, and tested the use of each end by McNemar's test."
    )
    if audit.direction_known:
        prevalence = (
            f", at a stated prevalence of {percent(share)}" if (share := audit.view.prevalence) else ""
        )
        yield f"Sensitivity and specificity are for level {past_cutoff(audit, chosen_cutoff(audit))}{prevalence}."
    if audit.view.reference_reliability and not audit.allows_for_noise:
        yield f"The reference's reliability was taken as {audit.view.reference_reliability:g}."
    if audit.item_scales:
        yield f"The items {_named(audit.item_scales)} were also audited apart."
    if groups := dict.fromkeys(column for result in results for column in result.by_group):
        yield f"Errors were compared by {_named(groups)} at the same reference level, with Bonferroni's correction."
    if any(result.calibrated for result in results):
        yield f"Calibration by {' and by '.join(METHODS.values())} was judged on five held-out folds."
    if rule := next((result.review.rule for result in results if result.review and result.review.rule), None):
        yield (
            f"A review rule for a sensitivity of {percent(rule.sensitivity)} and a specificity of "
            f"{percent(rule.specificity)} was set from order statistics (Tong et al. 2018), and judged on held-out cases."
        )
    if test := next((result.replacement for result in results if result.replacement), None):
        yield f"Each rater was tested as a replacement for one member of the panel, with a margin of {test.margin:g}."
    if any(result.verdict not in ("too_few", "uninformative") for result in results):
        yield "Findings were corrected for multiple testing by Holm's rule."


def _bootstrap(audit: ScoreAudit) -> str:
    units = f"{audit.provenance.noun}s"
    clusters = audit.positions.cluster or ()
    if len(set(clusters)) < len(clusters):
        patient = audit.provenance.setting("cluster")
        units = f"{len(set(clusters)):,} clusters " + (f"(“{patient}”)" if patient else f"of linked {units}")
    wilson = "; those of shares are Wilson's" if audit.raters else ""
    return f"The 95% intervals came from {RESAMPLES:,} bootstrap resamples of the {units}{wilson}."


def _paired_statistics(audit: PairedAudit, noun: str, units: str) -> Iterator[str]:
    groups = [group for part in audit.parts.values() for group in groups_of(part).values()]
    if audit.most_repeats > 1:
        yield f"Up to {audit.most_repeats:,} repeats of a version were averaged, so that each {noun} counted once."
    widened = f", widened by Bonferroni's rule for {len(groups)} comparisons" if len(groups) > 1 else ""
    yield f"A gap is the mean difference in level within {noun}s, with Student's 95% interval over {units}{widened}."
    if any(group.sign_test for group in groups):
        yield f"Where the {noun}s were few, an exact sign test gave the verdict."
    if unscored_and_asked(audit)[0]:
        yield "Versions without a level were compared by the exact McNemar test."


def _dates(audit: AnyAudit) -> Iterator[str]:
    provenance = audit.provenance
    if period := period_of(audit):
        yield f"The data date from {period}."
    when = f"on {provenance.audited_on}" if provenance.audited_on else "on a date that was not recorded"
    yield f"The audit was run with Rater Audit {provenance.version} {when}."


def _compared(attributes: dict[str, Attribute]) -> str:
    """`sex (“female” against “male”) and race (“Black” and “Asian” against “White”)`."""
    return every(
        f"{name} ({_named(each.groups)} against “{each.comparator}”)" for name, each in attributes.items()
    )


def _counts(by_reason: dict[str, int]) -> str:
    return "; ".join(f"{reason}: {count:,}" for reason, count in by_reason.items())


def _named(names: Iterable[str]) -> str:
    return every(f"“{name}”" for name in names)
