"""Proposes which values of an outcome mean that it happened."""

import pandas as pd

from audit_core.arrays import Mask
from rater_audit.study.apply import values
from rater_audit.study.propose.cells import cells_matching
from rater_audit.study.propose.proposal import Proposal
from rater_audit.text import listed

_MOST_VALUES = 25  # of an outcome whose other values are listed in the study
_MOST_ANSWERS = 8


def propose_events(proposal: Proposal, title: str) -> None:
    """Fill in each value of the outcome as an event, no event or unknown, or ask about the rest.

    Beside events that the user names, every other value is none. A value that is new since then is read by its words.
    """
    column, labels = proposal.study.column(title), proposal.labels(title)
    others = values.choices(labels[~proposal.events(title)])
    if column.events and not column.non_events:
        return proposal.change_column(title, non_events=tuple(others) if len(others) <= _MOST_VALUES else ())
    new = values.as_column(value for value in others if value not in column.non_events)
    event, no_event, unknown = _read_words(new, labels)
    events, non_events = (*column.events, *new[event]), (*column.non_events, *new[no_event])
    unclear, missing = new[~(event | no_event | unknown)].tolist(), (*column.missing, *new[unknown])
    if events and not unclear:
        return proposal.change_column(title, events=events, non_events=non_events, missing=missing)
    text = f"The outcome “{title}” holds {proposal.quoted(title)}. Which of them mean that it happened?"
    choices = [events, (*events, *unclear)] if events else []
    choices += [(*events, value) for value in unclear[:_MOST_ANSWERS]]
    answers = {listed(each, 30): {"outcomes": [f"{title}={value}" for value in each]} for each in choices}
    if not (column.show and answers):
        answers = {"The value that you name": {"outcomes": [f"{title}=VALUE"]}}
    proposal.ask(f"outcome_events:{title}", text, answers, independent=True)


def _read_words(distinct: pd.Series, labels: pd.Series) -> tuple[Mask, Mask, Mask]:
    """Which of these values say that the event happened, that it did not, and that it is not known."""
    yes, no = cells_matching(distinct, "yes"), cells_matching(distinct, "no")
    rest = distinct[~(yes | no)]
    says_more = rest.str.contains(r"\d").any() or cells_matching(rest, "event").any()
    if yes.any() and (no.any() or yes.all()) and not (says_more or labels.isin(rest).mean() > 0.5):
        return yes, no, ~(yes | no)
    event = cells_matching(distinct, "surely_event")
    no_event = cells_matching(distinct, "surely_no_event") | no
    is_known_somewhere = bool(no_event.any() or len(distinct) < labels.nunique() - 1)
    return event, no_event, cells_matching(distinct, "unknown") & is_known_somewhere
