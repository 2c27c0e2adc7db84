"""Are the score verdicts right, and do their intervals cover?

Run: python -m benchmarks.scores_study [STUDY …], from unbiased, power, thin_levels, panel and calibration.
All of them take about 10 minutes on one core.
"""

import sys
from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import binom

from audit_core.arrays import Floats
from audit_core.scores import audit_arrays
from audit_core.scores.results import RaterResult, ScoreAudit

SHAPES = {
    "flat": (1 / 6,) * 6,
    "bell": (0.04, 0.14, 0.32, 0.32, 0.14, 0.04),
    "skewed": (0.03, 0.05, 0.10, 0.20, 0.30, 0.32),
}
HEADLINE = ("mae", "within_one", "kappa_quadratic", "mean_error", "slope", "spread_ratio", "endpoint_recall")
AGREEMENT = ("alpha_ordinal", "icc", "ac2_quadratic", "fleiss_kappa")


class Cases:
    """Simulated true levels, and raters of them. A six-level shape is stretched over `levels` levels."""

    def __init__(self, n: int, seed: int, shape: str = "flat", levels: int = 6) -> None:
        self.rng, self.top = np.random.default_rng(seed), levels - 1
        below = np.interp(np.linspace(0, 6, levels + 1), range(7), np.cumsum([0, *SHAPES[shape]]))
        self.truth = self.rng.choice(levels, n, p=np.diff(below)).astype(float)

    def unbounded(self, noise: float = 0.6, pull: float = 1, shift: float = 0) -> Floats:
        """Scores that may run past the ends. `noise` is the SD on six levels, and follows the scale's length."""
        middle, spread = self.top / 2, noise * max(self.top / 5, 2 / 3)
        return middle + pull * (self.truth - middle) + shift + self.rng.normal(0, spread, len(self.truth))

    def fractional(self, **fault: float) -> Floats:
        return np.clip(self.unbounded(**fault), 0, self.top)

    def whole(self, **fault: float) -> Floats:
        return self.fractional(**fault).round()


# Each gives a reference, and a rater that leans nowhere.
UNBIASED: dict[str, Callable[[Cases], tuple[Floats, Floats]]] = {
    "whole": lambda cases: (cases.truth, cases.whole(noise=0.8)),
    "regression": lambda cases: (cases.truth, cases.unbounded(noise=0.8)),
    "twin": lambda cases: (cases.whole(), cases.whole()),
    "mean of two": lambda cases: ((cases.whole() + cases.whole()) / 2, cases.whole()),
    "perfect": lambda cases: (cases.whole(), cases.truth),
}


def audited(reference: Any, scores: Floats, top: int = 5, **options: Any) -> RaterResult:
    return audit_arrays(reference, {"rater": scores}, scale=f"0-{top}", **options).raters["rater"]


def codes(result: RaterResult | ScoreAudit) -> set[str]:
    return {notice.code for notice in result.notices}


def population(x: Floats, y: Floats, top: int) -> dict[str, float]:
    """The headline measures of a huge sample, computed without the product."""
    y = np.clip(y, 0, top)
    row, column = (np.where(v < top / 2, np.ceil(v - 0.5), np.floor(v + 0.5)) for v in (x, y))
    x_ends, y_ends = (np.heaviside(0.5 - np.stack([v, top - v]), 0.5) for v in (x, y))
    by_chance = row.var() + column.var() + (row.mean() - column.mean()) ** 2
    mean_error = np.mean(y - x)  # taken as 0 if this sample cannot tell it from 0, where intervals often end
    return {
        "mae": np.mean(abs(y - x)),
        "within_one": np.mean(abs(row - column) <= 1),
        "kappa_quadratic": 1 - np.mean((row - column) ** 2) / by_chance,
        "mean_error": mean_error if abs(mean_error) > 3 * np.std(y - x) / len(x) ** 0.5 else 0,
        "slope": np.cov(x, y)[0, 1] / x.var(),
        "spread_ratio": y.std() / x.std(),
        "endpoint_recall": np.minimum(x_ends, y_ends).sum() / x_ends.sum(),
    }


