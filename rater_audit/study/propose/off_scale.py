"""Finds the values that lie off a study's scale and could be levels, and asks about those that are not known."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from audit_core.scale import MAX_LEVELS, End, Scale
from rater_audit.questions import Answers
from rater_audit.study.apply import values
from rater_audit.study.apply.scorers import Scorer, cells_of
from rater_audit.study.apply.worst_end import directed_scale
from rater_audit.study.model import Study
from rater_audit.study.propose.proposal import Proposal
from rater_audit.study.propose.scales import end_by_words, known_scale
from rater_audit.text import counted, listed

Strays: TypeAlias = dict[str, Counter[str]]  # each value, with its number of rows in each column
SLIPS = 0.02  # up to this share of scores at a level that no reference has may be typing errors
_FEWEST_TO_ASK = 3
_LONGEST_LEVEL = 30  # characters


def stray_levels(proposal: Proposal, title: str, scale: Scale) -> Strays:
    """In a column of triage levels: the numbers next to the scale's ends, and any word but a lone odd one."""
    rows = values.label_counts(proposal.frame[title], proposal.missing_codes(title))
    level = values.levels(values.as_column(rows), scale)
    beside = scale.low - 1, scale.high + 1
    return {
        value: Counter({title: count})
        for (value, count), own in zip(rows.items(), level, strict=True)
        if own in beside or (scale.positions(own) < 0 and _could_be_a_level(value, count, scale))
    }


def stray_scores(proposal: Proposal, scorers: list[Scorer], scale: Scale) -> Strays:
    """Among scores: the numbers next to the scale's ends, its fellows among well-known words, and a reference's words."""
    found: Strays = {}
    for scorer in scorers:
        cells, missing = cells_of(proposal, scorer), proposal.missing_codes(scorer.column)
        scores = values.levels(cells, scale, missing)
        if scale.names:
            words = list(values.label_counts(cells[np.isnan(scores)], missing).items())[:20]
            rows = {word: n for word, n in words if _could_be_a_level(word, n, scale, scorer.is_reference)}
        else:
            are_means = np.mean(scores % 1 > 0) > 0.5  # a mean of several replies now and then lands there
            beside = {level: int((scores == level).sum()) for level in (scale.low - 1, scale.high + 1)}
            often = {level: n for level, n in beside.items() if not are_means or n > SLIPS * len(scores)}
            rows = {str(level): n for level, n in often.items() if n >= _FEWEST_TO_ASK and level != -1}
        for value, count in rows.items():
            found.setdefault(value, Counter())[scorer.column] += count
    return found


def unknown_strays(proposal: Proposal, strays: Strays) -> Strays:
    """Those that the study does not know. If its scale has only just been given, all lie off it knowingly."""
    if proposal.study.off_scale is None:
        proposal.change(off_scale=tuple(strays))
    return {value: rows for value, rows in strays.items() if value not in (proposal.study.off_scale or ())}


def ask_about_strays(proposal: Proposal, code: str, strays: Strays) -> None:
    """Ask whether these values are levels, and offer each place that the first of them could have."""
    scale, rows = directed_scale(proposal.study), sum(strays.values(), Counter[str]())
    text = (
        f"{listed(rows)} holds {listed(strays)} in {counted(rows.total(), 'row')}, off the scale {scale}. "
        "A level counts in every figure, and a code for a missing value or a failure in none. Which is meant?"
    )
    missing = [f"{title}={value}" for value, columns in strays.items() for title in columns]
    wider = scale_answers(proposal.study, _scales_with(scale, next(iter(strays))))
    answers = {f"Leave out {listed(strays)}, as no level": {"missing": missing}, **wider}
    proposal.ask(code, text, answers, independent=True)


def scale_answers(study: Study, scales: Iterable[Scale], direction_known: bool = True) -> Answers:
    """An answer for each scale. A scale is written from its worst level, so an unknown direction doubles them."""
    answers, adjective = {}, "most urgent" if study.title("level") else "worst"
    for scale in scales:
        ends: list[End] = [scale.worst] if study.worst and direction_known else ["low", "high"]
        for turned in (replace(scale, worst=end) for end in ends):
            levels = ", ".join(turned.worst_first) if scale.names else str(scale)
            meaning = f"The scale is {levels}, with {turned.worst_label} the {adjective}"
            answers[meaning] = {"scale": turned.written}
    return answers


def each_place(levels: Sequence[str], value: str) -> list[Scale]:
    """The scales that have these levels in their order, with the value before, between or after them."""
    orders = ([*levels[:place], value, *levels[place:]] for place in range(len(levels) + 1))
    return [Scale.parse(",".join(order)) for order in orders]


def _could_be_a_level(word: str, rows: int, scale: Scale, is_trusted: bool = True) -> bool:
    """Whether a word is a well-known fellow of the scale's, or is common in a column that is trusted to hold levels."""
    is_common = is_trusted and rows >= _FEWEST_TO_ASK and len(word) <= _LONGEST_LEVEL
    return is_common or bool(scale.names and known_scale([*scale.names, word]))


def _scales_with(scale: Scale, value: str) -> list[Scale]:
    """The scales that have this value as one more level. A well-known word has only one place among its fellows."""
    if not scale.names:
        number = values.level_of(value)
        low, high = min(scale.low, number), max(scale.high, number)
        fits = number % 1 == 0 and high - low < min(MAX_LEVELS, scale.size + 10)
        return [Scale(int(low), int(high), scale.worst)] if fits else []
    known = known_scale([*scale.names, value])
    if known and end_by_words(scale.worst_first) == "low":
        return [known]
    return each_place(scale.worst_first, value)
