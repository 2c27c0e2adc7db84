"""The acceptance criteria of any audit: the decision in a sentence, a table and a picture for each criterion."""

from collections import Counter
from collections.abc import Callable, Sequence

import pandas as pd

from audit_core.comparison.figures import AnyAudit
from audit_core.criteria import Criterion, Judgement, Status, overall_status
from rater_audit.report.blocks import Chart, Column, Grid, Row, Section, in_rows
from rater_audit.report.criteria_words import asked_of, asks_for, found, scope_of, unit_of
from rater_audit.report.plots import GREEN, GREY, RED, Facet, Forest
from rater_audit.report.wording import INTERVALS, joined, quoted

RULE = "A criterion passes or fails only when its whole 95% interval does."
WORST_FIRST: tuple[Status, ...] = ("fail", "undecided", "pass")
_PLACES: dict[Status, int] = {"pass": GREEN, "fail": RED, "undecided": GREY}
_VERBS = {
    "pass": ("passes", "pass"),
    "fail": ("fails", "fail"),
    "undecided": ("is undecided", "are undecided"),
}
MOST_CHARTS = 6


def decision_sentences(judged: Sequence[Judgement], fault_of: Callable[[str], str]) -> list[str]:
    """Who passes, and then which criteria are not met. A rater's pass comes with its fault."""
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
    if (worst := overall_status(judged)) != "pass":
        unmet = dict.fromkeys(f"“{asks_for(each.criterion)}”" for each in judged if each.status == worst)
        said.insert(1, f"{'Failed' if worst == 'fail' else 'Undecided'}: {joined(unmet, 3)}.")
    return said


def criteria_section(audit: AnyAudit, summary: str) -> Section:
    """The table of an audit's judgements, and a picture for each criterion."""
    measured: dict[Criterion, list[Judgement]] = {}
    for judgement in audit.criteria:
        if judgement.estimate.value is not None:
            measured.setdefault(judgement.criterion, []).append(judgement)
    charts: list[Column] = [[_chart(audit, criterion, own)] for criterion, own in measured.items()]
    rows: list[Row] = [[[_table(audit)]], *in_rows(charts[:MOST_CHARTS], 2)]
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


def _table(audit: AnyAudit) -> Grid:
    rows = [
        {
            "Rater": judgement.rater or "",
            "Criterion": asked_of(audit, judgement),
            "Found": found(judgement),
            "Decision": ": ".join(filter(None, [judgement.status.capitalize(), judgement.why])),
        }
        for judgement in sorted(audit.criteria, key=lambda each: WORST_FIRST.index(each.status))
    ]
    frame = pd.DataFrame(rows)
    caption = f"{RULE} {INTERVALS}"
    if frame["Rater"].nunique() == 1:
        frame = frame.drop(columns="Rater")
    if any(judgement.more_cases for judgement in audit.criteria):
        caption += (
            " The further cases would decide it four times in five, if the figure found is the true one."
        )
    return Grid("Acceptance criteria", frame, caption)


def _chart(audit: AnyAudit, criterion: Criterion, judgements: Sequence[Judgement]) -> Chart:
    """Each interval against the band that the criterion accepts, in the criterion's unit."""
    unit = unit_of(criterion.measure)
    whose = [j.rater for j in judgements], [scope_of(audit, j) for j in judgements]
    differing = [parts for parts in whose if len(set(parts)) > 1]
    names = [", ".join(filter(None, (parts[row] for parts in differing))) for row in range(len(judgements))]
    labels = [f"{name}: {j.status}" if name else j.status for name, j in zip(names, judgements, strict=True)]
    facet = Facet(unit.name, [j.estimate.times(unit.factor) for j in judgements], unit.figure, mark=None)
    least, most = (unit.factor * limit for limit in criterion.limits)
    plot = Forest(labels, [_PLACES[j.status] for j in judgements], [facet], band=(least, most))
    return Chart(asks_for(criterion), "To pass, the whole line must lie in the shaded band.", plot)
