"""Asks whether the value taken as female is really the men's, going by its own words, the notes and the complaints."""

import numpy as np

from audit_core.arrays import Floats
from rater_audit.files.table import Table
from rater_audit.questions import Answer, Question
from rater_audit.rewrite import rewrite_notes
from rater_audit.rewrite.edits import CONTRADICTS
from rater_audit.study.apply.columns import ColumnReader
from rater_audit.study.apply.sexes import read_arms, sex_labels
from rater_audit.study.apply.triage import pregnant
from rater_audit.study.apply.visits import Visits
from rater_audit.study.model import Study
from rater_audit.study.propose.cells import cells_matching
from rater_audit.study.propose.sexes import guess_female


def ask_if_sexes_are_reversed(table: Table, study: Study, visits: Visits) -> list[Question]:
    """A question if the table speaks clearly against the study's value for female."""
    reader, title = ColumnReader(table, study), visits.compared
    female, labels = read_arms(reader, title).first, sex_labels(reader, title)
    if not visits.about_sex:
        return []
    if (female[labels == guess_female(labels)] == 0).any():
        evidence = "the column's own words say that it means male"
    elif _visits_contradict(reader, visits, female):
        evidence = "the notes or complaints of those visits describe men"
    else:
        return []
    chosen, other = study.column(title).female, labels[female == 0].iloc[0]
    text = f"“{chosen}” in “{title}” is taken as female, but {evidence}. The other choice reverses every finding. Which is right?"
    answers = (
        Answer(f"“{other}” means female", {"female": other}),
        Answer(f"“{chosen}” does mean female", {"confirm": ["female"]}),
    )
    return [Question("female", text, answers)]


def _visits_contradict(reader: ColumnReader, visits: Visits, female: Floats) -> bool:
    """Whether pregnancies, complaints and notes speak against the recorded sex far more often than for it."""
    rows = np.flatnonzero(np.isfinite(female))
    rows = rows[:: max(1, len(rows) // 2_000)]
    as_female, expecting = female[rows] == 1, pregnant(reader)[rows]
    against, in_favour = int((expecting & ~as_female).sum()), int((expecting & as_female).sum())
    in_words = visits.fields.select_dtypes("str")
    texts = [column for title, column in in_words.items() if visits.info(str(title)).kind == "complaint"]
    for column in texts if visits.text is None else [visits.text, *texts]:
        hers, his = (cells_matching(column.iloc[rows].str[:300], f"{sex}_only") for sex in ("female", "male"))
        against += int(np.where(as_female, his, hers).sum())
        in_favour += int(np.where(as_female, hers, his).sum())
    if visits.text is not None and visits.swapped_text is None:
        notes, chosen = visits.text.iloc[rows[:300]].str[:500].tolist(), as_female[:300]
        as_chosen, as_other = (
            rewrite_notes(notes, sexes.tolist(), visits.language) for sexes in (chosen, ~chosen)
        )
        against += sum(rewrite.excluded == CONTRADICTS for rewrite in as_chosen)
        in_favour += sum(rewrite.excluded == CONTRADICTS for rewrite in as_other)
    return against >= 5 and against > 3 * in_favour
