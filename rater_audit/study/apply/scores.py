"""Reads a score table as `Ratings`, by its study alone."""

import numpy as np
import pandas as pd

from audit_core.arrays import Floats, Ints
from audit_core.errors import InputError
from audit_core.notice import Notice
from audit_core.pairing import can_serve_as_ids
from audit_core.scale import Scale
from audit_core.scores.ratings import Ratings
from rater_audit.files.table import Table
from rater_audit.study.apply import values
from rater_audit.study.apply.columns import ColumnReader
from rater_audit.study.apply.provenance import provenance_of
from rater_audit.study.apply.score_cases import CaseRows, case_rows, cases_per_row
from rater_audit.study.apply.scorers import (
    Scorer,
    cells_of,
    failed_rows,
    find_scorers,
    model_made_notices,
    notes_on_scorers,
    scorer_names,
    scores_of,
)
from rater_audit.study.apply.worst_end import directed_scale
from rater_audit.study.model import Study
from rater_audit.study.rubrics import rubric_on
from rater_audit.text import counted, listed

MOST_PROBABLE = "most probable level"  # the rater that columns of probabilities make


def read_ratings(table: Table, study: Study) -> Ratings:
    """The scores of each case. Scores outside the scale pass through to the audit, which counts them."""
    reader = ColumnReader(table, study)
    scorers = _required_scorers(reader)
    cases, scale = case_rows(reader, scorers), _required_scale(reader, scorers)
    rubric = rubric_on(scale, study.rubric) if study.rubric else None
    scores = cases.scores(reader, scorers, scale)
    for scorer in filter(lambda scorer: scorer.is_reference, scorers):
        if (scale.positions(scores.panel.get(scorer.name, scores.reference)) < 0).all():
            raise InputError(
                f"No value of “{scorer.name}” in {table.name} is on the scale {scale}. It holds "
                f"{reader.quoted(scorer.column, cells_of(reader, scorer))}. Choose another column or scale."
            )
    notes = [*_notes_on_rows(reader, cases), *notes_on_scorers(reader, scorers)]
    for scorer in scorers:
        cells, missing = cells_of(reader, scorer).rename(scorer.name), reader.missing_codes(scorer.column)
        notes += values.unreadable_note(cells, scores_of(reader, scorer, scale), missing)
    raters, expected = dict(scores.raters), {}
    if study.titles("probability"):
        best, mean = _from_probabilities(reader, scale, notes)
        raters[MOST_PROBABLE], expected[MOST_PROBABLE] = best[cases.first], mean[cases.first]
    cluster = _clusters(reader, cases, notes)
    left_out = int(cases_per_row(reader)[~reader.selected_rows()].sum())
    return Ratings(
        scale,
        scores.reference,
        raters,
        panel=scores.panel,
        expected_levels=expected,
        groups={
            title: cases.by_case(reader.group_labels(title)).replace("", values.NOT_RECORDED)
            for title in study.titles_with("group")
        },
        cluster=cluster,
        ids=_ids(reader, cases),
        details=_details(reader, scorers, cases),
        left_out={"left out by the filter": left_out} if left_out else {},
        notices=model_made_notices(study) + (() if study.worst else (_direction_unknown(scale),)),
        provenance=provenance_of(reader, notes),
        triage=bool(study.triage_levels),
        cutoff=rubric.cutoff if rubric else None,
    )


def _required_scorers(reader: ColumnReader) -> list[Scorer]:
    """The study's references and raters. Raises InputError, asking for any column that it lacks."""
    study, scorers, name = reader.study, find_scorers(reader), reader.table.name
    if study.title("rater_name") and not study.title("score"):
        raise reader.lacking(f"the column of {name} that holds each row's score", "--score-column")
    if not (scorers and scorers[0].is_reference):
        raise reader.lacking(f"the reference in {name}: the scores taken as right", "--reference")
    return scorers


def _required_scale(reader: ColumnReader, scorers: list[Scorer]) -> Scale:
    """The study's scale. Raises InputError if it has none, or if there is nobody to audit on it."""
    if reader.study.scale is None:
        raise InputError(
            f"The scale cannot be told from “{scorers[0].name}” in {reader.table.name}, which holds "
            f"{reader.quoted(scorers[0].column, cells_of(reader, scorers[0]))}. "
            "Give it as 0-5, or list its words from the worst: severe,mild,none.",
            "--scale",
        )
    if len(scorers) == 1 and not reader.study.titles("probability"):
        raise reader.lacking(
            f"at least one rater in {reader.table.name}, or several references as a panel", "--rater"
        )
    return directed_scale(reader.study)


