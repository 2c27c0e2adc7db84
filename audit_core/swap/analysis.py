"""The swap audit, from a cohort to a frozen result."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from audit_core.estimate import Estimate
from audit_core.notice import Notice
from audit_core.planning import detectable
from audit_core.provenance import Provenance
from audit_core.scores.agreement import FEWEST_CASES, FEWEST_PATIENTS, agreement
from audit_core.swap.attributes import AttributeReview
from audit_core.swap.cautions import cautions
from audit_core.swap.cohort import SEXES, Cohort
from audit_core.swap.emulator import Emulated, emulate
from audit_core.swap.gaps import PairGaps
from audit_core.swap.learners import thread_pools
from audit_core.swap.outcomes import Event, compare_arms, undertriage
from audit_core.swap.results import FEWEST_FOR_AN_EMULATOR, Interval, SwapAudit, Verdict
from audit_core.swap.robustness import robustness
from audit_core.swap.scored import Scored
from audit_core.swap.subgroups import search_subgroups


def analyse(
    cohort: Cohort,
    scored: Scored | None = None,
    emulated: Emulated | None = None,
    *,
    ablations: bool = False,
    seed: int = 0,
) -> SwapAudit:
    """Measure how the level differs between each visit's group version and its comparator version.

    `scored` holds a rater's levels for both versions; without it, the built-in emulator learns them from
    the cohort. `emulated` is that emulator's fit, where it has been made already. `ablations` adds the parts
    of the field and the text, and the comparison with an emulator trained on neutral records.
    """
    if scored is None:
        emulated = emulated or emulate(cohort, seed)
        scored = emulated
    with thread_pools().limit(limits=1):
        gaps = PairGaps(cohort, scored)
        audit = _subgroups(_pair_measures(gaps, seed), gaps)
        if ablations and cohort.arms == SEXES:
            has_cue = ~gaps.everyone if cohort.has_cue is None else cohort.has_cue
            audit = replace(audit, channels=gaps.channels(has_cue))
        if ablations and emulated:
            audit = replace(audit, neutralised=gaps.neutralised(emulated, seed))
        if isinstance(scored, Emulated):
            across = scored.adjustment.across
            audit = replace(
                audit,
                across_sites=gaps.intervals.estimate(across.slope()) if across else None,
                robustness=robustness(cohort, scored.adjustment, audit.raw_difference, gaps.intervals),
            )
        audit = _equity(audit, cohort, emulated)
        return with_notices(audit, cautions(audit, cohort, emulated))


def unscored(cohort: Cohort, interval: Interval, seed: int) -> SwapAudit:
    """The result when no pair could be scored."""
    nobody = np.zeros(0, np.int64)
    return SwapAudit(
        rows=0,
        pairs=0,
        excluded={},
        verdict="too_few",
        net_gap=Estimate(),
        mean_shift=Estimate(),
        flip_rate=Estimate(),
        emulator=agreement(nobody, nobody, cohort.scale.size, None, seed),
        rater="builtin",
        interval=interval,
        scale=cohort.scale,
        arms=cohort.arms,
        seed=seed,
        provenance=Provenance(),
        estimator="cross_fitted",
        names=cohort.names,
        weighted=cohort.survey_weight is not None,
    )


def with_notices(audit: SwapAudit, notices: Sequence[Notice]) -> SwapAudit:
    """The audit with `notices` put before its own, and `warnings` filled from them all."""
    every = [*notices, *audit.notices]
    return replace(audit, notices=every, warnings=[notice.text for notice in every])


def _pair_measures(gaps: PairGaps, seed: int) -> SwapAudit:
    cohort, scored, scale = gaps.cohort, gaps.scored, gaps.cohort.scale
    overall, shift = gaps.pair_means(gaps.everyone), gaps.mean_shift()
    as_group, as_comparator = map(scale.from_worst, scored.versions())
    recorded, predicted = scale.from_worst(cohort.level), scale.from_worst(scored.level["original"])
    crosstab = np.bincount(as_group * scale.size + as_comparator, minlength=scale.size**2)
    return replace(
        unscored(cohort, scored.interval, seed),
        rows=overall.pairs,
        pairs=overall.pairs,
        verdict=_verdict(shift, gaps),
        net_gap=overall.net_gap,
        mean_shift=shift,
        flip_rate=overall.flip_rate,
        emulator=agreement(recorded, predicted, scale.size, cohort.cluster, seed),
        crosstab=crosstab.reshape(scale.size, -1).tolist(),
        pairs_with_cues=0 if cohort.has_cue is None else int(cohort.has_cue.sum()),
        detectable_shift=None if scored.interval == "conditional" else detectable(shift),
        raw_difference=gaps.intervals.estimate(gaps.between_arms(cohort.level.astype(float))),
        by_direction=dict(
            zip(cohort.arms, map(gaps.pair_means, (cohort.in_group, ~cohort.in_group)), strict=True)
        ),
        by_threshold=gaps.thresholds(),
        noise_floor=None if gaps.trained else gaps.noise_floor(),
    )


def _subgroups(audit: SwapAudit, gaps: PairGaps) -> SwapAudit:
    cohort, scored = gaps.cohort, gaps.scored
    if isinstance(scored, Emulated):
        search = scored.search
    else:
        search = search_subgroups(cohort, cohort.level, gaps.within, gaps.intervals, gaps.trained)
    return replace(
        audit,
        by_level=search.by_level,
        by_group=search.by_group,
        stand_apart={} if audit.verdict in (None, "too_few") else search.stand_apart,
        effect_varies=bool(search.stand_apart) or not isinstance(scored, Emulated),
        time_column=cohort.period,
        concordance=None if cohort.staff_in_group is None else gaps.concordance(cohort.staff_in_group),
    )


def _equity(audit: SwapAudit, cohort: Cohort, emulated: Emulated | None) -> SwapAudit:
    """Add attribute, outcome and undertriage comparisons."""
    adjustment = None
    if cohort.attributes and len(cohort.level) >= FEWEST_FOR_AN_EMULATOR:
        adjustment = (emulated or emulate(cohort, audit.seed)).adjustment
    events = {name: Event(values, cohort.level) for name, values in cohort.outcomes.items()}
    review, missed = AttributeReview(cohort, audit.seed), undertriage(cohort)
    return replace(
        audit,
        attributes={name: review.attribute(name, adjustment) for name in cohort.attributes},
        outcomes={name: compare_arms(event, cohort, audit.seed) for name, event in events.items()},
        undertriage=compare_arms(missed, cohort, audit.seed) if missed else None,
    )


def _verdict(shift: Estimate, gaps: PairGaps) -> Verdict | None:
    scored, in_group = gaps.scored, gaps.cohort.in_group
    if scored.interval == "conditional":
        return None
    enough = len(in_group) >= FEWEST_CASES
    if isinstance(scored, Emulated):
        # 2Σv² is the harmonic mean of the two arms' sizes, less the visits whose record gives their arm away.
        comparable = min(in_group.sum(), (~in_group).sum(), 2 * (scored.residuals.group**2).sum())
        enough = len(in_group) >= FEWEST_FOR_AN_EMULATOR and comparable >= FEWEST_CASES
    if not enough or shift.low is None or gaps.intervals.patients(gaps.everyone) < FEWEST_PATIENTS:
        return "too_few"
    if shift.above(0):
        return "female_less_urgent"
    return "male_less_urgent" if shift.below(0) else "no_clear_gap"
