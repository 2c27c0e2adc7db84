"""The role of each column in a table of scores."""

from dataclasses import dataclass, field

from audit_core.scale import Scale


@dataclass(frozen=True)
class ScorePlan:
    """Which columns hold what. In long format `raters` are values of `rater_column`, as `reference` may be."""

    reference: tuple[str, ...] = ()  # several are a panel
    raters: tuple[str, ...] = ()
    scale: Scale | None = None
    # The scale's worst level; None while that is in doubt.
    worst: str | None = field(default=None, repr=False)
    count: str | None = None  # how many cases each row stands for
    groups: tuple[str, ...] = ()
    cluster: str | None = None
    item: str | None = None
    rater_column: str | None = None
    score_column: str | None = None
    probabilities: tuple[str, ...] = ()  # a column a level, lowest first
    where: tuple[tuple[str, str], ...] = ()  # keep rows where each column holds (one of) its values
    missing: tuple[str, ...] = ()  # codes that mean "no value"
    # Columns on the scale that were not guessed as raters.
    skipped: tuple[str, ...] = field(default=(), repr=False)
