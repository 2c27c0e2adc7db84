"""What the score audit finds. Field names are the JSON keys."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from audit_core.arrays import Floats, Ints
from audit_core.criteria import Judgement
from audit_core.estimate import Estimate
from audit_core.findings import Finding, FindingCode
from audit_core.notice import Notice
from audit_core.pairing import Fingerprint
from audit_core.provenance import Provenance
from audit_core.scale import End, Scale, nearest_level

Verdict = Literal[
    "compressed", "misses_worst", "shifted_up", "shifted_down", "no_clear_bias", "uninformative", "too_few"
]
Method = Literal["quantile", "isotonic"]
DIRECTION_NOTICES = ("direction_unknown", "scale_reversed")  # the second is found in saved audits only


@dataclass(frozen=True)
class Level:
    """The cases that the reference put at one level."""

    n: int
    unscored: int
    mean_error: Estimate


@dataclass(frozen=True)
class ScaleEnd:
    """The lowest or highest level: its recall, and how often the rater and the reference give it."""

    recall: Estimate
    rater_use: Estimate
    reference_use: Estimate
    pooled_levels: int  # how many levels the test of under-use covered
    under_used: bool
    p_value: float | None = None  # of that test, one-sided


@dataclass(frozen=True)
class Cut:
    """Screening between two neighbouring levels: the share of each side that the rater keeps there."""

    n_below: int
    n_above: int
    kept_below: Estimate
    kept_above: Estimate


@dataclass(frozen=True)
class Screening:
    """At prevalence p, missed = 1000 p (1 − sensitivity) and false = 1000 (1 − p)(1 − specificity).

    All is None while it is not known which end of the scale is worse.
    """

    cutoff: int | None = None
    prevalence: float | None = None
    sensitivity: Estimate = field(default_factory=Estimate)
    specificity: Estimate = field(default_factory=Estimate)
    missed_per_1000: Estimate = field(default_factory=Estimate)
    false_referrals_per_1000: Estimate = field(default_factory=Estimate)


@dataclass(frozen=True)
class ReviewRule:
    """A score better than `clear_past` is cleared, one worse than `refer_past` is referred, and the rest are reviewed.

    A threshold is None where there were too few cases to set it, and no score passes it.
    """

    clear_past: float | None
    refer_past: float | None
    one_cut: bool  # the two are equal, and that very score is referred
    cutoff: int  # this reference level or worse is a true referral
    sensitivity: float  # the targets
    specificity: float


@dataclass(frozen=True)
class Tradeoff:
    """The workload and the misses of the review rule for one target of sensitivity."""

    sensitivity: float
    share_reviewed: float
    missed_per_1000: float


@dataclass(frozen=True)
class Review:
    """A review rule, and how it does on held-out cases if a clinician decides the reviewed ones rightly."""

    share_reviewed: Estimate = field(default_factory=Estimate)
    sensitivity: Estimate = field(default_factory=Estimate)
    specificity: Estimate = field(default_factory=Estimate)
    missed_per_1000: Estimate = field(default_factory=Estimate)
    false_referrals_per_1000: Estimate = field(default_factory=Estimate)
    rule: ReviewRule | None = None
    limits: list[str] = field(default_factory=list)  # why there is no rule, or a side promises nothing
    tradeoff: list[Tradeoff] = field(default_factory=list)


@dataclass(frozen=True)
class Subgroup:
    """One group. The gaps are against everyone else at the same reference level."""

    n: int
    small: bool
    measures: dict[str, Estimate]
    error_gap: Estimate
    mae_gap: Estimate
    reference_noise: bool = False  # a gap is clear, but noise in the reference could explain it


@dataclass(frozen=True)
class Comparison:
    """`second` minus `first`, on the `n` cases that both scored."""

    first: str
    second: str
    n: int
    too_few: bool
    differences: dict[str, Estimate]


@dataclass(frozen=True)
class CalibrationMap:
    """A calibration: scores under `cuts[0]` become `levels[0]`, from there to `cuts[1]` `levels[1]`…"""

    rater: str
    method: Method
    scale: Scale
    takes: Literal["score", "expected level"]  # what it was fitted on, and must be given
    cuts: tuple[float, ...]
    levels: tuple[int, ...]
    review: ReviewRule | None = None  # in a mapping file; it takes the scores before calibration


@dataclass(frozen=True)
class Calibration:
    """A fitted mapping, and what it changes on held-out cases."""

    mapping: CalibrationMap  # fitted on all cases, for new scores
    change: Comparison  # held-out calibrated scores minus the raw ones
    whole_scores: bool


@dataclass(frozen=True)
class Replacement:
    """The replacement test of one rater against a panel."""

    winning_rate: float  # the share of the held-out members that the rater beats
    advantage_probability: float  # the rater's mean share of cases won or tied
    passes: bool
    members_tested: int
    margin: float
    # The mean distance from the other members' mean: the rater's, and the held-out member's.
    rater_error: float | None = None
    member_error: float | None = None


@dataclass(frozen=True)
class Member:
    """One member against the median of the others, on the `n` cases that they share."""

    n: int
    measures: dict[str, Estimate]


@dataclass(frozen=True)
class PanelAgreement:
    """How well a panel's members agree with each other."""

    members: list[str]
    shared_cases: int  # those that at least two members scored
    alpha_ordinal: Estimate
    icc: Estimate
    ac2_quadratic: Estimate
    fleiss_kappa: Estimate
    by_member: dict[str, Member]
    # If so, the coefficients describe only the cases that were chosen for a second score.
    reread_selectively: bool = False
    sketches: dict[str, str] = field(default_factory=dict, repr=False, compare=False)  # see pairing.py


