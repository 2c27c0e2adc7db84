"""Proposes the scale of a score table and its worse end, and asks about scores that lie off it."""

from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from audit_core.arrays import Floats
from audit_core.scale import MAX_LEVELS, End, Scale
from rater_audit.files.spelling import name_key
from rater_audit.questions import Answer, Question
from rater_audit.study.apply import values
from rater_audit.study.apply.columns import ColumnReader
from rater_audit.study.apply.scorers import Scorer, cells_of
from rater_audit.study.apply.worst_end import directed_scale, with_worst
from rater_audit.study.model import Study
from rater_audit.study.propose.names import name_matches, words
from rater_audit.study.propose.sampling import correlation
from rater_audit.study.propose.scales import declared_scale, guess_scale, known_words
from rater_audit.text import counted, listed

_SLIPS = 0.02  # up to this share of scores at a level that no reference has may be typing errors
_THIN_END = 0.05  # a reference with fewer of its cases at an end may have missed the next level by chance
_FEWEST_TO_ASK = 3


def reference_scale(reader: ColumnReader, references: list[Scorer], others: list[pd.Series]) -> Scale | None:
    """The scale that the references are on. `others` are columns that may add words to it."""
    cells = [
        reader.frame[each.column] if each.name == each.column else cells_of(reader, each)
        for each in references
    ]
    if declared := declared_scale(cells[0]):
        return declared
    missing, written = reader.missing_codes(references[0].column), pd.concat(cells, ignore_index=True)
    labels = _labelled_codes([written, *others], missing)
    if by_label := _known(list(labels.values())):
        steps = np.diff(values.levels(pd.Series(labels.values(), dtype="str"), by_label))
        if not ((steps > 0).all() or (steps < 0).all()):
            return by_label  # a level that a survey's author added later has the next free code
    in_words = written.mask(values.blank(written, missing), "")
    return guess_scale(values.levels(written, missing=missing)) or known_words([in_words, *others])


