"""Proposes the scale of a column of triage levels, and asks about values that lie off it."""

import numpy as np
import pandas as pd

from audit_core.errors import InputError
from audit_core.scale import MAX_LEVELS, Scale
from rater_audit.questions import Answer, Question
from rater_audit.study.apply import values
from rater_audit.study.apply.columns import ColumnReader
from rater_audit.study.apply.worst_end import directed_scale
from rater_audit.study.model import Study
from rater_audit.study.propose.direction import propose_direction
from rater_audit.study.propose.names import columns_matching, name_matches
from rater_audit.study.propose.scales import declared_scale, guess_scale, known_words, word_scale
from rater_audit.text import counted, listed


def level_columns(sample: pd.DataFrame, titles: list[str]) -> list[str]:
    """The columns that could be the triage level by their names and number of values, the likeliest first."""
    return [
        t
        for t in columns_matching(titles, "level")
        if 2 <= sample[t].nunique() <= 25 and not name_matches(t, "not_level")
    ]


def propose_levels(reader: ColumnReader, title: str) -> tuple[Study, list[Question]]:
    """The study with the scale of this column and its most urgent level, and questions on what the data leave open."""
    study, was_given = reader.study, reader.study.scale is not None
    scale = study.scale or level_scale(reader, title)
    if scale is None:
        return study, []
    if not was_given and not study.worst and (scale.low, scale.high) == (0, 5) and not scale.names:
        return study, [_about_zero(reader, title)]
    study, questions = propose_direction(ColumnReader(reader.table, study.replace(scale=scale)), title)
    try:
        study = study.replace(worst=directed_scale(study).worst_label) if study.worst else study
    except InputError:  # which reading the levels reports
        return study, questions
    strays = _off_scale(reader, title, scale)
    if study.off_scale is None and (was_given or not scale.names):
        study = study.replace(off_scale=tuple(strays))  # left out knowingly, or codes such as 9
    if new := {value: rows for value, rows in strays.items() if value not in (study.off_scale or ())}:
        return study, [*questions, _about_strays(title, directed_scale(study), new)]
    return study.replace(off_scale=study.off_scale or ()), questions


def level_scale(reader: ColumnReader, title: str) -> Scale | None:
    """The span of the levels. It reaches level 1, and the most urgent level, even if no row has them.

    Where 1 is the most urgent level, 0 is a code for a visit without one.
    """
    cells = reader.frame[title]
    if declared := declared_scale(cells):
        return declared
    scale = guess_scale(values.levels(cells, missing=reader.missing_codes(title)))
    if scale is None:
        return word_scale([cells.mask(values.blank(cells, reader.missing_codes(title)), "")])
    if name_matches(title, "five_level") and scale.high <= 5:
        scale = Scale(1, 5)
    ends = [1 if scale.low == 2 else scale.low, scale.high]
    named_end = values.levels(pd.Series([reader.study.worst or ""]))[0]
    if named_end == 1 and scale.low == 0 and scale.high > 1:
        ends[0] = 1
    elif named_end in (ends[0] - 1, ends[1] + 1) and scale.size < MAX_LEVELS - 1:
        ends.append(int(named_end))
    return Scale(min(ends), max(ends))


def _off_scale(reader: ColumnReader, title: str, scale: Scale) -> dict[str, int]:
    """The values that could be levels and are not on the scale, with their rows. A lone odd word is a slip."""
    rows = (
        values.labels(reader.frame[title], reader.missing_codes(title), absent="")
        .value_counts()
        .drop("", errors="ignore")
    )
    level = values.levels(rows.index.to_series(), scale)
    next_to_an_end = np.isin(level, (scale.low - 1, scale.high + 1))

    def is_level_word(value: str) -> bool:
        return bool(scale.names and known_words([pd.Series([*scale.names, value], dtype="str")]))

    return {
        str(value): int(count)
        for (value, count), off, near in zip(
            rows.items(), scale.positions(level) < 0, next_to_an_end, strict=True
        )
        if off and len(str(value)) <= 30 and (near or count >= 3 or is_level_word(str(value)))
    }


def _about_zero(reader: ColumnReader, title: str) -> Question:
    rows = counted(int((values.levels(reader.frame[title]) == 0).sum()), "row")
    text = f"“{title}” runs from 0 to 5, with 0 in {rows}. Is 0 a level, and which end is the most urgent?"
    scales = {
        "1-5": "0 means no level, and 1 is the most urgent",
        "5-1": "0 means no level, and 5 is the most urgent",
        "0-5": "0 is the most urgent level",
        "5-0": "0 is the least urgent level",
    }
    return Question(
        "direction", text, tuple(Answer(words, {"scale": scale}) for scale, words in scales.items()), True
    )


def _about_strays(title: str, scale: Scale, strays: dict[str, int]) -> Question:
    """Asks whether values off the scale are levels, and offers each place that the commonest of them could have."""
    rows, value, levels = counted(sum(strays.values()), "row"), next(iter(strays)), list(scale.worst_first)
    text = f"“{title}” holds {listed(strays)} in {rows}, and the scale is {scale.written}. Are these levels, or to be left out?"
    answers = [Answer("They are no levels", {"missing": [f"{title}={stray}" for stray in strays]})]
    number = values.levels(pd.Series([value]))[0]
    if scale.names:
        for place, after in enumerate([*levels, ""]):
            words = f"is the level just more urgent than “{after}”" if after else "is the least urgent level"
            answers.append(
                Answer(f"“{value}” {words}", {"scale": ",".join([*levels[:place], value, *levels[place:]])})
            )
    elif number % 1 == 0 and abs(number - scale.low) < MAX_LEVELS / 2:
        wider = Scale(min(scale.low, int(number)), max(scale.high, int(number)), scale.worst)
        answers.append(Answer(f"The scale is {wider}", {"scale": wider.written}))
    return Question("new_level", text, tuple(answers), independent=True)
