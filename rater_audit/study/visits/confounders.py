"""Finds unused columns that go with both the group and the level, and so could explain a gap.

Every column is cut into bins. The group and the level are first freed of what the columns in use explain, by
subtracting their bins' means in turn (backfitting). An unused column is then flagged if a one-way analysis of
variance ties it to both residuals, and if adjusting for it would move the gap by `_SMALLEST_SHIFT` or more.
If none is, they are tested together: many flags can each be too weak, and still make a gap.
Each group of an attribute is tested likewise against its comparator, without the columns that repeat the attribute.
"""

import re
import shlex
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
import pandas as pd
from scipy import stats

from audit_core.arrays import Floats, Ints, Mask
from audit_core.notice import Notice
from rater_audit.study.propose.names import name_matches
from rater_audit.study.visits import dates
from rater_audit.study.visits.fields import is_free_text
from rater_audit.study.visits.visits import Visits
from rater_audit.text import listed

_ALPHA = 0.01  # for each of the two tests, shared among the columns
_SMALLEST_SHIFT = 0.004  # in levels; the gaps under study are 0.01 to 0.02
_MOST_ROWS = 50_000
_FEWEST_IN_BIN = 10
_WORDS_TESTED = 20
_FEWEST_IN_GROUP = 30
_REPEATS = 0.7  # the share of a group's variance that a column explains when it only repeats the attribute

Comparison = tuple[Mask, Mask]  # the rows compared, and the rows in the group


def left_out_columns(visits: Visits, unused: pd.DataFrame) -> list[Notice]:
    """Raise `left_out_column` for the columns of `unused` that could confound the gap, or an attribute's."""
    rows = np.flatnonzero(visits.excluded == "")
    if visits.cluster is not None:  # one visit a patient, so that the tests' rows are independent
        rows = rows[np.sort(np.unique(visits.cluster[rows], return_index=True)[1])]
    if len(rows) > _MOST_ROWS:
        rows = np.sort(np.random.default_rng(0).choice(rows, _MOST_ROWS, replace=False))
    if unused.empty or len(rows) < 50:
        return []
    used = [*(column for _, column in visits.fields.items()), *visits.sites.values(), *visits.staff.values()]
    used += [] if visits.complaint is None else [visits.complaint]
    adjusted = [_cut(column.iloc[rows], 10) for column in used]
    splits = {
        str(title): list(_splits(column.iloc[rows].reset_index(drop=True)))
        for title, column in unused.items()
    }
    in_group, level = visits.in_group[rows], visits.level[rows]
    compared = "sex" if visits.about_sex else f"“{visits.compared}”"
    notices = _notices(compared, splits, adjusted, level, [(np.ones(len(rows), dtype=bool), in_group)])
    for name, (labels, comparator) in visits.attributes.items():
        sizes = labels.iloc[rows].value_counts()
        members = {
            label: (labels.iloc[rows] == label).to_numpy() for label in sizes.index[sizes >= _FEWEST_IN_GROUP]
        }
        members.pop("", None)
        if (baseline := members.pop(comparator, None)) is None:
            continue
        pairs = [(group | baseline, group) for group in members.values()]
        others = {
            title: ways
            for title, ways in splits.items()
            if title != name
            and not all(name_matches(visits.info(each).name, "race") for each in (title, name))
            and not any(_repeats(bins, pairs) for bins in ways)
        }
        known = [*(bins for bins in adjusted if not _repeats(bins, pairs)), in_group.astype(np.int64)]
        notices += _notices(f"“{visits.info(name).name}”", others, known, level, pairs)
    return notices


def _notices(
    compared: str, splits: dict[str, list[Ints]], adjusted: list[Ints], level: Floats, pairs: list[Comparison]
) -> list[Notice]:
    """One notice on the columns of `splits` that could confound any of these comparisons, or none."""
    found, together = set(), False
    for rows, in_group in pairs:
        known = [bins[rows] for bins in adjusted]
        group = _residual(in_group[rows].astype(float), known)
        residual = _residual(level[rows], [*known, in_group[rows].astype(np.int64)])
        for title, ways in splits.items():
            alpha = _ALPHA / (len(ways) * len(splits) * len(pairs))
            if any(_explains_gap(bins[rows], group, residual, alpha) for bins in ways):
                found.add(title)
        if len(splits) > 1 and not (found or together):
            every = (bins[rows] for bins in chain(*splits.values()))
            together = _explain_gap_together(every, group, residual, _ALPHA / (5 * len(pairs)))
    if titles := [title for title in splits if title in found]:
        subject = f"{listed(titles)} {'goes' if len(titles) == 1 else 'go'}"
    elif together:
        titles = list(splits)
        subject = f"Taken together, {listed(titles)} go"
    else:
        return []
    text = (
        f"{subject} with both {compared} and the level, but {'is' if len(titles) == 1 else 'are'} not taken into "
        "account, which can make or hide a gap. Add a column only if it was known at triage: under “Known at "
        f"triage”, or with --add-feature {shlex.quote(titles[0])}. Leave out what was recorded later."
    )
    return [Notice("left_out_column", text)]


