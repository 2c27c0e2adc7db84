"""What is clear about each rater: its findings and its verdict, from the figures of a finished audit.

The rules are in docs/methods-scores.md. Each sentence compares the rater with this reference, so it stays true
if the reference is noisy. Only a rater that is shown to be at fault is said to avoid the ends.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from audit_core.estimate import Estimate
from audit_core.findings import ERROR_RATE, Finding, FindingCode, clear_by_holm, harm_rank
from audit_core.scores.results import RaterResult, ScaleEnd, ScoreAudit, Subgroup, Verdict
from audit_core.scores.screening import chosen_cutoff, cut_at
from audit_core.scores.words import (
    cases_in_words,
    end_meanings,
    end_use,
    level_name,
    past_cutoff,
    worst_level,
)

MOST_LEVELS_FOR_RECALL = 11  # on a longer scale, hardly any rater gives the worst level exactly
SMALL_SHIFT = 0.2  # of a level, on a scale of up to six
_FIXED_VERDICTS = ("too_few", "uninformative", "compressed")


def with_findings(audit: ScoreAudit, raters: dict[str, RaterResult]) -> dict[str, RaterResult]:
    """These raters with their findings and verdicts.

    One rater is tested at 5% for its verdict, and at another 5% for all its further findings. Several raters divide
    one 5% among them, by Holm's rule: four fifths for `shift`, and one fifth for the further findings. Their
    narrowness must be clear among all of them too.
    """
    judged = {name: r for name, r in raters.items() if r.is_judged}
    shift_rate, further_rate = (
        (0.8 * ERROR_RATE, 0.2 * ERROR_RATE) if len(judged) > 1 else (ERROR_RATE, ERROR_RATE)
    )
    narrow = clear_by_holm({name: result.spread_ratio.p_value(1) for name, result in judged.items()})
    by_chance = [name for name in judged if judged[name].verdict == "compressed" and name not in narrow]
    judged |= {name: replace(judged[name], verdict="no_clear_bias") for name in by_chance}
    shifted = clear_by_holm(
        {name: _shift_p_value(result.mean_error, len(judged)) for name, result in judged.items()}, shift_rate
    )
    further = {
        (name, finding): p for name, r in judged.items() for finding, p in _further_tests(audit, name, r)
    }
    clear, results = clear_by_holm(further, further_rate), {}
    for name, result in (raters | judged).items():
        found = [finding for rater, finding in further if rater == name and (rater, finding) in clear]
        if result.verdict == "compressed":
            found.insert(0, _compressed(audit, name, result))
        elif name in shifted:
            found.append(_shift(audit, name, result))
        if missed := _misses_past_cutoff(audit, name, result):
            found.insert(0, missed)
        elif missed := _misses_worst_level(audit, name, result):
            found.insert(int(result.verdict == "compressed"), missed)  # of which it is then a part
        results[name] = replace(result, findings=found, verdict=_verdict(result, found))
    return results


def ranked_findings(audit: ScoreAudit) -> list[tuple[str, Finding]]:
    """Every rater's findings with its name, by harm and then by size.

    A `compressed` that stands before its rater's `misses_worst` does that harm, and takes that rank.
    """
    keyed = []
    for name, result in audit.raters.items():
        for place, finding in enumerate(result.findings):
            harm = min((later.code for later in result.findings[place:]), key=harm_rank)
            keyed.append(((harm_rank(harm), _mildness(audit, result, harm)), name, finding))
    return [(name, finding) for _, name, finding in sorted(keyed, key=lambda entry: entry[0])]


def at_fault(audit: ScoreAudit, result: RaterResult) -> bool:
    """Whether it is shown that a narrow rater is narrower than the truth, and not only than a noisy reference.

    A panel allows for its own noise. Against one reference, a rater without a pull has a reverse slope of at most 1,
    and a squared spread ratio of at least the reference's reliability. Nor does noise shift the mean far.
    """
    reliability = audit.view.reference_reliability
    under_reliability = reliability is not None and result.spread_ratio.below(reliability**0.5)
    leans = result.verdict != "compressed" and result.mean_error.sign != 0 and not small_shift(audit, result)
    return audit.allows_for_noise or leans or result.reverse_slope.above(1) or under_reliability


def small_shift(audit: ScoreAudit, result: RaterResult) -> bool:
    """Whether the mean error is under a fifth of a level, or in proportion on a long scale."""
    return abs(result.mean_error.value or 0) < SMALL_SHIFT * max(1, (audit.scale.size - 1) / 5)


def matters(audit: ScoreAudit, result: RaterResult) -> bool:
    """Whether the rater has any finding other than a small shift."""
    return any(finding.code != "shift" or not small_shift(audit, result) for finding in result.findings)


def _shift_p_value(error: Estimate, raters: int) -> float:
    """Among several raters the test reaches far into the tail, where one bootstrap bound is too unsteady a guide.

    The shift must then be clear by the interval's whole width too.
    """
    if raters == 1 or error.value is None or error.low is None or error.high is None:
        return error.p_value(0)
    half_width = (error.high - error.low) / 2
    return max(
        error.p_value(0), Estimate(error.value, error.value - half_width, error.value + half_width).p_value(0)
    )


def _verdict(result: RaterResult, found: list[Finding]) -> Verdict:
    codes = {finding.code for finding in found}
    if result.verdict in _FIXED_VERDICTS:
        return result.verdict
    if "misses_worst" in codes:
        return "misses_worst"
    if "shift" in codes:
        return "shifted_up" if result.mean_error.above(0) else "shifted_down"
    return "no_clear_bias"


def _mildness(audit: ScoreAudit, result: RaterResult, code: FindingCode) -> tuple[float, ...]:
    """Orders findings of one kind, the gravest first. Missing most cases past the cut-off is graver than at one level."""
    if code == "misses_worst":
        sensitivity = cut_at(result, audit.scale, chosen_cutoff(audit))[1]
        return min(sensitivity.high or 0, 0.5), result.end(audit.scale.worst).recall.value or 0
    return (-abs(result.mean_error.value or 0) if code == "shift" else result.spread_ratio.value or 0,)


def _misses_past_cutoff(audit: ScoreAudit, name: str, result: RaterResult) -> Finding | None:
    """The upper bound of sensitivity is under one half, at a cut-off that takes in more than the worst level."""
    cutoff = chosen_cutoff(audit)
    cases, sensitivity, _ = cut_at(result, audit.scale, cutoff)
    worst_alone = cutoff in (audit.scale.low, audit.scale.high) and audit.scale.size <= MOST_LEVELS_FOR_RECALL
    if worst_alone or not sensitivity.below(0.5):
        return None
    hits = round((sensitivity.value or 0) * cases)
    return _misses(audit, name, result, "missed", f"level {past_cutoff(audit, cutoff)}", hits, cases)


def _misses_worst_level(audit: ScoreAudit, name: str, result: RaterResult) -> Finding | None:
    """The upper bound of the worst level's recall is under one half."""
    end = result.end(audit.scale.worst)
    if (
        audit.scale.size > MOST_LEVELS_FOR_RECALL
        or result.has_notice("past_the_ends")
        or not end.recall.below(0.5)
    ):
        return None
    # Not "missed", since a case that is one level too mild may still be referred.
    return _misses(audit, name, result, "gave a milder level to", worst_level(audit), *result.caught(end))


