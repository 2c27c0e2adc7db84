"""Rows that one group lost more often than another, and how far that can move a gap."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from audit_core.arrays import Floats, Ints, Mask

FEWEST_ROWS = 20  # of each group


class UnevenLoss(NamedTuple):
    """The shares of their rows that a group and its comparator lost."""

    group: float
    comparator: float
    excess: float  # of the rows kept by the one that lost fewer, the share that the other would have lost


def uneven_loss(lost: Mask, group: Mask, comparator: Mask, site: Ints) -> UnevenLoss | None:
    """The losses, if they clearly differ within sites.

    Clearly means p < 0.005 in the Cochran–Mantel–Haenszel test, and shares that differ by a fifth or by 3 points.
    """
    if min(group.sum(), comparator.sum()) < FEWEST_ROWS:
        return None
    shares, rows = (lost[group].mean(), lost[comparator].mean()), group | comparator
    site, size = site[rows], np.bincount(site[rows]).clip(1)
    unusual = group[rows] - (np.bincount(site, group[rows]) / size)[site]
    usual_loss = (np.bincount(site, lost[rows]) / size)[site]
    total, variance = unusual @ lost[rows], unusual**2 @ (usual_loss * (1 - usual_loss))
    if not variance or 2 * ndtr(-abs(total) / np.sqrt(variance)) >= 0.005:
        return None
    difference = abs(total) / (unusual @ unusual)
    if difference < np.clip(0.2 * min(shares), 0.002, 0.03):
        return None
    return UnevenLoss(*shares, min(difference / (1 - min(shares)), 1))


def trimming_bound(values: Floats, share: float) -> float:
    """The furthest that the mean of `values` moves when a share of them is taken from either end (Lee 2009)."""
    kept = max(round(len(values) * (1 - share)), 1)
    if kept >= len(values):
        return 0.0
    ordered = np.sort(values) - values.mean()
    return float(max(-ordered[:kept].mean(), ordered[-kept:].mean()))
