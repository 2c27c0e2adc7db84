"""A dossier's first page as tables, which the report, the dashboard, the slides and the terminal all show."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple, TypeVar

from rater_audit.report.blocks import Grid
from rater_audit.report.decision import RULE
from rater_audit.report.dossier.contents import (
    Concern,
    Dossier,
    Entry,
    Missed,
    Result,
    ScorecardLine,
    Untested,
    audits_numbered,
    within_audit,
)
from rater_audit.report.wording import BRACKETS, NOTHING, capital, joined, paragraph, uncapital

NOT_RECORDED = "not recorded"
NO_MODEL = "These audits are about records, and test no model."
BLANK = "_" * 24  # where only text can show that nothing was typed
RESULTS: dict[Result, str] = {
    "fail": "Fail",
    "undecided": "Undecided",
    "no_criteria": "No criteria",
    "pass": "Pass",
}
_THE_REST = "The other tests found no clear problem, which does not prove that there is none."
_MOST_LINES = 12  # of the scorecard, before like lines are merged
_MERGED_FIRST: list[Result] = ["no_criteria", "pass", "undecided", "fail"]
_MOST_CONCERNS, _MOST_NAMES = 8, 4
Line = TypeVar("Line")


class FirstPage(NamedTuple):
    """The tables in reading order. `about` and `decision` have a field and its value a row, and no heading row."""

    about: Grid
    audits: Grid
    scorecard: Grid
    missed: Grid  # empty if no audit has a reference and a known worse end
    concerns: Grid
    not_tested: Grid
    decision: Grid


def first_page(dossier: Dossier) -> FirstPage:
    typed = {
        "Owner": dossier.owner,
        "Decision": dossier.decision,
        "Actions": "\n".join(f"{place}. {action}" for place, action in enumerate(dossier.actions, 1)),
        "Review date": dossier.review_date,
    }
    decision = Grid.of("The committee's decision", ["Field", "Entry"], typed.items())
    return FirstPage(
        _about(dossier),
        _audits(dossier),
        _scorecard(dossier),
        _missed(dossier),
        _concerns(dossier),
        _not_tested(dossier),
        decision,
    )


def scorecard_rows(dossier: Dossier) -> list[list[ScorecardLine]]:
    """The lines in each row. A long scorecard has one row for all with the same result on a criterion, passes first."""

    def merging(results: list[Result]) -> list[list[ScorecardLine]]:
        return _grouped(
            dossier.scorecard,
            lambda line: (line.audit, line.status, line.criterion) if line.status in results else line,
        )

    forms = [merging(_MERGED_FIRST[: count + 1]) for count in range(len(_MERGED_FIRST))]
    return next((form for form in forms if len(form) <= _MOST_LINES), forms[-1])


def missed_rows(dossier: Dossier) -> list[list[Missed]]:
    """The subjects in each row, which are those of one audit."""
    return _grouped(dossier.missed, lambda line: line.audit)


def concern_rows(dossier: Dossier) -> list[list[Concern]]:
    """The concerns in each row. Where there are many, one audit's subjects with the same kind of finding share one."""
    seen = Counter[tuple[int, str, str]]()

    def row_of(concern: Concern) -> Hashable:
        if len(dossier.concerns) <= _MOST_CONCERNS or concern.code == "warning":
            return concern.audit, concern.text
        own = concern.audit, concern.subject, concern.code
        seen[own] += 1  # so that no subject has two findings in one row
        return concern.audit, concern.code, seen[own]

    return _grouped(dossier.concerns, row_of)


def untested_rows(dossier: Dossier) -> list[list[Untested]]:
    """The subjects in each row, of whom the same things were not tested."""
    return _grouped(dossier.not_tested, lambda each: tuple(each.topics))


def _about(dossier: Dossier) -> Grid:
    """What the user typed comes first, and the audits' own record after it."""
    version = f"version {dossier.model_version}" if dossier.model_version else ""
    typed = ", ".join(filter(None, [dossier.model, version]))
    known = [
        f"{label}: version {name}, as its service reported."
        for label, name in dossier.versions.items()
        if name
    ]
    if unknown := [label for label, name in dossier.versions.items() if not name]:
        known.append(f"{_subjects(unknown)}: version {NOT_RECORDED} in the audits.")
    recorded = " ".join(known) or NO_MODEL
    rows = {
        "Intended use": dossier.intended_use,
        "Model and version": f"{typed if dossier.model else capital(typed)}.\n{recorded}"
        if typed
        else recorded,
    }
    if dossier.data_dates:
        rows["Dates of the data"] = dossier.data_dates
    return Grid.of("What is to be used", ["Field", "Entry"], rows.items())


