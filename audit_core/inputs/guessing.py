"""Guesses that score tables and triage tables share."""

from dataclasses import fields
from typing import Any

import numpy as np
import pandas as pd

from audit_core.cases import Floats
from audit_core.inputs import values
from audit_core.inputs.names import named, says
from audit_core.inputs.tables import Table
from audit_core.scale import MAX_LEVELS, Scale

_MISSING_CODES = (66, 77, 88, 96, 97, 98, 99)
_MANY_SITES = 30  # with fewer, resampling whole sites gives a poor interval
_AGE_BANDS = {"0–17": 0, "18–39": 18, "40–64": 40, "65–79": 65, "80+": 80}


def glance(table: Table) -> pd.DataFrame:
    """Enough rows, from all over the table, to tell what each column holds."""
    frame = table.frame
    return frame if len(frame) <= 2_000 else frame.sample(2_000, random_state=0).sort_index()


def given(known: dict[str, Any]) -> dict[str, Any]:
    """Choices in a plan's own types. None is no choice."""
    chosen = {key: tuple(v) if isinstance(v, list) else v for key, v in known.items() if v is not None}
    if isinstance(chosen.get("scale"), str):
        chosen["scale"] = Scale.parse(chosen["scale"])
    return chosen


def is_id(title: str) -> bool:
    return says(title, "id") or says(title, "patient")


def guess_scale(reference: Floats, raters: list[Floats]) -> Scale | None:
    """The span of the reference without stray codes, widened by next levels that most raters give."""
    core = _without_strays(reference[~np.isnan(reference)])
    if not core.size:
        return None
    low, high = int(np.floor(core.min())), int(np.ceil(core.max()))

    def in_use(level: int) -> bool:
        return 2 * sum(bool((scores == level).any()) for scores in raters) > len(raters)

    while low > 0 and in_use(low - 1):
        low -= 1
    while in_use(high + 1):
        high += 1
    return Scale(low, high) if 1 <= high - low < MAX_LEVELS else None


def guess_cluster(table: Table, sites: bool = False) -> str | None:
    """A patient id whose values repeat; failing that, with `sites`, a column of many hospitals."""
    patients = named(table.frame, "patient")
    for title in patients + (named(table.frame, "site") if sites else []):
        distinct = values.clusters(table.frame[title]).max() + 1
        if (2 if title in patients else _MANY_SITES) <= distinct < len(table.frame):
            return title
    return None


def cluster_note(title: str, cluster: np.ndarray) -> str:
    return (
        f"Rows with the same “{title}” are not counted as independent: "
        f"{len(cluster):,} rows form {len(np.unique(cluster)):,} clusters."
    )


def group_labels(column: pd.Series, missing: tuple[str, ...]) -> pd.Series:
    """A label for each row. A measurement with many values is cut into age bands or quarters."""
    title, labels = str(column.name), values.labels(column, missing)
    if labels.nunique() <= 12 or is_id(title) or says(title, "code"):
        return labels
    numbers = pd.Series(values.numbers(column, missing), name=title)
    if numbers.count() < 0.8 * (labels != values.NOT_RECORDED).sum():
        return labels
    if says(title, "age") and numbers.quantile(0.99) < 125:
        bands = pd.cut(numbers, [*_AGE_BANDS.values(), np.inf], right=False, labels=list(_AGE_BANDS))
    else:
        quarters = pd.qcut(numbers, 4, duplicates="drop")
        spans = numbers.groupby(quarters, observed=False).agg(["min", "max"])
        bands = quarters.map({quarter: f"{low:g}–{high:g}" for quarter, low, high in spans.itertuples()})
    return bands.astype("str").fillna(values.NOT_RECORDED)


def plan_settings(plan: Any) -> dict[str, str]:
    """A plan's choices as text, for a report."""

    def text(choice: object) -> str:
        if isinstance(choice, tuple):
            return ", ".join(" = ".join(part) if isinstance(part, tuple) else part for part in choice)
        return str(choice)

    choices = {field.name.replace("_", " "): getattr(plan, field.name) for field in fields(plan)}
    return {what: text(choice) for what, choice in choices.items() if choice}


def _without_strays(scores: Floats) -> Floats:
    """Drop codes such as -9 and 99, and rare values far from the rest."""
    usual = scores[(scores >= 0) & ~np.isin(scores, _MISSING_CODES) & (scores <= 100)]
    if not usual.size:
        return usual
    top = usual.max()
    two_sided = np.isin([-1, -np.round(top)], np.round(scores)).all() and (top < 4 or np.median(scores) < 1)
    scores = scores[(scores >= (-top if two_sided else 0)) & (scores <= (100 if top > 50 else top))]
    distinct = np.unique(scores)
    for below, above in zip(distinct[:-1][::-1], distinct[1:][::-1], strict=True):
        far = above - below >= max(2, (below - distinct[0]) / 2)
        if far and (
            np.mean(scores >= above) < 0.05 or (below <= 6 and above in (8, 9) and scores.max() <= 9)
        ):
            scores = scores[scores <= below]
    return scores
