"""Writes a visit out as text for a language model, in words and with units."""

from typing import Any

import numpy as np
import pandas as pd

from audit_core.arrays import Mask
from audit_core.errors import InputError
from audit_core.swap.scored import Version
from rater_audit.raters.triage.pairs import Pairs, notes_of
from rater_audit.text import listed


def require_words(pairs: Pairs) -> None:
    """Raise InputError if a field is codes without labels: a model would answer as if it had understood them."""
    if coded := pairs.visits.bare_codes:
        raise InputError(
            f"A language model cannot read {listed(coded)}: the values are codes, and the file does not say "
            "what they mean. Give a codebook (a CSV with the columns code and label, and optionally column) on "
            "the page or with --codebook, or leave those columns out."
        )


def shown_in_group(pairs: Pairs, arm: Version) -> Mask:
    """Whether each pair's sex field, or the field compared in its place, shows the first of the two arms."""
    return pairs.in_group ^ (arm in ("both", "field"))


def write_records(pairs: Pairs, arm: Version) -> list[str]:
    """One text for each pair, a line a field. The note comes last, so that cutting a record spares the fields.

    Saved replies are keyed by this text, so a change to its form makes users pay for them again.
    """
    visits, kept = pairs.visits, pairs.kept
    lines = []
    if arm != "neutral":
        shown = np.where(shown_in_group(pairs, arm), *visits.arms)
        lines.append(_lines("Patient's sex" if visits.about_sex else visits.compared, shown))
    for title in visits.titles or map(str, visits.fields):
        info, column = (
            visits.info(title),
            visits.sites[title] if title in visits.sites else visits.fields[title],
        )
        lines.append(_lines(info.name, column[kept], info.unit))
    if pairs.staff_in_group is not None:
        sexes = pd.Series(pairs.staff_in_group).map({1: "female", 0: "male"})
        lines.append(_lines("Staff member's sex", sexes))
    notes = {"both": pairs.swapped, "text": pairs.swapped, "neutral": pairs.neutral}.get(
        arm, notes_of(visits)
    )
    lines.append(_lines("Note", notes[kept]))
    return ["\n".join(filter(None, record)) for record in zip(*lines, strict=True)]


def _lines(name: str, values: Any, unit: str = "") -> list[str]:
    """A line for each value, which is empty where the value is missing."""
    ending = f" {unit}" if unit else ""
    return [
        ""
        if value == "" or pd.isna(value)
        else f"{name}: {f'{value:g}' if isinstance(value, float) else value}{ending}"
        for value in values.tolist()
    ]
