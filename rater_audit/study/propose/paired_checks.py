"""Tests a paired table's unused columns, whatever their names: for pooled models, scorers and uneven designs."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import stats

from audit_core.arrays import Ints
from audit_core.swap.paired import BLANK
from rater_audit.questions import Answer, Question
from rater_audit.study.apply import values
from rater_audit.study.apply.columns import MOST_ATTRIBUTE_VALUES, ColumnReader
from rater_audit.study.apply.paired import chosen_rows, read_items
from rater_audit.study.apply.sexes import sex_of
from rater_audit.study.model import Study
from rater_audit.study.propose.conditions import (
    MOST_CONDITIONS,
    chance_of_difference,
    is_crossed,
    pooling_question,
)
from rater_audit.study.propose.names import name_matches
from rater_audit.text import counted, listed

_CLEAR = 0.005  # the chance of asking about a column under which the gap is the same
_UNEVEN = 0.2  # the total variation distance at which a column is spread unevenly over the versions
_MANY_SCORERS = 10
_FEW_ROWS = 9


def check_other_columns(reader: ColumnReader) -> tuple[Study, list[Question]]:
    """The study with its scorer, if a column gives one, and a question on each column that could change the gap."""
    study, design = reader.study, _Design(reader)
    questions, scorers = list[Question](), list[str]()
    for title, cells in design.others.items():
        name = str(title)
        if not design.adds_something(cells):
            continue
        if design.is_tied_to_a_version(cells):
            if cells.nunique() >= _MANY_SCORERS or _is_named_as_scorer(name):
                scorers.insert(0, name)
            elif study.is_open("scorer"):
                questions.append(_scorer_question(name, cells.nunique()))
        elif why := design.why_not_to_pool(name, cells):
            questions.append(_pooling_question(reader, name, why))
        elif _is_named_as_scorer(name):
            scorers.append(name)
        elif attribute := design.uneven_attribute(cells):
            questions.append(_uneven_question(reader, name, attribute))
    if scorers and study.is_open("scorer"):
        study = study.with_column(
            max(scorers, key=lambda title: design.others[title].nunique()), role="scorer"
        )
    return study, questions


def merged_spellings(labels: pd.Series, items: Ints) -> dict[str, str]:
    """The usual spelling for each other one, such as `**female**` or `F`, where no item has both."""
    usual: dict[object, str] = {}
    merged = {}
    for label in filter(None, labels.value_counts().index):
        bare = label.strip("*_`\"'“”.,;: ").casefold()
        first = usual.setdefault(bare if np.isnan(sex_of(bare)) else sex_of(bare), label)
        if first != label and not np.intersect1d(items[labels == first], items[labels == label]).size:
            merged[label] = first
    return merged


def ask_about_stray_versions(reader: ColumnReader) -> Iterator[Question]:
    """Asks about an attribute's values that hardly any row has. As versions, they would widen every interval."""
    chosen = chosen_rows(reader) & (read_items(reader.frame[str(reader.study.title("item"))])[0] >= 0)
    for title in reader.study.titles("attribute"):
        rows = reader.labels(title)[chosen].replace("", BLANK).value_counts()
        strays = rows[rows <= min(_FEW_ROWS, rows.max() / 20)]
        if len(strays) and reader.study.column(title).show:
            text = (
                f"“{title}” holds {listed(strays.index)} in only {counted(int(strays.sum()), 'row')}. Each further "
                "version widens the intervals of the others. Are these versions of their own, or slips?"
            )
            answers = (
                Answer(
                    "Slips: leave those rows out", {"where": {title: list(rows.index.drop(strays.index))}}
                ),
                Answer("Versions of their own", {"confirm": [f"stray_version:{title}"]}),
            )
            yield Question(f"stray_version:{title}", text, answers, independent=True)


