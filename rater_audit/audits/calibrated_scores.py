"""Calibrated scores, as tables for download."""

from itertools import product

import numpy as np
import pandas as pd

from audit_core.errors import InputError
from audit_core.scores.calibrate import METHODS, apply_mapping, calibrate, finest_scores
from audit_core.scores.ratings import Ratings
from audit_core.scores.results import CalibrationMap
from audit_core.scores.review import apply_rule
from rater_audit.files.table import Table
from rater_audit.report.scores.single_cases import case_table
from rater_audit.study.apply import values


def with_calibrated(ratings: Ratings, raters: list[str], seed: int) -> pd.DataFrame:
    """Every case, with two columns for each rater and method.

    The first is what the saved mapping gives, and is the one to use. The second comes from mappings that were
    not fitted on the case, and is what the calibration was judged on.
    """
    scale, columns = ratings.scale, {}
    for rater, (method, title) in product(raters, METHODS.items()):
        if fitted := calibrate(ratings, rater, method, seed):
            mapping, held_out = fitted
            columns[f"{rater}: after {title}"] = apply_mapping(mapping, finest_scores(ratings, rater))
            columns[f"{rater}: held-out check of {title} (not for use)"] = held_out
    table = case_table(ratings)
    levels = {title: scale.label(scale.positions(scores)) for title, scores in columns.items()}
    return pd.concat([table, pd.DataFrame(levels, index=table.index)], axis=1)


def with_mapping(table: Table, column: str, mapping: CalibrationMap) -> tuple[pd.DataFrame, str]:
    """The table with a column of calibrated levels and, from a review rule, of actions; and a text that counts them."""
    column, scale = table.column(column), mapping.scale
    scores = values.levels(table.frame[column], scale)
    positions = scale.positions(apply_mapping(mapping, scores))
    usable = positions >= 0
    if not usable.any():
        raise InputError(f"No value of “{column}” is on the mapping's scale, {scale}. Choose another column.")
    if mapping.takes == "expected level" and not np.any(scores[usable] % 1):
        raise InputError(
            f"This mapping takes the rater's expected level (each level times its probability, summed), but "
            f"“{column}” holds whole scores. Choose a column of expected levels."
        )
    levels = pd.Series(scale.label(positions), table.frame.index, name=f"{column}: calibrated")
    said = (
        f"{usable.sum():,} scores were calibrated with the mapping for “{mapping.rater}”; "
        f"{(~usable).sum():,} were missing or outside the scale and stay empty."
    )
    frame = pd.concat([table.frame, levels], axis=1)
    if not mapping.review:
        return frame, said
    actions = apply_rule(mapping.review, scale, scores)
    refer, review, clear = (np.sum(actions == action) for action in ("refer", "review", "clear"))
    said += f" The review rule refers {refer:,}, clears {clear:,} and sends {review:,} to a clinician"
    said += "." if usable.all() else ", with all that have no score."
    if "action" in frame:
        earlier = "action"
        while earlier in frame:
            earlier = f"earlier {earlier}"
        frame = frame.rename(columns={"action": earlier})
        said += f" The table's own column “action” is now “{earlier}”."
    return frame.assign(action=actions), said
