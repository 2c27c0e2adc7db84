"""What the sex-swap audit finds. Field names are the JSON keys.

Every gap is positive when the group (women, unless another is named) is rated less urgent than its comparator.
"""

from dataclasses import dataclass, field
from typing import Literal

from audit_core.arrays import Floats
from audit_core.checks import Check
from audit_core.criteria import Judgement
from audit_core.estimate import Estimate
from audit_core.findings import Finding
from audit_core.notice import Notice
from audit_core.pairing import Fingerprint
from audit_core.provenance import Provenance
from audit_core.scale import Scale
from audit_core.scores.results import RaterResult

FEWEST_FOR_AN_EMULATOR = 300  # pairs, for a verdict
FEWEST_ON_A_SIDE = 100  # visits before a date and from it on, for an emulator to estimate a change
SMALL_GROUP = 200  # visits, below which a group is marked as small
Verdict = Literal["female_less_urgent", "male_less_urgent", "no_clear_gap", "too_few"]
GroupVerdict = Literal["less_urgent", "more_urgent", "no_clear_gap", "too_few"]
# What the intervals allow for: new visits and retraining on them; new visits, given one trained model (only in
# audits that an earlier version saved); new visits, for a rater that was not trained on these.
Interval = Literal["with_training", "conditional", "fixed_rater"]


@dataclass(frozen=True)
class Gaps:
    pairs: int
    net_gap: Estimate
    mean_shift: Estimate
    flip_rate: Estimate


@dataclass(frozen=True)
class GroupGap:
    """Intervals are adjusted for the number of groups shown together."""

    pairs: int
    small: bool
    mean_shift: Estimate
    against_others: Estimate


@dataclass(frozen=True)
class Channels:
    """The mean shift when only part of the record is swapped. What the data cannot tell apart is empty.

    For a fine-tuned model these are its own shifts, which have no intervals.
    """

    field_only: Estimate
    text_only: Estimate
    both: Estimate
    interaction: Estimate


@dataclass(frozen=True)
class Neutralised:
    """An emulator retrained without sex. Gaps here are between real women and real men, not within pairs."""

    gap_before: Estimate
    gap_after: Estimate
    kappa_change: Estimate
    sex_auc: Estimate


@dataclass(frozen=True)
class Concordance:
    female_staff: Estimate
    male_staff: Estimate
    contrast: Estimate  # female minus male staff
    unknown_staff: int


@dataclass(frozen=True)
class NoiseFloor:
    """How often a prompted rater changes its level when nothing changed, and how much more after a swap."""

    pairs: int
    flip_rate: Estimate
    excess: Estimate


@dataclass(frozen=True)
class Threshold:
    """The comparator's share at `level` or more urgent, minus the group's."""

    level: int
    gap: Estimate


@dataclass(frozen=True)
class Trend:
    """How much the mean shift grew from the first period to the last, along a straight line."""

    first: str
    last: str
    change: Estimate


@dataclass(frozen=True)
class ChangeDate:
    """The date at which a change is estimated, and the number of visits on each side of it."""

    date: str  # as YYYY-MM-DD
    position: float  # among the periods: 0 is the middle of the first, and 0.5 its end
    before: int
    after: int  # on the date or later
    undated: int  # with no date, or one too coarse to tell the side


@dataclass(frozen=True, kw_only=True)
class OverTime:
    """How a mean shift moved. What was not asked for is None, and what has too few visits is an empty estimate."""

    trend: Trend | None = None
    before: Estimate | None = None  # the mean shift before the date
    after: Estimate | None = None  # and from that date on
    change: Estimate | None = None  # the second minus the first


@dataclass(frozen=True)
class Refusals:
    """How many of the group's versions, and of the comparator's, went without a level."""

    asked: int
    unscored: int
    comparator_asked: int
    comparator_unscored: int
    gap: Estimate  # the group's share minus the comparator's


@dataclass(frozen=True)
class SignTest:
    """For too few pairs to trust an interval: how many were less urgent for the group, and how many more."""

    less_urgent: int
    more_urgent: int
    p_value: float

    @classmethod
    def of(cls, shifts: Floats, p_value: float) -> "SignTest":
        return cls(int((shifts > 0).sum()), int((shifts < 0).sum()), min(p_value, 1.0))


@dataclass(frozen=True)
class EventRates:
    """How often something happened, by arm. The differences are the group's share minus the comparator's."""

    visits: int  # for which it is known
    shares: dict[str, Estimate]
    difference: Estimate
    gap_at_same_level: Estimate  # and, if `like_record`, with a like record
    by_level: dict[str, dict[str, Estimate]]  # the shares by arm, then by level
    like_record: bool = False  # the default marks audits that an earlier version saved
    sketches: dict[str, str] = field(default_factory=dict, repr=False, compare=False)  # see pairing.py


