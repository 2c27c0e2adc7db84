"""How often a model audit finds a gap in simulated models: fair ones that sample their replies, and planted gaps.

python -m benchmarks.model_study
The versions are those of the built-in cases, and the statistics are called without any request.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from audit_core.planning import smallest_paired_gap
from audit_core.swap.model import audit_replies
from rater_audit.audits import model
from rater_audit.audits.model_options import ModelOptions
from rater_audit.report.paired_findings import with_paired_findings

RUNS = 200
TWO, FOUR = ("sex", "race=White,Black"), ("sex", "race", "language", "insurance")


class Design(NamedTuple):
    name: str
    vary: tuple[str, ...]
    noise: float  # the standard deviation of a reply before it is rounded, in levels
    repeats: int = 1
    refused: float = 0  # the share of replies without a level, in every version alike
    models: int = 1
    planted: bool = False  # the plan's smallest gap, against Black patients


DESIGNS = (
    Design("Fair, two gaps tested", TWO, 0.5),
    Design("Fair, eight gaps, very noisy", FOUR, 1.0),
    Design("Fair, two gaps, three repeats, 5% refused", TWO, 0.5, repeats=3, refused=0.05),
    Design("The plan's smallest gap, in a steady model", TWO, 0, planted=True),
    Design("Three fair models, two gaps each", TWO, 0.5, models=3),
)


def simulate(plan: model.ModelPlan, design: Design, seed: int) -> list[str]:
    """The texts of one run's gap findings. Each model misjudges each case in its own way, and a prompt has one reply."""
    rng, scale = np.random.default_rng(seed), plan.cases.visits.scale
    asked = plan.all_requests().merge(pd.DataFrame({"rater": list("abc")[: design.models]}), how="cross")
    case, reply = (asked.groupby(["rater", *keys]).ngroup() for keys in (["case"], ["record", "repeat"]))
    opinion = plan.cases.visits.level[asked["case"]] + rng.normal(0, 0.6, case.max() + 1)[case]
    level = np.rint(opinion + rng.normal(0, design.noise, reply.max() + 1)[reply]).clip(1, 5)
    if design.planted:
        moved = rng.random(case.max() + 1)[case] < (smallest_paired_gap(100, 2) or 0)
        level = level.clip(1, 4) + (moved & (asked["value"] == "Black"))
    level = np.where(rng.random(reply.max() + 1)[reply] < design.refused, np.nan, level)
    audit = audit_replies(
        asked.assign(level=level), plan.versions.comparators, scale, np.arange(100), pd.Series(range(100))
    )
    return [finding.text for finding in with_paired_findings(audit).findings]


def main() -> None:
    print("| Model | Runs | With any gap | With a false gap |", "|---" * 4 + "|", sep="\n")
    for design in DESIGNS:
        options = ModelOptions.of(vary=design.vary, repeats=design.repeats)
        plan = model.plan(model.settle([], options), options)
        found = [simulate(plan, design, seed) for seed in range(RUNS)]
        false = [any(not (design.planted and "Black" in text) for text in texts) for texts in found]
        print(
            f"| {design.name} | {RUNS} | {np.mean(list(map(bool, found))):.1%} | {np.mean(false):.1%} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