class _Design:
    """The chosen rows that have an item and a level, with their versions and their unused columns."""

    def __init__(self, reader: ColumnReader) -> None:
        study, frame, title = reader.study, reader.frame, str(reader.study.title("level"))
        item = read_items(frame[str(study.title("item"))])[0]
        level = values.levels(frame[title], study.scale, reader.missing_codes(title))
        on_scale = study.scale.offsets(level) >= 0 if study.scale else ~np.isnan(level)
        rows = chosen_rows(reader) & (item >= 0) & on_scale
        self.item, self.level = item[rows], pd.Series(level[rows])
        self.attributes = {t: reader.labels(t)[rows].to_numpy() for t in study.titles("attribute")}
        self.declared = [frame[t][rows].to_numpy() for t in study.titles("by", "condition", "scorer")]
        self.others = frame.loc[rows, study.titles("unused")].reset_index(drop=True)

    def adds_something(self, cells: pd.Series) -> bool:
        """Whether a column says more than the level, the attributes and the columns that were declared do."""
        filled = (
            cells.mask(cells == "") if (cells != "").mean() < 0.1 else cells
        )  # such as a prompt, written once
        keys = [*self.attributes.values(), *self.declared]
        return _varies(filled, keys) and _varies(filled, [self.level]) and cells.nunique() <= len(cells) / 3

    def is_tied_to_a_version(self, cells: pd.Series) -> bool:
        """Whether each value occurs with one version of many items, as a nurse does who sees only women.

        A number for each combination of the design's other columns is no scorer, and nor is a reply.
        """
        one_version = any(
            pd.crosstab(cells, labels).max(axis=1).sum()
            >= 0.9 * len(cells)
            > pd.Series(labels).value_counts().max()
            for labels in self.attributes.values()
        )
        if not one_version or pd.Series(self.item).groupby(cells).nunique().median() < 2:
            return False
        factors = [
            c for _, c in self.others.items() if c.nunique() < cells.nunique() and is_crossed(self.item, c)
        ]
        return _varies(self.level, [cells]) and _varies(cells, [*self.attributes.values(), *factors])

    def why_not_to_pool(self, title: str, cells: pd.Series) -> str:
        """Why the rows under a column's values may be separate experiments; "" if nothing says so."""
        if cells.nunique() > MOST_CONDITIONS:
            return ""
        repeats_versions = _varies(cells, [self.item, *self.attributes.values()])
        if repeats_versions and not self.follows_from_level(cells):
            for attribute in self.attributes:
                if self.chance_of_one_gap(attribute, cells) < _CLEAR:
                    return f"The gap by “{attribute}” clearly differs between them."
        is_text_of_item = not repeats_versions and cells.nunique() > len(set(self.item)) / 2
        labels_versions = not any(_varies(pd.Series(labels), [cells]) for labels in self.attributes.values())
        if name_matches(title, "condition") and not (is_text_of_item or labels_versions):
            return "Its name suggests several models or prompts."
        return ""

    def follows_from_level(self, cells: pd.Series) -> bool:
        """Whether a column is settled by the item and its level, as "correct" is, and is no part of the design."""
        return not (is_crossed(self.item, cells) or _varies(cells, [self.item, self.level]))

    def chance_of_one_gap(self, attribute: str, cells: pd.Series) -> float:
        """The p-value of the test that each version's gap is the same under every value of a column."""
        others = [labels for name, labels in self.attributes.items() if name != attribute]
        rows = pd.DataFrame({"item": self.item, "value": cells, "version": self.attributes[attribute]})
        compared = rows.assign(level=self.level).groupby(["item", "value", *others])
        rows["gap"] = self.level - compared["level"].transform("mean")
        gaps = (
            rows[compared.version.transform("nunique") > 1].groupby(["version", "item", "value"]).gap.mean()
        )
        chances = [
            chance_of_difference(own.to_numpy(), own.index.get_level_values("value"))
            for _, own in gaps.groupby("version")
        ]
        return min(chances, default=1) * max(len(chances), 1)

    def uneven_attribute(self, cells: pd.Series) -> str | None:
        """An attribute that a column goes with, where the column differs between the rows of an item."""
        if cells.nunique() > MOST_ATTRIBUTE_VALUES or not _varies(cells, [self.item]):
            return None
        if self.follows_from_level(cells):
            return None
        for attribute, labels in self.attributes.items():
            counts = pd.crosstab(labels, cells)
            shares = counts.div(counts.sum(axis=1), axis=0)
            uneven = (shares - shares.mean()).abs().sum(axis=1).max() > _UNEVEN
            if (
                uneven
                and _varies(pd.Series(labels), [cells])
                and stats.chi2_contingency(counts).pvalue < 0.001
            ):
                return attribute
        return None


def _varies(cells: pd.Series, keys: list[object]) -> bool:
    """Whether some rows that agree in all these keys differ in their cells."""
    return bool((cells.groupby([np.asarray(key) for key in keys]).nunique() > 1).any())


def _is_named_as_scorer(title: str) -> bool:
    of_people = name_matches(title, "staff", "done_by") or name_matches(title, "rater") > name_matches(
        title, "condition"
    )
    return of_people and not name_matches(title, "sex", "trait")


def _pooling_question(reader: ColumnReader, title: str, why: str) -> Question:
    apart = [] if reader.study.title("by") else [Answer("Audit each apart", {"by": title})]
    if _is_named_as_scorer(title) and not reader.study.title("scorer"):
        apart.append(Answer("They are the members of one panel", {"scorer": title}))
    return pooling_question(reader, title, f"{why} Audited together, opposite gaps would cancel.", apart)


def _scorer_question(title: str, count: int) -> Question:
    text = (
        f"Each of the {count} values of “{title}” occurs with one version only. If they are scorers, a strict one "
        "would look like a gap. Does it say who gave the level?"
    )
    answers = Answer("It says who scored", {"scorer": title}), Answer("It does not", {"pool": [title]})
    return Question(f"scorer:{title}", text, answers, independent=True)


def _uneven_question(reader: ColumnReader, title: str, attribute: str) -> Question:
    study = reader.study
    text = (
        f"“{title}” also differs between the versions of an item, and goes with “{attribute}”. If the scorer saw it, "
        f"its effect would be taken for that of “{attribute}”. Was it part of what was scored?"
    )
    attributes = {each: study.column(each).comparator or "" for each in study.titles("attribute")}
    apart = Answer(
        "Compare versions that have the same value of it", {"attributes": attributes | {title: ""}}
    )
    answers = pooling_question(reader, title, "", [apart]).answers
    return Question(f"left_out_column:{title}", text, answers, independent=True)
