"""Names for groups that identify nobody: age bands, quarters and plain numbers. A missing value is ""."""

import numpy as np
import pandas as pd

from audit_core.arrays import Floats
from rater_audit.study.apply import values

WITHHELD = "(value withheld)"
_AGE_BANDS = {"0–17": 0, "18–39": 18, "40–64": 40, "65–79": 65, "80+": 80}
_CHILD_BANDS = {"0": 0, "01–04": 1, "05–11": 5, "12–17": 12, "18+": 18}  # the zeros keep them in order


def age_bands(age: Floats) -> pd.Series:
    """Each age's band. If nine in ten are children, the bands are narrower."""
    bands = _CHILD_BANDS if (age < 18).sum() > 0.9 * np.isfinite(age).sum() else _AGE_BANDS
    reached = (age[:, None] >= list(bands.values())).sum(axis=1)
    return values.as_column(["", *bands], reached)


def quarters(found: Floats) -> pd.Series:
    """Each number's quarter, named by its span. Long whole numbers may be somebody's id or date, and show no span."""
    numbers = pd.Series(found)
    cuts = np.unique(numbers.quantile([0.25, 0.5, 0.75]))
    parts = pd.cut(numbers, [-np.inf, *cuts[cuts < numbers.max()], np.inf], labels=False)
    long_and_whole = numbers.median() >= 10_000 and (numbers.dropna() % 1 == 0).all()
    # The number in front keeps the bands in order when labels are sorted as text.
    names = {
        part: f"quarter {place}" if long_and_whole else f"{place}: {low:g} to {high:g}"
        for place, (part, low, high) in enumerate(numbers.groupby(parts).agg(["min", "max"]).itertuples(), 1)
    }
    return parts.map(names).astype("str").fillna("")


def numbered(labels: pd.Series) -> pd.Series:
    """Each value as its place in the order of first appearance."""
    codes, distinct = pd.factorize(labels.mask(labels == ""))
    width = len(str(len(distinct)))
    names = [*(f"no. {place:0{width}} {WITHHELD}" for place in range(1, len(distinct) + 1)), ""]
    return values.as_column(names, codes).rename(labels.name)
