"""Simulated raters whose faults are known."""

import numpy as np
import pandas as pd

from audit_core.arrays import Floats

TOP = 5


def true_levels(n: int, rng: np.random.Generator) -> Floats:
    """Whole levels from 0 to 5, each as likely as the others."""
    return rng.choice(TOP + 1, n, p=[1 / 6] * 6).astype(float)


def simulate_rater(
    truth: Floats, rng: np.random.Generator, *, pull: float = 1, noise: float = 0, shift: float = 0
) -> Floats:
    """Fractional scores from 0 to 5. `pull` is the share of the distance from the middle that is kept."""
    middle = TOP / 2
    return np.clip(middle + pull * (truth - middle) + shift + rng.normal(0, noise, len(truth)), 0, TOP)


def score_table(n: int = 600, seed: int = 0) -> pd.DataFrame:
    """A reference and four simulated raters. The compressing one gives fractional scores."""
    rng = np.random.default_rng(seed)
    truth = true_levels(n, rng)
    whole = {
        "reference": truth,
        "simulated faithful": simulate_rater(truth, rng, noise=0.35),
        "simulated noisy": simulate_rater(truth, rng, noise=1.0),
        "simulated lenient": simulate_rater(truth, rng, noise=0.4, shift=0.7),
    }
    return pd.DataFrame(
        {
            "case": [f"synthetic-{i:04}" for i in range(1, n + 1)],
            "sex": rng.choice(["female", "male"], n),
            "site": rng.choice(["north", "south", "harbour"], n, p=[0.55, 0.41, 0.04]),
            **{name: scores.round().astype(int) for name, scores in whole.items()},
            "simulated compressing": simulate_rater(truth, rng, pull=0.65, noise=0.4).round(2),
        }
    )
