"""A first guess at the columns of a score table."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from audit_core.arrays import Floats, Mask
from audit_core.scale import Scale
from rater_audit.files.grid import SUMMARY
from rater_audit.files.spelling import find
from rater_audit.files.table import Table
from rater_audit.study.apply import values
from rater_audit.study.apply.worst_end import with_worst
from rater_audit.study.columns.guessing import given
from rater_audit.study.layout import recognise
from rater_audit.study.propose.ids import guess_cluster
from rater_audit.study.propose.names import columns_matching, is_id, name_matches
from rater_audit.study.propose.sampling import correlation, sample_rows
from rater_audit.study.propose.scales import word_scale
from rater_audit.study.scores.long_format import rater_names
from rater_audit.study.scores.plan import ScorePlan
from rater_audit.study.scores.scale import guess_levels, guess_worst, last_number


def guess_scores(table: Table, **known: Any) -> ScorePlan:
    """Fill in what `known` leaves out or gives as None. What cannot be guessed stays empty.

    `known` holds fields of `ScorePlan`. A single reference and the scale may be given as text.
    """
    chosen, usual = _as_plan_fields(known), _as_plan_fields(recognise(table.frame).scores)
    its_own, wanted = (list(map(table.find, each.get("reference", ()))) for each in (usual, usual | chosen))
    if wanted == its_own:  # a layout's raters and scale go with its own reference
        chosen = usual | chosen
    sample = sample_rows(table)
    plan = ScorePlan(**(_guess_long_format(table, sample, ScorePlan(**chosen)) | chosen))

    def fill(field: str, guess: Any) -> ScorePlan:
        return plan if field in chosen else replace(plan, **{field: guess})

    if plan.rater_column:
        plan = fill("reference", _guess_long_reference(table, sample, plan))
        offered = rater_choices(table, plan)
        references = {find(name, offered) for name in plan.reference}
        plan = fill("raters", tuple(name for name in offered if name not in references))
    else:
        plan = fill("count", _guess_count(table, plan))
        if "raters" not in chosen:
            plan = fill("probabilities", _guess_probabilities(sample))
        free = _score_columns(sample, table, plan)
        plan = fill("reference", tuple(columns_matching(free, "reference")[:1]))
        if "raters" not in chosen:
            plan = _with_guessed_raters(table, sample, plan, free)
    plan = _with_direction(table, fill("scale", plan.scale or guess_levels(table, plan)), "scale" in chosen)
    plan = fill("groups", tuple(pooled_conditions(table, plan)) if plan.count else ())
    return fill("cluster", None if plan.count or "cluster" in chosen else _guess_plan_cluster(table, plan))


def rater_choices(table: Table, plan: ScorePlan) -> list[str]:
    """What a page offers as reference and raters: values of the rater column in long format, else columns."""
    if not plan.rater_column:
        return list(table.frame.columns)
    title = table.find(plan.rater_column)
    return [name for name in rater_names(table.frame[title]).unique() if name] if title else []


def pooled_conditions(table: Table, plan: ScorePlan) -> list[str]:
    """Columns such as `prompt` whose values the plan mixes, though they may be separate experiments."""
    used = _columns_with_a_role(table, plan) | {table.find(title) for title, _ in plan.where}
    titles = [title for title in columns_matching(table.frame, "condition") if title not in used]
    return [title for title in titles if len(values.choices(table.frame[title])) > 1]


def _as_plan_fields(known: dict[str, Any]) -> dict[str, Any]:
    chosen = given(known)
    if "reference" in chosen:
        names = [chosen["reference"]] if isinstance(chosen["reference"], str) else chosen["reference"]
        chosen["reference"] = tuple(filter(None, names))
    return chosen


def _with_direction(table: Table, plan: ScorePlan, scale_was_given: bool) -> ScorePlan:
    """The plan with its worst level: as named, else as the given scale was written, else guessed.

    A `worst` of "" leaves it in doubt.
    """
    if plan.scale is None:
        return plan
    if plan.worst:
        scale = with_worst(plan.scale, plan.worst)
    elif scale_was_given and plan.worst is None:
        scale = plan.scale
    elif plan.worst is None and (end := guess_worst(table, plan, plan.scale)):
        scale = replace(plan.scale, worst=end)
    else:
        return replace(plan, worst=None)
    return replace(plan, scale=scale, worst=scale.worst_label)


def _with_guessed_raters(table: Table, sample: pd.DataFrame, plan: ScorePlan, free: list[str]) -> ScorePlan:
    """Every free column of scores on the scale is a rater. Others that lie on it are listed as skipped."""
    scale = plan.scale or guess_levels(table, plan)
    if plan.scale is None and (scale is None or scale.names):
        scale = guess_levels(table, replace(plan, raters=tuple(free)))
    candidates = _score_columns(sample, table, replace(plan, scale=scale))
    raters = [title for title in candidates if _is_on_scale(sample[title], scale, plan)]
    if len(plan.reference) > 1:
        raters = [title for title in raters if not re.fullmatch(SUMMARY, title)]  # the panel's own mean
    taken = _columns_with_a_role(table, plan) | {*raters, *map(table.find, plan.groups)}
    skipped = [
        title
        for title in sample
        if title not in taken
        and (title in candidates or name_matches(title, "status"))
        and _holds_levels(sample[title], scale)
    ]
    return replace(plan, raters=tuple(raters), skipped=tuple(skipped))


def _holds_levels(column: pd.Series, scale: Scale | None) -> bool:
    """Whether most of a column lies within a level of the scale."""
    scores = values.levels(column[column != ""], scale)
    return scale is not None and bool(2 * _near(scores, scale).sum() > len(scores))


def _near(scores: Floats, scale: Scale) -> Mask:
    return (scores >= scale.low - 1) & (scores <= scale.high + 1)


def _columns_with_a_role(table: Table, plan: ScorePlan) -> set[str | None]:
    single = (plan.count, plan.cluster, plan.item, plan.rater_column, plan.score_column)
    return {
        table.find(title) for title in (*single, *plan.reference, *plan.raters, *plan.probabilities) if title
    }


def _guess_long_format(table: Table, sample: pd.DataFrame, plan: ScorePlan) -> dict[str, Any]:
    """The item, rater and score columns if the table is long: one score a row, several raters an item."""
    asked = plan.rater_column or plan.item or plan.score_column
    if plan.rater_column == "" or (not asked and any(map(table.find, plan.raters))):
        return {}
    frame = table.frame
    rater = table.find(plan.rater_column or next(iter(columns_matching(frame, "rater")), ""))
    if rater is None:
        return {}
    free = [title for title in _score_columns(sample, table, plan) if title != rater]
    own = values.levels(sample[rater])
    references = [*filter(None, map(table.find, plan.reference))] or columns_matching(free, "reference")
    if not asked and any(correlation(own, values.levels(sample[title])) > 0.3 for title in references):
        return {}  # a column of one rater's scores, named `model` or the like
    free = [title for title in free if not name_matches(title, "reference")] or columns_matching(
        free, "score"
    )
    # Where a column is named as the score but holds none, no other column takes its place.
    only = (
        free[0]
        if len(free) == 1 and not set(columns_matching(frame, "score")) - {*references, rater}
        else None
    )
    score = plan.score_column or next(iter(columns_matching(free, "score")), only)

    def distinct_pairs(title: str) -> float:
        pairs = len(frame[[title, rater]].drop_duplicates())
        return pairs if pairs > 1.2 * frame[title].nunique() else 0

    others = [title for title in frame if title not in (rater, score)]
    ids = [title for title in others if is_id(title)] or [title for title in others[:1] if title not in free]
    item = plan.item or max(
        [title for title in ids if not name_matches(title, "run")] or ids, key=distinct_pairs, default=None
    )
    if not asked and not (score and item and distinct_pairs(item) and not _guess_count(table, plan)):
        return {}
    if not asked and item and any(_varies_by_rater(sample, title, item, rater) for title in references):
        return {}  # the column names what was graded, such as a system, and not who graded it
    return {"item": item, "rater_column": rater, "score_column": score}


def _varies_by_rater(sample: pd.DataFrame, reference: str, item: str, rater: str) -> bool:
    """Whether a reference column often differs between the rows of one item, run and condition."""
    keys = [item, *(title for title in sample if title != rater and name_matches(title, "run", "condition"))]
    rows = sample[sample[reference] != ""].groupby(list(dict.fromkeys(keys)))
    shared = rows[rater].nunique() > 1
    return bool((rows[reference].nunique()[shared] > 1).mean() > 0.3)


def _guess_long_reference(table: Table, sample: pd.DataFrame, plan: ScorePlan) -> tuple[str, ...]:
    raters = [rater for rater in rater_choices(table, plan) if rater not in plan.raters]
    return tuple(columns_matching([*_score_columns(sample, table, plan), *raters], "reference")[:1])


def _guess_count(table: Table, plan: ScorePlan) -> str | None:
    """A column named like a count, in a table without ids that lists each combination once."""
    frame, used = table.frame, _columns_with_a_role(table, replace(plan, count=None))
    for title in columns_matching(frame, "count"):
        others = frame.drop(columns=title)
        if title in used or others.columns.empty or any(map(is_id, others)) or others.duplicated().any():
            continue
        counts = values.numbers(frame[title])
        if np.mean((counts >= 0) & (counts % 1 == 0)) > 0.5:
            return title
    return None


def _guess_probabilities(sample: pd.DataFrame) -> tuple[str, ...]:
    """Columns whose names differ in a number only, and whose rows add up to 1 or to 100."""
    families: dict[str, list[str]] = {}
    for title in sample:
        if re.search(r"\d", title):
            families.setdefault(re.sub(r"\d+(?=\D*$)", "", title), []).append(title)
    for family in families.values():
        if len(family) > 1:
            totals = np.nansum([values.numbers(sample[title]) for title in family], axis=0)
            if max(np.mean(abs(totals / whole - 1) < 0.1) for whole in (1, 100)) > 0.8:
                return tuple(sorted(family, key=last_number))
    return ()


def _score_columns(sample: pd.DataFrame, table: Table, plan: ScorePlan) -> list[str]:
    """Columns without a role, whose names and values could be those of scores."""
    taken = _columns_with_a_role(table, plan) | {table.find(title) for title in plan.groups}
    reference = next(map(table.find, plan.reference), None)

    def follows_reference(title: str) -> bool:
        """Tells a rater named `model run 2` from a column of run numbers."""
        pair = [values.levels(sample[name], plan.scale) for name in (title, reference or title)]
        return bool(reference) and correlation(*pair) > 0.5

    def could_be(title: str) -> bool:
        if (
            title in taken
            or is_id(title)
            or name_matches(title, "time", "birth", "probability", "row_number", "status")
        ):
            return False
        if name_matches(title, "trait") and not name_matches(title, "score") and not follows_reference(title):
            return False
        column = sample[title][~values.blank(sample[title])]
        if column.empty or (len(column) > 20 and column.is_unique and column.str.isdigit().all()):
            return False
        if (
            plan.scale is None
            and column.nunique() <= 12
            and (name_matches(title, "reference", "score") or word_scale([column]))
        ):
            return True  # perhaps words, which the user can then put in order
        in_words = plan.scale is not None and plan.scale.names
        coded = name_matches(title, "condition") and not in_words and not column.str.match(r"[-\d]").any()
        return not coded and bool(np.mean(~np.isnan(values.levels(column, plan.scale, between=True))) >= 0.5)

    return [title for title in sample if could_be(title)]


def _is_on_scale(column: pd.Series, scale: Scale | None, plan: ScorePlan) -> bool:
    scores = values.levels(column, scale, plan.missing)
    own = scores[~np.isnan(scores)]
    if scale is None or not own.size:
        return own.size > 0
    if scale.size > 3 and not scale.names and np.isin(own, (0, 1)).all():
        return False  # a yes or a no
    own = own[((own >= scale.low) | (own > -1)) & (own != 99) & (own != 999)]
    return own.size > 0 and bool(_near(own, scale).mean() >= 0.8)


def _guess_plan_cluster(table: Table, plan: ScorePlan) -> str | None:
    item = table.find(plan.item) if plan.rater_column and plan.item else None
    return guess_cluster(replace(table, frame=table.frame.drop_duplicates(item)) if item else table)
