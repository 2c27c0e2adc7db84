"""Which column is which. Plans are frozen, so that a page can show each guess and replace it."""

from dataclasses import dataclass

from audit_core.scale import Scale


@dataclass(frozen=True)
class ScorePlan:
    """In long format, `raters` are values of `rater_column`, and `reference` is one too, or a column."""

    reference: str | None = None
    raters: tuple[str, ...] = ()
    scale: Scale | None = None
    count: str | None = None  # how many cases each row stands for
    groups: tuple[str, ...] = ()
    cluster: str | None = None
    item: str | None = None
    rater_column: str | None = None
    score_column: str | None = None
    probabilities: tuple[str, ...] = ()  # a column a level, lowest first
    where: tuple[tuple[str, str], ...] = ()  # keep rows where each column holds (one of) its values
    missing: tuple[str, ...] = ()  # codes that mean "no value"


@dataclass(frozen=True)
class VisitPlan:
    """`sex` may be any two-valued field; `female` is then the value of interest."""

    level: str | None = None
    sex: str | None = None
    female: str | None = None  # as it stands in the file
    text: str | None = None
    features: tuple[str, ...] = ()  # known at triage
    most_urgent: str | None = None  # an end of the scale, "low" or "high"
    language: str = "en"
    groups: tuple[str, ...] = ()
    cluster: str | None = None
    staff_sex: str | None = None
    staff_female: str | None = None
    swapped_text: str | None = None  # ready-made counterparts of `text`
    scale: Scale | None = None
    missing: tuple[str, ...] = ()  # codes that mean "no value"