def _misses(
    audit: ScoreAudit, name: str, result: RaterResult, did: str, levels: str, hits: int, cases: int
) -> Finding | None:
    if not audit.direction_known or result.verdict == "too_few":
        return None
    who = f"“{name}”"
    if result.verdict == "uninformative" and not result.constant_reference:
        who += " is not shown to follow the reference: it"
    among = f"{cases - hits:,} of the {cases_in_words(audit, cases)}"
    return Finding("misses_worst", f"{who} {did} {among} that the reference put at {levels}.")


def _compressed(audit: ScoreAudit, name: str, result: RaterResult) -> Finding:
    labels, own, theirs = zip(
        *(end_use(result, result.end(end), audit.scale) for end in ("low", "high")), strict=True
    )
    claim = "avoids the ends of the scale"
    if not at_fault(audit, result):
        claim = "gives the ends of the scale less often than the reference"
    given = f"it put {cases_in_words(audit, sum(own))} at level {' or '.join(labels)}"
    return Finding(
        "compressed", f"“{name}” {claim}: {given}, where {_reference(audit)} put {sum(theirs):,.0f}."
    )


def _shift(audit: ScoreAudit, name: str, result: RaterResult) -> Finding:
    upward, meanings = result.mean_error.above(0), end_meanings(audit)
    toward = f"toward {level_name(audit.scale, -1 if upward else 0)}"
    if meanings:
        term = {"less urgent": " (undertriage)", "more urgent": " (overtriage)"}.get(meanings[upward], "")
        toward += f", the {meanings[upward]} end{term},"
    slightly, size = "slightly " * small_shift(audit, result), _levels(result.mean_error.value)
    return Finding("shift", f"“{name}” leans {slightly}{toward} by {size} on average.")


