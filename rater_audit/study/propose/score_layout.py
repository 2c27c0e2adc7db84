"""Proposes how a score table is laid out: counted, long with one score a row, or with a probability for each level."""

import re

import numpy as np
import pandas as pd

from audit_core.scale import MAX_LEVELS, Scale
from rater_audit.study.apply import values
from rater_audit.study.apply.score_cases import case_rows, has_fixed_reference, scored_rows
from rater_audit.study.apply.scorers import find_scorers
from rater_audit.study.propose.conditions import MOST_CONDITIONS, ask_about_pooling
from rater_audit.study.propose.names import columns_matching, is_id, name_matches
from rater_audit.study.propose.patterns import correlation, is_crossed
from rater_audit.study.propose.proposal import Proposal
from rater_audit.study.propose.scorers import score_columns
from rater_audit.text import counted

_STRAY = 0.05  # up to this share of rows may repeat an item and a rater by accident
_LAST_NUMBER = re.compile(r"\d+(?=\D*$)")


def propose_count(proposal: Proposal) -> None:
    """A column named like a count is one if the table has no ids and lists each combination once.

    If only one of the two holds, it is asked about.
    """
    frame = proposal.frame
    most_levels = min(MAX_LEVELS, max(20, len(frame) - 1))
    for title in columns_matching(proposal.free, "count") if proposal.study.is_open("count") else ():
        others, counts = frame.drop(columns=title), values.numbers(frame[title])
        ids = [other for other in others if is_id(other) or frame[other].nunique() > most_levels]
        if len(ids) < others.shape[1] and np.mean((counts >= 0) & (counts % 1 == 0)) > 0.5:
            repeats = others.drop(columns=ids).duplicated().any()
            if not (ids or repeats):
                proposal.give_role("count", [title])
            elif not (ids and repeats):
                _ask_about_counts(proposal, title)
            return


def ask_about_unnamed_counts(proposal: Proposal) -> None:
    """Ask about whole numbers that peak where the one rater agrees, if each pair of scores has one row."""
    study, frame = proposal.study, proposal.frame
    (reference, *panel), raters = study.titles("reference"), study.titles("rater")
    if panel or len(raters) > 2 or not (study.is_open("count") and 8 <= len(frame) <= 2_000):
        return
    for rater in raters if frame[reference].nunique() <= len(frame) / 2 else ():
        error = pd.Series(abs(proposal.levels(reference) - proposal.levels(rater)))
        if frame.duplicated([reference, rater]).any() or (error % 1).any() or error.nunique() < 2:
            continue
        for title in [other for other in raters if other != rater] or proposal.free:
            counts = pd.Series(values.numbers(frame[title]))
            are_whole = (counts >= 0).all() and not (counts % 1).any()
            if are_whole and counts.nunique() > 1 and counts.corr(error, "spearman") < -0.5:
                return _ask_about_counts(proposal, title)


def propose_probabilities(proposal: Proposal) -> None:
    """Take as probabilities the columns whose names differ in a number only, and whose rows add up to 1 or to 100."""
    if proposal.study.titles("probability") or {"probability", "rater"} & proposal.study.closed_roles:
        return
    families: dict[str, list[str]] = {}
    for title in filter(_LAST_NUMBER.search, proposal.free):
        families.setdefault(_LAST_NUMBER.sub("", title), []).append(title)
    for family in (family for family in families.values() if len(family) > 1):
        totals = np.nansum([values.numbers(proposal.sample[title]) for title in family], axis=0)
        if max(np.mean(abs(totals / whole - 1) < 0.1) for whole in (1, 100)) > 0.8:
            return proposal.give_role("probability", sorted(family, key=_last_number))


def scale_of_probabilities(titles: list[str]) -> Scale | None:
    """The scale that the names of these columns count through, if they do."""
    numbers = [_last_number(title) for title in filter(_LAST_NUMBER.search, titles)]
    counts_up = len(numbers) > 1 and numbers == list(range(numbers[0], numbers[0] + len(titles)))
    return Scale(numbers[0], numbers[-1]) if counts_up else None


def propose_long_table(proposal: Proposal) -> None:
    """Fill in an item, a rater and a score column if the table is long: one score a row, several an item."""
    study, frame = proposal.study, proposal.frame
    is_declared = bool(study.titles("item", "rater_name", "score"))
    if not is_declared and study.titles("rater", "count"):
        return
    scores, free = score_columns(proposal), proposal.free
    rater = study.title("rater_name") or (study.is_open("rater_name") and _rater_column(frame, free, scores))
    if not rater:
        return
    references = [t for t in study.titles("reference") or columns_matching(scores, "reference") if t != rater]
    score = study.title("score") or _score_column(frame, scores, references, rater)
    others = [title for title in free if title not in (rater, score, *references)]
    item = study.title("item") or _item_column(frame, others, rater)
    if is_declared or (score and item and _names_raters(proposal, rater, references, item)):
        proposal.give_role("item", [item])
        proposal.give_role("rater_name", [rater])
        proposal.give_role("score", [score])


