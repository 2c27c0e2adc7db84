"""The editor's menus of the columns by which a result is broken down, or its rows are filtered."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from pages.widgets import controls
from pages.widgets.column_rows import ColumnRows
from pages.widgets.draft import Step
from pages.widgets.timeline import timeline_controls
from rater_audit.study.fit import DERIVED
from rater_audit.study.model import Column, Study

# For each fact about a column: its menu's label and help, and the value that a chosen column gets.
_MENUS: dict[str, tuple[str, str, Any]] = {
    "group": ("Compare groups", "Reports each group apart, such as each site.", True),
    "comparator": (
        "Also audit by",
        "Such as race or language. Each group is compared with one that you choose.",
        "",
    ),
    "trend": ("Follow over time by", "A date, a year or a numbered period.", True),
    "keep": ("Keep only rows by", "To audit one site, period or kind of case at a time.", ()),
}
_OFFERED = {"triage": tuple(_MENUS), "paired": ("keep",)}


def breakdowns(rows: ColumnRows) -> None:
    """A menu of columns for each purpose, and under them a menu of values for each chosen column that needs one."""
    study, table = rows.study, rows.settled.table
    derived = [name for name in DERIVED if study.audit == "triage" and not table.find(name)]
    with controls.row("top"):
        facts = _OFFERED.get(study.audit, ("group", "keep"))
        chosen = {fact: _column_menu(rows, fact, [*table.frame, *derived]) for fact in facts}
    with controls.row("top"):
        for title in chosen.get("comparator", ()):
            rows.pick_one(f"Compare {title} with", title, "comparator", "The commonest")
        for title in chosen["keep"]:
            rows.pick_several(f"Keep rows where {title} is", title, "keep")
        if study.audit == "triage" and (chosen["trend"] or study.title("visit_time") or study.change_at):
            timeline_controls(rows.draft, study)


def _column_menu(rows: ColumnRows, fact: str, titles: Sequence[str]) -> tuple[str, ...]:
    """Draw the menu for one fact, and return the columns that have it."""
    choices, (label, help, _) = rows.draft.state.choices, _MENUS[fact]
    # The study has no word for a filter whose values are still to be picked.
    waiting = choices.get("chosen for keep", ()) if fact == "keep" else ()
    unset = getattr(Column(), fact)
    shown = tuple(
        title for title in titles if getattr(rows.study.column(title), fact) != unset or title in waiting
    )

    def changed(chosen: tuple[str, ...]) -> None:
        choices[f"chosen for {fact}"] = chosen
        rows.draft.take(Step(partial(_with_chosen, fact, shown, chosen)))

    binding = controls.showing(f"{fact} {id(choices)}", shown, changed)
    most = 1 if fact == "trend" else None
    controls.menu_of_several(label, titles, binding, help=help, max_selections=most)
    return shown


def _with_chosen(fact: str, before: tuple[str, ...], chosen: tuple[str, ...], study: Study) -> Study:
    for title in (*before, *chosen):
        if (title in before) != (title in chosen):
            value = _MENUS[fact][2] if title in chosen else getattr(Column(), fact)
            study = study.with_column(title, **{fact: value})
    return study
