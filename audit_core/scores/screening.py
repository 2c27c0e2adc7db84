"""What a rater's errors cost at a screening cut-off."""

from collections.abc import Callable

from audit_core.errors import InputError
from audit_core.estimate import Estimate
from audit_core.scale import Scale
from audit_core.scores.results import RaterResult, ScoreAudit, Screening


def cutoffs(scale: Scale) -> range:
    """The levels that can be the mildest to screen positive."""
    return scale.levels[:-1] if scale.worst == "low" else scale.levels[1:]


def check_cutoff(scale: Scale, cutoff: int | None) -> None:
    """Raise InputError for a cut-off that would refer everyone or no one."""
    if cutoff is not None and cutoff not in (options := cutoffs(scale)):
        raise InputError(f"The cut-off {cutoff} must be from {options[0]} to {options[-1]} on this scale.")


def default_cutoff(scale: Scale) -> int:
    """On six levels Shulman's cut-off, which refers all but the best two; otherwise the worse half."""
    positive = 4 if scale.size == 6 else scale.size // 2
    return scale.levels[positive - 1] if scale.worst == "low" else scale.levels[-positive]


def cut_at(result: RaterResult, scale: Scale, cutoff: int) -> tuple[int, Estimate, Estimate]:
    """How many scored cases the reference puts at `cutoff` or worse, then the sensitivity and the specificity."""
    cut = result.cuts[cutoffs(scale).index(cutoff)]
    if scale.worst == "low":
        return cut.n_below, cut.kept_below, cut.kept_above
    return cut.n_above, cut.kept_above, cut.kept_below


def screen(result: RaterResult, scale: Scale, cutoff: int, prevalence: float) -> Screening:
    """Sensitivity, specificity and their cost when `cutoff` or worse screens positive."""
    _, sensitivity, specificity = cut_at(result, scale, cutoff)
    return Screening(
        cutoff, prevalence, sensitivity, specificity, *errors_per_1000(sensitivity, specificity, prevalence)
    )


def errors_per_1000(
    sensitivity: Estimate, specificity: Estimate, prevalence: float
) -> tuple[Estimate, Estimate]:
    """Of 1,000 people, how many are missed and how many falsely referred."""
    ill = 1000 * prevalence
    return sensitivity.times(-ill, ill), specificity.times(ill - 1000, 1000 - ill)


def chosen_cutoff(audit: ScoreAudit) -> int:
    """The reader's cut-off, or else the default."""
    return default_cutoff(audit.scale) if audit.view.cutoff is None else audit.view.cutoff


def share_positive(audit: ScoreAudit, cutoff: int) -> float:
    """The share of all cases whose reference is `cutoff` or worse."""
    counts, place = audit.reference_counts, cutoff - audit.scale.low
    return float((counts[: place + 1] if audit.scale.worst == "low" else counts[place:]).sum() / counts.sum())


def screen_in_view(audit: ScoreAudit) -> Callable[[RaterResult], Screening]:
    """A function that screens any rater at the audit's cut-off, and all of them at one prevalence."""
    if not audit.direction_known:
        return lambda _: Screening()
    cutoff, chosen = chosen_cutoff(audit), audit.view.prevalence
    prevalence = share_positive(audit, cutoff) if chosen is None else chosen
    return lambda result: screen(result, audit.scale, cutoff, prevalence)
