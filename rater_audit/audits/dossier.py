"""Puts several finished audits in one dossier. Nothing is run or judged again."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from typing import Annotated

from pydantic import BeforeValidator

from audit_core.comparison.figures import AnyAudit
from audit_core.criteria import Judgement
from audit_core.errors import InputError
from audit_core.findings import harm_rank
from audit_core.swap.model import ModelAudit
from audit_core.swap.results import SwapAudit
from rater_audit.audits.criteria import cases_in, doubts_about
from rater_audit.audits.options import Flag, Options, as_tuple
from rater_audit.report.criteria_words import asked_of, found
from rater_audit.report.dossier.contents import Concern, Dossier, Entry, Missed, ScorecardLine, Untested
from rater_audit.report.facts import INVENTED_CASE, size_of
from rater_audit.report.outline import present
from rater_audit.report.subjects import Subject, subjects_of
from rater_audit.report.swap.course import is_no_harm
from rater_audit.report.wording import capital, paragraph
from rater_audit.text import counted

Typed = Annotated[str, BeforeValidator(lambda value: str(value).strip()), Flag(metavar="TEXT")]
_WORST_FIRST = ("fail", "undecided", "no_criteria", "pass")


def _without_blanks(actions: object) -> list[object]:
    return [action for action in as_tuple(actions) if str(action).strip()]


class DossierOptions(Options):
    """What the user types on the first page. What is not typed stays blank."""

    intended_use: Typed = ""
    """What the rater or model is to be used for, and on whom."""
    model: Typed = ""
    """The name of the model or product. The audits' own names for it are given too."""
    model_version: Typed = ""
    """Its version. Any that a model's service reported is given too."""
    data_dates: Typed = ""
    """When the cases were seen, for audits that did not record it."""
    owner: Typed = ""
    """Who answers for it."""
    decision: Typed = ""
    """What the committee decided."""
    actions: Annotated[tuple[Typed, ...], BeforeValidator(_without_blanks), Flag("--action", "TEXT")] = ()
    """Something that is to be done."""
    review_date: Typed = ""
    """When the decision is to be reviewed."""


def assemble(audits: Sequence[AnyAudit], options: DossierOptions) -> Dossier:
    """The dossier of these audits, in this order. One that is given twice counts once."""
    audits = [audit for place, audit in enumerate(audits) if audit not in audits[:place]]
    if not audits:
        raise InputError("A dossier needs at least one audit.")
    subjects = _told_apart([subjects_of(audit) for audit in audits])
    parts = [(number, *each) for number, each in enumerate(zip(audits, subjects, strict=True), 1)]
    scorecard = sorted(
        (line for part in parts for line in _scorecard(*part)),
        key=lambda line: _WORST_FIRST.index(line.status),
    )
    findings = sorted(
        (
            (number, subject, finding)
            for number, audit, own in parts
            for subject in own
            for finding in subject.findings
            if not (isinstance(audit, SwapAudit) and is_no_harm(audit, finding))
        ),
        key=lambda each: harm_rank(each[2].code),
    )
    concerns = [
        Concern(number, subject.label, finding.code, finding.text) for number, subject, finding in findings
    ]
    concerns += [
        Concern(number, subject.label, "warning", f"{capital(doubt).removesuffix('.')}.")
        for number, audit, own in parts
        for subject in own
        for doubt in _warnings(audit, subject, own)
    ]
    return Dossier(
        **vars(options),
        versions={each.label: each.version for own in subjects for each in own if each.version is not None},
        audits=[_entry(*part, scorecard) for part in parts],
        scorecard=scorecard,
        missed=[line for number, _, own in parts for line in _missed(number, own)],
        concerns=concerns,
        not_tested=_not_tested(subjects),
    )


def _warnings(audit: AnyAudit, subject: Subject, subjects: list[Subject]) -> Iterator[str]:
    """What blocks a pass for this subject. A warning that names only other raters of the audit is theirs alone."""
    for doubt in dict.fromkeys(doubts_about(audit, subject.rater)):
        named = [each for each in subjects if f"“{each.rater}”" in doubt]
        if subject in named or not named:
            yield doubt


def _told_apart(by_audit: list[list[Subject]]) -> list[list[Subject]]:
    """Different subjects of one name, such as two versions of a model, get the number of their first audit."""
    first: dict[tuple[object, ...], tuple[str, int]] = {}
    for number, subjects in enumerate(by_audit, 1):
        for subject in subjects:
            first.setdefault(subject.identity, (subject.label, number))
    uses = Counter(label for label, _ in first.values())
    labels = {
        key: f"{label} of audit {number}" if uses[label] > 1 else label
        for key, (label, number) in first.items()
    }
    return [[replace(subject, label=labels[subject.identity]) for subject in own] for own in by_audit]


def _entry(number: int, audit: AnyAudit, subjects: list[Subject], scorecard: list[ScorecardLine]) -> Entry:
    presenter, provenance = present(audit), audit.provenance
    data = " in ".join(filter(None, [size_of(audit), presenter.source_names()]))
    invented = isinstance(audit, ModelAudit) and audit.model_labelled
    return Entry(
        number,
        [subject.label for subject in subjects],
        list(dict.fromkeys(topic for subject in subjects for topic in subject.tested())),
        counted(cases_in(audit), INVENTED_CASE) if invented else data,
        provenance.synthetic,
        invented,
        provenance.audited_on,
        provenance.data_span,
        next(line.status for line in scorecard if line.audit == number),
        paragraph(presenter.limit, *(each.text for each in audit.notices if each.code == "earlier_rule")),
        audit,
    )


def _scorecard(number: int, audit: AnyAudit, subjects: list[Subject]) -> Iterator[ScorecardLine]:
    labels = {subject.rater: subject.label for subject in subjects}
    judged = [(_whose(audit, judgement, labels), judgement) for judgement in audit.criteria]
    for label, each in judged:
        criterion, value = asked_of(audit, each), found(each, with_range=False)
        yield ScorecardLine(number, label, each.status, criterion, found(each), value, each.why, each.measure)
    for label in labels.values():
        if all(label != other for other, _ in judged):
            yield ScorecardLine(number, label, "no_criteria")


def _missed(number: int, subjects: list[Subject]) -> list[Missed]:
    lines = [
        Missed(number, each.label, each.worst_cases, *each.misses)
        for each in subjects
        if each.misses and any(each.misses)
    ]
    return sorted(lines, key=lambda line: -(line.missed + line.unscored) / (line.scored + line.unscored))


def _whose(audit: AnyAudit, judgement: Judgement, labels: dict[str | None, str]) -> str:
    """The subject of a figure, which may be a panel, a column beside the models, or the records beside one."""
    is_model = isinstance(audit, SwapAudit) and audit.is_about_a_model
    if is_model and judgement.measure.startswith(("attributes.", "outcomes.", "undertriage.")):
        return "The records"
    if judgement.rater in labels:
        return labels[judgement.rater]
    if column := re.match(
        r"table_raters\.(.+?)\.(accuracy|undertriage|overtriage|review)\b", judgement.measure
    ):
        return f"Rater “{column[1]}”"
    return "The panel" if judgement.measure.startswith("panel.") else "The whole audit"


def _not_tested(by_audit: list[list[Subject]]) -> list[Untested]:
    """For each subject, what none of its own audits tested."""
    seen: dict[str, dict[int, Subject]] = {}
    for number, subjects in enumerate(by_audit, 1):
        for subject in subjects:
            seen.setdefault(subject.label, {})[number] = subject
    return [
        Untested(list(audits), label, reduce(Subject.together_with, audits.values()).not_tested())
        for label, audits in seen.items()
    ]
