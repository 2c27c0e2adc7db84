"""Finds the columns that identify a patient or a visit."""

from rater_audit.files.table import Table
from rater_audit.study.apply import values
from rater_audit.study.propose.names import columns_matching, name_matches

_MANY_CASES = 30  # with fewer, resampling whole cases gives a poor interval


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
