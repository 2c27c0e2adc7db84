"""What a data frame's own types say about a column. A file declares none of this.

A `Table` holds text, so the types are kept in its frame's `attrs`, which pandas hands on to each column.
"""

import pandas as pd

from audit_core.scale import MAX_LEVELS


def declare(frame: pd.DataFrame, categories: dict[str, tuple[str, ...]]) -> None:
    """Mark a frame as typed. `categories` gives each categorical column's order, or () if it has none."""
    frame.attrs["categories"] = {
        title: order if len(order) <= MAX_LEVELS else () for title, order in categories.items()
    }


def is_typed(column: pd.Series) -> bool:
    """Whether the column had its own missing values, so that a text such as "NA" is a value."""
    return "categories" in column.attrs


def is_categorical(column: pd.Series) -> bool:
    """Whether the column is a category even if its values are numbers."""
    return column.name in column.attrs.get("categories", {})


def category_order(column: pd.Series) -> tuple[str, ...]:
    """The categories of an ordered categorical or a boolean, first to last; () for any other column."""
    return tuple(column.attrs.get("categories", {}).get(column.name, ()))