def propose_runs(proposal: Proposal) -> None:
    """Fill in whatever tells apart a rater's several scores of one item in a long table, or ask about them."""
    study, scorers = proposal.study, find_scorers(proposal)
    all_rows = scored_rows(proposal, scorers)
    rows = all_rows[all_rows.scorer >= 0]
    repeats = rows.duplicated()
    unused = study.titles("unused") if repeats.any() else []
    for title in sorted(unused, key=lambda title: not name_matches(title, "run")):
        cells = proposal.frame[title].iloc[rows.index].to_numpy()
        explained = repeats.sum() - rows.assign(apart=cells).duplicated().sum()
        if explained and name_matches(title, "run"):
            proposal.give_role("condition", [title])
            return propose_runs(proposal)
        explains_many = repeats.mean() > _STRAY and explained > 0.3 * repeats.sum()
        is_condition = name_matches(title, "condition") or (explains_many and is_crossed(rows.item, cells))
        if explained and is_condition and len(set(cells)) <= MOST_CONDITIONS:
            why = "A rater scores the same item under each, and a result over all of them may describe none."
            return ask_about_pooling(proposal, title, why, {})
    if repeats.mean() > 0.4 and has_fixed_reference(proposal, scorers, all_rows.item.to_numpy()):
        proposal.change(repeated_rows="separate")
    elif conflicts := case_rows(proposal, scorers).conflicts:
        text = (
            f"In {proposal.table.name}, one scorer gives the same “{study.title('item')}” different scores, in "
            f"{counted(conflicts, 'row')}. Which score counts?"
        )
        answers = {
            "The first": {"repeated_rows": "first"},
            "The last, as a correction": {"repeated_rows": "last"},
            "Each, as a further run": {"repeated_rows": "separate"},
        }
        proposal.ask("repeated_scores", text, answers, independent=True)


def _ask_about_counts(proposal: Proposal, title: str) -> None:
    text = (
        f"Does “{title}” say how many cases each row stands for? If so there are "
        f"{np.nansum(values.numbers(proposal.frame[title])):,.0f} cases, and if not {len(proposal.frame):,}."
    )
    answers = {"It counts cases": {"count": title}, "Each row is one case": {"count": ""}}
    proposal.ask("unused_count", text, answers)


def _last_number(title: str) -> int:
    return int(_LAST_NUMBER.findall(title)[0])


def _rater_column(frame: pd.DataFrame, free: list[str], scores: list[str]) -> str | None:
    """The column that is named as the rater or, beside one column of scores, has the reference among a few names."""
    others = [title for title in free if title not in scores] if len(scores) == 1 else []
    few = [title for title in others if 1 < frame[title].nunique() <= MOST_CONDITIONS]
    by_values = [title for title in few if columns_matching(frame[title].unique(), "reference")]
    return next(iter(columns_matching(free, "rater") + by_values), None)


def _score_column(frame: pd.DataFrame, scores: list[str], references: list[str], rater: str) -> str | None:
    """Where a column is named as the score but holds none, no other column takes its place."""
    taken = [*references, rater]
    others = [title for title in scores if title not in taken]
    if named := columns_matching(others or [title for title in scores if title != rater], "score"):
        return named[0]
    return others[0] if len(others) == 1 and set(columns_matching(frame, "score")) <= set(taken) else None


def _item_column(frame: pd.DataFrame, titles: list[str], rater: str) -> str | None:
    """The finest id that raters share: a visit rather than its patient."""
    ids = [title for title in titles if is_id(title) and not name_matches(title, "run")]
    crossed = [title for title in titles if is_crossed(frame[title], frame[rater])]
    pairs = {title: len(frame[[title, rater]].drop_duplicates()) for title in (ids or titles[:1]) + crossed}
    shared = [title for title in pairs if pairs[title] > 1.05 * frame[title].nunique()]
    return max(shared, key=pairs.__getitem__, default=None)


def _names_raters(proposal: Proposal, title: str, references: list[str], item: str) -> bool:
    """Whether a column named `model` or the like says who scored.

    If it goes with a reference, it holds one rater's scores. If a reference often differs between its values within
    an item, it names what was graded, such as a system.
    """
    sample = proposal.sample
    designs = [other for other in sample if other != title and name_matches(other, "run", "condition")]
    keys = dict.fromkeys([item, *(other for other in designs if sample[other].nunique() <= MOST_CONDITIONS)])
    for reference in references:
        rows = sample[sample[reference] != ""].groupby(list(keys))
        differs = (rows[reference].nunique()[rows[title].nunique() > 1] > 1).mean() > 0.3
        if differs or correlation(proposal.sample_levels(title), proposal.sample_levels(reference)) > 0.3:
            return False
    return True
