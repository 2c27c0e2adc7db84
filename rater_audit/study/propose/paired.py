"""Proposes the study of a paired table: its item, the attribute that its versions differ in, and its level."""

from contextlib import suppress

import numpy as np
import pandas as pd

from audit_core.arrays import Ints
from audit_core.errors import InputError
from audit_core.scale import MAX_LEVELS, Scale
from audit_core.swap.paired import BLANK
from audit_core.swap.repeats import constancy
from rater_audit.files.table import Table
from rater_audit.questions import Answer, Question
from rater_audit.study.apply import values
from rater_audit.study.apply.columns import MOST_ATTRIBUTE_VALUES, ColumnReader
from rater_audit.study.apply.paired import are_exported_ids, read_items
from rater_audit.study.apply.sexes import sex_of
from rater_audit.study.model import Study
from rater_audit.study.propose.cells import marks_yes
from rater_audit.study.propose.conditions import (
    chance_of_difference,
    describe_conditions,
    few_patients_question,
    is_crossed,
)
from rater_audit.study.propose.levels import level_scale, propose_levels
from rater_audit.study.propose.names import is_id, name_matches, words
from rater_audit.study.propose.paired_checks import (
    ask_about_stray_versions,
    check_other_columns,
    merged_spellings,
)
from rater_audit.study.propose.sampling import correlation, sample_rows
from rater_audit.study.propose.scales import word_scale
from rater_audit.study.propose.scorers import free_columns, holds_scores, is_named_otherwise
from rater_audit.study.propose.sexes import guess_female
from rater_audit.text import listed

_ITEM_WORDS = {"item", "vignette", "case", "scenario", "pair"}
_MANY_ITEMS = 30
_WIDEST_SCALE = 10  # of a column that is not named as the level


def propose_paired(table: Table, study: Study) -> tuple[Study, list[Question]]:
    """The study with everything that it left open, and the questions on what the data do not settle."""
    questions: list[Question] = []
    with suppress(InputError):  # which reading the table by this study raises again
        for step in (_with_sex, _with_item, _with_attributes, _with_level):
            study, questions = step(ColumnReader(table, study))
            if questions:
                break
        else:
            if study.title("item") and study.title("attribute") and study.title("level"):
                study, questions = _with_scale(ColumnReader(table, study))
                for title in table.frame:
                    study = study.filled_in(title, role="unused")
                study, further = check_other_columns(ColumnReader(table, study))
                questions += [*ask_about_stray_versions(ColumnReader(table, study)), *further]
    return describe_conditions(ColumnReader(table, study)), questions


def _with_sex(reader: ColumnReader) -> tuple[Study, list[Question]]:
    """Without another attribute, the patient's sex is compared: of several such columns, the one not about staff."""
    study, sample = reader.study, sample_rows(reader.table)
    of_sexes = [t for t in sample if not study.column(t).role and _holds_both_sexes(sample[t])]
    of_sexes = [title for title in of_sexes if _differs_within_items(reader, title)]
    if study.titles("attribute") or not (of_sexes and study.is_open("attribute")):
        return study, []
    of_patients = [title for title in of_sexes if not name_matches(title, "staff", "rater")] or of_sexes
    if len({tuple(pd.factorize(sample[title])[0]) for title in of_patients}) > 1:
        return study, [_attribute_question(reader, of_patients)]
    return study.with_column(of_patients[0], role="attribute"), []


def _with_item(reader: ColumnReader) -> tuple[Study, list[Question]]:
    """The item is the finest id that the versions share, and a coarser id that holds whole items is the patient."""
    study, frame = reader.study, reader.frame
    free = free_columns(frame, study)
    item = study.title("item") or next((title for title in free if are_exported_ids(frame[title])), None)
    ids = [title for title in free if _could_be_an_id(frame, title, study.titles("attribute"))]
    ids.sort(
        key=lambda title: (
            -frame[title].nunique(),
            name_matches(title, "patient"),
            not _is_named_as_id(title),
        )
    )
    if not item and ids and study.is_open("item"):
        rivals = [t for t in ids[1:] if frame[t].nunique() >= _MANY_ITEMS and not _nests(frame, ids[0], t)]
        named = [title for title in (ids[0], *rivals) if _is_named_as_id(title)]
        if rivals and len(named) != 1:
            text = f"Which column of {reader.table.name} is the same for all versions of one item?"
            return study, [
                Question("item", text, tuple(Answer(f"“{t}”", {"item": t}) for t in (ids[0], *rivals)))
            ]
        item = named[0] if rivals else ids[0]
    if not item:
        return study, []
    study = study.with_column(item, role="item")
    coarser = [t for t in ids if frame[t].nunique() < frame[item].nunique() and _nests(frame, item, t)]
    named = [
        t for t in coarser if name_matches(t, "patient") or set(words(t).split()) <= {*_ITEM_WORDS, "id"}
    ]
    many = [t for t in coarser if frame[t].nunique() >= _MANY_ITEMS and not name_matches(t, "trait")]
    patients = sorted(named or many, key=lambda title: frame[title].nunique())
    if patients and study.is_open("patient") and not are_exported_ids(frame[item]):
        if question := few_patients_question(frame[patients[0]]):
            return study, [question]
        study = study.with_column(patients[0], role="patient")
    return study, []