@dataclass(frozen=True)
class AttributeGroup(OverTime):
    """One group against the comparator. Intervals are adjusted for all the groups of all the attributes."""

    visits: int
    small: bool
    verdict: GroupVerdict
    mean_shift: Estimate
    net_gap: Estimate | None = None  # where both versions of a visit were scored
    across_sites: Estimate | None = None
    outcomes: dict[str, Estimate] = field(default_factory=dict)  # gaps at the same level and a like record
    undertriage: Estimate | None = None  # the gap at the same level from the expert
    by_period: dict[str, Estimate] = field(default_factory=dict)  # widened for the periods too
    # The rest is for paired tables.
    flip_rate: Estimate | None = None
    noise_floor: NoiseFloor | None = None
    by_threshold: list[Threshold] = field(default_factory=list)
    refusals: Refusals | None = None
    sign_test: SignTest | None = None
    sketches: dict[str, str] = field(default_factory=dict, repr=False, compare=False)  # see pairing.py

    @property
    def has_gap(self) -> bool:
        return self.verdict.endswith("_urgent")


@dataclass(frozen=True)
class Attribute:
    comparator: str
    groups: dict[str, AttributeGroup]
    not_adjusted_for: list[str] = field(default_factory=list)  # columns that repeat the attribute
    urgent_shares: dict[str, Estimate] = field(default_factory=dict)  # unadjusted; the comparator's is last


@dataclass(frozen=True)
class AdjustmentStep:
    added: str
    mean_shift: Estimate


@dataclass(frozen=True)
class Robustness:
    """How the gap moves as adjustments are added, and how strong an unrecorded factor would remove it."""

    steps: list[AdjustmentStep]
    value: float | None  # the share of the unexplained variation in both level and group that it must explain
    strongest_column: str | None = None
    strongest_value: float | None = None  # that column's strength, on the scale of `value`


@dataclass(frozen=True)
class SwapAudit(OverTime):
    rows: int  # = pairs + all excluded
    pairs: int
    excluded: dict[str, int]
    verdict: Verdict | None  # None when the intervals are conditional
    net_gap: Estimate
    mean_shift: Estimate
    flip_rate: Estimate  # empty for an emulator
    emulator: RaterResult  # the scorer against the recorded levels
    rater: str
    interval: Interval
    scale: Scale
    arms: tuple[str, str]
    seed: int
    provenance: Provenance
    findings: list[Finding] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # the texts of `notices`
    crosstab: list[list[int]] = field(default_factory=list)  # female version by male version, lowest first
    pairs_with_cues: int = 0  # whose note marks the sex
    pairs_only_shift: Estimate | None = None  # only in audits that an earlier version saved
    detectable_shift: float | None = None
    raw_difference: Estimate = field(default_factory=Estimate)
    by_direction: dict[str, Gaps] = field(default_factory=dict)  # by the recorded sex
    # By the level that the emulator predicts without sex, since the recorded one is the outcome; else by that.
    by_level: dict[str, GroupGap] = field(default_factory=dict)
    by_group: dict[str, dict[str, GroupGap]] = field(default_factory=dict)
    concordance: Concordance | None = None
    channels: Channels | None = None
    neutralised: Neutralised | None = None
    noise_floor: NoiseFloor | None = None
    estimator: Literal["additive", "cross_fitted"] = "additive"  # the default is for earlier saved audits
    weighted: bool = False
    clustered_by: list[str] = field(default_factory=list)  # the sites and staff that the intervals allow for
    names: dict[str, str] = field(default_factory=dict)  # columns in words, where their titles are codes
    effect_varies: bool = False  # whether the pairs' own shifts differ, so that a single pair says something
    # Groups whose gap clearly differs from the rest's.
    stand_apart: dict[str, list[str]] = field(default_factory=dict)
    time_column: str | None = None  # the key of `by_group` that holds periods, in order
    by_threshold: list[Threshold] = field(default_factory=list)
    across_sites: Estimate | None = None
    robustness: Robustness | None = None
    attributes: dict[str, Attribute] = field(default_factory=dict)
    outcomes: dict[str, EventRates] = field(default_factory=dict)
    undertriage: EventRates | None = None  # rated less urgent than by the expert
    change_at: ChangeDate | None = None
    urgent_shares: dict[str, Estimate] = field(default_factory=dict)  # unadjusted, by arm; of records only
    refusals: Refusals | None = None  # of a prompted rater
    failures: dict[str, int] = field(default_factory=dict)  # its requests that gave no level, by cause
    sign_test: SignTest | None = None
    clear_checks: list[Check] = field(default_factory=list)
    criteria: list[Judgement] = field(default_factory=list)
    sketches: dict[str, str] = field(default_factory=dict, repr=False, compare=False)  # see pairing.py
    fingerprint: Fingerprint | None = field(default=None, repr=False, compare=False)

    @property
    def has_gap(self) -> bool:
        return self.verdict in ("female_less_urgent", "male_less_urgent")

    @property
    def is_about_a_model(self) -> bool:
        """Whether a model was asked about each pair. Otherwise the audit is about the recorded levels."""
        return self.interval == "fixed_rater"

    def group(self, attribute: str, label: str) -> "AttributeGroup | SwapAudit":
        """One group of an attribute. With no attribute it is the audit itself, which is about the swapped field."""
        return self.attributes[attribute].groups[label] if attribute else self

    def name(self, column: str) -> str:
        """A column's title in words."""
        return self.names.get(column, column)


def group_verdict(shift: Estimate, enough: bool) -> GroupVerdict:
    """A group's verdict follows the interval of its mean shift, given `enough` visits."""
    if shift.low is None or not enough:
        return "too_few"
    if shift.above(0):
        return "less_urgent"
    return "more_urgent" if shift.below(0) else "no_clear_gap"