@dataclass(frozen=True)
class RaterResult:
    """One rater against the reference. `confusion` has a row for each reference level, lowest first."""

    n: int
    unscored: int
    verdict: Verdict
    confusion: list[list[int]]
    mae: Estimate
    exact: Estimate
    within_one: Estimate
    kappa_quadratic: Estimate
    mean_error: Estimate
    slope: Estimate
    spread_ratio: Estimate
    endpoint_recall: Estimate
    toward_centre: Estimate
    by_level: list[Level]
    lowest: ScaleEnd
    highest: ScaleEnd
    cuts: list[Cut]
    units: int  # independent patients behind the n cases
    out_of_scale: int = 0  # part of `unscored`
    rounded: int = 0  # fractional scores, which `confusion` shows at the nearest level
    by_group: dict[str, dict[str, Subgroup]] = field(default_factory=dict)
    calibrated: "RaterResult | None" = None  # by quantile matching
    calibrated_isotonic: "RaterResult | None" = None
    calibration: Calibration | None = None  # set on a calibrated result
    findings: list[Finding] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    kappa: Estimate = field(default_factory=Estimate)
    kappa_linear: Estimate = field(default_factory=Estimate)
    reverse_slope: Estimate = field(default_factory=Estimate)  # of the reference on the rater
    clipped: int = 0  # continuous scores past an end, counted as that end
    halves: int = 0  # cases where the rater or the reference is halfway between two levels
    # How often each gave each level, with a half counted as half a case on either side; a panel's mean member.
    rater_counts: list[float] = field(default_factory=list)
    reference_counts: list[float] = field(default_factory=list)
    unscored_share: Estimate = field(default_factory=Estimate)  # of the cases with a reference
    replacement: Replacement | None = None
    review: Review | None = None  # at the targets of the audit's view
    screening: Screening | None = None  # at the cut-off and prevalence of the audit's view
    failures: dict[str, int] = field(default_factory=dict)  # a model's unscored cases, by the reply's outcome
    items: dict[str, "RaterResult"] = field(default_factory=dict)  # each item of the rubric, audited apart
    sketches: dict[str, str] = field(default_factory=dict, repr=False, compare=False)  # see pairing.py

    @property
    def is_judged(self) -> bool:
        """Whether it has enough scores, and they follow the reference, so that a bias could be looked for."""
        return self.verdict not in ("too_few", "uninformative")

    @property
    def constant_reference(self) -> bool:
        """Whether the reference put every scored case at the same level."""
        return sum(level.n > 0 for level in self.by_level) == 1

    def end(self, which: End) -> ScaleEnd:
        return self.lowest if which == "low" else self.highest

    def caught(self, end: ScaleEnd) -> tuple[int, int]:
        """How many of the reference's cases at an end the rater scored there too, and how many there are."""
        cases = (end.reference_use.value or 0) * self.n
        return int((end.recall.value or 0) * cases + 0.501), int(cases + 0.501)

    def level_counts(self) -> tuple[list[float], list[float]]:
        """`rater_counts` and `reference_counts`, or the confusion table's totals for an audit saved without them."""
        columns, rows = map(sum, zip(*self.confusion, strict=True)), map(sum, self.confusion)
        return self.rater_counts or list(columns), self.reference_counts or list(rows)

    def judged_groups(self) -> dict[str, Subgroup]:
        """The groups that are large enough to judge, by a phrase such as `where site is “north”`.

        Of two groups, the second only mirrors the first.
        """
        return {
            f"where {column} is “{label}”": group
            for column, parts in self.by_group.items()
            for label, group in list(parts.items())[: 1 if len(parts) == 2 else None]
            if not group.small and group.error_gap.low is not None
        }

    def has_finding(self, code: FindingCode) -> bool:
        return any(finding.code == code for finding in self.findings)

    def has_notice(self, code: str) -> bool:
        return any(notice.code == code for notice in self.notices)


