"""Proposes which values of an outcome mean that it happened."""

import pandas as pd

from audit_core.arrays import Mask
from rater_audit.questions import Answer, Question
from rater_audit.study.apply import values
from rater_audit.study.apply.columns import ColumnReader
from rater_audit.study.model import Study
from rater_audit.study.propose.cells import cells_matching
from rater_audit.text import listed

_MOST_VALUES = 25  # of an outcome whose other values are listed in the study
_MOST_ANSWERS = 8


def propose_events(reader: ColumnReader, title: str) -> tuple[Study, list[Question]]:
    """The study with each value of the outcome as an event, no event or unknown, or a question about the rest.

    Beside events that the user names, every other value is none. A value that is new since then is read by its words.
    """
    study, column, labels = reader.study, reader.study.column(title), reader.labels(title)
    others = values.choices(labels[~reader.events(title)])
    if column.events and not column.non_events:
        return study.with_column(title, non_events=tuple(others) if len(others) <= _MOST_VALUES else ()), []
    new = pd.Series([value for value in others if value not in column.non_events], dtype="str")
    event, no_event, unknown = _read_words(new, labels)
    events, non_events = (*column.events, *new[event]), (*column.non_events, *new[no_event])
    unclear = new[~(event | no_event | unknown)].tolist()
    if events and not unclear:
        return study.with_column(
            title, events=events, non_events=non_events, missing=(*column.missing, *new[unknown])
        ), []
    text = f"The outcome “{title}” holds {reader.quoted(title)}. Which of them mean that it happened?"
    choices = [events, (*events, *unclear)] if events else []
    choices += [(*events, value) for value in unclear[:_MOST_ANSWERS] if len(unclear) > 1 or not events]
    answers = [
        Answer(listed(chosen), {"outcomes": [f"{title}={value}" for value in chosen]}) for chosen in choices
    ]
    if not column.show or not answers:
        answers = [Answer("The value that you name", {"outcomes": [f"{title}=VALUE"]})]
    return study, [Question(f"outcome_events:{title}", text, tuple(answers), independent=True)]


def _read_words(distinct: pd.Series, labels: pd.Series) -> tuple[Mask, Mask, Mask]:
    """Which of these values say that the event happened, that it did not, and that it is not known."""
    yes, no = cells_matching(distinct, "yes"), cells_matching(distinct, "no")
    rest = distinct[~(yes | no)]
    holds_other_answers = (
        labels.isin(rest).mean() > 0.5
        or rest.str.contains(r"\d").any()
        or cells_matching(rest, "event").any()
    )
    if yes.any() and (no.any() or yes.all()) and not holds_other_answers:
        return yes, no, ~(yes | no)
    no_event = cells_matching(distinct, "surely_no_event") | no
    is_known_somewhere = bool(no_event.any() or len(distinct) < labels.nunique() - 1)
    return (
        cells_matching(distinct, "surely_event"),
        no_event,
        cells_matching(distinct, "unknown") & is_known_somewhere,
    )
