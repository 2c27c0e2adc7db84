"""Asks about a column, such as a model or a prompt, under whose values the rows may be separate experiments."""

from copy import copy

from rater_audit.questions import Answers
from rater_audit.study.apply import values
from rater_audit.study.propose.columns import describe_columns
from rater_audit.study.propose.proposal import Proposal

MOST_CONDITIONS = 50
_MOST_OFFERED = 15


def ask_about_pooling(
    proposal: Proposal, title: str, why: str, apart: Answers, code: str = "pooled_conditions"
) -> None:
    """Ask whether a column's values are audited `apart`, together or one alone. Hidden values are not offered."""
    trial = copy(proposal)
    trial.give_role("condition", [title])
    describe_columns(trial, [title])
    offered = values.choices(trial.labels(title)) if trial.study.column(title).show else []
    alone = {f"Audit “{value}” alone": {"where": {title: value}} for value in offered[:_MOST_OFFERED]}
    text = f"The rows have several values of “{title}”: {trial.quoted(title)}. {why}"
    answers = {**apart, "Audit them together": {"pool": [title]}, **alone}
    proposal.ask(f"{code}:{title}", text, answers, independent=True)
