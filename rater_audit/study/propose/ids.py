"""Proposes which columns identify the visit and the patient. The data decide before the names."""

import pandas as pd

from audit_core.arrays import Floats, Ints
from audit_core.scores.agreement import FEWEST_CASES
from audit_core.swap.repeats import constancy
from rater_audit.questions import Answers
from rater_audit.study.apply import values
from rater_audit.study.propose.columns import kind_of_dates
from rater_audit.study.propose.names import (
    columns_matching,
    is_id,
    is_later_event,
    name_matches,
    topic_of,
    words,
)
from rater_audit.study.propose.patterns import share_varying
from rater_audit.study.propose.proposal import Proposal

MANY_CASES = 30  # with fewer, resampling whole cases gives a poor interval
_FEWEST_PATIENTS = 10
_SITE_SIZE = 10  # with this many visits each and both sexes among them, an id is no patient's


def propose_visit_ids(proposal: Proposal) -> None:
    """Fill in a visit id, whose rows share sex and level, and a patient id, whose rows share the sex."""
    study, frame, sample = proposal.study, proposal.frame, proposal.sample
    level = pd.factorize(frame[study.title("level")])[0]
    sex = pd.factorize(frame[study.title("sex")] if study.title("sex") else frame.index)[0]  # none is shared
    for title in study.titles("patient"):
        if name_matches(title, "staff_id", "site") or _holds_places(frame[title], sex):
            is_staff = name_matches(title, "staff", "staff_id", unless=["site"])
            proposal.give_role("staff" if is_staff else "site", [title])
            proposal.change(closed_roles=study.closed_roles - {"patient"})
    visits, patients = list[tuple[int, str]](), list[tuple[int, str]]()  # each with its rank
    for title in proposal.without_role:
        by_name = _is_named_as_visit_or_patient(title)
        if not by_name and (sample[title].nunique() < 20 or sample[title].str.len().median() > 40):
            continue
        ids = values.clusters(frame[title])
        count, of_patients = ids.max() + 1, name_matches(title, "patient")
        fewest = 2 if by_name else max(15, len(ids) / 100)
        many = count >= (2 if of_patients else max(20, len(ids) / 50))
        same_sex = (
            many and constancy(ids, sex, fewest) > 0.8 and kind_of_dates(proposal, title) != "birth_date"
        )
        if same_sex and not of_patients and constancy(ids, level, fewest) > 0.9:
            visits.append((count, title))
        elif by_name and count == len(ids):
            (patients if of_patients else visits).append((count, title))
        elif same_sex or (by_name and many and not _holds_places(frame[title], sex)):
            patients.append((count - len(ids) * of_patients, title))  # a name that says "patient" comes first
    if visits and proposal.study.is_open("visit"):
        proposal.give_role("visit", [min(visits)[1]])
    if patients and proposal.study.is_open("patient"):
        proposal.give_role("patient", [min(patients)[1]])


def repeated_id(frame: pd.DataFrame) -> str | None:
    """A patient's id whose values repeat or, without one, a case's id that does."""
    patients = columns_matching(frame, "patient")
    not_cases = ("staff", "rater", "row_number", "person", "chief_complaint")
    cases = columns_matching(frame, "id", unless=not_cases)
    for title in patients or sorted(cases, key=lambda title: -frame[title].nunique())[:1]:
        clusters = values.clusters(frame[title]).max() + 1
        if (2 if patients else MANY_CASES) <= frame[title].nunique() and clusters < len(frame):
            return title
    return None


def repeated_case_column(frame: pd.DataFrame, reference: Floats) -> str | None:
    """A column whose values each stand in the same number of rows, all with one reference score."""
    for title in frame.columns:
        sizes = frame[title].value_counts()
        is_even = sizes.median() > 1 and (sizes == sizes.median()).mean() >= 0.8
        is_many = len(sizes) >= MANY_CASES and len(sizes) > 2 * pd.Series(reference).nunique()
        if is_even and is_many and share_varying(reference, frame[title]) < 0.1:
            return title
    return None


def take_as_patient(proposal: Proposal, ids: pd.Series) -> None:
    """Give a column the role of patient, or ask if it has so few values that it may hold something else."""
    title, count = str(ids.name), ids.nunique()
    if count >= _FEWEST_PATIENTS or len(ids) < FEWEST_CASES:
        return proposal.give_role("patient", [title])
    text = f"Do all rows come from {count} patients, as “{title}” suggests? If so, they are too few for a verdict."
    answers = {"They do": {"cluster": title}, "It is no patient's id": {"cluster": ""}}
    proposal.ask("few_patients", text, answers, independent=True)


def ask_about_rounded_ids(proposal: Proposal) -> None:
    """Ask if a spreadsheet has rounded the long ids of the patients."""
    title = proposal.study.title("patient")
    if title and proposal.sample[title].str.fullmatch(r"\d\.\d{1,5}[eE]\+\d\d").any():
        text = (
            f"A spreadsheet has rounded the ids in “{title}”, as in 1.23457E+11, so different patients share one. "
            "Export them again as text if you can. Otherwise, how should they count?"
        )
        answers: Answers = {
            "Leave the ids out, and count each row as a patient": {"cluster": ""},
            "Count rows with one rounded id as one patient's": {"confirm": ["rounded_ids"]},
        }
        proposal.ask("rounded_ids", text, answers)


def _is_named_as_visit_or_patient(title: str) -> bool:
    is_later = is_later_event(title) and not words(title).startswith("stay")
    of_others = name_matches(title, "staff", "rater", "row_number", "person") or topic_of(title) != "other"
    return is_id(title) and not (is_later or of_others)


def _holds_places(ids: pd.Series, sex: Ints) -> bool:
    """Whether each value has many visits, of both sexes, as a site or a nurse has."""
    return bool(ids.nunique() * _SITE_SIZE <= (ids != "").sum()) and share_varying(sex, ids) > 0.5
