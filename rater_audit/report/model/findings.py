"""The findings of a model audit: those of its score audit and its paired audit in one ranking, with safety first."""

from collections.abc import Iterable
from dataclasses import replace

from audit_core.estimate import Estimate
from audit_core.findings import Finding, harm_rank
from audit_core.scores.findings import ranked_findings
from audit_core.scores.results import RaterResult, ScoreAudit
from audit_core.scores.screening import chosen_cutoff, cut_at
from audit_core.scores.words import level_name
from audit_core.swap.model import ModelAudit, Safety
from rater_audit.report.facts import Misses, misses_of
from rater_audit.report.gap_units import level_or_more_urgent
from rater_audit.report.paired_findings import named_findings
from rater_audit.report.wording import every


def with_model_findings(audit: ModelAudit) -> ModelAudit:
    """The audit with each model's findings, and all of them together. A column of the table has no part in these."""
    ranked = accuracy_findings(audit.scores, most_missed_first(audit), audit.table_raters)
    if audit.gaps:
        ranked += [(harm_rank(finding.code), name, finding) for name, finding in named_findings(audit.gaps)]
    ranked.sort(key=lambda entry: entry[0])
    raters = {
        name: replace(result, findings=[finding for _, whose, finding in ranked if whose == name])
        for name, result in audit.raters.items()
    }
    return replace(audit, raters=raters, findings=[finding for _, _, finding in ranked])


def accuracy_findings(
    scores: ScoreAudit, models: Iterable[str], beside: Iterable[str]
) -> list[tuple[int, str, Finding]]:
    """The models' findings against the reference, worst first, each with its rank by harm and its model."""
    ranked = []
    for name, finding in ranked_findings(
        replace(scores, raters={name: scores.raters[name] for name in models})
    ):
        own = scores.raters[name].findings
        rank = min(harm_rank(later.code) for later in own[own.index(finding) :])
        if finding.code == "misses_worst":
            finding = replace(finding, text=_misses(scores, name, finding.text, beside))
        ranked.append((rank, name, finding))
    return ranked


def missed_urgent(scores: ScoreAudit, result: RaterResult) -> Misses:
    """The urgent patients that a rater missed, at the audit's cut-off."""
    return misses_of(result, scores.scale, chosen_cutoff(scores))


def share_missed(audit: ModelAudit, result: Safety) -> Estimate:
    """The share of the urgent patients that a rater put at a less urgent level than the cut-off."""
    return cut_at(result.accuracy, audit.scale, chosen_cutoff(audit.scores))[1].times(-1, 1)


def most_missed_first(audit: ModelAudit) -> list[str]:
    """The models, by the share of urgent patients that they missed."""
    return sorted(audit.raters, key=lambda name: -(share_missed(audit, audit.raters[name]).value or 0))


def scores_of_models(audit: ModelAudit) -> ScoreAudit:
    """The score audit of the models alone, in that order. `misses_worst` is worded as the model audit has it."""
    raters = {}
    for name in most_missed_first(audit):
        model = audit.raters[name]
        worded = {finding.code: finding for finding in model.findings}
        findings = [
            worded[each.code] if each.code == "misses_worst" else each for each in model.accuracy.findings
        ]
        raters[name] = replace(model.accuracy, findings=findings)
    return replace(audit.scores, raters=raters, findings=[])


def urgent_levels(scores: ScoreAudit) -> str:
    """The levels that count as urgent, such as `level 1 or 2`."""
    return level_or_more_urgent(scores.scale, chosen_cutoff(scores))


def safety_sentence(scores: ScoreAudit, name: str, beside: Iterable[str]) -> str:
    """How many urgent patients a model missed, how many the raters `beside` it did, and any level it never gave."""
    result, scale = scores.raters[name], scores.scale
    missed, cases, unscored = missed_urgent(scores, result)
    if not cases:
        return f"“{name}” gave a level to no urgent patient ({urgent_levels(scores)}), so its safety is not tested."
    said = f"“{name}” missed {missed:,} of {cases:,} urgent patients ({urgent_levels(scores)})"
    if unscored:
        said += f", and gave no level to {unscored:,} more"
    for other in beside:
        theirs, of, _ = missed_urgent(scores, scores.raters[other])
        if of:
            said += f"; “{other}” missed {theirs:,}" + ("" if of == cases else f" of {of:,}")
    counts = enumerate(zip(*result.level_counts(), strict=True))
    never = [level_name(scale, place) for place, (given, right) in counts if right and not given]
    return f"{said}. The model never gave level {every(never, 'or')}." if 0 < len(never) < 5 else f"{said}."


def _misses(scores: ScoreAudit, name: str, at_worst_level: str, beside: Iterable[str]) -> str:
    """The sentence of `misses_worst`, which holds either past the cut-off or at the most urgent level alone."""
    if cut_at(scores.raters[name], scores.scale, chosen_cutoff(scores))[1].below(0.5):
        return safety_sentence(scores, name, beside)
    caught = {
        other: scores.raters[other].caught(scores.raters[other].end(scores.scale.worst)) for other in beside
    }
    others = "".join(
        f"; “{other}” missed {of - hits:,} of {of:,}" for other, (hits, of) in caught.items() if of
    )
    return f"{at_worst_level.removesuffix('.')}{others}."
