"""The editor's rows: each column with sample values, its role in plain words, and the values that the role needs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import streamlit as st

from pages.widgets import controls
from pages.widgets.blocks import escape_markdown, write_text
from pages.widgets.draft import Draft
from rater_audit.audits.settle import Settled
from rater_audit.rewrite import LANGUAGES
from rater_audit.study.model import Column, Study
from rater_audit.study.roles import ROLES, SHARED_ROLES
from rater_audit.text import counted

ON_A_PAGE = 15
_LATER = "later"  # in a triage table's menu of roles: unused, and known to be recorded after the decision
_KNOWN_AT_TRIAGE = ("feature", "note", "site", "staff")
_FOLLOW_FROM_THE_ROLE = (
    "kind",
    "topic",
    "female",
    "events",
    "non_events",
    "references",
    "raters",
    "send",
    "show",
)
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
        with st.container(horizontal=True, vertical_alignment="center"):
            write_text(
                f"Check what each column means. The audit uses {used:,} of {counted(len(titles), 'column')}.",
                "title",
            )
            if len(titles) > ON_A_PAGE:
                binding = controls.persisted_widget(self.draft.state.choices, "search", "")
                wanted = (
                    st.text_input(
                        "Find a column",
                        placeholder="Find a column",
                        label_visibility="collapsed",
                        width=260,
                        **binding,
                    )
                    .casefold()
                    .strip()
                )
                titles = [
                    title
                    for title in titles
                    if wanted in f"{title} {self.study.display_name(title)}".casefold()
                ]
        rows = st.container(gap=None)
        page = controls.page_of(len(titles), ON_A_PAGE, f"columns {id(self.settled.table)}")
        with rows:
            for number, title in enumerate(titles[page]):
                with st.container(key=f"row-{number}", gap="xsmall"):
                    self._row(title)
            if not titles:
                write_text("No column has such a name.", "aside")

    def pick_one(self, label: str, title: str, fact: str, placeholder: str = "Choose") -> None:
        """A menu of a column's values, for one fact about it."""
        chosen = getattr(self.study.column(title), fact) or None
        labels = self.study.column(title).labels
        offered = [value for value in self.values_of(title, fact) if value != labels.get(chosen or "")]
        st.selectbox(
            escape_markdown(label),
            list(dict.fromkeys(filter(None, [chosen, *offered]))),
            index=None if chosen is None else 0,
            format_func=lambda value: labels.get(value, value),
            placeholder=placeholder,
            width=270,
            **self.draft.column_control(title, fact, chosen),
        )

    def pick_several(self, label: str, title: str, fact: str, **resets: Any) -> None:
        """As `pick_one`, for a fact that may have several values."""
        chosen = getattr(self.study.column(title), fact) or ()
        st.multiselect(
            escape_markdown(label),
            list(dict.fromkeys([*chosen, *self.values_of(title, fact)])),
            placeholder="Choose",
            accept_new_options=True,
            select_all=False,
            wrap=True,
            **self.draft.column_control(title, fact, chosen, **resets),
        )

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
        with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
            with st.container(gap=None, width=400):
                is_new = self.settled.fit and title in self.settled.fit.new
                write_text(f"{title} ({column.name})" if column.name else title, "title")
                write_text(self._samples(title), "aside")
                if remarks := ["New since the study was written."] * bool(is_new) + _remarks(column):
                    write_text(" ".join(remarks), "remark")
            self._role_menu(title)
            st.button(
                "Less" if is_open else "More",
                key=f"more of {title}",
                type="tertiary",
                width=44,
                on_click=choices.update,
                args=({"open column": None if is_open else title},),
            )
            self._values_of_role(title)
        if is_open:
            with st.container(horizontal=True, vertical_alignment="bottom", border=True):
                self._details(title)

    def _samples(self, title: str) -> str:
        cells = self.settled.table.frame[title]
        spread = cells.iloc[:: 1 + len(cells) // 2000]
        found = spread[spread != ""].unique()
        shown = sorted(found) if len(found) <= 6 else list(found[:6])
        shown = shown[:1] if shown and len(shown[0]) > 40 else shown
        text = " · ".join(value if len(value) <= 80 else f"{value[:80]}…" for value in shown)
        return text + (" · …" if len(found) > len(shown) else "") or "(no values seen)"

    def _role_menu(self, title: str) -> None:
        column, roles = (
            self.study.column(title),
            {str(role): text for role, text in ROLES[self.study.audit].items()},
        )
        role: str = column.role or "unused"
        if self.study.audit == "triage":
            roles[_LATER] = "Recorded later, so not used"
            role = _LATER if role == "unused" and column.timing == "later" else role
        st.selectbox(
            escape_markdown(f"Role of {title}"),
            roles,
            format_func=roles.__getitem__,
            label_visibility="collapsed",
            width=270,
            **self.draft.control(
                f"role of {title}", role, lambda study, chosen: _with_role(study, self.study, title, chosen)
            ),
        )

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
            self.pick_several("Whose scores to audit", title, "raters")
        elif role == "note":
            st.selectbox(
                "Language of the notes",
                LANGUAGES,
                format_func=lambda code: LANGUAGES[code].title(),
                width=260,
                **self.draft.control(
                    "language", self.study.language or "en", lambda study, code: study.replace(language=code)
                ),
            )

    def _details(self, title: str) -> None:
        """The facts about a column that seldom need changing."""
        column = self.study.column(title)

        def control(fact: str, value: Any) -> dict[str, Any]:
            return self.draft.column_control(title, fact, value)

        st.text_input("Name in reports and prompts", placeholder=title, **control("name", column.name))
        st.multiselect(
            "Values that mean “missing”",
            list(dict.fromkeys([*column.missing, *self.values_of(title, "missing")])),
            accept_new_options=True,
            placeholder="Choose or type",
            select_all=False,
            **control("missing", column.missing),
        )
        if column.kind and column.role != "note":
            st.selectbox("Read as", _KINDS, format_func=_KINDS.__getitem__, **control("kind", column.kind))
        with st.container(gap="xxsmall", width="content"):
            st.checkbox("Reports may show its values", **control("show", bool(column.show)))
            if self.study.audit == "triage" and column.role in ("feature", "site"):
                st.checkbox("May go to a model or into an export", **control("send", bool(column.send)))


def _remarks(column: Column) -> list[str]:
    """Why a column is not used, or what is held back of it."""
    names_groups = column.group or column.comparator is not None or column.role in ("site", "scorer", "by")
    is_numbered = names_groups and not column.show and column.kind not in ("number", "date", "birth_date")
    remarks = {
        f"Not used: {column.reason}.": column.reason and column.role == "unused",
        "Held back from models and exports.": column.send is False,
        "Reports show numbers in place of its values.": is_numbered,
    }
    return [text for text, applies in remarks.items() if applies]


def _with_role(study: Study, shown: Study, title: str, role: Any) -> Study:
    """The user's study with a new role for this column. `shown` is the proposal in which they chose it."""
    timing = (
        _LATER
        if role == _LATER
        else "triage"
        if study.audit == "triage" and role in _KNOWN_AT_TRIAGE
        else None
    )
    role = "unused" if role == _LATER else role
    if {role, shown.column(title).role} & {"level"}:
        study = study.without_scale()
    # The proposer would take one named rater or site for the only one, so those that it had proposed are named too.
    alike = shown.titles(role) if role in SHARED_ROLES - {"unused", "feature"} else []
    forgotten = {fact: getattr(Column(), fact) for fact in _FOLLOW_FROM_THE_ROLE}
    if shown.column(title).role == "attribute":
        forgotten["comparator"] = None
    return study.with_role(role, [*alike, title]).with_column(title, timing=timing, **forgotten)
