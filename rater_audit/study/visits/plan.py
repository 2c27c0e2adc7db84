"""The role of each column in a table of visits."""

from dataclasses import dataclass

from audit_core.scale import Scale
from rater_audit.files.table import Table
from rater_audit.study.visits.codebook import Codebook


@dataclass(frozen=True)
class VisitPlan:
    """Column titles by role. `sex` may be any two-valued field; `female` is then the value of interest."""

    level: str | None = None
    sex: str | None = None
    female: str | None = None  # as it stands in the file
    text: str | None = None
    features: tuple[str, ...] = ()  # known at triage
    most_urgent: str | None = None  # an end of the scale, "low" or "high"
    language: str = "en"
    groups: tuple[str, ...] = ()
    cluster: str | None = None  # the patient
    sites: tuple[str, ...] = ()
    staff: tuple[str, ...] = ()
    staff_sex: str | None = None
    staff_female: str | None = None
    swapped_text: str | None = None  # ready-made counterparts of `text`
    scale: Scale | None = None
    missing: tuple[str, ...] = ()  # codes that mean "no value"
    attributes: tuple[tuple[str, str], ...] = ()  # each with its comparator, or "" for the commonest value
    outcomes: tuple[str, ...] = ()  # each COL, or COL=VALUE to say which value is the event
    expert: str | None = None
    weight: str | None = None
    time: str | None = None
    where: tuple[tuple[str, str], ...] = ()
    codebook: Codebook | None = None

    def outcome_values(self, table: Table) -> dict[str, list[str]]:
        """Each outcome's column, with the values named as its event."""
        found: dict[str, list[str]] = {}
        for outcome in self.outcomes:
            name, _, value = (outcome, "", "") if table.find(outcome) else outcome.partition("=")
            found.setdefault(table.find(name) or name, []).extend([value] if value else [])
        return found

    def withheld(self, table: Table) -> set[str | None]:
        """The columns that the emulator must never see."""
        return {*self.outcome_values(table), *map(table.find, filter(None, (self.expert, self.weight)))}

    def taken(self, table: Table) -> set[str | None]:
        """The columns whose role rules out being a feature."""
        single = (self.level, self.sex, self.text, self.swapped_text, self.cluster, self.staff_sex)
        return {*map(table.find, filter(None, (*single, *self.sites, *self.staff))), *self.withheld(table)}
