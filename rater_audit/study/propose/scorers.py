"""Proposes who scored: which columns hold scores, and which of them are the reference."""

import re
from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from audit_core.errors import InputError
from audit_core.scale import Scale
from rater_audit.files.grid import SUMMARY
from rater_audit.files.spelling import find
from rater_audit.files.table import Table
from rater_audit.study.apply import values
from rater_audit.study.apply.scorers import distinct_scorers
from rater_audit.study.propose.names import (
    best_matching,
    columns_matching,
    is_named_otherwise,
    name_matches,
    words,
)
from rater_audit.study.propose.patterns import correlation
from rater_audit.study.propose.proposal import Proposal
from rater_audit.study.propose.scales import word_scale
from rater_audit.text import listed

_MOST_OFFERED = 12


def holds_scores(cells: pd.Series, scale: Scale | None) -> bool:
    """Whether a column's values could be scores. Words count if a name, or the words themselves, suggest a scale."""
    filled = cells[~values.blank(cells)]
    if filled.empty or (len(filled) > 20 and filled.is_unique and filled.str.isdigit().all()):
        return False
    few_words = scale is None and filled.nunique() <= 12
    if few_words and (name_matches(str(cells.name), "reference", "score") or word_scale(filled)):
        return True
    readable = ~np.isnan(values.levels(filled, scale, between=True))
    return bool(readable.mean() >= 0.5) and not is_prose(filled)


def is_prose(cells: pd.Series) -> bool:
    """Whether a column's numbers are followed by sentences, and not each by its one label."""
    distinct = cells.unique().tolist()
    in_words = np.array([len(re.findall(r"[^\W\d]{2,}", value)) for value in distinct])
    if not (in_words >= 2).any():
        return False
    levels = values.levels(values.as_column(distinct))
    read = ~np.isnan(levels)
    return bool(read.sum() > 1.5 * len(np.unique(levels[read])) and np.median(in_words[read]) >= 2)


def score_columns(proposal: Proposal) -> list[str]:
    """The free columns whose names and values could be those of scores."""
    titles = [title for title in proposal.free if not is_named_otherwise(title)]
    return [title for title in titles if holds_scores(proposal.sample[title], proposal.study.scale)]


def is_summary(proposal: Proposal, title: str, members: Sequence[str]) -> bool:
    """Whether a column is the mean of these others, by its name or its values."""
    if len(others := [other for other in members if other != title]) < 2:
        return False
    own, mean = proposal.sample_levels(title), pd.DataFrame(map(proposal.sample_levels, others)).mean()
    is_mean = (abs(own - mean) < 0.051).mean() > 0.95 and (own % 1 > 0).any()
    return bool(is_mean) or any(re.fullmatch(SUMMARY, word) for word in words(title).split())


def named_references(names: Sequence[str]) -> list[str]:
    """The columns, or a long table's scorers, whose names say most plainly that they are the reference.

    Without such a name, a series of clinicians such as `nurse_1` and `nurse_2` is the reference.
    """
    staff = columns_matching(names, "staff")
    is_series = len(staff) > 1 and len(set(map(_without_numbers, staff))) == 1
    return best_matching(names, "reference") or (staff if is_series else [])


def reference_members(proposal: Proposal, names: Sequence[str]) -> list[str]:
    """The `named_references`, less a column that only sums up the others."""
    named = named_references(names)
    in_columns = [name for name in named if name in proposal.frame]
    summaries = [name for name in in_columns if is_summary(proposal, name, in_columns)]
    return [name for name in named if name not in summaries] or named


def are_a_panel(references: Sequence[str], others: Sequence[str]) -> bool:
    """Whether several names are people who scored the same thing, unlike `human_fluency` and `human_coherence`."""
    own = [_telling_words(name) for name in references]
    differing = set.union(*own) - set.intersection(*own)
    elsewhere = {word for name in others if name not in references for word in _telling_words(name)}
    of_people = all(name_matches(name, "staff", "expert") for name in references)
    return not differing or (of_people and differing.isdisjoint(elsewhere))


