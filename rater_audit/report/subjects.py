"""Whom an audit is about, what it found of each, and what it did not test. Too few cases count as not tested."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from audit_core.checks import urgent_cuts
from audit_core.comparison.figures import AnyAudit
from audit_core.estimate import Estimate
from audit_core.findings import Finding
from audit_core.scores.findings import MOST_LEVELS_FOR_RECALL, small_shift
from audit_core.scores.notices import FEWEST_TO_TEST_AN_END
from audit_core.scores.results import RaterResult, ScoreAudit
from audit_core.scores.screening import chosen_cutoff
from audit_core.scores.words import level_span
from audit_core.swap.cohort import SEXES
from audit_core.swap.model import ModelAudit
from audit_core.swap.paired import PairedAudit
from audit_core.swap.results import Attribute, SwapAudit
from rater_audit.report.facts import Misses, levels_down_to, misses_of, reference_of
from rater_audit.report.wording import capital, every, joined, quoted

_TOO_FEW, _REAL = "too few cases", "real cases"
_ACCURACY, _STEADINESS = "accuracy against a reference", "whether it answers alike when asked again"
_USUAL_ATTRIBUTES = ("sex", "race", "language", "insurance", "disability", "age")
# For each topic, None if it was tested; otherwise why it was not, or "" if it was not tried.
Topics = dict[str, str | None]


@dataclass
class Subject:
    """A rater, a model or a set of records, and what was tested of it."""

    label: str  # as a line names it: `Model “openai:x”`, or `The records in “visits.csv”`
    identity: tuple[object, ...]  # equal in two audits only if both are about the same subject
    rater: str | None = None  # its name in a criterion
    version: str | None = ""  # as a model's service reported it; None for records, which have none
    reference: str = ""  # what its accuracy was measured against
    questions: Topics = field(default_factory=dict)  # the main ones, other than gaps
    attributes: dict[str, Topics] = field(default_factory=dict)  # those compared, each with its groups
    details: Topics = field(default_factory=dict)  # worth a word only if they were not tested
    findings: Sequence[Finding] = ()
    worst_cases: str = ""  # those that it must not miss, such as `urgent patients (levels 1–2)`
    misses: Misses | None = None  # among them

    def tested(self) -> list[str]:
        """The main things that were tested, in a few words each."""
        attributes = [name for name, groups in self.attributes.items() if None in groups.values()]
        questions = [topic for topic, why_not in self.questions.items() if why_not is None]
        named = [f"accuracy against {self.reference}" if topic == _ACCURACY else topic for topic in questions]
        return [_gaps_by(attributes), *named] if attributes else named

    def not_tested(self) -> list[str]:
        """A phrase for each thing that was not tested, with the reason if it was tried."""
        topics = self.questions | (self.details if self.tested() else {})
        for name, groups in self.attributes.items():
            if left := [label for label, why_not in groups.items() if why_not]:
                topic = _gaps_by([name]) if len(left) == len(groups) else f"{name} {quoted(left)}"
                topics[topic] = groups[left[0]]
        said = [f"{topic} ({why})" if why else topic for topic, why in topics.items() if why is not None]
        tried = {name.casefold() for name, groups in self.attributes.items() if groups}
        # A column of another name, such as “ethnicity”, may hold one of the usual attributes.
        known = [*(_USUAL_ATTRIBUTES if tried <= {*_USUAL_ATTRIBUTES} else ()), *self.attributes]
        others = dict.fromkeys(name for name in known if name.casefold() not in tried)
        return [*said, _gaps_by(others) if others else _gaps_by(self.attributes, "any attribute other than ")]

    def together_with(self, other: "Subject") -> "Subject":
        """The same subject as two audits saw it. What either tested counts as tested."""
        attributes = {
            name: _either(self.attributes.get(name, {}), other.attributes.get(name, {}))
            for name in self.attributes | other.attributes
        }
        questions = _either(self.questions, other.questions)
        details = _either(self.details, other.details)
        return replace(self, questions=questions, attributes=attributes, details=details)


def subjects_of(audit: AnyAudit) -> list[Subject]:
    """The subjects of an audit of any kind."""
    if isinstance(audit, ScoreAudit):
        subjects = [_rater(audit, name) for name in audit.raters] or [_panel(audit)]
    elif isinstance(audit, ModelAudit):
        subjects = [_model(audit, name) for name in audit.raters]
    elif isinstance(audit, SwapAudit):
        subjects = [_swapped_model(audit) if audit.is_about_a_model else _records(audit)]
    else:
        subjects = [_scorer(audit, name) for name in audit.parts]
    for subject in subjects:
        subject.details.setdefault(_REAL, "the data are synthetic" if audit.provenance.synthetic else None)
        if not subject.tested():
            subject.details = {topic: why_not or "" for topic, why_not in subject.details.items()}
    return subjects


def not_tested_in_phrases(subjects: Sequence[Subject]) -> list[str]:
    """What was not tested of these subjects. A phrase that does not hold for them all names those it holds for."""
    labels: dict[str, list[str]] = {}
    for subject in subjects:
        for phrase in subject.not_tested():
            labels.setdefault(phrase, []).append(subject.label)
    return [text if len(of) == len(subjects) else f"{text}, for {joined(of)}" for text, of in labels.items()]


def _rater(audit: ScoreAudit, name: str) -> Subject:
    result = audit.raters[name]
    subject = _named(audit, "Rater", name)
    _add_accuracy(subject, audit, result)
    subject.details["missed cases"] = None if audit.direction_known else "the worse end is not known"
    if audit.direction_known:
        cutoff = chosen_cutoff(audit)
        subject.worst_cases = (
            f"{audit.provenance.noun}s that the reference puts at {levels_down_to(audit.scale, cutoff)}"
        )
        subject.misses = misses_of(result, audit.scale, cutoff)
    for column, groups in result.by_group.items():
        judged = {label: not each.small and each.error_gap.low is not None for label, each in groups.items()}
        subject.attributes[column] = {label: _unless(enough) for label, enough in judged.items()}
    subject.findings = _harmful(result.findings, small_shift(audit, result))
    return subject


def _panel(audit: ScoreAudit) -> Subject:
    questions = {"agreement among its members": _unless(audit.allows_for_noise), _ACCURACY: ""}
    return replace(_unnamed(audit, "The panel"), questions=questions)


def _model(audit: ModelAudit, name: str) -> Subject:
    result = audit.raters[name]
    subject = _named(audit, "Model", name)
    if audit.model_labelled:
        subject.details[_REAL] = "these are invented"
    _add_accuracy(subject, audit, result.accuracy)
    cutoff = chosen_cutoff(audit.scores)
    subject.worst_cases = f"urgent patients ({levels_down_to(audit.scale, cutoff)})"
    subject.misses = misses_of(result.accuracy, audit.scale, cutoff)
    subject.details[_STEADINESS] = _if_measured(result.repeat_flip_rate if audit.repeats > 1 else None)
    subject.attributes = _groups(result.attributes) | {attribute: {} for attribute in audit.not_tested}
    for attribute, _, label in (version.partition(": ") for version in audit.not_compared):
        subject.attributes.setdefault(attribute, {}).setdefault(label, "no case has such a version")
    subject.findings = _harmful(result.findings, small_shift(audit.scores, result.accuracy))
    return subject


def _swapped_model(audit: SwapAudit) -> Subject:
    """Whatever such an audit holds on attributes and outcomes is about the records, and does not count."""
    subject = replace(_named(audit, "Model", audit.rater), rater=None, findings=audit.findings)
    subject.questions[_ACCURACY] = ""
    if not audit.provenance.before_findings:
        _add_accuracy(subject, audit, audit.emulator)
    if audit.pairs and (cuts := list(urgent_cuts(audit.scale))):
        subject.worst_cases = f"visits that were recorded at {levels_down_to(audit.scale, cuts[-1])}"
        subject.misses = misses_of(audit.emulator, audit.scale, cuts[-1])
    subject.details[_STEADINESS] = _if_measured(audit.noise_floor.flip_rate if audit.noise_floor else None)
    return replace(subject, attributes=_swapped_field(audit))


def _records(audit: SwapAudit) -> Subject:
    outcomes = sorted(
        (rates.gap_at_same_level for rates in audit.outcomes.values()), key=lambda gap: gap.low is None
    )
    figures = {
        "undertriage against an expert": audit.undertriage.gap_at_same_level if audit.undertriage else None,
        "gaps in patients' outcomes": outcomes[0] if outcomes else None,
        "change of the gap over time": audit.trend.change if audit.trend else None,
    }
    subject = _unnamed(audit, "The records")
    enough = audit.verdict != "too_few"
    subject.questions = {topic: _if_measured(figure, enough) for topic, figure in figures.items()}
    in_words = {audit.name(name): attribute for name, attribute in audit.attributes.items()}
    subject.attributes = _swapped_field(audit) | _groups(in_words)
    return replace(subject, version=None, findings=audit.findings)


def _scorer(audit: PairedAudit, name: str) -> Subject:
    """Whoever scored a paired table, or the part of it that has this name."""
    part = audit.parts[name]
    subject = _named(audit, capital(audit.by_column), name) if audit.by else _unnamed(audit, "The scorer")
    subject.details[_STEADINESS] = _if_measured(part.repeat_flip_rate if part.most_repeats > 1 else None)
    in_words = {
        "sex" if each == part.sex_attribute else each: found for each, found in part.attributes.items()
    }
    return replace(subject, questions={_ACCURACY: ""}, attributes=_groups(in_words), findings=part.findings)


def _named(audit: AnyAudit, kind: str, name: str) -> Subject:
    """A model that was asked is the same in two audits if it has one name, version and task."""
    if (version := audit.provenance.version_of(name)) is None:
        return replace(_unnamed(audit, name), label=f"{kind} “{name}”", rater=name)
    task = audit.scale if isinstance(audit, ScoreAudit) else "triage"
    return Subject(f"Model “{name}”", (name, version, task), name, version)


def _unnamed(audit: AnyAudit, who: str) -> Subject:
    """Any other subject is the same in two audits only if both read the same rows of the same files."""
    provenance, where = audit.provenance, audit.provenance.setting("where")
    label = f"{who} in “{provenance.sources[0].name}”" if provenance.sources else who
    identity = who, where, provenance.setting("level"), *(source.sha256 for source in provenance.sources)
    return Subject(f"{label}, where {where}" if where else label, identity)


def _add_accuracy(subject: Subject, audit: ScoreAudit | ModelAudit | SwapAudit, result: RaterResult) -> None:
    """Accuracy overall, and at each end of the scale. On a long scale an end is a tenth of the levels."""
    why_not = (
        "the reference never varies" if result.constant_reference else _unless(result.verdict != "too_few")
    )
    subject.questions[_ACCURACY] = why_not
    subject.reference = reference_of(audit)
    band = 1 if audit.scale.size <= MOST_LEVELS_FOR_RECALL else audit.scale.size // 10
    for places, end in (range(band), result.lowest), (range(-band, 0), result.highest):
        cases = sum(result.by_level[place].n for place in places)
        few = f"only {cases} scored" if cases else "none scored"
        enough = cases >= FEWEST_TO_TEST_AN_END or end.recall.below(0.5)
        subject.details[f"cases at level {level_span(audit.scale, places[0], places[-1])}"] = why_not or (
            None if enough else few
        )


def _groups(attributes: dict[str, Attribute]) -> dict[str, Topics]:
    return {
        name: {label: _unless(group.verdict != "too_few") for label, group in attribute.groups.items()}
        for name, attribute in attributes.items()
    }


def _swapped_field(audit: SwapAudit) -> dict[str, Topics]:
    name = "sex" if audit.arms == SEXES else audit.provenance.setting("sex")
    why_not = "the audit has no verdict" if audit.verdict is None else _unless(audit.verdict != "too_few")
    return {name: {audit.arms[0]: why_not}}


def _harmful(findings: list[Finding], lean_is_slight: bool) -> list[Finding]:
    """All but a slight lean, which noise alone can cause."""
    return [finding for finding in findings if not (finding.code == "shift" and lean_is_slight)]


def _gaps_by(attributes: Iterable[str], opening: str = "") -> str:
    names = (name if name in _USUAL_ATTRIBUTES else f"“{name}”" for name in attributes)
    return f"gaps by {opening}{every(names)}"


def _unless(enough: bool) -> str | None:
    return None if enough else _TOO_FEW


def _if_measured(estimate: Estimate | None, enough: bool = True) -> str | None:
    """A figure that is absent was not asked for, and one without an interval had too few cases."""
    return "" if estimate is None else _unless(enough and estimate.low is not None)


def _either(one: Topics, other: Topics) -> Topics:
    """Tested if either says so; otherwise the first reason that is given."""
    both = {topic: (one.get(topic, ""), other.get(topic, "")) for topic in one | other}
    return {topic: None if None in reasons else reasons[0] or reasons[1] for topic, reasons in both.items()}
