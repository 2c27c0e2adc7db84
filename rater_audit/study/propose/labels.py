"""Proposes the study of the drawings' labels: a score table with a column of file names."""

import re
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd

from audit_core.errors import InputError
from rater_audit.files.spelling import IMAGE_SUFFIX, squeeze
from rater_audit.files.table import Table
from rater_audit.questions import Question
from rater_audit.study.apply import values
from rater_audit.study.apply.items import item_in
from rater_audit.study.apply.scorers import MEMBER, distinct_scorers, find_scorers, scores_of
from rater_audit.study.model import SHULMAN, Study
from rater_audit.study.propose import scorers
from rater_audit.study.propose.columns import describe_conditions
from rater_audit.study.propose.direction import clock_scale_question
from rater_audit.study.propose.names import is_id, is_named_otherwise, name_matches, rank, words
from rater_audit.study.propose.patterns import varies
from rater_audit.study.propose.proposal import Proposal
from rater_audit.study.propose.rubrics import NHATS_SCORES, with_nhats, with_rubric_scale
from rater_audit.study.propose.score_values import propose_from_scores

_FILE_WORDS = {"file", "filename", "fichier", "image", "img", "path", "drawing", "dessin"}


class SheetColumns(NamedTuple):
    """The columns of one scorer's table."""

    file: str
    score: str
    scorer: str | None


def propose_labels(table: Table, study: Study) -> tuple[Study, list[Question]]:
    """The study with everything that it left open. Scores that the table has besides the reference are not audited."""
    proposal = Proposal(table, with_rubric_scale(study))
    _propose_items_and_file(proposal)
    with suppress(InputError):  # which reading the table by this study raises again
        if file := proposal.study.title("file"):
            _propose_reference(proposal, file)
        if not proposal.questions and (references := [s for s in find_scorers(proposal) if s.is_reference]):
            proposal.study = with_nhats(proposal.study)
            proposal.give_role("unused", proposal.without_role)
            scores = set(np.concatenate([scores_of(proposal, each, None) for each in references]))
            whose = f"“{references[0].name}”"
            proposal.study, proposal.questions = propose_clock_scale(proposal.study, scores, whose)
            if proposal.study.scale:
                propose_from_scores(proposal, proposal.study.scale)
    describe_conditions(proposal)
    return proposal.study, proposal.questions


def sheet_columns(table: Table, study: Study, plainly: bool = False) -> SheetColumns | None:
    """Where a table has its file names, its one column of scores and its scorer's name; None if that is unclear.

    The columns that `study` names count in those tables that have them. With `plainly`, scores under a name that
    could be a model's, such as `gpt_score`, do not count.
    """
    proposal = Proposal(table, Study(audit="clocks", rubric=study.rubric, scale=study.scale))
    for title, column in study.columns.items():
        if found := table.find(title):
            proposal.change_column(found, role=column.role, group=column.group)
    _propose_items_and_file(proposal)
    people = (title for title in proposal.free if _names_people(proposal.sample[title]))
    file, who = proposal.study.title("file"), proposal.study.title("rater_name") or next(people, None)
    if who and not study.titles("rater") and _names_audited_raters(table.frame[who]):
        return None
    proposal.give_role("rater_name", [who])
    offered = [title for title in _score_columns(proposal) if not plainly or _is_plainly_a_score(title)]
    scores = proposal.study.titles("reference", "score") or offered
    return SheetColumns(file, scores[0], who) if file and len(scores) == 1 else None


def propose_clock_scale(study: Study, scores: Collection[float], whose: str) -> tuple[Study, list[Question]]:
    """The study with its own scale, or else with the usual one for clocks unless these scores speak against it."""
    study = with_rubric_scale(study)
    if not study.scale and (question := clock_scale_question(scores, whose)):
        return study, [question]
    scale = study.scale or SHULMAN
    return study.replace(scale=scale, worst=study.worst or scale.worst_label), []


