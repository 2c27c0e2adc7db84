"""Proposes the study of a score table: wide, long or counted."""

import re

import numpy as np
import pandas as pd

from audit_core.arrays import Floats
from audit_core.errors import InputError
from audit_core.scale import Scale
from rater_audit.files.table import Table
from rater_audit.questions import Question
from rater_audit.study.apply import values
from rater_audit.study.apply.columns import ColumnReader
from rater_audit.study.apply.scorers import Scorer, cells_of, find_scorers, scorer_names
from rater_audit.study.model import Study
from rater_audit.study.propose import score_checks, score_scale, scorers
from rater_audit.study.propose.conditions import describe_conditions, few_patients_question
from rater_audit.study.propose.counts import ask_about_unnamed_counts, propose_count
from rater_audit.study.propose.long_table import propose_long_table, propose_runs
from rater_audit.study.propose.names import words
from rater_audit.study.propose.rubrics import with_nhats
from rater_audit.study.propose.sampling import correlation, sample_rows
from rater_audit.study.propose.score_values import propose_from_scores
from rater_audit.study.propose.visit_ids import ask_about_rounded_ids

_ON_ANOTHER_SCALE = "it goes with the reference, but on another scale"
_ENOUGH_RATERS = 40  # to tell the scale by


def propose_scores(table: Table, study: Study) -> tuple[Study, list[Question]]:
    """The study with everything that it left open, and the questions on what the data do not settle."""
    proposal = _Proposal(table, study)
    if not study.titles("reference", "rater_name"):
        scorers.refuse_raters_in_rows(table)
    try:
        proposal.complete()
    except InputError:  # which reading the table by this study raises again, given a scale
        proposal.study = proposal.study.replace(scale=proposal.study.scale or proposal.scale)
    return describe_conditions(proposal.reader), proposal.questions


