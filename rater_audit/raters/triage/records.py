"""Writes a visit out as text for a language model, in words and with units."""

from typing import Any

import numpy as np
import pandas as pd

from audit_core.arrays import Mask
from audit_core.errors import InputError
from rater_audit.study.visits.visits import Visits
from rater_audit.text import listed


def require_words(visits: Visits) -> None:
    """Raise InputError if a field is codes without labels: a model would answer as if it had understood them."""
    if coded := visits.bare_codes:
        raise InputError(
            f"A language model cannot read {listed(coded)}: the values are codes, and the file does not say "
            "what they mean. Give a codebook (a CSV with the columns code and label, and optionally column), "
            "or leave those columns out.",
            flag="--codebook",
        )


def write_records(visits: Visits, rows: Mask, in_group: Mask | None, notes: pd.Series) -> list[str]:
    """One text for each of `rows`, a line a field. The note comes last, so that cutting a record spares the fields.

    `in_group` is the sex to show for each, or None to show none. `notes` has an entry for every row read.
    Saved replies are keyed by this text, so a change to its form makes users pay for them again.
    """
    lines = []
    if in_group is not None:
        shown = np.where(in_group, *visits.arms)
        lines.append(_lines("Patient's sex" if visits.about_sex else visits.compared, shown))
    for title in visits.titles or map(str, visits.fields):
        info, column = (
            visits.info(title),
            visits.sites[title] if title in visits.sites else visits.fields[title],
        )
        lines.append(_lines(info.name, column[rows], info.unit))
    if visits.staff_in_group is not None:
        sexes = pd.Series(visits.staff_in_group[rows]).map({1: "female", 0: "male"})
        lines.append(_lines("Staff member's sex", sexes))
    lines.append(_lines("Note", notes[rows]))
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
