"""Tests a score table's unused columns, whatever their names: one may mark failed ratings or separate experiments."""

from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd
from scipy import stats

from audit_core.arrays import Floats, Mask
from audit_core.scale import Scale
from rater_audit.questions import Answers
from rater_audit.study.apply import values
from rater_audit.study.apply.score_cases import CaseRows, CaseScores
from rater_audit.study.apply.scorers import ANY_VALUE, marked_rows
from rater_audit.study.propose.conditions import MOST_CONDITIONS, ask_about_pooling
from rater_audit.study.propose.ids import repeated_id
from rater_audit.study.propose.names import name_matches
from rater_audit.study.propose.patterns import (
    chance_of_difference,
    cross_counts,
    is_crossed,
    share_varying,
    thinned,
)
from rater_audit.study.propose.proposal import Proposal
from rater_audit.text import counted, listed

_MOST_CASES = 5_000  # enough to find a column that marks failures
_FEW_VALUES = 6
_CLEAR = 0.005  # the chance of asking about a column under which the raters behave alike


def propose_whose_failures(proposal: Proposal) -> None:
    """Of several raters, a column of failures marks those who give one score or none in its marked rows."""
    study, frame, raters = proposal.study, proposal.frame, proposal.study.titles("rater")
    for title in study.titles("failed"):
        marked = frame[marked_rows(proposal, title)]
        marks = tuple(name for name in raters if marked[name].replace("", None).nunique() <= 1)
        if 0 < len(marks) < len(raters):
            proposal.fill_in(title, marks=marks)


def ask_about_failures(proposal: Proposal, cases: CaseRows, scores: CaseScores, scale: Scale) -> None:
    """Ask about each unused column that marks rows in which a rater gives one score, whatever the case."""
    for title in proposal.study.titles("unused"):
        column = proposal.frame[title]
        for events, (rater, own) in product(_possible_marks(column), scores.raters.items()):
            marked = column != "" if events == [ANY_VALUE] else column.isin(events)
            marked = marked.to_numpy()[cases.of_scorer[rater]] & ~np.isnan(own)
            looked_at = (thinned(each, _MOST_CASES) for each in (own, scores.reference, marked))
            if _is_a_default(scale, *looked_at):
                _ask_if_failed(proposal, title, events, rater, own[marked], scale)
                break


def propose_conditions(proposal: Proposal, cases: CaseRows, scores: CaseScores, scale: Scale) -> None:
    """Fill in the conditions of a wide table that can be audited together, and ask about the others.

    The same cases under two prompts or models cannot be, if the raters behave differently under them, or if no id
    says which rows are the same case. Several questions about each item can: they are different cases.
    """
    study, frame = proposal.study, proposal.frame
    reference = np.where(scale.offsets(scores.reference) < 0, np.nan, scores.reference)
    raters = {name: np.where(scale.offsets(own) < 0, np.nan, own) for name, own in scores.raters.items()}
    patient = study.title("patient") or repeated_id(frame[study.titles("unused")])
    item = values.clusters(cases.by_case(frame[patient])) if patient else None
    fixed = item is not None and share_varying(reference, item) < 0.1
    for title in study.titles("unused"):
        cells = cases.by_case(frame[title])
        if study.column(title).group or not 1 < cells[cells != ""].nunique() <= MOST_CONDITIONS:
            continue
        named, crossed = name_matches(title, "condition"), item is not None and is_crossed(item, cells)
        same_cases = fixed if crossed else _have_the_same_references(reference, cells)
        in_doubt = same_cases or (named and not crossed)
        differing = _differing_rater(reference, raters, cells) if in_doubt else None
        if differing or (named and same_cases and not crossed):
            _ask_about_condition(proposal, title, differing, same_cases and not patient, patient)
        elif crossed or named:
            proposal.give_role("condition", [title])


