"""Proposes the role of each column in a table of triage records."""

from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from rater_audit.files.table import Table
from rater_audit.questions import Answer, Question
from rater_audit.rewrite import guess_language
from rater_audit.study.apply import values
from rater_audit.study.apply.columns import ColumnReader
from rater_audit.study.model import Study
from rater_audit.study.propose import sexes
from rater_audit.study.propose.cells import cells_matching, marks_yes
from rater_audit.study.propose.columns import describe_columns, holds_dates, topic_of, visit_date_column
from rater_audit.study.propose.direction import end_by_patients
from rater_audit.study.propose.features import NOT_CHOSEN, propose_features, recodes
from rater_audit.study.propose.levels import level_columns, level_scale, propose_levels
from rater_audit.study.propose.names import columns_matching, is_id, is_later_event, name_matches, rank, words
from rater_audit.study.propose.outcomes import propose_events
from rater_audit.study.propose.sampling import correlation, sample_rows
from rater_audit.study.propose.timeline import propose_timeline
from rater_audit.study.propose.visit_ids import ask_about_rounded_ids, propose_ids
from rater_audit.study.roles import Role
from rater_audit.text import listed

_MOST_ANSWERS = 8


def propose_triage(table: Table, study: Study) -> tuple[Study, list[Question]]:
    """Fill in whatever the study leaves open, and ask about what the table does not show."""
    proposal = _Proposal(table, study)
    proposal.sex_and_level()
    proposal.people_and_places()
    proposal.notes()
    proposal.remaining_columns()
    return proposal.study, proposal.questions


