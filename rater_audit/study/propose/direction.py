"""Proposes which end of a triage scale is the most urgent, from its words, its name and the patients at each end."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from audit_core.arrays import Floats, Mask
from audit_core.scale import End, Scale
from rater_audit.files import declared
from rater_audit.files.spelling import name_key
from rater_audit.questions import Answer, Question
from rater_audit.study.apply import values
from rater_audit.study.apply.columns import ColumnReader
from rater_audit.study.model import Study
from rater_audit.study.propose.cells import cells_matching, marks_yes
from rater_audit.study.propose.names import columns_matching, name_matches
from rater_audit.study.propose.scales import known_words

_LEAST_URGENT = r"(?i)\b(?:non|not|less|least|low|minor|peu)\b"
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


def propose_direction(reader: ColumnReader, title: str) -> tuple[Study, list[Question]]:
    """The study with its most urgent level, or a question. `title` is the column of levels, and the scale is set."""
    study, scale = reader.study, reader.study.scale
    if scale is None or study.worst:
        return study, []
    end = _end_by_words(reader.frame[title], scale)
    by_name, (by_data, signs) = (
        _end_by_name(title, scale),
        (None, []) if end else end_by_patients(reader, title, scale),
    )
    if not (by_name and by_data and by_name != by_data):
        end = end or by_data or by_name
    if end:
        return study.replace(worst=scale.labels[0 if end == "low" else -1]), []
    first, last = scale.labels[0], scale.labels[-1]
    doubt = (
        f"Its name suggests {first if by_name == 'low' else last}, but going by {', '.join(signs)}, the sicker "
        f"patients are toward {first if by_data == 'low' else last}."
        if by_data
        else "Neither its name nor the other columns show it."
    )
    text = f"Which end of “{title}” is the most urgent, {first} or {last}? {doubt} The other end reverses every finding."
    answers = tuple(Answer(f"{level} is the most urgent", {"most_urgent": level}) for level in (first, last))
    return study, [Question("direction", text, answers, independent=True)]


def _end_by_words(column: pd.Series, scale: Scale) -> End | None:
    """The most urgent end as the levels' own words say, or as a data frame's ordered categories declare."""
    if scale.names:
        known = known_words([pd.Series(scale.names, dtype="str")])
        if known and name_key(known.worst_label) in (name_key(scale.names[0]), name_key(scale.names[-1])):
            return "low" if name_key(known.worst_label) == name_key(scale.names[0]) else "high"
        return scale.worst if declared.category_order(column) else None
    labels = values.code_labels(column)
    if len(labels) < 2:
        return None
    lowest, *_, highest = worded = list(labels.values())
    if known := known_words([pd.Series(worded, dtype="str")]):
        ends: dict[str, End] = {name_key(lowest): "low", name_key(highest): "high"}
        return ends.get(name_key(known.worst_label))
    mild_first, mild_last = pd.Series([lowest, highest]).str.contains(_LEAST_URGENT)
    return None if mild_first == mild_last else "high" if mild_first else "low"


def _end_by_name(title: str, scale: Scale) -> End | None:
    """On the five levels of a column named for triage or for a known system, 1 is the most urgent."""
    if name_matches(title, "high_is_worst"):
        return "high"
    five_levels = not scale.names and scale.low == 1 and scale.high in (4, 5)
    return "low" if five_levels and name_matches(title, "five_level", "named_for_triage") else None


def end_by_patients(reader: ColumnReader, title: str, scale: Scale) -> tuple[End | None, list[str]]:
    """The end that the signs of illness clearly go with, if any, and the columns that show it."""
    frame = reader.frame.iloc[:: 1 + len(reader.frame) // _MOST_ROWS]
    level = values.levels(frame[title], scale, reader.missing_codes(title))
    level = np.where(scale.positions(level) < 0, np.nan, level)
    leaning = {
        f"“{name}”": float(
            np.nan_to_num(pd.Series(level[known]).corr(pd.Series(ill[known], dtype=float)))
            * known.sum() ** 0.5
        )
        for name, ill, known in _signs_of_illness(frame.drop(columns=title), reader.study.missing)
        if 0 < ill[known].sum() < known.sum() and pd.Series(level[known]).nunique() > 1
    }
    for end, sign in zip(("low", "high"), (-1, 1), strict=True):
        toward = np.array([0, *leaning.values()]) * sign
        together = toward.sum() / max(len(leaning), 1) ** 0.5
        if max(together, toward.max()) > _CLEAR and -toward.min() < max(2, toward.max() / 3):
            return end, [name for name, lean in leaning.items() if lean * sign > 1]  # type: ignore[return-value]
    return None, []


def _signs_of_illness(frame: pd.DataFrame, missing: tuple[str, ...]) -> Iterator[tuple[str, Mask, Mask]]:
    """Each column that shows an abnormal vital sign, an ambulance or an admission: where it does, and where it is known."""
    adult = np.ones(len(frame), dtype=bool)
    for title in columns_matching(frame, "age")[:1]:
        adult = ~(values.numbers(frame[title], missing) < 12)
    for title, cells in frame.items():
        sign = next((sign for kind, sign in _VITAL_SIGNS.items() if name_matches(str(title), kind)), None)
        if sign:
            found: Floats = np.where(adult, values.without_codes(values.numbers(cells, missing))[0], np.nan)
            if sign.usual[0] <= pd.Series(found).median() <= sign.usual[1]:
                yield str(title), (found < sign.below) | (found > sign.above), np.isfinite(found)
        elif cells.nunique() <= 12:
            ill = cells_matching(cells, "ambulance") | (cells_matching(cells, "surely_event"))
            if name_matches(str(title), "bad_outcome", "ambulance"):
                ill |= marks_yes(cells)
            yield str(title), ill, np.ones(len(frame), dtype=bool)
