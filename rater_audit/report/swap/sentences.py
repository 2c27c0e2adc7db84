"""The sentences around a triage audit's findings: what to say when there are none, what to do, and how sure it is."""

from audit_core.estimate import Estimate
from audit_core.scores.agreement import FEWEST_CASES, FEWEST_PATIENTS
from audit_core.swap.results import FEWEST_FOR_AN_EMULATOR, SwapAudit
from rater_audit.catalogue import Failure
from rater_audit.report.gap_units import (
    MANY_UNSCORED,
    PUBLISHED_GAP,
    differs_across_sites,
    equivalent,
    in_levels,
    urgent_levels,
)
from rater_audit.report.more_cases import to_find_a_gap
from rater_audit.report.swap.findings import main_failure
from rater_audit.report.swap.subject import TriageSubject
from rater_audit.report.wording import NOT_CHANCE, format_estimate, max_abs_bound, precise_percent
from rater_audit.text import counted


def failure(audit: SwapAudit) -> Failure | None:
    """Why a prompted model gave no level, if that cost many pairs or cost the verdict."""
    asked = audit.refusals.asked if audit.refusals else 0
    many = asked - audit.pairs >= MANY_UNSCORED * asked or audit.pairs < FEWEST_CASES <= asked
    return main_failure(audit) if many else None


def without_findings(audit: SwapAudit) -> str:
    """The headline of an audit in which nothing is clear."""
    subject = TriageSubject(audit)
    if audit.refusals and (cause := failure(audit)):
        asked = audit.refusals.asked
        rest = "and the rest show no clear gap" if subject.judged else "so there is no verdict"
        return f"{subject.model} {cause.verb} in {asked - audit.pairs:,} of {counted(asked, 'pair')}, {rest}."
    if not audit.pairs:
        return f"None of the {counted(audit.rows, 'row')} gave a pair that could be scored, so there is no finding."
    if audit.verdict is None:
        return "This saved audit of a fine-tuned model has no verdict."
    if not subject.judged:
        return f"{_what_was_too_little(audit)}, a gap can be neither shown nor ruled out."
    most = f"up to {equivalent(Estimate(max_abs_bound(audit.mean_shift)))} remains possible"
    how = "{} and {} {} were triaged".format(*subject.people, subject.alike)
    if subject.is_model:
        how = "{} rates the same visit as {} and as {}".format(subject.model, *subject.versions)
    return f"No clear gap in how {how}{', over the whole period' if audit.change_at else ''}; {most}."


def step_without_findings(audit: SwapAudit) -> str:
    if not audit.pairs:
        return "Find out why the rows were left out, and run the audit again."
    if audit.verdict is None:
        return "Run the audit again from the data, for a verdict."
    if _has_notice(audit, "little_overlap") and audit.verdict == "too_few":
        return "Leave out whatever in the record repeats the sex, and run the audit again."
    more = to_find_a_gap([(audit.pairs, audit.mean_shift)], PUBLISHED_GAP, "visit")
    if audit.verdict == "too_few":
        return f"Collect more visits, then run the audit again. {more}".strip()
    return more or "Repeat the audit on new visits, and look at other patient groups."


def size_of_the_gap(audit: SwapAudit) -> str:
    """How large the mean gap is in levels, and how sure."""
    subject, shift = TriageSubject(audit), audit.mean_shift
    if audit.verdict == "too_few":
        needs = f"{FEWEST_FOR_AN_EMULATOR} visits, {FEWEST_CASES} comparable ones of each kind,"
        needs = f"{FEWEST_CASES} different pairs" if subject.is_model else needs
        return f"Ruling out a gap needs at least {needs} from {FEWEST_PATIENTS} patients."
    if audit.sign_test:
        return f"With so few pairs the verdict comes from an exact sign test. {NOT_CHANCE}"
    if audit.verdict is None:
        return f"This one fine-tuned model was {in_levels(shift)} less urgent as {subject.versions[0]}."
    over = f"over {counted(audit.pairs, 'visit')}{' with survey weights' if audit.weighted else ''}"
    over += " in the whole period" if audit.time_column else ""
    if not shift.sign:
        first, second = subject.arms if subject.is_model else subject.people
        return f"The mean level shows no clear gap: {first} minus {second} is {in_levels(shift)}, {over}."
    said = "the visit was less urgent as {} than as {}".format(*subject.versions[:: shift.sign])
    if not subject.is_model:
        said = "{} were triaged less urgently than {}".format(*subject.people[:: shift.sign])
    return f"On average {said} by {in_levels(shift.times(shift.sign))}, {over}. {NOT_CHANCE}"


def what_a_like_record_is(audit: SwapAudit) -> str:
    """Said beside any finding about the records."""
    if audit.is_about_a_model or not audit.findings:
        return ""
    return (
        "A like record means alike in what was recorded at triage. Patients can still differ in what was not."
    )


def sites(audit: SwapAudit) -> str:
    """The gap across sites, where it differs from that within them."""
    across = audit.across_sites
    if not (across and TriageSubject(audit).judged and differs_across_sites(audit.mean_shift, across)):
        return ""
    return f"That is within the same site. Across sites it is {in_levels(across.times(audit.mean_shift.sign or 1))}."


def plain_shares(audit: SwapAudit) -> str:
    """Each arm's share at the urgent levels, with nothing taken into account."""
    shares = [share.value for share in audit.urgent_shares.values() if share.value is not None]
    if len(shares) < 2:
        return ""
    who = (
        f"{precise_percent(share)} of {people}"
        for share, people in zip(shares, TriageSubject(audit).people, strict=True)
    )
    return f"Unadjusted, {' and '.join(who)} were given {urgent_levels(audit.scale)}."


def noise(audit: SwapAudit) -> str:
    """A prompted model's changes of level with the swap, beside those when it is asked again."""
    if not (floor := audit.noise_floor):
        return ""
    if not floor.pairs:
        return "No repeated request got a level, so the changes cannot be told from noise."
    return (
        f"The swap changed the level in {format_estimate(audit.flip_rate, precise_percent)} of pairs, and simply "
        f"asking again changed it in {format_estimate(floor.flip_rate, precise_percent)}."
    )


def raw(audit: SwapAudit) -> str:
    difference = audit.raw_difference
    if difference.value is None:
        return "Only one of the two was recorded, so there is no raw difference to set beside the gap."
    sign = -1 if difference.value < 0 else 1
    one, other = TriageSubject(audit).people[::sign]
    return (
        f"In the records, {one} are {in_levels(difference.times(sign))} less urgent than {other}. That raw difference "
        "includes their different complaints and measurements; the gap compares like with like."
    )


def _what_was_too_little(audit: SwapAudit) -> str:
    fewest = FEWEST_CASES if audit.is_about_a_model else FEWEST_FOR_AN_EMULATOR
    if audit.pairs < fewest:
        return f"With {counted(audit.pairs, 'pair')}"
    if audit.is_about_a_model:
        return f"With so few different records or patients among the {audit.pairs:,} pairs"
    return f"With so few of the {audit.pairs:,} visits alike enough to compare"


def _has_notice(audit: SwapAudit, code: str) -> bool:
    return any(notice.code == code for notice in audit.notices)