def _notes_on_rows(reader: ColumnReader, cases: CaseRows) -> list[str]:
    study, notes = reader.study, []
    if count := study.title("count"):
        rows = counted(int(reader.selected_rows().sum()), "row")
        notes.append(f"By “{count}”, {rows} stand for {len(cases.first):,} cases.")
    who = study.title("rater_name")
    if who and (nameless := int((scorer_names(reader.frame[who]) == "").sum())):
        notes.append(f"{counted(nameless, 'row')} without a “{who}” gave no score.")
    if cases.repeats:
        which = "last" if study.repeated_rows == "last" else "first"
        notes.append(
            f"Only the {which} score of an item was used: {counted(cases.repeats, 'repeat')} left out."
        )
    if pooled := study.titles("condition"):
        notes.append(f"Rows with different values of {listed(pooled)} are audited together.")
    if skipped := [title for title in study.titles("unused") if study.column(title).reason]:
        notes.append(f"Not taken as raters: {listed(skipped)}. Choose any that is one.")
    return notes


def _clusters(reader: ColumnReader, cases: CaseRows, notes: list[str]) -> Ints | None:
    """Each case's patient or, if the study has none and items were scored in several runs, its item."""
    title = reader.study.title("patient")
    if item := reader.study.title("item"):
        items = values.clusters(cases.by_case(reader.frame[item])).max() + 1
        if items < len(cases.first):
            title = title or item
            notes.append(
                f"Items were scored in several runs. All are audited: {counted(items, 'item')} make "
                f"{len(cases.first):,} cases. A run that a rater lacks counts as unscored, unless it scored each "
                "item once."
            )
    if not title:
        return None
    cluster = values.clusters(cases.by_case(reader.frame[title]))
    notes.append(values.cluster_note(title, cluster))
    return cluster


def _ids(reader: ColumnReader, cases: CaseRows) -> pd.Series | None:
    """Each case's item or patient, or else its value in the first unused column that tells the cases apart."""

    def names_cases(title: str) -> bool:
        cells = cases.by_case(reader.frame[title]).head(2_000)
        return can_serve_as_ids(cells) and not cells.str.fullmatch(r"-?\d*[.,]\d*[1-9]\d*").any()

    study = reader.study
    title = study.title("item") or study.title("patient")
    title = title or next(filter(names_cases, study.titles("unused")), None)
    return values.case_ids(cases.by_case(reader.frame[title])) if title else None


def _details(reader: ColumnReader, scorers: list[Scorer], cases: CaseRows) -> pd.DataFrame:
    """The table with one row a case, for looking at."""
    frame = reader.frame.drop(columns=reader.study.titles("count", "rater_name", "score"))
    details = {str(title): cases.by_case(cells) for title, cells in frame.items()}
    for scorer in scorers if cases.case is not None else ():
        cells = reader.frame[scorer.column].array.take(cases.of_scorer[scorer.name], allow_fill=True)
        details[scorer.name] = pd.Series(cells).fillna("")
    return pd.DataFrame(details)


def _direction_unknown(scale: Scale) -> Notice:
    return Notice(
        "direction_unknown",
        f"It is not known whether {scale.labels[0]} or {scale.labels[-1]} is the worse end, so no clinical cost "
        "is given.",
    )


def _from_probabilities(reader: ColumnReader, scale: Scale, notes: list[str]) -> tuple[Floats, Floats]:
    """Each row's most probable and expected level. A tie goes outward, so as not to fake compression."""
    titles = reader.study.titles("probability")
    if len(titles) != scale.size:
        raise InputError(
            f"The scale {scale} has {scale.size} levels, but {counted(len(titles), 'column')} of "
            "probabilities were chosen. Choose one for each level, lowest first."
        )
    columns = [reader.frame[title] for title in titles]
    shares = np.column_stack([np.where(cells == "", 0, values.numbers(cells)) for cells in columns])
    totals = shares.sum(axis=1)
    whole = 100 if np.mean(totals > 50) > np.mean((totals > 0) & (totals < 2)) else 1
    sound = (shares >= 0).all(axis=1) & (totals >= whole * 0.5) & (totals <= whole * 1.1)
    if unsound := int((~sound & reader.selected_rows()).sum()):
        notes.append(
            f"In {counted(unsound, 'row')}, the probabilities are missing or far from adding up "
            f"to {whole}, so they give no score."
        )
    sound &= ~failed_rows(reader, MOST_PROBABLE)
    levels = np.array(scale.levels, dtype=float)
    outermost_first = np.argsort(-abs(levels - levels.mean()), kind="stable")
    best = levels[outermost_first][shares[:, outermost_first].argmax(axis=1)]
    expected = np.clip(shares @ levels / np.where(sound, totals, np.nan), scale.low, scale.high)
    return np.where(sound, best, np.nan), expected
