"""The swap audit, from a cohort to a frozen result."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from audit_core.checks import UNDERTRIAGE, Check, clear_checks
from audit_core.estimate import Estimate
from audit_core.findings import ERROR_RATE
from audit_core.notice import Notice
from audit_core.planning import detectable
from audit_core.provenance import Provenance
from audit_core.scores.agreement import FEWEST_CASES, agreement, too_few
from audit_core.swap.attributes import compare_attributes
from audit_core.swap.cohort import SEXES, Cohort
from audit_core.swap.emulator import Emulated, emulate
from audit_core.swap.features import build_design
from audit_core.swap.gaps import PairGaps
from audit_core.swap.learners import thread_pools
from audit_core.swap.limits import limits
from audit_core.swap.outcomes import Event, EventModel, undertriage, urgent_shares
from audit_core.swap.over_time import change_date, changes_in_clear_gaps
from audit_core.swap.partial import Adjustment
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
    with thread_pools().limit(limits=1):
        gaps = PairGaps(cohort, scored)
        audit = _add_subgroups(_pair_measures(gaps, seed), gaps)
        if ablations and cohort.arms == SEXES:
            audit = replace(audit, channels=gaps.channels())
        checks = [*checks, *(gaps.checks if _enough_for_intervals(audit.mean_shift, gaps) else [])]
        if isinstance(scored, Emulated):
            audit, of_records = _add_records(audit, gaps, scored.adjustment, readable)
            audit = replace(audit, neutralised=gaps.neutralised(scored, seed) if ablations else None)
            checks += of_records
        audit = _keep_what_is_clear(audit, checks, cohort)
        return with_notices(audit, limits(audit, cohort, scored))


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
    as_group, as_comparator = map(scale.from_worst, scored.versions())
    recorded, predicted = scale.from_worst(cohort.level), scale.from_worst(scored.level["original"])
    crosstab = np.bincount(as_group * scale.size + as_comparator, minlength=scale.size**2)
    return replace(
        unscored(cohort, scored.interval, seed),
        rows=overall.pairs,
        pairs=overall.pairs,
        verdict=_verdict(shift, signs, gaps),
        sign_test=signs,
        net_gap=overall.net_gap,
        mean_shift=shift,
        flip_rate=overall.flip_rate,
        emulator=agreement(recorded, predicted, scale.size, cohort.cluster, seed),
        crosstab=crosstab.reshape(scale.size, -1).tolist(),
        pairs_with_cues=0 if cohort.has_cue is None else int(cohort.has_cue.sum()),
        detectable_shift=detectable(shift),
        raw_difference=gaps.intervals.estimate(gaps.between_arms(cohort.level.astype(float))),
        by_direction={arm: gaps.pair_means(rows) for arm, rows in cohort.arm_rows.items()},
        by_threshold=gaps.thresholds(),
        noise_floor=None if gaps.trained else gaps.noise_floor(0 if signs else shift.sign),
        clustered_by=gaps.intervals.clustered_by,
        change_at=change_date(cohort),
        sketches=gaps.sketches(),
        fingerprint=cohort.keys.fingerprint(),
        **vars(gaps.over_time()),
    )


def _add_subgroups(audit: SwapAudit, gaps: PairGaps) -> SwapAudit:
    """The nurse's sex is chosen beforehand, so it gets as much of the subgroups' error rate as the whole search."""
    cohort, searched_already = gaps.cohort, gaps.scored.search if isinstance(gaps.scored, Emulated) else None
    search = searched_already or search_subgroups(cohort, cohort.level, gaps.subgroups)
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


def _add_records(
    audit: SwapAudit, gaps: PairGaps, adjustment: Adjustment, readable: Cohort | None
) -> tuple[SwapAudit, list[Check]]:
    """Add what describes the recorded levels: attributes, outcomes, undertriage and robustness; with their checks."""
    cohort, intervals, seed = gaps.cohort, gaps.intervals, audit.seed
    events = {name: Event(values, cohort.level) for name, values in cohort.outcomes.items()}
    if (missed := undertriage(cohort)) and (cohort.attributes or not readable):
        events[UNDERTRIAGE] = missed
    models = {name: EventModel(event, adjustment.fit.design, cohort, seed) for name, event in events.items()}
    attributes, checks = compare_attributes(cohort, adjustment, models, seed)
    if readable and (missed := undertriage(readable)):
        models[UNDERTRIAGE] = EventModel(missed, build_design(readable), readable, seed)
    rates = {}
    for name, model in models.items():
        rates[name], p_value = model.rates()
        of_outcome = Check("outcome_gap", min(p_value * len(cohort.outcomes), 1), event=name)
        checks.append(of_outcome if name in cohort.outcomes else Check("undertriage_gap", p_value))
    return replace(
        audit,
        attributes=attributes,
        outcomes={name: rates[name] for name in cohort.outcomes},
        undertriage=None if cohort.expert is None else rates[UNDERTRIAGE],
        urgent_shares=urgent_shares(cohort, cohort.arm_rows, intervals),
        across_sites=intervals.estimate(adjustment.across.slope()) if adjustment.across else None,
        robustness=robustness(cohort, adjustment, audit.raw_difference, intervals),
    ), checks


def _keep_what_is_clear(audit: SwapAudit, checks: list[Check], cohort: Cohort) -> SwapAudit:
    """Name a subgroup, and give an attribute's group a verdict of a gap, only where its check is clear."""
    clear, stand_apart = clear_checks(checks), dict[str, list[str]]()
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
    audit = replace(audit, attributes=attributes)
    reported = {*cohort.sites, *cohort.subgroups, *stand_apart}
    return replace(
        audit,
        clear_checks=list(dict.fromkeys([*clear, *changes_in_clear_gaps(audit, checks)])),
        stand_apart=stand_apart,
        by_group={column: groups for column, groups in audit.by_group.items() if column in reported},
        effect_varies=bool(stand_apart) or audit.interval == "fixed_rater",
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
    verdicts: dict[int, Verdict] = {1: "female_less_urgent", -1: "male_less_urgent", 0: "no_clear_gap"}
    return verdicts[shift.sign]
