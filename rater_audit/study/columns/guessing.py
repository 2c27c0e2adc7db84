"""Guesses that score tables and triage tables share."""

from dataclasses import fields
from typing import Any

import numpy as np
import pandas as pd

from audit_core.notice import Notice
from audit_core.scale import Scale


def given(known: dict[str, Any]) -> dict[str, Any]:
    """The options that were given (not None), with lists as tuples and the scale parsed."""
    chosen: dict[str, Any] = {
        key: tuple(v) if isinstance(v, list) else v for key, v in known.items() if v is not None
    }
    if isinstance(chosen.get("scale"), str):
        chosen["scale"] = Scale.parse(chosen["scale"])
    return chosen


def cluster_note(column: pd.Series, cluster: np.ndarray) -> str:
    """A sentence on how many clusters the rows form."""
    return (
        f"Rows with the same “{column.name}” are not counted as independent: "
        f"{len(cluster):,} rows form {cluster.max() + 1:,} clusters."
    )


def rounded_ids(column: pd.Series) -> list[Notice]:
    """A notice if a spreadsheet has rounded a cluster column's long ids."""
    if not column.head(1_000).str.fullmatch(r"\d\.\d{1,5}[eE]\+\d\d").any():
        return []
    text = f"A spreadsheet has rounded these ids in “{column.name}”, as in 1.23457E+11, so different patients may be merged."
    return [Notice("rounded_ids", text)]


def plan_settings(plan: Any) -> dict[str, str]:
    """A plan's choices as text, for a report. "(none)" is kept for a text or cluster, which a repeat might guess."""

    def text(choice: object) -> str:
        if isinstance(choice, tuple):
            return ", ".join(" = ".join(part) if isinstance(part, tuple) else part for part in choice)
        return choice.written if isinstance(choice, Scale) else str(choice or "(none)")

    choices = {
        field.name.replace("_", " "): getattr(plan, field.name) for field in fields(plan) if field.repr
    }
    return {what: text(choice) for what, choice in choices.items() if choice or what in ("text", "cluster")}
