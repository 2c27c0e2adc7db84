"""What a speaker says about a dossier's first page: whole sentences for each row of each table, in the rows' order."""

from collections.abc import Iterable, Iterator, Sequence

from rater_audit.report.dossier.contents import Concern, Dossier, Entry, ScorecardLine, Untested, within_audit
from rater_audit.report.dossier.first_page import (
    NO_MODEL,
    concern_rows,
    missed_rows,
    scorecard_rows,
    untested_rows,
)
from rater_audit.report.facts import period_of
from rater_audit.report.wording import NOTHING, capital, every, paragraph, series, uncapital

_JUDGED = {"fail": "failed", "undecided": "neither passed nor failed", "pass": "passed"}


def about(dossier: Dossier) -> list[str]:
    """The intended use, the models with their versions, and any dates that were typed."""
    models = [
        _typed("The model", dossier.model) if dossier.model else "",
        _typed("The model's version", dossier.model_version) if dossier.model_version else "",
        *(
            f"The service of {uncapital(label)} reported the version {name}."
            for label, name in dossier.versions.items()
            if name
        ),
    ]
    if unknown := [label for label, name in dossier.versions.items() if not name]:
        models.append(f"The audits did not record the version of {_named(unknown)}.")
    said = [
        _typed("The intended use", dossier.intended_use),
        paragraph(*models, "" if dossier.versions else NO_MODEL),
    ]
    return [*said, _typed("The period of the data", dossier.data_dates)] if dossier.data_dates else said


def audits(dossier: Dossier) -> list[str]:
    """Whom each audit is about, what it tested, on which data, and when."""
    return [paragraph(*_audit(entry)) for entry in dossier.audits]


def scorecard(dossier: Dossier) -> list[str]:
    """Each subject's result and figure, also where several share a row."""
    return [paragraph(*map(_judgement, lines)) for lines in scorecard_rows(dossier)]


def missed(dossier: Dossier) -> list[str]:
    """How many of the worst cases each subject missed."""
    return [
        paragraph(
            f"Audit {lines[0].audit} counted the {lines[0].cases}.",
            *(f"{within_audit(line.subject, line.audit)} {line.in_words()}." for line in lines),
        )
        for lines in missed_rows(dossier)
    ]


def concerns(dossier: Dossier) -> list[str]:
    """Each problem, after the audit and the subject that it belongs to."""
    said = [paragraph(*map(_concern, row)) for row in concern_rows(dossier)]
    return said or ["The audits found no clear problem."]


def not_tested(dossier: Dossier) -> list[str]:
    """What was not tested, and of whom."""
    return list(map(_untested, untested_rows(dossier)))


def decision(dossier: Dossier) -> list[str]:
    """What the committee has filled in, and what it has not."""
    actions = [_typed(f"Action {place}", action) for place, action in enumerate(dossier.actions, 1)]
    return [
        _typed("The owner", dossier.owner),
        _typed("The decision", dossier.decision),
        paragraph(*actions) or "No action has been filled in.",
        _typed("The review date", dossier.review_date),
    ]


def _audit(entry: Entry) -> Iterator[str]:
    yield f"Audit {entry.number} is about {_named(entry.subjects)}."
    yield f"It tested {series(entry.tested, 'and')}." if entry.tested else "It could judge nothing."
    yield f"It used {entry.data}{', which are synthetic' if entry.synthetic else ''}."
    period = period_of(entry.audit)
    yield f"The data date from {period}." if period else "The dates of the data were not recorded."
    yield (
        f"It was run on {entry.audited_on}." if entry.audited_on else "The day of the audit was not recorded."
    )


def _judgement(line: ScorecardLine) -> str:
    subject = f"In audit {line.audit}, {uncapital(within_audit(line.subject, line.audit))}"
    if line.status == "no_criteria":
        return f"{subject} had no criteria, so nothing passed or failed."
    figure = "" if line.found == NOTHING else f"The figure found is {line.found}."
    reason = f"{capital(line.reason).removesuffix('.')}." if line.reason else ""
    return paragraph(f"{subject} {_JUDGED[line.status]} “{line.criterion}”.", figure, reason)


def _concern(concern: Concern) -> str:
    found = "has a warning that blocks a pass for" if concern.code == "warning" else "found a problem with"
    return f"Audit {concern.audit} {found} {uncapital(within_audit(concern.subject, concern.audit))}. {concern.text}"


def _untested(row: Sequence[Untested]) -> str:
    return (
        f"For {_named(each.subject for each in row)}, the audits did not test {series(row[0].topics, 'or')}."
    )


def _typed(field: str, text: str) -> str:
    """What the user typed may be a word or several sentences, so it is quoted."""
    return (
        f"{field} is “{' '.join(text.split()).removesuffix('.')}”."
        if text
        else f"{field} has not been filled in."
    )


def _named(labels: Iterable[str]) -> str:
    return every(map(uncapital, labels))