def _further_tests(audit: ScoreAudit, name: str, result: RaterResult) -> Iterator[tuple[Finding, float]]:
    """Each further finding that this rater could have, with its p-value."""
    # Noisy members give an end more often than a perfect rater does, so against a panel the slope must be low too.
    may_be_narrow = not audit.allows_for_noise or result.slope.below(1)
    if result.verdict != "compressed" and may_be_narrow and not result.has_notice("past_the_ends"):
        for end in (result.lowest, result.highest):
            if end.p_value is not None:
                yield _avoids_one_end(audit, name, result, end), end.p_value
    groups = {where: g for where, g in result.judged_groups().items() if not g.reference_noise}
    if groups:  # their intervals already share one error rate, so the surest gap stands for all
        where = min(groups, key=lambda where: _p_value(groups[where]))
        yield _subgroup_gap(audit, name, where, groups[where]), _p_value(groups[where])


def _avoids_one_end(audit: ScoreAudit, name: str, result: RaterResult, end: ScaleEnd) -> Finding:
    scale, (own, theirs) = audit.scale, result.level_counts()
    inward = range(scale.size)[:: 1 if end is result.lowest else -1]
    never = sorted(takewhile(lambda place: not own[place], inward))
    if len(never) >= end.pooled_levels and (cases := sum(theirs[place] for place in never)):
        ends = dict.fromkeys(level_name(scale, place) for place in (never[0], never[-1]))
        levels = (" or " if len(never) == 2 else "–").join(ends)
        text = f"never gave level {levels}, which {_reference(audit)} gave to {cases_in_words(audit, cases)}"
    else:
        levels, given, cases = end_use(result, end, scale)
        text = f"gave level {levels} less often than {_reference(audit)}: to {cases_in_words(audit, given)} against {cases:,.0f}"
    return Finding("avoids_one_end", f"“{name}” {text}.")


def _subgroup_gap(audit: ScoreAudit, name: str, where: str, group: Subgroup) -> Finding:
    if sign := group.error_gap.sign:
        gap = f"scores {_levels(group.error_gap.value)} nearer to {level_name(audit.scale, -1 if sign > 0 else 0)}"
    else:
        gap = f"misses by {_levels(group.mae_gap.value)} {'more' if group.mae_gap.sign > 0 else 'less'}"
    return Finding("subgroup_gap", f"At the same reference score, “{name}” {gap} {where} than elsewhere.")


def _p_value(group: Subgroup) -> float:
    return min(group.error_gap.p_value(0), group.mae_gap.p_value(0))


def _reference(audit: ScoreAudit) -> str:
    """Whose counts a rater's are set against."""
    return "the panel's average member" if audit.allows_for_noise else "the reference"


def _levels(difference: float | None) -> str:
    size = abs(difference or 0)
    return f"{size:.2f} levels" if size >= 0.01 else f"{size:.3f} levels"
