"""The replacement test, or "alternative annotator test", of Calderon, Reichart and Dror (2025, arXiv:2501.10970)."""

import numpy as np
from scipy.special import stdtr

from audit_core.arrays import Floats, Ints
from audit_core.scores.agreement import too_few
from audit_core.scores.results import Replacement

MARGIN = 0.2  # the authors' choice for experts; 0.15 for trained raters, 0.1 for crowds
FALSE_DISCOVERY_RATE = 0.05
FEWEST_MEMBERS = 3  # to pass; of two, each would be judged by the other alone


def replacement_test(
    members: Floats, rater: Floats, cluster: Ints | None, margin: float
) -> Replacement | None:
    """Test whether a rater comes within `margin` of a panel's members. None if no member can be held out.

    Each member with 30 shared cases is held out in turn. On each case, whichever of it and the rater is closer
    to the other members wins, and a tie counts for both. The rater beats the member if the member's wins minus
    the rater's average below `margin`, by one-sided t-tests with Benjamini and Yekutieli's (2001) correction.
    The test counts wins and ignores their size, and it rewards the middle of the scale. So show it only together
    with both errors and the ends.

    Args:
        members: A column for each member, with NaN for gaps.
        rater: Each case's score, or -1 for none.
    """
    m, total = np.isfinite(members).sum(axis=1), np.nansum(members, axis=1)
    unit = np.arange(len(rater)) if cluster is None else cluster
    p_values, advantages, errors = [], [], []
    for member in members.T:
        rows = np.isfinite(member) & (m > 1) & (rater >= 0)
        if too_few(rows.sum(), len(np.unique(unit[rows]))):
            continue
        # The score nearer to the others' mean has the smaller squared distance to them.
        others = (total[rows] - member[rows]) / (m[rows] - 1)
        own, theirs = abs(rater[rows] - others), abs(member[rows] - others)
        member_lead = np.sign((own - theirs).round(9))
        errors.append((own.mean(), theirs.mean()))
        p_values.append(_p_mean_below(member_lead, margin, unit[rows]))
        advantages.append(np.mean(member_lead <= 0))
    if not p_values:
        return None
    ranks = np.arange(1, len(p_values) + 1)
    limits = FALSE_DISCOVERY_RATE * ranks / len(ranks) / np.sum(1 / ranks)
    winning_rate = float(ranks[np.sort(p_values) <= limits].max(initial=0) / len(ranks))
    passes = winning_rate >= 0.5 and len(ranks) >= FEWEST_MEMBERS
    rater_error, member_error = np.mean(errors, axis=0).tolist()
    return Replacement(
        winning_rate, float(np.mean(advantages)), passes, len(ranks), margin, rater_error, member_error
    )


def _p_mean_below(values: Floats, mark: float, unit: Ints) -> float:
    """One-sided t-test, with a cluster-robust standard error."""
    residuals = np.bincount(np.unique(unit, return_inverse=True)[1], values - values.mean())
    units = len(residuals)
    error = np.sqrt(residuals @ residuals * units / (units - 1)) / len(values)
    return float(stdtr(units - 1, (values.mean() - mark) / error) if error else values.mean() >= mark)
