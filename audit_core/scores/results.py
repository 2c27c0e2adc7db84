"""What the central-tendency audit finds. Field names are the JSON keys."""

from dataclasses import dataclass, field
from typing import Literal

from audit_core.criteria import Judgement
from audit_core.estimate import Estimate
from audit_core.findings import Finding
from audit_core.notice import Notice
from audit_core.provenance import Provenance
from audit_core.scale import Scale

Verdict = Literal["compressed", "shifted_up", "shifted_down", "no_clear_bias", "uninformative", "too_few"]
Method = Literal["quantile", "isotonic"]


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


@dataclass(frozen=True)
class Member:
    """One member against the median of the others, on the `n` cases that they share."""

    n: int
    measures: dict[str, Estimate]


@dataclass(frozen=True)
class Panel:
    """How well a panel's members agree with each other."""

    members: list[str]
    shared_cases: int  # those that at least two members scored
    alpha_ordinal: Estimate
    icc: Estimate
    ac2_quadratic: Estimate
    fleiss_kappa: Estimate
    by_member: dict[str, Member]
    reread_selectively: bool = (
        False  # if so, the coefficients describe only the cases chosen for a second score
    )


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
    replacement: Replacement | None = None

    def level_counts(self) -> tuple[list[float], list[float]]:
        """`rater_counts` and `reference_counts`, or the confusion table's totals for an audit saved without them."""
        columns, rows = map(sum, zip(*self.confusion, strict=True)), map(sum, self.confusion)
        return self.rater_counts or list(columns), self.reference_counts or list(rows)

    def subgroups(self) -> list[Subgroup]:
        """The groups of all the columns in `by_group`."""
        return [group for groups in self.by_group.values() for group in groups.values()]

    def has_notice(self, code: str) -> bool:
        return any(notice.code == code for notice in self.notices)


@dataclass(frozen=True)
class Positions:
    """Each case's offsets on the scale, with -1 for no score, from which any two raters can be compared later."""

    reference: list[int] | list[float]
    raters: dict[str, list[int] | list[float]]
    cluster: list[int] | None


@dataclass(frozen=True)
class View:
    """A reader's choices about a finished audit. None needs a rerun, and all are saved with it."""

    cutoff: int | None = None  # this score or worse screens positive
    prevalence: float | None = None  # the share that should screen positive
    yardstick: str | None = None  # the rater that the others are compared with
    raters: tuple[str, ...] | None = None  # those shown in detail; by default the most worrying
    shares: bool = False  # heatmaps show shares of each row in place of counts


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
    panel: Panel | None = None
    criteria: list[Judgement] = field(default_factory=list)
