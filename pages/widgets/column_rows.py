"""The editor's rows: each column with sample values, its role in plain words, and the values that the role needs."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from pages.widgets import controls
from pages.widgets.blocks import write_text
from pages.widgets.draft import Draft
from pages.widgets.note_box import LANGUAGE_NAMES
from rater_audit.audits.settle import Settled
from rater_audit.study.model import Column, Study
from rater_audit.study.roles import ROLES, SHARED_ROLES, Role
from rater_audit.text import counted

ON_A_PAGE = 15
NAME_WIDTH = 330  # with it, a whole row just fits a tablet
_MENU_WIDTH = 270  # with its button, a role's menu just fits a phone
_LATER = "later"  # in a triage table's menu of roles: unused, and known to be recorded after the decision
_KNOWN_AT_TRIAGE = ("feature", "note", "site", "staff")
_FOLLOW_FROM_THE_ROLE = ("kind", "topic", "female", "events", "non_events", "references", "raters")
_SCORES = ("reference", "rater", "score", "level", "expert", "probability", "count")
_KINDS = {
    "number": "Numbers",
    "category": "Categories",
    "text": "Free text",
    "date": "Dates",
    "birth_date": "Dates of birth",
    "pressure": "Blood pressures, as 120/80",
    "id": "Ids",
}


@dataclass(frozen=True)
class ColumnRows:
    """Draws the rows. `values_of` gives the values to pick from, for a column and one fact about it."""

    draft: Draft
    settled: Settled[Any]
    values_of: Callable[[str, str], list[str]]

    @property
    def study(self) -> Study:
        return self.settled.study

    def draw(self) -> None:
        """One page of rows, with a search box if there are more."""
        titles = self._in_order()
        used = sum(self.study.column(title).role not in (None, "unused") for title in titles)
        of_all = f"{used:,} of {counted(len(titles), 'column')}"
        with controls.row("center"):
            write_text(f"Check what each column means. The audit uses {of_all}.", "title")
            titles = self._searched(titles) if len(titles) > ON_A_PAGE else titles
        rows = st.container(gap=None)
        for number, title in enumerate(titles[controls.page_of(len(titles), ON_A_PAGE, "columns")]):
            with rows.container(key=f"row-{number}", gap="xsmall"):
                self._row(title)
        if not titles:
            write_text("No column has such a name.", "aside")

    def pick_one(self, label: str, title: str, fact: str, placeholder: str = "Choose") -> None:
        """A menu of a column's values, for one fact about it."""
        chosen = getattr(self.study.column(title), fact) or None
        offered = self._worded(title, filter(None, [chosen, *self.values_of(title, fact)]))
        binding = self.draft.column_control(title, fact, chosen)
        controls.menu(label, offered, binding, placeholder=placeholder, width=_MENU_WIDTH)

    def pick_several(
        self, label: str, title: str, fact: str, placeholder: str = "Choose", **resets: Any
    ) -> None:
        """As `pick_one`, for a fact that may have several values."""
        chosen = getattr(self.study.column(title), fact) or ()
        offered = self._worded(title, [*chosen, *self.values_of(title, fact)])
        binding = self.draft.column_control(title, fact, chosen, **resets)
        controls.menu_of_several(label, offered, binding, placeholder=placeholder, accept_new_options=True)

    def _worded(self, title: str, values: Iterable[str]) -> dict[str, str]:
        """Each code with its meaning, if that is known: "1 = Female"."""
        labels = self.study.column(title).labels
        return {
            value: f"{value} = {labels[value]}" if value in labels else value or "(empty)" for value in values
        }

    def _searched(self, titles: list[str]) -> list[str]:
        label, binding = "Find a column", controls.persisted_widget(self.draft.state.choices, "search", "")
        typed = st.text_input(
            label, placeholder=label, label_visibility="collapsed", width=_MENU_WIDTH, **binding
        )
        wanted = typed.casefold().strip()
        return [title for title in titles if wanted in f"{title} {self.study.column(title).name}".casefold()]

    def _in_order(self) -> list[str]:
        """The columns that matter most come first. The order is fixed for a table, so that an edit moves no row."""
        choices, table, roles = self.draft.state.choices, self.settled.table, list(ROLES[self.study.audit])

        def place(title: str) -> tuple[bool, bool, int]:
            role = self.study.column(title).role or "unused"
            return role == "unused", role == "feature", roles.index(role) if role in roles else 0

        if choices.get("ordered table") is not table:
            choices |= {"ordered table": table, "order": sorted(table.frame, key=place)}
        return list(choices["order"])

    def _row(self, title: str) -> None:
        choices, column = self.draft.state.choices, self.study.column(title)
        is_open = choices.get("open column") == title
        with controls.row(gap="xsmall"):
            with st.container(gap=None, width=NAME_WIDTH):
                is_new = self.settled.fit and title in self.settled.fit.new
                is_renamed = column.name.casefold() not in ("", title.casefold())
                write_text(f"{title} ({column.name})" if is_renamed else title, "title")
                write_text(self._samples(title), "aside")
                if remarks := ["New since the study was written."] * bool(is_new) + _remarks(column):
                    write_text(" ".join(remarks), "remark")
            self._role_menu(title)
            toggle = partial(choices.update, {"open column": None if is_open else title})
            st.button(
                "Less" if is_open else "More", f"more of {title}", on_click=toggle, type="tertiary", width=44
            )
            self._values_of_role(title)
        if is_open:
            with controls.row(border=True):
                self._details(title)

    def _samples(self, title: str) -> str:
        cells = self.settled.table.frame[title]
        spread = cells.iloc[:: 1 + len(cells) // 2000]
        found = spread[spread != ""].unique()
        shown = sorted(found) if len(found) <= 6 else list(found[:6])
        shown = shown[:1] if shown and len(shown[0]) > 40 else shown
        worded = self._worded(title, shown).values()
        text = " · ".join(value if len(value) <= 80 else f"{value[:80]}…" for value in worded)
        return text + (" · …" if len(found) > len(shown) else "") or "(no values seen)"

    def _role_menu(self, title: str) -> None:
        column = self.study.column(title)
        roles = {str(role): text for role, text in ROLES[self.study.audit].items()}
        role: str = column.role or "unused"
        if self.study.audit == "triage":
            roles[_LATER] = "Recorded later, so not used"
            role = _LATER if role == "unused" and column.timing == "later" else role
        binding = self.draft.control(f"role of {title}", role, partial(_with_role, self.study, title))
        controls.menu(f"Role of {title}", roles, binding, label_visibility="collapsed", width=_MENU_WIDTH)

    def _values_of_role(self, title: str) -> None:
        role = self.study.column(title).role
        if role in ("sex", "staff_sex"):
            self.pick_one(f"Value of {title} that means female", title, "female")
        elif role in ("outcome", "failed", "pregnancy"):
            self.pick_several(f"Values of {title} that mean yes", title, "events", non_events=())
        elif role == "attribute":
            self.pick_one(f"Compare {title} with", title, "comparator", "The commonest")
        elif role == "rater_name":
            self.pick_several("Whose scores are taken as right", title, "references", raters=None)
            by_default = "All others" if self.study.audit == "scores" else "Nobody's"
            self.pick_several("Whose scores to audit", title, "raters", by_default)
        elif role == "note":
            language = self.study.language or "en"
            binding = self.draft.control(
                "language", language, lambda study, code: study.replace(language=code)
            )
            controls.menu("Language of the notes", LANGUAGE_NAMES, binding, width=_MENU_WIDTH)

    def _details(self, title: str) -> None:
        """The facts about a column that seldom need changing."""
        column, control = self.study.column(title), partial(self.draft.column_control, title)
        if self.study.audit in ("triage", "model"):
            st.text_input("Name in reports and prompts", placeholder=title, **control("name", column.name))
        self.pick_several("Values that mean “missing”", title, "missing", "Choose or type")
        if column.kind and column.role != "note":
            controls.menu("Read as", _KINDS, control("kind", column.kind))
        with st.container(gap="xxsmall", width="content"):
            if column.role not in (*_SCORES, "note", "swapped_note"):
                st.checkbox("Reports may show its values", **control("show", bool(column.show)))
            if column.role in ("feature", "site"):
                st.checkbox("May go to a model or into an export", **control("send", bool(column.send)))


def _remarks(column: Column) -> list[str]:
    """What else a column is used for, why it is not used, or what is held back of it."""
    is_compared = column.group or (column.comparator is not None and column.role != "attribute")
    names_groups = is_compared or column.role in ("site", "scorer", "by", "attribute")
    is_numbered = names_groups and not column.show and column.kind not in ("number", "date", "birth_date")
    remarks = {
        f"Left out: {column.reason}.": column.reason and column.role == "unused",
        "Its groups are compared.": is_compared,
        "The gap is followed over it.": column.trend,
        "It filters the rows.": column.keep,
        "Held back from models and exports.": column.send is False,
        "Reports show numbers in place of its values.": is_numbered,
    }
    return [text for text, applies in remarks.items() if applies]


def _with_role(shown: Study, title: str, study: Study, chosen: Any) -> Study:
    """The user's study with a new role for this column. `shown` is the proposal in which they chose it."""
    role: Role = "unused" if chosen == _LATER else chosen
    before = shown.column(title).role
    facts = {fact: getattr(Column(), fact) for fact in _FOLLOW_FROM_THE_ROLE}
    # A column that was released in one role is judged anew in another. One that was held back stays so.
    facts |= {fact: None for fact in ("send", "show") if getattr(study.column(title), fact)}
    if study.audit == "triage":
        facts["timing"] = "triage" if role in _KNOWN_AT_TRIAGE else _LATER if chosen == _LATER else None
    if before == "attribute":
        facts["comparator"] = None
    if "level" in (role, before):
        study = study.without_scale()
    # The proposer would take one named rater or site for the only one, so those that it had proposed are named too.
    alike = shown.titles(role) if role in SHARED_ROLES - {"unused", "feature"} else []
    return study.with_role(role, [*alike, title]).with_column(title, **facts)
