"""Subgroup labels for a column.

Labels that look like a date or an id, or that few patients share, are hidden later, by `audit_core.groups`.
Here go those that only the column's name, or a person's, gives away.
"""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from audit_core.arrays import Floats
from audit_core.groups import safe_labels
from rater_audit.files import declared
from rater_audit.files.table import Table
from rater_audit.rewrite.words import FOLDER, load_words
from rater_audit.study.apply import values
from rater_audit.study.propose.names import is_id, name_matches

WITHHELD = "(value withheld)"

_FEW_VALUES = 12
_AGE_BANDS = {"0–17": 0, "18–39": 18, "40–64": 40, "65–79": 65, "80+": 80}
_CHILD_BANDS = {"0": 0, "01–04": 1, "05–11": 5, "12–17": 12, "18+": 18}  # the zeros keep them in order
_FIRST_NAMES = load_words(FOLDER / "first_names.toml")["names"]
# A name with a title or an initial: "Dr Okafor", "J. Okafor", "Okafor, RN".
_TITLED = re.compile(
    r"^(?:(?i:dr|doctor|docteur|pr|prof|mrs?|ms|mme|nurse|sister)\.? |[A-Z]\. ?)[A-ZÀ-Þ]\w"
    r"|\w,? (?:RN|MD|NP|IDE|[A-Z]\.)$"
)
# "Okafor N" or "Okafor, Ngozi". Under a heading that is not about staff, this may be "Ward B".
_SURNAME_FIRST = re.compile(r"^[A-ZÀ-Þ][\w'’-]+(?: [A-Z]$|, ?[A-ZÀ-Þ])")


def group_labels(column: pd.Series, missing: tuple[str, ...]) -> pd.Series:
    """A label for each row.

    People's ids and names become numbers, birth dates decades, and a measurement with many values age bands
    or quarters.
    """
    title, labels = str(column.name), values.labels(column, missing)
    shown = recorded = labels[labels != values.NOT_RECORDED]
    if name_matches(title, "birth") and recorded.str.contains(r"\d").any():  # not a country of birth
        decades = recorded.str.extract(r"(?:^|\D)((?:19|20)\d)\d(?:\d{4}$|\D|$)", expand=False) + "0s"
        shown = decades if decades.notna().mean() > 0.8 else _numbered(recorded)
    elif names_people(column):
        shown = _numbered(recorded)
    elif labels.nunique() > _FEW_VALUES and not (
        is_id(title) or name_matches(title, "code") or declared.is_categorical(column)
    ):
        numbers = pd.Series(values.numbers(column, missing), name=title)
        # A band is named by its smallest and largest value, which among ids or dates are somebody's.
        long_and_whole = numbers.median() >= 10_000 and (numbers.dropna() % 1 == 0).all()
        if numbers.count() >= 0.8 * len(recorded):
            shown = _bands(numbers, named_by_span=not long_and_whole)
    return shown.astype("str").reindex(labels.index).fillna(values.NOT_RECORDED).rename(column.name)


def names_people(column: pd.Series) -> bool:
    """Whether a column holds names, ids or contact details of patients or staff, by its name or most of its values."""
    title = str(column.name)
    distinct = [value for value in column.unique()[:200] if value]
    if 2 * sum(name_matches(value, "no_person") for value in distinct) > len(distinct):
        return False
    if name_matches(title, "patient", "contact", "done_by"):
        return True
    if name_matches(title, "code", "site", "condition", "trait") and not name_matches(title, "staff"):
        return False  # a site, a model or a run, which may be called after someone
    if (
        is_id(title)
        or name_matches(title, "person")
        or (name_matches(title, "staff_id") and not name_matches(title, "rater"))
    ):
        return True
    of_staff = name_matches(title, "staff")
    names = [
        value for value in distinct if _is_personal_name(value) or (of_staff and _SURNAME_FIRST.search(value))
    ]
    return 2 * len(names) > max(2, len(distinct))


def without_names(labels: pd.Series, people: bool = False) -> pd.Series:
    """The labels, or numbers in their place if they name people or `people` says so. "" stays ""."""
    return (
        labels.mask(labels != "", _numbered(labels[labels != ""]))
        if people or names_people(labels)
        else labels
    )


def safe_choices(
    choices: tuple[tuple[str, str], ...], table: Table, people: Collection[str | None] = ()
) -> tuple[tuple[str, str], ...]:
    """Each column and chosen value, as a report may repeat them. `people` are columns known to name people."""

    def identifies(title: str | None, value: str) -> bool:
        if title is None or not value:
            return False
        if title in people or names_people(table.frame[title]):
            return True
        labels, rows = values.labels(table.frame[title]), values.equals(table.frame[title], value)
        if (
            name_matches(title, "condition") or not rows.any()
        ):  # a model's dated name; a band or a code's label
            return False
        is_birth = name_matches(title, "birth") and bool(re.search(r"\d", value))
        return is_birth or bool((safe_labels(labels) != labels)[rows].any())

    return tuple(
        (name, WITHHELD if identifies(table.find(name), value) else value) for name, value in choices
    )


def age_bands(age: Floats) -> pd.Series:
    """Each age's band, missing where the age is. If nine in ten are children, the bands are narrower."""
    bands = _CHILD_BANDS if (age < 18).sum() > 0.9 * np.isfinite(age).sum() else _AGE_BANDS
    return pd.cut(pd.Series(age), [*bands.values(), np.inf], right=False, labels=list(bands)).astype("str")


def _is_personal_name(value: str) -> bool:
    parts = re.findall(r"[^\W\d_]+", value[:100].lower())
    return len(parts) <= 4 and (bool(_TITLED.search(value)) or not _FIRST_NAMES.isdisjoint(parts))


def _numbered(labels: pd.Series) -> pd.Series:
    """Each value as its place in the order of first appearance."""
    codes, distinct = pd.factorize(labels)
    width = len(str(len(distinct)))
    return pd.Series([f"no. {code + 1:0{width}} {WITHHELD}" for code in codes], labels.index, "str")


def _bands(numbers: pd.Series, named_by_span: bool) -> pd.Series:
    """Age bands for an age, else quarters."""
    numbers = pd.Series(values.without_codes(numbers.to_numpy())[0], name=numbers.name)
    if name_matches(str(numbers.name), "age") and numbers.quantile(0.99) < 125:
        return age_bands(numbers.to_numpy())
    cuts = np.unique(numbers.quantile([0.25, 0.5, 0.75]))
    parts = pd.cut(numbers, [-np.inf, *cuts[cuts < numbers.max()], np.inf], labels=False)
    if not named_by_span:
        return parts.map(lambda part: f"quarter {part + 1:.0f}", na_action="ignore")
    spans = numbers.groupby(parts).agg(["min", "max"]).itertuples()
    # The number in front keeps the bands in order when labels are sorted as text.
    return parts.map({part: f"{n}: {low:g} to {high:g}" for n, (part, low, high) in enumerate(spans, 1)})
