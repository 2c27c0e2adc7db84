"""Proposes which end of a scale is the worst, from its words, its column's name and the patients at each end."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from audit_core.arrays import Floats, Mask
from audit_core.scale import End, Scale
from rater_audit.files import declared
from rater_audit.questions import Question
from rater_audit.study.apply import values
from rater_audit.study.apply.scorers import Scorer, cells_of
from rater_audit.study.apply.worst_end import with_worst
from rater_audit.study.propose.cells import cells_matching, marks_yes
from rater_audit.study.propose.names import columns_matching, is_named_for_triage, name_matches, words
from rater_audit.study.propose.patterns import thinned
from rater_audit.study.propose.proposal import Proposal
from rater_audit.study.propose.scales import end_by_words, known_scale

_LEAST_URGENT = re.compile(r"\b(?:non|not|less|least|low|minor|peu)\b")
_CLEAR = 3.5  # standard errors by which the signs of illness must lean to one end
_MOST_ROWS = 20_000


@dataclass(frozen=True)
class _VitalSign:
    """When an adult's vital sign is abnormal. A column whose median is not `usual` holds something else."""

    usual: tuple[float, float]
    below: float = -np.inf
    above: float = np.inf


_VITAL_SIGNS = {
    "pulse": _VitalSign((65, 110), above=100),
    "breaths": _VitalSign((12, 26), above=20),
    "saturation": _VitalSign((93, 100), below=94),
    "systolic": _VitalSign((110, 160), below=100),
    "coma_scale": _VitalSign((14, 15), below=15),
}


def propose_most_urgent(proposal: Proposal, title: str, scale: Scale) -> None:
    """Fill in the most urgent level of a column of triage levels, or ask. Its name must not be at odds with the data."""
    end, by_name = _urgent_end_by_words(proposal.frame[title], scale), _end_by_name([title], scale)
    by_data, signs = (None, []) if end else end_by_patients(proposal, title, scale)
    if not (by_name and by_data and by_name != by_data) and (end := end or by_data or by_name):
        return proposal.change(worst=replace(scale, worst=end).worst_label)
    ends = {"low": scale.labels[0], "high": scale.labels[-1]}
    doubt = "Neither its name nor the other columns show it."
    if by_name and by_data:
        doubt = (
            f"Its name suggests {ends[by_name]}, but going by {', '.join(signs)}, the sicker patients are toward "
            f"{ends[by_data]}."
        )
    text = (
        f"Which end of “{title}” is the most urgent, {' or '.join(ends.values())}? {doubt} "
        "The other end reverses every finding."
    )
    answers = {f"{level} is the most urgent": {"most_urgent": level} for level in ends.values()}
    proposal.ask("direction", text, answers, independent=True)


def propose_worst(proposal: Proposal, references: list[Scorer], reference: Floats, scale: Scale) -> None:
    """Fill in the worst level of a table of scores, if the levels' words or the name of a known scale tell it."""
    titles, first = [name for each in references for name in (each.name, each.column)], references[0]
    codes = values.code_labels(cells_of(proposal, first), proposal.missing_codes(first.column))
    labels = list(scale.names or codes.values())
    if is_named_for_triage(*titles) or (known_scale(labels) and "urgent" in " ".join(labels).lower()):
        proposal.change(triage_levels=True)
    if proposal.study.worst:
        return proposal.change(worst=with_worst(scale, proposal.study.worst).worst_label)
    of_shulman = any("shulman" in words(title) for title in titles) and not scale.names
    if of_shulman and (question := clock_scale_question(set(reference), f"“{first.name}”")):
        return proposal.questions.append(question)
    by_name = _end_by_name(titles, scale)
    if columns_matching(titles, "low_is_worst") and not (scale.names or is_named_for_triage(*titles)):
        by_name = by_name or "low"  # as on a cognitive test
    if end := end_by_words(labels) or (None if of_shulman and 0 not in reference else by_name):
        proposal.change(worst=replace(scale, worst=end).worst_label)


