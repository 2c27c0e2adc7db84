"""Guess the scale of a score table, and which of its ends is the worse."""

from dataclasses import replace

import numpy as np
import pandas as pd

from audit_core.scale import End, Scale
from rater_audit.files.table import Table
from rater_audit.study.apply import values
from rater_audit.study.propose.names import name_matches, words
from rater_audit.study.propose.scales import declared_scale, guess_scale, known_words
from rater_audit.study.scores.plan import ScorePlan

_ENOUGH_RATERS = 40  # to tell the scale by
_CLOCK_SCALE = Scale(0, 5)


def guess_levels(table: Table, plan: ScorePlan) -> Scale | None:
    """The scale that the plan's columns are on. Which end is the worst is left to `guess_worst`."""
    numbered = [last_number(title) for title in plan.probabilities if any(map(str.isdecimal, title))]
    if len(numbered) > 1 and numbered == list(range(numbered[0], numbered[0] + len(plan.probabilities))):
        return Scale(numbered[0], numbered[-1])
    raters = [scores_of(table, plan, name) for name in plan.raters[:_ENOUGH_RATERS]]
    references = [scores_of(table, plan, name) for name in plan.reference] or raters
    if not references:
        return None
    if declared := declared_scale(references[0]):
        return declared
    reference = pd.concat(references, ignore_index=True)
    labels, by_label = _labels_and_their_scale([reference, *raters], plan)
    if by_label and not _in_order(labels, by_label):
        return by_label  # a level that a survey's author added later has the next free code
    parsed = [values.levels(column, missing=plan.missing) for column in (reference, *raters)]
    return guess_scale(parsed[0], parsed[1:]) or known_words([reference, *raters])


def guess_worst(table: Table, plan: ScorePlan, scale: Scale) -> End | None:
    """The worse end, if the levels' words or the columns' names tell. None if it is in doubt."""
    labels = list(scale.names)
    if not labels and plan.reference:
        labels = list(values.code_labels(scores_of(table, plan, plan.reference[0]), plan.missing).values())
    if labels and (known := known_words([pd.Series(labels, dtype="str")])):
        return worst_like(labels, known)
    titles = [*plan.reference, plan.score_column or ""]
    if any(name_matches(title, "high_is_worst") for title in titles):
        return "high"
    if any(name_matches(title, "low_is_worst") for title in titles):
        return "low"
    # 0–5 is the clock-drawing scale, unless a name says that something else was scored.
    spelled = words(" ".join(titles)).split()
    plain = (word.isdecimal() or name_matches(word, "reference", "score", "filler") for word in spelled)
    return "low" if scale == _CLOCK_SCALE and all(plain) else None


def worst_like(labels: list[str], other: Scale) -> End | None:
    """Which end of `labels` is the worse, going by the levels shared with `other`. None for fewer than two."""
    worst_first = [values.name_key(name) for name in other.worst_first]
    ranks = [worst_first.index(key) for key in map(values.name_key, labels) if key in worst_first]
    return None if len(set(ranks)) < 2 else "low" if ranks[0] < ranks[-1] else "high"


def keep_direction(typed: Scale, before: Scale | None) -> Scale | None:
    """Retyped levels with the worse end that the scale had `before`. None if that leaves it in doubt.

    Only a range written downwards, such as 6-0, says something about the direction.
    """
    if not typed.names and typed.worst == "high":
        return typed
    if before and not before.names and not typed.names:
        return replace(typed, worst=before.worst)
    guides = filter(None, (before, known_words([pd.Series(typed.labels, dtype="str")])))
    end = next(filter(None, (worst_like(list(typed.labels), guide) for guide in guides)), None)
    return replace(typed, worst=end) if end else None


def scores_of(table: Table, plan: ScorePlan, name: str) -> pd.Series:
    """The cells of one rater or reference: its rows in long format, else its column. Empty if it has none."""
    rater, score = table.find(plan.rater_column or ""), table.find(plan.score_column or "")
    if rater and score and (rows := values.equals(table.frame[rater], name)).any():
        return table.frame[score][rows]
    title = table.find(name)
    return table.frame[title] if title else pd.Series([], dtype="str")


def last_number(title: str) -> int:
    return int([word for word in words(title).split() if word.isdecimal()][-1])


def _labels_and_their_scale(columns: list[pd.Series], plan: ScorePlan) -> tuple[list[str], Scale | None]:
    """The labels of columns written like `2 Fair`, in the codes' order, and their scale if they are well known."""
    if not values.code_labels(columns[0], plan.missing):
        return [], None
    by_code = {
        code: label
        for column in columns[::-1]
        for code, label in values.code_labels(column, plan.missing).items()
    }
    labels = [by_code[code] for code in sorted(by_code)]
    return labels, known_words([pd.Series(labels, dtype="str")])


def _in_order(labels: list[str], scale: Scale) -> bool:
    steps = np.diff(values.levels(pd.Series(labels, dtype="str"), scale))
    return bool((steps > 0).all() or (steps < 0).all())
