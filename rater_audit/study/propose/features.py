"""Proposes which of the remaining columns of a triage table were known at triage, and says why the others are unused."""

import numpy as np
import pandas as pd

from rater_audit.study.apply import dates, values
from rater_audit.study.apply.columns import ColumnReader
from rater_audit.study.apply.complaints import holds_complaints
from rater_audit.study.model import Study
from rater_audit.study.propose.cells import cells_matching
from rater_audit.study.propose.columns import holds_birth_dates, holds_dates, is_free_text, topic_of
from rater_audit.study.propose.names import columns_matching, is_id, is_later_event, name_matches
from rater_audit.study.propose.privacy import looks_like_ids
from rater_audit.study.propose.sampling import sample_rows

AFTER_TRIAGE = "probably recorded after triage"
PERHAPS_LATER = "perhaps recorded after triage"
COPY = "tied to the swapped field"
UNRECOGNISED = "not recognised as known at triage"
IDS, DATES, CONSTANT = "ids", "dates and times", "the same in every row"
WEIGHTS = "survey weights, which apply only when chosen"
NOT_CHOSEN = "not chosen"


def propose_features(reader: ColumnReader) -> Study:
    """The study with every column that has no role yet as known at triage, or as unused with the reason."""
    study, sample = reader.study, sample_rows(reader.table)
    for title, reason in _reasons_not_to_use(reader, sample).items():
        column = study.column(title)
        if not reason and (
            not study.is_open("feature") or (column.timing and not name_matches(title, "sex"))
        ):
            reason = NOT_CHOSEN  # as is a column that a shipped study gave another role
        study = study.with_column(title, role="unused" if reason else "feature", reason=reason)
    for title in study.later_if_unused.intersection(study.titles("unused")):
        study = study.filled_in(title, timing="later")
    return _with_chief_complaint(study, sample)


def _reasons_not_to_use(reader: ColumnReader, sample: pd.DataFrame) -> dict[str, str]:
    """For each column without a role, why it is not taken as known at triage; "" if it is."""
    study = reader.study
    sex, level = study.title("sex"), study.title("level")
    about_sex = sex is None or study.column(sex).topic == "sex"
    free = [title for title in sample if study.column(title).role is None]
    offered = [*free, *study.titles("feature")]
    has_age = any(name_matches(title, "age") and sample[title].nunique() > 12 for title in offered)
    has_complaint = bool(study.title("note") or columns_matching(offered, "chief_complaint"))

    def reason(title: str) -> str:
        cells, topic = sample[title], topic_of(title)
        if name_matches(title, "survey_weight"):
            return WEIGHTS
        if cells.nunique() < 2 and reader.frame[title].nunique() < 2:
            return CONSTANT
        if holds_birth_dates(sample, title):
            return DATES if has_age else ""
        numbers_a_field = topic != "other" and cells.nunique() < len(cells) / 3  # as `complaint_id` does
        if name_matches(title, "row_number") or (is_id(title) and not numbers_a_field):
            return IDS
        if is_later_event(title):
            in_doubt = topic != "other" or name_matches(title, "either_time", "incoming")
            return PERHAPS_LATER if in_doubt and not name_matches(title, "after_triage") else AFTER_TRIAGE
        is_time = (
            (name_matches(title, "time") and cells.nunique() > 24)
            or holds_dates(cells)
            or dates.holds_dates_or_times(cells)
        )
        if is_time and topic not in ("age", "vital"):
            return DATES
        if looks_like_ids(cells) and not numbers_a_field:
            return IDS
        if (about_sex and name_matches(title, "sex", "marks_sex", "pregnancy")) or (
            sex and recodes(cells, sample[sex])
        ):
            return COPY
        if name_matches(title, "maybe_later") and not name_matches(title, "before_triage"):
            return UNRECOGNISED
        if _holds_dispositions(cells) and topic != "history":
            return AFTER_TRIAGE
        if topic != "other" or name_matches(title, "sex"):
            return UNRECOGNISED if topic not in ("complaint", "history") and is_free_text(cells) else ""
        if level and recodes(cells, sample[level]):
            return AFTER_TRIAGE
        if study.column(title).group and cells.nunique() <= len(cells) / 10:
            return ""
        return "" if not has_complaint and holds_complaints(cells) else UNRECOGNISED

    return {title: reason(title) for title in free}


def _with_chief_complaint(study: Study, sample: pd.DataFrame) -> Study:
    """The study with the one column in use that says why the patient came, by its name or else by its values."""
    if any(column.topic == "chief_complaint" for column in study.columns.values()):
        return study
    titles = [
        t
        for t in study.titles("note", "feature")
        if study.column(t).topic is None and sample[t].nunique() > 2
    ]
    by_name = [
        title for title in columns_matching(titles, "chief_complaint") if topic_of(title) == "complaint"
    ]
    unnamed = (
        t
        for t in titles
        if study.column(t).role == "feature" and topic_of(t) == "other" and holds_complaints(sample[t])
    )
    title = next(iter(by_name), None) or next(unnamed, None)
    return study.with_column(title, topic="chief_complaint") if title else study


def recodes(column: pd.Series, target: pd.Series) -> bool:
    """Whether a column of few values is the target under other names."""
    codes, distinct = pd.factorize(column)
    wanted, kinds = pd.factorize(values.labels(target))
    if len(kinds) < 2 or not 2 <= len(distinct) <= min(len(kinds) + 2, len(column) / 8):
        return False
    counts = np.zeros((len(distinct), len(kinds)))
    np.add.at(counts, (codes, wanted), 1)
    wrong, wrong_by_chance = len(column) - counts.max(axis=1).sum(), len(column) - counts.sum(axis=0).max()
    return bool(wrong <= 0.04 * wrong_by_chance)


def _holds_dispositions(column: pd.Series) -> bool:
    """Whether most cells say how a visit ended. Home and transfers alone may say where the patient came from."""
    if column.nunique() > 25:
        return False
    event, no_event = cells_matching(column, "event"), cells_matching(column, "no_event")
    return bool((event & ~cells_matching(column, "transfer")).any() and (event | no_event).mean() > 0.6)
