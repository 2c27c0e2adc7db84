"""What the score audit found beyond its headline, in sentences."""

from collections.abc import Sequence

from audit_core.scale import Scale
from audit_core.scores.agreement import FEWEST_CASES, FEWEST_PATIENTS
from audit_core.scores.findings import small_shift
from audit_core.scores.results import Comparison, RaterResult, ScaleEnd, ScoreAudit, Subgroup
from audit_core.scores.words import end_use, level_name
from rater_audit.report.scores.headline import in_short
from rater_audit.report.wording import (
    NOT_CHANCE,
    format_estimate,
    joined,
    max_abs_bound,
    number,
    paragraph,
    percent,
    quoted,
    signed,
    whole,
)
from rater_audit.text import counted


def about_rater(result: RaterResult, scale: Scale, noun: str) -> str:
    """What happens at each end, and what the intervals allow, whatever the verdict."""
    return paragraph(at_the_ends(result, scale, noun), how_sure(result, noun))


def at_the_ends(result: RaterResult, scale: Scale, noun: str) -> str:
    """How many cases at each end the rater caught, the worst first, and which scores it did not give as whole levels."""
    if not result.n:
        return f"None of the {counted(result.unscored, noun)} got a usable score."
    worst_first = [result.lowest, result.highest][:: 1 if scale.worst == "low" else -1]
    said = [_end(result, end, scale, noun) for end in worst_first]
    for end in (result.lowest, result.highest):
        if end.pooled_levels > 1 and end.under_used:
            label, own, theirs = end_use(result, end, scale)
            said.append(
                f"Taking {label} together, it put {counted(round(own), noun)} there and the reference {whole(theirs)}."
            )
    in_heatmap = [(result.confusion[k][k], result.by_level[k].n) for k in (0, -1)]
    in_words = [result.caught(end) for end in (result.lowest, result.highest)]
    if result.halves > 0.05 * result.n or in_heatmap != in_words:
        said.append("A score between two levels counts half at each; the heatmap shows it at the outer one.")
    if result.clipped:
        said.append(f"{counted(result.clipped, 'score')} past an end counted as that end.")
    if result.unscored:
        said.append(f"No usable score for {counted(result.unscored, noun)}.")
    return " ".join(said)


def _end(result: RaterResult, end: ScaleEnd, scale: Scale, noun: str) -> str:
    level = level_name(scale, 0 if end is result.lowest else -1)
    hits, cases = result.caught(end)
    if not cases:
        return f"No scored {noun} has a reference of {level}."
    return f"It caught {hits:,} of the {counted(cases, noun)} that the reference scored {level}."


def how_sure(result: RaterResult, noun: str) -> str:
    """The size of the finding with its 95% interval, or what the interval still allows."""
    spread, kappa = format_estimate(result.spread_ratio, percent), result.kappa_quadratic
    if not result.n:
        return ""
    if result.verdict == "too_few":
        short = (
            f"{counted(result.n, noun)} scored, where a verdict needs {FEWEST_CASES}"
            if result.n < FEWEST_CASES
            else f"{counted(result.units, 'patient')} or clusters, where a verdict needs {FEWEST_PATIENTS}"
        )
        return f"Only {short}: a bias can be neither shown nor ruled out."
    if result.verdict == "uninformative":
        if kappa.below(-0.1):
            return f"It runs against the reference: kappa {format_estimate(kappa)}."
        if result.constant_reference:
            return f"Every {noun} has the same reference score, so agreement cannot be told from chance."
        return f"Its agreement is not shown to beat chance: kappa {format_estimate(kappa)}."
    cases = f"On {counted(result.n, noun)}"
    if result.verdict == "compressed":
        return f"{cases}, its scores spread {spread} as widely as the reference's."
    if result.mean_error.sign and result.verdict != "no_clear_bias":
        return size_of_the_lean(result, noun)
    shift = f"{cases}, any shift is within {number(max_abs_bound(result.mean_error))} levels"
    return f"{shift}, and its scores spread {spread} as widely as the reference's."


def size_of_the_lean(result: RaterResult, noun: str) -> str:
    error = format_estimate(result.mean_error, signed, " levels")
    return f"On {counted(result.n, noun)}, it is off by {error} on average."


def certainty(audit: ScoreAudit, result: RaterResult) -> str:
    """`how_sure`, and then that a narrowness or a shift of some size is beyond chance."""
    firm = result.has_finding("compressed") or (
        result.has_finding("shift") and not small_shift(audit, result)
    )
    return paragraph(how_sure(result, audit.provenance.noun), NOT_CHANCE if firm else "")


