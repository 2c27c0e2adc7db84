"""Proposes what the columns mean in a table of cases for a model. It is a triage table that needs no sex."""

import numpy as np

from rater_audit.files.table import Table
from rater_audit.questions import Answers, Question
from rater_audit.study.apply.model import ModelCases
from rater_audit.study.model import Study
from rater_audit.study.propose.cells import stated_levels
from rater_audit.study.propose.columns import describe_columns
from rater_audit.study.propose.features import CONSTANT
from rater_audit.study.propose.levels import is_on_the_scale, level_scale
from rater_audit.study.propose.names import columns_matching, is_id, name_matches
from rater_audit.study.propose.patterns import correlation, recodes
from rater_audit.study.propose.proposal import Proposal
from rater_audit.study.propose.sexes import ask_if_sexes_are_reversed
from rater_audit.study.propose.triage import propose_visits

_LONGEST_SCALE = 11
_STATED_IN = 0.05  # the share of notes that must state their own level for that to be asked about


def propose_model(table: Table, study: Study) -> tuple[Study, list[Question]]:
    """Fill in whatever the study leaves open. An expert's level is the reference, and other levels stand beside it."""
    proposal = Proposal(table, study)
    free = proposal.without_role
    for title in columns_matching(free, "sex"):
        if table.frame[title].nunique() < 2:
            proposal.change_column(title, role="unused", reason=CONSTANT)
    if study.is_open("level"):
        named = columns_matching(free, "expert", unless=["not_level"])
        proposal.give_role(
            "level", [title for title in named if _could_be_the_reference(proposal, title)][:1]
        )
    proposal.change(closed_roles=study.closed_roles | {"expert", "staff_sex", "swapped_note"})
    propose_visits(proposal)
    released = [title for title in proposal.study.titles("unused") if study.column(title).send]
    offered = [*(free if study.is_open("rater") else ()), *released, *proposal.study.titles("feature")]
    levels = [title for title in offered if _holds_levels(proposal, title)]
    proposal.give_role("feature", released)
    proposal.give_role("rater", levels)
    describe_columns(proposal, [*released, *levels])
    return proposal.study, proposal.questions


def check_cases(table: Table, study: Study, cases: ModelCases) -> list[Question]:
    """Questions on the value for female, and on anything to be sent that tells the model a level."""
    proposal, visits = Proposal(table, study), cases.visits
    ask_if_sexes_are_reversed(proposal, visits)
    levels = [proposal.sample[title] for title in study.titles("level", "rater")]
    for title in study.titles("feature", "site"):
        column = study.column(title)
        in_doubt = column.send and column.topic in ("other", "arrival", "history") and not column.timing
        if in_doubt and any(recodes(proposal.sample[title], level) for level in levels):
            text = (
                f"“{title}” goes with the level in nearly every row, so it would give the model the answer."
            )
            answers: Answers = {
                "It follows from the level, so hold it back": {"later": [title]},
                "It was known before the level was given": {"add_features": [title]},
            }
            proposal.ask(f"leaking_column:{title}", text, answers)
    stated = np.full(len(visits.level), np.nan) if visits.text is None else stated_levels(visits.text)
    telling = proposal.any_of(stated == level for level in (visits.level, *cases.table_raters.values()))
    if telling.mean() >= _STATED_IN:
        text = (
            f"The notes state their own triage level in {telling.sum():,} of {len(telling):,} rows, which "
            "would give the model the answer. Take the levels out of the notes if you can. Otherwise:"
        )
        answers = {
            "Send no notes": {"text": ""},
            "These are no triage levels, so send the notes": {"confirm": ["level_in_note"]},
        }
        proposal.ask("level_in_note", text, answers)
    return proposal.questions


def _could_be_the_reference(proposal: Proposal, title: str) -> bool:
    """Whether a column that is named as an expert's, or as the truth, holds levels."""
    if proposal.sample[title].nunique() > 2 * _LONGEST_SCALE or is_id(title):
        return False
    scale = level_scale(proposal, title)
    return scale is not None and 3 <= scale.size <= _LONGEST_SCALE


def _holds_levels(proposal: Proposal, title: str) -> bool:
    """Whether a column is named for a level or for whoever gives one, and follows the reference on its scale."""
    study, reference = proposal.study, proposal.study.title("level")
    is_named_so = name_matches(title, "level", "staff", "expert", unless=["not_level"])
    if not (reference and is_named_so and study.column(title).role in ("unused", "staff", "feature")):
        return False
    own, right = (proposal.sample_levels(each, study.scale) for each in (title, reference))
    return is_on_the_scale(proposal, title) and correlation(own, right) > 0.3
