"""What a data frame's own types say about a column. A file declares none of this.

A `Table` holds text, so the types are kept in its frame's `attrs`, which pandas hands on to each column.
"""

import pandas as pd

from audit_core.scale import MAX_LEVELS
from rater_audit.files.formats import as_text


def keep_types(frame: pd.DataFrame, typed: dict[str, pd.Series]) -> None:
    """Mark a frame of text as made from these typed columns, and keep each categorical's order, or () if it has none."""
    orders: dict[str, tuple[str, ...]] = {}
    for title, column in typed.items():
        if isinstance(column.dtype, pd.CategoricalDtype):
            is_scale = column.cat.ordered and len(column.cat.categories) <= MAX_LEVELS
            orders[title] = tuple(as_text(column.cat.categories.to_series())) if is_scale else ()
        elif pd.api.types.infer_dtype(column) == "boolean":
            orders[title] = ("False", "True")
    frame.attrs["categories"] = {" ".join(title.split()): order for title, order in orders.items()}


def inherit_types(joined: pd.DataFrame, left: pd.DataFrame, right: pd.DataFrame) -> None:
    """Give a joined frame the types of its two sides, if either has any."""
    if left.attrs or right.attrs:
        joined.attrs["categories"] = right.attrs.get("categories", {}) | left.attrs.get("categories", {})


def is_typed(column: pd.Series) -> bool:
    """Whether the column had its own missing values, so that a text such as "NA" is a value."""
    return "categories" in column.attrs


def is_categorical(column: pd.Series) -> bool:
    """Whether the column is a category even if its values are numbers."""
    return column.name in column.attrs.get("categories", {})


def category_order(column: pd.Series) -> tuple[str, ...]:
    """The categories of an ordered categorical or a boolean, first to last; () for any other column."""
    return tuple(column.attrs.get("categories", {}).get(column.name, ()))
