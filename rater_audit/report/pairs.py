"""Single pairs of the swap audit, from its pair table. Unlike its other sections, these hold patients' data."""

import difflib
import re

import pandas as pd

from audit_core.swap.results import SwapAudit
from rater_audit.report.blocks import Grid, Section, across
from rater_audit.text import counted

_MOST_SHOWN = 24


def what_pairs_show(audit: SwapAudit) -> str:
    """How far a single pair may be read."""
    caution = "Pairs illustrate the swap; none is evidence about that patient."
    if audit.effect_varies:
        return caution
    return (
        f"{caution} Every pair moves by the same amount, so a level changes only near a boundary between two."
    )


def flipped_pairs(audit: SwapAudit, pairs: pd.DataFrame) -> Section:
    """The first pairs whose level differs between the two versions. The table downloads whole."""
    flipped = pairs[pairs["flipped"]].drop(columns=["flipped", "excluded"])
    shown = flipped.head(_MOST_SHOWN).astype("str").fillna("")
    caption = f"{len(shown):,} of {len(flipped):,}. The CSV holds them all."
    finding = f"The level differs in {counted(len(flipped), 'pair')}. {what_pairs_show(audit)}"
    rows = [across(Grid("Pairs whose level differs", shown, caption, flipped))] if len(shown) else []
    return Section("pairs", "Single pairs", finding, rows, "Pairs")


def marked_changes(note: str, counterpart: str) -> list[list[tuple[str, bool]]]:
    """Each of the two texts in pieces, with whether the piece differs from the other text."""
    one, other = (re.findall(r"\w+|\W", text) for text in (note, counterpart))
    steps = difflib.SequenceMatcher(None, one, other, autojunk=len(one) > 2000).get_opcodes()
    return [
        [("".join(one[a:b]), step != "equal") for step, a, b, _, _ in steps if a < b],
        [("".join(other[a:b]), step != "equal") for step, _, _, a, b in steps if a < b],
    ]
