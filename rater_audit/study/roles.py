"""The roles that a column can have in each audit, and what each means in plain words."""

from typing import Literal, TypeAlias

AuditName: TypeAlias = Literal["scores", "clocks", "triage", "paired"]
Role: TypeAlias = Literal[
    "attribute",
    "by",
    "condition",
    "count",
    "expert",
    "failed",
    "feature",
    "file",
    "item",
    "level",
    "note",
    "outcome",
    "patient",
    "pregnancy",
    "probability",
    "rater",
    "rater_name",
    "reference",
    "score",
    "scorer",
    "sex",
    "site",
    "staff",
    "staff_sex",
    "swapped_note",
    "unused",
    "visit",
    "visit_time",
    "weight",
    "weight_cluster",
]

_OF_SCORES: dict[Role, str] = {
    "reference": "Scores taken as right",
    "rater": "Scores to audit",
    "rater_name": "Who gave the score in this row",
    "score": "The score in this row",
    "failed": "Marks a rating that failed",
    "patient": "Patient, whose rows belong together",
    "unused": "Not used",
}
ROLES: dict[AuditName, dict[Role, str]] = {
    "scores": {
        **_OF_SCORES,
        "item": "What was scored",
        "condition": "A run, prompt or question, audited together",
        "count": "How many cases the row stands for",
        "probability": "A rater's probability for one level",
    },
    "clocks": {"file": "The drawing's file name", **_OF_SCORES},
    "triage": {
        "level": "The triage level",
        "sex": "The patient's sex",
        "feature": "Known at triage",
        "note": "The triage note",
        "swapped_note": "The note, rewritten for the other sex",
        "site": "Hospital or site",
        "staff": "Who gave the level",
        "staff_sex": "The sex of whoever gave the level",
        "patient": "Patient id",
        "visit": "Visit id",
        "visit_time": "When the visit began",
        "pregnancy": "Marks a pregnancy",
        "expert": "An expert's level",
        "outcome": "An outcome to compare",
        "weight": "Survey weight",
        "weight_cluster": "The survey's cluster",
        "unused": "Not used",
    },
    "paired": {
        "item": "The case that each row is a version of",
        "attribute": "What differs between the versions",
        "level": "The level given",
        "scorer": "Who gave the level",
        "by": "A model or prompt, each audited apart",
        "condition": "A model or prompt, audited together",
        "patient": "Patient, whose cases belong together",
        "unused": "Not used",
    },
}
# Each other role belongs to one column at most.
SHARED_ROLES: frozenset[Role] = frozenset(
    {
        "attribute",
        "condition",
        "failed",
        "feature",
        "outcome",
        "pregnancy",
        "probability",
        "rater",
        "reference",
        "site",
        "staff",
        "unused",
    }
)
