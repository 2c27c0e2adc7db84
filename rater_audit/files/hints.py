"""What a caller knows about the names in a file. The readers themselves read no meaning into a name."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Hints:
    """Without hints, every column is read and the cells alone decide."""

    is_id: Callable[[str], bool] = lambda title: False
    is_row_number: Callable[[str], bool] = lambda title: False
    columns_to_read: Callable[[list[str]], list[str]] = list  # of a wide SAS, Stata or SPSS file
    joined_tables: Sequence[Sequence[str]] = ()  # pairs of file stems, to join if a zip holds both


NO_HINTS = Hints()
