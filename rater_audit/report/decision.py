"""The acceptance criteria of any audit: the decision in a sentence, a table and a picture for each criterion."""

from collections import Counter
from collections.abc import Callable, Sequence

import pandas as pd

from audit_core.criteria import Criterion, Judgement, Status, overall_status
from rater_audit.report.blocks import Chart, Column, Grid, Row, Section, Text, in_rows
from rater_audit.report.plots import GREEN, GREY, RED, Facet, Forest
from rater_audit.report.wording import INTERVALS, MEASURES, format_estimate, number, quoted

RULE = "A criterion passes or fails only when its whole 95% interval does."
TITLES = {key: measure.title for key, measure in MEASURES.items()} | {
    "lowest.recall": "Lowest scores caught",
    "highest.recall": "Highest scores caught",
    "screening.sensitivity": "Sensitivity",
    "screening.specificity": "Specificity",
    "review.share_reviewed": "Share that a clinician checks",
    "review.sensitivity": "Sensitivity with review",
    "review.specificity": "Specificity with review",
    "unscored": "Cases without a score",
    "mean_shift": "Gap in levels",
    "net_gap": "Net share less urgent",
    "flip_rate": "Share whose level changes",
    "undertriage": "Undertriage",
    "overtriage": "Overtriage",
    "accuracy.screening.sensitivity": "Urgent patients caught",
    "attributes.*.groups.*.mean_shift": "Each group's gap in levels",
}
_SHARES = {key for key, measure in MEASURES.items() if measure.is_share} | {
    *("recall", "rater_use", "reference_use", "sensitivity", "specificity", "winning_rate"),
    *("advantage_probability", "net_gap", "flip_rate", "gap", "gap_at_same_level"),
    *("undertriage", "overtriage", "share_reviewed"),
}
_PLACES: dict[Status, int] = {"pass": GREEN, "fail": RED, "undecided": GREY}
_VERBS = {
    "pass": ("passes", "pass"),
    "fail": ("fails", "fail"),
    "undecided": ("is undecided", "are undecided"),
}
_WORST_FIRST = ("fail", "undecided", "pass")
MOST_CHARTS = 6


def is_share(measure: str) -> bool:
    """Whether the measure is a fraction of cases, or a difference of two."""
    return measure.rpartition(".")[2].lower() in _SHARES


def asks_for(criterion: Criterion) -> str:
    """`Kappa: at least 0.8`."""
    least, most = (f"{limit:g}".replace("-", "−") for limit in criterion.limits)
    if criterion.at_least is None or criterion.at_most is None:
        limits = f"at most {most}" if criterion.at_least is None else f"at least {least}"
    else:
        limits = f"from {least} to {most}"
    return f"{TITLES.get(criterion.measure, criterion.measure)}: {limits}"


def decision(judged: Sequence[Judgement], fault_of: Callable[[str], str]) -> str:
    """The decision in a sentence or two; "" if nothing was judged. A rater's pass comes with its fault."""
    by_rater: dict[str | None, list[Judgement]] = {}
    for judgement in judged:
        by_rater.setdefault(judgement.rater, []).append(judgement)
    of_audit = by_rater.pop(None, [])
    said = []
    if len(by_rater) == 1:
        ((name, judgements),) = by_rater.items()
        fault = fault_of(str(name)) if overall_status(judgements) == "pass" else ""
        said.append(f"“{name}” {_decided(judgements)}{f', but {fault}' if fault else ''}.")
    elif by_rater:
        said += _of_several({str(name): overall_status(found) for name, found in by_rater.items()}, fault_of)
    if of_audit:
        said.append(f"The audit {_decided(of_audit)}.")
    return " ".join(said)


def criteria_section(judgements: Sequence[Judgement], summary: str, note: str) -> Section:
    """The table of judgements, with `note` under it, and a picture for each criterion."""
    criteria = list(dict.fromkeys(judgement.criterion for judgement in judgements))
    charts: list[Column] = [
        [_chart(criterion, measured)]
        for criterion in criteria
        if (measured := [j for j in judgements if j.criterion == criterion and j.estimate.value is not None])
    ]
    if any(judgement.more_cases for judgement in judgements):
        note += " The further cases would decide it four times in five, if the figure found is the true one."
    notes = [Text(note.strip(), "aside")] if note else []
    rows: list[Row] = [[[_table(judgements), *notes]], *in_rows(charts[:MOST_CHARTS], 2)]
    return Section("criteria", "Criteria", summary, rows, "Decision")


