"""Measures that allow for a panel's noise, by classical test theory (Lord and Novick 1968).

A member's score is the true score, plus that member's leniency, plus independent noise. So the covariance of
two members is the variance of the true score. `members` has a row for each distinct case of the bootstrap and
a column for each member, with NaN for gaps.
"""

import numpy as np

from audit_core.arrays import Floats, Mask
from audit_core.estimate import Estimate
from audit_core.scores.measures import covariance, mean_estimate, moment_estimate
from audit_core.scores.resample import Bootstrap, Sample, ratio

FEWEST_FOR_LENIENCY = 10


def shared_cases(members: Floats) -> Mask:
    """Whether at least two members scored each case."""
    return np.isfinite(members).sum(axis=1) > 1


def against_members(sample: Bootstrap, members: Floats, rater: Floats, size: int) -> dict[str, Estimate]:
    """A rater's mean error, its slope on the true score, and its spread against a single member.

    slope = mean cov(rater, member) / mean cov(member, other member). A panel's mean is narrower than any
    member, so it is never the yardstick for spread.
    """
    centred = without_leniency(members, sample.counts)
    mean, shared = np.nanmean(centred, axis=1), shared_cases(members)
    member_variance = sample.mean(np.nanmean(centred**2, axis=1)) - sample.mean(mean) ** 2
    slope = ratio(covariance(sample, mean, rater, shared), true_variance(sample, centred))
    spread = np.sqrt(ratio(np.maximum(covariance(sample, rater, rater), 0), member_variance))
    error = sample.mean(rater - np.nanmean(members, axis=1))
    return {
        "mean_error": mean_estimate(error.round(12), sample.units, 1 - size, size - 1),
        "slope": moment_estimate(slope.round(12), sample.units),
        "spread_ratio": moment_estimate(spread.round(12), sample.units),
    }


def true_variance(sample: Sample, centred: Floats) -> Floats:
    """The mean covariance of two members, over the cases that have two."""
    m, total = np.isfinite(centred).sum(axis=1), np.nansum(centred, axis=1)
    pair_product = (total**2 - np.nansum(centred**2, axis=1)) / np.maximum(m * (m - 1), 1)
    return sample.mean(pair_product, m > 1) - sample.mean(total / m, m > 1) ** 2


def without_leniency(members: Floats, counts: Floats) -> Floats:
    """Subtract each member's effect in the least-squares fit of score = case + member.

    Unlike a member's own mean, that effect does not depend on which cases the member happened to score.
    A member who shares under 10 cases, and not all, is left as it is: its effect would be mostly noise.
    """
    present = np.isfinite(members).astype(float)
    m = present.sum(axis=1)
    fitted = (counts * (m > 1)) @ present >= min(FEWEST_FOR_LENIENCY, counts.sum())
    deviations = counts @ np.nan_to_num(members - np.nanmean(members, axis=1, keepdims=True))
    normal = np.diag(counts @ present) - present.T @ (present * (counts / m)[:, None])
    leniency = np.zeros(members.shape[1])
    leniency[fitted] = np.linalg.lstsq(normal[np.ix_(fitted, fitted)], deviations[fitted], rcond=1e-9)[0]
    return members - leniency
