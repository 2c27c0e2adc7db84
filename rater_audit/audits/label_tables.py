"""Loads the labels of drawings. The tables of several scorers are stacked into one, which makes them a panel."""

from collections import Counter
from collections.abc import Sequence
from pathlib import PurePosixPath

import pandas as pd

from audit_core.errors import InputError
from rater_audit.audits.tables import TableOptions, TableSource, load_table, load_tables
from rater_audit.files.spelling import squeeze
from rater_audit.files.table import Table
from rater_audit.study.apply.items import with_totals
from rater_audit.study.apply.scorers import MEMBER
from rater_audit.study.model import Study
from rater_audit.study.propose.labels import sheet_columns
from rater_audit.study.rubrics import TOTAL
from rater_audit.text import listed


def load_labels(sources: Sequence[TableSource], options: TableOptions, study: Study) -> Table:
    """One table as it is. Several are a panel, unless they are two and only one is a scorer's: those are joined.

    `study` holds the rubric, and any columns that the user has named.
    """
    if len(sources) == 1:
        return load_tables(sources, options)
    tables = [with_totals(load_table(source, options), study.rubric) for source in sources]
    if len(tables) == 2 and (
        options.key or not all(sheet_columns(table, study, plainly=True) for table in tables)
    ):
        return load_tables(sources, options)
    return stacked(tables, study)


def stacked(tables: Sequence[Table], study: Study) -> Table:
    """A row for each scorer and drawing. A scorer whom their table does not name is called after its file."""
    frames, seen = [], Counter[str]()
    spellings: dict[str, str] = {}
    for table in tables:
        if not (columns := sheet_columns(table, study)):
            raise InputError(
                f"Cannot tell which columns of {table.name} hold the file names and one scorer's scores. It has "
                f"{listed(table.frame.columns)}. Name the two “file” and “score”, and say whose scores are to be "
                "audited if it holds a model's."
            )
        seen[stem := PurePosixPath(table.name).stem] += 1
        unnamed = stem if seen[stem] == 1 else f"{stem} ({seen[stem]})"
        own = table.frame[columns.scorer].replace("", None) if columns.scorer else None
        # A name that was written once, at the top, holds for the whole sheet.
        if own is not None and own.nunique() == 1:
            unnamed = own.dropna().iloc[0]
        rest = table.frame.drop(columns=[title for title in columns if title])
        rest = rest.rename(columns=lambda title: spellings.setdefault(squeeze(title), title))
        named = {
            "file": table.frame[columns.file],
            MEMBER: unnamed if own is None else own.fillna(unnamed),
            TOTAL: table.frame[columns.score],
        }
        frames.append(pd.DataFrame(named).join(rest.drop(columns=list(named), errors="ignore")))
    notes = [note for table in tables for note in table.notes]
    sources = tuple(source for table in tables for source in table.sources)
    if len({source.sha256 for source in sources}) < len(sources):
        notes.append(
            "Two of the scorers' files are identical. If one is a copy, it overstates their agreement."
        )
    frame = pd.concat(frames, ignore_index=True).fillna("").astype("str")
    return Table(" + ".join(table.name for table in tables), frame, sources, tuple(notes))
