"""Each rater's review rule at the reader's targets, what it costs and misses, and the mapping that carries it."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from audit_core.arrays import Floats, Ints, Mask
from audit_core.estimate import Estimate, difference
from audit_core.scale import Scale, nearest_level
from audit_core.scores.calibrate import calibrate
from audit_core.scores.measures import share
from audit_core.scores.ratings import Ratings, clip_overshoot
from audit_core.scores.resample import Bootstrap
from audit_core.scores.results import CalibrationMap, Method, Review, ReviewRule, ScoreAudit, Tradeoff
from audit_core.scores.review_rule import (
    ACTIONS,
    CLEAR,
    MOST_DIGITS,
    REFER,
    REVIEW,
    RuleFitter,
    Side,
    Thresholds,
    fewest_cases,
)
from audit_core.scores.screening import chosen_cutoff, errors_per_1000
from audit_core.scores.words import cases_in_words, past_cutoff

_OTHER_TARGETS = (0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.98, 0.99)


def review(audit: ScoreAudit, name: str, prevalence: float) -> Review | None:
    """The rule for a rater at this prevalence; None unless the view has both targets."""
    sensitivity, specificity = audit.view.review_sensitivity, audit.view.review_specificity
    if sensitivity is None or specificity is None:
        return None
    if (cutoff := known_cutoff(audit)) is None:
        unknown = (
            "which scores mean a referral: choose the cut-off"
            if audit.direction_known
            else "which end of the scale is worse"
        )
        return Review(limits=[f"There is no review rule, since it is not known {unknown}."])
    if name not in audit.positions.raters:
        return Review(limits=["There is no review rule, since this audit holds no single scores."])
    scale, positions, sign = audit.scale, audit.positions, _sign(audit.scale)
    level = scale.low + nearest_level(positions.reference_offsets, scale.size)
    ill, severity = sign * level >= sign * cutoff, _severity(_finest_scores(audit, name), scale)
    fitter = RuleFitter(severity, ill, positions.cluster, own_cut=sign * cutoff - 0.5)
    held_out = {
        target: fitter.thresholds(target, specificity, held_out=True).actions(severity)
        for target in sorted({*_OTHER_TARGETS, sensitivity})
    }
    clear, refer, one_cut = fitter.thresholds(sensitivity, specificity)
    edges = (float(sign * edge) + 0.0 if np.isfinite(edge) else None for edge in (clear, refer))
    side = past_cutoff(audit, cutoff)
    limits = (
        _too_few(audit, fitter.ill, sensitivity, "No score clears a case: to catch", f"at {side}"),
        _too_few(
            audit, fitter.healthy, specificity, "No score refers a case: to clear", "milder than the cut-off"
        ),
    )
    return replace(
        _held_out_figures(audit, ill, held_out[sensitivity], prevalence),
        rule=ReviewRule(*edges, bool(one_cut), cutoff, sensitivity, specificity),  # type: ignore[arg-type, call-arg]
        limits=list(filter(None, limits)),
        tradeoff=[
            _tradeoff(target, ill, actions, prevalence)
            for target, actions in held_out.items()
            if ill.any() and not ill.all()
        ],
    )


def known_cutoff(audit: ScoreAudit) -> int | None:
    """The cut-off, if it was chosen or is a convention. “The worse half” is too much of a guess to clear patients by."""
    conventional = audit.triage or audit.scale.size in (2, 6)
    known = audit.direction_known and (audit.view.cutoff is not None or conventional)
    return chosen_cutoff(audit) if known else None


def apply_rule(rule: ReviewRule, scale: Scale, scores: ArrayLike) -> np.ndarray:
    """Each score's action: `refer`, `review` or `clear`. One that is missing or outside the scale is reviewed."""
    scores, sign = clip_overshoot(np.asarray(scores, dtype=float), scale), _sign(scale)
    clear = -np.inf if rule.clear_past is None else sign * rule.clear_past
    refer = np.inf if rule.refer_past is None else sign * rule.refer_past
    thresholds = Thresholds(np.array(clear), np.array(refer), np.array(rule.one_cut))
    return np.array(ACTIONS)[thresholds.actions(_severity(scores, scale))]


