"""Proposes which columns of a triage table identify the visit and the patient. The data decide before the names."""

import pandas as pd

from audit_core.arrays import Ints
from audit_core.swap.repeats import constancy
from rater_audit.questions import Answer, Question
from rater_audit.study.apply import values
from rater_audit.study.apply.columns import ColumnReader
from rater_audit.study.model import Study
from rater_audit.study.propose.columns import holds_birth_dates, topic_of
from rater_audit.study.propose.names import is_id, is_later_event, name_matches, words
from rater_audit.study.propose.sampling import sample_rows
from rater_audit.study.roles import Role

_SITE_SIZE = 10  # with this many visits each and both sexes among them, an id is no patient's


def propose_ids(reader: ColumnReader) -> Study:
    """The study with a visit id, whose rows share sex and level, and a patient id, whose rows share the sex."""
    study, frame, sample = reader.study, reader.frame, sample_rows(reader.table)
    level = pd.factorize(frame[study.title("level")])[0]
    sex = pd.factorize(frame[study.title("sex")] if study.title("sex") else frame.index)[0]  # none is shared
    for title in study.titles("patient"):
        if name_matches(title, "staff_id", "site") or _holds_places(frame[title], sex):
            is_staff = name_matches(title, "staff", "staff_id") and not name_matches(title, "site")
            study = study.with_role("staff" if is_staff else "site", [title])
            study = study.replace(closed_roles=study.closed_roles - {"patient"})
    visits, patients = list[tuple[int, str]](), list[tuple[int, str]]()  # each with its rank
    for title in (title for title in frame if study.column(title).role is None):
        by_name = _is_named_as_id(title)
        if not by_name and (sample[title].nunique() < 20 or sample[title].str.len().median() > 40):
            continue
        ids = values.clusters(frame[title])
        count, of_patients = ids.max() + 1, name_matches(title, "patient")
        fewest = 2 if by_name else max(15, len(ids) / 100)
        many = count >= (2 if of_patients else max(20, len(ids) / 50))
        same_sex = many and constancy(ids, sex, fewest) > 0.8 and not holds_birth_dates(sample, title)
        if same_sex and not of_patients and constancy(ids, level, fewest) > 0.9:
            visits.append((count, title))
        elif by_name and count == len(ids):
            (patients if of_patients else visits).append((count, title))
        elif same_sex or (by_name and many and not _holds_places(frame[title], sex)):
            patients.append((count - len(ids) * of_patients, title))  # a name that says "patient" comes first
    by_role: dict[Role, list[tuple[int, str]]] = {"visit": visits, "patient": patients}
    for role, found in by_role.items():
        if found and study.is_open(role):
            study = study.with_column(min(found)[1], role=role)
    return study


def ask_about_rounded_ids(reader: ColumnReader) -> list[Question]:
    """A question if a spreadsheet has rounded the long ids of the patients."""
    title = reader.study.title("patient")
    if not title or not reader.frame[title].head(1_000).str.fullmatch(r"\d\.\d{1,5}[eE]\+\d\d").any():
        return []
    text = (
        f"A spreadsheet has rounded the ids in “{title}”, as in 1.23457E+11, so different patients share one. "
        "Export them again as text if you can. Otherwise, how should they count?"
    )
    answers = (
        Answer("Leave the ids out, and count each row as a patient", {"cluster": ""}),
        Answer("Count rows with one rounded id as one patient's", {"confirm": ["rounded_ids"]}),
    )
    return [Question("rounded_ids", text, answers)]


def _is_named_as_id(title: str) -> bool:
    if is_later_event(title) and not words(title).startswith("stay"):
        return False
    return (
        is_id(title)
        and topic_of(title) == "other"
        and not name_matches(title, "staff", "rater", "row_number", "person")
    )


def _holds_places(ids: pd.Series, sex: Ints) -> bool:
    """Whether each value has many visits, of both sexes, as a site or a nurse has."""
    if ids.nunique() * _SITE_SIZE > (ids != "").sum():
        return False
    return bool((pd.Series(sex).groupby(ids.to_numpy()).nunique() > 1).mean() > 0.5)