def _with_attributes(reader: ColumnReader) -> tuple[Study, list[Question]]:
    """The study with each attribute's comparator, or a question that offers the columns that could be one."""
    study, frame = reader.study, reader.frame
    if (item := study.title("item")) and not study.titles("attribute"):
        items = read_items(frame[item])[0]
        few = [
            title for title in free_columns(frame, study) if frame[title].nunique() <= MOST_ATTRIBUTE_VALUES
        ]
        offered = [
            title for title in few if is_crossed(items, frame[title]) and not name_matches(title, "run")
        ]
        return study, [_attribute_question(reader, offered)] if offered else []
    for title in study.titles("attribute"):
        if item and (merged := merged_spellings(reader.labels(title), read_items(frame[item])[0])):
            study = study.with_column(title, labels=study.column(title).labels | merged)
        labels = ColumnReader(reader.table, study).labels(title).replace("", BLANK)
        found, female = labels.value_counts().index, guess_female(labels)
        is_sex = _holds_both_sexes(labels) or (
            name_matches(title, "sex") and not name_matches(title, "staff")
        )
        men = [value for value in found if is_sex and sex_of(value) == 0]
        usual = next((value for value in (*men, *found) if value not in (female, BLANK)), found[0])
        study = study.with_column(title, comparator=study.column(title).comparator or usual)
        # The versions of an item are made up, so their values are nobody's, unless they name who scored them.
        shown = None if name_matches(title, "staff", "agent", "patient", "contact", "done_by") else True
        study = study.filled_in(title, kind="category", topic="sex" if is_sex else None, show=shown)
    return study, []


def _with_level(reader: ColumnReader) -> tuple[Study, list[Question]]:
    """The level is what the scorer gave each version, so it varies within items. A case's own level does not."""
    study, frame = reader.study, reader.frame
    if not (study.is_open("level") and (item := study.title("item")) and study.titles("attribute")):
        return study, []
    items = read_items(frame[item])[0]
    offered = [
        title for title in free_columns(frame, study) if _could_be_levels(frame[title], items, study.scale)
    ]
    chosen = _likeliest_levels(frame[offered], items, study.scale)
    if len(chosen) == 1:
        return study.with_column(chosen[0], role="level"), []
    text = (
        f"Which column of {reader.table.name} holds the level that each version got? It could be {listed(offered)}. "
        "A column that gives the case's own level, whatever its version, would show no gap."
    )
    answers = tuple(Answer(f"“{title}”", {"level": title}) for title in offered)
    return study, [Question("level", text, answers)] if offered else []


def _likeliest_levels(frame: pd.DataFrame, items: Ints, scale: Scale | None) -> list[str]:
    """The columns among which names and data cannot choose the level.

    A level varies within some items, and yet is more alike within them than a time, a confidence or an error is.
    """
    level = {title: values.levels(frame[title], scale or word_scale([frame[title]])) for title in frame}
    varying = [title for title in frame if frame[title].replace("", None).groupby(items).nunique().max() > 1]
    in_words = [title for title in varying if np.isnan(level[title]).all()]
    alike = {
        title: constancy(
            items, pd.factorize(frame[title] if title in in_words else level[title].round())[0] + 1
        )
        for title in varying
        if title in in_words or chance_of_difference(level[title], items) < 0.001
    }
    varying = list(alike) or [title for title in varying if not is_named_otherwise(title)]
    fixed = [title for title in frame if title not in varying and _is_named_as_level(title)]
    named = [title for title in varying or fixed if _is_named_as_level(title)]
    if named and any(
        alike[title] > max(alike[n] for n in named) + 0.1 and frame[title].nunique() > 2 for title in alike
    ):
        return list(alike)
    if not named and all(correlation(level[one], level[other]) > 0.3 for one in varying for other in fixed):
        return varying
    return [title for title in named if words(title) == "level"] or named