class _Proposal:
    """A study while it is being filled in, with the questions so far."""

    def __init__(self, table: Table, study: Study) -> None:
        self.table, self.sample, self.questions = table, sample_rows(table), list[Question]()
        in_order = [*(study.columns if study.layout or study.source else ()), *table.frame, *study.columns]
        self.study = study.replace(columns={title: study.column(title) for title in in_order})

    @property
    def reader(self) -> ColumnReader:
        return ColumnReader(self.table, self.study)

    @property
    def free(self) -> list[str]:
        """The columns that have no role yet."""
        return [title for title in self.sample if self.study.column(title).role is None]

    def sex_and_level(self) -> None:
        self._choose_one("sex", "the patient's sex", self._sex_columns)
        self._choose_one("level", "the triage level", self._level_columns)
        for title in self.study.titles("sex"):
            self.study = describe_columns(self.reader, [title])
            self._take(sexes.propose_female(self.reader, title))
        for title in self.study.titles("level"):
            self._take(propose_levels(self.reader, title))
        self._give(
            "expert",
            [title for title in columns_matching(self.free, "expert") if self._holds_levels(title)][:1],
        )

    def people_and_places(self) -> None:
        if self._about_sex:
            self._give(
                "staff_sex",
                [title for title in columns_matching(self.free, "staff") if self._holds_staff_sex(title)][:1],
            )
            marks = [
                title
                for title in columns_matching(self.free, "pregnancy")
                if marks_yes(self.table.frame[title]).any()
            ]
            self._give("pregnancy", marks)
        for title in self.study.titles("staff_sex"):
            self.study = self.study.filled_in(title, topic="sex", female=self._staff_female(title))
            self._take(sexes.propose_female(self.reader, title, "staff_female"))
        for title in self.study.titles("pregnancy"):
            cells = self.table.frame[title]
            self.study = self.study.filled_in(title, events=tuple(values.choices(cells[marks_yes(cells)])))
        # A list of all that was known at triage may name the site or the nurse too.
        offered = self.free if self.study.is_open("feature") else [*self.free, *self.study.titles("feature")]
        self._give(
            "site",
            self._groupings(title for title in columns_matching(offered, "site") if not self._is_flag(title)),
        )
        staff = self._groupings(columns_matching(offered, "staff_id"))
        self._give(
            "staff", [title for title in staff if rank(title, "staff_id") == rank(staff[0], "staff_id")]
        )
        if self.study.title("level") and (self.study.title("sex") or self.study.audit == "model"):
            self.study = propose_ids(self.reader)
            self.questions += ask_about_rounded_ids(self.reader)
        self._give("visit_time", filter(None, [visit_date_column(self.sample, self.free)]))

    def notes(self) -> None:
        as_female, as_male = (
            self._note_among(columns_matching(self.free, sex)) for sex in ("female", "male")
        )
        if as_female and as_male and as_female != as_male and self.study.is_open("note"):
            self._give("note", as_female)
            self._give("swapped_note", as_male)
        else:
            self._give(
                "note", self._note_among([title for title in self.free if not name_matches(title, "swapped")])
            )
            self._give(
                "swapped_note",
                self._note_among(columns_matching(self.free, "swapped")) if self.study.title("note") else [],
            )
        note, counterpart = self.study.title("note") or "", self.study.title("swapped_note") or ""
        for own, other in ("female", "male"), ("male", "female"):
            if name_matches(note, own) and name_matches(counterpart, other):
                self.study = self.study.filled_in(note, written_as=own)
        title = note or next(iter(columns_matching(self.sample, "chief_complaint")), None)
        texts = self.sample[title].iloc[:: max(1, len(self.sample) // 200)].str[:500] if title else []
        self.study = self.study.replace(language=self.study.language or guess_language(" ".join(texts)))

    def remaining_columns(self) -> None:
        self.study = propose_features(self.reader)
        self._take(propose_timeline(self.reader))
        self.study = describe_columns(self.reader)
        for title in self.study.titles("outcome"):
            self._take(propose_events(self.reader, title))

    def _take(self, proposed: tuple[Study, list[Question]]) -> None:
        self.study = proposed[0]
        self.questions += proposed[1]

    def _give(self, role: Role, titles: Iterable[str]) -> None:
        """Give these columns the role if it is open. If the user said that no column has it, they stay unused."""
        is_open, is_refused = self.study.is_open(role), not self.study.titles(role)
        for title in titles:
            if is_open:
                self.study = self.study.with_column(title, role=role)
            elif (
                is_refused
                and self.study.column(title).role is None
                and (role != "note" or topic_of(title) == "other")
            ):
                self.study = self.study.with_column(title, role="unused", reason=NOT_CHOSEN, timing="triage")

    def _choose_one(self, role: Role, what: str, find: Callable[[], tuple[list[str], bool]]) -> None:
        """Give the role to the one column that `find` is sure of, or else ask which of those that it offers has it."""
        if not self.study.is_open(role):
            return
        titles, is_sure = find()
        if is_sure:
            self._give(role, titles[:1])
        elif titles:
            text = f"Which column of {self.table.name} holds {what}? It could be {listed(titles)}."
            answers = tuple(Answer(f"“{title}”", {role: title}) for title in titles[:_MOST_ANSWERS])
            self.questions.append(Question(f"which_column:{role}", text, answers))

    def _sex_columns(self) -> tuple[list[str], bool]:
        few = [title for title in self.free if self.sample[title].nunique() <= 20]
        worded = [title for title in few if sexes.holds_sexes(self.sample[title].rename(""))]
        named = [title for title in columns_matching(few, "sex") if not name_matches(title, "staff")]
        if named and (named[0] in worded or all(name_matches(title, "staff", "not_sex") for title in worded)):
            return named, True
        return [*worded, *named], len(worded) == 1 and not named and not name_matches(
            worded[0], "staff", "not_sex"
        )

    def _level_columns(self) -> tuple[list[str], bool]:
        """The recorded decision, rather than an expert's review of it. Its name must not be at odds with the data."""
        named = sorted(
            level_columns(self.sample, self.free),
            key=lambda title: name_matches(title, "expert", "reference"),
        )
        scales = {
            title: level_scale(self.reader, title)
            for title in self.free
            if 3 <= self.sample[title].nunique() <= 12
        }
        on_a_scale = {title: scale for title, scale in scales.items() if scale and scale.size <= 7}
        if not named:
            return list(on_a_scale), False
        best = named[0]
        if best in on_a_scale and end_by_patients(self.reader, best, on_a_scale[best])[0]:
            return named, True
        rivals = [
            title
            for title, scale in on_a_scale.items()
            if title not in named
            and end_by_patients(self.reader, title, scale)[0]
            and not self._follows(title, best)
        ]
        return [best, *rivals], not rivals

    def _follows(self, title: str, level: str) -> bool:
        """Whether a column goes with the level, as a vital sign or a later event does."""
        if recodes(self.sample[title], self.sample[level]) or topic_of(title) == "vital":
            return True
        return bool(abs(correlation(*(values.levels(self.sample[each]) for each in (title, level)))) > 0.3)

    @property
    def _about_sex(self) -> bool:
        return all(self.study.column(title).topic == "sex" for title in self.study.titles("sex"))

    def _holds_levels(self, title: str) -> bool:
        """Whether a column is named as a level, and has its values on the study's scale."""
        scale, filled = (
            self.study.scale,
            self.sample[title][~values.blank(self.sample[title], self.study.missing)],
        )
        if not (scale and len(filled) and name_matches(title, "level")):
            return False
        return bool(np.isin(values.levels(filled, scale), scale.levels).mean() > 0.9)

    def _holds_staff_sex(self, title: str) -> bool:
        return sexes.holds_sexes(self.sample[title]) or bool(
            name_matches(title, "sex") and self._staff_female(title)
        )

    def _staff_female(self, title: str) -> str | None:
        """A word for female, else the patients' bare code if the staff's column uses it."""
        sex = self.study.title("sex")
        code = self.study.column(sex).female if sex and not sexes.guess_female(self.sample[sex]) else None
        return sexes.guess_female(self.sample[title]) or (
            code if code and values.equals(self.sample[title], code).any() else None
        )

    def _is_flag(self, title: str) -> bool:
        """Whether a column called "hospital" holds yes and no, and so marks an admission."""
        cells = self.sample[title]
        answers = cells_matching(cells, "yes") | cells_matching(cells, "no") | (cells == "")
        return bool(answers.all()) and words(title) in ("hosp", "hospital", "hopital", "ed")

    def _groupings(self, titles: Iterable[str]) -> list[str]:
        """The columns that split the visits into groups, each split once: a site's name repeats its id."""
        splits: dict[bytes, str] = {}
        for title in (*self.study.titles("site", "staff"), *titles):
            if 2 <= self.table.frame[title].nunique() <= len(self.table.frame) / 2:
                splits.setdefault(pd.factorize(self.sample[title])[0].tobytes(), title)
        return [title for title in splits.values() if title not in self.study.titles("site", "staff")]

    def _note_among(self, titles: list[str]) -> list[str]:
        """A column of words that is named as a note or complaint; else any that holds sentences; else none."""

        def is_wordy(title: str, fewest: int) -> bool:
            cells = self.sample[title][self.sample[title] != ""]
            if is_later_event(title) or is_id(title) or "code" in words(title).split():
                return False
            in_words = cells.str.contains(r"[A-Za-z]{2}\S*" + r"\s+\S+" * (fewest - 1)).mean() > 0.5
            is_flag = in_words and (cells_matching(cells, "yes") | cells_matching(cells, "no")).mean() > 0.5
            return bool(in_words and not is_flag and not holds_dates(cells))

        by_name = [title for title in columns_matching(titles, "text") if is_wordy(title, 1)]
        unnamed = (
            title for title in titles if not name_matches(title, "contact", "person", "agent", "background")
        )
        return (
            by_name or [title for title in unnamed if self.sample[title].nunique() > 5 and is_wordy(title, 4)]
        )[:1]
