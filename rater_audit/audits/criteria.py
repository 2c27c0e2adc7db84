"""Judges a finished audit of any kind against acceptance criteria. Nothing is run again."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

from audit_core.comparison.figures import AnyAudit
from audit_core.criteria import Criterion, Judgement, Status, matches, overall_status
from audit_core.errors import InputError
from audit_core.estimate import Estimate
from audit_core.scores.notices import MANY_UNSCORED
from audit_core.scores.replacement import FEWEST_MEMBERS
from audit_core.scores.results import RaterResult, ScoreAudit
from audit_core.scores.screening import chosen_cutoff, default_cutoff
from audit_core.swap.model import ModelAudit, ModelResult
from audit_core.swap.paired import NO_LEVEL, PairedAudit
from audit_core.swap.results import SwapAudit
from rater_audit.audits.measures import (
    Measurement,
    measurements,
    possible_measures,
    raters_of,
    right_names,
)
from rater_audit.audits.pairs import NO_LEVEL_GIVEN
from rater_audit.catalogue import FINDINGS, notice_entry
from rater_audit.files.spelling import find
from rater_audit.report.criteria_words import NAMED, unit_of
from rater_audit.report.gap_units import in_levels
from rater_audit.report.presenter import A
from rater_audit.report.swap.course import Course
from rater_audit.storage import read_file
from rater_audit.study.apply.paired import WITHOUT_A_LEVEL
from rater_audit.study.criteria import from_tables, read_criteria
from rater_audit.text import listed

CriteriaSource: TypeAlias = Path | str | Sequence[Mapping[str, Any]]
KINDS: dict[str, type] = {
    "scores": ScoreAudit,
    "clocks": ScoreAudit,
    "triage": SwapAudit,
    "paired": PairedAudit,
    "model": ModelAudit,
}
EXIT_STATUS: dict[Status, int] = {"pass": 0, "fail": 3, "undecided": 4}
_FOLLOW_THE_MEAN_GAP = ("net_gap", "by_threshold", "across_sites", "undertriage")
_UNSCORED = {NO_LEVEL, NO_LEVEL_GIVEN, *WITHOUT_A_LEVEL}  # reasons in `excluded`


def load_criteria(source: CriteriaSource | None, audit: str | None = None) -> tuple[Criterion, ...]:
    """Read criteria from a file or from mappings, and check their names before anything is run.

    `audit` is a key of `KINDS`. With any other, the measures of every kind are accepted.
    """
    if source is None:
        return ()
    if isinstance(source, Path | str):
        criteria = read_criteria(read_file(source), Path(source).name)
    else:
        criteria = from_tables(source, "the list of criteria")
    for criterion in criteria:
        _check(criterion, [KINDS[audit]] if audit in KINDS else list(KINDS.values()))
    return criteria


def with_criteria(audit: A, criteria: Sequence[Criterion] | None = None) -> A:
    """The audit with `criteria` judged in place of any it had. None judges its own again, as after a new cut-off."""
    criteria = criteria_of(audit) if criteria is None else tuple(dict.fromkeys(criteria))
    if not criteria and not audit.criteria:
        return audit
    every, judgements = measurements(audit), []
    for criterion in criteria:
        _check(criterion, [type(audit)])
        judgements += [_judge(audit, criterion, figure) for figure in _named(criterion, every)]
    return replace(audit, criteria=judgements)


def criteria_of(audit: AnyAudit) -> tuple[Criterion, ...]:
    """The criteria that the audit was judged against."""
    return tuple(dict.fromkeys(judgement.criterion for judgement in audit.criteria))


def offered_measures(audit: AnyAudit) -> list[str]:
    """The keys of the measures that a committee sets, among those that this audit has."""
    measured = {figure.measure for figure in measurements(audit) if figure.estimate.low is not None}
    if isinstance(audit, SwapAudit) and audit.interval != "fixed_rater":
        measured.discard("flip_rate")  # only an earlier release's emulator has one, and it is never judged
    urgent = f"by_threshold.{default_cutoff(audit.scale)}"
    keys = (key.replace("by_threshold.*", urgent) for key, named in NAMED.items() if named.side)
    return [key for key in keys if any(matches(key, measure) for measure in measured)]


def exit_status(audit: AnyAudit) -> int:
    """3 if any criterion fails, else 4 if any is undecided, else 0."""
    return EXIT_STATUS[overall_status(audit.criteria)]


def _check(criterion: Criterion, kinds: Sequence[type]) -> None:
    measure = criterion.measure
    names = [name for kind in kinds for name in possible_measures(kind)]
    in_full = [f"raters.*.{name}" for name in names] if {ScoreAudit, ModelAudit} & {*kinds} else []
    if not any(matches(name, measure) for name in [*names, *in_full]):
        raise InputError(f"There is no measure “{measure}”. {right_names(measure, names)}")
    largest = max(abs(criterion.at_least or 0), abs(criterion.at_most or 0))
    if unit_of(measure).factor > 1 and largest > 1:
        raise InputError(f"“{measure}” is a share, so its limits cannot exceed 1. Write 90% as 0.9.")


def _named(criterion: Criterion, every: list[Measurement]) -> list[Measurement]:
    """The figures that a criterion is about: one for each rater, and for each name that a `*` stands for."""
    raters = list(dict.fromkeys(figure.rater for figure in every if figure.rater is not None))
    if criterion.rater:
        if not (rater := find(criterion.rater, raters)):
            choices = f"The raters are {listed(raters)}." if raters else "Leave the rater out."
            raise InputError(f"This audit has no rater “{criterion.rater}”. {choices}")
        every = [figure for figure in every if figure.rater == rater]
    found = []
    for figure in every:
        measure = criterion.measure.removeprefix("raters.*.").removeprefix(f"raters.{figure.rater}.")
        if matches(measure, figure.measure):
            found.append(figure)
        elif figure.value is None and matches(f"{figure.measure}.*", measure):
            found.append(replace(figure, measure=measure))
    if not found:
        hint = right_names(criterion.measure, (f.measure for f in every if f.value is not None))
        if criterion.measure.startswith("calibrated"):
            hint = "Run it with calibration."
        raise InputError(f"This audit did not measure “{criterion.measure}”. {hint}")
    if criterion.measure.startswith("raters.") or all(figure.rater is None for figure in found):
        return found
    # A rater that lacks the figure, as when it could not be calibrated, must not pass by its absence.
    lacking = {figure.rater for figure in every} - {figure.rater for figure in found} - {None}
    return found + [
        Measurement(rater, criterion.measure, None, False) for rater in raters if rater in lacking
    ]


def doubts_about(audit: AnyAudit, rater: str | None) -> list[str]:
    """What lets no criterion pass for this rater, or for an audit that has none: a clause or a sentence for each."""
    if isinstance(audit, ModelAudit) and rater:  # whatever stops either of its two audits
        return doubts_about(audit.scores, rater) or (doubts_about(audit.gaps, rater) if audit.gaps else [])
    part = raters_of(audit).get(rater or "")
    notices = audit.notices
    if isinstance(part, PairedAudit):  # the whole lists every part's notices, under the part's name
        notices, audit = [notice for notice in notices if not notice.text.startswith("For “")], part
    notices = [*notices, *getattr(part, "notices", ())]
    doubts = [notice.text for notice in notices if notice_entry(notice.code).blocks_pass]
    if isinstance(audit, PairedAudit | SwapAudit):
        unscored = sum(count for reason, count in audit.excluded.items() if reason in _UNSCORED)
        scored = audit.compared if isinstance(audit, PairedAudit) else audit.pairs
        if unscored > MANY_UNSCORED * (unscored + scored):
            doubts.append("over a quarter of the cases have no level")
    elif isinstance(audit, ScoreAudit) and isinstance(part, RaterResult):
        if part.verdict == "uninformative" and not part.has_notice("uninformative_rater"):
            doubts.append("the rater is not shown to follow the reference")
        if part.unscored > MANY_UNSCORED * audit.cases and not part.has_notice("many_unscored"):
            doubts.append("over a quarter of the cases have no score")
    return doubts


def _judge(audit: AnyAudit, criterion: Criterion, figure: Measurement) -> Judgement:
    value, estimate, reason = figure.value, figure.estimate, ""
    status = criterion.status(estimate)
    if isinstance(value, int):  # a count is exact, however few the cases
        return Judgement(figure.measure, figure.rater, status, estimate, criterion)
    if doubt := _cannot_decide(audit, figure, estimate) or (
        status == "pass" and _cannot_pass(audit, criterion, figure)
    ):
        status, reason = "undecided", doubt
    elif (
        status != "fail"
        and isinstance(audit, SwapAudit)
        and (since := _by_the_latest_gap(audit, criterion, figure))
    ):
        status, reason = since
    elif isinstance(value, float):
        reason = "it has no interval, so its value is judged"
    more = None
    if status == "undecided" and not reason:
        more = criterion.more_cases(estimate, cases_in(audit, figure.rater))
    return Judgement(figure.measure, figure.rater, status, estimate, criterion, reason, more)


def _by_the_latest_gap(
    audit: SwapAudit, criterion: Criterion, figure: Measurement
) -> tuple[Status, str] | None:
    """The status and its reason, where a figure over the whole period must not stand for a gap that has moved."""
    groups = {
        f"attributes.{name}.groups.{label}.": (name, label)
        for name, attribute in audit.attributes.items()
        for label in attribute.groups
    }
    prefix = next((prefix for prefix in groups if figure.measure.startswith(prefix)), "")
    course, measure = Course(audit, *groups.get(prefix, ())), figure.measure.removeprefix(prefix)
    if measure == "mean_shift" and (course.moved or course.has_change):
        when, latest = course.latest()
        status = criterion.status(latest)
        if status == "fail" or (course.moved and status == "undecided"):
            size = "is not known" if latest.value is None else f"is {in_levels(latest)}"
            return status, f"this figure is for the whole period, and the gap {when} {size}"
    elif measure.partition(".")[0] in _FOLLOW_THE_MEAN_GAP and course.moved and not course.narrowed:
        return "undecided", "the mean gap clearly changed, and this figure is for the whole period"
    return None


def _cannot_decide(audit: AnyAudit, figure: Measurement, estimate: Estimate) -> str:
    """Why the figure's interval can neither pass nor fail; "" if it can."""
    if figure.too_few:
        return "there are too few cases"
    if estimate.low is None:
        return "it could not be measured" if estimate.value is None else "it has no interval"
    if not isinstance(audit, SwapAudit) or audit.interval == "fixed_rater":
        return ""
    if figure.measure.endswith("flip_rate"):
        return "an emulator's flip rate does not estimate how many patients were affected"
    if audit.interval == "conditional":
        return "the interval leaves out the uncertainty of training"
    return "an earlier estimator made this audit, so run it again" if audit.estimator == "additive" else ""