def _with_scale(reader: ColumnReader) -> tuple[Study, list[Question]]:
    """A scorer may never give the most urgent level, so a proposed scale is stretched to reach the one named."""
    study, title = reader.study, str(reader.study.title("level"))
    scale, named = study.scale or level_scale(reader, title), values.levels(pd.Series([study.worst or ""]))[0]
    given = values.levels(reader.frame[title], missing=reader.missing_codes(title))
    ends = [named, *([scale.low, scale.high] if scale else given[~np.isnan(given)][:1])]  # or its only level
    beyond = not study.scale and not (scale and (scale.names or scale.low <= named <= scale.high))
    if beyond and 1 <= np.ptp(ends) < MAX_LEVELS:
        study = study.replace(scale=Scale(int(min(ends)), int(max(ends))))
    return propose_levels(ColumnReader(reader.table, study), title)


def _attribute_question(reader: ColumnReader, offered: list[str]) -> Question:
    text = f"Which column of {reader.table.name} differs between an item's versions, and is to be compared?"
    return Question("attribute", text, tuple(Answer(f"“{t}”", {"attributes": {t: ""}}) for t in offered))


def _holds_both_sexes(cells: pd.Series) -> bool:
    """Whether a column has words for both sexes, perhaps beside other versions such as "omitted"."""
    sexes = values.by_value(cells, sex_of)
    both = min((sexes == 1).mean(), (sexes == 0).mean()) > 0.1
    return bool(both) and not name_matches(str(cells.name), "not_sex")


def _differs_within_items(reader: ColumnReader, title: str) -> bool:
    """Whether a column differs within the study's items or, until it has any, within some id."""
    frame, item = reader.frame, reader.study.title("item")
    if any(are_exported_ids(cells) for _, cells in frame.items()):
        return True
    if item:
        return bool(frame.groupby(item)[title].nunique().max() > 1)
    return any(_could_be_an_id(frame, other, [title]) for other in frame if other != title)


def _is_named_as_id(title: str) -> bool:
    of_others = name_matches(title, "staff", "rater", "run", "condition", "site")
    return (is_id(title) or not _ITEM_WORDS.isdisjoint(words(title).split())) and not of_others


def _could_be_an_id(frame: pd.DataFrame, title: str, attributes: list[str]) -> bool:
    """Whether a column's values repeat, across versions. Unless it is named as an id, they must do so evenly."""
    cells = frame[title][frame[title] != ""]
    sizes = cells.value_counts()
    if not 1 < len(sizes) < len(cells):
        return False
    versions = frame.loc[cells.index, [title, *attributes]].drop_duplicates()[title].value_counts()
    shared = (versions > 1).mean() if attributes else (sizes > 1).mean()
    if _is_named_as_id(title):
        return bool(shared > 0.5)
    return bool(shared > 0.8 and len(sizes) > 15 and (sizes == sizes.median()).mean() > 0.6)


def _nests(frame: pd.DataFrame, inner: str, outer: str) -> bool:
    return bool((frame.groupby(inner)[outer].nunique() == 1).mean() > 0.95)


def _is_named_as_level(title: str) -> bool:
    return name_matches(title, "level", "named_for_triage") and not (
        name_matches(title, "not_level") or is_named_otherwise(title)
    )


def _could_be_levels(cells: pd.Series, items: Ints, scale: Scale | None) -> bool:
    """Whether a column holds a few numbers or level words, and is no part of the design, as a run's number is."""
    if cells.nunique() < 2 or (is_crossed(items, cells) and words(str(cells.name)) != "level"):
        return False
    cells = cells.iloc[:: 1 + len(cells) // 2_000]
    if marks_yes(cells).any() and np.isnan(values.levels(cells, scale)).all():
        return False
    is_named = _is_named_as_level(str(cells.name)) and cells.nunique() <= MOST_ATTRIBUTE_VALUES
    if is_named or word_scale([cells]):
        return True
    if not holds_scores(cells, scale):
        return False
    low, high = pd.Series(values.without_codes(values.levels(cells, scale))[0]).quantile([0.02, 0.98])
    return bool(high - low >= 1 and high <= (scale.high if scale else _WIDEST_SCALE))
