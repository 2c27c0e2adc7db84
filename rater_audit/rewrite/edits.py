"""The edits that a language's rules make to a note, and the reasons why a note is excluded."""

from typing import NamedTuple, TypeVar

SEX_SPECIFIC = "sex-specific visit"
CONTRADICTS = "text contradicts the sex field"
UNCLEAR = "unclear who a word refers to"

Verdict = TypeVar("Verdict")


class Edit(NamedTuple):
    """Replacements for `note[start:end]`: for the other sex, and for neither (the same from both versions).

    A word that is someone else's is its own `swapped`.
    """

    start: int
    end: int
    swapped: str
    neutral: str


class NoCounterpart(Exception):
    """The note cannot be swapped. The argument is one of the reasons above, and never quotes the note."""


def if_clear(is_clear: object, verdict: Verdict) -> Verdict:
    """Return the verdict on whose a word is, or exclude the note if that is not clear."""
    if not is_clear:
        raise NoCounterpart(UNCLEAR)
    return verdict


def count_swaps(note: str, edits: list[Edit]) -> int:
    """How many of the edits are of the patient's words."""
    return len([start for start, end, swapped, _ in edits if swapped != note[start:end]])


def apply_edits(note: str, edits: list[Edit], start: int, end: int, neutral: bool = False) -> str:
    """Return `note[start:end]` with the edits made, for the other sex or for neither."""
    parts = []
    for edit in edits:
        parts += [note[start : edit.start], edit.neutral if neutral else edit.swapped]
        start = edit.end
    return "".join(parts) + note[start:end]