def widened(scale: Scale, reference: Floats, raters: list[Floats], references: list[Scorer]) -> Scale:
    """The reference's scale with the further levels that raters use.

    Such a level counts if raters give it to cases near that end, or if the reference has few cases at the end.
    A 0 given to all kinds of case stays outside, since it is a common code for a failure.
    """
    if scale.names:
        return scale
    for_triage = _is_named_for_triage(_titles(references)) and scale.low >= 1 and scale.high <= 5
    ends, reach = {-1: scale.low, 1: scale.high}, max(1, (scale.size - 1) // 4)
    on_scale = reference[scale.offsets(reference) >= 0]
    for scores in raters:
        if is_on_another_scale(scores, reference, scale):
            continue
        for step, end in (-1, scale.low), (1, scale.high):
            is_thin = np.mean(abs(on_scale - end) < reach - 0.5) < _THIN_END * reach
            for level in np.unique(scores[(scores % 1 == 0) & ((scores - end) * step > 0)])[::step]:
                cases = reference[scores == level]
                follows = (
                    np.isfinite(cases).any() and abs(np.nanmean(cases) - end) < abs(on_scale.mean() - end) / 2
                )
                often = len(cases) > max(1, _SLIPS * len(scores))
                plausible = (is_thin and (follows or level != 0)) or (follows and often)
                allowed = 1 <= level <= 5 if for_triage else plausible and min(0, scale.low) <= level != 101
                if allowed and 0 < (level - ends[step]) * step <= reach:
                    ends[step] = int(level)
    return Scale(ends[-1], ends[1]) if ends[1] - ends[-1] < MAX_LEVELS else scale


def is_on_another_scale(scores: Floats, reference: Floats, scale: Scale) -> bool:
    """Whether scores are shares, or run over a far wider, far narrower or shifted range than the scale."""
    given, _ = values.without_codes(scores)
    given, span = given[~np.isnan(given)], scale.size - 1
    if scale.names or len(np.unique(given)) < 3:
        return False
    if scale.size > 2 and given.min() >= 0 and given.max() <= 1:
        return True
    outside = given[abs(given - np.clip(given, scale.low, scale.high)) >= 1]
    share, width = len(outside) / len(given), np.ptp(given) / span
    if len(np.unique(outside)) > 1:
        return bool(share > 0.4 or (share > 0.1 and width >= 1.4))
    follows = correlation(reference, scores) > 0.5
    is_shifted = share > _SLIPS and width == 1  # such as 0 to 4 for 1 to 5
    is_short = span >= 9 and given.max() <= scale.low + span / 2 and np.nanmean(reference > given.max()) > 0.2
    return bool(follows and (is_shifted or is_short))


def range_question(
    name: str, scores: Floats, reference: Floats, scale: Scale, others: list[str]
) -> Question | None:
    """Asks about a scorer whose scores run the other way or over another range. `others` are the other raters."""
    falls = _runs_the_other_way(scores, reference, scale)
    elsewhere = is_on_another_scale(scores, reference, scale)
    if not (falls or elsewhere):
        return None
    given, _ = values.without_codes(scores)
    low, high = (np.nanmin(given), np.nanmax(given)) if elsewhere else (scale.low, scale.high)
    ranges = dict.fromkeys([(low, high), (0, 1) if low >= 0 and high <= 1 else (low, high)])
    answers = [
        Answer(
            f"Its {first:g} stands for {scale.low}, and its {last:g} for {scale.high}",
            {"rater_ranges": {name: f"{first:g}..{last:g}"}},
        )
        for first, last in (ends[::-1] if falls else ends for ends in ranges)
    ]
    code = f"other_scale:{name}" if elsewhere else f"reversed_rater:{name}"
    answers.append(Answer("Audit the scores as they are written", {"confirm": [code]}))
    if others:
        answers.append(Answer("It is no rater", {"raters": others}))
    seen = (
        f"run from {low:g} to {high:g}, and the reference's scale is {scale}"
        if elsewhere
        else "fall as the reference rises"
    )
    text = f"The scores of “{name}” {seen}. Taken as they are, most would be errors. What do they mean?"
    return Question(code, text, tuple(answers), independent=True)


def stray_values(reader: ColumnReader, scorers: list[Scorer], scale: Scale) -> dict[str, dict[str, int]]:
    """The values off the scale that could be levels, each with how often each column holds it.

    These are the numbers next to its ends, its fellows among well-known words, and a reference's other words.
    """
    found: dict[str, dict[str, int]] = {}
    for scorer in (scorer for scorer in scorers if scorer.name not in reader.study.rater_ranges):
        cells, missing = cells_of(reader, scorer), reader.missing_codes(scorer.column)
        if not scale.names:
            scores = values.levels(cells, scale, missing)
            beside = [level for level in (scale.low - 1, scale.high + 1) if level != -1]
            if np.mean(scores % 1 > 0) > 0.5:  # a mean of several replies now and then lands there
                beside = [level for level in beside if np.mean(scores == level) > _SLIPS]
            counts = {str(level): int((scores == level).sum()) for level in beside}
        else:
            unread = cells[np.isnan(values.levels(cells, scale, missing)) & ~values.blank(cells, missing)]
            counts = {str(word): n for word, n in values.labels(unread).value_counts().head(20).items()}
        for value, count in counts.items():
            could_be = not scale.names or (scorer.is_reference and len(value) <= 30)
            if (could_be and count >= _FEWEST_TO_ASK) or (scale.names and _known([*scale.names, value])):
                columns = found.setdefault(value, {})
                columns[scorer.column] = columns.get(scorer.column, 0) + count
    return found


def stray_question(study: Study, value: str, columns: dict[str, int]) -> Question:
    """Asks whether a value off the study's scale is a level of it."""
    scale = directed_scale(study)
    if not scale.names:
        wider = [Scale(min(scale.low, int(value)), max(scale.high, int(value)), scale.worst)]
    elif known := _known([*scale.names, value]):
        wider = [known]
    else:
        places = range(scale.size + 1)
        wider = [
            Scale.parse(",".join([*scale.worst_first[:p], value, *scale.worst_first[p:]])) for p in places
        ]
    answers = [
        Answer(f"“{value}” is no score", {"missing": [f"{title}={value}" for title in columns]}),
        *(answer for each in wider for answer in _scale_answers(each, direction_known=bool(study.worst))),
    ]
    text = (
        f"{listed(columns)} gives “{value}” in {counted(sum(columns.values()), 'row')}, off the scale {scale}. "
        "As a level it counts in every figure, and as a code for a failure in none. Which is it?"
    )
    return Question(f"scale_in_doubt:{value}", text, tuple(answers), independent=True)


def order_question(reader: ColumnReader, scorers: list[Scorer]) -> Question | None:
    """Asks about labelled codes whose last stands apart, as a level does that was added to a form later."""
    columns = [cells_of(reader, scorer) for scorer in scorers]
    labels = _labelled_codes(columns, reader.missing_codes(scorers[0].column))
    codes, names = list(labels), list(labels.values())
    if (
        len(codes) < 3
        or codes[-1] - codes[-2] == 1
        or _known(names)
        or len(set(names)) < len(names)
        or "," in "".join(names)
    ):
        return None
    text = (
        f"The codes of “{scorers[0].name}” skip a number: {', '.join(f'{c:g} {name}' for c, name in labels.items())}. "
        f"Every error is measured along their order. Where does “{names[-1]}” belong?"
    )
    orders = [[*names[:place], names[-1], *names[place:-1]] for place in range(len(names))]
    answers = [
        Answer("The codes are the levels", {"confirm": ["label_order"]}),
        Answer(
            f"“{names[-1]}” is no score",
            {"missing": [f"{each}={codes[-1]:g}" for each in dict.fromkeys(s.column for s in scorers)]},
        ),
        *(a for order in orders for a in _scale_answers(Scale.parse(",".join(order)), direction_known=False)),
    ]
    return Question("label_order", text, tuple(answers), independent=True)


def propose_worst(
    reader: ColumnReader, references: list[Scorer], reference: Floats
) -> tuple[Study, list[Question]]:
    """The study with its worst level, if the levels' words or the name of a known scale tell it."""
    study, scale = reader.study, reader.study.scale
    assert scale
    titles = _titles(references)
    codes = values.code_labels(cells_of(reader, references[0]), reader.missing_codes(references[0].column))
    labels = list(scale.names or codes.values())
    in_triage_words = bool(_known(labels)) and any("urgent" in name_key(label) for label in labels)
    study = study.replace(
        triage_levels=study.triage_levels or _is_named_for_triage(titles) or in_triage_words
    )
    if study.worst:
        return study.replace(worst=with_worst(scale, study.worst).worst_label), []
    of_shulman = any("shulman" in words(title) for title in titles) and not scale.names
    if of_shulman and (question := shulman_question(set(reference), f"“{references[0].name}”")):
        return study, [question]
    end = _end_by_words(labels) or (
        None if of_shulman and 0 not in reference else _end_by_name(titles, scale)
    )
    return study.replace(worst=replace(scale, worst=end).worst_label if end else None), []


def shulman_question(scores: Collection[float], whose: str) -> Question | None:
    """Asks which of the two forms of the clock scale is meant, if the scores include 6 and not 0."""
    if 6 not in scores or 0 in scores:
        return None
    text = (
        f"The scores of {whose} include 6 and not 0. On Shulman's original form 1 is perfect and 6 the worst, and "
        "on the usual one 0 is the worst and 5 perfect. The other form reverses who is referred. Which is it?"
    )
    scales = {
        "6-1": "6 is the worst, and 1 perfect",
        "1-6": "1 is the worst, and 6 perfect",
        "0-5": "0 is the worst, and 6 is no score",
    }
    return Question(
        "scale_reversed",
        text,
        tuple(Answer(words, {"scale": scale}) for scale, words in scales.items()),
        True,
    )


def _is_named_for_triage(titles: list[str]) -> bool:
    return any(name_matches(title, "five_level", "named_for_triage") for title in titles)


def _runs_the_other_way(scores: Floats, reference: Floats, scale: Scale) -> bool:
    """Whether scores fall as the reference rises, over enough levels to show it."""
    levels = (len(np.unique(each[~np.isnan(each)])) for each in (scores, reference))
    return not scale.names and min(levels) >= min(4, scale.size) and correlation(reference, scores) < -0.6


def _end_by_words(labels: list[str]) -> End | None:
    if not (known := _known(labels)):
        return None
    worst_first = list(map(name_key, known.worst_first))
    ranks = [worst_first.index(key) for key in map(name_key, labels) if key in worst_first]
    return None if len(set(ranks)) < 2 else "low" if ranks[0] < ranks[-1] else "high"


def _end_by_name(titles: list[str], scale: Scale) -> End | None:
    if scale.names:
        return None
    if any(name_matches(title, "high_is_worst") for title in titles):
        return "high"
    if _is_named_for_triage(titles):
        return "low" if scale.low == 1 and scale.high in (4, 5) else None
    return "low" if any(name_matches(title, "low_is_worst") for title in titles) else None


def _known(labels: list[str]) -> Scale | None:
    return known_words([pd.Series(labels, dtype="str")]) if labels else None


def _labelled_codes(columns: list[pd.Series], missing: tuple[str, ...]) -> dict[float, str]:
    """The label of each code, lowest first, if the first column is written like `2 Fair`."""
    if not values.code_labels(columns[0], missing):
        return {}
    labels = {
        code: label for column in columns[::-1] for code, label in values.code_labels(column, missing).items()
    }
    return dict(sorted(labels.items()))


def _scale_answers(scale: Scale, direction_known: bool) -> Iterator[Answer]:
    """A scale is written from its worst level, so one of unknown direction is offered both ways."""
    ends: list[End] = [scale.worst] if direction_known else ["low", "high"]
    for end in ends:
        turned = replace(scale, worst=end)
        levels = ", ".join(turned.worst_first) if scale.names else str(scale)
        yield Answer(f"The scale is {levels}, with {turned.worst_label} the worst", {"scale": turned.written})


def _titles(references: list[Scorer]) -> list[str]:
    return [name for each in references for name in (each.name, each.column)]