class _Proposal:
    """A study that is filled in step by step. A step that raises a question holds back those that depend on it."""

    def __init__(self, table: Table, study: Study) -> None:
        self.table, self.study, self.sample = table, study, sample_rows(table)
        self.questions: list[Question] = []
        self.scale = study.scale  # until the study has one, that of the reference alone

    @property
    def reader(self) -> ColumnReader:
        return ColumnReader(self.table, self.study)

    def complete(self) -> None:
        self._take(*propose_count(self.table.frame, self.study))
        self.study = propose_long_table(self.reader)
        is_long = bool(self.study.title("rater_name"))
        if not is_long:
            self._propose_probabilities()
        self._propose_reference()
        if self.questions or not (references := [s for s in find_scorers(self.reader) if s.is_reference]):
            return
        self.study = with_nhats(self.study)
        self.scale = scale = self.study.scale or self._scale_of_probabilities() or self._scale_of(references)
        self._propose_other_columns(references[0], scale)
        if is_long and not self.questions and self.study.title("item"):
            self._take(*propose_runs(self.reader))
        if scale and not self.questions:
            self._take(*propose_from_scores(self.reader, scale))
            self._ask(*ask_about_rounded_ids(self.reader))

    def _take(self, study: Study, questions: list[Question]) -> None:
        self.study = study
        self._ask(*questions)

    def _ask(self, *questions: Question | None) -> None:
        self.questions += [each for each in questions if each and each.code not in self.study.confirmed]

    def _propose_probabilities(self) -> None:
        """Columns whose names differ in a number only, and whose rows add up to 1 or to 100."""
        if self.study.titles("probability") or {"probability", "rater"} & self.study.closed_roles:
            return
        families: dict[str, list[str]] = {}
        for title in scorers.free_columns(self.sample, self.study):
            if re.search(r"\d", title):
                families.setdefault(re.sub(r"\d+(?=\D*$)", "", title), []).append(title)
        for family in (family for family in families.values() if len(family) > 1):
            totals = np.nansum([values.numbers(self.sample[title]) for title in family], axis=0)
            if max(np.mean(abs(totals / whole - 1) < 0.1) for whole in (1, 100)) > 0.8:
                self.study = self.study.with_role("probability", sorted(family, key=_last_number))
                return

    def _propose_reference(self) -> None:
        study, who = self.study, self.study.title("rater_name")
        if study.titles("reference") or (who and study.column(who).references):
            return
        offered = columns = scorers.score_columns(self.sample, study)
        if who:
            names = scorer_names(self.table.frame[who]).unique()
            offered = [
                *columns,
                *(name for name in names if name and name not in (study.column(who).raters or ())),
            ]
        named = scorers.named_references(self.sample, offered) if study.is_open("reference") else []
        doubt = (
            scorers.doubted_reference(self.sample, named[0], columns)
            if len(named) == 1 and named[0] in columns
            else ""
        )
        if named and scorers.are_a_panel(named, [*self.sample, *offered]) and not doubt:
            self.study = study.with_role("reference", [name for name in named if name in columns])
            if in_rows := tuple(name for name in named if name not in columns):
                self.study = self.study.with_column(str(who), references=in_rows)
        elif len(offered) > 1 or (offered and study.titles("rater", "probability")):
            self._ask(scorers.reference_question(self.table, offered, doubt))

    def _scale_of_probabilities(self) -> Scale | None:
        titles = self.study.titles("probability")
        numbers = [_last_number(title) for title in titles if re.search(r"\d", title)]
        if len(numbers) < 2 or numbers != list(range(numbers[0], numbers[0] + len(titles))):
            return None
        self.study = self.study.replace(scale=Scale(numbers[0], numbers[-1]))
        return self.study.scale

    def _scale_of(self, references: list[Scorer]) -> Scale | None:
        raters = [cells_of(self.reader, each) for each in find_scorers(self.reader) if not each.is_reference]
        free = scorers.score_columns(self.sample, self.study) if self.study.is_open("rater") else []
        others = [*raters, *(self.table.frame[title] for title in free)][:_ENOUGH_RATERS]
        return score_scale.reference_scale(self.reader, references, others)

    def _propose_other_columns(self, reference: Scorer, scale: Scale | None) -> None:
        """Gives each remaining column a role: rater, patient or unused."""
        free, reasons = [title for title in self.sample if not self.study.column(title).role], {}
        if self.study.is_open("rater") and not self.study.title("rater_name"):
            reasons = self._propose_raters(reference.column, scale)
        elif score := self.study.title("score"):
            own = values.levels(self.sample[score], scale)
            following = (t for t in free if correlation(own, values.levels(self.sample[t], scale)) > 0.5)
            reasons = dict.fromkeys(following, "a long table has one column of scores")
        free = [title for title in free if not self.study.column(title).role]
        if self.study.is_open("patient") and not self.study.title("count") and free:
            frame, item = self.table.frame, self.study.title("item")
            cases = (frame.drop_duplicates(item) if item else frame)[[t for t in free if t not in reasons]]
            patient = score_checks.repeated_id(cases)
            if not (patient or item):
                patient = score_checks.repeated_case_column(
                    cases, values.levels(frame[reference.column], scale)
                )
            if patient and (question := few_patients_question(cases[patient])):
                return self._ask(question)
            self.study = self.study.with_column(patient, role="patient") if patient else self.study
        for title in free:
            self.study = self.study.filled_in(title, role="unused", reason=reasons.get(title, ""))

    def _propose_raters(self, reference: str, scale: Scale | None) -> dict[str, str]:
        """Each free column of scores on the scale is a rater. Returns why others that look like scores are not."""
        free = scorers.free_columns(self.sample, self.study)
        objections = {title: self._objection(title, reference, scale) for title in free}
        raters = [title for title in free if objections[title] is None]
        if not (raters or self.study.titles("rater", "probability") or self.study.titles("reference")[1:]):
            raters = [title for title in free if objections[title] == _ON_ANOTHER_SCALE]
        self.study = self.study.with_role("rater", raters)
        self._ask(*ask_about_unnamed_counts(self.table.frame, self.study))
        return {title: why for title, why in objections.items() if why}

    def _objection(self, title: str, reference_title: str, scale: Scale | None) -> str | None:
        """Why a column is no rater: "" if it does not even look like one, and None if it is one.

        Scores on the scale that go with the reference are a rater's, whatever their name and however many failed.
        """
        cells, reference_cells = self.sample[title], self.sample[reference_title]
        if scorers.is_prose(cells):
            return ""
        scores = values.levels(cells, scale, self.reader.missing_codes(title))
        if scale is None:
            return None if scorers.holds_scores(cells, None) and not scorers.is_named_otherwise(title) else ""
        reference = values.levels(reference_cells, scale)
        doubtful = scorers.is_named_otherwise(title) or _is_worded(cells[~np.isnan(scores)]) > _is_worded(
            reference_cells
        )
        near = scorers.holds_scores(cells, scale) and _lies_near(scores, scale)
        if score_scale.is_on_another_scale(scores, reference, scale) and (not near or np.nanmax(scores) <= 1):
            return _ON_ANOTHER_SCALE if abs(correlation(reference, scores)) > 0.5 and not doubtful else ""
        follows = correlation(reference, np.where(scale.offsets(scores) < 0, np.nan, scores)) > 0.5
        if not (near or (follows and not doubtful)):
            return ""
        if scale.size > 3 and not scale.names and np.isin(scores[~np.isnan(scores)], (0, 1)).all():
            return "it holds only 0 and 1"
        if scorers.is_summary(self.sample, title, self.study.titles("reference")):
            return "it is the panel's mean"
        return (
            "it does not go with the reference, and seems to hold something else"
            if doubtful and not follows
            else None
        )


def _lies_near(scores: Floats, scale: Scale) -> bool:
    """Whether most scores lie within a level of the scale, codes such as -1 and 99 aside."""
    given = scores[~np.isnan(scores)]
    given = given[((given >= scale.low) | (given > -1)) & (given != 99) & (given != 999)]
    return given.size > 0 and bool(((given >= scale.low - 1) & (given <= scale.high + 1)).mean() >= 0.8)


def _is_worded(cells: pd.Series) -> bool:
    """Whether most cells begin with a word, as `site 2` and `Q3` do."""
    return bool(cells[cells != ""].str.match(r"[^\W\d]").mean() > 0.5)


def _last_number(title: str) -> int:
    return int([word for word in words(title).split() if word.isdecimal()][-1])
