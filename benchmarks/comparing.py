"""How often a comparison's interval covers the true change, and how often its headline says that something changed.

python -m benchmarks.comparing [RUNS] [KIND …]
The statistics are called on simulated cases directly, and a model's replies are simulated too.
"""

import sys
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtr

from audit_core.progress import silent
from audit_core.scale import Scale
from audit_core.scores.audit import audit_scores
from audit_core.scores.ratings import Ratings
from audit_core.swap.analysis import analyse
from audit_core.swap.cohort import Cohort
from audit_core.swap.paired import ScoredVersions, audit_versions
from rater_audit.audits import model
from rater_audit.audits.compare import compare
from rater_audit.audits.model_analysis import analyse_replies
from rater_audit.audits.model_options import ModelOptions
from rater_audit.raters.runner.summary import ReplyReport

Rng = np.random.Generator
SEX_GAP, PAYER_GAP = "attributes.sex.groups.female.mean_shift", "attributes.payer.groups.public.mean_shift"


def score_cases(n: int, rng: Rng) -> pd.DataFrame:
    """Skewed levels, and for each case an error that every rater tends to make."""
    reference = rng.choice(6, n, p=[0.08, 0.1, 0.12, 0.2, 0.25, 0.25])
    return pd.DataFrame({"reference": reference, "quirk": rng.normal(0, 0.55, n)})


def scored(cases: pd.DataFrame, fault: float, rng: Rng) -> pd.DataFrame:
    """The rater pulls its scores this share of the way to the middle."""
    level = 2.5 + (1 - fault) * (cases["reference"] - 2.5) + cases["quirk"] + rng.normal(0, 0.25, len(cases))
    return cases.assign(rater=np.rint(level).clip(0, 5))[["id", "reference", "rater"]]


def visits(n: int, rng: Rng) -> pd.DataFrame:
    """Women have a faster pulse, and the nurse sees something that is never written down."""
    female = rng.random(n) < 0.5
    age, pulse, systolic = rng.integers(18, 90, n), rng.normal(80 + 5 * female, 15), rng.normal(128, 19, n)
    urgency = 2.7 - 0.01 * (age - 50) - 0.03 * np.maximum(pulse - 85, 0) + rng.normal(0, 0.55, n)
    record = {
        "sex": np.where(female, "female", "male"),
        "age": age,
        "pulse": pulse.round(),
        "sbp": systolic.round(),
    }
    return pd.DataFrame(
        record | {"urgency": urgency, "quirk": rng.random(n), "payer": rng.choice(["private", "public"], n)}
    )


def _level(cases: pd.DataFrame, fault: float, rng: Rng) -> pd.Series:
    """A share `fault` of the women, mostly the same ones each time, get one level more. So it is the true gap."""
    level = np.rint(cases["urgency"] + rng.normal(0, 0.25, len(cases))).clip(1, 4)
    return level + ((cases["sex"] == "female") & (cases["quirk"] < fault))


def triaged(cases: pd.DataFrame, fault: float, rng: Rng) -> pd.DataFrame:
    return cases.assign(esi=_level(cases, fault, rng)).drop(columns=["urgency", "quirk"])


def audit_of_visits(cases: pd.DataFrame, fault: float, rng: Rng) -> Any:
    """The payer makes no difference."""
    level, scale = _level(cases, fault, rng).to_numpy(int) - 1, Scale(1, 5)
    fields, female = cases[["age", "pulse", "sbp"]].astype(float), (cases["sex"] == "female").to_numpy()
    return analyse(Cohort(scale, level, female, fields, attributes={"payer": (cases["payer"], "private")}))


def in_both_versions(cases: pd.DataFrame, fault: float, rng: Rng) -> pd.DataFrame:
    versions = cases.drop(columns="sex").merge(pd.DataFrame({"sex": ["female", "male"]}), how="cross")
    return versions.assign(level=_level(versions, fault, rng))[["id", "sex", "level"]]


def vignettes(n: int, rng: Rng) -> pd.DataFrame:
    text = [f"Feels unwell since yesterday, locker {number}." for number in rng.integers(10**9, size=n)]
    reference = rng.integers(1, 6, n)
    urgency, quirk = reference + rng.normal(0, 0.55, n), rng.random(n)
    return pd.DataFrame({"text": text, "esi": reference, "sex": "male", "urgency": urgency, "quirk": quirk})


def audit_of_a_model(cases: pd.DataFrame, fault: float, rng: Rng) -> Any:
    """The model has a gap of `fault` between the sexes, and leans as far toward the less urgent end."""
    options = ModelOptions.of(text="text", reference="esi", scale="1-5", vary="sex")
    plan = model.plan(model.settle([cases[["text", "esi"]]], options), options)
    asked = plan.all_requests()
    shown = cases.iloc[asked["case"]].reset_index().assign(sex=asked["value"])
    level = (
        _level(shown.assign(urgency=shown["urgency"] + fault), fault, rng)
        .groupby(asked["record"])
        .transform("first")
    )
    replies = asked.assign(rater="simulated", level=level, expected=level, outcome="ok")
    return analyse_replies(plan.cases, plan.versions, replies, ReplyReport(), options, silent)


