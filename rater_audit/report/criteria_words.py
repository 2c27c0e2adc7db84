"""Acceptance criteria in a committee's words: each measure's name and unit, and a limit or a figure in that unit."""

import re
from typing import Literal, NamedTuple

from audit_core.comparison.figures import AnyAudit, scores_of
from audit_core.criteria import Criterion, Judgement, matches
from audit_core.estimate import Estimate
from audit_core.scores.results import ScoreAudit
from audit_core.scores.screening import chosen_cutoff
from audit_core.scores.words import level_name
from audit_core.swap.cohort import SEXES
from audit_core.swap.model import ModelAudit
from audit_core.swap.paired import PairedAudit
from audit_core.swap.results import SwapAudit
from rater_audit.report.facts import levels_down_to
from rater_audit.report.wording import MEASURES, capital, format_estimate, number


class LimitUnit(NamedTuple):
    """How a limit and its figure are shown: its value × `factor` to so many `digits`, followed by `suffix`."""

    suffix: str = ""
    factor: int = 1
    digits: int = 3

    @property
    def name(self) -> str:
        """For an axis or a field: `percent`, `levels`, `per 1,000`, or "" for a plain number."""
        return self.suffix.strip().replace("%", "percent")

    def limit(self, value: float) -> str:
        """A limit's number, without the suffix and with no digit lost."""
        return f"{round(value * self.factor, 9):,.10g}".replace("-", "−")

    def figure(self, value: float) -> str:
        """A value that was multiplied by the factor, with enough digits to see which side of a limit it is on."""
        return number(value, self.digits)


PLAIN, LEVELS, PERCENT = LimitUnit(), LimitUnit(" levels"), LimitUnit("%", 100, 1)
PER_1000 = LimitUnit(" per 1,000", 1000, 1)  # for a difference of two shares
# Patterns for the end of a measure's key. The first that fits counts.
_UNITS = (
    (r"(net|undertriage|refusal|outcome)_gap", PER_1000),
    (r"gap|gap_at_same_level|difference|excess|groups\..+\.(undertriage|outcomes\..+)", PER_1000),
    (r"differences\.(exact|within_one|endpoint_recall)", PER_1000),
    (r"\w+_per_1000", PER_1000._replace(factor=1)),
    (
        r"exact|within_one|toward_centre|\w*recall|\w+_use|sensitivity|specificity|undertriage|overtriage",
        PERCENT,
    ),
    (r"share_reviewed|unscored_share|\w*shares\..+|\w+_rate|advantage_probability", PERCENT),
    (r"mae|mean_error|mean_shift|across_sites|raw_difference|error_gap|mae_gap|against_others", LEVELS),
    (r"before|after|change|by_period\..+", LEVELS),
)


class Named(NamedTuple):
    """A measure's name, and the side on which a committee limits it. The form offers those that have a side."""

    title: str
    side: Literal["at least", "at most", "either way", ""] = ""


_GROUP = "attributes.*.groups.*."
NAMED = {
    # Scores against a reference
    "screening.sensitivity": Named("Sensitivity", "at least"),
    "screening.specificity": Named("Specificity", "at least"),
    "screening.missed_per_1000": Named("Cases missed", "at most"),
    "screening.false_referrals_per_1000": Named("False alarms", "at most"),
    "lowest.recall": Named("Lowest scores caught", "at least"),
    "highest.recall": Named("Highest scores caught", "at least"),
    "exact": Named("Exactly right", "at least"),
    "within_one": Named("Right to within one level", "at least"),
    "mae": Named("Average miss", "at most"),
    "mean_error": Named("Lean (mean error)", "either way"),
    "kappa_quadratic": Named("Agreement (kappa)", "at least"),
    "unscored_share": Named("Cases without a score", "at most"),
    "unscored": Named("Number of cases without a score"),
    "review.share_reviewed": Named("Cases that a clinician checks", "at most"),
    "review.sensitivity": Named("Sensitivity with review"),
    "review.specificity": Named("Specificity with review"),
    "panel.alpha_ordinal": Named("The panel's agreement (alpha)", "at least"),
    "n": Named("Number of cases scored"),
    # Models that triage
    "accuracy.screening.sensitivity": Named("Urgent patients caught", "at least"),
    "accuracy.screening.missed_per_1000": Named("Urgent patients missed", "at most"),
    "undertriage": Named("Undertriage", "at most"),
    "overtriage": Named("Overtriage", "at most"),
    "accuracy.exact": Named("Exactly right", "at least"),
    "accuracy.within_one": Named("Right to within one level", "at least"),
    "accuracy.unscored_share": Named("Cases without a level", "at most"),
    # Gaps between the sexes, and between other groups
    "mean_shift": Named("Gap in level", "either way"),
    "by_threshold.*.gap": Named("Gap in urgent ratings", "either way"),
    "undertriage.gap_at_same_level": Named("Gap in undertriage", "either way"),
    "outcomes.*.gap_at_same_level": Named("Gap in outcome", "either way"),
    "trend.change": Named("Growth of the gap over time", "either way"),
    "after": Named("Gap in level since the change", "either way"),
    "change": Named("Change in the gap"),
    "flip_rate": Named("Levels that change with the swap", "at most"),
    "refusals.gap": Named("Gap in unanswered cases", "either way"),
    "net_gap": Named("Net share rated less urgent"),
    f"{_GROUP}mean_shift": Named("Gap in level", "either way"),
    f"{_GROUP}by_threshold.*.gap": Named("Gap in urgent ratings", "either way"),
    f"{_GROUP}undertriage": Named("Gap in undertriage", "either way"),
    f"{_GROUP}flip_rate": Named("Levels that change with the swap", "at most"),
    f"{_GROUP}refusals.gap": Named("Gap in unanswered cases", "either way"),
    f"{_GROUP}outcomes.*": Named("Gap in outcome"),
    "repeat_flip_rate": Named("Levels that change when asked again", "at most"),
}
_TITLES = {key: each.title for key, each in (MEASURES | NAMED).items()}
_OF_TWO_ARMS = (
    r"(mean_shift|net_gap|flip_rate|by_threshold|undertriage|outcomes|trend|refusals|after|change)\b"
)


