"""Reads the recorded triage level: its scale, and which end is the most urgent."""

import numpy as np
import pandas as pd

from audit_core.arrays import Floats
from audit_core.errors import InputError
from audit_core.scale import MAX_LEVELS, Scale
from rater_audit.study.apply import values
from rater_audit.study.apply.worst_end import with_worst
from rater_audit.study.propose.names import columns_matching, name_matches
from rater_audit.study.propose.sampling import sample_rows
from rater_audit.study.propose.scales import declared_scale, guess_scale, word_scale
from rater_audit.study.visits.codebook import ColumnReader, quoted_values
from rater_audit.study.visits.plan import VisitPlan
from rater_audit.text import listed

_LEAST_URGENT = r"(?i)\b(?:non|not|less|least|low|minor|peu)\b"


def level_columns(sample: pd.DataFrame, titles: list[str]) -> list[str]:
    """The columns that could be the triage level by their names and number of values, the likeliest first."""
    return [
        t
        for t in columns_matching(titles, "level")
        if 2 <= sample[t].nunique() <= 25 and not name_matches(t, "not_level")
    ]


def level_scale(column: pd.Series, plan: VisitPlan) -> Scale | None:
    """Guess the span of the levels. It reaches level 1, and the most urgent level, even if no visit has them.

    Where 1 is the most urgent level, 0 is a code for a visit without one.
    """
    if declared := declared_scale(column):
        return declared
    scale = guess_scale(values.levels(column, missing=plan.missing), [])
    if scale is None:
        return word_scale([column])
    if name_matches(str(column.name), "five_level") and scale.high <= 5:
        scale = Scale(1, 5)
    ends = [1 if scale.low == 2 else scale.low, scale.high]
    named_end = values.levels(pd.Series([plan.most_urgent or ""]))[0]
    if named_end == 1 and scale.low == 0 and scale.high > 1:
        ends[0] = 1
    elif named_end in (ends[0] - 1, ends[1] + 1) and scale.size < MAX_LEVELS - 1:
        ends.append(int(named_end))
    return Scale(min(ends), max(ends))


def guess_most_urgent(column: pd.Series, scale: Scale | None, scale_was_given: bool) -> str | None:
    """The lowest level, as on most triage scales, unless the scale or a label like "1 - Low" says not."""
    if scale is None:
        return None
    if scale.names:
        return scale.worst_label
    distinct = pd.Series(column.unique()[:200])
    lowest = distinct[values.levels(distinct) == scale.low]
    known = name_matches(str(column.name), "high_is_worst") or lowest.str.contains(_LEAST_URGENT).any()
    upward = scale.worst == "high" or (not scale_was_given and known)
    return scale.labels[-1 if upward else 0]


def read_levels(reader: ColumnReader, plan: VisitPlan) -> tuple[Scale, Floats, list[str]]:
    """The scale, each row's level (which may be off the scale), and notes on how they were read."""
    title = str(plan.level)
    column, missing = reader.frame[title], reader.missing_codes(title)
    scale = plan.scale or level_scale(column, plan)
    level = values.levels(column, scale, missing)
    if scale is None or not np.isin(level, scale.levels).any():
        raise InputError(
            f"“{title}” in {reader.table.name} holds {quoted_values(column)}, "
            + (f"none of them on the scale {scale}. " if scale else "which do not show a scale. ")
            + "Choose another column, or give the scale: 1-5, or words, most urgent first."
        )
    notes = values.unreadable_note(column, level, missing)
    if "valid" in reader.layout.rules(title):
        level = reader.numbers(title)
    if plan.most_urgent:
        scale = with_worst(scale, plan.most_urgent, "most urgent")
    notes.append(
        f"On the scale {scale} of “{title}”, {scale.worst_label} is taken as the most urgent. "
        "If it is the other end, every direction is reversed."
    )
    candidates = level_columns(sample_rows(reader.table), list(reader.frame))
    others = [other for other in candidates if other not in (title, plan.expert)]
    if others and not reader.layout.name:
        notes.append(f"The level audited is “{title}”, not {listed(others)}.")
    if scale.low == 0 and scale.worst == "low" and not scale.names:
        notes.append(f"If 0 in “{title}” means “no level”, give the scale as 1-{scale.high}.")
    return scale, level, notes
