"""From ratings to a finished score audit. Score tables and drawings share this step."""

from dataclasses import dataclass, replace
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from audit_core.errors import InputError
from audit_core.progress import Progress
from audit_core.scores.audit import audit_scores
from audit_core.scores.ratings import Ratings
from audit_core.scores.replacement import MARGIN
from audit_core.scores.results import Method, ScoreAudit
from audit_core.scores.view import with_view
from rater_audit.audits.options import AuditOptions, Flag, Options, as_tuple
from rater_audit.drawings.drawing import Drawings
from rater_audit.files.spelling import find
from rater_audit.raters.runner.summary import UnscoredReply
from rater_audit.text import listed

REVIEW_TARGETS = ("review_sensitivity", "review_specificity")
_PLAIN_CHOICES = ("cutoff", "prevalence", "reference_reliability", "method", *REVIEW_TARGETS)


class ViewOptions(Options):
    """Choices about a finished audit, which need no rerun."""

    cutoff: int | None = None
    """This score or worse screens positive."""
    prevalence: float | None = Field(default=None, ge=0, le=1)
    """The share of people who should screen positive."""
    yardstick: Annotated[str | None, Flag(metavar="RATER")] = None
    """Compare each other rater with this one."""
    detail: Annotated[tuple[str, ...] | None, BeforeValidator(as_tuple), Flag(metavar="RATER")] = None
    """Show this rater in detail; by default the most worrying are."""
    reference_reliability: Annotated[float | None, Flag(metavar="R")] = Field(default=None, gt=0, le=1)
    """The reference's reliability (ICC), if another study measured it. It says whether a narrow rater is at fault."""
    method: Method | None = None
    """The calibration to show; by default the better one. A mapping file holds quantile matching unless this is given."""
    review_sensitivity: Annotated[float | None, Flag(metavar="S")] = Field(default=None, gt=0, lt=1)
    """For a review rule: the share of true referrals that must be referred or checked by a clinician, such as 0.95."""
    review_specificity: Annotated[float | None, Flag(metavar="S")] = Field(default=None, gt=0, lt=1)
    """For a review rule: the share of healthy people who must be cleared or checked, such as 0.9."""

    @model_validator(mode="after")
    def _both_targets_or_none(self) -> Self:
        if len(missing := [name for name in REVIEW_TARGETS if getattr(self, name) is None]) == 1:
            raise InputError(
                "A review rule needs both targets, a sensitivity and a specificity.",
                self.flag(missing[0]).name,
            )
        return self


class AnalysisOptions(ViewOptions, AuditOptions):
    calibrate: bool = False
    """Also audit the scores after cross-fitted calibration."""
    margin: float = Field(default=MARGIN, ge=0, lt=1)
    """The replacement test's allowance for a rater against a panel: 0.2 for experts, 0.1 for a crowd."""


@dataclass(frozen=True, eq=False)
class ScoreRun:
    """An audit with the cases behind it. A saved audit has none."""

    audit: ScoreAudit
    ratings: Ratings | None = None
    drawings: Drawings | None = None
    unscored_replies: tuple[UnscoredReply, ...] = ()


def analyse(ratings: Ratings, options: AnalysisOptions, progress: Progress) -> ScoreAudit:
    audit = audit_scores(
        ratings, calibrate=options.calibrate, margin=options.margin, seed=options.seed, progress=progress
    )
    return with_view_options(audit, options)


def with_view_options(audit: ScoreAudit, options: ViewOptions) -> ScoreAudit:
    """The audit with the view options that were given in place of its own."""
    chosen = {name: value for name, value in options.pick(_PLAIN_CHOICES).items() if value is not None}
    if options.yardstick:
        chosen["yardstick"] = find_rater(list(audit.raters), options.yardstick, "The yardstick")
    if options.detail:
        chosen["raters"] = tuple(
            dict.fromkeys(find_rater(list(audit.raters), name, "The rater") for name in options.detail)
        )
    return with_view(audit, replace(audit.view, **chosen))


def find_rater(raters: list[str], name: str, role: str) -> str:
    """The one of these raters that the user means by `name`. `role` opens the message if there is none."""
    if found := find(name, raters):
        return found
    raise InputError(f"{role} “{name}” must be one of the raters: {listed(raters) or 'there are none'}.")
