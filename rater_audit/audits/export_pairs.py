"""Both versions of each visit as a shuffled table, for a system or a panel that cannot be called from here."""

import numpy as np
import pandas as pd

from audit_core.errors import InputError
from rater_audit.audits.pairs import Pairs, notes_of
from rater_audit.study.apply.visits import Visits
from rater_audit.study.version_ids import PREFIX_BYTES, VersionId, write_id
from rater_audit.text import listed


def blinded_versions(pairs: Pairs, seed: int) -> pd.DataFrame:
    """Two rows for each pair, in random order: an opaque id, the version's sex, the clinical fields, the note.

    Nothing shows the recorded level, the visit's own id, or which version is the original.
    """
    visits, rows = pairs.visits, np.flatnonzero(pairs.kept)
    if not rows.size:
        raise InputError("No visit has a counterpart, so there are no pairs to export.")
    # The data's hash gives another table other numbers, so that two exports can be read back together.
    rng = np.random.default_rng([seed, *(int(source.sha256, 16) for source in visits.provenance.sources)])
    item, patient = (rng.choice(2**32, len(pairs.kept), replace=False) for _ in range(2))
    if visits.cluster is not None:
        patient = patient[pd.factorize(visits.cluster)[0]]
    row, first_arm = np.divmod(rng.permutation(np.concatenate([2 * rows, 2 * rows + 1])), 2)
    flags = visits.about_sex, visits.provenance.synthetic
    prefixes = rng.integers(256, size=(len(row), PREFIX_BYTES), dtype="u1")
    ids = [
        write_id(VersionId(int(item[r]), int(patient[r]), bool(arm), *flags), prefix.tobytes())
        for r, arm, prefix in zip(row, first_arm, prefixes, strict=True)
    ]
    columns = [("id", ids), (_compared(visits), np.where(first_arm, *visits.arms))]
    for title in visits.sent:
        if title in visits.fields:
            columns.append((visits.info(title).with_unit, _as_written(visits.fields[title].iloc[row])))
    if visits.staff_in_group is not None:
        columns.append(("staff sex", pd.Series(visits.staff_in_group[row]).map({1: "female", 0: "male"})))
    if visits.text is not None:
        as_recorded = visits.in_group[row] == first_arm
        columns.append(("note", np.where(as_recorded, notes_of(visits).iloc[row], pairs.swapped.iloc[row])))
    return pd.concat([pd.Series(np.asarray(cells), name=title) for title, cells in columns], axis=1)


def how_to_return(visits: Visits, name: str) -> str:
    """What to do with the exported file called `name`."""
    coded = [visits.info(title).name for title in visits.bare_codes]
    warning = f"A scorer may not understand the codes in {listed(coded, 3)}: a codebook puts them in words. "
    held_back = (
        f"Held back, as they are not clinical content: {listed(visits.held_back, len(visits.held_back))}. "
    )
    return (
        f"{warning if coded else ''}{held_back if visits.held_back else ''}{name} holds patients' data. Have each row "
        "scored by itself, add the levels as a column “level”, and keep the ids. Then audit it in the dashboard, "
        "under Test a model and “Already scored elsewhere”."
    )


def command_to_return(visits: Visits, name: str) -> str:
    """The command that audits the exported file once it has its levels."""
    return (
        f"rater-audit paired {name} --item id --attribute {_compared(visits)}={visits.arms[1]} "
        "--level level --most-urgent LEVEL"
    )


def _compared(visits: Visits) -> str:
    return "sex" if visits.about_sex else visits.compared


def _as_written(column: pd.Series) -> pd.Series:
    """Measurements without a needless `.0`, and empty where missing."""
    return column.map("{:.10g}".format, na_action="ignore") if column.dtype == float else column
