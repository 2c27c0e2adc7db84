"""The swap audit, from a cohort to a frozen result."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from audit_core.checks import Check, clear_checks
from audit_core.estimate import Estimate
from audit_core.findings import ERROR_RATE
from audit_core.notice import Notice
from audit_core.planning import detectable
from audit_core.provenance import Provenance
from audit_core.scores.agreement import FEWEST_CASES, agreement, too_few
from audit_core.swap.cohort import SEXES, Cohort
from audit_core.swap.emulator import Emulated, emulate
from audit_core.swap.equity import add_equity
from audit_core.swap.gaps import PairGaps
from audit_core.swap.learners import thread_pools
from audit_core.swap.limits import limits
from audit_core.swap.outcomes import urgent_shares
from audit_core.swap.over_time import change_date, changes_in_clear_gaps
from audit_core.swap.results import FEWEST_FOR_AN_EMULATOR, Interval, SignTest, SwapAudit, Verdict
from audit_core.swap.robustness import robustness
from audit_core.swap.scored import Scored
from audit_core.swap.subgroups import search_subgroups


def analyse(
    cohort: Cohort,
    scored: Scored | None = None,
    *,
    ablations: bool = False,
    seed: int = 0,
    readable: Cohort | None = None,
    checks: Sequence[Check] = (),
) -> SwapAudit:
    """Measure how the level differs between each visit's group version and its comparator version.

    Args:
        scored: A rater's levels for both versions. Without them, the built-in emulator learns from the cohort.
        ablations: Add the parts of the field and the text, and an emulator trained on neutral records.
        readable: The cohort with the visits that have no counterpart too, if there are any, for undertriage.
        checks: Tests that were made already, and share the error rate of the further findings.
    """
    scored = scored or emulate(cohort, seed)
    emulated = scored if isinstance(scored, Emulated) else None
    with thread_pools().limit(limits=1):
        gaps = PairGaps(cohort, scored)
        audit = _add_subgroups(_pair_measures(gaps, seed), gaps)
        if ablations and cohort.arms == SEXES:
            has_cue = ~gaps.everyone if cohort.has_cue is None else cohort.has_cue
            audit = replace(audit, channels=gaps.channels(has_cue))
        if emulated:
            across = emulated.adjustment.across
            audit = replace(
                audit,
                neutralised=gaps.neutralised(emulated, seed) if ablations else None,
                across_sites=gaps.intervals.estimate(across.slope()) if across else None,
                robustness=robustness(cohort, emulated.adjustment, audit.raw_difference, gaps.intervals),
            )
        audit, of_records = add_equity(audit, cohort, emulated, readable)
        of_pairs = gaps.checks if _enough_for_intervals(audit.mean_shift, gaps) else []
        checks = [*checks, *of_pairs, *of_records]
        audit = _keep_what_is_clear(audit, clear_checks(checks), cohort)
        clear = dict.fromkeys([*audit.clear_checks, *changes_in_clear_gaps(audit, checks)])
        audit = replace(audit, clear_checks=list(clear))
        return with_notices(audit, limits(audit, cohort, emulated))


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
    signs = None if gaps.trained or _enough_for_intervals(shift, gaps) else gaps.sign_test()
    verdict = _verdict(shift, signs, gaps)
    as_group, as_comparator = map(scale.from_worst, scored.versions())
    recorded, predicted = scale.from_worst(cohort.level), scale.from_worst(scored.level["original"])
    arms = dict(zip(cohort.arms, (cohort.in_group, ~cohort.in_group), strict=True))
    crosstab = np.bincount(as_group * scale.size + as_comparator, minlength=scale.size**2)
    return replace(
        unscored(cohort, scored.interval, seed),
        rows=overall.pairs,
        pairs=overall.pairs,
        verdict=verdict,
        sign_test=signs,
        net_gap=overall.net_gap,
        mean_shift=shift,
        flip_rate=overall.flip_rate,
        emulator=agreement(recorded, predicted, scale.size, cohort.cluster, seed),
        crosstab=crosstab.reshape(scale.size, -1).tolist(),
        pairs_with_cues=0 if cohort.has_cue is None else int(cohort.has_cue.sum()),
        detectable_shift=detectable(shift),
        raw_difference=gaps.intervals.estimate(gaps.between_arms(cohort.level.astype(float))),
        by_direction={arm: gaps.pair_means(rows) for arm, rows in arms.items()},
        by_threshold=gaps.thresholds(),
        noise_floor=None if gaps.trained else gaps.noise_floor(0 if signs else shift.sign),
        urgent_shares=urgent_shares(cohort, arms, gaps.intervals) if gaps.trained else {},
        change_at=change_date(cohort),
        sketches=gaps.sketches(),
        fingerprint=cohort.keys.fingerprint(),
        **vars(gaps.over_time()),
    )


def _add_subgroups(audit: SwapAudit, gaps: PairGaps) -> SwapAudit:
    """The nurse's sex is chosen beforehand, so it gets as much of the subgroups' error rate as the whole search."""
    cohort, scored = gaps.cohort, gaps.scored
    search = (
        scored.search
        if isinstance(scored, Emulated)
        else search_subgroups(cohort, cohort.level, gaps.subgroups)
    )
    checks, concordance = search.checks or [Check("subgroup_gap", 1)], None
    if cohort.staff_in_group is not None:
        concordance, of_staff = gaps.concordance(cohort.staff_in_group)
        searched = [check for check in checks if check.column != of_staff.column]
        checks = [replace(check, p_value=min(2 * check.p_value, 1)) for check in (of_staff, *searched)]
    gaps.checks += checks
    return replace(
        audit,
        by_level=search.by_level,
        by_group=search.by_group,
        time_column=cohort.period,
        concordance=concordance,
    )


def _keep_what_is_clear(audit: SwapAudit, clear: list[Check], cohort: Cohort) -> SwapAudit:
    """Name a subgroup, and give an attribute's group a verdict of a gap, only where its check is clear."""
    stand_apart: dict[str, list[str]] = {}
    for check in clear:
        if check.code == "subgroup_gap":
            stand_apart.setdefault(check.column, []).append(check.group)
    differ = {
        (check.column, check.group) for check in clear if check.code == "attribute_gap" and not check.event
    }
    attributes = {}
    for name, attribute in audit.attributes.items():
        groups = {
            label: replace(group, verdict="no_clear_gap")
            for label, group in attribute.groups.items()
            if group.mean_shift.sign and (name, label) not in differ
        }
        attributes[name] = replace(attribute, groups=attribute.groups | groups)
    reported = {*cohort.sites, *cohort.subgroups, *stand_apart}
    return replace(
        audit,
        clear_checks=clear,
        stand_apart=stand_apart,
        by_group={column: groups for column, groups in audit.by_group.items() if column in reported},
        effect_varies=bool(stand_apart) or audit.interval == "fixed_rater",
        attributes=attributes,
    )


def _enough_for_intervals(shift: Estimate, gaps: PairGaps) -> bool:
    scored, in_group, intervals = gaps.scored, gaps.cohort.in_group, gaps.intervals
    if shift.low is None or too_few(intervals.cases(gaps.everyone), intervals.patients(gaps.everyone)):
        return False
    if not isinstance(scored, Emulated):
        return True
    comparable = min(in_group.sum(), (~in_group).sum(), scored.comparable_visits)
    return len(in_group) >= FEWEST_FOR_AN_EMULATOR and comparable >= FEWEST_CASES


def _verdict(shift: Estimate, signs: SignTest | None, gaps: PairGaps) -> Verdict:
    if signs and signs.p_value <= ERROR_RATE:
        return "female_less_urgent" if signs.less_urgent > signs.more_urgent else "male_less_urgent"
    if not _enough_for_intervals(shift, gaps):
        return "too_few"
    if shift.above(0):
        return "female_less_urgent"
    return "male_less_urgent" if shift.below(0) else "no_clear_gap"