def _repeats(bins: Ints, pairs: list[Comparison]) -> bool:
    """Whether a column all but tells some group from its comparator, as ethnicity does beside race."""
    return any(
        _bin_means(in_group[rows].astype(float), bins[rows]).var() > _REPEATS * in_group[rows].var()
        for rows, in_group in pairs
    )


def _splits(column: pd.Series) -> Iterator[Ints]:
    """Ways to bin a column of text: by date and hour, by its commonest words, by its numbers, or as it stands."""
    if dates.holds_dates(column):
        yield _cut((dates.parse_dates(column).day - pd.Timestamp(0)).dt.days.astype(float), 5)
    if np.isfinite(dates.hours(column.head(200))).mean() > 0.5:
        yield _cut(pd.Series(dates.hours(column)), 5)
    if is_free_text(column):
        text = column.str.lower()
        counts = Counter(word for note in text.head(1_000) for word in set(re.findall(r"[^\W\d_]{3,}", note)))
        for word in sorted(counts, key=lambda word: (-counts[word], word))[:_WORDS_TESTED]:
            yield text.str.contains(word, regex=False).to_numpy().astype(np.int64)
    if column.nunique() > 5:
        first_number = column.str.replace(r"(?s)^[^\d-]*(-?\d+(?:\.\d+)?).*$", r"\1", regex=True)
        yield _cut(pd.to_numeric(first_number, errors="coerce").astype(float), 4)
    yield _cut(column, 0)


def _cut(column: pd.Series, parts: int) -> Ints:
    """Bin numbers: `parts` quantiles of a float column and its missing values, or categories with rare ones pooled."""
    if column.dtype == float:
        cuts = np.unique(column.quantile(np.arange(1, parts) / parts).dropna())
        bins = np.searchsorted(cuts, column) + np.isin(column, cuts) / 2  # a value on a cut has its own bin
        return pd.factorize(np.where(column.isna(), -1, bins))[0]
    codes = pd.factorize(column)[0]
    return pd.factorize(np.where(np.bincount(codes)[codes] < _FEWEST_IN_BIN, -1, codes))[0]


def _bin_means(target: Floats, bins: Ints) -> Floats:
    return (np.bincount(bins, target) / np.maximum(np.bincount(bins), 1))[bins]


def _residual(target: Floats, adjusted: list[Ints]) -> Floats:
    residual = target - target.mean()
    for bins in adjusted * 3:
        residual = residual - _bin_means(residual, bins)
    return residual


def _explain_gap_together(columns: Iterable[Ints], group: Floats, level: Floats, alpha: float) -> bool:
    """Sum the columns' mean levels in every second row into a score, and test it as one column in the other rows."""
    score = np.zeros(len(level[1::2]))
    for bins in columns:
        sums, counts = (np.bincount(bins[::2], weights, bins.max() + 1) for weights in (level[::2], None))
        score += (sums / (counts + _FEWEST_IN_BIN))[bins[1::2]]  # a small bin's mean is shrunk toward 0
    return _explains_gap(_cut(pd.Series(score), 4), group[1::2], level[1::2], alpha)


def _explains_gap(bins: Ints, group: Floats, level: Floats, alpha: float) -> bool:
    between, within = len(np.unique(bins)) - 1, len(bins) - len(np.unique(bins))
    if not (between and within):
        return False
    fitted = [_bin_means(target, bins) for target in (group, level)]
    for target, means in zip((group, level), fitted, strict=True):
        explained, unexplained = means @ means, np.sum((target - means) ** 2) + 1e-9
        if stats.f.sf(explained / between / (unexplained / within), between, within) >= alpha:
            return False
    return bool(abs(fitted[0] @ fitted[1]) >= _SMALLEST_SHIFT * (group @ group))
