"""Decides which columns were recognisably known at triage, and why the others are not used."""

import numpy as np
import pandas as pd

from rater_audit.files.table import Table
from rater_audit.study.apply import values
from rater_audit.study.layout import recognise
from rater_audit.study.propose.names import is_id, name_matches
from rater_audit.study.propose.sampling import sample_rows
from rater_audit.study.visits import dates, sexes
from rater_audit.study.visits.fields import is_free_text
from rater_audit.study.visits.plan import VisitPlan
from rater_audit.study.visits.vocabulary import (
    OTHER_COMPLAINTS,
    cells_say,
    complaint_families,
    is_later_event,
    kind_of,
)

AFTER_TRIAGE = "probably recorded after triage"
PERHAPS_LATER = "perhaps recorded after triage"
COPY = "tied to the swapped field"
UNRECOGNISED = "not recognised as known at triage"
IDS, DATES, CONSTANT = "ids", "dates and times", "the same in every row"
WEIGHTS = "survey weights"
NOT_CHOSEN, NOT_IN_LAYOUT = "not chosen", "not among this layout's triage fields"
# The reasons that do not rule out a column's being a confounder.
MAY_CONFOUND = (UNRECOGNISED, PERHAPS_LATER, NOT_CHOSEN, IDS, DATES)


def reasons_not_to_use(table: Table, plan: VisitPlan) -> dict[str, str]:
    """For each column without a role, why it is no feature by default; "" if it is one."""
    sample, taken = sample_rows(table), plan.taken(table)
    sex, level = (table.find(name or "") for name in (plan.sex, plan.level))
    about_sex = sex is None or sexes.is_about_sex(sample[sex])
    free = [title for title in sample if title not in taken]
    layout = recognise(table.frame)
    groups = set(map(table.find, plan.groups))
    has_age = any(name_matches(title, "age") and sample[title].nunique() > 12 for title in free)
    has_complaint = bool(plan.text) or any(name_matches(title, "chief_complaint") for title in free)

    def reason(title: str) -> str:
        column, kind = sample[title], layout.rules(title).get("kind", kind_of(title))
        if name_matches(title, "survey_weight"):
            return WEIGHTS
        if layout.rules(title) and kind == "other":
            return NOT_IN_LAYOUT
        if column.nunique() < 2 and table.frame[title].nunique() < 2:
            return CONSTANT
        if dates.holds_birth_dates(sample, title):
            return DATES if has_age else ""
        if name_matches(title, "row_number") or (is_id(title) and not _is_coded_field(column, kind)):
            return IDS
        if is_later_event(title):
            in_doubt = kind != "other" or name_matches(title, "either_time", "incoming")
            return PERHAPS_LATER if in_doubt and not name_matches(title, "after_triage") else AFTER_TRIAGE
        is_time = (name_matches(title, "time") and column.nunique() > 24) or dates.holds_dates_or_times(
            column
        )
        if is_time and kind not in ("age", "vital"):
            return DATES
        marks_sex = about_sex and name_matches(title, "sex", "marks_sex", "pregnancy")
        if marks_sex or (sex and _recodes(column, sample[sex])):
            return COPY
        if name_matches(title, "maybe_later") and not name_matches(title, "before_triage"):
            return UNRECOGNISED
        if kind != "other" or name_matches(title, "sex"):
            return UNRECOGNISED if kind not in ("complaint", "history") and is_free_text(column) else ""
        if (level and _recodes(column, sample[level])) or _holds_dispositions(column):
            return AFTER_TRIAGE
        if title in groups and column.nunique() <= len(column) / 10:
            return ""
        return "" if not has_complaint and _holds_complaints(column) else UNRECOGNISED

    return {title: reason(title) for title in free}


def _is_coded_field(column: pd.Series, kind: str) -> bool:
    """Whether an "id" numbers the categories of something known at triage, as `complaint_id` does."""
    return kind != "other" and column.nunique() < len(column) / 3


def _holds_dispositions(column: pd.Series) -> bool:
    """Whether most cells say how a visit ended. Home and transfers alone may say where the patient came from."""
    event, no_event = cells_say(column, "event"), cells_say(column, "no_event")
    return bool((event & ~cells_say(column, "transfer")).any() and (event | no_event).mean() > 0.6)


def _holds_complaints(column: pd.Series) -> bool:
    return bool((~complaint_families(column).isin(["", OTHER_COMPLAINTS])).mean() > 0.6)


def _recodes(column: pd.Series, target: pd.Series) -> bool:
    """Whether a column of few values is the target under other names."""
    codes, distinct = pd.factorize(column)
    wanted, kinds = pd.factorize(values.labels(target))
    if len(kinds) < 2 or not 2 <= len(distinct) <= min(len(kinds) + 2, len(column) / 8):
        return False
    counts = np.zeros((len(distinct), len(kinds)))
    np.add.at(counts, (codes, wanted), 1)
    wrong, wrong_by_chance = len(column) - counts.max(axis=1).sum(), len(column) - counts.sum(axis=0).max()
    return bool(wrong <= 0.04 * wrong_by_chance)