def _possible_marks(cells: pd.Series) -> Iterator[list[str]]:
    """The sets of a column's values that could mean "failed", the widest first. A column of scores has none."""
    found = thinned(cells, _MOST_CASES).value_counts().index.tolist()
    if len(found) > _FEW_VALUES:
        yield from ([[ANY_VALUE], [""]] if "" in found else [])
        return
    numbers = np.isfinite(values.levels(values.as_column(found))).sum()
    if len(found) > 1 and (numbers <= max(2, len(found) - 1) or "200" in found):  # a status of HTTP
        yield from ([found[1:]] if len(found) > 2 else [])
        yield from ([value] for value in found[::-1])


def _is_a_default(scale: Scale, scores: Floats, reference: Floats, marked: Mask) -> bool:
    """Whether the marked cases all have one score, which their reference scores do not account for.

    If no like case has that score, the mark may only restate the score. The marked cases must then vary in their
    reference clearly more than other cases with one score do.
    """
    known = ~np.isnan(scores) & (scale.offsets(reference) >= 0)
    marked, rest = marked & known, ~marked & known
    if marked.sum() < 3 or rest.sum() < 10 or np.ptp(scores[marked]) > 0 or np.ptp(reference[marked]) == 0:
        return False
    error, level = abs(scores - reference), np.round(reference)
    if error[marked].mean() <= error[rest].mean():
        return False
    same = pd.Series(scores[rest] == scores[marked][0]).groupby(level[rest]).agg(["sum", "size"])
    same = same.reindex(level[marked], fill_value=0)
    if same["sum"].any():
        return bool(np.log10((same["sum"] + 0.5) / (same["size"] + 1)).sum() < -5)
    around = reference[rest] - pd.Series(reference[rest]).groupby(np.round(scores[rest])).transform("mean")
    ratio = reference[marked].var(ddof=1) / max(around.var(), 0.05)
    return bool(ratio > 1.5 and stats.f.sf(ratio, marked.sum() - 1, rest.sum() - 1) < 0.001)


def _ask_if_failed(
    proposal: Proposal, title: str, events: list[str], rater: str, scores: Floats, scale: Scale
) -> None:
    held = "is not empty" if events == [ANY_VALUE] else f"is {listed(events) if any(events) else 'empty'}"
    if any(len(event) > 30 for event in events) and "" not in events:
        held = "has certain values"
    score = scale.label(scale.positions(scores[:1]))[0] if scale.names else f"{scores[0]:g}"
    text = (
        f"In all {counted(len(scores), 'row')} where “{title}” {held}, “{rater}” gives {score}, whatever the "
        f"reference. Counted as scores, they pull it toward {score}. Did these ratings fail?"
    )
    answers: Answers = {
        "They failed, and are no scores": {"failed": {title: events}},
        "They are real scores": {"confirm": [f"failed_ratings:{title}"]},
    }
    proposal.ask(f"failed_ratings:{title}", text, answers, independent=True)


def _have_the_same_references(reference: Floats, cells: pd.Series) -> bool:
    """Whether each value of a column has exactly as many cases at each level as every other has."""
    known = ~np.isnan(reference)
    counts = cross_counts(reference[known], cells[known])
    return len(counts) > 1 and not np.ptp(counts, axis=1).any()


def _differing_rater(reference: Floats, raters: dict[str, Floats], cells: pd.Series) -> str | None:
    """A rater whose lean, or whose pull toward the middle, clearly differs between the column's values."""
    outward = reference - np.nanmean(reference)
    for name, scores in raters.items():
        chances = (chance_of_difference((scores - reference) * weight, cells) for weight in (1, outward))
        if min(chances) < _CLEAR / (2 * len(raters)):
            return name
    return None


def _ask_about_condition(
    proposal: Proposal, title: str, differing: str | None, counts_twice: bool, item: str | None
) -> None:
    effects, apart = [], dict[str, dict[str, object]]()
    if differing:
        effects.append(
            f"“{differing}” errs differently under each, and a result over all of them would describe none."
        )
    if counts_twice:
        effects.append("They seem to be the same cases, which together would count more than once.")
    if item and len(scores := proposal.study.titles("rater")) == 1:
        apart["Audit each as a rater of its own"] = {
            "item": item,
            "rater_column": title,
            "score_column": scores[0],
        }
    apart["Compare them as groups, beside a result over all"] = {"groups": [title]}
    ask_about_pooling(proposal, title, " ".join(effects), apart)