def _audits(dossier: Dossier) -> Grid:
    def row(entry: Entry) -> list[str]:
        return [
            str(entry.number),
            _subjects(entry.subjects),
            capital("; ".join(entry.tested)) or "Nothing could be judged",
            f"{entry.data} (synthetic)" if entry.synthetic else entry.data,
            " to\n".join(dict.fromkeys(entry.data_span)) or NOT_RECORDED,
            entry.audited_on or NOT_RECORDED,
        ]

    columns = ["Audit", "About", "Tested for", "Data", "Dates of data", "Audited on"]
    return Grid.of("What was tested", columns, map(row, dossier.audits))


def _scorecard(dossier: Dossier) -> Grid:
    columns = ["Result", "About", "Criterion and limit", "Found", "Audit"]
    caption = (
        f"{BRACKETS} {RULE} Undecided: the figure may lie on either side of "
        "the limit, even if a problem is clear."
    )
    if any(line.measure.endswith("mean_shift") for line in dossier.scorecard):
        caption += " A gap in level above zero means that the group named first was rated less urgent."
    return Grid.of("Scorecard", columns, map(_scorecard_row, scorecard_rows(dossier)), caption)


def _scorecard_row(lines: Sequence[ScorecardLine]) -> list[str]:
    first = lines[0]
    found = "; ".join(filter(None, [first.found.replace(NOTHING, ""), first.reason]))
    if len(lines) > 1 and first.criterion:
        values = ", ".join(line.value for line in lines)
        found = values if len(lines) <= _MOST_NAMES else f"{len(lines)} figures, which the audit gives"
    return [
        RESULTS[first.status],
        _subjects((line.subject for line in lines), in_full=first.status == "fail"),
        first.criterion or "None was set, so nothing passed or failed",
        found,
        str(first.audit),
    ]


def _missed(dossier: Dossier) -> Grid:
    rows = [
        [
            capital(lines[0].cases),
            "; ".join(f"{within_audit(line.subject, line.audit)} {line.in_words()}" for line in lines),
            str(lines[0].audit),
        ]
        for lines in missed_rows(dossier)
    ]
    return Grid.of(
        "Urgent cases or referrals missed, whatever the criteria say", ["About", "Missed", "Audit"], rows
    )


def _concerns(dossier: Dossier) -> Grid:
    rows = list(map(_concern_row, concern_rows(dossier))) or [["", "None was found.", ""]]
    limits = [
        f"{capital(audits_numbered([entry.number for entry in group]))}: {group[0].limit}"
        for group in _grouped(dossier.audits, lambda entry: entry.limit)
        if group[0].limit
    ]
    rest = (
        f"Apart from these and the failed criteria, {uncapital(_THE_REST)}"
        if dossier.status == "fail"
        else _THE_REST
    )
    title = "Problems found, whatever the criteria say"
    return Grid.of(title, ["About", "Problem", "Audit"], rows, paragraph(rest, *limits))


def _concern_row(concerns: Sequence[Concern]) -> list[str]:
    first = concerns[0]
    text = f"Warning, which blocks a pass: {first.text}" if first.code == "warning" else first.text
    if any(concern.text != first.text for concern in concerns):
        text += " The others have the same problem; the audit gives their figures."
    return [_subjects((concern.subject for concern in concerns), in_full=True), text, str(first.audit)]


def _not_tested(dossier: Dossier) -> Grid:
    rows = [
        [_subjects(each.subject for each in group), f"{capital('; '.join(group[0].topics))}."]
        for group in untested_rows(dossier)
    ]
    return Grid.of("What was not tested", ["About", "Not tested"], rows)


def _subjects(labels: Iterable[str], in_full: bool = False) -> str:
    """`Rater “a”`, `Raters “a” and “b”`. Unless `in_full`, a long list ends with a count."""
    names, start = list(dict.fromkeys(labels)), ""
    for kind in ("Rater", "Model"):
        if len(names) > 1 and all(name.startswith(f"{kind} “") for name in names):
            names, start = [name.removeprefix(f"{kind} ") for name in names], f"{kind}s "
    return start + joined(names, len(names) if in_full else _MOST_NAMES)


def _grouped(lines: Iterable[Line], key: Callable[[Line], Hashable]) -> list[list[Line]]:
    """The lines that share a key together, in the order of each group's first."""
    groups: dict[Hashable, list[Line]] = {}
    for line in lines:
        groups.setdefault(key(line), []).append(line)
    return list(groups.values())
