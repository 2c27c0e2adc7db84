"""Notices on readings of a score table that may be wrong and would change the finding."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from audit_core.arrays import Floats
from audit_core.notice import Notice
from audit_core.scale import Scale
from rater_audit.study.apply import values
from rater_audit.study.columns.guessing import rounded_ids
from rater_audit.study.propose.names import columns_matching
from rater_audit.study.propose.sampling import correlation
from rater_audit.study.scores.plan import ScorePlan
from rater_audit.text import counted, listed


def about_scale(
    plan: ScorePlan, scale: Scale, cells: pd.Series, reference: Floats, raters: list[Floats]
) -> Iterator[Notice]:
    """Doubts about the scale's direction, ends and order. `cells` and `reference` are the references' scores."""
    if plan.worst is None:
        yield Notice(
            "direction_unknown",
            f"It is not known whether {scale.labels[0]} or {scale.labels[-1]} is the worse end, so no clinical cost is "
            "given. Choose it as “Worse end”, or with --worst.",
        )
    if scale.names:
        return
    for end in (scale.low, scale.high):
        if not (abs(reference - end) <= 0.5).any() and any(np.mean(own == end) > 0.02 for own in raters):
            yield Notice(
                "scale_in_doubt",
                f"The scale is taken as {scale}, but only the raters ever give {end}. Are they on the reference's scale?",
            )
    codes = [code for code in values.code_labels(cells, plan.missing) if code in scale.levels]
    if (np.diff(codes) > 1).any():
        yield Notice(
            "label_order",
            f"The levels are taken in the order of their codes, which skip a number: {', '.join(f'{c:g}' for c in codes)}. "
            "If a level is out of place, give the scale as its labels, from the worst.",
        )


def about_scores(reference: Floats, scores: dict[str, Floats]) -> Iterator[Notice]:
    """Raters or panel members whose scale seems to run the other way."""
    for title, own in scores.items():
        if correlation(reference, own) < -0.5:
            doubt = (
                f"“{title}” falls as the reference rises. If its scale runs the other way, recode it first."
            )
            yield Notice("reversed_rater", doubt)


def about_rows(
    frame: pd.DataFrame, plan: ScorePlan, conditions: list[str], cluster: str | None
) -> Iterator[Notice]:
    """Doubts about what a row stands for. They quote no value: a condition may be a person's name."""
    risk = "" if cluster else "If they rate the same cases, the intervals are too narrow. "
    for title in conditions:
        yield Notice(
            "pooled_conditions",
            f"Rows with different “{title}” ({counted(len(values.choices(frame[title])), 'value')}) are pooled. "
            f"{risk}Filter on that column to audit one at a time.",
        )
    unused = [
        title for title in columns_matching(frame, "count") if title not in (*plan.reference, *plan.raters)
    ]
    if unused and not plan.count:
        doubt = f"Each row is one case. If {listed(unused)} holds numbers of cases, choose it as the count."
        yield Notice("unused_count", doubt)
    if cluster:
        yield from rounded_ids(frame[cluster])
