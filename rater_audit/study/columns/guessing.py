"""Guesses that score tables and triage tables share."""

import re
import tomllib
from dataclasses import fields
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
import pandas as pd

from audit_core.arrays import Floats
from audit_core.notice import Notice
from audit_core.scale import MAX_LEVELS, End, Scale
from rater_audit.files import declared
from rater_audit.files.table import Table
from rater_audit.study.apply import values
from rater_audit.study.propose.names import columns_matching, name_matches

_MISSING_CODES = (66, 77, 88, 96, 97, 98, 99)
_SLIPS = 0.02  # up to this share of scores at a level that no reference has may be typing errors
_MANY_CASES = 30  # with fewer, resampling whole cases gives a poor interval


def sample_rows(table: Table) -> pd.DataFrame:
    """A sample of up to 2,000 rows, enough to tell what each column holds."""
    frame = table.frame
    return frame if len(frame) <= 2_000 else frame.sample(2_000, random_state=0).sort_index()


def given(known: dict[str, Any]) -> dict[str, Any]:
    """The options that were given (not None), with lists as tuples and the scale parsed."""
    chosen: dict[str, Any] = {
        key: tuple(v) if isinstance(v, list) else v for key, v in known.items() if v is not None
    }
    if isinstance(chosen.get("scale"), str):
        chosen["scale"] = Scale.parse(chosen["scale"])
    return chosen


def correlation(one: Floats, other: Floats) -> float:
    """Spearman's correlation, which a stray 999 cannot sway. NaN for under 20 cases or a constant."""
    pair = pd.DataFrame({"one": one, "other": other}).iloc[:: max(1, len(one) // 5_000)]
    return float(pair.corr("spearman", min_periods=20).to_numpy()[0, 1])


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


def guess_cluster(table: Table) -> str | None:
    """Guess the cluster column: a patient id whose values repeat, else a case id that repeats."""
    frame = table.frame

    def repeats(title: str, fewest: int) -> bool:
        rows = frame[title].str.lower().value_counts()
        return len(rows) >= fewest and not values.blank(rows.index[rows > 1][:50].to_series()).all()

    patients = columns_matching(frame, "patient")
    not_cases = ("staff", "rater", "row_number", "person", "chief_complaint")
    cases = [title for title in columns_matching(frame, "id") if not name_matches(title, *not_cases)]
    candidates = [(title, 2) for title in patients]
    if cases and not patients:
        candidates.append((max(cases, key=lambda title: frame[title].nunique()), _MANY_CASES))
    return next((title for title, fewest in candidates if repeats(title, fewest)), None)


def cluster_note(column: pd.Series, cluster: np.ndarray) -> str:
    """A sentence on how many clusters the rows form."""
    return (
        f"Rows with the same “{column.name}” are not counted as independent: "
        f"{len(cluster):,} rows form {cluster.max() + 1:,} clusters."
    )


def rounded_ids(column: pd.Series) -> list[Notice]:
    """A notice if a spreadsheet has rounded a cluster column's long ids."""
    if not column.head(1_000).str.fullmatch(r"\d\.\d{1,5}[eE]\+\d\d").any():
        return []
    text = f"A spreadsheet has rounded these ids in “{column.name}”, as in 1.23457E+11, so different patients may be merged."
    return [Notice("rounded_ids", text)]


def plan_settings(plan: Any) -> dict[str, str]:
    """A plan's choices as text, for a report. "(none)" is kept for a text or cluster, which a repeat might guess."""

    def text(choice: object) -> str:
        if isinstance(choice, tuple):
            return ", ".join(" = ".join(part) if isinstance(part, tuple) else part for part in choice)
        return choice.written if isinstance(choice, Scale) else str(choice or "(none)")

    choices = {
        field.name.replace("_", " "): getattr(plan, field.name) for field in fields(plan) if field.repr
    }
    return {what: text(choice) for what, choice in choices.items() if choice or what in ("text", "cluster")}


@cache
def _level_words() -> dict[End, list[list[str]]]:
    found = tomllib.loads(
        files("rater_audit.study.propose").joinpath("level_words.toml").read_text(encoding="utf-8")
    )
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
