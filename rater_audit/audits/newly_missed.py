"""The cases that a model misses now and did not before. A saved audit holds no case, so this needs their table."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from audit_core.comparison.changes import AuditComparison, MissedCase
from audit_core.errors import InputError
from audit_core.swap.model import ModelAudit
from rater_audit.audits import model
from rater_audit.audits.model_analysis import case_hashes
from rater_audit.audits.model_options import ModelOptions
from rater_audit.audits.pairs import notes_of
from rater_audit.audits.tables import TableSource
from rater_audit.raters.triage.records import write_records
from rater_audit.study.apply.visits import Visits
from rater_audit.study.toml_file import read_study


def with_newly_missed(
    comparison: AuditComparison, tables: Sequence[TableSource] = (), at_hand: Sequence[Visits] = ()
) -> AuditComparison:
    """The comparison with its newly missed cases, the most urgent first, if the cases of both audits can be found.

    They are looked for among `at_hand`, in `tables`, and in the built-in set. Raises InputError if `tables` lack them.
    """
    before, after = comparison.before, comparison.after
    if not (isinstance(before, ModelAudit) and isinstance(after, ModelAudit) and before.scale == after.scale):
        if tables:
            raise InputError("Newly missed cases are listed only for two audits of models, on one scale.")
        return comparison
    earlier, later = (_cases_of(audit, tables, at_hand) for audit in (before, after))
    if earlier is None or later is None:
        if tables:
            audit = before if earlier is None else after
            raise InputError(
                f"The {'earlier' if earlier is None else 'later'} audit read another table: "
                f"{' + '.join(source.name for source in audit.provenance.sources)}. Give that one too, unchanged."
            )
        return comparison
    scale, missed = after.scale, []
    for new, old in comparison.raters.items():
        both = earlier.assign(given=before.scores.positions.raters[old]).merge(
            later.assign(given=after.scores.positions.raters[new]),
            on=["case", "copy"],
            suffixes=("_before", ""),
        )
        columns = (both[name].to_numpy(int) for name in ("reference", "given_before", "given"))
        reference, was, now = map(scale.from_worst, columns)
        rows = np.flatnonzero((was >= 0) & (was <= reference) & ((now < 0) | (now > reference)))
        for case in both.iloc[rows[np.lexsort([-now[rows], reference[rows]])]].to_dict("records"):
            levels = scale.label(
                np.array([case["reference"], case["given_before"], case["given"]], int)
            ).tolist()
            missed.append(MissedCase(new, case["row"], *levels, text=case["text"]))  # type: ignore[misc]
    return replace(comparison, newly_missed=missed)


def _cases_of(
    audit: ModelAudit, tables: Sequence[TableSource], at_hand: Sequence[Visits]
) -> pd.DataFrame | None:
    """The audit's cases in its own order, from the very table that it read; None if that is not among these."""
    positions, read = audit.scores.positions, [source.sha256 for source in audit.provenance.sources]
    for visits in _candidates(audit, tables, at_hand) if positions.table_rows else ():
        if [source.sha256 for source in visits.provenance.sources] == read:
            used = np.isin(np.arange(len(visits.level)) + 1, positions.table_rows)
            text = write_records(visits, used, None, notes_of(visits))
            cases = pd.DataFrame(
                {"case": case_hashes(visits, used), "row": positions.table_rows, "text": text}
            )
            return cases.assign(copy=cases.groupby("case").cumcount(), reference=positions.reference)
    return None


def _candidates(
    audit: ModelAudit, tables: Sequence[TableSource], at_hand: Sequence[Visits]
) -> Iterator[Visits]:
    """Each table alone and then both joined, or else the built-in cases, read by the audit's own study."""
    yield from at_hand
    choices = [[table] for table in tables] + [list(tables)] * (len(tables) == 2)
    for given in [[]] if audit.model_labelled else choices:
        with suppress(InputError):
            options = ModelOptions.of(study=read_study(audit.provenance.study.encode(), "the audit's study"))
            yield model.settle(given, options).ready(options).visits
