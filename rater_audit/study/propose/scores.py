"""Proposes the study of a score table: its layout, its reference, its raters and then its scale."""

from contextlib import suppress

import numpy as np
import pandas as pd

from audit_core.arrays import Floats
from audit_core.errors import InputError
from audit_core.scale import Scale
from rater_audit.files.table import Table
from rater_audit.questions import Question
from rater_audit.study.apply.scorers import Scorer, cells_of, find_scorers
from rater_audit.study.model import Study
from rater_audit.study.propose import ids, score_layout, scorers
from rater_audit.study.propose.columns import describe_conditions
from rater_audit.study.propose.names import is_named_otherwise
from rater_audit.study.propose.patterns import correlation
from rater_audit.study.propose.proposal import Proposal
from rater_audit.study.propose.rubrics import with_nhats
from rater_audit.study.propose.scales import declared_scale, scale_of
from rater_audit.study.propose.score_values import is_on_another_scale, propose_from_scores

_ON_ANOTHER_SCALE = "it goes with the reference, but on another scale"
_ENOUGH_RATERS = 40  # to tell the scale by


def propose_scores(table: Table, study: Study) -> tuple[Study, list[Question]]:
    """The study with everything that it left open, and the questions on what the data do not settle."""
    proposal = Proposal(table, study)
    if not study.titles("reference", "rater_name"):
        scorers.refuse_raters_in_rows(table)
    with suppress(InputError):  # which reading the table by this study raises again
        _complete(proposal)
    describe_conditions(proposal)
    return proposal.study, proposal.questions


def _complete(proposal: Proposal) -> None:
    """A step that raises a question holds back those that depend on it."""
    score_layout.propose_count(proposal)
    score_layout.propose_long_table(proposal)
    if not (is_long := proposal.study.title("rater_name")):
        score_layout.propose_probabilities(proposal)
    scorers.propose_reference(proposal)
    if proposal.questions or not (references := [s for s in find_scorers(proposal) if s.is_reference]):
        return
    study = proposal.study = with_nhats(proposal.study)
    proposal.change(scale=study.scale or score_layout.scale_of_probabilities(study.titles("probability")))
    scale = proposal.study.scale or _scale_of_references(proposal, references)
    _propose_other_columns(proposal, references[0].column, scale)
    if is_long and study.title("item") and not (proposal.questions or study.repeated_rows):
        score_layout.propose_runs(proposal)
    if scale and not proposal.questions:
        propose_from_scores(proposal, scale)


def _scale_of_references(proposal: Proposal, references: list[Scorer]) -> Scale | None:
    """The scale that the references are on. Whoever else may be a rater can add words to it."""
    raters = [cells_of(proposal, each) for each in find_scorers(proposal) if not each.is_reference]
    free = scorers.score_columns(proposal) if proposal.study.is_open("rater") else []
    others = [*raters, *(proposal.frame[title] for title in free)][:_ENOUGH_RATERS]
    cells = [proposal.frame[s.column] if s.name == s.column else cells_of(proposal, s) for s in references]
    missing = proposal.missing_codes(references[0].column)
    return declared_scale(cells[0]) or scale_of(pd.concat(cells, ignore_index=True), missing, others)


def _propose_other_columns(proposal: Proposal, reference: str, scale: Scale | None) -> None:
    """Give each remaining column a role: rater, patient or unused."""
    study, frame, reasons = proposal.study, proposal.frame, {}
    if study.is_open("rater") and not study.title("rater_name"):
        reasons = _propose_raters(proposal, reference, scale)
    elif score := study.title("score"):
        own, others = proposal.sample_levels(score, scale), proposal.without_role
        following = [t for t in others if correlation(own, proposal.sample_levels(t, scale)) > 0.5]
        reasons = dict.fromkeys(following, "a long table has one column of scores")
    if study.is_open("patient") and not study.title("count"):
        item = study.title("item")
        offered = [title for title in proposal.without_role if title not in reasons]
        cases = (frame.drop_duplicates(item) if item else frame)[offered]
        patient = ids.repeated_id(cases)
        if not (patient or item):
            patient = ids.repeated_case_column(cases, proposal.levels(reference, scale))
        if patient:
            ids.take_as_patient(proposal, cases[patient])
            if not proposal.study.title("patient"):  # it is asked about
                return
    for title in proposal.without_role:
        proposal.fill_in(title, role="unused", reason=reasons.get(title, ""))


def _propose_raters(proposal: Proposal, reference: str, scale: Scale | None) -> dict[str, str]:
    """Each free column of scores on the scale is a rater. Returns why others that look like scores are not."""
    study, free = proposal.study, proposal.free
    objections = {title: _objection(proposal, title, reference, scale) for title in free}
    raters = [title for title in free if objections[title] is None]
    if not (raters or study.titles("rater", "probability") or study.titles("reference")[1:]):
        raters = [title for title in free if objections[title] == _ON_ANOTHER_SCALE]
    proposal.give_role("rater", raters)
    score_layout.ask_about_unnamed_counts(proposal)
    return {title: why for title, why in objections.items() if why}


def _objection(proposal: Proposal, title: str, reference_title: str, scale: Scale | None) -> str | None:
    """Why a column is no rater: "" if it does not even look like one, and None if it is one.

    Scores on the scale that go with the reference are a rater's, whatever their name and however many failed.
    """
    cells = proposal.sample[title]
    if scorers.is_prose(cells):
        return ""
    if scale is None:
        return None if scorers.holds_scores(cells, None) and not is_named_otherwise(title) else ""
    scores, reference = (proposal.sample_levels(each, scale) for each in (title, reference_title))
    near = _lies_near(scores, scale) and scorers.holds_scores(cells, scale)
    is_worded = _is_worded(cells[~np.isnan(scores)]) and not _is_worded(proposal.sample[reference_title])
    doubtful = is_named_otherwise(title) or is_worded
    if is_on_another_scale(scores, reference, scale) and (not near or np.nanmax(scores) <= 1):
        return _ON_ANOTHER_SCALE if abs(correlation(reference, scores)) > 0.5 and not doubtful else ""
    follows = correlation(reference, np.where(scale.offsets(scores) < 0, np.nan, scores)) > 0.5
    if not (near or (follows and not doubtful)):
        return ""
    if scale.size > 3 and not scale.names and np.isin(scores[~np.isnan(scores)], (0, 1)).all():
        return "it holds only 0 and 1"
    if scorers.is_summary(proposal, title, proposal.study.titles("reference")):
        return "it is the panel's mean"
    if doubtful and not follows:
        return "it does not go with the reference, and seems to hold something else"
    return None


def _lies_near(scores: Floats, scale: Scale) -> bool:
    """Whether most scores lie within a level of the scale, codes such as -1 and 99 aside."""
    given = scores[((scores >= scale.low) | (scores > -1)) & (scores != 99) & (scores != 999)]
    return given.size > 0 and bool(((given >= scale.low - 1) & (given <= scale.high + 1)).mean() >= 0.8)


def _is_worded(cells: pd.Series) -> bool:
    """Whether most cells begin with a word, as `site 2` and `Q3` do."""
    return bool(cells[cells != ""].str.match(r"[^\W\d]").mean() > 0.5)
