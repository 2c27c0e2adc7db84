"""Reads a table as scores, the way that every score audit does."""

import pandas as pd

from rater_audit.audits import scores
from rater_audit.audits.tables import TableFile


def settle(table, **options):
    """The study of a table, a frame or CSV text, with its ratings or its questions."""
    if isinstance(table, pd.DataFrame):
        table = table.to_csv(index=False)
    table = TableFile("table.csv", table.encode()) if isinstance(table, str) else table
    return scores.settle([table], scores.ScoreOptions.of(**options))


def read_ratings(table, **options):
    """The table's ratings. Raises `InputError` for an open question."""
    return settle(table, **options).ready(scores.ScoreOptions())
