"""Public data sets, recognised by their columns. Each is a file in `layouts/`."""

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any

from rater_audit.files.spelling import squeeze


@dataclass(frozen=True)
class Layout:
    name: str = ""
    recognised_by: list[str] = field(default_factory=list)  # columns that together identify the set
    tables: list[str] = field(default_factory=list)  # files to join, when a zip holds the whole set
    # If given, only these and the columns named elsewhere in the layout are read from a SAS or Stata file.
    also_read: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # sentences that every result carries
    scores: dict[str, Any] = field(default_factory=dict)  # a ScorePlan's fields
    visits: dict[str, Any] = field(default_factory=dict)  # a VisitPlan's fields
    # For each column: its `valid` range, a factor (`times`), its `labels` or whether it is a `category`, and
    # its `name`, `unit` and `kind`.
    columns: dict[str, dict[str, Any]] = field(default_factory=dict)
    sex_specific: dict[str, list[int]] = field(default_factory=dict)  # first and last complaint code
    # The ranges of complaint codes in each family. The first family that holds a code is its own.
    families: dict[str, list[list[int]]] = field(default_factory=dict)

    def rules(self, column: str) -> dict[str, Any]:
        """How to read a column; empty if the layout does not say."""
        return next((rules for title, rules in self.columns.items() if squeeze(title) == squeeze(column)), {})


def recognise(columns: Iterable[str]) -> Layout:
    """The layout that these columns belong to, or an empty one."""
    present = set(map(squeeze, columns))
    return next(
        (layout for layout in known() if present.issuperset(map(squeeze, layout.recognised_by))), Layout()
    )


def columns_to_read(columns: list[str], named: Iterable[str] = ()) -> list[str]:
    """The columns of a wide file that its layout uses or that the user has `named`; all, for any other file."""
    layout = recognise(columns)
    wanted = set(map(squeeze, [*layout.recognised_by, *layout.columns, *layout.also_read, *named]))
    return [column for column in columns if not layout.also_read or squeeze(column) in wanted]


@cache
def known() -> list[Layout]:
    """Every layout in `layouts/`."""
    paths = sorted(files(__package__).joinpath("layouts").iterdir(), key=lambda path: path.name)
    return [Layout(**tomllib.loads(path.read_text(encoding="utf-8"))) for path in paths]