def is_in_order(rule: ReviewRule, scale: Scale) -> bool:
    """Whether the thresholds are on the scale, and no score is both cleared and referred."""
    edges = [edge for edge in (rule.clear_past, rule.refer_past) if edge is not None]
    return bool(np.all(scale.offsets(edges) >= 0) and np.all(_sign(scale) * np.diff(edges) >= 0))


def mapping_with_rule(audit: ScoreAudit, name: str, method: Method) -> CalibrationMap | None:
    """What a mapping file holds: a rater's calibration, and its review rule if it has one.

    Where the audit has no calibration of the very scores that the rule takes, one is fitted. None if none can be.
    """
    result, positions, scale = audit.raters[name], audit.positions, audit.scale
    calibrated = result.calibrated if method == "quantile" else result.calibrated_isotonic
    mapping = calibrated.calibration.mapping if calibrated and calibrated.calibration else None
    if not (result.review and result.review.rule):
        return mapping
    expected = name in positions.expected_levels
    if not mapping or expected != (mapping.takes == "expected level"):
        scores = {name: _finest_scores(audit, name)}
        ratings = Ratings(scale, positions.reference_offsets + scale.low, scores, scores if expected else {})
        if not (fitted := calibrate(ratings, name, method, audit.seed)):
            return None
        mapping = fitted[0]
    return replace(mapping, scale=scale, review=result.review.rule)


def _finest_scores(audit: ScoreAudit, name: str) -> Floats:
    """The rater's expected levels if it has any, else its scores; NaN for none."""
    offsets = np.array(audit.positions.expected_levels.get(name, audit.positions.raters[name]), float)
    return np.where(offsets >= 0, offsets + audit.scale.low, np.nan)


def _sign(scale: Scale) -> int:
    return 1 if scale.worst == "high" else -1


def _severity(scores: Floats, scale: Scale) -> Floats:
    return np.where(scale.offsets(scores) >= 0, _sign(scale) * scores, np.nan).round(MOST_DIGITS)


def _too_few(audit: ScoreAudit, side: Side, target: float, opening: str, which: str) -> str:
    """Why one side of the rule promises nothing; "" if it has the cases for its target."""
    if side.independent >= (needed := fewest_cases(target)):
        return ""
    has = f"the rater scored {side.cases:,}"
    if side.independent < side.cases:
        has += f", which count as {side.independent:,} because they are not all independent"
    takes = f"it takes {cases_in_words(audit, needed)} {which}"
    return f"{opening} {100 * target:g}% with 95% confidence {takes}, and {has}."


def _held_out_figures(audit: ScoreAudit, ill: Mask, actions: Ints, prevalence: float) -> Review:
    """A reviewed case counts as decided rightly, since the clinician is taken to agree with the reference."""
    sample = Bootstrap([ill, actions], len(ACTIONS), audit.positions.clusters, audit.seed)
    is_ill, action = sample.distinct[0] > 0, sample.distinct[1]

    def among(cases: Mask, hits: Mask) -> Estimate:
        return share(sample, sample.total(cases & hits), sample.total(cases))

    reviewed = among(np.ones(len(action), bool), action == REVIEW)
    if audit.view.prevalence is not None:  # the weighted sum of two independent shares
        of_ill, of_healthy = (among(side, action == REVIEW) for side in (is_ill, ~is_ill))
        reviewed = difference(of_healthy.times(prevalence - 1), of_ill.times(prevalence))
    sensitivity, specificity = among(is_ill, action != CLEAR), among(~is_ill, action != REFER)
    return Review(reviewed, sensitivity, specificity, *errors_per_1000(sensitivity, specificity, prevalence))


def _tradeoff(target: float, ill: Mask, actions: Ints, prevalence: float) -> Tradeoff:
    of_ill, of_healthy = (np.mean(actions[side] == REVIEW) for side in (ill, ~ill))
    reviewed = prevalence * of_ill + (1 - prevalence) * of_healthy
    return Tradeoff(target, float(reviewed), float(1000 * prevalence * np.mean(actions[ill] == CLEAR)))