def propose_reference(proposal: Proposal) -> None:
    """Take as the reference the columns or scorers that are named so, unless the data speak against it, or else ask."""
    study, who = proposal.study, proposal.study.title("rater_name")
    if study.titles("reference") or (who and study.column(who).references):
        return
    offered = columns = score_columns(proposal)
    if who:
        audited = study.column(who).raters or ()
        offered = [*columns, *(name for name in distinct_scorers(proposal.frame[who]) if name not in audited)]
    named = reference_members(proposal, offered) if study.is_open("reference") else []
    if len(named) == 1 and named[0] in columns and _stands_apart(proposal, named[0], columns):
        why = f"“{named[0]}” is named like one, but no other column goes with it, while they go with each other."
        ask_for_the_reference(proposal, offered, why)
    elif named and are_a_panel(named, [*proposal.frame, *offered]):
        proposal.give_role("reference", [name for name in named if name in columns])
        if who and (in_rows := tuple(name for name in named if name not in columns)):
            proposal.change_column(who, references=in_rows)
    elif len(offered) > 1 or (offered and study.titles("rater", "probability")):
        ask_for_the_reference(proposal, offered)


def ask_for_the_reference(proposal: Proposal, offered: Sequence[str], why: str = "") -> None:
    """Ask which scores are taken as right. Names that differ only in a number or a letter are offered as a panel."""
    table, series = proposal.table, dict[tuple[str, ...], list[str]]()
    for name in offered:
        series.setdefault(_without_numbers(name), []).append(name)
    panels = [] if table.is_matrix else [*series.values(), columns_matching(offered, "reference")]
    answers = {f"{listed(names)} are a panel": {"reference": names} for names in panels if len(names) > 1}
    answers |= {f"“{name}” is the reference": {"reference": [name]} for name in offered[:_MOST_OFFERED]}
    text = f"Choose the reference in {table.name}: the scores taken as right, against which every other is judged."
    why = why or f"It could be any of {listed(offered, 30)}."
    proposal.ask("reference", " ".join([text, why, *table.notes]), answers)


def column_of_scorers(table: Table, names: Sequence[str]) -> str | None:
    """The column that holds all these scorers' names as its values, if the table is a long one."""
    frame = table.frame
    named = [title for title in frame if name_matches(title, "rater", "staff")]
    few = [title for title in frame if 1 < frame[title].nunique() <= max(len(frame) / 2, 2)]
    for title in (*named, *few):
        offered = distinct_scorers(frame[title])
        if all(find(name, offered) for name in names):
            return title
    return None


def refuse_raters_in_rows(table: Table, references: Sequence[str] = ()) -> None:
    """Raise InputError if the table has more columns than rows, and its first column names the scorers."""
    first = table.frame.iloc[:, 0]
    if len(first) >= table.frame.shape[1] or not first.is_unique:
        return
    named = any(find(name, first.tolist()) for name in references) or columns_matching(first, "reference")
    if named or name_matches(str(first.name), "rater"):
        raise InputError(
            f"In {table.name} the raters are in rows, and each column is a case. Transpose it.", "--transpose"
        )


def _stands_apart(proposal: Proposal, title: str, columns: Sequence[str]) -> bool:
    """Whether other columns agree with each other, and none of them with this one."""
    own = proposal.sample_levels(title)
    scores = [proposal.sample_levels(other) for other in columns[:_MOST_OFFERED] if other != title]
    by_chance = max(0.1, 2.5 / len(own) ** 0.5)
    is_unrelated = all(abs(correlation(own, other)) < by_chance for other in scores)
    return is_unrelated and any(correlation(*pair) > 0.6 for pair in combinations(scores, 2))


def _without_numbers(name: str) -> tuple[str, ...]:
    return tuple(word for word in words(name).split() if len(word) > 1 and not word.isdecimal())


def _telling_words(name: str) -> set[str]:
    """The words of a name that say what was scored, or which person scored it."""
    usual = ("reference", "staff", "score", "filler")
    return {word for word in _without_numbers(name) if not name_matches(word, *usual)}
