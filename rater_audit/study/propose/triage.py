"""Proposes the role of each column in a table of triage records."""

from collections.abc import Iterable

import pandas as pd

from rater_audit.files.table import Table
from rater_audit.questions import Question
from rater_audit.rewrite import guess_language
from rater_audit.study.apply import values
from rater_audit.study.model import Study
from rater_audit.study.propose.cells import cells_matching, marks_yes
from rater_audit.study.propose.columns import describe_columns, holds_dates, visit_date_column
from rater_audit.study.propose.direction import end_by_patients
from rater_audit.study.propose.features import NOT_CHOSEN, propose_features
from rater_audit.study.propose.ids import ask_about_rounded_ids, propose_visit_ids
from rater_audit.study.propose.levels import is_on_the_scale, level_scale, propose_levels
from rater_audit.study.propose.names import (
    best_matching,
    columns_matching,
    is_id,
    is_later_event,
    name_matches,
    topic_of,
    words,
)
from rater_audit.study.propose.outcomes import propose_events
from rater_audit.study.propose.patterns import correlation, recodes, thinned
from rater_audit.study.propose.proposal import Proposal
from rater_audit.study.propose.sexes import guess_female, holds_sexes, propose_female
from rater_audit.study.propose.timeline import propose_timeline
from rater_audit.study.roles import Role
from rater_audit.text import listed

_MOST_ANSWERS = 8


def propose_triage(table: Table, study: Study) -> tuple[Study, list[Question]]:
    """The study with everything that it left open, and the questions on what the data do not settle."""
    propose_visits(proposal := Proposal(table, study))
    return proposal.study, proposal.questions


def propose_visits(proposal: Proposal) -> None:
    """Give every column of a table of visits its role, and say what those in use hold."""
    study = proposal.study
    in_order = [*(study.columns if study.layout or study.source else ()), *proposal.frame, *study.columns]
    proposal.change(columns={title: study.column(title) for title in in_order})
    _propose_sex_and_level(proposal)
    _propose_other_marks_of_sex(proposal)
    _propose_people_and_places(proposal)
    _propose_notes(proposal)
    propose_features(proposal)
    propose_timeline(proposal)
    describe_columns(proposal, proposal.study.columns)
    for title in proposal.study.titles("outcome"):
        propose_events(proposal, title)


def _propose_sex_and_level(proposal: Proposal) -> None:
    if proposal.study.is_open("sex"):
        _choose_one(proposal, "sex", "the patient's sex", *_sex_columns(proposal))
    if proposal.study.is_open("level"):
        _choose_one(proposal, "level", "the triage level", *_level_columns(proposal))
    if sex := proposal.study.title("sex"):
        describe_columns(proposal, [sex])
        propose_female(proposal, sex)
    if level := proposal.study.title("level"):
        propose_levels(proposal, level)
    named = columns_matching(proposal.without_role, "expert")
    experts = [title for title in named if name_matches(title, "level") and is_on_the_scale(proposal, title)]
    _offer(proposal, "expert", experts[:1])


def _propose_other_marks_of_sex(proposal: Proposal) -> None:
    """The sex of the staff, and the columns that mark a pregnancy."""
    frame, sex = proposal.frame, proposal.study.title("sex")
    if not sex or proposal.study.column(sex).topic == "sex":
        staff = columns_matching(proposal.without_role, "staff")
        coded = [title for title in staff if name_matches(title, "sex") and _staff_female(proposal, title)]
        _offer(proposal, "staff_sex", [t for t in staff if t in coded or holds_sexes(proposal.sample[t])][:1])
        named = columns_matching(proposal.without_role, "pregnancy")
        _offer(proposal, "pregnancy", [title for title in named if marks_yes(frame[title]).any()])
    for title in proposal.study.titles("staff_sex"):
        proposal.fill_in(title, topic="sex", female=_staff_female(proposal, title))
        propose_female(proposal, title, "staff_female")
    for title in proposal.study.titles("pregnancy"):
        proposal.fill_in(title, events=tuple(values.choices(frame[title][marks_yes(frame[title])])))


def _propose_people_and_places(proposal: Proposal) -> None:
    study = proposal.study
    # A list of all that was known at triage may name the site or the nurse too.
    offered = [*proposal.without_role, *(() if study.is_open("feature") else study.titles("feature"))]
    sites = [t for t in columns_matching(offered, "site") if not _marks_admission(proposal.sample[t])]
    _offer(proposal, "site", _groupings(proposal, sites))
    staff = _groupings(proposal, columns_matching(offered, "staff_id"))
    _offer(proposal, "staff", best_matching(staff, "staff_id"))
    if study.title("level") and (study.title("sex") or study.audit == "model"):
        propose_visit_ids(proposal)
        ask_about_rounded_ids(proposal)
    _offer(proposal, "visit_time", filter(None, [visit_date_column(proposal.sample, proposal.without_role)]))


def _propose_notes(proposal: Proposal) -> None:
    """The note, any ready-made counterpart of it, and their language."""
    sample, free = proposal.sample, proposal.without_role
    note, counterpart = (_note_among(sample, columns_matching(free, sex)) for sex in ("female", "male"))
    if not (note and counterpart and note != counterpart and proposal.study.is_open("note")):
        note = _note_among(sample, [title for title in free if not name_matches(title, "swapped")])
        counterpart = _note_among(sample, columns_matching(free, "swapped"))
    _offer(proposal, "note", note)
    if title := proposal.study.title("note"):
        _offer(proposal, "swapped_note", counterpart)
        for own, other in ("female", "male"), ("male", "female"):
            if name_matches(title, own) and name_matches(proposal.study.title("swapped_note") or "", other):
                proposal.fill_in(title, written_as=own)
    title = title or next(iter(columns_matching(sample, "chief_complaint")), None)
    texts = thinned(sample[title], 400).str[:500].tolist() if title else []
    proposal.change(language=proposal.study.language or guess_language(" ".join(texts)))