def _cannot_pass(audit: AnyAudit, criterion: Criterion, figure: Measurement) -> str:
    """Why a figure within its limits is no pass; "" if it is one."""
    part = raters_of(audit).get(figure.rater or "")
    if isinstance(part, ModelResult) and part.accuracy.verdict == "too_few":
        return "there are too few cases"
    blocking = [finding.text for finding in (part or audit).findings if FINDINGS[finding.code].blocks_pass]
    if doubts := [*blocking, *doubts_about(audit, figure.rater)]:
        return doubts[0].removesuffix(".")
    if isinstance(audit, ModelAudit):
        audit, figure = audit.scores, replace(figure, measure=figure.measure.removeprefix("accuracy."))
    if not (isinstance(audit, ScoreAudit) and figure.rater):
        return ""
    result = audit.raters[figure.rater]
    test = result.replacement
    if test and figure.measure.startswith("replacement.") and test.members_tested < FEWEST_MEMBERS:
        return f"the test needs {FEWEST_MEMBERS} members"
    if criterion.status(_with_unscored_as_misses(audit, result, figure)) != "pass":
        return "it does not pass if the unscored cases count as misses"
    return ""


def _with_unscored_as_misses(audit: ScoreAudit, result: RaterResult, figure: Measurement) -> Estimate:
    """A share of cases that were got right or missed, taken over the unscored ones too. Any other figure stays as it is."""
    scale = audit.scale
    levels = result.by_level if scale.worst == "low" else result.by_level[::-1]
    positive = 1 + scale.worst_first.index(scale.labels[chosen_cutoff(audit) - scale.low])
    among = {
        "exact": levels,
        "within_one": levels,
        "endpoint_recall": [levels[0], levels[-1]],
        "lowest.recall": result.by_level[:1],
        "highest.recall": result.by_level[-1:],
        "screening.sensitivity": levels[:positive],
        "screening.missed_per_1000": levels[:positive],
        "screening.specificity": levels[positive:],
    }.get(figure.measure, [])
    scored, unscored = sum(level.n for level in among), sum(level.unscored for level in among)
    if not unscored:
        return figure.estimate
    kept, screening = scored / (scored + unscored), result.screening
    if figure.measure == "screening.missed_per_1000" and screening:
        return figure.estimate.times(kept, 1000 * (screening.prevalence or 0) * (1 - kept))
    return figure.estimate.times(kept)


def cases_in(audit: AnyAudit, rater: str | None = None) -> int:
    """How many cases, items or visits were audited; with a `rater`, in that part of a paired table."""
    if isinstance(audit, PairedAudit):
        return audit.by.get(rater or "", audit).items
    return audit.pairs if isinstance(audit, SwapAudit) else audit.cases
