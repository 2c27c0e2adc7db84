"""Whether the review rule keeps its promises, and how much work it asks for, on synthetic raters with a known truth.

Each rule is fitted on a sample, and judged on a population of 400,000 cases. Run: python -m benchmarks.review_rule
With a path to the table of LLM-Rubric ratings, it gives held-out figures on those real level probabilities instead.
"""

import sys
from itertools import product

import numpy as np
import pandas as pd

from audit_core.arrays import Floats, Ints, Mask
from audit_core.scale import Scale
from audit_core.scores.audit import audit_scores
from audit_core.scores.ratings import Ratings
from audit_core.scores.results import View
from audit_core.scores.review_rule import CLEAR, REVIEW, RuleFitter
from audit_core.scores.view import with_view

RUNS, POPULATION, CUT = 1000, 400_000, 2.5
MIXES = {"flat": [1, 1, 1, 1, 1, 1], "bell": [1, 3, 6, 6, 3, 1], "skewed": [10, 9, 5, 3, 2, 1]}
DESIGNS = (
    (300, 0.9, False),
    (1500, 0.9, False),
    (1500, 0.95, False),
    (600, 0.9, True),
)  # patients, target, repeats


class Population:
    """A rater that pulls to the middle, with heavy-tailed noise, on levels from 0 to 5 of which 3 to 5 need referral.

    With `repeats`, each patient is scored up to six times, and those who come back most are scored too mildly.
    """

    def __init__(self, mix: list[int], whole: bool, repeats: bool) -> None:
        self.rng = rng = np.random.default_rng(0)
        self.visits = rng.choice([1, 1, 1, 2, 3, 6] if repeats else [1], POPULATION)
        self.first = self.visits.cumsum() - self.visits
        level = rng.choice(6, POPULATION, p=np.divide(mix, sum(mix)))
        own = 2.5 + 0.7 * (level - 2.5) + 0.7 * rng.standard_t(5, POPULATION) - 0.1 * (self.visits - 1)
        scores = np.clip(own.repeat(self.visits) + rng.normal(0, 0.2, self.visits.sum()), 0, 5)
        self.scores, self.ill = scores.round(0 if whole else 6), level.repeat(self.visits) > CUT
        self.of_ill, self.of_healthy = np.sort(self.scores[self.ill]), np.sort(self.scores[~self.ill])

    def sample(self, patients: int) -> tuple[Floats, Mask, Ints]:
        drawn = self.rng.integers(POPULATION, size=patients)
        patient = np.arange(patients).repeat(self.visits[drawn])
        rows = self.first[drawn][patient] + np.arange(len(patient)) - np.searchsorted(patient, patient)
        return self.scores[rows], self.ill[rows], patient

    def judged(self, clear: Floats, refer: Floats, one_cut: Floats) -> tuple[Floats, Floats, Floats]:
        """The true sensitivity, specificity and workload of each rule."""
        refer = np.where(one_cut, np.nextafter(refer, -np.inf), refer)
        cleared = [np.searchsorted(side, clear) for side in (self.of_ill, self.of_healthy)]
        kept = [np.searchsorted(side, refer, "right") for side in (self.of_ill, self.of_healthy)]
        workload = np.maximum(sum(kept) - sum(cleared), 0) / len(self.scores)
        return 1 - cleared[0] / len(self.of_ill), kept[1] / len(self.of_healthy), np.asarray(workload)

    def least_workload(self, target: float) -> float:
        """That of the thresholds which just meet both targets in the population."""
        clear = np.quantile(self.of_ill, 1 - target, method="higher")
        refer = np.quantile(self.of_healthy, target, method="lower")
        return float(np.mean((self.scores >= clear) & (self.scores <= refer)))


def cell(population: Population, patients: int, target: float) -> dict[str, float]:
    rules, held_out = [], []
    for _ in range(RUNS):
        scores, ill, patient = population.sample(patients)
        fitter = RuleFitter(scores, ill, patient, CUT)
        rules.append(fitter.thresholds(target, target))
        actions = fitter.thresholds(target, target, held_out=True).actions(scores)
        held_out.append((np.mean(actions[ill] != CLEAR), np.mean(actions == REVIEW)))
    sensitivity, specificity, workload = population.judged(*np.array(rules).T)
    return {
        "sensitivity holds": float(np.mean(sensitivity >= target)),
        "specificity holds": float(np.mean(specificity >= target)),
        "workload": workload.mean(),
        "least workload": population.least_workload(target),
        "bias of held-out sensitivity": np.mean(held_out, axis=0)[0] - sensitivity.mean(),
        "bias of held-out workload": np.mean(held_out, axis=0)[1] - workload.mean(),
    }


def simulated() -> pd.DataFrame:
    cells = {
        (name, "whole" if whole else "fractional", patients, target, repeats): cell(
            Population(mix, whole, repeats), patients, target
        )
        for (name, mix), whole, (patients, target, repeats) in product(MIXES.items(), (False, True), DESIGNS)
    }
    return pd.DataFrame(cells).T.rename_axis(["mix", "scores", "patients", "target", "repeats"])


def real(path: str) -> pd.DataFrame:
    """Each question apart, with levels 1 and 2 as the ones to catch. Ratings of one dialogue are one cluster."""
    rows = {}
    for question, table in pd.read_csv(path).groupby("criterion"):
        shares = table.filter(like="_prob").to_numpy()
        if not shares[:, -1].any():  # one question has three levels
            continue
        reply = table["sample_llm"].to_numpy(float)
        ratings = Ratings(
            Scale(1, 4),
            table["human"].to_numpy(float),
            {"reply": reply, "probabilities": reply},
            {"probabilities": shares @ np.arange(1, 5) / shares.sum(axis=1)},
            cluster=pd.factorize(table["text_id"])[0],
        )
        view = View(cutoff=2, review_sensitivity=0.9, review_specificity=0.9)
        for name, result in with_view(audit_scores(ratings, calibrate=True), view).raters.items():
            assert result.calibrated and result.review and result.screening
            figures = {
                "kappa": result.kappa_quadratic,
                "kappa after": result.calibrated.kappa_quadratic,
                "ends": result.endpoint_recall,
                "ends after": result.calibrated.endpoint_recall,
                "sensitivity alone": result.screening.sensitivity,
                "reviewed": result.review.share_reviewed,
                "sensitivity": result.review.sensitivity,
                "specificity": result.review.specificity,
            }
            counts = {"n": result.n, "to catch": result.cuts[1].n_below, "limits": len(result.review.limits)}
            rows[question, name] = counts | {title: figure.value for title, figure in figures.items()}
    return pd.DataFrame(rows).T


if __name__ == "__main__":
    print((real(sys.argv[1]) if sys.argv[1:] else simulated()).round(3).to_string())
