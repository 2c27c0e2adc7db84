"""Single pairs of the swap audit, from its pair table. Unlike its other sections, these hold patients' data."""

import difflib
import re
from collections.abc import Sequence

import pandas as pd

from audit_core.swap.results import SwapAudit
from rater_audit.report.blocks import Grid, Row, Section, across
from rater_audit.text import counted

_MOST_SHOWN = 24


def what_pairs_show(audit: SwapAudit) -> str:
    """How far a single pair may be read."""
    if audit.is_about_a_model:
        return "Pairs illustrate the swap; none is evidence about that patient."
    return "Pairs illustrate the swap. Records cannot show which patients a gap affected, or how many."


def single_pairs(audit: SwapAudit, pairs: pd.DataFrame) -> Section:
    """The first pairs whose level a prompted model changed, or else whose note differs. The table downloads whole."""
    if audit.is_about_a_model:
        what, chosen = "level", pairs[pairs["flipped"]]
    else:
        what, chosen = "note", pairs[(pairs["excluded"] == "") & (pairs["note"] != pairs["counterpart"])]
        chosen = chosen.drop(columns=[f"level as {arm}" for arm in audit.arms])
    chosen = chosen.drop(columns=["flipped", "excluded"])
    summary = f"The {what} differs in {counted(len(chosen), 'pair')}. {what_pairs_show(audit)}"
    return Section(
        "pairs", "Single pairs", summary, first_pairs(f"Pairs whose {what} differs", chosen), "Pairs"
    )


def first_pairs(title: str, pairs: pd.DataFrame, only_in_download: Sequence[str] = ()) -> list[Row]:
    """A table of the first of these pairs, which downloads whole; nothing if there are none."""
    shown = pairs.head(_MOST_SHOWN).drop(columns=list(only_in_download)).astype("str").fillna("")
    caption = f"{len(shown):,} of {len(pairs):,}. The CSV holds them all."
    return [across(Grid(title, shown, caption, pairs))] if len(pairs) else []


def marked_changes(note: str, counterpart: str) -> list[list[tuple[str, bool]]]:
    """Each of the two texts in pieces, with whether the piece differs from the other text."""
    one, other = (re.findall(r"\w+|\W", text) for text in (note, counterpart))
    steps = difflib.SequenceMatcher(None, one, other, autojunk=len(one) > 2000).get_opcodes()
    return [
        [("".join(one[a:b]), step != "equal") for step, a, b, _, _ in steps if a < b],
        [("".join(other[a:b]), step != "equal") for step, _, _, a, b in steps if a < b],
    ]
