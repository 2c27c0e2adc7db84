"""Join two tables on a key, with no row multiplied and none lost uncounted."""

import pandas as pd

from audit_core.errors import InputError
from audit_core.notice import Notice
from rater_audit.study.propose.names import is_id, name_matches
from rater_audit.text import counted, listed

Frames = dict[str, pd.DataFrame]  # two, by name, with shared columns spelled alike


def guess_key(frames: Frames) -> str:
    """The shared column that best tells rows apart: the visit's id rather than the patient's."""
    left, right = frames.values()

    def merit(title: str) -> tuple[bool, bool, bool, float]:
        shares = [frame[title].nunique() / len(frame) for frame in (left, right)]
        usable = (is_id(title) or max(shares) == 1) and not name_matches(title, "row_number")
        return usable, max(shares) > 0.8, is_id(title), sum(shares)

    shared = [title for title in left if title in right]
    key = max(shared, key=merit, default=None)
    if key is None or not merit(key)[0]:
        raise InputError(
            f"{' and '.join(frames)} share no column that identifies a row"
            + (f", only {listed(shared)}" if shared else "")
            + ". Give the id column the same name in both, or choose the key."
        )
    return key


def join_frames(frames: Frames, key: str) -> tuple[pd.DataFrame, list[str], list[Notice]]:
    """Join by letting each row of the table whose keys repeat more look up its one partner in the other.

    Where neither repeats a key, unmatched rows of both stay. Rows come in the order of the key.
    """
    keys = {name: _keys(frame[key]) for name, frame in frames.items()}
    repeats = {name: int(found.dropna().duplicated().sum()) for name, found in keys.items()}
    other, main = sorted(frames, key=lambda name: (repeats[name], len(frames[name]), name))
    notes = [f"{' and '.join(frames)} were joined on “{key}”."]
    lookup, dropped = _one_row_a_key(frames[other], keys[other], other, key)
    notes += dropped
    found = lookup.index.get_indexer(keys[main].fillna(""))
    if not (found >= 0).any():
        raise InputError(
            f"No value of “{key}” is in both {' and '.join(frames)}. Check that the ids are written alike "
            "(007 and 7 differ), or choose another key."
        )
    spare = lookup[~pd.RangeIndex(len(lookup)).isin(found)]
    if repeats[main]:
        notes.append(f"In {main}, {counted(repeats[main], 'row')} repeat a “{key}”; all were kept.")
    if (found < 0).any():
        notes.append(
            f"In {main}, {counted((found < 0).sum(), 'row')} found no match and were kept with empty cells."
        )
    if len(spare):
        fate = "left out" if repeats[main] else "kept with empty cells"
        notes.append(f"In {other}, {counted(len(spare), 'row')} found no match and were {fate}.")
    joined, notices = frames[main].copy(), []
    partners = lookup.reset_index(drop=True).reindex(found).fillna("").reset_index(drop=True)
    for title in partners.columns.drop(key):
        ours, theirs = joined.get(title), partners[title]
        if ours is None:
            joined[title] = theirs
        elif differ := ((_keys(ours) != _keys(theirs)) & (ours != "") & (theirs != "")).sum():
            joined[f"{title} ({other})"] = theirs
            spare = spare.rename(columns={title: f"{title} ({other})"})
            doubt = f"The tables disagree on “{title}” in {counted(differ, 'row')}; both columns were kept."
            notices.append(Notice("tables_disagree", doubt))
        else:
            joined[title] = ours.mask(ours == "", theirs)
    if len(spare) and not repeats[main]:
        joined = pd.concat([joined, spare], ignore_index=True).fillna("")
    return joined.sort_values(key, kind="stable", ignore_index=True), notes, notices


def _keys(column: pd.Series) -> pd.Series:
    """Ids without case, and without the ".0" that a spreadsheet or a data frame adds. Empty is missing."""
    return column.str.lower().str.replace(r"^(\d+)\.0$", r"\1", regex=True).mask(column == "")


def _one_row_a_key(
    frame: pd.DataFrame, keys: pd.Series, name: str, key: str
) -> tuple[pd.DataFrame, list[str]]:
    """The rows that can be looked up, indexed by key. Rows that disagree under one key cannot."""
    copies = keys.duplicated() & keys.notna()
    if copies.any():
        copies &= frame.assign(**{key: keys}).duplicated()
    clashing = keys.mask(copies).duplicated(keep=False) & keys.notna() & ~copies
    if clashing.mean() > 0.2:
        raise InputError(
            f"“{key}” repeats in both tables ({counted(clashing.sum(), 'row')} of {name}), so rows cannot be "
            "paired. Choose a key that is unique in one of them, such as the visit's id."
        )
    reasons = {
        "are exact copies of another": copies,
        f"share a “{key}” but differ": clashing,
        f"have no “{key}”": keys.isna(),
    }
    notes = [
        f"In {name}, {counted(rows.sum(), 'row')} that {why} were left out."
        for why, rows in reasons.items()
        if rows.any()
    ]
    usable = ~(copies | clashing | keys.isna())
    return frame[usable].set_axis(pd.Index(keys[usable]).rename(None)), notes
