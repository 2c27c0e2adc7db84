"""A panel as the reference: its consensus, and how well its members agree with each other.

`members` has a row for each case and a column for each member, as offsets on the scale with NaN for gaps.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from audit_core.arrays import Floats, Ints, Mask
from audit_core.checks import chi_squared_test
from audit_core.pairing import CaseKeys
from audit_core.scale import Scale, nearest_level
from audit_core.scores import measures
from audit_core.scores.resample import Bootstrap, Nudged, Sample, ratio
from audit_core.scores.results import Member, PanelAgreement
from audit_core.scores.true_score import shared_cases, true_variance, without_leniency


def member_offsets(panel: Mapping[str, Floats], scale: Scale) -> Floats:
    """The members' scores as one table. A score outside the scale is a gap."""
    offsets = np.column_stack([scale.offsets(scores) for scores in panel.values()])
    return np.where(offsets >= 0, offsets, np.nan)


def consensus(panel: Mapping[str, Floats], scale: Scale) -> Floats:
    """Each case's median score, which keeps the ends better than the mean does. NaN if no member scored it.

    After selective re-reading only the first readers count, since a second score on chosen cases shifts those alone.
    """
    members = member_offsets(panel, scale)
    median = _median(members)
    if reread_selectively(members):
        first = _median(members[:, _first_readers(members)])
        median = np.where(np.isnan(first), median, first)
    return median + scale.low


def reread_selectively(members: Floats) -> bool:
    """Whether a case's first score goes with its getting a second, as when only the abnormal ones are read again.

    That is verification bias (Begg and Greenes 1983): such cases cannot show the members' noise. The first readers'
    scores, in up to six bands, are crossed with being re-read: χ² must give p < 0.001, and Cramér's V be over 0.2.
    """
    scores = members[:, _first_readers(members)]
    case, reader = np.isfinite(scores).nonzero()
    reread = shared_cases(members)[case]
    if not reread.any():
        return False
    counts = pd.crosstab(reread, pd.cut(scores[case, reader], 6, labels=False)).to_numpy()
    # V is taken as if half the cases were re-read, so that re-reading a rare level alone still counts.
    balanced = counts / counts.sum(axis=1, keepdims=True)
    v_squared = (np.diff(balanced, axis=0) ** 2 / balanced.sum(axis=0)).sum() / 2
    return bool(chi_squared_test(counts) < 0.001 and v_squared > 0.2**2)


def reliability(
    names: Sequence[str], members: Floats, size: int, cluster: Ints | None, keys: CaseKeys, seed: int
) -> PanelAgreement:
    """Four coefficients of agreement, and each member against the rest. Every case has at least one score.

    The intervals resample the cases, so they hold for these members and not for others like them.
    """
    sample = Bootstrap(list(members.T), size, cluster, seed)
    draws, shared = _coefficients(sample, size), shared_cases(members)
    units = int(shared.sum()) if cluster is None else len(np.unique(cluster[shared]))
    return PanelAgreement(
        members=list(names),
        shared_cases=int(shared.sum()),
        reread_selectively=reread_selectively(members),
        **{name: measures.moment_estimate(values.round(12), units) for name, values in draws.items()},
        sketches=Nudged.sketches(_coefficients(Nudged(list(members.T), size, keys.buckets), size)),
        by_member={name: _against_the_rest(members, j, size, cluster, seed) for j, name in enumerate(names)},
    )


def _coefficients(sample: Sample, size: int) -> dict[str, Floats]:
    members = np.column_stack(sample.distinct)
    return {
        "alpha_ordinal": _ordinal_alpha(sample, members),
        "icc": _icc(sample, members),
    } | _chance_corrected(sample, members, size)


def _ordinal_alpha(sample: Sample, members: Floats) -> Floats:
    """Krippendorff's (2004) ordinal alpha = 1 − variance within cases / total variance, of the mid-ranks.

    Only cases with two scores count. Resamples keep the observed ranks.
    """
    pairable = np.isfinite(members) & shared_cases(members)[:, None]
    _, value = np.unique(members[pairable], return_inverse=True)
    frequency = np.bincount(value, sample.counts[pairable.nonzero()[0]])
    ranks = np.full(members.shape, np.nan)
    ranks[pairable] = ((frequency.cumsum() - frequency / 2) / frequency.sum())[value]
    n, total = sample.total(pairable.sum(axis=1)), sample.total(np.nansum(ranks, axis=1))
    sum_of_squares = sample.total(np.nansum(ranks**2, axis=1)) - ratio(total**2, n)
    return 1 - ratio(sample.mean(_variance_within(ranks), pairable.sum(axis=1)) * (n - 1), sum_of_squares)


def _icc(sample: Sample, members: Floats) -> Floats:
    """Shrout and Fleiss's (1979) ICC(2,1) = true variance / (true variance + variance within cases).

    That is absolute agreement of a single member. On a table with gaps, every case with two scores counts.
    """
    shared = shared_cases(members)
    n = sample.total(shared)
    between = true_variance(sample, without_leniency(members, sample.counts)) * ratio(n, n - 1)
    return ratio(between, between + sample.mean(_variance_within(members), shared))


def _chance_corrected(sample: Sample, members: Floats, size: int) -> dict[str, Floats]:
    """Fleiss' (1971) kappa and Gwet's (2014) quadratic AC2, each (agreement − chance) / (1 − chance).

    Agreement is the mean weight of two members' levels on one case: 1 if equal for Fleiss, and
    1 − (difference / range)² for Gwet. With level shares π, Fleiss' chance is Σπ², and Gwet's is
    (1 − Σπ²) × the sum of all weights / (K (K − 1)). Gaps are treated as Gwet does.
    """
    present = np.isfinite(members)
    m, level = present.sum(axis=1), nearest_level(np.nan_to_num(members), size)
    votes = np.zeros((len(members), size))
    np.add.at(votes, (present.nonzero()[0], level[present]), 1)
    collision = sum(sample.mean(votes[:, k] / m) ** 2 for k in range(size))
    quadratic = 1 - (np.subtract.outer(np.arange(size), np.arange(size)) / (size - 1)) ** 2
    found = {}
    for name, weights, chance in (
        ("fleiss_kappa", np.eye(size), collision),
        ("ac2_quadratic", quadratic, (1 - collision) * quadratic.sum() / (size * (size - 1))),
    ):
        agreeing_pairs = (votes * (votes @ weights - 1)).sum(axis=1)
        observed = sample.mean(agreeing_pairs / np.maximum(m * (m - 1), 1), m > 1)
        found[name] = ratio(observed - chance, np.asarray(1 - chance))
    return found


def _against_the_rest(members: Floats, member: int, size: int, cluster: Ints | None, seed: int) -> Member:
    """One member against the median of the others."""
    own, rest = members[:, member], _median(np.delete(members, member, axis=1))
    sample = Bootstrap([rest, own], size, cluster, seed, np.isfinite(own + rest))
    return Member(sample.cases, measures.all_estimates(sample, size))


def _first_readers(members: Floats) -> Mask:
    """The members who scored at least 10 cases that nobody else did."""
    return np.isfinite(members[~shared_cases(members)]).sum(axis=0) >= 10


def _median(members: Floats) -> Floats:
    median = np.full(len(members), np.nan)
    scored = np.isfinite(members).any(axis=1)
    median[scored] = np.nanmedian(members[scored], axis=1)
    return median


def _variance_within(members: Floats) -> Floats:
    """Each case's sample variance; 0 if it has under two scores."""
    return pd.DataFrame(members).var(axis=1).fillna(0).to_numpy()