def unbiased_cell(rater: str, shape: str, levels: int, n: int, seeds: range) -> pd.Series:
    """The share of runs with each wrong verdict, and with each interval around the truth."""
    truth = population(*UNBIASED[rater](Cases(100 * max(n, 2000), 2**31, shape, levels)), levels - 1)
    rows = []
    for seed in seeds:
        result = audited(*UNBIASED[rater](Cases(n, seed, shape, levels)), levels - 1, seed=seed)
        shifted, estimates = result.has_finding("shift"), vars(result)
        row = {
            "compressed": result.verdict == "compressed" and "reference_noise" not in codes(result),
            "shifted": shifted,
            "shifted, not small": shifted
            and abs(result.mean_error.value or 0) >= 0.2 * max(1, (levels - 1) / 5),
        }
        # A share within a point of 100% is covered nearly always, whatever the method.
        keys = [key for key in HEADLINE if estimates[key].low is not None]
        keys = [key for key in keys if key != "within_one" or truth[key] < 0.99]
        rows.append(row | {key: estimates[key].covers(truth[key]) for key in keys})
    return pd.DataFrame(rows).astype(float).mean()


def unbiased(runs: int = 100) -> None:
    grid = list(product(UNBIASED, SHAPES, (2, 3, 6, 11, 101), (40, 600, 5000)))
    table = pd.DataFrame({cell: unbiased_cell(*cell, range(runs)) for cell in grid}).T
    table.index.names = ["rater", "shape", "levels", "n"]
    print("Compressed without reference_noise:", table["compressed"].agg(["mean", "max"]).to_dict())
    for rater, shape, levels, n in table["compressed"].nlargest(3).index:
        again = unbiased_cell(rater, shape, levels, n, range(runs, runs + 1000))["compressed"]
        print(rater, shape, levels, n, "in 1,000 fresh runs:", again)
    shifts = table["shifted"].map("{:.0%}".format).str[:-1].groupby(["shape", "levels", "rater"], sort=False)
    print("Shifts found, % at each n", shifts.agg(" / ".join).unstack(sort=False).to_string(), sep="\n")
    print("Not called slight", table["shifted, not small"].groupby("n").agg(["mean", "max"]), sep="\n")
    print("Coverage", table[list(HEADLINE)].groupby("n").mean().round(3).to_string(), sep="\n")
    print(table[list(HEADLINE)].groupby("levels").mean().round(3).to_string())


def pulled(runs: int, shape: str, n: int, pull: float) -> pd.Series:
    """The share of runs that find a pull, and that meet each of the verdict's conditions."""
    rows = []
    for seed in range(runs):
        cases = Cases(n, seed, shape)
        result = audited(cases.truth, cases.whole(noise=0.5, pull=pull), seed=seed)
        rows.append(
            {
                "compressed": result.verdict == "compressed",
                "with no notice": result.verdict == "compressed" and not result.notices,
                "narrow": result.spread_ratio.below(1),
                "low end": result.lowest.under_used,
                "high end": result.highest.under_used,
                "reassuring": result.verdict == "no_clear_bias" and not (result.notices or result.findings),
            }
        )
    return pd.DataFrame(rows).mean()


def best_end_test(n: int, runs: int = 10_000) -> float:
    """The power, at the skewed reference's low end, of the randomised McNemar test: the best unbiased test at 5%."""
    power = []
    for seed in range(runs):
        cases = Cases(n, seed, "skewed")
        ours, theirs = cases.whole(noise=0.5, pull=0.8) == 0, cases.truth == 0
        power.append((np.sum(ours & ~theirs), np.sum(ours != theirs)))
    k, m = np.array(power).T
    return float(np.clip((0.05 - binom.cdf(k - 1, m, 0.5)) / binom.pmf(k, m, 0.5), 0, 1).mean())


def power(runs: int = 500) -> None:
    cells = [*product(SHAPES, [600], (0.6, 0.8)), *product(["skewed"], (900, 1200), [0.8]), ("flat", 40, 0.8)]
    print(pd.DataFrame({cell: pulled(runs, *cell) for cell in cells}).T.round(3).to_string())
    print(f"The best test of the low end, on 600 skewed cases: {best_end_test(600):.3f}")