def unit_of(measure: str) -> LimitUnit:
    """The unit of the measure with this dotted key."""
    return next((unit for end, unit in _UNITS if re.search(rf"(?i)(^|\.)({end})$", measure)), PLAIN)


def title_of(measure: str) -> str:
    """A measure's name, with whatever else its key says in brackets: `Average miss (calibrated)`."""
    title, start, end = _split(measure)
    known = next((key.split(".") for key in _TITLES if matches(key, ".".join(end))), end)
    names = " ".join(part for part in end if part.lower() not in known and part != "*")
    each = "each group" if ".groups.*." in measure else ""
    return _with_brackets(title, start, each, f"level {names}" if names.isdigit() else names)


def limit_of(criterion: Criterion) -> str:
    """`at least 90%`, `within ±0.05 levels`."""
    unit, (least, most) = unit_of(criterion.measure), criterion.limits
    if criterion.at_least is None:
        return f"at most {unit.limit(most)}{unit.suffix}"
    if criterion.at_most is None:
        return f"at least {unit.limit(least)}{unit.suffix}"
    if least == -most:
        return f"within ±{unit.limit(most)}{unit.suffix}"
    return f"from {unit.limit(least)} to {unit.limit(most)}{unit.suffix}"


def asks_for(criterion: Criterion) -> str:
    """`Urgent patients caught: at least 90%`."""
    return f"{title_of(criterion.measure)}: {limit_of(criterion)}"


def asked_of(audit: AnyAudit, judgement: Judgement) -> str:
    """The criterion as it was judged for one figure: `Gap in level (female against male): within ±0.05 levels`."""
    title, start, _ = _split(judgement.criterion.measure)
    return f"{_with_brackets(title, start, scope_of(audit, judgement))}: {limit_of(judgement.criterion)}"


def found(judgement: Judgement, with_range: bool = True) -> str:
    """The judged figure in the unit of its limit, such as `84.0% (78.2 to 88.5)`."""
    unit, estimate = unit_of(judgement.criterion.measure), judgement.estimate
    if estimate.value is not None and estimate == Estimate(*[estimate.value] * 3):
        return unit.limit(round(estimate.value, 3)) + unit.suffix
    shown = estimate if with_range else Estimate(estimate.value)
    return format_estimate(shown.times(unit.factor), unit.figure, unit.suffix)


def scope_of(audit: AnyAudit, judgement: Judgement) -> str:
    """What the title leaves open: the groups compared and the levels counted, as in `female against male`."""
    measure, scale, scores = judgement.measure, audit.scale, scores_of(audit)
    said = []
    if re.search(r"\b(screening|review)\.", measure) and scores and scores.direction_known:
        said.append(levels_down_to(scale, chosen_cutoff(scores)))
    if end := re.search(r"\b(lowest|highest)\.\w+$", measure):
        said.append(f"level {level_name(scale, 0 if end[1] == 'lowest' else -1)}")
    if isinstance(audit, SwapAudit) and re.match(_OF_TWO_ARMS, measure):
        arms = " against ".join(audit.arms)
        said.append(f"sex: {arms}" if audit.arms == SEXES else arms)
    if measure in ("undertriage", "overtriage"):
        said.append(f"rated {'less' if measure == 'undertriage' else 'more'} urgent than the reference")
    said += _groups_compared(audit, judgement)
    if outcome := re.search(r"\boutcomes\.(.+?)(\.gap_at_same_level)?$", measure):
        said.append(outcome[1])
    if cut := re.search(r"\bby_threshold\.(-?\d+)\.", measure):
        said.append(levels_down_to(scale, int(cut[1])))
    fixed = judgement.criterion.measure.lower().split(".")
    return ", ".join(said) or " ".join(part for part in measure.split(".") if part.lower() not in fixed)


def _split(measure: str) -> tuple[str, str, list[str]]:
    """The title of the longest known end of a key, the words before that end, and the end's parts."""
    parts = measure.split(".")
    for place in range(len(parts)):
        if known := next((key for key in _TITLES if matches(key, ".".join(parts[place:]))), None):
            start = [part for part in parts[:place] if part not in ("*", "accuracy", "raters")]
            words = ".".join(start) if parts[0] == "raters" else " ".join(start).replace("_", " ")
            return _TITLES[known], words, parts[place:]
    return capital(" ".join(part for part in parts if part != "*").replace("_", " ")), "", []


def _with_brackets(title: str, *remarks: str) -> str:
    return f"{title} ({', '.join(filter(None, remarks))})" if any(remarks) else title


def _groups_compared(audit: AnyAudit, judgement: Judgement) -> list[str]:
    """`race: Black against White`, if the figure belongs to a group of an attribute."""
    if isinstance(audit, ScoreAudit):
        return []
    if isinstance(audit, ModelAudit):
        attributes = audit.raters[judgement.rater].attributes if judgement.rater else {}
    elif isinstance(audit, PairedAudit):
        attributes = audit.by.get(judgement.rater or "", audit).attributes
    else:
        attributes = audit.attributes
    return [
        f"{audit.name(name) if isinstance(audit, SwapAudit) else name}: {label} against {attribute.comparator}"
        for name, attribute in attributes.items()
        for label in attribute.groups
        if judgement.measure.startswith(f"attributes.{name}.groups.{label}.")
    ]
