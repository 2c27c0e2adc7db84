"""Proposes the levels of a scale, from the numbers or the words in a column."""

import re
import tomllib
from functools import cache
from importlib.resources import files

import numpy as np
import pandas as pd

from audit_core.arrays import Floats
from audit_core.scale import MAX_LEVELS, End, Scale
from rater_audit.files import declared
from rater_audit.study.apply import values

_MISSING_CODES = (66, 77, 88, 96, 97, 98, 99)
_SLIPS = 0.02  # up to this share of scores at a level that no reference has may be typing errors


def guess_scale(reference: Floats, raters: list[Floats]) -> Scale | None:
    """Guess a numeric scale: the reference's span without stray codes, widened by levels that raters use."""
    core = _without_strays(reference[~np.isnan(reference)])
    if not core.size:
        return None
    low, high = int(np.floor(core.min())), int(np.ceil(core.max()))

    def uses(scores: Floats, level: int) -> bool:
        return bool((scores == level).sum() > _SLIPS * len(scores))

    def in_use(level: int) -> bool:
        return 2 * sum(uses(scores, level) for scores in raters) > len(raters)

    while low > 0 and in_use(low - 1):
        low -= 1
    if low == 0 and all(in_use(level) and level in reference for level in (-1, -2)):  # not just a code
        while in_use(low - 1) and low - 1 in reference:
            low -= 1
    while in_use(high + 1):
        high += 1
    # One rater is enough for a single further level, if it stops there: it may be the only one to use an end.
    regular = [
        scores for scores in raters if np.isin(scores[~np.isnan(scores)], range(low - 1, high + 2)).all()
    ]
    if low > 0 and any(uses(scores, low - 1) and (scores == low - 1).sum() > 1 for scores in regular):
        low -= 1
    if any(uses(scores, high + 1) and (scores == high + 1).sum() > 1 for scores in regular):
        high += 1
    return Scale(low, high) if 1 <= high - low < MAX_LEVELS else None


def declared_scale(column: pd.Series) -> Scale | None:
    """The scale that an ordered categorical declares, unused levels included. None for any other column.

    Its first category is taken as the worst, unless its words are well known and say otherwise.
    """
    order = declared.category_order(column)
    if len(order) < 2:
        return None
    if all(name.removeprefix("-").isdecimal() for name in order):
        return Scale.parse(",".join(order))
    known = known_words([pd.Series(order, dtype="str")])
    last_is_worst = known and values.name_key(known.written.split(",")[0]) == values.name_key(order[-1])
    return Scale(1, len(order), "high" if last_is_worst else "low", order)


def word_scale(columns: list[pd.Series]) -> Scale | None:
    """The scale of a first column written in words: its declared order, else that of well-known words."""
    return declared_scale(columns[0]) or known_words(columns)


def known_words(columns: list[pd.Series]) -> Scale | None:
    """The well-known words of the first column in their order, with any that the other columns add."""
    keys = [
        values.labels(column, absent="").value_counts().drop("", errors="ignore").head(50)
        for column in columns
    ]
    # Of a value between two levels, such as "mild/moderate", the first is enough to tell the words by.
    keys = [found.rename(lambda word: values.name_key(re.split("/| to | or ", word)[0])) for found in keys]
    for worst, families in _level_words().items():
        for family in families:
            if keys[0][keys[0].index.isin(list(map(values.name_key, family)))].sum() > 0.98 * keys[0].sum():
                names = tuple(
                    name for name in family if any(values.name_key(name) in found for found in keys)
                )
                return Scale(1, len(names), worst, names) if len(names) > 1 else None
    return None


@cache
def _level_words() -> dict[End, list[list[str]]]:
    found = tomllib.loads(files(__package__).joinpath("level_words.toml").read_text(encoding="utf-8"))
    return {"high": found["high"], "low": found["low"]}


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
