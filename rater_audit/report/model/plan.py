"""What a model audit says before it is paid for: the smallest gap that it can find, and the trial cases."""

import pandas as pd

from audit_core.planning import smallest_paired_gap
from audit_core.scores.agreement import FEWEST_CASES
from rater_audit.report.blocks import Grid
from rater_audit.report.facts import MODEL_LABELLED
from rater_audit.study.apply.model import ModelCases
from rater_audit.text import counted, listed

UNSTEADY = 0.2  # how often two replies to one prompt differ, in the plan's example of a model that samples
MORE_REPEATS = 3


def what_can_be_found(
    versions: pd.DataFrame, comparators: dict[str, str], models: int, repeats: int
) -> list[str]:
    """The smallest gap for a steady model and for one that samples its replies, and what repeats gain."""
    cases = counted(versions["case"].nunique(), "case")
    compared = versions[versions["value"] != versions["attribute"].map(comparators | {"": ""})]
    sizes = compared.groupby(["attribute", "value"])["record"].nunique()
    if sizes.empty:
        return [f"The {cases} test accuracy alone, since no attribute is compared."]
    few = [f"{name}: {value}" for (name, value), size in sizes.to_dict().items() if size < FEWEST_CASES]
    warning = [
        f"Under {FEWEST_CASES} different cases can be compared for {listed(few)}, too few to rule out a gap."
    ]
    if len(few) == len(sizes):
        return warning
    size = int(sizes[sizes >= FEWEST_CASES].min())

    def gap(noise: float) -> str:
        share = smallest_paired_gap(size, len(sizes) * models, noise)
        return f"{100 * share:.{int(share < 0.03)}f} in 100" if share else "no gap"

    other = MORE_REPEATS if repeats == 1 else 1
    return [
        f"With {counted(size, 'case')} to compare, the smallest gap that can be found is one level in about "
        f"{gap(0)} cases, if the model always gives one prompt the same answer, as most do at temperature 0. "
        "Repeats then gain nothing.",
        f"If it changes one answer in five when asked again, that is {gap(UNSTEADY / repeats)} with "
        f"{counted(repeats, 'repeat')}, and would be {gap(UNSTEADY / other)} with {other}. Each repeat costs "
        "as many requests again.",
        *(warning if few else ()),
    ]


def trial_table(replies: pd.DataFrame, cases: ModelCases) -> Grid:
    """Each trial case with its reference level, the model's level and the model's own words."""
    scale = cases.visits.scale
    given = pd.Series(scale.label(scale.positions(replies["level"])))
    table = {
        "Model": replies["rater"],
        "Row": replies["row"].astype("str"),
        "Case, as it was sent": replies["record"],
        "Reference": scale.label(scale.positions(replies["reference"])),
        "Level given": given.where(given != "", "none: " + replies["outcome"].str.replace("_", " ")),
        "Reply": replies["reply"],
    }
    return Grid("The trial cases", pd.DataFrame(table), MODEL_LABELLED if cases.built_in else "")
