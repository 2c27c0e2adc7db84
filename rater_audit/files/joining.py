"""Join two tables on a key, with no row multiplied and none lost uncounted."""

import pandas as pd

from audit_core.errors import InputError
from rater_audit.files.hints import Hints
from rater_audit.files.spelling import BLANK
from rater_audit.questions import Answer, OpenQuestions, Question
from rater_audit.text import counted, listed

Frames = dict[str, pd.DataFrame]  # two, by name, with shared columns spelled alike


def propose_key(frames: Frames, hints: Hints) -> str:
    """The shared column that best tells rows apart: the visit's id rather than the patient's."""
    left, right = frames.values()

    def merit(title: str) -> tuple[bool, bool, bool, float]:
        shares = [frame[title].nunique() / len(frame) for frame in (left, right)]
        usable = (hints.is_id(title) or max(shares) == 1) and not hints.is_row_number(title)
        return usable, max(shares) > 0.8, hints.is_id(title), sum(shares)

    shared = [title for title in left if title in right]
    key = max(shared, key=merit, default=None)
    if key is None or not merit(key)[0]:
        raise InputError(
            f"{' and '.join(frames)} share no column that identifies a row"
            + (f", only {listed(shared)}" if shared else "")
            + ". Give the id column the same name in both, or choose the key.",
            flag="--key",
        )
    return key


def join_frames(
    frames: Frames, key: str, on_conflict: str | None, hints: Hints
) -> tuple[pd.DataFrame, list[str]]:
    """Let each row of the table whose keys repeat more look up its one partner in the other.

    Unmatched rows of both tables stay. Rows come in the order of the key, and those of one key in their file's order.
    """
    keys = {name: _comparable(frame[key]) for name, frame in frames.items()}
    repeats = {name: int(found[found != ""].duplicated().sum()) for name, found in keys.items()}
    other, main = sorted(frames, key=lambda name: (repeats[name], len(frames[name]), name))
    usable, dropped = _one_row_a_key(frames[other].assign(**{key: keys[other]}), other, key)
    rows = {main: pd.DataFrame({"key": keys[main]}), other: pd.DataFrame({"key": keys[other][usable]})}
    pairs = (
        rows[main]
        .reset_index(names=main)
        .merge(rows[other].reset_index(names=other), "outer", on="key", sort=True, validate="many_to_one")
    )
    if not len(pairs.dropna()):
        raise InputError(
            f"No value of “{key}” is in both {' and '.join(frames)}. Check that the ids are written alike "
            "(007 and 7 differ), or choose another key."
        )
    notes = [f"{' and '.join(frames)} were joined on “{key}”.", *dropped]
    if repeats[main]:
        notes.append(f"In {main}, {counted(repeats[main], 'row')} repeat a “{key}”.")
    for name, partner in ((main, other), (other, main)):
        if alone := pairs[partner].isna().sum():
            notes.append(f"In {name}, {counted(alone, 'row')} found no match and were kept with empty cells.")
    aligned = {name: frames[name].reindex(pairs[name]).fillna("").reset_index(drop=True) for name in frames}
    joined, conflicts = aligned[main].copy(), {}
    for title, theirs in aligned[other].items():
        if (ours := joined.get(title)) is None:
            joined[title] = theirs
        elif not (differ := _differ(ours, theirs)).any() or hints.is_row_number(title):
            joined[title] = _filled_from(ours, theirs)
        elif repeats[main] and (ours.groupby(pairs["key"]).nunique() > 1).mean() > 0.2:
            joined[title], joined[f"{title} ({main})"] = theirs, ours
            notes.append(
                f"“{title}” is from {other}; the changing readings of {main} are in “{title} ({main})”."
            )
        else:
            conflicts[title] = int(differ.sum())
    if conflicts:
        joined, note = _settle_conflicts(joined, aligned, conflicts, on_conflict)
        notes.append(note)
    return joined, notes


def _settle_conflicts(
    joined: pd.DataFrame, aligned: Frames, conflicts: dict[str, int], choice: str | None
) -> tuple[pd.DataFrame, str]:
    """Keep the chosen table's values, or both columns, where the tables disagree. Without a choice, ask."""
    first, second = aligned
    where = ", ".join(f"“{title}” in {counted(rows, 'row')}" for title, rows in conflicts.items())
    text = f"{first} and {second} disagree on {where}."
    if choice is None:
        answers = (
            Answer(f"Those of {first}", {"on_conflict": "first"}),
            Answer(f"Those of {second}", {"on_conflict": "second"}),
            Answer("Both, as two columns that are named after their tables", {"on_conflict": "both"}),
        )
        raise OpenQuestions([Question("tables_disagree", f"{text} Which values are to be used?", answers)])
    if choice == "both":
        apart = {f"{title} ({name})": aligned[name][title] for title in conflicts for name in aligned}
        return joined.drop(columns=list(conflicts)).assign(**apart), f"{text} Both columns were kept."
    chosen, spare = (first, second) if choice == "first" else (second, first)
    for title in conflicts:
        joined[title] = _filled_from(aligned[chosen][title], aligned[spare][title])
    return joined, f"{text} The values of {chosen} were used."


def _comparable(column: pd.Series) -> pd.Series:
    """Values without case, and without the ".0" that a spreadsheet or a data frame adds."""
    return column.str.lower().str.replace(r"^(-?\d+)\.0+$", r"\1", regex=True)


def _differ(ours: pd.Series, theirs: pd.Series) -> pd.Series:
    """The rows in which both columns hold a value, and not the same one."""
    differ = _comparable(ours).ne(_comparable(theirs)) & ~_is_blank(ours) & ~_is_blank(theirs)
    same_number = pd.to_numeric(ours[differ], "coerce").eq(pd.to_numeric(theirs[differ], "coerce"))
    return differ & ~same_number.reindex(differ.index, fill_value=False)


def _filled_from(ours: pd.Series, theirs: pd.Series) -> pd.Series:
    return ours.mask(_is_blank(ours) & (theirs != ""), theirs)


def _is_blank(column: pd.Series) -> pd.Series:
    return column.str.lower().str.fullmatch(BLANK.pattern)


def _one_row_a_key(frame: pd.DataFrame, name: str, key: str) -> tuple[pd.Series, list[str]]:
    """Which rows can be looked up, and notes on the others. Rows that disagree under one key cannot."""
    keyless = frame[key] == ""
    copies = frame.duplicated() & ~keyless if frame[key].duplicated().any() else keyless & False
    clashing = frame[key].mask(copies).duplicated(keep=False) & ~keyless & ~copies
    if clashing.mean() > 0.2:
        raise InputError(
            f"“{key}” repeats in both tables ({counted(clashing.sum(), 'row')} of {name}), so rows cannot be "
            "paired. Choose a key that is unique in one of them, such as the visit's id.",
            flag="--key",
        )
    reasons = {
        "are exact copies of another": copies,
        f"share a “{key}” but differ": clashing,
        f"have no “{key}”": keyless,
    }
    notes = [
        f"In {name}, {counted(rows.sum(), 'row')} that {why} were left out."
        for why, rows in reasons.items()
        if rows.any()
    ]
    return ~(copies | clashing | keyless), notes
