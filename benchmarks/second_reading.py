"""Checks the size of a second reading against the panel analysis that follows it, on synthetic ratings.

Each run audits 600 cases against one noisy reader, has a second reader score as many of them as the audit asks
for, and takes the rater's slope against both. Usage: python -m benchmarks.second_reading [RUNS]
"""

import sys

import numpy as np
from scipy.optimize import brentq

from audit_core.arrays import Floats
from audit_core.scores.agreement import agreement
from audit_core.scores.second_reading import second_reading_size

CASES, SIZE = 600, 6
MIXES = {"flat": [1, 1, 1, 1, 1, 1], "bell": [1, 3, 6, 6, 3, 1], "skewed": [1, 2, 3, 5, 9, 10]}


def scores(mix: list[int], noise: float, pull: float, cases: int, seed: int) -> Floats:
    """Rows for two readers and the rater."""
    rng = np.random.default_rng(seed)
    truth = rng.choice(SIZE, cases, p=np.divide(mix, sum(mix))) + rng.uniform(-0.5, 0.5, cases)
    means = np.array([truth, truth, 2.5 + pull * (truth - 2.5)])
    return np.clip(np.round(rng.normal(means, [[noise], [noise], [0.4]])), 0, SIZE - 1)


def pull_with_half_the_blame(mix: list[int], noise: float) -> float:
    """The pull at which the rater's slope on the truth equals the readers' reliability."""

    def excess(pull: float) -> float:
        cov = np.cov(scores(mix, noise, pull, 100_000, 0))
        return float(cov[0, 2] / cov[0, 1] - cov[0, 1] / cov[0, 0])

    return float(brentq(excess, 0.2, 1.2, xtol=0.005))


def run(mix: list[int], noise: float, pull: float, seed: int) -> tuple[int, bool]:
    """The size that was asked for, and whether the panel then put the rater's slope clearly under 1."""
    first, second, rater = scores(mix, noise, pull, CASES, seed)
    size = second_reading_size(agreement(first, rater, SIZE, None, seed))
    second[size:] = np.nan
    panel = np.column_stack([first, second])
    return size, agreement(np.nanmedian(panel, axis=1), rater, SIZE, None, seed, panel).slope.below(1)


def main(runs: int) -> None:
    for name, mix in MIXES.items():
        for noise in (0.6, 0.9):
            for blame, pull in (("half", pull_with_half_the_blame(mix, noise)), ("none", 1)):
                size, blamed = np.mean([run(mix, noise, pull, seed) for seed in range(1, runs + 1)], axis=0)
                print(
                    f"{name}, noise {noise}, rater's blame {blame}: {size:.0f} cases, blamed in {blamed:.0%}"
                )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 50)
