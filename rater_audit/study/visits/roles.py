"""Checks the roles that a plan gives to the columns of a triage table."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from audit_core.errors import InputError
from rater_audit.rewrite import LANGUAGES
from rater_audit.study.visits.codebook import ColumnReader
from rater_audit.study.visits.groups import group_title
from rater_audit.study.visits.plan import VisitPlan
from rater_audit.text import listed


def resolved(reader: ColumnReader, plan: VisitPlan, notes: list[str]) -> VisitPlan:
    """The plan with the table's own spellings, checked for gaps and for columns with two roles."""
    table, layout = reader.table, reader.layout
    for chosen, what in ((plan.level, "the triage level"), (plan.sex, "the patient's sex")):
        if not chosen:
            partner = (
                f" {layout.name} needs its tables {listed(layout.tables)} together." if layout.tables else ""
            )
            raise InputError(
                f"Choose the column of {table.name} that holds {what}, or add the table that does.{partner} "
                f"Its columns are {listed(table.frame.columns, 30)}."
            )
    if plan.language not in LANGUAGES:
        known = " or ".join(f"{name.title()} ({code})" for code, name in LANGUAGES.items())
        raise InputError(f"Notes can be in {known}, not “{plan.language}”.")
    if plan.swapped_text and not plan.text:
        raise InputError(f"Choose the column of notes that “{plan.swapped_text}” is the counterpart of.")

    def columns(chosen: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(map(table.column, chosen)))

    roles = ("level", "sex", "text", "swapped_text", "staff_sex", "expert", "weight")
    single: dict[str, Any] = {
        role: table.column(getattr(plan, role)) for role in roles if getattr(plan, role)
    }
    sites = columns(plan.sites)
    staff = tuple(title for title in columns(plan.staff) if title not in sites)
    titles = [*single.values(), *sites, *staff, *map(table.column, plan.outcome_values(table))]
    require_one_role_each(titles)
    if single["level"] in columns(plan.features):
        raise InputError(f"“{single['level']}” is the level to be learned, so it cannot also be a feature.")
    if withheld := [title for title in columns(plan.features) if title in plan.withheld(table)]:
        notes.append(
            f"An outcome, an expert's level or a weight is never a feature, so {listed(withheld)} is not one."
        )
    if scattered := [t for t in (*sites, *staff) if table.frame[t].nunique() > max(20, len(table.frame) / 2)]:
        raise InputError(
            f"“{scattered[0]}” differs in most rows, so it names no site or staff. Is it a patient id?"
        )
    return replace(
        plan,
        features=tuple(title for title in columns(plan.features) if title not in titles),
        groups=tuple(group_title(table, name) for name in plan.groups),
        attributes=tuple((group_title(table, name), value.strip()) for name, value in plan.attributes),
        where=tuple((group_title(table, name), value.strip()) for name, value in plan.where),
        cluster=table.column(plan.cluster) if plan.cluster else None,
        time=table.column(plan.time) if plan.time else None,
        sites=sites,
        staff=staff,
        **single,
    )


def require_one_role_each(titles: Sequence[str | None]) -> None:
    if twice := [title for title in titles if titles.count(title) > 1]:
        raise InputError(f"“{twice[0]}” is chosen for two roles. Choose a different column for each.")