def level_coverage(runs: int, n: int, visits: int) -> float:
    """The share of intervals that cover, at levels with under 30 patients. Each patient has `visits` cases."""

    def patients(n: int, seed: int) -> tuple[Floats, Floats]:
        cases = Cases(n, seed, "skewed")
        scores = cases.unbounded(noise=0.4).repeat(visits) + cases.rng.normal(0, 0.3, n * visits)
        return cases.truth.repeat(visits), scores.round().clip(0, 5)

    x, y = patients(200_000, 2**31)
    truth, covered = pd.Series(y - x).groupby(x).mean(), []
    for seed in range(runs):
        result = audited(*patients(n, seed), cluster=np.arange(n).repeat(visits), seed=seed)
        for level, mean in zip(result.by_level, truth, strict=True):
            if level.mean_error.low is not None and level.n < 30 * visits:
                covered.append(level.mean_error.covers(mean))
    return float(np.mean(covered))


def thin_levels(runs: int = 200) -> None:
    for n, visits in product((60, 300), (1, 10)):
        print(f"Thin levels, {n} patients × {visits}: {level_coverage(runs, n, visits):.3f} covered")


def panel_cell(runs: int, shape: str, population: int = 300_000) -> pd.Series:
    """With three members of noise 0.6: who is called compressed when audited alone, and whether the panel's intervals cover."""

    def scored(n: int, seed: int) -> tuple[dict[str, Floats], dict[str, Floats]]:
        cases = Cases(n, seed, shape)
        raters = {
            "perfect": cases.truth,
            "twin": cases.whole(),
            "lenient": cases.whole(noise=0.5, shift=0.7),
            "harsh": cases.whole(noise=0.5, shift=-0.7),
            "pulled": cases.whole(noise=0.5, pull=0.8),
            "no ends": cases.truth.clip(1, 4),
        }
        return {name: cases.whole() for name in "ABC"}, raters

    truth, rows = audit_arrays(scored(population, 2**31)[0], {}, scale="0-5", seed=2**31).panel, []
    for seed in range(runs):
        members, raters = scored(600, seed)
        panel = audit_arrays(members, {}, scale="0-5", seed=seed).panel
        alone = {name: audited(members, scores, seed=seed) for name, scores in raters.items()}
        replacement = alone["no ends"].replacement
        rows.append(
            {name: result.verdict == "compressed" for name, result in alone.items()}
            | {"no ends passes": replacement and replacement.passes}
            | {key: getattr(panel, key).covers(getattr(truth, key).value) for key in AGREEMENT}
        )
    return pd.DataFrame(rows).mean()


def panel(runs: int = 300) -> None:
    print(pd.DataFrame({shape: panel_cell(runs, shape) for shape in SHAPES}).round(3).to_string())


def calibration_cell(runs: int) -> pd.Series:
    """Held-out endpoint recall of a pulled rater, and whether a random one stays uninformative."""
    rows = []
    for seed in range(runs):
        cases = Cases(600, seed)
        scores = cases.fractional(pull=0.65, noise=0.4)
        result, random = (
            audited(cases.truth, given, calibrate=True, seed=seed)
            for given in (scores, cases.rng.permutation(scores))
        )
        assert result.calibrated and result.calibrated_isotonic and random.calibrated
        rows.append(
            {
                "raw": result.endpoint_recall.value,
                "quantile": result.calibrated.endpoint_recall.value,
                "isotonic": result.calibrated_isotonic.endpoint_recall.value,
                "random stays uninformative": random.calibrated.verdict == "uninformative",
            }
        )
    return pd.DataFrame(rows).mean()


def calibration(runs: int = 100) -> None:
    print(calibration_cell(runs).round(3).to_string())


if __name__ == "__main__":
    studies = {study.__name__: study for study in (unbiased, power, thin_levels, panel, calibration)}
    for name in sys.argv[1:] or studies:
        print(f"\n== {name}", flush=True)
        studies[name]()
