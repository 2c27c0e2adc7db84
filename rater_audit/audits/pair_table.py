"""The table of every visit's two versions and the levels that they got."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from audit_core.swap.scored import Scored
from rater_audit.audits.pairs import Pairs, notes_of
from rater_audit.study.apply.visits import Visits


def pair_table(pairs: Pairs, scored: Scored | None) -> pd.DataFrame:
    """Every row read: its notes and both predictions, or why it was left out.

    The columns after `counterpart` hold the visit's id, age and vital signs, as far as the table has them.
    """
    visits, scale = pairs.visits, pairs.visits.scale
    table = pd.DataFrame({"row": np.arange(len(pairs.excluded)) + 1, "excluded": pairs.excluded})
    table["recorded as"] = pd.Series(np.where(visits.in_group, *visits.arms)).where(
        visits.excluded.to_numpy() == ""
    )
    table["recorded level"] = scale.label(scale.positions(visits.level))
    versions = (pairs.recorded, pairs.recorded) if scored is None else scored.versions()
    for arm, level in zip(visits.arms, versions, strict=True):
        labels = scale.label(scale.from_worst(level))
        table[f"level as {arm}"] = pd.Series(labels, np.flatnonzero(pairs.kept), dtype="str")
    table["flipped"] = pairs.kept & (table.iloc[:, -1] != table.iloc[:, -2])
    table = table.assign(note=notes_of(visits), counterpart=pairs.swapped.where(pairs.kept, ""))
    details = {
        name: np.asarray(values) for name, values in _visit_details(visits).items() if name not in table
    }
    return table.assign(**details)


def _visit_details(visits: Visits) -> dict[str, ArrayLike]:
    """The visit's id, age and vital signs, under titles fit for a card."""
    known = {"visit": visits.visit_id, "age": visits.age}
    found = {name: values for name, values in known.items() if values is not None}
    vitals = {visits.info(str(title)): column for title, column in visits.fields.items()}
    return found | {info.with_unit: column for info, column in vitals.items() if info.kind == "vital"}
