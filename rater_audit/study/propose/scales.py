"""Proposes the levels of a scale, from the numbers or the words in a column."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from itertools import takewhile

import numpy as np
import pandas as pd

from audit_core.arrays import Floats
from audit_core.scale import MAX_LEVELS, End, Scale
from rater_audit.files import declared
from rater_audit.study.apply import values

_MISSING_CODES = (66, 77, 88, 96, 97, 98, 99)


def guess_scale(scores: Floats) -> Scale | None:
    """The span of these scores without stray codes. Below 0 it follows an unbroken run of common levels."""
    core = _without_strays(scores[~np.isnan(scores)])
    if not core.size:
        return None
    low, high = int(np.floor(core.min())), int(np.ceil(core.max()))
    below = list(takewhile(lambda level: np.mean(scores == level) > 0.02, range(-1, -MAX_LEVELS, -1)))
    low = below[-1] if low == 0 and len(below) > 1 else low  # -1 alone is a code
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