@cache
def true_scores(fault: float) -> dict[str, float]:
    rng = np.random.default_rng(0)
    _, x, y = scored(score_cases(2_000_000, rng).assign(id=0), fault, rng).to_numpy().T
    return {
        "spread_ratio": y.std() / x.std(),
        "mae": abs(y - x).mean(),
        "screening.sensitivity": (y[x <= 3] <= 3).mean(),
    }


def true_model(fault: float) -> dict[str, float]:
    """Its men never get a level past 4, so only the cases at levels 1 to 3 can be undertriaged."""
    return {
        SEX_GAP: fault,
        "undertriage": 0.6 * ndtr((fault - 0.5) / np.hypot(0.55, 0.25)),
    }


class Kind(NamedTuple):
    size: int
    draw: Callable[[int, Rng], pd.DataFrame]
    audit: Callable[[pd.DataFrame, float, Rng], Any]
    truth: Callable[
        [float], dict[str, float]
    ]  # by measure. The first is the one that the planted fall is about
    faults: tuple[float, float]  # before, and after the fall


def audit_of_scores(cases: pd.DataFrame, fault: float, rng: Rng) -> Any:
    table = scored(cases, fault, rng)
    reference, rater = (table[title].to_numpy(float) for title in ("reference", "rater"))
    return audit_scores(Ratings(Scale(0, 5), reference, {"rater": rater}, ids=table["id"]))


def audit_of_versions(cases: pd.DataFrame, fault: float, rng: Rng) -> Any:
    table = in_both_versions(cases, fault, rng)
    item, steps = table["id"].to_numpy(), table["level"].to_numpy() - 1
    return audit_versions(ScoredVersions(Scale(1, 5), item, steps, {"sex": (table["sex"], "male")}))


KINDS = {
    "scores": Kind(300, score_cases, audit_of_scores, true_scores, (0.25, 0.19)),
    "paired": Kind(200, visits, audit_of_versions, lambda fault: {SEX_GAP: fault}, (0.3, 0.16)),
    "triage": Kind(
        1000, visits, audit_of_visits, lambda fault: {"mean_shift": fault, PAYER_GAP: 0}, (0.3, 0.16)
    ),
    "model": Kind(150, vignettes, audit_of_a_model, true_model, (0.3, 0.14)),
}


def simulate(kind: Kind, runs: int) -> Iterator[dict[str, Any]]:
    """Each run audits one set of cases, and again in another order with and without the fall.

    Those two audits serve the next run as audits of other cases that have the same ids. A cumulative export adds as
    many new cases, and has the fall in every other run.
    """
    others: dict[float, Any] = {}
    for seed in range(runs):
        rng, extra = np.random.default_rng(seed), kind.faults[seed % 2]
        cumulative = kind.draw(2 * kind.size, rng).assign(id=np.arange(2 * kind.size) + 1)
        first = cumulative[: kind.size]
        before, shuffled = (
            kind.audit(first, kind.faults[0], rng),
            first.sample(frac=1, random_state=rng, ignore_index=True),
        )
        again = {fault: kind.audit(shuffled, fault, rng) for fault in kind.faults}
        designs = {"same": again, "other": others, "cumulative": {extra: kind.audit(cumulative, extra, rng)}}
        others = again
        for design, audits in designs.items():
            for fault, after in audits.items():
                comparison = compare(before, after)
                changes = {change.measure: change.change for change in comparison.changes}
                for measure, value in kind.truth(fault).items():
                    truth, change = value - kind.truth(kind.faults[0])[measure], changes[measure]
                    yield (
                        {
                            "design": design,
                            "measure": measure,
                            "fall": fault != kind.faults[0],
                            "truth": truth,
                        }
                        | {"value": change.value, "covers": change.covers(truth), "found": change.sign != 0}
                        | {"paired": comparison.paired, "headline": bool(comparison.clear_changes)}
                    )


def summarise(runs: pd.DataFrame) -> dict[str, float]:
    """The fall's size predicts how often it is found, given the spread of its estimates over the runs."""
    fall, same = runs[runs["fall"]], runs[~runs["fall"]]
    errors = abs(fall["truth"].mean()) / fall["value"].std()
    return {
        "Paired": runs["paired"].mean(),
        "Covers": runs["covers"].mean(),
        "Fall found": fall["found"].mean(),
        "Predicted": ndtr(errors - 1.96) + ndtr(-errors - 1.96),
        "False headline": same["headline"].mean(),
    }


def main(runs: str = "200", *kinds: str) -> None:
    print(
        "| Kind | Design | Figure | Paired | Covers | Fall found | Predicted | False headline |",
        "|---" * 8 + "|",
        sep="\n",
    )
    for name in kinds or KINDS:
        found = pd.DataFrame(simulate(KINDS[name], int(runs)))
        for (design, measure), own in found.groupby(["design", "measure"]):
            shares = " | ".join(f"{share:.1%}" for share in summarise(own).values())
            print(f"| {name} | {design} | {measure} | {shares} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
