"""Sheets of a workbook, or tables in a zip, that have one shape and may be parts of one table."""

import pandas as pd

from rater_audit.files import limits
from rater_audit.files.spelling import squeeze
from rater_audit.questions import Answer, Question
from rater_audit.text import counted, listed

ALL = "*"  # as the choice of a sheet: all those of one shape
Frames = dict[str, pd.DataFrame]  # by the sheet's title


def shaped_like_largest(frames: Frames) -> Frames:
    """The largest sheet and those that have most of its columns. The first is often a cover or a code book."""
    largest = max(frames.values(), key=lambda frame: frame.size)
    titles = set(map(squeeze, largest))
    return {
        title: frame
        for title, frame in frames.items()
        if frame is largest
        or (len(frame) and len(titles.intersection(map(squeeze, frame))) > len(titles) / 2)
    }


def which_sheets(frames: Frames, name: str) -> Question:
    """They may be sites or months, or a draft and its corrected copy, and nothing in the cells says which."""
    total = sum(map(len, frames.values()))
    each = (
        Answer(f"Only “{title}”: {counted(len(frame), 'row')}", {"sheet": title})
        for title, frame in frames.items()
    )
    return Question(
        "sheets",
        f"{name} holds {len(frames):,} tables with like columns: {listed(frames)}. Which are to be used?",
        (Answer(f"All, one below the other: {total:,} rows", {"sheet": ALL}), *each),
    )


def stack(frames: Frames, name: str) -> tuple[pd.DataFrame, str]:
    """The sheets one below the other, matched by column name, with a column that says where each row came from."""
    spellings: dict[str, str] = {}
    parts = []
    for frame in frames.values():
        matched = {title: spellings.get(squeeze(title), title) for title in frame}
        is_one_to_one = len(set(matched.values())) == len(matched)  # `B+` and `B-` both squeeze to `b`
        parts.append(frame.rename(columns=matched) if is_one_to_one else frame)
        spellings = {squeeze(title): title for title in frame} | spellings
    limits.check_table_shape(name, sum(map(len, parts)), len(spellings))
    origin = "sheet"
    while squeeze(origin) in spellings:
        origin = f"source {origin}"
    labelled = (part.assign(**{origin: title}) for title, part in zip(frames, parts, strict=True))
    note = (
        f"The rows of {listed(frames)} in {name} were put together; the column “{origin}” tells them apart."
    )
    return pd.concat(labelled, ignore_index=True).fillna(""), note
