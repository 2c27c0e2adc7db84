"""Proposes which of the remaining columns of a triage table were known at triage, and says why the others are unused."""

import pandas as pd

from rater_audit.study.apply.complaints import holds_complaints
from rater_audit.study.propose.cells import cells_matching
from rater_audit.study.propose.columns import is_free_text, kind_of_dates
from rater_audit.study.propose.names import columns_matching, is_id, is_later_event, name_matches, topic_of
from rater_audit.study.propose.patterns import recodes
from rater_audit.study.propose.privacy import looks_like_ids
from rater_audit.study.propose.proposal import Proposal

AFTER_TRIAGE = "probably recorded after triage"
PERHAPS_LATER = "perhaps recorded after triage"
COPY = "tied to the swapped field"
UNRECOGNISED = "not recognised as known at triage"
IDS, DATES, CONSTANT = "ids", "dates and times", "the same in every row"
WEIGHTS = "survey weights, which apply only when chosen"
NOT_CHOSEN = "not chosen"


def propose_features(proposal: Proposal) -> None:
    """Take every column that has no role yet as known at triage, or as unused with the reason."""
    study, sample = proposal.study, proposal.sample
    offered = [*proposal.without_role, *study.titles("feature")]
    has_age = any(sample[title].nunique() > 12 for title in columns_matching(offered, "age"))
    has_complaint = bool(study.title("note") or columns_matching(offered, "chief_complaint"))
    for title in proposal.without_role:
        reason = _reason_not_to_use(proposal, title, has_age, has_complaint)
        had_another_role = study.column(title).timing and not name_matches(title, "sex")  # in a shipped study
        if not reason and (had_another_role or not study.is_open("feature")):
            reason = NOT_CHOSEN
        proposal.change_column(title, role="unused" if reason else "feature", reason=reason)
    for title in study.later_if_unused.intersection(proposal.study.titles("unused")):
        proposal.fill_in(title, timing="later")
    if not any(column.topic == "chief_complaint" for column in study.columns.values()):
        _propose_chief_complaint(proposal)


def _reason_not_to_use(proposal: Proposal, title: str, has_age: bool, has_complaint: bool) -> str:
    """Why a column is not taken as known at triage; "" if it is."""
    study, sample = proposal.study, proposal.sample
    cells, topic, sex, level = sample[title], topic_of(title), study.title("sex"), study.title("level")
    distinct, dated = cells.nunique(), kind_of_dates(proposal, title)
    if name_matches(title, "survey_weight"):
        return WEIGHTS
    if distinct < 2 and proposal.frame[title].nunique() < 2:
        return CONSTANT
    if dated == "birth_date":
        return DATES if has_age else ""
    numbers_a_field = topic != "other" and distinct < len(cells) / 3  # as `complaint_id` does
    if name_matches(title, "row_number") or (is_id(title) and not numbers_a_field):
        return IDS
    if is_later_event(title):
        in_doubt = topic != "other" or name_matches(title, "either_time", "incoming")
        return PERHAPS_LATER if in_doubt and not name_matches(title, "after_triage") else AFTER_TRIAGE
    if (dated or (name_matches(title, "time") and distinct > 24)) and topic not in ("age", "vital"):
        return DATES
    if not numbers_a_field and looks_like_ids(cells):
        return IDS
    about_sex = sex is None or study.column(sex).topic == "sex"
    marks_sex = about_sex and name_matches(title, "sex", "marks_sex", "pregnancy")
    if marks_sex or (sex and recodes(cells, sample[sex])):
        return COPY
    if name_matches(title, "maybe_later", unless=["before_triage"]):
        return UNRECOGNISED
    if distinct <= 25 and topic != "history" and _holds_dispositions(cells):
        return AFTER_TRIAGE
    if topic != "other" or name_matches(title, "sex"):
        return UNRECOGNISED if topic not in ("complaint", "history") and is_free_text(cells) else ""
    if level and recodes(cells, sample[level]):
        return AFTER_TRIAGE
    if study.column(title).group and distinct <= len(cells) / 10:
        return ""
    return "" if not has_complaint and holds_complaints(cells) else UNRECOGNISED


def _propose_chief_complaint(proposal: Proposal) -> None:
    """Mark the one column in use that says why the patient came, by its name or else by its values."""
    study, sample = proposal.study, proposal.sample
    in_use = [title for title in study.titles("note", "feature") if study.column(title).topic is None]
    titles = [title for title in in_use if sample[title].nunique() > 2]
    named = [title for title in columns_matching(titles, "chief_complaint") if topic_of(title) == "complaint"]
    unnamed = [title for title in titles if title != study.title("note") and topic_of(title) == "other"]
    for title in (named or [title for title in unnamed if holds_complaints(sample[title])])[:1]:
        proposal.change_column(title, topic="chief_complaint")


def _holds_dispositions(column: pd.Series) -> bool:
    """Whether most cells say how a visit ended. Home and transfers alone may say where the patient came from."""
    event = cells_matching(column, "event")
    if not (event.any() and (event & ~cells_matching(column, "transfer")).any()):
        return False
    return bool(cells_matching(column, "event", "no_event").mean() > 0.6)