def _offer(proposal: Proposal, role: Role, titles: Iterable[str]) -> None:
    """Give these columns the role if it is open. If the user said that no column has it, they stay unused."""
    study = proposal.study
    if study.is_open(role):
        proposal.give_role(role, titles)
    elif not study.titles(role):
        for title in titles:
            if study.column(title).role is None and (role != "note" or topic_of(title) == "other"):
                proposal.change_column(title, role="unused", reason=NOT_CHOSEN, timing="triage")


def _choose_one(proposal: Proposal, role: Role, what: str, titles: list[str], is_sure: bool) -> None:
    """Give the role to the first of these columns if that is sure, or else ask which of them has it."""
    if is_sure:
        proposal.give_role(role, titles[:1])
    elif titles:
        text = f"Which column of {proposal.table.name} holds {what}? It could be {listed(titles)}."
        option = "reference" if (role, proposal.study.audit) == ("level", "model") else role
        proposal.ask(f"which_column:{role}", text, {f"“{t}”": {option: t} for t in titles[:_MOST_ANSWERS]})


def _sex_columns(proposal: Proposal) -> tuple[list[str], bool]:
    """The columns that could be the patient's sex, the likeliest first, and whether that one surely is."""
    few = [title for title in proposal.without_role if proposal.sample[title].nunique() <= 20]
    worded = [title for title in few if holds_sexes(proposal.sample[title].rename(""))]
    of_patients = [title for title in worded if not name_matches(title, "staff", "not_sex")]
    if named := columns_matching(few, "sex", unless=["staff"]):
        return (named, True) if named[0] in worded or not of_patients else ([*worded, *named], False)
    return worded, len(worded) == len(of_patients) == 1


def _level_columns(proposal: Proposal) -> tuple[list[str], bool]:
    """The columns that could be the recorded decision, rather than an expert's review of it, and whether one surely is.

    The column that is named so is doubted if the signs of illness go with an unrelated column, and not with it.
    """
    distinct = {title: proposal.sample[title].nunique() for title in proposal.without_role}

    def is_on_a_short_scale(title: str, goes_with_illness: bool) -> bool:
        scale = level_scale(proposal, title) if 3 <= distinct[title] <= 12 else None
        if not scale or scale.size > 7:
            return False
        return not goes_with_illness or bool(end_by_patients(proposal, title, scale)[0])

    named = columns_matching(distinct, "level", unless=["not_level"])
    if not (named := [title for title in named if 2 <= distinct[title] <= 25]):
        return [title for title in distinct if is_on_a_short_scale(title, False)], False
    best = min(named, key=lambda title: name_matches(title, "expert", "reference"))
    rivals = [title for title in distinct if title not in named and topic_of(title) != "vital"]
    rivals = [t for t in rivals if is_on_a_short_scale(t, True) and not _go_together(proposal, t, best)]
    return [best, *rivals], not rivals or is_on_a_short_scale(best, True)


def _go_together(proposal: Proposal, title: str, level: str) -> bool:
    """Whether a column goes with the level, as a later event does."""
    follows = abs(correlation(proposal.sample_levels(title), proposal.sample_levels(level))) > 0.3
    return follows or recodes(proposal.sample[title], proposal.sample[level])


def _staff_female(proposal: Proposal, title: str) -> str | None:
    """A word for female, else the patients' bare code if the staff's column uses it."""
    sample, sex = proposal.sample, proposal.study.title("sex")
    code = proposal.study.column(sex).female if sex and not guess_female(sample[sex]) else None
    uses_code = code and values.equals(sample[title], code).any()
    return guess_female(sample[title]) or (code if uses_code else None)


def _marks_admission(cells: pd.Series) -> bool:
    """Whether a column called "hospital" holds yes and no, and so is no site."""
    is_named_so = words(str(cells.name)) in ("hosp", "hospital", "hopital", "ed")
    return is_named_so and bool(cells_matching(cells[cells != ""], "yes", "no").all())


def _groupings(proposal: Proposal, titles: list[str]) -> list[str]:
    """The columns that split the visits into groups, each split once: a site's name repeats its id."""
    taken, splits = proposal.study.titles("site", "staff"), dict[bytes, str]()
    for title in (*taken, *titles):
        if 2 <= proposal.frame[title].nunique() <= len(proposal.frame) / 2:
            splits.setdefault(pd.factorize(proposal.sample[title])[0].tobytes(), title)
    return [title for title in splits.values() if title not in taken]


def _note_among(sample: pd.DataFrame, titles: list[str]) -> list[str]:
    """A column of words that is named as a note or complaint; else any that holds sentences; else none."""

    def is_wordy(title: str, fewest: int) -> bool:
        if is_later_event(title) or is_id(title) or "code" in words(title).split():
            return False
        cells = sample[title][sample[title] != ""]
        in_words = 2 * values.matching(cells, r"[A-Za-z]{2}\S*" + r"\s+\S+" * (fewest - 1)).sum() > len(cells)
        return bool(in_words and cells_matching(cells, "yes", "no").mean() <= 0.5 and not holds_dates(cells))

    named = [title for title in columns_matching(titles, "text") if is_wordy(title, 1)]
    others = [t for t in titles if not name_matches(t, "contact", "person", "agent", "background")]
    return (named or [title for title in others if sample[title].nunique() > 5 and is_wordy(title, 4)])[:1]
