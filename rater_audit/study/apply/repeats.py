"""Finds the rows of a triage table that repeat a visit, as after a join, and those that belong to one patient."""

import numpy as np
import pandas as pd

from audit_core.arrays import Floats, Ints, Mask
from audit_core.swap.repeats import constancy, sex_is_lumpy_by_age
from rater_audit.questions import OpenQuestions, Question
from rater_audit.study.apply import dates, values
from rater_audit.study.apply.columns import ColumnReader
from rater_audit.study.roles import Role
from rater_audit.text import counted, listed

_IN_A_RECORD: tuple[Role, ...] = ("level", "feature", "site", "staff", "visit_time")


def rows_repeating_a_visit(reader: ColumnReader, female: Floats) -> Mask:
    """The rows to leave out so that each visit counts once. Asks where the data do not say which those are."""
    study = reader.study
    if study.repeated_rows == "separate":
        return np.zeros(len(female), dtype=bool)
    title = study.title("visit")
    visit = values.clusters(reader.frame[title]) if title else np.arange(len(female))
    if title and visit.max() + 1 < len(visit):
        return _further_rows_of_each_id(reader, title, visit)
    return _further_copies(reader, female)


def patients(reader: ColumnReader, female: Floats, age: Floats | None, notes: list[str]) -> Ints | None:
    """A number for each row's patient; None if no patient is seen to come back. Adds to `notes` how it was told."""
    study, known = reader.study, np.isfinite(female)
    births = [title for title in study.titles("feature") if study.column(title).kind == "birth_date"]
    for title in study.titles("patient") or births:
        cluster = values.clusters(reader.frame[title])
        if title not in births or constancy(cluster[known], female[known].astype(np.int64)) > 0.6:
            notes.append(values.cluster_note(title, cluster))
            return cluster
    if age is not None and sex_is_lumpy_by_age(age[known], female[known]):
        notes.append(
            "Patients come back, and no id links their visits, so visits at one age count as one patient's."
        )
        return pd.factorize(np.where(np.isnan(age), -1 - np.arange(len(age)), np.floor(age)))[0]
    return None


def _further_rows_of_each_id(reader: ColumnReader, title: str, visit: Ints) -> Mask:
    """All but one row of each visit: as the study says, else the earliest, else any if they agree in all that is used."""
    frame, choice = reader.frame, reader.study.repeated_rows
    varying = [str(name) for name, cells in frame.items() if cells.groupby(visit).nunique().max() > 1]
    differing = [name for name in varying if reader.study.column(name).role in (*_IN_A_RECORD, "note")]
    order = pd.Series(visit)
    timed = [name for name in varying if dates.holds_dates(frame[name]) or dates.holds_times(frame[name])]
    if timed:
        cells = frame[timed[0]]
        when = pd.DataFrame({"day": reader.days(timed[0]), "hour": dates.hours(cells), "text": cells})
        order = order.iloc[when.sort_values(list(when), kind="stable").index]
    elif differing and not choice:
        text = (
            f"{counted(len(visit), 'row')} are {counted(visit.max() + 1, 'visit')}, going by “{title}”, and the rows "
            f"of one visit differ in {listed(differing)}. Which row holds what was known at triage?"
        )
        raise _asking(text, first="The first row of each visit", last="The last row of each visit")
    return order.duplicated(keep="last" if choice == "last" else "first").sort_index().to_numpy()


def _further_copies(reader: ColumnReader, female: Floats) -> Mask:
    """Without a visit id, the rows that copy another: where all come equally often, or equal records are too alike."""
    study, frame = reader.study, reader.frame
    # A note in sentences names the sex, so it would make any equal records share theirs.
    titles, note = study.titles(*_IN_A_RECORD), study.title("note")
    if note and (study.column(note).topic == "chief_complaint" or not study.titles("feature")):
        titles.append(note)
    copies = frame.groupby(study.titles(*_IN_A_RECORD, "sex", "patient", "note"), sort=False)
    # Where every record comes four times, eight equal rows are two visits.
    times = int(np.gcd.reduce(copies.size())) if copies.ngroups >= 20 else 1
    if times == 1 and not study.repeated_rows and not _equal_records_agree(reader, titles, female):
        return np.zeros(len(frame), dtype=bool)
    visits = copies[titles[0]].transform("size").to_numpy() // times if times > 1 else 1
    further = copies.cumcount().to_numpy() >= visits
    if further.mean() > 0.01 and not study.repeated_rows:
        text = (
            f"{further.sum():,} of {counted(len(frame), 'row')} repeat another in {listed(titles)}, as they do after a "
            "join. Counting copies as visits makes every interval too narrow. What are they?"
        )
        raise _asking(text, first="Copies, so count each visit once")
    return further & bool(study.repeated_rows)


def _equal_records_agree(reader: ColumnReader, titles: list[str], female: Floats) -> bool:
    """Whether rows with an equal record nearly always share both sex and level, as different visits would not."""
    frame, level = reader.frame, reader.study.title("level")
    if not (known := [title for title in titles if title != level]):
        return False
    record = frame.groupby(known, sort=False).ngroup().to_numpy()
    share = 0.1 if reader.study.title("patient") else 0.01  # a patient's rows are linked anyway
    targets = np.nan_to_num(female, nan=2).astype(np.int64), pd.factorize(frame[level])[0]
    return all(constancy(record, target, max(15, share * len(frame))) > 0.8 for target in targets)


def _asking(text: str, **meanings: str) -> OpenQuestions:
    meanings["separate"] = "Each row is a visit of its own"
    answers = {words: {"repeated_rows": choice} for choice, words in meanings.items()}
    return OpenQuestions([Question.of("copied_rows", text, answers, independent=True)])