def clock_scale_question(scores: Collection[float], whose: str) -> Question | None:
    """Asks which of the two forms of the clock scale is meant, if the scores include 6 and not 0."""
    if 6 not in scores or 0 in scores:
        return None
    text = (
        f"The scores of {whose} include 6 and not 0. On Shulman's original form 1 is perfect and 6 the worst, and "
        "on the usual one 0 is the worst and 5 perfect. The other form reverses who is referred. Which is it?"
    )
    answers = {
        "6 is the worst, and 1 perfect": {"scale": "6-1"},
        "1 is the worst, and 6 perfect": {"scale": "1-6"},
        "0 is the worst, and 6 is no score": {"scale": "0-5"},
    }
    return Question.of("scale_reversed", text, answers, independent=True)


def end_by_patients(proposal: Proposal, title: str, scale: Scale) -> tuple[End | None, list[str]]:
    """The end that the signs of illness clearly go with, if any, and the columns that show it."""
    frame = thinned(proposal.frame, _MOST_ROWS)
    level = scale.offsets(values.levels(frame[title], scale, proposal.missing_codes(title)))
    leaning = {}
    for name, ill, known in _signs_of_illness(frame.drop(columns=title), proposal.study.missing):
        rows = known & (level >= 0)
        if 0 < ill[rows].sum() < rows.sum() and np.ptp(level[rows]) > 0:
            leaning[f"“{name}”"] = np.corrcoef(level[rows], ill[rows])[0, 1] * rows.sum() ** 0.5
    signs: dict[End, int] = {"low": -1, "high": 1}
    for end, sign in signs.items():
        toward = np.array([0, *leaning.values()]) * sign
        together = toward.sum() / max(len(leaning), 1) ** 0.5
        if max(together, toward.max()) > _CLEAR and -toward.min() < max(2, toward.max() / 3):
            return end, [name for name, lean in leaning.items() if lean * sign > 1]
    return None, []


def _urgent_end_by_words(column: pd.Series, scale: Scale) -> End | None:
    """The most urgent end as the levels' own words say, or as a data frame's ordered categories declare."""
    if scale.names:
        return end_by_words(scale.names) or (scale.worst if declared.category_order(column) else None)
    labels = list(values.code_labels(column).values())
    if len(labels) < 2 or known_scale(labels):
        return end_by_words(labels)
    mild_first, mild_last = (bool(_LEAST_URGENT.search(label)) for label in (labels[0], labels[-1]))
    return None if mild_first == mild_last else "high" if mild_first else "low"


def _end_by_name(titles: Sequence[str], scale: Scale) -> End | None:
    """The worst end of a known numbered scale. On four or five levels named for triage, 1 is the most urgent."""
    if scale.names:
        return None
    if columns_matching(titles, "high_is_worst"):
        return "high"
    return "low" if is_named_for_triage(*titles) and scale.low == 1 and scale.high in (4, 5) else None


def _signs_of_illness(frame: pd.DataFrame, missing: tuple[str, ...]) -> Iterator[tuple[str, Mask, Mask]]:
    """Each column that shows an abnormal vital sign, an ambulance or an admission: where it does, and where it is known."""
    adult = np.ones(len(frame), dtype=bool)
    for title in columns_matching(frame, "age")[:1]:
        adult = ~(values.numbers(frame[title], missing) < 12)
    for title in frame.columns:
        cells = frame[title]
        if sign := next((sign for kind, sign in _VITAL_SIGNS.items() if name_matches(title, kind)), None):
            found = np.where(adult, values.without_codes(values.numbers(cells, missing))[0], np.nan)
            if sign.usual[0] <= pd.Series(found).median() <= sign.usual[1]:
                yield title, (found < sign.below) | (found > sign.above), np.isfinite(found)
        elif cells.nunique() <= 12:
            ill = cells_matching(cells, "ambulance", "surely_event")
            if name_matches(title, "bad_outcome", "ambulance"):
                ill |= marks_yes(cells)
            yield title, ill, np.ones(len(frame), dtype=bool)
