"""Writes docs/notices.md from the catalogue. Run: python -m scripts.notices_page"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rater_audit.catalogue import FAILURES, FINDINGS, NOTICES, QUESTIONS, Entry

PAGE = Path(__file__).parents[1] / "docs/notices.md"
_TEXT = """# Questions, findings and notices

An audit says three kinds of thing. Each has a stable `code` for programs, and a `text` about your data that may be reworded.
This page is made from `rater_audit/catalogue.py`, by `python -m scripts.notices_page`.

## Questions

Where the data have two readings and the result depends on which, there is no result until you answer. On the command line the
exit status is 2, and the message gives the flag for each answer. In Python it is an `InputError` with a list of `questions`.
A code that can arise for several columns is followed by a colon and the column's title.

{questions}

## Findings

A finding is clearly true of the rater or of the records. Every audit, and every rater in it, has a list of `findings`, which is
empty when nothing is clear. They are ranked as here, with the most harmful first, and the first is the headline.
The rules are in the methods for [scores](methods-scores.md#findings) and for [gaps](methods-swap.md).

{findings}

## Notices

A notice is a limit that leaves every finding true as worded. It is in the `notices` of an audit or of a rater. One that blocks a
pass stands under the headline, and leaves every [criterion](criteria.md) that would have passed undecided. The others are listed
under the result. A saved audit keeps the notices that it was saved with, whose codes may not be listed here.

{notices}

## When a model gives no score

A rater's `failures` counts the cases that a model left unscored, by cause. If they are a tenth of the cases, or leave too few
to judge, the result opens by saying so.

{failures}
"""


def page() -> str:
    """The text of docs/notices.md."""
    failures = [[f"`{outcome}`", failure.verb, failure.next_step] for outcome, failure in FAILURES.items()]
    return _TEXT.format(
        questions=_entries(QUESTIONS, "Asked when", with_blocking=False),
        findings=_entries(FINDINGS, "It is clear that"),
        notices=_entries(NOTICES, "Meaning"),
        failures=_table(["Cause", "The model", "Next step"], failures),
    )


def _entries(entries: Mapping[Any, Entry], heading: str, with_blocking: bool = True) -> str:
    columns = ["Code", heading, "Next step", "Blocks a pass"][: 3 + with_blocking]
    rows = [
        [f"`{code}`", text, step, "Yes" if blocks else "No"] for code, (text, step, blocks) in entries.items()
    ]
    return _table(columns, [row[: len(columns)] for row in rows])


def _table(columns: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (columns, ["---"] * len(columns), *rows))


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