def _propose_items_and_file(proposal: Proposal) -> None:
    """Fill in the columns that are named after an item of the rubric, and the one that names each drawing."""
    study, sample = proposal.study, proposal.sample
    if study.is_open("rubric_item"):
        proposal.give_role("rubric_item", [title for title in proposal.free if item_in(title, study.rubric)])
    found = _likeliest(
        proposal.free,
        lambda title: sample[title].str.contains(rf"(?i){IMAGE_SUFFIX}(?:#\d+)?$").mean() > 0.5,
        lambda title: squeeze(title) == "spid",
        lambda title: _FILE_WORDS.intersection(words(title).split()),
        lambda title: squeeze(title) == "id",
        lambda title: is_id(title) and not name_matches(title, "rater"),
        lambda title: title == sample.columns[0] and sample.shape[1] == 2,
    )
    if study.is_open("file") and len(found) == 1:
        proposal.give_role("file", found)


def _propose_reference(proposal: Proposal, file: str) -> None:
    """If several people have rows for one drawing, the reference is whoever is named as one, or all not audited."""
    study, frame = proposal.study, proposal.frame
    if study.is_open("rater_name") and not study.titles("reference", "rater"):
        people = [t for t in proposal.free if _names_people(frame[t]) and varies(frame[t], frame[file])]
        proposal.give_role("rater_name", [MEMBER] if MEMBER in frame else people if len(people) == 1 else [])
    found = _score_columns(proposal)
    if who := proposal.study.title("rater_name"):
        if study.is_open("score") and len(found) == 1:
            proposal.give_role("score", found)
        audited = study.column(who).raters or ()
        others = [name for name in distinct_scorers(frame[who]) if name not in audited]
        named = others if who == MEMBER else scorers.named_references(others) or others
        proposal.fill_in(who, references=() if study.titles("reference") else tuple(named), raters=audited)
    elif study.is_open("reference") and not study.titles("reference"):
        are_named = len(found) > 1 and scorers.reference_members(proposal, found) == found
        if len(found) < 2 or (are_named and scorers.are_a_panel(found, list(frame))):
            proposal.give_role("reference", found)
        else:
            scorers.ask_for_the_reference(proposal, found)


def _score_columns(proposal: Proposal) -> list[str]:
    """The free columns that are named most plainly as a clock's scores."""
    free = [title for title in proposal.free if not name_matches(title, "id")]
    if nhats := {title: match for title in free if (match := NHATS_SCORES.fullmatch(squeeze(title)))}:
        one_round = len({match["round"] for match in nhats.values()}) == 1
        return [title for title, match in nhats.items() if one_round and not match["by_model"]] or list(nhats)
    numeric = [t for t in free if np.isfinite(proposal.sample_levels(t, proposal.study.scale)).any()] or free
    references = scorers.reference_members(proposal, [t for t in numeric if not is_named_otherwise(t)])
    return references or _likeliest(
        numeric,
        lambda title: squeeze(title) == "score",
        _names_a_total,
        lambda title: name_matches(title, "score"),
        lambda title: proposal.frame.shape[1] == 2,
    )


def _names_people(cells: pd.Series) -> bool:
    """A column "clinician" names a person if it holds words, and a score if it holds numbers."""
    if (title := str(cells.name)) == MEMBER or name_matches(title, "rater"):
        return True
    is_about_people = name_matches(title, "staff", "reference")
    return is_about_people and (name_matches(title, "id") or bool(np.isnan(values.levels(cells)).all()))


def _names_audited_raters(column: pd.Series) -> bool:
    """Whether a column of scorers is one of models, or sets a reference apart from others, who are then no panel."""
    names = distinct_scorers(column)
    sets_apart = 0 < len(scorers.named_references(names)) < len(names)
    return column.name != MEMBER and (sets_apart or words(str(column.name)).startswith("model"))


def _names_a_total(title: str) -> bool:
    return re.search(r"\b(shulman|cdt|clock|horloge)\b|^total( score)?$", words(title)) is not None


def _is_plainly_a_score(title: str) -> bool:
    return rank(title, "score") == 0 or name_matches(title, "reference", "staff") or _names_a_total(title)


def _likeliest(titles: list[str], *tests: Callable[[str], object]) -> list[str]:
    """The columns that pass the first test that any passes."""
    return next(filter(None, ([title for title in titles if test(title)] for test in tests)), [])
