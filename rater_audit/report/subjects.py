"""Whom an audit is about, what it found of each, and what it did not test. Too few cases count as not tested."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from audit_core.comparison.figures import AnyAudit
from audit_core.estimate import Estimate
from audit_core.findings import Finding
from audit_core.provenance import Provenance
from audit_core.scale import Scale
from audit_core.scores.findings import MOST_LEVELS_FOR_RECALL, small_shift
from audit_core.scores.notices import FEWEST_TO_TEST_AN_END
from audit_core.scores.results import RaterResult, ScoreAudit
from audit_core.scores.words import level_name
from audit_core.swap.cohort import SEXES
from audit_core.swap.model import ModelAudit
from audit_core.swap.paired import PairedAudit
from audit_core.swap.results import Attribute, SwapAudit
from rater_audit.report.methods import model_version, reference_of, was_asked
from rater_audit.report.wording import capital, every, joined

_TOO_FEW, _REAL = "too few cases", "real cases"
_ACCURACY, _STEADINESS = "accuracy against a reference", "whether it answers alike when asked again"
_USUAL_ATTRIBUTES = ("sex", "race", "language", "insurance", "disability", "age")
# For each topic, None if it was tested; otherwise why it was not, or "" if it was not tried.
Topics = dict[str, str | None]


@dataclass(frozen=True)
class Subject:
    """A rater, a model or a set of records, and what was tested of it."""

    label: str  # as a line names it: `Model “openai:x”`, or `The records in “visits.csv”`
    identity: tuple[object, ...]  # equal in two audits only if both are about the same subject
    questions: Topics = field(default_factory=dict)  # the main ones, other than gaps
    attributes: Topics = field(default_factory=dict)  # by which a gap was looked for
    details: Topics = field(default_factory=dict)  # worth a word only if they were not tested
    findings: Sequence[Finding] = ()
    rater: str | None = None  # its name in the audit, and in a criterion
    version: str = ""  # the name under which a model's service answered
    reference: str = ""  # what its accuracy was measured against
    is_records: bool = False

    def tested(self) -> list[str]:
        """The main things that were tested, in a few words each."""
        questions = [
            f"accuracy against {self.reference}" if each == _ACCURACY else each
            for each in _tested(self.questions)
        ]
        attributes = _tested(self.attributes)
        gaps = [_gaps_by(attributes)] if attributes else []
        return [*gaps, *questions] if self.is_records else [*questions, *gaps]

    def not_tested(self) -> list[str]:
        """A phrase for each thing that was not tested, with the reason if it was tried."""
        tried = {_gaps_by([name]): why_not for name, why_not in self.attributes.items() if why_not}
        topics = self.questions | tried | (self.details if self.tested() else {})
        said = [f"{topic} ({why})" if why else topic for topic, why in topics.items() if why is not None]
        names = {name.casefold() for name, why_not in self.attributes.items() if why_not != ""}
        # A column of another name, such as “ethnicity”, may hold one of the usual attributes.
        usual = _USUAL_ATTRIBUTES if names <= {*_USUAL_ATTRIBUTES} else ()
        if others := [
            name for name in dict.fromkeys([*usual, *self.attributes]) if name.casefold() not in names
        ]:
            return [*said, _gaps_by(others)]
        return [*said, _gaps_by(self.attributes, "any attribute other than ")]

    def together_with(self, other: "Subject") -> "Subject":
        """The same subject as two audits saw it. What either tested counts as tested."""
        return replace(
            self,
            questions=_either(self.questions, other.questions),
            attributes=_either(self.attributes, other.attributes),
            details=_either(self.details, other.details),
        )


def subjects_of(audit: AnyAudit) -> list[Subject]:
    """The subjects of an audit of any kind."""
    if isinstance(audit, ScoreAudit):
        subjects = [_rater(audit, name) for name in audit.raters] or [_panel(audit)]
    elif isinstance(audit, ModelAudit):
        subjects = [_model(audit, name) for name in audit.raters]
    elif isinstance(audit, SwapAudit):
        subjects = [_swapped_model(audit) if audit.interval == "fixed_rater" else _records(audit)]
    else:
        subjects = [_scorer(part, audit.by_column, name) for name, part in audit.by.items()] or [
            _scorer(audit)
        ]
    real: Topics = {_REAL: "the data are synthetic" if audit.provenance.synthetic else None}
    return [replace(subject, details=real | subject.details) for subject in subjects]


def not_tested_in_phrases(subjects: Sequence[Subject]) -> list[str]:
    """What was not tested of these subjects. A phrase that does not hold for them all names those it holds for."""
    labels: dict[str, list[str]] = {}
    for subject in subjects:
        for phrase in subject.not_tested():
            labels.setdefault(phrase, []).append(subject.label)
    return [
        phrase if len(of) == len(subjects) else f"{phrase}, for {joined(of)}" for phrase, of in labels.items()
    ]


def _rater(audit: ScoreAudit, name: str, kind: str = "Rater") -> Subject:
    result = audit.raters[name]
    subject = _with_accuracy(
        _by_name(audit.provenance, name, "triage" if audit.triage else audit.scale, kind), result, audit.scale
    )
    details = subject.details | {
        "missed cases": None if audit.direction_known else "the worse end is not known"
    }
    if any(notice.code == "model_reference" for notice in audit.notices):
        details["accuracy against clinicians"] = "a model made the reference"
    attributes: Topics = {}
    for column, groups in result.by_group.items():
        small = [label for label, group in groups.items() if group.small or group.error_gap.low is None]
        attributes[column] = _unless(len(small) < len(groups))
        details |= _groups(column, groups, small)
    subject = replace(subject, attributes=attributes, details=details, reference=reference_of(audit))
    return replace(subject, findings=_harmful(result.findings, audit, name))


def _panel(audit: ScoreAudit) -> Subject:
    questions = {"agreement among its members": _unless(audit.allows_for_noise), _ACCURACY: ""}
    return _of_a_table(audit.provenance, "The panel", questions=questions)


def _model(audit: ModelAudit, name: str) -> Subject:
    result, of_scores = audit.raters[name], _rater(audit.scores, name, "Model")
    details = of_scores.details | {
        _STEADINESS: _if_measured(result.repeat_flip_rate if audit.repeats > 1 else None),
    }
    if audit.model_labelled:
        details = {_REAL: "these are invented, with model-labelled reference levels"} | details
    without_a_version = {version.partition(":")[0] for version in audit.not_compared}
    untried: Topics = {
        each: "no case has such a version" * (each in without_a_version) for each in audit.not_tested
    }
    subject = replace(of_scores, attributes=untried, details=details, reference=reference_of(audit))
    return _with_gaps(
        replace(subject, findings=_harmful(result.findings, audit.scores, name)), result.attributes
    )


def _swapped_model(audit: SwapAudit) -> Subject:
    """Whatever such an audit holds on attributes and outcomes is about the records, and does not count."""
    subject = _with_accuracy(
        _by_name(audit.provenance, audit.rater, "triage", "Model"), audit.emulator, audit.scale
    )
    steadiness = {_STEADINESS: _if_measured(audit.noise_floor.flip_rate if audit.noise_floor else None)}
    return replace(
        subject,
        rater=None,
        reference=reference_of(audit),
        attributes=_swapped(audit),
        details=subject.details | steadiness,
        findings=audit.findings,
    )


def _records(audit: SwapAudit) -> Subject:
    outcomes = [rates.gap_at_same_level for rates in audit.outcomes.values()]
    questions = {
        "undertriage against an expert": _if_measured(
            audit.undertriage.gap_at_same_level if audit.undertriage else None
        ),
        "gaps in patients' outcomes": _unless(any(gap.low is not None for gap in outcomes))
        if outcomes
        else "",
        "change of the gap over time": _if_measured(audit.trend.change if audit.trend else None),
    }
    if audit.verdict == "too_few":
        questions = {topic: _TOO_FEW if why_not is None else why_not for topic, why_not in questions.items()}
    subject = _of_a_table(audit.provenance, "The records", questions=questions)
    subject = replace(subject, attributes=_swapped(audit), findings=audit.findings, is_records=True)
    return _with_gaps(subject, {audit.name(name): found for name, found in audit.attributes.items()})


def _scorer(audit: PairedAudit, column: str = "", name: str = "") -> Subject:
    """Whoever scored a paired table, or the part of it in which `column` holds `name`."""
    subject = (
        _by_name(audit.provenance, name, "triage", capital(column))
        if name
        else _of_a_table(audit.provenance, "The scorer")
    )
    details = {_STEADINESS: _if_measured(audit.repeat_flip_rate if audit.most_repeats > 1 else None)}
    subject = replace(subject, questions={_ACCURACY: ""}, details=details, findings=audit.findings)
    return _with_gaps(
        subject,
        {"sex" if each == audit.sex_attribute else each: found for each, found in audit.attributes.items()},
    )


def _by_name(provenance: Provenance, name: str, task: object, kind: str) -> Subject:
    """A model that was asked is the same in two audits if it has one name, version and task."""
    if not was_asked(provenance, name):
        return replace(_of_a_table(provenance, name), label=f"{kind} “{name}”", rater=name)
    version = model_version(provenance, name)
    return Subject(f"Model “{name}”", (name, version, task), rater=name, version=version)


def _of_a_table(provenance: Provenance, who: str, questions: Topics | None = None) -> Subject:
    """Any other subject is the same in two audits only if both read the same rows of the same files."""
    where, sources = provenance.settings.get("where", ""), provenance.sources
    label = f"{who} in “{sources[0].name}”" if sources else who
    identity = who, where, provenance.settings.get("level"), *(source.sha256 for source in sources)
    return Subject(f"{label}, where {where}" if where else label, identity, questions or {})


def _with_accuracy(subject: Subject, result: RaterResult, scale: Scale) -> Subject:
    why_not = (
        "the reference never varies" if result.constant_reference else _unless(result.verdict != "too_few")
    )
    band = 1 if scale.size <= MOST_LEVELS_FOR_RECALL else scale.size // 10
    details: Topics = {}
    for places, end in (range(band), result.lowest), (range(-band, 0), result.highest):
        cases = sum(result.by_level[place].n for place in places)
        levels = "–".join(dict.fromkeys(level_name(scale, place) for place in (places[0], places[-1])))
        enough = why_not is None and (cases >= FEWEST_TO_TEST_AN_END or end.recall.below(0.5))
        details[f"cases at level {levels}"] = (
            None if enough else why_not or (f"only {cases} scored" if cases else "none scored")
        )
    return replace(subject, questions={_ACCURACY: why_not}, details=details)


def _with_gaps(subject: Subject, attributes: dict[str, Attribute]) -> Subject:
    tested: Topics = {}
    details = dict(subject.details)
    for name, attribute in attributes.items():
        small = [label for label, group in attribute.groups.items() if group.verdict == "too_few"]
        tested[name] = _unless(len(small) < len(attribute.groups))
        details |= _groups(name, attribute.groups, small)
    return replace(subject, attributes=_either(subject.attributes, tested), details=details)


def _harmful(findings: list[Finding], scores: ScoreAudit, rater: str) -> list[Finding]:
    """All but a slight lean, which noise alone can cause."""
    slight = small_shift(scores, scores.raters[rater])
    return [finding for finding in findings if not (finding.code == "shift" and slight)]


def _groups(attribute: str, labels: Iterable[str], small: list[str]) -> Topics:
    """The groups of an attribute that are too small, where others are not."""
    some_tested = any(label not in small for label in labels)
    return (
        {f"{attribute} {joined(f'“{label}”' for label in small)}": _TOO_FEW} if small and some_tested else {}
    )


def _swapped(audit: SwapAudit) -> Topics:
    name = "sex" if audit.arms == SEXES else audit.provenance.settings.get("sex") or " or ".join(audit.arms)
    return {
        name: "the audit has no verdict" if audit.verdict is None else _unless(audit.verdict != "too_few")
    }


def _gaps_by(attributes: Iterable[str], opening: str = "") -> str:
    return (
        f"gaps by {opening}{every(name if name in _USUAL_ATTRIBUTES else f'“{name}”' for name in attributes)}"
    )


def _unless(enough: bool) -> str | None:
    return None if enough else _TOO_FEW


def _if_measured(estimate: Estimate | None) -> str | None:
    """A figure that is absent was not asked for, and one without an interval had too few cases."""
    return "" if estimate is None else _unless(estimate.low is not None)


def _tested(topics: Topics) -> list[str]:
    return [topic for topic, why_not in topics.items() if why_not is None]


def _either(one: Topics, other: Topics) -> Topics:
    """Tested if either says so; otherwise the first reason that is given."""
    both = {topic: (one.get(topic, ""), other.get(topic, "")) for topic in one | other}
    return {topic: None if None in reasons else reasons[0] or reasons[1] for topic, reasons in both.items()}
