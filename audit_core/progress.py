"""How long work reports its progress, and how it is stopped."""

from collections.abc import Callable

# Called with (done, total, what is being done). To stop the work, raise from it.
Progress = Callable[[int, int, str], None]


def silent(done: int, total: int, stage: str) -> None:
    """Report nothing."""