def _decided(judgements: Sequence[Judgement]) -> str:
    """The rest of a sentence, such as `fails 1 of 3 criteria`."""
    criteria = dict.fromkeys(judgement.criterion for judgement in judgements)
    counts = Counter(overall_status(j for j in judgements if j.criterion == each) for each in criteria)
    if len(criteria) == 1:
        verb = "passes" if counts["pass"] else "fails" if counts["fail"] else "is undecided on"
        return f"{verb} the criterion"
    if counts["fail"]:
        return f"fails {counts['fail']} of {len(criteria)} criteria"
    if counts["undecided"]:
        return f"is undecided on {counts['undecided']} of {len(criteria)} criteria, and fails none"
    return f"passes {'both' if len(criteria) == 2 else f'all {len(criteria)}'} criteria"


def _of_several(statuses: dict[str, Status], fault_of: Callable[[str], str]) -> list[str]:
    """Who passes, fails and is undecided, and then the faults of those that pass."""
    parts = []
    for status, (one, several) in _VERBS.items():
        if names := [name for name in statuses if statuses[name] == status]:
            who = quoted(names) if len(names) <= 2 else len(names)
            parts.append(f"{who} {several if len(names) > 1 else one}")
    by_fault: dict[str, list[str]] = {}
    for name, status in statuses.items():
        if status == "pass" and (fault := fault_of(name)):
            by_fault.setdefault(fault, []).append(name)
    warnings = [
        f"{'Each of ' if len(names) > 1 else ''}{quoted(names)} passes, but {fault}."
        for fault, names in by_fault.items()
    ]
    if len(warnings) > 3:
        warnings = [
            f"Of those that pass, {sum(map(len, by_fault.values()))} have a fault: see each one's finding."
        ]
    return [f"On the criteria, {'; '.join(parts)}.", *warnings]


def _table(judgements: Sequence[Judgement]) -> Grid:
    rows = [
        {
            "Rater": judgement.rater or "",
            "Criterion": asks_for(judgement.criterion) + _which(judgement, " ({})"),
            "Found": _found(judgement),
            "Decision": _status(judgement),
        }
        for judgement in sorted(judgements, key=lambda each: _WORST_FIRST.index(each.status))
    ]
    frame = pd.DataFrame(rows)
    if frame["Rater"].nunique() == 1:
        frame = frame.drop(columns="Rater")
    return Grid("Acceptance criteria", frame, f"{RULE} Shares are written as fractions. {INTERVALS}")


def _which(judgement: Judgement, template: str = "{}") -> str:
    """The names that the criterion's `*` stand for here, put in `template`; "" if it has none."""
    fixed = judgement.criterion.measure.lower().split(".")
    names = [part for part in judgement.measure.split(".") if part.lower() not in fixed]
    return template.format(" ".join(names)) if names else ""


def _precise(value: float) -> str:
    """Enough digits to see which side of a limit a bound is on."""
    return number(value, 3)


def _found(judgement: Judgement) -> str:
    estimate = judgement.estimate
    if estimate.value is not None and estimate.low == estimate.high:
        return f"{round(estimate.value, 3):,g}"
    return format_estimate(estimate, _precise)


def _status(judgement: Judgement) -> str:
    status = judgement.status.capitalize()
    if judgement.reason:
        return f"{status}: {judgement.reason}"
    if judgement.more_cases:
        return f"{status}: about {judgement.more_cases:,} more cases would decide it"
    if judgement.status == "undecided":
        return f"{status}: too near the limit for more cases to help"
    return status


def _chart(criterion: Criterion, judgements: Sequence[Judgement]) -> Chart:
    """Each interval against the band that the criterion accepts."""
    names = [" ".join(filter(None, [j.rater, _which(j)])) for j in judgements]
    labels = [f"{name}: {j.status}" if name else j.status for name, j in zip(names, judgements, strict=True)]
    facet = Facet("", [j.estimate for j in judgements], _precise, mark=None)
    plot = Forest(labels, [_PLACES[j.status] for j in judgements], [facet], band=criterion.limits)
    return Chart(asks_for(criterion), "To pass, the whole line must lie in the shaded band.", plot)
