"""Recognises a table's design: the columns, such as a model or a prompt, under which the same items come again."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats

from audit_core.arrays import Floats
from audit_core.scores.agreement import FEWEST_CASES
from rater_audit.questions import Answer, Question
from rater_audit.study.apply import values
from rater_audit.study.apply.columns import ColumnReader
from rater_audit.study.model import Study
from rater_audit.study.propose.columns import describe_columns

MOST_CONDITIONS = 50
_MOST_OFFERED = 15
_FEWEST_PATIENTS = 10
_NEARLY_ALL = 0.8


def is_crossed(item: ArrayLike, condition: ArrayLike) -> bool:
    """Whether nearly every item occurs under every condition, and equally often, as in a designed experiment."""
    rows = pd.DataFrame({"item": np.asarray(item), "condition": np.asarray(condition)})
    sizes, (items, conditions) = rows.value_counts(), rows.nunique()
    if min(items, conditions) < 2 or len(sizes) < _NEARLY_ALL * items * conditions:
        return False
    usual = sizes.groupby("condition").transform("median")
    return bool((sizes == usual).mean() >= 0.9 or (sizes == sizes.max()).mean() >= 0.6)


def chance_of_difference(found: Floats, condition: ArrayLike) -> float:
    """The p-value of an analysis of variance of these figures by condition; 1 if it cannot be made."""
    rows = pd.DataFrame({"found": found, "condition": np.asarray(condition)}).dropna()
    means = rows.groupby("condition").found.transform("mean")
    groups = rows.condition.nunique()
    between, within = ((means - rows.found.mean()) ** 2).sum(), ((rows.found - means) ** 2).sum()
    if not 1 < groups < len(rows) or between < 1e-9:
        return 1
    ratio = between / (groups - 1) / max(within / (len(rows) - groups), 1e-12)
    return float(stats.f.sf(ratio, groups - 1, len(rows) - groups))


def pooling_question(reader: ColumnReader, title: str, why: str, apart: Sequence[Answer] = ()) -> Question:
    """Asks whether a column's values are audited `apart`, together or one alone. Hidden values are not offered."""
    study = describe_conditions(ColumnReader(reader.table, reader.study.with_role("condition", [title])))
    offered = values.choices(reader.labels(title)) if study.column(title).show else []
    answers = (
        *apart,
        Answer("Audit them together", {"pool": [title]}),
        *(Answer(f"Audit “{value}” alone", {"where": {title: value}}) for value in offered[:_MOST_OFFERED]),
    )
    text = (
        f"The rows have several values of “{title}”: {ColumnReader(reader.table, study).quoted(title)}. {why}"
    )
    return Question(f"pooled_conditions:{title}", text, answers, independent=True)


def few_patients_question(ids: pd.Series) -> Question | None:
    """Asks about a column that is named as the patient, and has so few values that it may hold something else."""
    if (count := ids.nunique()) >= _FEWEST_PATIENTS or len(ids) < FEWEST_CASES:
        return None
    text = f"Do all rows come from {count} patients, as “{ids.name}” suggests? If so, they are too few for a verdict."
    answers = Answer("They do", {"cluster": ids.name}), Answer("It is no patient's id", {"cluster": ""})
    return Question("few_patients", text, answers, independent=True)


def describe_conditions(reader: ColumnReader) -> Study:
    """The study, with what the columns hold that split or filter the rows, and whether a report may name it."""
    study = reader.study
    splitting = study.titles("condition", "by", "attribute", "failed")
    titles = [
        title for title, column in study.columns.items() if column.group or column.keep or title in splitting
    ]
    return describe_columns(reader, titles) if titles else study