@dataclass(frozen=True)
class Positions:
    """Each case's offsets on the scale, with -1 for no score, from which any two raters can be compared later."""

    reference: list[int] | list[float]
    raters: dict[str, list[int] | list[float]]
    cluster: list[int] | None
    expected_levels: dict[str, list[float]] = field(default_factory=dict)  # of the raters that have any
    table_rows: list[int] = field(default_factory=list)  # of a model's cases, from 1

    @property
    def reference_offsets(self) -> Floats:
        return np.array(self.reference, float)

    @property
    def clusters(self) -> Ints | None:
        return None if self.cluster is None else np.array(self.cluster)

    def offsets(self, rater: str) -> Floats:
        return np.array(self.raters[rater], float)


@dataclass(frozen=True)
class View:
    """A reader's choices about a finished audit. None needs a rerun, and all are saved with it."""

    cutoff: int | None = None  # this score or worse screens positive
    prevalence: float | None = None  # the share that should screen positive
    yardstick: str | None = None  # the rater that the others are compared with
    raters: tuple[str, ...] | None = None  # those shown in detail; by default the most worrying
    shares: bool = False  # heatmaps show shares of each row in place of counts
    reference_reliability: float | None = None  # as an ICC, if it is known from elsewhere
    method: Method | None = None  # the calibration that is shown; by default the better one
    review_sensitivity: float | None = None  # with both targets, each rater has a review rule
    review_specificity: float | None = None


@dataclass(frozen=True)
class ScoreAudit:
    """The whole audit: each rater's result, and what is needed to repeat it."""

    scale: Scale
    rows: int  # = cases + all left out
    cases: int  # those with a reference; for each rater, n + unscored
    left_out: dict[str, int]
    raters: dict[str, RaterResult]
    prompt_changes: list[Comparison]
    seed: int
    provenance: Provenance
    positions: Positions = field(repr=False)
    findings: list[Finding] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    view: View = View()
    panel: PanelAgreement | None = None
    criteria: list[Judgement] = field(default_factory=list)
    comparisons: list[Comparison] = field(default_factory=list)  # each rater against the view's yardstick
    triage: bool = False  # whether the levels are levels of urgency, which decides the words
    item_scales: dict[str, Scale] = field(default_factory=dict)  # of the raters' `items`
    fingerprint: Fingerprint | None = field(default=None, repr=False, compare=False)

    @property
    def reference_counts(self) -> Ints:
        """How many cases the reference puts nearest to each level."""
        return np.bincount(
            nearest_level(self.positions.reference_offsets, self.scale.size), minlength=self.scale.size
        )

    @property
    def direction_known(self) -> bool:
        """Whether it is settled which end of the scale is worse, without which nothing has a clinical cost."""
        return all(notice.code not in DIRECTION_NOTICES for notice in self.notices)

    @property
    def allows_for_noise(self) -> bool:
        """Whether the reference is a panel whose members share enough typical cases to show their noise."""
        unusable = ("few_shared_cases", "selective_rereading")
        return self.panel is not None and all(notice.code not in unusable for notice in self.notices)