def totals(audit: ScoreAudit, names: Sequence[str]) -> str:
    """About the rater, of those named, whose within-one agreement flatters it most."""
    hidden = {
        name: result.within_one.value - result.endpoint_recall.value
        for name, result in audit.raters.items()
        if name in names and result.within_one.value is not None and result.endpoint_recall.value is not None
    }
    if not hidden:
        return f"No scored {audit.provenance.noun} is at an end of the scale, so the ends are untested."
    name = max(hidden, key=hidden.__getitem__)
    result = audit.raters[name]
    return (
        f"“{name}” is within one level {format_estimate(result.within_one, percent)} of the time, "
        f"{'yet' if hidden[name] > 0.3 else 'and'} catches {format_estimate(result.endpoint_recall, percent)} of the "
        f"{audit.provenance.noun}s at the ends."
    )


def difference(comparison: Comparison, scale: Scale, noun: str) -> str:
    """The measures on which two raters clearly differ."""
    first, second = f"“{comparison.first}”", f"“{comparison.second}”"
    if comparison.too_few:
        return f"{second} and {first} share {counted(comparison.n, noun)}: too few to compare them."
    low, high = level_name(scale, 0), level_name(scale, -1)
    words = {
        "mae": ("misses by more", "misses by less"),
        "endpoint_recall": ("catches more of the ends", "catches fewer of the ends"),
        "spread_ratio": ("spreads its scores more", "spreads its scores less"),
        "mean_error": (f"scores nearer to {high}", f"scores nearer to {low}"),
    }
    found = [words[key][gap.sign < 0] for key in words if (gap := comparison.differences[key]).sign]
    cases = f"On the {counted(comparison.n, noun)} that both scored"
    if found:
        return f"{cases}, {second} {joined(found)} than {first}."
    return (
        f"{cases}, {second} does not clearly differ from {first}; their average misses could still be "
        f"{number(max_abs_bound(comparison.differences['mae']))} levels apart."
    )


def prompts(audit: ScoreAudit, first: str) -> str:
    """Whether a prompt removed the compression.

    That needs a clear gain in spread: losing the verdict alone may be only a wider interval.
    """
    changes = [change for change in audit.prompt_changes if change.first == first]
    result = audit.raters[first]
    if result.verdict != "compressed":
        others = [c.second for c in changes if audit.raters[c.second].verdict == "compressed"]
        brought = f" It does appear with {quoted(others)}." if others else ""
        return f"“{first}” {in_short(audit, result)}, so no compression was shown to begin with.{brought}"
    widened = [
        c.second
        for c in changes
        if not c.too_few and c.differences["spread_ratio"].above(0) and audit.raters[c.second].is_judged
    ]
    if removed := [name for name in widened if not audit.raters[name].spread_ratio.below(1)]:
        return (
            f"Yes: with {quoted(removed)} the scores spread clearly wider, and no compression is left to see."
        )
    if widened:
        return f"Only in part: with {quoted(widened)} the scores spread wider, but still less than the reference."
    return f"No prompt was shown to remove the compression of “{first}”."


def groups(name: str, result: RaterResult) -> str:
    """Which groups the rater treats differently, at the same reference score."""
    differing = {where: group for where, group in result.judged_groups().items() if differs(group)}
    if result.has_finding("subgroup_gap"):
        found = [
            f"scores {format_estimate(group.error_gap, signed, ' levels')} {where}"
            if group.error_gap.sign
            else f"misses by {format_estimate(group.mae_gap, signed, ' levels')} {where}"
            for where, group in differing.items()
            if not group.reference_noise
        ]
        return f"Against other cases of the same reference score, “{name}” {joined(found, 3)}."
    if noisy := [where for where, group in differing.items() if group.reference_noise]:
        return f"“{name}” stands apart from the reference {joined(noisy, 3)}, as a fair rater does from a noisy one."
    if not result.judged_groups():
        return f"No groups can be compared for “{name}”: they are too small, or their names could identify a person."
    return (
        f"At the same reference score, “{name}” shows no clear difference by {' or '.join(result.by_group)}."
    )


def differs(group: Subgroup) -> bool:
    """Whether the group's mean error or its average miss clearly differs from the rest's."""
    return bool(group.error_gap.sign or group.mae_gap.sign)
