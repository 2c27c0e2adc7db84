"""Subgroups and cross-fitting folds, as both audits form them."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from audit_core.arrays import Ints, Mask

MOST_GROUPS = 15
FOLDS = 5
POOLED = "(all others)"
FEWEST_TO_NAME = 10
FEWEST_TO_NAME_AMONG_RARE = 30

_MONTH = r"(?:jan|f[eé][bv]|mar|a[pv]r|ma[iy]|jui?[nl]|aug|ao[uû]|sep|oct|nov|d[eé]c)[^\W\d]*\.?"
_DATE = re.compile(
    r"(?<![\d.])\d{1,4}([-/.])\d{1,2}\1\d{2,4}(?!\d)|(?<![\d.])\d{4}([-/.])\d{1,2}\2\d(?!\d)"
    rf"|\b\d{{1,2}}(?:st|nd|rd|th|er)?[- ]?{_MONTH}[- ,]*\d{{2,4}}|\b{_MONTH} \d{{1,2}}(?:st|nd|rd|th)?,? \d{{2,4}}"
    r"|^(?:19|20)\d\d[01]\d[0-3]\d$",
    re.IGNORECASE,
)
# A long number, a telephone or insurance number in parts, an e-mail address, or a hexadecimal key.
_ID = re.compile(
    r"(?<![\d.])\d{6}|\d{3}\W{1,2}\d{2,4}\W\d{4}|(?:\d\d\W){4}\d\d|\w@\w|\b(?=[a-f]*\d)[\da-f]{8,}\b",
    re.IGNORECASE,
)


def subgroups(labels: pd.Series, cluster: Ints | None = None) -> dict[str, Mask]:
    """Each group's rows, in label order, under names that identify no one.

    Only the commonest of the `safe_labels` get a group of their own; the rest are pooled, last.
    """
    codes, names = pd.factorize(safe_labels(labels, cluster), sort=True)
    sizes = np.where(names == POOLED, 0, np.bincount(codes, minlength=len(names)))
    commonest = np.argsort(-sizes, kind="stable")[:MOST_GROUPS]
    kept = np.sort(commonest[sizes[commonest] > 0])
    groups = {str(names[code]): codes == code for code in kept}
    if len(kept) < len(names):
        groups[POOLED] = ~np.isin(codes, kept)
    return groups


def safe_labels(labels: pd.Series, cluster: Ints | None = None) -> pd.Series:
    """Replace every label that could identify a person. `cluster` is equal for the rows of one patient.

    A date becomes its year, or its decade if there are many years. `POOLED` replaces a label that looks like
    an id, or that fewer than 10 patients share: fewer than 30 in a column of mostly rare labels, such as names.
    """
    codes, distinct = pd.factorize(labels, use_na_sentinel=False)
    names = _banded_dates(pd.Series([str(label) for label in distinct], dtype=object))
    names = names.mask(names.map(_ID.search).notna(), POOLED)
    merged, names = pd.factorize(names)
    label = merged[codes]
    rows = pd.DataFrame({"label": label, "patient": np.arange(len(codes)) if cluster is None else cluster})
    patients = np.bincount(rows.drop_duplicates()["label"], minlength=len(names))
    mostly_rare = patients[patients < FEWEST_TO_NAME].sum() > patients.sum() / 2
    fewest = FEWEST_TO_NAME_AMONG_RARE if mostly_rare else FEWEST_TO_NAME
    return pd.Series(np.where(patients >= fewest, names, POOLED)[label], labels.index, name=labels.name)


def _banded_dates(names: pd.Series) -> pd.Series:
    """Dates as years or decades. One without a four-digit year is pooled, since its century is unknown."""
    dates = names[names.map(_DATE.search).notna()]
    years = dates.str.extract(r"((?:19|20)\d\d)", expand=False)
    if years.nunique() > MOST_GROUPS:
        years = years.str[:3] + "0s"
    return names.mask(names.index.isin(dates.index), years.fillna(POOLED))


def assign_folds(
    rows: int, cluster: Ints | None, seed: int | None, folds: int = FOLDS, strata: Sequence[Ints] = ()
) -> Ints:
    """A fold for each row, with each cluster whole in one fold and each stratum spread over all the folds.

    The clusters are shuffled, sorted by the `strata` of their first row (by the last of these first), and dealt
    round the folds in turn. With no `seed`, they are taken to be shuffled already.
    """
    unit = np.arange(rows) if cluster is None else pd.factorize(cluster)[0]
    first = np.unique(unit, return_index=True)[1]
    lots = np.arange(len(first)) if seed is None else np.random.default_rng(seed).permutation(len(first))
    order = np.lexsort([lots, *(stratum[first] for stratum in strata)])
    return np.argsort(order)[unit] % folds
