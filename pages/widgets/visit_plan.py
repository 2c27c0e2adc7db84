"""Controls that confirm the columns of a triage table, and choose the questions of an equity review."""

from functools import partial
from typing import Any

import streamlit as st

from pages.widgets import controls
from pages.widgets.column_controls import (
    CLUSTER_HELP,
    attributes_input,
    missing_input,
    row_filter,
    scale_input,
)
from pages.widgets.page_state import PageState, Upload
from rater_audit.audits import visit_columns
from rater_audit.files.table import Table, read_table
from rater_audit.rewrite import LANGUAGES
from rater_audit.study.apply import values
from rater_audit.study.visits.codebook import Codebook, read_codebook
from rater_audit.study.visits.groups import group_choices
from rater_audit.study.visits.plan import VisitPlan

CHOOSE = "(choose)"


def visit_plan(state: PageState, table: Table) -> None:
    """Show each column's guessed role, and write the user's changes to `state.plan`."""
    chosen = state.options(visit_columns.VisitColumnOptions, skip_invalid=True)
    form = _Form(state, table, controls.job_result(state, "plan", visit_columns.guess, table, chosen))
    form.basics()
    with controls.folded(state, "More questions: other groups, outcomes, time and selection"):
        form.review()
    with controls.folded(state, "Staff, scale, codes and ready-made pairs"):
        form.rarely_used()


class _Form:
    def __init__(self, state: PageState, table: Table, plan: VisitPlan) -> None:
        self.state, self.table, self.plan = state, table, plan
        self.known, self.columns = state.plan, list(table.frame.columns)

    def basics(self) -> None:
        plan = self.plan
        one, two, three, four = st.columns(4)
        with one:
            help = "The recorded decision: a triage level, or any other ordinal one."
            self._one("Triage level", "level", help, ("scale", "most_urgent"), empty=CHOOSE)
            ends = [plan.scale.labels[0], plan.scale.labels[-1]] if plan.scale else []
            self._one("Most urgent level", "most_urgent", options=ends, empty=CHOOSE)
        with two:
            help = (
                "Or any other field with two values, such as insured or not; then only the field is swapped."
            )
            self._one("Patient's sex", "sex", help, ("female",), empty=CHOOSE)
            help = "For another field: the value to compare with the other."
            offered = self._values(plan.sex, plan.female)
            self._one("Value that means female", "female", help, options=offered, empty=CHOOSE)
        with three:
            self._one("Note or complaint", "text", "Text written at triage.", ("language",))
            binding = controls.bound_widget(self.known, "language", plan.language)
            st.selectbox(
                "Its language", LANGUAGES, format_func=lambda code: LANGUAGES[code].title(), **binding
            )
        with four:
            self._one("Patient id", "cluster", CLUSTER_HELP)
            self._several("Hospital or site", "sites", "Visits are compared within each site.")
        help = "Add what the nurse knew. Leave out what came later, such as diagnosis or admission: it distorts a gap."
        taken = plan.taken(self.table)
        features = self._several(
            "Known at triage", "features", help, [t for t in self.columns if t not in taken]
        )
        if "features" in self.known:
            self.known["features"] = features  # less one that has got another role

    def review(self) -> None:
        left, middle, right = st.columns(3)
        with left:
            groups_of = partial(self._labels, families=False)
            attributes_input("Also audit by", self.known, self.columns, dict(self.plan.attributes), groups_of)
            self._several("Compare groups", "groups", "Shows the sex gap apart in each group of this column.")
        with middle:
            self._outcomes()
            self._one(
                "Expert's level", "expert", "A second level for the same visit, to measure undertriage."
            )
            self._one("Survey weight", "weight", "For a survey's sample, such as PATWT in NHAMCS.")
        with right:
            self._one("Follow over time by", "time", "A date, a year or a numbered period.")
            row_filter(self.known, self.columns, partial(self._labels, families=True))

    def rarely_used(self) -> None:
        plan = self.plan
        left, middle, right = st.columns(3)
        with left:
            self._several("Nurse's id", "staff", "Whoever gave the level. Their habits are allowed for.")
            self._one("Nurse's sex", "staff_sex", resets=("staff_female",))
            if plan.staff_sex:
                offered = self._values(plan.staff_sex, plan.staff_female)
                self._one("Value for a female nurse", "staff_female", options=offered, empty=CHOOSE)
        with middle:
            scale_input(self.known, plan.scale, "From the most urgent level: 1-5, or red,amber,green.")
            missing_input(self.known, plan.missing)
        with right:
            help = "A column with each note already rewritten for the other sex."
            self._one("Ready-made counterparts", "swapped_text", help)
            self._codebook()

    def _outcomes(self) -> None:
        help = (
            "Such as admission or death. If the column is not yes or no, type COLUMN=VALUE to name the event."
        )
        offered = list(dict.fromkeys([*self.columns, *self.plan.outcomes]))
        binding = controls.bound_widget(self.known, "outcomes", self.plan.outcomes)
        st.multiselect(
            "Outcomes", offered, accept_new_options=True, help=help, placeholder=controls.NONE, **binding
        )

    def _codebook(self) -> None:
        """An uploader, once asked for. Unlike a new table, a codebook keeps the other choices."""
        known, key = self.known, f"codebook {id(self.known)}"

        def uploaded() -> None:
            file = st.session_state[key]
            known["codebook file"] = Upload(file.name, file.getvalue()) if file else None

        help = "A table of code and label, with an optional column. Without that, it labels the complaints."
        binding = controls.persisted_widget(known, "has codebook", False, ["codebook", "codebook file"])
        if st.toggle("Use a codebook", help=help, **binding):
            st.file_uploader("Codebook", key=key, on_change=uploaded, label_visibility="collapsed")
        upload = known.get("codebook file")
        codebook = controls.job_result(self.state, "codebook", _read_codebook, upload) if upload else None
        if codebook is not known.get("codebook"):
            known["codebook"] = codebook
            st.rerun()

    def _one(
        self, label: str, role: str, help: str | None = None, resets: tuple[str, ...] = (), **more: Any
    ) -> None:
        options = more.pop("options", self.columns)
        controls.pick(label, options, self.known, role, getattr(self.plan, role), resets, help, **more)

    def _several(self, label: str, role: str, help: str, options: list[str] | None = None) -> tuple[str, ...]:
        offered = self.columns if options is None else options
        return controls.pick_several(label, offered, self.known, role, getattr(self.plan, role), help)

    def _values(self, title: str | None, chosen: str | None) -> list[str]:
        held = (
            values.choices(self.table.frame[title].drop_duplicates().head(200))
            if title in self.columns
            else []
        )
        return list(dict.fromkeys(filter(None, [chosen, *held])))

    def _labels(self, title: str, families: bool) -> list[str]:
        inputs = (self.table, self.plan, title, families)
        found: list[str] = controls.job_result(
            self.state, f"labels {title} {families}", group_choices, *inputs
        )
        return found


def _read_codebook(upload: Upload) -> Codebook:
    return read_codebook(read_table(upload.data, upload.name))
