"""The audit's bias beside that of the DoubleML library, on the same null cohorts.

Run: python -m benchmarks.swap_doubleml [RUNS]
"""

import sys

import numpy as np
import pandas as pd
from doubleml import DoubleMLData, DoubleMLPLR
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.feature_extraction.text import CountVectorizer

from audit_core.arrays import Floats
from benchmarks.cohorts import KINDS, expected_level, give_levels, make_ward
from benchmarks.swap_nhamcs import audit_bias, bias


def ready_made(table: pd.DataFrame) -> Floats:
    """The measurements, a column for each category, and up to 300 words of the note."""
    parts = [
        pd.get_dummies(table.drop(columns=["sex", "note", "patient_id"], errors="ignore")).to_numpy(float)
    ]
    if "note" in table:
        parts.append(CountVectorizer(max_features=300, binary=True).fit_transform(table["note"]).toarray())
    return np.hstack(parts)


def doubleml(record: Floats, level: Floats, female: Floats) -> DoubleMLPLR:
    """The partially linear model, with five folds of scikit-learn's boosted trees as they come."""
    data = DoubleMLData.from_arrays(record, level, female, force_all_x_finite="allow-nan")
    return DoubleMLPLR(
        data, HistGradientBoostingRegressor(), HistGradientBoostingClassifier(), n_folds=5
    ).fit()


def both_biases(kind: str, seed: int) -> dict[str, float]:
    ward = make_ward(kind, 5000, 3000 + seed)
    level = give_levels(ward.urgency, ward.rng)
    noise, female = level - expected_level(ward.urgency), ward.female.astype(float)
    predicted = doubleml(ready_made(ward.table), level.astype(float), female).predictions
    return {
        "audit": audit_bias(ward.table.assign(acuity=level), noise, seed),
        "DoubleML": bias(level - predicted["ml_l"].ravel(), female - predicted["ml_m"].ravel(), noise),
    }


if __name__ == "__main__":
    found = {}
    for kind in KINDS:
        runs = [both_biases(kind, seed) for seed in range(int(sys.argv[1]) if sys.argv[1:] else 3)]
        found[kind] = pd.DataFrame(runs).mean()
        print(kind, found[kind].round(4).to_dict(), flush=True)
    print("Mean absolute bias:", pd.DataFrame(found).abs().mean(axis=1).round(4).to_dict())
