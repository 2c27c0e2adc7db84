"""Which columns of a labels table hold the file names, the reference scores and the raters' scores."""

import re
from dataclasses import dataclass

import numpy as np

from audit_core.arrays import Mask
from audit_core.errors import InputError
from rater_audit.drawings.file_names import IMAGE_SUFFIX, NHATS
from rater_audit.files.spelling import find, squeeze
from rater_audit.files.table import Table
from rater_audit.study.apply import values
from rater_audit.study.propose.names import is_id, name_matches, words
from rater_audit.text import listed


@dataclass(frozen=True)
class LabelPlan:
    """The roles in a labels table. None means "guess it", and an empty `rater_column` means "wide table".

    In a wide table the reference and the table's raters are columns. In a long table, with one row for each
    drawing and rater, they are values of `rater_column`.
    """

    file_column: str | None = None
    score_column: str | None = None  # in a wide table, another way to name one reference
    rater_column: str | None = None
    reference: tuple[str, ...] | None = None  # several are a panel
    table_raters: tuple[str, ...] | None = None  # their scores are audited


@dataclass(frozen=True, eq=False)
class ScoreCells:
    """Where one scorer's scores lie in the table."""

    column: str
    rows: Mask


def guess_labels(table: Table, chosen: LabelPlan) -> LabelPlan:
    """The plan with the table's own spellings, and guesses for what is open. A doubtful role stays empty."""
    guessed_file = _guess_file_column(table)
    file = table.column(chosen.file_column) if chosen.file_column else guessed_file
    score = table.column(chosen.score_column) if chosen.score_column else None
    rater = _guess_rater_column(table, file, chosen) if chosen.rater_column is None else chosen.rater_column
    rater = table.column(rater) if rater else ""
    offered = scorers(table, rater)
    audited = _spelled(chosen.table_raters, offered, table)
    reference = _spelled(chosen.reference, offered, table)
    if rater:
        score = score or _guess_score_column(table, (file, rater))
        others = [name for name in offered if name not in audited]
        named_so = [
            name for name in others if name_matches(name, "reference")
        ]  # "expert 1", beside a model's rows
        return LabelPlan(file, score, rater, reference or tuple(named_so or others), audited)
    if not reference:
        score = score or _guess_score_column(table, (file, *audited))
    if score and score not in reference:
        reference = (*reference, score)
    return LabelPlan(file, None, "", reference, audited)


def scorers(table: Table, rater_column: str | None) -> list[str]:
    """The names that can be a reference or a rater: the columns, or a long table's raters."""
    return values.choices(table.frame[rater_column]) if rater_column else list(table.frame.columns)


def check_plan(table: Table, plan: LabelPlan) -> None:
    """Raise InputError if a guessed plan lacks a role, or gives two roles to one column."""
    scores = plan.score_column if plan.rater_column else plan.reference
    for found, kind in (plan.file_column, "the file names or ids"), (scores, "the scores"):
        if not found:
            raise InputError(
                f"Cannot tell which column of {table.name} holds {kind}. "
                f"Choose one of {listed(table.frame.columns)}, or name the columns “file” and “score”."
            )
    if not plan.reference:
        raise InputError(
            f"Every rater in {table.name} is to be audited. Leave at least one as the reference."
        )
    if both := set(plan.reference) & set(plan.table_raters or ()):
        raise InputError(f"“{min(both)}” cannot be both a reference and a rater. Choose one role for it.")
    if plan.file_column in {cells.column for cells in score_cells(table, plan).values()}:
        raise InputError(
            f"“{plan.file_column}” cannot hold both the file names and the scores. Choose two columns."
        )


def score_cells(table: Table, plan: LabelPlan) -> dict[str, ScoreCells]:
    """The cells of each reference and each of the table's raters, by name."""
    names = (*(plan.reference or ()), *(plan.table_raters or ()))
    if not (plan.rater_column and plan.score_column):
        return {name: ScoreCells(name, np.ones(len(table.frame), dtype=bool)) for name in names}
    who = values.labels(table.frame[plan.rater_column], absent="").to_numpy()
    return {name: ScoreCells(plan.score_column, who == name) for name in names}


def _spelled(names: tuple[str, ...] | None, offered: list[str], table: Table) -> tuple[str, ...]:
    found = {name: find(name, offered) for name in names or () if name}
    for name, spelling in found.items():
        if spelling is None:
            raise InputError(f"{table.name} has no scores by “{name}”. Choose from {listed(offered)}.")
    return tuple(dict.fromkeys(filter(None, found.values())))


def _guess_file_column(table: Table) -> str | None:
    head = table.frame.head(1000)
    columns = list(head.columns)
    file_word = r"\b(file|filename|fichier|image|img|path|drawing|dessin)\b"
    return _sole_best(
        [c for c in columns if head[c].str.contains(rf"(?i){IMAGE_SUFFIX}(?:#\d+)?$").mean() > 0.5],
        [c for c in columns if re.fullmatch(NHATS["id_column"], squeeze(c))],
        [c for c in columns if re.search(file_word, words(c))],
        [c for c in columns if squeeze(c) == "id"],
        [c for c in columns if is_id(c) and not name_matches(c, "rater")],
        columns[:1] if len(columns) == 2 else [],
    )


def _guess_score_column(table: Table, taken: tuple[str | None, ...]) -> str | None:
    head = table.frame.head(1000)
    others = [c for c in head.columns if c not in taken and not name_matches(c, "id")]
    if nhats := [c for c in others if re.fullmatch(NHATS["score_column"], squeeze(c))]:
        by_people = [c for c in nhats if not re.fullmatch(NHATS["model_score_column"], squeeze(c))]
        rounds = {re.sub(r"\D", "", c) for c in nhats}
        return _sole_best(by_people, nhats) if len(rounds) == 1 else None
    numeric = [c for c in others if np.isfinite(values.levels(head[c])).any()] or others
    return _sole_best(
        [c for c in numeric if name_matches(c, "reference") or squeeze(c) == "score"],
        [c for c in numeric if re.search(r"\b(shulman|cdt|clock|horloge)\b", words(c))],
        [c for c in numeric if name_matches(c, "score")],
        others if len(head.columns) == 2 else [],
    )


def _guess_rater_column(table: Table, file: str | None, chosen: LabelPlan) -> str | None:
    """The column that says who scored, if several people have rows for one drawing."""
    frame = table.frame
    named = (*(chosen.reference or ()), *(chosen.table_raters or ()))
    if file is None or any(find(name, list(frame.columns)) for name in named):
        return None
    candidates = [c for c in frame.columns if c not in (file, chosen.score_column)]
    # "clinician" names a person if it holds words, and a score if it holds numbers.
    people = [
        c
        for c in candidates
        if name_matches(c, "rater") or (name_matches(c, "staff", "reference") and _holds_names(table, c))
    ]
    return _sole_best([c for c in people if frame.groupby(file)[c].nunique().max() > 1])


def _holds_names(table: Table, column: str) -> bool:
    return name_matches(column, "id") or bool(np.isnan(values.levels(table.frame[column])).all())


def _sole_best(*tiers: list[str]) -> str | None:
    """The column of the first tier that has any, or None if that tier has several."""
    first = next((tier for tier in tiers if tier), [])
    return first[0] if len(first) == 1 else None
