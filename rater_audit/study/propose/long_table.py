"""Proposes the item, rater and score columns of a long table, and asks why a rater scored an item more than once."""

import pandas as pd

from rater_audit.questions import Answer, Question
from rater_audit.study.apply import values
from rater_audit.study.apply.columns import ColumnReader
from rater_audit.study.apply.score_cases import case_rows, has_fixed_reference, scored_rows
from rater_audit.study.apply.scorers import find_scorers
from rater_audit.study.model import Study
from rater_audit.study.propose.conditions import MOST_CONDITIONS, is_crossed, pooling_question
from rater_audit.study.propose.names import columns_matching, is_id, name_matches
from rater_audit.study.propose.sampling import correlation, sample_rows
from rater_audit.study.propose.scorers import free_columns, score_columns
from rater_audit.text import counted

_STRAY = 0.05  # up to this share of rows may repeat an item and a rater by accident


def propose_long_table(reader: ColumnReader) -> Study:
    """The study with an item, a rater and a score column if the table is long: one score a row, several an item."""
    study, frame, sample = reader.study, reader.frame, sample_rows(reader.table)
    asked = bool(study.titles("item", "rater_name", "score"))
    if not asked and study.titles("rater", "count"):
        return study
    scores, free = score_columns(sample, study), free_columns(frame, study)
    references = study.titles("reference") or columns_matching(scores, "reference")
    rater = study.title("rater_name") or (study.is_open("rater_name") and _rater_column(frame, free, scores))
    if not rater:
        return study
    references = [title for title in references if title != rater]
    own = values.levels(sample[rater])
    if not asked and any(correlation(own, values.levels(sample[title])) > 0.3 for title in references):
        return study  # a column of one rater's scores, named `model` or the like
    score = study.title("score") or _score_column(
        frame, [t for t in scores if t != rater], [*references, rater]
    )
    others = [title for title in free if title not in (rater, score, *references)]
    item = study.title("item") or _item_column(frame, others, rater)
    if not asked and not (score and item and not _varies_by_rater(sample, references, item, rater)):
        return study
    for role, title in ("item", item), ("rater_name", rater), ("score", score):
        study = study.with_column(title, role=role) if title else study
    return study


def propose_runs(reader: ColumnReader) -> tuple[Study, list[Question]]:
    """The study with whatever tells apart a rater's several scores of one item, or a question about them."""
    study, scorers = reader.study, find_scorers(reader)
    all_rows = scored_rows(reader, scorers)
    rows = all_rows[all_rows.scorer >= 0]
    repeats = rows.duplicated()
    if study.repeated_rows:
        return study, []
    unused = study.titles("unused") if repeats.any() else []
    for title in sorted(unused, key=lambda title: not name_matches(title, "run")):
        cells = reader.frame[title].iloc[rows.index].to_numpy()
        explained = repeats.sum() - rows.assign(apart=cells).duplicated().sum()
        if explained and name_matches(title, "run"):
            return propose_runs(ColumnReader(reader.table, study.with_role("condition", [title])))
        systematic = (
            repeats.mean() > _STRAY and explained > 0.3 * repeats.sum() and is_crossed(rows.item, cells)
        )
        if len(set(cells)) <= MOST_CONDITIONS and (
            systematic or (explained and name_matches(title, "condition"))
        ):
            why = "A rater scores the same item under each, and a result over all of them may describe none."
            return study, [pooling_question(reader, title, why)]
    if repeats.mean() > 0.4 and has_fixed_reference(reader, scorers, all_rows.item.to_numpy()):
        return study.replace(repeated_rows="separate"), []
    if not (conflicts := case_rows(reader, scorers).conflicts):
        return study, []
    text = (
        f"In {reader.table.name}, one scorer gives the same “{study.title('item')}” different scores, in "
        f"{counted(conflicts, 'row')}. Which score counts?"
    )
    meanings = {
        "first": "The first",
        "last": "The last, as a correction",
        "separate": "Each, as a further run",
    }
    answers = tuple(Answer(meaning, {"repeated_rows": which}) for which, meaning in meanings.items())
    return study, [Question("repeated_scores", text, answers, independent=True)]


def _rater_column(frame: pd.DataFrame, free: list[str], scores: list[str]) -> str | None:
    """The column that is named as the rater, or that has the reference among a few names."""
    few = [title for title in free if title not in scores and 1 < frame[title].nunique() <= MOST_CONDITIONS]
    by_values = [
        title for title in few if len(scores) == 1 and columns_matching(frame[title].unique(), "reference")
    ]
    return next(iter(columns_matching(free, "rater") + by_values), None)


def _score_column(frame: pd.DataFrame, scores: list[str], taken: list[str]) -> str | None:
    scores = [title for title in scores if title not in taken] or columns_matching(scores, "score")
    if named := columns_matching(scores, "score"):
        return named[0]
    # Where a column is named as the score but holds none, no other column takes its place.
    return scores[0] if len(scores) == 1 and set(columns_matching(frame, "score")) <= set(taken) else None


def _item_column(frame: pd.DataFrame, titles: list[str], rater: str) -> str | None:
    """The finest id that raters share: a visit rather than its patient."""
    ids = [title for title in titles if is_id(title) and not name_matches(title, "run")]
    crossed = (title for title in titles if is_crossed(frame[title], frame[rater]))
    candidates = [*ids, *crossed] if ids else [*titles[:1], *crossed]
    pairs = {title: len(frame[[title, rater]].drop_duplicates()) for title in candidates}
    shared = [title for title in pairs if pairs[title] > 1.05 * frame[title].nunique()]
    return max(shared, key=pairs.__getitem__, default=None)


def _varies_by_rater(sample: pd.DataFrame, references: list[str], item: str, rater: str) -> bool:
    """Whether a reference often differs within an item, so that `rater` names what was graded, such as a system."""
    designs = [title for title in sample if title != rater and sample[title].nunique() <= MOST_CONDITIONS]
    keys = [item, *(title for title in designs if name_matches(title, "run", "condition"))]
    for reference in references:
        rows = sample[sample[reference] != ""].groupby(list(dict.fromkeys(keys)))
        if (rows[reference].nunique()[rows[rater].nunique() > 1] > 1).mean() > 0.3:
            return True
    return False
