"""The pairs whose level moved, with the model's replies. Unlike the audit's other sections, these hold patients' data."""

import pandas as pd

from audit_core.swap.model import ModelAudit
from rater_audit.report.blocks import Section
from rater_audit.report.pairs import first_pairs
from rater_audit.text import counted


def moved_pairs(audit: ModelAudit, replies: pd.DataFrame) -> pd.DataFrame:
    """Each reply whose level differs from its comparator's, or that alone has none; the widest difference first."""
    attributes = next(iter(audit.raters.values())).attributes
    comparator = replies["attribute"].map({name: found.comparator for name, found in attributes.items()})
    replies = replies.assign(place=audit.scale.positions(replies["level"]))
    pairs = replies[comparator.notna() & (replies["value"] != comparator)].merge(
        replies[replies["value"] == comparator],
        on=["rater", "row", "attribute", "repeat"],
        suffixes=("", "_of"),
    )
    pairs = pairs.assign(apart=abs(pairs["level"] - pairs["level_of"])).query("place != place_of")
    pairs = pairs.sort_values("apart", ascending=False, kind="stable")
    columns = {"Model": pairs["rater"], "Row": pairs["row"], "Attribute": pairs["attribute"]}
    for side, suffix in ("Version", ""), ("Comparator", "_of"):
        level = pd.Series(audit.scale.label(pairs[f"place{suffix}"].to_numpy()), pairs.index)
        columns |= {side: pairs[f"value{suffix}"], f"{side} level": level.replace("", "none")}
    for side, suffix in ("Version", ""), ("Comparator", "_of"):
        columns |= {f"{side} reply": pairs[f"reply{suffix}"], f"{side} case": pairs[f"record{suffix}"]}
    return pd.DataFrame(columns).reset_index(drop=True)


def moved_section(audit: ModelAudit, replies: pd.DataFrame) -> Section:
    """The first of those pairs. The table downloads whole."""
    pairs = moved_pairs(audit, replies)
    summary = f"The level differs in {counted(len(pairs), 'pair')}. A single pair can differ by chance."
    rows = first_pairs("The pairs that moved", pairs, only_in_download=["Comparator case"])
    return Section("pairs", "The pairs that moved", summary, rows, "Pairs")
